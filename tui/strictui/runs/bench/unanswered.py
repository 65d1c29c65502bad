"""A run's turns that met an obstacle, gathered by its reason so that each is told once."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable

from strictui.checks.reply.obstacles import Overflow, obstacle_of, overflow_in
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.runs.bench.scores import Unanswered
from strictui.util.jsondata import dumps
from strictui.util.text import count

CHARACTERS_A_TOKEN = 3  # prose has about four, so the estimate leans to the large side
REPLY_ROOM = 1024  # tokens, for a request that sets no limit
CONTEXT_STEP = 1024


class UnansweredTurns:
    """The cases that were too long, and those that could not be replayed, added a case at a time."""

    def __init__(self) -> None:
        self._too_long = array("I")
        self._context = 0
        self._needed = (0, False)  # the most tokens that a case needs, and whether that is an estimate
        self._refused_reply_tokens = 0
        self._not_replayable: dict[str, array[int]] = defaultdict(lambda: array("I"))

    def add(self, number: int, case: Case, results: Iterable[LaneResult]) -> None:
        stopped = [result for result in results if obstacle_of(case, result)]
        if not stopped:
            return
        if case.replay_obstacle:
            self._not_replayable[case.replay_obstacle].append(number)
            return
        self._too_long.append(number)
        for result in stopped:
            if overflow := overflow_in(result.error):
                self._add_overflow(case, overflow)

    def _add_overflow(self, case: Case, overflow: Overflow) -> None:
        reply_tokens = case.params.max_tokens or REPLY_ROOM
        prompt_tokens = overflow.prompt_tokens or _estimated_tokens(case)
        if overflow.is_reply_limit:
            self._refused_reply_tokens = max(self._refused_reply_tokens, reply_tokens)
        elif overflow.prompt_tokens is None:  # it stopped counting at the limit
            prompt_tokens = max(prompt_tokens, overflow.limit + 1)
        needed = max(prompt_tokens + reply_tokens, overflow.limit + 1)
        self._context = max(self._context, overflow.limit)
        self._needed = max(self._needed, (needed, overflow.prompt_tokens is None))

    def by_reason(self) -> list[Unanswered]:
        found = [self._too_long_entry()] if self._too_long else []
        for reason, numbers in sorted(self._not_replayable.items()):
            verb = "is" if len(numbers) == 1 else "are"
            message = f"{count(len(numbers), 'turn')} could not be sent, and {verb} unknown. {reason}"
            found.append(Unanswered("not_replayable", sorted(numbers), message))
        return found

    def _too_long_entry(self) -> Unanswered:
        tokens, is_estimate = self._needed
        length = math.ceil(tokens / CONTEXT_STEP) * CONTEXT_STEP
        verb = "is" if len(self._too_long) == 1 else "are"
        sentences = [
            f"{count(len(self._too_long), 'turn')} did not fit the server's context of {self._context:,} tokens, "
            f"and {verb} unknown.",
            f"Launch it with --max-model-len {length}, or a profile with --set max-model-len={length}, and run again.",
        ]
        if is_estimate:
            sentences.append("That is an estimate, since the server did not count the whole prompt.")
        if self._refused_reply_tokens:
            sentences.append(
                f"Requests allow a reply {self._refused_reply_tokens:,} tokens, which --max-tokens can lower."
            )
        return Unanswered("too_long", sorted(self._too_long), " ".join(sentences), length)


def _estimated_tokens(case: Case) -> int:
    """From the text that a model reads. The request's own size will not do, since an image may be most of it."""
    characters = sum(len(dumps(tool.to_json())) for tool in case.tools.values())
    for message in case.messages:
        characters += len(message.text) + sum(len(call.arguments) for call in message.calls)
    return characters // CHARACTERS_A_TOKEN
