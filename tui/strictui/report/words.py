"""The vocabulary. Every screen, command and report takes these words, marks and tones from here, and has no others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from strictui.checks.totals import LaneTotals
from strictui.model.findings import Change, Finding, Severity
from strictui.model.levels import GuardOutcome, PolicyStatus
from strictui.model.result import LaneResult, Word
from strictui.util.jsondata import dumps, label, show
from strictui.util.text import count, duration, one_line

if TYPE_CHECKING:
    from strictui.checks.turn.harms import Harm
    from strictui.checks.turn.judged_lane import WhyUnknown

# Tones and marks

# How a thing stands. A front end gives each a colour. "unknown" is a verdict that cannot be given, and "plain" is none.
Tone = Literal["bad", "warning", "unknown", "good", "plain", "note", "accent"]
TONE_MARKS: dict[Tone, str] = {"bad": "✗", "warning": "⚠", "unknown": "○", "good": "✓", "note": "·"}
SEVERITY_TONES: dict[Severity, Tone] = {"error": "bad", "warning": "warning", "note": "note"}
MARKS: dict[Severity, str] = {severity: TONE_MARKS[tone] for severity, tone in SEVERITY_TONES.items()}


@dataclass(frozen=True)
class Line:
    """One thing that is said, such as a verdict, a value or a finding. It may quote the model or the server."""

    text: str
    tone: Tone = "plain"
    mark: str = ""
    place: str = ""  # what it is about, such as a field
    code: str = ""  # of the finding that it tells
    depth: int = 0  # 1 where it belongs to the call above it

    def __str__(self) -> str:
        return " ".join(filter(None, [self.mark, self.place and f"{self.place}:", self.text]))


def sentence(text: str, tone: Tone = "unknown") -> Line:
    """A sentence that passes a verdict, with the mark of its tone."""
    return Line(text, tone, TONE_MARKS[tone])


# What an agent gets from a reply

_VERDICTS: dict[Word, Line] = {
    "right": Line("right", "good", "✓"),
    "valid": Line("valid", "good", "✓"),
    "changed": Line("valid, but changed", "warning", "⚠"),
    "silently_wrong": Line("silently wrong", "bad", "⚠"),
    "invalid": Line("invalid", "bad", "✗"),
    "declined": Line("declined", "accent", "⊘"),
    "no_call": Line("no call", "note", "○"),
    "failed": Line("failed", "bad", "!"),
}


def verdict(word: Word, *, is_doubted: bool = False) -> Line:
    """A word with its mark and its tone. Where nothing else tells of a doubt, a reply with one must not look clean."""
    if is_doubted and word in ("valid", "no_call"):
        return Line(word_text(word), "warning", MARKS["warning"])
    return _VERDICTS[word]


def word_text(word: Word) -> str:
    return _VERDICTS[word].text


def right_and_wrong(right: int, wrong: int) -> str:
    """Such as "19 right and 5 silently wrong"."""
    return f"{right:,} {word_text('right')} and {wrong:,} {word_text('silently_wrong')}"


# One result

LEFT_OUT = "left out"
NO_NAME = "no name"
NO_PROBE = "this server has no probe"
EARLIER_PROBE = "this server's probe is from an earlier strictui. Export it or start it again with this one"
OWN_DOING = "the model's doing, not the mask's"
_MAX_REASONS = 3  # of the guard's, that one sentence lists


def heading(result: LaneResult) -> str:
    """A result's label, with the levels that the probe reported for the tools that it called."""
    levels = list(dict.fromkeys(result.levels.values())) if result.levels else []
    if levels in ([], [result.label]):
        return result.label
    return f"{result.label} ({', '.join(levels)})"


def value_verdict(result: LaneResult) -> str:
    """What the checks of values found. It never says that the values are right."""
    if result.was_declined:
        return ""
    if result.doubts:
        return f"{MARKS['warning']} check {count(result.doubts, 'value')}"
    if result.has("unexplained"):
        return "forced outside a call"
    if result.guard and result.guard.stepped_in:
        return result.guard.action.replace("_", " ")
    if result.calls and result.shows_forcing:
        return "nothing forced"
    return ""


def cost(result: LaneResult) -> str:
    """A result's requests, tokens, time and mask time, in a line."""
    parts = []
    if len(result.attempts) > 1:
        parts.append(count(len(result.attempts), "request"))
    if (tokens := result.usage.completion_tokens) is not None:
        parts.append(count(tokens, "token"))
    parts.append(duration(result.duration_ms))
    if result.mask:
        parts.append(f"mask {duration(result.mask.total_ms)}" if result.mask.generated_tokens else "no mask")
    return " · ".join(parts)


def finding_line(finding: Finding) -> Line:
    severity = finding.severity
    return Line(finding.message, SEVERITY_TONES[severity], MARKS[severity], label(finding.path), finding.code)


