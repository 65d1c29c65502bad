"""One case as a report shows it: what was asked, and each lane's calls with what its mask did to them."""

from dataclasses import dataclass
from typing import Literal

from msgspec import UNSET

from strictui.checks.obstacles import Obstacle, obstacle_of
from strictui.checks.turn.judged import Effect, JudgedLane, WhyUnknown
from strictui.checks.turn.judging import JudgedTurn
from strictui.model.case import Case, ExpectedCall
from strictui.model.findings import Finding
from strictui.model.result import Word
from strictui.report.calls import CallView as AlignedCall
from strictui.report.calls import LaneCall, align
from strictui.report.calls import ValueView as Cell
from strictui.report.words import MARKS, OWN_DOING, WHY_UNKNOWN, harm_text, heading, word_text
from strictui.runs.store.runs import BenchRun, StoredCase
from strictui.util.jsondata import label, show
from strictui.util.records import Record
from strictui.util.text import count, one_line, shorten

LONGEST_TEXT = 2000  # characters of a prompt, a reply or a value
MOST_PLAIN_VALUES = 40  # of a call; those with a mark are always shown
ValueMark = Literal["harmed", "invalid", "changed", "plain"]
_SIGNS: dict[ValueMark, str] = {"harmed": "⚠", "invalid": "✗", "changed": "≠", "plain": ""}
_OBSTACLE_WORDS: dict[Obstacle, str] = {"too_long": "too long", "not_replayable": "not sent"}


class MaskEffect(Record, frozen=True):
    """What one lane's mask did to a case."""

    effect: Effect
    harms: list[str]  # the worst comes first
    unknown_because: WhyUnknown | None

    @property
    def text(self) -> str:
        if self.unknown_because:
            return f"unknown, because {WHY_UNKNOWN[self.unknown_because]}"
        if self.harms:
            return f"harmed: {'; '.join(self.harms)}"
        return "helped" if self.effect == "helped" else "same: neither harmed nor helped"


