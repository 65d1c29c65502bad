"""`strictui trial`: makes cases from the schemas of some tools, and finds the level to deploy for each."""

from collections import Counter

import click

from strictui.cli.output import print_json, say, say_blocks, tell
from strictui.cli.output_file import output_option
from strictui.cli.suite_run import RunRequest, run_options, run_suite
from strictui.cli.tool_source import ToolRequest, load_tools, tools_option
from strictui.outputs import Output
from strictui.report.document import Table
from strictui.runs.bench.runner import PlanOptions, refuse_pin
from strictui.runs.bench.suite import Suite, open_suite
from strictui.runs.store.runs import open_store
from strictui.runs.trial.cases import DEFAULT_SEED, TrialCases, kept_suite, make_trial, suite_text
from strictui.util.errors import InputError
from strictui.util.text import count


@click.command()
@tools_option()
@click.option("--seed", type=int, help=f"Another seed gives other values; by default {DEFAULT_SEED}.")
@output_option("--save", "SUITE", "Also write the cases to this file, for `strictui bench`.")
@click.option("--dry-run", is_flag=True, help="Make the cases, and run none. It needs no server.")
@run_options
def trial(
    tools: ToolRequest, seed: int | None, output: Output | None, dry_run: bool, chosen: PlanOptions, request: RunRequest
) -> None:
    """Find the level to deploy for each tool, with cases made from its schema. Exits 1 if a gate is missed."""
    if dry_run and (request.policy_out or request.gate.has_limit):
        raise click.UsageError("--dry-run runs nothing, so it cannot go with --policy-out or a gate.")
    if not tools.sources:
        if request.resume is None or seed is not None or output or dry_run:
            raise click.UsageError("Name the tools with --tools. Only a plain --resume goes without them.")
        run_suite(_suite_of(request.resume), chosen, request)
        return
    if output and request.policy_out and output.path.resolve() == request.policy_out.resolve():
        raise click.UsageError("--save and --policy-out name the same file. Give each its own.")

    made = make_trial(load_tools(tools, keep_invalid=True), DEFAULT_SEED if seed is None else seed)
    for name, why in made.untried.items():
        tell(f"Warning: {name} has no trial, because {why}.")
    if output:
        output.write([suite_text(made)])
        tell(f"Wrote {count(len(made.cases), 'case')} to {output.path}.")
    if dry_run:
        _show(made, as_json=request.as_json)
    else:
        run_suite(kept_suite(made), chosen, request)


def _suite_of(name: str) -> Suite:
    with open_store() as store:
        run = store.get_bench(name)
    refuse_pin(run)
    suite = open_suite(run.setup.suite.source)
    if not suite.is_trial:
        raise InputError(f"{name} is not a trial. Go on with it by `strictui bench SUITE --resume {name}`.")
    return suite


def _show(made: TrialCases, *, as_json: bool) -> None:
    """Each tool's cases, by their kinds."""
    kinds: dict[str, Counter[str]] = {}
    for case in made.cases:
        about = case.settings.schema_trial
        assert about
        kinds.setdefault(about.tool, Counter())[about.kind] += 1
    if as_json:
        print_json({"cases": len(made.cases), "tools": kinds, "untried": made.untried})
        return
    rows = [[name, str(each.total()), ", ".join(each).replace("_", " ")] for name, each in kinds.items()]
    say_blocks([Table(["tool", "cases", "kinds"], rows)])
    say("Nothing was run. To run them, give --url or --profile in place of --dry-run.")
