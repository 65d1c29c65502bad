"""The one judge of a turn: what each lane's mask harmed, helped or left the same, or why nothing can be said."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from msgspec import structs

from strictui.checks.reply.obstacles import obstacle_of
from strictui.checks.reply.shape import check_shape
from strictui.checks.turn.changes import changes_between
from strictui.checks.turn.harms import HARM_KINDS, Harm, Stated, ValueHarms, call_list_harms
from strictui.checks.turn.judged_lane import JudgedLane, WhyUnknown
from strictui.model.case import Case
from strictui.model.findings import Change, NotComparable
from strictui.model.result import LaneResult
from strictui.util.jsondata import same

_NOT_THE_MASK = (401, 403, 408, 429)  # statuses that say nothing of a request's grammar
_STOPPED = ("truncated", "runaway")


@dataclass(frozen=True, eq=False)
class JudgedTurn:
    """A case, and each lane's reply to it, judged beside the others."""

    case: Case
    lanes: list[JudgedLane]
    aside: Sequence[LaneResult] = ()  # replies that are only evidence, such as a lane's second answer

    def lane(self, label: str) -> JudgedLane | None:
        return next((lane for lane in self.lanes if lane.label == label), None)

    @property
    def results(self) -> list[LaneResult]:
        return [lane.result for lane in self.lanes]

    @property
    def masked_lanes(self) -> list[JudgedLane]:
        """Each lane but loose."""
        return [lane for lane in self.lanes if lane.label != "loose"]


def repeat_label(lane: str) -> str:
    """The label of a lane's second answer to a case, which only shows noise."""
    return f"{lane}_again"


def judge_turn(case: Case, results: Sequence[LaneResult], aside: Sequence[LaneResult] = ()) -> JudgedTurn:
    judge = _Judge(case, Stated(case), {result.label: result for result in (*aside, *results)})
    return JudgedTurn(case, [judge.lane(result, results[0]) for result in results], aside)


