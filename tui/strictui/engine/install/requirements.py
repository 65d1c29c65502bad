"""Whether this machine has what an engine needs: a driver, a card, a Python, a compiler and room on disk."""

import asyncio
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from strictui.engine.hardware import OLDEST_CAPABILITY
from strictui.engine.install import kernels
from strictui.engine.install.environments import Engine, Interpreter, describe_interpreter, find_engine, import_failure
from strictui.engine.install.installer import (
    HOW_TO_GET_A_PYTHON,
    OFFICIAL_CUDA,
    PYTHON_TO_DOWNLOAD,
    Build,
    ask_uv,
    can_download_python,
    choose_build,
    fitting_python,
    tagged_cuda,
    why_no_python_fits,
)
from strictui.model.machine import GB, Gpu, Machine
from strictui.util.errors import EngineError
from strictui.util.paths import data_dir
from strictui.util.records import Record

CheckState = Literal["ok", "failed", "unknown"]
_FIRST_DRIVER = {12: 525, 13: 580}  # for each major version of CUDA
# An install's size, with room for its bytecode and for what is unpacked on the way.
_GPU_ROOM_GB = 12
_CPU_ROOM_GB = 5
_USE_THE_CPU = "`strictui engine install --cpu` runs small models without the GPU"


class Check(Record, frozen=True):
    """One thing that an engine needs, and whether it is in order. A failure's message names the cause and the fix."""

    name: str  # python, gpu, driver, engine, compiler, nvcc, kernels or data
    state: CheckState  # unknown where it could not be read
    message: str


def check_machine(machine: Machine) -> list[Check]:
    """The checks of the engine in use, or of the one that a launch would install.

    It imports the engine, which takes some seconds. From an event loop, call it in a thread.
    """
    build = choose_build(bool(machine.gpus))
    try:
        engine = find_engine()
        engine_problem = f"None. `strictui engine install` downloads {build.description}."
    except EngineError as error:
        engine = None
        engine_problem = str(error)

    cards = [_card(gpu, official=True) for gpu in machine.gpus] or [_no_card(machine)]
    if engine is None:
        drivers = [_driver(OFFICIAL_CUDA)] if machine.gpus else []
        missing = Check("engine", "failed", engine_problem)
        compilers = _compilers(machine.gpus, cpu=build.cpu)
        return [_python_for(build), *cards, *drivers, missing, *compilers, _room_for(build)]

    tagged = tagged_cuda(engine.version)
    drivers = [_driver(tagged[0] if tagged else OFFICIAL_CUDA)] if machine.gpus else []
    gpu_is_usable = any(card.state == "ok" for card in cards) and drivers[0].state != "failed"
    found = _engine(engine, has_gpu=bool(machine.gpus), gpu_is_usable=gpu_is_usable)
    checks = [_python_of(engine), *cards, *drivers, found, *_compilers(machine.gpus, cpu=engine.cpu)]
    if offer := kernels.download_offer(engine, machine.gpus):
        checks.append(Check("kernels", "unknown", offer))
    return [*checks, _data_folder(needed_gb=0)]


def check_install(build: Build, machine: Machine) -> list[Check]:
    """The checks before a build is downloaded."""
    checks = [_python_for(build)]
    if not build.cpu:
        gpus = [gpu for gpu in machine.gpus if gpu.visible] or machine.gpus
        cards = [_card(gpu, official=build.official) for gpu in gpus]
        checks += [card for card in cards if card.state != "failed"] or cards  # one card that will do is enough
        checks.append(_driver(build.cuda))
    return [*checks, *_compilers(machine.gpus, cpu=build.cpu), _room_for(build)]


def require_installable(build: Build, machine: Machine) -> list[str]:
    """Raises EngineError if a check of the install fails. Returns a sentence for each that is unknown."""
    checks = check_install(build, machine)
    if failures := [check.message for check in checks if check.state == "failed"]:
        raise EngineError("\n  ".join([f"{build.name} would not run here, so nothing was downloaded.", *failures]))
    return [check.message for check in checks if check.state == "unknown"]


