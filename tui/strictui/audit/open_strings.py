"""Open strings: the parameters of an XML call that swallow their own closing tag.

The grammar ends a plain string at its closing tag. Under a limit on length, or a pattern that the tag fits, it takes
the tag for more of the string. The parser does end the value there, so the mask holds nothing of what it reads next.
"""

from collections.abc import Iterator
from typing import NamedTuple

from strictui.audit import fixes, parts, scalars
from strictui.audit.findings import AuditFinding, NoAnswer
from strictui.audit.formats import XmlFormat
from strictui.audit.grammar import Subject
from strictui.checks.reply.violations import Violation, violations
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, dumps, label, split
from strictui.util.schema import Subschema, ValueSchema

PROOFS_TRIED = 3  # invalid values of one parameter that are tried after each open string


class _Invalid(NamedTuple):
    """Arguments that break the schema in one parameter."""

    arguments: Json
    key: str | None  # None where they break a rule about the arguments as a whole
    violation: Violation


class OpenStrings:
    """The open strings of one tool. In JSON there are none. Each method may raise NoAnswer."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._root = subject.tool.schema
        self._parts = _open_parts(subject)

    def blocked_if_closed(self, values: list[Json]) -> list[Json]:
        """Those of some arguments that the grammar would block if no string were open."""
        if not self._parts:
            return []
        paths = {part.path for part in self._parts}

        def close(path: str, node: Json) -> None:
            if path in paths:
                for keyword in parts.STRING_RULES:
                    node.pop(keyword, None)

        closed = self._subject.match(values, schemas.rewrite(self._root, close)).answered()
        return [arguments for arguments, accepted in zip(values, closed.accepted, strict=True) if not accepted]

    def findings(
        self, valid: list[Json], should_be_blocked: list[Json], running_on: list[Json]
    ) -> Iterator[AuditFinding]:
        """A finding for each parameter whose invalid value gets past an open string.

        Each list holds candidates for the arguments. Those `running_on` show an open string's own invalid value,
        which would pass if it were closed too, but would then let the reply end.
        """
        if not self._parts:
            return
        # The candidates hold few optional keys, so each open string is also put before the other keys' faults.
        after_strings = self._after_each_string(self._faults(should_be_blocked), valid)
        faults = self._faults([*after_strings, *should_be_blocked, *running_on])
        offered = self._closing_fixes()
        for fault, runs_on in self._first_proofs([fault for fault in faults if self._causes(fault.arguments)]):
            causes = self._causes(fault.arguments)
            fault_fixes = tuple(fix for fix in offered if any(fix.path == cause.path for cause in causes))
            yield self._finding(fault, causes, fault_fixes, runs_on=runs_on)

    def _first_proofs(self, faults: list[_Invalid]) -> Iterator[tuple[_Invalid, bool]]:
        """For each parameter, the first of its faults that passes, and whether the reply then runs on.

        Open strings make a grammar ambiguous, and so slow to match. The faults are tried a few at a time.
        """
        waiting = _by_key(faults)
        while waiting:
            tried = [of_key.pop(0) for of_key in waiting.values()]
            outcome = self._subject.match([fault.arguments for fault in tried]).answered()
            for fault, passes, runs_on in zip(tried, outcome.passed, outcome.runs_on, strict=True):
                if passes:
                    yield fault, runs_on
                if passes or not waiting[fault.key]:
                    del waiting[fault.key]

    def _faults(self, values: list[Json]) -> list[_Invalid]:
        """Those of the values that are invalid in one parameter, the plainest proof first."""
        faults = []
        for arguments in {dumps(value): value for value in values}.values():
            broken = violations(self._subject.tool, arguments)
            keys = {next(iter(split(violation.path)), None) for violation in broken}
            if len(keys) == 1:
                faults.append(_Invalid(arguments, keys.pop(), broken[0]))

        def plainness(fault: _Invalid) -> tuple[bool, bool, int]:
            keyword = fault.violation.keyword
            return keyword != "type", keyword == "required", len(self._subject.call_format.write(fault.arguments))

        return sorted(faults, key=plainness)

    def _after_each_string(self, faults: list[_Invalid], valid: list[Json]) -> Iterator[Json]:
        """A few faults of each parameter, each written after a valid value of each open string."""
        faults_by_key = _by_key(faults)
        declared = ValueSchema.at(self._root).declared
        for open_key, text in self._shortest_texts(valid).items():
            for key, of_key in faults_by_key.items():
                for fault in of_key[:PROOFS_TRIED]:
                    yield _in_order(fault.arguments | {open_key: text}, declared, key, after=open_key)

    def _shortest_texts(self, valid: list[Json]) -> dict[str, str]:
        """The shortest value that some valid arguments give to each open string, which leaves most room after it."""
        texts = [(key, value) for arguments in valid for key, value in arguments.items() if isinstance(value, str)]
        longest_first = sorted(texts, key=lambda pair: len(pair[1]), reverse=True)
        return {key: text for key, text in dict(longest_first).items() if self._causes({key: text})}

    def _causes(self, arguments: Json) -> list[Subschema]:
        """The open strings that some arguments hold."""
        keys = [key for key, value in arguments.items() if isinstance(value, str)]
        whole = ValueSchema.at(self._root)
        paths = {part.path for key in keys for part in whole.member(key).parts}
        return [part for part in self._parts if part.path in paths]

    def _closing_fixes(self) -> list[fixes.Fix]:
        """The fix for each open string that the grammar shows it to close."""
        tool = self._subject.tool
        offered = [fix for path, node in self._parts for fix in fixes.check_afterwards(path, node, parts.STRING_RULES)]
        fixed = Subject(fixes.apply_fixes(tool, offered), self._subject.grammar, self._subject.call_format)
        still_open = {part.path for part in _open_parts(fixed)}
        return [fix for fix in offered if fix.path not in still_open]

    def _finding(
        self, fault: _Invalid, causes: list[Subschema], offered: tuple[fixes.Fix, ...], *, runs_on: bool
    ) -> AuditFinding:
        violation = fault.violation
        rules = " and ".join(f"{fixes.field_or_arguments(path)}'s {_rule_in_force(node)}" for path, node in causes)
        message = (
            f"`{violation.keyword}` is not enforced ({label(violation.path) or 'the arguments'}: {violation.message}). "
            f"Under {rules} the grammar takes a closing tag for more of the string, and so holds nothing that follows"
        )
        if runs_on:
            message += ". It still waits for the rest of this call once the call has ended, so the reply runs on"
        return AuditFinding(
            tool=self._subject.tool.name,
            code="unenforced",
            severity="warning",
            path=violation.schema_path,
            message=message,
            example=fault.arguments,
            example_text=self._subject.written(fault.arguments),
            fixes=offered,
            basis=self._subject.grammar.basis,
        )


def _by_key(faults: list[_Invalid]) -> dict[str | None, list[_Invalid]]:
    by_key: dict[str | None, list[_Invalid]] = {}
    for fault in faults:
        by_key.setdefault(fault.key, []).append(fault)
    return by_key


def _open_parts(subject: Subject) -> list[Subschema]:
    """The schemas of parameters after whose value the grammar lets in a parameter that is not declared."""
    if not isinstance(subject.call_format, XmlFormat):
        return []
    found = []
    for part in parts.of_parameters(subject.tool.schema):
        if part.node.keys().isdisjoint(parts.STRING_RULES):
            continue
        probes = [{"p": text, "x": ""} for text in _first_texts(part.node)]
        result = subject.match(probes, subject.as_only_parameter("p", part.node))
        if result.timed_out:  # any other error is of a part that the whole grammar leaves out, since that compiled
            raise NoAnswer(result)
        if any(result.passed):
            found.append(part)
    return found


def _first_texts(node: Json) -> list[str]:
    """Some ways for a string to begin, valid or not."""
    return ["", *dict.fromkeys(str(edge.value) for edge in scalars.strings(node))]


def _rule_in_force(node: Json) -> str:
    """The keyword that decides a string's grammar. A pattern overrides the limits on length."""
    return next(keyword for keyword in ("pattern", *parts.STRING_RULES) if keyword in node)


def _in_order(arguments: Json, declared: list[str], key: str | None, *, after: str) -> Json:
    """The arguments in the schema's order, but with `key` last if it would otherwise come before the key `after`."""
    keys = [name for name in dict.fromkeys([*declared, *arguments]) if name in arguments]
    if key in keys and keys.index(key) < keys.index(after):
        keys.remove(key)
        keys.append(key)
    return {name: arguments[name] for name in keys}
