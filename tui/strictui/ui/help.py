"""What F1 says of a screen, and F12 of the server in use."""

from typing import Any

from rich.table import Table
from rich.text import Text
from textual.screen import Screen

from strictui.engine.profile import flag_text
from strictui.session.server import WITHOUT_PROBE
from strictui.session.session import Session
from strictui.ui.keys import offers
from strictui.ui.text import MUTED, WARN, lines, plain
from strictui.ui.widgets.dialogs import Viewer

_ON_EVERY_SCREEN = ("about_server", "help", "command_palette", "quit")


def keys_help(screen: Screen[Any], about: str) -> Viewer:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    own_first = sorted(offers(screen), key=lambda each: each.binding.action in _ON_EVERY_SCREEN)
    for keys, text in [
        *((" ".join(each.keys), each.binding.tooltip) for each in own_first),
        ("tab", "Move between the panels"),
    ]:
        table.add_row(Text(keys), Text(text))
    return Viewer("Help", *([plain(about + "\n")] if about else []), table)


def server_help(session: Session) -> Viewer:
    server = session.server
    if server is None:
        return Viewer("This server", plain("No server is ready. Start one with F2."))
    proof = server.proof
    parts = [
        plain(f"{server.model} at {server.client.url}, vLLM {server.version or 'n/a'}", "bold"),
        plain(f"\nFor other clients, strict is {proof.strict.replace('_', ' ')}: {proof.reason}."),
        plain(f"In the strict lane, it is {proof.strict_lane.replace('_', ' ')}.\n"),
    ]
    if server.probe is None:
        parts.append(plain(WITHOUT_PROBE, WARN))
    else:
        parts += [plain(f"{hook}: n/a, because {why}", WARN) for hook, why in server.probe.unavailable.items()]
        parts += [
            plain(f"{name}: {flag_text(value)}", MUTED) for name, value in server.probe.flags.items() if value != ""
        ]
    parts += [plain(f"⚠ {concern.message}", WARN) for concern in (session.launch.warnings if session.launch else [])]
    return Viewer("This server", lines(parts))
