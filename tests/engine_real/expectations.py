import asyncio
import json
import urllib.request

import pytest

from strictui.api.http import Client
from strictui.selfcheck import Expected, check_server
from strictui.session.server import attach
from tests.release.golden import assert_as_released, shape_of


def codes(lane, *wanted):
    return [(each["code"], each["path"]) for each in lane["findings"] if each["code"] in wanted]


def probe(served, route):
    with urllib.request.urlopen(f"{served['url']}/v1/strictui/{route}") as response:
        return json.load(response)


def check_cache_size(cli, profile, tokens):
    """The fit's cache, against the tokens that a CPU engine says its own holds."""
    fit = cli("profiles", "fit", profile, "--json").json
    requests = fit["reserved_cache_gb"] / fit["kv_cache_gb"]
    assert tokens == pytest.approx(requests * fit["context"], abs=128)  # the cache is cut to whole blocks


def self_check(served):
    """The self-check's findings that are not "ok", by name."""

    async def run():
        client = Client(served["url"])
        try:
            return await check_server(await attach(client), Expected(on_gpu=False, level="parameter", speculates=False))
        finally:
            await client.close()

    checks = asyncio.run(run())
    print(*checks, sep="\n")
    return {check.name: check.state for check in checks if check.state != "ok"}


def check_garage(ask, served):
    loose, strict = ask(served, "Make the garage", "--xray")
    assert (loose["outcome"], strict["outcome"]) == ("invalid", "valid")
    assert loose["usage"]["prompt_tokens"] == strict["usage"]["prompt_tokens"] and strict["same_prompt"]
    assert (loose["mask"]["steps"], loose["masked"]) == (0, False)
    assert strict["mask"]["steps"] == strict["usage"]["completion_tokens"] == len(strict["xray"]["tokens"])
    assert strict["mask"]["tokens"] == strict["usage"]["completion_tokens"]
    assert all(strict["mask"][f"{stage}_ms"] > 0 for stage in ("compile", "fill", "accept", "apply"))
    assert codes(strict, "forced") == [("forced", "/room"), ("forced", "/degrees")]
    meters = probe(served, "meters")
    assert (
        meters["mask"]["unavailable"] == {}
        and meters["mask"]["token_us_p99"] > 0
        and meters["machine"]["host"]["ram_used"]
    )
    check_released_shapes(served, strict["attempts"][0]["id"])


def check_refund(ask, served):
    """Strict bends the amount. Typed keeps it, with the same prompt, and the call is refused."""
    typed, strict = ask(served, "Refund order ORD", "--lanes", "typed,strict", "--xray")
    assert [lane["calls"][0]["decoded"]["amount"] for lane in (typed, strict)] == [750, 75]
    assert (typed["outcome"], typed["levels"]) == ("invalid", {"refund_order": "typed"})
    assert codes(typed, "schema", "forced", "double_encoded") == [("schema", "/amount")]
    assert typed["usage"]["prompt_tokens"] == strict["usage"]["prompt_tokens"] and typed["same_prompt"]
    assert typed["mask"]["steps"] == typed["usage"]["completion_tokens"] == len(typed["xray"]["tokens"])
    assert typed["mask"]["total_ms"] > 0


def check_decline(ask, served):
    """The guard holds back the amount that strict would bend, and says why."""
    (guarded,) = ask(served, "Refund order ORD", "--lanes", "guarded", "--xray")
    assert (guarded["outcome"], guarded["calls"], guarded["guard"]["action"]) == ("no_call", [], "declined")
    assert "because amount is 750 and the most that it allows is 500" in guarded["text"]
    assert json.loads(guarded["attempts"][0]["calls"][0]["arguments"])["amount"] == 750
    assert guarded["same_prompt"] and guarded["masked"] and guarded["requests"] == 1


def check_released_shapes(served, masked_reply):
    status = probe(served, "status") | {"flags": {}}  # which flags are set depends on the release of vLLM
    meters = probe(served, "meters")
    del meters["mask"]["compile"]["cached"]  # it is null until a grammar is compiled twice
    request = probe(served, f"requests/{masked_reply}")
    assert_as_released("probe-shapes", shape_of({"status": status, "meters": meters, "request": request}))
