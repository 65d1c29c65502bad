"""A report as a file: Markdown, HTML or CSV, a piece at a time. Whatever a model or a user wrote stays text in each."""

import csv
import html
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from strictui.report.document import (
    Bars,
    Block,
    CaseCard,
    Chart,
    Code,
    Curves,
    Document,
    Facts,
    Listing,
    Paragraph,
    Quote,
    Section,
    Span,
    Table,
    Text,
    spans_of,
)
from strictui.util.scales import scale_label
from strictui.util.text import percent, printable

# Markdown's own marks, and the characters by which it would turn an address into a link.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]|~!#$]|:(?=//)|(?<=www)\.|@")
_BAR_WIDTH = 16  # characters
_FORMULA_STARTS = ("=", "+", "-", "@")

# Markdown


def as_markdown(document: Document) -> Iterator[str]:
    """Each link leads to a list of its cases, and that to each case."""
    yield f"# {_escaped(document.title)}\n"
    for block in document.blocks:
        yield _markdown(block, depth=2)
    if document.links:
        yield "\n## The cases behind each count\n\n"
    for link in document.links:
        cases = ", ".join(f"[{number}](#case-{number})" for number in link.numbers)
        yield f'- <a id="{link.anchor}"></a>{_escaped(link.title)}: {cases}\n'
    for index, case in enumerate(document.cases or ()):
        if index == 0:
            yield "\n## Cases\n"
        yield _markdown(case, depth=3)


def _markdown(block: Block, depth: int) -> str:
    """`depth` is that of a heading. Each block begins with a blank line."""
    match block:
        case Paragraph(text, "headline"):
            return f"\n**{_inline(text)}**\n"
        case Paragraph(text, "warning"):
            return f"\n> {_inline(text)}\n"
        case Paragraph() | Quote() | Facts():
            return f"\n{_cell([block])}\n"
        case Code(text):  # an indented block, since the text could close a fenced one
            return "\n" + "".join(f"    {line}\n" for line in printable(text).splitlines())
        case Table(headings, rows):
            return _table(map(_inline, headings), [map(_inline, row) for row in rows])
        case Listing(headings, entries):
            cells = []
            for entry in entries:
                texts = [entry.name, entry.verdict, *(entry.cells.get(heading, "") for heading in headings[2:-1])]
                cells.append([*map(_inline, texts), _cell([entry.facts])])
            return _table(map(_escaped, headings), cells)
        case Bars() | Chart():
            return _markdown(block.as_table(_BAR_WIDTH), depth)
        case Curves():
            return "".join(_markdown(table, depth) for table in block.as_tables(_BAR_WIDTH))
        case Section(title, blocks, note):
            body = [*blocks, Paragraph(note)] if note else blocks
            return f"\n{'#' * depth} {_inline(title)}\n" + "".join(_markdown(each, depth + 1) for each in body)
        case CaseCard(number, prompt, notes, lanes):
            head = Section(f"Case {number}", [Paragraph(text) for text in (f"Prompt: {prompt}", *notes)])
            row = [_cell(lane.blocks) for lane in lanes]
            return _markdown(head, depth) + _table((_inline(lane.title) for lane in lanes), [row] if row else [])


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Each heading and cell is Markdown already."""
    titles = list(headings)
    lines = [f"| {' | '.join(row)} |\n" for row in rows]
    return f"\n| {' | '.join(titles)} |\n|{' --- |' * len(titles)}\n{''.join(lines)}" if lines else ""


def _cell(blocks: Iterable[Block]) -> str:
    """Blocks of text on one line, as a table's cell must be."""
    lines: list[Text] = []
    for block in blocks:
        match block:
            case Paragraph(text):
                lines.append(text)
            case Quote():
                lines += block.lines
            case Facts(by_label):
                lines += [[f"{label}: ", *spans_of(text)] for label, text in by_label.items()]
    return "<br>".join(map(_inline, lines))


def _inline(text: Text) -> str:
    spans = spans_of(text)
    if bar := "".join(span.text for span in spans if span.role == "bar"):  # as code, so that bars have one width
        spans = [Span(bar, role="code"), *(span for span in spans if span.role != "bar")]
    return "".join(map(_span, spans)).strip()


def _span(span: Span) -> str:
    if span.role == "code":
        return f"`{printable(span.text)}`"
    text = _escaped(span.text)
    if span.role in ("strong", "badge", "marked"):
        text = f"**{text.strip()}**"
    return f"[{text}](#{span.link.anchor})" if span.link else text


def _escaped(text: str) -> str:
    """`text` on one line, escaped so that Markdown shows it as it is."""
    line = printable(re.sub(r"\s+", " ", text))
    without_syntax = _MARKDOWN_SYNTAX.sub(lambda match: "\\" + match[0], line)
    return html.escape(without_syntax, quote=False)


# HTML


def as_html(document: Document) -> Iterator[str]:
    """One page, which needs no other file and may run no script. Its style sheet shows only a link's cases."""
    import jinja2  # only an export needs it

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("strictui", "data/templates"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "spans": spans_of,
        "percent": percent,
        "scale_label": scale_label,
        "kind": lambda block: type(block).__name__,
    }
    anchors = defaultdict(list)  # for each case's number, those of the links that lead to it
    for link in document.links:
        for number in link.numbers:
            anchors[number].append(link.anchor)
    return environment.get_template("page.html").generate(document=document, anchors=anchors)


def _shown(value: object) -> object:
    """Plain text is made printable. What a macro gives is a subclass of str, and is HTML already."""
    return printable(value) if type(value) is str else value


# CSV


def csv_line(cells: Iterable[object]) -> str:
    """One row of CSV, with its line ending."""
    line = io.StringIO()
    csv.writer(line).writerow(_csv_cell(cell) for cell in cells)
    return line.getvalue()


def _csv_cell(cell: object) -> object:
    """The cell, after an apostrophe if it is text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS):
        return "'" + printable(cell)
    return printable(cell)
