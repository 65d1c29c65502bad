"""A turn's calls set side by side, field by field, with what the schema asks of each value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from msgspec import UNSET

from strictui.checks.turn.changes import paired_calls
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall, LaneResult
from strictui.report.words import LEFT_OUT, MARKS, Line, finding_line
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, is_number, is_within, label, members, same, show, split
from strictui.util.schema import ValueSchema
from strictui.util.text import count, one_line

DIFFERS = "≠"  # the mark of what differs from the first lane
SAME_AS_LOOSE = "="
_END_OF_CLAUSE = re.compile("[;,] ")
# Beside a value there is a word or two for these. The X-ray of its field has their whole message.
_BRIEFLY = {
    "forced": "forced",
    "steered": "steered",
    "unexplained": "forced, effect unknown",
    "dropped_key": "key dropped",
    "repaired": "repaired",
    "double_encoded": "JSON in a string",
}
# The messages of these keywords would only repeat the rule that stands beside them.
_BROKEN_RULES = {"enum": "not a listed value", "pattern": "breaks the pattern"}

NOT_ALLOWED = "not allowed"
_MAX_CHOICES_LISTED = 12
_NUMBER_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}
_MAX_DEPTH = 8  # of references and alternatives, which may lead in a circle


@dataclass(frozen=True)
class ValueView:
    """What one lane has for one field."""

    path: str
    value: Any  # UNSET where it has none
    findings: list[Finding]
    is_known: bool  # False where the lane made no such call, or the call cannot be read
    differs: bool | None  # from the first lane's; None where either is not known
    is_harmed: bool  # whether the mask changed it for the worse
    models_own: list[Finding]  # those of its findings that are about a value which loose gave too

    @property
    def is_absent(self) -> bool:
        """Whether the lane's call was read, and lacks the field."""
        return self.is_known and self.value is UNSET

    @property
    def fault(self) -> Finding | None:
        return gravest(self.findings)

    def text(self, longest: int = 60) -> str:
        return LEFT_OUT if self.value is UNSET else show(self.value, longest)

    def line(self, longest: int) -> Line:
        """The value after its place, marked if the mask harmed it, if it is invalid, or if it differs."""
        line = Line(self.text(longest), place=label(self.path), depth=1)
        if self.is_harmed:
            return replace(line, tone="warning", mark=MARKS["warning"])
        if self.fault and self.fault.severity == "error":
            return replace(line, tone="bad", mark=MARKS["error"])
        return replace(line, tone="accent", mark=DIFFERS) if self.differs else line

    @property
    def remarks(self) -> list[Line]:
        """What is said beside the value, in a few words each."""
        findings = without_repeats(self.findings)
        lines = [Line("differs", "warning", DIFFERS)] if self.differs and not self.fault else []
        lines += [brief_line(each, self.path, self.value) for each in findings if each not in self.models_own]
        if any(each in self.models_own for each in findings):
            lines.append(Line("the model's doing", "note", SAME_AS_LOOSE))
        return lines


@dataclass(frozen=True)
class FieldView:
    """One field of a call, with each lane's value."""

    path: str
    values: list[ValueView]
    schema: Json = field(repr=False)  # the tool's
    has_members: bool = False  # an object or a list that has findings of its own; the next fields are its members

    @cached_property
    def rule(self) -> str:
        """What the schema says of it, which may be nothing."""
        return rule_text(self.schema, self.path)

    @property
    def differs(self) -> bool:
        return any(value.differs for value in self.values)

    @property
    def is_problem(self) -> bool:
        return any(value.differs or value.fault for value in self.values)


@dataclass(frozen=True)
class LaneCall:
    """One lane's call, as a whole."""

    index: int  # among its reply's calls
    call: JudgedCall
    findings: list[Finding]  # those that are about no one field

    @property
    def is_readable(self) -> bool:
        return isinstance(self.call.decoded, dict)


@dataclass(frozen=True)
class CallView:
    """The lanes' calls to one tool that answer to each other."""

    name: str
    lanes: list[LaneCall | None]  # None where a lane made no such call
    fields: list[FieldView]  # in the order in which they were written

    @property
    def is_faulty(self) -> bool:
        """Whether the call as a whole is missing from a lane, or has more than a note there."""
        return any(each is None or gravest(each.findings) for each in self.lanes)

    def values_of(self, lane: int) -> list[ValueView]:
        """One lane's values. A field that it lacks is there only where that is a difference or a fault."""
        values = [each.values[lane] for each in self.fields if not each.has_members]
        return [value for value in values if value.is_known and (not value.is_absent or value.differs or value.fault)]