@dataclass(frozen=True)
class _Judge:
    """Judges the lanes of one turn."""

    case: Case
    stated: Stated
    replies: Mapping[str, LaneResult] = field(repr=False)  # by their labels

    def lane(self, result: LaneResult, first: LaneResult) -> JudgedLane:
        changes = NotComparable.NO_BASELINE if result is first else changes_between(first, result)
        result = structs.replace(result, changes=changes)
        if result.label == "loose":
            return JudgedLane(self.case, self.stated, result, tools=self._tools_of(result, None))

        lane = self._judge_once(result, self.replies.get("loose"), first)
        if lane.effect in ("harmed", "helped") and _nothing_was_forced(result):
            return replace(lane, why_unknown="noise")
        loose_again = self.replies.get(repeat_label("loose"))
        if not lane.may_be_noise or loose_again is None:
            return lane
        second = self._judge_once(self.replies.get(repeat_label(result.label), result), loose_again, None)
        if second.why_unknown or any(_repeats(harm, again) for harm in lane.harms for again in second.harms):
            return lane
        return replace(lane, why_unknown="noise")

    def _judge_once(self, result: LaneResult, loose: LaneResult | None, first: LaneResult | None) -> JudgedLane:
        """`result` holds its changes from `first`, if that is given."""
        unmasked = loose if loose and not loose.masked and loose.outcome != "error" else None
        baseline = self._baseline(result, unmasked)
        changes = _changes_from(baseline, result, first)
        if baseline and changes:
            result = self.stated.with_made_up_keys(result, changes, baseline.label)
        elif first and baseline is None:
            result = self.stated.with_made_up_keys(result, result.known_changes, first.label)

        why = self._why_nothing_shows(result, loose, baseline)
        tools = self._tools_of(result, loose)
        lane = JudgedLane(self.case, self.stated, result, loose, baseline, changes, tools, why_unknown=why)
        if why and why != "no_mask":
            return lane
        if result.was_declined:
            return _judge_decline(lane, unmasked)
        if failure := _failure(baseline, result):
            return replace(lane, losses=[failure])
        if result.outcome == "error":
            return replace(lane, why_unknown=why or "failed")

        losses = _losses(lane)
        if not losses and changes is None and not _xray_suffices(result):
            return replace(lane, why_unknown=why or ("loose_masked" if loose and loose.masked else "no_baseline"))
        helped = frozenset(tool for tool in tools if unmasked and _is_helped(self.case, unmasked, result, tool))
        return replace(lane, losses=losses, helped_tools=helped)

    def _baseline(self, result: LaneResult, unmasked: LaneResult | None) -> LaneResult | None:
        """The loose reply or, where that cannot be read, the typed one, in which the mask holds no value."""
        if unmasked and unmasked.is_readable:
            return unmasked
        is_typed_itself = result.label.removesuffix(repeat_label("")) in ("typed", "guarded") or result.guard
        if not is_typed_itself and self._typed and self._typed.is_readable:
            return self._typed
        return unmasked

    @cached_property
    def _typed(self) -> LaneResult | None:
        """The typed lane's reply or else the guarded lane's first attempt, which is the same."""
        guarded = self.replies.get("guarded")
        if "typed" in self.replies or guarded is None or not guarded.guard_stepped_in:
            return self.replies.get("typed", guarded)
        written = guarded.first_attempt
        return structs.replace(guarded, **structs.asdict(check_shape(self.case, written))) if written else None

    def _tools_of(self, result: LaneResult, loose: LaneResult | None) -> list[str]:
        names = [call.name for call in (*result.calls, *(loose.calls if loose else ()))]
        if result.was_declined and result.attempts:
            names += [call.name for call in result.attempts[0].calls]
        if self.case.settings.schema_trial:
            names.append(self.case.settings.schema_trial.tool)
        tried = result.tried_to_call or (loose is not None and loose.tried_to_call)
        if tried and not names:  # a call that no parser could read may have been meant for any of them
            names = list(self.case.tools)
        return list(dict.fromkeys(names))

    def _why_nothing_shows(
        self, result: LaneResult, loose: LaneResult | None, baseline: LaneResult | None
    ) -> WhyUnknown | None:
        """The reason, if there is one, why no comparison of the replies could be evidence."""
        if obstacle := obstacle_of(self.case, result) or (loose and obstacle_of(self.case, loose)):
            return obstacle
        if not self.case.may_call:
            return "no_tools"
        if result.masked is False and not result.guard_stepped_in:
            return "no_mask"
        other = baseline or loose
        if result.cut_in_thought or (other and other.cut_in_thought):  # a thought has no mask
            return "token_limit"
        if other and _hit_limit(other) and _hit_limit(result):
            return "token_limit"
        if result.outcome == "error" and (not result.attempts or result.attempts[-1].status in _NOT_THE_MASK):
            return "failed"
        return None


def _changes_from(baseline: LaneResult | None, result: LaneResult, first: LaneResult | None) -> list[Change] | None:
    if baseline is None:
        return None
    changes = result.changes if baseline is first else changes_between(baseline, result)
    return None if isinstance(changes, NotComparable) else changes


def _nothing_was_forced(result: LaneResult) -> bool:
    """Whether the X-ray shows that the model, given the loose lane's prompt, would have written this unmasked."""
    if result.guard_stepped_in:
        return False
    if result.xray is None or not result.xray.tokens or not result.same_prompt or len(result.attempts) > 1:
        return False
    return not any(token.forced for token in result.xray.tokens)


def _xray_suffices(result: LaneResult) -> bool:
    """Whether the X-ray alone shows that no value changed. Only a baseline can show that a steered one is the same."""
    return result.is_readable and result.shows_forcing and not result.has("steered")


def _repeats(harm: Harm, again: Harm) -> bool:
    """Replies that wander differ again at the same place, so a plain difference must come with the same values."""
    if harm.kind == again.kind == "different" and isinstance(harm.sign, Change) and isinstance(again.sign, Change):
        return harm.path == again.path and same(
            [harm.sign.before, harm.sign.after], [again.sign.before, again.sign.after]
        )
    return harm.path == again.path


