"""`strictui profiles`: lists the profiles."""

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say, say_table, tell
from strictui.engine.catalogue import load_catalogue
from strictui.engine.hardware import fit, read_machine
from strictui.engine.models import local_folder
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

    def row(self) -> list[str]:
        memory = f"{self.memory_gb:g} GB" if self.memory_gb else "?"
        tested = "yes" if self.tested else "never"
        return [self.name, self.model, memory, _ANSWERS[self.fits], _ANSWERS[self.downloaded], tested]


@click.command()
@json_option
def profiles(as_json: bool) -> None:
    """List the profiles: your own, then the shipped ones."""
    found, broken = load_catalogue()
    machine = read_machine()
    listed = [
        _ListedProfile(
            name=profile.name,
            model=profile.model,
            memory_gb=profile.memory_gb,
            fits=fit(profile, machine).fits,
            downloaded=local_folder(profile.model) is not None,
            tested=profile.tested,
            notes=profile.notes,
            file=str(profile.path),
        )
        for profile in found
    ]
    if as_json:
        problems = [{"name": each.name, "file": str(each.path), "message": each.problem} for each in broken]
        print_json({"profiles": to_json(listed), "broken": problems})
    else:
        say_table([_HEADINGS, *(profile.row() for profile in listed)])
    report = tell if as_json else say
    for each in broken:
        report(f"Broken: {each.problem}")
