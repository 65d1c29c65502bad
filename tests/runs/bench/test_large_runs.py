"""What is cached of a stored run: that it equals what the store gives, and that it is never stale or another run's."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from strictui import stored_runs
from strictui.audit import grammar
from strictui.runs.bench import derived
from strictui.runs.bench.counts import RunCounts
from strictui.runs.bench.listing import listed_cases
from strictui.runs.setup import SweepRow
from strictui.runs.store import cache, runs
from strictui.runs.store.runs import RunStore, open_store
from strictui.util.jsondata import dumps
from tests.fakes.server import Reply, is_proof, is_strict, prompt_of, recorded
from tests.helpers import NASTY, STRICTUI, case_for, fake_python, obj, settings, write_lines

SCHEMA = obj(n={"type": "integer", "maximum": 500})
SIZE = 14


def number(body):
    return int(prompt_of(body).split()[-1])


def mixed(body):
    """Case 1 is slow, so that cases end out of order. Loose double-encodes the odd ones, and strict loses a call."""
    if is_proof(body):
        return recorded(body)
    n = number(body)
    if is_strict(body) and n == 6:
        return Reply(text="No.")
    text = json.dumps({"n": n})
    return Reply([("tool", json.dumps(text) if n % 2 and not is_strict(body) else text)], delay=0.02 * (n == 0))


def silent(body):
    return recorded(body) if is_proof(body) else Reply(text="No.")


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(runs, "PAGE", 4)
    monkeypatch.setattr(derived, "PAGE", 4)


@pytest.fixture
def bench(cli, server):
    prompts = [f"{NASTY} half \ud83d " * (n == 3) + f"n is {n}" for n in range(SIZE)]
    expected = [settings(expected=[{"name": "tool", "arguments": {"n": n}}]) for n in range(SIZE)]
    cases = [case_for(SCHEMA, prompt).with_settings(each) for prompt, each in zip(prompts, expected, strict=True)]
    path = write_lines(Path("suite.jsonl"), [case.to_json() for case in cases])

    def run(*options, script=mixed):
        server.script = script
        return cli("bench", path, "--url", server.url, "--json", *options).json

    return run


@pytest.fixture
def reads(monkeypatch):
    """The first position of each page of cases that has been read from the store."""
    positions_read = []
    page = RunStore.page

    def noting(store, run, positions):
        positions_read.append(positions.start)
        return page(store, run, positions)

    monkeypatch.setattr(RunStore, "page", noting)
    return positions_read


@pytest.fixture
def audits(monkeypatch):
    """An entry for each time that a grammar has been opened."""
    opened = []
    best_grammar = grammar.best_grammar
    monkeypatch.setattr(grammar, "best_grammar", lambda: opened.append(True) or best_grammar())
    return opened


def scores(name="r"):
    with open_store() as store:
        return stored_runs.stored_bench_report(store, store.get_bench(name)).scores


def counted(name="r"):
    """The scores as the counts and the audit give them, with no cache on the way."""
    with open_store() as store:
        run = store.get_bench(name)
        counts = RunCounts.of_run(store, run)
    counts.advisor.consult_audit(run.setup.tool_parser)
    return counts.scored(run).scores


def listing(typed="", numbers=None, limit=100):
    with open_store() as store:
        return listed_cases(store, store.get_bench("r"), numbers=numbers, typed=typed, limit=limit)


def listed(*arguments, **options):
    return [row.number for row in listing(*arguments, **options).rows]


def assert_current():
    """The run named r reads as it does without a cache."""
    cached_scores = scores()
    cached_listing = listing()
    assert dumps(cached_scores.to_json()) == dumps(counted().to_json())  # as text, so that order counts too
    cache.clear()
    assert cached_listing == listing()


def execute(home, *statements):
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection, connection:
        for statement in statements:
            connection.execute(statement)


def store_again(position, lane, *, like, label=None):
    """Stores the result of another case at a position, as a runner that is asking again would."""
    with open_store() as store:
        run = store.get_bench("r")
        result = replace(store.case(run, like).results[lane], label=label or lane)
        store.add_result(
            run, position, store.case(run, position).case, result, completes_case=False, seconds=run.seconds
        )


def test_a_run_that_has_just_ended_is_read_without_its_cases_or_an_audit(bench, cli, reads, audits):
    bench("--name", "other", script=silent)
    bench("--name", "r")
    assert len(audits) == 1
    reads.clear()
    assert scores().advice["tool"].audited_as and listing().found == SIZE
    comparison = cli("runs", "compare", "other", "r", "--json").json
    assert (reads, len(audits)) == ([], 1)
    assert comparison["matched"] == SIZE and len(comparison["flips"]) == 2 * SIZE - 1
    assert_current()
    cache.clear()
    assert cli("runs", "compare", "other", "r", "--json").json == comparison


def test_an_older_run_is_read_once(bench, reads):
    bench("--name", "r")
    cache.clear()
    reads.clear()
    assert scores() == scores() and listing().found == SIZE
    assert reads == [0, 4, 8, 12]


def test_the_list_is_filtered_by_numbers_and_words(bench):
    bench("--name", "r")
    assert listed("double_enc") == [2, 4, 6, 8, 10, 12, 14]
    assert listed("#4, 7 9 INVALID") == listed("北京") == [4]
    assert listed("changed no_call") == [7]
    assert listed("nvalid") == listed(numbers=[]) == []
    assert listed("invalid", numbers=range(9, 20_000)) == [10, 12, 14]
    first = listing("invalid", limit=2)
    assert ([row.number for row in first.rows], first.found) == ([2, 4], 7)
    assert {lane: each.word for lane, each in first.rows[0].verdicts.items()} == {
        "loose": "invalid",
        "strict": "right",
    }
    assert first.rows[1].prompt.endswith("half \ud83d n is 3")


def test_runs_that_two_processes_cached_pair_their_cases(bench, server):
    server.script = mixed
    for name in ("a", "b"):
        subprocess.check_output([*STRICTUI, "bench", "suite.jsonl", "--url", server.url, "--name", name])
    assert json.loads(subprocess.check_output([*STRICTUI, "runs", "compare", "a", "b", "--json"]))["matched"] == SIZE


def test_a_resumed_run(bench, home):
    bench("--name", "r")
    execute(
        home,
        "DELETE FROM results WHERE position BETWEEN 4 AND 8 OR (position = 13 AND lane = 'strict')",
        "DELETE FROM cases WHERE position BETWEEN 4 AND 8",
        "UPDATE runs SET done = 8",
    )
    assert (scores().state, scores().lanes["loose"].cases, listed()) == ("unfinished", 8, [1, 2, 3, 4, *range(10, 15)])
    bench("--resume", "r")
    assert (scores().state, scores().lanes["loose"].cases, listing().found) == ("done", SIZE, SIZE)
    assert_current()


def test_errors_that_were_asked_again(bench):
    def failing(body):
        return Reply(text="Bad.", status=400) if not is_proof(body) and number(body) == 5 else mixed(body)

    bench("--name", "r", script=failing)
    assert (scores().lanes["loose"].errors, listed("error")) == (1, [6])
    bench("--resume", "r", "--retry-errors")
    assert (scores().lanes["loose"].errors, listed("error")) == (0, [])
    assert_current()


def test_a_repeat_that_is_stored_after_the_last_case(bench):
    bench("--name", "r")
    assert scores().noise is None
    store_again(2, "loose", like=4, label="loose_again")
    assert scores().noise.differing == [3]
    assert_current()


def test_of_a_run_in_progress_the_list_reads_only_the_pages_that_changed(bench, reads):
    bench("--name", "r")
    store_again(5, "strict", like=6)
    reads.clear()
    assert (listed("no_call"), reads) == ([6, 7], [4])
    assert scores().effects["strict"].harmed == [6, 7]
    assert_current()


def test_a_result_that_arrives_during_a_reading_is_in_the_next(bench, monkeypatch):
    bench("--name", "r")
    cache.clear()
    page = RunStore.page

    def interrupted(store, run, positions):
        if positions == range(8, 12):
            store_again(0, "strict", like=6)
        return page(store, run, positions)

    with monkeypatch.context() as patch:
        patch.setattr(RunStore, "page", interrupted)
        assert scores().effects["strict"].harmed == [7]
    assert (scores().effects["strict"].harmed, listed("no_call")) == ([1, 7], [1, 7])


def test_a_run_that_was_listed_before_it_ended_is_reported_as_it_is_now(bench, home):
    bench("--name", "r")
    execute(home, "UPDATE runs SET done = 3")
    with open_store() as store:
        earlier = store.get_bench("r")
        execute(home, "UPDATE runs SET done = total")
        assert stored_runs.stored_bench_report(store, earlier).scores.state == "done"


def test_a_reused_id(bench, home):
    bench("--name", "first")
    with open_store() as store:
        setup = store.get_bench("first").setup
        failed = store.create_bench("r", setup, SIZE, "It did not start.")
        assert scores().problem == "It did not start."
        store.forget_failed(failed)
        assert store.create_bench("r", setup, SIZE).id == failed.id
    assert (scores().problem, scores().state) == (None, "unfinished")


def test_a_store_that_was_replaced_by_one_with_the_same_row_for_the_run(bench, home, tmp_path):
    same_row = "UPDATE runs SET created = '2026-01-01T00:00:00+00:00', seconds = 1"
    bench("--name", "r", "--concurrency", 1, script=silent)
    execute(home, same_row)
    shutil.move(home / "runs.sqlite", tmp_path / "other.sqlite")
    bench("--name", "r", "--concurrency", 1)
    execute(home, same_row)
    assert (scores().lanes["loose"].tool_call_turns, listed("no_call")) == (SIZE, [7])
    shutil.copy(tmp_path / "other.sqlite", home / "runs.sqlite")
    assert (scores().lanes["loose"].tool_call_turns, len(listed("no_call"))) == (0, SIZE)


def test_a_reference_stays_out_of_the_stored_report(bench):
    bench("--name", "other", script=silent)
    assert bench("--name", "r", "--reference", "other")["lanes"]["strict"]["trigger_similarity"] == 0
    assert scores().lanes["strict"].trigger_similarity == 26 / 27
    assert_current()


def test_a_sweeps_row_is_audited_only_when_it_is_shown_alone(bench, home, audits):
    bench("--name", "r")
    with open_store() as store:
        run = store.get_bench("r")
        setup = run.setup.to_json() | SweepRow("s", "profile", {}).to_json()
        store.database.rows("UPDATE runs SET setup = ?", (dumps(setup),))
        cache.clear()
        audits.clear()
        row = stored_runs.sweep_reports(store, [run])[0].scores
        assert (row.advice["tool"].audited_as, audits) == (None, [])
        assert scores().advice["tool"].audited_as
        assert stored_runs.sweep_reports(store, [run])[0].scores == row


def test_an_engine_that_was_installed_or_upgraded_since_is_asked(bench, tmp_path, monkeypatch, reads):
    asked = []

    class Xgrammar(grammar.KnownRules):
        def __init__(self, engine):
            asked.append(engine.xgrammar)

        def start(self):
            pass

    bench("--name", "r")
    reads.clear()
    monkeypatch.setenv("STRICTUI_ENGINE", fake_python(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"))
    metadata = tmp_path / "packages" / "xgrammar-0.dist-info" / "METADATA"
    metadata.parent.mkdir(parents=True)

    # It does not import, so the known rules answer, and their answer is not kept as the engine's.
    metadata.write_text("Name: xgrammar\nVersion: 0.2.8\n")
    assert scores().advice["tool"].audited_as
    monkeypatch.setattr(grammar, "EngineGrammar", Xgrammar)
    monkeypatch.setattr(derived, "EngineGrammar", Xgrammar)
    assert scores() == scores()
    metadata.write_text("Name: xgrammar\nVersion: 0.2.9\n")
    assert scores() == scores()
    assert (asked, reads) == (["0.2.8", "0.2.9"], [])


def test_a_strictui_whose_rules_have_changed(bench, tmp_path):
    bench("--name", "r")
    package = shutil.copytree(cache.PACKAGE, tmp_path / "copy" / "strictui")
    rule = package / "checks" / "turn" / "judged_lane.py"
    # The copy is taken to be older than each process, so that only its text can tell one from the other.
    program = "import psutil; psutil.Process.create_time = lambda _: 1e12; from strictui.cli.main import main; main()"

    def accuracy():
        command = [sys.executable, "-c", program, "runs", "show", "r", "--json"]
        printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(package.parent)})
        return json.loads(printed)["lanes"]["loose"]["task_accuracy"]

    assert accuracy() == 1
    rule.write_text(rule.read_text() + "\nJudgedLane.is_right = False\n")
    assert accuracy() == 0


def test_a_process_whose_code_changed_after_it_began_shares_nothing(tmp_path, monkeypatch):
    (tmp_path / "rule.py").write_text("")
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    assert cache.code_hash.__wrapped__() != cache.code_hash.__wrapped__()


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-20], lambda data: b"\xff" + data, lambda data: data.replace(b"14", b"15")],
    ids=["empty", "cut", "not text", "altered"],
)
def test_a_damaged_cache_costs_only_time(bench, damage):
    bench("--name", "r")
    for path in cache.cache_dir().iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert_current()


def test_a_cache_that_cannot_be_written_lasts_as_long_as_the_process(bench, home, reads):
    home.mkdir()
    (home / "cache").write_text("A file stands where the folder should.")
    bench("--name", "r")
    reads.clear()
    assert (scores().effects["strict"].harmed, listed("no_call"), reads) == ([7], [7], [])
    assert scores() == counted()


def test_the_cache_is_private_and_goes_with_its_store(bench, cli, home):
    bench("--name", "r")
    paths = [cache.cache_dir(), *cache.cache_dir().iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600, 0o600, 0o600]
    (home / "runs.sqlite").unlink()
    cli("runs", "list")
    assert not cache.cache_dir().exists()
