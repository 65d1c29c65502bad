"""A run's verdict as a change to a policy, which may hold the user's own rules and those of earlier runs."""

from dataclasses import dataclass

from strictui.probe.policy import DEFAULT_LEVEL, Policy, ToolLevel
from strictui.runs.bench.outcomes import Levels
from strictui.runs.bench.scores import NoLevel, ToolAdvice
from strictui.util.text import one_line

_GUARDED_IN_THE_POLICY: tuple[NoLevel, ...] = ("needs_plugin", "too_few", "unknown")


@dataclass(frozen=True)
class PolicyEdit:
    """A policy as a run would leave it, with a line for each rule that changes and each that stays against it."""

    policy: Policy
    changes: list[str]
    kept: list[str]


def policy_edit(advice: dict[str, ToolAdvice], start: Policy | None = None, chosen: Levels | None = None) -> PolicyEdit:
    """`start` is the policy as it is, if there is one. `chosen` has the levels that the user set in the report."""
    before = start or Policy(DEFAULT_LEVEL)
    levels = dict(chosen or {})
    kept = []
    for name, tool in advice.items():
        wanted = DEFAULT_LEVEL if tool.no_level in _GUARDED_IN_THE_POLICY else tool.level
        if wanted is None or name in levels:
            continue
        if wanted == "strict" and tool.basis == "trial" and before.own_rule(name) in ("typed", "envelope"):
            wanted = DEFAULT_LEVEL  # its rule may not become strict, and need not go on releasing invalid calls
        if why := _why_it_stays(name, tool, wanted, before):
            if (level := before.level_for(name)) != wanted:
                kept.append(f"{one_line(name)} stays {level}, though this run recommends {wanted}: {why}.")
        elif tool.basis or tool.is_harmed_by("strict") or before.level_for(name) != wanted:
            levels[name] = wanted
    changes = [_change(name, start, level) for name, level in levels.items() if before.own_rule(name) != level]
    if start is None:
        changes.append(f"{'Every other tool' if changes else 'Every tool'}: {DEFAULT_LEVEL}")
    return PolicyEdit(before.with_levels(levels), changes, kept)


def _why_it_stays(name: str, tool: ToolAdvice, wanted: ToolLevel, policy: Policy) -> str | None:
    """Why a run may not replace the rule that gives a tool its level."""
    if pattern := policy.pattern_for(name):
        return f"your pattern {one_line(pattern)} gives it that level"
    if policy.own_rule(name) is None:
        return None
    if wanted == "strict":
        return "an earlier run may have seen strict change a value, so only you can make its rule strict"
    if tool.basis != "trial" and not tool.is_harmed_by("strict"):
        return "only a whole trial, or a call that strict changed, replaces a rule"
    return None


def _change(name: str, start: Policy | None, level: ToolLevel) -> str:
    before = start.level_for(name) if start else None
    if before == level:
        return f"{one_line(name)}: {level}, now by its name"
    return f"{one_line(name)}: {before} → {level}" if before else f"{one_line(name)}: {level}"
