"""`check` reads a call however it was saved, or refuses it. It never passes one that it did not read."""

import json
import os
from pathlib import Path

import pytest

from tests.fakes.mcp_sources import command
from tests.fakes.weather import BAD, BROKEN_TOOLS, GOOD, WEATHER, chat_call, completion, streamed_choices
from tests.helpers import DATA, obj, write_lines

STREAMS = DATA / "streams"
NAME = "get_weather"
HELLO = {"type": "text", "text": "On it."}


@pytest.fixture
def check(cli):
    def run(*entries, tools=(WEATHER,)):
        Path("t.json").write_text(json.dumps(tools))
        return cli("check", write_lines(Path("c.jsonl"), entries), "--tools", "t.json", "--json")

    return run


def codes(done):
    return [[finding["code"] for finding in call["findings"]] for call in done.json["calls"]]


def said(**fields):
    return {"role": "assistant"} | fields


def tool_use(arguments, **more):
    return {"type": "tool_use", "name": NAME, "input": arguments} | more


def shapes(arguments):
    older = {"name": NAME, "arguments": json.dumps(arguments)}
    langchain = {"name": NAME, "args": arguments, "id": "c1", "type": "tool_call"}
    return [
        said(content=[HELLO, tool_use(arguments)]),
        said(content=None, function_call=older),
        said(function_call=older, tool_calls=[{"function": older}]),
        {"choices": [{"message": said(function_call=older), "finish_reason": "function_call"}]},
        {"name": NAME, "parameters": arguments},
        langchain,
        {"type": "ai", "content": [tool_use(arguments, id="c1")], "tool_calls": [langchain]},
        {"content": "", "tool_calls": [langchain], "additional_kwargs": {"tool_calls": [chat_call(arguments)]}},
        {"type": "function_call", "name": NAME, "args": arguments},
        {"custom_id": "1", "response": {"status_code": 200, "body": completion(arguments)}},
    ]


@pytest.mark.parametrize(("good", "bad"), list(zip(shapes(GOOD), shapes(BAD), strict=True)))
def test_each_shape_of_call_is_judged_by_its_arguments(check, good, bad):
    done = check(good, bad)
    assert (done.status, codes(done)) == (1, [[], ["schema"]])
    assert [call["decoded"] for call in done.json["calls"]] == [GOOD, BAD]


@pytest.mark.parametrize(
    "entry",
    [
        said(content=[tool_use(BAD)], tool_calls=[chat_call(GOOD)]),
        said(function_call=chat_call(BAD)["function"], tool_calls=[chat_call(GOOD)]),
        {"tool_calls": [chat_call(GOOD)], "invalid_tool_calls": [{"name": NAME, "args": "{", "error": "cut"}]},
    ],
)
def test_calls_in_two_places_are_both_read(check, entry):
    done = check(entry)
    assert (done.status, [call["valid"] for call in done.json["calls"]]) == (1, [True, False])


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (said(content=[tool_use(GOOD), tool_use(BAD, type="tool-call")]), "type tool-call, which may be a call"),
        (said(content=[HELLO, {"toolUse": tool_use(BAD)}]), "type toolUse"),
        (said(content=[tool_use(GOOD), tool_use(BAD, type="mcp_tool_use")]), "type mcp_tool_use"),
        ({"output": [{"type": "Function_Call", "name": NAME, "arguments": "{}"}]}, "type Function_Call"),
        ({"output": [{"type": "message", "content": [tool_use(BAD)]}]}, "type tool_use"),
        ({"choices": [{"message": said(content="")}, {"message": said(content=[{"type": "odd"}])}]}, "type odd"),
        (said(content="", toolCalls=[chat_call(BAD)]), "toolCalls seems to hold a call"),
        (said(content="", parts=[{"functionCall": {"name": NAME, "args": BAD}}]), "parts seems"),
        ({"choices": [{"message": said(content=""), "tool_calls": [chat_call(BAD)]}]}, "tool_calls seems"),
        ({"choices": [{"Message": said(content="")}]}, "has no message"),
        (said(Content="Hello"), "neither content nor tool_calls"),
        ({"name": NAME, "params": BAD}, '"params" but no arguments'),
        ({"name": NAME, "city": "Oslo"}, '"city" but no arguments'),
        ({"name": NAME, "arguments": GOOD, "args": BAD}, "both arguments and args"),
        ({"function": {"name": NAME}, "arguments": BAD}, "beside function"),
        (WEATHER, "a tool's definition"),
        ({"role": "user", "content": "Hello"}, "not a call"),
    ],
)
def test_what_may_be_a_call_and_is_not_understood_is_refused_by_place(check, entry, message):
    done = check(chat_call(GOOD), entry)
    assert (done.status, done.out) == (2, "") and "line 2" in done.err and message in done.err


