"""`strictui load` on a scripted server: what it sends, what it counts, and what becomes of the run."""

import asyncio
import csv
import itertools
import json
import resource
import signal
import subprocess
from collections import Counter
from itertools import groupby
from pathlib import Path

import pytest

from strictui.api.apis import APIS
from strictui.api.metrics import Counters
from strictui.lanes.base import LOOSE
from strictui.probe.protocol import LOCKED_LEVELS
from strictui.runs.bench.suite import open_suite
from strictui.runs.load.plan import LoadOptions
from strictui.runs.load.runner import begin_load
from strictui.runs.load.spell import Quota, SpellRun, Typical
from strictui.runs.store.runs import open_store
from strictui.session.evaluate import Column
from strictui.util.errors import EngineError
from tests.fakes.server import Reply, is_proof, is_strict, machine_json, prompt_of, recorded
from tests.helpers import case_for, obj, start, until, wait_until, write_lines

SCHEMA = obj(n={"type": "integer", "maximum": 9})
BRIEF = ("--seconds", 0.05, "--concurrency", 2)
CASES = [case_for(SCHEMA, str(number)) for number in range(3)]


def echo(body):
    return recorded(body) if is_proof(body) else Reply([("tool", {"n": int(prompt_of(body))})], delay=0.002)


def level_of(body):
    return body["vllm_xargs"]["strictui_level"]


@pytest.fixture
def suite(server):
    server.script = echo
    expecting = [{"expected": [{"name": "tool", "arguments": {"n": number}}]} for number in range(3)]
    lines = [case.request | {"strictui": settings} for case, settings in zip(CASES, expecting, strict=True)]
    return write_lines(Path("three.jsonl"), lines)


@pytest.fixture
def load(cli, server, suite):
    return lambda *options: cli("load", suite, "--url", server.url, *BRIEF, *options)


@pytest.fixture
async def begin(attached, suite):
    with open_store() as store:

        async def begun(**options):
            return await begin_load(store, await attached(), open_suite(str(suite)), LoadOptions(**options))

        yield begun


def by_lane(done):
    return {point["lane"]: point for point in done.json["points"]}


async def test_lanes_take_turns_at_rising_concurrency_and_no_prompt_is_sent_twice_with_one_salt(begin, server):
    runner = await begin(concurrency=(2, 1), seconds=0.05)
    starts = []
    runner.on_step = lambda: starts.append(len(server.requests))
    await runner.finish()

    order = ["loose", "guarded", "strict", "guarded", "strict", "loose", "strict", "loose", "guarded"]
    spells = runner.measured.spells
    assert [(spell.concurrency, spell.lane) for spell in spells] == [(n, lane) for n in (1, 2) for lane in order]
    timed = server.requests[starts[3] :]
    assert set(Counter((body["cache_salt"], prompt_of(body)) for body in timed).values()) == {1}
    lanes_by_salt = {(body["cache_salt"], level_of(body)) for body in server.requests}
    assert len(lanes_by_salt) == len({salt for salt, _ in lanes_by_salt})
    assert {json.dumps(body["tools"]) for body in timed} == {json.dumps(CASES[0].request["tools"])}
    for _, (first, *others) in groupby(spells, key=lambda spell: (spell.concurrency, spell.round)):
        assert all(spell.concurrency <= spell.requests <= first.requests for spell in others)


async def test_a_spell_asks_the_server_for_nothing_but_replies_and_takes_no_xray(attached, server, suite):
    column = Column("loose", await attached(), LOOSE)
    server.seen.clear()
    spell = SpellRun(column, CASES, 1, 4, Quota(seconds=60, requests=7), Typical(tokens=8, seconds=0.01))
    async with spell.finished_under_load():
        assert sorted(each.position for each in spell.timed) == [0, 0, 1, 1, 1, 2, 2]
    assert {path for _, path, _, _ in server.seen} == {"/v1/chat/completions"}
    assert not any("xray" in headers["X-Request-Id"] for _, _, headers, _ in server.seen)
    assert sorted(body["max_tokens"] for body in server.requests if "max_tokens" in body) == [2, 4, 6, 8]


