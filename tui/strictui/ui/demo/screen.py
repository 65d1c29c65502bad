"""The presenter's view. It passes each press to the script, and draws the scene that results."""

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from strictui.demo.script import SceneKind, Script
from strictui.model.case import Case, Thinking
from strictui.session.session import Session
from strictui.ui.demo.answers import AnswersSlide, RevealSlide, StreamingSlide
from strictui.ui.demo.slides import OpeningSlide, RecapSlide, RuleSlide, TypedSlide
from strictui.ui.keys import action
from strictui.ui.playground.inspect import InspectSheet
from strictui.ui.playground.launch_panel import LaunchPanel
from strictui.ui.playground.turn_page import INSPECT, RELAUNCH
from strictui.ui.tasks import UNEXPECTED, follow, tell
from strictui.ui.text import ACCENT, MUTED, fitting, plain
from strictui.ui.widgets.pages import SessionPage, Sheet

_TITLE = "Loose against strict"
_MAX_MARKS = 12  # with more steps than this, each mark stands for several


class Slide(Container):
    """The slide for the script's scene."""

    def __init__(self, script: Script, session: Session) -> None:
        super().__init__()
        self._script = script
        self._session = session

    def compose(self) -> ComposeResult:
        script = self._script
        step = script.scene.step
        played = script.played
        match script.scene.stage:
            case SceneKind.OPENING if self._session.server:
                yield OpeningSlide(self._session.server, len(script.steps))
            case SceneKind.RULE if step:
                yield RuleSlide(step.case)
            case SceneKind.ANSWERS if played:
                yield AnswersSlide(played)
            case SceneKind.ANSWERS if script.asking:
                yield StreamingSlide(script.asking, press_waits=script.press_waits)
            case SceneKind.REVEAL if played:
                yield RevealSlide(played)
            case SceneKind.TYPED:
                yield TypedSlide(script)
            case SceneKind.RECAP:
                yield RecapSlide(script)


class DemoSheet(SessionPage[None], Sheet[None]):
    """Plays some cases as slides: loose against strict, then typed as the cure, then a recap."""

    ABOUT = "Every answer comes from the model, as you watch. Going back never asks it again."
    AUTO_FOCUS = ""
    BINDINGS = [
        action("space,pagedown,enter,right,down", "forward", "Next", "Go to the next slide", priority=True),
        action("left,pageup,up", "backward", "Previous", "Go to the slide before", priority=True),
        action("r", "ask_again", "Run again", "Ask the model this step again"),
        action("x", "stop", "Stop", "Stop the replies that are arriving"),
        RELAUNCH,
        INSPECT,
    ]

    def __init__(self, session: Session, cases: list[Case], thinking: Thinking | None = None) -> None:
        super().__init__(session)
        self.script = Script(session, cases, thinking)
        self._launch = LaunchPanel(session)
        self._slide = Slide(self.script, session)
        self._drawn: tuple[object, ...] = ()  # all that the slide on show was made from

    def compose_body(self) -> ComposeResult:
        yield self._launch
        yield self._slide

    def on_mount(self) -> None:
        follow(self, self.session.changed, self._server_changed)
        follow(self, self.script.changed, self._redraw)
        self._redraw()

    def on_unmount(self) -> None:
        self.script.stop()

    def on_screen_suspend(self) -> None:
        for slide in self.query(StreamingSlide):
            slide.set_hidden(True)

    def on_screen_resume(self) -> None:
        for slide in self.query(StreamingSlide):
            slide.set_hidden(False)

    def on_resize(self) -> None:
        self._redraw()

    def _server_changed(self) -> None:
        self.script.ask_if_due()
        self._redraw()

    def _redraw(self) -> None:
        script = self.script
        self._launch.display = script.waits_for_server
        self._slide.display = not script.waits_for_server
        sources = (script.scene, script.played, script.press_waits, script.waits_for_server, self.app.size)
        if sources != self._drawn:
            self._drawn = sources
            self._slide.refresh(recompose=True)
        self.show_heading(_progress_line(script, self.line_width))
        self.refresh_bindings()
        if script.problem:
            tell(self, script.problem, "error", UNEXPECTED)
            script.problem = ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "forward":
                return self.script.can_go_forward
            case "backward":
                return self.script.can_go_back
            case "ask_again":
                return self.script.can_ask_again
            case "stop":
                return self.script.asking is not None
            case "relaunch":
                return self._launch.can_relaunch
            case "inspect":
                return self.script.played is not None
        return True

    def action_forward(self) -> None:
        self.script.forward()

    def action_backward(self) -> None:
        self.script.back()

    def action_ask_again(self) -> None:
        self.script.ask_again()

    def action_stop(self) -> None:
        self.script.stop()

    def action_relaunch(self) -> None:
        self._launch.relaunch()

    def action_inspect(self) -> None:
        if played := self.script.played:
            self.app.push_screen(InspectSheet(self.session, played.view.lanes, -1, 0))


def _progress_line(script: Script, width: int) -> Content:
    place = fitting([plain(_TITLE, "bold"), plain(_place(script))], width, " · ")
    track = _track(script)
    room = width - place.cell_length - track.cell_length
    return Content.assemble(place, " " * room, track) if room > 0 else place


def _place(script: Script) -> str:
    step = script.scene.step
    if step is None:
        return {SceneKind.OPENING: "The lanes", SceneKind.TYPED: "The cure", SceneKind.RECAP: "Recap"}[
            script.scene.stage
        ]
    if step.cures:
        return f"Cure {script.cures.index(step) + 1} of {len(script.cures)}"
    return f"Step {step.number} of {len(script.steps)}"


def _track(script: Script) -> Content:
    """A mark for the steps, filled up to the one on show, and then the two parts that follow them."""
    stage = script.scene.stage
    step = script.scene.step
    total = len(script.steps)
    in_cure = stage == SceneKind.TYPED or (step is not None and step.cures is not None)
    reached = total
    if stage == SceneKind.OPENING:
        reached = 0
    elif step and not in_cure:
        reached = step.number
    marks = min(total, _MAX_MARKS)
    filled = -(-reached * marks // total)
    dots = [plain("●", ACCENT)] * filled + [plain("○", MUTED)] * (marks - filled)
    return Content(" ").join(
        [*dots, _part("typed", is_current=in_cure), _part("recap", is_current=stage == SceneKind.RECAP)]
    )


def _part(name: str, *, is_current: bool) -> Content:
    return plain(f"▸{name}", f"bold {ACCENT}") if is_current else plain(f" {name}", MUTED)
