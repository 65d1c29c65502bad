"""The engine's log, with a search."""

from itertools import islice

from textual.app import ComposeResult
from textual.widgets import Log, Static

from strictui.core.text import printable
from strictui.engine.log import MAX_LINES, LaunchLog
from strictui.ui.text import MUTED, WARN, plain
from strictui.ui.widgets.pages import Place, action
from strictui.ui.widgets.search import Search


class LogScreen(Place):
    PLACE = "Log"
    AUTO_FOCUS = "Log"
    ABOUT = f"The newest {MAX_LINES:,} lines of a server that was launched here. The arrows scroll, sideways too."
    BINDINGS = [
        action("slash", "search", "Search", "Show only the lines that hold some text"),
        action("escape", "clear_search", "All lines", "End the search"),
        action("end", "follow", "Follow", "Go to the newest line, and stay there", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._lines, self._search = Log(max_lines=MAX_LINES), Search("Search the log")
        self._source: LaunchLog | None = None
        self._seen = 0

    def compose_body(self) -> ComposeResult:
        yield self._search
        yield Static(id="status")
        yield self._lines

    def on_mount(self) -> None:
        self._clock = self.set_interval(0.5, self._catch_up)

    def on_screen_resume(self) -> None:
        self._clock.resume()
        self._catch_up()

    def on_screen_suspend(self) -> None:
        self._clock.pause()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        searching = self._search.has_focus
        return {"clear_search": bool(self._search.value), "follow": not searching}.get(action, True)

    def _catch_up(self) -> None:
        source, wanted = self.strictui.link.log, self._search.value.casefold()
        if source is not self._source:
            self._source, self._seen = source, 0
            self._lines.clear()
        status = plain("There is a log only for a server that was launched here. Press F2 to start one.", MUTED)
        if source:
            fresh = islice(source.lines, max(0, len(source.lines) - (source.total - self._seen)), None)
            self._seen = source.total
            if shown := [printable(line) for line in fresh if wanted in line.casefold()]:
                self._lines.write_lines(shown)
            counted = f"{self._lines.line_count:,} {'matching ' * bool(wanted)}lines"
            status = plain(f"⚠ {source.trouble}", WARN) if source.trouble else plain(counted, MUTED)
        self.query_one("#status", Static).update(status, layout=False)

    def on_input_changed(self) -> None:
        self._source = None
        self._catch_up()
        self.refresh_bindings()

    def action_clear_search(self) -> None:
        self._search.value = ""
        self._lines.focus()

    def action_follow(self) -> None:
        self._lines.scroll_end(animate=False, x_axis=False)
