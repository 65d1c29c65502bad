"""The demo without its screen: the order of its scenes, when it asks the model, and what it says."""

from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from msgspec.structs import replace

from strictui.checks.turn.judged_turn import judge_turn
from strictui.demo.captions import caption_after, caption_of_answers, caption_of_typed, limits_of, mask_bill, recap
from strictui.demo.reveal import differences, field_rules, tools_to_show
from strictui.demo.script import Played, SceneKind, Script
from strictui.model.case import ToolChoice
from strictui.model.figures import MaskCost, RequestFigures
from strictui.model.reply import Call
from strictui.model.reply import Reply as Received
from strictui.model.target import Target
from strictui.model.tools import Tool
from strictui.probe.protocol import LOCKED_LEVELS
from strictui.session.session import Session
from strictui.util.jsondata import dumps
from tests.fakes.server import Reply, held_levels
from tests.fakes.story import CONTROL_STEP, GARAGE_STEP, story_model
from tests.helpers import case_for, evaluated, obj, until, write_lines


@pytest.fixture
def staged(server):
    server.script = story_model

    @asynccontextmanager
    async def stage(*cases):
        session = Session()
        async with session.attached(Target(url=server.url)):
            yield Script(session, list(cases))

    return stage


async def press(script, times=1):
    for _ in range(times):
        script.forward()
        await until(lambda: script.asking is None)


async def to_the_end(script):
    while script.can_go_forward:
        await press(script)


def told(script):
    return recap(list(script.played_steps.values()), [cure.played for cure in script.cures], script.typed_obstacle)


def levels(server):
    return sorted(body["vllm_xargs"]["strictui_level"] for body in server.asked)


async def test_a_bent_step_is_revealed_and_asked_again_under_typed(staged, server):
    async with staged(CONTROL_STEP, GARAGE_STEP) as script:
        await press(script)
        assert (script.scene.stage, script.played, server.asked) == (SceneKind.RULE, None, [])
        await press(script, 2)
        assert list(map(str, differences(script.played))) == ["both lanes same call"]
        await press(script, 2)
        assert caption_of_answers(script.played).text.startswith("Loose is invalid, and strict is valid. That is only")
        await press(script)
        room, degrees = differences(script.played)
        assert (str(room), str(degrees)) == ("room garage → office", "degrees 35 → 20")
        assert (degrees.rule, degrees.tone, degrees.choice.wanted) == ("10 to 28", "warning", "35")

        await press(script, 3)
        assert [cure.number for cure in script.cures] == [2]
        assert levels(server) == ["off", "off", "parameter", "parameter", "typed"]
        room, degrees = differences(script.played)
        assert (str(room), degrees.note) == (
            "room office → garage",
            "It is invalid: 35 is above the maximum, 28.",
        )
        assert caption_after(script.played).text.startswith('Cured: room is "garage" again')
        await press(script)
        assert script.scene.stage == SceneKind.RECAP
        assert [f"{figure.value} {figure.label}" for figure in told(script).figures[:4]] == [
            "1 of 2 valid in loose",
            "2 of 2 valid in strict",
            "1 of 2 bent by strict",
            "1 of 1 cured by typed",
        ]
        assert "is now invalid in 1 of them" in told(script).sentences[1]


async def test_going_back_and_forward_again_asks_nothing(staged, server):
    async with staged(GARAGE_STEP) as script:
        await to_the_end(script)
        while script.can_go_back:
            script.back()
        await to_the_end(script)
        assert levels(server) == ["off", "parameter", "typed"]


async def test_presses_while_the_lanes_stream_count_as_one(staged, server):
    async with staged(GARAGE_STEP, CONTROL_STEP) as script:
        for _ in range(6):
            script.forward()
        assert script.is_streaming and script.press_waits
        await until(lambda: script.asking is None)
        assert (script.scene.stage, script.scene.step.number, len(server.asked)) == (SceneKind.REVEAL, 1, 2)


