"""What keeps a turn from being answered: a context that is too short, or a request that cannot be replayed."""

import re
from dataclasses import dataclass
from typing import Literal

from strictui.model.case import Case
from strictui.model.result import LaneResult

Obstacle = Literal["too_long", "not_replayable"]

# vLLM has a wording for each place at which it checks, and they are the same on every route.
_LIMIT = re.compile(
    r"(?:maximum context length is |maximum context length \(|longer than the maximum model length of "
    r"|exceeds the max_model_len |cannot be greater than max_model_len=(?:max_total_tokens=)?)(\d{1,9})"
)
_PROMPT_TOKENS = re.compile(
    r"(?:prompt contains |request has |engine prompt length |Input length \(|prompt \(length )"
    r"(\d{1,9})(?: input tokens| exceeds|\))"
)


@dataclass(frozen=True)
class Overflow:
    """What a server said as it refused a request that its context cannot hold."""

    limit: int  # the context, in tokens
    prompt_tokens: int | None  # None where it stopped counting at the limit, or never began
    is_reply_limit: bool  # whether the tokens that the request allows its reply were too many by themselves


def overflow_in(error: str | None) -> Overflow | None:
    limit = _LIMIT.search(error or "")
    if limit is None:
        return None
    counted = _PROMPT_TOKENS.search(limit.string)
    return Overflow(int(limit[1]), int(counted[1]) if counted else None, "cannot be greater" in limit[0])


def obstacle_of(case: Case, result: LaneResult) -> Obstacle | None:
    """Why a lane got no answer, if the cause lies in the case itself and so says nothing of the lane."""
    if result.error is None:
        return None
    if case.replay_obstacle:
        return "not_replayable"
    return "too_long" if overflow_in(result.error) else None
