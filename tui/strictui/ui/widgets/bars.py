"""The bars above and below every screen."""

from textual.content import Content

from strictui.session.session import Session
from strictui.ui.keys import MAIN_SCREENS, Offer, offers
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, clickable, fitting, plain
from strictui.ui.widgets.words import Words

_STATES = {
    "stopped": ("○ no server", MUTED),
    "connecting": ("◌ connecting", WARN),
    "starting": ("◌ starting", WARN),
    "stopping": ("◌ stopping", WARN),
    "ready": ("● ready", GOOD),
    "lost": ("✗ lost", BAD),
    "failed": ("✗ failed", BAD),
}


class TopBar(Words):
    ALLOW_SELECT = False

    def __init__(self, session: Session, place: str) -> None:
        super().__init__()
        self._session, self._place = session, place

    def on_mount(self) -> None:
        follow(self, self._session.changed, self.refresh)

    def render(self) -> Content:
        session, width = self._session, self.size.width
        server = session.server
        state, style = _STATES[session.state]
        name = session.name if session.launch or not server else server.model.rpartition("/")[2]
        parts = [plain(state, f"bold {style}")]
        if server and session.state == "ready":
            tone = GOOD if server.proof.strict == "enforced" else WARN
            proof = plain("testing strict…", MUTED) if session.proving else plain(server.proof.summary, tone)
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
            for key, title in MAIN_SCREENS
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
        def key(offer: Offer) -> Content:
            text = Content.assemble((offer.keys[0], f"bold {ACCENT}"), f" {offer.binding.description}")
            return clickable(text, f"{'app' if offer.owner is self.app else 'screen'}.{offer.binding.action}")

        # A text box that has the focus takes the letters for itself.
        heard = {active.binding.action for active in self.screen.active_bindings.values()}
        shown = {each.binding.action: each for each in offers(self.screen) if each.binding.show}
        last = key(shown.pop("help"))
        room = self.size.width - last.cell_length
        keys = fitting((key(each) for name, each in shown.items() if name in heard), room - 2)
        return Content.assemble(keys, " " * (room - keys.cell_length), last)
