"""The presenter's view: one key for each step, and a scoreboard at the end."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Digits, Static

from strictui.checks.tally import LaneTally, Tally
from strictui.core.case import Case
from strictui.core.text import one_line
from strictui.runtime.conversation import Exchange
from strictui.ui.playground.lane_text import changes_text
from strictui.ui.playground.lanes import Lanes
from strictui.ui.playground.launch_panel import LaunchPanel
from strictui.ui.tasks import background
from strictui.ui.text import ACCENT, plain
from strictui.ui.widgets.pages import Sheet, action

_LANES = ["loose", "strict"]
_SCORES = (("loose", "loose calls valid"), ("strict", "strict calls valid"), ("changed", "turns changed by strict"))


class DemoSheet(Sheet[None]):
    ABOUT = "Every answer comes from the model, as you watch."
    AUTO_FOCUS = ""
    BINDINGS = [
        action("space,right,enter", "step(1)", "Next", "Play the next step", priority=True),
        action("left", "step(-1)", "Previous", "Show the step before", priority=True),
        action("ctrl+r", "inspect", "Inspect", "See the findings and the X-ray"),
    ]

    def __init__(self, cases: list[Case]) -> None:
        super().__init__()
        self._cases = cases
        self._played: dict[int, Exchange] = {}
        self._step, self._busy = -1, False
        self._lanes = Lanes(self.strictui.link, _LANES)

    def compose_body(self) -> ComposeResult:
        yield Static(id="asked")
        yield LaunchPanel(self.strictui.link)
        yield self._lanes
        yield VerticalScroll(Static(id="changes"), id="changes-box", can_focus=False)
        with Vertical(id="scoreboard"):
            with Horizontal():
                for name, title in _SCORES:
                    yield Vertical(Digits(id=name), Static(title))
            yield Static(id="moral")

    async def on_mount(self) -> None:
        self.strictui.link.changed.subscribe(self, lambda _: self._refresh_state())
        self.query_one("#heading", Static).update(plain(f"Loose against strict, in {len(self._cases)} steps", "bold"))
        await self._lanes.lay_out(_LANES, "Press space to begin.")
        self._refresh_state()

    def _refresh_state(self) -> None:
        self.set_class(self.strictui.link.state not in ("ready", "lost"), "-no-server")
        self.set_class(self._step == len(self._cases), "-over")
        self.set_class(self._step in self._played, "-answered")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "step":
            lands = 0 <= self._step + (1 if parameters == (1,) else -1) <= len(self._cases)
            return lands and not self._busy and not self.has_class("-no-server")
        return action != "inspect" or self._step in self._played

    @background
    async def action_step(self, direction: int) -> None:
        self._step += direction
        self._busy = True
        self._refresh_state()
        try:
            await (self._show_step() if self._step < len(self._cases) else self._show_scores())
        finally:
            self._busy = False
            if self.is_attached:
                self._refresh_state()

    async def _show_step(self) -> None:
        case = self._cases[self._step]
        self.query_one("#heading", Static).update(plain(f"{self._step + 1}/{len(self._cases)}  {case.caption}"))
        asked = Content.assemble(("You  ", f"bold {ACCENT}"), plain(one_line(case.prompt, 300), "bold"))
        self.query_one("#asked", Static).update(asked)
        earlier = self._played.get(self._step)
        if earlier is None or any(result.error for result in earlier.results):
            self.strictui.control.nudge.set()
            self._played[self._step] = Exchange(case, await self._lanes.play(case.greedy_by_default(), _LANES))
        results = self._played[self._step].results
        await self._lanes.show([results])
        self.query_one("#changes", Static).update(changes_text(results))

    async def _show_scores(self) -> None:
        tally = Tally()
        for exchange in self._played.values():
            tally.add(exchange.results)
        loose, strict = (tally.lanes.get(name, LaneTally()) for name in _LANES)
        figures = ((loose.valid, loose.calls), (strict.valid, strict.calls), (strict.changed, strict.compared))
        for (name, _), (part, whole) in zip(_SCORES, figures, strict=True):
            self.query_one(f"#{name}", Digits).update(f"{part}/{whole}")
        self.query_one("#heading", Static).update(plain("Scoreboard", "bold"))
        self.query_one("#moral", Static).update(
            f"Loose turns that would be valid once decoded: {loose.once_decoded}\n"
            f"Strict turns with values to check: {strict.doubted}\n\nValid is about shape. Check the values too."
        )

    def action_inspect(self, lane: int = -1, finding: int = 0) -> None:
        from strictui.ui.playground.inspect import InspectSheet

        self.app.push_screen(InspectSheet(self._played[self._step], lane, finding))

    def action_toggle_reasoning(self) -> None:
        self._lanes.reasoning_open = not self._lanes.reasoning_open
        self._lanes.redraw()
