import asyncio
import gzip
import json
import os
import re
import stat
import urllib.request
from functools import partial
from pathlib import Path

import aiohttp
import pytest
from yarl import URL

from strictui.api.cases import read_cases
from strictui.model.figures import RequestFigures
from strictui.tap import watcher
from strictui.tap.client_settings import client_settings
from strictui.tap.proxy import MAX_BODY_BYTES, Tap
from strictui.tap.recording import Recording
from strictui.tap.tally import Counts, route_name
from tests.fakes.server import Reply
from tests.helpers import DATA, GARAGE, example, start, until, wait_until

CHAT = "/v1/chat/completions"
MESSAGES = "/v1/messages"
REQUEST = {"model": "tiny", **example(GARAGE).request}


@pytest.fixture
async def tap(server):
    seen, faults = [], []
    passing = Tap(server.url, watcher.Watcher(seen.append, faults.append))
    passing.seen, passing.faults = seen, faults
    await passing.start(0)
    async with aiohttp.ClientSession(auto_decompress=False, skip_auto_headers=["User-Agent"]) as session:

        def send(method, path=CHAT, **options):
            return session.request(method, URL(passing.url + path, encoded=True), allow_redirects=False, **options)

        passing.send, passing.post = send, partial(send, "POST")
        yield passing
    await passing.stop()


@pytest.mark.parametrize("name", ["loose-outside-schema", "uncompilable"])
@pytest.mark.parametrize("encoding", ["identity", "gzip"])
async def test_bytes_pass_unchanged_both_ways_and_are_judged(tap, server, name, encoding):
    sent, stream = ((DATA / "streams" / f"{name}.{kind}").read_bytes() for kind in ("request.json", "sse"))
    stream = gzip.compress(stream) if encoding == "gzip" else stream
    server.script = lambda body: Reply(body=stream, headers={"Content-Encoding": encoding, "X-Theirs": "1"})
    async with tap.post(CHAT + "?a=%2F", data=sent + b"  ", headers={"Authorization": "Bearer own"}) as response:
        assert (await response.read(), response.headers["X-Theirs"]) == (stream, "1")
    _, path, headers, body = server.seen[-1]
    assert (path, body, headers["Authorization"], headers.get("User-Agent")) == (
        CHAT + "?a=%2F",
        sent + b"  ",
        "Bearer own",
        None,
    )
    await until(lambda: tap.seen)
    assert tap.seen[0].result.outcome == ("error" if name == "uncompilable" else "invalid")


@pytest.mark.parametrize("status", [307, 401, 500])
async def test_a_status_passes_and_no_redirect_is_followed(tap, server, status):
    server.script = lambda body: Reply(status=status, body=b"why", headers={"Location": server.url + "/v1/models"})
    async with tap.post(json=REQUEST) as response:
        assert (response.status, await response.read(), len(server.seen)) == (status, b"why", 1)
    assert "Authorization" not in server.seen[0][2]


@pytest.mark.parametrize(
    ("method", "path", "status"), [("GET", "/v1/models", 200), ("POST", "/v1/completions", 404), ("PUT", CHAT, 200)]
)
async def test_other_routes_pass_unjudged(tap, server, method, path, status):
    tap.watcher.recording = Recording(Path("r.jsonl"))
    other = REQUEST | {"messages": [{"role": "user", "content": "Shaped like a chat request, but not sent as one."}]}
    async with tap.send(method, path, json=other) as response:
        await response.read()
        assert (response.status, server.seen[0][:2]) == (status, (method, path))

    # The watcher works in order, so once this one is judged, the other has had its chance.
    async with tap.post(json=REQUEST) as response:
        await response.read()
    await until(lambda: any(entry.case.request["messages"] == REQUEST["messages"] for entry in tap.seen))
    assert (len(tap.seen), tap.watcher.recording.count) == (1, 1)
    assert tap.watcher.tally.other_routes.most_common() == [(f"{method} {path}", 1)]
    assert [fault.partition(",")[0] for fault in tap.faults] == [f"POST {path} passed"] * (method == "POST")


async def test_a_post_that_passes_unjudged_is_warned_of_once_a_route(tap):
    paths = ["/v1/messages/count_tokens?beta=true", "/v1/responses/resp_1/cancel", "/v1/responses/resp_2/cancel"]
    for path in [*paths, *paths, "/v1/v1/messages"]:
        (await tap.post(path, json={})).close()
    assert len(tap.faults) == 3 and f"{tap.url} for an Anthropic client" in tap.faults[2]
    assert tap.watcher.tally.lines()[1:] == [
        "Passed 7 requests on routes that are neither judged nor recorded:",
        "      4  POST /v1/responses/{id}/cancel",
        "      2  POST /v1/messages/count_tokens",
        "      1  POST /v1/v1/messages",
    ]


