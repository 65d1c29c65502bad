"""The level to deploy for a tool, from what each lane's mask did to its turns, and the policy that deploys it."""

from dataclasses import dataclass, field

from strictui.checks.effect import WhyUnknown
from strictui.model.case import CONTROL, Case
from strictui.model.result import LaneResult
from strictui.probe.policy import DEFAULT_LEVEL, Policy, ToolLevel
from strictui.runs.bench.effects import EffectCounts
from strictui.runs.bench.scores import Basis, NoLevel, ToolAdvice
from strictui.util.text import count

KNOWN_TURNS_NEEDED = 20
_RULES_NAMED = 4
RULE = (
    "The level to deploy is strict where it harmed no turn, or else typed where that harmed none, or else envelope. "
    f"A level needs {KNOWN_TURNS_NEEDED} distinct known turns, or a whole trial. An unknown turn is never evidence."
)
# Each follows "because".
WHY_UNKNOWN: dict[WhyUnknown, str] = {
    "no_mask": "no mask ran. Check that the server's tool parser has a structural tag",
    "no_tools": "the request allowed no call",
    "loose_masked": "the loose lane was masked too, and there is no X-ray. Start the server with `strictui serve`",
    "no_baseline": "there is neither a readable loose reply nor an X-ray. Add --xray, and keep loose among the lanes",
    "token_limit": "the token limit was hit without the mask too. Raise it with --max-tokens",
    "failed": "the request failed for a reason other than the mask. Ask again with --resume and --retry-errors",
    "noise": "the replies differed by chance, and not by the mask",
    "too_long": "the request did not fit the server's context",
    "not_replayable": "the request cannot be replayed",
}


@dataclass
class TrialProgress:
    """How much of one tool's trial has been run, and how the model did with its controls."""

    size: int = 0
    seen: set[int] = field(default_factory=set)  # hashes of its cases
    untried_rules: list[str] = field(default_factory=list)
    controls_answered: bool = False
    control_passed: bool = False

    def add(self, case: Case, results: list[LaneResult]) -> None:
        trial = case.settings.schema_trial
        assert trial
        self.size = max(self.size, trial.cases)
        self.untried_rules = trial.untried_rules
        self.seen.add(case.conversation_hash)
        if trial.kind != CONTROL:
            return
        for result in results:
            if result.error is None and result.finish_reason != "length" and not result.has("truncated"):
                self.controls_answered = True
                self.control_passed |= not result.has("unexpected")

    @property
    def is_whole(self) -> bool:
        return 0 < self.size <= len(self.seen)


@dataclass(frozen=True)
class Decision:
    """A tool's level and what it rests on, or why it has none. `reason` says either in sentences."""

    reason: str
    level: ToolLevel | None = None
    basis: Basis | None = None
    no_level: NoLevel | None = None
    caveat: str = ""  # what its evidence does not show


def decide(lanes: dict[str, EffectCounts], trial: TrialProgress) -> Decision:
    """`lanes` has each masked lane of the run, with the turns of one tool."""
    if trial.is_whole and trial.controls_answered and not trial.control_passed:
        reason = "This model cannot use the tool: it failed the trial's plain requests in every lane."
        return Decision(reason, no_level="cannot_use")
    strict = lanes.get("strict")
    typed = lanes.get("typed")
    if strict is None and typed is None:
        return Decision("A level needs the strict or the typed lane.", no_level="not_run")
    if strict and not strict.harmed and (basis := _basis(strict, trial)):
        reason = f"Strict harmed none of {_turns(strict, basis)}."
        return Decision(reason, "strict", basis, caveat=_untried(trial, basis))

    if strict is None:
        about_strict = "Strict was not run."
    elif strict.harmed:
        about_strict = f"Strict harmed {count(strict.harmed, 'turn')}."
    else:
        about_strict = f"Strict {_shortfall(strict, trial)}"
    if typed is None and strict and not strict.harmed:
        return Decision(about_strict, no_level=_lacking(strict))
    if typed is None:
        return Decision(f"{about_strict} Typed was not run. Add it to --lanes, or run a trial.", no_level="not_run")

    basis = _basis(typed, trial)
    if basis and not typed.harmed:
        return Decision(f"{about_strict} Typed harmed none of {_turns(typed, basis)}.", "typed", basis)
    if strict and not strict.harmed:
        return Decision(about_strict, no_level=_lacking(strict))
    if basis is None:
        return Decision(f"{about_strict} Typed {_shortfall(typed, trial)}", no_level=_lacking(typed))
    about_typed = f"Typed harmed {typed.harmed} and helped {len(typed.cases['helped'])} of {_turns(typed, basis)}."
    return Decision(f"{about_strict} {about_typed}", "envelope", basis, caveat=_about_envelope(lanes))