def thought_line(reasoning: str) -> Line:
    """What stands for a reply's reasoning while that is folded."""
    return Line(f"reasoning, {count(len(reasoning), 'character')}", "note", "▸")


def no_xray(why: str) -> str:
    return f"X-ray is n/a, because {why}."


def guard_deed(guard: GuardOutcome) -> str:
    """What a guard did and why, as a clause that lacks its subject."""
    reasons = ", and ".join(guard.reasons[:_MAX_REASONS])
    if len(guard.reasons) > _MAX_REASONS:
        reasons += f", and {len(guard.reasons) - _MAX_REASONS:,} more"
    return {
        "released": "released the call as the model wrote it",
        "unchecked": f"released the call unchecked, because {reasons}",
        "respelled": f"made the call valid by respelling it: {reasons}",
        "asked_again": f"got a valid call at the second attempt. In the first, {reasons}",
        "declined": f"{word_text('declined')} the call, because {reasons}",
    }[guard.action]


# What a mask did

_LONGEST_CUT_SHOWN = 40  # characters of a value that was cut
# Each follows "because".
WHY_UNKNOWN: dict[WhyUnknown, str] = {
    "no_mask": "no mask ran. Check that the server's tool parser has a structural tag",
    "no_tools": "the request allowed no call",
    "loose_masked": "the loose lane was masked too, and there is no X-ray. Start the server with `strictui serve`",
    "no_baseline": "no readable reply or X-ray shows what the model wanted. Add --xray, and keep loose among the lanes",
    "token_limit": "the token limit was hit without the mask too. Raise it with --max-tokens",
    "failed": "the request failed for a reason other than the mask. Ask again with --resume and --retry-errors",
    "noise": "the replies differed by chance, and not by the mask",
    "too_long": "the request did not fit the server's context",
    "not_replayable": "the request cannot be replayed",
}


def change_text(change: Change) -> str:
    """Such as "mg 1500 → 150"."""
    place = label(change.path) or "arguments"
    match change.kind:
        case "changed":
            return f"{place} {show(change.before)} → {show(change.after)}"
        case "added":
            return f"{place} added: {show(change.after)}"
        case "dropped":
            return f"{place} dropped (was {show(change.before)})"
        case "tool":
            return f"tool {change.before} → {change.after}"
        case "count":
            return f"calls {change.before} → {change.after}"


def harm_text(harm: Harm) -> str:
    match harm.sign:
        case Change(kind="tool", before=lost, after=added):
            if lost and added:
                return one_line(f"called {added} in place of {lost}")
            return one_line(f"lost a call to {lost}" if lost else f"added a call to {added}")
        case Change() as change:
            return _cut_text(change) if harm.kind == "cut" else change_text(change)
        case Finding() as finding:
            if not finding.path or harm.kind == "failed":
                return finding.message
            return f"{label(finding.path)}{'' if harm.kind == 'made_wrong' else ':'} {finding.message}"
        case GuardOutcome():
            return f"{word_text('declined')} a request that was possible"
        case str(error):
            return f"the request failed: {one_line(error, 120)}"
        case None:
            return "the reply cannot be read" if harm.kind == "failed" else "made no call, where loose tried to"


def _cut_text(change: Change) -> str:
    unit = "character" if isinstance(change.after, str) else "item"
    cut = f"{label(change.path)} cut to {count(len(change.after), unit)} of {len(change.before)}"
    if len(dumps(change.before)) > _LONGEST_CUT_SHOWN:  # both would show only the start that they share
        return f"{cut}, losing {show(change.before[len(change.after) :], _LONGEST_CUT_SHOWN)}"
    return f"{cut}: {show(change.before)} → {show(change.after)}"


# A server's policy


def policy_summary(status: PolicyStatus) -> str:
    """A few words, such as "typed + 2 rules"."""
    parts = [status.default, count(len(status.tools), "rule") if status.tools else None]
    return " + ".join(filter(None, parts)) or "empty"


def policy_warnings(status: PolicyStatus) -> list[str]:
    """A sentence for each way in which the server does not do what the policy's file says."""
    broken = [f"The last good policy is still in force. {status.problem}"] if status.problem else []
    return broken + fallback_warnings(status.fallbacks)


def fallback_warnings(fallbacks: dict[str, str]) -> list[str]:
    return [f"{tool} is held at envelope, because {why}." for tool, why in fallbacks.items()]


def totals_text(totals: LaneTotals) -> str:
    """Such as "valid 3/3 · values changed in 1". It is empty for a lane that has had no turn."""
    if not (totals.answered or totals.errors):
        return ""
    text = f"valid {totals.valid}/{totals.tried}"
    return f"{text} · values changed in {totals.harmed}" if totals.compared else text
