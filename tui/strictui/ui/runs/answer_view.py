"""The view that a run opens with: its answer."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.tool_rows import ToolRow
from strictui.ui.runs.answer_text import headline, outcome_bars, tool_table, tool_text
from strictui.ui.sizes import TALL
from strictui.ui.text import MUTED, plain
from strictui.ui.widgets.panel import ClickableText
from strictui.ui.widgets.table import Table

_MARGIN = 3  # columns: one of padding on each side, and the scroll bar's
_ROWS_BESIDE_THE_TABLE = 19  # that the bars at both ends, the sentence, a tool's text and the outcomes usually need
_LEAST_TABLE_HEIGHT = 4


class AnswerView(VerticalScroll):
    """The sentence, the bars, the tools, and the tool under the cursor in full. It scrolls as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.table: Table[ToolRow] = Table()
        self.table.auto_links = False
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
        width = self.app.size.width - _MARGIN
        self._headline.update(headline(report))
        tools = tool_table(report, width)
        self.table.styles.max_height = max(_LEAST_TABLE_HEIGHT, self.app.size.height - _ROWS_BESIDE_THE_TABLE)
        self.table.show_header = bool(tools.rows)
        self.table.fill(tools.headings, tools.rows, self._cursor_row_among(list(report.scores.advice)))
        self._outcomes.update(outcome_bars(report, width, is_brief=self.app.size.height < TALL))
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
            self._tool.update(tool_text(row))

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
