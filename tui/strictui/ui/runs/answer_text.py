"""A run's answer as text: its sentence, what an agent would get as bars, a table of its tools, and one tool in full."""

import re
from dataclasses import dataclass

from rich.console import Group
from rich.table import Table
from rich.text import Text

from strictui.runs.bench.case_groups import CaseGroup, bars_note, possible_declines
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.text_bars import BAR_KEYS, bar_layout, text_bar
from strictui.runs.bench.tool_rows import MARKS, Standing, ToolRow
from strictui.ui.runs.case_links import COLOURS, CaseLink, count_link
from strictui.ui.text import ACCENT, BAD, GOOD, WARN, cell
from strictui.util.text import count, printable

_STANDING_COLOURS: dict[Standing, str] = {"faulty": WARN, "unusable": BAD, "clean": GOOD, "unknown": ""}
_GAP = 2  # cells between two columns
_LEAST_WORST_WIDTH = 24
_BAR_TITLE = "an agent gets"


def headline(report: BenchReport) -> Text:
    """The warnings, and then the answer."""
    if report.scores.problem:
        return Text(printable(f"The launch failed. {report.scores.problem}"), BAD)
    warnings = [Text(printable(f"⚠ {warning}"), WARN) for warning in report.warnings]
    return Text("\n").join([*warnings, Text(printable(report.scores.answer), "bold")])


# The bars


def outcome_bars(report: BenchReport, width: int, *, with_links: bool = True, is_brief: bool = False) -> Group:
    """A bar for the policy and for each lane, with their counts in columns. A brief one explains no word."""
    bars = report.bars
    if not bars:
        return Group()
    layout = bar_layout(bars, width)
    table = Table.grid(padding=(0, _GAP))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, width=layout.bar_width)
    for _ in bars[0].groups:
        table.add_column(justify="right", no_wrap=True)
    for line, headings in enumerate(layout.heading_lines, 1):
        is_last = line == len(layout.heading_lines)
        coloured = [
            Text(text, COLOURS.get(each.counted, "")) for text, each in zip(headings, bars[0].groups, strict=True)
        ]
        titles = [count(report.cases, "case"), _BAR_TITLE if layout.bar_width >= len(_BAR_TITLE) else ""]
        table.add_row(*(Text(title if is_last else "", "dim") for title in titles), *coloured)
    for bar in bars:
        numbers = [_number(group, with_link=with_links) for group in bar.groups]
        label = Text(bar.label, "bold" if bar.groups and bar.groups[0].is_policy else "")
        table.add_row(label, _bar(bar.groups, layout.bar_width), *numbers)
    note = " ".join(filter(None, [possible_declines(bars) if is_brief else bars_note(bars), report.trial_note]))
    return Group(table, Text(note, "dim")) if note else Group(table)


def _number(group: CaseGroup, *, with_link: bool) -> Text:
    number = f"{len(group.numbers):,}"
    return CaseLink.of(group).text(number) if with_link else Text(number)


def _bar(groups: list[CaseGroup], width: int) -> Text:
    bar = Text(text_bar(groups, width))
    for group in groups:
        bar.highlight_regex(f"{re.escape(BAR_KEYS[group.counted])}+", COLOURS.get(group.counted, ""))
    return bar


# The tools


@dataclass(frozen=True)
class ToolTable:
    """The headings and the rows of the table of tools."""

    headings: list[str]
    rows: list[tuple[ToolRow, list[Text]]]


def tool_table(report: BenchReport, width: int) -> ToolTable:
    """Strict's worst change has a column only where there is room. The tool's own text has it too."""
    headings = ["  Tool", "Deploy", "What an agent gets", "Worst in strict"]
    rows = []
    for row in report.tools:
        name = cell(f"{MARKS[row.standing]} {row.name}")
        name.stylize(_STANDING_COLOURS[row.standing], 0, 1)
        worst = next((each.change for each in row.worst_cases if each.lane == "strict"), "")
        rows.append((row, [name, _level(row), _counts(row, row.lane, faults_first=True), cell(worst)]))
    widths = [max([len(headings[column]), *(cells[column].cell_len for _, cells in rows)]) for column in range(3)]
    has_room = sum(widths) + _GAP * len(headings) + _LEAST_WORST_WIDTH <= width
    return ToolTable(headings if has_room else headings[:-1], rows)


def _level(row: ToolRow) -> Text:
    if row.chosen:
        return cell(row.deploy, f"bold {ACCENT}")
    return cell(row.deploy, "bold" if row.level else "")


def _counts(row: ToolRow, lane: str, *, faults_first: bool = False) -> Text:
    """With `faults_first`, a cell that is cut still shows the wrong calls."""
    groups = row.groups(lane)
    if faults_first:
        groups.sort(key=lambda group: "wrong" not in group.counted)
    parts = [count_link(group) for group in groups] or [Text(row.counts(lane), "dim")]
    return Text(" · ", overflow="ellipsis", no_wrap=True).join(parts)


def tool_text(row: ToolRow) -> Group:
    """All that the answer says of one tool. Nothing in it is cut."""
    facts = Table.grid(padding=(0, _GAP))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    for worst in row.worst_cases:
        facts.add_row(Text(worst.label.capitalize()), CaseLink.of_worst(row, worst).text(printable(worst.text)))
    for lane in row.lanes:
        facts.add_row(Text(f"In {lane}"), Text.assemble(_counts(row, lane)))
    if row.cost:
        facts.add_row("Cost", Text(row.cost))
    choice = f"You chose {row.chosen}, in place of {row.advice.level or 'no level'}. " if row.chosen else ""
    return Group(Text(printable(choice + row.advice.reason)), facts)
