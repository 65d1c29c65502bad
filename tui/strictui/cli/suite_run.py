"""What `bench` and `trial` do once they have a suite: run it, report it, and hold it to its gate."""

import functools
import sys
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from strictui.cli.gate import gate_options, passes
from strictui.cli.options import Handler, json_option, server_options
from strictui.cli.output import print_json, progress_bar, tell
from strictui.cli.planning import plan_options
from strictui.cli.policy_out import policy_out_option, write_recommended_policy
from strictui.cli.run_report import say_report
from strictui.cli.serving import Serving
from strictui.cli.signals import run_until_signalled
from strictui.model.target import Target
from strictui.runs.bench.compare import reference_triggers
from strictui.runs.bench.gates import Gate
from strictui.runs.bench.runner import PlanOptions, Runner, begin_run, check_resumable, make_plan, missing_lanes
from strictui.runs.bench.suite import Suite
from strictui.runs.bench.tool_rows import ToolRow
from strictui.runs.store.runs import RunStore, open_store
from strictui.session.server import Server
from strictui.stored_runs import bench_report
from strictui.util.errors import EngineError

_CLEAR_LINE = "\r\x1b[K"


@dataclass(frozen=True)
class RunRequest:
    """What the command line says of a suite's run, beside the suite and the plan."""

    target: Target
    name: str | None
    resume: str | None
    retry_errors: bool
    reference: str | None
    gate: Gate
    policy_out: Path | None
    as_json: bool


def run_options(handler: Handler) -> Handler:
    """Gives the handler `chosen`, for the plan, and one `request` for all the others."""

    @server_options
    @click.option("--concurrency", type=click.IntRange(1, 1024), help="Cases at once; by default 8.")
    @plan_options
    @click.option("--retry-errors", is_flag=True, help="With --resume, ask again where the server had failed.")
    @click.option("--reference", metavar="RUN[:LANE]", help="Score triggers against this, not the first lane.")
    @gate_options
    @policy_out_option
    @json_option
    @functools.wraps(handler)
    def with_request(*args: Any, chosen: PlanOptions, concurrency: int | None, **options: Any) -> Any:
        if concurrency:
            chosen["concurrency"] = concurrency
        request = RunRequest(**{field.name: options.pop(field.name) for field in fields(RunRequest)})
        return handler(*args, chosen=chosen, request=request, **options)

    return with_request


def tell_notes(suite: Suite) -> None:
    for note in suite.notes:
        tell(f"Warning: {note}")


def run_suite(suite: Suite, chosen: PlanOptions, request: RunRequest) -> None:
    tell_notes(suite)
    with open_store() as store:
        runner = _run(store, suite, chosen, request)
    report = bench_report(runner.run, runner.counts)
    if request.as_json:
        print_json(report.scores.to_json())
    else:
        say_report(report, with_details=False)
    if runner.last_error:
        tell(f"Some requests failed, and are counted apart. The last: {runner.last_error}")
    if request.policy_out:
        write_recommended_policy(request.policy_out, report)
    if not passes(request.gate, report):
        sys.exit(1)
    if all(lane.errors == lane.cases for lane in report.scores.lanes.values()):
        raise EngineError("Every request failed.")


def _run(store: RunStore, suite: Suite, chosen: PlanOptions, request: RunRequest) -> Runner:
    earlier = store.get_bench(request.resume) if request.resume else None
    if earlier:
        check_resumable(earlier, suite)
    elif request.name:
        store.refuse_taken(request.name)
    plan = make_plan(suite, chosen, earlier)
    request.gate.check(plan)
    triggers = reference_triggers(store, request.reference, suite.info.digest) if request.reference else None
    serving = Serving(request.target, lanes=plan.required_lanes)

    async def run() -> Runner:
        async with serving.open() as server:
            stored = earlier or await begin_run(store, server, suite, plan, request.name)
            if why := missing_lanes(stored, server):
                tell(why)
            runner = Runner(store, stored, suite, concurrency=plan.concurrency, reference=triggers)
            await _finish(runner, server, request.retry_errors)
            return runner

    return run_until_signalled(run())


async def _finish(runner: Runner, server: Server, retry_errors: bool) -> None:
    """With a progress bar, each answer of a trial as it comes, and a word on how to resume if it is stopped."""
    answered: set[str] = set()
    try:
        with progress_bar(runner.run.name, runner.run.total, lambda: runner.time_left) as step:

            def show_progress() -> None:
                _tell_new_answers(runner, answered)
                step()

            runner.on_case = show_progress
            await runner.finish(server, retry_errors=retry_errors)
    finally:
        if runner.counts.cases < runner.run.total:
            tell(f"Stopped. What had arrived is stored: go on with --resume {runner.run.name}")


def _tell_new_answers(runner: Runner, answered: set[str]) -> None:
    """Prints a line for each tool whose trial has just become whole, and adds it to `answered`."""
    whole = [name for name, evidence in runner.counts.advisor.tools.items() if evidence.trial.is_whole]
    if answered.issuperset(whole):
        return
    advice = runner.counts.advice(runner.run)
    for name in whole:
        if name not in answered:
            answered.add(name)
            row = ToolRow(name, advice[name])
            if sys.stderr.isatty():
                click.echo(_CLEAR_LINE, nl=False, err=True)  # the bar is drawn again below
            counts = " · ".join(group.span.text for group in row.groups(row.lane))
            tell(f"{row.mark.text} {name}: {row.deploy}, with {counts or 'no turn at that level'}")
