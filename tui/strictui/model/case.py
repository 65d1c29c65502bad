"""A case is one whole request to a model. Examples, conversations, suites and recordings are files of them."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self, TypedDict, Unpack

from msgspec import UNSET, Meta, UnsetType

from strictui.model.reply import Call
from strictui.model.tools import Tool, built_in_kinds
from strictui.probe.policy import Policy, ToolLevel
from strictui.util.errors import InputError, did_you_mean
from strictui.util.jsondata import Json, dumps
from strictui.util.records import Record

CASE_VERSION = 2  # it added `api`; a chat request needs none, and is still written as version 1
ApiName = Literal["chat", "responses", "messages"]
API_TITLES: dict[ApiName, str] = {"chat": "chat", "responses": "Responses", "messages": "Messages"}
CONTROL = "control"  # the kind of a trial's case that asks for a plain, valid call
Level = Literal["off", "function", "typed", "parameter", "guarded"]  # how a call is held, as a request asks for it
Thinking = Literal["on", "off"]  # the chat template's switch, as a user gives it
Positive = Annotated[int, Meta(ge=1)]


class Message(Record, frozen=True):
    """One message of a conversation, whichever API carries it."""

    role: str  # system, user, assistant or tool
    text: str = ""
    calls: tuple[Call, ...] = ()  # of an assistant's message
    call_id: str = ""  # the call that a tool's result answers
    # The message as its request had it. It is sent on as it is, so that images and other parts are not lost.
    wire: Json | None = None


class ToolChoice(Record, frozen=True):
    """Whether the model may or must call a tool, and which."""

    mode: str  # auto, required, none, or named
    name: str | None = None

    @property
    def word(self) -> str | None:
        """What a user would type for it."""
        return self.name if self.mode == "named" else self.mode

    @staticmethod
    def parse(word: str, tools: Iterable[str]) -> "ToolChoice":
        """From what a user typed: a mode, or the name of one of `tools`."""
        modes = ["auto", "required", "none"]
        names = list(tools)
        if word in modes:
            return ToolChoice(word)
        if word in names:
            return ToolChoice("named", word)
        hint = did_you_mean(word, names + modes)
        raise InputError(f"The tool choice cannot be {word}.{hint} Give auto, required, none or a tool's name.")


class Params(Record, frozen=True):
    """The parameters of a request that strictui looks at. None leaves one to the server."""

    temperature: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    tool_choice: ToolChoice | None = None
    parallel_calls: bool | None = None
    thinking: bool | None = None

    @property
    def tool_mode(self) -> str:
        return self.tool_choice.mode if self.tool_choice else "auto"


class ParamChanges(TypedDict, total=False):
    """The parameters that strictui can set. None takes one out of the request."""

    temperature: float | None
    seed: int | None
    max_tokens: int | None
    tool_choice: ToolChoice | None
    parallel_calls: bool | None
    thinking: bool | None
    reply_count: int | None
    top_logprobs: int
    cache_salt: str  # requests with different ones share nothing of the server's prefix cache
    answer_schema: Json  # holds the reply's text to a JSON Schema


class ExpectedCall(Record, frozen=True, omit_defaults=True):
    """A call that a case should get: its exact `arguments`, or for each key the values that are `allowed`."""

    name: str
    arguments: Json | UnsetType = UNSET
    allowed: dict[str, list[Any]] | UnsetType = UNSET


class TrialCase(Record, frozen=True):
    """What a trial knows of a case that it made from a tool's schema."""

    tool: str
    kind: str  # how it tempts the model, or CONTROL
    asked: Json  # the arguments that its prompt asks for, whether the schema allows them or not
    cases: Positive  # how many the trial has for this tool


class CaseSettings(Record, frozen=True, omit_defaults=True):
    """What a file says about a case under its `strictui` key. None of it is sent to the server."""

    expected: list[ExpectedCall] | Literal["any"] | None = None
    retry_requests: Positive | None = None
    retry_tokens: Positive | None = None
    tool_results: Json | None = None  # what each tool returns in the program lane
    fixed: list[str] | None = None  # the fixes to its schemas that are on trial
    tool_levels: dict[str, ToolLevel] | None = None  # that were chosen in the playground, for its as_is lane
    schema_trial: TrialCase | None = None
    # The format takes any value for these three.
    caption: object = None
    recorded: object = None  # when the tap saw it
    unsatisfiable: object = None  # that no value fits one of its fields