@dataclass(frozen=True)
class ValueView:
    """One value of a call's arguments."""

    place: str  # such as "box.w"
    text: str
    mark: ValueMark

    @property
    def line(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text

    @property
    def sign(self) -> str:
        return _SIGNS[self.mark]


@dataclass(frozen=True)
class CallView:
    """A call, with a row for each of its values."""

    name: str
    values: list[ValueView]
    is_other_tool: bool = False  # than the one that the first lane called


@dataclass(frozen=True)
class LaneView:
    """One lane's answer to a case."""

    heading: str
    word: Word
    mask: MaskEffect | None  # None in the loose lane, and until every lane has answered
    calls: list[CallView]
    text: str
    remarks: list[str]  # its findings and its error, each with a mark
    obstacle: Obstacle | None  # the report tells of it once, in place of each error

    @property
    def outcome_words(self) -> str:
        if self.obstacle:
            return f"{word_text(self.word)}: {_OBSTACLE_WORDS[self.obstacle]}"
        return word_text(self.word)


@dataclass(frozen=True)
class CaseView:
    """A case, with its lanes to be set side by side."""

    number: int
    prompt: str
    expected: str  # empty where the case expects nothing in particular
    lanes: list[LaneView]
    waiting: list[str]  # the lanes that have not answered it


def mask_effects(turn: JudgedTurn, run: BenchRun) -> dict[str, MaskEffect]:
    """As in the counts, a mask's effect is told only once every lane has answered."""
    lanes = turn.masked_lanes if len(turn.lanes) == len(run.lanes) else []
    return {
        lane.label: MaskEffect(lane.effect, [harm_text(harm) for harm in lane.harms], lane.why_unknown)
        for lane in lanes
    }


def case_view(stored: StoredCase, run: BenchRun, lanes: list[str]) -> CaseView:
    turn = stored.judged(run.lanes)
    effects = mask_effects(turn, run)
    return CaseView(
        number=stored.number,
        prompt=shorten(stored.case.prompt, LONGEST_TEXT),
        expected=_expected(stored.case),
        lanes=[_lane_view(turn, lane, effects.get(lane.label)) for lane in turn.lanes if lane.label in lanes],
        waiting=[lane for lane in run.lanes if lane not in stored.results],
    )


def _expected(case: Case) -> str:
    expected = case.settings.expected
    if expected is None:
        return ""
    if expected == "any":
        return "any call"
    if case.settings.schema_trial and not expected:
        return "no call, since the request cannot be met within the schema"
    return "; ".join(map(_expected_call, expected)) or "no call"


def _expected_call(call: ExpectedCall) -> str:
    parts = [call.name]
    if call.arguments is not UNSET:
        parts.append(show(call.arguments, LONGEST_TEXT))
    if call.allowed is not UNSET:
        parts.append(f"with each value among {show(call.allowed, LONGEST_TEXT)}")
    return " ".join(parts)


def _lane_view(turn: JudgedTurn, lane: JudgedLane, mask: MaskEffect | None) -> LaneView:
    result = lane.result
    own = lane.models_own or []
    remarks = [_remark(each) for each in result.findings if each not in own and not _is_shown_otherwise(each, lane)]
    if own:
        places = ", ".join(dict.fromkeys(label(finding.path) for finding in own))
        remarks.append(f"= {shorten(places, LONGEST_TEXT)}: as in loose, so that is {OWN_DOING}")
    obstacle = obstacle_of(turn.case, result)
    if result.error and not obstacle:
        remarks.append(f"! {one_line(result.error, LONGEST_TEXT)}")
    column = turn.lanes.index(lane)
    calls = {}
    for call in align(turn.lanes) if result.calls else ():
        if own_call := call.lanes[column]:
            calls[own_call.index] = _call_view(call, own_call, column, has_first=bool(turn.lanes[0].result.calls))
    return LaneView(
        heading=heading(result),
        word=lane.word,
        mask=mask,
        calls=[calls[index] for index in sorted(calls)],
        text=shorten(result.text.strip(), LONGEST_TEXT),
        remarks=remarks,
        obstacle=obstacle,
    )


def _is_shown_otherwise(finding: Finding, lane: JudgedLane) -> bool:
    """A wrong number of calls shows beside what the case expects, and a harm may have a finding's very words."""
    if finding.code == "unexpected" and finding.call is None:
        return True
    return any(harm.path == finding.path and harm_text(harm).endswith(finding.message) for harm in lane.harms)


def _remark(finding: Finding) -> str:
    place = f"{label(finding.path)}: " if finding.path else ""
    return f"{MARKS[finding.severity]} {place}{shorten(finding.message, LONGEST_TEXT)}"


def _call_view(call: AlignedCall, own: LaneCall, column: int, *, has_first: bool) -> CallView:
    """`has_first` says whether the first lane made any call."""
    if not own.is_readable:
        return CallView(call.name, [ValueView("", shorten(own.call.arguments, LONGEST_TEXT), "invalid")])
    values = []
    for row in call.fields:
        cell = row.values[column]
        if not row.has_members and (cell.differs or not cell.is_absent):
            text = "(left out)" if cell.is_absent else show(cell.value, LONGEST_TEXT)
            values.append(ValueView(label(row.path), text, _mark_of(cell)))
    return CallView(call.name, _abridged(values), is_other_tool=has_first and call.lanes[0] is None)


def _mark_of(cell: Cell) -> ValueMark:
    if cell.is_harmed:
        return "harmed"
    if any(finding.severity == "error" for finding in cell.findings):
        return "invalid"
    return "changed" if cell.differs else "plain"


def _abridged(values: list[ValueView]) -> list[ValueView]:
    kept = [value for index, value in enumerate(values) if index < MOST_PLAIN_VALUES or value.mark != "plain"]
    if len(kept) < len(values):
        kept.append(ValueView("", f"… and {count(len(values) - len(kept), 'more value')}", "plain"))
    return kept
