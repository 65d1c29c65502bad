"""Imports vLLM and its compiled kernels, and fails if they do. vLLM itself may only warn of its kernels."""

import importlib
import importlib.util

# The first that a build has is tried. An x86 CPU build's `_C` needs AVX-512, so its AVX2 kernels come before that.
KERNELS = ("vllm._C_stable_libtorch", "vllm._C_AVX2", "vllm._C")
# The AVX2 kernels call themselves `_C`, so Python says this once they have loaded. vLLM ignores it too.
MISNAMED = "dynamic module does not define module export function"


def import_engine() -> None:
    importlib.import_module("vllm")
    for name in KERNELS:
        if importlib.util.find_spec(name):
            try:
                importlib.import_module(name)
            except ImportError as error:
                if MISNAMED not in str(error):
                    raise
            return


if __name__ == "__main__":
    import_engine()
