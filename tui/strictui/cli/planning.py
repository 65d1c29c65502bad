"""What `bench` and `sweep` share: the options that make a plan, the gate, and the report."""

from dataclasses import replace

import click

from strictui.cli.options import Handler, lane_settings, xray_option
from strictui.cli.output import tell
from strictui.cli.tool_source import load_tools
from strictui.lanes.registry import parse_lanes
from strictui.runs.bench.runner import Plan
from strictui.runs.bench.suite import Suite
from strictui.runs.store.runs import Run
from strictui.util.errors import InputError
from strictui.util.jsondata import Json


def plan_options(handler: Handler) -> Handler:
    options = (
        click.option("--lanes", metavar="A,B", help="By default loose,strict. Each is compared with the first."),
        click.option("--limit", type=click.IntRange(1), help="Run only the first N cases."),
        xray_option,
        click.option("--noise/--no-noise", default=None, help="Ask loose twice, to measure noise. On for a recording."),
        click.option("--temperature", type=click.FloatRange(0, 2), help="In place of each request's own."),
        click.option("--own-sampling", is_flag=True, help="Do not make a recording, or an unset temperature, greedy."),
        click.option("--max-tokens", type=click.IntRange(1), help="In place of each request's own."),
        click.option("--tools", metavar="F", help="Tools, such as fixed ones, in place of those of the same names."),
        lane_settings,
        click.option("--name", metavar="RUN", help="What to store it as."),
        click.option("--resume", metavar="RUN", help="Go on with this."),
        click.option("--min-schema-accuracy", type=click.FloatRange(0, 1), metavar="X", help="The gate, from 0 to 1."),
        click.option("--gate-lane", metavar="L", help="By default strict, or else the last lane."),
    )
    for option in reversed(options):
        handler = option(handler)
    return handler


def make_plan(suite: Suite, earlier: Run | None, options: Json) -> Plan:
    given = {
        key: value
        for key, value in options.items()
        if value is not None and (value is not False or key == "noise") and value != {}
    }
    if "lanes" in given:
        given["lanes"] = parse_lanes(given["lanes"])
    if "tools" in given:
        given["tools"] = [tool.to_json() for tool in load_tools(given["tools"])]
    if earlier is None:
        return replace(Plan(noise=suite.recorded, xray=suite.recorded), **given)
    plan = Plan.of_run(earlier)
    for key, value in given.items():
        if key != "concurrency" and value != getattr(plan, key):
            raise InputError(
                f"{earlier.name} began with another --{key.replace('_', '-')}. Leave it out, or start a new run."
            )
    return replace(plan, **given)


class Gate:
    def __init__(self, least: float | None, lane: str | None, plan: Plan) -> None:
        self._least, self._lane = least, lane or ("strict" if "strict" in plan.lanes else plan.lanes[-1])
        if self._lane not in plan.lanes:
            raise InputError(f"--gate-lane {lane} is not among the lanes, {', '.join(plan.lanes)}. Add it to --lanes.")
        if least != least:  # NaN, which no accuracy is below
            raise InputError("--min-schema-accuracy must be a number from 0 to 1.")

    def passes(self, report: Json) -> bool:
        if self._least is None:
            return True
        failure = (
            gate_failure(self._lane, report["lanes"][self._lane], self._least)
            if report["state"] == "done"
            else "it did not finish"
        )
        tell(f"{report['run']} missed the gate: {failure}." if failure else f"{report['run']} passed the gate.")
        return failure is None


def gate_failure(lane: str, scores: Json, least: float) -> str | None:
    """Why a lane's scores miss the gate, or None. It cannot pass on errors, or on nothing."""
    if scores["errors"]:
        return f"the {lane} lane had {scores['errors']} server errors"
    if scores["schema_accuracy"] is None:
        return f"the {lane} lane made no call to score"
    missed = scores["schema_accuracy"] < least
    return f"the {lane} lane's schema accuracy is {scores['schema_accuracy']:.3f}, below {least:g}" if missed else None
