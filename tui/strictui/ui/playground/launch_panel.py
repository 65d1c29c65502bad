"""What stands in place of the lanes while there is no server."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from strictui.session.session import Session
from strictui.ui.messages import LaunchRequested
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, clickable, lines, plain
from strictui.ui.widgets.panel import Panel
from strictui.util.text import one_line

if TYPE_CHECKING:  # the first frame must not wait for the engine package
    from strictui.engine.diagnosis import Diagnosis
    from strictui.engine.log import LaunchStage
    from strictui.session.launch import Launch

_REDRAW_SECONDS = 0.5
_COLUMNS_BEFORE_DETAIL = 46  # a stage's mark, name and time
_MIN_DETAIL_COLUMNS = 10
_MAX_LOG_LINE = 600
_BAR_COLUMNS = 16


class LaunchPanel(Panel, can_focus=False):
    """Shows a launch's progress, or a failure's cause and fix, or else why there is no server."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._fix_key = "f"

    def on_mount(self) -> None:
        self._clock = self.set_interval(_REDRAW_SECONDS, self._redraw, pause=True)
        follow(self, self._session.changed, self._redraw)
        self._redraw()

    @property
    def can_relaunch(self) -> bool:
        return self._session.state == "failed" and self._session.profile is not None

    def relaunch(self) -> None:
        """Asks for the launch that failed again, with the failure's fix."""
        profile = self._session.profile
        if profile is None:
            return
        if failure := self._session.failure:
            profile = profile.with_flags(failure.flags).with_env(failure.env)
        self.post_message(LaunchRequested(profile))

    def name_fix_key(self, key: str) -> None:
        """Sets the words for the key that launches again, which depend on where the focus is."""
        if key != self._fix_key:
            self._fix_key = key
            if self._session.failure:
                self._redraw()

    def _redraw(self) -> None:
        session = self._session
        self.set_class(session.state == "failed", "-failed")
        self.border_title = plain(self._title(), "bold")
        if session.state == "starting":
            self._clock.resume()
            self.show(self._progress_text())
            self.scroll_end(animate=False)
            return
        self._clock.pause()
        if session.failure:
            self.show(_failure_text(session.failure, self._fix_key))
            self.scroll_home(animate=False)
        elif session.problem:
            self.show(plain(session.problem, BAD))
        else:
            self.show(plain(self._idle_message()))

    def _title(self) -> str:
        session = self._session
        match session.state:
            case "starting":
                return f"Launching {session.name}"
            case "failed":
                return f"{session.name or 'The server'} failed"
        return "Server"

    def _idle_message(self) -> str:
        match self._session.state:
            case "connecting":
                return "Connecting…"
            case "stopping":
                return "Stopping the server…"
        return "No server is running. Press F2 to choose a model and start it."

    def _progress_text(self) -> Content:
        launch = self._session.launch
        if launch is None:
            return plain("Looking for the engine…", MUTED)
        shown = [plain(f"⚠ {warning.message}", WARN) for warning in launch.warnings]
        if build := launch.workstation.missing_build:
            shown.append(plain(build.announcement, MUTED))
        stages = launch.log.stages
        shown += [self._stage_text(stage) for stage in stages]
        shown.append(_time_text(launch))
        return lines(shown)

    def _stage_text(self, stage: LaunchStage) -> Content:
        name_and_time = plain(f"{stage.name:<34}{stage.seconds:4.0f} s  ")
        if stage.ended:
            return Content.assemble(("✓ ", GOOD), name_and_time)
        room = max(_MIN_DETAIL_COLUMNS, self.size.width - _COLUMNS_BEFORE_DETAIL)
        return Content.assemble(("▸ ", ACCENT), name_and_time, plain(one_line(stage.detail, room), MUTED))


def _time_text(launch: Launch) -> Content:
    """How far a launch has come, against the model's last launch on this machine if there was one."""
    expected = launch.expected
    if expected is None:
        seconds = sum(stage.seconds for stage in launch.log.stages)
        return plain(f"{seconds:.0f} s so far. A launch takes a minute or more; F6 shows its log.", MUTED)
    seconds = launch.starting_seconds
    words = plain(f"{seconds:.0f} s so far. Last time it took {expected.summary}; F6 shows its log.", MUTED)
    if expected.downloaded or seconds >= expected.seconds:  # a bar would promise an end that is not known
        return words
    filled = int(_BAR_COLUMNS * seconds / expected.seconds)
    return Content.assemble(("█" * filled, ACCENT), ("·" * (_BAR_COLUMNS - filled) + " ", MUTED), words)


def _failure_text(failure: Diagnosis, key: str) -> Content:
    shown = [plain(f"✗ {failure.message}", f"bold {BAD}") + plain(f" ({failure.cause})", MUTED)]
    if failure.fix:
        shown.append(plain(f"Fix: {failure.fix}"))
    offer = "Apply this fix and launch again" if failure.flags or failure.env else "Launch again"
    shown.append(clickable(Content.assemble((f"{key}  ", f"bold {ACCENT}"), offer), "screen.relaunch"))
    shown.append(plain("F2 edits the flags, and F6 shows the log.", MUTED))
    if failure.line:
        shown.append(plain(f"\nThe log says: {one_line(failure.line, _MAX_LOG_LINE)}", MUTED))
    return lines(shown)
