"""A benchmark's report as one HTML page. Each count is a link, and the style sheet shows only its cases."""

from collections import defaultdict
from collections.abc import Iterator

from strictui.runs.bench.case_groups import Anchors, bars_note
from strictui.runs.bench.case_view import case_view
from strictui.runs.bench.charts import accuracy_rows, time_plot
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.tool_rows import MARKS, split_uncalled
from strictui.runs.store.runs import RunStore
from strictui.util.html_pages import html_page


def as_html(store: RunStore, report: BenchReport, lanes: list[str]) -> Iterator[str]:
    """The scores cover every lane, and the cases the chosen ones. The cases are read as the page is written."""
    scores = report.scores
    anchors = report.anchors
    tools, uncalled = split_uncalled(report.tools)
    return html_page(
        "bench.html",
        title=f"strictui run {report.run.name}",
        report=report,
        scores=scores,
        tools=tools,
        uncalled=uncalled,
        masked_lanes=report.masked_lanes,
        marks=MARKS,
        bars_note=bars_note(report.bars),
        accuracies=accuracy_rows(scores.lanes),
        plot=time_plot(scores.lanes),
        anchors=anchors,
        anchors_by_case=_anchors_by_case(anchors),
        worst_cases={worst.case for tool in tools for worst in tool.worst_cases},
        cases=(case_view(stored, report.run, lanes) for stored in store.cases(report.run)),
    )


def _anchors_by_case(anchors: Anchors) -> dict[int, list[str]]:
    """For each case's number, the anchors of the counts that it is in."""
    found = defaultdict(list)
    for group in anchors.groups:
        anchor = anchors.of(group)
        for number in group.numbers:
            found[number].append(anchor)
    return found
