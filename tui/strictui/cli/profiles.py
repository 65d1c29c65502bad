"""`strictui profiles`: lists the profiles, and imports one."""

import shlex
from dataclasses import replace
from pathlib import Path

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say, say_blocks, tell
from strictui.engine.hardware import fit, fitting_place, machine_without, read_machine, server_groups
from strictui.engine.importing.importer import import_file, import_text
from strictui.engine.measurements import Measurements
from strictui.engine.profiles.catalogue import load_catalogue, require_profile_name, save_profile, user_profiles_dir
from strictui.engine.profiles.config_file import with_config_read
from strictui.engine.profiles.models import local_folder
from strictui.engine.profiles.profile import Profile, flag_text
from strictui.model.machine import Machine
from strictui.report.document import Table
from strictui.util.errors import InputError
from strictui.util.files import read_standard_input
from strictui.util.jsondata import Json
from strictui.util.paths import shipped_profiles_dir
from strictui.util.records import Record, to_json

_HEADINGS = ["profile", "model", "memory", "fits", "downloaded", "run before"]
_ANSWERS = {True: "yes", False: "no", None: "?"}


class _ListedProfile(Record, frozen=True):
    """A profile as this command gives it."""

    name: str
    model: str
    memory_gb: float | None
    fits: bool | None
    downloaded: bool
    tested: bool | str  # what the profile itself says
    run_before: bool  # on this machine
    notes: str
    file: str
    gpus: list[int]  # those that a launch would take now
    fit_detail: str
    fits_after_stop: bool | None  # were strictui's running servers stopped
    policy: str | None  # the file that holds it

    def row(self, place: str | None) -> list[str]:
        """`place` names the GPUs that it fits, where there is a choice."""
        fits = f"yes, {place}" if place else _ANSWERS[self.fits]
        if self.fits is False and self.fits_after_stop:
            fits = "once strictui's server stops"
        memory = f"{self.memory_gb:g} GB" if self.memory_gb else "?"
        return [self.name, self.model, memory, fits, _ANSWERS[self.downloaded], _ANSWERS[self.run_before]]


def _listed(profile: Profile, machine: Machine, after_stop: Machine, measurements: Measurements) -> _ListedProfile:
    as_launched = with_config_read(profile)
    now = fit(as_launched, machine)
    return _ListedProfile(
        name=profile.name,
        model=profile.public.model,
        memory_gb=profile.memory_gb,
        fits=now.fits,
        downloaded=local_folder(profile.model) is not None,
        tested=profile.tested,
        run_before=measurements.has_run(profile),
        notes=profile.notes,
        file=str(profile.path),
        gpus=[gpu.index for gpu in now.gpus],
        fit_detail=now.detail,
        fits_after_stop=fit(as_launched, after_stop).fits,
        policy=_policy_file(profile),
    )


def _policy_file(profile: Profile) -> str | None:
    return str(profile.policy_file) if profile.policy_file else None


class _ImportedProfile(Record, frozen=True):
    """A profile as `profiles import` gives it."""

    name: str
    model: str
    flags: Json
    env: dict[str, str]


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def profiles(context: click.Context, as_json: bool) -> None:
    """List the profiles: your own, then the shipped ones."""
    if context.invoked_subcommand:
        if as_json:
            raise click.UsageError(f"Put --json after the command: profiles {context.invoked_subcommand} ... --json")
        return
    found, broken = load_catalogue()
    machine = read_machine()
    after_stop = machine_without(server_groups())
    measurements = Measurements.load()
    listed = [_listed(profile, machine, after_stop, measurements) for profile in found]
    if as_json:
        problems = [{"name": each.name, "file": str(each.path), "message": each.problem} for each in broken]
        print_json({"profiles": to_json(listed), "broken": problems})
    else:
        places = [fitting_place(fit(with_config_read(profile), machine), machine) for profile in found]
        say_blocks([Table(_HEADINGS, list(map(_ListedProfile.row, listed, places)))], wraps=False)
    report = tell if as_json else say
    for each in broken:
        report(f"Broken: {each.problem}")
    for problem in measurements.problems:
        tell(f"Warning: {problem}")


@profiles.command("import")
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
@click.option("--name", metavar="N", help="The profile's name; by default its model's.")
@click.option("--service", metavar="S", help="The service or named container to take, where several start vLLM.")
@click.option("--dry-run", is_flag=True, help="Show the profile, and save nothing.")
@json_option
def import_command(file: Path, name: str | None, service: str | None, dry_run: bool, as_json: bool) -> None:
    """Make a profile of a script, a docker run command, a Compose file or a --config file. Nothing is run.

    With - as FILE, the text comes from standard input.
    """
    if file == Path("-"):
        profile = import_text(read_standard_input(), "Standard input", service)
    else:
        profile = import_file(file, service)
    profile = replace(profile, name=_name_beside_shipped(profile.name) if name is None else name)
    require_profile_name(profile.name)
    if not dry_run:
        if taken := [path for path in user_profiles_dir().glob("*") if path.stem == profile.name]:
            raise InputError(f"{taken[0]} exists. Give another name with --name, or delete that file.")
        profile = save_profile(profile, profile.name)
    profile = profile.public
    if as_json:
        imported = _ImportedProfile(profile.name, profile.model, profile.flags, profile.env)
        saved_to = str(profile.path) if profile.path else None
        policy = _policy_file(profile)
        print_json({"profile": imported.to_json(), "notes": profile.notes, "file": saved_to, "policy": policy})
    else:
        _show(profile)


def _name_beside_shipped(name: str) -> str:
    """A name that hides no shipped profile."""
    return f"my-{name}" if (shipped_profiles_dir() / f"{name}.yaml").exists() else name


def _show(profile: Profile) -> None:
    say(f"{profile.name}: {profile.model}")
    for name, value in profile.flags.items():
        say(f"  {name}: {flag_text(value)}")
    for name, value in profile.env.items():
        say(f"  {name}={shlex.quote(value)}")
    if profile.policy_file:
        say(f"  policy: {profile.policy_file}")
    say(profile.notes)
    if profile.path:
        say(f"Saved {profile.path}. Launch it with `strictui --profile {profile.name}`.")
    else:
        say("Nothing was saved.")
