import json
import subprocess
import sys
from pathlib import Path

import pytest

from strictui.model.tools import tools_text
from tests.fakes.server import Reply, is_strict, recorded
from tests.helpers import GARAGE, NASTY, example, write_lines

LANE_FIELDS = "lane outcome calls findings text changes error finish_reason requests"
LANE_FIELDS += " duration_ms masked same_prompt xray usage mask"
GOOD = {"name": "set_thermostat", "arguments": '{"room": "office", "degrees": 20}'}


@pytest.fixture(autouse=True)
def tools_file(home):
    Path("tools.json").write_text(tools_text(example(GARAGE).tools.values()))


@pytest.fixture
def ask(cli, server):
    return lambda *options: cli("ask", GARAGE, "--tools", "tools.json", "--url", server.url + "/v1", *options)


def test_ask_gives_each_lane(ask, server):
    done = ask("--json", "--system", "Be brief.", "--tool-choice", "set_thermostat")
    loose, strict = done.json["lanes"]
    assert done.status == 0 and set(LANE_FIELDS.split()) <= loose.keys()
    assert (loose["outcome"], loose["changes"], loose["xray"], strict["outcome"]) == ("invalid", None, None, "valid")
    assert strict["changes"][0] == {
        "kind": "changed",
        "call": 0,
        "path": "/room",
        "before": "garage",
        "after": "office",
    }
    sent = server.asked[0]
    assert (sent["temperature"], sent["messages"][0]["role"], sent["tool_choice"]["function"]["name"]) == (
        0,
        "system",
        "set_thermostat",
    )


def test_ask_prints_its_lanes_even_when_one_failed(ask, server):
    server.script = lambda body: Reply(status=500, text=NASTY) if is_strict(body) else recorded(body)
    done = ask()
    assert (
        done.status == 3
        and "loose: ✗ invalid" in done.out
        and "shelf [/" in done.out
        and "\x1b" not in done.out + done.err
    )


def test_ask_sets_apart_a_value_that_both_lanes_gave(ask, server):
    server.script = lambda body: Reply([("set_thermostat", {"room": "office", "degrees": 35})])
    out = ask().out
    assert out.count("[ungrounded]") == 1 and "= room: as in loose, so that is the model's doing" in out
    assert [lane["models_own"] for lane in ask("--json").json["lanes"]] == [None, [{"call": 0, "path": "/room"}]]


def test_repeats_are_grouped_and_take_their_own_seeds(ask, server):
    assert "strict (3 of 3)" in ask("--repeat", 3, "--seed", 7).out
    assert {body["seed"] for body in server.asked} == {7, 8, 9}


def test_a_whole_request_keeps_its_history(cli, server):
    Path("r.json").write_text(json.dumps(example("Now order").request | {"model": "elsewhere"}, indent=2))
    assert cli("ask", "--request", "r.json", "--url", server.url).status == 0
    assert (server.asked[0]["model"], len(server.asked[0]["messages"])) == ("tiny", 5)


def test_several_models_and_keys(ask, server, monkeypatch):
    server.models, server.key = ["a", "b"], "sk-secret"
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    refused = ask()
    assert refused.status == 3 and "STRICTUI_API_KEY" in refused.err
    monkeypatch.setenv("STRICTUI_API_KEY", "sk-secret")
    assert [ask(*options).status for options in ([], ["--model", "b"])] == [2, 0]


def test_a_server_that_is_not_there(ask, server):
    server.stop()
    done = ask()
    assert done.status == 3 and "Nothing answers" in done.err


def test_pydantic_models_are_tools(cli):
    Path("my_tools.py").write_text(
        "import pydantic\nprint('noise')\nclass Pot(pydantic.BaseModel):\n    size: int\nALL = [Pot]\n"
    )
    write_lines(Path("c.jsonl"), [{"name": "Pot", "arguments": {"size": size}} for size in (1, "x")])
    assert [call["valid"] for call in cli("check", "c.jsonl", "--tools", "my_tools:ALL", "--json").json["calls"]] == [
        True,
        False,
    ]
    assert cli("check", "c.jsonl", "--tools", "my_tools:Nothing").status == 2


def test_check_reads_every_shape_of_call(cli):
    call = {"id": "c", "type": "function", "function": GOOD}
    message = {"role": "assistant", "tool_calls": [call]}
    entries = [
        GOOD,
        GOOD | {"arguments": json.loads(GOOD["arguments"])},
        call,
        message,
        {"choices": [{"message": message}]},
    ]
    Path("array.json").write_text(json.dumps(entries))
    for path in ("array.json", write_lines(Path("c.jsonl"), entries)):
        done = cli("check", path, "--tools", "tools.json", "--json")
        assert (done.status, [call["valid"] for call in done.json["calls"]]) == (0, [True] * 5)


@pytest.mark.parametrize(
    ("entry", "status", "codes"),
    [
        (GOOD | {"prompt": "Set the office to 21."}, 0, ["ungrounded"]),
        ({"name": "set_thermostat"}, 1, ["empty_arguments", "schema", "schema"]),
        ({"choices": [{"message": {"tool_calls": [GOOD]}, "finish_reason": "length"}]}, 1, ["truncated"]),
        ({"role": "assistant", "content": "<tool_call>"}, 1, ["call_in_text"]),
    ],
)
def test_check_finds(cli, entry, status, codes):
    done = cli("check", write_lines(Path("c.jsonl"), [entry]), "--tools", "tools.json", "--json")
    assert (done.status, [finding["code"] for finding in done.json["calls"][0]["findings"]]) == (status, codes)


def test_check_names_a_line_that_is_no_call(cli):
    done = cli("check", write_lines(Path("c.jsonl"), [GOOD, {"tool": 1}]), "--tools", "tools.json")
    assert done.status == 2 and "line 2" in done.err and not done.out


def test_without_a_terminal_the_demo_launches_and_plays_as_text(cli, fake_engine):
    done = cli("demo")
    assert done.status == 0 and "strict repaired 1 and bent 2" in done.out and "granite-350m" in done.err


def test_doctor_checks_this_machine(cli, fake_engine):
    checks = {each["name"]: each for each in cli("doctor", "--json").json["checks"]}
    assert not checks["gpu"]["ok"] and "0.35.0" in checks["engine"]["message"]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        (
            "strictui.cli.main, strictui.cli.opening, strictui.ui.app",
            "aiohttp jsonschema_rs ruamel psutil pynvml prometheus_client sqlite3",
        ),
        ("strictui.cli.ask, strictui.cli.bench, strictui.cli.demo", "textual torch vllm xgrammar"),
    ],
)
def test_nothing_heavy_is_imported_early(modules, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True
    ).split()
    assert not set(unwanted.split()) & set(loaded)
