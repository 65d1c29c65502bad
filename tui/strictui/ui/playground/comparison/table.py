"""One turn's comparison as lines of a given width, with the X-ray's box under the selected row. It needs no app.

The lanes stand in columns where they fit. Where they do not, a row lists its different values, each with its lanes.
"""

from dataclasses import dataclass, field
from itertools import zip_longest

from textual.content import Content

from strictui.checks.totals import Totals
from strictui.model.findings import BY_THE_MASK
from strictui.playground.conversation import Turn
from strictui.report.conclusion import INVALID_AS_INTENDED
from strictui.report.turn import LaneView, TurnView
from strictui.report.xray import (
    ForcedChoice,
    field_xray,
    odds,
    probability_bar,
)
from strictui.ui.playground.comparison.entries import Said, TableEntry, entries_of
from strictui.ui.playground.lane_text import conclusion_text
from strictui.ui.text import ACCENT, BAD, MUTED, TONE, WARN, clickable, painted, plain, within
from strictui.util.text import and_joined

_MARGIN = 2  # columns on the left, for the mark of the selected row
_GAP = 2
_MIN_LANE = 15
_ROOMY_LANE = 24  # a lane with less than this takes room from the rule
_READABLE_LANE = 40  # a long text is unfolded in a narrower lane only across the whole width
_MIN_RULE = 12
_SHORT_LABEL = 10  # a label of this length is never put above its row
_NAMES_SHARE = 3  # the lanes' names take one part in this many of a list's width
_MAX_LINES_IN_COLUMN = 6  # of a text in a lane that is not readable
_SEPARATOR = " · "

_MAX_WIDTH = 116
_BAR_COLUMNS = 20
_NARROW_BAR_COLUMNS = 10
_NARROW = 90  # columns
_MAX_TOKEN_COLUMNS = 16
_FRAME = 4  # columns that the border and its padding take


@dataclass(frozen=True)
class Shown:
    """A turn, and what its page adds to the comparison."""

    turn: Turn
    tally: Totals | None = None
    footer: Content | None = None
    guardable_tools: list[str] = field(default_factory=list)  # those for which a fix would try the guarded level


class ComparisonTable:
    """The lines of a comparison at one width."""

    def __init__(
        self, shown: Shown, width: int, *, unfolded: bool = False, raw: bool = False, spaced: bool = False
    ) -> None:
        """`spaced` sets blank lines between its parts, for a window that has rows to spare."""
        self.spaced = spaced
        self.width = width
        self._shown = shown
        turn = shown.turn
        self.columns = turn.view.lanes
        self.entries = entries_of(turn.view, shown.tally, unfolded=unfolded, raw=raw)
        is_cure = turn.conclusion is not None and turn.conclusion.is_invalid_as_intended
        layout = Layout(self.columns, self.entries, width, unfolded=unfolded, is_cure=is_cure)
        self._blocks = [layout.block(entry) for entry in self.entries]
        # The indexes of the entries that have more to show.
        self.folded = [
            index for index, each in enumerate(self.entries) if each.holds_more or self._blocks[index].is_folded
        ]

        gap = [Content()] if spaced else []
        self.lines = _headline(shown, width) + gap
        heading = _indented([*layout.heading(), layout.divider()])
        # The lines that name the columns, which stay in view.
        self.heading = range(len(self.lines), len(self.lines) + len(heading)) if layout.has_columns else range(0)
        self.lines += heading
        self.spans: list[range] = []  # of each entry's lines
        for index, block in enumerate(self._blocks):
            if index and _starts_part(self.entries[index], self.entries[index - 1]):
                self.lines += gap
            self.spans.append(range(len(self.lines), len(self.lines) + len(block.lines)))
            self.lines += _indented(block.lines)
        if shown.footer:
            self.lines += gap + _indented(shown.footer.wrap(max(2, width - _MARGIN)))

    @property
    def selectable(self) -> list[int]:
        return [index for index, entry in enumerate(self.entries) if not entry.is_footnote]

    @property
    def first_problem(self) -> int | None:
        """The entry to look at first: a value that the mask forced, or else one that differs, or else any problem."""

        def rank(index: int) -> tuple[bool, bool]:
            entry = self.entries[index]
            findings = [finding for lane in entry.findings for finding in lane if finding.severity == "warning"]
            return not any(each.code in BY_THE_MASK for each in findings), not (entry.row and entry.row.differs)

        return min((index for index, entry in enumerate(self.entries) if entry.is_problem), key=rank, default=None)

    def box(self, index: int, hint: str = "") -> list[Content]:
        """The X-ray of an entry. `hint` names the key that tries guarded, and is shown where that could help."""
        entry = self.entries[index]
        may_help = entry.is_problem and entry.row and entry.call and entry.call.name in self._shown.guardable_tools
        rule = "" if self._blocks[index].has_whole_rule else entry.rule
        return _indented(
            _xray_box(self._shown.turn.view, entry, self.width - _MARGIN, rule=rule, hint=hint if may_help else "")
        )

    def opened(self, index: int, hint: str = "") -> list[Content]:
        """The lines of an entry while it is selected."""
        first, *others = self._blocks[index].lines
        marked = plain("▸ ", f"bold {ACCENT}") + first.stylize("bold reverse", 0, len(self.entries[index].label))
        return [marked, *_indented(others), *self.box(index, hint)]

    def finding_of(self, index: int) -> tuple[int, int] | None:
        """The column and the index of an entry's most telling finding: the mask's doing, or else the gravest."""
        found = [(lane, each) for lane, findings in enumerate(self.entries[index].findings) for each in findings]
        if not found:
            return None
        lane, finding = min(
            found, key=lambda pair: (pair[1].severity == "note", pair[1].code not in BY_THE_MASK, -pair[0])
        )
        return lane, self.columns[lane].judged.written.findings.index(finding)