async def test_a_request_that_outlasts_its_spell_counts_and_has_company_to_its_end(attached, server):
    def script(body):
        is_long = prompt_of(body) == "0" and "max_tokens" not in body
        return Reply(text="word" * (100 if is_long else 1), delay=0.003)

    server.script = script
    spell = SpellRun(Column("loose", await attached(), LOOSE), CASES, 0, 2, Quota(seconds=0), Typical(1, 0.01))
    async with spell.finished_under_load():
        assert sorted(each.reply.completion_tokens for each in spell.timed) == [1, 100]
        assert spell.sent > 2 + len(spell.timed)  # the ramp-up's, those that count, and the company


async def test_a_failed_request_holds_its_slot_for_a_replys_time(attached, server):
    server.script = lambda body: Reply(status=500, text="It broke.")
    spell = SpellRun(Column("loose", await attached(), LOOSE), CASES, 0, 1, Quota(60, 2), Typical(1, seconds=0.1))
    async with spell.finished_under_load():
        assert [each.seconds > 0.09 for each in spell.timed] == [True, True]


@pytest.mark.parametrize("api", APIS.values(), ids=APIS)
def test_every_api_carries_the_salt(api):
    assert api.case.of({}).with_params(cache_salt="s").body_for("m", stream=True)["cache_salt"] == "s"


def test_right_calls_are_counted_apart_from_valid_ones(load, server):
    server.script = lambda body: Reply([("tool", {"n": 7})], delay=0.002) if is_strict(body) else echo(body)
    done = load("--lanes", "loose,strict", "--rounds", 2, "--json")
    loose, strict = by_lane(done).values()
    assert loose["right_per_s"] == loose["valid_per_s"] > 0 and loose["to_loose"] == 1
    assert strict["right_per_s"] == 0 < strict["valid_per_s"]
    assert strict["to_loose"] == pytest.approx(strict["tokens_per_s"] / loose["tokens_per_s"])
    assert (strict["gpu_utilisation"], strict["other_requests"], strict["queued"]) == (82, 0, False)
    warm_ups = [(each["grammars"], each["compile_ms"], each["masked"]) for each in done.json["warm_up"]]
    assert warm_ups == [(1, None, False), (1, 17, True)]
    assert "warming up loose: at least 5 s left\n  warming up strict: about " in done.err


def test_guardeds_tokens_include_its_second_attempt(load, server):
    server.script = lambda body: Reply([("tool", {"n": 1 if body["messages"][-1]["role"] == "tool" else 77})])
    loose, guarded = by_lane(load("--lanes", "loose,guarded", "--rounds", 1, "--json")).values()
    assert guarded["asked_again"] == guarded["requests"] and guarded["valid_per_s"] > 0 == loose["valid_per_s"]
    assert (loose["tokens_per_reply"], guarded["tokens_per_reply"]) == (4, 4 + 3)


def test_a_lane_that_fails_has_no_speed_and_no_ratio(load, server):
    server.script = lambda body: Reply(status=400, text="No \x1b[31mstrict.") if is_strict(body) else echo(body)
    done = load("--lanes", "loose,strict", "--rounds", 1, "--json")
    strict = by_lane(done)["strict"]
    assert done.status == 0 and done.json["answer"] == "At 2 requests, every request of strict failed."
    assert (strict["errors"], strict["tokens_per_s"], strict["to_loose"]) == (strict["requests"], 0, None)
    shown = load("--lanes", "loose,strict", "--rounds", 1).out
    assert "31mstrict." in shown and "\x1b" not in shown


def test_it_ends_in_the_warm_up_when_every_request_fails(load, server):
    server.script = lambda body: Reply(status=500, text="It broke.")
    done = load()
    assert done.status == 3 and "Every request of the warm-up failed" in done.err and "It broke." in done.err


