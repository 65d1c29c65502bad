"""`strictui export`: writes a folder that runs a profile's server with plain vLLM."""

from pathlib import Path
from typing import get_args

import click

from strictui.cli.options import json_option, policy_option, settings_option
from strictui.cli.output import print_json, say, tell
from strictui.engine.export.folder import launcher_name
from strictui.engine.export.plan import Format
from strictui.engine.export.settings import Requirement
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.profile import parse_settings
from strictui.engine.profiles.run_notes import RunNote
from strictui.exporting.writing import ExportOptions, export_server
from strictui.model.target import PolicyChoice
from strictui.util.jsondata import Json
from strictui.util.records import Record


class _Exported(Record, frozen=True):
    """What this command wrote."""

    folder: str
    format: Format
    launcher: str
    files: list[str]
    url: str
    locked: bool
    policy: Json
    revision: str | None
    runs: list[RunNote]
    required: list[Requirement]
    notes: list[str]
    warnings: list[str]


@click.command()
@click.argument("profile")
@settings_option
@policy_option
@click.option("--format", type=click.Choice(get_args(Format)), required=True, help="What starts the server.")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    required=True,
    help="The folder to write.",
)
@click.option("--unlocked", is_flag=True, help="Let any request choose its own level, or none.")
@click.option("--report", "with_reports", is_flag=True, help="Add the HTML report of each run that the policy notes.")
@click.option("--force", is_flag=True, help="Replace an earlier export in DIR. No edited file is lost.")
@json_option
def export(
    profile: str,
    settings: tuple[str, ...],
    policy: PolicyChoice | None,
    format: Format,
    folder: Path,
    unlocked: bool,
    with_reports: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Write a folder that runs PROFILE on plain vLLM, with no strictui. With no policy, every tool is guarded."""
    chosen = find_profile(profile).with_flags(parse_settings(settings)).with_policy(policy)
    options = ExportOptions(format, folder, locked=not unlocked, force=force, with_reports=with_reports)
    written = export_server(chosen, options)
    plan = written.plan
    for warning in plan.warnings:
        tell(f"Warning: {warning}")
    if as_json:
        exported = _Exported(
            folder=str(folder),
            format=format,
            launcher=launcher_name(plan),
            files=written.files,
            url=plan.url,
            locked=plan.locked,
            policy=plan.policy.to_json(),
            revision=plan.revision.value,
            runs=plan.runs,
            required=plan.settings.required,
            notes=plan.notes,
            warnings=plan.warnings,
        )
        print_json(exported.to_json())
    else:
        for line in (written.wrote, *written.details, written.next_step):
            say(line)
