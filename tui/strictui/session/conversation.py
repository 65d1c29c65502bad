"""The playground's conversation: what the next prompt builds on, and the turns so far."""

import os
import time
from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from strictui.model.case import Case, text_of
from strictui.model.result import LaneResult
from strictui.model.saved_result import saved_results
from strictui.session.toolbox import Toolbox
from strictui.util.files import append_line, write_text
from strictui.util.jsondata import Json
from strictui.util.paths import data_dir

TURNS_IN_MEMORY = 100  # the journal keeps them all
_NOT_SETTINGS = ("messages", "tools")


@dataclass
class Exchange:
    case: Case
    results: list[LaneResult]
    repeats: list[list[LaneResult]] = field(default_factory=list)  # further rounds of the same turn

    @staticmethod
    def from_case(case: Case, place: str) -> "Exchange":
        meta = {key: value for key, value in case.meta.items() if key != "results"}
        results = saved_results(case.meta.get("results") or [], place)
        return Exchange(replace(case, meta=meta), results)

    def to_line(self) -> str:
        results = [result.to_json(with_exchanges=True) for result in self.results]
        return replace(self.case, meta=self.case.meta | {"results": results}).to_line()

    def result(self, lane: str | None) -> LaneResult | None:
        return next((result for result in self.results if result.lane == lane), None)


def conversations_dir() -> Path:
    return data_dir() / "conversations"


class Conversation:
    def __init__(self, toolbox: Toolbox) -> None:
        self.own_toolbox = self.toolbox = toolbox
        self.system = ""
        self.settings: Json = {"temperature": 0}
        self.lane_settings: Json = {}  # of the retry and program lanes
        self.history: list[Json] = []
        self.following: str | None = None  # the lane whose replies join the history
        self.exchanges: deque[Exchange] = deque(maxlen=TURNS_IN_MEMORY)
        self._journal = self._new_journal()

    @staticmethod
    def _new_journal() -> Path:
        return conversations_dir() / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.jsonl"

    def use_tools(self, toolbox: Toolbox) -> None:
        self.own_toolbox = self.toolbox = toolbox

    def next_case(self, prompt: str | None = None) -> Case:
        system = [{"role": "system", "content": self.system}] if self.system else []
        asked = [{"role": "user", "content": prompt}] if prompt else []
        case = Case({"messages": [*system, *self.history, *asked], **self.settings}, dict(self.lane_settings))
        case = case.with_tools(self.toolbox.offered)
        return case if case.request.get("tools") else case.setting(tool_choice=None, parallel_tool_calls=None)

    def adopt(self, case: Case) -> None:
        """Takes a case's messages, settings and tools as its own. The user's own tools wait for `restart`."""
        first = case.messages[0]
        self.system = text_of(first) if first["role"] == "system" else ""
        self.history = case.messages[bool(self.system) :]
        self.settings = {key: value for key, value in case.request.items() if key not in _NOT_SETTINGS}
        if list(case.tools.values()) != self.toolbox.offered:
            self.toolbox = Toolbox("this turn's", list(case.tools.values()))

    def rewind(self, case: Case) -> str:
        """Goes back to just before a case's last prompt, and returns that prompt for editing."""
        self.adopt(case)
        last = max((i for i, message in enumerate(self.history) if message["role"] == "user"), default=0)
        self.history = self.history[:last]
        return case.prompt

    def follow(self, case: Case, result: LaneResult, tool_results: list[str]) -> None:
        reply = result.as_message()
        answers = [
            {"role": "tool", "tool_call_id": call["id"], "content": text}
            for call, text in zip(reply.get("tool_calls", []), tool_results, strict=True)
        ]
        if case.caption or not self.following:  # otherwise it came from here, and settings changed since then stay
            self.adopt(case)
        self.history = [*case.messages[case.messages[0]["role"] == "system" :], reply, *answers]
        self.following = result.lane

    def unfollowed_reply(self, exchange: Exchange) -> LaneResult | None:
        """The followed lane's reply in `exchange`, if that turn goes on from the history."""
        reply = exchange.result(self.following)
        said = [message for message in exchange.case.messages if message["role"] != "system"]
        return reply if reply and reply.outcome != "error" and said[: len(self.history)] == self.history else None

    def restart(self) -> None:
        self.history, self.following, self.toolbox = [], None, self.own_toolbox
        self.exchanges.clear()
        self._journal = self._new_journal()

    def record(self, exchange: Exchange) -> None:
        """Raises when the journal cannot be written, with the turn kept in memory all the same."""
        self.exchanges.append(exchange)
        append_line(self._journal, exchange.to_line())

    def save(self, path: Path) -> None:
        """The file is also a demo, and a suite."""
        write_text(path, "".join(exchange.to_line() + "\n" for exchange in self.exchanges))

    def reopen(self, cases: list[Case]) -> Exchange:
        exchanges = [Exchange.from_case(case, f"Turn {n}") for n, case in list(enumerate(cases, 1))[-TURNS_IN_MEMORY:]]
        self.restart()
        self.exchanges += exchanges
        self.rewind(exchanges[-1].case)
        return exchanges[-1]