def _untried(trial: TrialProgress, basis: Basis) -> str:
    """Only strict holds a value to its rules, so only that level can harm by one that was not tried."""
    rules = trial.untried_rules
    if basis != "trial" or not rules:
        return ""
    named = ", ".join(rules[:_RULES_NAMED])
    if len(rules) > _RULES_NAMED:
        named += f", and {count(len(rules) - _RULES_NAMED, 'other rule')}"
    return f"The trial has no case for {named}, so strict may still bend a value there."


def _about_envelope(lanes: dict[str, EffectCounts]) -> str:
    envelope = lanes.get("envelope")
    if envelope and envelope.known:
        return f"Envelope itself harmed {envelope.harmed or 'none'} of {count(envelope.known, 'known turn')}."
    helped = len(lanes["typed"].cases["helped"])
    cost = f", so expect to lose what typed repaired in {count(helped, 'turn')}" if helped else ""
    return f"Envelope was not tried. It leaves the arguments free{cost}."


def _basis(lane: EffectCounts, trial: TrialProgress) -> Basis | None:
    """What a lane's evidence can rest on. A trial with a gap is not whole, since each case tries one rule."""
    if len(lane.distinct_traffic) >= KNOWN_TURNS_NEEDED:
        return "traffic"
    # Noise leaves no gap: the mask was seen to force nothing, or to do no harm when it was asked again.
    has_gap = bool(lane.unknown_because.keys() - {"noise"})
    return "trial" if trial.is_whole and trial.control_passed and lane.known and not has_gap else None


def _turns(lane: EffectCounts, basis: Basis) -> str:
    return count(lane.known, "known turn") + (" of a whole trial" if basis == "trial" else "")


def _lacking(lane: EffectCounts) -> NoLevel:
    return "too_few" if lane.known else "unknown"


def _shortfall(lane: EffectCounts, trial: TrialProgress) -> str:
    """Why a lane's evidence is not enough, and how to get more. It follows the lane's name."""
    unknown = ""
    if lane.unknown_because:
        why, turns = max(sorted(lane.unknown_because.items()), key=lambda item: item[1])
        unknown = f"unknown in {count(turns, 'turn')}, because {WHY_UNKNOWN[why]}."
    if not lane.known or (unknown and trial.is_whole):
        return f"is {unknown}"
    seen = f"harmed {lane.harmed or 'none'} of {count(lane.known, 'known turn')}"
    if trial.is_whole:
        more = "but no control of the trial was answered. Raise --max-tokens, or ask again with --retry-errors."
    elif trial.size:
        more = f"but the trial has run only {len(trial.seen)} of its {trial.size} cases for this tool."
    else:
        more = f"but a level needs {KNOWN_TURNS_NEEDED} distinct ones, or a trial."
    return f"{seen}, {more} It is {unknown}" if unknown else f"{seen}, {more}"


def recommended_policy(advice: dict[str, ToolAdvice], start: Policy | None = None) -> Policy:
    """A policy with each tool's level. It keeps the other rules of `start`, and without one defaults to guarded.

    A tool that strict harmed is named even before it has a level, since another rule or default may give it strict.
    """
    policy = start or Policy(DEFAULT_LEVEL)
    for name, tool in advice.items():
        if tool.level:
            policy = policy.with_level(name, tool.level)
        elif tool.is_harmed_by("strict") and tool.no_level != "not_offered" and policy.tools.get(name) != "envelope":
            policy = policy.with_level(name, DEFAULT_LEVEL)
    return policy