def _from_nvml(read: Callable[[Any], Any]) -> Any:
    """What `read` gets from NVML, or None if NVML is missing or refuses."""
    try:
        import pynvml

        pynvml.nvmlInit()
        return read(pynvml)
    except Exception:  # an old binding may lack the function altogether
        return None


def _driver(needed_cuda: int | None) -> Check:
    """`needed_cuda` is the major version of CUDA that the engine was built with, if that is known."""
    number = _from_nvml(lambda nvml: nvml.nvmlSystemGetCudaDriverVersion())  # 12080 is 12.8
    version = _from_nvml(lambda nvml: nvml.nvmlSystemGetDriverVersion())
    cuda = needed_cuda or OFFICIAL_CUDA
    needs = f"CUDA {cuda}"
    if cuda in _FIRST_DRIVER:
        needs += f", which came with driver {_FIRST_DRIVER[cuda]}"
    if not number:
        return Check("driver", "unknown", f"The driver's CUDA version could not be read. vLLM needs {needs}.")
    driver = f"NVIDIA driver {version}" if version else "The NVIDIA driver"
    found = f"{driver} supports CUDA {number // 1000}.{number % 1000 // 10}"
    if number // 1000 >= cuda:
        return Check("driver", "ok", f"{found}.")
    if needed_cuda is None:
        return Check("driver", "unknown", f"{found}. The wheel's name gives no CUDA version, and most need {needs}.")
    return Check(
        "driver",
        "failed",
        f"{found}, and this vLLM needs {needs}. Update the driver, or give `strictui engine install --from` a wheel "
        "that was built for your CUDA.",
    )


def _no_card(machine: Machine) -> Check:
    return Check("gpu", "unknown", f"No NVIDIA GPU: {machine.no_gpu_because}. Small models run on the CPU.")


def _card(gpu: Gpu, *, official: bool) -> Check:
    capability = gpu.compute_capability
    memory = "memory n/a" if gpu.memory_free is None else f"{gpu.memory_free / GB:.0f} GB free"
    found = f"{gpu.index}: {gpu.name}, {memory}"
    needs = f"vLLM's official build needs {OLDEST_CAPABILITY} (an RTX 20 or a T4) or newer"
    if capability is None:
        return Check("gpu", "unknown", f"{found}. Its compute capability could not be read, and {needs}.")
    found += f", compute capability {capability}"
    if capability >= OLDEST_CAPABILITY:
        return Check("gpu", "ok", f"{found}.")
    if not official:
        return Check("gpu", "unknown", f"{found}. Your wheel may have no kernels for it: {needs}.")
    return Check("gpu", "failed", f"{found}, and {needs}. Use a newer card; or {_USE_THE_CPU}.")


def _fitting(python: Interpreter) -> Check:
    return Check("python", "ok", f"{python.version} on {sys.platform}, at {python.path}.")


def _python_for(build: Build) -> Check:
    """Whether there is a Python to install a build into."""
    if python := fitting_python(cpu=build.cpu):
        return _fitting(python)
    found = why_no_python_fits(cpu=build.cpu)
    if can_download_python():
        return Check("python", "unknown", f"{found} An install begins by trying to download {PYTHON_TO_DOWNLOAD}.")
    return Check("python", "failed", f"{found} {HOW_TO_GET_A_PYTHON}")


def _python_of(engine: Engine) -> Check:
    python = describe_interpreter(engine.python)
    if python is None:
        return Check("python", "unknown", f"{engine.python} did not say what it is.")
    if python.has_headers or engine.cpu:
        return _fitting(python)
    return Check(
        "python",
        "failed",
        f"Python {python.version} at {python.path} has no Python.h, which Triton needs to compile kernels. "
        "Install its headers (python3-dev on Debian).",
    )


