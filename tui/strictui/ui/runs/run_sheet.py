"""One run: its report, its advice, its plot and its cases."""

from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult

from strictui.model.result import LaneResult, Outcome
from strictui.runs import reports
from strictui.runs.bench.report import BenchReport
from strictui.runs.store.runs import BenchRun, RunStore, StoredCase
from strictui.session.conversation import Turn
from strictui.ui.keys import action, search_action
from strictui.ui.messages import OpenInPlayground
from strictui.ui.runs.drawing import accuracy_bars, draw_sections
from strictui.ui.runs.jobs import from_store
from strictui.ui.tasks import background
from strictui.ui.text import OUTCOME, WARN, cell, fitting, plain, tabs
from strictui.ui.widgets.line import Search
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import Table
from strictui.util.tables import Section
from strictui.util.text import one_line

MAX_LISTED = 500
MAX_PROMPT_LENGTH = 160
LANE_WIDTH = 24  # with fewer cells than this for each lane, a mark stands in place of its verdict
BRIEF_HEADING_LENGTH = 3

_VIEWS = ("Scores", "Turn strict on?", "Plot", "Cases")
SCORES, ADVICE, PLOT, CASES = range(len(_VIEWS))


@dataclass(frozen=True)
class _Verdict:
    """The little that the list of cases keeps of one result."""

    text: str  # a mark, then words
    outcome: Outcome
    doubted: bool  # whether any of its values is

    def to_cell(self, *, brief: bool) -> Text:
        text = self.text[0] if brief else self.text
        shown = Text.assemble((text, OUTCOME[self.outcome]))
        if self.doubted:
            shown.append("⚠" if brief else " ⚠", WARN)
        return shown


_NO_RESULT = _Verdict(" ", "no_call", doubted=False)


@dataclass(frozen=True)
class _CaseRow:
    """One case in the list of a run's cases."""

    position: int
    prompt: str
    verdicts: dict[str, _Verdict]  # by lane
    searchable: str  # the words that the filter looks among, each after a space

    @staticmethod
    def of(stored: StoredCase, lanes: list[str]) -> "_CaseRow":
        results = stored.compared(lanes)
        verdicts = {result.label: _Verdict(result.verdict, result.outcome, bool(result.doubts)) for result in results}
        prompt = one_line(stored.case.prompt, MAX_PROMPT_LENGTH)
        searchable = f" {prompt} {' '.join(_keywords(results))}".casefold()
        return _CaseRow(stored.position, prompt, verdicts, searchable)

    @property
    def number(self) -> str:
        """Its position as people see it."""
        return str(self.position + 1)

    def cells(self, lanes: list[str], *, brief: bool) -> list[Text]:
        verdicts = [self.verdicts.get(lane, _NO_RESULT).to_cell(brief=brief) for lane in lanes]
        return [cell(self.number, right=True), *verdicts, cell(self.prompt)]


def _keywords(results: list[LaneResult]) -> set[str]:
    """The words that find a case, besides those of its prompt."""
    words: set[str] = set()
    for result in results:
        words.add(result.outcome)
        words.update(call.name for call in result.calls)
        words.update(finding.code for finding in result.findings)
        if result.known_changes:
            words.add("changed")
    return words


def _filtered(rows: list[_CaseRow], typed: str) -> list[_CaseRow]:
    """The rows that match a filter: any one of its numbers, and each of its other terms as the start of a word."""
    terms = typed.casefold().replace(",", " ").replace("#", " ").split()
    numbers = {term for term in terms if term.isdecimal()}
    prefixes = [term for term in terms if not term.isdecimal()]
    if numbers:
        rows = [row for row in rows if row.number in numbers]
    for prefix in prefixes:
        rows = [row for row in rows if f" {prefix}" in row.searchable]
    return rows


class ReportSheet(Sheet[None]):
    """A report that is only to be read, such as a comparison of two runs."""

    def __init__(self, heading: str, sections: list[Section]) -> None:
        super().__init__(heading)
        self._panel = Panel()
        self._panel.show(draw_sections(sections))

    def compose_body(self) -> ComposeResult:
        yield self._panel


