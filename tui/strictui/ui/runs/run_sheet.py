"""One run: its answer, its details, its plot and its cases."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from strictui import stored_runs
from strictui.probe.policy import ToolLevel
from strictui.report.document import Block, Link
from strictui.runs.bench.case_groups import meanings
from strictui.runs.bench.details import chart
from strictui.runs.bench.outcomes import Levels
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.scores import ParserHint
from strictui.runs.store.runs import BenchRun
from strictui.runs.trial.cases import tools_of_run
from strictui.session.session import Session
from strictui.ui.keys import EXPORT, TAB_ACTIONS, action, more_action, search_action
from strictui.ui.messages import ExportRequested, ResumeRequested, RunStopRequested, TrialRequested
from strictui.ui.parser_fix import launch_with_parser
from strictui.ui.runs.answer_view import PAINTER, AnswerView
from strictui.ui.runs.cases import CaseList, CaseSheet
from strictui.ui.runs.deploy import Deployer
from strictui.ui.runs.jobs import Job, from_store
from strictui.ui.runs.saving import save_run
from strictui.ui.tasks import background, tell
from strictui.ui.text import ACCENT, fitting, plain, tabs
from strictui.ui.widgets.dialogs import Choose
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.util.errors import InputError
from strictui.util.text import count, one_line

FOLLOW_SECONDS = 0.5  # between two looks at a run in progress
SLOW_TO_READ = 1000  # cases
_LEVELS: tuple[ToolLevel, ...] = ("guarded", "strict", "typed", "envelope")  # in the order in which a key offers them


class _View(IntEnum):
    """The sheet's tabs, in order."""

    ANSWER = 0
    DETAILS = 1
    PLOT = 2
    CASES = 3


_VIEW_NAMES = ("Answer", "Details", "Plot", "Cases")


class ReportSheet(Sheet[None]):
    """A report that is only to be read, such as a comparison of two runs."""

    def __init__(self, heading: str, blocks: Sequence[Block]) -> None:
        super().__init__(heading)
        self._panel = Panel()
        self._panel.show(PAINTER.blocks(blocks))

    def compose_body(self) -> ComposeResult:
        yield self._panel


