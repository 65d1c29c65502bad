"""The engine's log, with a search."""

from collections import deque
from itertools import islice

from rich.highlighter import Highlighter
from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Log, Static

from strictui.engine.log import MAX_LINES, LaunchLog
from strictui.session.session import Session
from strictui.ui.keys import action, search_action
from strictui.ui.text import BAD, MUTED, WARN, chopped, plain
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.search import Search
from strictui.util.text import count, printable

MAX_ROWS = 3 * MAX_LINES  # vLLM's usual line takes two or three at 80 columns
_INDENT = "  "


class _Levels(Highlighter):
    def highlight(self, text: Text) -> None:
        text.highlight_regex(r"\bWARNING\b", WARN)
        text.highlight_regex(r"\b(ERROR|CRITICAL|Traceback)\b", BAD)


class LogScreen(MainScreen):
    NAME = "Log"
    AUTO_FOCUS = "Log"
    ABOUT = f"The newest {MAX_LINES:,} lines of a server that was launched here."
    BINDINGS = [
        search_action("Search", "Show only the lines that hold some text"),
        action("escape", "clear_search", "All lines", "End the search"),
        action("end", "follow", "Follow", "Go to the newest line, and stay there", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rows, self._search = Log(highlight=True, max_lines=MAX_ROWS), Search("Search the log")
        self._rows.highlighter = _Levels()
        self._status = Static(id="status")
        self._source: LaunchLog | None = None
        self._seen = self._matching = 0

    def compose_body(self) -> ComposeResult:
        yield from (self._search, self._status, self._rows)

    def on_mount(self) -> None:
        self.while_shown(0.5, self._catch_up)

    def on_screen_resume(self) -> None:
        self._catch_up()

    def on_resize(self) -> None:
        self._read_again()

    def on_input_changed(self) -> None:
        self._read_again()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        there = self._source is not None
        can_follow = there and not self._search.has_focus
        return {"search": there, "clear_search": bool(self._search.value), "follow": can_follow}.get(action, True)

    def _read_again(self) -> None:
        self._source = None
        self._catch_up()

    def _catch_up(self) -> None:
        source, wanted = self.session.log, self._search.value.casefold()
        if source is None:
            self._status.update(plain("Only a server that was launched here has a log. Press F2 to start one.", MUTED))
            return
        if source is not self._source:
            self._source, self._seen, self._matching = source, 0, 0
            self._rows.clear()
            self.refresh_bindings()
        fresh = islice(source.lines, max(0, len(source.lines) - (source.total - self._seen)), None)
        matching = [line for line in fresh if wanted in line.casefold()]
        self._seen, self._matching = source.total, self._matching + len(matching)
        if matching:
            self._rows.write_lines(deque((row for line in matching for row in self._wrapped(line)), MAX_ROWS))
        counted = count(self._matching, "matching line") if wanted else count(source.total, "line")
        self._status.update(
            plain(f"⚠ {source.trouble}", WARN) if source.trouble else plain(counted, MUTED), layout=False
        )

    def _wrapped(self, line: str) -> list[str]:
        """vLLM's prefix alone nearly fills a narrow window, so cutting a line would hide all that it says."""
        rows = chopped(printable(line.expandtabs(4)), self.app.size.width - 1 - len(_INDENT))
        return [*rows[:1], *(_INDENT + row for row in rows[1:])]

    def action_clear_search(self) -> None:
        self._search.value = ""
        self._rows.focus()

    def action_follow(self) -> None:
        self._rows.scroll_end(animate=False, x_axis=False)
