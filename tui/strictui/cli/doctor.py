"""`strictui doctor`: checks this machine, or explains a log."""

import os
import platform
import shutil
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.engine import hardware
from strictui.engine.catalogue import load_catalogue
from strictui.engine.diagnosis import diagnose
from strictui.engine.environments import find_engine
from strictui.engine.install import choose_build
from strictui.util.errors import EngineError, InputError
from strictui.util.files import open_text
from strictui.util.paths import data_dir
from strictui.util.records import Record

_ENGINE_ROOM_GB = 12


class _Check(Record, frozen=True):
    """One thing about this machine, and whether it is in order."""

    name: str
    ok: bool
    message: str


@click.command()
@click.option("--log", type=click.Path(path_type=Path), help="Explain this vLLM log instead.")
@json_option
def doctor(log: Path | None, as_json: bool) -> None:
    """Check this machine, or explain a vLLM log."""
    if log:
        _explain(log, as_json)
    elif as_json:
        print_json({"checks": [check.to_json() for check in _checks()]})
    else:
        for check in _checks():
            say(f"{'✓' if check.ok else '⚠'} {check.name:<9} {check.message}")


def _explain(log: Path, as_json: bool) -> None:
    with open_text(log, errors="replace") as file:
        lines = iter(lambda: file.readline(100_000), "")
        first = next(lines, None)
        if first is None:
            raise InputError(f"{log}: it is empty. Give vLLM's output, with its standard error.")
        diagnosis = diagnose(chain([first], lines))
    healthy = "This log shows no failure."
    if as_json:
        print_json(diagnosis.to_json() if diagnosis else {"cause": None, "message": healthy, "fix": None})
    else:
        say(f"{log}, line {diagnosis.line_number}: {diagnosis}" if diagnosis else healthy)


def _checks() -> Iterator[_Check]:
    yield _Check("python", True, f"{platform.python_version()} on {sys.platform}")
    machine = hardware.read_machine()
    for gpu in machine.gpus:
        memory = f"{gpu.memory_free / hardware.GB:.0f} GB free" if gpu.memory_free else "memory n/a"
        yield _Check("gpu", True, f"{gpu.index}: {gpu.name}, {memory}")
    if not machine.gpus:
        yield _Check("gpu", False, f"No NVIDIA GPU: {machine.no_gpu_because}. Small models run on the CPU.")
    yield _engine(has_gpu=bool(machine.gpus))
    yield _compiler()
    yield _data_folder()
    profiles, broken = load_catalogue()
    yield _Check("profiles", True, f"{len(profiles)}; {hardware.best_fit(profiles, machine).name} suits this machine")
    for profile in broken:
        yield _Check("profiles", False, profile.problem)


def _engine(*, has_gpu: bool) -> _Check:
    try:
        engine = find_engine()
        if engine is None:
            return _Check(
                "engine", False, f"None. `strictui engine install` downloads {choose_build(has_gpu).description}."
            )
        engine.require_strict_level()
    except EngineError as error:
        return _Check("engine", False, str(error))
    found = f"{engine.package} {engine.version} with xgrammar {engine.xgrammar}, from {engine.origin}"
    if engine.cpu == has_gpu:
        built_for = "a CPU" if engine.cpu else "a GPU"
        return _Check("engine", False, f"{found}. It is built for {built_for}: run `strictui engine install`.")
    return _Check("engine", True, found)


def _compiler() -> _Check:
    if compiler := shutil.which("cc") or shutil.which("gcc"):
        return _Check("compiler", True, compiler)
    return _Check("compiler", False, "None, and vLLM compiles kernels on a GPU. Install gcc.")


def _data_folder() -> _Check:
    nearest = next(path for path in (data_dir(), *data_dir().parents) if path.exists())
    free_gb = shutil.disk_usage(nearest).free / hardware.GB
    found = f"{data_dir()}, {free_gb:.0f} GB free."
    if os.access(nearest, os.W_OK) and free_gb > _ENGINE_ROOM_GB:
        return _Check("data", True, found)
    return _Check("data", False, f"{found} An engine needs up to 9 GB that can be written: see STRICTUI_HOME.")
