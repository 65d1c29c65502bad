"""An agent's requests, live, as they pass the tap, and the settings that point common clients at it."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from rich.text import Text
from textual.app import App, ComposeResult
from textual.content import Content
from textual.timer import Timer
from textual.visual import VisualType
from textual.widgets import Static

from strictui.model.figures import MaskCost
from strictui.model.findings import Severity
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn
from strictui.report import words
from strictui.report.turn import lone_view
from strictui.report.words import MARKS
from strictui.session.session import Session
from strictui.tap.client_settings import ClientSetting, client_settings
from strictui.tap.proxy import Tap
from strictui.tap.recording import NOTICE, Recording
from strictui.tap.tally import TrafficTally
from strictui.tap.traffic_log import MAX_REQUESTS, LoggedRequest, TrafficLog
from strictui.tap.watcher import Watcher
from strictui.ui.keys import action, search_action
from strictui.ui.messages import OpenInPlayground, ReplayRequested
from strictui.ui.playground.lane_text import transcript_text
from strictui.ui.tasks import background, follow, tell
from strictui.ui.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    SEVERITY,
    TONE,
    WARN,
    cell,
    chopped,
    fitting,
    lines,
    plain,
    within,
)
from strictui.ui.widgets.dialogs import Choose, Viewer, ask_to_open
from strictui.ui.widgets.line import Search
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable, joined_cell
from strictui.util.text import count, duration, one_line, printable

REDRAW_SECONDS = 0.5
MAX_FILE_NAME_LENGTH = 20
_PANEL_EDGES = 2  # the cells by which the panel's text is narrower than a status line
_ROWS_NEEDED = 32  # for a list of some fifteen requests, and one result

_SHORT_API_NAMES = {"chat": "chat", "responses": "resp", "messages": "msg"}
_STAGES = {"running": ("▸ running", ACCENT), "judging": ("▸ judging", ACCENT), "unjudged": ("? not judged", WARN)}


class RequestPanel(Panel):
    """The request under the cursor. While it runs, its text fills the box, so that new tokens need no layout."""

    def __init__(self) -> None:
        super().__init__()
        self._running_text: Content | None = None

    def show_request(self, request: LoggedRequest) -> None:
        if request.is_settled:
            self.show(_settled_text(request))
            return
        text = _running_text(request, self.size.width, self.size.height)
        if self._running_text is None or text.plain != self._running_text.plain:
            self._running_text = text
            self.add_class("-running")
            self._text.update(text, layout=False)

    def show(self, content: VisualType) -> None:
        self._running_text = None
        self.remove_class("-running")
        super().show(content)


class TrafficScreen(MainScreen):
    """The list of requests that passed the tap, newest first, over the result of the one under the cursor."""

    NAME = "Traffic"
    AUTO_FOCUS = "ItemTable"
    ABOUT = (
        "Switch the tap on, and give its address to your agent as the base URL. To learn which tools can take "
        f"strict, record the agent at work, then replay. The newest {MAX_REQUESTS} requests are listed. "
        "✗ is an error, which makes a call invalid. ⚠ is a warning: check that value, even in a valid call. "
        "· is a note."
    )
    BINDINGS = [
        action("space", "toggle_tap", "Tap on/off", "Switch the tap on or off"),
        action("s", "toggle_recording", "Save traffic", "Start or stop recording requests to a file"),
        action("v", "replay", "Verdict", "Replay the recording in loose, guarded and strict, and answer tool by tool"),
        action("enter", "open", "Open", "Compare lanes on this request in the playground"),
        action("c", "copy_setting", "Copy setting", "Copy the line that points a common client at the tap"),
        action("i", "inspect", "Inspect", "Count what was judged, recorded, passed unjudged and refused"),
        search_action("Filter", "Filter by tool, API, verdict or finding"),
    ]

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
        self._status = Static(id="status")
        self._left_out = Static(id="left-out")
        self._table: ItemTable[LoggedRequest] = ItemTable()
        self._detail = RequestPanel()
        self._search = Search("Filter by tool, API, verdict or finding")

    def compose_body(self) -> ComposeResult:
        yield self._status
        yield self._left_out
        yield self._search
        yield self._table
        yield self._detail

    def rows_needed(self) -> int:
        return _ROWS_NEEDED

    def on_mount(self) -> None:
        self._ticker = self.set_interval(REDRAW_SECONDS, self._tick, pause=True)
        follow(self, self.session.changed, self._configure_tap)

    def on_screen_resume(self) -> None:
        self._fill()
        if self._log.unsettled:
            self._log_changed()

    async def on_unmount(self) -> None:
        if self.tap:
            await self.tap.stop()

    def on_resize(self) -> None:
        self._settled_rows = {}
        self._fill()

    def on_input_changed(self) -> None:
        self._fill()

    def on_data_table_row_highlighted(self) -> None:
        self._show_detail()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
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
        return True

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

    def _client_settings(self, tap: Tap) -> list[ClientSetting]:
        server = self.session.server
        return client_settings(tap.url, server.model if server else "", server)

    # The list and the result

    def _log_changed(self) -> None:
        self._is_behind = True
        if self._ticker and self.is_attached and self.is_active:
            self._ticker.resume()

    def _tick(self) -> None:
        """Draws what has changed, and stops the timer once nothing does or the screen is hidden."""
        assert self._ticker
        if self.is_active and (self._is_behind or self._log.unsettled):
            self._log.read_streams(self._table.current)
            self._update()
        else:
            self._ticker.pause()

    def _matching(self) -> list[LoggedRequest]:
        words = self._search.value.casefold().split()
        return [request for request in reversed(self._log.requests) if _matches(request, words)]

    def _rows(self, shown: list[LoggedRequest]) -> list[tuple[LoggedRequest, Sequence[Text]]]:
        """Each request with its cells. Those of a settled request are made only once."""
        made = self._settled_rows
        rows = [(request, made.get(request) or _row(request, self.is_wide)) for request in shown]
        self._settled_rows = {request: cells for request, cells in rows if request.is_settled}
        return rows

    def _fill(self) -> None:
        """Shows the requests that match the filter, the state of the tap, and the request under the cursor."""
        shown = self._matching()
        headings = ["Time", "API", "Tool", "Verdict", "Findings", "Latency", "Mask"]
        if self.is_wide:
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
        status = self._status_line()
        if status != self._status.content:
            self._status.update(status, layout=False)
        unrecorded = self._recording.lost.total if self._recording else 0
        left_out = _left_out_line(self._tally, unrecorded, self.line_width)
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

    def _status_line(self) -> Content:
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
        return fitting(parts, self.line_width, " · ")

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
            width = self.line_width - _PANEL_EDGES
            self._detail.show(_settings_text(self.tap.url, self._client_settings(self.tap), width))
        else:
            self._detail.say("Press space to switch the tap on, then point your agent at its address.")
        self.refresh_bindings()

    # Actions

    def action_open(self) -> None:
        request = self._table.current
        if request is None or request.case is None:
            return
        if obstacle := request.case.replay_obstacle:
            tell(self, obstacle, "warning")
        else:
            self.post_message(OpenInPlayground(Turn(request.case.with_params(temperature=0), [])))

    def action_inspect(self) -> None:
        account = self._tally.lines()
        if self._recording:
            account += self._recording.lines()
        self.app.push_screen(Viewer("What came to the tap", lines(map(plain, account))))

    @background
    async def action_copy_setting(self) -> None:
        if self.tap:
            await _copy_a_setting(self.app, self._client_settings(self.tap))

    @background
    async def action_toggle_tap(self) -> None:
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
        self._fill()

    @background
    async def action_toggle_recording(self) -> None:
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

    def action_replay(self) -> None:
        if self._recording:
            self.post_message(ReplayRequested(self._recording.path))


def verdict(request: LoggedRequest) -> tuple[str, str]:
    """A request's verdict and its style. A valid call with a warning never looks like a clean one."""
    result = request.result
    if result is None or request.word is None:
        return _STAGES[request.stage]
    said = words.verdict(request.word, is_doubted=result.doubts > 0)
    return str(said), TONE[said.tone]


