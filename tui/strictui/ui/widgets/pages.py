"""What all screens share: help, the bars above and below, and the meters."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.timer import Timer

from strictui.report.words import policy_summary
from strictui.session.session import Session
from strictui.ui import sizes
from strictui.ui.keys import (
    EXPORT,
    LOAD_TEST,
    MAIN_SCREENS,
    TAB_ACTIONS,
    ScreenAction,
    action,
    key_name,
    screen_actions,
)
from strictui.ui.messages import ExportRequested, HelpRequested, LoadTestRequested, MoreRequested, ServerInfoRequested
from strictui.ui.meters.view import PERIODS, MeterRoom, Meters, WindowMeters, strip_height, window_heading
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, clickable, fitting, painted, plain
from strictui.ui.widgets.panel import ClickableText
from strictui.util.text import count

if TYPE_CHECKING:
    from strictui.session.server import Server

MIN_STATUS_WIDTH = 13  # with less room beside the tabs, the status has the line to itself
GAP = 2  # cells between the left and the right of a bar
_LONGEST_ALERT = 44  # cells for what keeps failing
_STATES = {
    "stopped": ("○ no server", MUTED),
    "connecting": ("◌ connecting", WARN),
    "starting": ("◌ starting", WARN),
    "stopping": ("◌ stopping", WARN),
    "ready": ("● ready", GOOD),
    "lost": ("✗ lost", BAD),
    "failed": ("✗ failed", BAD),
}

Result = TypeVar("Result")


class TopBar(ClickableText):
    """The app's name, the state of the server, and a tab for each main screen. It has one line or two."""

    ALLOW_SELECT = False

    def __init__(self, session: Session, screen_name: str) -> None:
        super().__init__()
        self._session = session
        self._screen_name = screen_name

    def on_mount(self) -> None:
        follow(self, self._session.changed, self.refresh)

    def render(self) -> Content:
        brand = plain("strictui  ", f"bold {ACCENT}")
        tabs = Content("  ").join(self._tab(number, title) for number, title in enumerate(MAIN_SCREENS, 1))
        room = self.size.width - brand.cell_length - tabs.cell_length
        if self.size.height > 1 and room >= 0:
            return Content.assemble(brand, " " * room, tabs, "\n", self._status(self.size.width))
        if room >= MIN_STATUS_WIDTH:
            status = self._status(room - GAP)
            return Content.assemble(brand, status, " " * (room - status.cell_length), tabs)
        return self._status(self.size.width)

    def _tab(self, number: int, title: str) -> Content:
        style = f"bold reverse {ACCENT}" if title == self._screen_name else ""
        tab = Content.assemble((f"{number} ", MUTED), (title, style))
        return clickable(tab, f"app.switch_mode('{title.lower()}')")

    def _status(self, width: int) -> Content:
        """As much about the server as fits in `width`, the most important first."""
        session = self._session
        server = session.server
        state, style = _STATES[session.state]
        parts = [plain(state, f"bold {style}")]
        if server and session.state == "ready":
            if alert := session.alert:
                line = alert.line(min(_LONGEST_ALERT, width - len(f"{state} · ")))
                parts.append(clickable(painted(line, "bold"), "app.switch_mode('traffic')"))
            well = MUTED if alert else GOOD
            about = [*_policy_alerts(server), *_policy_and_proof(server, well, proving=session.proving)]
            if server.locked_lanes:
                about.append(plain("locked", WARN))
            parts += [clickable(part, "screen.about_server") for part in about if part]
        if server and not session.launch:
            _, _, name = server.model.rpartition("/")  # an attached server has no profile to name it
        else:
            name = session.name
        parts.append(plain(name, "bold"))
        if server:
            _, _, address = server.client.url.partition("://")
            parts.append(plain(f"vLLM {server.version or 'n/a'}", MUTED))
            parts.append(plain(address, MUTED))
        return fitting(parts, width, " · ")


def _policy_alerts(server: Server) -> list[Content]:
    """A few words for each way in which the server does not do what its policy's file says."""
    if server.policy_fault:
        return [plain("✗ policy not in force", f"bold {BAD}")]
    alerts = []
    if server.policy and server.policy.problem:
        alerts.append(plain("⚠ broken edit", f"bold {WARN}"))
    if server.policy and server.policy.fallbacks:
        alerts.append(plain(f"⚠ {count(len(server.policy.fallbacks), 'fallback')}", WARN))
    return alerts