@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/v1/models", "/v1/models"),
        ("/v1/models/org/name", "/v1/models/{id}"),
        ("/v1/files/file-9aB/content/", "/v1/files/{id}/content"),
        ("/v1/\x1b[31m", "/v1/{id}"),
        ("/v1" + "/a" * 500, "/v1/a/a/a/a/a"),
    ],
    ids=range(5),
)
def test_a_route_is_short_and_holds_no_id(path, route):
    assert route_name("GET", path) == f"GET {route}"


def test_the_routes_are_bounded_and_their_total_is_not():
    counts = Counts("other routes")
    firsts = [counts.add(str(number)) for number in range(100)]
    assert (counts.total, sum(firsts), counts.most_common()[0]) == (100, 31, ("other routes", 70))


async def test_a_websocket_and_a_wrong_base_url_are_refused_counted_and_warned_of(tap, server):
    (await tap.send("GET", "/v1/responses", headers={"Upgrade": "websocket", "Connection": "Upgrade"})).close()
    (await tap.post("/chat/completions", json=REQUEST)).close()
    (await tap.send("GET", "/")).close()
    refused = ["GET /v1/responses (426)", "POST /chat/completions (404)", "GET / (404)"]
    assert (tap.watcher.tally.refused.most_common(), server.seen) == ([(route, 1) for route in refused], [])
    assert len(tap.faults) == 2 and "plain HTTP" in tap.faults[0] and f"{tap.url}/v1 as the base" in tap.faults[1]


@pytest.mark.parametrize(
    ("path", "outer", "inner"), [(CHAT, None, "tap"), ("/v1/responses", None, "tap"), (MESSAGES, "error", "api_error")]
)
async def test_the_taps_own_error_has_the_form_of_the_clients_api(tap, server, path, outer, inner):
    server.stop()
    async with tap.post(path, json=REQUEST) as response:
        error = await response.json()
    assert (error.get("type"), error["error"]["type"]) == (outer, inner)
    assert "did not answer" in error["error"]["message"]


@pytest.mark.parametrize("api", ["responses", "messages"])
@pytest.mark.parametrize(("name", "kind"), [("strict", "sse"), ("history", "reply.json")])
async def test_the_other_apis_are_judged_and_only_their_bodies_recorded(tap, server, monkeypatch, api, name, kind):
    sent, answer = ((DATA / "streams" / f"{api}-{name}.{each}").read_bytes() for each in ("request.json", kind))
    server.script = lambda body: Reply(body=answer)
    asked = []

    async def figures(probe, figures_id):
        asked.append(figures_id)
        return RequestFigures(masked=True)

    monkeypatch.setattr(watcher, "request_figures", figures)
    tap.watcher.probe = object()
    tap.watcher.recording = Recording(Path("r.jsonl"))
    async with tap.post(f"/v1/{api}?beta=true&key=sk-secret", data=sent, headers={"x-api-key": "sk-secret"}) as reply:
        assert await reply.read() == answer
    await until(lambda: tap.seen or tap.faults)
    assert (tap.faults, server.seen[-1][2]["x-api-key"]) == ([], "sk-secret")
    [entry] = tap.seen
    assert (entry.case.api, entry.result.error, bool(entry.result.calls or entry.result.text)) == (api, None, True)
    reply_id = re.search(r'"id": ?"(.+?)"', answer.decode())[1]
    assert asked == [reply_id + "_0" * (api == "responses")]
    [recorded] = read_cases(Path("r.jsonl"))
    assert (recorded.api, recorded.request) == (api, entry.case.request)
    assert "sk-secret" not in Path("r.jsonl").read_text()


@pytest.mark.parametrize("options", [[], ["--json"]])
async def test_the_command_gives_each_clients_setting(server, attached, options):
    server.model_details = {"max_model_len": 8192}
    with start("tap", "--url", server.url, "--port", 0, *options) as process:
        printed = process.stdout.readline()
        process.terminate()
        printed += process.stdout.read()
    settings = client_settings(re.search(r"http://[\d.:]+", printed)[0], "tiny", await attached())
    assert "model_context_window=8192" in printed
    if options:
        assert json.loads(printed)["clients"] == [setting.to_json() for setting in settings]
    else:
        assert {setting.setting for setting in settings} <= set(printed.splitlines())


async def test_the_list_of_models_passes(tap):
    async with tap.send("GET", "/v1/models") as response:
        assert await response.json() == {"data": [{"id": "tiny"}]}


async def test_the_chat_route_is_judged_with_a_slash_at_its_end_too(tap):
    async with tap.post(CHAT + "/", json=REQUEST) as response:
        await response.read()
    await until(lambda: tap.seen)


async def test_a_reply_arrives_as_it_streams_and_a_hang_up_cancels_it(tap, server):
    server.script = lambda body: Reply(text="Half", then="stall")
    async with tap.post(json=REQUEST | {"stream": True}) as response:
        assert b"Half" in await response.content.readline()
    await until(lambda: server.hung_up and tap.seen)
    assert tap.seen[0].result.error == "The client hung up."


