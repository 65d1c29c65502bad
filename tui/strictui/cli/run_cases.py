"""A stored run's cases in the terminal: one in full, or those behind a count with their lanes side by side."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len

from strictui.cli.output import hanging, padded, print_json, print_pieces, say, terminal_width, wrapped
from strictui.cli.run_report import PIPED_WIDTH
from strictui.cli.turn import say_lane
from strictui.report.turn import TurnView
from strictui.runs.bench.case_groups import CaseGroup
from strictui.runs.bench.case_view import CaseView, LaneView, case_view, mask_effects
from strictui.runs.store.runs import BenchRun, RunStore, StoredCase, encode
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.records import to_json
from strictui.util.text import count

_NARROWEST_LANE = 24
_WIDEST_LANE = 50
_DIVIDER = " │ "


def show_case(store: RunStore, run: BenchRun, number: int, as_json: bool) -> None:
    stored = _stored(store, run, number)
    if as_json:
        print_json(_case_json(stored, run))
        return
    say(f"You: {stored.case.prompt}")
    turn = stored.judged(run.lanes)
    effects = mask_effects(turn, run)
    for lane in TurnView(turn).lanes:
        say_lane(lane)
        if lane.name in effects:
            say(f"  the mask's effect: {lane.effect}")


def show_cases(store: RunStore, run: BenchRun, group: CaseGroup, as_json: bool) -> None:
    """The cases are read and printed one at a time, so that there may be any number."""
    cases = (_stored(store, run, number) for number in group.numbers)
    if as_json:
        print_pieces(_json_pieces(run, group, cases))
        return
    say(f"{group.title}.")
    if group.unknown:
        say(f"It is not known of {count(len(group.unknown), 'more case')}.")
    width = terminal_width() or PIPED_WIDTH
    for stored in cases:
        say()
        say("\n".join(_case_lines(case_view(stored, run, run.lanes), width)))


def _stored(store: RunStore, run: BenchRun, number: int) -> StoredCase:
    found = store.case(run, number - 1) if number <= run.total else None
    if found is None:
        raise InputError(f"{run.name} has no stored case {number}. It has {run.done} of {run.total}.")
    return found


def _case_json(stored: StoredCase, run: BenchRun) -> Json:
    turn = stored.judged(run.lanes)
    return {
        "case": stored.number,
        "request": stored.case.to_json(),
        "lanes": [result.to_json() for result in turn.results],
        "effects": to_json(mask_effects(turn, run)),
    }


def _json_pieces(run: BenchRun, group: CaseGroup, cases: Iterator[StoredCase]) -> Iterator[str]:
    """One JSON object, whose list of cases is never whole in memory."""
    head = {"run": run.name, "lane": group.lane, "what": group.counted, "tool": group.tool, "unknown": group.unknown}
    yield encode(head).removesuffix("}") + ', "cases": ['
    for index, stored in enumerate(cases):
        yield (", " if index else "") + encode(_case_json(stored, run))
    yield "]}\n"


def _case_lines(case: CaseView, width: int) -> list[str]:
    lines = hanging(f"#{case.number} ", case.prompt, width)
    if case.expected:
        lines += hanging("  expected: ", case.expected, width)
    lines += [f"  {line}".rstrip() for line in _side_by_side(case.lanes, width - 2)]
    indent = max(cell_len(lane.heading) for lane in case.lanes)
    for lane in case.lanes:
        effect = [lane.mask.text] if lane.mask else []
        for index, text in enumerate([*effect, *lane.remarks]):
            lines += hanging(f"  {padded('' if index else lane.heading, indent)}  ", text, width)
    return lines


def _side_by_side(lanes: list[LaneView], width: int) -> list[str]:
    """A column for each lane. Those that do not fit beside the others go below them."""
    across = min(len(lanes), max(1, (width + len(_DIVIDER)) // (_NARROWEST_LANE + len(_DIVIDER))))
    column_width = min(_WIDEST_LANE, (width + len(_DIVIDER)) // across - len(_DIVIDER))
    lines = []
    for first in range(0, len(lanes), across):
        columns = [_column(lane, column_width) for lane in lanes[first : first + across]]
        for cells in zip_longest(*columns, fillvalue=""):
            lines.append(_DIVIDER.join(padded(cell, column_width) for cell in cells).rstrip())
        lines.append("")
    return lines


def _column(lane: LaneView, width: int) -> list[str]:
    lines = [*wrapped(f"{lane.heading}: {lane.outcome_words}", width), "─" * width]
    if lane.text:
        lines += wrapped(lane.text, width)
    for call in lane.calls:
        lines += wrapped(call.name, width)
        for value in call.values:
            first, *others = wrapped(value.line, width - 2)
            lines += [f"{value.sign or ' '} {first}", *(f"  {line}" for line in others)]
    return lines
