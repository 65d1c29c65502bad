import csv
import io
import itertools
import json
import resource
import sqlite3
import subprocess
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from strictui.api.cases import read_cases
from strictui.engine.profiles.profile import Profile
from strictui.runs.bench import bfcl
from strictui.runs.bench.scores import Paired, wilson
from strictui.runs.bench.suite import open_suite
from strictui.runs.bench.sweep import Sweep, combinations
from strictui.runs.setup import Plan
from strictui.runs.store.runs import open_store
from strictui.util.paths import EXAMPLES, SUITE
from tests.fakes.server import Reply, is_strict, prompt_of
from tests.helpers import DATA, NASTY, STRICTUI, case_for, obj, settings, start, wait_until, write_lines

SCHEMA = obj(n={"type": "integer", "maximum": 500})


def suite(count, name="suite.jsonl", **meta):
    cases = [
        case_for(SCHEMA, f"n is {n}").with_settings(
            settings(expected=[{"name": "tool", "arguments": {"n": n}}], **meta)
        )
        for n in range(count)
    ]
    return write_lines(Path(name), [case.to_json() for case in cases])


def number(body):
    return int(prompt_of(body).split()[-1])


def faithful(body):
    """Loose double-encodes the odd ones."""
    text = json.dumps({"n": number(body)})
    return Reply([("tool", json.dumps(text) if number(body) % 2 and not is_strict(body) else text)])


@pytest.fixture
def bench(cli, server):
    server.script = faithful
    return lambda source, *options: cli("bench", source, "--url", server.url, "--json", *options)


def stored_results(name):
    with open_store() as store:
        run = store.find(name)
        return [(each.position, lane) for each in store.cases(run) for lane in each.results] if run else []


def test_shape_and_meaning_are_scored_apart(bench, cli, server):
    report = bench(suite(24), "--name", "r", "--concurrency", 1).json
    loose, strict = report["lanes"].values()
    assert (loose["schema_accuracy"], loose["task_accuracy"], loose["valid_and_right"], loose["changed_turns"]) == (
        0.5,
        1,
        0.5,
        None,
    )
    assert (strict["valid_turns"], strict["changed_turns"], strict["trigger_similarity"]) == (24, 0, 1)
    assert loose["failures"] == {"double_encoded": 12} and strict["against_first"]["shape"]["p"] == 2 / 2**12
    assert strict["tools"]["tool"]["valid_turns"] == 24
    assert [is_strict(body) for body in server.asked[:4]] == [False, True, True, False]
    assert {"revision": "abc", "xgrammar": "0.2.9", "gpus": ["NVIDIA GeForce RTX 4090"]}.items() <= report[
        "setup"
    ].items()
    shown = cli("runs", "show", "r", "--json").json
    assert shown["advice"] == report["advice"] and shown["lanes"]["loose"]["usage"] == loose["usage"]


def test_k2vv_lets_through_what_we_do_not(bench, server):
    replies = [
        Reply([("tool", '{"n": NaN}')]),
        Reply([("tool", '{"n": 1, "n": 1}')]),
        Reply([("tool", '{"n')], finish="length"),
        Reply([("tool", "{}")]),
    ]
    server.script = lambda body: replies[number(body)]
    scores = bench(suite(4), "--lanes", "loose").json["lanes"]["loose"]
    assert (scores["schema_accuracy"], scores["k2vv_schema_accuracy"], scores["k2vv_differs"]) == (0, 2 / 3, [1, 2, 3])


def test_intervals_and_the_paired_test_match_published_values():
    assert wilson(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)
    assert Paired(100, 0, 12, 3).p_value == pytest.approx(0.03516, abs=1e-5)


@pytest.mark.parametrize(
    ("script", "options", "status"),
    [
        (faithful, [], 0),
        (faithful, ["--gate-lane", "loose"], 1),
        (lambda body: Reply(status=500) if number(body) == 1 else faithful(body), [], 1),
        (lambda body: Reply(text="Hello"), [], 1),
        (faithful, ["--gate-lane", "retry"], 2),
    ],
)
def test_a_gate_passes_neither_on_errors_nor_on_nothing(bench, server, script, options, status):
    server.script = script
    assert bench(suite(4), "--min-schema-accuracy", 0.9, *options).status == status