def test_a_built_in_tools_call_and_a_plain_answer_are_no_fault(check):
    call = {"type": "function_call", "name": NAME, "arguments": json.dumps(GOOD)}
    done = check({"output": [{"type": "web_search_call"}, call], "tools": [WEATHER]}, said(content="Sunny."))
    assert (done.status, codes(done)) == (0, [[]])


def test_every_choice_is_judged(check):
    done = check(completion(GOOD, BAD))
    assert (done.status, codes(done)) == (1, [[], ["schema"]])
    assert done.json["calls"][1]["place"] == "c.jsonl, line 1, choice 2"


def test_the_chunks_of_a_stream_are_one_reply(check):
    def chunks(stream_id, *arguments):
        return [{"id": stream_id, "choices": [choice]} for choice in streamed_choices(*arguments)]

    done = check(*chunks("a", GOOD), *chunks("b", GOOD, BAD))
    assert (done.status, codes(done)) == (1, [[], [], ["schema"]])
    assert done.json["calls"][2]["place"] == "c.jsonl, line 3, choice 2"
    done = check(*chunks("a", GOOD, GOOD)[:-1])
    assert done.status == 2 and "line 1: the stream" in done.err


def sent(*names):
    return "".join((STREAMS / f"{name}.sse").read_text() for name in names)


def bare_events(text):
    return "\n".join(line.removeprefix("data: ") for line in text.splitlines() if line.startswith("data: {"))


@pytest.fixture
def check_streams(cli):
    def run(text, encoding="utf-8"):
        Path("saved").write_bytes(text.encode(encoding))
        return cli("check", "saved", "--tools", STREAMS / "messages-strict.request.json", "--json")

    return run


@pytest.mark.parametrize(
    ("save", "encoding"),
    [
        (str, "utf-8"),
        (bare_events, "utf-8"),
        (lambda text: ": ping\r\n" + text.replace("\n", "\r\n"), "utf-16"),
        (lambda text: text.replace("\n\n", "\n").replace("\n", "  \n"), "utf-8-sig"),
    ],
)
def test_real_streams_of_each_api_are_judged_one_by_one(check_streams, save, encoding):
    names = ["messages-strict", "messages-loose", "responses-strict", "responses-loose", "strict-valid", "messages-cut"]
    done = check_streams(save(sent(*names)), encoding)
    assert (done.status, [call["valid"] for call in done.json["calls"]]) == (1, [True, False] * 3)


@pytest.mark.parametrize("name", ["strict-valid", "messages-strict", "responses-strict"])
def test_a_stream_with_no_end_is_refused_though_a_whole_one_follows(check_streams, name):
    lines = sent(name).splitlines(keepends=True)
    done = check_streams("".join(lines[: len(lines) // 2]) + sent("messages-strict", "responses-strict"))
    assert (done.status, done.out) == (2, "") and "does not finish" in done.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sent("messages-loose").split("\n\n", 1)[1], "line 2: this event has no message_start"),
        (sent("strict-valid") + json.dumps(chat_call(BAD)), "no part of a stream"),
        ('data: {"id": "a", "choi', "line 1, column"),
    ],
    ids=["no start", "a stray call", "cut off"],
)
def test_a_damaged_stream_is_refused_by_place(check_streams, text, message):
    done = check_streams(text)
    assert (done.status, done.out) == (2, "") and message in done.err


@pytest.mark.parametrize("text", ["data: [DONE]\n", sent("uncompilable")], ids=["only its end", "an error"])
def test_a_stream_with_no_answer_does_not_pass(check_streams, text):
    done = check_streams(text)
    assert (done.status, codes(done)) == (1, [["unjudged"]])


@pytest.mark.parametrize("save", [str, bare_events])
def test_a_pipe_is_read_whole(cli, save):
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        pipe.write(save(sent("messages-loose", "messages-strict")))
    with open(reading):
        done = cli("check", f"/dev/fd/{reading}", "--tools", STREAMS / "messages-strict.request.json", "--json")
    assert [call["valid"] for call in done.json["calls"]] == [False, True]


def test_a_call_left_in_the_text_beside_a_parsed_one(check):
    done = check(said(content='<tool_call>{"name": "get_weather", "argum', tool_calls=[chat_call(GOOD)]))
    assert (done.status, codes(done)) == (1, [[], ["call_in_text"]])


