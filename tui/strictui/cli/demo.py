"""`strictui demo`: plays a story, in the app or as text."""

from pathlib import Path

import click

from strictui.api.cases import read_cases
from strictui.cli.opening import has_terminal, open_app
from strictui.cli.options import json_option, server_options, thinking_option
from strictui.cli.output import print_json
from strictui.model.case import Case, Thinking
from strictui.model.target import Target
from strictui.util.errors import EngineError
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
    from strictui.cli.demo_text import say_scene, step_json
    from strictui.cli.serving import Serving, run_until_signalled
    from strictui.demo.story import Story
    from strictui.session.asking import ask_lanes

    serving = Serving(target, may_choose_profile=True)
    story = Story(cases, thinking)

    async def play() -> None:
        async with serving.open() as server:
            story.server = server
            for scene in story.scenes():
                if scene.is_due:
                    # A program that reads the JSON counts on both lanes, so there a locked one stays, as an error.
                    lanes = story.lanes_of(scene, even_locked=as_json)
                    scene.keep(await ask_lanes(server, story.case_of(scene), lanes, xray=True))
                if not as_json:
                    say_scene(story, scene)

    run_until_signalled(play())
    if as_json:
        print_json({"turns": [step_json(step) for step in story.steps]})
    for scene in story.scenes():
        for result in scene.turn.results if scene.turn else []:
            if result.error:
                raise EngineError(result.error)
