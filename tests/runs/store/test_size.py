"""The store keeps what repeats once, reads it back exactly, and gives the space of a deleted run back."""

import asyncio
import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from msgspec.structs import replace

from strictui.engine.profiles.profile import Profile
from strictui.extract.tasks import TaskStore
from strictui.model.reply import Reply as StoredReply
from strictui.runs.bench.suite import open_suite
from strictui.runs.bench.sweep import Sweep, combinations
from strictui.runs.setup import Plan
from strictui.runs.store import cache, database
from strictui.runs.store.runs import encode, open_store
from strictui.util.errors import InputError
from tests.fakes.agent import Agent
from tests.fakes.server import Reply, is_proof, recorded
from tests.helpers import NASTY, write_lines
from tests.release.golden import STORED

AGENT = Agent()


def reading(body):
    return recorded(body) if is_proof(body) else Reply([("read_file", {"path": "1.log"})])


@pytest.fixture
def bench(cli, server):
    def run(name, requests, script=reading):
        server.script = script
        path = write_lines(Path(f"{name}.jsonl"), requests)
        assert cli("bench", path, "--url", server.url, "--name", name).status == 0
        return path.stat().st_size

    return run


@pytest.fixture
def released(home):
    home.mkdir()
    return Path(shutil.copy(STORED / "8cd2929" / "runs.sqlite", home))


def size(home):
    return sum(path.stat().st_size for path in home.rglob("*") if path.is_file())


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def names(cli):
    return [run["name"] for run in cli("runs", "list", "--json").json["runs"]]


def test_a_growing_history_is_stored_in_less_than_its_recording_as_it_was_sent(bench, server, home):
    assert bench("r", Agent().growing(24, 40_000)) / 2 > size(home)
    with open_store() as store:
        cases = list(store.cases(store.get("r")))
    asked = [result for case in cases for result in case.results.values() if result.label != "typed"]  # it is guarded's
    stored = [reply.request for result in asked for reply in result.attempts]
    assert len(stored) == 4 * 24 and sorted(map(json.dumps, stored)) == sorted(map(json.dumps, server.asked))


def any_json(draw, depth=0):
    if depth == 3 or draw.random() < 0.3:
        texts = [AGENT.text(draw.choice([10, 3000])), f"{NASTY}\0\ud83d\\n," * 60, "," * 5000, "x" * 5000]
        return draw.choice([*texts, None, True, 10**30, 0.1, Decimal("1.10"), {}, []])
    if draw.random() < 0.5:
        return [any_json(draw, depth + 1) for _ in range(3)]
    return {key: any_json(draw, depth + 1) for key in draw.sample("abc\0é", 3)}


def test_any_request_and_raw_reply_reads_back_exactly(bench):
    bench("r", AGENT.unrelated(1, 4000))
    draw = random.Random(0)
    with open_store() as store:
        run = store.get("r")
        first = store.case(run, 0)
        for _ in range(40):
            repeated = any_json(draw)
            request = {"z": repeated, "input": any_json(draw), "a": repeated}
            attempt = StoredReply(request=request, raw=f"data: {encode(repeated)}\r\n\n{NASTY * 60}\ud83d\n\ude00")
            result = replace(first.results["loose"], attempts=[attempt, attempt])
            store.add_result(run, 0, first.case, result, completes_case=False, seconds=1)
            assert ascii(store.case(run, 0).results["loose"].attempts) == ascii(result.attempts)


def test_what_replies_quote_of_their_requests_is_shared_too(bench, home):
    bench("r", AGENT.unrelated(1, 4000))
    instructions = Agent().text(60_000)
    before = size(home)
    with open_store() as store:
        run = store.get("r")
        first = store.case(run, 0)
        for number in range(30):
            raw = f"data: {json.dumps({'id': number, 'instructions': instructions, 'usage': number})}\n\n"
            attempt = StoredReply(request={"instructions": instructions, "input": [number]}, raw=raw)
            result = replace(first.results["loose"], label=str(number), attempts=[attempt])
            store.add_result(run, 0, first.case, result, completes_case=False, seconds=1)
    assert size(home) - before < 30 * len(instructions) / 5


@pytest.mark.parametrize("damage", ["DELETE FROM parts WHERE id = 1", "UPDATE parts SET data = x'00' WHERE id = 1"])
def test_a_lost_or_broken_part_is_told_as_damage(bench, cli, home, damage):
    bench("r", AGENT.unrelated(1, 10_000))
    query(home / "runs.sqlite", damage)
    done = cli("runs", "export", "r")
    assert done.status == 2 and "the store is damaged" in done.err