def _starts_part(entry: TableEntry, previous: TableEntry) -> bool:
    """Whether an entry begins another call, or what follows the calls, or the footnotes."""
    return entry.call is not previous.call or (entry.call is None and entry.is_footnote != previous.is_footnote)


def _indented(lines: list[Content]) -> list[Content]:
    return [line.pad_left(_MARGIN) for line in lines]


def _headline(shown: Shown, width: int) -> list[Content]:
    """The sentence on the turn or, after a fix, what the fix came to."""
    room = max(2, width - _MARGIN)
    if shown.turn.conclusion:
        parts = [part.wrap(room) for part in conclusion_text(shown.turn.conclusion).split()]
        return [line for first, *others in parts for line in (first, *_indented(others))]
    summary = shown.turn.view.summary
    style = f"bold {TONE[summary.tone]}"
    first, *others = plain(summary.text, style).wrap(room)
    if len(others) == 1:  # it reads better if its example is not broken
        by_clause = plain(summary.text.replace(": ", ":\n", 1), style).wrap(room)
        first, *others = by_clause if len(by_clause) == 2 else [first, *others]
    return [plain(f"{summary.mark} ", style) + first, *_indented(others)]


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
        self._width = max(2 * _GAP + 4, width - _MARGIN)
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


@dataclass
class _Section:
    """A part of the box, under a title in its border."""

    title: Content
    lines: list[Content] = field(default_factory=list)


def _xray_box(turn: TurnView, entry: TableEntry, width: int, *, rule: str, hint: str) -> list[Content]:
    """The box for a call or a field. `rule` is one that its row had no room for, and `hint` names a key for a fix."""
    if entry.call is None:
        return []
    width = max(2 * _FRAME, min(width, _MAX_WIDTH))
    xray = field_xray(turn, entry.call, entry.row)
    sections = [_choice_section(choice, names, entry.rule, width) for choice, names in xray.choices]
    sections = sections or [_Section(plain("X-ray", "bold"))]
    sections[-1].lines += map(painted, xray.notes)
    if rule:
        sections[-1].lines.append(plain(f"The schema: {rule}", MUTED))
    return _framed(sections, width, clickable(plain(hint, f"bold {ACCENT}"), "screen.try_fix"))


def _choice_section(choice: ForcedChoice, names: list[str], rule: str, width: int) -> _Section:
    before = choice.before.replace("\n", "↵")
    title = plain(f"X-ray of {within(plain(and_joined(names)), width // 4).plain}", "bold")
    title += plain(": the token after …", MUTED) + plain(before) if before else plain(": the first token", MUTED)
    wanted = _token(choice.wanted)
    got = _token(choice.got)
    token_width = max(wanted.cell_length, got.cell_length)
    bar_width = _NARROW_BAR_COLUMNS if width < _NARROW else _BAR_COLUMNS

    def line(name: str, token: Content, probability: float | None, style: str) -> Content:
        bar = plain(probability_bar(probability, bar_width).ljust(bar_width), style)
        gap = " " * (token_width - token.cell_length + 2)
        return Content.assemble(f"{name:<8}", token, gap, bar, f" {odds(probability):>5}")

    blocker = (choice.rule or "the mask").removesuffix(f", {rule}")  # the row already spells that out
    blocked = plain(f"  ✗ blocked by {blocker}", BAD)
    lines = [
        within(line("wanted", wanted, choice.wanted_probability, BAD) + blocked, width - _FRAME),
        within(line("got", got, choice.got_probability, ACCENT), width - _FRAME),
    ]
    return _Section(title, lines)


def _token(text: str) -> Content:
    """A token with its white space made visible."""
    visible = text.replace(" ", "␣").replace("\n", "↵").replace("\t", "→") or "∅"
    return within(plain(visible, "bold"), _MAX_TOKEN_COLUMNS)


def _framed(sections: list[_Section], width: int, hint: Content) -> list[Content]:
    def border(text: str) -> Content:
        return plain(text, ACCENT)

    inner = width - _FRAME
    lines = []
    for index, section in enumerate(sections):
        left, right = "├┤" if index else "╭╮"
        title = within(section.title, inner)
        lines.append(
            Content.assemble(border(f"{left} "), title, border(f" {'─' * (inner - title.cell_length)}{right}"))
        )
        for line in section.lines:
            for row in line.wrap(inner):
                lines.append(Content.assemble(border("│ "), row, " " * (inner - row.cell_length), border(" │")))
    hint = within(hint.pad(1, 1), inner) if hint else hint
    lines.append(Content.assemble(border(f"╰{'─' * (width - 3 - hint.cell_length)}"), hint, border("─╯")))
    return lines
