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
BAR = 18


def _cell(text: str) -> Text:
    shown = Text(printable(text))
    shown.highlight_regex("▇+", ACCENT)
    return shown


def drawn(sections: Iterable[Section]) -> Group:
    parts: list[RenderableType] = []
    for section in sections:
        parts.append(Text(printable(section.title), "bold underline"))
        if section.rows:
            table = Table(box=None, pad_edge=False, padding=(0, 1))
            for heading in section.headings:
                table.add_column(Text(printable(heading)), overflow="fold")
            for row in section.rows[:MAX_ROWS]:
                table.add_row(*map(_cell, row))
            parts.append(table)
        more = f" {len(section.rows) - MAX_ROWS:,} more rows are in the export." * (len(section.rows) > MAX_ROWS)
        parts.append(Text(printable(section.note + more) + "\n" * bool(section.note), "italic"))
    return Group(*parts)


def bars(lanes: Lanes) -> Section:
    def bar(share: float | None) -> str:
        filled = round((share or 0) * BAR)
        return "n/a" if share is None else f"{'▇' * filled}{'·' * (BAR - filled)} {percent(share):>4}"

    rows = [[name, bar(scores.schema_accuracy), bar(scores.task_accuracy)] for name, scores in lanes.items()]
    return Section("Shape and values", ["lane", "valid shape", "right values"], rows)
