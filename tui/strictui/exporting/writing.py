"""The one way to an export's folder, and what the user is told of it afterwards."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from strictui import stored_runs
from strictui.engine.export.folder import export_files, launcher_name, write_folder
from strictui.engine.export.plan import POLICY_FILE, ExportPlan, Format, plan_export
from strictui.engine.export.provenance import SeenRevision
from strictui.engine.install.environments import EngineFlags, cached_flags
from strictui.engine.profiles.policy_file import existing_policy
from strictui.engine.profiles.profile import Profile
from strictui.engine.profiles.run_notes import RunNote
from strictui.runs.store.runs import BenchRun, RunStore, open_store
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError
from strictui.util.text import and_joined, count, one_line

_LONGEST_NAME = 60


@dataclass(frozen=True)
class ExportOptions:
    """What the user chooses of an export, beside its profile and its policy."""

    format: Format
    folder: Path
    locked: bool = True
    force: bool = False  # replace an earlier export in the folder
    with_reports: bool = False  # of the runs that the policy notes


@dataclass(frozen=True)
class Export:
    """A folder that was written."""

    plan: ExportPlan
    folder: Path
    files: list[str]
    reports: list[str]  # those of the files

    @property
    def wrote(self) -> str:
        parts = and_joined(["the plugin", POLICY_FILE, *self.reports, "a README"])
        return f"Wrote {self.folder / launcher_name(self.plan)}, with {parts}."

    @property
    def next_step(self) -> str:
        folder = shlex.quote(str(self.folder if self.folder.is_absolute() else f"./{self.folder}"))
        if self.plan.format == "compose":
            return f"Start it with `cd {folder} && docker compose up -d`, on a machine with an NVIDIA GPU."
        if self.plan.format == "shell":
            return f"Start it with `{folder}/{launcher_name(self.plan)}`, wherever vLLM is installed."
        return f"Install it with the commands in {self.folder / 'README.md'}."

    @property
    def details(self) -> list[str]:
        """What the server will do, what that rests on, and what was left out."""
        plan = self.plan
        if plan.policy.is_empty:
            lines = [f"The policy gives no tool a level yet. Edit {POLICY_FILE}, even while the server runs."]
        else:
            default = plan.policy.default or "vLLM's own level"
            lines = [
                f"The policy's default is {default}, and it has {count(len(plan.policy.tools), 'rule')} for tools."
            ]
        if plan.locked:
            lines.append("It is locked, so no request can lift its mask. To allow that, export it unlocked.")
        else:
            lines.append("Any request can choose its own level, or none.")
        lines += [*plan.basis, *plan.notes]
        if plan.settings.required:
            lines.append("Paths and whatever may be secret are left out, so the server will not start without these:")
        return [*lines, *(f"  {required.demand}" for required in plan.settings.required)]


def export_server(profile: Profile, options: ExportOptions, running: SeenRevision | None = None) -> Export:
    """Raises InputError, with the folder as it was. For a report, it may start the engine's Python."""
    kept = None if profile.policy_file or profile.level else policy_to_keep(options)
    plan = plan_export(
        profile.with_policy(kept), options.format, locked=options.locked, known=_known_flags(), running=running
    )
    if kept:
        plan = replace(plan, notes=[*plan.notes, "The policy is the one that was already in the folder."])
    reports: dict[str, bytes] = {}
    if options.with_reports:
        reports, missing = _reports(plan.runs)
        plan = replace(plan, warnings=[*plan.warnings, *missing])
    files = export_files(plan, reports)
    write_folder(options.folder, files, force=options.force)
    return Export(plan, options.folder, sorted(files), list(reports))


def policy_to_keep(options: ExportOptions) -> Path | None:
    """The file of an earlier export's policy, if that gives any level. The default must not take its place."""
    path = options.folder / POLICY_FILE
    earlier = existing_policy(path) if options.force else None
    return path if earlier and not earlier.is_empty else None


def _known_flags() -> EngineFlags | None:
    """The flags of the engine on this machine, if there is one and it has listed them."""
    engine = Workstation.survey_for_dry_run().engine
    return cached_flags(engine) if engine else None


def noted_run(store: RunStore, note: RunNote) -> BenchRun | None:
    """None if it was deleted, or was made on another machine."""
    run = store.find(note.name)
    return run if isinstance(run, BenchRun) and run.created == note.created else None


def _reports(notes: list[RunNote]) -> tuple[dict[str, bytes], list[str]]:
    """Each run's HTML report by its file's name, and a warning for each run that is not stored here."""
    if not notes:
        raise InputError(
            "The policy names no run, so there is no report to add. "
            "Write a run's verdict into it with `strictui runs show RUN --policy-out FILE`."
        )
    reports = {}
    missing = []
    with open_store() as store:
        for note in notes:
            if run := noted_run(store, note):
                stem = "-".join(["report", *re.findall(r"[a-z0-9]+", run.name.lower())])[:_LONGEST_NAME]
                name = f"{stem}-{run.id}.html" if f"{stem}.html" in reports else f"{stem}.html"
                page = "".join(stored_runs.exported(store, run, stored_runs.ExportChoice("html")))
                reports[name] = page.encode(errors="backslashreplace")
            else:
                missing.append(f"The run {one_line(note.name)} is not stored here, so its report is left out.")
    return reports, missing
