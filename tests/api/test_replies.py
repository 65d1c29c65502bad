import json
import shlex
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from strictui.api.apis import CHAT
from strictui.api.cases import case_from
from strictui.api.http import Client, base_url
from strictui.api.snippets import as_curl, as_python
from strictui.checks.reply.shape import check_shape
from strictui.util.errors import InputError
from tests.fakes.server import Reply
from tests.helpers import DATA, NASTY, case_for, found, obj, read_reply, until

STREAMS = DATA / "streams"
OUTCOMES = {
    **dict.fromkeys(["strict-valid", "chinese", "named-choice", "no-parameters", "two-calls"], ("valid", set())),
    **dict.fromkeys(["loose-outside-schema", "strict-but-invalid"], ("invalid", {"schema"})),
    **dict.fromkeys(["cut-in-name", "cut-in-arguments"], ("invalid", {"truncated"})),
    "double-encoded": ("invalid", {"double_encoded", "schema"}),  # once decoded, its priority is too high
    "no-call": ("no_call", set()),
    "uncompilable": ("error", set()),
    **dict.fromkeys(["responses-strict", "messages-strict"], ("valid", set())),
    **dict.fromkeys(["responses-loose", "messages-loose"], ("invalid", {"schema"})),
    **dict.fromkeys(["responses-cut", "messages-cut"], ("invalid", {"truncated"})),
}


def recorded_case(name):
    return case_from(json.loads((STREAMS / f"{name}.request.json").read_text()), name)


def stream(*deltas, finish="tool_calls"):
    events = [{"choices": [{"delta": delta}]} for delta in deltas] + [{"choices": [{"finish_reason": finish}]}]
    return "".join(f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events).encode(
        errors="backslashreplace"
    )


def part(arguments, **fields):
    return {
        "tool_calls": [{"index": 0, "type": "function", "function": {"name": "tool", "arguments": arguments}} | fields]
    }


@pytest.mark.parametrize("name", [path.stem for path in sorted(STREAMS.glob("*.sse"))])
def test_each_recorded_stream_gets_its_outcome(name):
    case = recorded_case(name)
    result = check_shape(case, read_reply((STREAMS / f"{name}.sse").read_bytes(), api=case.api))
    assert (result.outcome, {code for code, _ in found(result.findings, "error")}) == OUTCOMES[name]
    assert (len(result.calls) == 2) == (name == "two-calls")


@pytest.mark.parametrize(
    ("name", "said"), [("context-too-long", "maximum context length"), ("unknown-model", "does not exist")]
)
def test_a_refusal_is_an_error_in_the_servers_words(name, said):
    refusal = json.loads((STREAMS / f"{name}.error.json").read_text())
    result = check_shape(case_for({}), read_reply(refusal["body"].encode(), status=refusal["status"]))
    assert result.outcome == "error" and said in result.error


@given(
    st.sampled_from(sorted(OUTCOMES)),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.lists(st.integers(0, 10_000), max_size=60),
)
def test_any_chunking_gives_the_same_turn(name, line_end, cuts):
    original = (STREAMS / f"{name}.sse").read_bytes()
    data, edges = original.replace(b"\n", line_end), [0, *sorted(cuts), None]
    api = recorded_case(name).api
    turns = read_reply(original, api=api), read_reply(*(data[a:b] for a, b in pairwise(edges)), api=api)
    whole, pieces = (replace(turn, raw="", duration_ms=0, first_token_ms=0) for turn in turns)
    assert pieces == whole


def test_a_line_separator_sent_a_byte_at_a_time_is_one_valid_call():
    data = b": keep-alive\n\n" + stream(part('{"a": "x\u2028y"}'))
    result = check_shape(case_for(obj(a={"type": "string"})), read_reply(*(bytes([byte]) for byte in data)))
    assert (result.outcome, result.calls[0].decoded) == ("valid", {"a": "x\u2028y"})


def test_an_emoji_split_between_deltas_is_mended():
    assert read_reply(stream(part('"\ud83c'), part('\udf75"'))).calls[0].arguments == '"🍵"'


