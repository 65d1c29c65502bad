"""Wires the screens together."""

from __future__ import annotations

import asyncio
import gc
import signal
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from strictui.ui.control import ServerControl
from strictui.ui.grammar import SharedGrammar
from strictui.ui.link import ServerLink
from strictui.ui.opening import Opening
from strictui.ui.playground.screen import PlaygroundScreen
from strictui.ui.preferences import Preferences
from strictui.ui.tasks import background, tell
from strictui.ui.widgets.bars import PLACES, actions_of

if TYPE_CHECKING:
    from strictui.engine.profile import Profile
    from strictui.runtime.conversation import Exchange


def _on_first_use(module: str, name: str) -> Callable[[], Screen[Any]]:
    return lambda: getattr(import_module(f"strictui.ui.{module}"), name)()


class StrictuiApp(App[None]):
    TITLE = "strictui"
    CSS_PATH = "app.tcss"
    MODES = {
        "playground": PlaygroundScreen,
        "models": _on_first_use("models.screen", "ModelsScreen"),
        "traffic": _on_first_use("traffic", "TrafficScreen"),
        "runs": _on_first_use("runs.screen", "RunsScreen"),
        "log": _on_first_use("log_screen", "LogScreen"),
    }
    DEFAULT_MODE = "playground"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (18, "-short"), (30, "-tall")]
    BINDINGS = [
        *(Binding(key, f"switch_mode('{name.lower()}')", name, False, tooltip=f"Go to {name}") for key, name in PLACES),
        Binding("ctrl+q,ctrl+c", "quit", "Quit", False, tooltip="Quit, and stop a server that was launched here"),
    ]

    def __init__(self, opening: Opening) -> None:
        super().__init__()
        self.opening = opening
        self.preferences = Preferences()
        self.link = ServerLink(self)
        self.control = ServerControl(self, self.link, opening.target, self.preferences)
        self.grammar = SharedGrammar()
        self.animation_level = "none"
        if (theme := self.preferences.get("theme")) in self.available_themes:
            self.theme = str(theme)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda theme: self.preferences.remember("theme", theme.name))
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    def on_ready(self) -> None:
        if not gc.isenabled():  # the command line paused it for the first frame
            gc.freeze()  # what the imports made stays for good, and need not be searched at each collection
            gc.enable()
        self.stylesheet.read(Path(__file__).with_name("screens.tcss"))
        self._playground.after_first_frame()

    @property
    def _playground(self) -> PlaygroundScreen:
        screen = self.get_screen_stack("playground")[0]
        assert isinstance(screen, PlaygroundScreen)
        return screen

    @background
    async def connect(self) -> None:
        """The playground calls this after the first frame."""
        if self.preferences.problem:
            tell(self, self.preferences.problem, "warning")
        await self.control.open()

    @background
    async def launch(self, profile: Profile) -> None:
        if await self.control.start(profile):
            await self.switch_mode("playground")

    @background
    async def stop_server(self) -> None:
        await self.control.stop()

    @background
    async def open_in_playground(self, exchange: Exchange) -> None:
        await self.switch_mode("playground")
        self._playground.open_exchange(exchange)

    @background
    async def replay(self, recording: Path) -> None:
        from strictui.ui.runs.screen import RunsScreen

        await self.switch_mode("runs")
        if isinstance(self.screen, RunsScreen):
            self.screen.replay(recording)

    async def action_quit(self) -> None:
        await self.control.stop()
        self.exit()

    async def on_unmount(self) -> None:
        await self.control.stop()
        self.grammar.close()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for binding, node, _ in actions_of(screen):
            if screen.active_bindings.get(binding.key):
                yield SystemCommand(
                    binding.description, binding.tooltip, partial(self.run_action, binding.action, node)
                )
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)
