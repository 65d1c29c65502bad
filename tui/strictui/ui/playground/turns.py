"""The conversation's turns: look back, edit and resend, save and reopen."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from strictui.model.case import read_cases, refuse_unless_suite, text_of
from strictui.session.conversation import Conversation, Exchange, conversations_dir
from strictui.ui.keys import action
from strictui.ui.tasks import background, tell
from strictui.ui.text import MUTED, cell, lines, plain
from strictui.ui.widgets.dialogs import AskText, Choose
from strictui.ui.widgets.files import ask_to_open, ask_where_to_save
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import Table
from strictui.util.files import append_line
from strictui.util.jsondata import dumps
from strictui.util.text import one_line

if TYPE_CHECKING:
    from strictui.ui.playground.screen import PlaygroundScreen

_NEED_A_TURN = ("look", "edit", "caption", "save", "add_to_suite")


class TurnsSheet(Sheet[tuple[Exchange | None, bool]]):
    """Answers with the turn to show and whether to edit it; no turn means a new conversation."""

    ABOUT = "Every finished turn is also kept in the data folder, so o finds it after a crash."
    BINDINGS = [
        action("enter", "look", "Show", "Show this turn in the playground"),
        action("e", "edit", "Edit", "Go back to this turn, to edit and resend it"),
        action("s", "save", "Save", "Save the conversation; the file is also a demo"),
        action("o", "open", "Open", "Reopen a saved or earlier conversation"),
        action("n", "new", "New", "Start a new conversation"),
        action("a", "add_to_suite", "To suite", "Add this turn to a suite"),
        action("c", "caption", "Caption", "Give this turn a caption, for a demo"),
    ]

    def __init__(self, conversation: Conversation) -> None:
        super().__init__("Turns")
        self._detail = Panel("No turn yet. Press esc and type a prompt, or o to reopen one.")
        self._conversation = conversation
        self._table: Table[Exchange] = Table()

    def compose_body(self) -> ComposeResult:
        yield self._table
        yield self._detail

    def on_mount(self) -> None:
        rows = [
            (
                each,
                [
                    cell(str(n)),
                    cell(text_of(each.case.messages[-1])),
                    cell(" · ".join(f"{r.lane} {r.verdict}" for r in each.results)),
                ],
            )
            for n, each in enumerate(self._conversation.exchanges, 1)
        ]
        self._table.fill(["#", "Last message", "Lanes"], rows, len(rows))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in _NEED_A_TURN or bool(self._conversation.exchanges)

    def on_data_table_row_highlighted(self) -> None:
        if exchange := self._table.current:
            shown = [plain(exchange.case.caption, MUTED)] if exchange.case.caption else []
            for message in exchange.case.messages[-50:]:
                calls = dumps(message["tool_calls"]) if message.get("tool_calls") else ""
                shown.append(plain(f"{message['role']:<10}", MUTED) + plain(one_line(text_of(message) + calls, 400)))
            self._detail.show(lines(shown))

    def action_look(self) -> None:
        self.close((self._table.current, False))

    def action_edit(self) -> None:
        self.close((self._table.current, True))

    def action_new(self) -> None:
        self._conversation.restart()
        self.close((None, False))

    @background
    async def action_caption(self) -> None:
        if exchange := self._table.current:
            hint = "Say what to watch for. Another model may answer otherwise."
            caption = await self.app.push_screen_wait(AskText("Caption", hint, exchange.case.caption))
            if caption is not None:
                exchange.case = replace(exchange.case, meta=exchange.case.meta | {"caption": caption})
                self.on_data_table_row_highlighted()

    @background
    async def action_save(self) -> None:
        if path := await ask_where_to_save(self.app, "Save the conversation", "conversation.jsonl"):
            self._conversation.save(path)
            tell(self, f"Saved. `strictui demo {path}` plays it.")

    @background
    async def action_open(self) -> None:
        recent = sorted(conversations_dir().glob("*.jsonl"), reverse=True)[:20]
        options: list[tuple[str, Path | bool]] = [("A file…", True), *((f"Earlier: {p.stem}", p) for p in recent)]
        picked = await self.app.push_screen_wait(Choose("Reopen a conversation", options)) if recent else True
        if isinstance(picked, Path):
            cases = await asyncio.to_thread(lambda: list(read_cases(picked)))
        else:
            dialog = ask_to_open("Reopen a conversation", "", lambda path: list(read_cases(path)))
            opened = await self.app.push_screen_wait(dialog) if picked else None
            cases = opened or []
        if cases:
            self.close((self._conversation.reopen(cases), False))

    @background
    async def action_add_to_suite(self) -> None:
        exchange = self._table.current
        if exchange is None:
            return
        options: list[tuple[str, object]] = [("Expect nothing: score its shape only", False), ("Expect no call", [])]
        for result in exchange.results:
            if result.calls and all(isinstance(call.decoded, dict) for call in result.calls):
                calls = [{"name": call.name, "arguments": call.decoded} for call in result.calls]
                options.append((one_line(f"Expect the {result.lane} answer: {dumps(calls)}", 200), calls))
        expected = await self.app.push_screen_wait(Choose("What is the right answer?", options))
        if expected is None:
            return
        line = replace(exchange.case, meta={} if expected is False else {"expected": expected}).to_line()

        def add(path: Path) -> Path:
            refuse_unless_suite(path)
            append_line(path, line)
            return path

        if path := await self.app.push_screen_wait(ask_to_open("Add to which suite?", "", add, "suite.jsonl")):
            tell(self, f"Added. `strictui bench {path}` runs it.")


@background
async def pick_turn(screen: PlaygroundScreen) -> None:
    picked = await screen.app.push_screen_wait(TurnsSheet(screen.conversation))
    if picked is None:
        return
    exchange, edit = picked
    if exchange and edit:
        screen.prompt.show(screen.conversation.rewind(exchange.case))
        screen.conversation.following = None
    await (screen.show_turn(exchange) if exchange else screen.show_unsent(None))
