"""The engine's log, with a search."""

from collections import deque
from itertools import islice

from rich.highlighter import Highlighter
from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Log, Static

from strictui.engine.log import MAX_LINES, LaunchLog
from strictui.session.session import Session
from strictui.ui.keys import action, search_action
from strictui.ui.meters.view import MeterRoom
from strictui.ui.text import BAD, MUTED, WARN, chopped, plain
from strictui.ui.widgets.line import Search
from strictui.ui.widgets.pages import MainScreen
from strictui.util.text import count, printable

MAX_ROWS = 3 * MAX_LINES  # vLLM's usual line takes two or three at 80 columns
POLL_SECONDS = 0.5
_INDENT = "  "  # of each row of a line after its first


class _LevelHighlighter(Highlighter):
    """Colours the words that mark a warning or an error."""

    def highlight(self, text: Text) -> None:
        text.highlight_regex(r"\bWARNING\b", WARN)
        text.highlight_regex(r"\b(ERROR|CRITICAL|Traceback)\b", BAD)


class LogScreen(MainScreen):
    """The log of a launch as it grows. A *line* is vLLM's, and wraps into one or more *rows* of the screen."""

    NAME = "Log"
    AUTO_FOCUS = "Log"
    ABOUT = f"The newest {MAX_LINES:,} lines of a server that was launched here, or left running."
    BINDINGS = [
        search_action("Search", "Show only the lines that hold some text"),
        action("escape", "clear_search", "All lines", "End the search"),
        action("end", "follow", "Follow", "Go to the newest line, and stay there", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._search = Search("Search the log")
        self._rows = Log(highlight=True, max_lines=MAX_ROWS)
        self._rows.highlighter = _LevelHighlighter()
        self._status = Static(id="status")
        self._source: LaunchLog | None = None  # the log that the rows came from
        self._lines_read = 0
        self._lines_matching = 0

    def meter_room(self) -> MeterRoom:
        """A log has a use for every row."""
        return "line"

    def compose_body(self) -> ComposeResult:
        yield self._search
        yield self._status
        yield self._rows

    def on_mount(self) -> None:
        self.while_shown(POLL_SECONDS, self._catch_up)

    def on_screen_resume(self) -> None:
        self._catch_up()

    def on_resize(self) -> None:
        self._read_again()

    def on_input_changed(self) -> None:
        self._read_again()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "search":
                return self._source is not None
            case "clear_search":
                return bool(self._search.value)
            case "follow":
                return self._source is not None and not self._search.has_focus
        return True

    def _read_again(self) -> None:
        """Shows the log again from its start, for a new width or a new search."""
        self._source = None
        self._catch_up()
        self.call_after_refresh(self.action_follow)  # the rows are others now, so the old place means nothing

    def _catch_up(self) -> None:
        """Shows the lines that have arrived since the last call, or all of them if the log is another one."""
        source = self.session.log
        if source is None:
            self._status.update(plain("Only a server that was launched here has a log. Press F2 to start one.", MUTED))
            return
        if source is not self._source:
            self._switch_to(source)
        self._write_new_lines(source)
        self._status.update(self._status_line(source), layout=False)

    def _switch_to(self, source: LaunchLog) -> None:
        self._source = source
        self._lines_read = 0
        self._lines_matching = 0
        self._rows.clear()
        self.refresh_bindings()

    def _write_new_lines(self, source: LaunchLog) -> None:
        unread = source.total - self._lines_read
        first_unread = max(0, len(source.lines) - unread)  # the log may have dropped some of them already
        wanted = self._search.value.casefold()
        matching = [line for line in islice(source.lines, first_unread, None) if wanted in line.casefold()]
        self._lines_read = source.total
        self._lines_matching += len(matching)
        if not matching:
            return
        rows: deque[str] = deque(maxlen=MAX_ROWS)
        for line in matching:
            rows.extend(self._wrapped(line))
        self._rows.write_lines(rows)

    def _status_line(self, source: LaunchLog) -> Content:
        if source.trouble:
            return plain(f"⚠ {source.trouble}", WARN)
        if self._search.value:
            return plain(count(self._lines_matching, "matching line"), MUTED)
        return plain(count(source.total, "line"), MUTED)

    def _wrapped(self, line: str) -> list[str]:
        """A line as rows that fit the window.

        vLLM's prefix alone nearly fills a narrow window, so cutting a line would hide all that it says.
        """
        width = self.app.size.width - 1 - len(_INDENT)  # the last cell is the scroll bar's
        rows = chopped(printable(line.expandtabs(4)), width)
        return rows[:1] + [_INDENT + row for row in rows[1:]]

    def action_clear_search(self) -> None:
        self._search.value = ""
        self._rows.focus()

    def action_follow(self) -> None:
        self._rows.scroll_end(animate=False, x_axis=False)
