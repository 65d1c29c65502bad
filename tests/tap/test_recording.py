"""A recording loses nothing, or says what it lost."""

import asyncio
import gzip
import json
import resource
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import aiohttp
import psutil
import pytest

from strictui.api.apis import APIS
from strictui.api.cases import read_cases
from strictui.tap import bodies, proxy, recording, watcher
from strictui.tap.proxy import Tap
from strictui.tap.recording import Recording
from strictui.util import documents, files
from strictui.util.errors import InputError
from tests.fakes.server import Reply
from tests.helpers import ROOT, obj, start, until

CHAT = "/v1/chat/completions"
PATH = Path("r.jsonl")


def request(prompt="Hello.", schema=None):
    tools = [{"type": "function", "function": {"name": "tool", "parameters": schema or obj()}}]
    return {"model": "tiny", "messages": [{"role": "user", "content": prompt}], "tools": tools}


def encoded(prompt="Hello.", schema=None):
    return json.dumps(request(prompt, schema)).encode()


def prompts():
    return [case.prompt for case in read_cases(PATH)]


def add(body, encoding=""):
    """Why a body was not recorded, or None."""
    return Recording(PATH).add(APIS["chat"], body, encoding).result()


def send(port, body, length=None):
    """An open connection on which a request was sent, and nothing read."""
    connection = socket.create_connection(("127.0.0.1", port))
    head = f"POST {CHAT} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {length or len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


@contextmanager
def command(server):
    """A running `strictui tap`, and its port."""
    options = ["--url", server.url, "--port", 0, "--record", PATH, "--json"]
    with start("tap", *options, stderr=subprocess.PIPE) as process:
        try:
            yield process, int(json.loads(process.stdout.readline())["url"].rpartition(":")[2])
        finally:
            process.kill()


@pytest.fixture
async def tap(server):
    faults = []
    passing = Tap(server.url, watcher.Watcher(None, faults.append))
    passing.faults = faults
    passing.watcher.recording = Recording(PATH)
    await passing.start(0)
    async with aiohttp.ClientSession() as agent:

        async def post(body, **options):
            async with agent.post(passing.url + CHAT, data=body, **options) as response:
                await response.read()
                return response.status

        passing.post = post
        yield passing
    await passing.stop()


@pytest.fixture
def slow_disk(monkeypatch):
    """An event that each write waits for."""
    ready = threading.Event()
    monkeypatch.setattr(recording, "append_line", lambda *line: ready.wait(30) and files.append_line(*line))
    yield ready
    ready.set()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_right_after_64_large_requests_leaves_64_lines(server, number):
    server.script = lambda body: Reply(status=429)
    sent = [f"{index:02} " + "word " * 80_000 for index in range(64)]
    with command(server) as (process, port), ExitStack() as connections:
        for prompt in sent:
            connections.enter_context(send(port, encoded(prompt)))
        process.send_signal(number)
        assert "Recorded 64 requests" in process.stderr.read()
        assert process.wait() == 0
    assert sorted(prompts()) == sent


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux sets another process's limits")
def test_a_full_disk_is_told_at_once_and_at_exit_and_leaves_a_whole_file(server):
    with command(server) as (process, port):
        psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        for prompt in ("first", "long " * 2000, "long " * 2000, "last"):
            with send(port, encoded(prompt)) as connection:
                assert b" 200 " in connection.recv(20)
        assert process.stderr.readline().startswith("Recording to")
        assert process.stderr.readline().startswith("A request was NOT recorded: r.jsonl: cannot write it")
        process.terminate()
        account = process.stderr.read()
        assert process.wait() == 2
    assert "Recorded 2 requests" in account and "Could not record 2 requests" in account
    assert "Error: r.jsonl lacks 2 requests" in account and prompts() == ["first", "last"]


async def test_a_request_waits_for_the_disk_while_other_streams_go_on(tap, server, slow_disk):
    waiting = asyncio.create_task(tap.post(encoded()))
    await until(lambda: tap.watcher._writes)
    async with aiohttp.ClientSession() as other, other.get(f"{tap.url}/v1/models") as response:
        assert response.status == 200
    assert server.asked == []
    slow_disk.set()
    assert (await waiting, prompts()) == (200, ["Hello."])


async def test_clients_that_hang_up_and_a_stop_lose_nothing_that_waits_for_the_disk(tap, slow_disk):
    waiting = [asyncio.create_task(tap.post(encoded(str(index)))) for index in range(5)]
    await until(lambda: len(tap.watcher._writes) == 5)
    for task in waiting:
        task.cancel()
    await until(lambda: tap.watcher.tally.outcomes["failed"] == 5)
    stopping = asyncio.create_task(tap.stop())
    await asyncio.wait([stopping], timeout=0.2)
    assert not stopping.done()
    slow_disk.set()
    await stopping
    assert sorted(prompts()) == list("01234")


async def test_judging_that_lags_or_is_skipped_says_so_and_loses_no_line(tap, monkeypatch):
    monkeypatch.setattr(watcher, "MAX_WAITING_JOBS", 3)
    monkeypatch.setattr(watcher, "_DRAIN_SECONDS", 0.01)
    monkeypatch.setattr(watcher, "request_figures", lambda *_: asyncio.Event().wait())
    tap.watcher.probe = object()
    tap.watcher._lag_to_tell = 3
    for index in range(10):
        await tap.post(encoded(str(index)))
    await tap.stop()
    assert prompts() == list("0123456789")
    assert tap.faults[0].startswith("Judging is 3 requests behind") and "faster than" in tap.faults[1]
    assert tap.watcher.tally.lines() == [
        "Judged 0 requests.",
        "Could not judge 10 requests:",
        "      6  requests came faster than they could be judged.",
        "      4  the tap was switched off first.",
    ]


