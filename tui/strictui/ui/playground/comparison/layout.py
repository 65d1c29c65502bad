"""The comparison's rows as lines of a given width.

The lanes stand in columns where they fit. Where they do not, a row lists its different values, each with its lanes.
"""

from dataclasses import dataclass
from itertools import zip_longest

from textual.content import Content

from strictui.report.conclusion import INVALID_AS_INTENDED
from strictui.report.turn import LaneView
from strictui.ui.playground.comparison.entries import Said, TableEntry
from strictui.ui.text import MUTED, WARN, painted, plain, within

MARGIN = 2  # columns on the left, for the mark of the selected row
_GAP = 2
_MIN_LANE = 15
_ROOMY_LANE = 24  # a lane with less than this takes room from the rule
_READABLE_LANE = 40  # a long text is unfolded in a narrower lane only across the whole width
_MIN_RULE = 12
_SHORT_LABEL = 10  # a label of this length is never put above its row
_NAMES_SHARE = 3  # the lanes' names take one part in this many of a list's width
_MAX_LINES_IN_COLUMN = 6  # of a text in a lane that is not readable
_SEPARATOR = " · "


@dataclass(frozen=True)
class RowLines:
    """The lines of one row, without the margin."""

    lines: list[Content]
    is_folded: bool = False  # it has more to show
    has_whole_rule: bool = True


