"""One sentence on what happened in a judged turn. A valid value is never called right, since no check can know that."""

from collections.abc import Iterable
from dataclasses import dataclass

from strictui.checks.turn.harms import Harm, HarmKind
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.model.findings import Change, Finding
from strictui.model.reply import CANCELLED
from strictui.model.result import LaneResult
from strictui.report.words import OWN_DOING, Line, Tone, change_text, guard_deed, harm_text, sentence, word_text
from strictui.util.jsondata import is_within, label
from strictui.util.text import count, one_line

TONES: tuple[Tone, ...] = ("bad", "warning", "unknown", "good")  # the worst comes first
_LONGEST_DETAIL = 100  # characters
_LONGEST_EXAMPLE = 70
_LONGEST_DEED = 240
_NAMES = {
    "loose": "loose",
    "typed": "typed",
    "guarded": "guarded",
    "strict": "strict",
    "before": "the lane before the fix",
    "after": "the fixed lane",
}
# What a harm did to a value, as in "strict changed" and in "by changing".
_VERBS: dict[HarmKind, tuple[str, str]] = {
    "bent": ("changed", "changing"),
    "different": ("changed", "changing"),
    "cut": ("cut", "cutting"),
    "invented": ("made up", "making up"),
    "lost_key": ("dropped", "dropping"),
    "forced": ("forced", "forcing"),
}


@dataclass(frozen=True)
class _Clause:
    """A sentence without its capital and its full stop, so that more can be joined to it."""

    tone: Tone
    text: str

    def then(self, text: str, tone: Tone = "good") -> "_Clause":
        """This clause with more text, in the worse of the two tones."""
        return _Clause(min(self.tone, tone, key=TONES.index), self.text + text)


def summarise(turn: JudgedTurn) -> Line:
    """The sentence for a turn. It speaks of strict where there is one, or else of the worst lane."""
    clause = _turn_clause(turn)
    text = clause.text[0].upper() + clause.text[1:]
    return sentence(text if text.endswith(("…", "?")) else f"{text}.", clause.tone)


def _turn_clause(turn: JudgedTurn) -> _Clause:
    results = turn.results
    if not results:
        return _Clause("unknown", "this turn has not been sent")
    if any(result.error == CANCELLED for result in results):
        return _Clause("unknown", "the turn was cancelled before every lane had answered")
    if len(results) > 1 and all(result.error for result in results):
        return _Clause("bad", f"every lane's request failed: {_detail(results[-1].error)}")

    lanes = {lane.label: _Lane(lane) for lane in turn.masked_lanes}
    if not lanes:
        return _with_doubts(_what_it_did(results[0]), turn.lanes[0])

    subject = lanes.get("strict") or lanes.get("after") or min(lanes.values(), key=_Lane.rank)
    clause = subject.clause()
    others = [lane for name, lane in lanes.items() if lane is not subject and name != "before"]
    if subject.judged.effect == "harmed":
        if (guarded := lanes.get("guarded")) and guarded is not subject and guarded.result.was_declined:
            return clause.then(f"; guarded {word_text('declined')}, and said why")
        keeper = next((name for name in ("guarded", "typed") if name in lanes and lanes[name].keeps(subject)), None)
        return clause.then(f"; {keeper} kept what the model wrote") if keeper else clause
    if harmed := [lane.name for lane in others if lane.judged.effect == "harmed"]:
        who = harmed[0] if len(harmed) == 1 else count(len(harmed), "other lane")
        return clause.then(f"; {who} made it worse", "warning")
    return clause