class RunSheet(Sheet[None]):
    """One run of a suite, in four views that the number keys choose among."""

    BINDINGS = [
        action("enter", "open", "Playground", "Open this case in the playground"),
        search_action("Filter", "Filter the cases by number, tool, finding or prompt"),
        *(action(str(n + 1), f"view({n})", name, f"Show: {name}", show=False) for n, name in enumerate(_VIEWS)),
    ]

    def __init__(self, run: BenchRun, *, advice_first: bool = False) -> None:
        super().__init__()
        self._run = run
        self._view = ADVICE if advice_first else SCORES
        self._report: BenchReport | None = None  # until it has been read
        self._rows: list[_CaseRow] = []
        self._panel = Panel("Reading the run…")
        self._table: Table[_CaseRow] = Table()
        self._search = Search("Filter by number, tool, finding or prompt")

    def compose_body(self) -> ComposeResult:
        yield self._panel
        yield self._search
        yield self._table

    @background
    async def on_mount(self) -> None:
        await self._show_view(self._view)
        self._report, self._rows = await from_store(self._read)
        self._list_cases()
        await self._show_view(self._view)

    def on_input_changed(self) -> None:
        self._list_cases()

    def _read(self, store: RunStore) -> tuple[BenchReport, list[_CaseRow]]:
        """The run's report, and a row for each of its cases."""
        report = reports.stored_bench_report(store, self._run)
        rows = [_CaseRow.of(stored, self._run.lanes) for stored in store.cases(self._run)]
        return report, rows

    async def _show_view(self, view: int) -> None:
        self._view = view
        report = self._report
        lists_cases = report is not None and view == CASES
        self._table.display = lists_cases
        self._search.display = lists_cases
        self._panel.display = report is None or view in (SCORES, ADVICE)
        self.set_focus(self._table if view == CASES else self._panel)
        heading = [*tabs(_VIEWS, view), plain(self._run.name, "bold")]
        self.show_heading(fitting(heading, self.line_width))
        self.refresh_bindings()
        await self.query("LanePlot").remove()
        if report is None:
            return
        if view == PLOT:
            from strictui.ui.runs.plot import LanePlot  # it brings numpy

            await self.mount(LanePlot(report.scores.lanes))
        elif view != ADVICE:
            self._show_sections([accuracy_bars(report.scores.lanes), *report.score_sections, report.setup_section])
        elif advice := report.advice_sections:
            self._show_sections(advice)
        else:
            self._panel.say("This needs calls in the strict lane. Run a suite with that lane.")

    def _show_sections(self, sections: list[Section]) -> None:
        self._panel.show(draw_sections(sections))
        self._panel.scroll_home(animate=False)

    def _list_cases(self) -> None:
        """Fills the table with the cases that match the filter."""
        lanes = self._run.lanes
        found = _filtered(self._rows, self._search.value)
        brief = len(lanes) * LANE_WIDTH > self.app.size.width
        lane_headings = [lane[:BRIEF_HEADING_LENGTH] for lane in lanes] if brief else lanes
        if self._rows and not found:
            prompt_heading = "Nothing matches the filter."
        elif len(found) > MAX_LISTED:
            prompt_heading = f"Prompt (the first {MAX_LISTED} of {len(found):,})"
        else:
            prompt_heading = "Prompt"
        rows = [(row, row.cells(lanes, brief=brief)) for row in found[:MAX_LISTED]]
        self._table.fill(["#", *lane_headings, prompt_heading], rows, start=0)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "search":
                return self._view == CASES
            case "open":
                return self._view == CASES and self._table.current is not None
        return True

    async def action_view(self, view: int) -> None:
        await self._show_view(view)

    @background
    async def action_open(self) -> None:
        row = self._table.current
        if row is None:
            return
        if stored := await from_store(lambda store: store.case(self._run, row.position)):
            self.post_message(OpenInPlayground(Turn(stored.case, stored.compared(self._run.lanes))))
