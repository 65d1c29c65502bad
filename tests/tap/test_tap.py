import asyncio
import gzip
import json
import os
import stat
import urllib.request
from functools import partial
from pathlib import Path

import aiohttp
import pytest
from yarl import URL

from strictui.api.cases import read_cases
from strictui.tap import watcher
from strictui.tap.proxy import MAX_BODY_BYTES, Tap
from strictui.tap.recording import Recording
from tests.fakes.server import Reply
from tests.helpers import DATA, GARAGE, example, start, until, wait_until

CHAT = "/v1/chat/completions"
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
    assert (len(tap.seen), tap.watcher.recording.count, tap.faults) == (1, 1, [])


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
    assert (
        cli("bench", "r.jsonl", "--url", server.url, "--json").json["advice"]["set_thermostat"]["recommendation"]
        == "fix_schema"
    )
