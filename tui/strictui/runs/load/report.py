"""A load run's report: its answer, its curves and its tables, and its points for programs."""

from collections.abc import Callable, Iterator
from functools import cached_property

from strictui.lanes.base import GUARDED, LOOSE
from strictui.report.document import (
    Block,
    Curves,
    Document,
    Paragraph,
    Plot,
    Section,
    Table,
    figure_text,
    warning_paragraphs,
)
from strictui.report.files import csv_line
from strictui.report.words import word_text
from strictui.runs.load.answer import answer, ratio_text, warnings
from strictui.runs.load.measured import Measured, WarmUp
from strictui.runs.load.points import LoadPoint, load_points
from strictui.runs.setup import setup_section
from strictui.runs.store.runs import LoadRun, RunState, encode
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.text import count, duration, percent

_INTERVALS = ("to_loose_interval", "right_to_loose_interval")
_HOW_GUARDED_COUNTS = (
    "Guarded holds a call until it is whole, so that is when its first token comes. "
    "Its tokens include any second attempt, as vLLM's counters do."
)


class LoadScores(Record, frozen=True):
    """All that `load` and `runs show` give of a load run."""

    run: str
    state: RunState
    answer: str
    points: list[LoadPoint]
    warm_up: list[WarmUp]
    warnings: list[str]
    setup: Json
    seconds: float


class LoadReport:
    """What is said of a load run, as far as it has come."""

    def __init__(self, run: LoadRun, measured: Measured, *, is_running: bool = False) -> None:
        self.run = run
        self.measured = measured
        self.points = load_points(run, measured)
        self._is_running = is_running
        self._answer = answer(self.points, measured)

    @property
    def headline(self) -> str:
        return self._answer[0]

    @cached_property
    def warnings(self) -> list[str]:
        run = self.run
        found = warnings(run, self.measured, self.points)
        if run.state == "unfinished" and not self._is_running:
            found.insert(0, f"It is unfinished, with {run.done} of {count(run.total, 'spell')} measured.")
        return found

    @property
    def scores(self) -> LoadScores:
        run = self.run
        return LoadScores(
            run=run.name,
            state=run.state,
            answer=self.headline,
            points=self.points,
            warm_up=self.measured.warm_ups,
            warnings=self.warnings,
            setup=run.setup.to_json(),
            seconds=run.seconds,
        )

    def opening(self) -> list[Block]:
        """The answer, and the warnings."""
        blocks: list[Block] = [Paragraph(self.headline, "headline")]
        if rest := self._answer[1:]:
            blocks.append(Paragraph(" ".join(rest)))
        return [*blocks, *warning_paragraphs(self.warnings)]

    def curves(self) -> Curves:
        """It has every step of the plan, so that it keeps its shape while the run goes on."""
        plan = self.run.setup.plan
        points = {(point.lane, point.concurrency): point for point in self.points}

        def plot(title: str, figure: Callable[[LoadPoint], float | None]) -> Plot:
            rows = {lane: [points.get((lane, step)) for step in plan.concurrency] for lane in plan.lanes}
            return Plot(title, {lane: [figure(each) if each else None for each in row] for lane, row in rows.items()})

        plots = [
            plot("Tokens a second", lambda point: point.tokens_per_s),
            plot("First token, ms", lambda point: point.ttft_ms_p50),
            plot(f"{self._kind_of_call.capitalize()} calls a second", _calls_per_s),
        ]
        return Curves("requests at once", plan.concurrency, plots)

    @property
    def _kind_of_call(self) -> str:
        """Without expected calls, only the valid ones can be counted."""
        return "valid" if any(point.right_per_s is None for point in self.points) else "right"

    def summary(self) -> list[Block]:
        """The answer, the curves, and the figures behind them."""
        if not self.points:
            return self.opening()
        return [*self.opening(), self.curves(), self._throughput(), self._calls()]

    def blocks(self, *, with_setup: bool = True) -> list[Block]:
        setup = [setup_section(self.run.setup)] if with_setup else []
        return [*self.summary(), self._warm_up(), *setup]

    def document(self) -> Document:
        return Document(self.run.name, self.blocks())

    def _throughput(self) -> Section:
        headings = ["at once", "lane", "tokens/s", "to loose", "requests", "failed", "GPU"]
        rows = [
            [
                f"{point.concurrency:,}",
                point.lane,
                figure_text(point.tokens_per_s),
                "" if point.lane == LOOSE.name else ratio_text(point.ratio),
                f"{point.requests:,}",
                f"{point.errors:,}" if point.errors else "",
                "n/a" if point.gpu_utilisation is None else percent(point.gpu_utilisation / 100),
            ]
            for point in self.points
        ]
        rounds = count(self.run.setup.plan.rounds, "round")
        has_intervals = any(point.to_loose_interval for point in self.points)
        note = f"In brackets is the 95% interval of a paired t-test over {rounds}." if has_intervals else ""
        return Section("Throughput", [Table(headings, rows).without_empty_columns()], note)

    def _calls(self) -> Section:
        headings = ["at once", "lane", f"{self._kind_of_call}/s", "to loose", "first token", "p99", "tokens"]
        rows = [
            [
                f"{point.concurrency:,}",
                point.lane,
                figure_text(_calls_per_s(point)),
                "" if point.lane == LOOSE.name else ratio_text(point.right_ratio),
                duration(point.ttft_ms_p50),
                duration(point.ttft_ms_p99),
                figure_text(point.tokens_per_reply),
            ]
            for point in self.points
        ]
        notes = ["Tokens are those of a mean reply. A lane that writes fewer can give more calls at the same speed."]
        if guarded := [point for point in self.points if point.lane == GUARDED.name]:
            replies = count(sum(point.requests - point.errors for point in guarded), "request")
            again = sum(point.asked_again for point in guarded)
            declined = sum(point.declined for point in guarded)
            notes += [
                _HOW_GUARDED_COUNTS,
                f"Of {replies}, it released {again:,} after asking again, and {word_text('declined')} {declined:,}.",
            ]
        return Section("Calls", [Table(headings, rows).without_empty_columns()], " ".join(notes))

    def _warm_up(self) -> Section:
        warm_ups = self.measured.warm_ups
        rows = [
            [
                each.lane,
                f"{each.requests:,}",
                f"{each.errors:,}" if each.errors else "",
                duration(each.seconds * 1000),
                duration(each.compile_ms),
                duration(each.slowest_compile_ms),
            ]
            for each in warm_ups
        ]
        table = Table(["lane", "requests", "failed", "time", "compile", "slowest compile"], rows)
        note = ""
        if warm_ups:
            note = (
                f"None of this is in the rates. It covered {count(warm_ups[0].grammars, 'set')} of tools, and a "
                "grammar that the server had met before compiles at once."
            )
        return Section("Warm-up", [table.without_empty_columns()], note)


def _calls_per_s(point: LoadPoint) -> float:
    return point.valid_per_s if point.right_per_s is None else point.right_per_s


def as_jsonl(points: list[LoadPoint]) -> Iterator[str]:
    for point in points:
        yield encode(point.to_json()) + "\n"


def as_csv(points: list[LoadPoint]) -> Iterator[str]:
    """A row for each point, with a column for each end of an interval."""
    plain = [key for key in LoadPoint.__struct_fields__ if key not in _INTERVALS]
    yield csv_line([*plain, *(key.replace("interval", end) for key in _INTERVALS for end in ("low", "high"))])
    for point in points:
        fields = point.to_json()
        ends = [end for key in _INTERVALS for end in fields[key] or (None, None)]
        yield csv_line([*(fields[key] for key in plain), *ends])