def test_a_server_that_cannot_run_a_usual_lane_runs_the_others(load, server, cli):
    server.locked = list(LOCKED_LEVELS)
    locked = load("--rounds", 1, "--json")
    assert {lane: point["to_loose"] for lane, point in by_lane(locked).items()} == {"guarded": None, "strict": None}
    assert "The loose lane is left out, because the server is locked." in locked.json["warnings"]
    assert load("--lanes", "loose,strict").status == 2 and len(cli("runs", "list", "--json").json["runs"]) == 1

    server.locked, server.probe = [], False
    bare = load("--rounds", 1, "--json")
    assert list(by_lane(bare)) == ["loose", "strict"] and by_lane(bare)["strict"]["gpu_utilisation"] is None
    assert any("guarded lane is left out" in warning for warning in bare.json["warnings"])


def test_strict_with_no_mask_has_no_cost(load, server):
    server.masks = False
    done = load("--lanes", "loose,strict", "--rounds", 1, "--json")
    assert done.json["answer"] == "At 2 requests, strict's cost is not known, because it ran with no mask."


async def test_other_clients_requests_are_seen_in_the_servers_counters(begin, server, monkeypatch):
    readings = iter([0, 1000])

    async def counters(client):
        return Counters(first_tokens=len(server.requests) + next(readings), running=0)

    monkeypatch.setattr("strictui.runs.load.runner.server_counters", counters)
    runner = await begin(lanes=("loose",), concurrency=(2,), seconds=0.05, rounds=1)
    await runner.finish()
    assert 1000 - 2 <= runner.report.points[0].other_requests <= 1000  # two of its own may be on their way
    assert any("other clients used the server" in warning for warning in runner.report.warnings)


async def test_the_usual_plan_suits_the_server(begin, server):
    async def usual(**options):
        plan = (await begin(**options)).run.setup.plan
        return plan.concurrency, plan.rounds

    assert await usual() == ([1, 4, 16, 64, 256], 3)
    server.flags = {"max-num-seqs": 32}
    assert await usual(lanes=("loose", "strict")) == ([1, 4, 16, 32], 4)
    server.machine = machine_json()
    assert await usual() == ([1, 4], 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--concurrency 0", "concurrency from 1 to 4,096"),
        ("--concurrency 100000", "concurrency from 1 to 4,096"),
        ("--seconds nan", "to 600 seconds"),
        ("--seconds 0", "to 600 seconds"),
        ("--rounds 0", "1 to 12 rounds"),
        ("--lanes loose,retry", "retry cannot be timed under load"),
    ],
)
def test_an_absurd_value_is_refused_before_any_request(load, server, options, cause):
    done = load(*options.split())
    assert (done.status, server.seen) == (2, []) and cause in done.err


def test_the_limit_of_open_files_is_raised_or_else_named(load, monkeypatch):
    limits = []

    def set_limit(kind, limit):
        if limit[0] > limit[1]:
            raise ValueError
        limits.append(limit)

    monkeypatch.setattr(resource, "getrlimit", lambda kind: (256, 1024))
    monkeypatch.setattr(resource, "setrlimit", set_limit)
    LoadOptions(concurrency=(512,)).check()
    assert limits == [(640, 1024)]
    assert "need 2,128 open files, and this process may have 1,024" in load("--concurrency", 2000).err


