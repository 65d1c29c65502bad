"""The official vLLM and its V2 runner, which GPU users get, made to run on a CPU. It is for tests only."""

import os
import shutil
import subprocess
from pathlib import Path

from uv import find_uv_bin

from strictui.engine.install.installer import GPU_VERSION
from tests.engine_real.engines import ENGINES

VERSION = os.environ.get("RIG_VERSION") or GPU_VERSION
# What the official build needs and the CPU build's environment lacks. 0.35 imports orjson, and 0.36 meteorjson.
PACKAGES = "xgrammar==0.2.9 orjson meteorjson==3.13.0 oss-harmony compressed-tensors==0.20.1 mistral_common==1.13.1"
SETTINGS = ["--set", "max-num-seqs=4", "--set", "max-num-batched-tokens=512"]
# Triton's interpreter refuses the mask kernel's store unless its mask is boolean.
_SITE = """
import importlib.util, sys

class AfterInterpreter:
    def find_spec(self, name, path=None, target=None):
        if name != "triton.runtime.interpreter":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        execute = spec.loader.exec_module

        def patched(module):
            execute(module)
            store = module.InterpreterBuilder.create_masked_store

            def with_boolean_mask(builder, pointers, value, mask, *more):
                mask.data = mask.data.astype(bool)
                return store(builder, pointers, value, mask, *more)

            module.InterpreterBuilder.create_masked_store = with_boolean_mask

        spec.loader.exec_module = patched
        return spec

sys.meta_path.insert(0, AfterInterpreter())
"""


def build_rig(cpu_python: str, version: str) -> Path:
    """Lays the official packages over the CPU build's environment. Returns a Python for STRICTUI_ENGINE."""
    folder = ENGINES / f"rig-{version}"
    python = folder / "python"
    packages = f"vllm=={version} {PACKAGES}"
    finished = folder / "packages.txt"  # written last
    if not finished.exists() or finished.read_text() != packages:
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--no-deps", "--compile-bytecode", "--python", cpu_python, "--target", folder]
        subprocess.run([find_uv_bin(), "pip", "install", "-q", *options, *packages.split()], check=True)
        for kernels in Path(cpu_python).parent.parent.glob("lib/*/site-packages/vllm/_C*.abi3.so"):
            (folder / "vllm" / kernels.name).unlink(missing_ok=True)  # it may be a hard link into uv's cache
            shutil.copy(kernels, folder / "vllm")
        (folder / "sitecustomize.py").write_text(_SITE)
        python.write_text(
            "#!/bin/sh\nexport VLLM_TARGET_DEVICE=cpu TRITON_INTERPRET=1 CUDA_VISIBLE_DEVICES=\n"
            f'PYTHONPATH="{folder}${{PYTHONPATH:+:$PYTHONPATH}}" exec "{cpu_python}" "$@"\n'
        )
        python.chmod(0o755)
        finished.write_text(packages)
    return python
