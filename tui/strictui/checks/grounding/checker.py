"""A call's values against its conversation: unsupported ones, defaults, and ones left over from an earlier turn."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from strictui.checks.grounding.numbers import exact, fold, stated
from strictui.checks.grounding.rules import Doubt, check_value
from strictui.checks.grounding.support import Support
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, leaves, same, show, split

MAX_VALUES = 2000  # of one call
_DEFAULT = re.compile(r"(?:[^.;。]|\.(?=\S))*(?:default|默认)(?:[^.;。]|\.(?=\S))*", re.IGNORECASE)


class GroundingChecker:
    """A case's conversation and schemas, as support for the values of its calls."""

    def __init__(self, case: Case) -> None:
        self._case = case

    @cached_property
    def everything(self) -> Support:
        texts = [message.text for message in self._case.messages]
        return Support("\n".join(texts + [str(value) for _, value in self._earlier_values]))

    @cached_property
    def _latest(self) -> Support:
        """The user's last message, and what followed it."""
        messages = self._case.messages
        start = max((i for i, message in enumerate(messages) if message.role == "user"), default=0)
        return Support("\n".join(message.text for message in messages[start:]))

    @cached_property
    def _earlier_values(self) -> list[tuple[str, Any]]:
        values: list[tuple[str, Any]] = []
        for message in self._case.messages:
            with suppress(ValueError, RecursionError):
                for call in message.calls:
                    values += leaves(json.loads(call.arguments))
        return values

    def findings(self, call: JudgedCall, index: int | None) -> Iterator[Finding]:
        tool = self._case.tools.get(call.name)
        values = list(leaves(call.decoded))[:MAX_VALUES] if isinstance(call.decoded, dict) else []
        for path, value in values:
            nodes = schemas.describing(tool.schema, path) if tool else []
            key = next((part for part in reversed(split(path)) if not part.isdecimal()), "")
            found = check_value(value, key, nodes, self.everything)
            if found and tool:
                # A list's default and description stand on the list.
                owners = nodes + schemas.describing(tool.schema, re.sub(r"(/\d+)+$", "", path))
                found = None if _is_default(value, key, owners, tool.description or "") else found
            elif not found and self._earlier_values:
                found = self._stale(path, value, key, nodes, [other for _, other in values])
            if found:
                yield Finding("ungrounded", found.severity, found.message, index, path)

    def _stale(self, path: str, value: Any, key: str, nodes: list[Json], used: list[Any]) -> Doubt | None:
        if not any(p == path and same(v, value) for p, v in self._earlier_values):
            return None
        if check_value(value, key, nodes, self._latest) is None:
            return None
        prompt, taken = self._case.prompt, Support(" ".join(map(str, used)))
        if options := schemas.choices(nodes):
            fresh = [str(option) for option in options if self._latest.has_literal(str(option))]
        elif is_number(value):
            folded = fold(prompt)
            fresh = [str(r[0]) for start, _, r in stated(folded) if not re.match(r"[a-z-]", folded[start - 1 : start])]
        elif re.search(r"\d", value):
            shape = re.sub(r"\d+", r"\\d+", re.escape(value))
            fresh = re.findall(rf"{shape}|\d{{{len(max(re.findall(r'[0-9]+', value) or [''], key=len))}}}", prompt)
        else:
            fresh = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", prompt) if value[0].isupper() else []
        new = next((each for each in fresh if each and not taken.has_literal(each)), None)
        return Doubt("note", f"{show(value)} is from an earlier turn; the user now said {new}") if new else None


def _is_default(value: Any, key: str, nodes: list[Json], tool_description: str) -> bool:
    if len(schemas.choices(nodes)) == 1:
        return True
    if any(same(value, leaf) for node in nodes if "default" in node for _, leaf in leaves(node["default"])):
        return True
    descriptions = [str(node.get("description", ""))[:2000] for node in nodes] + [tool_description[:2000]]
    sentences = " ".join(
        found for text in descriptions if re.search("(?i)default|默认", text) for found in _DEFAULT.findall(text)
    )
    named = Support(sentences)
    return named.has_number(exact(value)) if is_number(value) else named.has_literal(value)
