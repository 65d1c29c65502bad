"""A lane's outcomes as a bar of characters, whose parts can be told apart without colour."""

from dataclasses import dataclass

from strictui.runs.bench.case_groups import Bar, CaseGroup, Counted

_GAP = 2  # cells between two columns
_LEAST_BAR_WIDTH = 10
_MOST_BAR_WIDTH = 50
BAR_KEYS: dict[Counted, str] = {
    "right": "█",
    "valid": "▒",
    "changed": "≠",
    "silently_wrong": "!",
    "invalid": "░",
    "declined": "-",
    "no_call": "·",
    "failed": "×",
    "not_run": "?",
}


def text_bar(groups: list[CaseGroup], width: int) -> str:
    """Every group with a case gets a cell, however small its share. The largest ones make up the difference."""
    shown = [group for group in groups if group.numbers]
    total = sum(len(group.numbers) for group in shown)
    cells = [max(1, round(width * len(group.numbers) / total)) for group in shown]
    while cells and (excess := sum(cells) - width):
        cells[cells.index(max(cells))] -= 1 if excess > 0 else excess
    return "".join(BAR_KEYS[group.counted] * size for group, size in zip(shown, cells, strict=True))


@dataclass(frozen=True)
class BarLayout:
    """How some bars and their columns of counts share a line."""

    bar_width: int
    heading_lines: list[list[str]]  # each has a text for each column of counts


def bar_layout(bars: list[Bar], width: int) -> BarLayout:
    """A heading is a part's character and its words. They take more lines where one leaves the bars too little room."""
    whole, starts, ends = [], [], []
    for group in bars[0].groups:
        key = BAR_KEYS[group.counted]
        start, _, end = group.words.rpartition(" ")
        whole.append(f"{key} {group.words}")
        starts.append(f"{key} {start}".strip())
        ends.append(end)
    for lines in ([whole], [starts, ends]):
        columns = [max(map(len, headings)) for headings in zip(*lines, strict=True)]
        room = width - max(len(bar.label) for bar in bars) - sum(columns) - _GAP * (len(columns) + 1)
        if room >= _LEAST_BAR_WIDTH:
            break
    return BarLayout(max(len(whole), min(room, _MOST_BAR_WIDTH)), lines)
