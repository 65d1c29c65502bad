"""`strictui ask`: one turn in each lane."""

from pathlib import Path

import click

from strictui.api import chat
from strictui.api.cases import read_cases
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import judge_turn
from strictui.cli.options import (
    json_option,
    lane_options,
    lanes_option,
    server_options,
    thinking_option,
    xray_option,
)
from strictui.cli.output import print_json
from strictui.cli.serving import Serving, run_until_signalled
from strictui.cli.tool_source import ToolRequest, load_tools, tools_option
from strictui.cli.turn import say_lane
from strictui.lanes.registry import parse_lanes
from strictui.model.case import Case, CaseSettings, Message, Thinking, ToolChoice
from strictui.model.result import LaneResult
from strictui.model.target import Target
from strictui.report.turn import TurnView
from strictui.session.asking import ask_lanes
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json


@click.command()
@click.argument("prompt", required=False)
@tools_option()
@click.option(
    "--request", type=click.Path(path_type=Path), help="A file with one request of any API. PROMPT is added to it."
)
@server_options
@lanes_option
@click.option("--system", help="A system prompt.")
@click.option("--tool-choice", help="auto, required, none, or a tool's name.")
@click.option("--temperature", type=click.FloatRange(0, 2), help="The sampling temperature; by default 0.")
@click.option("--seed", type=int, help="The sampling seed. It goes up by one with each repeat.")
@click.option("--max-tokens", type=click.IntRange(1), help="The token limit, in place of each request's own.")
@thinking_option
@click.option("--repeat", type=click.IntRange(1, 1000), default=1, help="Ask this many times.")
@lane_options
@xray_option
@json_option
def ask(
    prompt: str | None,
    tools: ToolRequest,
    request: Path | None,
    target: Target,
    lanes: str,
    system: str | None,
    tool_choice: str | None,
    temperature: float | None,
    seed: int | None,
    max_tokens: int | None,
    thinking: Thinking | None,
    repeat: int,
    lane_settings: CaseSettings,
    xray: bool,
    as_json: bool,
) -> None:
    """Send PROMPT with --tools, or a whole --request, through each lane, and compare the replies."""
    case = _case(prompt, tools, request).greedy_by_default().with_settings(lane_settings)
    if system:
        case = case.with_system_prompt(system)
    if tool_choice:
        case = case.with_params(tool_choice=ToolChoice.parse(tool_choice, case.tools))
    if temperature is not None:
        case = case.with_params(temperature=temperature)
    if seed is not None:
        case = case.with_params(seed=seed)
    names = parse_lanes(lanes)
    serving = Serving(target)

    async def run() -> list[list[LaneResult]]:
        async with serving.open() as server:
            sent = case.with_thinking(thinking, server.thinking_room)
            if max_tokens is not None:
                sent = sent.with_params(max_tokens=max_tokens)
            return [await ask_lanes(server, sent.for_repeat(number), names, xray=xray) for number in range(repeat)]

    rounds = [judge_turn(case, results) for results in run_until_signalled(run())]
    if as_json:
        print_json(
            {"lanes": [_lane_json(lane, number) for number, judged in enumerate(rounds) for lane in judged.lanes]}
        )
    else:
        for view in TurnView(rounds[0], rounds[1:]).lanes:
            say_lane(view)
    for judged in rounds:
        for lane in judged.lanes:
            if lane.result.error:
                raise EngineError(f"The {lane.label} lane failed: {lane.result.error}")


def _lane_json(lane: JudgedLane, repeat: int) -> Json:
    own = lane.models_own
    places = None if own is None else [{"call": finding.call, "path": finding.path} for finding in own]
    return lane.result.to_json() | {"repeat": repeat, "models_own": places}


def _case(prompt: str | None, tools: ToolRequest, request: Path | None) -> Case:
    if request is None:
        if not (prompt and prompt.strip() and tools.sources):
            raise InputError("Give a PROMPT and --tools, or a whole request with --request.")
        return chat.new_case(prompt, load_tools(tools))
    cases = list(read_cases(request))
    if len(cases) > 1:
        raise InputError(f"{request}: it holds {len(cases)} requests, and ask takes one. Use bench or demo.")
    case = cases[0]
    if prompt:
        case = case.followed_by(Message("user", prompt))
    if tools.sources:
        case = case.with_tools(load_tools(tools))
    if case.replay_obstacle:
        raise InputError(f"{request}: {case.replay_obstacle}")
    return case
