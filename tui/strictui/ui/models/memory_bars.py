"""Bars of what a profile needs against the memory that is there. Each part has a glyph of its own."""

import math

from textual.content import Content

from strictui.engine.fit.verdict import MemoryUse, needed_gb
from strictui.engine.hardware import in_gb
from strictui.ui.text import BAD, GOOD, MUTED, lines, plain

_TAKEN = "░"
_NEEDED = "▇"
_FREE = "·"
_TOO_MUCH = "▶"
LEGEND = f"{_TAKEN} taken  {_NEEDED} needed  {_FREE} free  {_TOO_MUCH} too much"

Part = tuple[str, str]  # some text, and its style


def bar(use: MemoryUse, width: int) -> list[Part]:
    """A bar as long as the whole memory. Where a figure is not known, it says so and draws nothing."""
    if not use.total or use.available is None or use.needed is None:
        return [("n/a".ljust(width), MUTED)]
    taken = round((use.total - use.available) / use.total * width)
    if use.needed:
        taken = min(taken, width - 1)  # the need always shows
    room = width - taken
    if use.needed > use.available:
        return [(_TAKEN * taken, MUTED), (_NEEDED * (room - 1) + _TOO_MUCH, BAD)]
    needed = min(room, math.ceil(use.needed / use.total * width))
    return [(_TAKEN * taken, MUTED), (_NEEDED * needed, GOOD), (_FREE * (room - needed), MUTED)]


def tightest(uses: list[MemoryUse]) -> MemoryUse:
    """Of the places that a launch would use, the one that decides whether it fits: the fullest, or an unknown one."""
    used = [use for use in uses if use.is_used]
    return min(used, key=lambda use: -1 if use.available is None else use.available)


def memory_text(uses: list[MemoryUse], width: int) -> Content:
    """A line for each place, with its bar and its figures."""
    figures = [_figures(use) for use in uses]
    name_width = max(len(use.place) for use in uses)
    bar_width = max(4, width - name_width - max(map(len, figures)) - 2)
    shown = []
    for use, words in zip(uses, figures, strict=True):
        name = plain(f"{use.place:<{name_width}} ", "bold" if use.is_used else MUTED)
        shown.append(Content.assemble(name, *bar(use, bar_width), plain(f" {words}", "" if use.is_used else MUTED)))
    return lines(shown)


def _figures(use: MemoryUse) -> str:
    free = "free n/a"
    if use.available is not None and use.total:
        free = f"{in_gb(use.available).removesuffix(' GB')} of {in_gb(use.total)} free"
    if not use.is_used:
        return free
    if use.needed is None:
        return f"{free}, needs ?"
    return f"{free}, needs {needed_gb(use.needed)}"