def test_passing_failures_are_retried_a_bounded_number_of_times(bench, server):
    seen = Counter()

    def flaky(body):
        seen[number(body)] += 1
        failing = {0: 429 if seen[0] < 3 else None, 1: 503, 2: 400}[number(body)]
        return Reply(status=failing) if failing else faithful(body)

    server.script = flaky
    scores = bench(suite(3), "--lanes", "strict").json["lanes"]["strict"]
    assert seen == {0: 3, 1: 3, 2: 1} and (scores["errors"], scores["tool_call_turns"], scores["schema_accuracy"]) == (
        2,
        1,
        1,
    )


def test_a_bad_line_is_named_before_any_request(bench, server):
    with suite(3).open("a") as file:
        file.write('{"messages": [\n')
    done = bench("suite.jsonl")
    assert done.status == 2 and "line 4" in done.err and not server.seen


def test_a_killed_run_resumes_without_repeating_and_refuses_a_changed_suite(bench, server):
    server.script = lambda body: Reply(then="stall") if number(body) == 5 and not is_strict(body) else faithful(body)
    with start("bench", suite(10), "--url", server.url, "--name", "r", "--concurrency", 1) as process:
        wait_until(lambda: len(server.asked) == 12)
        assert "Another strictui is running r" in bench("suite.jsonl", "--resume", "r").err
        process.kill()
    assert len(stored_results("r")) == 11
    server.script, server.requests = faithful, []
    assert "has changed" in bench(suite(11, "other.jsonl"), "--resume", "r").err
    server.models = ["other"]
    assert "began with model tiny" in bench("suite.jsonl", "--resume", "r").err
    server.models = ["tiny"]
    assert bench("suite.jsonl", "--resume", "r").json["lanes"]["strict"]["cases"] == 10
    assert len(server.asked) == 9 and len(stored_results("r")) == 20


def test_a_full_disk_stops_the_run_cleanly_and_it_resumes(bench, server):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    command = [*STRICTUI, "bench", suite(60), "--url", server.url, "--name", "r"]
    done = subprocess.run(command, preexec_fn=small_disk, capture_output=True, text=True)
    assert done.returncode == 2 and "disk is full" in done.stderr and "--resume r" in done.stderr
    assert 0 < len(stored_results("r")) < 120
    assert bench("suite.jsonl", "--resume", "r").json["state"] == "done"


def test_two_instances_share_one_store(server):
    server.script, path = faithful, suite(40)
    processes = [start("bench", path, "--url", server.url, "--json") for _ in range(2)]
    names = {json.loads(process.communicate()[0])["run"] for process in processes}
    assert [len(stored_results(name)) for name in names] == [80, 80]


def test_a_damaged_or_newer_store_is_refused_and_left_untouched(cli, home):
    home.mkdir()
    (home / "runs.sqlite").write_bytes(damaged := b"not a database" * 100)
    done = cli("runs", "list")
    assert done.status == 2 and "damaged" in done.err and (home / "runs.sqlite").read_bytes() == damaged
    (home / "runs.sqlite").unlink()
    sqlite3.connect(home / "runs.sqlite").execute("PRAGMA user_version = 99").connection.close()
    assert "Upgrade strictui" in cli("runs", "list").err


def test_a_version_1_store_opens_whole(cli, home):
    home.mkdir()
    with sqlite3.connect(home / "runs.sqlite") as connection:
        connection.executescript((DATA / "store-v1.sql").read_text())
    connection.close()
    report = cli("runs", "show", "old", "--json").json
    assert [lane["valid_turns"] for lane in report["lanes"].values()] == [0, 1]
    assert "garage" in json.loads(cli("runs", "export", "old", "--lane", "loose").out)["attempts"][0]["raw"]


def test_a_comparison_shows_the_set_up_and_the_flips(bench, cli, server):
    bench(suite(4), "--name", "a")
    server.models, server.script = ["other"], lambda body: Reply(text="No") if number(body) == 2 else faithful(body)
    assert (
        bench("suite.jsonl", "--name", "b", "--reference", "a:strict").json["lanes"]["strict"]["trigger_similarity"]
        == 6 / 7
    )
    comparison = cli("runs", "compare", "a", "b", "--json").json
    assert comparison["setup"] == {"model": ["tiny", "other"]}
    assert {(flip["case"], flip["before"], flip["after"]) for flip in comparison["flips"]} == {(3, "right", "no call")}
    assert "Cases that flipped" in cli("runs", "compare", "a", "b").out


