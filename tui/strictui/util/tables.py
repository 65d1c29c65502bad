"""Tables as Markdown, CSV and HTML. Whatever a model or a user wrote stays text in each."""

import csv
import html
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from strictui.util.text import printable

_MARKDOWN = re.compile(r"[\\`*_\[\]|~!#$]|:(?=//)|(?<=www)\.|@")


@dataclass(frozen=True)
class Section:
    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""


def _markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(lambda match: "\\" + match[0], printable(" ".join(text.split())))
    return html.escape(escaped, quote=False)


def markdown(title: str, sections: Iterable[Section]) -> Iterator[str]:
    yield f"# {_markdown(title)}\n"
    for section in sections:
        yield f"\n## {_markdown(section.title)}\n\n"
        if section.rows:
            for row in [section.headings, ["---"] * len(section.headings), *section.rows]:
                yield f"| {' | '.join(map(_markdown, row))} |\n"
        if section.note:
            yield f"\n{_markdown(section.note)}\n"


def csv_line(cells: Iterable[object]) -> str:
    def safe(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        # A spreadsheet would run these as formulas.
        return "'" * (cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))) + printable(cell)

    line = io.StringIO()
    csv.writer(line).writerow(map(safe, cells))
    return line.getvalue()


def escaped(text: str) -> str:
    return html.escape(printable(text))


def html_section(section: Section) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escaped(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    table = row(section.headings, "th") + "".join(row(cells, "td") for cells in section.rows)
    shown = f'<div class="wide"><table>{table}</table></div>' if section.rows else ""
    return f'<h2>{escaped(section.title)}</h2>\n{shown}<p class="note">{escaped(section.note)}</p>\n'


def html_page(title: str, body: Iterable[str]) -> Iterator[str]:
    """One file that needs no other, and may run no script."""
    yield (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"<title>{escaped(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escaped(title)}</h1>\n"
    )
    yield from body
    yield "</html>\n"


_STYLE = """
:root { color-scheme: light dark; --shape: #2b7bd6; --values: #d9780f; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .2rem 1.2rem .2rem 0; border-bottom: 1px solid #8884; }
.note { opacity: .75; font-size: .9rem; }
svg { width: 31rem; max-width: 100%; vertical-align: top; font-size: 12px; fill: currentColor; }
line { stroke: #8886; } line.interval { stroke: currentColor; }
.shape { fill: var(--shape); color: var(--shape); } .values { fill: var(--values); color: var(--values); }
details { border-bottom: 1px solid #8884; padding: .2rem 0; } summary { cursor: pointer; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .4rem 0 .4rem 1rem; }
"""