@dataclass(frozen=True)
class _Lane:
    """Words for one lane's effect on a turn."""

    judged: JudgedLane

    @property
    def result(self) -> LaneResult:
        return self.judged.result

    @property
    def loose(self) -> LaneResult | None:
        return self.judged.loose

    @property
    def name(self) -> str:
        return _name(self.result)

    @property
    def changes(self) -> list[Change] | None:
        """How its calls differ from the loose lane's, or None if that is not known."""
        return self.judged.changes if self.judged.baseline is self.loose else None

    @property
    def _became_valid(self) -> bool:
        return self.loose is not None and self.loose.outcome == "invalid" and self.result.outcome == "valid"

    def rank(self) -> tuple[bool, int]:
        """The worst lane has the lowest."""
        return self.judged.effect != "harmed", TONES.index(self.clause().tone)

    def keeps(self, other: "_Lane") -> bool:
        """Whether this lane did no harm, and has the loose lane's value wherever `other` changed one."""
        if self.judged.effect not in ("same", "helped") or self.changes is None or not other.judged.changes:
            return False
        if any(harm.kind not in _VERBS or harm.path is None for harm in other.judged.harms):
            return False
        return not any(_overlap(change.path, harm.path) for change in self.changes for harm in other.judged.harms)

    def clause(self) -> _Clause:
        if self.result.error:
            only = " only" if self.judged.harms else ""
            return _Clause("bad", f"the request failed{only} in {self.name}: {_detail(self.result.error)}")
        if self.result.was_declined and self.judged.harms:
            return _what_it_did(self.result).then(", though a valid call was possible", "warning")
        if self.result.guard_stepped_in and not self.judged.harms:
            return _with_doubts(_what_it_did(self.result), self.judged)
        if self.judged.why_unknown:
            return self._unknown()
        if self.judged.harms:
            return self._harmed(self.judged.harms[0])
        return _with_doubts(self._unharmed(), self.judged)

    def _unknown(self) -> _Clause:
        result = self.result
        if self.judged.why_unknown == "token_limit":
            is_thought = result.cut_in_thought or (self.loose is not None and self.loose.cut_in_thought)
            when = "while the model was thinking" if is_thought else "with the mask and without it"
            return _Clause("unknown", f"the tokens ran out {when}, so this turn shows nothing of the mask")
        did = _with_doubts(_what_it_did(result), self.judged)
        match self.judged.why_unknown:
            case "no_tools":
                return did.then("; the request allowed no call", "unknown")
            case "no_mask" if result.label in ("strict", "typed", "envelope"):
                return did.then("; no mask ran, so nothing was enforced", "warning")
            case "no_mask" if result.guard:
                return did.then(", which the guard checked" if result.guard.action == "released" else "")
            case "no_mask" if self.changes:
                return did.then(f"; with no mask, it differs from loose: {_listed(self.changes)}", "warning")
            case "no_mask":
                return did.then("; no mask ran", "unknown")
            case "noise":
                proof = "the mask forced no token" if result.has_xray else "asking again did not repeat it"
                return did.then(f"; it differs from loose by chance, since {proof}", "unknown")
            case "loose_masked":
                return did.then("; loose was masked too, so what the mask changed is unknown", "unknown")
        lacking = "no loose lane" if self.loose is None else "no loose reply to compare"
        return did.then(f"; with {lacking} and no X-ray of its values, what the mask changed is unknown", "unknown")

    def _harmed(self, worst: Harm) -> _Clause:
        name = self.name
        baseline = self.judged.baseline
        if worst.kind in _VERBS:
            return self._harmed_values(worst)
        if worst.kind == "failed":
            return _Clause("bad", f"{name} gave no usable reply: {_detail(harm_text(worst))}")
        if baseline and worst.kind == "made_wrong":
            return _Clause("warning", f"{name} spoiled what {baseline.label} had: {_detail(harm_text(worst))}")
        if baseline and baseline.calls and _is_words(self.result):
            return _Clause("warning", f"{name} answered in words, where {baseline.label} called {_tools(baseline)}")
        if baseline and self.result.calls and _is_words(baseline):
            return _Clause("warning", f"{name} called {_tools(self.result)}, where {baseline.label} answered in words")
        return _Clause("warning", f"{name} {_detail(harm_text(worst))}")

    def _harmed_values(self, worst: Harm) -> _Clause:
        if worst.path is None:  # such as a tool's name that was forced
            return _Clause("warning", f"{self.name} forced a token: {_detail(harm_text(worst))}")
        by_place: dict[tuple[int | None, str | None], Harm] = {}
        for harm in self.judged.harms:
            if harm.kind in _VERBS and harm.path is not None:
                by_place.setdefault((harm.call, harm.path), harm)
        # The X-ray may tie a lost key to its object, where the loose reply names the key. That is one harm.
        harms = [harm for harm in by_place.values() if not _holds_another(harm, by_place.values())]
        # A value that was forced may still equal the loose one, so it is not counted among those that changed.
        named = [harm for harm in harms if harm.kind != "forced"] or harms
        verbs = {_VERBS[harm.kind] for harm in named}
        did, doing = verbs.pop() if len(verbs) == 1 else _VERBS["bent"]
        what = count(len(named), "value") + (" that you asked for" if all(map(self._was_asked, named)) else "")
        detail = _examples([(harm.path, harm_text(harm)) for harm in named])
        if len(harms) > len(named):
            detail += f"; it also forced {count(len(harms) - len(named), 'value')}"

        if self._became_valid and all(self._was_at_fault(harm.path) for harm in named):
            text = f"made the {_calls(self.result)} valid by {doing} {what}"
        elif self._became_valid:
            text = f"made the {_calls(self.result)} valid, but {did} {what}"
        else:
            text = f"{did} {what}"
        return _Clause("bad" if self.result.outcome == "invalid" else "warning", f"{self.name} {text}: {detail}")

    def _was_asked(self, harm: Harm) -> bool:
        """Whether the conversation states the value that the baseline has at the place of a harm."""
        changes = self.judged.changes or []
        change = next((each for each in changes if (each.call, each.path) == (harm.call, harm.path)), None)
        if change is None or change.call is None or change.path is None:
            return False
        return self.judged.stated.has(self.result.calls[change.call].name, change.path, change.before)

    def _was_at_fault(self, path: str | None) -> bool:
        """Whether the baseline broke the schema at a place."""
        findings = self.judged.baseline.findings if self.judged.baseline else []
        return any(finding.code == "schema" and _overlap(finding.path, path) for finding in findings)

    def _unharmed(self) -> _Clause:
        result = self.result
        loose = self.loose
        changes = self.changes
        did = _what_it_did(result)
        if loose is None or loose.masked or changes is None:
            return self._unharmed_by_xray(did)
        if self._became_valid and not changes:
            return _Clause("good", f"{self.name} fixed the encoding, and changed no value")
        if self._became_valid:
            fixed = "fixed the encoding" if loose.valid_once_decoded else f"made the {_calls(result)} valid"
            return _Clause("good", f"{self.name} {fixed}, with {count(len(changes), 'change')}: {_listed(changes)}")
        if changes:
            return did.then(f"; it differs from loose, and nothing that you asked for changed: {_listed(changes)}")
        if _is_words(result) and _is_words(loose):
            return _Clause("unknown", f"loose and {self.name} both answered in words, and made no call")
        if result.outcome == "valid":
            return _Clause("good", f"loose and {self.name} made the same valid {_calls(result)}")
        if loose.has("double_encoded") and not result.has("double_encoded"):
            return did.then("; it fixed the encoding, and changed no value")
        return did.then("; loose has the same values") if result.calls else did

    def _unharmed_by_xray(self, did: _Clause) -> _Clause:
        """For a lane that has no unmasked reply to be compared with."""
        loose = self.loose
        if loose and loose.error:
            did = did.then(", where the request failed in loose", "unknown")
        elif loose and not loose.is_readable:
            did = did.then(", where loose's cannot be read" if self.result.calls else "")
        if not self.result.calls:
            return did
        if self.judged.baseline and self.judged.changes == []:
            return did.then(f"; {self.judged.baseline.label} has the same values")
        if loose and loose.masked and not self.result.has_xray:
            return did.then("; loose was masked too, so what the mask changed is unknown", "unknown")
        if self.result.has("forced", "steered", "dropped_key", "unexplained"):
            return did.then("; the mask steered it, and no value was seen to change")
        return did.then("; the mask forced no value") if self.result.has_xray else did


