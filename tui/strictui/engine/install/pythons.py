"""Choosing the Python that an engine is installed into."""

import json
import subprocess
import sys
from collections.abc import Iterator

from uv import find_uv_bin

from strictui.engine.install.environments import Interpreter, describe_interpreter

OLDEST = (3, 11)
TOO_NEW = (3, 15)
TO_DOWNLOAD = "3.12"  # uv fetches this one, which comes with its headers, where no installed Python fits
HOW_TO_GET_ONE = (
    "Put a Python from 3.11 to 3.14 on PATH, with its headers (python3-dev on Debian), "
    f"or run `uv python install {TO_DOWNLOAD}`."
)
_UV_SECONDS = 60


def ask_uv(*arguments: str) -> str | None:
    """What a uv command that changes nothing prints, or None if it fails."""
    try:
        done = subprocess.run(
            [find_uv_bin(), *arguments], capture_output=True, text=True, timeout=_UV_SECONDS, stdin=subprocess.DEVNULL
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def _unfit_because(python: Interpreter, *, cpu: bool) -> str | None:
    """Why vLLM cannot run in a Python, as the end of a sentence about it, or None if it can."""
    if not OLDEST <= python.release < TOO_NEW:
        return "is not one of 3.11 to 3.14, which vLLM needs"
    if not python.has_stable_abi:
        return "is free-threaded or is not CPython, so vLLM's kernels do not load in it"
    if not cpu and not python.has_headers:
        return "has no Python.h, which Triton needs to compile kernels"
    return None


def _installed() -> Iterator[str]:
    """The path of each Python on this machine: ours, and then those that uv finds, newest first."""
    yield sys.executable
    listed = ask_uv("python", "list", "--only-installed", "--output-format", "json")
    for entry in json.loads(listed or "[]"):
        yield entry["path"]


def fitting_python(*, cpu: bool) -> Interpreter | None:
    """The first Python on this machine that vLLM can run in, if there is one."""
    for path in _installed():
        python = describe_interpreter(path)
        if python and _unfit_because(python, cpu=cpu) is None:
            return python
    return None


def why_none_fits(*, cpu: bool) -> str:
    """A sentence on what is wrong with the first Python, for when `fitting_python` finds none."""
    first = describe_interpreter(next(iter(_installed())))
    if first is None:
        return "No Python here could be examined."
    return f"Python {first.version} {_unfit_because(first, cpu=cpu)}, and no other Python here fits."


def can_download_python() -> bool:
    """Whether uv has a Python for this platform, and its settings let it fetch one."""
    listed = ask_uv("python", "list", "--output-format", "json", f"cpython@{TO_DOWNLOAD}")
    return any(entry["url"] for entry in json.loads(listed or "[]"))
