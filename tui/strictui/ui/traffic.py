"""An agent's requests, live, as they pass the tap."""

import time
from collections import deque

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from strictui.session.conversation import Turn
from strictui.session.session import Session
from strictui.tap.proxy import Tap
from strictui.tap.recording import NOTICE, Recording
from strictui.tap.watcher import TrafficEntry, Watcher
from strictui.ui.keys import action, search_action
from strictui.ui.messages import OpenInPlayground, ReplayRequested
from strictui.ui.playground.lane_text import judged
from strictui.ui.tasks import background, follow, tell
from strictui.ui.text import GOOD, MUTED, OUTCOME, WARN, cell, fitting, plain
from strictui.ui.widgets.files import ask_to_open
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.search import Search
from strictui.ui.widgets.table import Table
from strictui.util.text import count, duration, one_line

KEPT, KEPT_BYTES = 300, 32_000_000


class TrafficScreen(MainScreen):
    NAME = "Traffic"
    AUTO_FOCUS = "Table"
    ABOUT = (
        "Switch the tap on, and give its address to your agent as the base URL. To learn which tools can take "
        f"strict, record the agent at work, then replay. The newest {KEPT} requests are listed."
    )
    BINDINGS = [
        action("t", "toggle_tap", "Tap on/off", "Switch the tap on or off"),
        action("r", "toggle_recording", "Record", "Start or stop recording requests to a file"),
        action("p", "replay", "Replay", "Replay the recording in loose and strict, and answer tool by tool"),
        action("enter", "open", "Open", "Compare lanes on this request in the playground"),
        search_action("Filter", "Filter by tool, verdict or finding"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tap: Tap | None = None
        self._recording: Recording | None = None
        self._recording_on = False
        self._entries: deque[TrafficEntry] = deque(maxlen=KEPT)
        self._seen = self._drawn = 0
        self._table: Table[TrafficEntry] = Table()
        self._detail = Panel()
        self._search = Search("Filter by tool, verdict or finding")

    def compose_body(self) -> ComposeResult:
        yield Static(id="status")
        yield self._search
        yield self._table
        yield self._detail

    def on_mount(self) -> None:
        self.while_shown(0.5, lambda: self._fill() if self._seen != self._drawn else None)
        follow(self, self.session.changed, self._follow_server)

    def on_screen_resume(self) -> None:
        self._fill()

    async def on_unmount(self) -> None:
        if self.tap:
            await self.tap.stop()

    def _follow_server(self) -> None:
        """The agent keeps its address when the server is restarted or switched."""
        server = self.session.server
        if self.tap:
            self.tap.upstream = server.client.url if server else self.tap.upstream
            self.tap.watcher.probe = server.client if server and server.probe else None
            self.tap.watcher.recording = self._recording if self._recording_on else None

    def _saw(self, entry: TrafficEntry) -> None:
        self._seen += 1
        self._entries.append(entry)
        while len(self._entries) > 1 and sum(each.size for each in self._entries) > KEPT_BYTES:
            self._entries.popleft()

    def on_resize(self) -> None:
        self._fill()

    def on_input_changed(self) -> None:
        self._fill()

    def _fill(self) -> None:
        self._drawn, chosen = self._seen, self._table.current if self._table.cursor_row else None
        words = self._search.value.casefold().split()
        shown = [each for each in reversed(self._entries) if all(_matches(each, word) for word in words)]
        start = next((index for index, each in enumerate(shown) if each is chosen), 0)
        headings = ["Time", "Tool", "Verdict", "Findings", "Latency", "Mask"] + ["Prompt"] * self.is_wide
        self._table.fill(headings, [(each, _row(each)) for each in shown], start)
        status = [
            plain(f"● tap at {self.tap.url}/v1", f"bold {GOOD}") if self.tap else plain("○ the tap is off", MUTED)
        ]
        if self._recording and self._recording_on:
            status.append(plain(f"recording to {one_line(self._recording.path.name, 20)}", WARN))
        status.append(plain(count(self._seen, "request"), MUTED))
        self.query_one("#status", Static).update(fitting(status, self.app.size.width - 2, " · "))
        self.on_data_table_row_highlighted()

    def on_data_table_row_highlighted(self) -> None:
        if entry := self._table.current:
            text = plain(one_line(entry.case.prompt) + "\n", "bold") + judged(entry.result)
        elif self._entries:
            text = plain("Nothing matches the filter.", MUTED)
        elif self.tap:
            text = plain(f"Set your agent's base URL to {self.tap.url}/v1. Its calls will appear here.", MUTED)
        else:
            text = plain("Press t to switch the tap on, then point your agent at its address.", MUTED)
        self._detail.show(text)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {
            "replay": self._recording is not None,
            "open": self._table.current is not None,
            "search": bool(self._entries),
        }.get(action, True)

    def action_open(self) -> None:
        if entry := self._table.current:
            self.post_message(OpenInPlayground(Turn(entry.case.with_params(temperature=0), [])))

    @background
    async def action_toggle_tap(self) -> None:
        if running := self.tap:
            self.tap = None
            self.run_worker(running.stop())
        elif server := self.session.server:
            self.tap = Tap(server.client.url, Watcher(self._saw, lambda message: tell(self, message, "warning")))
            await self.tap.start()
            self._follow_server()
        else:
            tell(self, "The tap needs a server that is ready. Start one with F2.", "error")
        self._fill()

    @background
    async def action_toggle_recording(self) -> None:
        if self._recording_on:
            self._recording_on = False
        else:
            last = str(self._recording.path) if self._recording else "traffic.jsonl"
            if recording := await self.app.push_screen_wait(ask_to_open("Record to", NOTICE, Recording, last)):
                self._recording, self._recording_on = recording, True
        self._follow_server()
        self._fill()

    def action_replay(self) -> None:
        if self._recording:
            self.post_message(ReplayRequested(self._recording.path))


def _matches(entry: TrafficEntry, word: str) -> bool:
    result = entry.result
    named = [call.name.casefold() for call in result.calls] + [finding.code for finding in result.findings]
    return result.outcome.startswith(word) or any(word in name for name in named)


def _row(entry: TrafficEntry) -> list[Text]:
    result = entry.result
    mask = "n/a" if result.mask is None else duration(result.mask.total_ms) if result.mask.steps else "none"
    return [
        cell(time.strftime("%H:%M:%S", time.localtime(entry.at))),
        cell(", ".join(call.name for call in result.calls)),
        cell(result.verdict, OUTCOME[result.outcome]),
        cell(", ".join(dict.fromkeys(finding.code for finding in result.findings))),
        cell(duration(result.duration_ms), right=True),
        cell(mask, right=True),
        cell(entry.case.prompt),
    ]