@pytest.mark.parametrize(
    ("body", "encoding", "reason"),
    [
        (b"{", "identity", "cannot be read as JSON"),
        (b"[]", "identity", "not a JSON object"),
        (b'{"a":' * 200 + b"1" + b"}" * 200, "identity", "nests deeper than 128"),
        (b"[" * 100_000, "identity", "nests deeper than 128"),
        (b"\x28\xb5\x2f\xfd", "zstd", "compressed with zstd"),
        (b"{}", "gzip", "not the gzip data"),
        (gzip.compress(b" " * 300_000), "gzip", "unpacks to over"),
    ],
    ids=["broken", "array", "deep", "very deep", "zstd", "not gzip", "too much gzip"],
)
async def test_what_cannot_be_recorded_passes_and_is_counted_and_told_once(tap, monkeypatch, body, encoding, reason):
    monkeypatch.setattr(bodies, "MAX_REPLY_BYTES", 200_000)
    for _ in range(2):
        await tap.post(body, headers={"Content-Encoding": encoding})
    await until(lambda: tap.watcher.tally.unjudged.total == 2)
    [fault] = tap.faults
    assert fault.startswith("A request was NOT recorded") and reason in fault
    assert (tap.watcher.recording.lost.total, PATH.read_text()) == (2, "")


async def test_a_body_that_is_too_large_or_cut_off_counts_against_the_recording(tap, monkeypatch):
    monkeypatch.setattr(proxy, "MAX_BODY_BYTES", 1000)
    assert await tap.post(b" " * 1001) == 413
    with send(tap.port, b"{", length=100):
        await until(lambda: tap._arriving)
    await until(lambda: tap.watcher.recording.lost.total == 2)
    assert dict(tap.watcher.tally.refused.most_common()) == {f"POST {CHAT} (413)": 1, f"POST {CHAT} (cut off)": 1}


@pytest.mark.parametrize(
    "schema", [{"type": "strnig"}, {"$ref": "#/nowhere"}, {"pattern": "("}, "object", {"maximum": float("nan")}]
)
def test_a_request_is_recorded_and_read_again_whatever_its_schemas_hold(schema):
    assert (add(encoded("Hello.", schema)), prompts()) == (None, ["Hello."])


@pytest.mark.parametrize("written", [b"Infinity", b"1e999"])
def test_an_infinite_bound_stays_a_bound(written):
    add(encoded("Hello.", {"maximum": 7}).replace(b"7", written))
    [case] = read_cases(PATH)
    assert case.request["tools"][0]["function"]["parameters"] == {"maximum": sys.float_info.max}


def test_no_depth_of_a_clients_own_settings_makes_the_file_unreadable():
    reasons = [add(b'{"strictui":' + b"[" * depth + b"1" + b"]" * depth + b"}") for depth in (126, 127, 128)]
    assert (reasons, len(prompts())) == ([None, bodies.TOO_NESTED, bodies.TOO_NESTED], 1)


def test_a_compressed_request_is_recorded():
    assert (add(gzip.compress(encoded()), "GZIP"), prompts()) == (None, ["Hello."])


@pytest.mark.parametrize("character", ["x", "北", "\ud83d", "\u2028"], ids=["ascii", "wide", "half", "separator"])
def test_the_longest_line_that_is_written_can_be_read_again(monkeypatch, character):
    for module in (recording, files, documents):
        monkeypatch.setattr(module, "MAX_CHARACTERS", 400)
    kept = Recording(PATH)
    for length in range(1, 400):
        kept.add(APIS["chat"], encoded(character * length), "")
    kept.wait()
    assert 0 < kept.count < 399 and kept.count + kept.lost.total == 399
    assert prompts() == [character * length for length in range(1, kept.count + 1)]


def test_a_released_recording_can_be_added_to():
    [released] = (ROOT / "tests/release/stored").rglob("recording.jsonl")
    shutil.copy(released, PATH)
    before = prompts()
    add(encoded())
    assert PATH.read_bytes().startswith(released.read_bytes()) and prompts() == [*before, "Hello."]


@pytest.mark.parametrize(
    ("text", "encoding", "problem"),
    [
        (json.dumps([request()]), "utf-8", "JSON Lines"),
        (json.dumps(request(), indent=2), "utf-8", "JSON Lines"),
        (json.dumps(request()), "utf-16", "UTF-8"),
    ],
    ids=["array", "indented", "utf-16"],
)
def test_a_suite_that_a_line_would_break_is_refused_before_any_request(text, encoding, problem):
    PATH.write_text(text, encoding)
    with pytest.raises(InputError, match=problem):
        Recording(PATH)


async def test_a_request_that_cannot_be_replayed_is_warned_of_once(server):
    faults = []
    passing = Tap(server.url, watcher.Watcher(None, faults.append))
    await passing.start(0)
    body = request() | {"tools": [], "thread": {"type": "continue", "previous_message_id": "m1"}}
    async with aiohttp.ClientSession() as agent:
        for _ in range(2):
            async with agent.post(passing.url + "/v1/messages", json=body) as response:
                await response.read()
    await passing.stop()
    (fault,) = faults
    assert "thread=False" in fault and passing.watcher.tally.outcomes.total() == 2


def test_a_recording_is_synced_without_a_request_waiting_for_it(monkeypatch):
    may_finish, finished = threading.Event(), threading.Event()
    monkeypatch.setattr(recording.os, "fsync", lambda _: may_finish.wait(30) and finished.set())
    assert add(encoded()) is None and not finished.is_set()
    may_finish.set()
    assert finished.wait(30)
