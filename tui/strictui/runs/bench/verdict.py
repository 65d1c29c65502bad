"""The rule of the verdict: every tool's level is guarded, unless strict earns its place."""

from collections.abc import Mapping
from dataclasses import dataclass

from strictui.probe.policy import ToolLevel
from strictui.runs.bench.evidence import KNOWN_TURNS_NEEDED, ToolEvidence
from strictui.runs.bench.outcomes import Levels, OutcomeTable, Served, turns_in
from strictui.runs.bench.scores import Basis, NoLevel
from strictui.util.text import count

_RULES_NAMED = 4
RULE = (
    "Every tool's level is guarded, unless strict earns its place. For that, strict must get more right calls, or more "
    "valid ones on traffic, with no more silently wrong, no changed value and no rule of the schema left untried. "
    f"That takes {KNOWN_TURNS_NEEDED} distinct known turns, or a whole trial."
)
_NEEDS_PLUGIN = "It needs guarded, and so the plugin: start the server with `strictui serve`, or export it."
_BASES: dict[Basis, str] = {"trial": "in a whole trial", "traffic": "on this traffic"}


@dataclass(frozen=True)
class Decision:
    """A tool's level and what it rests on, or why it has none. `reason` says either in sentences."""

    reason: str
    level: ToolLevel | None = None
    basis: Basis | None = None
    no_level: NoLevel | None = None
    caveat: str = ""  # what its evidence does not show


@dataclass(frozen=True)
class _Score:
    """The counts by which two policies are compared."""

    right: int
    silently_wrong: int
    sound_calls: int  # that are right or, where the right answer is not known, valid; in turns that are evidence

    @staticmethod
    def of(served: list[Served]) -> "_Score":
        sound = [each for each in served if each.is_valid_call and each.word in ("right", "valid")]
        return _Score(
            right=turns_in(each for each in served if each.word == "right"),
            silently_wrong=turns_in(each for each in served if each.word == "silently_wrong"),
            sound_calls=turns_in(each for each in sound if each.kind.is_evidence),
        )

    def beats(self, other: "_Score") -> bool:
        return self.right > other.right and self.silently_wrong < other.silently_wrong

    def is_no_worse_than(self, other: "_Score") -> bool:
        return self.right >= other.right and self.silently_wrong <= other.silently_wrong


def decide(tools: Mapping[str, ToolEvidence], turns: OutcomeTable, *, can_guard: bool) -> dict[str, Decision]:
    """The decision for each tool. `can_guard` says whether the run's server could run the guarded level."""
    by_tool = turns.by_tool()
    levels: dict[str, ToolLevel] = {}
    decisions = {}
    for name in sorted(tools):
        evidence = tools[name]
        if decision := _no_level(evidence, turns.lanes):
            decisions[name] = decision
        elif can_guard or "guarded" in turns.lanes:
            decisions[name] = _guarded_unless_earned(name, evidence, by_tool[name], levels)
        else:
            decisions[name] = _without_guard(evidence)
        if decisions[name].level == "strict":
            levels[name] = "strict"
    if {"guarded", "strict"}.issubset(turns.lanes):
        for name in _needed_to_keep_up(tools, turns, levels):
            decisions[name] = _to_keep_up(tools[name])
    return decisions


def _no_level(evidence: ToolEvidence, lanes: list[str]) -> Decision | None:
    if evidence.tool is None:
        return Decision("The model called it, but no request offered it.", no_level="not_offered")
    if not evidence.has_turns:
        return Decision("It was offered, and never called. Run a trial.", no_level="never_called")
    if evidence.tool.problem:
        return Decision(f"Its calls cannot be judged. {evidence.tool.problem}", no_level="unknown")
    if evidence.trial.shows_unusable:
        reason = "This model cannot use the tool: it failed the trial's plain requests in every lane."
        return Decision(reason, no_level="cannot_use")
    if "guarded" not in lanes and "strict" not in lanes:
        return Decision("A level needs the guarded or the strict lane.", no_level="not_run")
    return None


