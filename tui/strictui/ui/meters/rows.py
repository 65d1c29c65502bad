"""Rows of styled text. They are plain lists, which cost far less to build and compare than Textual's Content."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from strictui.ui.text import BAD, GOOD, MUTED, WARN, chopped
from strictui.util.text import one_line, printable

StyledSpan = tuple[str, str]  # a text and its style
MeterRow = list[StyledSpan]

FAINT = "$foreground 35%"
SPACE: StyledSpan = (" ", "")
GAP: StyledSpan = ("  ", "")
DOT: StyledSpan = (" · ", MUTED)
_LEAST_BAR = 3  # cells


class Thresholds(NamedTuple):
    """The values from which a figure is yellow and red."""

    high: float
    critical: float

    def style(self, value: float) -> str:
        if value >= self.critical:
            return BAD
        return WARN if value >= self.high else GOOD


def figure(value: str, name: str = "", unit: str = "", style: str = "") -> MeterRow:
    """A value in bold, between its name and its unit."""
    row = [(value, f"bold {style}".rstrip())]
    if name:
        row.insert(0, (f"{name} ", MUTED))
    if unit:
        row.append((unit, MUTED))
    return row


def judged(text: str, value: float | None, thresholds: Thresholds, name: str = "", unit: str = "") -> MeterRow:
    """A figure that is coloured once it is high, and has a warning sign once it is critical."""
    if value is None or value < thresholds.high:
        return figure(text, name, unit)
    sign = "⚠ " if value >= thresholds.critical else ""
    return figure(sign + text, name, unit, thresholds.style(value))


def number(value: float | None, unit: str = "") -> str:
    return "n/a" if value is None else f"{value:.0f}{unit}"


def words(text: str, style: str = MUTED) -> MeterRow:
    """Text that may come from a server, made safe."""
    return [(printable(one_line(text)), style)] if text else []


def width_of(row: MeterRow) -> int:
    return sum([cell_len(text) for text, _ in row])


def padded(row: MeterRow, width: int, fill: StyledSpan = SPACE) -> MeterRow:
    glyph, style = fill
    room = width - width_of(row)
    return [*row, (glyph * room, style)] if room > 0 else row


def joined(parts: Iterable[MeterRow], gap: StyledSpan = GAP) -> MeterRow:
    row: MeterRow = []
    for part in filter(None, parts):
        row += [gap, *part] if row else part
    return row


def split_to_fit(parts: Iterable[MeterRow], width: int, gap: StyledSpan = GAP) -> tuple[MeterRow, list[MeterRow]]:
    """A row of as many whole parts as fit, and the parts that are left over."""
    kept = []
    left_over = []
    room = width + len(gap[0])  # the first part needs no gap
    for part in filter(None, parts):
        needed = width_of(part) + len(gap[0])
        if needed <= room:
            kept.append(part)
            room -= needed
        else:
            left_over.append(part)
    return joined(kept, gap), left_over


def flowed(parts: Iterable[MeterRow], width: int, gap: StyledSpan = GAP) -> list[MeterRow]:
    """Rows that hold the parts whole and in order. A part that is wider than a row is left out."""
    rows: list[MeterRow] = []
    for part in parts:
        if not 0 < width_of(part) <= width:
            continue
        if rows and width_of(longer := [*rows[-1], gap, *part]) <= width:
            rows[-1] = longer
        else:
            rows.append(part)
    return rows


def wrapped(message: MeterRow | None, width: int, most_rows: int) -> list[MeterRow]:
    """A message of one style, broken between its words. It ends in an ellipsis if it needs more rows."""
    if not message:
        return []
    text, style = message[0]
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(longer := f"{lines[-1]} {word}") <= width:
            lines[-1] = longer
        else:
            lines += chopped(word, width)
    if len(lines) > most_rows:
        rest = " ".join(lines[most_rows - 1 :])
        lines[most_rows - 1 :] = [set_cell_size(rest, width - 1).rstrip() + "…"]
    return [[(line, style)] for line in lines]


def shared_out(amounts: Sequence[float], total: float, cells: int) -> list[int]:
    """The cells that each amount takes of a bar that is full at `total`. Any amount above zero takes at least one."""
    lengths = [max(1, int(min(1, amount / total) * cells + 1e-9)) if amount > 0 else 0 for amount in amounts]
    while sum(lengths) > cells:
        lengths[lengths.index(max(lengths))] -= 1
    return lengths


def gauge(
    name: str, parts: Sequence[tuple[float, StyledSpan]], total: float | None, value: MeterRow, width: int
) -> MeterRow:
    """A name, a bar of some parts of `total`, and a value. Where room is short the name goes first, then the bar."""
    label = [(f"{name} ", MUTED)] if name else []
    cells = width - width_of(value) - 1
    if total is None or total <= 0 or cells < _LEAST_BAR:
        return split_to_fit([[*label, *value]], width)[0]
    if cells - width_of(label) < 2 * _LEAST_BAR:
        label = []
    cells -= width_of(label)
    lengths = shared_out([amount for amount, _ in parts], total, cells)
    bar = [(glyph * length, style) for (_, (glyph, style)), length in zip(parts, lengths, strict=True) if length]
    return [*label, *padded(bar, cells, ("·", FAINT)), SPACE, *value]
