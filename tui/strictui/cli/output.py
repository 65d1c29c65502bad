"""Printing, for people and for programs."""

import itertools
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from strictui.model.findings import MARKS, Finding
from strictui.model.result import LaneResult
from strictui.util.files import replacing
from strictui.util.jsondata import dumps, label
from strictui.util.tables import Section
from strictui.util.text import one_line, printable

if TYPE_CHECKING:
    from strictui.runs.reports import Report


def say(text: str = "") -> None:
    click.echo(printable(text))


def tell(text: str) -> None:
    """Progress and warnings, which stay out of standard output."""
    click.echo(printable(text), err=True)


def print_json(document: Any) -> None:
    click.echo(dumps(document, ascii_only=True))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len

    cells = [[printable(one_line(cell, 400)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip())


def say_sections(sections: Iterable[Section]) -> None:
    for section in sections:
        say(section.title)
        if section.rows:
            say_table([section.headings, *section.rows])
        say(textwrap.fill(section.note, 100) + "\n" * bool(section.note))


def show_report(report: "Report", as_json: bool) -> None:
    if as_json:
        print_json(report.data.to_json())
    else:
        say_sections(report.sections)


def write_pieces(pieces: Iterable[str], output: Path | None) -> None:
    """An export, whose format has already made its text safe."""
    with replacing(output) if output else nullcontext(sys.stdout) as file:
        file.writelines(pieces)
        file.flush()


@contextmanager
def progress_bar(name: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives the function that counts one step. Without a terminal, it prints a line at each tenth."""
    with click.progressbar(length=total, label=printable(name), file=sys.stderr, show_pos=True, width=20) as bar:
        steps = itertools.count(1)

        def step() -> None:
            bar.update(1)
            done = next(steps)
            if not sys.stderr.isatty() and done * 10 // total > (done - 1) * 10 // total:
                tell(f"  {done}/{total}")

        yield step


def finding_line(finding: Finding) -> str:
    place = f"{label(finding.path)}: " if finding.path else ""
    return f"{MARKS[finding.severity]} {place}{finding.message} [{finding.code}]"


def say_lane(result: LaneResult, first_lane: str, heading: str = "") -> None:
    say(f"{result.label}{heading}: {result.verdict}  {result.value_verdict}".rstrip() + f"  ({result.cost})")
    lines = [f"(reasoning: {len(result.reasoning):,} characters)"] if result.reasoning else []
    lines += [f"{step.name}: {one_line(step.text, 400)}" for step in result.steps]
    lines += result.text.strip().splitlines()
    for index, call in enumerate(result.calls):
        lines.append(f"{call.name} {one_line(call.arguments, 2000)}")
        lines += [f"  {finding_line(finding)}" for finding in result.findings_of(index)]
    lines += [finding_line(finding) for finding in result.findings_of(None)]
    lines += [f"! {result.error}"] if result.error else []
    lines += [f"· {caveat}" for caveat in result.all_caveats]
    if result.is_compared:
        lines.append(f"changed from {first_lane}: {'; '.join(map(str, result.known_changes)) or 'nothing'}")
    for line in lines:
        say(f"  {line}")
