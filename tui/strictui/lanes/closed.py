"""OpenAI's strict convention: every key required, and no others allowed."""

from functools import partial

from strictui.lanes.base import Lane
from strictui.lanes.rewritten import ask_rewritten

CLOSED = Lane(
    "closed",
    "Strict, with every key required; null leaves one out.",
    partial(ask_rewritten, all_nullable=False),
    masks=True,
    same_prompt=False,
)
