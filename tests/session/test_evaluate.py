import pytest

from strictui.api.chat import new_case
from strictui.api.metrics import read_counters
from strictui.model.tools import Tool
from strictui.session.asking import ask_lanes
from strictui.session.meters import Sampler
from strictui.session.proof import prove
from tests.fakes.server import METRICS, Reply, is_strict, mask_meter
from tests.helpers import GARAGE, example, obj

MARKED = new_case(GARAGE, [Tool("set_thermostat", None, {}, strict=True)])
ODD, APPLE = [("save_word", {"word": "zqxvorp"})], [("save_word", {"word": "apple"})]
PADDED = [("save_word", {"word": "  zqxvorp"})]  # as the qwen3_coder parser really gave it


def token(text, *, masked):
    return {"token": text, "top_logprobs": [{"logprob": -0.1}, {"logprob": -9999 if masked else -8}]}


async def test_with_the_probe_lanes_differ_only_in_level(server, attached):
    results = await ask_lanes(await attached(), MARKED, ["loose", "envelope", "strict", "as_is"])
    sent = [result.attempts[0].request for result in results]
    assert [each.get("vllm_xargs", {}).get("strictui_level") for each in sent] == ["off", "function", "parameter", None]
    assert [each["tools"][0]["function"].get("strict") for each in sent] == [None, None, None, True]
    assert [result.same_prompt for result in results] == [True, True, True, False]
    assert (results[0].mask.steps, results[0].masked, results[2].masked) == (0, False, True)


async def test_without_the_probe_strict_marks_each_tool(server, attached):
    server.probe = False
    loose, strict, envelope = await ask_lanes(
        await attached(), example(GARAGE), ["loose", "strict", "envelope"], xray=True
    )
    assert [is_strict(each.attempts[0].request) for each in (loose, strict)] == [False, True]
    assert (strict.outcome, strict.mask, strict.masked, strict.same_prompt) == ("valid", None, None, False)
    assert "may be masked" in loose.caveats[0] and "no probe" in strict.xray.unavailable and "probe" in envelope.error


async def test_a_probe_that_does_not_answer_is_not_called_missing(server, attached):
    probed = await attached()
    server.probe = False
    (strict,) = await ask_lanes(probed, example(GARAGE), ["strict"], xray=True)
    assert (strict.outcome, strict.xray.unavailable) == ("valid", "the probe did not answer")


async def test_a_grammar_failure_names_the_tool_and_the_field(server, attached):
    server.script = lambda body: Reply(status=400, text="Invalid structural tag specification.")
    tools = [
        Tool("a", None, {}),
        Tool("big", None, obj(size={"type": "integer", "maximum": 2**64 - 1})),
        Tool("c", None, {}),
    ]
    (result,) = await ask_lanes(await attached(), new_case("x", tools), ["strict"])
    assert "Tool big is uncompilable: maximum of size" in result.error


@pytest.mark.parametrize(
    ("parser", "words"),
    [
        ("qwen3_coder", "Tool t is uncompilable: pattern of handle"),  # a look-ahead compiles in JSON only
        ("hermes", "No single tool was found at fault"),
        ("kimi_k3", "tested as JSON, and not as the kimi_k3 parser"),
    ],
)
async def test_a_grammar_failure_is_blamed_in_the_servers_call_format(server, attached, parser, words):
    server.tool_parser = parser
    server.script = lambda body: Reply(status=400, text="Invalid structural tag specification.")
    tool = Tool("t", None, obj(handle={"type": "string", "pattern": "^(?!_)[a-z_]+$"}))
    (result,) = await ask_lanes(await attached(), new_case("x", [tool]), ["strict"])
    assert words in result.error


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (Reply(APPLE), "not_enforced"),
        (Reply(ODD), "unverified"),  # a model that would have obeyed anyway
        (Reply(ODD, logprobs=[token("save_word", masked=False), token("zqxvorp", masked=False)]), "unverified"),
        (Reply(ODD, logprobs=[token("save_word", masked=True), token("zqxvorp", masked=False)]), "envelope_only"),
        (Reply(APPLE, logprobs=[token("save_word", masked=True)]), "envelope_only"),
        (Reply(ODD, logprobs=[token("zq", masked=False), token("xvorp", masked=True)]), "enforced"),
        (Reply(PADDED, logprobs=[token("  ", masked=True), token("zqxvorp", masked=True)]), "enforced"),
        (Reply(PADDED, logprobs=[token("  ", masked=True), token("zqxvorp", masked=False)]), "envelope_only"),
        (Reply(text="No."), "unverified"),
        (Reply(status=500), "unverified"),
    ],
)
async def test_the_proof_of_strictness(server, attached, reply, verdict):
    server.probe, server.script = False, lambda body: reply
    assert (await prove(await attached())).strict == verdict


async def test_a_loose_control_proves_it_where_logprobs_cannot(server, attached):
    server.script = lambda body: Reply(APPLE if "vllm_xargs" in body else ODD)
    assert (await prove(await attached())).strict == "enforced"


async def test_a_server_at_level_auto_still_has_its_strict_lane(server, attached):
    server.probe = False
    server.script = lambda body: (
        Reply(ODD, logprobs=[token("zqxvorp", masked=True)]) if is_strict(body) else Reply(APPLE)
    )
    assert (await prove(await attached())).summary == "strict not enforced, but on in the strict lane"


def test_a_real_metrics_page_is_read():
    counters = read_counters(METRICS)
    assert (counters.tokens, counters.waiting, counters.first_tokens) == (985, 0, 32)
    assert read_counters("vllm:num_requests_running{ garbage\nvllm:kv_cache_usage_perc NaN").kv_cache is None


async def test_samples_turn_counters_into_rates(server, attached):
    sampler = Sampler((await attached()).client, has_probe=True)
    first = await sampler.sample()
    assert first.tokens_per_second is None and first.mask_share == 3 / 400 and round(first.first_token_ms) == 2542
    server.mask = mask_meter(total_ms=None)
    second = await sampler.sample()
    assert (second.tokens_per_second, second.mask_share) == (0, None)
    server.stop()
    assert (await sampler.sample()).lost
