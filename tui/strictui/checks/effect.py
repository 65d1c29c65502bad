"""What the mask did to one turn: it harmed it, helped it or left it the same, or nothing can be said."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from strictui.checks.added_keys import with_added_keys
from strictui.checks.call_harms import HARM_KINDS, CallHarm, ValueHarms, call_list_harms
from strictui.checks.changes import readable
from strictui.checks.harm import sees_forcing
from strictui.checks.obstacles import Obstacle, obstacle_of
from strictui.model.case import Case
from strictui.model.findings import Change
from strictui.model.result import LaneResult
from strictui.util.jsondata import label
from strictui.util.text import one_line

Effect = Literal["harmed", "helped", "same", "unknown"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
WhyUnknown = Literal["no_mask", "no_tools", "loose_masked", "no_baseline", "token_limit", "failed", "noise", Obstacle]
_NOT_THE_MASK = (401, 403, 408, 429)  # statuses that say nothing of a request's grammar
_STOPPED = ("truncated", "runaway")


@dataclass(frozen=True)
class TurnEffect:
    """What one lane's mask did to a turn, for each of its tools and for the turn as a whole."""

    result: LaneResult  # with a warning for each key that it made up
    tools: list[str]  # those that either reply called, and the one on trial
    why_unknown: WhyUnknown | None = None
    harms: list[CallHarm] = field(default_factory=list)  # the worst comes first
    helped_tools: frozenset[str] = frozenset()
    changes: list[Change] = field(default_factory=list)

    def harms_to(self, tool: str) -> list[CallHarm]:
        return [harm for harm in self.harms if harm.call is None or self.result.calls[harm.call].name == tool]

    def on(self, tool: str) -> Effect:
        return self._effect(is_harmed=bool(self.harms_to(tool)), is_helped=tool in self.helped_tools)

    @property
    def overall(self) -> Effect:
        return self._effect(is_harmed=bool(self.harms), is_helped=bool(self.helped_tools))

    def _effect(self, *, is_harmed: bool, is_helped: bool) -> Effect:
        if self.why_unknown:
            return "unknown"
        if is_harmed:
            return "harmed"
        return "helped" if is_helped else "same"

    @property
    def may_be_noise(self) -> bool:
        """Whether it shows a harm that asking both lanes again could explain away."""
        return bool(self.harms) and not self.result.has_xray and self.result.outcome != "error"


def judge_turn(
    case: Case,
    loose: LaneResult | None,
    result: LaneResult,
    loose_again: LaneResult | None = None,
    result_again: LaneResult | None = None,
) -> TurnEffect:
    """The effect of the mask behind `result`. The last two are the replies from asking each lane again, if any."""
    turn = _judge_once(case, loose, result)
    if turn.overall in ("harmed", "helped") and _nothing_was_forced(result):
        return TurnEffect(turn.result, turn.tools, "noise")
    if not turn.may_be_noise or loose_again is None:
        return turn
    second = _judge_once(case, loose_again, result_again or result)
    if second.why_unknown or any(_repeats(harm, again) for harm in turn.harms for again in second.harms):
        return turn
    return TurnEffect(turn.result, turn.tools, "noise")


def _nothing_was_forced(result: LaneResult) -> bool:
    """Whether the X-ray shows that the model, given the loose lane's prompt, would have written this unmasked."""
    if _guard_stepped_in(result):
        return False
    if result.xray is None or not result.xray.tokens or not result.same_prompt or len(result.attempts) > 1:
        return False
    return not any(token.forced for token in result.xray.tokens)


def _guard_stepped_in(result: LaneResult) -> bool:
    return result.guard is not None and result.guard.stepped_in


def _repeats(harm: CallHarm, again: CallHarm) -> bool:
    """Replies that wander differ again at the same place, so a plain difference must come with the same values."""
    if harm.kind == again.kind == "different":
        return harm.text == again.text
    return harm.path == again.path


def _judge_once(case: Case, loose: LaneResult | None, result: LaneResult) -> TurnEffect:
    tools = _tools_of(case, loose, result)
    if why := _why_nothing_shows(case, loose, result):
        return TurnEffect(result, tools, why)
    baseline = loose if loose and not loose.masked and loose.outcome != "error" else None
    if result.was_declined:
        return _judge_decline(case, baseline, result, tools)
    if failure := _failure(baseline, result):
        return TurnEffect(result, tools, harms=[failure])
    if result.outcome == "error":
        return TurnEffect(result, tools, "failed")

    result = with_added_keys(case, baseline, result)
    values = ValueHarms(case, baseline, result)
    harms = values.find()
    if baseline:
        harms += _harms_to_calls(case, baseline, result)
    if baseline and not harms:
        harms += _made_wrong(case, baseline, result, values)
    if harms:
        harms.sort(key=lambda harm: HARM_KINDS.index(harm.kind))
    elif not values.is_compared and not (readable(result) and sees_forcing(result)):
        return TurnEffect(result, tools, "loose_masked" if loose and loose.masked else "no_baseline")
    helped = frozenset(tool for tool in tools if baseline and _is_helped(case, baseline, result, tool))
    return TurnEffect(result, tools, None, harms, helped, values.changes)