def gravest(findings: Iterable[Finding]) -> Finding | None:
    """The first error, or else the first warning."""
    faults = [finding for finding in findings if finding.severity != "note"]
    return min(faults, key=lambda finding: finding.severity != "error", default=None)


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """The findings that each add something. A forced value is also unsupported, and one line says more than two."""
    forced = {(finding.call, finding.path) for finding in findings if finding.code == "forced"}
    return [each for each in findings if each.code != "ungrounded" or (each.call, each.path) not in forced]


def brief_line(finding: Finding, path: str, value: Any = UNSET) -> Line:
    """A finding, to stand beside the value at `path`. It repeats neither that value nor its place."""
    line = finding_line(finding)
    if finding.path and finding.path != path:
        return line
    keyword = (finding.schema_path or "").rpartition("/")[2]
    message = _BRIEFLY.get(finding.code) or _BROKEN_RULES.get(keyword) or finding.message
    if value is not UNSET:
        message = message.removeprefix(f"{show(value)} ")
    if finding.severity == "note":
        message = _END_OF_CLAUSE.split(message)[0]
    return Line(message.removeprefix("is "), line.tone, line.mark)


def is_abridged(finding: Finding) -> bool:
    """Whether its brief line leaves out something of a finding's message."""
    return finding.code in _BRIEFLY or finding.severity == "note"


def align(judged: Sequence[JudgedLane]) -> list[CallView]:
    """The first lane's calls in order, and then any that only a later lane made. Only calls to one tool are paired."""
    results = [lane.written for lane in judged]
    tools = judged[-1].case.tools if judged else {}
    aligned = []
    for indexes in _counterparts(results):
        lanes: list[LaneCall | None] = []
        findings: list[list[Finding]] = []
        for lane, result in enumerate(results):
            index = indexes.get(lane)
            if index is None:
                lanes.append(None)
                findings.append([])
                continue
            call = result.calls[index]
            own = result.findings_of(index)
            is_readable = isinstance(call.decoded, dict)
            lanes.append(LaneCall(index, call, [finding for finding in own if not (finding.path and is_readable)]))
            findings.append([finding for finding in own if finding.path and is_readable])
        name = next(each.call.name for each in lanes if each)
        schema = tools[name].schema if name in tools else {}
        values = [each.call.decoded if each and each.is_readable else UNSET for each in lanes]
        fields = list(_Fields(schema, judged, lanes).members("", values, findings))
        aligned.append(CallView(name, lanes, fields))
    return aligned


def _counterparts(results: list[LaneResult]) -> list[dict[int, int]]:
    """For each distinct call, its index in each lane that made it."""
    groups: list[dict[int, int]] = []
    firsts: list[JudgedCall] = []  # each group's first call, which stands for it
    for lane, result in enumerate(results):
        pairs = paired_calls(firsts, result.calls)
        for index, call in enumerate(result.calls):
            if index in pairs and firsts[pairs[index]].name == call.name:
                groups[pairs[index]][lane] = index
            else:
                groups.append({lane: index})
                firsts.append(call)
    return groups


@dataclass(frozen=True)
class _Fields:
    """Makes the fields of one call. Each list that its methods take has an entry for each lane."""

    schema: Json
    judged: Sequence[JudgedLane]
    calls: list[LaneCall | None]

    def members(self, path: str, values: list[Any], findings: list[list[Finding]]) -> Iterator[FieldView]:
        """A field for all that is in the objects or lists at `path`, and for any key that a finding misses there."""
        by_key = [{str(key): member for key, member in members(value)} for value in values]
        findings_by_key = [_by_member(lane, path) for lane in findings]
        for key in dict.fromkeys(chain(*by_key, *findings_by_key)):
            inner_findings = [lane.get(key, []) for lane in findings_by_key]
            yield from self._fields(child(path, key), [lane.get(key, UNSET) for lane in by_key], inner_findings)

    def _fields(self, path: str, values: list[Any], findings: list[list[Finding]]) -> Iterator[FieldView]:
        own = [[finding for finding in lane if finding.path == path] for lane in findings]
        if not _is_taken_apart(values, has_inner_findings=own != findings):
            yield self._field(path, values, findings)
            return
        if any(own):
            yield self._field(path, values, own, has_members=True)
        yield from self.members(path, values, findings)

    def _field(
        self, path: str, values: list[Any], findings: list[list[Finding]], *, has_members: bool = False
    ) -> FieldView:
        is_known = [call is not None and call.is_readable for call in self.calls]
        views = []
        for index, (lane, call) in enumerate(zip(self.judged, self.calls, strict=True)):
            differs = not same(values[0], values[index]) if is_known[index] and is_known[0] else None
            harmed = [harm.path for harm in lane.harms if call and harm.call == call.index and harm.path]
            is_harmed = any(is_within(path, each) or (is_within(each, path) and not has_members) for each in harmed)
            own = [finding for finding in findings[index] if finding in (lane.models_own or [])]
            views.append(ValueView(path, values[index], findings[index], is_known[index], differs, is_harmed, own))
        return FieldView(path, views, self.schema, has_members)


