"""Trying a turn in other lanes, or many times over."""

from __future__ import annotations

from typing import TYPE_CHECKING

from strictui.lanes.registry import LANES
from strictui.ui.tasks import background
from strictui.ui.widgets.dialogs import AskText, ChooseMany
from strictui.util.errors import InputError

if TYPE_CHECKING:
    from strictui.ui.playground.screen import PlaygroundScreen


MAX_REPEATS = 100


@background
async def choose_lanes(screen: PlaygroundScreen) -> None:
    options = [(f"{name:<9} {lane.summary}", name, name in screen.lane_names) for name, lane in LANES.items()]
    if names := await screen.app.push_screen_wait(ChooseMany("Lanes", options, "Each is compared with the first.")):
        screen.lane_names = names
        await screen.show_unsent(screen.shown.case if screen.shown else None)


def _times(text: str) -> int:
    if not (text.isdecimal() and len(text) < 4 and 2 <= int(text) <= MAX_REPEATS):
        raise InputError(f"Give a number from 2 to {MAX_REPEATS}.")
    return int(text)


@background
async def repeat(screen: PlaygroundScreen) -> None:
    if screen.shown is None:
        return
    params = screen.conversation.template.params
    hint = f"At temperature {params.temperature}. To change that, press ^o first."
    if times := await screen.app.push_screen_wait(AskText("Repeat how many times?", hint, "5", use=_times)):
        screen.run_turn(screen.shown.case.with_params(temperature=params.temperature, seed=params.seed), times)
