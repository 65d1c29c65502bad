"""`strictui profiles`: lists the profiles, says whether one fits, and imports one."""

import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from strictui.cli.options import json_option, settings_option
from strictui.cli.output import print_json, say, say_blocks, tell
from strictui.engine.fit.verdict import Fit, fitting_place, needed_gb
from strictui.engine.hardware import machine_without, server_groups
from strictui.engine.importing.importer import import_file, import_text
from strictui.engine.measurements import Measurement
from strictui.engine.profiles.catalogue import (
    find_profile,
    load_catalogue,
    require_profile_name,
    save_profile,
    user_profiles_dir,
)
from strictui.engine.profiles.config_file import config_of
from strictui.engine.profiles.models import local_folder, profile_for
from strictui.engine.profiles.profile import Profile, flag_text, parse_settings
from strictui.model.machine import GB
from strictui.report.document import Table
from strictui.session.workstation import Workstation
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
    memory_gb: float | None  # the profile's own figure
    need_gb: float | None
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
        memory = f"{needed_gb(round(self.need_gb * GB))} GB" if self.need_gb else "?"
        return [self.name, self.model, memory, fits, _ANSWERS[self.downloaded], _ANSWERS[self.run_before]]


def _gb(size: int | None) -> float | None:
    return None if size is None else round(size / GB, 4)


def _taken_gpus(fit: Fit) -> list[int]:
    return [] if fit.obstacle == "too_few_gpus" else [gpu.index for gpu in fit.gpus]


def _listed(profile: Profile, here: Workstation, after_stop: Workstation) -> _ListedProfile:
    now = here.fit(profile)
    return _ListedProfile(
        name=profile.name,
        model=profile.public.model,
        memory_gb=profile.memory_gb,
        need_gb=_gb(now.need.total),
        fits=now.fits,
        downloaded=local_folder(profile.model) is not None,
        tested=profile.tested,
        run_before=here.measurements.has_run(profile),
        notes=profile.notes,
        file=str(profile.path),
        gpus=_taken_gpus(now),
        fit_detail=now.detail,
        fits_after_stop=after_stop.fit(profile).fits,
        policy=_policy_file(profile),
    )


def _after_stop(here: Workstation) -> Workstation:
    """This machine, were strictui's running servers stopped."""
    return replace(here, machine=machine_without(server_groups()))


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
    here = Workstation.survey_for_dry_run()
    after_stop = _after_stop(here)
    listed = [_listed(profile, here, after_stop) for profile in found]
    if as_json:
        problems = [{"name": each.name, "file": str(each.path), "message": each.problem} for each in broken]
        print_json({"profiles": to_json(listed), "broken": problems})
    else:
        places = [fitting_place(here.fit(profile), here.machine) for profile in found]
        say_blocks([Table(_HEADINGS, list(map(_ListedProfile.row, listed, places)))], wraps=False)
    report = tell if as_json else say
    for each in broken:
        report(f"Broken: {each.problem}")
    for problem in here.measurements.problems:
        tell(f"Warning: {problem}")


class _Measured(Record, frozen=True):
    """What a set-up took at its last launch here."""

    memory_gb: float | None
    start_seconds: float | None
    tokens_per_s: float | None


class _ProfileFit(Record, frozen=True):
    """A fit as `profiles fit` gives it."""

    model: str
    weights_gb: float | None
    kv_cache_gb: float | None  # of one request of `context` tokens
    overhead_gb: float | None
    need_gb: float | None
    context: int | None
    longest_context: int | None
    fits: bool | None
    basis: Literal["estimated", "measured"]
    from_profile: bool  # the model's files gave no estimate, so the need rests on the profile's figure
    note: str
    reserved_cache_gb: float | None
    gpus: list[int]
    fit_detail: str
    fits_after_stop: bool | None
    measured: _Measured | None


@profiles.command("fit")
@click.argument("model")
@settings_option
@json_option
def fit_command(model: str, settings: tuple[str, ...], as_json: bool) -> None:
    """Say whether a profile, a Hub id or a folder fits this machine. No weights are downloaded."""
    here = Workstation.survey_for_dry_run()
    profile = _profile_named(model, here).with_flags(parse_settings(settings))
    config_of(profile)  # a --config file that cannot be read is an error, and not a fit without its flags
    here.ask_hub(profile)
    fit = here.fit(profile)
    fits_after_stop = _after_stop(here).fit(profile).fits
    measurement = here.measurement(profile)
    if as_json:
        print_json(_as_record(profile, fit, fits_after_stop, measurement).to_json())
        return
    answer = {True: "fits", False: "does not fit", None: "may or may not fit"}[fit.fits]
    if fit.fits is False and fits_after_stop:
        answer = "fits once strictui's server stops"
    say(f"{profile.public.model} {answer}.")
    say(fit.headline)
    if fit.workings:
        say(profile.secrets.public_text(fit.workings))
    if measurement:
        say(f"Measured here: {measurement.summary}.")


def _profile_named(model: str, here: Workstation) -> Profile:
    """A profile by its name or its file, or else one for a folder or a Hub id."""
    try:
        return find_profile(model)
    except InputError:
        if model.endswith((".yaml", ".yml")) or os.path.isfile(model) or not _names_model(model, here):
            raise
    # As on the Models screen, the id of a model that has a profile stands for that profile.
    return next((profile for profile in load_catalogue()[0] if profile.model == model), None) or profile_for(model)


def _names_model(name: str, here: Workstation) -> bool:
    """A bare name is a misspelt profile, unless the Hub has a model of that name, as it has gpt2."""
    if "/" in name or os.path.isdir(name):
        return True
    bare = Profile(name, name)
    here.ask_hub(bare)
    return here.need(bare).weights is not None


def _as_record(
    profile: Profile, fit: Fit, fits_after_stop: bool | None, measurement: Measurement | None
) -> _ProfileFit:
    need = fit.need
    return _ProfileFit(
        model=profile.public.model,
        weights_gb=_gb(need.weights),
        kv_cache_gb=_gb(need.cache),
        overhead_gb=_gb(need.overhead),
        need_gb=_gb(need.total),
        context=need.context,
        longest_context=need.longest_context,
        fits=fit.fits,
        basis="measured" if need.basis == "measured" else "estimated",
        from_profile=need.basis == "profile",
        note=profile.secrets.public_text(need.note),
        reserved_cache_gb=_gb(need.reserved_cache),
        gpus=_taken_gpus(fit),
        fit_detail=fit.detail,
        fits_after_stop=fits_after_stop,
        measured=_measured(measurement) if measurement else None,
    )


def _measured(measurement: Measurement) -> _Measured:
    return _Measured(
        memory_gb=_gb(measurement.memory.total) if measurement.memory else None,
        start_seconds=round(measurement.start_up.seconds, 1) if measurement.start_up else None,
        tokens_per_s=measurement.tokens_per_second and round(measurement.tokens_per_second, 1),
    )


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