def _guarded_unless_earned(name: str, evidence: ToolEvidence, turns: OutcomeTable, levels: Levels) -> Decision:
    """`turns` are the tool's own, and `levels` those that other tools have earned, which may share its turns."""
    missing = next((lane for lane in ("guarded", "strict") if lane not in turns.lanes), None)
    basis = None if missing else evidence.basis
    if evidence.changed_by_strict:
        shortfall = "" if basis or missing else evidence.shortfall
        return Decision(f"{_what_strict_changed(evidence)} {shortfall}".strip(), "guarded", basis)
    if missing:
        advice = "Add it to --lanes, or run a trial."
        return Decision(f"{missing.capitalize()} was not run, so strict has not earned its place. {advice}", "guarded")
    if basis is None:
        return Decision(f"Too little is known for strict to earn its place. {evidence.shortfall}", "guarded")

    guarded = _Score.of(turns.under_policy(levels))
    strict = _Score.of(turns.under_policy({**levels, name: "strict"}))
    gain = strict.sound_calls - guarded.sound_calls
    sound = "right call" if strict.right else "valid call"
    if gain <= 0 or strict.right < guarded.right:
        return Decision(f"Strict got no more {sound}s than guarded {_BASES[basis]}.", "guarded", basis)
    gained = f"Strict got {count(gain, f'more {sound}')} than guarded {_BASES[basis]}"
    if not strict.is_no_worse_than(guarded):
        more_wrong = strict.silently_wrong - guarded.silently_wrong
        return Decision(f"{gained}, but {more_wrong:,} more silently wrong.", "guarded", basis)
    if untried := _untried(evidence):
        return Decision(f"{gained}. {untried}", "guarded", basis)
    return Decision(f"{gained}, with no more silently wrong and no changed value.", "strict", basis)


def _without_guard(evidence: ToolEvidence) -> Decision:
    """On a server that cannot run guarded, strict need only have changed nothing."""
    if evidence.changed_by_strict:
        return Decision(f"{_what_strict_changed(evidence)} {_NEEDS_PLUGIN}", no_level="needs_plugin")
    if (basis := evidence.basis) is None:
        no_level: NoLevel = "too_few" if evidence.has_known_turns else "unknown"
        return Decision(f"{evidence.shortfall} Until then: {_NEEDS_PLUGIN}", no_level=no_level)
    reason = f"This server cannot run guarded, and strict changed nothing {_BASES[basis]}."
    return Decision(reason, "strict", basis, caveat=_untried(evidence))


def _needed_to_keep_up(tools: Mapping[str, ToolEvidence], turns: OutcomeTable, earned: Levels) -> list[str]:
    """The further tools that must be strict, so that no one level for every tool beats the policy on both counts.

    The rule alone does not promise that, since it turns strict down for what may happen as well as for what did.
    """
    rivals = [_Score.of(turns.in_lane(lane)) for lane in ("strict", "guarded")]
    levels = dict(earned)
    by_tool = turns.by_tool()

    def is_beaten() -> bool:
        score = _Score.of(turns.under_policy(levels))
        return any(rival.beats(score) for rival in rivals)

    def risk(name: str) -> tuple[bool, int, bool, bool, str]:
        before = _Score.of(by_tool[name].under_policy(earned))
        after = _Score.of(by_tool[name].under_policy({**earned, name: "strict"}))
        helps = after.is_no_worse_than(before) and not before.is_no_worse_than(after)
        evidence = tools[name]
        return not helps, evidence.changed_by_strict, bool(evidence.untried_rules), evidence.basis is None, name

    if not is_beaten():
        return []
    needed = []
    for name in sorted(by_tool.keys() - earned.keys(), key=risk):
        needed.append(name)
        levels[name] = "strict"
        if not is_beaten():
            break
    for name in reversed(needed[:-1]):  # a later tool may have made an earlier one needless
        del levels[name]
        if is_beaten():
            levels[name] = "strict"
    return [name for name in needed if name in levels]


def _to_keep_up(evidence: ToolEvidence) -> Decision:
    reason = "With this tool guarded, strict for every tool would get more right and fewer silently wrong."
    doubts = [_what_strict_changed(evidence), _untried(evidence), "" if evidence.basis else evidence.shortfall]
    return Decision(reason, "strict", evidence.basis, caveat=" ".join(filter(None, doubts)))


def _what_strict_changed(evidence: ToolEvidence) -> str:
    turns = evidence.changed_by_strict
    return f"Strict changed or lost a call in {count(turns, 'turn')}." if turns else ""


def _untried(evidence: ToolEvidence) -> str:
    rules = evidence.untried_rules
    if not rules:
        return ""
    named = ", ".join(rules[:_RULES_NAMED])
    if len(rules) > _RULES_NAMED:
        named += f", and {count(len(rules) - _RULES_NAMED, 'other rule')}"
    return f"No case tried {named}, so strict may still bend a value there."