def _what_it_did(result: LaneResult) -> _Clause:
    """What one reply is by itself."""
    name = _name(result)
    if result.error:
        return _Clause("bad", f"the request failed in {name}: {_detail(result.error)}")
    if result.cut_in_thought:
        return _Clause("unknown", f"the tokens ran out in {name} while the model was thinking")
    if result.guard and result.guard.stepped_in and result.outcome != "invalid":
        subject = name if result.label == "guarded" else "the guard"
        return _Clause("good", f"{subject} {one_line(guard_deed(result.guard), _LONGEST_DEED)}")
    if result.outcome == "invalid":
        error = next((finding for finding in result.findings if finding.severity == "error"), None)
        reason = f": {_described(error)}" if error else ""
        if result.calls:
            calls = "an invalid call" if len(result.calls) == 1 else f"{len(result.calls):,} calls, not all valid"
            return _Clause("bad", f"{name} made {calls}{reason}")
        return _Clause("bad", f"{name} made no usable call{reason}")
    if result.only_asks_user:
        return _Clause("warning", f"{name} left a value open, for your agent to ask the user")
    if result.outcome == "no_call":
        said = "answered in words, and made no call" if _is_words(result) else "gave an empty reply"
        return _Clause("unknown", f"{name} {said}")
    calls = "a valid call" if len(result.calls) == 1 else count(len(result.calls), "valid call")
    return _Clause("good", f"{name} made {calls}")


