"""The options that make the plan of a suite's run, which `bench`, `trial` and `sweep` share."""

import functools
from typing import Any

import click

from strictui.cli.options import Handler, lane_options, thinking_option, xray_option
from strictui.cli.tool_source import ToolRequest, load_tools, tools_option
from strictui.lanes.registry import parse_lanes
from strictui.model.case import CaseSettings, Thinking
from strictui.runs.bench.runner import PlanOptions

_LANES_HELP = "By default loose,strict, with typed and guarded too for a recording or a trial."


def plan_options(handler: Handler) -> Handler:
    """Gives the handler one `chosen` for those that make the plan, with only what the user gave."""

    @click.option("--lanes", metavar="A,B", help=_LANES_HELP)
    @click.option("--limit", type=click.IntRange(1), help="Run only the first N cases.")
    @xray_option
    @click.option("--noise/--no-noise", default=None, help="Ask loose twice, to measure noise. On for a recording.")
    @click.option("--temperature", type=click.FloatRange(0, 2), help="In place of each request's own.")
    @click.option("--own-sampling", is_flag=True, help="Do not make a recording, or an unset temperature, greedy.")
    @click.option("--max-tokens", type=click.IntRange(1), help="In place of each request's own.")
    @thinking_option
    @lane_options
    @click.option("--name", metavar="RUN", help="What to store it as.")
    @click.option("--resume", metavar="RUN", help="Go on with this.")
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
