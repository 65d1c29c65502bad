"""CUDA events, which the decode loop records and the probe's thread reads later. Neither ever waits for one."""

import ctypes
import threading
from contextlib import suppress
from typing import Any

_CAPTURE_MODE_RELAXED = 2  # CU_STREAM_CAPTURE_MODE_RELAXED
_this_thread = threading.local()


def recorded_event() -> Any:
    """An event that marks this point in the GPU's queue of work."""
    import torch  # only the engine's Python has it

    event = torch.cuda.Event(enable_timing=True)
    event.record()
    return event


def has_happened(event: Any) -> bool:
    """Whether the GPU has got as far as an event."""
    if not getattr(_this_thread, "relaxed", False):
        _this_thread.relaxed = True
        _relax_capture_mode()
    return bool(event.query())


def _relax_capture_mode() -> None:
    """Lets this thread ask about events while another captures a CUDA graph, which would otherwise fail.

    PyTorch has no call for this, so it goes to the driver. A GPU of another make has no such library.
    """
    with suppress(OSError, AttributeError):
        mode = ctypes.c_int(_CAPTURE_MODE_RELAXED)
        ctypes.CDLL("libcuda.so.1").cuThreadExchangeStreamCaptureMode(ctypes.byref(mode))