def test_model_text_stays_text_in_every_export(bench, cli, server):
    server.script = lambda body: Reply([("<b>|", '{"note": "tea \ud83c"}')], text="=cmd() ![x](http://h) " + NASTY)
    bench(suite(1), "--name", "r")
    out = {
        form: cli("runs", "export", "r", "--lane", "strict", "--format", form).out
        for form in ("k2vv", "jsonl", "csv", "md", "html")
    }
    assert all("\x1b" not in text for text in [*out.values(), cli("runs", "show", "r", "--case", 1).out])
    assert (
        all("<script" not in out[form] and "<b>" not in out[form] for form in ("md", "html"))
        and "![x]" not in out["md"]
    )
    assert next(csv.DictReader(io.StringIO(out["csv"])))["text"].startswith("'=cmd")
    assert json.loads(out["jsonl"])["text"].endswith(NASTY) and "<svg" in out["html"]
    assert {"data_index": 1, "status": "success", "tool_calls_valid": False}.items() <= json.loads(out["k2vv"]).items()


def test_the_answer_for_each_tool_of_the_examples(cli, server):
    tools = cli("bench", EXAMPLES, "--url", server.url, "--json").json["advice"]
    assert {each["level"] for each in tools.values() if each["outcomes"]} == {"guarded"}
    assert all(tools[name]["outcomes"]["strict"]["changed"] for name in ("refund_order", "scale_deployment"))
    assert not tools["edit_file"]["outcomes"]["strict"]["changed"]
    assert 18 in tools["get_pod_logs"]["outcomes"]["strict"]["changed"]
    assert tools["get_pod_logs"]["fixes"] and "uniqueItems" in tools["pick_seats"]["gaps"][0]


@pytest.mark.parametrize(
    ("parser", "audited_as", "fixes", "gap"),
    [
        ("qwen3_coder", "Qwen's XML calls", ["move maxLength of s out of the grammar"], None),
        ("gemma4", "schemas alone", [], "not_enforced: the gemma4 parser has no structural tag"),
    ],
)
def test_the_advice_audits_for_the_parser_that_the_run_had(cli, bench, server, parser, audited_as, fixes, gap):
    server.tool_parser = parser
    server.script = lambda body: Reply([("tool", {"s": "a", "n": "a"})])
    schema = obj("n", s={"type": "string", "maxLength": 60}, n={"type": "integer"})
    advice = bench(write_lines(Path("s.jsonl"), [case_for(schema, "a").to_json()]), "--name", "r").json["advice"][
        "tool"
    ]
    assert advice["audited_as"].startswith(audited_as) and advice["fixes"] == fixes
    assert [each[: len(gap)] for each in advice["gaps"]] == ([gap] if gap else [])
    assert audited_as in cli("runs", "show", "r").out


@pytest.mark.parametrize(("distinct", "basis"), [(19, None), (20, "traffic")])
def test_only_distinct_turns_count(bench, distinct, basis):
    path = suite(distinct)
    path.write_text(path.read_text() * 2)
    assert bench(path, "--lanes", "loose,guarded,strict").json["advice"]["tool"]["basis"] == basis


def test_a_recording_is_replayed_greedily_and_noise_is_no_change(bench, cli, server):
    answers = itertools.count(1)
    server.script = lambda body: Reply([("tool", {"n": next(answers)})])
    path = write_lines(
        Path("r.jsonl"),
        [
            case_for(SCHEMA, "any of 1, 2, 3, 4, 5, 6 or 7", temperature=1)
            .with_settings(settings(recorded="x"))
            .to_json()
        ],
    )
    report = bench(path).json
    assert Counter(map(is_strict, server.asked)) == {False: 5, True: 2}  # each lane differed, and so was asked twice
    assert {body["temperature"] for body in server.asked} == {0}
    assert list(report["lanes"]) == ["loose", "typed", "guarded", "strict"]
    assert report["effects"]["strict"]["unknown_because"] == {"noise": 1}
    assert report["noise"] == {"cases": 1, "differing": [1]} and report["advice"]["tool"]["basis"] is None
    assert "Loose differed from itself in 1 of 1 turn" in cli("runs", "show", report["run"]).out


def test_fixed_schemas_can_be_replayed(bench, server):
    Path("fixed.json").write_text(json.dumps({"name": "tool", "parameters": obj(n={})}))
    bench(suite(1), "--tools", "fixed.json")
    assert {json.dumps(body["tools"][0]["function"]["parameters"]) for body in server.asked} == {json.dumps(obj(n={}))}


def test_the_shipped_suites_labels_fit_its_schemas():
    cases = list(read_cases(SUITE))
    assert len({case.prompt for case in cases}) >= 100 and len({case.written_settings["kind"] for case in cases}) == 9
    assert all(
        case.tools[call.name].validator.is_valid(call.arguments) for case in cases for call in case.settings.expected
    )


