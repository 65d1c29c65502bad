"""Usage: large_run_backend. Answers the shipped suite as a small model might, with an X-ray of each masked reply."""

import asyncio
import json
import random
import re

from benchmarks.backend import serve
from strictui.api.cases import read_cases
from strictui.util.paths import SUITE
from tests.fakes.server import Reply, ScriptedServer, held_levels, is_proof, is_strict, prompt_of, recorded
from tests.fakes.xray import xray

EXPECTED = {case.prompt: case.settings.expected for case in read_cases(SUITE)}
TICKET = " This is ticket "  # with a number, it makes each copy of a case distinct


def answer(body):
    if is_proof(body):
        return recorded(body)
    prompt, _, ticket = prompt_of(body).rpartition(TICKET)
    expected = EXPECTED[prompt]
    if not isinstance(expected, list) or not expected:
        return Reply(text="I have no tool for that.")
    calls = [(call.name, dict(call.arguments or {})) for call in expected]
    luck = random.Random(ticket).randrange(100)
    if not (is_strict(body) or held_levels(body)):
        if luck < 15:  # loose encodes its arguments twice
            calls = [(name, json.dumps(json.dumps(arguments))) for name, arguments in calls]
        return Reply(calls)

    arguments = calls[0][1]
    if is_strict(body) and 10 <= luck < 18 and arguments:  # strict loses the last key
        arguments.popitem()
    pieces = []
    for name, arguments in calls:
        text = f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"
        pieces += re.findall(r"(?s).{1,4}", text)
    if luck < 18:
        pieces[-4] = (pieces[-4], ', "')
    figures = xray(*pieces)
    for token in figures["tokens"]:  # the probe gives several choices for each
        token["top"] += [{"text": text, "p": 0.0001234, "masked": False, "chosen": False} for text in "abcd"]
    return Reply(calls, xray=figures)


if __name__ == "__main__":
    asyncio.run(serve(ScriptedServer(answer, keep=False)))
