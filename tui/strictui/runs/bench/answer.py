"""A run's answer in one sentence, and the warnings that must be read before it."""

from collections import Counter

from msgspec.structs import astuple

from strictui.probe.policy import ToolLevel
from strictui.report.words import WHY_UNKNOWN, right_and_wrong, word_text
from strictui.runs.bench.scores import LaneEffects, Outcomes, ToolAdvice
from strictui.runs.store.runs import BenchRun
from strictui.session.origin import ServerInfo
from strictui.util.text import and_joined, count

_LEVELS: tuple[ToolLevel, ...] = ("guarded", "strict")
_NOTHING_YET = "No case has been run yet."


def answer(advice: dict[str, ToolAdvice], policy: Outcomes, lanes: dict[str, Outcomes]) -> str:
    """What to deploy, and what an agent then gets beside what it gets with strict for every tool."""
    if not any(astuple(policy)):
        return _NOTHING_YET
    if "guarded" not in lanes and "strict" not in lanes:
        lane = list(lanes)[-1]
        return f"This run gives no levels, since it has neither guarded nor strict: {lane} gets {_counts(lanes[lane])}."
    deploy = _what_to_deploy([tool for tool in advice.values() if tool.no_level != "not_offered"])
    strict = lanes.get("strict")
    if strict is None or strict == policy:
        return f"{deploy}: an agent gets {_counts(policy)}."
    if "guarded" not in lanes:
        return f"{deploy}. Guarded was not run, and strict for every tool gets {_counts(strict)}."
    return f"{deploy}: an agent gets {_counts(policy)}, and with strict for every tool {_counts(strict)}."


def score_answer(lanes: dict[str, Outcomes]) -> str:
    """What a score found. It is of a set-up as it stands, and so advises no level."""
    if not any(astuple(lanes["as_is"])):
        return _NOTHING_YET
    return f"A client of this set-up gets {_counts(lanes['as_is'])}. That is the as_is lane."


def _counts(outcomes: Outcomes) -> str:
    if outcomes.right or outcomes.silently_wrong:
        return right_and_wrong(len(outcomes.right), len(outcomes.silently_wrong))
    if not outcomes.unchecked:
        return f"no {word_text('valid')} call"
    changed = f", {len(outcomes.changed):,} of them changed" if outcomes.changed else ""
    return f"{len(outcomes.unchecked):,} {word_text('valid')}{changed}"


def _what_to_deploy(tools: list[ToolAdvice]) -> str:
    levels = Counter(tool.level for tool in tools)
    parts: list[str] = []
    for level in _LEVELS:
        if levels[level]:
            parts.append(f"{level} for {levels[level] if parts else count(levels[level], 'tool')}")
    unusable = sum(tool.no_level == "cannot_use" for tool in tools)
    if unusable and unusable == len(tools):
        return f"This model cannot use {'the tool' if unusable == 1 else 'any of the tools'}"
    if waiting := sum(tool.no_level == "needs_plugin" for tool in tools):
        need = f"{count(waiting, 'tool')} {'needs' if waiting == 1 else 'need'} the plugin"
        return f"Deploy {parts[0]}, but {need}" if parts else need
    if not parts:
        return "No tool has a level yet"
    rest = f", leaving {levels[None]} with no level" if levels[None] else ""
    return f"Deploy {' and '.join(parts)}{rest}"


def warnings(run: BenchRun, cases: int, effects: dict[str, LaneEffects], unmeasured_masks: int) -> list[str]:
    """`cases` have been counted so far. In `unmeasured_masks` of them, no probe told whether strict had a mask."""
    sentences = []
    unmasked = [
        f"{count(turns, 'turn')} of the {lane} lane"
        for lane in ("strict", "typed", "envelope", "as_is")
        if lane in effects and (turns := effects[lane].unknown_because.get("no_mask"))
    ]
    # A score counts what clients get, with a mask or without.
    if (
        unmasked and not run.setup.score
    ):  # one warning for all, since several would push the answer out of a small window
        sentences.append(
            f"No mask ran in {and_joined(unmasked)}, so they show nothing. "
            "Check that the server's tool parser has a structural tag."
        )
    if turns := max((lane.unknown_because.get("loose_masked", 0) for lane in effects.values()), default=0):
        sentences.append(f"Nothing is known of {count(turns, 'turn')}, because {WHY_UNKNOWN['loose_masked']}.")
    server = run.setup.server
    if unmeasured_masks and isinstance(server, ServerInfo) and server.strict_lane != "enforced":
        sentences.append(
            f"Nothing shows that a mask ran in {count(unmeasured_masks, 'turn')} of the strict lane. "
            "Start the server with `strictui serve`, whose probe can tell."
        )
    if cases < run.total and run.setup.pin:
        sentences.append(f"Only {cases:,} of its {count(run.total, 'case')} can be counted, since their lanes differ.")
    elif cases < run.total and not run.problem:
        sentences.append(f"Only {cases:,} of its {count(run.total, 'case')} have been run, so the answer may change.")
    return sentences
