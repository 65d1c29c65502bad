"""The server's counts as text: a tool as a row and in full, and what a filter lets through."""

import time

from rich.text import Text
from textual.content import Content

from strictui.model.calls import CountedCall, CountedTool
from strictui.probe.protocol import CallOutcome
from strictui.report.counts import level_text, outcome_line
from strictui.ui.text import ACCENT, MUTED, TONE, cell, lines, painted, plain
from strictui.ui.widgets.table import joined_cell
from strictui.util.text import count, one_line

# The heights differ, so that the chart reads without colour.
_BARS: dict[CallOutcome, str] = {
    "valid": "▁",
    "respelled": "▃",
    "asked_again": "▃",
    "declined": "▅",
    "invalid": "█",
    "unchecked": "?",
}
ROOMY = 150  # columns. With fewer, a column for each outcome would cut the chart and the fault short
_NARROW_CHART = 10  # calls


def headings(is_roomy: bool) -> list[str]:
    if not is_roomy:
        return ["Tool", "Level", "Valid", "Latest", "Commonest fault"]
    outcomes = [outcome_line(outcome).text.capitalize() for outcome in _BARS]
    return ["Tool", "Level", *outcomes, "Latest", "Commonest fault"]


def tool_row(tool: CountedTool, is_roomy: bool) -> list[Text]:
    counts = tool.counts
    if is_roomy:
        numbers = [_number(counts.by_outcome[outcome], outcome) for outcome in _BARS]
    else:
        numbers = [cell(f"{counts.released_valid:,}/{counts.total:,}", right=True)]
    charted = counts.latest if is_roomy else counts.latest[-_NARROW_CHART:]
    chart = joined_cell(*(Text(_BARS[outcome], TONE[outcome_line(outcome).tone]) for outcome in charted))
    level = cell(level_text(tool), ACCENT if tool.has_new_level else "")
    return [_name(tool), level, *numbers, chart, cell(next(iter(counts.rules), ""))]


def _name(tool: CountedTool) -> Text:
    if not tool.keeps_failing:
        return cell(tool.name)
    failure = outcome_line(tool.commonest_failure)
    return cell(f"{failure.mark} {tool.name}", TONE[failure.tone])


def _number(number: int, outcome: CallOutcome) -> Text:
    return cell(f"{number:,}", TONE[outcome_line(outcome).tone] if number else MUTED, right=True)


def tool_matches(tool: CountedTool, wanted: list[str]) -> bool:
    outcomes = [outcome for outcome, number in tool.counts.by_outcome.items() if number]
    return _matches(wanted, [tool.counts.level, *outcomes], [tool.name, *tool.counts.rules])


def call_matches(call: CountedCall, wanted: list[str]) -> bool:
    return _matches(wanted, [call.api, call.level, call.outcome], [call.tool, call.rule or ""])


def _matches(wanted: list[str], states: list[str], names: list[str]) -> bool:
    """Whether each word begins a state, so that "valid" leaves out "invalid", or is part of a name."""
    return all(
        any(state.startswith(word) for state in states) or any(word in name.casefold() for name in names)
        for word in wanted
    )


def tool_details(tool: CountedTool) -> Content:
    """All that is known of a tool, for a dialog."""
    counts = tool.counts
    last = time.strftime("%b %d at %H:%M:%S", time.localtime(counts.last_at))
    shown = [plain(f"It has had {count(counts.total, 'call')}. The last was on {last}, at {counts.level}.\n")]
    for outcome, number in counts.by_outcome.items():
        shown.append(plain(f"{number:>9,}  ") + painted(outcome_line(outcome)))
    if counts.rules:
        shown.append(plain("\nThe rules that the model broke most often:"))
        shown += [plain(f"{number:>9,}  {one_line(rule)}") for rule, number in counts.rules.items()]
    return lines(shown)
