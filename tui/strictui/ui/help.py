"""What ? says of a screen, its More menu, and what F12 says of the server in use."""

from typing import Any

from rich.table import Table
from rich.text import Text
from textual.content import Content
from textual.screen import Screen

from strictui.api.http import ProbeStatus
from strictui.engine.profiles.profile import flag_text
from strictui.session.server import WITHOUT_PROBE
from strictui.session.session import Session
from strictui.ui.keys import ScreenAction, screen_actions
from strictui.ui.text import MUTED, WARN, lines, plain
from strictui.ui.widgets.dialogs import Choose, Viewer

_ON_EVERY_SCREEN = ("meters", "about_server", "more", "help", "command_palette", "quit")
_MOVING_KEYS = {"enter", "esc", "↑", "↓", "←", "→", "⇧←", "⇧→", "PgUp", "PgDn", "[", "]"}


def keys_help(screen: Screen[Any], about: str) -> Viewer:
    """A dialog that lists a screen's keys, its own first, under what the screen says about itself."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    own_first = sorted(screen_actions(screen), key=lambda entry: entry.binding.action in _ON_EVERY_SCREEN)
    for entry in own_first:
        table.add_row(Text(" ".join(entry.keys) or "under ."), Text(entry.binding.tooltip))
    table.add_row(Text("tab"), Text("Move between the panels"))
    if about:
        return Viewer("Help", plain(about + "\n"), table)
    return Viewer("Help", table)


def more_menu(screen: Screen[Any]) -> Choose[ScreenAction]:
    """A dialog of the actions that apply now: those with no key, then the rest, since a narrow key bar drops some."""
    entries = [entry for entry in screen_actions(screen) if entry.applies and _belongs_under_more(entry)]
    entries.sort(key=lambda entry: (bool(entry.keys), entry.binding.action in _ON_EVERY_SCREEN))
    width = max(len(entry.binding.description) for entry in entries)
    options = []
    for entry in entries:
        key = entry.keys[0] if entry.keys else ""
        options.append((f"{entry.binding.description:<{width}}  {key:<5} {entry.binding.tooltip}", entry))
    menu = Choose("More", options)
    menu.add_class("-menu")
    return menu


def _belongs_under_more(entry: ScreenAction) -> bool:
    name = entry.binding.action
    return name != "more" and not name.startswith("switch_mode") and not _MOVING_KEYS.intersection(entry.keys)


def server_help(session: Session) -> Viewer:
    """A dialog that says whether strict is enforced on the server in use, why, and how that server is set up."""
    server = session.server
    if server is None:
        return Viewer("This server", plain("No server is ready. Start one with F2."))
    proof = server.proof
    for_others = proof.summary if proof.policy else f"strict is {proof.strict.replace('_', ' ')}"
    parts = [
        plain(f"{server.model} at {server.client.url}, vLLM {server.version or 'n/a'}", "bold"),
        plain(f"\nFor other clients, {for_others}: {proof.reason}."),
        plain(f"In the strict lane, it is {proof.strict_lane.replace('_', ' ')}.\n"),
    ]
    if server.probe is None:
        parts.append(plain(WITHOUT_PROBE, WARN))
    else:
        parts += _probe_lines(server.probe)
    parts += [plain(f"⚠ {warning}", WARN) for warning in server.warnings]
    if session.launch:
        parts += [plain(f"⚠ {concern.message}", WARN) for concern in session.launch.warnings]
    return Viewer("This server", lines(parts))


def _probe_lines(probe: ProbeStatus) -> list[Content]:
    """The lines that say what the probe cannot measure, and which flags it found."""
    unavailable = [plain(f"{hook}: n/a, because {why}", WARN) for hook, why in probe.unavailable.items()]
    flags = [plain(f"{name}: {flag_text(value)}", MUTED) for name, value in probe.flags.items() if value != ""]
    return unavailable + flags
