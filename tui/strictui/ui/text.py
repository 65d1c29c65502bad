"""Styled text. All that comes from a user, model, server or log passes through here, and stays text."""

from collections.abc import Iterable

from rich.cells import chop_cells
from rich.text import Text
from textual.content import Content
from textual.style import Style

from strictui.util.text import one_line, printable

GOOD, BAD, WARN, MUTED, ACCENT = "$text-success", "$text-error", "$text-warning", "$foreground 70%", "$text-primary"
SEVERITY = {"error": BAD, "consent": WARN, "warning": WARN, "note": MUTED}
OUTCOME = {"valid": GOOD, "invalid": BAD, "no_call": MUTED, "error": BAD}
MAX_SHOWN = 20_000


def plain(text: str, style: str = "") -> Content:
    if len(text) > MAX_SHOWN:
        text = f"{text[:MAX_SHOWN]}… ({len(text) - MAX_SHOWN:,} more characters)"
    return Content.styled(printable(text).replace("\t", "    "), style)


def lines(parts: Iterable[Content]) -> Content:
    return Content("\n").join(parts)


def within(content: Content, width: int) -> Content:
    """By cells, of which a Chinese character takes two."""
    return content.truncate(max(0, width), ellipsis=True)


def chopped(line: str, width: int) -> list[str]:
    """Rows of at most `width` cells, with no regard for words, which would be slow."""
    width = max(2, width)
    if line.isascii():
        return [line[start : start + width] for start in range(0, len(line), width)]
    return chop_cells(line, width)


def cell(text: str, style: str = "", *, right: bool = False) -> Text:
    """For a DataTable, which would parse a string as markup."""
    return Text(printable(one_line(text)), style, justify="right" if right else None, overflow="ellipsis", no_wrap=True)


def clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"@click": action}))


def tabs(names: Iterable[str], current: int) -> list[Content]:
    """For a screen whose number keys, and whose `view` action, choose among views."""
    return [
        clickable(plain(f"{n + 1} {name}", f"bold reverse {ACCENT}" if n == current else ""), f"screen.view({n})")
        for n, name in enumerate(names)
    ]


def fitting(parts: Iterable[Content], width: int, gap: str = "  ") -> Content:
    """As many whole parts as fit, in order, so that a figure is never cut in two."""
    kept: list[Content] = []
    room = width + len(gap)
    for part in parts:
        if part and part.cell_length + len(gap) <= room:
            kept.append(part)
            room -= part.cell_length + len(gap)
        elif part and not kept:
            return within(part, width)
    return Content(gap).join(kept)
