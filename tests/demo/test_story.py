"""What the demo says, on servers where its story happens and on those where it does not."""

import asyncio
import re
from itertools import chain
from pathlib import Path

import pytest
from msgspec.structs import replace

from strictui.demo.captions import caption
from strictui.demo.cost import cost_figures, mask_figure
from strictui.demo.script import Script
from strictui.demo.story import Stage, Story
from strictui.model.case import CaseSettings, ToolChoice
from strictui.model.figures import MaskCost, RequestFigures
from strictui.model.reply import Reply as Received
from strictui.model.target import Target
from strictui.probe.protocol import LOCKED_LEVELS
from strictui.session.session import Session
from tests.fakes.server import Reply, held_levels, is_proof, prompt_of, recorded
from tests.fakes.story import CONTROL_STEP, DOSE_STEP, GARAGE_STEP, JOB_STEP, STORY, story_model
from tests.helpers import evaluated, until, write_lines


async def play(server, cases=STORY):
    """Presses space to the end, and gives the captions by stage. Every story is held to the same two rules."""
    session = Session()
    async with session.attached(Target(url=server.url)):
        script = Script(session, Story(cases))
        script.catch_up()
        slides = []
        while True:
            await until(lambda: script.asking is None)
            slides.append((script.scene.stage, str(caption(script.story, script.scene))))
            if not script.can_go_forward:
                break
            script.forward()
    assert slides[-1][0] == Stage.COST and len(slides) <= 4 * len(cases) + 3
    sentences = [each for _, text in slides for each in re.split(r"(?<=\.)\s", text)]
    assert sorted(sentences) == sorted(set(sentences))
    said = {stage: [text for each, text in slides if each == stage] for stage in Stage}
    return said, [figure.value for figure in cost_figures(script.story)]


def answering(change):
    """The story's model, except where `change` gives another reply."""
    return lambda body: (not is_proof(body) and change(body)) or story_model(body)


def unmasked(body):
    return recorded(body | {"vllm_xargs": {}})


async def test_the_shipped_story_is_a_repair_two_bends_their_cure_and_the_cost_in_15_slides(server):
    server.script = story_model
    said, figures = await play(server)
    assert sum(map(len, said.values())) == 15
    assert said[Stage.ANSWERS][1] == "Loose is invalid because of room and degrees, and strict is valid."
    assert [text[0] for text in said[Stage.REVEAL]] == ["✓", "⚠", "⚠"]
    assert said[Stage.GUARD] == ["Of 3 steps, strict repaired 1 and bent 2. Next, guarded answers steps 1, 2 and 3."]
    assert said[Stage.CURE] == [
        '✓ Guarded made the same valid call as strict, by respelling: job_id was "8804", and became "JOB-8804".',
        "✓ Where strict bent room and degrees, guarded declined, and said why.",
        "✓ Where strict bent mg, guarded declined, and said why.",
    ]
    assert (
        "declined 2 of 3 requests (none seen to be needless), and asked the model again in none" in said[Stage.COST][0]
    )
    assert figures == ["0.64", "0.68", "0"]


async def test_a_model_that_makes_no_mistake_has_nothing_revealed_and_nothing_cured(server):
    call = Reply([("cancel_job", {"job_id": "JOB-8804"})])
    server.script = answering(lambda body: call if prompt_of(body) == JOB_STEP.prompt else Reply(text="I cannot."))
    said, figures = await play(server)
    assert said[Stage.ANSWERS] == [
        "✓ Loose and strict made the same valid call.",
        "○ Loose and strict both answered in words, and made no call.",
        "○ Step 3 has the same verdicts as step 2.",
    ]
    assert said[Stage.REVEAL] == said[Stage.CURE] == [] and len(server.asked) == 6
    assert said[Stage.GUARD][0].startswith("Of 3 steps, strict did no harm in 3. No step that strict answered showed")
    assert len(figures) == 1 and "guard" not in said[Stage.COST][0]


