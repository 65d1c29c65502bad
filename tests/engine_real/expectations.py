import json
import urllib.request


def codes(lane, *wanted):
    return [(each["code"], each["path"]) for each in lane["findings"] if each["code"] in wanted]


def probe(served, route):
    with urllib.request.urlopen(f"{served['url']}/v1/strictui/{route}") as response:
        return json.load(response)


def check_garage(ask, served):
    loose, strict = ask(served, "Make the garage", "--xray")
    assert (loose["outcome"], strict["outcome"]) == ("invalid", "valid")
    assert loose["usage"]["prompt_tokens"] == strict["usage"]["prompt_tokens"] and strict["same_prompt"]
    assert (loose["mask"]["steps"], loose["masked"]) == (0, False)
    assert strict["mask"]["steps"] == strict["usage"]["completion_tokens"] == len(strict["xray"]["tokens"])
    assert all(strict["mask"][f"{stage}_ms"] > 0 for stage in ("compile", "fill", "accept", "apply"))
    assert codes(strict, "forced") == [("forced", "/room"), ("forced", "/degrees")]
    meters = probe(served, "meters")
    assert (
        meters["mask"]["unavailable"] == {}
        and meters["mask"]["token_us_p99"] > 0
        and meters["machine"]["host"]["ram_used"]
    )
