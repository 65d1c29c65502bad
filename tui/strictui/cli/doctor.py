"""`strictui doctor`: checks this machine, or explains a log."""

from itertools import chain
from pathlib import Path

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.engine import hardware
from strictui.engine.catalogue import load_catalogue
from strictui.engine.diagnosis import read_log
from strictui.engine.requirements import Check, check_machine
from strictui.util.errors import InputError
from strictui.util.files import open_text

_GLYPHS = {"ok": "✓", "failed": "✗", "unknown": "?"}


@click.command()
@click.option("--log", type=click.Path(path_type=Path), help="Explain this vLLM log instead.")
@json_option
def doctor(log: Path | None, as_json: bool) -> None:
    """Check this machine, or explain a vLLM log."""
    if log:
        _explain(log, as_json)
    elif as_json:
        print_json({"checks": [check.to_json() | {"ok": check.state == "ok"} for check in _checks()]})
    else:
        for check in _checks():
            say(f"{_GLYPHS[check.state]} {check.name:<9} {check.message}")


def _explain(log: Path, as_json: bool) -> None:
    with open_text(log, errors="replace") as file:
        lines = iter(lambda: file.readline(100_000), "")
        first = next(lines, None)
        if first is None:
            raise InputError(f"{log}: it is empty. Give vLLM's output, with its standard error.")
        reading = read_log(chain([first], lines))
    diagnosis = reading.failure
    healthy = "This log shows no failure."
    if not reading.became_ready:
        healthy += " Nor does it show a server that became ready: give all of vLLM's output, with its standard error."
    if as_json:
        print_json(diagnosis.to_json() if diagnosis else {"cause": None, "message": healthy, "fix": None})
    else:
        say(f"{log}, line {diagnosis.line_number}: {diagnosis}" if diagnosis else healthy)


def _checks() -> list[Check]:
    machine = hardware.read_machine()
    profiles, broken = load_catalogue()
    suited = hardware.best_fit(profiles, machine)
    return [
        *check_machine(machine),
        Check("profiles", "ok", f"{len(profiles)}; {suited.name} suits this machine"),
        *(Check("profiles", "failed", profile.problem) for profile in broken),
    ]