async def test_where_strict_is_off_for_the_parser_it_neither_repairs_nor_bends_and_guarded_still_works(server):
    server.script, server.masks = answering(unmasked), False
    said, figures = await play(server)
    assert all(text.endswith("no mask ran, so nothing was enforced.") for text in said[Stage.REVEAL])
    assert said[Stage.GUARD][0].startswith("Of 3 steps, strict made an invalid call in 3.")
    assert said[Stage.CURE][0].startswith("✓ Guarded made the call valid by respelling it")
    assert said[Stage.CURE][2] == "✓ Where strict let a call with invalid mg through, guarded declined, and said why."
    assert figures[:2] == ["n/a", "n/a"] and said[Stage.COST][0].count("n/a, because no mask ran") == 2


async def test_without_a_probe_there_is_no_guarded_xray_or_cost(server):
    server.script, server.probe = story_model, False
    said, figures = await play(server)
    assert "has no probe" in said[Stage.OPENING][0] and len(said[Stage.REVEAL]) == 3
    assert "bent 2. Guarded cannot be tried here, because this server has no probe" in said[Stage.GUARD][0]
    assert said[Stage.CURE] == [] and figures == ["n/a"]
    assert said[Stage.COST] == ["In strict, the mask's time is n/a, because this server has no probe."]


async def test_a_locked_server_plays_strict_alone_and_then_guarded(server):
    server.script, server.locked = story_model, list(LOCKED_LEVELS)
    said, _ = await play(server)
    assert "is locked" in said[Stage.OPENING][0]
    assert {body["vllm_xargs"]["strictui_level"] for body in server.asked} == {"parameter", "guarded"}
    assert "repaired" not in said[Stage.GUARD][0] and "bent 2" in said[Stage.GUARD][0]
    assert said[Stage.CURE][2] == "✓ Where strict bent mg, guarded declined, and said why."


async def test_where_every_request_fails_nothing_else_is_claimed(server):
    server.script = answering(lambda body: Reply(text="Out of memory", status=400))
    said, figures = await play(server)
    assert "Out of memory" in said[Stage.ANSWERS][0] and said[Stage.REVEAL] == said[Stage.CURE] == []
    assert said[Stage.GUARD][0].startswith("Of 3 steps, strict failed in 3.")
    assert figures == ["n/a"] and "none of its requests was answered" in said[Stage.COST][0]


async def test_a_guarded_request_that_fails_is_no_cure(server):
    server.script = answering(lambda body: held_levels(body) and Reply(text="Out of memory", status=400))
    said, figures = await play(server)
    assert all(text.startswith("✗") for text in said[Stage.CURE]) and "Out of memory" in said[Stage.CURE][0]
    assert figures[1:] == ["n/a", "n/a"] and "it ruled on no call" in said[Stage.COST][0]


async def test_a_guard_that_declines_what_strict_repaired_is_said_to_and_counted(server):
    wrong = Reply([("cancel_job", {"job_id": "job number 8804"})])
    server.script = answering(lambda body: held_levels(body) and prompt_of(body) == JOB_STEP.prompt and wrong)
    said, figures = await play(server)
    assert said[Stage.CURE][0].startswith("⚠ Guarded declined a request that was possible")
    assert figures[2] == "1" and "declined 3 of 3 requests (1 seen to be needless)" in said[Stage.COST][0]


@pytest.mark.parametrize(
    ("mg", "told"),
    [
        (150, "⚠ Guarded made the same call that strict bent, so it cured nothing."),
        (1000, "⚠ Guarded made the call valid by changing 1 value that you asked for: mg 1500 → 1000."),
        (9999, "○ Where strict bent mg, guarded asked the model again, and then declined."),
    ],
)
async def test_guarded_is_not_said_to_cure_what_it_did_not(server, mg, told):
    server.script = answering(lambda body: held_levels(body) and Reply([("set_dose", {"mg": mg})]))
    said, _ = await play(server, [DOSE_STEP])
    assert said[Stage.CURE] == [told]


