"""A document's blocks as Rich draws them, for a terminal and for the app. Rich does all the wrapping and fitting."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import rich.table
import rich.text
from rich import box
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, JustifyMethod, RenderableType, RenderResult
from rich.constrain import Constrain
from rich.padding import Padding
from rich.rule import Rule
from rich.segment import Segment, Segments
from rich.style import Style

from strictui.report.document import (
    Bars,
    Block,
    CaseCard,
    Chart,
    Code,
    Curves,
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
from strictui.report.plot import least_width, plot_rows
from strictui.report.words import Tone
from strictui.util.text import printable

_GAP = 2  # cells between two columns
_PROSE_WIDTH = 100  # a longer line of sentences is hard to read
_PIPED_WIDTH = 1_000_000  # so that nothing wraps
_BAR_WIDTHS = (10, 50)  # the least and the most
_CHART_FIGURES = 34  # cells, for the labels and the figures beside its bars
_LANE_WIDTHS = (26, 56)
_PLOT_WIDTHS = (22, 60)
_STRONG_ROLES = ("strong", "name", "badge", "marked")
_PARAGRAPH_STYLES = {"headline": "bold", "note": "dim"}


def plain_lines(blocks: Iterable[Block], width: int | None) -> list[str]:
    """The blocks as a terminal shows them. With no width, as in a pipe, each line stays whole."""
    console = Console(width=width or _PIPED_WIDTH, height=1)
    segments = console.render(Painter(wraps=width is not None).blocks(blocks))
    return ["".join(segment.text for segment in line).rstrip() for line in Segment.split_lines(segments)]


@dataclass(frozen=True)
class _Fitted:
    """What cannot be made until its width is known."""

    make: Callable[[int], RenderableType]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.make(options.max_width)


@dataclass(frozen=True)
class Painter:
    """Turns blocks into what Rich draws."""

    styles: Mapping[Tone, str] = field(default_factory=dict)
    link_action: str = ""  # the app's action for a click on a link, which is given its anchor
    most_rows: int | None = None  # of a table
    wraps: bool = True
    plot_height: int = 9  # rows, without the title and the steps

    def blocks(self, blocks: Iterable[Block]) -> Group:
        """One under another, with a blank line before a section and after a quote."""
        drawn: list[RenderableType] = []
        previous = None
        for block in blocks:
            if previous and (isinstance(block, Section) or isinstance(previous, Quote)):
                drawn.append("")
            drawn.append(self.block(block))
            previous = block
        return Group(*drawn)

    def block(self, block: Block) -> RenderableType:
        match block:
            case Paragraph(text, role):
                return self.text(text, _PARAGRAPH_STYLES.get(role, ""))
            case Quote(lines):
                return Group(*map(self.line, lines))
            case Code(text):
                return Segments([Segment(printable(text)), Segment.line()])
            case Facts():
                return self._facts(block)
            case Table():
                return self._table(block)
            case Listing():
                return self._listing(block)
            case Bars():
                return _Fitted(partial(self._bars, block))
            case Chart():
                return _Fitted(partial(self._chart, block))
            case Curves():
                return _Fitted(partial(self._curves, block))
            case Section():
                return self._section(block)
            case CaseCard():
                return _Fitted(partial(self._case, block))

    def text(self, text: Text, style: str = "") -> rich.text.Text:
        drawn = rich.text.Text(style=style, overflow="fold")
        for span in spans_of(text):
            part = rich.text.Text(printable(f"`{span.text}`" if span.role == "code" else span.text))
            part.stylize(self.styles.get(span.tone, ""))
            if span.role in _STRONG_ROLES:
                part.stylize("bold")
            if span.link and self.link_action:
                part.stylize(Style(underline=True, meta={"@click": f"{self.link_action}({span.link.anchor!r})"}))
            drawn.append(part)
        return drawn

    def line(self, text: Text, style: str = "") -> rich.text.Text:
        """Text with no line break of its own."""
        drawn = self.text(text, style)
        drawn.plain = drawn.plain.replace("\n", " ").replace("\t", " ")
        return drawn

    def _prose(self, drawn: RenderableType) -> RenderableType:
        return Constrain(drawn, _PROSE_WIDTH) if self.wraps else drawn

    def _section(self, section: Section) -> Group:
        title: list[RenderableType] = [self.line(section.title, "bold underline")]
        if any(isinstance(block, Section) for block in section.blocks):
            title.append(Constrain(Rule(style="dim"), _PROSE_WIDTH))
        note = [self._prose(self.text(section.note, "dim"))] if section.note else []
        return Group(*title, self.blocks(section.blocks), *note)

    def _facts(self, facts: Facts, label_width: int | None = None) -> RenderableType:
        grid = rich.table.Table.grid(padding=(0, _GAP))
        grid.add_column(style="bold", overflow="fold", min_width=label_width)
        for label, text in facts.by_label.items():
            grid.add_row(self.line(label), self.line(text))
        return grid if grid.rows else Group()

    def _table(self, table: Table, *, is_of_bars: bool = False) -> RenderableType:
        if not table.rows:
            return Group()
        grid = rich.table.Table.grid(padding=(0, _GAP))
        grid.show_header = any(table.headings)
        for column, heading in enumerate(table.headings):
            justify: JustifyMethod = "right" if is_of_bars and column >= 2 else "left"
            grid.add_column(self.text(heading, "bold"), justify=justify, no_wrap=is_of_bars and column < 2)
        rows = [list(map(self.line, row)) for row in table.rows[: self.most_rows]]
        left_out = len(table.rows) - len(rows)
        if not self.wraps:  # the lines of one tall row stay level, and Rich draws a long table much faster so
            rows = [[rich.text.Text("\n").join(column) for column in zip(*rows, strict=True)]]
        for row in rows:
            grid.add_row(*row)
        return Group(grid, self.text(f"{left_out:,} more rows are in the export.", "dim")) if left_out else grid

    def _listing(self, listing: Listing) -> RenderableType:
        drawn: list[RenderableType] = []
        facts = [Facts({**entry.cells, **entry.facts.by_label}) for entry in listing.entries]
        label_width = max((len(label) for each in facts for label in each.by_label), default=None)
        for entry, its_facts in zip(listing.entries, facts, strict=True):
            drawn.append(self.line([*spans_of(entry.name), ": ", *spans_of(entry.verdict)]))
            drawn.append(_indented(self._facts(its_facts, label_width), 4))
        return self._prose(Group(*drawn))

    def _bars(self, bars: Bars, width: int) -> RenderableType:
        """The bars take what the other columns leave.

        Where that is little, the counts' headings take two lines, or else are only their marks, with a key below.
        """
        corner, title = bars.headings
        labels = [corner, *(label.text for label in bars.rows)]
        whole = bars.count_headings
        in_two_lines = [replace(each, text="\n".join(each.text.rsplit(" ", 1))) for each in whole]
        marks = [replace(each, text=each.text.split()[0]) for each in whole]
        numbers = [[f"{len(link.numbers):,}" for link in part] for part in zip(*bars.rows.values(), strict=True)]
        for counts in (whole, in_two_lines, marks):
            columns = [[*heading.text.splitlines(), *part] for heading, part in zip(counts, numbers, strict=True)]
            room = width - sum(max(map(len, column)) + _GAP for column in [labels, *columns])
            if room >= _BAR_WIDTHS[0]:
                break
        room = _within(_BAR_WIDTHS, room)
        headings: list[Text] = [corner, title if len(title) <= room else "", *counts]
        table = self._table(replace(bars.as_table(room), headings=headings), is_of_bars=True)
        if counts is not marks:
            return table
        return Group(table, Columns([self.text(each, "bold") for each in whole], padding=(0, _GAP)))

    def _chart(self, chart: Chart, width: int) -> RenderableType:
        room = (width - _CHART_FIGURES) // (len(chart.measures) + 1)
        return self._table(chart.as_table(_within(_BAR_WIDTHS, room)))

    def _curves(self, curves: Curves, width: int) -> RenderableType:
        """Charts that do not fit beside the others go below them. Where not even one fits, they are tables."""
        if not curves.steps or not curves.plots:
            return Group()
        if not self.wraps:
            width = _PROSE_WIDTH
        least = max(_PLOT_WIDTHS[0], least_width(curves))
        if width < least:
            return self.blocks(curves.as_tables(0))
        across = min(len(curves.plots), (width + _GAP) // (least + _GAP))
        plot_width = _within((least, _PLOT_WIDTHS[1]), (width + _GAP) // across - _GAP)
        title_width = plot_width if self.wraps else None
        drawn: list[RenderableType] = []
        for first in range(0, len(curves.plots), across):
            plots = curves.plots[first : first + across]
            grid = rich.table.Table.grid(padding=(0, _GAP))
            grid.add_row(*(Constrain(self.line(plot.title, "bold"), title_width) for plot in plots))
            charts = [plot_rows(curves, plot, plot_width, self.plot_height) for plot in plots]
            grid.add_row(*(rich.text.Text("\n").join(map(self.line, rows)) for rows in charts))
            drawn += ["", grid] if first else [grid]
        key = [span for lane, mark in curves.marks.items() for span in (mark, Span(f" {lane}   "))]
        return Group(*drawn, self.line([*key, Span(f"by {curves.step_name}", "note")]))

    def _case(self, case: CaseCard, width: int) -> Group:
        """Lanes that do not fit beside the others go below them. Where nothing wraps, they all do."""
        least, most = _LANE_WIDTHS
        count = len(case.lanes) or 1
        rows = math.ceil(count / max(1, width // least)) if self.wraps else count
        across = math.ceil(count / rows)
        drawn: list[RenderableType] = [self.line(note) for note in case.notes]
        for first in range(0, len(case.lanes), across):
            lanes = case.lanes[first : first + across]
            table = rich.table.Table(box=box.MINIMAL, show_edge=False, pad_edge=False, expand=self.wraps)
            for lane in lanes:
                table.add_column(self.line(lane.title), ratio=1)
            table.add_row(*(self.blocks(lane.blocks) for lane in lanes))
            drawn += ["", Constrain(table, most * len(lanes) if self.wraps else None)]
        return Group(self.line(f"#{case.number} {case.prompt}"), _indented(Group(*drawn), _GAP))


def _within(bounds: tuple[int, int], width: int) -> int:
    least, most = bounds
    return max(least, min(width, most))


def _indented(drawn: RenderableType, cells: int) -> Padding:
    return Padding(drawn, (0, 0, 0, cells), expand=False)
