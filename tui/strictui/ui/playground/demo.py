"""The presenter's view: one key for each step, and a scoreboard at the end."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Digits, Static

from strictui.checks.tally import LaneTally, Tally
from strictui.model.case import Case
from strictui.session.conversation import Turn
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.playground.turn_page import INSPECT, REASONING, RELAUNCH, TurnPage
from strictui.ui.tasks import background
from strictui.ui.text import plain
from strictui.ui.widgets.pages import Sheet
from strictui.util.text import count

_LANES = ["loose", "strict"]
_SCORES = {"loose": "loose calls valid", "strict": "strict calls valid", "changed": "changed by strict"}


class Scoreboard(Vertical):
    def compose(self) -> ComposeResult:
        with Horizontal():
            for name in _SCORES:
                yield Vertical(Digits(), Static(), id=name)
        yield Static(id="moral")

    def count(self, played: Iterable[Turn]) -> None:
        tally = Tally()
        for turn in played:
            tally.add(turn.results)
        loose, strict = (tally.lanes.get(name, LaneTally()) for name in _LANES)
        figures = ((loose.valid, loose.calls), (strict.valid, strict.calls), (strict.changed, strict.compared))
        for (name, title), (part, whole) in zip(_SCORES.items(), figures, strict=True):
            self.query_one(f"#{name} Digits", Digits).update(str(part))
            self.query_one(f"#{name} Static", Static).update(f"of {whole} {title}")
        self.query_one("#moral", Static).update(
            f"Loose turns that would be valid once decoded: {loose.once_decoded}\n"
            f"Strict turns with values to check: {strict.doubted}\n\nValid is about shape. Check the values too."
        )


class DemoSheet(TurnPage[None], Sheet[None]):
    ABOUT = "Every answer comes from the model, as you watch."
    AUTO_FOCUS = ""
    BINDINGS = [
        action("space,right,enter", "step(1)", "Next", "Play the next step", priority=True),
        action("left", "step(-1)", "Previous", "Show the step before", priority=True),
        RELAUNCH,
        INSPECT,
        REASONING,
    ]

    def __init__(self, session: Session, cases: list[Case]) -> None:
        super().__init__(session)
        self._cases = cases
        self._played: dict[int, Turn] = {}
        self._step = -1
        self._scoreboard = Scoreboard()

    def compose_body(self) -> ComposeResult:
        yield from self.compose_turn()
        yield self._scoreboard

    @background
    async def on_mount(self) -> None:
        self.show_heading(f"Loose against strict, in {count(len(self._cases), 'step')}")
        await self.show_empty_lanes(_LANES, "Press space to begin.")

    def refresh_state(self) -> None:
        super().refresh_state()
        self._scoreboard.display = self._step == len(self._cases)
        for part in self.compose_turn() if self._scoreboard.display else ():
            part.display = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "step":
            return self.can_ask and 0 <= self._step + (1 if parameters == (1,) else -1) <= len(self._cases)
        return super().check_action(action, parameters)

    @background
    async def action_step(self, direction: int) -> None:
        self._step += direction
        if self._step == len(self._cases):
            self.shown = None
            self.show_heading("Scoreboard")
            self._scoreboard.count(self._played.values())
            self.refresh_state()
            return
        case, earlier = self._cases[self._step], self._played.get(self._step)
        self.show_heading(plain(f"{self._step + 1}/{len(self._cases)}  {case.caption}"))
        if earlier is None or any(result.error for result in earlier.results):
            self._played[self._step] = Turn(case, await self.play(case.greedy_by_default(), _LANES))
        await self.show(self._played[self._step])
