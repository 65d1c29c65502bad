"""What `bench`, `trial` and `sweep` share: the options of a run's plan and its gate, and running a suite by them."""

import functools
import sys
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from strictui.cli.options import Handler, json_option, lane_options, server_options, thinking_option, xray_option
from strictui.cli.output import print_json, progress_bar, tell
from strictui.cli.run_report import policy_out_option, say_report, write_recommended_policy
from strictui.cli.serving import Serving, run_until_signalled
from strictui.cli.tool_source import ToolRequest, load_tools, tools_option
from strictui.lanes.registry import parse_lanes
from strictui.model.case import CaseSettings, Thinking
from strictui.model.target import Target
from strictui.runs.bench.compare import reference_triggers
from strictui.runs.bench.gates import Gate
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.runner import PlanOptions, Runner, begin_run, check_resumable, make_plan, missing_lanes
from strictui.runs.bench.suite import Suite
from strictui.runs.bench.tool_rows import ToolRow
from strictui.runs.store.runs import RunStore, open_store
from strictui.session.server import Server
from strictui.stored_runs import bench_report
from strictui.util.errors import EngineError

_LANES_HELP = "Lanes to run; by default loose,strict, with typed and guarded too for a recording or a trial."

_SHARE = click.FloatRange(0, 1)
_NUMBER = click.IntRange(0)
_LANE_HELP = (
    "The lane that the gates judge. By default --min-right and --max-wrong judge the recommended policy of a run "
    "that has guarded and strict. Otherwise it is strict, or else the last lane."
)

_CLEAR_LINE = "\r\x1b[K"


def plan_options(handler: Handler) -> Handler:
    """Gives the handler one `chosen` for those that make the plan, with only what the user gave."""

    @click.option("--lanes", metavar="A,B", help=_LANES_HELP)
    @click.option("--limit", type=click.IntRange(1), help="Run only the first N cases.")
    @xray_option
    @click.option(
        "--noise/--no-noise", default=None, help="Ask loose twice, to measure noise; by default for a recording."
    )
    @click.option("--temperature", type=click.FloatRange(0, 2), help="The temperature, in place of each request's own.")
    @click.option("--own-sampling", is_flag=True, help="Do not send a recording, or an unset temperature, at 0.")
    @click.option("--max-tokens", type=click.IntRange(1), help="The token limit, in place of each request's own.")
    @thinking_option
    @lane_options
    @click.option("--name", metavar="RUN", help="The name to store the run under.")
    @click.option("--resume", metavar="RUN", help="Continue this run, and send only what is missing.")
    @functools.wraps(handler)
    def with_chosen(
        *args: Any,
        lanes: str | None,
        limit: int | None,
        xray: bool,
        noise: bool | None,
        temperature: float | None,
        own_sampling: bool,
        max_tokens: int | None,
        thinking: Thinking | None,
        lane_settings: CaseSettings,
        **options: Any,
    ) -> Any:
        chosen = PlanOptions()
        if lanes is not None:
            chosen["lanes"] = parse_lanes(lanes)
        if limit is not None:
            chosen["limit"] = limit
        if xray:
            chosen["xray"] = True
        if noise is not None:
            chosen["noise"] = noise
        if temperature is not None:
            chosen["temperature"] = temperature
        if own_sampling:
            chosen["own_sampling"] = True
        if max_tokens is not None:
            chosen["max_tokens"] = max_tokens
        if thinking is not None:
            chosen["thinking"] = thinking
        if lane_settings != CaseSettings():
            chosen["lane_settings"] = lane_settings
        return handler(*args, chosen=chosen, **options)

    return with_chosen


def replacing_tools_option(handler: Handler) -> Handler:
    """Adds --tools to the `chosen` of `plan_options`, which must stand above it."""

    @tools_option("Tools, such as fixed ones, in place of those of the same names. Repeat it for more.")
    @functools.wraps(handler)
    def with_tools(*args: Any, tools: ToolRequest, chosen: PlanOptions, **options: Any) -> Any:
        if tools.sources:
            chosen["tools"] = [tool.to_json() for tool in load_tools(tools)]
        return handler(*args, chosen=chosen, **options)

    return with_tools


def passes(gate: Gate, report: BenchReport) -> bool:
    """Whether a run passes, which it also says on standard error."""
    if not gate.has_limit:
        return True
    ruling = gate.ruling(report)
    tell(f"{report.run.name} {'passed' if ruling.passes else 'missed'} the gate: {ruling.clause}.")
    return ruling.passes


def gate_options(handler: Handler) -> Handler:
    """Gives the handler one `gate` for all of them."""

    @click.option(
        "--min-right",
        type=_SHARE,
        metavar="FRACTION",
        help="Exit 1 if a smaller share is right, of the cases that expect a call.",
    )
    @click.option("--max-wrong", type=_NUMBER, metavar="N", help="Exit 1 if more than N cases are silently wrong.")
    @click.option("--max-harm", type=_NUMBER, metavar="N", help="Exit 1 if the mask harmed more than N cases.")
    @click.option(
        "--min-schema-accuracy",
        type=_SHARE,
        metavar="FRACTION",
        help="Exit 1 if a smaller share of the calls is valid.",
    )
    @click.option("--gate-lane", metavar="L", help=_LANE_HELP)
    @functools.wraps(handler)
    def with_gate(
        *args: Any,
        min_right: float | None,
        max_wrong: int | None,
        max_harm: int | None,
        min_schema_accuracy: float | None,
        gate_lane: str | None,
        **options: Any,
    ) -> Any:
        return handler(*args, gate=Gate(min_right, max_wrong, min_schema_accuracy, max_harm, gate_lane), **options)

    return with_gate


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
    @click.option(
        "--reference", metavar="RUN[:LANE]", help="Score trigger_similarity against this, not the first lane."
    )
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