def _with_doubts(clause: _Clause, lane: JudgedLane) -> _Clause:
    """A clause, followed by the gravest doubt about the reply's values. An invalid reply has a worse fault."""
    result = lane.result
    warnings = [each for each in result.findings if each.severity == "warning" and each.code != "ask_user"]
    if not warnings or result.outcome == "invalid" or result.was_declined:
        return clause
    invented = [finding for finding in warnings if finding.code == "ungrounded"]
    if not invented:
        return clause.then(f", but it needs a check: {_described(warnings[0])}", "warning")
    own = lane.models_own or []
    shared = [finding for finding in invented if finding in own]
    alone = [finding for finding in invented if finding not in own]
    if not alone:
        return clause.then(f", but both lanes gave {_unsaid(shared)}; that is {OWN_DOING}", "warning")
    clause = clause.then(f", but it gave {_unsaid(alone)}", "warning")
    return clause.then(f"; the model gave {len(shared):,} more with no mask too") if shared else clause


def _unsaid(findings: list[Finding]) -> str:
    if len(findings) == 1:
        return f"a value for {_detail(label(findings[0].path))} that is not in the conversation"
    return f"{count(len(findings), 'value')} that are not in the conversation"


def _name(result: LaneResult) -> str:
    return _NAMES.get(result.label) or f"the {one_line(result.label, 40)} lane"


def _calls(result: LaneResult) -> str:
    return "call" if len(result.calls) == 1 else "calls"


def _tools(result: LaneResult) -> str:
    return _detail(" and ".join(result.calls_by_tool))


def _is_words(result: LaneResult) -> bool:
    return result.outcome == "no_call" and not result.calls and bool(result.text.strip())


def _overlap(one: str | None, other: str | None) -> bool:
    """Whether one place is the other, or holds it. A change with no place is to the whole call."""
    return is_within(one or "", other or "") or is_within(other or "", one or "")


def _holds_another(harm: Harm, harms: Iterable[Harm]) -> bool:
    others = (other for other in harms if other is not harm and other.call == harm.call)
    return any(is_within(other.path or "", harm.path or "") for other in others)


def _described(finding: Finding) -> str:
    return _detail(f"{label(finding.path)} {finding.message}")


def _listed(changes: list[Change]) -> str:
    return _examples([(change.path, change_text(change)) for change in changes])


def _examples(described: list[tuple[str | None, str]]) -> str:
    """The first of some paths' texts. Of one whose values are too long for a sentence, only the field is named."""
    texts = [_detail(label(path) if path and len(text) > _LONGEST_EXAMPLE else text) for path, text in described[:2]]
    if len(described) == 2 and sum(map(len, texts)) <= _LONGEST_EXAMPLE:
        return ", and ".join(texts)
    return texts[0] + (f", and {len(described) - 1:,} more" if len(described) > 1 else "")


def _detail(text: str | None) -> str:
    return one_line(text or "", _LONGEST_DETAIL).rstrip(".")