def _policy_and_proof(server: Server, well: str, *, proving: bool) -> list[Content]:
    """A proof that went wrong comes first, so that a narrow bar does not show the policy as if all were well.

    `well` is the style of one that went right.
    """
    in_force = server.policy_in_force
    policy = plain(f"policy {policy_summary(in_force)}" if in_force else "", ACCENT)
    if proving:
        return [policy, plain("testing strict…", MUTED)]
    if server.proof.is_as_wanted:
        return [policy, plain(server.proof.verdict, well)]
    return [plain(server.proof.verdict, WARN), policy]


class KeyBar(ClickableText):
    """The bar of the keys that apply now, as many as fit. Help is always there, and lists the rest."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        own_first = sorted(screen_actions(self.screen), key=lambda entry: entry.binding.action == EXPORT.action)
        shown = {entry.binding.action: entry for entry in own_first if entry.binding.show}
        keys = self._reachable_keys()
        last = [shown.pop(name) for name in ("more", "help")]
        right = Content("  ").join(self._key_label(entry, keys) for entry in last if entry.binding.action in keys)
        leave = shown.pop("leave_prompt", None)
        if leave and leave.applies:  # the keys that follow it are those for outside the prompt
            send = [self._key_label(shown.pop("send"), keys)] if "send" in keys else []
            outside = [self._key_label(entry, {}) for entry in shown.values() if entry.applies]
            labels = [*send, self._key_label(leave, keys), *outside]
        else:
            labels = [self._key_label(entry, keys) for name, entry in shown.items() if name in keys]
        room = self.size.width - right.cell_length
        left = fitting(labels, room - GAP)
        return Content.assemble(left, " " * (room - left.cell_length), right)

    def _reachable_keys(self) -> dict[str, str]:
        """The first key of each action that a key reaches now. A text box takes the letters for itself."""
        keys: dict[str, str] = {}
        for key, active in self.screen.active_bindings.items():
            if active.binding.tooltip:
                keys.setdefault(active.binding.action, key_name(key))
        return keys

    def _key_label(self, entry: ScreenAction, keys: dict[str, str]) -> Content:
        """An action under its key. One that works only outside the prompt is muted."""
        if key := keys.get(entry.binding.action):
            label = Content.assemble((key, f"bold {ACCENT}"), f" {entry.binding.description}")
        else:
            label = Content.assemble((entry.keys[0], "bold"), (f" {entry.binding.description}", MUTED))
        namespace = "app" if entry.owner is self.app else "screen"
        return clickable(label, f"{namespace}.{entry.binding.action}")


class Page(Screen[Result]):
    """A whole screen: a top line, the meters, a body and the key bar."""

    BINDINGS = [
        action("question_mark,f1", "help", "Help", "List the keys of this screen"),
        action("full_stop", "more", "More", "List the actions as a menu, with those that have no key first"),
        action("m,f10", "meters", "Meters", "Give the meters the whole window", show=False),
        action("f12", "about_server", "Server", "Say why strict counts as on or off here", show=False),
    ]
    ABOUT = ""  # what its help says above the keys
    MORE: ClassVar[list[Binding]] = []  # its actions that have no key
    FOLLOWS_A_LAUNCH = False  # whether it says how a launch is going, so that a launch may leave it in front

    def __init__(self) -> None:
        super().__init__()
        # Textual sets these too, but only once all is mounted, and then styles every widget again.
        self.add_class(*sizes.classes_for(self.app.size), update=False)
        self._shown_timers: list[Timer] = []
        self._meters: Meters | None = None

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= sizes.WIDE

    @property
    def line_width(self) -> int:
        """The cells that a heading or a status line has: the window's, less one of padding on each side."""
        return self.app.size.width - 2

    def compose(self) -> ComposeResult:
        yield self.compose_top()
        self._meters = self.compose_meters()
        self.fit_meters()
        yield self._meters
        yield from self.compose_body()
        yield KeyBar()

    def compose_top(self) -> ClickableText:
        raise NotImplementedError

    def compose_meters(self) -> Meters:
        return Meters(self._metered_session())

    def _metered_session(self) -> Session:
        """A sheet has the meters of the main screen that it opens over."""
        main_screen = self.app.screen_stack[0]
        assert isinstance(main_screen, SessionPage)
        return main_screen.session

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def meter_room(self) -> MeterRoom:
        """How much of the page the meters get."""
        return "line"

    def fit_meters(self) -> None:
        """Gives the meters their height. A page calls this when `meter_room` has changed."""
        if self._meters is not None:
            self._meters.styles.height = strip_height(self.meter_room(), self.app.size)

    def while_shown(self, seconds: float, callback: Callable[[], object]) -> None:
        """Calls back at an interval, except while another screen is in front. Textual's own timers would run on."""
        self._shown_timers.append(self.set_interval(seconds, callback))

    def _compositor_refresh(self) -> None:
        """Paints, unless the app is holding its updates back, as it does while a screen is first shown.

        Textual would then draw a frame, drop it, and take it as shown. The next would lack whatever had not changed
        since, such as the top bar.
        """
        if not self.app._batch_count:
            super()._compositor_refresh()

    def on_resize(self) -> None:
        self.fit_meters()

    def on_screen_resume(self) -> None:
        if self._meters is not None:
            self._meters.catch_up()
        for timer in self._shown_timers:
            timer.resume()

    def on_screen_suspend(self) -> None:
        for timer in self._shown_timers:
            timer.pause()

    def action_search(self) -> None:
        self.set_focus(self.query_one("Search"))

    def action_help(self) -> None:
        self.post_message(HelpRequested(self, self.ABOUT))

    def action_more(self) -> None:
        self.post_message(MoreRequested(self))

    def action_meters(self) -> None:
        if self.app.screen is self:  # a second click may arrive before the first has opened it
            self.app.push_screen(MetersSheet(self._metered_session()))

    def action_load_test(self) -> None:
        self.post_message(LoadTestRequested(self))

    def action_about_server(self) -> None:
        self.post_message(ServerInfoRequested())


