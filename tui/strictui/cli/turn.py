"""A turn in the terminal."""

from collections.abc import Iterator, Sequence

from strictui.checks.turn.judged import JudgedLane
from strictui.cli.output import say
from strictui.model.findings import MARKS, Finding, own_doing_text
from strictui.model.result import LaneResult
from strictui.model.words import marked_word
from strictui.util.jsondata import label
from strictui.util.text import one_line


def _finding_line(finding: Finding) -> str:
    place = f"{label(finding.path)}: " if finding.path else ""
    return f"{MARKS[finding.severity]} {place}{finding.message} [{finding.code}]"


def call_lines(result: LaneResult, longest_arguments: int, own: Sequence[Finding] = ()) -> Iterator[str]:
    """Each call with its findings beneath it, and then those of the whole reply. The model's `own` are set apart."""
    for index, call in enumerate(result.calls):
        yield f"{call.name} {one_line(call.arguments, longest_arguments)}"
        for finding in result.findings_of(index):
            if finding not in own:
                yield f"  {_finding_line(finding)}"
        if shared := [finding for finding in own if finding.call == index]:
            yield f"  = {own_doing_text(shared)}"
    for finding in result.findings_of(None):
        yield _finding_line(finding)


def say_lane(lane: JudgedLane, first_lane: str, suffix: str = "") -> None:
    """Prints one lane. `suffix` follows its heading, and `first_lane` is the one that it was compared with."""
    result = lane.result
    verdicts = f"{marked_word(lane.word)}  {result.value_verdict}".rstrip()
    say(f"{result.heading}{suffix}: {verdicts}  ({result.cost})")
    lines = []
    if result.reasoning:
        lines.append(f"(reasoning: {len(result.reasoning):,} characters)")
    lines += [f"{step.name}: {one_line(step.text, 400)}" for step in result.steps]
    lines += result.text.strip().splitlines()
    lines += call_lines(result, 2000, lane.models_own or ())
    if result.error:
        lines.append(f"! {result.error}")
    lines += [f"· {caveat}" for caveat in result.all_caveats]
    if result.is_compared:
        changes = "; ".join(map(str, result.known_changes))
        lines.append(f"changed from {first_lane}: {changes or 'nothing'}")
    for line in lines:
        say(f"  {line}")
