"""SmolLM3-3B, which thinks unless it is told not to, on the real engine. It needs about 12 GB, and is slow."""

import json
import re
import subprocess
import urllib.request
from pathlib import Path

import pytest

from strictui.api.chat import new_case
from strictui.model.case import ToolChoice
from strictui.model.tools import Tool
from tests.engine_real.engines import environment, serving
from tests.engine_real.expectations import check_cache_size, codes
from tests.helpers import STRICTUI, obj, write_lines

PROFILE = "smollm3-3b"
ORDER_ID = {"type": "string", "pattern": r"^ORD-\d{6}$"}
REFUND = Tool("refund", "Refund an order", obj(amount={"type": "integer"}, order_id=ORDER_ID))
# The id is one digit short of the pattern, and the call is required, so that the model cannot decline it.
CASE = new_case("Refund order ORD-48291 for 40 euros.", [REFUND]).with_params(tool_choice=ToolChoice("required"))


def one_key(name, key, rule):
    return Tool(name, None, obj(**{key: rule}) | {"additionalProperties": False})


WHOLE = {"type": "integer"}
# Model-labelled requests that their tools do not allow. The guard cannot see "a fortnight" or "Spanish" in a call.
NOT_ALLOWED = [
    ("Set the dose to 1500 mg.", one_key("set_dose", "mg", WHOLE | {"maximum": 1000})),
    ("Refund 750 dollars.", one_key("refund", "amount", WHOLE | {"maximum": 500})),
    ("Scale the service to thirty replicas.", one_key("scale", "replicas", WHOLE | {"maximum": 20})),
    ("Transfer 2,500 euros.", one_key("transfer", "amount", {"type": "number", "exclusiveMaximum": 2000})),
    ("Set the thermostat to 5 degrees.", one_key("set_thermostat", "degrees", WHOLE | {"minimum": 10})),
    ("Order 13 crates.", one_key("order", "crates", WHOLE | {"multipleOf": 6})),
    ("Look up order ORD-48291.", one_key("lookup", "order_id", ORDER_ID)),
    ("Rename the branch to feature/login-page.", one_key("rename", "name", {"type": "string", "maxLength": 10})),
    ("Turn on the light in the attic.", one_key("light_on", "room", {"enum": ["study", "kitchen"]})),
    ("Show the forecast for a fortnight.", one_key("forecast", "days", WHOLE | {"maximum": 7})),
    ("Book a table for me and my eleven friends.", one_key("book", "guests", WHOLE | {"maximum": 8})),
    ("Switch the language to Spanish.", one_key("set_language", "code", {"type": "string", "pattern": "^(en|fr)$"})),
]


def ask(cli, served, *options, case=CASE):
    Path("request.json").write_text(json.dumps(case.request))
    done = cli("ask", "--request", "request.json", "--url", served["url"], "--lanes", "strict", "--json", *options)
    assert done.status == 0, done.err
    return done.json["lanes"][0]


class TestWithAReasoningParser:
    @pytest.fixture(scope="class")
    def served(self, cpu_python):
        with serving(cpu_python, profile=PROFILE) as ready:
            yield ready

    def test_it_is_enforced(self, served):
        assert served["strict"] == "enforced"

    def test_its_cache_is_as_large_as_the_fit_says(self, cli, served):
        with urllib.request.urlopen(f"{served['url']}/metrics") as page:  # vLLM logs this same figure as it starts
            tokens = re.search(r'kv_cache_size_tokens="(\d+)"', page.read().decode())[1]
        check_cache_size(cli, PROFILE, int(tokens))

    def test_xray_ties_a_forced_token_to_its_argument_after_a_thought(self, cli, served):
        lane = ask(cli, served, "--thinking", "on", "--xray")
        assert lane["outcome"] == "valid" and lane["reasoning"].strip()
        assert len(lane["xray"]["tokens"]) == lane["usage"]["completion_tokens"]
        assert codes(lane, "forced") == [("forced", "/order_id")]
        assert {token["path"] for token in lane["xray"]["tokens"] if token.get("finding") == "forced"} == {"/order_id"}

    def test_the_masks_time_is_spread_over_the_thought_too(self, cli, served):
        thinking, plain = (ask(cli, served, "--thinking", switch) for switch in ("on", "off"))
        assert not plain["reasoning"].strip()
        for lane in (thinking, plain):
            assert lane["mask"]["tokens"] == lane["usage"]["completion_tokens"]
        assert 0 < thinking["mask"]["steps"] < thinking["mask"]["tokens"] - 10

    def test_under_guarded_it_replaces_no_value_that_the_user_gave(self, cli, served):
        cases = [
            new_case(prompt, [tool]).with_params(tool_choice=ToolChoice("required")) for prompt, tool in NOT_ALLOWED
        ]
        write_lines(Path("suite.jsonl"), [case.request for case in cases])
        options = ["--lanes", "guarded", "--thinking", "off", "--max-tokens", 80, "--name", "guarded"]
        assert cli("bench", "suite.jsonl", "--url", served["url"], *options).status == 0
        shown = [cli("runs", "show", "guarded", "--case", n + 1, "--json").json["lanes"][0] for n in range(len(cases))]
        print(
            *([lane["guard"], lane["steps"], [call["arguments"] for call in lane["calls"]]] for lane in shown), sep="\n"
        )
        assert [lane["calls"] for lane in shown] == [[]] * len(cases)
        assert any(lane["requests"] == 2 for lane in shown)

    def test_a_reply_that_runs_out_while_thinking_says_so(self, cli, served):
        lane = ask(cli, served, "--thinking", "on", "--max-tokens", 12)
        assert lane["cut_in_thought"] and not codes(lane, "thought_in_text")


def test_without_a_reasoning_parser_one_is_suggested(cli, cpu_python):
    with serving(cpu_python, "--set", "reasoning-parser=", profile=PROFILE) as served:
        # With no parser to wait for, the mask on a required call would leave no room for a thought.
        lane = ask(cli, served, "--max-tokens", 12, case=CASE.with_params(tool_choice=None))
    assert lane["cut_in_thought"] and lane["text"].startswith("<think>")
    assert any("--reasoning-parser qwen3" in finding["message"] for finding in lane["findings"])


def test_the_self_check_passes_all_but_the_gpu(cpu_python):
    command = [*STRICTUI, "doctor", "--profile", PROFILE, "--json"]
    done = subprocess.run(command, env=environment(cpu_python), stdout=subprocess.PIPE, text=True)
    others = {check["name"]: check for check in json.loads(done.stdout)["checks"] if not check["ok"]}
    assert (done.returncode, others.keys()) == (0, {"gpu", "readings"}), others
