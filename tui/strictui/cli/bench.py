"""`strictui bench`: runs a suite, and scores it."""

import click

from strictui.cli.suite_run import RunRequest, replacing_tools_option, run_options, run_suite
from strictui.runs.bench.runner import PlanOptions
from strictui.runs.bench.suite import open_suite


@click.command()
@click.argument("source", metavar="SUITE")
@run_options
@replacing_tools_option
def bench(source: str, chosen: PlanOptions, request: RunRequest) -> None:
    """Run SUITE: a file of requests, `builtin`, or bfcl:CATEGORY. Exits 1 if a gate is missed."""
    run_suite(open_suite(source), chosen, request)
