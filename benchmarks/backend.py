"""Usage: backend TOKENS TOKENS_A_SECOND [probe]. Every reply is one call of about that many tokens."""

import asyncio
import sys

from tests.fakes.server import Reply, ScriptedServer, is_proof, recorded


async def serve(server):
    """Prints a scripted server's address, and serves until the process is ended."""
    await server.listen()
    print(server.url, flush=True)
    await asyncio.Event().wait()


def steady_server(tokens, rate):
    reply = Reply([("tool", {"text": "abc " * (tokens - 4)})], delay=1 / rate if rate else 0)
    server = ScriptedServer(
        lambda body: recorded(body) if is_proof(body) else reply, probe="probe" in sys.argv, keep=False
    )
    server.moving = True
    return server


if __name__ == "__main__":
    asyncio.run(serve(steady_server(int(sys.argv[1]), float(sys.argv[2]))))
