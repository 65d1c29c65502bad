import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say, say_table, tell
from strictui.engine.catalogue import load_catalogue
from strictui.engine.hardware import fit, read_machine
from strictui.engine.models import local_folder


@click.command()
@json_option
def profiles(as_json: bool) -> None:
    """List the profiles: your own, then the shipped ones."""
    found, broken = load_catalogue()
    machine = read_machine()
    entries = [
        {
            "name": profile.name,
            "model": profile.model,
            "memory_gb": profile.memory_gb,
            "fits": fit(profile, machine).fits,
            "downloaded": local_folder(profile.model) is not None,
            "tested": profile.tested,
            "notes": profile.notes,
            "file": str(profile.path),
        }
        for profile in found
    ]
    if as_json:
        problems = [{"name": each.name, "file": str(each.path), "message": each.problem} for each in broken]
        print_json({"profiles": entries, "broken": problems})
    else:
        answer = {True: "yes", False: "no", None: "?"}
        rows = [
            [
                p.name,
                p.model,
                f"{p.memory_gb:g} GB" if p.memory_gb else "?",
                answer[fit(p, machine).fits],
                answer[bool(e["downloaded"])],
                "yes" if p.tested else "never",
            ]
            for p, e in zip(found, entries, strict=True)
        ]
        say_table([["profile", "model", "memory", "fits", "downloaded", "run before"], *rows])
    for each in broken:
        (tell if as_json else say)(f"Broken: {each.problem}")
