"""The counts of every client's calls, through the real middleware around a scripted app."""

import json
import threading

import pytest
from prometheus_client.parser import text_string_to_metric_families

from strictui.probe import asking
from strictui.probe.counting import book as books
from strictui.probe.counting import copying, counter
from strictui.probe.counting.book import CallBook, added_up
from strictui.probe.counting.counter import CallCounter
from strictui.probe.counting.metrics import MetricsPage, ServerMetrics
from strictui.probe.middleware import Guard
from strictui.probe.protocol import CALL_OUTCOMES, NOT_OFFERED, OTHER_TOOLS
from tests.fakes.asgi import ScriptedApp, Visit
from tests.fakes.server import Reply
from tests.helpers import obj
from tests.probe.guard.guarding import CLOSED, DOSE, FORCED, PATHS, each_form, in_turn, request

FINE = {"drug": "ibuprofen", "mg": 400}
TOO_MUCH = {"drug": "ibuprofen", "mg": 1500}
PROMPT = "Give 1500 mg of ibuprofen."
UNGUARDED = {"vllm_xargs": {}}


class Counted:
    def __init__(self):
        self.book = CallBook()
        self._counter = CallCounter(self.book)

    async def send(self, *replies, api="chat", tools=None, sizes=(), request_id="x", prompt=PROMPT, **fields):
        self.app = ScriptedApp(in_turn(*replies), sizes)
        self.app.on_reply = lambda *_: asking.note_mask(asking.MaskLevels("envelope"))
        body = request(api, prompt, tools or {"dose": DOSE}, **fields)
        return await Visit().run(Guard(self.app, self._counter), PATHS[api], body, request_id)

    @property
    def served(self):
        self.book.settle(60)
        return json.loads(json.dumps(added_up([self.book.snapshot()]), ensure_ascii=False).encode())

    @property
    def calls(self):
        return [(call["tool"], call["level"], call["outcome"], call["rule"]) for call in self.served["recent"][::-1]]


@pytest.fixture
def server():
    return Counted()


@each_form
@pytest.mark.parametrize("sizes", [(), (1,), (7, 90)])
async def test_each_call_is_counted_and_its_reply_is_unchanged(server, api, stream, sizes):
    reply = Reply([("dose", FINE), ("dose", TOO_MUCH)], text='An "error": {} or "tool_calls" is only text.')
    visit = await server.send(reply, api=api, stream=stream, sizes=sizes, **UNGUARDED)
    assert visit.body == server.app.sent[0]
    assert server.calls == [("dose", "envelope", "valid", None), ("dose", "envelope", "invalid", "mg is over 1000")]
    tool = server.served["tools"]["dose"]
    assert {each: tool[each] for each in CALL_OUTCOMES} == dict.fromkeys(CALL_OUTCOMES, 0) | {"valid": 1, "invalid": 1}
    assert tool["rules"] == {"mg is over 1000": 1} and server.served["recent"][0]["api"] == api


@each_form
async def test_a_guarded_call_is_counted_once_with_what_the_model_first_wrote(server, api, stream):
    form = {"api": api, "stream": stream}
    await server.send(Reply([("dose", FINE)]), **form)
    await server.send(Reply([("dose", FINE | {"mg": "400"})]), **form)
    await server.send(Reply([("dose", TOO_MUCH)]), Reply([("dose", FINE)]), prompt="Give some.", **form)
    await server.send(Reply([("dose", TOO_MUCH), ("dose", FINE)]), **form)
    await server.send(Reply([("dose", TOO_MUCH)]), tool_choice=FORCED[api], **form)
    await server.send(Reply([("dose", FINE)]), tools={"dose": {"$ref": "#/nowhere"}}, **form)
    assert [call[1:] for call in server.calls] == [
        ("guarded", "valid", None),
        ("guarded", "respelled", "mg is not a whole number"),
        ("guarded", "asked_again", "mg is over 1000"),
        ("guarded", "declined", "mg is over 1000"),
        ("guarded", "declined", "its reply had another fault"),
        ("guarded", "declined", "mg is over 1000"),
        ("guarded", "unchecked", "its schema cannot be used"),
    ]
    assert server.served["failed_requests"] == 0


