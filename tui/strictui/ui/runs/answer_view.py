"""The view that a run opens with: its answer."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll

from strictui.report.document import Facts, Paragraph, divided
from strictui.report.terminal import Painter
from strictui.runs.bench.case_groups import name_of
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.tool_rows import WHY, ToolRow
from strictui.ui.sizes import TALL
from strictui.ui.text import ACCENT, MUTED, TONE, cell, plain
from strictui.ui.widgets.panel import ClickableText
from strictui.ui.widgets.table import ItemTable, joined_cell

PAINTER = Painter(TONE, most_rows=500)
_WITH_LINKS = replace(PAINTER, link_action="screen.follow_link")
_HEADINGS = ["  Tool", "Deploy", "What an agent gets"]
_LEAST_WORST_WIDTH = 24
_ROWS_BESIDE_THE_TABLE = 19  # that the bars at both ends, the sentence, a tool's text and the outcomes usually need
_LEAST_TABLE_HEIGHT = 4


class AnswerView(VerticalScroll):
    """The sentence, the bars, the tools, and the tool under the cursor in full. It scrolls as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.table: ItemTable[ToolRow] = ItemTable()
        self.table.auto_links = False
        self.fix_key = ""  # the key that launches the parser which a hint offers, where one does
        self._report: BenchReport | None = None
        self._headline = ClickableText(plain("Reading the run…", MUTED), id="headline")
        self._tool = ClickableText(id="tool")
        self._tool.display = False
        self._outcomes = ClickableText(id="outcomes")
        self._drawn_for = self.size  # the window's size
        self._scrolled_to: str | None = None  # the name of a tool

    @property
    def tool(self) -> str | None:
        """The name of the tool under the cursor."""
        return self.table.current.name if self.table.current else None

    def compose(self) -> ComposeResult:
        yield self._headline
        yield self._outcomes
        yield self.table
        yield self._tool

    def show(self, report: BenchReport) -> None:
        self._report = report
        self._drawn_for = self.app.size
        self._headline.update(PAINTER.blocks(report.answer()))
        note = report.bars_note(is_brief=self.app.size.height < TALL)
        notes = [Paragraph(note, "note")] if note else []
        self._outcomes.update(_WITH_LINKS.blocks([*report.bars(), *notes, *report.hint(key=self.fix_key)]))
        rows = [(tool, _cells(tool)) for tool in report.tools]
        # Strict's worst change has a column only where there is room. The tool's own text has it too.
        has_room = self.table.spare_width(_HEADINGS, [cells for _, cells in rows]) >= _LEAST_WORST_WIDTH
        headings = [*_HEADINGS, "Worst in strict"] if has_room else _HEADINGS
        self.table.styles.max_height = max(_LEAST_TABLE_HEIGHT, self.app.size.height - _ROWS_BESIDE_THE_TABLE)
        self.table.show_header = bool(rows)
        self.table.fill(headings, rows, self._cursor_row_among(list(report.scores.advice)))
        self._show_tool()

    def _cursor_row_among(self, names: list[str]) -> int:
        """The order changes as a run fills in. The cursor stays on its tool, but at the top it shows the worst."""
        if self.table.cursor_row > 0 and self.tool in names:
            return names.index(self.tool)
        return 0

    def _show_tool(self) -> None:
        row = self.table.current
        self._tool.display = row is not None
        if row:
            self._tool.border_title = plain(f" {row.name}", "bold") + plain(f": {row.deploy} ")
            entry = row.entry()
            facts = {**entry.cells, **entry.facts.by_label}
            self._tool.update(_WITH_LINKS.blocks([Paragraph(facts.pop(WHY)), Facts(facts)]))

    def on_data_table_row_highlighted(self) -> None:
        self._show_tool()
        if self.tool != self._scrolled_to:  # a table that is only filled again must not undo the user's scrolling
            self._scrolled_to = self.tool
            self.call_after_refresh(self._scroll_to_tool)

    def _scroll_to_tool(self) -> None:
        """Brings the whole of the tool's text into view. For the first tool, the warnings matter more."""
        if self.table.cursor_row == 0:
            self.scroll_home(animate=False)
        else:
            self.scroll_to_widget(self._tool, animate=False)

    def on_resize(self) -> None:
        if self._report and self._drawn_for != self.app.size:
            self.show(self._report)


def _cells(tool: ToolRow) -> list[Text]:
    """The wrong calls come first among its counts, so that a cell that is cut still shows them."""
    groups = sorted(tool.groups(tool.lane), key=lambda group: "wrong" not in group.counted)
    counts = _WITH_LINKS.line(divided((group.span for group in groups), " · "))
    if not groups and tool.advice.outcomes:
        counts = cell(name_of("not_run").text, "dim")
    level_style = "bold" if tool.level else ""
    if tool.chosen:
        level_style = f"bold {ACCENT}"
    worst = tool.worst_cases.get("strict")
    return [
        joined_cell(PAINTER.line(tool.mark), Text(" "), cell(tool.name)),
        cell(tool.deploy, level_style),
        joined_cell(counts),
        cell(worst.text if worst else ""),
    ]
