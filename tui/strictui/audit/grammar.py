"""The grammar under audit, which is the engine's own xgrammar or what is known of it, and a tool as it tests it."""

import json
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from strictui.audit import parts
from strictui.audit.findings import MatchResult
from strictui.audit.formats import JSON, CallFormat, XmlFormat
from strictui.audit.instances import Instances
from strictui.audit.known_rules import KnownRules
from strictui.engine.install.environments import Engine, find_engine
from strictui.engine.process import SCRIPTS
from strictui.model.tools import Tool
from strictui.util.errors import EngineError
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.text import one_line

SECONDS_FOR_A_SCHEMA = 10
# "quick" imports xgrammar without torch. That is unsupported, so "plain" is tried if it fails.
_IMPORT_MODES = ("quick", "plain")
# xgrammar's errors begin with a place in its C++ source, and some with the assertion that failed.
_ERROR_PREFIX = re.compile(r"^.*?\.(cc|h):\d+: (Check failed: .*? is false: )?")


class Grammar(Protocol):
    """Something that can tell which instances the grammar of a schema accepts."""

    basis: str  # what its answers rest on, in words for the user

    def match(self, schema: Json, instances: list[Any], call_format: CallFormat = JSON) -> MatchResult:
        """Compiles the schema for a call format, and matches each instance against it, written in that format."""

    def match_typed(self, typed_schema: Json, instances: list[Any], call_format: CallFormat) -> MatchResult:
        """Like `match`, as the typed level compiles a schema that is already relaxed: with keys in any order."""

    def close(self) -> None: ...


class _Question(Record, frozen=True):
    """One line of input to try_grammar.py."""

    schema: Json
    style: str
    end: str  # the markup that follows the arguments, and each of the texts
    any_order: bool
    texts: list[str]


class _Answer(Record, frozen=True):
    """The line with which try_grammar.py answers a question."""

    error: str | None
    accepted: list[bool]
    runs_on: list[bool]


class EngineGrammar:
    """The engine's own xgrammar, run by a child process in the engine's Python.

    The child ends when its input closes, or on its own alarm when one schema takes longer than `seconds`.
    """

    def __init__(self, engine: Engine, seconds: int = SECONDS_FOR_A_SCHEMA) -> None:
        self.basis = f"xgrammar {engine.xgrammar}"
        self._python = engine.python
        self._seconds = seconds
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        """The child process, which is started if there is none. Raises EngineError if xgrammar does not import."""
        if self._child:
            return self._child
        for mode in _IMPORT_MODES:
            self._child = subprocess.Popen(
                [self._python, str(SCRIPTS / "try_grammar.py"), str(self._seconds), mode],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            assert self._child.stdout
            if b"true" in self._child.stdout.readline():  # its first line is {"ready": true}
                return self._child
            self.close()
        raise EngineError(f"xgrammar does not import in {self._python}. Install the engine again.")

    def match(self, schema: Json, instances: list[Any], call_format: CallFormat = JSON) -> MatchResult:
        return self.match_texts(schema, [call_format.write(instance) for instance in instances], call_format)

    def match_typed(self, typed_schema: Json, instances: list[Any], call_format: CallFormat) -> MatchResult:
        texts = [call_format.write(instance) for instance in instances]
        return self.match_texts(typed_schema, texts, call_format, any_order=True)

    def match_texts(
        self, schema: Json, texts: list[str], call_format: CallFormat = JSON, *, any_order: bool = False
    ) -> MatchResult:
        """Like `match`, for arguments that are already written. `any_order` frees the order of keys, as typed does."""
        child = self.start()
        answer = _ask(child, _Question(schema, call_format.style, call_format.end, any_order, texts))
        if answer is None:
            timed_out = child.wait() == -signal.SIGALRM
            self.close()
            error = f"it took over {self._seconds} s" if timed_out else "xgrammar crashed on it"
            return MatchResult([], error, timed_out)
        if answer.error is None:
            return MatchResult(answer.accepted, runs_on=answer.runs_on)
        return MatchResult(answer.accepted, one_line(_ERROR_PREFIX.sub("", answer.error)))

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()
            self._child = None


def _ask(child: subprocess.Popen[bytes], question: _Question) -> _Answer | None:
    """The child's answer, or None if it ended without giving one."""
    assert child.stdin and child.stdout
    with suppress(BrokenPipeError):
        child.stdin.write(json.dumps(question.to_json()).encode() + b"\n")
        child.stdin.flush()
    line = child.stdout.readline()
    return _Answer.from_json(json.loads(line)) if line else None


def best_grammar() -> Grammar:
    """The engine's xgrammar if there is one that starts, and otherwise the known rules. The caller closes it."""
    engine = find_engine()
    if engine and engine.xgrammar:
        grammar = EngineGrammar(engine)
        with suppress(EngineError):
            grammar.start()
            return grammar
    return KnownRules()


@contextmanager
def open_grammar() -> Iterator[Grammar]:
    """The best grammar, for the length of a `with` block."""
    grammar = best_grammar()
    try:
        yield grammar
    finally:
        grammar.close()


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
