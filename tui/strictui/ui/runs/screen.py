"""Runs: start one, watch it, and open what is stored."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import Static

from strictui.model.target import Consent
from strictui.runs import reports
from strictui.runs.bench.counts import RunCounts
from strictui.runs.bench.report import BenchReport, overview, sweep_section
from strictui.runs.bench.runner import PlanOptions
from strictui.runs.extract.records import STATES, ExtractedTexts
from strictui.runs.extract.report import extraction_sections
from strictui.runs.reports import ExportChoice
from strictui.runs.store.runs import BenchRun, ExtractionRun, Run, RunStore
from strictui.session.session import Session
from strictui.ui.consent import approve
from strictui.ui.keys import action
from strictui.ui.runs.drawing import bars, drawn
from strictui.ui.runs.forms import ExtractionForm, Order, RunForm, SweepForm
from strictui.ui.runs.jobs import Job
from strictui.ui.runs.reading import from_store
from strictui.ui.runs.review import ReviewSheet
from strictui.ui.runs.run_sheet import ReportSheet, RunSheet
from strictui.ui.tasks import background, cancel, tell
from strictui.ui.text import ACCENT, BAD, cell, plain
from strictui.ui.widgets.dialogs import Choose
from strictui.ui.widgets.files import ask_where_to_save
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import Table
from strictui.util.errors import StrictuiError
from strictui.util.files import replacing
from strictui.util.tables import Section

_EMPTY = "No run is stored yet. Press n to run the shipped suite in loose and strict."


class RunsScreen(MainScreen):
    NAME = "Runs"
    AUTO_FOCUS = "Table"
    ABOUT = "Each result is stored as it arrives, so a run that was cancelled or killed can be resumed."
    BINDINGS = [
        action("escape", "cancel", "Cancel", "Stop the run in progress; what has arrived stays stored"),
        action("enter", "open", "Open", "Read this run's report and cases, or review its records"),
        action("n", "new", "Suite", "Run a suite on the server in use"),
        action("w", "sweep", "Sweep", "Run a suite over profiles and flag values"),
        action("r", "resume", "Resume", "Go on with this run, or retry an extraction's failed texts"),
        action("c", "compare", "Compare", "Compare this run with another"),
        action("x", "export", "Export", "Write this run to a file"),
        action("f", "fixed", "Fixed", "Run it again with the fixed schemas that its report offers"),
        action("e", "extract", "Extract", "Extract records from texts"),
    ]

    def __init__(self, session: Session, consent: Consent) -> None:
        super().__init__(session)
        self._consent = consent
        self.job: Job | None = None
        self._last_job: Job | None = None
        self._runs: list[Run] = []
        self._table: Table[Run] = Table()
        self._detail = Panel("Reading the store…")
        self._summarised: Run | None = None
        self._retriable: Run | None = None
        self._followed = ""

    def compose_body(self) -> ComposeResult:
        yield self._table
        yield Static(id="status")
        yield self._detail

    def on_mount(self) -> None:
        self.while_shown(1, lambda: self._reload() if self.job else None)

    def on_screen_resume(self) -> None:
        self._summarised = None
        self._reload()

    @background
    async def _reload(self) -> None:
        try:
            self._runs = await from_store(RunStore.all)
        except StrictuiError as error:
            self._detail.say(str(error), BAD)
            return
        job, current = self.job, self._table.current
        wanted = current.name if current else ""
        # The cursor goes once to a job's run, as soon as that is listed, even if the job has ended by then.
        if (
            self._last_job
            and (name := self._last_job.name) != self._followed
            and any(r.name == name for r in self._runs)
        ):
            wanted = self._followed = name
        rows = [
            (
                run,
                [
                    cell(run.name, "bold"),
                    cell(run.created[5:16].replace("T", " ")),
                    cell(f"{run.done}/{run.total}", right=True),
                    cell("running" if job and job.name == run.name else run.state),
                    cell(run.setup.server.model),
                ],
            )
            for run in self._runs
        ]
        start = next((index for index, run in enumerate(self._runs) if run.name == wanted), 0)
        self._table.fill(["Run", "Began (UTC)", "Cases", "State"] + ["Model"] * self.is_wide, rows, start)
        self.query_one("#status", Static).update(plain(self._progress(), ACCENT))
        self.on_data_table_row_highlighted()

    def _progress(self) -> str:
        job = self.job
        run = next((run for run in self._runs if job and run.name == job.name), None)
        if job and job.launching and not job.runner:
            stage = job.launching.log.stages[-1] if job.launching.log and job.launching.log.stages else None
            return f"Launching {job.launching.name}" + (f": {stage.name}, {stage.seconds:.0f} s" if stage else "")
        if run is None:
            return "Preparing…" if job else ""
        filled = 24 * run.done // max(1, run.total)
        return f"{'█' * filled}{'·' * (24 - filled)} {run.done}/{run.total}"

    def on_data_table_row_highlighted(self) -> None:
        run, runner = self._table.current, self.job.runner if self.job else None
        if run is None:
            self._detail.say(_EMPTY)
        elif runner and runner.run.name == run.name:
            lanes = runner.counts.lane_scores()
            self._detail.show(drawn([bars(lanes), overview(lanes)]))
        elif run != self._summarised:
            self._summarised = run
            self._summarise(run)
        self.refresh_bindings()

    @background
    async def _summarise(self, run: Run) -> None:
        await asyncio.sleep(0.1)  # a cursor that only passes over a run should not start reading it
        sections, has_failures = await from_store(partial(_summary, run))
        if self._table.current == run:
            self._detail.show(drawn(sections))
            self._retriable = run if has_failures else None
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run, idle = self._table.current, self.job is None
        return {
            "cancel": not idle,
            "open": run is not None,
            "export": run is not None,
            "compare": run is not None and sum(type(each) is type(run) for each in self._runs) > 1,
            "resume": idle and run is not None and (run.state == "unfinished" or run == self._retriable),
            "fixed": idle and isinstance(run, BenchRun) and run.done > 0,
        }.get(action, idle or action not in ("new", "sweep", "extract"))

    @background
    async def _work(self, do: Callable[[Job], Awaitable[None]], *, then_open: bool = False) -> None:
        job = self.job = self._last_job = Job(self.session)
        self._reload()
        try:
            await do(job)
        finally:
            self.job, self._summarised = None, None
            if self.is_attached:
                self._reload()
        if job.runner and then_open and self.is_current:
            self.app.push_screen(RunSheet(job.runner.run, advice_first=True))
        elif job.name:
            tell(self, f"{job.name} is done.")

    def replay(self, recording: Path) -> None:
        if self.job:
            tell(self, "Another run is in progress. Wait for it, or cancel it with esc.", "error")
        else:
            self._work(lambda job: job.bench(Order(str(recording), PlanOptions(xray=True))), then_open=True)

    def action_cancel(self) -> None:
        cancel(self, self._work)

    @background
    async def action_new(self) -> None:
        if order := await self.app.push_screen_wait(RunForm()):
            self._work(lambda job: job.bench(order))

    @background
    async def action_sweep(self) -> None:
        profile = self.session.profile
        order = await self.app.push_screen_wait(SweepForm(profile.name if profile else ""))
        if order is None:
            return
        if profiles := await approve(self.app, [launch.profile for launch in order.launches], self._consent):
            launches = [replace(launch, profile=each) for launch, each in zip(order.launches, profiles, strict=True)]
            self._work(lambda job: job.sweep(replace(order, launches=launches)))

    @background
    async def action_extract(self) -> None:
        if typed := await self.app.push_screen_wait(ExtractionForm()):
            self._work(lambda job: job.extract(*typed))

    def action_resume(self) -> None:
        if run := self._table.current:
            self._work(lambda job: job.resume(run))

    def action_fixed(self) -> None:
        if isinstance(run := self._table.current, BenchRun):
            self._work(lambda job: job.bench_fixed(run), then_open=True)

    def action_open(self) -> None:
        match self._table.current:
            case ExtractionRun() as extraction:
                self.app.push_screen(ReviewSheet(extraction))
            case BenchRun() as benchmark:
                self.app.push_screen(RunSheet(benchmark))

    @background
    async def action_compare(self) -> None:
        run = self._table.current
        options = [(each.name, each) for each in self._runs if run and type(each) is type(run) and each.id != run.id]
        other = await self.app.push_screen_wait(Choose("Compare with", options))
        if run and other:
            before, after = sorted([run, other], key=lambda each: each.id)
            report = await from_store(lambda store: reports.comparison(store, before, after))
            self.app.push_screen(ReportSheet(f"{before.name} → {after.name}", report.sections))

    @background
    async def action_export(self) -> None:
        run = self._table.current
        if run is None:
            return
        choice = await self.app.push_screen_wait(Choose("Export as", _export_choices(run)))
        if choice is None:
            return
        suffix = "jsonl" if choice.form == "k2vv" else choice.form
        if path := await ask_where_to_save(self.app, "Export", f"{run.name.replace('/', '-')}.{suffix}"):
            await from_store(partial(_export, run, choice, path))
            tell(self, f"Wrote {path}.")


def _summary(run: Run, store: RunStore) -> tuple[list[Section], bool]:
    """A run's main tables, and whether it has failed texts to retry."""
    if isinstance(run, ExtractionRun):
        texts = ExtractedTexts(store, run).all()
        return extraction_sections(texts), any(text.state == "failed" for text in texts)
    assert isinstance(run, BenchRun)
    scores = RunCounts.of_run(store, run).scores(run)
    if run.problem:
        return BenchReport(run, scores).score_sections, False
    sections = [bars(scores.lanes), overview(scores.lanes)]
    if run.setup.sweep:
        sections.append(sweep_section(reports.sweep_reports(store, store.sweep_rows(run.setup.sweep.sweep))))
    return sections, False


def _export_choices(run: Run) -> list[tuple[str, ExportChoice]]:
    forms = [form for form in reports.FORMATS if form != "k2vv"]
    if isinstance(run, BenchRun):
        whole = [(form, ExportChoice(form)) for form in reversed(forms)]
        return whole + [(f"k2vv, {lane} lane", ExportChoice("k2vv", lane)) for lane in run.lanes]
    confirmed = [(f"{form}, confirmed", ExportChoice(form)) for form in forms]
    return confirmed + [(f"{form}, all", ExportChoice(form, states=STATES)) for form in forms]


def _export(run: Run, choice: ExportChoice, path: Path, store: RunStore) -> None:
    with replacing(path) as file:
        file.writelines(reports.exported(store, run, choice))
