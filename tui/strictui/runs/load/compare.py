"""Two load runs side by side, at each lane and concurrency that both have."""

from strictui.lanes.base import STRICT
from strictui.report.document import (
    Block,
    Curves,
    Paragraph,
    Plot,
    Report,
    Section,
    Table,
    figure_text,
    warning_paragraphs,
)
from strictui.runs.load.answer import answering_points, at_requests, ratio_text
from strictui.runs.load.points import RIGHT, TOKENS, LoadPoint, Ratio, ratio_of_runs
from strictui.runs.load.report import LoadReport
from strictui.runs.setup import Differences, differences_section, setup_differences
from strictui.util.records import Record
from strictui.util.text import duration

_NOISE = "In brackets is Welch's 95% interval over the rounds. It cannot see a drift of the machine between the runs."


class PointComparison(Record, frozen=True):
    """One point in each of two runs. A ratio is the later figure divided by the earlier."""

    lane: str
    concurrency: int
    before: LoadPoint
    after: LoadPoint
    tokens_ratio: Ratio | None
    right_ratio: Ratio | None


class LoadComparison(Record, frozen=True):
    """All that `runs compare` gives of two load runs."""

    runs: list[str]
    setup: Differences
    points: list[PointComparison]
    warnings: list[str]


def compare_loads(before: LoadReport, after: LoadReport) -> Report:
    earlier = {(point.lane, point.concurrency): point for point in before.points}
    points = []
    for point in after.points:
        place = (point.lane, point.concurrency)
        if place in earlier:
            spells = (before.measured.spells_at(*place), after.measured.spells_at(*place))
            ratios = (ratio_of_runs(*spells, TOKENS), ratio_of_runs(*spells, RIGHT))
            points.append(PointComparison(*place, earlier[place], point, *ratios))
    warnings = [f"{report.run.name}: {warning}" for report in (before, after) for warning in report.warnings]
    if before.run.setup.suite.digest != after.run.setup.suite.digest:
        warnings.insert(0, "The runs sent different suites, which alone may explain any difference.")
    differences = setup_differences(before.run.setup, after.run.setup)
    comparison = LoadComparison([before.run.name, after.run.name], differences, points, warnings)
    return Report(comparison, _blocks(comparison, _curves(comparison, [before, after])))


def _lead(comparison: LoadComparison) -> LoadPoint | None:
    """The later run's point of which the headline speaks."""
    level = answering_points([each.after for each in comparison.points])
    return min(level, key=lambda point: point.lane != STRICT.name, default=None)


def _curves(comparison: LoadComparison, reports: list[LoadReport]) -> list[Block]:
    """The headline's lane in each run. All the lanes of both would be too many lines to read."""
    lead = _lead(comparison)
    if lead is None:
        return []
    steps = sorted({point.concurrency for report in reports for point in report.points})
    lines: dict[str, dict[str, list[float | None]]] = {}  # by the charts' titles
    for report in reports:
        own = report.curves()
        for plot in own.plots:
            figures = dict(zip(own.steps, plot.lines[lead.lane], strict=True))
            lines.setdefault(plot.title, {})[f"{lead.lane} in {report.run.name}"] = list(map(figures.get, steps))
    return [Curves(own.step_name, steps, [Plot(title, each) for title, each in lines.items()])]


def _headline(comparison: LoadComparison) -> str:
    before, after = comparison.runs
    lead = _lead(comparison)
    if lead is None:
        return f"{before} and {after} have no lane at the same concurrency."
    ratio = next(each.tokens_ratio for each in comparison.points if each.after is lead)
    place = f"{at_requests([lead.concurrency])}, {lead.lane}'s throughput"
    if ratio is None:
        return f"{place} cannot be compared between {before} and {after}."
    return f"{place} in {after}, against {before}, is {ratio_text(ratio)}."


def _blocks(comparison: LoadComparison, curves: list[Block]) -> list[Block]:
    names = comparison.runs
    tokens = []
    right = []
    first_tokens = []
    for each in comparison.points:
        place = [f"{each.concurrency:,}", each.lane]
        both = (each.before, each.after)
        tokens.append([*place, *(figure_text(point.tokens_per_s) for point in both), ratio_text(each.tokens_ratio)])
        first_tokens.append([*place, *(duration(point.ttft_ms_p50) for point in both)])
        if any(point.right_per_s is not None for point in both):
            right.append([*place, *(figure_text(point.right_per_s) for point in both), ratio_text(each.right_ratio)])
    headings = ["at once", "lane", *names]
    return [
        Paragraph(_headline(comparison), "headline"),
        *warning_paragraphs(comparison.warnings),
        *curves,
        differences_section(comparison.setup, names),
        Section("Tokens a second", [Table([*headings, "change"], tokens)], _NOISE if tokens else ""),
        Section("Right calls a second", [Table([*headings, "change"], right)]),
        Section("First token", [Table(headings, first_tokens)]),
    ]
