"""The conversation's turns: look back, edit and resend, save and reopen."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content

from strictui.api.cases import read_cases, refuse_unless_suite
from strictui.model.case import Case, CaseSettings, ExpectedCall
from strictui.playground.conversation import Conversation, Turn, conversations_dir
from strictui.report.turn import LaneView
from strictui.report.words import value_verdict
from strictui.ui.keys import action, more_action
from strictui.ui.tasks import background, tell
from strictui.ui.text import MUTED, cell, lines, plain
from strictui.ui.widgets.dialogs import AskText, Choose, ask_to_open, ask_where_to_save
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable
from strictui.util.files import append_line
from strictui.util.jsondata import dumps
from strictui.util.records import to_json
from strictui.util.text import one_line

_MAX_MESSAGES = 50  # of a turn's history, in the panel
_MAX_MESSAGE_CHARACTERS = 400
_MAX_ANSWER_CHARACTERS = 200
_MAX_RECENT_CONVERSATIONS = 20


@dataclass(frozen=True)
class PickedTurn:
    """The turn to show, and whether to edit it. No turn means a new conversation."""

    turn: Turn | None
    edit: bool = False


class TurnsSheet(Sheet[PickedTurn]):
    """Lists a conversation's turns, and saves or reopens it."""

    ABOUT = "Every finished turn is also kept in the data folder, so o finds it after a crash."
    BINDINGS = [
        action("enter", "look", "Show", "Show this turn in the playground"),
        action("e", "edit", "Edit", "Go back to this turn, to edit and resend it"),
        action("s", "save", "Save", "Save the conversation; the file is also a demo"),
        action("o", "open", "Open", "Reopen a saved or earlier conversation"),
        action("n", "new", "New", "Start a new conversation"),
        action("a", "add_to_suite", "Add to suite", "Add this turn to a suite"),
    ]
    MORE = [
        more_action("caption", "Caption", "Give this turn a caption, for a demo"),
    ]

    def __init__(self, conversation: Conversation) -> None:
        super().__init__("History")
        self._detail = Panel("No turn yet. Press esc and type a prompt, or o to reopen one.")
        self._conversation = conversation
        self._table: ItemTable[Turn] = ItemTable()

    def compose_body(self) -> ComposeResult:
        yield self._table
        yield self._detail

    def on_mount(self) -> None:
        self._fill(len(self._conversation.turns))

    def _fill(self, start: int) -> None:
        """Lists the turns, with the cursor at row `start`."""
        rows = []
        for number, turn in enumerate(self._conversation.turns, 1):
            last_message = turn.case.last_message.text
            verdicts = " · ".join(map(_verdicts, turn.view.lanes))
            rows.append((turn, [cell(str(number)), cell(last_message), cell(verdicts)]))
        self._table.fill(["#", "Last message", "Lanes"], rows, start)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "look" | "edit" | "caption" | "save" | "add_to_suite":
                return bool(self._conversation.turns)
        return True

    def on_data_table_row_highlighted(self) -> None:
        self._show_highlighted_turn()

    def _show_highlighted_turn(self) -> None:
        if turn := self._table.current:
            self._detail.show(_history_text(turn.case))

    def action_look(self) -> None:
        self.close(PickedTurn(self._table.current))

    def action_edit(self) -> None:
        self.close(PickedTurn(self._table.current, edit=True))

    def action_new(self) -> None:
        self._conversation.restart()
        self.close(PickedTurn(None))

    @background
    async def action_caption(self) -> None:
        turn = self._table.current
        if turn is None:
            return
        hint = "Say what to watch for. Another model may answer otherwise."
        caption = await self.app.push_screen_wait(AskText("Caption", hint, turn.case.caption))
        if caption is not None:
            self._conversation.set_caption(self._table.cursor_row, caption)
            self._fill(self._table.cursor_row)
            self._show_highlighted_turn()

    @background
    async def action_save(self) -> None:
        if output := await ask_where_to_save(self.app, "Save the conversation", "conversation.jsonl"):
            output.write(self._conversation.lines())
            tell(self, f"Saved. `strictui demo {output.path}` plays it.")

    @background
    async def action_open(self) -> None:
        if cases := await self._ask_for_conversation():
            self.close(PickedTurn(self._conversation.reopen(cases)))

    async def _ask_for_conversation(self) -> list[Case] | None:
        """The cases of the recent conversation or the file that the user picks, or None if they cancel."""
        title = "Reopen a conversation"
        newest_first = sorted(conversations_dir().glob("*.jsonl"), reverse=True)
        if newest_first:
            options: list[tuple[str, Path | str]] = [("A file…", "file")]
            options += [(f"Earlier: {path.stem}", path) for path in newest_first[:_MAX_RECENT_CONVERSATIONS]]
            picked = await self.app.push_screen_wait(Choose(title, options))
            if picked is None:
                return None
            if isinstance(picked, Path):
                return await asyncio.to_thread(_read_conversation, picked)
        return await self.app.push_screen_wait(ask_to_open(title, "", _read_conversation))

    @background
    async def action_add_to_suite(self) -> None:
        turn = self._table.current
        if turn is None:
            return
        settings = await self.app.push_screen_wait(Choose("What is the right answer?", _expectation_options(turn)))
        if settings is None:
            return
        line = turn.case.without_settings().with_settings(settings).to_line()

        def add(path: Path) -> Path:
            refuse_unless_suite(path)
            append_line(path, line)
            return path

        if path := await self.app.push_screen_wait(ask_to_open("Add to which suite?", "", add, "suite.jsonl")):
            tell(self, f"Added. `strictui bench {path}` runs it.")


def _verdicts(lane: LaneView) -> str:
    """What the agent gets from a lane, with any doubt about its values, so that no call reads as only valid."""
    return f"{lane.name} {lane.verdict} {value_verdict(lane.result) if lane.doubts else ''}".rstrip()


def _read_conversation(path: Path) -> list[Case]:
    return list(read_cases(path))


def _history_text(case: Case) -> Content:
    """A case's caption, and a line for each of its latest messages."""
    shown = []
    if case.caption:
        shown.append(plain(case.caption, MUTED))
    said = [message for message in case.messages if message.role != "assistant" or message.text or message.calls]
    for message in said[-_MAX_MESSAGES:]:
        calls = "".join(f" {call.name} {call.arguments}" for call in message.calls)
        text = one_line(message.text + calls, _MAX_MESSAGE_CHARACTERS)
        shown.append(plain(f"{message.role:<10}", MUTED) + plain(text))
    return lines(shown)


def _expectation_options(turn: Turn) -> list[tuple[str, CaseSettings]]:
    """What a suite could expect of a turn: nothing, no call, or the calls of any lane that can be read."""
    options = [
        ("Expect nothing: score its shape only", CaseSettings()),
        ("Expect no call", CaseSettings(expected=[])),
    ]
    for result in turn.results:
        if result.calls and all(isinstance(call.decoded, dict) for call in result.calls):
            calls = [ExpectedCall(call.name, call.decoded) for call in result.calls]
            text = one_line(f"Expect the {result.label} answer: {dumps(to_json(calls))}", _MAX_ANSWER_CHARACTERS)
            options.append((text, CaseSettings(expected=calls)))
    return options
