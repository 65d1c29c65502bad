"""As `closed`, but any value may be null, so the model can say that it does not know."""

from functools import partial

from strictui.lanes.base import Lane
from strictui.lanes.rewritten import ask_rewritten

NULLABLE = Lane(
    "nullable",
    "As closed, and null can say that a value is not known.",
    partial(ask_rewritten, all_nullable=True),
    masks=True,
    same_prompt=False,
)
