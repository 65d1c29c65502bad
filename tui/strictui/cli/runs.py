from pathlib import Path

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say, say_lane, say_sections, say_table, write_pieces
from strictui.cli.planning import full_report
from strictui.core.errors import InputError
from strictui.store.runs import Run, RunStore, open_store
from strictui.suites import export as exports
from strictui.suites.compare import compare_runs, comparison_sections
from strictui.suites.report import run_sections, sweep_section
from strictui.suites.scores import Scores


@click.group()
def runs() -> None:
    """Read stored runs."""


@runs.command("list")
@json_option
def list_runs(as_json: bool) -> None:
    """List the runs, the newest first."""
    with open_store() as store:
        found = store.all()
    if as_json:
        print_json({"runs": [run.to_json() for run in found]})
    elif found:
        rows = [
            [r.name, r.kind, r.created[:16].replace("T", " "), f"{r.done}/{r.total}", r.state, r.setup["model"]]
            for r in found
        ]
        say_table([["run", "kind", "began (UTC)", "cases", "state", "model"], *rows])
    else:
        say("No run is stored. Make one with `strictui bench builtin`.")


@runs.command()
@click.argument("name", metavar="RUN")
@click.option("--case", "number", type=click.IntRange(1), help="Show this case's replies instead.")
@json_option
def show(name: str, number: int | None, as_json: bool) -> None:
    """Show a run's scores and its advice for each tool, or a sweep's rows."""
    with open_store() as store:
        rows = [] if store.find(name) else [run for run in reversed(store.all()) if run.setup.get("sweep") == name]
        if rows:
            reports = [Scores.of_run(store, run).to_json(run) for run in rows]
            print_json({"sweep": name, "runs": reports}) if as_json else say_sections([sweep_section(reports)])
            return
        run = store.get(name)
        if number:
            _show_case(store, run, number, as_json)
        else:
            report = full_report(run, Scores.of_run(store, run))
            print_json(report) if as_json else say_sections(run_sections(report))


def _show_case(store: RunStore, run: Run, number: int, as_json: bool) -> None:
    stored = store.case(run, number - 1) if number <= run.total else None
    if stored is None:
        raise InputError(f"{run.name} has no stored case {number}. It has {run.done} of {run.total}.")
    results = exports.compared(stored, run)
    if as_json:
        print_json({"request": stored.case.to_json(), "lanes": [result.to_json() for result in results]})
        return
    say(f"You: {stored.case.prompt}")
    for result in results:
        say_lane(result, run.setup["lanes"][0])


@runs.command()
@click.argument("before")
@click.argument("after")
@json_option
def compare(before: str, after: str, as_json: bool) -> None:
    """Show what differed in the set-up of two runs, and which cases flipped."""
    with open_store() as store:
        comparison = compare_runs(store, store.get(before), store.get(after))
    print_json(comparison) if as_json else say_sections(comparison_sections(comparison))


@runs.command()
@click.argument("name", metavar="RUN")
@click.option("--lane", help="By default all of them.")
@click.option("--format", "form", type=click.Choice(["k2vv", "jsonl", "csv", "md", "html"]), default="jsonl")
@click.option("-o", "output", type=click.Path(path_type=Path, dir_okay=False), help="By default, standard output.")
def export(name: str, lane: str | None, form: str, output: Path | None) -> None:
    """Write a run in another format."""
    with open_store() as store:
        run = store.get(name)
        lanes = exports.chosen_lanes(run, lane, form)
        if form in ("md", "html"):
            write_pieces(
                exports.export_report(store, run, form, lanes, full_report(run, Scores.of_run(store, run))), output
            )
        else:
            write_pieces(exports.export_lines(store, run, form, lanes), output)
