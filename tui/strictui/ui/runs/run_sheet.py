"""One run: its report, its advice, its plot and its cases."""

from textual.app import ComposeResult

from strictui.runs import reports
from strictui.runs.bench.report import BenchReport
from strictui.runs.store.runs import BenchRun
from strictui.session.conversation import Turn
from strictui.ui.keys import action, search_action
from strictui.ui.messages import OpenInPlayground
from strictui.ui.runs.cases import CaseRow, case_rows, list_cases
from strictui.ui.runs.drawing import bars, drawn
from strictui.ui.runs.reading import from_store
from strictui.ui.tasks import background
from strictui.ui.text import fitting, plain, tabs
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.search import Search
from strictui.ui.widgets.table import Table
from strictui.util.tables import Section

_VIEWS = ("Scores", "Turn strict on?", "Plot", "Cases")
SCORES, ADVICE, PLOT, CASES = range(4)


class ReportSheet(Sheet[None]):
    def __init__(self, heading: str, sections: list[Section]) -> None:
        super().__init__(heading)
        self._panel = Panel()
        self._panel.show(drawn(sections))

    def compose_body(self) -> ComposeResult:
        yield self._panel


class RunSheet(Sheet[None]):
    BINDINGS = [
        action("enter", "open", "Playground", "Open this case in the playground"),
        search_action("Filter", "Filter the cases by number, tool, finding or prompt"),
        *(action(str(n + 1), f"view({n})", name, f"Show: {name}", show=False) for n, name in enumerate(_VIEWS)),
    ]

    def __init__(self, run: BenchRun, *, advice_first: bool = False) -> None:
        super().__init__()
        self._run, self._view = run, ADVICE if advice_first else SCORES
        self._report: BenchReport | None = None
        self._rows: list[CaseRow] = []
        self._text = Panel("Reading the run…")
        self._table: Table[CaseRow] = Table()
        self._search = Search("Filter by number, tool, finding or prompt")

    def compose_body(self) -> ComposeResult:
        yield from (self._text, self._search, self._table)

    @background
    async def on_mount(self) -> None:
        await self.action_view(self._view)
        self._report, self._rows = await from_store(
            lambda store: (reports.stored_bench_report(store, self._run), case_rows(store, self._run))
        )
        self.on_input_changed()
        await self.action_view(self._view)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        listing = self._view == CASES
        return {"search": listing, "open": listing and self._table.current is not None}.get(action, True)

    async def action_view(self, view: int) -> None:
        self._view, report = view, self._report
        self._table.display = self._search.display = report is not None and view == CASES
        self._text.display = report is None or view in (SCORES, ADVICE)
        self.set_focus(self._table if view == CASES else self._text)
        self.show_heading(fitting([*tabs(_VIEWS, view), plain(self._run.name, "bold")], self.app.size.width - 2))
        self.refresh_bindings()
        await self.query("LanePlot").remove()
        if report is None:
            return
        advice = report.advice_sections
        if view == PLOT:
            from strictui.ui.runs.plot import LanePlot  # it brings numpy

            await self.mount(LanePlot(report.scores.lanes))
        elif view == ADVICE and not advice:
            self._text.say("This needs calls in the strict lane. Run a suite with that lane.")
        else:
            scores = [bars(report.scores.lanes), *report.score_sections, report.setup_section]
            self._text.show(drawn(advice if view == ADVICE else scores))
            self._text.scroll_home(animate=False)

    def on_input_changed(self) -> None:
        list_cases(self._table, self._rows, self._run.lanes, self._search.value)
        self.refresh_bindings()

    @background
    async def action_open(self) -> None:
        row = self._table.current
        if row and (found := await from_store(lambda store: store.case(self._run, row.position))):
            self.post_message(OpenInPlayground(Turn(found.case, found.compared(self._run.lanes))))
