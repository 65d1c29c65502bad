"""`strictui runs`: lists, shows, compares, exports and deletes stored runs."""

from pathlib import Path

import click

from strictui import stored_runs
from strictui.cli.options import json_option
from strictui.cli.output import print_json, print_pieces, say, say_blocks, show_report, tell
from strictui.cli.output_file import output_option
from strictui.cli.run_report import policy_out_option, say_report, show_case, show_cases, write_recommended_policy
from strictui.extract.records import STATES
from strictui.outputs import Output
from strictui.report.document import Report, Table
from strictui.runs.bench.case_groups import COUNTED, chosen_group, parse_count
from strictui.runs.store.deletion import delete_runs, named_runs
from strictui.runs.store.runs import BenchRun, ExtractionRun, LoadRun, Run, RunStore, open_store
from strictui.util.errors import InputError

_CASES_HELP = f"Show the cases behind a count. LANE may be `policy`. WHAT is {', '.join(COUNTED)}."


@click.group()
def runs() -> None:
    """Read and delete stored runs."""


@runs.command("list")
@json_option
def list_runs(as_json: bool) -> None:
    """List the runs, the newest first."""
    with open_store() as store:
        found = store.all()
    if as_json:
        print_json({"runs": [run.listed().to_json() for run in found]})
    elif found:
        headings = ["run", "kind", "began (UTC)", "cases", "state", "model"]
        say_blocks([Table(headings, [_row(run) for run in found])], wraps=False)
    else:
        say("No run is stored. Make one with `strictui bench builtin`.")


def _row(run: Run) -> list[str]:
    began = run.created[:16].replace("T", " ")
    return [run.name, run.KIND, began, f"{run.done}/{run.total}", run.state, run.setup.server.model]


@runs.command()
@click.argument("name", metavar="RUN")
@click.option("--case", "number", type=click.IntRange(1), help="Show this case's replies instead.")
@click.option("--cases", metavar="LANE:WHAT", help=_CASES_HELP)
@click.option("--tool", metavar="NAME", help="With --cases, only the cases of this tool.")
@policy_out_option
@json_option
def show(
    name: str, number: int | None, cases: str | None, tool: str | None, policy_out: Path | None, as_json: bool
) -> None:
    """Show the level to deploy for each tool and a run's scores, or a sweep's rows."""
    if number and cases is not None:
        raise click.UsageError("--case shows one case, and --cases those behind a count. Give one of them.")
    if tool is not None and cases is None:
        raise click.UsageError("--tool narrows --cases. Add that too, such as --cases strict:silently_wrong.")
    with open_store() as store:
        rows = [] if store.find(name) else store.sweep_rows(name)
        if rows and (policy_out or number or cases is not None):
            owned = "a policy" if policy_out else "its own cases"
            raise InputError(f"{name} is a sweep, and each of its rows has {owned}. Name one, such as {rows[0].name}.")
        if policy_out:
            write_recommended_policy(policy_out, stored_runs.stored_bench_report(store, store.get_bench(name)))
        if rows:
            show_report(stored_runs.sweep_report(name, stored_runs.sweep_reports(store, rows)), as_json)
        elif number:
            show_case(store, store.get_bench(name), number, as_json)
        elif cases is not None:
            run = store.get_bench(name)
            lane, counted = parse_count(run, cases)
            report = stored_runs.unaudited_report(store, run)
            if run.problem:
                tell(f"Warning: The launch failed. {run.problem}")
            for warning in report.scores.warnings:
                tell(f"Warning: {warning}")
            group = chosen_group(report.scores, lane, counted, tool)
            show_cases(store, run, group, as_json)
        else:
            _show_run(store, store.get(name), as_json)


def _show_run(store: RunStore, run: Run, as_json: bool) -> None:
    if isinstance(run, ExtractionRun):
        show_report(stored_runs.extraction_run_report(store, run), as_json)
        return
    if isinstance(run, LoadRun):
        load = stored_runs.load_report(store, run.name)
        show_report(Report(load.scores, load.blocks()), as_json)
        return
    assert isinstance(run, BenchRun)
    report = stored_runs.stored_bench_report(store, run)
    if as_json:
        print_json(report.scores.to_json())
    else:
        say_report(report, with_details=True)


@runs.command()
@click.argument("before")
@click.argument("after")
@json_option
def compare(before: str, after: str, as_json: bool) -> None:
    """Show what differed in the set-up of two runs, and which cases flipped or how their speed changed."""
    with open_store() as store:
        show_report(stored_runs.comparison(store, store.get(before), store.get(after)), as_json)


@runs.command()
@click.argument("name", metavar="RUN")
@click.option("--lane", metavar="L", help="Write only this lane's results.")
@click.option(
    "--format",
    "form",
    type=click.Choice(stored_runs.FORMATS),
    default="jsonl",
    show_default=True,
    help="md and html are reports, and the others are for programs.",
)
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice(STATES),
    help="Export an extraction's records in this state; by default confirmed.",
)
@click.option("--all", "everything", is_flag=True, help="Export an extraction's records in every state.")
@output_option("-o", "F", "The file to write, in place of standard output.")
def export(
    name: str, lane: str | None, form: str, states: tuple[str, ...], everything: bool, output: Output | None
) -> None:
    """Write a run in another format."""
    with open_store() as store:
        run = store.get(name)
        choice = stored_runs.ExportChoice(form, lane, STATES if everything else states)
        pieces = stored_runs.exported(store, run, choice)
        if output:
            output.write(pieces)
        else:
            print_pieces(pieces)
    if isinstance(run, ExtractionRun) and not (states or everything):
        tell("Only confirmed records were exported. Add --all or --state for more.")


@runs.command()
@click.argument("names", metavar="RUN...", nargs=-1, required=True)
@json_option
def delete(names: tuple[str, ...], as_json: bool) -> None:
    """Delete runs for good, and give their space back. A sweep's name deletes all its rows."""
    with open_store() as store:
        try:
            deletion = delete_runs(store, named_runs(store, names))
        except InputError as error:
            raise InputError(f"{error} Nothing was deleted.") from error
    for warning in deletion.warnings:
        tell(f"Warning: {warning}")
    if as_json:
        print_json(deletion.to_json())
    else:
        say(deletion.summary)
