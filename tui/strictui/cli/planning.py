"""What `bench` and `sweep` share: the options that make a plan, and the gate."""

import functools
import math
from typing import Any

import click

from strictui.cli.options import Handler, lane_options, thinking_option, xray_option
from strictui.cli.output import tell
from strictui.cli.tool_source import load_tools
from strictui.lanes.registry import parse_lanes
from strictui.model.case import CaseSettings, Thinking
from strictui.runs.bench.runner import PlanOptions
from strictui.runs.bench.scores import RunScores
from strictui.runs.setup import Plan
from strictui.util.errors import InputError
from strictui.util.text import count


def plan_options(handler: Handler) -> Handler:
    """Gives the handler one `chosen` for those that make the plan, with only what the user gave."""

    @click.option("--lanes", metavar="A,B", help="By default loose,strict. Each is compared with the first.")
    @click.option("--limit", type=click.IntRange(1), help="Run only the first N cases.")
    @xray_option
    @click.option("--noise/--no-noise", default=None, help="Ask loose twice, to measure noise. On for a recording.")
    @click.option("--temperature", type=click.FloatRange(0, 2), help="In place of each request's own.")
    @click.option("--own-sampling", is_flag=True, help="Do not make a recording, or an unset temperature, greedy.")
    @click.option("--max-tokens", type=click.IntRange(1), help="In place of each request's own.")
    @thinking_option
    @click.option("--tools", metavar="F", help="Tools, such as fixed ones, in place of those of the same names.")
    @lane_options
    @click.option("--name", metavar="RUN", help="What to store it as.")
    @click.option("--resume", metavar="RUN", help="Go on with this.")
    @click.option("--min-schema-accuracy", type=click.FloatRange(0, 1), metavar="X", help="The gate, from 0 to 1.")
    @click.option("--gate-lane", metavar="L", help="By default strict, or else the last lane.")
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
        tools: str | None,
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
        if tools is not None:
            chosen["tools"] = [tool.to_json() for tool in load_tools(tools)]
        if lane_settings != CaseSettings():
            chosen["lane_settings"] = lane_settings
        return handler(*args, chosen=chosen, **options)

    return with_chosen


class Gate:
    """The least schema accuracy that one lane must reach. Without one, every run passes."""

    def __init__(self, least: float | None, lane: str | None, plan: Plan) -> None:
        self._least = least
        self._lane = lane or ("strict" if "strict" in plan.lanes else plan.lanes[-1])
        if self._lane not in plan.lanes:
            raise InputError(f"--gate-lane {lane} is not among the lanes, {', '.join(plan.lanes)}. Add it to --lanes.")
        if least is not None and math.isnan(least):  # no accuracy is below it
            raise InputError("--min-schema-accuracy must be a number from 0 to 1.")

    def passes(self, scores: RunScores) -> bool:
        """Whether a run passes, which it also says on standard error."""
        if self._least is None:
            return True
        failure = self._failure(scores, self._least)
        tell(f"{scores.run} missed the gate: {failure}." if failure else f"{scores.run} passed the gate.")
        return failure is None

    def _failure(self, scores: RunScores, least: float) -> str | None:
        """Why a run misses the gate, or None. It cannot pass on turns that were not scored, or on nothing."""
        if scores.state != "done":
            return "it did not finish"
        lane = scores.lanes[self._lane]
        if lane.errors:
            return f"the {self._lane} lane had {lane.errors} server errors"
        if turns := lane.cut_in_thought_turns:
            return f"the {self._lane} lane ran out of tokens while thinking in {count(turns, 'turn')}"
        if lane.schema_accuracy is None:
            return f"the {self._lane} lane made no call to score"
        if lane.schema_accuracy < least:
            return f"the {self._lane} lane's schema accuracy is {lane.schema_accuracy:.3f}, below {least:g}"
        return None
