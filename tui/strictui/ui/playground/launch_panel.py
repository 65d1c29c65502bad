"""What stands in place of the lanes while there is no server: progress, or the cause and the fix."""

from textual.content import Content

from strictui.session.session import Session
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, clickable, lines, plain
from strictui.ui.widgets.panel import Panel
from strictui.util.text import one_line


class LaunchPanel(Panel, can_focus=False):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def on_mount(self) -> None:
        self._clock = self.set_interval(0.5, self._redraw, pause=True)
        follow(self, self._session.changed, self._redraw)
        self._redraw()

    def _redraw(self) -> None:
        session = self._session
        self._clock.resume() if session.state == "starting" else self._clock.pause()
        self.set_class(session.state == "failed", "-failed")
        titles = {"starting": f"Launching {session.name}", "failed": f"{session.name or 'The server'} failed"}
        self.border_title = plain(titles.get(session.state, "Server"), "bold")
        if session.state == "starting":
            self.show(lines(self._progress()))
            self.scroll_end(animate=False)
        elif session.failure:
            self.show(lines(self._failure()))
            self.scroll_home(animate=False)
        else:
            idle = {"connecting": "Connecting…", "stopping": "Stopping the server…"}
            text = session.problem or idle.get(
                session.state, "No server is running. Press F2 to choose a model and start it."
            )
            self.say(text, BAD if session.problem else "")

    def _progress(self) -> list[Content]:
        launch = self._session.launch
        if launch is None:
            return [plain("Looking for the engine…", MUTED)]
        stages = launch.log.stages
        shown = [plain(f"⚠ {concern.message}", WARN) for concern in launch.warnings]
        if build := launch.workstation.missing_build:
            shown.append(plain(build.announcement, MUTED))
        for stage in stages:
            mark = ("✓ ", GOOD) if stage.ended else ("▸ ", ACCENT)
            detail = "" if stage.ended else one_line(stage.detail, max(10, self.size.width - 46))
            shown.append(
                Content.assemble(mark, plain(f"{stage.name:<34}{stage.seconds:4.0f} s  "), plain(detail, MUTED))
            )
        total = sum(stage.seconds for stage in stages)
        return [*shown, plain(f"{total:.0f} s so far. A launch takes a minute or more; F6 shows its log.", MUTED)]

    def _failure(self) -> list[Content]:
        failure = self._session.failure
        assert failure
        shown = [Content.assemble(plain(f"✗ {failure.message}", f"bold {BAD}"), plain(f" ({failure.cause})", MUTED))]
        if failure.fix:
            shown.append(plain(f"Fix: {failure.fix}"))
        offer = "Apply this fix and launch again" if failure.flags or failure.env else "Launch again"
        shown.append(clickable(Content.assemble(("^f ", f"bold {ACCENT}"), offer), "screen.relaunch"))
        shown.append(plain("F2 edits the flags, and F6 shows the log.", MUTED))
        if failure.line:
            shown.append(plain(f"\nThe log says: {one_line(failure.line, 600)}", MUTED))
        return shown
