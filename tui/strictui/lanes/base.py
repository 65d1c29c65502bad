"""What every lane is made of: a way to ask the server, at a chosen strict level."""

import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from strictui.api.http import Client
from strictui.model.case import Case
from strictui.model.reply import Turn
from strictui.model.result import LaneResult
from strictui.probe import protocol
from strictui.util.errors import EngineError
from strictui.util.jsondata import Json

Level = Literal["off", "function", "parameter"]


@dataclass
class Requester:
    """One lane's requests for one case."""

    client: Client
    model: str
    has_probe: bool
    sets_level: bool  # whether the probe can choose a request's level; without it, tools are marked strict
    xray: bool = False
    turns: list[Turn] = field(default_factory=list)

    async def ask(self, case: Case, level: Level | None, *, stream: bool = True) -> Turn:
        """With no level, the request goes as it is."""
        request = {"model": self.model, **self._at_level(case, level)}
        turn = Turn(request=request | ({"stream": True, "stream_options": {"include_usage": True}} if stream else {}))
        self.turns.append(turn)
        turn.request_id = (protocol.XRAY_PREFIX if self.xray and level != "off" else "strictui-") + uuid.uuid4().hex
        await self.client.chat(turn)
        if self.has_probe and turn.error is None:
            turn.figures = await probe_figures(self.client, f"chatcmpl-{turn.request_id}")
        return turn

    def _at_level(self, case: Case, level: Level | None) -> Json:
        if level is None:
            return case.request
        request = dict(case.request)
        if request.get("tools"):
            # A tool's own mark changes the prompt, and would defeat the lower levels.
            mark = {"strict": True} if level == "parameter" and not self.sets_level else {}
            request["tools"] = [_marked(tool, mark) for tool in request["tools"]]
        if self.sets_level:
            request["vllm_xargs"] = {**(request.get("vllm_xargs") or {}), protocol.LEVEL_KEY: level}
        return request


def _marked(tool: Json, mark: Json) -> Json:
    if "function" not in tool:
        return tool
    function = {key: value for key, value in tool["function"].items() if key != "strict"}
    return {key: value for key, value in tool.items() if key != "strict"} | {"function": function | mark}


async def probe_figures(client: Client, reply_id: str) -> Json:
    try:
        return await client.get_json(f"{protocol.ROUTES}/requests/{quote(reply_id, safe='')}", seconds=30)
    except EngineError:
        return {"masked": None, "mask": None, "unavailable": {"mask": "the probe did not answer"}}


@dataclass(frozen=True)
class Lane:
    name: str
    summary: str
    run: Callable[[Requester, Case], Awaitable[LaneResult]]  # judged against the case's own tools
    masks: bool | None  # whether it means a mask to run; None leaves that to the server
    same_prompt: bool = True
