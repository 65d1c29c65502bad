import asyncio

from textual import events
from textual.geometry import Offset
from textual.keys import _character_to_key

from tests.helpers import until


def place_of(user, text):
    """Where a text first stands on the screen."""
    for y, line in enumerate(user.text.splitlines()):
        if text in line:
            return Offset(line.index(text), y)
    raise AssertionError(f"{text!r} is not on this screen:\n{user.text}")


CHANGED = "⚠ valid, but changed"


def verdict_of(user, lane):
    """A lane's verdict in a comparison's heading, where it stands beside the lane's name or under it."""
    lines = user.text.splitlines()
    y = next(y for y, line in enumerate(lines) if line.rstrip("▁▂▃▄▅▆▇ ").endswith("  schema"))
    x = lines[y].index(f"  {lane} ") + 2
    row = lines[y][x + len(lane) :] if lines[y + 1].lstrip().startswith("─") else lines[y + 1][x:]
    verdict = row.strip().split("  ")[0]
    return f"{verdict} {lines[y + 2][x:].split()[0]}" if verdict.endswith(" but") else verdict


class Driver:
    """Uses the app as a person would: by keys, and by what the screen shows."""

    def __init__(self, pilot, patience=30):
        self.patience = patience
        self.pilot, self.app, self.toasts = pilot, pilot.app, []
        add = self.app._notifications.add
        self.app._notifications.add = lambda toast: (self.toasts.append(toast), add(toast))

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def playground(self):
        return self.app.get_screen_stack("playground")[0]

    async def ready(self):
        session = self.app.session
        await until(
            lambda: session.state == "ready" and not session.proving and self.playground.conversation.toolbox.tools,
            self.patience,
        )

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.pilot.pause()

    def burst(self, *keys):
        """Keys that arrive together, as over a slow link."""
        for key in keys:
            self.app.post_message(events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None))

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def sees(self, *texts):
        def are_shown():
            shown = self.text
            return all(text in shown for text in texts)

        try:
            await until(are_shown, self.patience)
        except TimeoutError:
            raise AssertionError(f"{texts} are not all on this screen:\n{self.text}") from None
        await self.pilot.pause()

    async def told(self, text):
        await until(lambda: any(text in toast.message for toast in self.toasts), self.patience)
        self.app.clear_notifications()

    async def answer(self, title, text):
        await self.sees(title)
        await self.press("end", "ctrl+u")
        await self.paste(str(text))
        await self.press("enter")

    async def finishes(self, *keys):
        """Presses keys that play a turn, and waits for its end."""
        before = self.playground.shown
        await self.press(*keys)
        await until(lambda: self.playground.shown is not before and not self.playground.busy, self.patience)
        await asyncio.sleep(0.05)
        await self.pilot.pause()

    async def more(self, title):
        """Runs an action from the More menu."""
        await self.press("full_stop")
        await self.sees("More")
        await self.pilot.click(offset=place_of(self, f"│ {title}  ") + Offset(2, 0))
        await self.pilot.pause()

    async def tab(self, name):
        await self.pilot.click(offset=place_of(self, f" {name} "))
        await self.pilot.pause()

    async def send(self, prompt):
        await self.paste(prompt)
        await self.finishes("enter")
