"""`strictui profiles`: lists the profiles."""

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say, say_table, tell
from strictui.engine.catalogue import load_catalogue
from strictui.engine.hardware import fit, fitting_place, read_machine
from strictui.engine.held_memory import machine_without, server_groups
from strictui.engine.models import local_folder
from strictui.engine.profile import Profile
from strictui.model.machine import Machine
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
    tested: bool | str
    notes: str
    file: str
    gpus: list[int]  # those that a launch would take now
    fit_detail: str
    fits_after_stop: bool | None  # were strictui's running servers stopped

    def row(self, place: str | None) -> list[str]:
        """`place` names the GPUs that it fits, where there is a choice."""
        fits = f"yes, {place}" if place else _ANSWERS[self.fits]
        if self.fits is False and self.fits_after_stop:
            fits = "once strictui's server stops"
        memory = f"{self.memory_gb:g} GB" if self.memory_gb else "?"
        tested = "yes" if self.tested else "never"
        return [self.name, self.model, memory, fits, _ANSWERS[self.downloaded], tested]


def _listed(profile: Profile, machine: Machine, after_stop: Machine) -> _ListedProfile:
    now = fit(profile, machine)
    return _ListedProfile(
        name=profile.name,
        model=profile.model,
        memory_gb=profile.memory_gb,
        fits=now.fits,
        downloaded=local_folder(profile.model) is not None,
        tested=profile.tested,
        notes=profile.notes,
        file=str(profile.path),
        gpus=[gpu.index for gpu in now.gpus],
        fit_detail=now.detail,
        fits_after_stop=fit(profile, after_stop).fits,
    )


@click.command()
@json_option
def profiles(as_json: bool) -> None:
    """List the profiles: your own, then the shipped ones."""
    found, broken = load_catalogue()
    machine = read_machine()
    after_stop = machine_without(server_groups())
    listed = [_listed(profile, machine, after_stop) for profile in found]
    if as_json:
        problems = [{"name": each.name, "file": str(each.path), "message": each.problem} for each in broken]
        print_json({"profiles": to_json(listed), "broken": problems})
    else:
        places = [fitting_place(fit(profile, machine), machine) for profile in found]
        say_table([_HEADINGS, *map(_ListedProfile.row, listed, places)])
    report = tell if as_json else say
    for each in broken:
        report(f"Broken: {each.problem}")