def test_bfcl_files_become_cases(tmp_path):
    parameters = {
        "type": "dict",
        "properties": {"type": {"type": "tuple", "items": {"type": "float"}}, "x": {"type": "any"}},
    }
    question = {
        "id": "m_0",
        "question": [[{"role": "user", "content": "Hi"}]],
        "function": [{"name": "a.b", "parameters": parameters}],
    }
    (tmp_path / "possible_answer").mkdir()
    write_lines(tmp_path / "BFCL_v4_multiple.json", [question])
    write_lines(
        tmp_path / "possible_answer" / "BFCL_v4_multiple.json",
        [{"id": "m_0", "ground_truth": [{"a.b": {"x": [1, ""]}}]}],
    )
    (case,) = bfcl.convert(tmp_path, "multiple")
    assert case.tools["a_b"].schema["properties"] == {"type": {"type": "array", "items": {"type": "number"}}, "x": {}}
    assert case.written_settings["expected"] == [{"name": "a_b", "allowed": {"x": [1, ""]}}]


def test_a_bfcl_case_that_nothing_can_satisfy_is_reported(bench, tmp_path):
    functions = [{"name": "tool", "parameters": obj(n={"type": kind, "enum": ["a"]})} for kind in ("string", "array")]
    questions = [
        {"id": "x", "question": [[{"role": "user", "content": "1"}]], "function": [each]} for each in functions
    ]
    write_lines(tmp_path / "BFCL_v4_live_relevance.json", questions)
    path = write_lines(Path("s.jsonl"), [case.to_json() for case in bfcl.convert(tmp_path, "live_relevance")])
    assert bench(path).json["unsatisfiable_cases"] == [2]


def test_a_sweep_launches_once_for_each_combination_and_goes_on_past_a_failure(cli, fake_engine, tmp_path):
    parsers = [word for name in ("hermes", "nonesuch", "granite4") for word in ("--vary", f"tool-call-parser={name}")]
    command = [
        "sweep",
        EXAMPLES,
        "--limit",
        2,
        "--profile",
        "granite-350m",
        *parsers,
        "--concurrency",
        1,
        "--concurrency",
        2,
        "--json",
    ]
    assert len(cli(*command, "--dry-run").json["launches"]) == 3 and not (tmp_path / "launches").exists()
    done = cli(*command, "--name", "s", "--min-schema-accuracy", 0.9)
    rows = [
        (r["setup"].get("strict") or r["setup"]["cause"], r["lanes"]["strict"]["schema_accuracy"])
        for r in done.json["runs"]
    ]
    assert (
        rows[::2] == rows[1::2] == [("enforced", 1), ("unknown_parser", None), ("not_enforced", 0.5)]
        and done.status == 1
    )
    assert len(cli(*command, "--resume", "s").json["runs"]) == 6
    assert len((tmp_path / "launches").read_text().split()) == 2 and "unknown_parser" in cli("runs", "show", "s").out


def test_each_turn_is_right_refused_silently_wrong_or_made_no_call(bench, server):
    replies = [
        Reply([("tool", {"n": 0})]),
        Reply([("tool", json.dumps('{"n": 1}'))]),  # the right value, which an agent still cannot use
        Reply([("tool", {"n": 501})]),
        Reply([("tool", {"n": 50})]),
        Reply(text="No."),
    ]
    server.script = lambda body: replies[number(body)]
    counted = ("right", "refused", "silently_wrong")
    labelled = bench(suite(5), "--lanes", "typed").json["lanes"]["typed"]
    assert [labelled[name] for name in counted] == [labelled["tools"]["tool"][name] for name in counted] == [1, 2, 1]
    bare = write_lines(Path("bare.jsonl"), [case.without_settings().to_json() for case in read_cases(suite(5))])
    unlabelled = bench(bare, "--lanes", "typed").json["lanes"]["typed"]
    assert [unlabelled[name] for name in counted] == [None, 2, None]


async def test_the_rows_of_one_launch_share_no_prefix_cache(server, attached):
    @asynccontextmanager
    async def launch(profile):
        yield await attached()

    with open_store() as store:
        launches = combinations([Profile("p", "tiny")], [], [1, 2])
        await Sweep(store, "s", open_suite("builtin"), Plan(limit=2), launches).finish(launch)
    salts = [body["cache_salt"] for body in server.asked]
    assert len(salts) == 8 and len(set(salts[:4])) == len(set(salts[4:])) == 1 and salts[0] != salts[4]