def test_it_is_listed_shown_exported_compared_and_deleted(load, cli, server):
    first = load("--rounds", 2, "--json").json
    server.flags = {"max-num-seqs": 1}
    load("--rounds", 2, "--lanes", "strict", "--name", "narrow")
    assert "already named narrow. Choose another name." in load("--name", "narrow").err

    assert [(run["name"], run["kind"], run["done"]) for run in cli("runs", "list", "--json").json["runs"]] == [
        ("narrow", "load", 2),
        ("load-1", "load", 6),
    ]
    assert cli("runs", "show", "load-1", "--json").json == first
    assert "It runs at most 1 at once" in cli("runs", "show", "narrow").out
    assert "> **Warning:** At 2 requests" in cli("runs", "export", "narrow", "--format", "md").out
    assert "is a load run" in cli("runs", "show", "narrow", "--case", 1).err

    def exported(form, *options):
        return cli("runs", "export", "load-1", "--format", form, *options)

    assert list(map(json.loads, exported("jsonl").out.splitlines())) == first["points"]
    (row,) = csv.DictReader(exported("csv", "--lane", "strict").out.splitlines())
    assert [float(row["to_loose_low"]), float(row["to_loose_high"])] == first["points"][2]["to_loose_interval"]
    assert all("At 2 requests, strict" in exported(form).out for form in ("md", "html"))
    assert (exported("k2vv").status, exported("csv", "--lane", "typed").status) == (2, 2)

    compared = cli("runs", "compare", "load-1", "narrow", "--json").json
    assert compared["setup"]["--max-num-seqs"] == [None, 1]
    assert [(point["lane"], point["concurrency"]) for point in compared["points"]] == [("strict", 2)]

    assert cli("runs", "delete", "load-1").status == 0
    with open_store() as store:
        assert store.database.rows("SELECT DISTINCT run FROM load_entries") == [(store.get("narrow").id,)]


def test_ctrl_c_keeps_what_was_measured_and_cancels_its_requests(cli, server, suite):
    stalled = []

    def script(body):
        if is_strict(body) and body.get("max_tokens", 0) > 1:  # the ramp-up of the second spell
            stalled.append(body)
            return Reply(text="word", then="stall")
        return Reply(text="word" * 8, delay=0.002)

    server.script = script
    with start("load", suite, "--url", server.url, *BRIEF, "--lanes", "loose,strict", stderr=subprocess.PIPE) as run:
        wait_until(lambda: len(stalled) == 2)
        hung_up = server.hung_up
        run.send_signal(signal.SIGINT)
        _, err = run.communicate()
    assert run.returncode == 130 and "see `strictui runs show load-1`" in err
    wait_until(lambda: server.hung_up >= hung_up + 2)
    shown = cli("runs", "show", "load-1", "--json")
    assert (shown.json["state"], list(by_lane(shown))) == ("unfinished", ["loose"])
    assert shown.json["warnings"][0] == "It is unfinished, with 1 of 8 spells measured."


async def test_a_server_that_goes_ends_the_run_and_leaves_no_spell_of_errors(begin, server):
    runner = await begin(lanes=("loose",), concurrency=(2,), seconds=0.3, rounds=12)
    finishing = asyncio.create_task(runner.finish())
    await until(lambda: runner.run.done)
    await asyncio.to_thread(server.stop)
    with pytest.raises(EngineError, match="The server is gone"):
        await finishing
    assert not any(spell.errors for spell in runner.measured.spells)


@pytest.mark.parametrize(("tokens_a_reading", "others"), [(0, 0), (5, 1)])
async def test_a_listed_request_is_anothers_only_if_it_writes(begin, monkeypatch, tokens_a_reading, others):
    tokens = itertools.count(0, tokens_a_reading)

    async def counters(client):
        await asyncio.sleep(0)
        return Counters(tokens=next(tokens), first_tokens=0, running=1)

    monkeypatch.setattr("strictui.runs.load.runner.server_counters", counters)
    runner = await begin(lanes=("loose",), concurrency=(1,), seconds=0.05, rounds=1)
    await runner.finish()
    assert runner.report.points[0].other_requests == others


async def test_a_lone_request_leaves_no_prompt_for_the_next_lane_to_wait_for(begin, server):
    runner = await begin(lanes=("loose",), concurrency=(1,), seconds=0.05, rounds=1)
    before = len(server.requests)
    await runner.finish()
    (warm_up,), (spell,) = runner.measured.warm_ups, runner.measured.spells
    assert len(server.requests) - before == warm_up.requests + spell.requests
