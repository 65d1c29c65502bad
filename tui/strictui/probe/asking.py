"""Which policy holds for a request: its own level comes first, then its own policy, and then the server's."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from .deployment import deployment
from .policy import Policy, ToolLevel
from .policy_reader import parse_policy
from .protocol import LEVEL_KEY, POLICY_KEY, CallLevel

_VLLM_LEVELS = ("off", "function", "parameter")
_OWN_LEVELS = {"typed": Policy("typed"), "guarded": Policy("guarded")}


@dataclass(frozen=True)
class MaskLevels:
    """The level at which a request's mask holds each tool."""

    others: CallLevel = "unknown"
    tools: dict[str, ToolLevel] = field(default_factory=dict)

    def level_of(self, tool: str) -> CallLevel:
        return self.tools.get(tool) or self.others


@dataclass
class Passage:
    """What the middleware and the level hook tell each other of the request that is passing through them."""

    server_policy: Policy  # as the guard read it, so that an edit cannot come between the two
    is_safe: bool  # the guard checks its calls, or its route makes none
    mask: MaskLevels = field(default_factory=MaskLevels)  # unknown until the level hook has seen the request


_passage: ContextVar[Passage | None] = ContextVar("passage", default=None)


@contextmanager
def passing(passage: Passage) -> Iterator[None]:
    token = _passage.set(passage)
    try:
        yield
    finally:
        _passage.reset(token)


def is_safe() -> bool:
    """Whether the guard vouches for the current request."""
    passage = _passage.get()
    return passage is not None and passage.is_safe


def note_mask(levels: MaskLevels) -> None:
    if passage := _passage.get():
        passage.mask = levels


def server_policy() -> Policy:
    passage = _passage.get()
    return passage.server_policy if passage else deployment.policy()


def has_own_policy(asked: dict[str, Any]) -> bool:
    """`asked` is a request's vllm_xargs."""
    level = str(asked.get(LEVEL_KEY))
    return level in _OWN_LEVELS or (POLICY_KEY in asked and level not in _VLLM_LEVELS)


def masking_policy(asked: dict[str, Any], of_server: Policy) -> Policy:
    """The policy that makes a request's mask. An empty one leaves that to vLLM's levels. Raises BadPolicy."""
    level = str(asked.get(LEVEL_KEY))
    if level in _VLLM_LEVELS:
        return Policy()
    if level in _OWN_LEVELS:
        return _OWN_LEVELS[level]
    return _parsed(str(asked[POLICY_KEY])) if POLICY_KEY in asked else of_server


def guarding_policy(asked: dict[str, Any], of_server: Policy) -> Policy:
    """The policy that says which of a request's tools are guarded. Raises BadPolicy.

    A locked server lets a request ask for the strict mask, which can release an invalid call. So its guard stays on.
    """
    if deployment.locked and asked.get(LEVEL_KEY) == "parameter":
        return of_server
    return masking_policy(asked, of_server)


@lru_cache(maxsize=16)
def _parsed(text: str) -> Policy:
    return parse_policy(text, POLICY_KEY)