def _judge_decline(lane: JudgedLane, loose: LaneResult | None) -> JudgedLane:
    """A decline harms where a valid call was possible, and helps where it took the place of an invalid one."""
    expected = lane.case.settings.expected
    if expected is None and loose is None:
        return replace(lane, why_unknown="no_baseline")
    had_valid_call = loose is not None and (loose.outcome == "valid" or loose.valid_once_decoded)
    if had_valid_call if expected is None else expected:
        return replace(lane, losses=[Harm("lost_call", lane.result.guard)])
    is_help = loose is not None and loose.tried_to_call
    return replace(lane, helped_tools=frozenset(lane.tools if is_help else ()))


def _hit_limit(result: LaneResult) -> bool:
    return result.finish_reason == "length" or result.has(*_STOPPED)


def _failure(baseline: LaneResult | None, result: LaneResult) -> Harm | None:
    """The harm of a reply that failed, ran away, was cut off or cannot be read, where the baseline did not."""
    if baseline is None:
        return None
    if result.error is not None:
        return Harm("failed", result.error)
    if result.has(*_STOPPED) or (baseline.is_readable and not result.is_readable):
        errors = (finding for finding in result.findings if finding.severity == "error")
        return Harm("failed", next(errors, None))
    return None


def _losses(lane: JudgedLane) -> list[Harm]:
    """All that is worse in a reply that arrived than in its baseline, the worst first."""
    values = ValueHarms(lane.case, lane.stated, lane.baseline, lane.result, lane.changes)
    losses = values.find()
    if lane.baseline:
        losses += _harms_to_calls(lane.case, lane.baseline, lane.result)
    if lane.baseline and not losses:
        losses += _made_wrong(lane.case, lane.baseline, lane.result, values)
    return sorted(losses, key=lambda harm: HARM_KINDS.index(harm.kind))


def _holds_expected_calls(case: Case, result: LaneResult) -> bool:
    """Whether a reply is known to hold the expected calls, once decoded. "Any call" says too little for that."""
    return isinstance(case.settings.expected, list) and not result.has("unexpected")


def _harms_to_calls(case: Case, baseline: LaneResult, result: LaneResult) -> list[Harm]:
    """Calls that were lost, added or sent to another tool, unless that is what made the reply right."""
    if _holds_expected_calls(case, result) and not _holds_expected_calls(case, baseline):
        return []
    if not baseline.has(*_STOPPED, "call_in_text"):
        return call_list_harms(baseline, result)
    # Which calls loose would have made is not known, only that it began one.
    return [] if result.calls else [Harm("lost_call", None)]


def _made_wrong(case: Case, baseline: LaneResult, result: LaneResult, values: ValueHarms) -> list[Harm]:
    """Where a right reply became wrong or a valid one invalid, though no single change looked like a harm."""
    was_right = case.settings.expected is not None and not baseline.has("unexpected")
    harms = []
    for finding in result.findings:
        became_invalid = baseline.outcome == "valid" and finding.severity == "error" and not values.is_truer(finding)
        if became_invalid or (was_right and finding.code == "unexpected"):
            harms.append(Harm("made_wrong", finding, finding.call, finding.path))
    return harms


def _is_helped(case: Case, loose: LaneResult, result: LaneResult, tool: str) -> bool:
    """Whether a tool's calls became valid, or a wrong answer became right."""
    if result.has("unexpected"):  # it is no help to make a wrong call valid
        return False
    if result.outcome != "invalid" and _holds_expected_calls(case, result) and not _holds_expected_calls(case, loose):
        return True
    before = [call.valid for call in loose.calls if call.name == tool]
    after = [call.valid for call in result.calls if call.name == tool]
    was_invalid = not all(before) if before else loose.outcome == "invalid"
    return was_invalid and bool(after) and all(after)
