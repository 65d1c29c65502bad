"""Adds up a spell's replies, once the spell is over."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from strictui.checks.turn.judged_turn import judge_turn
from strictui.lanes.base import Answer
from strictui.model.case import Case
from strictui.runs.load.measured import Spell
from strictui.runs.load.spell import SpellRun, Timed
from strictui.session.evaluate import Column, Observation, evaluate
from strictui.util.text import one_line

MOST_FIRST_TOKENS = 1000  # that a spell keeps
LONGEST_ERROR = 400  # characters
_MOST_KNOWN = 20_000


class _Got(NamedTuple):
    """What the agent gets from a reply, as far as a load run counts it."""

    is_valid_call: bool
    is_right_call: bool


class ReplyJudge:
    """Judges the replies to some cases. A case is sent many times, so each different reply is judged only once."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._expects_calls = any(case.settings.expected for case in cases)
        self._known: dict[Hashable, _Got] = {}

    def spell(self, run: SpellRun, round_number: int) -> Spell:
        """Without the server's own figures."""
        errors = [each.reply.error for each in run.timed if each.reply.error]
        answered = [each for each in run.timed if not each.reply.error]
        uncounted = [each for each in answered if each.reply.completion_tokens is None]
        got = [self._got(each, run.column) for each in answered]
        actions = [each.reply.guard.action for each in answered if each.reply.guard]
        first_tokens = [each.reply.first_token_ms for each in answered if each.reply.first_token_ms is not None]
        return Spell(
            lane=run.column.label,
            concurrency=run.concurrency,
            round=round_number,
            requests=len(run.timed),
            errors=len(errors),
            last_error=one_line(errors[-1], LONGEST_ERROR) if errors else None,
            request_seconds=sum(each.seconds for each in run.timed),
            tokens=sum(each.reply.completion_tokens or 0 for each in answered),
            uncounted=len(uncounted),
            uncounted_seconds=sum(each.seconds for each in uncounted),
            right=sum(each.is_right_call for each in got) if self._expects_calls else None,
            valid=sum(each.is_valid_call for each in got),
            asked_again=actions.count("asked_again"),
            declined=actions.count("declined"),
            first_token_ms=_thinned(first_tokens),
            own_cpu=run.own_cpu,
            own_delay_ms=run.own_delay_ms,
        )

    def _got(self, timed: Timed, column: Column) -> _Got:
        reply = timed.reply
        if not reply.calls:
            return _Got(is_valid_call=False, is_right_call=False)
        written = tuple((call.name, call.arguments) for call in reply.calls)
        key = (timed.position, written, reply.text, reply.finish_reason)
        if key not in self._known:
            if len(self._known) >= _MOST_KNOWN:
                self._known.clear()
            case = self._cases[timed.position]
            result = evaluate(case, Observation(Answer(reply), [reply], column=column))
            self._known[key] = _Got(result.word == "valid", judge_turn(case, [result]).lanes[0].word == "right")
        return self._known[key]


def _thinned(values: list[float]) -> list[float]:
    """In order, and at even steps through them, so that their quantiles stay."""
    ordered = sorted(values)
    kept = min(len(ordered), MOST_FIRST_TOKENS)
    return [round(ordered[int((index + 0.5) * len(ordered) / kept)], 2) for index in range(kept)]
