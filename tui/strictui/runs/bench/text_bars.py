"""A lane's outcomes as a bar of characters, whose parts can be told apart without colour."""

from strictui.runs.bench.case_groups import CaseGroup, Counted

BAR_KEYS: dict[Counted, str] = {
    "right": "█",
    "unchecked": "▒",
    "refused": "░",
    "silently_wrong": "!",
    "declined": "-",
    "no_call": "·",
    "cut_in_thought": "~",
    "error": "×",
}


def text_bar(groups: list[CaseGroup], width: int) -> str:
    """Every group with a case gets a cell, however small its share. The largest makes up the difference."""
    shown = [group for group in groups if group.numbers]
    total = sum(len(group.numbers) for group in shown)
    cells = [max(1, round(width * len(group.numbers) / total)) for group in shown]
    if cells:
        cells[cells.index(max(cells))] += width - sum(cells)
    return "".join(BAR_KEYS[group.counted] * size for group, size in zip(shown, cells, strict=True))
