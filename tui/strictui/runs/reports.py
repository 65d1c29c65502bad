"""Sends each question about a stored run to the code for its kind."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from strictui.audit.auditor import audit_tool
from strictui.audit.grammar import Grammar, open_grammar
from strictui.runs.bench import compare, export, report
from strictui.runs.bench.scores import Scores
from strictui.runs.extract.compare import compare_extractions
from strictui.runs.extract.export import export_records
from strictui.runs.extract.records import Records
from strictui.runs.extract.report import extraction_comparison_sections, extraction_sections
from strictui.runs.extract.scores import extraction_scores
from strictui.runs.store.runs import Run, RunStore
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.tables import Section

FORMATS = ("k2vv", "jsonl", "csv", "md", "html")


@dataclass(frozen=True)
class Report:
    data: Json  # for programs
    sections: list[Section]  # for people


def bench_report(run: Run, scores: Scores) -> Report:
    if needs_audit(scores):
        with open_grammar() as grammar:
            add_audit(scores, grammar)
    data = scores.to_json(run)
    return Report(data, report.run_sections(data))


def run_report(store: RunStore, run: Run) -> Report:
    if run.kind == "bench":
        return bench_report(run, Scores.of_run(store, run))
    records = Records(store, run).all()
    data = {"run": run.name, "setup": run.setup, "records": [record.to_json() for record in records]}
    return Report(data | {"scores": extraction_scores(records)}, extraction_sections(run, records))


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
    data = compare_extractions(first, Records(store, first).all(), second, Records(store, second).all())
    return Report(data, extraction_comparison_sections(data))


def exported(
    store: RunStore, run: Run, form: str, lane: str | None = None, states: Collection[str] = ()
) -> Iterator[str]:
    if run.kind == "extract":
        return export_records(run, Records(store, run).all(), form, states or ("confirmed",))
    lanes = export.chosen_lanes(run, lane, form)
    if form in ("md", "html"):
        return export.export_report(store, run, form, lanes, run_report(store, run).data)
    return export.export_lines(store, run, form, lanes)


def add_audit(scores: Scores, grammar: Grammar) -> None:
    """Gives each tool that needs fixing the audit's view, where its turns alone suggest no fix."""
    for each in scores.advice.tools.values():
        if each.tool and each.recommendation == "fix_schema" and not each.fixes:
            serious = [finding for finding in audit_tool(each.tool, grammar) if finding.severity != "note"]
            each.fixes |= dict.fromkeys(fix for finding in serious for fix in finding.fixes)
            each.gaps = [f"{finding.code} at {finding.path}" for finding in serious if not finding.fixes]


def needs_audit(scores: Scores) -> bool:
    return any(each.recommendation == "fix_schema" and not each.fixes for each in scores.advice.tools.values())
