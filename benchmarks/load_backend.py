"""Usage: load_backend SECONDS_A_TOKEN COST. A prompt is the length of its reply. Strict loses COST of its speed."""

import asyncio
import logging
import sys

from benchmarks.backend import serve
from tests.fakes.server import Reply, ScriptedServer, is_strict, prompt_of


def slowed_server(seconds, cost):
    def script(body):
        delay = seconds / (1 - cost) if is_strict(body) else seconds
        return Reply([("tool", {"text": "abc " * (int(prompt_of(body)) - 4)})], delay=delay)

    return ScriptedServer(script, keep=False)


if __name__ == "__main__":
    logging.getLogger("aiohttp.server").disabled = True  # it would report each request that a spell cancels
    asyncio.run(serve(slowed_server(float(sys.argv[1]), float(sys.argv[2]))))