class Layout:
    """Lays out the rows of one table."""

    def __init__(
        self, columns: list[LaneView], entries: list[TableEntry], width: int, *, unfolded: bool, is_cure: bool
    ) -> None:
        """`is_cure` says that the last lane's call is invalid because a fix worked."""
        self._cure = columns[-1] if is_cure else None
        self._columns = columns
        self._unfolded = unfolded
        self._width = max(2 * _GAP + 4, width - MARGIN)
        narrow = [entry for entry in entries if not entry.is_wide]
        labels = [entry.label.cell_length for entry in entries if any(each.text or each.marks for each in entry.cells)]
        longest_label = max(_SHORT_LABEL, self._width // (len(columns) + 3))
        self._label_width = max((each for each in labels if each <= longest_label), default=0)

        longest_rule = max((plain(entry.rule).cell_length for entry in entries), default=0)
        rule_wanted = max(longest_rule, len("schema")) + _GAP if longest_rule else 0
        room = self._width - self._label_width - _GAP * len(columns)
        spare = min(room - _ROOMY_LANE * len(columns), room // (len(columns) + 1))
        lane_room = (room - min(rule_wanted, max(_MIN_RULE, spare))) // len(columns)
        cells = [cell for entry in narrow for cell in entry.cells] + [self._verdict(each) for each in columns]
        self._lane_width = min(lane_room, max(_ROOMY_LANE, *map(_length_in_one_line, cells)))
        self._rule_width = min(rule_wanted, room - self._lane_width * len(columns)) - _GAP
        self.has_columns = lane_room >= _MIN_LANE

    def heading(self) -> list[Content]:
        """The lanes' names and verdicts."""
        if not self.has_columns:
            verdicts = [self._verdict(column, named=False) for column in self._columns]
            names = [column.heading for column in self._columns]
            return self._listed(verdicts, None, names, indent=0).lines
        cells = [self._verdict(column) for column in self._columns]
        if not self._fit_one_line(cells):
            cells = [self._verdict(column, brief=True) for column in self._columns]
        if self._fit_one_line(cells):
            lanes = [[_in_one_line(cell)] for cell in cells]
        else:  # every name has a line to itself, so that the verdicts stand in a row
            lanes = [_wrapped(cell.text, self._lane_width) + _flowed(cell.marks, self._lane_width) for cell in cells]
        return self._across(Content(), lanes, [plain("schema", "bold")] if self._rule_width > 0 else [])

    def divider(self) -> Content:
        if not self.has_columns:
            return plain("─" * self._width, "$foreground 30%")
        lanes = (self._lane_width + _GAP) * len(self._columns)
        return plain("─" * (self._label_width + lanes + self._rule_width + _GAP), "$foreground 30%")

    def block(self, entry: TableEntry) -> RowLines:
        most = None if self._unfolded else entry.folded_lines
        if not self.has_columns or entry.is_wide or self._needs_width(entry):
            return self._as_list(entry, most)
        cells = [_cell_lines(cell, self._lane_width, most) for cell in entry.cells]
        height = max(len(cell.lines) for cell in cells)
        rule = _folded(plain(entry.rule, MUTED), max(2, self._rule_width), max(1, height))
        label = entry.label
        above = []
        if label.cell_length > self._label_width:
            above = _wrapped(label, self._width)
            label = Content()
        lines = above + self._across(label, [cell.lines for cell in cells], rule.lines)
        return RowLines(lines, any(cell.is_folded for cell in cells), not rule.is_folded)

    def _fit_one_line(self, cells: list[Said]) -> bool:
        return all(_length_in_one_line(cell) <= self._lane_width for cell in cells)

    def _verdict(self, column: LaneView, *, named: bool = True, brief: bool = False) -> Said:
        marks = [plain(column.share)] if column.share else []
        marks.append(painted(INVALID_AS_INTENDED if column is self._cure else column.verdict, "bold"))
        if column.doubts:
            marks.append(plain(f"⚠ {column.doubts}" + ("" if brief else " to check"), f"bold {WARN}"))
        return Said(plain(column.heading, "bold") if named else Content(), marks)

    def _needs_width(self, entry: TableEntry) -> bool:
        """Whether a row has an unfolded text that would be a long, thin strip in its column."""
        if not self._unfolded or self._lane_width >= _READABLE_LANE or entry.is_footnote:
            return False
        return any(len(cell.text) > self._lane_width * _MAX_LINES_IN_COLUMN for cell in entry.cells)

    def _across(self, label: Content, lanes: list[list[Content]], rule: list[Content]) -> list[Content]:
        widths = [self._label_width, *[self._lane_width] * len(lanes), 0]
        rows = zip_longest([label] if label else [], *lanes, rule, fillvalue=Content())
        return [Content(" " * _GAP).join(map(_padded, row, widths)).rstrip() for row in rows]

    def _as_list(self, entry: TableEntry, most: int | None) -> RowLines:
        names = [column.name for column in self._columns]
        if self.has_columns and entry.label.cell_length <= self._label_width and not entry.rule:
            indent = self._label_width + _GAP
            first, *others = (listed := self._listed(entry.cells, most, names, indent)).lines
            return RowLines([_padded(entry.label, indent) + first[indent:], *others], listed.is_folded)
        title = entry.label + plain(f"  {entry.rule}" if entry.rule else "", MUTED)
        listed = self._listed(entry.cells, most, names, indent=_GAP)
        heading = [within(title, self._width)] if title else []
        return RowLines([*heading, *listed.lines], listed.is_folded, title.cell_length <= self._width)

    def _listed(self, cells: list[Said], most: int | None, names: list[str], indent: int) -> RowLines:
        """Each different cell once, beside the names of the lanes that have it."""
        groups: dict[str, list[int]] = {}
        for index, cell in enumerate(cells):
            if said := _in_one_line(cell).plain:
                groups.setdefault(said, []).append(index)
        titles = [plain(_lane_list([names[index] for index in group], len(cells))) for group in groups.values()]
        names_width = max(2, self._width // _NAMES_SHARE - indent)
        if self.has_columns:
            names_width = min(names_width, max((title.cell_length for title in titles), default=2))
        width = max(2, self._width - indent - names_width - _GAP)
        lines = []
        is_folded = False
        for title, group in zip(titles, groups.values(), strict=True):
            block = _cell_lines(cells[group[0]], width, most)
            is_folded |= block.is_folded
            title_lines = _wrapped(title.stylize(MUTED if indent else "bold"), names_width)
            for name, text in zip_longest(title_lines, block.lines, fillvalue=Content()):
                lines.append(Content.assemble(" " * indent, _padded(name, names_width + _GAP), text))
        return RowLines(lines, is_folded)


def _lane_list(names: list[str], total: int) -> str:
    """Some of `total` lanes, by name unless they are all of them."""
    if len(names) == total > 1:
        return "both" if total == 2 else f"all {total}"
    return ", ".join(names)


def _in_one_line(cell: Said) -> Content:
    return Content(" " * _GAP).join(filter(None, [cell.text, *cell.marks]))


def _length_in_one_line(cell: Said) -> int:
    return sum(part.cell_length + _GAP for part in [cell.text, *cell.marks] if part) - _GAP


def _padded(content: Content, width: int) -> Content:
    return content + " " * (width - content.cell_length)


def _wrapped(content: Content, width: int) -> list[Content]:
    return content.wrap(max(2, width)) if content else []


def _flowed(parts: list[Content], width: int) -> list[Content]:
    """Parts side by side as far as they fit. Only one that is too wide by itself is broken."""
    lines: list[Content] = []
    for part in parts:
        if lines and lines[-1].cell_length + _GAP + part.cell_length <= width:
            lines[-1] += " " * _GAP + part
        else:
            lines += _wrapped(part, width)
    return lines


def _folded(text: Content, width: int, most: int | None, start: int = 0) -> RowLines:
    """A text in at most `most` lines. If it needs more, it is shown from `start`, and ends in an ellipsis."""
    if most is None:
        return RowLines(_wrapped(text, width))
    enough = (width + 1) * (most + 1)  # characters; the rest could not be seen, so it is not worth wrapping
    lines = _wrapped(text[:enough], width)
    if len(lines) <= most and len(text) <= enough:
        return RowLines(lines)
    if start:
        return RowLines(_folded("…" + text[start:], width, most).lines, is_folded=True)
    *whole, last = lines[:most]
    return RowLines([*whole, within(last.rstrip() + "…", width)], is_folded=True)


def _cell_lines(cell: Said, width: int, most: int | None) -> RowLines:
    """A cell's text and its findings. The findings come first where the text takes more than a line."""
    if _length_in_one_line(cell) <= width and "\n" not in (line := _in_one_line(cell)).plain:
        return RowLines([line] if line else [])
    if most is None and not cell.marks and _SEPARATOR in cell.text.plain and "\n" not in cell.text.plain:
        return RowLines(_figures(cell.text, width))
    text = _folded(cell.text, width, most, cell.telling_from)
    marks = [line for mark in cell.marks for line in _hanging(mark, width)]
    if len(text.lines) > 1 or text.is_folded:
        hint = [within(plain("z unfolds", f"italic {MUTED}"), width)] if text.is_folded else []
        return RowLines(marks + text.lines + hint, text.is_folded)
    return RowLines(text.lines + marks)


def _figures(text: Content, width: int) -> list[Content]:
    """Figures that have dots between them, broken only at those."""
    lines: list[Content] = []
    for figure in text.split(_SEPARATOR):
        if lines and lines[-1].cell_length + len(_SEPARATOR) + figure.cell_length <= width:
            lines[-1] += plain(_SEPARATOR, MUTED) + figure
        else:
            lines += _wrapped(figure, width)
    return lines


def _hanging(mark: Content, width: int) -> list[Content]:
    """A finding, wrapped so that its glyph stands out on the left."""
    glyph = mark[:2]
    return [(Content("  ") if index else glyph) + line for index, line in enumerate(_wrapped(mark[2:], width - 2))]
