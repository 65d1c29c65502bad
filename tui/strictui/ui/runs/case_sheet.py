"""One stored case: its lanes compared, and what each mask did to it."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.content import Content

from strictui.playground.conversation import Turn
from strictui.report.turn import TurnView
from strictui.runs.store.runs import BenchRun
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.messages import OpenInPlayground
from strictui.ui.playground.turn_page import INSPECT, RAW, SELECT, UNFOLD, TurnPage
from strictui.ui.runs.jobs import from_store
from strictui.ui.tasks import background
from strictui.ui.text import MUTED, fitting, lines, painted, plain
from strictui.ui.widgets.pages import Sheet
from strictui.util.errors import InputError


class CaseSheet(TurnPage[int], Sheet[int]):
    """Shows the cases of a list, one at a time. It closes with the index of the one on show."""

    ABOUT = "These are the stored replies, so no server is needed. Each mask is judged against the loose lane."
    AUTO_FOCUS = ""
    BINDINGS = [
        action("right", "step(1)", "Next", "Show the next case of the list", priority=True),
        action("left", "step(-1)", "Previous", "Show the case before", show=False, priority=True),
        action("enter", "open", "Playground", "Open this case in the playground, to send it again or try a fix"),
        *SELECT,
        INSPECT,
        RAW,
        UNFOLD,
    ]

    def __init__(self, session: Session, run: BenchRun, title: str, positions: list[int], index: int) -> None:
        """`positions` are those of the list's cases, and `title` says which cases they are."""
        super().__init__(session)
        self._run = run
        self._title = title
        self._positions = positions
        self._index = index

    @property
    def turn_in_view(self) -> bool:
        return True

    def compose_body(self) -> ComposeResult:
        yield from self.compose_turn()

    def on_mount(self) -> None:
        self._load()

    @background
    async def _load(self) -> None:
        position = self._positions[self._index]
        stored = await from_store(lambda store: store.case(self._run, position))
        if stored is None:
            raise InputError(f"{self._run.name} no longer has case {position + 1}. Press esc to go back.")
        place = plain(f"{self._index + 1} of {len(self._positions)}", MUTED)
        self.show_heading(fitting([plain(f"Case {stored.number}", "bold"), place, plain(self._title)], self.line_width))
        judged = stored.judged(self._run.lanes)
        turn = Turn(stored.case, judged.results, aside=list(judged.aside))
        await self.show(turn, stored.case.caption, _effects_text(turn.view))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "step":
                return len(self._positions) > 1
            case "open":
                return self.shown is not None
        return super().check_action(action, parameters)

    def action_step(self, direction: int) -> None:
        self._index = (self._index + direction) % len(self._positions)
        self._load()

    def action_open(self) -> None:
        if self.shown:
            self.post_message(OpenInPlayground(self.shown))

    def action_back(self) -> None:
        self.close(self._index)


def _effects_text(turn: TurnView) -> Content:
    """A line for each lane but loose. Those that did harm come first."""
    lanes = sorted(turn.lanes, key=lambda lane: not lane.judged.harms)
    return lines(painted(replace(lane.effect, place=lane.name.capitalize())) for lane in lanes if lane.effect)
