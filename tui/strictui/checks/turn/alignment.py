"""A turn's calls set side by side: each call with its counterparts in the other lanes, field by field."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from msgspec import UNSET

from strictui.checks.rules import rule_text
from strictui.checks.turn.changes import paired_calls
from strictui.checks.turn.judged import JudgedLane
from strictui.model.findings import Finding, Severity
from strictui.model.result import JudgedCall, LaneResult
from strictui.util.jsondata import Json, child, is_within, members, same, split

_WORST_FIRST: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Cell:
    """What one lane has for one field."""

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


@dataclass(frozen=True)
class Row:
    """One field of a call, with a cell for each lane."""

    path: str
    cells: list[Cell]
    schema: Json = field(repr=False)  # the tool's
    has_members: bool = False  # an object or a list that has findings of its own; the next rows hold its members

    @cached_property
    def rule(self) -> str:
        """What the schema says of it, which may be nothing."""
        return rule_text(self.schema, self.path)

    @property
    def severity(self) -> Severity | None:
        return worst_severity(finding for cell in self.cells for finding in cell.findings)

    @property
    def differs(self) -> bool:
        return any(cell.differs for cell in self.cells)

    @property
    def is_problem(self) -> bool:
        return self.differs or self.severity in ("error", "warning")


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
class AlignedCall:
    """The lanes' calls to one tool that answer to each other."""

    name: str
    lanes: list[LaneCall | None]  # None where a lane made no such call
    rows: list[Row]  # in the order in which they were written


def align(judged: Sequence[JudgedLane]) -> list[AlignedCall]:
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
        rows = list(_Fields(schema, judged, lanes).member_rows("", values, findings))
        aligned.append(AlignedCall(name, lanes, rows))
    return aligned


def worst_severity(findings: Iterable[Finding]) -> Severity | None:
    return min((finding.severity for finding in findings), key=_WORST_FIRST.index, default=None)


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
    """Makes the rows of one call. Each list that its methods take has an entry for each lane."""

    schema: Json
    judged: Sequence[JudgedLane]
    calls: list[LaneCall | None]

    def member_rows(self, path: str, values: list[Any], findings: list[list[Finding]]) -> Iterator[Row]:
        """The rows of all that is inside the objects or lists at `path`, and of any key that a finding misses there."""
        by_key = [{str(key): member for key, member in members(value)} for value in values]
        findings_by_key = [_by_member(lane, path) for lane in findings]
        for key in dict.fromkeys(chain(*by_key, *findings_by_key)):
            inner_findings = [lane.get(key, []) for lane in findings_by_key]
            yield from self._rows(child(path, key), [lane.get(key, UNSET) for lane in by_key], inner_findings)

    def _rows(self, path: str, values: list[Any], findings: list[list[Finding]]) -> Iterator[Row]:
        own = [[finding for finding in lane if finding.path == path] for lane in findings]
        if not _is_taken_apart(values, has_inner_findings=own != findings):
            yield self._row(path, values, findings)
            return
        if any(own):
            yield self._row(path, values, own, has_members=True)
        yield from self.member_rows(path, values, findings)

    def _row(self, path: str, values: list[Any], findings: list[list[Finding]], *, has_members: bool = False) -> Row:
        is_known = [call is not None and call.is_readable for call in self.calls]
        cells = []
        for index, (lane, call) in enumerate(zip(self.judged, self.calls, strict=True)):
            differs = not same(values[0], values[index]) if is_known[index] and is_known[0] else None
            harmed = [harm.path for harm in lane.harms if call and harm.call == call.index and harm.path]
            is_harmed = any(is_within(path, each) or (is_within(each, path) and not has_members) for each in harmed)
            own = [finding for finding in findings[index] if finding in (lane.models_own or [])]
            cells.append(Cell(values[index], findings[index], is_known[index], differs, is_harmed, own))
        return Row(path, cells, self.schema, has_members)


def _by_member(findings: list[Finding], path: str) -> dict[str, list[Finding]]:
    """The findings that lie inside the value at `path`, by the key of the member that holds each."""
    depth = len(split(path))
    by_key: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.path and finding.path != path:
            by_key.setdefault(split(finding.path)[depth], []).append(finding)
    return by_key


def _is_taken_apart(values: list[Any], *, has_inner_findings: bool) -> bool:
    """Whether the lanes' values get a row for each member. A list of plain values reads better whole."""
    present = [value for value in values if value is not UNSET]
    if all(isinstance(value, dict) for value in present):
        return any(present) or has_inner_findings
    if all(isinstance(value, list) for value in present):
        return has_inner_findings or any(isinstance(item, dict) for value in present for item in value)
    return False
