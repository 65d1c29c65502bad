"""Printing, for people and for programs."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from strictui.core.findings import MARKS, Finding
from strictui.core.jsondata import dumps, label
from strictui.core.result import LaneResult
from strictui.core.text import one_line, printable


def say(text: str = "") -> None:
    click.echo(printable(text))


def tell(text: str) -> None:
    """Progress and warnings, which stay out of standard output."""
    click.echo(printable(text), err=True)


def print_json(document: Any) -> None:
    click.echo(dumps(document, ascii_only=True))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def say_table(rows: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len

    cells = [[printable(one_line(cell, 400)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip())


def finding_line(finding: Finding) -> str:
    place = f"{label(finding.path)}: " if finding.path else ""
    return f"{MARKS[finding.severity]} {place}{finding.message} [{finding.code}]"


def say_lane(result: LaneResult, first_lane: str, heading: str = "") -> None:
    say(f"{result.lane}{heading}: {result.verdict}  {result.value_verdict}".rstrip() + f"  ({result.cost})")
    lines = [f"(reasoning: {len(result.reasoning):,} characters)"] if result.reasoning else []
    lines += [f"{name}: {one_line(text, 400)}" for name, text in result.steps]
    lines += result.text.strip().splitlines()
    for index, call in enumerate(result.calls):
        lines.append(f"{call.name} {one_line(call.arguments, 2000)}")
        lines += [f"  {finding_line(finding)}" for finding in result.findings_of(index)]
    lines += [finding_line(finding) for finding in result.findings_of(None)]
    lines += [f"! {result.error}"] if result.error else []
    lines += [f"· {caveat}" for caveat in result.all_caveats]
    if result.changes is not None:
        lines.append(f"changed from {first_lane}: {'; '.join(map(str, result.changes)) or 'nothing'}")
    for line in lines:
        say(f"  {line}")
