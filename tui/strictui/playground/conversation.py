"""The playground's conversation: what the next prompt builds on, and the turns so far."""

from __future__ import annotations

import os
import time
import zlib
from collections import deque
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from strictui.api import chat
from strictui.model.case import Case, CaseSettings, Message, Thinking
from strictui.model.result import JudgedCall, LaneResult
from strictui.playground.draft_policy import DRAFT_LANE, DraftPolicy
from strictui.playground.toolbox import Toolbox
from strictui.probe.policy import ToolLevel
from strictui.util.errors import InputError
from strictui.util.files import append_line
from strictui.util.paths import data_dir
from strictui.util.records import BadRecord

if TYPE_CHECKING:  # they bring the checks and aiohttp, which the first frame has no need of
    from strictui.checks.turn.judged_turn import JudgedTurn
    from strictui.report.conclusion import Conclusion
    from strictui.report.turn import TurnView
    from strictui.session.origin import Origin

TURNS_IN_MEMORY = 100  # the journal keeps them all


@dataclass(frozen=True)
class Turn:
    """A case, and each column's result for it. One that has not been sent has no results."""

    case: Case
    results: list[LaneResult]
    repeats: list[list[LaneResult]] = field(default_factory=list)  # further rounds of the same turn
    conclusion: Conclusion | None = None  # where the results are those before and after a fix
    origin: Origin | None = None  # the set-up that answered, where that is known; it is not saved with the turn
    aside: list[LaneResult] = field(default_factory=list)  # replies that are only evidence; nor are these saved

    @property
    def judged(self) -> JudgedTurn:
        return self.rounds[0]

    @cached_property
    def rounds(self) -> list[JudgedTurn]:
        """Its own judgement, and then that of each repeat."""
        from strictui.checks.turn.judged_turn import judge_turn

        return [judge_turn(self.case, results, self.aside) for results in [self.results, *self.repeats]]

    @cached_property
    def view(self) -> TurnView:
        from strictui.report.turn import TurnView

        return TurnView(self.judged, self.rounds[1:])

    @staticmethod
    def from_saved(case: Case, place: str) -> Turn:
        """A turn from a saved conversation. People edit those, so its results are checked as they are read."""

        def damaged(field_name: str) -> InputError:
            return InputError(f"{place}: {field_name} is damaged. Correct it, or remove the results.")

        if not isinstance(case.saved_results, list):
            raise damaged("strictui.results")
        results = []
        for index, saved in enumerate(case.saved_results):
            try:
                results.append(LaneResult.from_json(saved))
            except BadRecord as error:
                raise damaged(f"strictui.results.{index}.{error.place}".rstrip(".")) from error
        return Turn(case.without_saved_results(), results)

    def to_line(self) -> str:
        return self.case.with_saved_results([result.to_json(with_wire=True) for result in self.results]).to_line()

    def replies(self, preferred: str | None = None) -> list[LaneResult]:
        """The results that a conversation can go on from: the preferred lane's, strict's, then the others."""
        usable = [result for result in reversed(self.results) if result.outcome != "error"]
        return sorted(usable, key=lambda result: (result.label != preferred, result.label != "strict"))

    def result(self, label: str | None) -> LaneResult | None:
        return next((result for result in self.results if result.label == label), None)


@dataclass(frozen=True)
class Continuation:
    """A reply that the conversation is about to go on from, with the results typed so far for its calls."""

    turn: Turn
    reply: LaneResult
    tool_results: tuple[str, ...] = ()

    @property
    def unanswered_call(self) -> JudgedCall | None:
        """The next call that needs a result."""
        remaining = self.reply.calls[len(self.tool_results) :]
        return remaining[0] if remaining else None

    def answered(self, tool_result: str) -> Continuation:
        return replace(self, tool_results=(*self.tool_results, tool_result))


def conversations_dir() -> Path:
    return data_dir() / "conversations"


def _packed(line: str) -> bytes:
    return zlib.compress(line.encode("utf-8", "backslashreplace"))