async def test_a_users_file_repeats_no_caption_and_guards_only_its_faults(server):
    server.script = story_model
    again = GARAGE_STEP.with_settings(CaseSettings(caption="Once more."))
    said, _ = await play(server, [CONTROL_STEP, GARAGE_STEP, again])
    assert said[Stage.REVEAL][1] == "⚠ Strict did in step 3 what it did in step 2."
    assert said[Stage.GUARD][0].endswith("did no harm in 1 and bent 2. Next, guarded answers steps 2 and 3.")
    assert said[Stage.CURE][1] == "✓ Under guarded, step 3 ends as step 2 did."


async def test_a_decline_of_a_forced_call_is_a_decline(server):
    server.script = story_model
    said, _ = await play(server, [DOSE_STEP.with_params(tool_choice=ToolChoice("required"))])
    assert said[Stage.CURE] == ["✓ Where strict bent mg, guarded declined, and said why."]


def test_the_masks_cost_says_when_it_is_partial_noisy_or_unknown():
    untimed = evaluated(DOSE_STEP, Received(text="No."))

    def timed(total_ms):
        mask = MaskCost(steps=40, tokens=50, total_ms=total_ms, compile_ms=30.0, compile_cached=False)
        return replace(untimed, mask=mask, attempts=[Received(duration_ms=500)])

    figure = mask_figure("strict", [timed(5.0), timed(15.0), untimed])
    assert (figure.value, figure.sentence) == (
        "0.20",
        "In strict, the mask took 0.20 ms a token in the 2 of 3 requests that were timed, or 2.0% of the time, "
        "after up to 30 ms to compile.",
    )
    assert "one request cannot show how noisy" in mask_figure("strict", [timed(5.0)]).sentence
    noisy = mask_figure("strict", [timed(5.0), timed(50.0)])
    assert noisy.value == "noisy" and "from 0.10 ms to 1.0 ms a token, which is too noisy" in noisy.sentence
    failed = replace(untimed, attempts=[Received(figures=RequestFigures(unavailable={"fill": "its hook failed"}))])
    assert mask_figure("strict", [failed]).sentence == "In strict, the mask's time is n/a, because its hook failed."


@pytest.mark.parametrize("locked", [[], list(LOCKED_LEVELS)])
def test_the_text_has_the_slides_captions_in_their_order(cli, server, locked):
    server.script, server.locked = story_model, locked
    said, _ = asyncio.run(play(server))
    done = cli("demo", "--url", server.url)
    steps = zip(said[Stage.RULE], said[Stage.ANSWERS], said[Stage.REVEAL], strict=True)
    captions = [*said[Stage.OPENING], *chain(*steps), *said[Stage.GUARD], *said[Stage.CURE]]
    assert [line for line in done.out.splitlines() if line in captions] == captions
    assert done.status == 0 and "I did not call set_dose" in done.out
    assert done.out.splitlines()[-1] == said[Stage.COST][0].splitlines()[-1]


def test_the_json_has_guarded_beside_the_two_lanes_and_a_failure_fails_the_command(cli, server):
    server.script = story_model
    story = write_lines(Path("story.jsonl"), [CONTROL_STEP.to_json(), GARAGE_STEP.to_json()])
    control, garage = cli("demo", story, "--url", server.url, "--json").json["turns"]
    assert [lane["lane"] for lane in garage["lanes"]] == ["loose", "strict"]
    assert control["guarded"] is None and garage["guarded"]["guard"]["action"] == "declined"
    server.script = answering(lambda body: held_levels(body) and Reply(text="Out of memory", status=400))
    done = cli("demo", story, "--url", server.url)
    assert done.status != 0 and "The cost" in done.out and "Out of memory" in done.err
