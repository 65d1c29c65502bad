import json

import pytest

from strictui.api.chat import new_case
from strictui.lanes.rewritten import closed_schema
from strictui.model.case import ToolChoice
from strictui.model.result import Step
from strictui.model.tools import Tool
from strictui.report.words import verdict
from strictui.session.asking import ask_lanes
from tests.fakes.server import Reply, is_strict
from tests.helpers import case_for, found, obj, settings

TEXT, NUMBER = {"type": "string"}, {"type": "integer", "maximum": 9}
CRATE = obj("note", "crates", size=NUMBER, note=TEXT, crates={"type": "array", "items": {"$ref": "#/$defs/Crate"}})
SCHEMA = CRATE | {"$defs": {"Crate": CRATE}}


@pytest.fixture
def play(server, attached):
    async def run(lane, *replies, case=None):
        script = iter(replies)
        server.script = lambda body: reply if isinstance(reply := next(script), Reply) else Reply([("tool", reply)])
        (result,) = await ask_lanes(await attached(), case or case_for(SCHEMA, "sizes 1, 2 and 12"), [lane])
        return result

    return run


def test_the_rewrite_reaches_through_references_and_recursion():
    closed, nullable = (Tool("t", None, closed_schema(SCHEMA, all_nullable=each)).validator for each in (False, True))
    leaf = {"size": 1, "note": None, "crates": None}
    inners = [leaf, leaf | {"size": None}, {"size": 1}, leaf | {"more": 1}]
    assert [closed.is_valid(leaf | {"crates": [inner]}) for inner in inners] == [True, False, False, False]
    assert [nullable.is_valid(leaf | {"crates": [inner]}) for inner in inners] == [True, True, False, False]


async def test_a_null_for_an_optional_key_leaves_it_out(play):
    result = await play("closed", {"size": 1, "note": None, "crates": [{"size": 2, "note": None, "crates": None}]})
    assert (result.outcome, result.calls[0].decoded) == ("valid", {"size": 1, "crates": [{"size": 2}]})


async def test_a_null_for_a_required_key_is_a_question_for_the_user(play):
    result = await play("nullable", {"size": None, "note": "null", "crates": None})
    assert found(result.findings) == [("ask_user", "/size"), ("null_string", "/note")]
    assert (result.outcome, str(verdict(result.word)), result.calls[0].valid) == ("no_call", "○ no call", False)


async def test_a_draft_is_shown_and_seen_by_the_strict_call(play, server):
    result = await play("draft", json.dumps('{"size": 12}'), {"size": 1})
    assert [is_strict(body) for body in server.asked] == [False, True]
    assert (
        result.steps == [Step("draft", 'tool {"size": 12}')]
        and result.steps[0].text in server.asked[1]["messages"][0]["content"]
    )
    assert (result.to_json()["requests"], result.usage.prompt_tokens) == (2, 200)


@pytest.mark.parametrize(
    ("written", "value", "severities"),
    [
        (json.dumps('{"size": 1}'), {"size": 1}, ["note"]),
        ("{'size': 1, note: 'x',}", {"size": 1, "note": "x"}, ["note"]),
        ('{"size": 1, "note": "it\'s"', {"size": 1, "note": "it's"}, ["note"]),
        ('{"size": 1, "size": 2}', {"size": 2}, ["warning"]),
        ('{"size": 1, "note": }', {"size": 1, "note": ""}, ["note", "warning"]),
        ('{"size": 1}', {"size": 1}, []),
    ],
)
async def test_each_repair_is_reported(play, written, value, severities):
    result = await play("repair", written)
    edits = [finding for finding in result.findings if finding.code == "repaired"]
    assert (result.outcome, result.calls[0].decoded, [each.severity for each in edits]) == ("valid", value, severities)
    assert all(each.before == written and each.after is not None for each in edits)


@pytest.mark.parametrize("reply", [Reply([("tool", '{"size": 1')], finish="length"), '{"size": 1, "note": "buy oa'])
async def test_a_cut_off_call_is_never_repaired(play, reply):
    result = await play("repair", reply)
    assert result.outcome == "invalid" and not result.has("repaired")


async def test_retry_sends_the_errors_back(play, server):
    result = await play("retry", {"size": 12}, {"size": 2})
    assert result.outcome == "valid" and "above the maximum" in server.asked[1]["messages"][-1]["content"]
    assert '{"size": 12}' in result.steps[0].text


@pytest.mark.parametrize(("meta", "requests"), [({}, 3), ({"retry_requests": 2}, 2), ({"retry_tokens": 6}, 2)])
async def test_retry_is_bounded(play, meta, requests):
    result = await play("retry", *[{"size": 12}] * 9, case=case_for(SCHEMA).with_settings(settings(**meta)))
    assert (result.outcome, len(result.attempts)) == ("invalid", requests)


async def test_asking_the_user_after_a_retry_is_no_failure(play):
    result = await play(
        "retry", {}, Reply(text="Which size?"), case=case_for(SCHEMA, tool_choice=ToolChoice("required"))
    )
    assert result.outcome == "no_call"


def program(code):
    return Reply(text=f"```python\n{code}\n```")


async def test_a_program_calls_recorders_that_return_canned_results(play, server):
    case = new_case("3", [Tool("get.n"), Tool("send", None, obj(**{"from": NUMBER}))]).with_settings(
        settings(tool_results={"get.n": 3})
    )
    result = await play("program", program("n = get_n()\nsend(from_=n)\nsend(from_=n * 4)\nprint(n)"), case=case)
    assert [(call.name, call.decoded, call.valid) for call in result.calls] == [
        ("get.n", {}, True),
        ("send", {"from": 3}, True),
        ("send", {"from": 12}, False),
    ]
    assert "tools" not in server.asked[0] and result.steps[1] == Step("printed", "3\n")


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "x = 'a' * 10**10",
        "for n in range(99):\n  try: tool(size=1)\n  except Exception: pass",
        "open('made-by-a-program', 'w').write('x')",
        "import socket",
        "tool(1)",
        "tool(size={1})",
        "def (",
    ],
)
async def test_a_program_that_fails_or_is_stopped_is_a_finding(play, tmp_path, code):
    result = await play("program", program(code))
    assert (
        result.outcome == "invalid" and result.has("program_failed") and not (tmp_path / "made-by-a-program").exists()
    )


async def test_calls_without_a_fence_are_the_program(play):
    result = await play("program", Reply(text="Here it is:\n\ntool(\n  size=1)\n\nThat is all."))
    assert (result.outcome, result.text.split()[-1]) == ("valid", "all.")


async def test_prose_is_no_call_and_half_a_program_is_not_run(play):
    assert (await play("program", Reply(text="Hello."))).outcome == "no_call"
    cut = await play("program", Reply(text="```python\ntool(size=1)\nto", finish="length"))
    assert (found(cut.findings), cut.calls) == ([("truncated", None)], [])
