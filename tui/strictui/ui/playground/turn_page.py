"""What the playground and the demo share: one turn on show, or the launch that it waits for."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.session.conversation import Turn
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.messages import LaunchRequested
from strictui.ui.playground.lane_text import changes_text
from strictui.ui.playground.lanes import Lanes
from strictui.ui.playground.launch_panel import LaunchPanel
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, MUTED, lines, plain, within
from strictui.ui.widgets.pages import Result, SessionPage
from strictui.util.text import one_line

INSPECT = action("ctrl+r", "inspect", "Inspect", "See the findings, X-ray, request and raw stream")
REASONING = action("ctrl+y", "toggle_reasoning", "Reasoning", "Unfold or fold the reasoning", priority=True)
RELAUNCH = action(
    "ctrl+f", "relaunch", "Launch again", "After a failed launch: apply its fix, and launch again", priority=True
)


class TurnPage(SessionPage[Result]):
    """Each screen lists the actions above among its own, in the order of its key bar."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shown: Turn | None = None
        self.busy = False
        self.lanes = Lanes(self.session)
        self._launch = LaunchPanel(self.session)
        self._asked, self._changes = Static(id="asked"), Static()
        self._changes_box = VerticalScroll(self._changes, id="changes", can_focus=False)

    @property
    def can_ask(self) -> bool:
        return self.session.has_server and not self.busy

    @property
    def results(self) -> list[LaneResult]:
        """Of the turn on show, once it has ended."""
        return self.shown.results if self.shown and not self.busy else []

    def compose_turn(self) -> ComposeResult:
        yield from (self._asked, self._launch, self.lanes, self._changes_box)

    def on_mount(self) -> None:
        follow(self, self.session.changed, self.refresh_state)
        self.refresh_state()

    def refresh_state(self) -> None:
        session = self.session
        in_view = session.has_server or (session.state == "stopped" and self.shown is not None)
        self._launch.display = not in_view
        self.lanes.display = self._asked.display = in_view
        self._changes_box.display = in_view and bool(self.results)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session = self.session
        return {
            "relaunch": session.state == "failed" and session.profile is not None,
            "inspect": bool(self.results),
            "toggle_reasoning": any(result.reasoning for result in self.results),
        }.get(action, True)

    def show_question(self, case: Case, note: str = "") -> None:
        last, width = case.messages[-1], self.app.size.width - 2
        who, room = "Tool  " if last.role == "tool" else "You  ", 2 * width - 22  # two lines
        asked = Content.assemble((who, f"bold {ACCENT}"), within(plain(one_line(last.text, room), "bold"), room))
        # Chinese has no spaces, so wrapping by words would leave "You" on a line by itself.
        rows = asked.fold(width) if asked.cell_length > len(asked) else [asked]
        notes = [within(plain(one_line(note, room), MUTED), room)] if note else []
        self._asked.update(lines([*rows, *notes]))

    async def show(self, turn: Turn, note: str = "") -> None:
        self.shown = turn
        self.show_question(turn.case, note)
        await self.lanes.show([turn.results, *turn.repeats])
        self._changes.update(changes_text(turn.results))
        self.refresh_state()

    async def show_empty_lanes(self, names: list[str], advice: str, waiting: Turn | None = None) -> None:
        """`waiting` is a turn that has not been sent."""
        self.shown = waiting
        if waiting:
            self.show_question(waiting.case, waiting.case.caption)
        else:
            self._asked.update("")
        await self.lanes.lay_out(names, advice)
        self.refresh_state()

    async def play(self, case: Case, lanes: list[str], note: str = "") -> list[LaneResult]:
        run = self.session.begin_turn(case, lanes)
        self.busy = True
        self.show_question(case, note)
        self.refresh_state()
        try:
            return await self.lanes.play(run)
        finally:
            self.busy = False
            self.shown = Turn(case, self.lanes.rounds[0] if self.lanes.rounds else [])
            if self.is_attached:
                self._changes.update("")
                self.refresh_state()

    def action_relaunch(self) -> None:
        profile, failure = self.session.profile, self.session.failure
        if profile:
            self.post_message(
                LaunchRequested(profile.with_flags(failure.flags).with_env(failure.env) if failure else profile)
            )

    def action_toggle_reasoning(self) -> None:
        self.lanes.reasoning_open = not self.lanes.reasoning_open
        self.lanes.redraw()

    def action_inspect(self, lane: int = -1, finding: int = 0) -> None:
        from strictui.ui.playground.inspect import InspectSheet

        if self.shown and lane < len(self.results):
            self.app.push_screen(InspectSheet(self.session, self.shown, lane, finding))