async def test_a_broken_server_is_not_passed_off_as_a_whole_reply(tap, server):
    server.script = lambda body: Reply(text="Half", then="drop")
    with pytest.raises(aiohttp.ClientPayloadError):
        async with tap.post(json=REQUEST | {"stream": True}) as response:
            await response.read()
    server.stop()
    async with tap.post(json=REQUEST) as response:
        assert response.status == 502


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        (CHAT, {"headers": {"Host": "page.example"}}, 403),
        (CHAT, {"headers": {"Host": "127.0.0.1.page.example:80"}}, 403),
        (CHAT, {"headers": {"Origin": "http://localhost:1"}}, 403),
        (CHAT, {"headers": {"Origin": "null"}}, 403),
        (CHAT, {"headers": {"Sec-Fetch-Site": "cross-site"}}, 403),
        (CHAT, {"headers": {"Sec-Fetch-Site": "same-site"}}, 403),
        ("/invocations", {}, 404),
        ("/v1beta/models", {}, 404),
        ("/v1/..%5Cinvocations", {}, 404),
        ("/v1/%2e%2e/invocations", {}, 404),
    ],
)
async def test_what_is_refused_never_reaches_the_server(tap, server, path, options, status):
    async with tap.post(path, json=REQUEST, **options) as response:
        assert (response.status, server.seen) == (status, [])


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "localhost"},
        {"Host": "LocalHost:{port}"},
        {"Origin": "http://localhost:{port}", "Sec-Fetch-Site": "same-origin"},
    ],
)
async def test_the_taps_own_host_and_origin_pass(tap, headers):
    headers = {name: value.format(port=tap.port) for name, value in headers.items()}
    async with tap.post(json=REQUEST, headers=headers) as response:
        assert response.status == 200


@pytest.mark.parametrize(("length", "status"), [(MAX_BODY_BYTES, b"100"), (MAX_BODY_BYTES + 1, b"413")])
async def test_a_length_past_the_limit_gets_413_before_the_body_is_sent(tap, length, status):
    reader, writer = await asyncio.open_connection("127.0.0.1", tap.port)
    head = f"POST {CHAT} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {length}\r\nExpect: 100-continue\r\n\r\n"
    writer.write(head.encode())
    status_line = await reader.readline()
    writer.close()
    assert status_line.startswith(b"HTTP/1.1 " + status)


async def test_a_body_past_the_limit_gets_413_even_without_a_length(tap, server):
    async def body():
        for _ in range(MAX_BODY_BYTES // 2**20 + 1):
            yield b" " * 2**20

    async with tap.post(data=body()) as response:
        assert (response.status, server.seen) == (413, [])


async def test_a_slow_client_holds_the_server_back(tap, server):
    server.script = lambda body: Reply(text="x" * 80_000_000, piece=100_000)
    async with tap.post(json=REQUEST | {"stream": True}) as response:
        await response.content.readany()
        before = None
        while before != (before := server.sent_bytes):
            await asyncio.sleep(0.3)
        assert server.sent_bytes < 40_000_000


async def test_a_fault_in_judging_or_recording_never_harms_the_client(tap, monkeypatch):
    tap.watcher.recording = Recording(Path("gone/r.jsonl"))
    Path("gone/r.jsonl").unlink()
    Path("gone/r.jsonl").mkdir()
    monkeypatch.setattr(watcher, "evaluate", lambda *_: 1 / 0)
    async with tap.post(json=REQUEST) as response:
        assert "garage" in await response.text()
    await until(lambda: len(tap.faults) == 2)
    assert "ZeroDivisionError: division by zero. Its traceback is in" in tap.faults[1]


async def test_a_body_that_is_not_json_passes_and_is_no_unexpected_error(tap, server, home):
    async with tap.post(data=b"{"):
        await until(lambda: tap.faults)
    assert server.seen[-1][3] == b"{" and "cannot be read as JSON" in tap.faults[0] and not (home / "logs").exists()


def test_a_recording_is_private_keyless_and_survives_a_kill(server, cli):
    server.key = "sk-secret"
    with start("tap", "--url", server.url, "--port", 0, "--record", "r.jsonl", "--json") as process:
        body = json.dumps(REQUEST | {"api_key": "sk-secret"}).encode()
        url = json.loads(process.stdout.readline())["url"]
        urllib.request.urlopen(urllib.request.Request(url + CHAT, body, {"Authorization": "Bearer sk-secret"})).close()
        wait_until(lambda: os.path.getsize("r.jsonl"))
        process.kill()
    assert stat.S_IMODE(os.stat("r.jsonl").st_mode) == 0o600 and "sk-secret" not in Path("r.jsonl").read_text()
    assert [case.request for case in read_cases(Path("r.jsonl"))] == [example(GARAGE).request]
    server.key = None
    advice = cli("bench", "r.jsonl", "--url", server.url, "--json").json["advice"]
    assert advice["set_thermostat"]["outcomes"]["strict"]["changed"] == [1]
