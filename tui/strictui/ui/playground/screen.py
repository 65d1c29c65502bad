"""The playground: meters, a prompt, and its lanes.

It is the first frame. What opens from it is imported on first use, where it brings aiohttp, the audit, or widgets that
the first frame has no need of, such as tables and dialogs.
"""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from strictui.api.cases import read_cases
from strictui.checks.totals import Totals
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.playground.conversation import Conversation, Turn
from strictui.playground.draft_policy import DRAFT_LANE, request_for
from strictui.playground.toolbox import Toolbox
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.messages import DemoRequested, PinRequested, PinsRequested, ScoreRequested
from strictui.ui.meters.view import MeterRoom
from strictui.ui.opening import Opening, Preferences
from strictui.ui.playground.earlier import EarlierTurns
from strictui.ui.playground.fixing import Fixer, may_have_a_fix
from strictui.ui.playground.prompt import Prompt, prompt_text, request_notes
from strictui.ui.playground.turn_page import INSPECT, RAW, RELAUNCH, SELECT, UNFOLD, TurnPage
from strictui.ui.sizes import TALL
from strictui.ui.tasks import background, cancel, tell
from strictui.ui.widgets.pages import MainScreen
from strictui.util.errors import InputError
from strictui.util.paths import DEMO, EXAMPLES
from strictui.util.text import count

if TYPE_CHECKING:
    from strictui.ui.playground.tools import ToolsSheet

MAX_REPEATS = 100
TOOL_FILE_CHECK_SECONDS = 1
_FIRST_ADVICE = "Type a prompt and press Enter, or press Enter alone for an example."


def _repeat_count(text: str) -> int:
    is_short_number = text.isdecimal() and len(text) <= len(str(MAX_REPEATS))
    if not (is_short_number and 2 <= int(text) <= MAX_REPEATS):
        raise InputError(f"Give a number from 2 to {MAX_REPEATS}.")
    return int(text)


