"""The levels that the user chose for some tools: a draft policy on top of the server's, which no other client sees."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from strictui.model.case import Case
from strictui.model.tools import Tool
from strictui.probe.policy import DEFAULT_LEVEL, TOOL_LEVELS, Policy, ToolLevel

if TYPE_CHECKING:  # it brings aiohttp, which the first frame must not wait for
    from strictui.engine.profiles.run_notes import RunNote
    from strictui.session.server import Server

DRAFT_LANE = "as_is"  # the one lane that sends a request's own policy
ServerLevel = ToolLevel | Literal["no mask", "unknown"]
_LEVEL_OF_FLAG: dict[str, ServerLevel] = {"parameter": "strict", "function": "envelope"}
_LEVEL_OF_PROOF: dict[str, ServerLevel] = {"enforced": "strict", "envelope_only": "envelope", "not_enforced": "no mask"}


def draft_obstacle(server: Server) -> str | None:
    """Why a server takes no levels from a request, if it takes none. It follows "because"."""
    if server.locked_lanes:
        return "this server is locked, and lets no request lift its mask"
    return server.policy_obstacle


def server_level(server: Server | None, tool: Tool) -> ServerLevel:
    """The level at which a server holds a tool for a client that asks for nothing."""
    if server is None:
        return "unknown"
    if server.probe and (in_force := server.policy_in_force):
        level = in_force.policy.level_for(tool.name, marked_strict=tool.strict is True)
        if level == "typed" and (server.typed_obstacle or tool.name in in_force.fallbacks):
            return "envelope"
        # The proof's own tool is under the policy too, so only vLLM's flag tells of a tool that the policy leaves.
        return level or _LEVEL_OF_FLAG.get(str(server.probe.flags.get("tool-strict-level")), "unknown")
    strictness = server.proof.strict_lane if tool.strict else server.proof.strict
    return _LEVEL_OF_PROOF.get(strictness, "unknown")


def policy_with(server: Server, levels: dict[str, ToolLevel]) -> Policy:
    """The server's policy, with these tools' levels in place of its own."""
    return server.rules.with_levels(levels)


def request_for(case: Case, server: Server) -> Case:
    """A case as it is sent, with its tools' levels as its own policy."""
    levels = case.settings.tool_levels
    return case.with_policy(policy_with(server, levels)) if levels else case


async def write_policy(path: Path, policy: Policy, server: Server | None, notes: list[RunNote] | None = None) -> bool:
    """Writes a policy's file, and returns whether the server is then seen to apply that policy."""
    from strictui.engine.profiles.policy_file import save_policy

    await asyncio.to_thread(save_policy, path, policy, notes)
    if server is None:
        return False
    await server.refresh_policy()
    return not server.policy_fault and policy == server.rules


@dataclass
class DraftPolicy:
    """The level of each tool that the user gave one. Any other tool has the server's."""

    levels: dict[str, ToolLevel] = field(default_factory=dict)

    def in_use(self, server: Server | None) -> dict[str, ToolLevel]:
        """The levels that this server can be asked for. On one that takes none, they wait for another."""
        return {} if server is None or draft_obstacle(server) else self.levels

    def levels_after(self, name: str) -> tuple[ToolLevel, ...]:
        """The levels that follow a tool's own. After the last comes the server's."""
        return TOOL_LEVELS[TOOL_LEVELS.index(self.levels[name]) + 1 :] if name in self.levels else TOOL_LEVELS

    def applied(self, case: Case, server: Server) -> Case:
        """The case with the levels of its own tools noted in its settings, in place of any from an earlier turn."""
        return case.with_tool_levels({name: level for name, level in self.in_use(server).items() if name in case.tools})

    async def save(self, path: Path, server: Server) -> bool:
        """Writes the server's policy with these levels, and returns whether the server is then seen to apply it.

        If it is, the levels are the server's own, and the draft is emptied. A new policy guards every other tool.
        """
        await server.refresh_policy()  # or an edit that was just made to its file would be undone
        policy = policy_with(server, self.levels)
        if server.rules.is_empty:
            policy = replace(policy, default=DEFAULT_LEVEL)
        if not await write_policy(path, policy, server):
            return False
        self.levels = {}
        return True
