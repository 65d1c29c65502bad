"""`strictui load`: what each lane costs in throughput, as more requests run at once."""

import click

from strictui.cli.options import json_option, server_options, thinking_option
from strictui.cli.output import show_report, tell
from strictui.cli.serving import Serving, run_until_signalled
from strictui.cli.suite_run import tell_notes
from strictui.lanes.registry import parse_lanes
from strictui.model.case import Thinking
from strictui.model.target import Target
from strictui.report.document import Report
from strictui.runs.bench.suite import open_suite
from strictui.runs.load.plan import CPU_CONCURRENCY, GPU_CONCURRENCY, USUAL_LANES, USUAL_SECONDS, LoadOptions
from strictui.runs.load.runner import LoadRunner, begin_load
from strictui.runs.store.runs import open_store
from strictui.util.errors import EngineError
from strictui.util.paths import SHIPPED_NAME
from strictui.util.text import and_joined, count


def _listed(numbers: tuple[int, ...] | list[int]) -> str:
    return and_joined([f"{number:,}" for number in numbers])


_CONCURRENCY_HELP = (
    f"Requests at once. Repeat it for more. By default {_listed(GPU_CONCURRENCY)}, "
    f"or on a CPU {_listed(CPU_CONCURRENCY)}."
)


@click.command()
@click.argument("source", metavar="[SUITE]", default=SHIPPED_NAME)
@server_options
@click.option("--lanes", metavar="A,B", help=f"Lanes to run; by default {','.join(USUAL_LANES)}.")
@click.option("--concurrency", type=int, multiple=True, metavar="N", help=_CONCURRENCY_HELP)
@click.option(
    "--seconds",
    default=USUAL_SECONDS,
    metavar="S",
    help=f"How long a lane is timed in a round; by default {USUAL_SECONDS:g}.",
)
@click.option("--rounds", type=int, metavar="N", help="Rounds at each concurrency; by default 3 or more.")
@click.option("--max-tokens", type=click.IntRange(1), help="The token limit, in place of each request's own.")
@thinking_option
@click.option("--name", metavar="RUN", help="The name to store the run under.")
@json_option
def load(
    source: str,
    target: Target,
    lanes: str | None,
    concurrency: tuple[int, ...],
    seconds: float,
    rounds: int | None,
    max_tokens: int | None,
    thinking: Thinking | None,
    name: str | None,
    as_json: bool,
) -> None:
    """Measure what each lane costs under load, with the requests of SUITE, by default `builtin`."""
    chosen_lanes = () if lanes is None else tuple(parse_lanes(lanes))
    options = LoadOptions(chosen_lanes, concurrency, seconds, rounds, max_tokens, thinking)
    options.check()
    suite = open_suite(source)
    tell_notes(suite)
    with open_store() as store:
        if name:
            store.refuse_taken(name, may_resume=False)
        serving = Serving(target, lanes=options.lanes)

        async def run() -> LoadRunner:
            async with serving.open() as server:
                runner = await begin_load(store, server, suite, options, name)
                await _finish(runner, suite.size)
                return runner

        report = run_until_signalled(run()).report
    show_report(Report(report.scores, report.blocks(with_setup=False)), as_json)
    if all(point.errors == point.requests for point in report.points):
        raise EngineError("Every request failed.")


async def _finish(runner: LoadRunner, suite_size: int) -> None:
    """With a line for each step, since a bar that redraws itself would take time from the spells."""
    name = runner.run.name
    plan = runner.run.setup.plan
    cases = count(plan.cases, "case") if plan.cases == suite_size else f"{plan.cases} of {count(suite_size, 'case')}"
    tell(
        f"{name}: {and_joined(plan.lanes)} at {_listed(plan.concurrency)} at once, in {count(plan.rounds, 'round')} "
        f"on {cases}."
    )

    def tell_step() -> None:
        assert runner.step
        place = "" if runner.step.concurrency is None else f"{runner.run.done + 1}/{runner.run.total}  "
        tell(f"  {place}{runner.step}: {runner.time_left}")

    runner.on_step = tell_step
    try:
        await runner.finish()
    finally:
        if runner.run.state == "unfinished" and runner.run.done:
            tell(f"Stopped. {runner.report.headline} What was measured is stored: see `strictui runs show {name}`.")
