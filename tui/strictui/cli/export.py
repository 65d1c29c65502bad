"""`strictui export`: writes a folder that runs a profile's server with plain vLLM."""

from pathlib import Path
from typing import get_args

import click

from strictui.cli.options import json_option, policy_option
from strictui.cli.output import print_json, say, tell
from strictui.engine.export.folder import export_files, launcher_name, write_folder
from strictui.engine.export.plan import POLICY_FILE, ExportPlan, Format, Requirement, plan_export
from strictui.engine.install.environments import EngineFlags, cached_flags
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.policy_file import existing_policy
from strictui.engine.profiles.profile import parse_settings
from strictui.model.target import PolicyChoice
from strictui.session.workstation import Workstation
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.text import count


class _Exported(Record, frozen=True):
    """What this command wrote."""

    folder: str
    format: Format
    launcher: str
    files: list[str]
    url: str
    locked: bool
    policy: Json
    required: list[Requirement]
    notes: list[str]
    warnings: list[str]


@click.command()
@click.argument("profile")
@click.option("--set", "settings", multiple=True, metavar="FLAG=VALUE", help="Change a vLLM flag; empty unsets it.")
@policy_option
@click.option("--format", type=click.Choice(get_args(Format)), required=True, help="What starts the server.")
@click.option("-o", "--output", "folder", type=click.Path(path_type=Path), metavar="DIR", required=True, help="Where.")
@click.option("--unlocked", is_flag=True, help="Let any request choose its own level, or none.")
@click.option("--force", is_flag=True, help="Replace an earlier export in DIR. No edited file is lost.")
@json_option
def export(
    profile: str,
    settings: tuple[str, ...],
    policy: PolicyChoice | None,
    format: Format,
    folder: Path,
    unlocked: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Write a folder that runs PROFILE on plain vLLM, with no strictui. With no policy, every tool is guarded."""
    chosen = find_profile(profile).with_flags(parse_settings(settings)).with_policy(policy)
    if not (chosen.policy_file or chosen.level):
        chosen = chosen.with_policy(_policy_in_use(folder) if force else None)
    plan = plan_export(chosen, format, locked=not unlocked, known=_known_flags())
    files = export_files(plan)
    write_folder(folder, files, force=force)
    for warning in plan.warnings:
        tell(f"Warning: {warning}")
    if as_json:
        exported = _Exported(
            folder=str(folder),
            format=format,
            launcher=launcher_name(plan),
            files=sorted(files),
            url=plan.url,
            locked=plan.locked,
            policy=plan.policy.to_json(),
            required=plan.settings.required,
            notes=plan.notes,
            warnings=plan.warnings,
        )
        print_json(exported.to_json())
    else:
        _show(plan, folder)


def _policy_in_use(folder: Path) -> Path | None:
    """The file of an earlier export's policy, if that gives any level. The default must not take its place."""
    path = folder / POLICY_FILE
    earlier = existing_policy(path)
    return path if earlier and not earlier.is_empty else None


def _known_flags() -> EngineFlags | None:
    """The flags of the engine on this machine, if there is one and it has listed them."""
    engine = Workstation.survey_for_dry_run().engine
    return cached_flags(engine) if engine else None


def _show(plan: ExportPlan, folder: Path) -> None:
    say(f"Wrote {folder / launcher_name(plan)}, with the plugin, {POLICY_FILE} and a README that says how to start it.")
    if plan.policy.is_empty:
        say(f"The policy gives no tool a level yet. Edit {POLICY_FILE}, even while the server runs.")
    else:
        default = plan.policy.default or "vLLM's own level"
        say(f"The policy's default is {default}, and it has {count(len(plan.policy.tools), 'rule')} for tools.")
    if plan.locked:
        say("No request can lift its mask. To allow that, export with --unlocked.")
    else:
        say("Any request can choose its own level, or none.")
    for note in plan.notes:
        say(note)
    if plan.settings.required:
        say("Paths and whatever may be secret are left out, so the server will not start without these:")
    for required in plan.settings.required:
        say(f"  {required.demand}")
