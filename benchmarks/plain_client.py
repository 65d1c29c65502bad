"""What one would write without strictui: the openai SDK's stream, and jsonschema. Usage: plain_client SUITE URL."""

import asyncio
import json
import sys
from pathlib import Path

import jsonschema
import openai


async def main(suite, url):
    client, requests = (
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="none"),
        map(json.loads, Path(suite).read_text().splitlines()),
    )

    async def worker():
        for request in requests:
            chunks = await client.chat.completions.create(model="tiny", stream=True, **request)
            calls = [
                call async for chunk in chunks for choice in chunk.choices for call in choice.delta.tool_calls or []
            ]
            arguments = json.loads("".join(call.function.arguments or "" for call in calls))
            jsonschema.validate(arguments, request["tools"][0]["function"]["parameters"])

    await asyncio.gather(*(worker() for _ in range(64)))


asyncio.run(main(*sys.argv[1:]))
