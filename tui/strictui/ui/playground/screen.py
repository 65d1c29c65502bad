"""The playground: meters, a prompt, and its lanes."""

from textual.app import ComposeResult

from strictui.api.cases import read_cases
from strictui.api.refusals import is_grammar_error
from strictui.checks.tally import Tally
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.session.conversation import Conversation, Turn
from strictui.session.toolbox import Toolbox
from strictui.ui.keys import action
from strictui.ui.playground.meters import Meters
from strictui.ui.playground.prompt import Prompt
from strictui.ui.playground.turn_page import INSPECT, REASONING, RELAUNCH, TurnPage
from strictui.ui.tasks import background
from strictui.ui.text import fitting, plain
from strictui.ui.widgets.pages import Place
from strictui.util.paths import DEMO, EXAMPLES
from strictui.util.text import count, one_line


def _may_have_a_fix(result: LaneResult) -> bool:
    return result.label != "loose" and bool(
        is_grammar_error(result.error or "") or result.findings or result.known_changes
    )


class PlaygroundScreen(TurnPage[None], Place):
    PLACE = "Playground"
    AUTO_FOCUS = "Prompt"
    ABOUT = (
        "Each prompt is tried in every lane, on the same history. A turn gets three answers: its shape (✓ or ✗), "
        "doubts about its values (⚠), and what changed from the first lane. No tool is ever run.\n"
        "In the prompt box, ^j starts a new line, and ↑ recalls earlier prompts."
    )
    BINDINGS = [
        action("enter", "send", "Send", "Send the prompt to every lane"),
        action("escape", "cancel", "Cancel", "Cancel the turn that is streaming"),
        action("ctrl+n", "next_example", "Example", "Play the next example"),
        INSPECT,
        action("ctrl+f", "try_fix", "Fix", "Try the schema's fix on this turn, before and after", priority=True),
        RELAUNCH,
        action("ctrl+g", "go_on", "Go on", "Go on from a lane's reply, and type the tools' results"),
        action("ctrl+t", "tools", "Tools", "Open, switch, edit and audit tools"),
        action("ctrl+l", "lanes", "Lanes", "Choose the lanes"),
        action("ctrl+o", "settings", "Options", "Set the system prompt, tool choice and sampling"),
        action("f7", "turns", "Turns", "Edit a turn; save, reopen or restart the conversation"),
        action("f8", "repeat", "Repeat", "Repeat this turn, with equal answers grouped"),
        action("f9", "demo", "Demo", "Play the presenter's demo"),
        REASONING,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.conversation = Conversation(Toolbox("examples", []))
        self.lane_names = ["loose", "strict"]
        self.prompt = Prompt()
        self.lanes.tally = self._tally = Tally()
        self._meters = Meters(self.strictui.link)
        self._examples_played = 0

    def compose_body(self) -> ComposeResult:
        yield self._meters
        yield from self.compose_turn()
        yield self.prompt

    @background
    async def after_first_frame(self) -> None:
        from strictui.ui.playground import tool_file

        opening = self.strictui.opening
        if opening.demo:  # first, so that it cannot cover a question about the launch
            self.action_demo(opening.demo)
        self.strictui.connect()
        await self.show_unsent(None)
        await tool_file.open_and_follow(self)
        if opening.conversation:
            await self.show_turn(self.conversation.reopen(opening.conversation))

    def on_resize(self) -> None:
        self._meters.redraw()
        self.refresh_state()

    def on_screen_resume(self) -> None:
        self.on_resize()

    def refresh_state(self) -> None:
        conversation = self.conversation
        toolbox = conversation.toolbox
        params = conversation.template.params
        parts = [
            f"after {count(len(conversation.history), 'message')}" if conversation.history else "",
            f"tools: {one_line(toolbox.name, 24)} ({len(toolbox.offered)})" if toolbox.tools else "",
            f"temperature {'default' if params.temperature is None else params.temperature}",
            "one named tool" if params.tool_mode == "named" else params.tool_mode,
            "system prompt" if conversation.system else "",
        ]
        self.prompt.border_subtitle = fitting(map(plain, parts), self.app.size.width - 6, " · ")
        super().refresh_state()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("lanes", "turns", "demo"):
            return not self.busy
        fixable = any(map(_may_have_a_fix, self.results))
        return {
            "send": self.can_ask,
            "cancel": self.busy,
            "next_example": self.can_ask,
            "try_fix": self.can_ask and fixable,
            "go_on": any(result.outcome != "error" for result in self.results),
            "repeat": self.can_ask and self.shown is not None,
        }.get(action, super().check_action(action, parameters))

    async def show_unsent(self, case: Case | None) -> None:
        advice = (
            "Press Enter to send this turn." if case else "Type a prompt and press Enter, or press ^n for an example."
        )
        await self.show_empty_lanes(self.lane_names, advice, Turn(case, []) if case else None)

    async def show_turn(self, turn: Turn) -> None:
        await (self.show(turn, turn.case.caption) if turn.results else self.show_unsent(turn.case))

    @background
    async def run_turn(self, case: Case, times: int = 1) -> None:
        typed = self.prompt.text if self.prompt.text.strip() == case.prompt else ""
        self.strictui.link.ready_server()
        if typed:
            self.prompt.take()
        rounds: list[list[LaneResult]] = []
        try:
            for number in range(times):
                note = f"Repeat {number + 1} of {times}" if times > 1 else case.caption
                rounds.append(await self.play(case.for_repeat(number), self.lane_names, note))
                self._tally.add(rounds[-1])
        finally:
            if typed and not self.prompt.text and (not rounds or any(result.error for result in rounds[0])):
                self.prompt.show(typed)
            if rounds and self.is_attached:
                turn = Turn(case, rounds[0], rounds[1:])
                await self.show_turn(turn)
                self.conversation.record(turn)

    @background
    async def open_turn(self, turn: Turn) -> None:
        """A case from another screen, with its history. Without results, it is played at once."""
        self.action_cancel()
        self.conversation.rewind(turn.case)
        self.conversation.following = None
        await self.show_turn(turn)
        if not turn.results:
            self.run_turn(turn.case)

    def action_send(self) -> None:
        conversation, prompt, shown = self.conversation, self.prompt.text.strip(), self.shown
        # In a conversation, the followed lane's last reply joins the history before the next prompt does.
        if prompt and shown and (reply := conversation.unfollowed_reply(shown)):
            self.action_go_on(reply)
        elif prompt:
            self.run_turn(conversation.next_case(prompt))
        elif shown:
            self.run_turn(shown.case)

    def action_cancel(self) -> None:
        for group in ("run_turn", "try_fix"):
            self.workers.cancel_group(self, group)

    def action_next_example(self) -> None:
        examples = list(read_cases(EXAMPLES))
        self.run_turn(examples[self._examples_played % len(examples)])
        self._examples_played += 1

    # What follows loads on first use, to keep the first frame quick.

    def action_tools(self) -> None:
        from strictui.ui.playground.tools import ToolsSheet

        self.app.push_screen(ToolsSheet(self.conversation))

    def action_settings(self) -> None:
        from strictui.ui.playground.settings import SettingsDialog

        self.app.push_screen(SettingsDialog(self.conversation))

    def action_demo(self, cases: list[Case] | None = None) -> None:
        from strictui.ui.playground.demo import DemoSheet

        self.app.push_screen(DemoSheet(cases or list(read_cases(DEMO))))

    def action_go_on(self, result: LaneResult | None = None) -> None:
        from strictui.ui.playground.going_on import go_on

        go_on(self, result)

    def action_try_fix(self) -> None:
        from strictui.ui.playground.fixing import try_fix

        try_fix(self)

    def action_lanes(self) -> None:
        from strictui.ui.playground.trials import choose_lanes

        choose_lanes(self)

    def action_repeat(self) -> None:
        from strictui.ui.playground.trials import repeat

        repeat(self)

    def action_turns(self) -> None:
        from strictui.ui.playground.turns import pick_turn

        pick_turn(self)
