"""Styled text. All that comes from a user, model, server or log passes through here, and stays text."""

from collections.abc import Iterable

from rich.cells import chop_cells
from rich.text import Text
from textual.content import Content
from textual.style import Style

from strictui.model.result import WORDS, Word
from strictui.report.words import Line, Tone, verdict
from strictui.util.text import one_line, printable

GOOD = "$text-success"
BAD = "$text-error"
WARN = "$text-warning"
MUTED = "$foreground 70%"
ACCENT = "$text-primary"
SEVERITY = {"error": BAD, "consent": WARN, "warning": WARN, "note": MUTED}
TONE: dict[Tone, str] = {
    "bad": BAD,
    "warning": WARN,
    "unknown": "",
    "good": GOOD,
    "plain": "",
    "note": MUTED,
    "accent": ACCENT,
}
WORD_STYLES: dict[Word, str] = {word: TONE[verdict(word).tone] for word in WORDS}
_CODES_SHOWN = ("forced", "steered", "unexplained", "repaired")  # other findings show only their message
MAX_SHOWN = 20_000  # characters of one text


def plain(text: str, style: str = "") -> Content:
    """Text in one style. It is never read as markup, and holds nothing that a terminal would obey."""
    if len(text) > MAX_SHOWN:
        text = f"{text[:MAX_SHOWN]}… ({len(text) - MAX_SHOWN:,} more characters)"
    return Content.styled(printable(text).replace("\t", "    "), style)


def painted(line: Line, style: str = "") -> Content:
    """A line of the report layer, in the colour of its tone and with `style`."""
    colour = TONE[line.tone]
    mark = f"{line.mark} " if line.mark else ""
    text = f"{line.code}: {line.text}" if line.code in _CODES_SHOWN else line.text
    if not line.place:
        return plain(mark + text, f"{style} {colour}")
    return Content.assemble(
        plain(mark, colour), plain(f"{line.place} ", f"bold {colour or ACCENT}"), plain(text, colour)
    )


def lines(parts: Iterable[Content]) -> Content:
    """The parts, one under another."""
    return Content("\n").join(parts)


def within(content: Content, width: int) -> Content:
    """The content, cut with an ellipsis to `width` cells, of which a Chinese character takes two."""
    return content.truncate(max(0, width), ellipsis=True)


def chopped(line: str, width: int) -> list[str]:
    """A line as rows of at most `width` cells. It ignores words, since breaking between them would be slow."""
    width = max(2, width)  # room for the widest character
    if line.isascii():
        return [line[start : start + width] for start in range(0, len(line), width)]
    return chop_cells(line, width)


def cell(text: str, style: str = "", *, right: bool = False) -> Text:
    """One line of text as a cell for a DataTable, which would parse a string as markup."""
    line = printable(one_line(text))
    return Text(line, style, justify="right" if right else None, overflow="ellipsis", no_wrap=True)


def clickable(content: Content, action: str) -> Content:
    """The content, made to run an action when it is clicked."""
    return content.stylize(Style.from_meta({"@click": action}))


def tabs(names: Iterable[str], current: int) -> list[Content]:
    """A tab for each view of a screen. A click on one runs the screen's `view` action."""
    shown = []
    for index, name in enumerate(names):
        style = f"bold reverse {ACCENT}" if index == current else ""
        shown.append(clickable(plain(f" {name} ", style), f"screen.view({index})"))
    return shown


def fitting(parts: Iterable[Content], width: int, gap: str = "  ") -> Content:
    """One line of as many whole parts as fit, in order, so that a figure is never cut in two.

    Only a first part that is too wide by itself is cut.
    """
    kept: list[Content] = []
    room = width + len(gap)  # the first part needs no gap
    for part in parts:
        if not part:
            continue
        needed = part.cell_length + len(gap)
        if needed <= room:
            kept.append(part)
            room -= needed
        elif not kept:
            return within(part, width)
    return Content(gap).join(kept)