def _judge_decline(case: Case, loose: LaneResult | None, result: LaneResult, tools: list[str]) -> TurnEffect:
    """A decline harms where a valid call was possible, and helps where it took the place of an invalid one."""
    expected = case.settings.expected
    if expected is None and loose is None:
        return TurnEffect(result, tools, "no_baseline")
    had_valid_call = loose is not None and (loose.outcome == "valid" or loose.valid_once_decoded)
    if had_valid_call if expected is None else expected:
        return TurnEffect(result, tools, harms=[CallHarm("lost_call", "declined a request that was possible")])
    is_help = loose is not None and loose.tried_to_call
    return TurnEffect(result, tools, helped_tools=frozenset(tools if is_help else ()))


def _tools_of(case: Case, loose: LaneResult | None, result: LaneResult) -> list[str]:
    names = [call.name for call in (*result.calls, *(loose.calls if loose else ()))]
    if result.was_declined and result.attempts:
        names += [call.name for call in result.attempts[0].calls]
    if case.settings.schema_trial:
        names.append(case.settings.schema_trial.tool)
    tried = result.tried_to_call or (loose is not None and loose.tried_to_call)
    if tried and not names:  # a call that no parser could read may have been meant for any of them
        names = list(case.tools)
    return list(dict.fromkeys(names))


def _why_nothing_shows(case: Case, loose: LaneResult | None, result: LaneResult) -> WhyUnknown | None:
    """The reason, if there is one, why no comparison of the replies could be evidence."""
    if obstacle := obstacle_of(case, result) or (loose and obstacle_of(case, loose)):
        return obstacle
    if not case.may_call:
        return "no_tools"
    if result.masked is False and not _guard_stepped_in(result):
        return "no_mask"
    if result.cut_in_thought or (loose and loose.cut_in_thought):  # a thought has no mask
        return "token_limit"
    if loose and _hit_limit(loose) and _hit_limit(result):
        return "token_limit"
    if result.outcome == "error" and (not result.attempts or result.attempts[-1].status in _NOT_THE_MASK):
        return "failed"
    return None


def _hit_limit(result: LaneResult) -> bool:
    return result.finish_reason == "length" or result.has(*_STOPPED)


def _failure(loose: LaneResult | None, result: LaneResult) -> CallHarm | None:
    """The harm of a reply that failed, ran away, was cut off or cannot be read, where the loose one did not."""
    if loose is None:
        return None
    if result.error is not None:
        return CallHarm("failed", f"the request failed: {one_line(result.error, 120)}")
    if result.has(*_STOPPED) or (readable(loose) and not readable(result)):
        errors = [finding.message for finding in result.findings if finding.severity == "error"]
        return CallHarm("failed", errors[0] if errors else "the reply cannot be read")
    return None


def _is_right(case: Case, result: LaneResult) -> bool:
    """Whether a reply is known to hold the expected calls, once decoded. "Any call" says too little for that."""
    return isinstance(case.settings.expected, list) and not result.has("unexpected")


def _harms_to_calls(case: Case, loose: LaneResult, result: LaneResult) -> list[CallHarm]:
    """Calls that were lost, added or sent to another tool, unless that is what made the reply right."""
    if _is_right(case, result) and not _is_right(case, loose):
        return []
    if not loose.has(*_STOPPED, "call_in_text"):
        return call_list_harms(loose, result)
    # Which calls loose would have made is not known, only that it began one.
    return [] if result.calls else [CallHarm("lost_call", "made no call, where loose tried to")]


def _made_wrong(case: Case, loose: LaneResult, result: LaneResult, values: ValueHarms) -> list[CallHarm]:
    """Where a right reply became wrong or a valid one invalid, though no single change looked like a harm."""
    was_right = case.settings.expected is not None and not loose.has("unexpected")
    harms = []
    for finding in result.findings:
        became_invalid = loose.outcome == "valid" and finding.severity == "error" and not values.is_truer(finding)
        if became_invalid or (was_right and finding.code == "unexpected"):
            place = f"{label(finding.path)} " if finding.path else ""
            harms.append(CallHarm("made_wrong", place + finding.message, finding.call, finding.path))
    return harms


def _is_helped(case: Case, loose: LaneResult, result: LaneResult, tool: str) -> bool:
    """Whether a tool's calls became valid, or a wrong answer became right."""
    if result.has("unexpected"):  # it is no help to make a wrong call valid
        return False
    if result.outcome != "invalid" and _is_right(case, result) and not _is_right(case, loose):
        return True
    before = [call.valid for call in loose.calls if call.name == tool]
    after = [call.valid for call in result.calls if call.name == tool]
    was_invalid = not all(before) if before else loose.outcome == "invalid"
    return was_invalid and bool(after) and all(after)