def _matches(request: LoggedRequest, wanted: list[str]) -> bool:
    """Whether each word begins its outcome, its API or a severity that it has, or is part of a tool or a finding."""
    if not wanted:
        return True
    states: list[str] = [request.stage]
    names = [name.casefold() for name in request.tool_names]
    if result := request.result:
        states = [result.outcome, result.word]
        states += [finding.severity for finding in result.findings if finding.severity != "error"]
        names += [finding.code for finding in result.findings]
    states.append(request.api.name)

    def has(word: str) -> bool:
        return any(state.startswith(word) for state in states) or any(word in name for name in names)

    return all(has(word) for word in wanted)


def _row(request: LoggedRequest, is_wide: bool) -> list[Text]:
    """The cells for its time, API, tools, verdict, findings, latency, mask time and prompt."""
    result = request.result
    latency = duration(request.elapsed_ms)
    if request.stage == "running":
        latency = _whole_seconds(request)
    return [
        cell(time.strftime("%H:%M:%S", time.localtime(request.at))),
        cell(request.api.name if is_wide else _SHORT_API_NAMES[request.api.name], MUTED),
        cell(", ".join(request.tool_names)),
        cell(*verdict(request)),
        _findings_cell(result) if result else cell(_progress(request), MUTED),
        cell(latency, right=True),
        cell(_mask_time(result.mask) if result else "", right=True),
        cell(request.case.prompt if request.case else ""),
    ]


def _whole_seconds(request: LoggedRequest) -> str:
    return f"{request.elapsed_ms // 1000:.0f} s"


def _progress(request: LoggedRequest) -> str:
    """What a running request is doing, as far as its stream shows."""
    reply = request.so_far
    if request.stage != "running":
        return ""
    if reply.calls or reply.text:
        return "writing…"
    return "thinking…" if reply.reasoning else "waiting…"