async def test_going_back_takes_back_a_waiting_press_and_keeps_the_answers(staged, server):
    async with staged(GARAGE_STEP) as script:
        for _ in range(3):
            script.forward()
        script.back()
        await until(lambda: script.asking is None)
        assert script.scene.stage == SceneKind.RULE
        await press(script)
        assert (script.played.strict.result.outcome, len(server.asked)) == ("valid", 2)


async def test_a_failed_step_is_asked_again_only_on_request(staged, server):
    server.script = lambda body: Reply(text="Out of memory", status=400)
    async with staged(GARAGE_STEP) as script:
        await press(script, 3)
        assert "Out of memory" in caption_after(script.played).text
        assert [each.after for each in differences(script.played)] == ["failed"]
        await to_the_end(script)
        assert [figure.value for figure in told(script).figures] == ["n/a"] * 5
        assert "no strict request was answered" in told(script).sentences[-1]
        script.back()
        script.back()
        assert len(server.asked) == 2
        server.script = story_model
        script.ask_again()
        await to_the_end(script)
        assert told(script).figures[3].value == "1"


async def test_a_cure_is_dropped_when_its_step_is_no_longer_bent(staged, server):
    async with staged(GARAGE_STEP) as script:
        await to_the_end(script)
        while script.scene.stage != SceneKind.RULE:
            script.back()
        await press(script)
        server.script = lambda body: Reply(text="Which room?")
        script.ask_again()
        await to_the_end(script)
        assert script.cures == []
        sentence = caption_of_typed(list(script.played_steps.values()), script.typed_obstacle).text
        assert sentence.endswith("typed has nothing to cure. No strict call could be judged in 1 step.")


async def test_a_stalled_step_can_be_stopped(staged, server):
    server.script = lambda body: Reply(text="Hm", then="stall")
    async with staged(GARAGE_STEP) as script:
        for _ in range(3):
            script.forward()
        script.stop()
        await until(lambda: script.asking is None)
        assert script.scene.stage == SceneKind.ANSWERS and script.played.failed and script.can_ask_again


async def test_a_step_waits_for_a_server(staged, server):
    async with staged(GARAGE_STEP) as script:
        await press(script)
        script._session.become("starting")
        await press(script, 3)
        assert script.waits_for_server and script.scene.stage == SceneKind.ANSWERS and not server.asked
        script._session.become("ready")
        script.ask_if_due()
        await until(lambda: script.played)


async def test_typed_is_not_said_to_cure_what_it_did_not(staged, server):
    bent = Reply([("set_thermostat", {"room": "office", "degrees": 20})])
    server.script = lambda body: bent if held_levels(body) else story_model(body)
    async with staged(GARAGE_STEP) as script:
        await to_the_end(script)
        assert caption_after(script.cures[0].played).text.startswith("Not cured: room is still")
        assert told(script).sentences[1].startswith("Typed cured 0 of 1 (1 not cured). It does not")


async def test_a_locked_server_plays_strict_alone_with_its_xray(staged, server):
    server.locked = list(LOCKED_LEVELS)
    async with staged(GARAGE_STEP) as script:
        assert "plays strict alone" in limits_of(script._session.server)
        await press(script, 3)
        assert [(each.before, each.after, each.choice.wanted) for each in differences(script.played)] == [
            (None, "office", "gar"),
            (None, "20", "35"),
        ]
        await to_the_end(script)
        assert levels(server) == ["parameter"]
        assert told(script).figures[0].value == "n/a"
        assert "Typed was not asked, because this server is locked" in told(script).sentences[1]


async def test_without_a_probe_the_cost_and_the_xray_say_why_they_are_missing(staged, server):
    server.probe = False
    async with staged(GARAGE_STEP) as script:
        await press(script, 3)
        assert all(each.choice is None and "X-ray is n/a" in each.note for each in differences(script.played))
        await to_the_end(script)
        assert "because this server has no probe" in told(script).sentences[1]
        assert told(script).sentences[2] == "The mask's cost is n/a, because this server has no probe."


