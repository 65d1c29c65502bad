"""The playground's actions that ask something, and then act on the answer."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from strictui.audit.cure import cured, cures_for_values, cures_from_audit
from strictui.checks.changes import compare_with_first
from strictui.core.errors import InputError
from strictui.core.result import JudgedCall, LaneResult
from strictui.core.text import count, one_line
from strictui.lanes.registry import LANES
from strictui.runtime.conversation import Exchange
from strictui.ui.playground.tools import ToolsSheet
from strictui.ui.playground.turns import TurnsSheet
from strictui.ui.tasks import background, tell
from strictui.ui.text import plain
from strictui.ui.widgets.dialogs import AskText, Choose, ChooseMany, Confirm, Dialog, Line

if TYPE_CHECKING:
    from strictui.ui.playground.screen import PlaygroundScreen

MAX_REPEATS = 100


class ToolResults(Dialog[list[str]]):
    def __init__(self, calls: list[JudgedCall]) -> None:
        super().__init__("Tool results", "No tool is run. Type what each call would have returned.")
        self._calls = calls

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for call in self._calls:
                yield Static(plain(one_line(f"{call.name} {call.arguments}", 140), "bold"))
                yield Line(placeholder='for example {"status": "ok"}')

    def action_confirm(self) -> None:
        """Enter moves on to a call that still lacks its result."""
        if waiting := [line for line in self.query(Line) if not line.value and not line.has_focus]:
            waiting[0].focus()
        else:
            super().action_confirm()

    def answer(self) -> list[str]:
        typed = [line.value for line in self.query(Line)]
        if not all(typed):
            raise InputError("Each call needs a result.")
        return typed


@background
async def go_on(screen: PlaygroundScreen, result: LaneResult | None) -> None:
    """With `result`, a typed prompt is waiting to follow it."""
    shown, conversation = screen.shown, screen.conversation
    if shown is None:
        return
    prompt = screen.prompt.text.strip() if result else ""
    options = [(f"{each.lane}  {each.verdict}", each) for each in shown.results if each.outcome != "error"]
    if result is None and len(options) > 1:
        result = await screen.app.push_screen_wait(Choose("Go on from which lane?", options, start=len(options) - 1))
    elif result is None:
        result = options[0][1]
    answers = await screen.app.push_screen_wait(ToolResults(result.calls)) if result and result.calls else []
    if result is None or answers is None:
        return
    conversation.follow(shown.case, result, answers)
    if result.lane not in screen.lane_names:  # such as the "after" of a fix
        conversation.following = screen.lane_names[-1]
    screen.refresh_state()
    if answers or prompt:
        screen.run_turn(conversation.next_case(prompt))
    else:
        tell(screen, f"The next prompt follows the {result.lane} reply.")


@background
async def try_fix(screen: PlaygroundScreen) -> None:
    shown = screen.shown
    if shown is None:
        return
    if shown.case.meta.get("fixed"):
        await _keep_fix(screen, shown)
        return
    case, before = shown.case, shown.result("strict") or shown.results[-1]
    cures = cures_for_values(case, before) or await screen.strictui.grammar.ask(
        lambda grammar: cures_from_audit(case, before, grammar)
    )
    if not cures:
        tell(screen, "No change to the schema is known to cure this turn.")
        return
    fixes = [fix for each in cures.values() for fix in each]
    fixed = replace(cured(case, cures), meta={"fixed": [f"{fix.summary}: {fix.meaning}" for fix in fixes]})
    note = "Fix: " + "; ".join(fix.summary for fix in fixes)
    (after,) = await screen.play(fixed, [before.lane if before.lane in LANES else "strict"], note)
    pair = [replace(before, lane="before", changes=None), replace(after, lane="after")]
    compare_with_first(pair)
    await screen.show(Exchange(fixed, pair), f"{note}. ^f keeps it.")


async def _keep_fix(screen: PlaygroundScreen, shown: Exchange) -> None:
    if await screen.app.push_screen_wait(Confirm("Keep this fix?", "\n\n".join(shown.case.meta["fixed"]), "Keep")):
        conversation = screen.conversation
        if not shown.case.tools.keys() <= {tool.name for tool in conversation.toolbox.tools}:
            conversation.rewind(shown.case)
        for tool in shown.case.tools.values():
            conversation.toolbox.replace(tool)
        screen.refresh_state()
        tell(screen, "The playground now uses the fixed tools. To write them to a file, press ^t, then s.")


@background
async def choose_lanes(screen: PlaygroundScreen) -> None:
    options = [(f"{name:<9} {lane.summary}", name, name in screen.lane_names) for name, lane in LANES.items()]
    if names := await screen.app.push_screen_wait(ChooseMany("Lanes", options, "Each is compared with the first.")):
        screen.lane_names = names
        if screen.shown:
            await screen.show(Exchange(screen.shown.case, []))
        else:
            await screen.lanes.lay_out(names, "Type a prompt and press Enter.")


def _times(text: str) -> int:
    if not (text.isdecimal() and len(text) < 4 and 2 <= int(text) <= MAX_REPEATS):
        raise InputError(f"Give a number from 2 to {MAX_REPEATS}.")
    return int(text)


@background
async def repeat(screen: PlaygroundScreen) -> None:
    if screen.shown is None:
        return
    sampling = {key: screen.conversation.settings.get(key) for key in ("temperature", "seed")}
    hint = f"At temperature {sampling['temperature']}. To change that, press ^o first."
    if times := await screen.app.push_screen_wait(AskText("Repeat how many times?", hint, "5", use=_times)):
        screen.run_turn(screen.shown.case.setting(**sampling), times)


@background
async def turns(screen: PlaygroundScreen) -> None:
    picked = await screen.app.push_screen_wait(TurnsSheet(screen.conversation))
    if picked is None:
        return
    exchange, edit = picked
    if exchange is None:
        screen.shown = None
        screen.query_one("#asked", Static).update("")
        await screen.lanes.lay_out(screen.lane_names, "A new conversation. Type a prompt and press Enter.")
        screen.refresh_state()
        return
    if edit:
        screen.prompt.show(screen.conversation.rewind(exchange.case))
        screen.conversation.following = None
    await screen.show(exchange)


@background
async def reload_tools(screen: PlaygroundScreen) -> None:
    toolbox = screen.conversation.own_toolbox
    message = f"{toolbox.path} changed on disk, and the tools have edits that are not saved."
    if toolbox.edited and not await screen.app.push_screen_wait(Confirm("Reload the tools?", message, "Reload")):
        return
    await asyncio.to_thread(toolbox.reload)
    tell(screen, f"Reloaded {count(len(toolbox.tools), 'tool')} from {toolbox.path}.")
    screen.refresh_state()
    for sheet in screen.app.screen_stack:
        if isinstance(sheet, ToolsSheet):
            sheet.fill()
