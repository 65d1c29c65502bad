"""The calls that the server counts: a row for each tool, over the live list."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from strictui.model.calls import CallCounts, CountedTool, worst_first
from strictui.probe.policy import Policy
from strictui.report.counts import standing
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.ui.tasks import background, follow
from strictui.ui.text import BAD, MUTED, WARN, painted, plain
from strictui.ui.traffic import counts_text
from strictui.ui.traffic.call_list import CallList
from strictui.ui.traffic.clients import settings_text
from strictui.ui.traffic.levels import LevelChanger
from strictui.ui.traffic.view import PANEL_EDGES, TrafficView
from strictui.ui.widgets.dialogs import Viewer
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable
from strictui.util.text import count, one_line


class CountsView(TrafficView):
    """It keeps a server's last counts while that does not answer, or once it has stopped, and says so."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._calls: CallCounts | None = None
        self._counted_by: Server | None = None
        self._policy = Policy()
        self._why_not_live: str | None = None
        self._tools: dict[str, CountedTool] = {}
        self._has_acted = False  # on some tool, whose recovery the user then wants to watch
        self._levels = LevelChanger(session)
        self._table: ItemTable[str] = ItemTable(id="tools")
        self._standing = Static(id="standing")
        self._recent = CallList()
        self._waiting = Panel()  # in place of the others, until there is a call

    def compose(self) -> ComposeResult:
        yield self._table
        yield self._standing
        yield self._recent
        yield self._waiting

    def on_mount(self) -> None:
        follow(self, self.session.sampled, self._draw_news)
        follow(self, self.session.changed, self._draw_news)

    def on_data_table_row_highlighted(self) -> None:
        self._show_standing()

    @property
    def url(self) -> str:
        return self.session.server.client.url if self.session.server else ""

    @property
    def _current(self) -> CountedTool | None:
        return self._tools.get(self._table.current or "")

    def can(self, action: str) -> bool:
        match action:
            case "guard" | "level":
                tool = self._current
                if tool is None or not tool.is_named or self._why_not_live:
                    return False
                return action == "level" or tool.policy_level != "guarded"
            case "inspect":
                return self._current is not None
            case "copy_setting":
                return self.session.server is not None
            case "search":
                return bool(self._tools)
        return False

    # Drawing

    def _draw_news(self) -> None:
        if self.is_shown and self._read():
            self._draw()

    def draw(self) -> None:
        self._read()
        self._draw()

    def _read(self) -> bool:
        """Takes in what the session now knows, and returns whether any of that is new."""
        before = (self._calls, self._policy, self._why_not_live)
        server = self.session.server
        sample = self.session.latest
        if server and server is not self._counted_by:
            self._counted_by = server
            self._calls = None
        if server is None or self.session.state != "ready":
            self._why_not_live = "no server is ready"
        elif sample.calls is None:
            self._why_not_live = sample.no_calls_because or sample.no_probe_because or "the server has not answered"
        else:
            self._why_not_live = None
            self._calls = sample.calls
            self._policy = server.rules
        return before != (self._calls, self._policy, self._why_not_live)

    def _draw(self) -> None:
        calls = self._calls
        self._tools = {tool.name: tool for tool in worst_first(calls, self._policy)} if calls else {}
        self._fill_table()
        self._show_standing()
        if calls and self._tools:
            recent = [call for call in calls.recent if counts_text.call_matches(call, self.wanted)]
            self._recent.show(recent, self.page.is_wide)
        elif self._why_not_live:
            advice = (
                "Press space to watch an agent through the tap." if self.session.server else "Press 1 to start one."
            )
            self._waiting.say(f"No calls are counted, because {self._why_not_live}. {advice}")
        else:
            self._waiting.show(settings_text(self.url, self.client_settings(), self.page.line_width - PANEL_EDGES))
        self.set_class(not self._tools, "-empty")
        self.post_message(self.Drawn())

    def _fill_table(self) -> None:
        """The cursor stays on its tool as the order changes. Until it is moved or used, it follows the worst."""
        shown = [tool for tool in self._tools.values() if counts_text.tool_matches(tool, self.wanted)]
        names = [tool.name for tool in shown]
        is_roomy = self.app.size.width >= counts_text.ROOMY
        rows = [(tool.name, counts_text.tool_row(tool, is_roomy)) for tool in shown]
        headings = counts_text.headings(is_roomy)
        is_following = self._table.cursor_row == 0 and not self._has_acted
        current = None if is_following else self._table.current
        if names == self._table.items and len(headings) == len(self._table.columns):
            self._table.update_rows(rows)
        else:
            self._table.fill(headings, rows, names.index(current) if current in names else 0)

    def _show_standing(self) -> None:
        tool = self._current
        said = painted(standing(tool)) if tool else plain("No tool matches the filter.", MUTED)
        self._standing.update(said, layout=False)
        self.refresh_bindings()

    def status(self) -> list[Content]:
        calls = self._calls
        if calls is None:
            return []
        parts = [plain(f"not live, because {self._why_not_live}", WARN)] if self._why_not_live else []
        if calls.failed_requests:
            parts.append(plain(f"{count(calls.failed_requests, 'request')} got an error; see the Log", BAD))
        if calls.uncounted_replies:
            parts.append(plain(f"{calls.uncounted_replies:,} not counted", WARN))
        total = sum(tool.total for tool in calls.tools.values())
        parts.append(plain(f"{count(total, 'call')} from other clients", MUTED))
        return parts

    # Actions

    def inspect(self) -> None:
        if tool := self._current:
            self.app.push_screen(Viewer(one_line(tool.name), counts_text.tool_details(tool)))

    @background
    async def guard(self) -> None:
        if tool := self._current:
            self._has_acted = True
            await self._levels.give(self, tool, "guarded")

    @background
    async def choose_level(self) -> None:
        if tool := self._current:
            self._has_acted = True
            await self._levels.choose(self, tool)
