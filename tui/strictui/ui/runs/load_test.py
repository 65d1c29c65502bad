"""The load test in the app: its one question, and the sheet on which its curves fill in under the meters."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from msgspec import structs
from textual.app import App
from textual.widgets import Static

from strictui import stored_runs
from strictui.report.document import Block, Curves, Paragraph, Section
from strictui.runs.bench.suite import open_suite
from strictui.runs.load.apart import LoadProgress
from strictui.runs.load.plan import LONGEST_SECONDS, SHORTEST_SECONDS, LoadOptions, make_plan
from strictui.runs.load.report import LoadReport
from strictui.runs.setup import LoadPlan
from strictui.session.origin import describe_server
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.messages import RunStopRequested
from strictui.ui.meters.view import MeterRoom
from strictui.ui.runs.answer_view import PAINTER
from strictui.ui.runs.forms import StartForm
from strictui.ui.runs.job_slot import BUSY, JobSlot
from strictui.ui.runs.jobs import Job, from_store
from strictui.ui.runs.run_sheet import FOLLOW_SECONDS, ReportSheet
from strictui.ui.runs.saving import choose_and_save
from strictui.ui.sizes import TALL
from strictui.ui.tasks import background, tell
from strictui.ui.text import ACCENT, WARN, fitting, plain
from strictui.ui.widgets.line import LineInput
from strictui.util.errors import EngineError, InputError
from strictui.util.paths import SHIPPED_NAME
from strictui.util.text import and_joined, count, rough_time

_SHORT_PLOT_HEIGHT = 7  # rows
_TALL_PLOT_HEIGHT = 11


class LoadForm(StartForm[LoadOptions]):
    """Says what a load test would do to a server and for how long, and lets that be changed."""

    def __init__(self, address: str, usual: LoadPlan, requests_now: int) -> None:
        self._address = address
        self._usual = usual
        self._requests_now = requests_now
        fields = {
            "Concurrency": LineInput("", " ".join(map(str, usual.concurrency))),
            "Seconds a spell": LineInput("", f"{usual.seconds:g}"),
        }
        super().__init__("Load test", fields, self._about(usual))

    def _about(self, plan: LoadPlan) -> str:
        about = (
            f"This keeps up to {count(max(plan.concurrency), 'request')} running on {self._address}. Its other "
            "clients will be slowed, and will spoil the figures.\n\n"
            f"It times {and_joined(plan.lanes)} in turn, in {count(plan.spells, 'spell')}. That takes at least "
            f"{rough_time(plan.spells * plan.seconds)}, and much longer where replies are slow."
        )
        if self._requests_now:
            about += f"\n\n⚠ The server is in use: it has {count(self._requests_now, 'request')} now."
        return about

    def on_input_changed(self) -> None:
        """What is only half typed leaves the message as it was."""
        try:
            options = self._options(float(self.text("Seconds a spell") or self._usual.seconds))
        except (InputError, ValueError):
            return
        plan = structs.replace(self._usual, concurrency=list(options.concurrency), seconds=options.seconds)
        self.query_one("#message", Static).update(plain(self._about(plan)))

    def answer(self) -> LoadOptions:
        return self._options(self.number("Seconds a spell", SHORTEST_SECONDS, LONGEST_SECONDS) or self._usual.seconds)

    def _options(self, seconds: float) -> LoadOptions:
        try:
            chosen = {int(each) for each in self.text("Concurrency").replace(",", " ").split()}
        except ValueError as error:
            raise InputError("Concurrency must be whole numbers, such as 1 4 16.") from error
        options = LoadOptions(concurrency=tuple(sorted(chosen or self._usual.concurrency)), seconds=seconds)
        options.check()
        return options


async def ask_for_load(app: App[Any], session: Session, slot: JobSlot) -> LoadOptions | None:
    """What the user chose, or None if they declined or have gone to another screen."""
    asked_from = app.screen
    if slot.job:
        raise InputError(BUSY)
    server = session.ready_server()
    suite = await asyncio.to_thread(open_suite, SHIPPED_NAME)
    usual = make_plan(LoadOptions(), suite, suite.size, server, await describe_server(server))
    if app.screen is not asked_from:
        return None
    # The proof's requests are the app's own, and the test waits for them.
    requests_now = 0 if session.proving else round((session.latest.running or 0) + (session.latest.waiting or 0))
    return await app.push_screen_wait(LoadForm(server.client.url.partition("://")[2], usual, requests_now))


async def do_load(
    app: App[Any], session: Session, slot: JobSlot, options: LoadOptions, stop: Callable[[], None]
) -> None:
    """Holds a load test as the app's job, with its sheet in front. `stop` cancels the worker that awaits this."""
    if slot.job:
        raise InputError(BUSY)
    job = Job(session, lambda warning: tell(app, warning, "warning"))

    def stop_without_server() -> None:
        """At once, or the requests that a relaunch cuts off would count as a lane's failures."""
        if session.state != "ready":
            session.changed.unsubscribe(stop_without_server)
            tell(app, "The load test has stopped, since its server is gone. What it measured is stored.", "warning")
            stop()

    if session.state != "ready":
        raise EngineError("The server is not ready, so the load test has not begun.")
    app.push_screen(LoadSheet(job=job))
    session.changed.subscribe(stop_without_server)
    try:
        await slot.hold(job, lambda job: job.load(options), stop)
    finally:
        with suppress(ValueError):
            session.changed.unsubscribe(stop_without_server)
    if not isinstance(app.screen, LoadSheet):
        report = await from_store(partial(stored_runs.load_report, name=job.name))
        tell(app, f"{job.name} is done. {report.headline}")


