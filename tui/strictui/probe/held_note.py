"""The note of each tool's level, which goes with a request from the API process to the scheduler's.

It travels in vllm_xargs, as bytes. A client writes JSON, which has none, so it cannot forge a note on any route.
"""

import json
from dataclasses import dataclass
from typing import Any

from .policy import ToolLevel
from .protocol import HELD_KEY


@dataclass(frozen=True)
class Held:
    """The level at which a grammar holds each of a request's tools."""

    levels: dict[str, ToolLevel]
    fallbacks: dict[str, str]  # for each tool that is held at envelope though it should have more, why


def put(request: Any, held: Held | None) -> None:
    """With None, the note says only that the request has been through the hook."""
    note = json.dumps(vars(held) if held else None).encode()
    request.vllm_xargs = {**(request.vllm_xargs or {}), HELD_KEY: note}


def is_on(request: Any) -> bool:
    return text_in(getattr(request, "vllm_xargs", None)) is not None


def levels_on(request: Any) -> dict[str, ToolLevel]:
    """Empty unless a policy made the request's grammar."""
    held = json.loads(text_in(getattr(request, "vllm_xargs", None)) or "null")
    return dict(held["levels"]) if held else {}


def text_in(extra_arguments: Any) -> str | None:
    """The note, as JSON, among a request's vllm_xargs or the sampling arguments that they become."""
    note = extra_arguments.get(HELD_KEY) if isinstance(extra_arguments, dict) else None
    return note.decode() if isinstance(note, bytes) else None
