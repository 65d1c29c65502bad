"""A benchmark's report as Markdown. Each count links to the list of its cases, and that to each case."""

from collections.abc import Iterator

from strictui.runs.bench.case_groups import Anchors, CaseGroup, bars_note
from strictui.runs.bench.case_view import CaseView, LaneView, case_view
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.text_bars import BAR_KEYS, text_bar
from strictui.runs.bench.tool_rows import MARKS, ToolRow, split_uncalled
from strictui.runs.store.runs import RunStore
from strictui.util.tables import figures_section, markdown_section, markdown_table, markdown_text
from strictui.util.text import count, printable

_BAR_WIDTH = 24


def as_markdown(store: RunStore, report: BenchReport, lanes: list[str]) -> Iterator[str]:
    """The scores cover every lane, and the cases the chosen ones."""
    scores = report.scores
    anchors = report.anchors
    yield f"# strictui run {markdown_text(report.run.name)}\n"
    for warning in report.warnings:
        yield f"\n> ⚠ {markdown_text(warning)}\n"
    yield f"\n**{markdown_text(scores.answer)}**\n"
    yield f"\n{markdown_text(report.subject)}\n"
    if report.trial_note:
        yield f"\n{report.trial_note}\n"
    if report.bars:
        yield from _bars(report, anchors)
    if report.tools:
        yield from _tools(report, anchors)
    if policy := report.policy:
        yield f"\n## The policy\n\n{report.policy_note}\n\n"
        # An indented block, since a tool's name could close a fenced one.
        yield from (f"    {line}\n" for line in printable(policy).splitlines())
    yield "\n## Details\n"
    for section in report.detail_sections:
        yield from markdown_section(section, depth=3)
    if anchors.groups:
        yield "\n## The cases behind each count\n\n"
    for group in anchors.groups:
        links = ", ".join(f"[{number}](#case-{number})" for number in group.numbers)
        yield f'- <a id="{anchors.of(group)}"></a>{markdown_text(group.title)}: {links}\n'
    for index, stored in enumerate(store.cases(report.run)):
        if index == 0:
            yield "\n## Cases\n"
        yield from _case(case_view(stored, report.run, lanes))


def _link(text: str, group: CaseGroup, anchors: Anchors) -> str:
    return f"[{text}](#{anchors.of(group)})" if group.numbers else text


def _bars(report: BenchReport, anchors: Anchors) -> Iterator[str]:
    rows = [["", "turns", *(f"`{BAR_KEYS[group.counted]}` {group.words}" for group in report.bars[0].groups)]]
    for bar in report.bars:
        numbers = [_link(f"{len(group.numbers):,}", group, anchors) for group in bar.groups]
        rows.append([markdown_text(bar.label), f"`{text_bar(bar.groups, _BAR_WIDTH)}`", *numbers])
    yield "\n## What an agent would get\n"
    yield from markdown_table(rows)
    yield f"\n{bars_note(report.bars)}\n"


def _tools(report: BenchReport, anchors: Anchors) -> Iterator[str]:
    tools, uncalled = split_uncalled(report.tools)
    lanes = report.masked_lanes
    headings = ["tool", "deploy", *map(markdown_text, lanes), "worst case", "cost"]
    table = figures_section("Tools", headings, [_tool_cells(tool, lanes, anchors) for tool in tools])
    yield "\n## Tools, worst first\n"
    if table.rows:
        yield from markdown_table([table.headings, *table.rows])
    if uncalled:
        names = markdown_text(", ".join(uncalled))
        yield f"\n{count(len(uncalled), 'tool')} were never called, and need a trial: {names}.\n"


def _tool_cells(tool: ToolRow, lanes: list[str], anchors: Anchors) -> list[str]:
    deploy = f"**{tool.deploy}**, {tool.basis}." if tool.level else "No level."
    worst = [f"In {each.lane}: [{markdown_text(each.text)}](#case-{each.case})" for each in tool.worst_cases]
    return [
        f"{MARKS[tool.standing]} {markdown_text(tool.name)}",
        f"{deploy} {markdown_text(tool.advice.reason)}",
        *(" · ".join(_link(group.text, group, anchors) for group in tool.groups(lane)) for lane in lanes),
        "<br>".join(worst),
        markdown_text(tool.cost),
    ]


def _case(case: CaseView) -> Iterator[str]:
    yield f"\n### Case {case.number}\n\nPrompt: {markdown_text(case.prompt)}\n"
    if case.expected:
        yield f"\nExpected: {markdown_text(case.expected)}\n"
    if case.waiting:
        yield f"\nIt is in no count, because it has no answer from {markdown_text(', '.join(case.waiting))}.\n"
    if not case.lanes:
        return
    rows = [
        ["", *(markdown_text(lane.heading) for lane in case.lanes)],
        ["outcome", *(lane.outcome_words for lane in case.lanes)],
        ["mask", *(markdown_text(lane.mask.text) if lane.mask else "" for lane in case.lanes)],
        ["reply", *map(_reply, case.lanes)],
        ["findings", *("<br>".join(map(markdown_text, lane.remarks)) for lane in case.lanes)],
    ]
    yield from markdown_table(row for row in rows if any(row[1:]))


def _reply(lane: LaneView) -> str:
    lines = [markdown_text(lane.text)] if lane.text else []
    for call in lane.calls:
        lines.append(markdown_text(call.name))
        for value in call.values:
            text = markdown_text(value.line)
            lines.append(text if value.mark == "plain" else f"{value.sign} **{text}**")
    return "<br>".join(lines)