async def test_a_tool_that_is_not_guarded_is_checked_beside_one_that_is(server):
    policy = {"strictui_policy": json.dumps({"tools": {"dose": "guarded"}})}
    tools = {"dose": DOSE, "other": DOSE}
    await server.send(Reply([("dose", FINE), ("other", TOO_MUCH)]), tools=tools, vllm_xargs=policy)
    assert server.calls == [("dose", "guarded", "valid", None), ("other", "envelope", "invalid", "mg is over 1000")]


SECRET = "hunter2"


@pytest.mark.parametrize(
    ("schema", "arguments", "rule"),
    [
        (DOSE, {"drug": SECRET}, "mg is missing"),
        (DOSE, FINE | {SECRET: SECRET}, "the call has an undeclared key"),
        (DOSE, json.dumps(json.dumps({"drug": SECRET})), "its JSON is encoded twice"),
        (DOSE, f'{{"drug": "{SECRET}', "the arguments are not JSON"),
        (DOSE, f'["{SECRET}"]', "the arguments are not an object"),
        (DOSE, f'{{"{SECRET}": 1, "{SECRET}": 2}}', "a key is given twice"),
        (DOSE, "null", "drug is missing"),
        (obj(to={"enum": [f"{SECRET}@a.org"]}), {"to": SECRET}, "to is not one of its choices"),
        (obj(to={"const": f"{SECRET}!"}), {"to": SECRET}, "to is not its one allowed value"),
        (obj(to={"pattern": f"^{SECRET}x"}), {"to": SECRET}, "to breaks its pattern"),
        (obj(on={"format": "date"}), {"on": SECRET}, "on is not in the format date"),
        (obj(by={"additionalProperties": {"maximum": 3}}), {"by": {SECRET: 4}}, "by.* is over 3"),
        (obj(all={"items": obj(n={}) | CLOSED}), {"all": [{"n": 1, SECRET: 2}]}, "all.* has an undeclared key"),
        (obj(to={"not": {"const": SECRET}}), {"to": SECRET}, "to breaks a rule of its schema"),
        ({}, "", None),
    ],
)
async def test_the_rule_is_named_and_no_value_or_prompt_is_kept(server, schema, arguments, rule):
    await server.send(Reply([("dose", arguments), (SECRET, {})]), tools={"dose": schema}, prompt=SECRET, **UNGUARDED)
    assert server.calls[0][3] == rule
    assert server.calls[1] == (NOT_OFFERED, "envelope", "invalid", "no such tool was offered")
    assert SECRET not in json.dumps(server.book.snapshot())


@each_form
async def test_words_and_strictuis_own_requests_are_not_counted_and_an_error_is_counted_apart(server, api, stream):
    form = {"api": api, "stream": stream} | UNGUARDED
    await server.send(Reply(text="Hello."), **form)
    await server.send(Reply([("dose", TOO_MUCH)]), request_id="strictui-1", **form)
    await server.send(Reply(status=400, text="No."), **form)
    served = server.served
    assert len(served.pop("failed_at")) == 1
    assert served == {"tools": {}, "recent": [], "failed_requests": 1, "uncounted_replies": 0}


async def test_a_stream_that_fails_or_breaks_off_has_no_calls_and_a_cut_call_says_so(server):
    form = {"stream": True} | UNGUARDED
    await server.send(Reply(body=b'data: {"error": {"message": "No grammar."}}\n\ndata: [DONE]\n\n'), **form)
    await server.send(Reply([("dose", '{"drug": "a')], then="drop"), **form)
    await server.send(Reply([("dose", '{"drug": "a')], finish="length"), **form)
    assert server.calls == [("dose", "envelope", "invalid", "the token limit cut off the call")]
    assert server.served["failed_requests"] == 1


