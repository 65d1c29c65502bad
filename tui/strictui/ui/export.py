"""The questions that lead to an export of the server in use, and what is said once it is written."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from textual.app import App
from textual.content import Content

from strictui.engine.export.plan import Format
from strictui.engine.profiles.profile import Profile
from strictui.engine.profiles.run_notes import RunNote
from strictui.exporting.in_use import LivePolicy, ServerInUse, profiles_for_attached
from strictui.exporting.writing import Export, ExportOptions, noted_run
from strictui.model.levels import PolicyStatus
from strictui.probe.policy import DEFAULT_LEVEL, ToolLevel
from strictui.report.words import policy_summary
from strictui.runs.bench.report import BenchReport
from strictui.runs.store.runs import BenchRun, open_store
from strictui.runs.trial.cases import is_trial
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.ui.tasks import tell
from strictui.ui.text import ACCENT, GOOD, WARN, lines, plain
from strictui.ui.widgets.dialogs import Choose, Confirm, Form, Toggle, Viewer, to_path
from strictui.ui.widgets.line import LineInput
from strictui.util.errors import EngineError, InputError
from strictui.util.text import and_joined, one_line

_FORMATS: list[tuple[str, Format]] = [
    ("compose  A Compose file, for vLLM's own image on NVIDIA GPUs", "compose"),
    ("shell    A script, for any machine that has vLLM", "shell"),
    ("systemd  That script, and a unit that keeps it running", "systemd"),
]
_FOLDER = "Folder"
_LOCKED = "Locked"
_LEVELS = "Add the levels"
_REPORT = "HTML report"
_SUGGESTED_FOLDER = "deploy"


@dataclass(frozen=True)
class _Answers:
    """What the form was filled in with."""

    options: ExportOptions
    with_undeployed: bool = False


@dataclass(frozen=True)
class _Offer:
    """What an export could have beside the policy in force, each as a sentence. An empty one is not offered."""

    levels: str
    report: str


class _ExportForm(Form[_Answers]):
    """Where to write an export, and what to put in it."""

    def __init__(self, title: str, before: _Answers, offer: _Offer, problem: str) -> None:
        """`problem` says why the answers before were refused."""
        options = before.options
        fields: dict[str, LineInput | Toggle] = {
            _FOLDER: LineInput(str(options.folder), paths=True),
            _LOCKED: Toggle(options.locked),
        }
        if offer.levels:
            fields[_LEVELS] = Toggle(before.with_undeployed)
        if offer.report:
            fields[_REPORT] = Toggle(options.with_reports)
        said = ["A locked server lets no request lift its mask.", offer.levels, offer.report]
        super().__init__(title, fields, "\n".join(filter(None, said)))
        self._format = options.format
        self._offer = offer
        self._problem = problem

    def on_mount(self) -> None:
        if self._problem:
            self.show_problem(self._problem)

    def answer(self) -> _Answers:
        folder = to_path(self.text(_FOLDER))
        with_reports = bool(self._offer.report and self.switch(_REPORT))
        options = ExportOptions(self._format, folder, locked=bool(self.switch(_LOCKED)), with_reports=with_reports)
        return _Answers(options, bool(self._offer.levels and self.switch(_LEVELS)))


async def export_in_use(
    app: App[Any], session: Session, verdict: BenchReport | None, draft: Mapping[str, ToolLevel]
) -> None:
    """Takes the user through an export. `verdict` is the report that they asked from, if they did."""
    try:
        server = session.ready_server(only_to_read=True)
    except EngineError as error:
        raise EngineError(f"{error} `strictui export` writes a profile's folder without one.") from error
    launch = session.launch
    profile = launch.profile if launch else await _profile_for_attached(app, server)
    if profile is None:
        return
    in_use = ServerInUse(server, profile, launch.policy_file if launch else None, verdict, draft)
    live = await in_use.live_policy()
    title = f"Export {profile.name}"
    format = await app.push_screen_wait(Choose(title, _FORMATS, _introduction(in_use, live)))
    if format is None:
        return

    runs = await asyncio.to_thread(_stored_runs, in_use.notes_for(live, live.policy))
    offer = _Offer(_undeployed_sentence(in_use, live), _report_sentence(runs))
    # A trial's prompts are made up. Any other run's may be real users', which nobody should ship unawares.
    answers = _Answers(ExportOptions(format, to_path(_SUGGESTED_FOLDER), with_reports=all(map(is_trial, runs))))
    problem = ""
    while filled := await app.push_screen_wait(_ExportForm(title, answers, offer, problem)):
        answers = filled
        problem = ""
        try:
            if export := await _write(app, in_use, answers):
                app.push_screen(Viewer("Exported", _outcome(export, in_use)))
                return
        except InputError as error:
            problem = str(error)


async def _profile_for_attached(app: App[Any], server: Server) -> Profile | None:
    profiles = await asyncio.to_thread(profiles_for_attached, server)
    if len(profiles) == 1:
        return profiles[0]
    message = "This server was not launched here, so most of its flags are not known. These profiles have its model."
    return await app.push_screen_wait(
        Choose("Export which profile?", [(each.name, each) for each in profiles], message)
    )


def _introduction(in_use: ServerInUse, live: LivePolicy) -> str:
    said = ["This writes a folder that runs the server in use on plain vLLM, without strictui."]
    if live.policy.is_empty:
        said.append(f"⚠ This server has no policy. In a new export, every tool is {DEFAULT_LEVEL}.")
    else:
        said.append(
            f"It gets the server's policy: {policy_summary(PolicyStatus(live.policy.default, live.policy.tools))}."
        )
    if in_use.followed is None:
        said.append(f"⚠ It was not launched here, so the flags are those of the profile {in_use.profile.name}.")
    return "\n".join(said)


def _undeployed_sentence(in_use: ServerInUse, live: LivePolicy) -> str:
    levels = in_use.undeployed(live.policy)
    if not levels:
        return ""
    whose = "This run's levels" if in_use.verdict else "The playground's levels"
    listed = one_line(", ".join(f"{tool} {level}" for tool, level in levels.items()), 120)
    return f"⚠ {whose} are not deployed, and are left out unless you add them: {listed}."


def _stored_runs(notes: list[RunNote]) -> list[BenchRun]:
    if not notes:
        return []
    with open_store() as store:
        return [run for note in notes if (run := noted_run(store, note))]


def _report_sentence(runs: list[BenchRun]) -> str:
    if not runs:
        return ""
    return f"The report of {one_line(and_joined([run.name for run in runs]), 80)} shows its prompts and replies."


async def _write(app: App[Any], in_use: ServerInUse, answers: _Answers) -> Export | None:
    """None if the user will not have an earlier export replaced."""
    options = answers.options
    if os.path.isdir(options.folder) and os.access(options.folder, os.R_OK) and os.listdir(options.folder):
        message = f"{options.folder} is not empty. An export in it is replaced, but no file that you edited or added."
        if not await app.push_screen_wait(Confirm("Export into this folder?", message, "Export")):
            return None
        options = replace(options, force=True)
    if options.with_reports:
        tell(app, "Writing the export and its report…")
    return await in_use.export(options, with_undeployed=answers.with_undeployed)


def _outcome(export: Export, in_use: ServerInUse) -> Content:
    head = [plain(export.wrote, GOOD), plain(export.next_step, f"bold {ACCENT}")]
    if in_use.followed:
        head.append(plain("To start it on this machine, first stop the server in use."))
    warnings = [plain(f"⚠ {warning}", WARN) for warning in export.plan.warnings]
    parts = [head, warnings, [plain(line) for line in export.details]]
    return Content("\n\n").join(lines(part) for part in parts if part)
