"""`strictui demo`: plays a story, in the app or as text."""

from pathlib import Path

import click

from strictui.api.cases import read_cases
from strictui.checks.totals import Totals
from strictui.cli.opening import has_terminal, open_app
from strictui.cli.options import json_option, server_options, thinking_option
from strictui.cli.output import print_json, say
from strictui.cli.turn import say_lane
from strictui.model.case import Case, Thinking
from strictui.model.target import Target
from strictui.playground.conversation import Turn
from strictui.report.words import totals_text
from strictui.util.errors import EngineError
from strictui.util.jsondata import Json
from strictui.util.paths import DEMO


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@server_options
@click.option("--limit", type=click.IntRange(1), help="Play only this many steps.")
@thinking_option
@json_option
def demo(file: Path | None, target: Target, limit: int | None, thinking: Thinking | None, as_json: bool) -> None:
    """Play the shipped story, or FILE: in the app, or as plain text without a terminal."""
    cases = list(read_cases(file or DEMO))[:limit]
    if has_terminal() and not as_json:
        open_app(target, demo=cases, thinking=thinking)
    else:
        _play_as_text(target, cases, thinking, as_json=as_json)


def _play_as_text(target: Target, cases: list[Case], thinking: Thinking | None, *, as_json: bool) -> None:
    # These bring aiohttp and the checks, which the app's first frame must not wait for.
    from strictui.cli.serving import Serving, run_until_signalled
    from strictui.demo.captions import limits_of, mask_bill
    from strictui.demo.script import LANES, case_to_send, lanes_on
    from strictui.session.asking import ask_lanes

    serving = Serving(target, may_choose_profile=True)
    tally = Totals()

    async def play() -> list[Turn]:
        turns = []
        async with serving.open() as server:
            # A program that reads the JSON counts on both lanes, so there a locked one stays, as an error.
            lanes = list(LANES) if as_json else lanes_on(server)
            if not as_json and (limits := limits_of(server)):
                say(f"{limits}\n")
            for number, case in enumerate(cases, 1):
                results = await ask_lanes(server, case_to_send(case, server, thinking), lanes, xray=True)
                turns.append(Turn(case, results))
                tally.add(turns[-1].judged)
                if not as_json:
                    say(f"{number}/{len(cases)}  {case.caption}\nYou: {case.prompt}")
                    for lane in turns[-1].view.lanes:
                        say_lane(lane)
                    say(f"{turns[-1].view.summary}\n")
        return turns

    turns = run_until_signalled(play())
    if as_json:
        print_json({"turns": [_turn_json(turn) for turn in turns]})
    else:
        say(mask_bill([turn.results[-1] for turn in turns]).sentence)
        say("\n".join(f"{lane}: {totals_text(counts)}" for lane, counts in tally.lanes.items()))
    for turn in turns:
        for result in turn.results:
            if result.error:
                raise EngineError(result.error)


def _turn_json(turn: Turn) -> Json:
    return {"prompt": turn.case.prompt, "lanes": [result.to_json() for result in turn.results]}