class SessionPage(Page[Result]):
    """A page that shows or uses the server in use."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def _metered_session(self) -> Session:
        return self.session


class MainScreen(SessionPage[None]):
    """One of the screens that the top bar names."""

    NAME = ""
    BINDINGS = [EXPORT, replace(LOAD_TEST, show=False)]

    def action_export_server(self) -> None:
        self.post_message(ExportRequested())

    def compose_top(self) -> ClickableText:
        return TopBar(self.session, self.NAME)

    def meter_room(self) -> MeterRoom:
        return "row"


class Sheet(Page[Result | None], Generic[Result]):
    """A whole screen that opens over a main screen, and goes back to it."""

    BINDINGS = [action("escape", "back", "Back", "Go back")]

    def __init__(self, heading: str = "") -> None:
        super().__init__()
        self._heading = ClickableText(plain(heading, "bold"), id="heading")

    def compose_top(self) -> ClickableText:
        return self._heading

    def show_heading(self, heading: str | Content) -> None:
        self._heading.update(plain(heading, "bold") if isinstance(heading, str) else heading)

    def action_back(self) -> None:
        self.close(None)

    def close(self, result: Result | None) -> None:
        """Goes back to the screen below, with a result."""
        if self.app.screen is self:  # a second key press may arrive before the first has closed it
            self.dismiss(result)


class MetersSheet(Sheet[None]):
    """The meters alone. It stands here because every page opens it, and it is a page itself."""

    ABOUT = (
        "A chart shows the first figure of its title, with the present on the right. ▲ is where a turn began, and ━ is "
        "where the server had work from any client. Zero is a line of dots, and a blank is a time with no figure.\n"
        "The mask is the set of tokens that the grammar allows at a step. Fill works it out, apply puts it on the "
        "model's scores, and accept tells the grammar which token was chosen."
    )
    BINDINGS = [*TAB_ACTIONS, LOAD_TEST]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._window = WindowMeters(session)

    def compose_meters(self) -> Meters:
        return self._window

    def compose_body(self) -> ComposeResult:
        return ()

    def fit_meters(self) -> None:
        """Its styles give the meters all the height, so only the heading has to fit."""
        self.show_heading(window_heading(self._window.seconds, self.line_width))

    def action_meters(self) -> None:
        self.action_back()

    def action_view(self, view: int) -> None:
        self._window.show_last(PERIODS[view])
        self.fit_meters()

    def action_next_view(self, direction: int) -> None:
        self.action_view((PERIODS.index(self._window.seconds) + direction) % len(PERIODS))