def test_a_migration_that_is_killed_loses_nothing(released, cli):
    before = query(released, "SELECT * FROM results")
    program = """
import os, sqlite3
from strictui.runs.store.database import Database
connect = sqlite3.connect
def dying(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: statement == "COMMIT" and os._exit(9))
    return connection
sqlite3.connect = dying
Database()
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 9
    assert query(released, "PRAGMA user_version") == [(2,)]
    assert cli("runs", "show", "real").status == 0
    assert (query(released, "PRAGMA user_version"), query(released, "SELECT * FROM results")) == ([(6,)], before)


def test_a_released_store_that_cannot_be_written_is_still_read(released, cli, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **more: connect(f"file:{path}?mode=ro", uri=True, **more))
    assert cli("runs", "show", "real").status == 0
    assert "cannot be written" in cli("runs", "delete", "real").err


def test_deleting_gives_the_space_back_and_keeps_what_another_run_shares(bench, cli, home):
    shared = list(AGENT.unrelated(2, 30_000))
    bench("kept", shared)
    alone = size(home)
    exported = cli("runs", "export", "kept").out
    bench("gone", [*shared, *AGENT.unrelated(6, 50_000)])
    both = size(home)
    deletion = cli("runs", "delete", "gone", "gone", "--json").json
    assert (deletion["deleted"], deletion["store_bytes"]) == (["gone"], size(home))
    assert deletion["freed_bytes"] == both - size(home) > 150_000 and size(home) < alone * 1.2
    assert cli("runs", "export", "kept").out == exported
    assert {path.name for path in cache.cache_dir().iterdir()} == {"1-cases", "1-scores"}
    assert "Deleted kept. That freed" in cli("runs", "delete", "kept").out
    assert query(home / "runs.sqlite", "SELECT count(*) FROM parts") == [(0,)]


def test_a_released_store_shrinks_and_keeps_no_trace(released, cli):
    before = released.stat().st_size
    other = cli("runs", "export", "other-orders", "--all").out
    rows = [name for name in names(cli) if name.startswith("parsers/")]
    assert cli("runs", "delete", "real", "parsers", "orders", "--json").json["deleted"] == [
        "real",
        *rows[::-1],
        "orders",
    ]
    assert released.stat().st_size < before and cli("runs", "export", "other-orders", "--all").out == other
    cli("runs", "delete", *names(cli))
    for table in ("runs", "cases", "results", "tasks", "run_tasks", "attempts", "reviews"):
        assert query(released, f"SELECT * FROM {table}") == []
    assert b"garage" not in released.read_bytes()


def test_reviews_go_with_the_last_run_that_has_their_text(released, cli):
    with open_store() as store:
        run = store.get("orders")
        tasks = TaskStore(store.database)
        entries = tasks.entries(run)
        task = tasks.task(entries[0].task_id)
        twin = store.create_extraction("twin", run.setup, len(entries))
        tasks.enqueue(twin, run.setup.task, [(entry, "") for entry in entries])
        assert cli("runs", "delete", "orders", "--json").json["reviews"] == 0
        assert tasks.task(task.id) == task
        assert "with 4 reviews" in cli("runs", "delete", "twin").out
        with pytest.raises(InputError, match="has been deleted"):
            tasks.add_review(task.id, task.reviews[0])


def test_a_wrong_name_or_a_run_in_progress_deletes_nothing(released, cli):
    before = names(cli)
    done = cli("runs", "delete", "real", "halv")
    assert done.status == 2 and "Did you mean half?" in done.err and "Nothing was deleted." in done.err
    with open_store() as store, store.claimed(store.get("half")):
        done = cli("runs", "delete", "real", "half")
    assert done.status == 2 and "Another strictui is running half" in done.err and names(cli) == before


def test_a_sweep_that_is_between_two_rows_keeps_them(released, cli):
    row = next(name for name in names(cli) if name.startswith("parsers/"))
    refusals = []

    def launch(profile):
        refusals.append(cli("runs", "delete", row).err)
        raise asyncio.CancelledError

    suite = open_suite(str(write_lines(Path("s.jsonl"), AGENT.unrelated(1, 4000))))
    with open_store() as store, pytest.raises(asyncio.CancelledError):
        launches = combinations([Profile("next", "tiny")], [], [1])
        asyncio.run(Sweep(store, "parsers", suite, Plan(), launches).finish(launch))
    assert "running the sweep parsers" in refusals[0] and cli("runs", "delete", row).status == 0


def test_a_later_run_of_the_same_name_is_not_taken_for_the_deleted_one(bench, cli):
    requests = list(AGENT.unrelated(2, 4000))
    bench("r", requests)
    with open_store() as store:
        stale = store.get("r")
        half_read = store.cases(stale)
        next(half_read)
        cli("runs", "delete", "r")
        bench("r", requests, lambda body: recorded(body) if is_proof(body) else Reply(text="No."))
        with pytest.raises(InputError, match="r has been deleted"):
            next(half_read)
        with pytest.raises(InputError, match="r has been deleted"), store.claimed(stale):
            pass
    assert cli("runs", "show", "r", "--json").json["lanes"]["strict"]["tool_call_turns"] == 0


def test_a_store_that_cannot_shrink_yet_says_so(bench, cli, home, monkeypatch):
    bench("r", AGENT.unrelated(1, 4000))
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(home / "runs.sqlite", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM runs").fetchall()
        done = cli("runs", "delete", "r")
    assert done.status == 0 and "will shrink when" in done.err and "freed 0 kB" in done.out and names(cli) == []
