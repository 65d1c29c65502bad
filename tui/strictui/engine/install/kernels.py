"""The GPU kernels that vLLM's wheel lacks: FlashInfer's, which can be downloaded, and those that nvcc builds."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from uv import find_uv_bin

from strictui.engine.install.environments import Engine
from strictui.engine.process import OnLine, run
from strictui.model.machine import Gpu
from strictui.util.errors import EngineError
from strictui.util.text import one_line

NVCC_VARIABLES = ("DG_JIT_NVCC_COMPILER", "CUDA_HOME", "CUDA_PATH", "PATH")
_FIRST_CAPABILITY = 9.0  # from Hopper on, vLLM prefers FlashInfer's and DeepGEMM's kernels
_OLDEST_NVCC = (12, 9)  # that DeepGEMM accepts
_USUAL_CUDA_HOME = "/usr/local/cuda"
_NVCC_SECONDS = 10
# Sparse attention has only DeepGEMM's kernels. vLLM runs other models without them.
_SPARSE_MODELS = re.compile(r"deepseek.?v(3[._]?2|4)|glm.?5", re.IGNORECASE)


def wanted_by(gpus: list[Gpu]) -> bool:
    """Whether vLLM would use these kernels on any of the GPUs."""
    return any((gpu.compute_capability or 0) >= _FIRST_CAPABILITY for gpu in gpus)


def download_offer(engine: Engine, gpus: list[Gpu]) -> str | None:
    """The advice to download FlashInfer's kernels, if the engine lacks them and the GPUs would use them."""
    if engine.cpu or not engine.lacks_kernels or not wanted_by(gpus):
        return None
    return (
        "The engine lacks FlashInfer's precompiled kernels, so on this GPU vLLM may compile for minutes as it starts. "
        "Run `strictui engine download-kernels`, which downloads several GB."
    )


def needs_nvcc(model: str) -> bool:
    """Whether a model is known not to start without nvcc."""
    return _SPARSE_MODELS.search(Path(model).name) is not None


def nvcc_path() -> str | None:
    """The nvcc that DeepGEMM would run. A CUDA_HOME without one hides the one on PATH."""
    if named := os.environ.get("DG_JIT_NVCC_COMPILER"):
        return shutil.which(named)
    if home := os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH"):
        return shutil.which(os.path.join(home, "bin", "nvcc"))
    return shutil.which("nvcc") or shutil.which(f"{_USUAL_CUDA_HOME}/bin/nvcc")


@cache  # the checks before a launch run again at each edit of a flag
def _nvcc_release(path: str) -> tuple[int, int] | None:
    try:
        done = subprocess.run([path, "--version"], capture_output=True, timeout=_NVCC_SECONDS, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"release (\d+)\.(\d+)", done.stdout)
    return (int(found[1]), int(found[2])) if found else None


def nvcc_problem() -> str | None:
    """Why DeepGEMM could not compile on this machine, with the fix, or None if it could."""
    path = nvcc_path()
    if path is None:
        found = "No nvcc was found"
    elif (release := _nvcc_release(path)) is None:
        found = f"{path} did not give its version"
    elif release < _OLDEST_NVCC:
        found = f"{path} is from CUDA {release[0]}.{release[1]}"
    else:
        return None
    return (
        f"{found}, and models with sparse attention, such as GLM-5 and DeepSeek-V4, need the nvcc of CUDA 12.9 or "
        "newer. Install the CUDA toolkit, and name its folder in CUDA_HOME."
    )


async def download(engine: Engine, on_line: OnLine) -> None:
    """Runs `vllm download-kernels` in an engine's environment."""
    if engine.cpu:
        raise EngineError(f"The engine at {engine.python} is built for a CPU, so it needs no GPU kernels.")
    # FlashInfer installs with the uv on PATH, or else with pip, which an engine that strictui installed lacks.
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), os.path.dirname(find_uv_bin())])
    command = [engine.python, "-m", "vllm.entrypoints.cli.main", "download-kernels"]
    status, tail = await run(command, on_line, {"PATH": path, "NO_COLOR": "1"})
    if status != 0:
        said = one_line(tail[-1], 300) if tail else f"It ended with status {status}."
        raise EngineError(f"Downloading the kernels failed: {said}\n  Check the network and the free disk space.")
