"""Wires the screens together."""

from __future__ import annotations

import asyncio
import gc
import signal
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual.app import App, SystemCommand
from textual.screen import Screen

from strictui.ui import sizes
from strictui.ui.colours import AlwaysStyled, rich_theme
from strictui.ui.control import ServerControl
from strictui.ui.grammar import SharedGrammar
from strictui.ui.keys import PLACES, action, offers
from strictui.ui.link import ServerLink
from strictui.ui.opening import Opening
from strictui.ui.playground.screen import PlaygroundScreen
from strictui.ui.preferences import Preferences
from strictui.ui.tasks import background, tell
from strictui.util.text import printable

if TYPE_CHECKING:
    from strictui.engine.profile import Profile
    from strictui.session.conversation import Turn


_QUIT = "Quit, and stop a server that was launched here"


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
    HORIZONTAL_BREAKPOINTS = sizes.WIDTH_CLASSES
    VERTICAL_BREAKPOINTS = sizes.HEIGHT_CLASSES
    BINDINGS = [
        *(action(key, f"switch_mode('{name.lower()}')", name, f"Go to {name}", show=False) for key, name in PLACES),
        action(
            "ctrl+p",
            "command_palette",
            "Commands",
            "Search these actions, and change the theme",
            show=False,
            priority=True,
        ),
        # ^q works in a dialog too; ^c does not, since it copies selected text first.
        action("ctrl+q", "quit", "Quit", _QUIT, show=False, priority=True),
        action("ctrl+c", "quit", "Quit", _QUIT, show=False),
    ]

    def __init__(self, opening: Opening) -> None:
        super().__init__()
        self.opening = opening
        self.preferences = Preferences()
        self.link = ServerLink(self)
        self.control = ServerControl(self, self.link, opening.target, self.preferences)
        self.grammar = SharedGrammar()
        self.animation_level = "none"
        if self.no_color:
            self._filters.insert(0, AlwaysStyled())
        if (theme := self.preferences.get("theme")) in self.available_themes:
            self.theme = str(theme)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._theme_changed())
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    def on_ready(self) -> None:
        if not gc.isenabled():  # the command line paused it for the first frame
            gc.freeze()  # what the imports made stays for good, and need not be searched at each collection
            gc.enable()
        self.stylesheet.read(Path(__file__).with_name("screens.tcss"))
        self._share_colours()
        self._playground.after_first_frame()

    def _theme_changed(self) -> None:
        self.preferences.remember("theme", self.theme)
        self._share_colours()

    def _share_colours(self) -> None:
        self.console.push_theme(rich_theme(self.get_css_variables()))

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
    async def open_in_playground(self, turn: Turn) -> None:
        await self._go_to("playground")
        self._playground.open_turn(turn)

    @background
    async def replay(self, recording: Path) -> None:
        from strictui.ui.runs.screen import RunsScreen

        await self._go_to("runs")
        if isinstance(self.screen, RunsScreen):
            self.screen.replay(recording)

    async def _go_to(self, place: str) -> None:
        """To the place itself, past any sheet that was left open over it."""
        await self.switch_mode(place)
        while len(self.screen_stack) > 1:
            await self.screen.dismiss()

    async def action_quit(self) -> None:
        await self.control.stop()
        self.exit()

    async def on_unmount(self) -> None:
        await self.control.stop()
        self.grammar.close()

    def _fatal_error(self) -> None:
        """Textual's own report prints each frame's variables, which may hold a key."""
        self.panic(Text(printable(traceback.format_exc())))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for offer in offers(screen):
            if offer.applies and offer.binding.action != "command_palette":
                run = partial(self.run_action, offer.binding.action, offer.owner)
                yield SystemCommand(offer.binding.description, offer.binding.tooltip, run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)
