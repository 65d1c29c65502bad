"""One turn's comparison as lines of text, with a row selected. It needs no app."""

from dataclasses import dataclass, field

from textual.content import Content

from strictui.checks.totals import Totals
from strictui.model.findings import BY_THE_MASK
from strictui.playground.conversation import Turn
from strictui.ui.playground.comparison.entries import TableEntry, entries_of
from strictui.ui.playground.comparison.layout import MARGIN, Layout
from strictui.ui.playground.comparison.xray_box import xray_box
from strictui.ui.playground.lane_text import conclusion_text
from strictui.ui.text import ACCENT, TONE, plain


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
            self.lines += gap + _indented(shown.footer.wrap(max(2, width - MARGIN)))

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
            xray_box(self._shown.turn.view, entry, self.width - MARGIN, rule=rule, hint=hint if may_help else "")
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
    return [line.pad_left(MARGIN) for line in lines]


def _headline(shown: Shown, width: int) -> list[Content]:
    """The sentence on the turn or, after a fix, what the fix came to."""
    room = max(2, width - MARGIN)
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
