"""What the demo says. It defines its words, and each scene's caption is made from the results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from strictui.checks.turn.changes import changes_between
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.demo.cost import cost_figures
from strictui.demo.story import LANES, Scene, Stage, Step, Story
from strictui.model.result import LaneResult, Word
from strictui.report.document import Span, Table, Text
from strictui.report.turn import LaneView
from strictui.report.words import Line, sentence, verdict, word_text
from strictui.util.jsondata import label
from strictui.util.text import and_joined, count, one_line

_MOST_NAMED = 3  # fields or steps, in one sentence


@dataclass(frozen=True)
class Definition:
    """A word that the demo uses, and what it means."""

    word: str
    meaning: str


QUESTION = "Valid, but is it right?"
MASK = Definition("mask", "It forbids each token that would break the tool's schema.")
LOOSE = Definition("loose", "No mask. The model writes what it wants, and the call may be invalid.")
STRICT = Definition("strict", "The same request, with the mask holding the call to its schema.")
XRAY = Definition("X-ray", "It shows what the model wanted, beside what the mask let through.")
GUARDED = Definition(
    "guarded",
    "The model writes its own values, and the server checks each call. It releases a valid one, respells a value "
    "that has only one reading, and declines rather than change what you asked for.",
)

# Each stands in for a caption that an earlier step has had.
_AS_BEFORE = {
    Stage.ANSWERS: "Step {} has the same verdicts as step {}.",
    Stage.REVEAL: "Strict did in step {} what it did in step {}.",
    Stage.CURE: "Under guarded, step {} ends as step {} did.",
}
# How a guard came to a valid call, with its reasons.
_WAYS = {
    "released": "just as the model wrote it",
    "respelled": "by respelling: {}",
    "asked_again": "by asking the model again, since at first {}",
}


def heading(story: Story, scene: Scene) -> str:
    if scene.step is None:
        return {Stage.OPENING: "The lanes", Stage.GUARD: "The cure", Stage.COST: "The cost"}[scene.stage]
    if scene.stage == Stage.CURE:
        return f"Step {scene.step.number}, guarded"
    return f"Step {scene.step.number} of {len(story.steps)}"


def caption(story: Story, scene: Scene) -> Line:
    """What is said under a scene. It is empty only before a step whose case has no caption."""
    step = scene.step
    if step is None:
        if scene.stage == Stage.COST:
            return Line("\n".join(figure.sentence for figure in cost_figures(story)))
        return _of_opening(story) if scene.stage == Stage.OPENING else _of_guard(story)
    if scene.stage == Stage.RULE:
        return Line(one_line(step.case.caption, 400))
    if scene.is_due:
        again = " again, and the guard holds any call until it is whole" if scene.stage == Stage.CURE else ""
        return Line(f"The model is answering step {step.number}{again}.")
    said = _of_results(scene)
    for earlier in story.steps[: step.number - 1]:
        before = Scene(scene.stage, earlier)
        if before.turn and _of_results(before) == said:
            return replace(said, text=_AS_BEFORE[scene.stage].format(step.number, earlier.number))
    return said


def outcomes(story: Story, longest_request: int, *, with_guarded: bool) -> Table:
    """What an agent got from each lane in each step. A lane that was never asked has no column."""
    lanes = [*LANES, "guarded"] if with_guarded else list(LANES)
    rows: list[list[Text]] = []
    for step in story.played:
        cells = {lane.name: _cell(lane) for turn in (step.turn, step.cure) if turn for lane in turn.view.lanes}
        request = one_line(f"{step.number} {step.case.last_message.text}", longest_request)
        rows.append([request, *(cells.get(lane, "") for lane in lanes)])
    return Table(["", *lanes], rows).without_empty_columns()


def _cell(lane: LaneView) -> Span:
    said = verdict(lane.judged.word, is_doubted=bool(lane.doubts))
    return Span(str(said), said.tone)


def _of_opening(story: Story) -> Line:
    server = story.server
    assert server
    text = f"{one_line(server.model.rpartition('/')[2])} answers {count(len(story.steps), 'request')}, live."
    if "loose" in server.locked_lanes:
        text += " This server is locked, so loose cannot run, and only the X-ray shows what the model wanted."
    elif server.probe is None:
        text += " This server has no probe, so the demo has no X-ray, guarded lane or cost."
    return Line(text)


def _of_results(scene: Scene) -> Line:
    step = scene.step
    assert step and step.turn
    if scene.stage == Stage.CURE:
        return _of_cure(step)
    if scene.stage == Stage.REVEAL or not step.differences:
        return step.turn.view.summary
    text = ", and ".join(map(_shape, step.turn.results))  # the values are for the next scene
    return Line(f"{text[0].upper()}{text[1:]}.")


def _shape(result: LaneResult) -> str:
    """Such as "loose is invalid because of mg"."""
    verbs: dict[Word, str] = {"valid": "is ", "invalid": "is ", "no_call": "made "}
    places = _places(finding.path for finding in result.findings if finding.severity == "error")
    return f"{result.label} {verbs.get(result.word, '')}{word_text(result.word)}{places and f' because of {places}'}"


def _places(paths: Iterable[str | None]) -> str:
    names = list(dict.fromkeys(one_line(label(path), 30) for path in paths if path))
    if len(names) > _MOST_NAMED:
        return count(len(names), "value")
    return and_joined(names) if names else ""


def is_bent(lane: JudgedLane) -> bool:
    """Whether a lane made a call, and its mask harmed it."""
    return bool(lane.harms and lane.result.calls) and not lane.result.error


def _deed(strict: JudgedLane) -> str:
    """What strict did, as it stands before a number of steps."""
    if strict.result.word == "failed":
        return "failed in"
    if strict.harms:
        return "bent" if is_bent(strict) else "lost the call in"
    if strict.result.outcome == "invalid":
        return "made an invalid call in"
    if strict.effect == "unknown":
        return "could not be judged in"
    return "repaired" if strict.effect == "helped" else "did no harm in"


def _of_guard(story: Story) -> Line:
    deeds = Counter(_deed(step.strict) for step in story.played)
    seen = f"Of {count(deeds.total(), 'step')}, strict {and_joined([f'{deed} {n:,}' for deed, n in deeds.items()])}."
    if cures := story.cures:
        numbers = [str(step.number) for step in cures]
        which = and_joined(numbers) if len(cures) <= _MOST_NAMED else f"{', '.join(numbers[:_MOST_NAMED])} and others"
        return Line(f"{seen} Next, guarded answers {'step' if len(cures) == 1 else 'steps'} {which}.")
    if any(step.needs_guard for step in story.played):
        return sentence(f"{seen} Guarded cannot be tried here, because {story.guard_obstacle}.", "warning")
    return Line(f"{seen} No step that strict answered showed a fault, so guarded is not asked.")


def _of_cure(step: Step) -> Line:
    """Guarded beside strict. Where the two have nothing to do with each other, it is the turn's own sentence."""
    assert step.cure
    strict = step.strict
    guarded = step.cure.judged.lanes[0]
    summary = step.cure.view.summary
    if guarded.result.was_declined:
        return _of_decline(step, guarded) or summary
    if guarded.result.outcome != "valid" or changes_between(strict.result, guarded.result) != []:
        return summary
    if is_bent(strict):
        return sentence("Guarded made the same call that strict bent, so it cured nothing.", "warning")
    guard = guarded.result.guard
    if summary.tone != "good" or guard is None or guard.action not in _WAYS:
        return summary
    way = _WAYS[guard.action].format(one_line(", and ".join(guard.reasons), 160))
    return sentence(f"Guarded made the same valid call as strict, {way}.", "good")


def _of_decline(step: Step, guarded: JudgedLane) -> Line | None:
    strict = step.strict
    declined = word_text("declined")
    if guarded.harms:
        return None  # loose or the case shows that it was possible, as the turn's sentence says
    if step.was_possible:
        return sentence(
            f"Guarded {declined} a request that was possible, since strict met it and bent nothing.", "warning"
        )
    if is_bent(strict):
        fault = f"bent {_places(harm.path for harm in strict.harms) or 'the call'}"
    elif strict.result.outcome == "invalid":
        places = _places(finding.path for finding in strict.result.findings if finding.severity == "error")
        fault = f"let a call with invalid {places} through" if places else "let an invalid call through"
    else:
        return None
    if len(guarded.result.attempts) > 1:  # the value was the model's own, so a valid call may have been possible
        return sentence(f"Where strict {fault}, guarded asked the model again, and then {declined}.", "unknown")
    return sentence(f"Where strict {fault}, guarded {declined}, and said why.", "good")
