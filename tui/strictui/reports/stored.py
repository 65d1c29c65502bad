"""Sends each question about a stored run to the code for its kind."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from strictui.audit.grammar import open_grammar
from strictui.core.errors import InputError
from strictui.core.jsondata import Json
from strictui.core.table import Section
from strictui.extract import scores as extraction
from strictui.extract.export import export_records
from strictui.extract.records import Records
from strictui.store.runs import Run, RunStore
from strictui.suites import compare, export, report
from strictui.suites.scores import Scores

FORMATS = ("k2vv", "jsonl", "csv", "md", "html")


@dataclass(frozen=True)
class Report:
    data: Json  # for programs
    sections: list[Section]  # for people


def bench_report(run: Run, scores: Scores) -> Report:
    if report.needs_audit(scores):
        with open_grammar() as grammar:
            report.add_audit(scores, grammar)
    data = scores.to_json(run)
    return Report(data, report.run_sections(data))


def run_report(store: RunStore, run: Run) -> Report:
    if run.kind == "bench":
        return bench_report(run, Scores.of_run(store, run))
    records = Records(store, run).all()
    data = {"run": run.name, "setup": run.setup, "records": [record.to_json() for record in records]}
    return Report(
        data | {"scores": extraction.extraction_scores(records)}, extraction.extraction_sections(run, records)
    )


def sweep_rows(store: RunStore, name: str) -> list[Run]:
    return [run for run in reversed(store.all()) if run.setup.get("sweep") == name]


def sweep_report(store: RunStore, name: str, rows: list[Run]) -> Report:
    runs = [Scores.of_run(store, run).to_json(run) for run in rows]
    failures = [Section(each["run"], [], [], each["problem"]) for each in runs if each["problem"]]
    return Report({"sweep": name, "runs": runs}, [report.sweep_section(runs), *failures])


def comparison(store: RunStore, first: Run, second: Run) -> Report:
    if first.kind != second.kind:
        raise InputError(f"{first.name} and {second.name} are different kinds of run. Choose two of one kind.")
    if first.kind == "bench":
        data = compare.compare_runs(store, first, second)
        return Report(data, compare.comparison_sections(data))
    data = extraction.compare_extractions(first, Records(store, first).all(), second, Records(store, second).all())
    return Report(data, extraction.extraction_comparison_sections(data))


def exported(
    store: RunStore, run: Run, form: str, lane: str | None = None, states: Collection[str] = ()
) -> Iterator[str]:
    if run.kind == "extract":
        return export_records(run, Records(store, run).all(), form, states or ("confirmed",))
    lanes = export.chosen_lanes(run, lane, form)
    if form in ("md", "html"):
        return export.export_report(store, run, form, lanes, run_report(store, run).data)
    return export.export_lines(store, run, form, lanes)