async def test_a_client_that_the_guard_would_refuse_is_marked(server):
    await server.send(Reply([("dose", FINE)]), api="responses", previous_response_id="r", **UNGUARDED)
    assert "previous_response_id" in server.served["tools"]["dose"]["guard_obstacle"]


async def test_names_and_recent_calls_are_bounded_and_no_call_is_lost(server):
    odd = ["x" * 129, "a\nb", "\x1b[31m", "\ud800"]
    names = [*odd, *(f"tool{number}" for number in range(400))]
    await server.send(Reply([(name, {}) for name in names]), tools={name: {} for name in names}, **UNGUARDED)
    tools = server.served["tools"]
    assert len(tools) == books.MAX_TOOLS and not set(odd) & set(tools)
    assert sum(tool["valid"] for tool in tools.values()) == len(names) and tools[OTHER_TOOLS]["valid"] > len(odd)
    assert len(server.served["recent"]) == books.MAX_RECENT


async def test_no_reply_waits_for_a_check_and_what_cannot_be_counted_is_said(server, monkeypatch):
    may_go_on = threading.Event()
    monkeypatch.setattr(counter, "broken_rule", lambda *_: may_go_on.wait(60) and None)
    monkeypatch.setattr(books, "MAX_WAITING_BYTES", 1)
    for _ in range(3):
        assert (await server.send(Reply([("dose", FINE)]), **UNGUARDED)).has_ended
    assert not server.book.snapshot()["tools"]
    may_go_on.set()
    assert len(server.calls) == 1 and server.served["uncounted_replies"] == 2

    await server.send(Reply(body=b'{"tool_calls": '), **UNGUARDED)
    assert server.served["uncounted_replies"] == 3
    monkeypatch.setattr(copying, "MAX_COPIED_BYTES", 2000)
    await server.send(Reply([("dose", FINE | {"drug": "a" * 2000})]), stream=True, **UNGUARDED)
    assert server.served["uncounted_replies"] == 4
    monkeypatch.setattr(copying, "MAX_COPIED_BYTES", 20_000)
    await server.send(Reply([("dose", FINE)], reasoning="Hm. " * 5000), stream=True, **UNGUARDED)
    assert len(server.calls) == 2  # what comes before the calls is not kept


async def page_of(read, headers):
    async def vllm(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": b"vllm:up 1\n"})

    visit = Visit()
    await MetricsPage(vllm, read)({"type": "http", "method": "GET", "path": "/metrics"}, None, visit._take)
    assert int(visit.headers[b"content-length"]) == len(visit.body)
    return visit.body.decode()


async def test_the_metrics_follow_vllms_own_and_never_spoil_them(server):
    name = 'a"b\\'
    await server.send(Reply([(name, TOO_MUCH)]), tools={name: DOSE}, **UNGUARDED)
    server.book.settle(60)

    async def read():
        return ServerMetrics([server.book.snapshot()] * 2, {"fill": 0.5}, False)

    async def fail():
        raise OSError

    text = [(b"content-type", b"text/plain; version=1.0.0"), (b"content-length", b"10")]
    families = text_string_to_metric_families(await page_of(read, text))
    samples = {sample.name: (sample.labels, sample.value) for family in families for sample in family.samples}
    assert samples["strictui_tool_calls_total"] == ({"tool": name, "level": "envelope", "outcome": "invalid"}, 2)
    assert samples["strictui_mask_seconds_total"] == ({"step": "fill"}, 0.5)
    assert samples["strictui_policy_ok"] == ({}, 0) and samples["vllm:up"] == ({}, 1)
    assert await page_of(fail, text) == await page_of(read, [*text, (b"content-encoding", b"gzip")]) == "vllm:up 1\n"