class PlaygroundScreen(TurnPage[None], MainScreen):
    """Sends each prompt to every chosen lane, and shows the results side by side."""

    NAME = "Playground"
    AUTO_FOCUS = ""  # coming back from a dialog must not move the focus into the prompt
    ABOUT = (
        "Each prompt is tried in every lane, on the same history. A turn gets three answers: its shape (✓ or ✗), "
        "doubts about its values (⚠), and what changed from the first lane. No tool is ever run.\n"
        "For a value that strict bent, f first tries the guarded level, which releases only valid, unchanged calls. "
        "The as_is lane shows the levels that you set under t.\n"
        "The prompt box has readline's keys. There, ^j starts a new line, ↑ recalls earlier prompts, ^c clears it, "
        "and esc leaves it, so that the letters below work."
    )
    BINDINGS = [
        action("enter", "send", "Send", "Send the prompt to every lane; an empty one plays the next example"),
        action("enter", "write", "Type", "Go to the prompt"),
        action("escape", "cancel", "Cancel", "Cancel the turn that is streaming"),
        Binding("ctrl+c", "cancel", show=False),  # while nothing streams, it falls through to quitting
        action("escape", "leave_prompt", "then:", "Leave the prompt, so that letters and digits are keys"),
        action("f", "try_fix", "Fix", "Try a fix on this turn; again, keep it or try another"),
        RELAUNCH,
        action("space", "next_example", "Example", "Play the next example"),
        *SELECT,
        INSPECT,
        RAW,
        UNFOLD,
        action("g", "go_on", "Go on", "Go on from this turn, and type its tools' results; again, from another lane"),
        action("n", "start_afresh", "New", "Start afresh: the next prompt has no history"),
        action("t", "tools", "Tools", "Open, switch, edit and audit tools, and set their levels"),
        action("p", "pin", "Pin", "Pin these results, to compare them with another model or other flags"),
        action("equals_sign", "pins", "Compare", "Replay the pinned prompts, beside the pinned results"),
        action("r", "resend", "Run again", "Send this turn again"),
        action("l", "lanes", "Lanes", "Choose the lanes"),
        action("comma", "settings", "Options", "Set the system prompt, tool choice and sampling"),
        action("h,f7", "turns", "History", "Edit a turn; save, reopen or restart the conversation"),
        action("S", "score", "Score", "Go to Models, and score how well this set-up calls tools", show=False),
        action("f9", "demo", "Demo", "Play the presenter's demo"),
        action("f8", "repeat", "Repeat", "Repeat this turn, with equal answers grouped", show=False),
        action("left_square_bracket", "step(-1)", "Turn before", "Unfold the turn before this one", show=False),
        action("right_square_bracket", "step(1)", "Next turn", "Unfold the turn after this one", show=False),
    ]

    def __init__(self, session: Session, preferences: Preferences, opening: Opening) -> None:
        super().__init__(session)
        self.conversation = Conversation(Toolbox("examples", []), opening.thinking)
        self.prompt = Prompt()
        self._earlier = EarlierTurns()
        self.tally: Totals = Totals()
        self._preferences = preferences
        self._opening = opening
        self._tools_sheet: ToolsSheet | None = None
        self._examples_played = 0
        self._fixer = Fixer(self, self.conversation)
        self._lanes_announced: list[str] = []  # the lanes that were last laid out empty
        self.introduce(self.lane_names, _FIRST_ADVICE)

    @property
    def lane_names(self) -> list[str]:
        """The lanes that the next turn is sent to."""
        return self.conversation.usable_lanes(self._locked_lanes)

    @property
    def _locked_lanes(self) -> list[str]:
        return self.session.server.locked_lanes if self.session.server else []

    def compose_body(self) -> ComposeResult:
        yield self._earlier
        yield from self.compose_turn()
        yield self.prompt

    def on_mount(self) -> None:
        self.set_focus(self.prompt)

    def on_resize(self) -> None:
        self.refresh_state()

    def on_screen_resume(self) -> None:
        self.refresh_state()

    def refresh_state(self) -> None:
        self._label_prompt()
        self.list_tools(self.conversation.toolbox.offered)
        self._earlier.show(self._turns_before_shown(), self.conversation.following)
        super().refresh_state()
        self.fit_meters()
        if self._lanes_announced not in ([], self.lane_names):
            self.call_next(self._update_empty_lanes)

    def meter_room(self) -> MeterRoom:
        """From the first turn on, the work comes first. A short window has no rows to spare during a launch either."""
        has_work = self.busy or self.shown or self.conversation.turns
        is_crowded = not self.turn_in_view and self.app.size.height < TALL
        return "row" if has_work or is_crowded else "most"

    async def _update_empty_lanes(self) -> None:
        """Follows a locked server, or a level that added a lane. A turn's results stay on show."""
        if not self.busy and not self.results and self._lanes_announced != self.lane_names:
            await self.show_unsent(self.shown.case if self.shown else None)

    def _label_prompt(self) -> None:
        """Says on the prompt box what Enter will do, and with what."""
        conversation = self.conversation
        levels_in_use = DRAFT_LANE in self.lane_names and bool(conversation.draft.in_use(self.session.server))
        self.prompt.label(
            prompt_text(conversation, can_go_on=self.check_action("go_on", ())),
            request_notes(conversation, levels_in_use=levels_in_use),
        )

    def on_descendant_focus(self) -> None:
        self._label_prompt()

    def on_descendant_blur(self) -> None:
        self._label_prompt()

    def _turns_before_shown(self) -> list[Turn]:
        turns = list(self.conversation.turns)
        if not self.turn_in_view:
            return []
        for index, turn in enumerate(turns):
            if turn is self.shown and not self.busy:
                return turns[:index]
        return turns

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "send":
                return self.can_ask and self.prompt.has_focus
            case "write":
                return not self.prompt.has_focus
            case "leave_prompt":
                return self.prompt.has_focus and not self.busy
            case "next_example":
                return self.can_ask
            case "start_afresh":
                return not self.busy and bool(self.conversation.history or self.conversation.continuation)
            case "pin" | "step":
                return bool(self.conversation.turns)
            case "cancel":
                return self.busy
            case "lanes" | "turns" | "demo":
                return not self.busy
            case "try_fix":
                return self.can_ask and any(map(may_have_a_fix, self.results))
            case "go_on":
                return any(result.outcome != "error" for result in self.results)
            case "repeat" | "resend":
                return self.can_ask and self.shown is not None
        return super().check_action(action, parameters)

    # The files that it opens with

    @background
    async def open_files(self) -> None:
        """Reads the tools, and any saved conversation. The app calls this after the first frame."""
        await self.show_unsent(None)
        self.conversation.use_tools(await asyncio.to_thread(self._first_toolbox))
        self._show_new_tools()
        if self._opening.tools_notes:
            tell(self, "\n".join(self._opening.tools_notes), "warning")
        self.set_interval(TOOL_FILE_CHECK_SECONDS, self._check_tool_file)
        if self._opening.conversation:
            await self.show_turn(self.conversation.reopen(self._opening.conversation))

    def _first_toolbox(self) -> Toolbox:
        """The tools that the command line named, or else the last ones used, or else the examples."""
        opening = self._opening
        if opening.tools:
            path = opening.tools_path.absolute() if opening.tools_path else None
            self._preferences.remember("tools", str(path) if path and path.is_file() else None)
            return Toolbox(path.stem if path else opening.tools_name, opening.tools, path)
        if last_used := self._preferences.get("tools"):
            try:
                return Toolbox.open(Path(last_used))
            except InputError as error:
                tell(self, f"The last tool file did not open, so the examples are in use. {error}", "warning")
        return Toolbox.examples()

    def _check_tool_file(self) -> None:
        if self.conversation.own_toolbox.changed_on_disk():
            self._reload_tools()

    @background
    async def _reload_tools(self) -> None:
        from strictui.ui.widgets.dialogs import Confirm

        toolbox = self.conversation.own_toolbox
        if toolbox.edited:
            message = f"{toolbox.path} changed on disk, and the tools have edits that are not saved."
            if not await self.app.push_screen_wait(Confirm("Reload the tools?", message, "Reload")):
                return
        await asyncio.to_thread(toolbox.reload)
        tell(self, f"Reloaded {count(len(toolbox.tools), 'tool')} from {toolbox.path}.")
        self._show_new_tools()

    def _show_new_tools(self) -> None:
        """Their sheet may have been opened while they were being read."""
        self.refresh_state()
        if self._tools_sheet and self._tools_sheet.is_attached:
            self._tools_sheet.fill()

    # Turns

    async def show_unsent(self, case: Case | None) -> None:
        self._lanes_announced = self.lane_names
        advice = "Press Enter to send this turn."
        if case is None:
            advice = _FIRST_ADVICE
        if self._locked_lanes:
            advice += "\n\nThis server is locked: no lane can lift its mask. l shows which lanes work."
        await self.show_empty_lanes(self.lane_names, advice, Turn(case, []) if case else None)

    async def show_turn(self, turn: Turn) -> None:
        if turn.results:
            await self.show(turn, turn.case.caption)
        else:
            await self.show_unsent(turn.case)

    @background
    async def run_turn(self, case: Case, times: int = 1) -> None:
        """Sends a case to every lane, and records the turn. A typed prompt that failed goes back into the box."""
        from strictui.session.origin import current_origin

        server = self.session.ready_server()  # without one, the prompt stays where it is
        origin = current_origin(self.session)
        case = self.conversation.draft.applied(case, server)
        typed = self.prompt.text if self.prompt.text.strip() == case.prompt else ""
        if typed:
            self.prompt.take()
        rounds: list[list[LaneResult]] = []
        try:
            for number in range(times):
                note = f"Repeat {number + 1} of {times}" if times > 1 else case.caption
                repeat = case.for_repeat(number)
                rounds.append(await self.play(repeat, self.lane_names, note, request_for(repeat, server)))
                self.tally.add(Turn(repeat, rounds[-1]).judged)
        finally:
            failed = not rounds or any(result.error for result in rounds[0])
            if typed and failed and not self.prompt.text:
                self.prompt.show(typed)
            if rounds and self.is_attached:
                turn = Turn(case, rounds[0], rounds[1:], origin=origin)
                self.conversation.arrive_at(turn)
                await self.show_turn(turn)
                self.conversation.record(turn)

    @background
    async def open_turn(self, turn: Turn) -> None:
        """Takes a turn from another screen, with its history. Without results, it is sent at once."""
        self._cancel_turn()
        self.conversation.rewind(turn.case)
        self.conversation.arrive_at(turn)
        await self.show_turn(turn)
        if not turn.results:
            self.run_turn(turn.case)

    def action_send(self) -> None:
        typed = self.prompt.text.strip()
        if not typed:
            self._send_nothing()
            return
        continuation = self.conversation.continuation
        is_tool_result = bool(continuation and continuation.unanswered_call)
        case = self.conversation.case_after(typed)
        if is_tool_result:  # it stays in the history if the turn fails, so it does not come back into the box
            self.prompt.take()
        if case:
            self.run_turn(case)
        self.refresh_state()

    def _send_nothing(self) -> None:
        """Enter alone sends a turn that is waiting, or plays an example where that loses no conversation."""
        continuation = self.conversation.continuation
        if continuation and continuation.unanswered_call:
            tell(self, 'Type the result first, for example {"status": "ok"}.')
        elif self.shown and not self.shown.replies():
            self.action_resend()
        elif not (continuation or self.conversation.history) or (self.shown and self.shown.case.caption):
            self.action_next_example()

    def action_resend(self) -> None:
        if self.shown:
            self.run_turn(self.shown.case)

    def action_write(self) -> None:
        self.set_focus(self.prompt)

    def action_leave_prompt(self) -> None:
        self.focus_turn()

    def on_paste(self, event: events.Paste) -> None:
        """Text that is pasted anywhere on this screen is meant for the prompt."""
        if not self.prompt.has_focus:
            self.set_focus(self.prompt)
            self.prompt.insert(event.text)

    def action_pin(self) -> None:
        self.post_message(PinRequested(list(self.conversation.turns)))

    def action_pins(self) -> None:
        self.post_message(PinsRequested())

    def action_cancel(self) -> None:
        self._cancel_turn()

    def _cancel_turn(self) -> None:
        cancel(self, self.run_turn)
        cancel(self, self.action_try_fix)

    def action_next_example(self) -> None:
        examples = list(read_cases(EXAMPLES))
        example = examples[self._examples_played % len(examples)]
        self.run_turn(example.with_thinking(self.conversation.thinking or "off"))
        self._examples_played += 1

    @background
    async def action_repeat(self) -> None:
        from strictui.ui.widgets.dialogs import AskText

        params = self.conversation.template.params
        hint = f"At temperature {params.temperature}. To change that, press the comma first."
        times = await self.app.push_screen_wait(AskText("Repeat how many times?", hint, "5", use=_repeat_count))
        if times and self.shown:
            self.run_turn(self.shown.case.with_params(temperature=params.temperature, seed=params.seed), times)

    # Going on from a reply

    def action_go_on(self) -> None:
        if self.shown:
            self.conversation.go_on_from(self.shown)
            self.set_focus(self.prompt)
            self.refresh_state()

    def action_start_afresh(self) -> None:
        self.conversation.start_afresh()
        self.set_focus(self.prompt)
        self.refresh_state()

    @background
    async def action_unfold(self, index: int) -> None:
        """Shows an earlier turn. What the next prompt follows stays as it is."""
        if not self.busy:
            await self.show_turn(self.conversation.turns[index])

    def action_step(self, direction: int) -> None:
        position = len(self._turns_before_shown()) + direction
        if 0 <= position < len(self.conversation.turns):
            self.action_unfold(position)

    # Fixes

    def guarded_fix_tools(self, turn: Turn) -> list[str]:
        from strictui.playground.fix_trial import tools_to_guard

        return tools_to_guard(turn, self.session.server) if self.session.server else []

    @background
    async def action_try_fix(self) -> None:
        if self.shown:
            await self._fixer.fix(self.shown)

    # Sheets and dialogs

    def action_tools(self) -> None:
        from strictui.ui.playground.tools import ToolsSheet

        self._tools_sheet = ToolsSheet(self.session, self.conversation, self._preferences, self._opening.mcp_seconds)
        self.app.push_screen(self._tools_sheet)

    def action_settings(self) -> None:
        from strictui.ui.playground.settings import SettingsDialog

        self.app.push_screen(SettingsDialog(self.conversation))

    def action_score(self) -> None:
        self.post_message(ScoreRequested())

    def action_demo(self) -> None:
        self.post_message(DemoRequested(list(read_cases(DEMO)), self.conversation.thinking))

    @background
    async def action_lanes(self) -> None:
        from strictui.ui.playground.settings import LanesDialog

        locked = self._locked_lanes
        names = await self.app.push_screen_wait(LanesDialog(self.lane_names, locked))
        if not names:
            return
        self.conversation.lanes = names
        if refused := [name for name in names if name in locked]:
            tell(self, f"This server is locked, so the playground leaves out {' and '.join(refused)}.", "warning")
        await self.show_unsent(self.shown.case if self.shown else None)

    @background
    async def action_turns(self) -> None:
        from strictui.ui.playground.turns import TurnsSheet

        picked = await self.app.push_screen_wait(TurnsSheet(self.conversation))
        if picked is None:
            return
        if picked.turn is None:
            self.set_focus(self.prompt)
            await self.show_unsent(None)
            return
        if picked.edit:
            self.prompt.show(self.conversation.rewind(picked.turn.case))
            self.set_focus(self.prompt)
        await self.show_turn(picked.turn)
