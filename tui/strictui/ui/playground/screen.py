"""The playground: meters, a prompt, and its lanes."""

import asyncio
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from strictui.checks.tally import Tally
from strictui.core.case import Case, read_cases, text_of
from strictui.core.errors import InputError
from strictui.core.paths import DEMO, EXAMPLES
from strictui.core.result import LaneResult
from strictui.core.text import count, one_line
from strictui.runtime.conversation import Conversation, Exchange
from strictui.runtime.toolbox import Toolbox
from strictui.ui.playground.lane_text import changes_text
from strictui.ui.playground.lanes import Lanes
from strictui.ui.playground.launch_panel import LaunchPanel
from strictui.ui.playground.meters import Meters
from strictui.ui.playground.prompt import Prompt
from strictui.ui.tasks import background, tell
from strictui.ui.text import ACCENT, MUTED, fitting, lines, plain
from strictui.ui.widgets.pages import Place, action

_EMPTY = "Type a prompt and press Enter, or press ^n for an example."


class PlaygroundScreen(Place):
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
        action("ctrl+f", "relaunch", "Launch again", "Apply a failed launch's fix, and launch again", priority=True),
        action("ctrl+n", "next_example", "Example", "Play the next example"),
        action("ctrl+r", "inspect", "Inspect", "See the findings, X-ray, request and raw stream"),
        action("ctrl+f", "try_fix", "Fix", "Try the schema's fix on this turn, before and after", priority=True),
        action("ctrl+g", "go_on", "Go on", "Go on from a lane's reply, and type the tools' results"),
        action("ctrl+t", "tools", "Tools", "Open, switch, edit and audit tools"),
        action("ctrl+l", "lanes", "Lanes", "Choose the lanes"),
        action("ctrl+o", "settings", "Options", "Set the system prompt, tool choice and sampling"),
        action("f7", "turns", "Turns", "Edit a turn; save, reopen or restart the conversation"),
        action("f8", "repeat", "Repeat", "Repeat this turn, with equal answers grouped"),
        action("f9", "demo", "Demo", "Play the presenter's demo"),
        action("ctrl+y", "toggle_reasoning", "Reasoning", "Unfold or fold the reasoning", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.conversation = Conversation(Toolbox("examples", []))
        self.lane_names = ["loose", "strict"]
        self.shown: Exchange | None = None
        self.busy = False
        self._tally = Tally()
        self._examples_played = 0
        self.prompt = Prompt()
        self.lanes = Lanes(self.strictui.link, self.lane_names)
        self.lanes.tally = self._tally

    def compose_body(self) -> ComposeResult:
        yield Meters(self.strictui.link)
        yield Static(id="asked")
        yield LaunchPanel(self.strictui.link)
        yield self.lanes
        yield VerticalScroll(Static(id="changes"), id="changes-box", can_focus=False)
        yield self.prompt

    def on_mount(self) -> None:
        self.strictui.link.changed.subscribe(self, lambda _: self.refresh_state())
        self.refresh_state()

    @background
    async def after_first_frame(self) -> None:
        opening = self.strictui.opening
        if opening.demo:  # first, so that it cannot cover a question about the launch
            self.action_demo(opening.demo)
        self.strictui.connect()
        await self.lanes.lay_out(self.lane_names, _EMPTY)
        self.conversation.use_tools(await asyncio.to_thread(self._first_toolbox))
        self.refresh_state()
        self.set_interval(1, self._follow_tool_file)
        if opening.conversation:
            await self.show(self.conversation.reopen(opening.conversation))

    def _first_toolbox(self) -> Toolbox:
        opening, preferences = self.strictui.opening, self.strictui.preferences
        if opening.tools:
            path = opening.tools_path.absolute() if opening.tools_path else None
            preferences.remember("tools", str(path) if path and path.is_file() else None)
            return Toolbox(path.stem if path else opening.tools_name, opening.tools, path)
        try:
            last = preferences.get("tools")
            return Toolbox.open(Path(last)) if last else Toolbox.examples()
        except InputError as error:
            tell(self, f"The last tool file did not open, so the examples are in use. {error}", "warning")
            return Toolbox.examples()

    def _follow_tool_file(self) -> None:
        if self.conversation.own_toolbox.changed_on_disk():
            from strictui.ui.playground.flows import reload_tools

            reload_tools(self)

    def on_resize(self) -> None:
        self.query_one(Meters).redraw()
        self.refresh_state()

    def on_screen_resume(self) -> None:
        self.on_resize()

    def refresh_state(self) -> None:
        conversation, state = self.conversation, self.strictui.link.state
        self.set_class(state not in ("ready", "lost") and (state != "stopped" or not self.shown), "-no-server")
        self.set_class(bool(self.shown and self.shown.results), "-answered")
        toolbox, settings = conversation.toolbox, conversation.settings
        choice = settings.get("tool_choice", "auto")
        parts = [
            f"after {count(len(conversation.history), 'message')}" if conversation.history else "",
            f"tools: {one_line(toolbox.name, 24)} ({len(toolbox.offered)})",
            f"temperature {settings.get('temperature', 'default')}",
            choice if isinstance(choice, str) else "one named tool",
            "system prompt" if conversation.system else "",
        ]
        self.prompt.border_subtitle = fitting(map(plain, parts), self.app.size.width - 6, " · ")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        link = self.strictui.link
        can_ask = link.state in ("ready", "lost") and not self.busy
        results = self.shown.results if self.shown and not self.busy else []
        return {
            "send": can_ask,
            "cancel": self.busy,
            "relaunch": link.state == "failed" and link.profile is not None,
            "next_example": can_ask,
            "inspect": bool(results),
            "try_fix": can_ask and any(r.lane != "loose" and (r.findings or r.error or r.changes) for r in results),
            "go_on": any(result.outcome != "error" for result in results),
            "repeat": can_ask and self.shown is not None,
            "toggle_reasoning": any(result.reasoning for result in results),
            "lanes": not self.busy,
            "turns": not self.busy,
            "demo": not self.busy,
        }.get(action, True)

    def show_question(self, case: Case, note: str = "") -> None:
        last = case.messages[-1]
        who = "Tool  " if last["role"] == "tool" else "You  "
        width = self.app.size.width - 2
        asked = Content.assemble((who, f"bold {ACCENT}"), plain(one_line(text_of(last), 2 * width - 20), "bold"))
        notes = [plain(one_line(note or case.caption, 2 * width - 20), MUTED)] if note or case.caption else []
        self.query_one("#asked", Static).update(lines([asked, *notes]))
        self.query_one("#changes", Static).update("")

    async def show(self, exchange: Exchange, note: str = "") -> None:
        self.shown = exchange
        self.show_question(exchange.case, note)
        if exchange.results:
            await self.lanes.show([exchange.results, *exchange.repeats])
            self.query_one("#changes", Static).update(changes_text(exchange.results))
        else:
            await self.lanes.lay_out(self.lane_names, "Press Enter to send this turn.")
        self.refresh_state()

    async def play(self, case: Case, lanes: list[str], note: str = "") -> list[LaneResult]:
        self.strictui.link.ready_server()
        self.busy = True
        self.show_question(case, note)
        self.refresh_state()
        self.strictui.control.nudge.set()
        try:
            return await self.lanes.play(case, lanes)
        finally:
            self.busy = False
            self.shown = Exchange(case, self.lanes.rounds[0] if self.lanes.rounds else [])
            if self.is_attached:
                self.refresh_state()

    @background
    async def run_turn(self, case: Case, times: int = 1) -> None:
        typed = self.prompt.text if self.prompt.text.strip() == case.prompt else ""
        self.strictui.link.ready_server()
        if typed:
            self.prompt.take()
        rounds: list[list[LaneResult]] = []
        try:
            for number in range(times):
                note = f"Repeat {number + 1} of {times}" if times > 1 else ""
                rounds.append(await self.play(case.repeat(number), self.lane_names, note))
                self._tally.add(rounds[-1])
        finally:
            if typed and not self.prompt.text and (not rounds or any(result.error for result in rounds[0])):
                self.prompt.show(typed)
            if rounds and self.is_attached:
                exchange = Exchange(case, rounds[0], rounds[1:])
                await self.show(exchange)
                self.conversation.record(exchange)

    @background
    async def open_exchange(self, exchange: Exchange) -> None:
        """A case from another screen, with its history. Without results, it is played at once."""
        self.action_cancel()
        self.conversation.rewind(exchange.case)
        self.conversation.following = None
        await self.show(exchange)
        if not exchange.results:
            self.run_turn(exchange.case)

    def action_send(self) -> None:
        conversation, prompt, shown = self.conversation, self.prompt.text.strip(), self.shown
        followed = shown.result(conversation.following) if shown else None
        # In a conversation, the followed lane's last reply joins the history before the next prompt does.
        if prompt and shown and followed and followed.outcome != "error" and self._is_open_end(shown.case):
            self.action_go_on(followed)
        elif prompt:
            self.run_turn(conversation.next_case(prompt))
        elif shown:
            self.run_turn(shown.case)

    def _is_open_end(self, case: Case) -> bool:
        history = self.conversation.history
        return [message for message in case.messages if message["role"] != "system"][: len(history)] == history

    def action_cancel(self) -> None:
        for group in ("run_turn", "try_fix"):
            self.workers.cancel_group(self, group)

    def action_next_example(self) -> None:
        examples = list(read_cases(EXAMPLES))
        self.run_turn(examples[self._examples_played % len(examples)])
        self._examples_played += 1

    def action_relaunch(self) -> None:
        profile, failure = self.strictui.link.profile, self.strictui.link.failure
        if profile:
            self.strictui.launch(profile.with_flags(failure.flags).with_env(failure.env) if failure else profile)

    def action_toggle_reasoning(self) -> None:
        self.lanes.reasoning_open = not self.lanes.reasoning_open
        self.lanes.redraw()

    # The screens and flows below load on first use, to keep the first frame quick.

    def action_inspect(self, lane: int = -1, finding: int = 0) -> None:
        from strictui.ui.playground.inspect import InspectSheet

        if self.shown and lane < len(self.shown.results):
            self.app.push_screen(InspectSheet(self.shown, lane, finding))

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
        from strictui.ui.playground import flows

        flows.go_on(self, result)

    def action_try_fix(self) -> None:
        from strictui.ui.playground import flows

        flows.try_fix(self)

    def action_lanes(self) -> None:
        from strictui.ui.playground import flows

        flows.choose_lanes(self)

    def action_repeat(self) -> None:
        from strictui.ui.playground import flows

        flows.repeat(self)

    def action_turns(self) -> None:
        from strictui.ui.playground import flows

        flows.turns(self)
