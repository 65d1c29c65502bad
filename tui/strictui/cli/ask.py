from pathlib import Path
from typing import Any

import click

from strictui.checks.changes import group_equal
from strictui.cli.options import json_option, lane_settings, lanes_option, server_options, tools_help, xray_option
from strictui.cli.output import print_json, say_lane
from strictui.cli.serving import Serving
from strictui.cli.signals import run_until_signalled
from strictui.cli.tool_source import load_tools
from strictui.lanes.registry import parse_lanes
from strictui.model.case import Case, read_cases, tool_choice_from
from strictui.model.result import LaneResult
from strictui.model.target import Target
from strictui.session.evaluate import run_case
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json


@click.command()
@click.argument("prompt", required=False)
@click.option("--tools", metavar="F", help=tools_help)
@click.option("--request", type=click.Path(path_type=Path), help="A whole chat request, in place of PROMPT.")
@server_options
@lanes_option
@click.option("--system", help="A system prompt.")
@click.option("--tool-choice", help="auto, required, none, or a tool's name.")
@click.option("--temperature", type=click.FloatRange(0, 2), help="By default 0.")
@click.option("--seed", type=int)
@click.option("--max-tokens", type=click.IntRange(1))
@click.option("--repeat", type=click.IntRange(1, 1000), default=1, help="Ask this many times.")
@lane_settings
@xray_option
@json_option
def ask(target: Target, lanes: str, repeat: int, xray: bool, as_json: bool, meta: Json, **asked: Any) -> None:
    """One turn in each lane, judged and compared."""
    case, names = _case(**asked).noting(**meta), parse_lanes(lanes)
    serving = Serving(target)

    async def run() -> list[list[LaneResult]]:
        async with serving.open() as server:
            return [await run_case(server, case.repeat(n), names, xray=xray) for n in range(repeat)]

    rounds = run_until_signalled(run())
    if as_json:
        print_json({"lanes": [r.to_json() | {"repeat": n} for n, results in enumerate(rounds) for r in results]})
    else:
        for repeats in zip(*rounds, strict=True):
            for group in group_equal(list(repeats)):
                say_lane(group[0], names[0], f" ({len(group)} of {repeat})" if repeat > 1 else "")
    if failed := next((result for results in rounds for result in results if result.error), None):
        raise EngineError(f"The {failed.lane} lane failed: {failed.error}")


def _case(
    prompt: str | None,
    tools: str | None,
    request: Path | None,
    system: str | None,
    tool_choice: str | None,
    **sampling: Any,
) -> Case:
    if request:
        cases = list(read_cases(request))
        if len(cases) > 1:
            raise InputError(f"{request}: it holds {len(cases)} requests, and ask takes one. Use bench or demo.")
        case = cases[0].followed_by({"role": "user", "content": prompt}) if prompt else cases[0]
        case = case.with_tools(load_tools(tools)) if tools else case
    elif prompt and prompt.strip() and tools:
        case = Case.of(prompt, load_tools(tools))
    else:
        raise InputError("Give a PROMPT and --tools, or a whole chat request with --request.")
    if system:
        rest = [message for message in case.messages if message["role"] != "system"]
        case = case.setting(messages=[{"role": "system", "content": system}, *rest])
    if tool_choice:
        sampling["tool_choice"] = tool_choice_from(tool_choice, case.tools)
    return case.greedy_by_default().setting(**{name: value for name, value in sampling.items() if value is not None})
