"""Runs: start one, watch it, and open what is stored."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from strictui import stored_runs
from strictui.extract.records import ExtractedTexts
from strictui.extract.report import extraction_sections
from strictui.model.target import Consent
from strictui.model.tools import Tool
from strictui.report.document import Block
from strictui.runs.bench.runner import PlanOptions, Runner
from strictui.runs.store.deletion import delete_runs, what_is_lost
from strictui.runs.store.runs import BenchRun, ExtractionRun, LoadRun, Run, RunStore
from strictui.session.session import Session
from strictui.ui.consent import approve
from strictui.ui.keys import action, more_action
from strictui.ui.runs.answer_view import PAINTER
from strictui.ui.runs.forms import ExtractionForm, RunForm, RunOptions, SweepForm
from strictui.ui.runs.job_slot import BUSY, JobSlot
from strictui.ui.runs.jobs import Job, from_store, progress_bar
from strictui.ui.runs.load_test import LoadSheet
from strictui.ui.runs.review import ReviewSheet
from strictui.ui.runs.run_sheet import ReportSheet, RunSheet
from strictui.ui.runs.saving import choose_and_save
from strictui.ui.tasks import background, cancel, follow, tell
from strictui.ui.text import ACCENT, BAD, cell, plain
from strictui.ui.widgets.dialogs import Choose, Confirm
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable
from strictui.util.errors import StrictuiError

RELOAD_SECONDS = 1  # while a job is in progress
SUMMARY_DELAY_SECONDS = 0.1  # a cursor that only passes over a run should not start reading it
PROGRESS_WIDTH = 24
_EMPTY = "No run is stored yet. Press n to run the shipped suite in loose and strict."


@dataclass(frozen=True)
class _Summary:
    """What is shown of the run under the cursor, and whether an extraction has failed texts to retry."""

    blocks: Sequence[Block]
    can_retry: bool = False


class RunsScreen(MainScreen):
    """The list of stored runs, over a summary of the one under the cursor. It does one job at a time."""

    NAME = "Runs"
    AUTO_FOCUS = "ItemTable"
    ABOUT = "Each result is stored as it arrives, so a run that was cancelled or killed can be resumed."
    BINDINGS = [
        action("x,escape", "cancel", "Stop", "Stop the run in progress; what has arrived stays stored"),
        action("enter", "open", "Open", "Read this run's report and cases, or review its records"),
        action("n", "new", "New run", "Run a suite on the server in use"),
        action("r", "resume", "Resume", "Go on with this run, or retry an extraction's failed texts"),
        action("equals_sign", "compare", "Compare", "Compare this run with another"),
        action("s", "export", "Save", "Write this run to a file"),
        action("f", "fixed", "Fix", "Run it again with the fixed schemas that its report offers"),
        action("delete", "delete", "Delete", "Delete this run for good, and give its space back"),
    ]
    MORE = [
        more_action("sweep", "Sweep", "Run a suite over profiles and flag values"),
        more_action("extract", "Extract", "Extract records from texts"),
    ]

    def __init__(self, session: Session, consent: Consent, slot: JobSlot) -> None:
        super().__init__(session)
        self._consent = consent
        self._slot = slot
        self._runs: list[Run] = []
        self._table: ItemTable[Run] = ItemTable()
        self._detail = Panel("Reading the store…")
        self._summarised: Run | None = None  # the run whose summary is shown, or is being read
        self._retriable: Run | None = None  # the run last summarised, if it has failed texts
        self._deleting: Run | None = None
        self._followed: tuple[Job, str] | None = None  # the last job, and its run, that the cursor was moved to

    @property
    def job(self) -> Job | None:
        return self._slot.job

    def compose_body(self) -> ComposeResult:
        yield self._table
        yield Static(id="status")
        yield self._detail

    def on_mount(self) -> None:
        self.while_shown(RELOAD_SECONDS, self._reload_if_busy)
        follow(self, self._slot.changed, self._read_afresh)

    def on_screen_resume(self) -> None:
        self._read_afresh()

    def _read_afresh(self) -> None:
        self._summarised = None
        self._reload()

    def on_data_table_row_highlighted(self) -> None:
        self._show_detail()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run = self._table.current
        idle = self.job is None
        match action:
            case "cancel":
                return not idle
            case "new" | "sweep" | "extract":
                return idle
            case "open" | "export":
                return run is not None
            case "delete":
                return run is not None and (self.job is None or self.job.name != run.name)
            case "compare":
                return run is not None and bool(self._comparable_with(run))
            case "resume":
                if run is None or isinstance(run, LoadRun):
                    return False
                return idle and (run.state == "unfinished" or run == self._retriable)
            case "fixed":
                return idle and isinstance(run, BenchRun) and run.done > 0 and not run.setup.pin
        return True

    # The list and the summary

    def _reload_if_busy(self) -> None:
        if self.job:
            self._reload()

    @background
    async def _reload(self) -> None:
        """Reads the list of runs again, and shows it."""
        try:
            self._runs = await from_store(RunStore.all)
        except StrictuiError as error:
            self._detail.say(str(error), BAD)
            return
        headings = ["Run", "Began (UTC)", "Cases", "State"]
        if self.is_wide:
            headings.append("Model")
        self._table.fill(headings, [(run, self._row(run)) for run in self._runs], self._choose_cursor_row())
        status = self.query_one("#status", Static)
        status.update(plain(self._progress(), ACCENT))
        status.display = self.job is not None  # a small window needs its row for the bars
        self._show_detail()

    def _choose_cursor_row(self) -> int:
        """The row for the cursor in a list that was just read.

        The cursor goes once to a job's run, as soon as that is listed, even if the job has ended by then. Otherwise it
        stays on the run that it was on or, if that was deleted, in its place.
        """
        names = [run.name for run in self._runs]
        job = self._slot.newest
        if job and (job, job.name) != self._followed and job.name in names:
            self._followed = (job, job.name)
            return names.index(job.name)
        current = self._table.current
        if current and current.name in names:
            return names.index(current.name)
        return max(0, min(self._table.cursor_row, len(names) - 1))

    def _row(self, run: Run) -> list[Text]:
        began = run.created[5:16].replace("T", " ")  # from the month to the minute
        running = self.job is not None and self.job.name == run.name
        return [
            cell(run.name, "bold"),
            cell(began),
            cell(f"{run.done}/{run.total}", right=True),
            cell("running" if running else run.state),
            cell(run.setup.server.model),
        ]

    def _progress(self) -> str:
        """The line that says how far the job has got. It is empty without a job."""
        job = self.job
        if job is None:
            return ""
        if job.sweep_session and not job.runner:
            return _launch_progress(job.sweep_session)
        for run in self._runs:
            if run.name == job.name:
                bar = progress_bar(run.done, run.total, PROGRESS_WIDTH)
                return f"{bar}  {job.time_left}".rstrip()
        return "Preparing…"

    def _show_detail(self) -> None:
        """Shows the scores of the run under the cursor: live if it is in progress, and otherwise from the store."""
        run = self._table.current
        runner = self.job.runner if self.job else None
        if run is None:
            self._detail.say(_EMPTY)
        elif run == self._deleting:
            cancel(self, self._summarise)  # it would fail halfway
            self._detail.say(f"Deleting {run.name}…")
        elif runner and runner.run.name == run.name:
            report = stored_runs.report_so_far(runner.run, runner.counts)
            self._detail.show(PAINTER.blocks(report.summary()))
        elif run != self._summarised:
            self._summarised = run
            self._summarise(run)
        self.refresh_bindings()

    @background
    async def _summarise(self, run: Run) -> None:
        await asyncio.sleep(SUMMARY_DELAY_SECONDS)
        is_running = self.job is not None and self.job.name == run.name
        summary = await from_store(partial(_read_summary, run, is_running))
        if self._table.current == run:
            self._detail.show(PAINTER.blocks(summary.blocks))
            self._retriable = run if summary.can_retry else None
            self.refresh_bindings()

    # Jobs

    @background
    async def _start_job(self, work: Callable[[Job], Awaitable[None]], *, opens: bool = False) -> None:
        """Does `work` as the job in progress. With `opens`, its run's sheet shows the answer filling in."""
        job = Job(self.session, lambda warning: tell(self, warning, "warning"))
        job.on_runner = partial(self._run_began, job, opens=opens)
        await self._slot.hold(job, work, partial(cancel, self, self._start_job))
        front = self.app.screen
        if job.name and not (isinstance(front, RunSheet) and front.run_name == job.name):
            tell(self, f"{job.name} is done.")

    def _run_began(self, job: Job, runner: Runner, *, opens: bool) -> None:
        if job.missing_lanes:
            tell(self, job.missing_lanes, "warning")
        if opens and self.app.screen is self:
            self.app.push_screen(RunSheet(self.session, runner.run, job))

    def _start_if_idle(self, work: Callable[[Job], Awaitable[None]]) -> bool:
        """Starts a job that another screen asked for, and opens its run. False if one is in progress."""
        if self.job:
            tell(self, BUSY, "error")
            return False
        self._start_job(work, opens=True)
        return True

    def replay(self, recording: Path) -> None:
        """Runs a recording as a suite."""
        self._start_if_idle(lambda job: job.bench(RunOptions(str(recording), PlanOptions())))

    def trial(self, tools: list[Tool], about: str) -> None:
        if self._start_if_idle(lambda job: job.trial(tools)):
            tell(self, about)

    def resume(self, run: Run) -> None:
        self._start_if_idle(lambda job: job.resume(run))

    def action_cancel(self) -> None:
        self._slot.stop()

    @background
    async def action_new(self) -> None:
        if options := await self.app.push_screen_wait(RunForm()):
            self._start_job(lambda job: job.bench(options))

    @background
    async def action_sweep(self) -> None:
        profile = self.session.profile
        options = await self.app.push_screen_wait(SweepForm(profile.name if profile else ""))
        if options is None:
            return
        chosen = [launch.profile.with_policy(self.session.policy) for launch in options.launches]
        profiles = await approve(self.app, chosen, self._consent)
        if not profiles:
            return
        launches = [
            replace(launch, profile=approved) for launch, approved in zip(options.launches, profiles, strict=True)
        ]
        self._start_job(lambda job: job.sweep(replace(options, launches=launches)))

    @background
    async def action_extract(self) -> None:
        if options := await self.app.push_screen_wait(ExtractionForm()):
            self._start_job(lambda job: job.extract(options))

    def action_resume(self) -> None:
        if run := self._table.current:
            self._start_job(lambda job: job.resume(run))

    def action_fixed(self) -> None:
        if isinstance(run := self._table.current, BenchRun):
            self._start_job(lambda job: job.bench_fixed(run), opens=True)

    # Stored runs

    def action_open(self) -> None:
        match self._table.current:
            case ExtractionRun() as extraction:
                self.app.push_screen(ReviewSheet(extraction))
            case BenchRun() as benchmark:
                self.app.push_screen(RunSheet(self.session, benchmark, self.job))
            case LoadRun(name=name):
                self.app.push_screen(LoadSheet(name, self.job if self.job and self.job.name == name else None))

    def _comparable_with(self, run: Run) -> list[Run]:
        """The other runs of the same kind."""
        return [other for other in self._runs if type(other) is type(run) and other.id != run.id]

    @background
    async def action_compare(self) -> None:
        run = self._table.current
        if run is None:
            return
        options = [(other.name, other) for other in self._comparable_with(run)]
        chosen = await self.app.push_screen_wait(Choose("Compare with", options))
        if chosen is None:
            return
        before, after = sorted([run, chosen], key=lambda each: each.id)
        report = await from_store(lambda store: stored_runs.comparison(store, before, after))
        self.app.push_screen(ReportSheet(f"{before.name} → {after.name}", report.blocks))

    @background
    async def action_export(self) -> None:
        if run := self._table.current:
            await choose_and_save(self, run)

    @background
    async def action_delete(self) -> None:
        run = self._table.current
        if run is None:
            return
        lost = await from_store(lambda store: what_is_lost(store, run))
        if not await self.app.push_screen_wait(Confirm("Delete this run?", lost, "Delete")):
            return
        self._deleting = run
        self._show_detail()
        try:
            deletion = await from_store(lambda store: delete_runs(store, [run]))
        finally:
            self._deleting = None
            self._summarised = None
            self._reload()
        tell(self, " ".join([deletion.summary, *deletion.warnings]), "warning" if deletion.warnings else "information")


def _launch_progress(session: Session) -> str:
    """The line that names a sweep's launch, and the stage that it has reached."""
    if not session.log or not session.log.stages:
        return f"Launching {session.name}"
    stage = session.log.stages[-1]
    return f"Launching {session.name}: {stage.name}, {stage.seconds:.0f} s"


def _read_summary(run: Run, is_running: bool, store: RunStore) -> _Summary:
    if isinstance(run, LoadRun):
        return _Summary(stored_runs.load_report(store, run.name, is_running=is_running).summary())
    if isinstance(run, ExtractionRun):
        texts = ExtractedTexts(store, run).all()
        return _Summary(extraction_sections(texts), can_retry=any(text.state == "failed" for text in texts))
    assert isinstance(run, BenchRun)
    blocks = stored_runs.unaudited_report(store, run).summary()
    if run.setup.sweep and not run.problem:
        name = run.setup.sweep.sweep
        blocks += stored_runs.sweep_report(name, stored_runs.sweep_reports(store, store.sweep_rows(name))).blocks
    return _Summary(blocks)