@pytest.mark.parametrize("entry", [{"choices": []}, {"choices": [], "error": {"message": "Overloaded"}}])
def test_a_failed_reply_does_not_pass(check, entry):
    done = check(entry)
    assert (done.status, codes(done)) == (1, [["unjudged"]])


@pytest.mark.parametrize(("broken", "fix"), BROKEN_TOOLS)
def test_an_unusable_tool_is_named_and_the_others_are_judged(check, broken, fix):
    done = check(chat_call(GOOD), tools=[broken, WEATHER])
    assert done.status == 0 and "broken" in done.err and fix in done.err

    both = said(tool_calls=[{"name": "broken", "arguments": {}}, chat_call(GOOD)])
    done = check(both, tools=[broken, WEATHER])
    assert (done.status, codes(done)) == (1, [[], ["unjudged"]])

    done = check({"name": "broken", "arguments": {}}, tools=[broken])
    assert done.status == 2 and fix in done.err


def test_an_mcp_servers_other_tools_work_beside_a_broken_one(cli):
    done = cli("check", write_lines(Path("c.jsonl"), [{"name": "bare"}]), "--tools", command("broken"))
    assert done.status == 0 and "no call to it is valid. bad, at /properties/a/type" in done.err


def slug_tool(schema):
    return [{"name": "t", "parameters": schema}]


SLOW = r"^((?!--)[a-z0-9]+-?)+$"
SLUG = "a" * 48 + "_2"


@pytest.mark.parametrize(
    ("schema", "arguments"),
    [
        (obj(slug={"type": "string", "pattern": SLOW}), {"slug": SLUG}),
        (obj(slug={"anyOf": [{"type": "string", "pattern": SLOW}, {"type": "null"}]}), {"slug": SLUG}),
        ({"type": "object", "propertyNames": {"pattern": SLOW}}, {SLUG: 1}),
        ({"type": "object", "patternProperties": {SLOW: {}}, "additionalProperties": False}, {SLUG: 1}),
    ],
)
def test_a_pattern_that_backtracks_gives_a_finding(check, schema, arguments):
    done = check({"name": "t", "arguments": arguments}, tools=slug_tool(schema))
    assert (done.status, codes(done)) == (1, [["schema"]])


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^[.-\d]+$", "1-.", "/"),
        (r"^[^\s-\d]+$", "ab", "a-b"),
        (r"^[\wa-c-]{2}$", "a-", "a"),
        (r"^{\w{2}}$", "{ab}", "ab"),
        (r"^a[^]$", "a\n", "a"),
        (r"^\p{Lu}{1,2}$", "É", "é"),
    ],
)
def test_a_pattern_means_what_it_does_in_javascript(check, pattern, good, bad):
    tools = slug_tool(obj(slug={"type": "string", "pattern": pattern, "description": None}) | {"title": None})
    done = check(*({"name": "t", "arguments": {"slug": slug}} for slug in (good, bad)), tools=tools)
    assert codes(done) == [[], ["schema"]]
    assert done.json["calls"][1]["findings"][0]["message"].endswith(f"does not match {pattern}")


@pytest.mark.parametrize(
    "markup", ["</｜DSML｜parameter", "</parameter>", "</arg_value>", "</tool_call>", '<|"|>', "<｜｜DSML｜｜invoke"]
)
def test_call_markup_in_a_value_is_a_warning_unless_the_prompt_has_it(check, markup):
    call = {"name": NAME, "arguments": {"city": f"Oslo{markup}"}}
    done = check(call | {"prompt": "Weather in Oslo?"}, call | {"prompt": f"Weather in Oslo{markup}?"})
    assert done.status == 0 and ["markup_in_value" in found for found in codes(done)] == [True, False]


@pytest.mark.parametrize("mark", ["｜DSML｜", "｜｜DSML｜｜", "|DSML|", " | DSML | "])
def test_each_spelling_of_deepseeks_mark_is_a_call_in_the_text(check, mark):
    done = check(said(content=f'<{mark}tool_calls>\n<{mark}invoke name="{NAME}">'))
    assert (done.status, codes(done)) == (1, [["call_in_text"]])


def test_too_many_choices_are_refused_by_the_limit(check):
    done = check({"choices": [{"index": index, "message": said(content="Hi.")} for index in range(1001)]})
    assert done.status == 2 and "more choices than the limit of 1,000" in done.err


def test_values_past_the_limit_are_said_to_be_unchecked(check):
    tool = {"name": "add", "parameters": obj(items={"type": "array"})}
    done = check({"prompt": "Add 7.", "name": "add", "arguments": {"items": [7] * 2001}}, tools=[tool])
    assert codes(done) == [["unchecked_values"]]
