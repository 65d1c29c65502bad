import os
import platform
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.engine import hardware
from strictui.engine.catalogue import load_catalogue
from strictui.engine.diagnosis import diagnose
from strictui.engine.environments import find_engine
from strictui.engine.hardware import read_machine
from strictui.engine.install import choose_build
from strictui.util.errors import EngineError, InputError
from strictui.util.files import open_text
from strictui.util.paths import data_dir

Check = tuple[str, bool, str]


@click.command()
@click.option("--log", type=click.Path(path_type=Path), help="Explain this vLLM log instead.")
@json_option
def doctor(log: Path | None, as_json: bool) -> None:
    """Check this machine, or explain a vLLM log."""
    if log:
        _explain(log, as_json)
    elif as_json:
        print_json({"checks": [{"name": name, "ok": ok, "message": message} for name, ok, message in _checks()]})
    else:
        for name, ok, message in _checks():
            say(f"{'✓' if ok else '⚠'} {name:<9} {message}")


def _explain(log: Path, as_json: bool) -> None:
    with open_text(log, errors="replace") as file:
        lines = iter(lambda: file.readline(100_000), "")
        first = next(lines, None)
        if first is None:
            raise InputError(f"{log}: it is empty. Give vLLM's output, with its standard error.")
        found = diagnose(line for part in ([first], lines) for line in part)
    healthy = {"cause": None, "message": "This log shows no failure.", "fix": None}
    if as_json:
        print_json(vars(found) if found else healthy)
    else:
        say(f"{log}, line {found.line_number}: {found}" if found else str(healthy["message"]))


def _checks() -> Iterator[Check]:
    yield "python", True, f"{platform.python_version()} on {sys.platform}"
    machine = read_machine()
    for gpu in machine.gpus:
        free = gpu.memory_free
        yield (
            "gpu",
            True,
            f"{gpu.index}: {gpu.name}, " + (f"{free / hardware.GB:.0f} GB free" if free else "memory n/a"),
        )
    if not machine.gpus:
        yield "gpu", False, f"No NVIDIA GPU: {machine.no_gpu_because}. Small models run on the CPU."
    yield _engine(bool(machine.gpus))
    compiler = shutil.which("cc") or shutil.which("gcc")
    yield "compiler", bool(compiler), compiler or "None, and vLLM compiles kernels on a GPU. Install gcc."
    folder = next(path for path in (data_dir(), *data_dir().parents) if path.exists())
    room, writable = shutil.disk_usage(folder).free / hardware.GB, os.access(folder, os.W_OK)
    advice = "" if writable and room > 12 else " An engine needs up to 9 GB that can be written: see STRICTUI_HOME."
    yield "data", not advice, f"{data_dir()}, {room:.0f} GB free.{advice}"
    profiles, broken = load_catalogue()
    yield "profiles", True, f"{len(profiles)}; {hardware.best_fit(profiles, machine).name} suits this machine"
    yield from (("profiles", False, each.problem) for each in broken)


def _engine(has_gpu: bool) -> Check:
    try:
        engine = find_engine()
        if engine is None:
            return "engine", False, f"None. `strictui engine install` downloads {choose_build(has_gpu).what}."
        engine.require_strict_level()
    except EngineError as error:
        return "engine", False, str(error)
    found = f"{engine.package} {engine.version} with xgrammar {engine.xgrammar}, from {engine.origin}"
    if engine.cpu == has_gpu:
        return (
            "engine",
            False,
            f"{found}. It is built for {'a CPU' if has_gpu else 'a GPU'}: run `strictui engine install`.",
        )
    return "engine", True, found
