"""What both front ends ask of a stored run: its report, its comparison with another, and its export.

This is where a run's kind decides which code answers.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from strictui.extract import report as extraction_report
from strictui.extract.records import ExtractedTexts
from strictui.extract.scores import compare_extractions
from strictui.report.document import Document, Report
from strictui.report.files import as_html, as_markdown
from strictui.runs.bench import compare, export
from strictui.runs.bench.counts import RunCounts, ScoredRun
from strictui.runs.bench.derived import audited_scores, scored_run
from strictui.runs.bench.details import sweep_sections
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.scores import SweepScores
from strictui.runs.load.compare import compare_loads
from strictui.runs.load.measured import stored_entries
from strictui.runs.load.report import LoadReport, as_csv, as_jsonl
from strictui.runs.setup import setup_section
from strictui.runs.store.runs import BenchRun, ExtractionRun, LoadRun, Run, RunStore
from strictui.util.errors import InputError

FORMATS = ("k2vv", "jsonl", "csv", "md", "html")


@dataclass(frozen=True)
class ExportChoice:
    """What to export of a run."""

    form: str  # one of FORMATS
    lane: str | None = None  # of a benchmark, or of a load run's points; by default all of them
    states: Collection[str] = ()  # of an extraction's records; by default only the confirmed ones


def bench_report(run: BenchRun, counts: RunCounts) -> BenchReport:
    """The report of a run's own counts, which may have a reference. It may start the engine's Python, to audit."""
    return _audited_report(run, counts.scored(run))


def report_so_far(run: BenchRun, counts: RunCounts) -> BenchReport:
    """The report of a run in progress, which shows no fixes."""
    scored = counts.scored(run)
    return BenchReport(run, scored.scores, scored.turns)


def stored_bench_report(store: RunStore, run: BenchRun) -> BenchReport:
    """The report of a run as it is stored now. It may start the engine's Python, to audit."""
    run = store.get_bench(run.name)
    return _audited_report(run, scored_run(store, run))


def _audited_report(run: BenchRun, scored: ScoredRun) -> BenchReport:
    return BenchReport(run, audited_scores(run, scored), scored.turns)


def unaudited_report(store: RunStore, run: BenchRun) -> BenchReport:
    """For a summary, which shows no fixes."""
    run = store.get_bench(run.name)
    scored = scored_run(store, run)
    return BenchReport(run, scored.scores, scored.turns)


def sweep_reports(store: RunStore, rows: list[BenchRun]) -> list[BenchReport]:
    """A sweep shows no advice, so its rows are not audited."""
    return [unaudited_report(store, run) for run in rows]


def sweep_report(name: str, rows: list[BenchReport]) -> Report:
    sections = sweep_sections([(row.run, row.scores) for row in rows])
    return Report(SweepScores(name, [row.scores for row in rows]), sections)


def extraction_run_report(store: RunStore, run: ExtractionRun) -> Report:
    texts = ExtractedTexts(store, run).all()
    sections = [*extraction_report.extraction_sections(texts), setup_section(run.setup)]
    return Report(extraction_report.extraction_summary(run, texts), sections)


def load_report(store: RunStore, name: str, *, is_running: bool = False) -> LoadReport:
    """The report of a load run as it is stored now."""
    run = store.get(name)
    if not isinstance(run, LoadRun):
        raise InputError(f"{name} is not a load run.")
    return LoadReport(run, stored_entries(store, run), is_running=is_running)


def comparison(store: RunStore, first: Run, second: Run) -> Report:
    if isinstance(first, BenchRun) and isinstance(second, BenchRun):
        benchmarks = compare.compare_runs(store, store.get_bench(first.name), store.get_bench(second.name))
        return Report(benchmarks, compare.comparison_sections(benchmarks))
    if isinstance(first, ExtractionRun) and isinstance(second, ExtractionRun):
        old = ExtractedTexts(store, first).all()
        new = ExtractedTexts(store, second).all()
        extractions = compare_extractions(first, old, second, new)
        return Report(extractions, extraction_report.comparison_sections(extractions))
    if isinstance(first, LoadRun) and isinstance(second, LoadRun):
        return compare_loads(load_report(store, first.name), load_report(store, second.name))
    raise InputError(f"{first.name} and {second.name} are different kinds of run. Choose two of one kind.")


def exported(store: RunStore, run: Run, choice: ExportChoice) -> Iterator[str]:
    """The text of an export, a piece at a time."""
    if isinstance(run, ExtractionRun):
        texts = ExtractedTexts(store, run).all()
        return extraction_report.export_records(run, texts, choice.form, choice.states or ("confirmed",))
    if isinstance(run, LoadRun):
        return _exported_load(load_report(store, run.name), choice)
    assert isinstance(run, BenchRun)
    lanes = export.chosen_lanes(run, choice.lane, choice.form)
    match choice.form:
        case "k2vv":
            return export.as_k2vv(store, run, lanes)
        case "jsonl":
            return export.as_jsonl(store, run, lanes)
        case "csv":
            return export.as_csv(store, run, lanes)
    return _as_page(stored_bench_report(store, run).document(store, lanes), choice.form)


def _as_page(document: Document, form: str) -> Iterator[str]:
    return as_markdown(document) if form == "md" else as_html(document)


def _exported_load(report: LoadReport, choice: ExportChoice) -> Iterator[str]:
    run = report.run
    if choice.form == "k2vv":
        raise InputError(f"{run.name} is a load run, which keeps no replies. Export it as jsonl, csv, md or html.")
    if choice.form in ("md", "html"):
        if choice.lane:
            raise InputError("A load run's report compares its lanes. Leave out --lane, or export it as jsonl or csv.")
        return _as_page(report.document(), choice.form)
    lanes = run.setup.plan.lanes
    if choice.lane and choice.lane not in lanes:
        raise InputError(f"{run.name} has no {choice.lane} lane. It has {', '.join(lanes)}.")
    points = [point for point in report.points if choice.lane in (None, point.lane)]
    return as_csv(points) if choice.form == "csv" else as_jsonl(points)
