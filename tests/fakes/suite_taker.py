"""A model that knows the shipped suite's answers, and gives them well or badly."""

import json

from strictui.util.paths import SUITE
from tests.fakes.server import Reply, is_proof, prompt_of, recorded

CASES = {prompt_of(case): case["strictui"] for case in map(json.loads, SUITE.read_text().splitlines())}


def is_loose(body):
    return body.get("vllm_xargs", {}).get("strictui_level") == "off"


def taker(*, loose=Reply, silent_on=()):
    """`loose` makes the loose lane's reply of the right calls. It makes no call in the kinds `silent_on`."""

    def script(body):
        case = None if is_proof(body) else CASES.get(prompt_of(body))
        if case is None:
            return recorded(body)
        calls = [(call["name"], call["arguments"]) for call in case["expected"]]
        if not calls or case["kind"] in silent_on:
            return Reply(text="I cannot.")
        return loose(calls) if is_loose(body) else Reply(calls)

    return script


def encoded(calls):
    return Reply([(name, json.dumps(json.dumps(arguments))) for name, arguments in calls])


def in_text(markup):
    """`markup` has {name} where the tool's name goes."""
    return lambda calls: Reply(text=markup.replace("{name}", calls[0][0]))
