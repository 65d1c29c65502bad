"""The playground's tool file: the one to start with, and its changes on disk."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from strictui.session.toolbox import Toolbox
from strictui.ui.tasks import background, tell
from strictui.ui.widgets.dialogs import Confirm
from strictui.util.errors import InputError
from strictui.util.text import count

if TYPE_CHECKING:
    from strictui.ui.playground.screen import PlaygroundScreen

CHECK_SECONDS = 1


async def open_and_follow(screen: PlaygroundScreen) -> None:
    conversation = screen.conversation
    conversation.use_tools(await asyncio.to_thread(_first_toolbox, screen))
    screen.refresh_state()
    screen.set_interval(CHECK_SECONDS, lambda: _reload(screen) if conversation.own_toolbox.changed_on_disk() else None)


def _first_toolbox(screen: PlaygroundScreen) -> Toolbox:
    """The one that was named, or else the last one used, or else the examples."""
    opening, preferences = screen.strictui.opening, screen.strictui.preferences
    if opening.tools:
        path = opening.tools_path.absolute() if opening.tools_path else None
        preferences.remember("tools", str(path) if path and path.is_file() else None)
        return Toolbox(path.stem if path else opening.tools_name, opening.tools, path)
    try:
        last = preferences.get("tools")
        return Toolbox.open(Path(last)) if last else Toolbox.examples()
    except InputError as error:
        tell(screen, f"The last tool file did not open, so the examples are in use. {error}", "warning")
        return Toolbox.examples()


@background
async def _reload(screen: PlaygroundScreen) -> None:
    from strictui.ui.playground.tools import ToolsSheet

    toolbox = screen.conversation.own_toolbox
    message = f"{toolbox.path} changed on disk, and the tools have edits that are not saved."
    if toolbox.edited and not await screen.app.push_screen_wait(Confirm("Reload the tools?", message, "Reload")):
        return
    await asyncio.to_thread(toolbox.reload)
    tell(screen, f"Reloaded {count(len(toolbox.tools), 'tool')} from {toolbox.path}.")
    screen.refresh_state()
    for sheet in screen.app.get_screen_stack("playground"):
        if isinstance(sheet, ToolsSheet):
            sheet.fill()
