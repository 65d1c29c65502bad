"""Changes one tool's level on the running server, by editing the policy's file that it follows."""

import asyncio
import os
from functools import partial
from pathlib import Path
from typing import Literal

from textual.dom import DOMNode

from strictui.engine.profiles.policy_file import load_policy
from strictui.model.calls import CountedTool
from strictui.playground.draft_policy import write_policy
from strictui.probe.policy import TOOL_LEVELS, ToolLevel
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.ui.tasks import tell
from strictui.ui.widgets.dialogs import Choose, Confirm, ask_to_open
from strictui.util.errors import InputError
from strictui.util.text import one_line

Choice = ToolLevel | Literal["no rule"]
_MEANINGS: dict[ToolLevel, str] = {
    "guarded": "Only valid calls are released, with the user's values.",
    "envelope": "The mask holds only the tool's name. Calls can be invalid.",
    "typed": "The mask holds keys and types. Calls can be invalid.",
    "strict": "The mask holds the whole schema, and can change a value.",
}
_ASK_FOR_FILE = (
    "This server was not launched here, and takes no policy over the network. Give the path of the policy's file that "
    "it follows. For an export, that is the one in its folder."
)


class LevelChanger:
    """It remembers where an attached server's policy is, once the user has said."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._files: dict[str, Path] = {}  # by the path that an attached server reports

    async def choose(self, node: DOMNode, tool: CountedTool) -> None:
        server = self._session.ready_server()
        levels = [level for level in TOOL_LEVELS if not server.level_obstacle(level)]
        if not levels:
            raise InputError(f"No tool can be given a level, because {server.policy_obstacle}.")
        options: list[tuple[str, Choice]] = [(f"{level:<10}{_MEANINGS[level]}", level) for level in levels]
        if server.rules.own_rule(tool.name):
            otherwise = server.rules.without_rule(tool.name).level_for(tool.name) or "the server's own level"
            options.append((f"{'no rule':<10}It gets {otherwise}.", "no rule"))
        start = levels.index(tool.policy_level) if tool.policy_level in levels else 0
        question = Choose(f"The level of {one_line(tool.name)}", options, "Every client gets it at once.", start)
        if choice := await node.app.push_screen_wait(question):
            await self.give(node, tool, choice)

    async def give(self, node: DOMNode, tool: CountedTool, choice: Choice) -> None:
        server = self._session.ready_server()
        if choice != "no rule" and (obstacle := server.level_obstacle(choice)):
            raise InputError(f"{tool.name} cannot be {choice}, because {obstacle}.")
        if choice == "guarded" and tool.counts.guard_obstacle:
            warning = f"The guard would refuse every request like this tool's last one. {tool.counts.guard_obstacle}"
            if not await node.app.push_screen_wait(Confirm(f"Guard {one_line(tool.name)}?", warning, "Guard")):
                return
        path = await self._policy_file(node, server)
        if path is None:
            return
        before = await asyncio.to_thread(load_policy, path)
        after = before.without_rule(tool.name) if choice == "no rule" else before.with_levels({tool.name: choice})
        is_in_force = await write_policy(path, after, server)
        self._session.changed.publish()
        if not is_in_force:
            self._files.clear()
            raise InputError(f"{path} was changed, but the server does not report that policy. F12 shows its state.")
        launch = self._session.launch
        where = "until this server stops" if launch and launch.policy_is_private else f"in {path}"
        now = "has no rule" if choice == "no rule" else f"is {choice}"
        tell(node, f"{tool.name} {now} for every client, {where}.")

    async def _policy_file(self, node: DOMNode, server: Server) -> Path | None:
        launch = self._session.launch
        if launch and launch.policy_file:
            return launch.policy_file
        reported = server.probe.policy_file if server.probe else None
        if reported is None:
            raise InputError("This server follows no policy's file. Start it with `strictui serve`, or export it.")
        if reported not in self._files:
            await server.refresh_policy()
            suggested = reported if os.path.isfile(reported) else ""  # it may be a path on another machine
            question = ask_to_open("The server's policy", _ASK_FOR_FILE, partial(_same_policy, server), suggested)
            if path := await node.app.push_screen_wait(question):
                self._files[reported] = path
        return self._files.get(reported)


def _same_policy(server: Server, path: Path) -> Path:
    """Refuses a file that cannot be the one that a server follows, before anything is written to it."""
    if load_policy(path) != server.rules:
        raise InputError(f"{path} has other rules than the server reports. Give the file that it follows.")
    return path
