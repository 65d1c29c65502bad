"""Makes the README's screenshot and recording from the app itself, on a real engine that it launches."""

import asyncio
import re
import sys
from pathlib import Path

import aiohttp

from strictui.model.target import Consent, Target
from strictui.session.server import Server
from strictui.ui.app import StrictuiApp
from strictui.ui.messages import DemoRequested
from strictui.ui.opening import Opening

PROFILE = "granite-350m"
HERE = Path(__file__).parent
SIZE = (120, 38)
FRAME_SECONDS = 1.0  # while a turn streams; the recording plays them at twice that speed
IDLE_SECONDS = 20
WARM_UP = "What is the weather in Oslo?"
JOB = {
    "type": "object",
    "properties": {"job_id": {"type": "string", "pattern": r"^JOB-\d{4}$"}},
    "required": ["job_id"],
}
WEATHER = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
AGENT_TOOLS = {"cancel_job": JOB, "get_weather": WEATHER}
AGENT_POLICY = "default: guarded\ntools: {cancel_job: envelope}\n"
AGENT_PROMPTS = [WARM_UP, *(f"Cancel job {number}." for number in (8804, 1207, 5531, 9020))]


def picture(app: StrictuiApp) -> str:
    """Without the web font that Rich links to, so that the file needs nothing else."""
    return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(simplify=True), flags=re.DOTALL)


def animation(frames: list[tuple[str, float]]) -> str:
    total, start, parts = sum(seconds for _, seconds in frames), 0.0, []
    for svg, seconds in frames:
        times = f"0;{start / total:.4f};{min(1, (start + seconds) / total):.4f}"
        switch = f'<animate attributeName="display" values="none;inline;none" keyTimes="{times}" dur="{total}s"'
        parts.append(f'<g display="none">{switch} calcMode="discrete" repeatCount="indefinite"/>{svg}</g>')
        start += seconds
    box = re.search(r'viewBox="[^"]+"', frames[0][0])
    assert box
    return f'<svg xmlns="http://www.w3.org/2000/svg" {box[0]}>{"".join(parts)}</svg>\n'


async def agent_works(server: Server) -> None:
    """Sends some requests straight to the server, as any client would."""
    tools = [{"type": "function", "function": {"name": name, "parameters": each}} for name, each in AGENT_TOOLS.items()]
    fields = {"model": server.model, "tools": tools, "temperature": 0, "max_tokens": 60}
    async with aiohttp.ClientSession(server.client.url, raise_for_status=True) as agent:
        bodies = [fields | {"messages": [{"role": "user", "content": prompt}]} for prompt in AGENT_PROMPTS]
        for response in await asyncio.gather(*(agent.post("/v1/chat/completions", json=body) for body in bodies)):
            await response.read()


async def record() -> None:
    app = StrictuiApp(Opening(Target(profile=PROFILE, consent=Consent(install=True))))
    frames = []
    async with app.run_test(size=SIZE) as pilot:
        playground = app.screen

        def is_streaming() -> bool:
            return playground.busy or "x" in app.screen.active_bindings  # the demo offers Stop only then

        async def press(*keys: str, hold: float = 0) -> None:
            await pilot.press(*keys)
            await pilot.pause(FRAME_SECONDS)
            while is_streaming():
                frames.append((picture(app), FRAME_SECONDS / 2))
                await pilot.pause(FRAME_SECONDS)
            if hold:
                await pilot.pause(FRAME_SECONDS)  # the meters show that the work has ended
                frames.append((picture(app), hold))

        while app.session.state != "ready" or app.session.proving:
            if app.session.state == "failed":
                sys.exit(f"The engine did not start: {app.session.failure or app.session.problem}")
            await pilot.pause(1)
        await pilot.press(*WARM_UP, "enter")  # so that the charts have a past, and a turn stands folded above
        await pilot.pause(FRAME_SECONDS)
        while is_streaming():
            await pilot.pause(FRAME_SECONDS)
        await pilot.pause(IDLE_SECONDS)
        await press("enter", hold=5)
        (HERE / "screenshot.svg").write_text(frames[-1][0])
        await press("escape", "down", hold=3)
        await press("f", hold=5)
        await press("m", hold=3)
        await press("m")
        app.post_message(DemoRequested([playground.conversation.turns[-1].case], None))
        await press(hold=3)
        for _ in range(5):  # as far as the guard's answer
            await press("pagedown", hold=3)
        await press("escape")
        app.session.launch.policy_file.write_text(AGENT_POLICY)
        await agent_works(app.session.server)
        await pilot.pause(IDLE_SECONDS / 4)
        await press("f4", hold=5)
        await press("f", hold=2)
        await agent_works(app.session.server)
        await pilot.pause(IDLE_SECONDS / 4)
        await press(hold=5)
    (HERE / "recording.svg").write_text(animation(frames))


asyncio.run(record())
