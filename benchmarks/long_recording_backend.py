"""Usage: long_recording_backend. Answers each request with a new sentence and a call, and an X-ray under a mask."""

import asyncio
import json
import re

from benchmarks.backend import serve
from tests.fakes.agent import Agent
from tests.fakes.server import Reply, ScriptedServer, held_levels, is_proof, is_strict, recorded
from tests.fakes.xray import xray

AGENT = Agent(seed=1)


def answer(body):
    if is_proof(body):
        return recorded(body)
    text = AGENT.text(100)
    call = {"name": "read_file", "arguments": {"path": f"{len(body['messages'])}.log"}}
    tokens = re.findall(r"(?s).{1,4}", f"{text}<tool_call>\n{json.dumps(call)}\n</tool_call>")
    is_masked = is_strict(body) or held_levels(body)
    return Reply([(call["name"], call["arguments"])], text, xray=xray(*tokens) if is_masked else None)


if __name__ == "__main__":
    asyncio.run(serve(ScriptedServer(answer, keep=False)))
