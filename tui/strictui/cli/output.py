"""Printing, for people and for programs."""

from __future__ import annotations

import itertools
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from strictui.util.jsondata import dumps
from strictui.util.text import printable

if TYPE_CHECKING:
    from strictui.report.document import Block, Report


def say(text: str = "") -> None:
    """Prints a command's answer, with nothing in it that a terminal would obey."""
    click.echo(printable(text))


def tell(text: str) -> None:
    """Prints progress or a warning, which stay out of standard output."""
    click.echo(printable(text), err=True)


def print_json(document: Any) -> None:
    click.echo(dumps(document, ascii_only=True))


def say_blocks(blocks: Iterable[Block], *, wraps: bool = True) -> int:
    """Prints part of a report, and gives how many lines it took. In a pipe none is wrapped, unless COLUMNS is set.

    A list of names that are meant to be copied is printed without `wraps`.
    """
    from strictui.report.terminal import plain_lines  # it brings Rich's tables, which most commands do without

    columns = shutil.get_terminal_size((0, 0)).columns
    lines = plain_lines(blocks, columns if wraps and columns else None)
    click.echo("".join(f"{line}\n" for line in lines), nl=False)
    return len(lines)


def show_report(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report.data.to_json())
    else:
        say_blocks(report.blocks)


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
