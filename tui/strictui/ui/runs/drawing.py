"""A report's tables and bars, for the screen."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from strictui.runs.bench.report import Lanes
from strictui.ui.text import ACCENT
from strictui.util.tables import Section
from strictui.util.text import percent, printable

MAX_ROWS = 500
BAR_WIDTH = 18


def draw_sections(sections: Iterable[Section]) -> Group:
    """A report's sections, each as a title, a table and a note."""
    parts: list[RenderableType] = []
    for section in sections:
        parts.append(Text(printable(section.title), "bold underline"))
        if section.rows:
            parts.append(_table(section))
        parts.append(_note(section))
    return Group(*parts)


def _table(section: Section) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1))
    for heading in section.headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in section.rows[:MAX_ROWS]:
        table.add_row(*map(_cell, row))
    return table


def _cell(text: str) -> Text:
    shown = Text(printable(text))
    shown.highlight_regex("▇+", ACCENT)
    return shown


def _note(section: Section) -> Text:
    """The text under a section's table. An empty one is the blank line before the next section."""
    note = section.note
    if len(section.rows) > MAX_ROWS:
        note += f" {len(section.rows) - MAX_ROWS:,} more rows are in the export."
    if section.note:
        note += "\n"
    return Text(printable(note), "italic")


def accuracy_bars(lanes: Lanes) -> Section:
    """A section with two bars for each lane: how often its shape was valid, and how often its values were right."""
    rows = [[name, _bar(scores.schema_accuracy), _bar(scores.task_accuracy)] for name, scores in lanes.items()]
    return Section("Shape and values", ["lane", "valid shape", "right values"], rows)


def _bar(share: float | None) -> str:
    if share is None:
        return "n/a"
    filled = round(share * BAR_WIDTH)
    return f"{'▇' * filled}{'·' * (BAR_WIDTH - filled)} {percent(share):>4}"