async def show_load(app: App[Any], job: Job) -> None:
    """Brings the sheet of the test in progress to the front."""
    sheet = next((each for each in app.screen_stack if isinstance(each, LoadSheet) and each.job is job), None)
    if sheet is None:
        app.push_screen(LoadSheet(job=job))
    while sheet and app.screen is not sheet:
        await app.screen.dismiss()


class LoadSheet(ReportSheet):
    """A load run's report, from the store. That of the job in progress is read again at each step."""

    ABOUT = (
        "A spell is one lane at one concurrency, and the lanes take turns. Where their marks stand side by side, "
        "their figures are close, and the tables below have them exactly.\n"
        "Leaving this sheet does not stop a load test, and L comes back to it. Until it ends, the app sends the server "
        "no other prompt."
    )
    BINDINGS = [
        action("x", "stop", "Stop", "Stop this load test; what it has measured stays stored"),
        action("s", "save", "Save", "Write this run to a file"),
    ]

    def __init__(self, name: str = "", job: Job | None = None) -> None:
        """It shows the run of that name, or else the job's."""
        super().__init__("", [Paragraph("Reading the run…" if name else "Preparing…", "note")])
        self.job = job
        self._run_name = name
        self._report: LoadReport | None = None
        self._followed: tuple[LoadProgress | None, bool] | None = None  # the job's step, and whether it was running

    @property
    def _is_running(self) -> bool:
        return self.job is not None and not self.job.has_ended

    def meter_room(self) -> MeterRoom:
        return "third" if self.job else "line"

    def on_mount(self) -> None:
        self._follow()
        if self.job:
            self.while_shown(FOLLOW_SECONDS, self._follow)

    def on_resize(self) -> None:
        self._draw()

    def _follow(self) -> None:
        now = (self.job.load_progress if self.job else None, self._is_running)
        if now == self._followed:
            return
        self._followed = now
        if self.job:
            self._run_name = self.job.name
        if self._run_name:
            self._read()
        elif self._is_running:
            self._show_heading()
        else:
            self.close(None)  # it ended before it had a run

    @background
    async def _read(self) -> None:
        read = partial(stored_runs.load_report, name=self._run_name, is_running=self._is_running)
        self._report = await from_store(read)
        self._draw()
        self.refresh_bindings()

    def _draw(self) -> None:
        self._show_heading()
        if self._report:
            height = _TALL_PLOT_HEIGHT if self.app.size.height >= TALL else _SHORT_PLOT_HEIGHT
            self._panel.show(replace(PAINTER, plot_height=height).blocks(_curves_first(self._report)))

    def _show_heading(self) -> None:
        report = self._report
        parts = [plain(self._run_name or "Load test", "bold")]
        if self._is_running and self.job and (progress := self.job.load_progress):
            parts += [plain(progress.step, f"bold {ACCENT}"), plain(progress.time_left)]
        if report and report.warnings:
            parts.append(plain(f"⚠ {count(len(report.warnings), 'warning')} below", WARN))
        if report:
            parts.append(plain(report.run.setup.server.short_model))
        self.show_heading(fitting(parts, self.line_width))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "stop":
                return self._is_running
            case "save":
                return self._report is not None and not self._is_running
        return True

    def action_stop(self) -> None:
        self.post_message(RunStopRequested())

    @background
    async def action_save(self) -> None:
        assert self._report
        await choose_and_save(self, self._report.run)


def _curves_first(report: LoadReport) -> list[Block]:
    """The report with its curves right under its answer, where no warning can push them out of a small window."""
    blocks = [block for block in report.blocks() if not (isinstance(block, Curves) or _is_empty(block))]
    answer = list(takewhile(lambda block: isinstance(block, Paragraph) and block.role != "warning", blocks))
    return [*answer, report.curves(), *blocks[len(answer) :]]


def _is_empty(block: Block) -> bool:
    return isinstance(block, Section) and block.is_empty
