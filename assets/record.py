"""Makes the README's screenshot and recording from the app itself, on a real engine.

`make assets` launches a profile that fits. `make assets SERVER=http://127.0.0.1:8000` uses a running one.
"""

import asyncio
import re
import sys
from pathlib import Path

from strictui.model.target import Consent, Target
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening

HERE = Path(__file__).parent
SIZE = (112, 30)
FRAME_SECONDS = 1.0  # while a turn streams; the recording plays them at twice that speed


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


async def record(url: str | None) -> None:
    app, frames = StrictuiApp(Opening(Target(url=url, consent=Consent(install=True)))), []
    async with app.run_test(size=SIZE) as pilot:
        playground = app.screen

        async def press(*keys: str, hold: float) -> None:
            await pilot.press(*keys)
            await pilot.pause(FRAME_SECONDS)
            while playground.busy:
                frames.append((picture(app), FRAME_SECONDS / 2))
                await pilot.pause(FRAME_SECONDS)
            frames.append((picture(app), hold))

        while app.session.state != "ready" or app.session.proving:
            if app.session.state == "failed":
                sys.exit(f"The engine did not start: {app.session.failure or app.session.problem}")
            await pilot.pause(1)
        await press("ctrl+n", hold=5)
        (HERE / "screenshot.svg").write_text(frames[-1][0])
        await press("ctrl+r", "2", hold=3)
        await press("right", hold=3)
        await press("escape", "ctrl+f", hold=5)
    (HERE / "recording.svg").write_text(animation(frames))


asyncio.run(record(next(iter(sys.argv[1:]), None)))
