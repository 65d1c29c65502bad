"""What several of the demo's slides share: the request, the caption, and the colours of a tone."""

from textual.widgets import Static

from strictui.model.case import Case
from strictui.report.words import Line
from strictui.ui.text import ACCENT, MUTED, lines, painted, plain
from strictui.util.text import count, one_line

_SPEAKERS = {"user": "You", "tool": "Tool", "assistant": "Model", "system": "System"}
_LONGEST_REQUEST = 600  # characters


def speaker(case: Case) -> str:
    """Who sent a case's last message, and how much came before it."""
    earlier = case.messages[:-1]
    last = case.last_message
    name = _SPEAKERS.get(last.role, one_line(last.role, 20))
    history = sum(message.role != "system" for message in earlier)
    return f"{name}, after {count(history, 'earlier message')}" if history else name


def request_text(case: Case) -> str:
    return one_line(case.last_message.text, _LONGEST_REQUEST) or "(no text)"


def request_line(case: Case) -> Static:
    line = plain(f"{speaker(case)}  ", f"bold {ACCENT}") + plain(request_text(case), "bold")
    return Static(line, classes="request")


def caption(summary: Line, *more: str) -> Static:
    """The sentence at the foot of a slide. One that passes no verdict has no mark."""
    shown = [painted(Line(summary.text) if summary.tone == "unknown" else summary, "bold")]
    shown += [plain(text, MUTED) for text in more if text]
    return Static(lines(shown), classes="caption")
