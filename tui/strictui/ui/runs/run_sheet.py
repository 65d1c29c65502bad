"""One run: its report, its advice, its plot and its cases."""

from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from strictui.core.table import Section
from strictui.core.text import one_line
from strictui.reports import stored
from strictui.runtime.conversation import Exchange
from strictui.store.runs import Run, RunStore
from strictui.suites.export import compared
from strictui.suites.report import advice_sections, plot_points
from strictui.ui.runs.drawing import bars, drawn
from strictui.ui.runs.reading import from_store
from strictui.ui.tasks import background
from strictui.ui.text import MUTED, cell, fitting, plain, tabs
from strictui.ui.widgets.pages import Sheet, action
from strictui.ui.widgets.search import Search
from strictui.ui.widgets.table import Table

_VIEWS = ("Scores", "Turn strict on?", "Plot", "Cases")
SCORES, ADVICE, PLOT, CASES = range(4)
MAX_LISTED = 500


class ReportSheet(Sheet[None]):
    def __init__(self, heading: str, sections: list[Section]) -> None:
        super().__init__()
        self.heading, self._sections = heading, sections

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(drawn(self._sections)), classes="panel")


@dataclass(frozen=True)
class _Line:
    position: int
    prompt: str
    verdicts: str
    words: str


def _case_lines(store: RunStore, run: Run) -> list[_Line]:
    found = []
    for each in store.cases(run):
        results = compared(each, run)
        verdicts = " ".join(f"{r.verdict[0]}{'⚠' if r.doubts else ' '}" for r in results)
        words = {w for r in results for w in (r.outcome, *(c.name for c in r.calls), *(f.code for f in r.findings))}
        words |= {"changed"} if any(result.changes for result in results) else set()
        prompt = one_line(each.case.prompt, 160)
        found.append(_Line(each.position, prompt, verdicts, f"{prompt} {' '.join(words)}".casefold()))
    return found


class RunSheet(Sheet[None]):
    BINDINGS = [
        action("enter", "open", "Playground", "Open this case in the playground", priority=True),
        action("slash", "search", "Filter", "Filter the cases by number, tool, finding or prompt"),
        *(action(str(n + 1), f"view({n})", name, f"Show: {name}", show=False) for n, name in enumerate(_VIEWS)),
    ]

    def __init__(self, run: Run, *, advice_first: bool = False) -> None:
        super().__init__()
        self._run, self._view = run, ADVICE if advice_first else SCORES
        self._report: stored.Report | None = None
        self._lines: list[_Line] = []
        self._text = Static(plain("Reading the run…", MUTED))
        self._table: Table[_Line] = Table()
        self._search = Search("Filter by number, tool, finding or prompt")

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(self._text, classes="panel")
        yield self._search
        yield self._table

    @background
    async def on_mount(self) -> None:
        await self.action_view(self._view)
        self._report, self._lines = await from_store(
            lambda store: (stored.run_report(store, self._run), _case_lines(store, self._run))
        )
        self.on_input_changed()
        await self.action_view(self._view)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("open", "search") or self._view == CASES

    async def action_view(self, view: int) -> None:
        self._view, panel = view, self.query_one(VerticalScroll)
        self._table.display = self._search.display = view == CASES
        panel.display = view != CASES
        panel.set_class(view == PLOT, "-key")
        self.set_focus(self._table if view == CASES else panel)
        heading = fitting([*tabs(_VIEWS, view), plain(self._run.name, "bold")], self.app.size.width - 2)
        self.query_one("#heading", Static).update(heading)
        self.refresh_bindings()
        await self.query("PlotWidget").remove()
        if self._report is None:
            return
        data, advice = self._report.data, advice_sections(self._report.data)
        if view == PLOT:
            await self._plot()
        elif view == ADVICE:
            self._text.update(drawn(advice) if advice else plain("This needs calls in the strict lane.", MUTED))
        else:
            self._text.update(
                drawn([bars(data["lanes"]), *(each for each in self._report.sections if each not in advice)])
            )

    async def _plot(self) -> None:
        from textual_plot import PlotWidget

        assert self._report
        points = plot_points(self._report.data["lanes"])
        key = "  ".join(f"{chr(65 + n)}={lane}" for n, (lane, *_) in enumerate(points))
        self._text.update(plain(f"Capitals: valid shape. Small letters: right values.\n{key}"))
        await self.mount(plot := PlotWidget(allow_pan_and_zoom=False))
        for n, (_, seconds, *shares) in enumerate(points):
            for letter, style, share in zip(
                (chr(65 + n), chr(97 + n)), ("bold blue", "bold magenta"), shares, strict=True
            ):
                if share is not None:
                    plot.scatter([seconds], [share * 100], marker=letter, marker_style=style)
        times = [seconds for _, seconds, *_ in points] or [0]
        plot.set_xlimits(min(times) * 0.9, max(times) * 1.05 or 1)
        plot.set_ylimits(-5, 105)
        plot.set_xlabel("median seconds a turn")
        plot.set_ylabel("%")

    def on_input_changed(self) -> None:
        words = self._search.value.casefold().replace(",", " ").replace("#", " ").split()
        numbers, texts = {w for w in words if w.isdecimal()}, [w for w in words if not w.isdecimal()]
        found = [
            line
            for line in self._lines
            if (not numbers or str(line.position + 1) in numbers)
            and all(f" {word}" in f" {line.words}" for word in texts)
        ]
        lanes = self._run.setup["lanes"]
        room = max(12, self.app.size.width - 18 - 3 * len(lanes))
        rows = [
            (line, [cell(str(line.position + 1), right=True), Text(line.verdicts), cell(line.prompt, limit=room)])
            for line in found[:MAX_LISTED]
        ]
        listed = f"Prompt (the first {MAX_LISTED} of {len(found):,})" if len(found) > MAX_LISTED else "Prompt"
        self._table.fill(["#", " ".join(lane[:2] for lane in lanes), listed], rows, 0)

    def on_data_table_row_selected(self) -> None:
        self.action_open()

    @background
    async def action_open(self) -> None:
        line = self._table.current
        if self._search.has_focus or line is None:
            self._table.focus()
        elif found := await from_store(lambda store: store.case(self._run, line.position)):
            self.strictui.open_in_playground(Exchange(found.case, compared(found, self._run)))