class RunSheet(Sheet[None]):
    """One run of a suite, in four views that the number keys choose among. A run in progress fills in."""

    AUTO_FOCUS = ""
    ABOUT = (
        "The first bar is what an agent would get under the recommended policy. Every tool is guarded, unless strict "
        "earns its place. Press → to give a tool another level, and see that bar move.\n"
        f"{meanings(['silently_wrong', 'invalid', 'declined'])} A trial's cases are meant to tempt, so its counts "
        "are not rates.\n"
        "Click an underlined count to see its cases. Leaving this sheet does not stop a run."
    )
    BINDINGS = [
        action("x", "stop", "Stop", "Stop this run; what has arrived stays stored"),
        action("r", "resume", "Resume", "Go on with this run"),
        action("enter", "choose_count", "Cases", "Choose a count of this tool or of a lane, and list its cases"),
        action("enter", "open", "Open", "Show this case, with its lanes side by side"),
        search_action("Filter", "Filter the cases by number, tool, finding or prompt"),
        action(
            "right", "next_level", "Level", "Give this tool the next level, and see the first bar move", priority=True
        ),
        action("d", "apply_policy", "Deploy", "Apply the policy to the running server"),
        action("s", "save_policy", "Save", "Write the policy to a file"),
        action("f", "fix_parser", "Fix parser", "Launch the profile in use with the tool parser that the hint offers"),
        action("v", "trial", "Verdict", "Run a trial of the tools of which too little is known, or else of all"),
        *TAB_ACTIONS,
        EXPORT,
    ]
    MORE = [more_action("save_report", "Save the report", "Write this report as one HTML page, to send")]

    def __init__(self, session: Session, run: BenchRun, job: Job | None = None) -> None:
        """`job` is the one in progress, whichever run it is working on."""
        super().__init__()
        self.session = session
        self._run = run
        self._job = job
        self._runner = job.runner if job and job.runner and job.runner.run.id == run.id else None  # while it works
        self._view = _View.ANSWER
        self._report: BenchReport | None = None  # until it has been read
        self._chosen: Levels = {}  # the levels that the user gave in place of the recommended ones
        self._is_stored = False  # whether the report is the store's, and not a glimpse of a run in progress
        self._audit_began = False
        self._cases_drawn: int | None = None  # of a run in progress
        self._answer = AnswerView()
        self._details = Panel("Reading the run…")
        self._cases = CaseList(run)
        self._details.display = False
        self._cases.display = False

    @property
    def run_name(self) -> str:
        return self._run.name

    def compose_body(self) -> ComposeResult:
        yield self._answer
        yield self._details
        yield self._cases

    def on_mount(self) -> None:
        self._show_view(_View.ANSWER)
        if self._runner:
            self._follow()
            self.while_shown(FOLLOW_SECONDS, self._follow)
        else:
            self._read()

    # The report

    def _follow(self) -> None:
        """Shows what a run in progress has found so far."""
        runner = self._runner
        if runner is None or self._job is None:
            return
        if self._job.has_ended or self._job.runner is not runner:
            self._runner = None
            self._show_heading()
            self._cases.catch_up()
            self._read()
        elif runner.counts.cases != self._cases_drawn:
            self._cases_drawn = runner.counts.cases
            self._show_report(stored_runs.report_so_far(runner.run, runner.counts))
        else:
            self._show_heading()

    @background
    async def _read(self) -> None:
        report = await from_store(partial(stored_runs.unaudited_report, run=self._run))
        self._run = report.run
        self._is_stored = True
        self._show_report(report)

    @background
    async def _audit(self) -> None:
        """Adds the audit's fixes to the details. That may start the engine's Python, so nothing else waits for it."""
        self._details.border_title = "Auditing the schemas…"
        try:
            self._show_report(await from_store(partial(stored_runs.stored_bench_report, run=self._run)))
        finally:
            self._details.border_title = ""

    def _show_report(self, report: BenchReport) -> None:
        self._report = replace(report, chosen=self._chosen)
        self._answer.fix_key = "f" if self._offer else ""
        self._answer.show(self._report)
        self._show_heading()
        self._draw_details_or_plot()
        self.refresh_bindings()

    # The views

    def _show_view(self, view: _View, behind: Link | None = None) -> None:
        self._view = view
        self._answer.display = view == _View.ANSWER
        self._details.display = view in (_View.DETAILS, _View.PLOT)
        self._cases.display = view == _View.CASES
        focused: dict[_View, Widget] = {_View.ANSWER: self._answer.table, _View.CASES: self._cases.table}
        self.set_focus(focused.get(view, self._details), scroll_visible=False)
        if view == _View.CASES:
            self._cases.show(behind)
        self._show_heading()
        self.refresh_bindings()
        self._draw_details_or_plot()

    def _show_heading(self) -> None:
        parts = tabs(_VIEW_NAMES, self._view)
        if self._runner:
            progress = [f"{self._runner.counts.cases:,}/{self._run.total:,}", self._runner.time_left]
            parts.append(plain(f"running {', '.join(filter(None, progress))}", f"bold {ACCENT}"))
        self.show_heading(fitting([*parts, plain(self._run.name, "bold")], self.line_width))

    def _draw_details_or_plot(self) -> None:
        """Each is drawn only while it is shown."""
        if self._report is None:
            return
        if self._view == _View.DETAILS:
            self._details.show(PAINTER.blocks(self._report.details()))
            if self._is_stored and not self._audit_began:
                self._audit_began = True
                self._audit()
        elif self._view == _View.PLOT:
            self._details.show(PAINTER.block(chart(self._report.scores.lanes)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_settled = self._is_stored and not self._run.problem
        match action:
            case "search":
                return self._view == _View.CASES
            case "open":
                return self._view == _View.CASES and self._cases.table.current is not None
            case "choose_count":
                return self._view == _View.ANSWER and self._report is not None and self._report.cases > 0
            case "next_level":
                return self._view == _View.ANSWER and self._answer.table.current is not None
            case "stop":
                return self._runner is not None
            case "resume":
                return is_settled and self._run.state == "unfinished" and not self._run.setup.score
            case "fix_parser":
                return self._offer is not None
            case "apply_policy" | "save_policy" | "save_report" | "export_server" | "trial":
                return is_settled
        return True

    def action_view(self, view: int) -> None:
        self._show_view(_View(view))

    def action_next_view(self, direction: int) -> None:
        self.action_view((self._view + direction) % len(_View))

    def action_back(self) -> None:
        if self._view == _View.CASES and self._cases.behind:
            self._show_view(_View.ANSWER)
        else:
            super().action_back()

    # From a count to its cases

    @background
    async def action_choose_count(self) -> None:
        assert self._report
        tool = self._answer.table.current
        options = [(link.title, link) for link in self._report.links([tool] if tool else [])]
        if chosen := await self.app.push_screen_wait(Choose("Show which cases?", options)):
            self._show_view(_View.CASES, chosen)

    def action_follow_link(self, anchor: str) -> None:
        """What a click on a count does."""
        assert self._report
        for link in self._report.links(self._report.tools):
            if link.anchor == anchor:
                self._show_view(_View.CASES, link)

    def action_open(self) -> None:
        table = self._cases.table
        title = self._cases.behind.title if self._cases.behind else self._run.name
        positions = [row.position for row in table.items]
        sheet = CaseSheet(self.session, self._run, title, positions, table.cursor_row)
        self.app.push_screen(sheet, lambda index: table.move_cursor(row=index))

    # From the answer to action

    def action_next_level(self) -> None:
        row = self._answer.table.current
        if row is None or self._report is None:
            return
        choices: list[ToolLevel | None] = [None, *(level for level in _LEVELS if level != row.advice.level)]
        level = choices[(choices.index(row.chosen) + 1) % len(choices)]
        others = {name: each for name, each in self._chosen.items() if name != row.name}
        self._chosen = {**others, row.name: level} if level else others
        self._show_report(self._report)
        self._answer.scroll_home(animate=False)  # where the bar is

    def action_stop(self) -> None:
        self.post_message(RunStopRequested())

    @background
    async def action_resume(self) -> None:
        self.session.ready_server()  # without one, this sheet stays
        self.post_message(ResumeRequested(self._run))

    @background
    async def action_trial(self) -> None:
        assert self._report
        advice = self._report.scores.advice
        self.session.ready_server()
        if self._run.done > SLOW_TO_READ:
            tell(self, f"Reading the tools of {count(self._run.done, 'case')}…")
        tools = await from_store(partial(tools_of_run, run=self._run))
        if not tools:
            raise InputError(f"{self._run.name} has offered no tool, so there is nothing to try.")
        undecided = {name: tool for name, tool in tools.items() if name not in advice or advice[name].basis is None}
        if undecided:
            names = one_line(", ".join(undecided))
            about = f"This trial is of the {count(len(undecided), 'tool')} of which too little is known: {names}"
        else:
            about = f"Enough is known of every tool, so this trial is of them all: {one_line(', '.join(tools))}"
        self.post_message(TrialRequested(list((undecided or tools).values()), about))

    @property
    def _offer(self) -> ParserHint | None:
        """The hint, if it names a parser, and the launch in use has the model and the parser that it is about."""
        hint = self._report.scores.parser_hint if self._report and self._is_stored else None
        server = self.session.server
        if not (hint and hint.parser and server and self.session.running_launch):
            return None
        setup = self._run.setup
        return hint if (server.model, server.tool_parser) == (setup.server.model, setup.tool_parser) else None

    @background
    async def action_fix_parser(self) -> None:
        if (hint := self._offer) and self.session.profile:
            await launch_with_parser(self, self.session, self.session.profile, hint)

    def _deployer(self) -> Deployer:
        assert self._report
        is_busy = self._job is not None and not self._job.has_ended
        return Deployer(self.app, self.session, self._report, is_busy=is_busy)

    @background
    async def action_apply_policy(self) -> None:
        if self.session.reserved_because:
            raise InputError(self.session.reserved_because)
        await self._deployer().apply()

    @background
    async def action_save_policy(self) -> None:
        await self._deployer().save()

    @background
    async def action_save_report(self) -> None:
        await save_run(self, self._run, stored_runs.ExportChoice("html"))

    def action_export_server(self) -> None:
        self.post_message(ExportRequested(self._report))
