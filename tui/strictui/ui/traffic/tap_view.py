"""An agent's requests, live, as they pass the tap."""

from collections.abc import Sequence
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content
from textual.timer import Timer
from textual.visual import VisualType
from textual.widgets import Static

from strictui.playground.conversation import Turn
from strictui.session.session import Session
from strictui.tap.proxy import Tap
from strictui.tap.recording import NOTICE, Recording
from strictui.tap.tally import TrafficTally
from strictui.tap.traffic_log import LoggedRequest, TrafficLog
from strictui.tap.watcher import Watcher
from strictui.ui.messages import OpenInPlayground, ReplayRequested
from strictui.ui.tasks import background, follow, tell
from strictui.ui.text import (
    ACCENT,
    GOOD,
    MUTED,
    WARN,
    lines,
    plain,
)
from strictui.ui.traffic.clients import settings_text
from strictui.ui.traffic.tap_text import left_out_line, matches, row, running_text, settled_text
from strictui.ui.traffic.view import PANEL_EDGES, TrafficView
from strictui.ui.widgets.dialogs import Viewer, ask_to_open
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable
from strictui.util.text import count, one_line

REDRAW_SECONDS = 0.5
MAX_FILE_NAME_LENGTH = 20


class RequestPanel(Panel):
    """The request under the cursor. While it runs, its text fills the box, so that new tokens need no layout."""

    def __init__(self) -> None:
        super().__init__()
        self._running_text: Content | None = None

    def show_request(self, request: LoggedRequest) -> None:
        if request.is_settled:
            self.show(settled_text(request))
            return
        text = running_text(request, self.size.width, self.size.height)
        if self._running_text is None or text.plain != self._running_text.plain:
            self._running_text = text
            self.add_class("-running")
            self._text.update(text, layout=False)

    def show(self, content: VisualType) -> None:
        self._running_text = None
        self.remove_class("-running")
        super().show(content)