@dataclass(frozen=True)
class Case(ABC):
    """A request, and its settings. Each API has a subclass, which alone looks inside `request`."""

    api: ClassVar[ApiName]
    request: Json
    tools: dict[str, Tool]  # the function tools that the request offers
    # The `strictui` key as it was written, so that keys of the user's own are kept. Read it through `settings`.
    written_settings: Json

    @property
    @abstractmethod
    def messages(self) -> list[Message]: ...

    @property
    @abstractmethod
    def params(self) -> Params: ...

    @property
    @abstractmethod
    def replay_obstacle(self) -> str | None:
        """A sentence that says why it cannot be sent again, or None if it can."""

    @abstractmethod
    def with_messages(self, messages: Iterable[Message]) -> Self: ...

    @abstractmethod
    def with_text_appended(self, text: str) -> Self:
        """A copy with `text` at the end of the last message."""

    @abstractmethod
    def with_tools(self, tools: Iterable[Tool]) -> Self: ...

    @abstractmethod
    def with_params(self, **changes: Unpack[ParamChanges]) -> Self: ...

    @abstractmethod
    def with_strict_marks(self, strict: bool) -> Self:
        """A copy in which every tool is marked strict, or none carries a mark."""

    @abstractmethod
    def with_level(self, level: Level) -> Self:
        """A copy that asks the probe for a strict level, in place of any policy of its own."""

    @property
    @abstractmethod
    def own_policy(self) -> Policy | None:
        """The policy that it carries for itself, if it carries one."""

    @abstractmethod
    def with_policy(self, policy: Policy) -> Self:
        """A copy that asks the probe for a policy, in place of the server's and of any level of its own."""

    @abstractmethod
    def body_for(self, model: str, *, stream: bool) -> Json:
        """The request as it is sent to a server."""

    @cached_property
    def settings(self) -> CaseSettings:
        return CaseSettings.from_json(self.written_settings)

    @property
    def prompt(self) -> str:
        """What the user said last."""
        for message in reversed(self.messages):
            if message.role == "user":
                return message.text
        return ""

    @property
    def last_message(self) -> Message:
        """A recorded request may have no messages, and then this one is empty."""
        return self.messages[-1] if self.messages else Message("user")

    @property
    def runnable_tools(self) -> list[str]:
        """The built-in tools that a vLLM with --tool-server would run by itself."""
        return []

    @property
    def built_in_tools(self) -> list[str]:
        """The kinds of tool that it offers, and that a server would run itself."""
        return built_in_kinds(self.request.get("tools"))

    @property
    def withheld_tools(self) -> list[Tool]:
        """The tools that are not sent, since one broken schema can fail a whole request. A recording goes as it was."""
        return [] if self.is_recorded else [tool for tool in self.tools.values() if tool.problem]

    @property
    def may_call(self) -> bool:
        """Whether it lets the model call a tool."""
        return bool(self.tools) and self.params.tool_mode != "none"

    @property
    def caption(self) -> str:
        return str(self.settings.caption or "")

    @property
    def is_recorded(self) -> bool:
        return self.settings.recorded is not None

    @cached_property
    def conversation_hash(self) -> int:
        """A number that is equal for cases with the same messages, in any process."""
        text = json.dumps([message.wire for message in self.messages], default=str)
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())

    def followed_by(self, *messages: Message) -> Self:
        return self.with_messages([*self.messages, *messages])

    def with_system_prompt(self, text: str) -> Self:
        """A copy that opens with `text`, in place of any system messages that it had."""
        others = [message for message in self.messages if message.role != "system"]
        return self.with_messages([Message("system", text), *others])

    def without_tools(self) -> Self:
        """A copy with no tools, nor the parameters that a server refuses without them."""
        return self.with_tools([]).with_params(tool_choice=None, parallel_calls=None)

    def greedy_by_default(self) -> Self:
        return self.with_params(temperature=self.params.temperature or 0)

    def with_thinking(self, thinking: Thinking | None, room: int = 0) -> Self:
        """A copy with the switch set, unless it is None. Turning it on raises a lower token limit to `room`."""
        if thinking is None:
            return self
        case = self.with_params(thinking=thinking == "on")
        limit = case.params.max_tokens
        if thinking == "on" and limit is not None and limit < room:
            return case.with_params(max_tokens=room)
        return case

    def for_repeat(self, number: int) -> Self:
        """The case for one repeat of a turn. One seed would give one answer, so each repeat takes the next."""
        seed = self.params.seed
        return self if seed is None else self.with_params(seed=seed + number)

    def with_settings(self, settings: CaseSettings) -> Self:
        """A copy that has whatever `settings` sets, and keeps its other settings."""
        return replace(self, written_settings=self.written_settings | settings.to_json())

    def with_tool_levels(self, levels: dict[str, ToolLevel]) -> Self:
        """A copy whose settings have these levels in place of any others. No levels leave no key."""
        others = {key: value for key, value in self.written_settings.items() if key != "tool_levels"}
        return replace(self, written_settings=others).with_settings(CaseSettings(tool_levels=levels or None))

    def without_settings(self) -> Self:
        return replace(self, written_settings={})

    @property
    def saved_results(self) -> Any:
        """The replies that a saved conversation keeps with a case, unchecked."""
        return self.written_settings.get("results") or []

    def with_saved_results(self, results: list[Json]) -> Self:
        return replace(self, written_settings=self.written_settings | {"results": results})

    def without_saved_results(self) -> Self:
        others = {key: value for key, value in self.written_settings.items() if key != "results"}
        return replace(self, written_settings=others)

    def to_json(self) -> Json:
        return self.request | {"strictui": self.written_settings | format_marks(self.api)}

    def to_line(self) -> str:
        return dumps(self.to_json())


def format_marks(api: ApiName) -> Json:
    """The fields of the `strictui` key that say how to read a request of this API."""
    return {"version": 1} if api == "chat" else {"version": CASE_VERSION, "api": api}
