"""Replies with several choices, with none, with a call in their text, with a key, or with a request to wait."""

import json
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from strictui.api.apis import CHAT
from strictui.api.cases import case_from
from strictui.api.http import Client
from strictui.api.reader import KEY_ECHOED
from strictui.model.reply import Call, Reply
from strictui.tap.watcher import ProxiedRequest, _read_exchange
from strictui.util import retries
from tests.fakes import server as scripted
from tests.fakes.weather import BAD, GOOD, WEATHER, chat_call, completion, streamed_choices
from tests.helpers import evaluated, found, read_reply, write_lines

REQUEST = {"messages": [{"role": "user", "content": "Oslo for 3 days?"}], "tools": [WEATHER]}
CASE = case_from(REQUEST, "")
PARSED = [Call("get_weather", json.dumps(GOOD))]


def stream(*choices, end=b"data: [DONE]\n\n"):
    return b"".join(f"data: {json.dumps({'choices': [choice]})}\n\n".encode() for choice in choices) + end


def tapped(body):
    return evaluated(*_read_exchange(ProxiedRequest(CHAT, json.dumps(REQUEST).encode(), reply=bytearray(body))))


@pytest.mark.parametrize(
    "body_of", [lambda *each: json.dumps(completion(*each)).encode(), lambda *each: stream(*streamed_choices(*each))]
)
def test_the_tap_judges_every_choice(body_of):
    assert tapped(body_of(GOOD, GOOD)).outcome == "valid"
    result = tapped(body_of(GOOD, BAD))
    assert (result.outcome, [call.decoded for call in result.calls]) == ("invalid", [GOOD])
    assert [each.message for each in result.findings] == ["in choice 2 get_weather days: 99 is above the maximum, 7"]


def test_a_stream_that_ends_before_its_second_choice_is_an_error():
    assert tapped(stream(*streamed_choices(GOOD, GOOD)[:-1], end=b"")).outcome == "error"


def test_a_streamed_function_call_is_read():
    delta = {"function_call": chat_call(BAD)["function"]}
    assert found(tapped(stream({"delta": delta, "finish_reason": "stop"})).findings, "error") == [("schema", "/days")]


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("chat", b'{"choices": []}'),
        ("chat", b'{"choices": [], "usage": {"prompt_tokens": 1}}'),
        ("chat", stream({"delta": {"role": "assistant"}})),
        *((api, stream()) for api in ("chat", "responses", "messages")),
    ],
)
def test_a_reply_with_no_answer_is_an_error(api, body):
    assert evaluated(CASE, read_reply(body, api=api)).outcome == "error"


@pytest.mark.parametrize(
    "text",
    [
        "call:get_weather{city:Oslo}",
        '<|tool_call>call:get_weather{city:<|"|>Oslo<|"|>}<tool_call|>',
        "<start_function_call>call:other{}",
        'get_weather{"city": "Oslo"}',
        'I will look.get_weather[ARGS]{"city": "Oslo"}',
        'functions.get_weather:0{"city": "Oslo"}',
        '<|open|>tools<|sep|><|open|>call tool="other" index="1"<|sep|>',
        'toolscall tool="get_weather" index="1"argument key="city" type="string"Osloargumentcalltools',
        '[get_weather(city="Oslo", days=3)]',
        "Let me look. [get_weather(city='Oslo'), get_weather(city='Rome')]",
        "<|python_start|>[other()]<|python_end|>",
        "get_weather\n<arg_key>city</arg_key>",
        '<tool_call>{"name": "get_wea',
    ],
)
@pytest.mark.parametrize("calls", [[], PARSED])
def test_a_call_in_the_text(text, calls):
    result = evaluated(CASE, Reply(calls, text))
    assert (result.outcome, found(result.findings, "error")) == ("invalid", [("call_in_text", None)])


@pytest.mark.parametrize(
    "text",
    [
        "I can call: get_weather, with a city.",
        'Use get_weather(city="Oslo") for that.',
        "Gemma would write `call:get_weather{city:Oslo}`.",
        '```python\n[get_weather(city="Oslo")]\n```',
        'forecasts = [get_weather(city="Oslo")]',
        "[get_weather(city=each) for each in cities]",
        "See [get_weather](docs.md).",
        "function get_weather() { return {}; }",
        'call:other{a:1} and other{"a": 1}',
    ],
)
@pytest.mark.parametrize(("calls", "outcome"), [([], "no_call"), (PARSED, "valid")])
def test_prose_and_code_are_no_call(text, calls, outcome):
    assert evaluated(CASE, Reply(calls, text)).outcome == outcome


@pytest.mark.parametrize("text", ['I will send {"name": "get_weather", "arguments": {}}', "It goes in `<tool_call>`."])
def test_a_reply_may_speak_of_the_call_that_it_makes(text):
    assert evaluated(CASE, Reply(PARSED, text)).outcome == "valid"


KEY = "sk-0123456789abcdef"


@pytest.mark.parametrize("is_streamed", [True, False])
@pytest.mark.parametrize("echo", [{"text": KEY}, {"reasoning": KEY, "text": KEY}, {"calls": [("a", {"b": KEY})]}])
async def test_an_echoed_key_is_hidden(server, is_streamed, echo):
    server.script = lambda body: scripted.Reply(**echo)
    client = Client(server.url, KEY)
    reply = await client.send(CHAT, CHAT.reader(CASE.body_for("m", stream=is_streamed), "r"))
    await client.close()
    stored = json.dumps(reply.to_json(with_wire=True))
    assert reply.quirks == [KEY_ECHOED] and "<hidden>" in stored and "sk-0" not in stored and "cdef" not in stored
    assert KEY not in repr(read_reply(reply.raw.encode()))


def test_a_short_key_does_not_change_a_call():
    reader = CHAT.reader()
    reader.key = "Oslo"
    reader.feed(json.dumps(completion(GOOD)).encode())
    assert reader.finish().calls == PARSED


def test_retry_after_is_a_number_or_a_date():
    headers = ("5", "0.5", "9" * 400, "-1", "nan", "soon", None, formatdate(0, usegmt=True))
    assert [retries.seconds_to_wait(each) for each in headers] == [5, 0.5, 300, None, None, None, None, 0]
    assert 0 < retries.seconds_to_wait(formatdate(time.time() + 200, usegmt=True)) <= 200


def test_a_run_waits_as_long_as_a_429_asks(cli, server, monkeypatch):
    waits = []
    sleep = retries.asyncio.sleep

    async def noted_sleep(seconds):
        if seconds >= 1:
            waits.append(seconds)
        await sleep(0)

    monkeypatch.setattr(retries.asyncio, "sleep", noted_sleep)
    limited = [scripted.Reply(status=429, body=b"Slow down", headers={"Retry-After": "5"})]

    def script(body):
        return limited.pop() if limited and "Oslo" in str(body) else scripted.Reply([("get_weather", GOOD)])

    server.script = script
    done = cli("bench", write_lines(Path("s.jsonl"), [REQUEST]), "--url", server.url, "--lanes", "loose", "--json")
    assert done.json["lanes"]["loose"]["valid_turns"] == 1
    assert len(waits) == 1 and 5 <= waits[0] <= 5 * retries.MAX_JITTER
