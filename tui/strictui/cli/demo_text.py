"""The demo's scenes as text, and its steps as JSON."""

from strictui.cli.output import say, say_blocks
from strictui.cli.turn import say_lane
from strictui.demo import captions
from strictui.demo.captions import Definition
from strictui.demo.story import Scene, Stage, Step, Story
from strictui.util.jsondata import Json

_LONGEST_REQUEST = 60  # characters, in the table


def say_scene(story: Story, scene: Scene) -> None:
    """What its slide shows, and its caption. A lane's text has its values already, so a reveal is only its caption."""
    if scene.stage == Stage.OPENING:
        say(captions.QUESTION)
        _define(captions.MASK, captions.LOOSE, captions.STRICT, captions.XRAY)
    elif scene.stage not in (Stage.ANSWERS, Stage.REVEAL):
        say(f"\n{captions.heading(story, scene)}")
    if scene.stage in (Stage.RULE, Stage.CURE) and scene.step:
        say(f"You: {scene.step.case.prompt}")
    if scene.stage in (Stage.ANSWERS, Stage.CURE) and scene.turn:
        for lane in scene.turn.view.lanes:
            say_lane(lane)
    if scene.stage == Stage.GUARD:
        _define(captions.GUARDED)
    if scene.stage == Stage.COST:
        say_blocks([captions.outcomes(story, _LONGEST_REQUEST, with_guarded=True)])
    if said := str(captions.caption(story, scene)):
        say(said)


def _define(*definitions: Definition) -> None:
    for definition in definitions:
        say(f"{definition.word}: {definition.meaning}")


def step_json(step: Step) -> Json:
    """Guarded has a key of its own, since programs count on `lanes` being loose and strict."""
    assert step.turn
    lanes = [result.to_json() for result in step.turn.results]
    return {
        "prompt": step.case.prompt,
        "lanes": lanes,
        "guarded": step.cure.results[0].to_json() if step.cure else None,
    }