def _by_member(findings: list[Finding], path: str) -> dict[str, list[Finding]]:
    """The findings that lie inside the value at `path`, by the key of the member that holds each."""
    depth = len(split(path))
    by_key: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.path and finding.path != path:
            by_key.setdefault(split(finding.path)[depth], []).append(finding)
    return by_key


def _is_taken_apart(values: list[Any], *, has_inner_findings: bool) -> bool:
    """Whether the lanes' values get a field for each member. A list of plain values reads better whole."""
    present = [value for value in values if value is not UNSET]
    if all(isinstance(value, dict) for value in present):
        return any(present) or has_inner_findings
    if all(isinstance(value, list) for value in present):
        return has_inner_findings or any(isinstance(item, dict) for value in present for item in value)
    return False


def rule_text(schema: Json, path: str) -> str:
    """The rule for the value at `path`, such as "50 to 1000". It is the value's type where there is no other rule.

    It is empty where the schema says nothing of the value.
    """
    if not path:
        return _rule(schema, schema)
    parents = ValueSchema.at(schema, path.rpartition("/")[0]).nodes
    members = [schemas.member_schema(parent, split(path)[-1]) for parent in parents]
    rules = [_rule(schema, member) for member in members if isinstance(member, dict)]
    if not rules and any(member is False for member in members):
        return NOT_ALLOWED
    # Several objects that describe one key may be alternatives, or may all apply.
    joint = " or " if any("anyOf" in parent or "oneOf" in parent for parent in parents) else ", "
    return _joined(rules, joint)


def choices_text(choices: list[Any]) -> str:
    """The values of an `enum` or a `const`."""
    if len(choices) == 1:
        return f"only {show(choices[0])}"
    names = [choice if isinstance(choice, str) and choice else show(choice) for choice in choices[:_MAX_CHOICES_LISTED]]
    more = ", …" if len(choices) > len(names) else ""
    return f"one of {len(choices):,}: {one_line(', '.join(names) + more)}"


def _rule(root: Json, node: Any, depth: int = 0) -> str:
    if not isinstance(node, dict) or depth > _MAX_DEPTH:
        return ""
    if choices := schemas.choices([node]):
        return choices_text(choices)
    parts = _value_rules(node)
    for inner in [schemas.target(root, node), *_branches(node, "allOf")]:
        parts.append(_rule(root, inner, depth + 1))
    alternatives = [_rule(root, inner, depth + 1) for inner in _branches(node, "anyOf") + _branches(node, "oneOf")]
    if all(alternatives):  # one that has no rule allows anything
        parts.append(_joined(alternatives, " or "))

    types = [str(name) for name in schemas.types(node)]
    if not any(parts):
        return " or ".join(types)
    return _joined(parts, ", ") + (" or null" if "null" in types else "")


def _branches(node: Json, keyword: str) -> list[Any]:
    branches = node.get(keyword)
    return branches if isinstance(branches, list) else []


def _joined(rules: list[str], joint: str) -> str:
    return joint.join(dict.fromkeys(filter(None, rules)))


def _value_rules(node: Json) -> list[str]:
    """The rules that a node itself sets, beyond its type. Some are empty."""
    rules = [one_line(node[keyword]) for keyword in ("pattern", "format") if isinstance(node.get(keyword), str)]
    rules += [_range(node), _size(node, "Length", "character"), _size(node, "Items", "item")]
    if is_number(node.get("multipleOf")):
        rules.append(f"a multiple of {show(node['multipleOf'])}")
    if node.get("uniqueItems") is True:
        rules.append("no repeats")
    return rules


def _range(node: Json) -> str:
    bounds = {keyword: show(node[keyword]) for keyword in _NUMBER_BOUNDS if is_number(node.get(keyword))}
    if bounds.keys() == {"minimum", "maximum"}:
        return f"{bounds['minimum']} to {bounds['maximum']}"
    return ", ".join(f"{_NUMBER_BOUNDS[keyword]} {bound}" for keyword, bound in bounds.items())


def _size(node: Json, measure: str, unit: str) -> str:
    least = node.get(f"min{measure}")
    most = node.get(f"max{measure}")
    if not isinstance(most, int):
        return f"at least {count(least, unit)}" if isinstance(least, int) and least else ""
    if least == most:
        return count(most, unit)
    if isinstance(least, int) and least:
        return f"{least:,} to {count(most, unit)}"
    return f"at most {count(most, unit)}"
