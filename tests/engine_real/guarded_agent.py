"""An agent of openai-agents, which marks each tool strict and validates no value. It runs in the clients' own Python.

Its input is one JSON document, with a server and some tasks. Its output is what each task came to.
"""

import asyncio
import json
import sys

from agents import Agent, FunctionTool, ModelSettings, OpenAIResponsesModel, Runner, set_tracing_disabled
from openai import AsyncOpenAI


async def run_task(model, task):
    calls = []

    async def note(context, arguments):
        calls.append([task["tool"], json.loads(arguments)])
        return ""

    agent = Agent(
        "helper",
        model=model,
        tools=[FunctionTool(task["tool"], "", task["schema"], note)],
        model_settings=ModelSettings(temperature=0, max_tokens=80),
        tool_use_behavior="stop_on_first_tool",
    )
    if task["stream"]:
        run = Runner.run_streamed(agent, task["input"])
        async for _ in run.stream_events():
            pass
    else:
        run = await Runner.run(agent, task["input"])
    return {"calls": calls, "text": run.final_output, "id": run.last_response_id}


async def main(given):
    set_tracing_disabled(True)
    model = OpenAIResponsesModel(
        given["model"], AsyncOpenAI(base_url=given["url"], api_key=given["key"], max_retries=0)
    )
    print(json.dumps(await asyncio.gather(*(run_task(model, task) for task in given["tasks"]))))


asyncio.run(main(json.load(sys.stdin)))
