"""Printing, for people and for programs."""

from __future__ import annotations

import itertools
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click
from rich.cells import cell_len, chop_cells

from strictui.util.jsondata import dumps
from strictui.util.tables import Report, Section
from strictui.util.text import one_line, printable

PROSE_WIDTH = 100  # a longer line of sentences is hard to read
_NARROWEST_COLUMN = 24  # that is worth wrapping text into


def say(text: str = "") -> None:
    """Prints a command's answer, with nothing in it that a terminal would obey."""
    click.echo(printable(text))


def tell(text: str) -> None:
    """Prints progress or a warning, which stay out of standard output."""
    click.echo(printable(text), err=True)


def print_json(document: Any) -> None:
    click.echo(dumps(document, ascii_only=True))


def terminal_width() -> int | None:
    """None where the output goes to a pipe or a file, and COLUMNS does not say."""
    return shutil.get_terminal_size((0, 0)).columns or None


def padded(text: str, width: int) -> str:
    """`text` filled with spaces to `width` cells. A Chinese character takes two."""
    return text + " " * (width - cell_len(text))


def wrapped(text: str, width: int) -> list[str]:
    """`text` as printable lines of at most `width` cells, broken between words where it can be."""
    lines = [""]
    for word in printable(text).replace("\n", " ").replace("\t", " ").split(" "):
        if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += f" {word}"
        elif word:
            lines += chop_cells(word, max(width, 2))
    return lines[1:] or [""]


def hanging(label: str, text: str, width: int) -> list[str]:
    """`text` wrapped to the right of `label`, or below it where that would leave too little room."""
    indent = cell_len(label)
    if width - indent < _NARROWEST_COLUMN and indent + cell_len(text) > width:
        return [label.rstrip(), *(f"    {line}" for line in wrapped(text, width - 4))]
    first, *others = wrapped(text, width - indent)
    return [(label + first).rstrip(), *(" " * indent + line for line in others)]


def table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows with their columns aligned."""
    cells = [[printable(one_line(cell, 400)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(padded, row, widths)).rstrip() for row in cells]


def say_table(rows: Sequence[Sequence[str]]) -> None:
    for line in table_lines(rows):
        say(line)


def _fitted_table(rows: list[list[str]], width: int | None) -> list[str]:
    """A table that is too wide has its last column wrapped or, failing that, its first ones set above the others."""
    lines = table_lines(rows)
    if width is None or max(map(cell_len, lines)) <= width or len(rows[0]) < 2:
        return lines
    starts = table_lines([row[:-1] for row in rows])
    indent = max(map(cell_len, starts)) + 2
    if width - indent >= _NARROWEST_COLUMN:
        pairs = zip(starts, rows, strict=True)
        return [line for start, row in pairs for line in hanging(padded(start, indent), row[-1], width)]
    lines = _with_columns_above(rows, 1)
    if max(map(cell_len, lines)) > width and len(rows[0]) > 2:
        return _with_columns_above(rows, 2)
    return lines


def _with_columns_above(rows: list[list[str]], moved: int) -> list[str]:
    """A table whose first `moved` columns stand on a line above the rows that share them, with no heading."""
    names = [one_line(" · ".join(filter(None, row[:moved])), 400) for row in rows]
    lines = []
    above = names[0]
    for name, rest in zip(names, table_lines([row[moved:] for row in rows]), strict=True):
        if name and name != above:
            lines.append(name)
        above = name
        if rest:
            lines.append(f"  {rest}")
    return lines


def section_lines(section: Section) -> list[str]:
    """A section's title, table and note, and a blank line after them."""
    width = terminal_width()
    lines = [section.title]
    if section.rows:
        lines += _fitted_table([section.headings, *section.rows], width)
    if section.note:
        lines += wrapped(section.note, min(width or PROSE_WIDTH, PROSE_WIDTH))
    return [*lines, ""]


def say_sections(sections: Iterable[Section]) -> None:
    for section in sections:
        for line in section_lines(section):
            say(line)


def show_report(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report.data.to_json())
    else:
        say_sections(report.sections)


def print_pieces(pieces: Iterable[str]) -> None:
    """Prints a document that comes a piece at a time. Its format has already made its text safe."""
    sys.stdout.writelines(pieces)
    sys.stdout.flush()


@contextmanager
def progress_bar(name: str, total: int, time_left: Callable[[], str] | None = None) -> Iterator[Callable[[], None]]:
    """Gives the function that counts one step. Without a terminal, it prints a line at each tenth."""

    def note() -> str:
        return time_left() if time_left else ""

    with click.progressbar(
        range(total),
        label=printable(name),
        file=sys.stderr,
        show_pos=True,
        width=20,
        show_eta=time_left is None,
        item_show_func=lambda _: note() or None,
    ) as bar:
        steps = itertools.count(1)

        def step() -> None:
            bar.update(1)
            done = next(steps)
            if not sys.stderr.isatty() and done * 10 // total > (done - 1) * 10 // total:
                tell(f"  {done}/{total}  {note()}".rstrip())

        yield step
