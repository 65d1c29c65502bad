"""The bars above and below every screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from strictui.report.words import policy_text
from strictui.session.session import Session
from strictui.ui.keys import MAIN_SCREENS, ScreenAction, key_name, screen_actions
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, clickable, fitting, plain
from strictui.ui.widgets.panel import ClickableText
from strictui.util.text import count

if TYPE_CHECKING:
    from strictui.session.server import Server

MIN_STATUS_WIDTH = 13  # with less room beside the tabs, the status has the line to itself
GAP = 2  # cells between the left and the right of a bar
_STATES = {
    "stopped": ("○ no server", MUTED),
    "connecting": ("◌ connecting", WARN),
    "starting": ("◌ starting", WARN),
    "stopping": ("◌ stopping", WARN),
    "ready": ("● ready", GOOD),
    "lost": ("✗ lost", BAD),
    "failed": ("✗ failed", BAD),
}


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
            about = [*_policy_alerts(server), *_policy_and_proof(server, proving=session.proving)]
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


def _policy_and_proof(server: Server, *, proving: bool) -> list[Content]:
    """A proof that went wrong comes first, so that a narrow bar does not show the policy as if all were well."""
    in_force = server.policy_in_force
    policy = plain(f"policy {policy_text(in_force)}" if in_force else "", ACCENT)
    if proving:
        return [policy, plain("testing strict…", MUTED)]
    if server.proof.is_as_wanted:
        return [policy, plain(server.proof.verdict, GOOD)]
    return [plain(server.proof.verdict, WARN), policy]


class KeyBar(ClickableText):
    """The bar of the keys that apply now, as many as fit. Help is always there, and lists the rest."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        shown = {entry.binding.action: entry for entry in screen_actions(self.screen) if entry.binding.show}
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