def _new_journal() -> Path:
    return conversations_dir() / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.jsonl"


def _system_prompt(case: Case) -> str:
    return case.messages[0].text if case.messages and case.messages[0].role == "system" else ""


def _after_system_prompt(case: Case) -> list[Message]:
    return case.messages[1:] if _system_prompt(case) else case.messages


class Conversation:
    """The tools, the parameters and the history that the next prompt is sent with. Each turn goes into a journal."""

    def __init__(self, toolbox: Toolbox, thinking: Thinking | None = None) -> None:
        self.own_toolbox = toolbox  # the user's
        self.toolbox = toolbox  # the one in use, which a reopened turn may have brought
        self.system = ""
        # Only its API and its parameters count.
        self.template = chat.new_case().with_params(temperature=0).with_thinking(thinking)
        self.lane_settings = CaseSettings()
        self.lanes = ["loose", "strict"]  # as the user chose them
        self.draft = DraftPolicy()
        self.history: list[Message] = []
        self.following: str | None = None  # the label of the column whose replies join the history
        self.continuation: Continuation | None = None  # without one, the next prompt follows the history as it is
        self._own_messages: list[Message] = []  # of the last case that was made here, or taken over
        self.turns: deque[Turn] = deque(maxlen=TURNS_IN_MEMORY)
        self._earlier: list[bytes] = []  # the lines of the turns before those, which are kept only to be saved
        self._journal = _new_journal()

    @property
    def thinking(self) -> Thinking | None:
        """Where the switch for thinking stands. None leaves it to the model."""
        is_on = self.template.params.thinking
        if is_on is None:
            return None
        return "on" if is_on else "off"

    def use_tools(self, toolbox: Toolbox) -> None:
        self.own_toolbox = self.toolbox = toolbox

    def set_level(self, tool: str, level: ToolLevel | None) -> bool:
        """Gives a tool a level, or with None the server's. Returns whether the lane that shows it had to be added."""
        if level is None:
            self.draft.levels.pop(tool, None)
            return False
        self.draft.levels[tool] = level
        if DRAFT_LANE in self.lanes:
            return False
        self.lanes = [*self.lanes, DRAFT_LANE]
        return True

    def usable_lanes(self, locked: list[str]) -> list[str]:
        """The chosen lanes. If the server locks any, what a client gets and strict take their place."""
        usable = [name for name in self.lanes if name not in locked]
        return usable if usable == self.lanes else list(dict.fromkeys([DRAFT_LANE, "strict", *usable]))

    def next_case(self, prompt: str | None = None) -> Case:
        messages = list(self.history)
        if self.system:
            messages.insert(0, Message("system", self.system))
        if prompt:
            messages.append(Message("user", prompt))
        case = self.template.with_messages(messages).with_settings(self.lane_settings)
        self._own_messages = case.messages
        tools = self.toolbox.offered
        return case.with_tools(tools) if tools else case.without_tools()

    def adopt(self, case: Case) -> None:
        """Takes a case's messages, parameters and tools as its own. The user's own tools wait for `restart`."""
        self.system = _system_prompt(case)
        self.history = _after_system_prompt(case)
        self.template = case.without_settings()
        self._own_messages = case.messages
        if list(case.tools.values()) != self.toolbox.offered:
            self.toolbox = Toolbox("this turn's", list(case.tools.values()))

    def rewind(self, case: Case) -> str:
        """Goes back to just before a case's last prompt, and returns that prompt for editing."""
        self.adopt(case)
        prompts = [index for index, message in enumerate(self.history) if message.role == "user"]
        self.history = self.history[: max(prompts, default=0)]
        self.following = None
        self.continuation = None
        return case.prompt

    def arrive_at(self, turn: Turn) -> None:
        """Settles what the next prompt follows, now that a turn has ended.

        It continues after a reply in words, and after a call once the user has been typing results. Any other call
        ends a trial, and the next prompt starts afresh. The history stays after a turn that failed, and after one that
        was opened with a history of its own, where the next prompt replaces its last.
        """
        self.continuation = None
        replies = turn.replies(self.following)
        if not replies:
            return
        reply = replies[0]
        has_typed_results = self.following and any(message.role == "tool" for message in turn.case.messages)
        if reply.outcome == "no_call" or has_typed_results:
            self.continuation = Continuation(turn, reply)
        elif self.following or turn.case.messages != self._own_messages:
            self.history = []
            self.following = None

    def go_on_from(self, turn: Turn) -> None:
        """Chooses one of a turn's replies to go on from. Each further call chooses the next lane's."""
        replies = turn.replies(self.following)
        position = 0
        if self.continuation and self.continuation.turn is turn:
            position = [reply.label for reply in replies].index(self.continuation.reply.label) + 1
        self.continuation = Continuation(turn, replies[position % len(replies)])

    def case_after(self, typed: str) -> Case | None:
        """The case to send for a prompt or a tool's result, or None while another call still needs its result."""
        continuation = self.continuation
        if continuation is None:
            return self.next_case(typed)
        if continuation.unanswered_call is None:
            self._follow(continuation)
            return self.next_case(typed)
        continuation = self.continuation = continuation.answered(typed)
        if continuation.unanswered_call:
            return None
        self._follow(continuation)
        return self.next_case()

    def _follow(self, continuation: Continuation) -> None:
        """Adds a reply to the history, with a result for each of its calls."""
        case = continuation.turn.case
        reply = continuation.reply.as_message()
        pairs = zip(reply.calls, continuation.tool_results, strict=True)
        answers = [Message("tool", text, call_id=call.id) for call, text in pairs]
        # A case that came from here is not taken over, so that the settings which were changed since then stay.
        is_own = case.api == self.template.api and case.messages == self._own_messages
        if case.caption or case.settings.fixed or not is_own:
            self.adopt(case)
        self.history = _after_system_prompt(case.followed_by(reply, *answers))
        self.following = continuation.reply.label
        self.continuation = None

    def start_afresh(self) -> None:
        """Makes the next prompt the first, with the user's own tools. The turns so far are kept."""
        self.history = []
        self.following = None
        self.continuation = None
        self.toolbox = self.own_toolbox
        if self.template.api != "chat":  # its built-in tools and its state were the agent's, and go with its history
            self.template = chat.new_case().with_params(**asdict(self.template.params))

    def restart(self) -> None:
        self.start_afresh()
        self.turns.clear()
        self._earlier = []
        self._journal = _new_journal()

    def record(self, turn: Turn) -> None:
        """Keeps a finished turn. Raises when the journal cannot be written, with the turn kept all the same."""
        if len(self.turns) == self.turns.maxlen:
            self._earlier.append(_packed(self.turns[0].to_line()))
        self.turns.append(turn)
        append_line(self._journal, turn.to_line())

    def set_caption(self, index: int, caption: str) -> None:
        turn = self.turns[index]
        self.turns[index] = replace(turn, case=turn.case.with_settings(CaseSettings(caption=caption)))

    def lines(self) -> list[str]:
        """Every turn, as the lines of a file that is also a demo and a suite."""
        earlier = [zlib.decompress(line).decode() for line in self._earlier]
        return [line + "\n" for line in (*earlier, *(turn.to_line() for turn in self.turns))]

    def reopen(self, cases: list[Case]) -> Turn:
        """Replaces the turns with a saved conversation's, and returns the last. A damaged one changes nothing."""
        numbered = list(enumerate(cases, 1))[-TURNS_IN_MEMORY:]
        turns = [Turn.from_saved(case, f"Turn {number}") for number, case in numbered]
        self.restart()
        self._earlier = [_packed(case.to_line()) for case in cases[:-TURNS_IN_MEMORY]]
        self.turns += turns
        self.rewind(turns[-1].case)
        for tool, level in (turns[-1].case.settings.tool_levels or {}).items():
            self.set_level(tool, level)
        self.arrive_at(turns[-1])
        return turns[-1]
