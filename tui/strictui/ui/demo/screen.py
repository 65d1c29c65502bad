"""The presenter's view. It passes each press to the script, and draws the scene that results."""

from textual.app import ComposeResult
from textual.containers import Container

from strictui.demo.script import SceneKind, Script
from strictui.model.case import Case, Thinking
from strictui.session.session import Session
from strictui.ui.demo.answers import AnswersSlide, StreamingSlide
from strictui.ui.demo.progress import progress_line
from strictui.ui.demo.reveal import RevealSlide
from strictui.ui.demo.slides import OpeningSlide, RecapSlide, RuleSlide, TypedSlide
from strictui.ui.keys import action
from strictui.ui.playground.inspect import InspectSheet
from strictui.ui.playground.launch_panel import LaunchPanel
from strictui.ui.playground.turn_page import INSPECT, RELAUNCH
from strictui.ui.tasks import UNEXPECTED, follow, tell
from strictui.ui.widgets.pages import SessionPage, Sheet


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
        self.show_heading(progress_line(script, self.line_width))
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
