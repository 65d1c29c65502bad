"""What a report is made of. `terminal.py` draws it for a terminal and the app, and `files.py` writes it as a file.

All text is plain here, and may come from a user, a model or a server. Whatever draws it keeps it text.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, zip_longest
from typing import Literal, TypeGuard

from strictui.report.words import Tone
from strictui.util.records import Record
from strictui.util.scales import round_up
from strictui.util.text import duration, percent

_COMMAND = re.compile(r"`([^`\n|]+)`")
# By these, the parts of a bar can be told apart without colour.
BAR_KEYS = {
    "right": "█",
    "valid": "▒",
    "changed": "≠",
    "silently_wrong": "!",
    "invalid": "░",
    "declined": "-",
    "no_call": "·",
    "failed": "×",
    "not_run": "?",
}
# By the marks, the lines of a plot can be told apart without colour.
_LINE_MARKS = "●■▲○□△◆◇"
_LINE_TONES: tuple[Tone, ...] = ("accent", "good", "warning")
_LOWEST_TOP = 0.1  # a lower one would need a longer label
_PLOT_TOPS = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)  # close together, so that the lines fill most of the height

# Text


@dataclass(frozen=True)
class Link:
    """Some cases, which a click shows."""

    anchor: str  # it holds no outside text, so it is safe in any address
    title: str
    numbers: Sequence[int]


@dataclass(frozen=True)
class Span:
    """A stretch of text in one style."""

    text: str
    tone: Tone = "plain"
    role: Literal["plain", "strong", "code", "name", "badge", "count", "marked", "divider", "bar"] = "plain"
    link: Link | None = None
    kind: str = ""  # a word or an effect, such as "invalid", to which a page may give a colour of its own


Text = str | Span | Sequence[str | Span]


def spans_of(text: Text) -> list[Span]:
    parts = [text] if isinstance(text, str | Span) else text
    return [Span(part) if isinstance(part, str) else part for part in parts]


def divided(spans: Iterable[Span], divider: str) -> list[Span]:
    """The spans in a line, or one under another on a page."""
    return [each for span in spans for each in (Span(divider, role="divider"), span)][1:]


def with_commands(sentence: str) -> list[Span]:
    """One of our own sentences, with what stands between backticks as code."""
    parts = _COMMAND.split(sentence)
    return [Span(part, role="code" if index % 2 else "plain") for index, part in enumerate(parts)]


# Blocks


@dataclass(frozen=True)
class Paragraph:
    """Some sentences."""

    text: Text
    role: Literal["plain", "headline", "warning", "note"] = "plain"


def warning_paragraphs(sentences: Iterable[str]) -> list[Paragraph]:
    label = Span("Warning:", "warning", "strong")
    return [Paragraph([label, " ", *with_commands(sentence)], "warning") for sentence in sentences]


@dataclass(frozen=True)
class Quote:
    """What a model wrote, such as a call with a line for each value."""

    lines: Sequence[Text]


@dataclass(frozen=True)
class Code:
    """Lines that are meant to be copied, and so are never wrapped."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Texts, each with its label."""

    by_label: Mapping[str, Text]


@dataclass(frozen=True)
class Table:
    """Rows under their headings. With no row, it is not shown."""

    headings: Sequence[Text]
    rows: Sequence[Sequence[Text]]

    def without_empty_columns(self) -> Table:
        """Without those in which every cell is "n/a" or empty."""
        columns = range(len(self.headings))
        kept = [column for column in columns if any(row[column] not in ("n/a", "") for row in self.rows)]
        return Table([self.headings[each] for each in kept], [[row[each] for each in kept] for row in self.rows])


@dataclass(frozen=True)
class Entry:
    """One thing of a `Listing`."""

    name: Text
    verdict: Text
    cells: Mapping[str, Text]  # by their columns' headings
    facts: Facts


@dataclass(frozen=True)
class Listing:
    """A table with too much in each row for a terminal, which sets the cells under the name and the verdict."""

    headings: Sequence[str]  # of the names, the verdicts, each column of cells, and the facts
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Bars:
    """Bars that have the same parts, so that their counts can stand in columns."""

    headings: tuple[str, str]  # of the labels, and of the bars
    parts: Sequence[Span]
    rows: Mapping[Span, Sequence[Link]]  # for each label, the cases of each part

    @property
    def count_headings(self) -> list[Span]:
        return [Span(f"{BAR_KEYS[part.kind]} {part.text}", part.tone) for part in self.parts]

    def as_table(self, width: int) -> Table:
        """With each bar as `width` characters."""
        rows: list[list[Text]] = []
        for label, links in self.rows.items():
            bar = []
            numbers = []
            for part, link, cells in zip(self.parts, links, _cells(links, width), strict=True):
                bar.append(Span(BAR_KEYS[part.kind] * cells, part.tone, "bar"))
                numbers.append(Span(f"{len(link.numbers):,}", part.tone, link=link) if link.numbers else Span("0"))
            rows.append([label, bar, *numbers])
        return Table([*self.headings, *self.count_headings], rows)