class TapView(TrafficView):
    """The list of requests that passed the tap, newest first, over the result of the one under the cursor."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tap: Tap | None = None
        self._recording: Recording | None = None  # kept after it is switched off, for a replay
        self._recording_on = False
        self._tally = TrafficTally()  # of every tap that this screen has had
        self._log = TrafficLog(self._log_changed)
        self._is_behind = False  # whether a request has arrived or settled since the last drawing
        self._ticker: Timer | None = None  # it runs only while this screen is shown and something changes
        self._settled_rows: dict[LoggedRequest, Sequence[Text]] = {}
        self._detailed: LoggedRequest | None = None  # the settled request in the panel, which cannot change
        self._left_out = Static(id="left-out")
        self._table: ItemTable[LoggedRequest] = ItemTable()
        self._detail = RequestPanel()

    def compose(self) -> ComposeResult:
        yield self._left_out
        yield self._table
        yield self._detail

    def on_mount(self) -> None:
        self._ticker = self.set_interval(REDRAW_SECONDS, self._tick, pause=True)
        follow(self, self.session.changed, self._configure_tap)

    async def on_unmount(self) -> None:
        if self.tap:
            await self.tap.stop()

    def on_data_table_row_highlighted(self) -> None:
        self._show_detail()

    def draw(self) -> None:
        self._settled_rows = {}
        self._fill()
        if self._log.unsettled:
            self._log_changed()

    def can(self, action: str) -> bool:
        match action:
            case "toggle_recording":
                return True
            case "replay":
                return self._recording is not None
            case "open":
                return self._table.current is not None and self._table.current.case is not None
            case "copy_setting":
                return self.tap is not None
            case "inspect":
                return bool(self._log.total or self._left_out.display)
            case "search":
                return bool(self._log.requests)
        return False

    @property
    def url(self) -> str:
        return self.tap.url if self.tap else ""

    # The tap

    def _configure_tap(self) -> None:
        """Points the tap at the server in use and at the recording.

        The tap itself stays, so the agent keeps its address when the server is restarted or switched.
        """
        if self.tap is None:
            return
        server = self.session.server
        if server:
            self.tap.upstream = server.client.url
        self.tap.watcher.probe = server.client if server and server.probe else None
        self.tap.watcher.recording = self._recording if self._recording_on else None

    # The list and the result

    def _log_changed(self) -> None:
        self._is_behind = True
        if self._ticker and self.is_shown:
            self._ticker.resume()

    def _tick(self) -> None:
        """Draws what has changed, and stops the timer once nothing does or the screen is hidden."""
        assert self._ticker
        if self.is_shown and (self._is_behind or self._log.unsettled):
            self._log.read_streams(self._table.current)
            self._update()
        else:
            self._ticker.pause()

    def _matching(self) -> list[LoggedRequest]:
        return [request for request in reversed(self._log.requests) if matches(request, self.wanted)]

    def _rows(self, shown: list[LoggedRequest]) -> list[tuple[LoggedRequest, Sequence[Text]]]:
        """Each request with its cells. Those of a settled request are made only once."""
        made = self._settled_rows
        rows = [(request, made.get(request) or row(request, self.page.is_wide)) for request in shown]
        self._settled_rows = {request: cells for request, cells in rows if request.is_settled}
        return rows

    def _fill(self) -> None:
        """Shows the requests that match the filter, the state of the tap, and the request under the cursor."""
        shown = self._matching()
        headings = ["Time", "API", "Tool", "Verdict", "Findings", "Latency", "Mask"]
        if self.page.is_wide:
            headings.append("Prompt")
        self._table.fill(headings, self._rows(shown), self._cursor_row_among(shown))
        self._show_the_rest()

    def _update(self) -> None:
        """As `_fill`, but a list of the same requests is changed in place."""
        shown = self._matching()
        if shown != self._table.items:
            self._fill()
            return
        self._table.update_rows(self._rows(shown))
        self._show_the_rest()

    def _show_the_rest(self) -> None:
        self._is_behind = False
        self.post_message(self.Drawn())
        unrecorded = self._recording.lost.total if self._recording else 0
        left_out = left_out_line(self._tally, unrecorded, self.page.line_width)
        self._left_out.display = bool(left_out)
        if left_out != self._left_out.content:
            self._left_out.update(left_out, layout=False)
        self.set_class(not self._log.requests, "-empty")
        self._show_detail()

    def _cursor_row_among(self, shown: list[LoggedRequest]) -> int:
        """The row for the cursor in a new list. It stays on its request, but at the top it shows the newest."""
        current = self._table.current
        if self._table.cursor_row == 0 or current is None or current not in shown:
            return 0
        return shown.index(current)

    def status(self) -> list[Content]:
        if self.tap:
            parts = [plain(f"● tap at {self.tap.url}/v1", f"bold {GOOD}")]
        else:
            parts = [plain("○ the tap is off", MUTED)]
        if self._recording and self._recording_on:
            parts.append(plain(f"recording to {one_line(self._recording.path.name, MAX_FILE_NAME_LENGTH)}", WARN))
        parts.append(plain(count(self._log.total, "request"), MUTED))
        if running := sum(request.stage == "running" for request in self._log.unsettled):
            parts.append(plain(f"{running:,} running", ACCENT))
        if waiting := len(self._log.unsettled) - running:
            parts.append(plain(f"{waiting:,} to judge", ACCENT))
        return parts

    def _show_detail(self) -> None:
        request = self._table.current
        if request and request is self._detailed:
            return
        self._detailed = request if request and request.is_settled else None
        if request:
            self._detail.show_request(request)
        elif self._log.requests:
            self._detail.say("Nothing matches the filter.")
        elif self.tap:
            self._detail.show(settings_text(self.url, self.client_settings(), self.page.line_width - PANEL_EDGES))
        else:
            self._detail.say(
                "Press space to switch the tap on, then point your agent at its address. "
                "The tap shows prompts and values, and can record them."
            )
        self.refresh_bindings()

    # Actions

    def open_request(self) -> None:
        request = self._table.current
        if request is None or request.case is None:
            return
        if obstacle := request.case.replay_obstacle:
            tell(self, obstacle, "warning")
        else:
            self.post_message(OpenInPlayground(Turn(request.case.with_params(temperature=0), [])))

    def inspect(self) -> None:
        account = self._tally.lines()
        if self._recording:
            account += self._recording.lines()
        self.app.push_screen(Viewer("What came to the tap", lines(map(plain, account))))

    @background
    async def toggle_tap(self) -> None:
        if running := self.tap:
            self.tap = None
            self.run_worker(running.stop())
        elif server := self.session.server:
            watcher = Watcher(None, lambda message: tell(self, message, "warning"), self._log, self._tally)
            self.tap = Tap(server.client.url, watcher)
            await self.tap.start()
            self._configure_tap()
        else:
            tell(self, "The tap needs a server that is ready. Press 1 to start one.", "error")
        self.session.has_tap = self.tap is not None
        self._fill()

    @background
    async def toggle_recording(self) -> None:
        if self._recording_on:
            self._recording_on = False
        else:
            suggested = str(self._recording.path) if self._recording else "traffic.jsonl"
            question = ask_to_open("Record to", NOTICE, self._recording_at, suggested)
            if recording := await self.app.push_screen_wait(question):
                self._recording = recording
                self._recording_on = True
        self._configure_tap()
        self._fill()

    def _recording_at(self, path: Path) -> Recording:
        """A recording that is switched on again keeps its counts, since its file still lacks what it lost."""
        recording = Recording(path)
        return self._recording if self._recording and self._recording.path == path else recording

    def replay(self) -> None:
        if self._recording:
            self.post_message(ReplayRequested(self._recording.path))