def played(loose, strict):
    """Each lane's reply is a list of (tool, arguments), or its words."""
    case = case_for({"type": "object"}, "Do it.")
    case = case.with_tools([*case.tools.values(), Tool("other")])
    results = []
    for lane, said in (("loose", loose), ("strict", strict)):
        reply = Received(text=said) if isinstance(said, str) else Received([Call(n, dumps(a)) for n, a in said])
        results.append(replace(evaluated(case, reply), label=lane))
    return Played(case, judge_turn(case, results).results)


@pytest.mark.parametrize(
    ("loose", "strict", "shown"),
    [
        ("Hello.", "Hello.", "both lanes no call"),
        ("Hello.", [("tool", {})], "the reply no call → valid"),
        ([("tool", '{"a": true}')], [("tool", {"a": True})], "the reply invalid → valid"),
        ([("tool", {"a": 1})], [("other", {"a": 99})], "the tool tool → other"),
        ([("tool", {}), ("tool", {})], [("tool", {})], "the calls 2 → 1"),
        ([("tool", {"a": "5"})], [("tool", {"a": 5})], 'a "5" → 5'),
        ([("tool", {"a": "it"})], [("tool", {"a": ""})], 'a it → ""'),
        ([("tool", {"a": "it"})], [("tool", {})], "a it → left out"),
        ([("tool", {}), ("other", {"a": True})], [("tool", {}), ("other", {"a": False})], "a, in call 2 true → false"),
        ([("tool", {"a": "x" * 300 + "1"})], [("tool", {"a": "x" * 300})], f"a …{'x' * 20}1 → …{'x' * 20}"),
    ],
)
def test_what_is_shown_large(loose, strict, shown):
    assert [str(each) for each in differences(played(loose, strict))] == [shown]


def test_the_masks_cost_counts_only_the_replies_that_were_timed():
    result = played("", [("tool", {})]).strict.result
    mask = MaskCost(steps=40, tokens=50, total_ms=10.0, compile_ms=30.0, compile_cached=False)
    timed = replace(result, mask=mask, attempts=[Received(duration_ms=500)])
    bill = mask_bill([timed, result])
    assert bill.per_token_ms == 0.2
    assert bill.sentence == (
        "The mask took 10 ms over 50 tokens of strict, in the 1 of 2 steps where it was timed: "
        "2.0% of those requests' time. Compiling a new grammar took up to 30 ms more."
    )
    untimed = replace(result, attempts=[Received(figures=RequestFigures(unavailable={"fill": "its hook failed"}))])
    assert mask_bill([untimed]).sentence == "The mask's cost is n/a, because its hook failed."


def test_the_rules_reach_into_lists_and_end_on_a_schema_that_leads_back_to_itself():
    schema = obj("next", items={"type": "array", "items": obj(n={"maximum": 3})}, next={"$ref": "#"})
    rules = field_rules(Tool("tool", None, schema))
    assert [(rule.rule, rule.required) for rule in rules[:3]] == [
        ("array", True),
        ("at most 3", True),
        ("object", False),
    ]


def test_the_tool_that_a_case_points_to_comes_first():
    case = case_for({}, "Go.").with_tools([Tool("a"), Tool("b"), Tool("c")])
    case = case.with_params(tool_choice=ToolChoice("named", "c")).with_saved_results([{"damaged": True}])
    assert [tool.name for tool in tools_to_show(case)] == ["c", "a", "b"]


def test_the_text_form_has_the_captions_and_plays_on_a_locked_server(cli, server):
    server.script = story_model
    story = write_lines(Path("story.jsonl"), [GARAGE_STEP.to_json()])
    done = cli("demo", story, "--url", server.url)
    assert "⚠ Strict made the call valid by changing 2 values" in done.out and "The mask took 4.5 ms" in done.out
    server.locked = list(LOCKED_LEVELS)
    done = cli("demo", story, "--url", server.url)
    assert done.status == 0 and "plays strict alone" in done.out and "loose:" not in done.out