def _findings_cell(result: LaneResult) -> Text:
    """Each kind of finding once, with its mark and its colour. The gravest come first, and so are never cut off."""
    kinds = dict.fromkeys((finding.severity, finding.code) for finding in result.findings)
    gravest_first = sorted(kinds, key=lambda kind: get_args(Severity).index(kind[0]))
    parts = [cell(f"{MARKS[severity]} {code}", SEVERITY[severity]) for severity, code in gravest_first]
    return joined_cell(Text(", ").join(parts))


def _mask_time(mask: MaskCost | None) -> str:
    if mask is None:
        return "n/a"
    return duration(mask.total_ms) if mask.generated_tokens else "none"


def _heading(request: LoggedRequest, more: str = "") -> Content:
    """Its verdict and its prompt."""
    said, style = verdict(request)
    prompt = one_line(request.case.prompt) if request.case else ""
    return plain(f"{said}{more}  ", f"bold {style}") + plain(prompt, "bold")


def _obstacles(request: LoggedRequest) -> list[Content]:
    """Why a replay will lack the request, if it will."""
    shown = []
    if request.recording_fault:
        shown.append(plain(f"It was not recorded: {request.recording_fault}", BAD))
    if request.case and request.case.replay_obstacle:
        shown.append(plain(request.case.replay_obstacle, WARN))
    return shown


def _settled_text(request: LoggedRequest) -> Content:
    """A judged request's whole result, or why it has none."""
    result = request.result
    if result is None or request.case is None:
        why = plain(f"It passed, but was not judged: {request.fault}", WARN)
        return lines([_heading(request), why, *_obstacles(request)])
    to_check = f", check {count(result.doubts, 'value')}" if result.outcome == "valid" and result.doubts else ""
    return lines([_heading(request, to_check), *_obstacles(request), transcript_text(lone_view(request.case, result))])


def _left_out_line(tally: TrafficTally, unrecorded: int, width: int) -> Content:
    """One line on the requests that have no verdict or are not recorded, gravest first. It is empty if none are."""
    parts = []
    if unrecorded:
        parts.append(plain(f"{unrecorded:,} not recorded", f"bold {BAD}"))
    if tally.unjudged.total:
        parts.append(plain(f"{tally.unjudged.total:,} not judged", WARN))
    if tally.refused.total:
        parts.append(plain(f"{tally.refused.total:,} refused", WARN))
    if tally.other_routes.total:
        counted = tally.other_routes.most_common()
        # A POST may be a turn that the user expects to see, so those come first.
        routes = [plain(f"{number:,} {route}", WARN) for route, number in counted if route.startswith("POST")]
        routes += [plain(f"{number:,} {route}", MUTED) for route, number in counted if not route.startswith("POST")]
        parts.append(plain("passed unjudged: ", MUTED) + plain(", ", MUTED).join(routes))
    return within(Content(" · ").join(parts), width)


def _running_text(request: LoggedRequest, width: int, height: int) -> Content:
    """A request that has no verdict yet, with as much of the end of its reply as fits in a box."""
    reply = request.so_far
    parts = [(reply.reasoning, f"italic {MUTED}"), (reply.text, "")]
    for call in reply.calls:
        parts += [(call.name, f"bold {ACCENT}"), (call.arguments, "")]
    rows = []
    for text, style in parts:
        end = printable(text.strip()[-max(1, width * height) :]).replace("\t", "    ")
        rows += [plain(piece, style) for line in end.splitlines() for piece in chopped(line, width)]
    if not rows:
        rows = [plain("Nothing has streamed yet. A reply that is not streamed shows once it is whole.", MUTED)]
    heading = within(_heading(request, f", {_whole_seconds(request)}"), width)
    return lines([heading, *rows[-max(1, height - 1) :]])


def _name_width(settings: list[ClientSetting]) -> int:
    return max(len(setting.client) for setting in settings) + 2


def _settings_text(url: str, settings: list[ClientSetting], width: int) -> Content:
    """What the screen shows until the first request: the address, and a row for each client."""
    rows = [
        plain(f"Set your agent's base URL to {url}/v1. Its calls appear here."),
        plain("Or press c to copy the whole line for one of these clients.", MUTED),
        plain(""),
    ]
    for setting in settings:
        name = plain(setting.client.ljust(_name_width(settings)), ACCENT)
        rows.append(within(name + plain(setting.setting, MUTED), width))
    return lines(rows)


async def _copy_a_setting(app: App[Any], settings: list[ClientSetting]) -> None:
    """Asks for a client, and copies its line. The line is shown too, for a terminal that does not allow copying."""
    options = [(f"{setting.client.ljust(_name_width(settings))}{setting.api} API", setting) for setting in settings]
    chosen = await app.push_screen_wait(Choose("Copy the setting for", options))
    if chosen is None:
        return
    app.copy_to_clipboard(chosen.setting)
    advice = f"\nPaste it into the shell that starts your agent. {chosen.note}".rstrip()
    app.push_screen(Viewer("Copied, if your terminal allows it", plain(chosen.setting), plain(advice, MUTED)))
