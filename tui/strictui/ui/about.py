"""What is known of the server in use, and how."""

from textual.content import Content

from strictui.engine.profile import flag_text
from strictui.runtime.server import WITHOUT_PROBE
from strictui.ui.link import ServerLink
from strictui.ui.text import MUTED, WARN, lines, plain


def about_server(link: ServerLink) -> Content:
    server = link.server
    if server is None:
        return plain("No server is ready. Start one with F2.")
    proof = server.proof
    parts = [
        plain(f"{server.model} at {server.client.url}, vLLM {server.version or 'n/a'}", "bold"),
        plain(f"\nFor other clients, strict is {proof.strict.replace('_', ' ')}: {proof.reason}."),
        plain(f"In the strict lane, it is {proof.strict_lane.replace('_', ' ')}.\n"),
    ]
    if server.probe is None:
        parts.append(plain(WITHOUT_PROBE, WARN))
    else:
        parts += [plain(f"{hook}: n/a, because {why}", WARN) for hook, why in server.probe["unavailable"].items()]
        parts += [plain(f"{name}: {flag_text(value)}", MUTED) for name, value in server.probe["flags"].items()]
    parts += [plain(f"⚠ {concern.message}", WARN) for concern in (link.launch.warnings if link.launch else [])]
    return lines(parts)
