"""A benchmark's report in the terminal: the answer, the tools and the outcomes, and the details if they are wanted."""

import shlex
import shutil
import sys

from rich.cells import cell_len

from strictui.cli.output import PROSE_WIDTH, hanging, padded, say, section_lines, table_lines, terminal_width, wrapped
from strictui.runs.bench.case_groups import CaseGroup, bars_note
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.text_bars import bar_layout, text_bar
from strictui.runs.bench.tool_rows import MARKS, ToolRow, split_uncalled
from strictui.util.text import count, one_line

PIPED_WIDTH = 120
_INDENT = "    "
_LONGEST_NAME = 64  # characters, as OpenAI allows a tool
_MOST_TELLING = ("silently_wrong", "changed", "invalid", "declined", "failed")


def say_report(report: BenchReport, *, with_details: bool) -> None:
    width = terminal_width() or PIPED_WIDTH
    prose = min(width, PROSE_WIDTH)
    answer = _answer(report)
    bars = _bars(report, width)
    lines = [*answer, *wrapped(report.subject, width), ""]
    if bars:
        note = " ".join(filter(None, [bars_note(report.bars), report.trial_note]))
        lines += ["What an agent would get", *bars, *(wrapped(note, prose) if note else []), ""]
    if report.tools:
        lines += ["Tools, worst first", *_tools(report.tools, prose, with_details=with_details), ""]
    if with_details:
        lines += ["Details", "─" * prose]
        lines += [line for section in report.detail_sections for line in section_lines(section)]
    elif report.thinking_note:
        lines += [*wrapped(report.thinking_note, prose), ""]
    lines += _next_steps(report, with_details)
    if sys.stdout.isatty() and len(lines) >= shutil.get_terminal_size().lines:  # the answer has scrolled away
        lines += ["", *answer, *bars]
    for line in lines:
        say(line)


def _answer(report: BenchReport) -> list[str]:
    """The warnings and the answer. In a pipe each stays on one line, for grep."""
    width = terminal_width() or sys.maxsize
    warnings = [line for warning in report.warnings for line in hanging("Warning: ", warning, width)]
    return [*warnings, *wrapped(report.scores.answer, width)]


def _bars(report: BenchReport, width: int) -> list[str]:
    """The policy's bar and each lane's, with their counts in columns."""
    if not report.bars:
        return []
    layout = bar_layout(report.bars, width)
    rows = [["", "", *headings] for headings in layout.heading_lines]
    for bar in report.bars:
        numbers = [f"{len(group.numbers):,}" for group in bar.groups]
        rows.append([bar.label, text_bar(bar.groups, layout.bar_width), *numbers])
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for label, bar_text, *numbers in rows:
        counts = map(str.rjust, numbers, widths[2:])
        lines.append("  ".join([padded(label, widths[0]), padded(bar_text, widths[1]), *counts]).rstrip())
    return lines


def _tools(rows: list[ToolRow], width: int, *, with_details: bool) -> list[str]:
    tools, uncalled = split_uncalled(rows)
    facts = [_facts(tool, with_details=with_details) for tool in tools]
    label_width = max((len(label) for each in facts for label in each), default=0) + 2
    lines = []
    for tool, its_facts in zip(tools, facts, strict=True):
        deploy = ", ".join(filter(None, [tool.deploy, tool.basis]))
        lines += hanging(f"{MARKS[tool.standing]} {one_line(tool.name, _LONGEST_NAME)}: ", deploy, width)
        for label, text in its_facts.items():
            lines += hanging(_INDENT + padded(label, label_width), text, width)
    if uncalled:
        names = ", ".join(one_line(name, _LONGEST_NAME) for name in uncalled)
        sentence = f"{count(len(uncalled), 'tool')} were never called, and need a trial: {names}."
        lines += hanging(f"{MARKS['unknown']} ", sentence, width)
    return lines


def _facts(tool: ToolRow, *, with_details: bool) -> dict[str, str]:
    """What is said under a tool, by its label. Without the details, that is its own level beside strict."""
    lanes = [lane for lane in tool.lanes if with_details or lane in (tool.lane, "strict")]
    facts = {f"in {lane}": tool.counts(lane) for lane in lanes}
    facts |= {worst.label: worst.text for worst in tool.worst_cases}
    is_plain = tool.level == "guarded" and tool.advice.is_harmed_by("strict")  # the worst case says why
    if with_details or not (is_plain or tool.advice.no_level == "not_run"):
        facts["why"] = tool.advice.reason
    if with_details and tool.cost:
        facts["cost"] = tool.cost
    return facts


def _next_steps(report: BenchReport, with_details: bool) -> list[str]:
    """Commands are never wrapped, so that they can be copied."""
    name = shlex.quote(report.run.name)
    rows = [] if with_details else [["The details:", f"strictui runs show {name}"]]
    if group := _most_telling(report):
        rows.append(["A count's cases:", f"strictui runs show {name} --cases {group.lane}:{group.counted}"])
    rows.append(["A page to send:", f"strictui runs export {name} --format html -o report.html"])
    return ([] if with_details else [f"Stored as {report.run.name}."]) + table_lines(rows)


def _most_telling(report: BenchReport) -> CaseGroup | None:
    """The count whose cases a reader most likely wants: the gravest, in the first bar that has it."""
    groups = [group for bar in report.bars for group in bar.groups if group.numbers]
    ranks = {counted: rank for rank, counted in enumerate(_MOST_TELLING)}
    return min(groups, key=lambda group: ranks.get(group.counted, len(ranks)), default=None)
