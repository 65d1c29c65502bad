"""The pinned CPU build, on vLLM's V1 runner. One server serves the whole file."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import openai
import pytest

from strictui.api.cases import read_cases
from strictui.api.http import Client
from strictui.engine.hardware import resident_memory
from strictui.engine.profiles.policy_file import load_policy
from strictui.model.machine import GB
from strictui.model.target import Target
from strictui.model.tools import tools_text
from strictui.report.words import value_verdict
from strictui.session.asking import ask_lanes
from strictui.session.server import attach
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening
from strictui.util.paths import EXAMPLES
from tests.engine_real.clients import install_clients, visit_tap
from tests.engine_real.engines import ENGINES, serving
from tests.engine_real.expectations import check_garage, check_refund, codes, probe, self_check
from tests.engine_real.mcp_git import check_trial_of_mcp_server_git, tasks_finished_by_an_agent
from tests.helpers import DATA, GARAGE, example, found, obj, read_tools, start, write_lines
from tests.ui.driver import Driver


@pytest.fixture(scope="module")
def served(cpu_python):
    with serving(cpu_python) as ready:
        yield ready


def test_it_is_enforced(served):
    assert (served["strict"], served["vllm"]) == ("enforced", "0.32.0")
    assert len(probe(served, "status")["revision"]) == 40


def test_what_its_launch_took_is_kept(cli, served, cpu_python, monkeypatch):
    monkeypatch.setenv("STRICTUI_HOME", str(ENGINES))
    monkeypatch.setenv("STRICTUI_ENGINE", str(cpu_python))
    fit = cli("profiles", "fit", "granite-350m", "--json").json
    assert fit["basis"] == "measured" and None not in fit["measured"].values()
    assert fit["need_gb"] == pytest.approx(resident_memory(served["pid"]) / GB, rel=0.1)


def test_the_garage(ask, served):
    check_garage(ask, served)


def test_typed_keeps_the_refunds_amount(ask, served):
    check_refund(ask, served)


def test_typed_keeps_a_key_that_comes_late_and_the_quotes_in_a_title(ask, served):
    (logs,) = ask(served, "Last 20", "--lanes", "typed")
    (issue,) = ask(served, "Create an issue", "--lanes", "typed")
    assert (logs["outcome"], issue["outcome"]) == ("valid", "valid")
    assert logs["calls"][0]["decoded"]["namespace"] == "staging"
    assert issue["calls"][0]["decoded"]["title"].startswith('Crash on "Save as"')


def test_a_trial_of_a_real_mcp_server(cli, served):
    check_trial_of_mcp_server_git(cli, served)


def test_an_agent_finishes_as_many_tasks_under_a_trials_policy_as_under_strict(cli, served, capfd):
    report, finished = tasks_finished_by_an_agent(cli, served)
    with capfd.disabled():
        print(f"\n{report['answer']} Tasks finished:", {way: len(tasks) for way, tasks in finished.items()})
    assert len(finished["policy"]) >= len(finished["strict"]) > 0


def test_the_self_check_passes_all_but_the_gpu(served):
    assert self_check(served) == {"readings": "unknown"}


async def test_xray_stays_right_in_a_batch(served):
    wanted = {
        "Refund order ORD": [("forced", "/amount")],
        "Last 20": [("dropped_key", "/namespace")],
        "Refund order 482913": [("steered", "/order_id")],
        "Set the office": [],
    }
    client = Client(served["url"])
    server = await attach(client)
    turns = await asyncio.gather(*(ask_lanes(server, example(each), ["loose", "strict"], xray=True) for each in wanted))
    await client.close()
    assert [[each for each in found(strict.findings) if each[0] != "ungrounded"] for _, strict in turns] == list(
        wanted.values()
    )
    assert value_verdict(turns[-1][1]) == "nothing forced"


def test_the_other_lanes(ask, served):
    lanes = {
        each["lane"]: each
        for each in ask(
            served, "What's the weather", "--lanes", "envelope,as_is,closed,nullable,draft,repair,retry,program"
        )
    }
    assert codes(lanes["envelope"], "double_encoded") and lanes["envelope"]["masked"]
    assert {lanes[name]["outcome"] for name in ("as_is", "closed", "nullable", "repair")} == {"valid"}
    assert lanes["draft"]["requests"] == 2 and lanes["retry"]["requests"] > 1 and lanes["program"]["masked"] is False


def test_load_times_a_masked_lane_and_sees_only_its_own_requests(cli, served):
    suite = write_lines(Path("garage.jsonl"), [example(GARAGE).request])
    options = "--lanes strict --concurrency 2 --seconds 0.05 --rounds 1 --max-tokens 8 --json"
    run = cli("load", suite, "--url", served["url"], *options.split()).json
    (point,), (warm_up,) = run["points"], run["warm_up"]
    assert (point["requests"], point["errors"], point["tokens_per_reply"]) == (2, 0, 8)
    assert (point["other_requests"], point["queued"], point["client_limited"]) == (0, False, False)
    assert warm_up["masked"] and warm_up["compile_ms"] is not None and point["tokens_per_s"] > 0


def test_a_tool_that_spoils_the_grammar_is_named(cli, served, cpu_python, monkeypatch):
    monkeypatch.setenv("STRICTUI_ENGINE", cpu_python)
    Path("t.json").write_text(
        json.dumps([{"name": "fine"}, {"name": "big", "parameters": obj(n={"type": "integer", "maximum": 2**64 - 1})}])
    )
    done = cli("ask", "Hi", "--tools", "t.json", "--url", served["url"], "--lanes", "strict")
    assert done.status == 3 and "Tool big is uncompilable: maximum of n" in done.err


async def test_a_three_turn_conversation_in_the_app(served):
    opening = Opening(Target(url=served["url"]), list(example(GARAGE).tools.values()))
    async with StrictuiApp(opening).run_test() as pilot:
        user = Driver(pilot, patience=300)
        await user.ready()
        await user.send("Set the office to 21 degrees.")
        await user.press("escape", "g")
        await user.paste('{"status": "set"}')
        await user.finishes("enter")
        await user.send("Now the kitchen to 18.")
        await user.sees("strict enforced", "/token", "↳ Tool")
        assert len(user.playground.shown.case.messages) == 5
        assert user.playground.shown.result("strict").calls[0].decoded == {"room": "kitchen", "degrees": 18}


def converse(url):
    client, case = openai.OpenAI(base_url=f"{url}/v1", api_key="none"), example("Set the office")
    settings = {
        "model": client.models.list().data[0].id,
        "tools": case.request["tools"],
        "temperature": 0,
        "max_tokens": 60,
    }
    first = client.chat.completions.create(messages=case.request["messages"], **settings).choices[0].message
    history = [
        *case.request["messages"],
        first,
        {"role": "tool", "tool_call_id": first.tool_calls[0].id, "content": "done"},
    ]
    chunks = client.chat.completions.create(messages=history, stream=True, **settings)
    return first.tool_calls[0].function, "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


def test_the_openai_client_gets_through_the_tap_what_it_gets_directly(served):
    with start("tap", "--url", served["url"], "--port", 0, "--record", "r.jsonl", "--json") as tap:
        try:
            through = converse(json.loads(tap.stdout.readline())["url"])
        finally:
            tap.terminate()
    assert through == converse(served["url"]) and through[1]
    assert len(Path("r.jsonl").read_text().splitlines()) == 2


CLIENT_STREAMS = {"openai-agents": True, "pydantic-ai": False, "LangChain": True, "anthropic SDK": True}


@pytest.fixture(scope="module")
def visits(served, tmp_path_factory):
    """A finished future for each client. They run at once, since the engine answers a batch sooner."""
    python = install_clients()
    with ThreadPoolExecutor(len(CLIENT_STREAMS)) as pool:
        return {
            client: pool.submit(visit_tap, python, served, tmp_path_factory.mktemp("client"), client, stream)
            for client, stream in CLIENT_STREAMS.items()
        }


@pytest.fixture(params=CLIENT_STREAMS)
def visit(visits, request):
    return visits[request.param].result()


def test_a_real_client_gets_through_the_tap_what_it_gets_directly(visit, served):
    assert visit.tapped["calls"] == visit.direct["calls"] == [{"room": "office"}]
    assert visit.tapped["text"] == visit.direct["text"] and "21" in visit.direct["text"]
    assert (visit.direct["addresses"], visit.tapped["addresses"]) == ([served["url"]], [visit.tap_url])


def test_the_server_counts_each_real_clients_call_and_none_of_the_replays(visits, served):
    visited = [visit.result() for visit in visits.values()]
    calls = probe(served, "calls")
    counted = [call for call in calls["recent"] if call["tool"] == "get_temperature"]
    assert sorted(call["api"] for call in counted) == sorted(visit.setting.api for visit in visited * 2)
    assert {(call["level"], call["outcome"]) for call in counted} == {("strict", "valid")}
    assert calls["uncounted_replies"] == 0 and "office" not in json.dumps(calls)


def test_the_tap_judges_a_real_client_and_records_it_in_its_own_api(visit):
    assert "Judged 2 requests, 1 valid, 1 no call." in visit.tap_said
    assert [case.api for case in read_cases(visit.recording)] == [visit.setting.api] * 2


def test_a_real_clients_recording_replays_to_a_verdict(visit):
    assert (visit.report["state"], visit.report["warnings"]) == ("done", [])
    assert visit.report["advice"]["get_temperature"]["outcomes"]["guarded"]["unchecked"] == [1]
    for lane in ("typed", "guarded", "strict"):
        effects = visit.report["effects"][lane]
        assert sorted(effects["same"] + effects["helped"] + effects["harmed"]) == [1, 2]
    assert len(visit.results) == 8
    for result in visit.results:
        assert result["error"] is None and result["same_prompt"]
        assert result["masked"] is (result["lane"] != "loose")
        if result["masked"]:
            assert result["mask"]["total_ms"] > 0
            assert len(result["xray"]["tokens"]) == result["usage"]["completion_tokens"] > 0
    # Under the mask, as the client was, the replay says what the client was told: its history reached the model.
    call, answer = (result for result in visit.results if result["lane"] == "strict")
    assert ([each["decoded"] for each in call["calls"]], answer["text"]) == (
        visit.tapped["calls"],
        visit.tapped["text"],
    )


def test_the_answer_for_an_agents_requests(cli, served):
    Path("agent.jsonl").write_text("\n".join(EXAMPLES.read_text().splitlines()[10:]))
    tools = cli("bench", "agent.jsonl", "--url", served["url"], "--xray", "--json").json["advice"]
    changed = {name for name, tool in tools.items() if tool["outcomes"] and tool["outcomes"]["strict"]["changed"]}
    assert {"refund_order", "get_pod_logs"} <= changed and "edit_file" not in changed


def requests_answered(served):
    with urlopen(f"{served['url']}/metrics") as page:
        lines = page.read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("vllm:request_success_total"))


def test_a_trial_finds_stricts_harm_to_the_refund_and_the_issue(cli, served):
    tools = [tool for tool in read_tools(DATA / "agent-tools.json") if tool.name in ("refund_order", "create_issue")]
    Path("tools.json").write_text(tools_text(tools))
    options = ("--concurrency", 24, "--max-harm", 0, "--policy-out", "policy.yaml", "--json")
    answered = requests_answered(served)
    done = cli("trial", "--tools", "tools.json", "--url", served["url"], *options)
    lanes = done.json["lanes"]
    assert requests_answered(served) - answered == sum(
        lanes[name]["requests"] for name in ("loose", "guarded", "strict")
    )
    refund, issue = (done.json["advice"][name] for name in ("refund_order", "create_issue"))
    assert done.status == 1 and not done.json["warnings"]
    assert refund["lanes"]["strict"]["worst"]["text"].startswith("amount 750 → ")
    assert (refund["level"], refund["basis"]) == ("guarded", "trial")
    assert refund["outcomes"]["strict"]["wrong_by_mask"] and not refund["outcomes"]["guarded"]["wrong_by_mask"]
    assert refund["outcomes"]["typed"]["refused"] == refund["outcomes"]["guarded"]["declined"]
    assert set(issue["lanes"]["strict"]["harmed"]) - set(issue["lanes"]["typed"]["harmed"])
    assert load_policy(Path("policy.yaml")).tools == {"refund_order": "guarded", "create_issue": "guarded"}


def test_extraction_is_masked_and_its_evidence_is_in_the_text(cli, served):
    text = "Please reserve 8 H100 for 48 hours in Frankfurt."
    done = cli(
        "extract",
        write_lines(Path("t.jsonl"), [{"id": "a", "text": text}]),
        "--schema",
        "builtin",
        "--url",
        served["url"],
        "--json",
    )
    (record,) = done.json["records"]
    placed = [field for each in record["candidates"] for field in each["fields"].values() if field["start"] is not None]
    assert record["state"] != "failed" and not done.json["constraint_ignored"]
    assert placed and all(
        text[field["start"] : field["end"]].lower() == field["quote"].strip().lower() for field in placed
    )
