"""The bars above and below every screen."""

from typing import Any

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from strictui.ui.link import ServerLink
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, clickable, fitting, plain
from strictui.ui.widgets.words import Words

PLACES = (("f2", "Models"), ("f3", "Playground"), ("f4", "Traffic"), ("f5", "Runs"), ("f6", "Log"))
_STATES = {
    "stopped": ("○ no server", MUTED),
    "connecting": ("◌ connecting", WARN),
    "starting": ("◌ starting", WARN),
    "stopping": ("◌ stopping", WARN),
    "ready": ("● ready", GOOD),
    "lost": ("✗ lost", BAD),
    "failed": ("✗ failed", BAD),
}


def actions_of(screen: Screen[Any]) -> list[tuple[Binding, DOMNode, list[str]]]:
    """Our own actions on a screen, which are those with a tooltip, each with its keys."""
    found: dict[str, tuple[Binding, DOMNode, list[str]]] = {}
    for node in (screen, screen.app) if not screen.is_modal else (screen,):
        for key, binding in node._bindings:
            if binding.tooltip:
                found.setdefault(binding.action, (binding, node, []))[2].append(key)
    return list(found.values())


def key_name(key: str) -> str:
    names = {"escape": "esc", "slash": "/", "left": "←", "right": "→", "delete": "del"}
    return names.get(key) or (key.upper() if key[0] == "f" and key[1:].isdigit() else key.replace("ctrl+", "^"))


class TopBar(Words):
    ALLOW_SELECT = False

    def __init__(self, link: ServerLink, place: str) -> None:
        super().__init__()
        self._link, self._place = link, place

    def on_mount(self) -> None:
        self._link.changed.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        link, width = self._link, self.size.width
        server = link.server
        state, style = _STATES[link.state]
        name = link.name if link.launch or not server else server.model.rpartition("/")[2]
        parts = [plain(state, f"bold {style}")]
        if server and link.state == "ready":
            tone = GOOD if server.proof.strict == "enforced" else WARN
            proof = plain("testing strict…", MUTED) if link.proving else plain(server.proof.summary, tone)
            parts.append(clickable(proof, "screen.about_server"))
        parts.append(plain(name, "bold"))
        if server:
            parts += [
                plain(f"vLLM {server.version or 'n/a'}", MUTED),
                plain(server.client.url.partition("://")[2], MUTED),
            ]
        status = fitting(parts, width, " · ")
        tabs = Content("  ").join(
            clickable(
                Content.assemble(
                    (f"{key.upper()} ", MUTED), (title, f"bold reverse {ACCENT}" if title == self._place else "")
                ),
                f"app.switch_mode('{title.lower()}')",
            )
            for key, title in PLACES
        )
        brand = plain("strictui  ", f"bold {ACCENT}")
        room = width - brand.cell_length - tabs.cell_length
        if self.size.height > 1:
            return Content.assemble(brand, " " * room, tabs, "\n", status) if room >= 0 else status
        status = fitting(parts, room - 2, " · ")
        return (
            Content.assemble(brand, status, " " * (room - status.cell_length), tabs)
            if room > 12
            else fitting(parts, width, " · ")
        )


class KeyBar(Words):
    """The keys that apply now, as many as fit. Help always does, and lists the rest."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        def key(binding: Binding, node: DOMNode) -> Content:
            text = Content.assemble((key_name(binding.key), f"bold {ACCENT}"), f" {binding.description}")
            return clickable(text, f"{'app' if node is self.app else 'screen'}.{binding.action}")

        live = {active.binding.action for active in self.screen.active_bindings.values()}
        actions = [(b, node) for b, node, _ in actions_of(self.screen) if b.show and b.action in live]
        last = Content("  ").join(key(*each) for each in actions if each[0].action == "help")
        room = self.size.width - last.cell_length
        keys = fitting((key(*each) for each in actions if each[0].action != "help"), room - 2)
        return Content.assemble(keys, " " * (room - keys.cell_length), last)
