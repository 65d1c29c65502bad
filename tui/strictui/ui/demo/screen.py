"""The presenter's view. It passes each press to the script, and draws the scene that results."""

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content

from strictui.demo.captions import caption, heading
from strictui.demo.script import Script
from strictui.demo.story import Scene, Stage, Story
from strictui.model.case import Case, Thinking
from strictui.session.session import Session
from strictui.ui.demo.answers import StreamingLanes, answers_slide, reveal_slide
from strictui.ui.demo.slides import cost_slide, guard_slide, opening_slide, rule_slide
from strictui.ui.keys import action
from strictui.ui.playground.inspect import InspectSheet
from strictui.ui.playground.launch_panel import LaunchPanel
from strictui.ui.playground.turn_page import INSPECT, RELAUNCH
from strictui.ui.tasks import UNEXPECTED, follow, tell
from strictui.ui.text import ACCENT, MUTED, fitting, plain
from strictui.ui.widgets.pages import SessionPage, Sheet

_TITLE = "Loose, strict and guarded"
_MAX_MARKS = 12  # with more steps than this, each mark stands for several


class Slide(Container):
    """The slide for the script's scene."""

    def __init__(self, script: Script) -> None:
        super().__init__()
        self._script = script

    def compose(self) -> ComposeResult:
        script = self._script
        if script.story.server and not script.waits_for_server:
            yield Vertical(*self._parts(script.story, script.scene), classes=f"-{script.scene.stage.name.lower()}")

    def _parts(self, story: Story, scene: Scene) -> ComposeResult:
        said = caption(story, scene)
        match scene.stage:
            case Stage.OPENING:
                return opening_slide(said)
            case Stage.RULE if scene.step:
                return rule_slide(scene.step.case, said)
            case Stage.REVEAL if scene.step:
                return reveal_slide(scene.step, said, self.app.size)
            case Stage.GUARD:
                return guard_slide(story, said, self.app.size.width)
            case Stage.COST:
                return cost_slide(story, said, self.app.size.width)
        return answers_slide(scene, self._script.asking, said)


class DemoSheet(SessionPage[None], Sheet[None]):
    """Plays some cases as slides: loose against strict, then guarded as the cure, then the cost."""

    ABOUT = "Every answer comes from the model, as you watch. Going back never asks it again."
    AUTO_FOCUS = ""
    FOLLOWS_A_LAUNCH = True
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
        self.script = Script(session, Story(cases, thinking))
        self._launch = LaunchPanel(session)
        self._slide = Slide(self.script)
        self._drawn: tuple[object, ...] = ()  # all that the slide on show was made from

    def compose_body(self) -> ComposeResult:
        yield self._launch
        yield self._slide

    def on_mount(self) -> None:
        follow(self, self.session.changed, self.script.catch_up)
        follow(self, self.script.changed, self._redraw)
        self.script.catch_up()
        self._redraw()

    def on_unmount(self) -> None:
        self.script.stop()

    def on_screen_suspend(self) -> None:
        for lanes in self.query(StreamingLanes):
            lanes.set_hidden(True)

    def on_screen_resume(self) -> None:
        for lanes in self.query(StreamingLanes):
            lanes.set_hidden(False)

    def on_resize(self) -> None:
        self._redraw()

    def _redraw(self) -> None:
        script = self.script
        self._launch.display = script.waits_for_server
        self._slide.display = not script.waits_for_server
        sources = (script.scene, script.scene.turn, script.story.server, script.waits_for_server, self.app.size)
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
                return self.script.scene.turn is not None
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
        if turn := self.script.scene.turn:
            self.app.push_screen(InspectSheet(self.session, turn.view.lanes, -1, 0))


def _progress_line(script: Script, width: int) -> Content:
    place = fitting([plain(_TITLE, "bold"), plain(heading(script.story, script.scene))], width, " · ")
    track = _track(script)
    room = width - place.cell_length - track.cell_length
    return Content.assemble(place, " " * room, track) if room > 0 else place


def _track(script: Script) -> Content:
    """A mark for the steps, filled up to the one on show, and then the two parts that follow them."""
    stage = script.scene.stage
    step = script.scene.step
    total = len(script.story.steps)
    reached = total if stage >= Stage.GUARD else 0
    if step and stage < Stage.GUARD:
        reached = step.number
    marks = min(total, _MAX_MARKS)
    filled = -(-reached * marks // total)
    dots = [plain("●", ACCENT)] * filled + [plain("○", MUTED)] * (marks - filled)
    cure = _part("cure", is_current=stage in (Stage.GUARD, Stage.CURE))
    return Content(" ").join([*dots, cure, _part("cost", is_current=stage == Stage.COST)])


def _part(name: str, *, is_current: bool) -> Content:
    return plain(f"▸{name}", f"bold {ACCENT}") if is_current else plain(f" {name}", MUTED)
