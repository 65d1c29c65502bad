"""The Traffic screen, with its two tabs and their keys."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from strictui.session.session import Session
from strictui.ui.keys import TAB_ACTIONS, action, search_action
from strictui.ui.tasks import background
from strictui.ui.text import fitting, tabs
from strictui.ui.traffic.clients import copy_a_setting
from strictui.ui.traffic.counts_view import CountsView
from strictui.ui.traffic.tap_view import TapView
from strictui.ui.traffic.view import TrafficView
from strictui.ui.widgets.line import Search
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.panel import ClickableText

_TABS = ("Calls", "Tap")
_VIEW_ACTIONS = ("guard", "level", "toggle_recording", "replay", "open", "copy_setting", "inspect", "search")


class TrafficScreen(MainScreen):
    """It opens on the calls that the server counts. The tap is for seeing prompts, and for recording."""

    NAME = "Traffic"
    AUTO_FOCUS = "#tools"
    ABOUT = (
        "Calls has what the server counts of every client but strictui itself, with the worst tool first. Its chart "
        "has a bar for each call, with the newest on the right: ▁ is valid, ▃ was mended by the guard, ▅ was stopped "
        "by it, █ is invalid and ? is unchecked. The server keeps no prompt and no value.\n"
        "To see those, switch the tap on, and give its address to your agent as the base URL. To learn which tools can "
        "take strict, record the agent at work, then replay. In the tap's list, ✗ is an error, which makes a call "
        "invalid. ⚠ is a warning: check that value, even in a valid call. · is a note."
    )
    BINDINGS = [
        action("f", "guard", "Fix with guard", "Guard this tool at once, for every client"),
        action("right", "level", "Level", "Choose this tool's level, for every client", priority=True),
        action("space", "toggle_tap", "Tap on/off", "Switch the tap on or off"),
        action("s", "toggle_recording", "Save traffic", "Start or stop recording the tap's requests to a file"),
        action("v", "replay", "Verdict", "Replay the recording in loose, guarded and strict, and answer tool by tool"),
        action("enter", "open", "Open", "Compare lanes on this request of the tap's in the playground"),
        action("c", "copy_setting", "Copy setting", "Copy the line that points a common client here"),
        action("i", "inspect", "Inspect", "Show all the counts of this tool, or of the tap"),
        search_action("Filter", "Filter by tool, API, level, verdict or finding"),
        *TAB_ACTIONS,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.counts = CountsView(session)
        self.tap_view = TapView(session)
        self._views: list[TrafficView] = [self.counts, self.tap_view]
        self._view = self._views[0]
        self._tabs = ClickableText(id="tabs")
        self._status = Static(id="status")
        self._search = Search("Filter by tool, API, level, verdict or finding")

    def compose_body(self) -> ComposeResult:
        self._show_only_the_view()
        yield Horizontal(self._tabs, self._search, id="tab-line")
        yield self._status
        yield from self._views

    def _show_only_the_view(self) -> None:
        self._tabs.update(Content("").join(tabs(_TABS, self._views.index(self._view))))
        for view in self._views:
            view.display = view is self._view

    def on_screen_resume(self) -> None:
        self._view.draw()

    def on_resize(self) -> None:
        self._view.draw()

    def on_input_changed(self) -> None:
        for view in self._views:
            view.wanted = self._search.value.casefold().split()
        self._view.draw()

    def on_traffic_view_drawn(self) -> None:
        status = fitting(self._view.status(), self.line_width, " · ")
        if status != self._status.content:
            self._status.update(status, layout=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "level" and self._search.has_focus:  # there, its key moves the cursor
            return False
        return action not in _VIEW_ACTIONS or self._view.can(action)

    def action_view(self, view: int) -> None:
        self._view = self._views[view]
        self._show_only_the_view()
        self._view.draw()
        self.set_focus(self._view.query_one("ItemTable"))
        self.refresh_bindings()

    def action_next_view(self, direction: int) -> None:
        self.action_view((self._views.index(self._view) + direction) % len(self._views))

    def action_guard(self) -> None:
        self.counts.guard()

    def action_level(self) -> None:
        self.counts.choose_level()

    def action_toggle_tap(self) -> None:
        self.action_view(self._views.index(self.tap_view))
        self.tap_view.toggle_tap()

    def action_toggle_recording(self) -> None:
        self.tap_view.toggle_recording()

    def action_replay(self) -> None:
        self.tap_view.replay()

    def action_open(self) -> None:
        self.tap_view.open_request()

    def action_inspect(self) -> None:
        self._view.inspect()

    @background
    async def action_copy_setting(self) -> None:
        await copy_a_setting(self.app, self._view.client_settings())
