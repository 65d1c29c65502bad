"""A tool under audit, with the grammar and the call format in which it is tested."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from strictui.audit import parts
from strictui.audit.findings import MatchResult
from strictui.audit.formats import JSON, CallFormat, XmlFormat
from strictui.audit.grammar import Grammar
from strictui.audit.instances import Instances
from strictui.model.tools import Tool
from strictui.util.jsondata import Json


@dataclass(frozen=True)
class Subject:
    """One tool, and the means to put instances to its grammar."""

    tool: Tool
    grammar: Grammar
    call_format: CallFormat
    takes_any_order: bool = False  # the parser's own grammar, unlike the one that is asked, lets keys come in any order

    @cached_property
    def instances(self) -> Instances:
        return Instances(self.tool.schema)

    def match(self, values: list[Any], schema: Json | None = None) -> MatchResult:
        """Matches whole arguments against the tool's schema, or against another in its place."""
        return self.grammar.match(self.tool.schema if schema is None else schema, values, self.call_format)

    def match_part(self, path: str, node: Json, values: list[Any]) -> MatchResult:
        """Matches values against `node` alone, written as they would be at `path` of the tool's schema."""
        if self.is_tag_body(path):
            return self.match([{"p": value} for value in values], self.as_only_parameter("p", node))
        is_whole = any(part.path == path for part in parts.describing(self.tool.schema, ""))
        return self.grammar.match(self.instances.standalone(node), values, self.call_format if is_whole else JSON)

    def as_only_parameter(self, key: str, node: Json) -> Json:
        """The schema of a tool that takes one parameter, which `node` describes."""
        whole = {"type": "object", "properties": {key: node}, "required": [key], "additionalProperties": False}
        return self.instances.standalone(whole)

    def is_tag_body(self, path: str) -> bool:
        """Whether the value that `path` describes stands by itself in an XML tag, and not inside JSON."""
        return isinstance(self.call_format, XmlFormat) and parts.is_parameter(self.tool.schema, path)

    def as_read(self, arguments: Json) -> Json:
        """Arguments as the tool parser would hand them over."""
        return self.call_format.as_read(self.tool.schema, arguments)

    def written(self, arguments: Any) -> str | None:
        """Arguments as a model would write them, or None where that is their JSON."""
        return self.call_format.write(arguments) if isinstance(self.call_format, XmlFormat) else None