def _cells(links: Sequence[Link], width: int) -> list[int]:
    """Every part with a case gets a cell, however small its share. The largest ones make up the difference."""
    sizes = [len(link.numbers) for link in links]
    cells = [max(1, round(width * size / sum(sizes))) if size else 0 for size in sizes]
    while any(cells) and (excess := sum(cells) - width):
        cells[cells.index(max(cells))] -= 1 if excess > 0 else excess
    return cells


@dataclass(frozen=True)
class Point:
    """One lane of a `Chart`."""

    label: str
    seconds: float
    shares: Mapping[str, tuple[float, float, float]]  # each measured one, with the ends of its 95% interval


@dataclass(frozen=True)
class Chart:
    """Each lane's accuracies against its time."""

    measures: Sequence[str]  # the names of the accuracies
    time: str  # the name of the time
    points: Sequence[Point]

    def as_table(self, width: int) -> Table:
        """The quickest comes first, and each figure has a bar of `width` characters."""
        longest = max((point.seconds for point in self.points), default=0) or 1
        rows = []
        for point in sorted(self.points, key=lambda point: point.seconds):
            row: list[Text] = [point.label]
            for measure in self.measures:
                share = point.shares[measure][0] if measure in point.shares else None
                row.append("n/a" if share is None else _gauge(share, width, "good", percent(share)))
            rows.append([*row, _gauge(point.seconds / longest, width, "accent", duration(point.seconds * 1000))])
        return Table(["lane", *self.measures, self.time], rows).without_empty_columns()


def _gauge(share: float, width: int, tone: Tone, figure: str) -> Text:
    filled = round(share * width)
    return [Span("━" * filled, tone, "bar"), Span("·" * (width - filled), "note", "bar"), f" {figure}"]


@dataclass(frozen=True)
class Plot:
    """One chart of `Curves`. Its scale starts at zero."""

    title: str  # with its unit
    lines: Mapping[str, Sequence[float | None]]  # for each lane, its figure at each step, or None if that is unknown

    @cached_property
    def top(self) -> float:
        """Where its scale ends."""
        known = [figure for line in self.lines.values() for figure in line if _is_known(figure)]
        return round_up(max([_LOWEST_TOP, *known]), _PLOT_TOPS)

    def shares(self, lane: str) -> list[float | None]:
        """A lane's figures as shares of the scale."""
        return [min(1, each / self.top) if _is_known(each) else None for each in self.lines.get(lane, ())]

    def texts(self, lane: str) -> list[str]:
        """A lane's figures, to three digits or as whole numbers."""
        return [figure_text(figure) for figure in self.lines.get(lane, ())]


def _is_known(figure: float | None) -> TypeGuard[float]:
    return figure is not None and 0 <= figure < math.inf


def figure_text(figure: float | None) -> str:
    if not _is_known(figure):
        return "n/a"
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"


@dataclass(frozen=True)
class Curves:
    """Charts that have the same steps along the bottom and a line for each lane. They stand side by side."""

    step_name: str  # such as "requests at once"
    steps: Sequence[int]
    plots: Sequence[Plot]

    @cached_property
    def marks(self) -> dict[str, Span]:
        """Each lane's mark, which is the same in every chart."""
        lanes = dict.fromkeys(lane for plot in self.plots for lane in plot.lines)
        looks = zip(lanes, cycle(_LINE_MARKS), cycle(_LINE_TONES))
        return {lane: Span(mark, tone) for lane, mark, tone in looks}

    def as_tables(self, width: int) -> list[Section]:
        """A table for each chart, in which each figure has a bar of `width` characters."""
        sections = []
        for plot in self.plots:
            columns: list[list[Text]] = [[str(step) for step in self.steps]]
            for lane in plot.lines:
                figures = zip(plot.shares(lane), plot.texts(lane), strict=True)
                tone = self.marks[lane].tone
                columns.append([text if share is None else _gauge(share, width, tone, text) for share, text in figures])
            rows = list(zip_longest(*columns, fillvalue="n/a"))
            sections.append(Section(plot.title, [Table([self.step_name, *plot.lines], rows)]))
        return sections


@dataclass(frozen=True)
class Section:
    """Some blocks under a title, with a note below them. A page folds one that is inside another."""

    title: Text
    blocks: Sequence[Block] = ()
    note: Text = ""

    @property
    def is_empty(self) -> bool:
        return not self.note and all(isinstance(block, Table) and not block.rows for block in self.blocks)


@dataclass(frozen=True)
class CaseCard:
    """One case, with its lanes side by side."""

    number: int
    prompt: str
    notes: Sequence[str]
    lanes: Sequence[Section]


Block = Paragraph | Quote | Code | Facts | Table | Listing | Bars | Chart | Curves | Section | CaseCard

# Wholes


@dataclass(frozen=True)
class Report:
    """One answer, in two forms."""

    data: Record  # for programs
    blocks: Sequence[Block]  # for people


@dataclass(frozen=True)
class Document:
    """A report as a file, which ends with the cases that its links lead to."""

    title: str
    blocks: Sequence[Block]
    links: Sequence[Link] = ()
    cases: Iterable[CaseCard] | None = None  # read once, as they are written, so that there may be any number
    worst_cases: Collection[int] = ()  # the numbers of those that a page shows until a link is followed
