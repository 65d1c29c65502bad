"""The demo without its screen: when it asks the model, and what it shows large."""

from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace

from strictui.demo.reveal import differences, field_rules, tools_to_show
from strictui.demo.script import Script
from strictui.demo.story import Stage, Story
from strictui.model.case import ToolChoice
from strictui.model.reply import Call
from strictui.model.reply import Reply as Received
from strictui.model.target import Target
from strictui.model.tools import Tool
from strictui.playground.conversation import Turn
from strictui.probe.protocol import LOCKED_LEVELS
from strictui.session.session import Session
from strictui.util.jsondata import dumps
from tests.fakes.server import Reply
from tests.fakes.story import CONTROL_STEP, GARAGE_STEP, story_model
from tests.helpers import case_for, evaluated, obj, until


@pytest.fixture
def staged(server):
    server.script = story_model

    @asynccontextmanager
    async def stage(*cases):
        session = Session()
        async with session.attached(Target(url=server.url)):
            yield Script(session, Story(list(cases)))

    return stage


async def press(script, times=1):
    for _ in range(times):
        script.forward()
        await until(lambda: script.asking is None)


async def to_the_end(script):
    while script.can_go_forward:
        await press(script)


def levels(server):
    return sorted(body["vllm_xargs"]["strictui_level"] for body in server.asked)


async def test_only_a_step_with_a_fault_is_revealed_and_asked_again_under_guarded(staged, server):
    async with staged(CONTROL_STEP, GARAGE_STEP) as script:
        await press(script)
        assert (script.scene.stage, script.scene.turn, server.asked) == (Stage.RULE, None, [])
        await press(script, 4)
        room, degrees = script.scene.step.differences
        assert (script.scene.stage, str(room), str(degrees)) == (
            Stage.REVEAL,
            "room garage → office",
            "degrees 35 → 20",
        )
        assert (degrees.rule, degrees.tone, degrees.choice.wanted) == ("10 to 28", "warning", "35")
        await press(script, 3)
        assert script.scene.stage == Stage.COST
        assert levels(server) == ["guarded", "off", "off", "parameter", "parameter"]


async def test_going_back_and_forward_again_asks_nothing(staged, server):
    async with staged(GARAGE_STEP) as script:
        await to_the_end(script)
        while script.can_go_back:
            script.back()
        await to_the_end(script)
        assert levels(server) == ["guarded", "off", "parameter"]


async def test_presses_while_the_lanes_stream_skip_nothing(staged, server):
    async with staged(GARAGE_STEP, CONTROL_STEP) as script:
        for _ in range(6):
            script.forward()
        await until(lambda: script.asking is None)
        assert (script.scene.stage, script.scene.step.number, len(server.asked)) == (Stage.ANSWERS, 1, 2)


async def test_going_back_while_the_lanes_stream_keeps_the_answers(staged, server):
    async with staged(GARAGE_STEP) as script:
        script.forward()
        script.forward()
        script.back()
        await until(lambda: script.asking is None)
        assert script.scene.stage == Stage.RULE
        await press(script)
        assert (script.scene.step.strict.result.outcome, len(server.asked)) == ("valid", 2)


async def test_a_failed_step_is_asked_again_only_on_request(staged, server):
    server.script = lambda body: Reply(text="Out of memory", status=400)
    async with staged(GARAGE_STEP) as script:
        await to_the_end(script)
        script.back()
        script.back()
        assert len(server.asked) == 2
        server.script = story_model
        script.ask_again()
        await until(lambda: script.asking is None)
        await to_the_end(script)
        assert script.story.steps[0].cure.results[0].was_declined


async def test_a_cure_is_dropped_when_its_step_no_longer_has_a_fault(staged, server):
    async with staged(GARAGE_STEP) as script:
        await to_the_end(script)
        while script.scene.stage != Stage.REVEAL:
            script.back()
        server.script = lambda body: Reply(text="Which room?")
        script.ask_again()
        await until(lambda: script.asking is None)
        assert script.scene.stage == Stage.ANSWERS
        await press(script, 2)
        assert script.scene.stage == Stage.COST and script.story.cures == []


async def test_a_stalled_step_can_be_stopped(staged, server):
    server.script = lambda body: Reply(text="Hm", then="stall")
    async with staged(GARAGE_STEP) as script:
        script.forward()
        script.forward()
        script.stop()
        await until(lambda: script.asking is None)
        assert script.scene.step.strict.result.error and script.can_ask_again and script.can_go_forward


async def test_a_step_waits_for_a_server(staged, server):
    async with staged(GARAGE_STEP) as script:
        await press(script)
        script._session.become("starting")
        await press(script, 3)
        assert script.waits_for_server and script.scene.stage == Stage.ANSWERS and not server.asked
        script._session.become("ready")
        script.catch_up()
        await until(lambda: script.scene.turn)


async def test_a_locked_server_reveals_by_its_xray(staged, server):
    server.locked = list(LOCKED_LEVELS)
    async with staged(GARAGE_STEP) as script:
        await press(script, 3)
        assert [(each.before, each.after, each.choice.wanted) for each in script.scene.step.differences] == [
            (None, "office", "gar"),
            (None, "20", "35"),
        ]


async def test_without_a_probe_a_reveal_says_why_it_has_no_xray(staged, server):
    server.probe = False
    async with staged(GARAGE_STEP) as script:
        await press(script, 3)
        room, degrees = script.scene.step.differences
        assert all(each.choice is None and "X-ray is n/a" in each.note for each in (room, degrees))


def played(loose, strict):
    """Each lane's reply is a list of (tool, arguments), or its words."""
    case = case_for({"type": "object"}, "Do it.")
    case = case.with_tools([*case.tools.values(), Tool("other")])
    results = []
    for lane, said in (("loose", loose), ("strict", strict)):
        reply = Received(text=said) if isinstance(said, str) else Received([Call(n, dumps(a)) for n, a in said])
        results.append(replace(evaluated(case, reply), label=lane))
    return Turn(case, results)


@pytest.mark.parametrize(
    ("loose", "strict", "shown"),
    [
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