def _compilers(gpus: list[Gpu], *, cpu: bool) -> list[Check]:
    """The C compiler's check, and nvcc's on a GPU that uses it. Most models run without nvcc, so that never fails."""
    checks = [_compiler(cpu=cpu)]
    if not cpu and kernels.wanted_by(gpus):
        problem = kernels.nvcc_problem()
        checks.append(Check("nvcc", "unknown", problem) if problem else Check("nvcc", "ok", str(kernels.nvcc_path())))
    return checks


def _compiler(*, cpu: bool) -> Check:
    """Whether there is a C compiler where Triton looks: CC if that is set, or else gcc or clang."""
    named = os.environ.get("CC")
    for name in ["gcc", "clang"] if named is None else [named]:
        if path := shutil.which(name):
            return Check("compiler", "ok", path)
    if named is None:
        found = "Neither gcc nor clang is on PATH"
        fix = "Install gcc (build-essential on Debian), or name a C compiler in CC."
    else:
        found = f"CC is {shlex.quote(named)}, which is not a program"
        fix = "Set CC to a C compiler's path, or unset it."
    if cpu:
        return Check("compiler", "unknown", f"{found}, and a CPU engine may compile kernels as it starts. {fix}")
    return Check("compiler", "failed", f"{found}, and vLLM compiles kernels as it starts on a GPU. {fix}")


def _nearest_existing(folder: Path) -> Path:
    folder = folder.absolute()
    return next(path for path in (folder, *folder.parents) if os.path.exists(path))


def _room(folder: Path, needed_gb: int, variable: str) -> Check:
    """Whether `needed_gb` can be written in a folder, which the environment variable `variable` moves."""
    nearest = _nearest_existing(folder)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return Check("data", "failed", f"{folder} cannot be written. Name a folder that can be in {variable}.")
    try:
        free_gb = shutil.disk_usage(nearest).free / GB
    except OSError as error:
        return Check("data", "unknown", f"The free space in {folder} could not be read: {error.strerror}.")
    found = f"{folder}, {free_gb:.1f} GB free."
    if free_gb < needed_gb:
        fix = f"Free some space, or name a folder on a larger disk in {variable}."
        return Check("data", "failed", f"{found} Installing the engine needs {needed_gb} GB there. {fix}")
    return Check("data", "ok", found)


def _data_folder(needed_gb: int) -> Check:
    return _room(data_dir(), needed_gb, "STRICTUI_HOME")


def _room_for(build: Build) -> Check:
    """Whether there is room for an install. uv unpacks it in its cache, which may be on another disk."""
    needed_gb = _CPU_ROOM_GB if build.cpu else _GPU_ROOM_GB
    data = _data_folder(needed_gb)
    if data.state != "ok":
        return data
    cache_name = ask_uv("cache", "dir")
    if not cache_name:
        return Check("data", "unknown", f"{data.message} uv did not say where its cache is, which needs room too.")
    cache = _room(Path(cache_name), needed_gb, "UV_CACHE_DIR")
    return data if cache.state == "ok" else cache


def _engine(engine: Engine, *, has_gpu: bool, gpu_is_usable: bool) -> Check:
    try:
        engine.require_strict_level()
    except EngineError as error:
        return Check("engine", "failed", str(error))
    found = f"{engine.package} {engine.version} with xgrammar {engine.xgrammar}, from {engine.origin}"
    if engine.cpu and gpu_is_usable:
        return Check("engine", "failed", f"{found}. It is built for a CPU: run `strictui engine install`.")
    if not engine.cpu and not has_gpu:
        return Check("engine", "failed", f"{found}. It is built for a GPU: run `strictui engine install`.")
    try:
        failure = asyncio.run(import_failure(engine.python))
    except TimeoutError:
        return Check("engine", "unknown", f"{found}. Importing it did not end in time.")
    if failure:
        return Check("engine", "failed", f"{found}. It cannot be imported. {failure}")
    return Check("engine", "ok", found)