def test_a_delta_without_a_type_is_assembled_with_a_note():
    result = check_shape(case_for({}), read_reply(stream(part("{", type=None), part("}", type=None))))
    assert (result.outcome, found(result.findings)) == ("valid", [("stream_quirk", None)])


def test_parallel_calls_that_share_an_index_are_told_apart():
    result = check_shape(case_for({}), read_reply(stream(part('{"a":', id="x"), part("1}"), part("{}", id="y"))))
    assert [call.decoded for call in result.calls] == [{"a": 1}, {}] and result.has("stream_quirk")


def test_an_error_after_200_keeps_the_partial_text():
    data = b'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n'
    data += b'data: {"error": {"message": "boom"}}\n\ndata: [DONE]\n\n'
    result = check_shape(case_for({}), read_reply(data))
    assert (result.outcome, result.text, result.error) == ("error", "Half", "boom")


def test_the_guidance_backends_error_is_explained():
    assert "guidance backend" in read_reply(b'{"error": {"message": "\'triggers\'"}}', status=400).error


async def chat(server, reply, key=None, stall_seconds=60):
    server.script, client = lambda body: reply, Client(server.url, key)
    client.stall_seconds = stall_seconds
    turn = await client.send(CHAT, CHAT.reader({"messages": [], "stream": True}))
    await client.close()
    return turn


@pytest.mark.parametrize("piece", [2, 3])  # these cut the escapes in two, always or at times
@pytest.mark.parametrize("arguments", ["\t" * 3000, '{"a": "xy' + r"\n" * 1100, '{"a": "' + r"\r\n \t" * 300], ids=len)
async def test_a_whitespace_loop_is_cancelled(server, arguments, piece):
    turn = await chat(server, Reply([("tool", arguments)], then="stall", piece=piece))
    assert found(check_shape(case_for({}), turn).findings) == [("runaway", None)]
    await until(lambda: server.hung_up)


@pytest.mark.parametrize("value", [("pass\n\n\n" + "\t" * 8 + " " * 60) * 100, r"\n" * 1100, "\n" * 900], ids=len)
async def test_a_long_value_with_many_blanks_is_no_loop(server, value):
    turn = await chat(server, Reply([("tool", {"a": value, "b": value})], piece=7))
    assert check_shape(case_for({}), turn).outcome == "valid"


async def test_silence_in_the_middle_of_a_call_may_be_a_loop(server):
    turn = await chat(server, Reply([("tool", '{"n": ')], then="stall"), stall_seconds=1)
    assert "sent nothing" in turn.error and "loops on whitespace" in turn.error


@pytest.mark.parametrize(
    ("reply", "said", "passing"),
    [
        (Reply(text="Half", then="drop"), "broke", True),
        (Reply(text="Half", then="stall"), "sent nothing", True),
        (Reply(body=b"<html>\xff"), "not a chat reply", False),
        (Reply(status=401, text="bad key sk-secret"), "STRICTUI_API_KEY", False),
        (Reply(status=429), "limiting requests", True),
        (Reply(status=500), "server's log", True),
    ],
)
async def test_a_failing_server_gives_a_message_without_the_key(server, reply, said, passing):
    turn = await chat(server, reply, "sk-secret", 0.5 if reply.then == "stall" else 60)
    assert said in turn.error and "sk-secret" not in repr(turn) and turn.is_retryable == passing


@pytest.mark.parametrize(
    "url", ["http://h:1", "http://h:1/", "http://h:1/v1", "h:1/v1/", "http://h:1/v1/chat/completions"]
)
def test_a_url_may_be_written_many_ways(url):
    assert base_url(url) == "http://h:1"


def test_a_key_in_a_url_is_refused_and_not_repeated():
    with pytest.raises(InputError) as refusal:
        base_url("http://me:sk-secret@h:1")
    assert "sk-secret" not in str(refusal.value)


def test_snippets_send_the_request_as_it_was(server):
    request = {"model": "tiny", "messages": [{"role": "user", "content": NASTY + "'$(x)"}], "vllm_xargs": {"a": True}}
    assert json.loads(shlex.split(as_curl(server.url, CHAT, request, with_key=True))[-1]) == request
    exec(as_python(server.url, CHAT, request), {})
    assert server.requests == [request]
