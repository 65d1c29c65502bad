"""What a request is like in every API that vLLM serves: its own extra fields, and how parameters are set."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self, Unpack

from strictui.model.case import API_TITLES, Case, Level, ParamChanges
from strictui.model.tools import Tool, tools_as_sent
from strictui.probe.policy import Policy
from strictui.probe.protocol import LEVEL_KEY, POLICY_KEY
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

EXTENSIONS_KEY = "vllm_xargs"
_THINKING_KEYS = ("enable_thinking", "thinking")  # chat templates differ on the name


class WireCase(Case):
    """The part of a case that the three APIs share.

    A recorded request may hold anything, so whatever reads one passes over what is malformed, and `flaw` names it.
    """

    PARAM_KEYS: ClassVar[dict[str, str]]  # the field of each parameter that is written as it is given

    @classmethod
    def of(cls, request: Json, written_settings: Json | None = None) -> Self:
        """From a request as it is, with nothing checked."""
        return cls(request, tools_as_sent(cls._tool_entries(request)), written_settings or {})

    @classmethod
    def _tool_entries(cls, request: Json) -> list[Json]:
        """The entries of the tools that the model is offered."""
        return objects_in(request.get("tools"))

    @property
    def flaw(self) -> str | None:
        """Why this is no request of its API, as the end of a sentence, or None if it is one."""
        if flaw := self._conversation_flaw():
            return flaw
        tools = self.request.get("tools") or []
        if not isinstance(tools, list):
            return "tools must be a list."
        return None

    @abstractmethod
    def _conversation_flaw(self) -> str | None: ...

    @cached_property
    def replay_obstacle(self) -> str | None:
        reason = self.flaw or self._state_on_server() or self._needed_tool_problem()
        return reason and f"This request cannot be replayed: {reason}"

    def _state_on_server(self) -> str | None:
        """Says what part of the conversation only the first server had, if any."""
        return None

    def _needed_tool_problem(self) -> str | None:
        """Says why the request would be pointless without the tools that are withheld from it, if it would."""
        withheld = self.withheld_tools
        if not withheld:
            return None
        expected = self.settings.expected
        needed = {call.name for call in expected} if isinstance(expected, list) else set()
        chosen = self.params.tool_choice.name if self.params.tool_choice else None
        for tool in withheld:
            if tool.name in needed or tool.name == chosen or len(withheld) == len(self.tools):
                return f"it needs a tool that cannot be used. {tool.problem}"
        return None

    def _with_fields(self, fields: Json) -> Self:
        """A copy with these fields of the request. None removes one."""
        return replace(self, request=with_fields(self.request, fields))

    def with_params(self, **changes: Unpack[ParamChanges]) -> Self:
        case = self
        for name, value in changes.items():
            case = case._with_fields(case._fields_for(name, value))
        return case

    def _fields_for(self, param: str, value: Any) -> Json:
        """The fields of the request that set one parameter."""
        if param in self.PARAM_KEYS:
            return {self.PARAM_KEYS[param]: value}
        if param == "cache_salt":
            return {"cache_salt": value}
        if param == "thinking":
            arguments = {key: each for key, each in self._template_arguments.items() if key not in _THINKING_KEYS}
            if value is not None:
                arguments |= dict.fromkeys(_THINKING_KEYS, value)
            return {"chat_template_kwargs": arguments or None}
        if value is not None:
            raise InputError(f"The {API_TITLES[self.api]} API has no {param.replace('_', ' ')}. Leave it unset.")
        return {}

    @property
    def _thinking(self) -> bool | None:
        return self._template_arguments.get(_THINKING_KEYS[0])

    @property
    def _template_arguments(self) -> Json:
        arguments = self.request.get("chat_template_kwargs")
        return arguments if isinstance(arguments, dict) else {}

    def with_tools(self, tools: Iterable[Tool]) -> Self:
        by_name = {tool.name: tool for tool in tools}
        entries = self._entries_for(by_name) if by_name else None
        return replace(self, tools=by_name)._with_fields({"tools": entries})

    @abstractmethod
    def _entries_for(self, tools: dict[str, Tool]) -> list[Json]:
        """The request's `tools`, with these in place of its functions."""

    def _is_dropped_fault(self, entry: Json, tools: dict[str, Tool]) -> bool:
        """Whether an entry is that of a faulty tool which is not among `tools`. It may have no name to be known by."""
        return any(entry == tool.faulty_entry and tool.name not in tools for tool in self.tools.values())

    def with_strict_marks(self, strict: bool) -> Self:
        if not self.request.get("tools"):
            return self
        mark = True if strict else None
        tools = {name: tool if tool.strict is mark else replace(tool, strict=mark) for name, tool in self.tools.items()}
        # The request's own entries are edited, since they may hold keys that a Tool does not keep.
        entries = [self._marked(entry, mark) for entry in objects_in(self.request["tools"])]
        return replace(self, tools=tools)._with_fields({"tools": entries})

    @abstractmethod
    def _marked(self, entry: Json, mark: bool | None) -> Json:
        """An entry of `tools` with this strict mark, or with none."""

    def with_level(self, level: Level) -> Self:
        return self._asking_probe(LEVEL_KEY, level)

    @property
    def own_policy(self) -> Policy | None:
        from strictui.probe.policy_reader import BadPolicy, parse_policy  # it brings a YAML reader

        if POLICY_KEY not in self._extensions:
            return None
        try:
            return parse_policy(str(self._extensions[POLICY_KEY]), POLICY_KEY)
        except BadPolicy:  # the server says what is wrong with it
            return Policy()

    def with_policy(self, policy: Policy) -> Self:
        return self._asking_probe(POLICY_KEY, policy.to_text())

    @property
    def _extensions(self) -> Json:
        extensions = self.request.get(EXTENSIONS_KEY)
        return extensions if isinstance(extensions, dict) else {}

    def _asking_probe(self, key: str, value: str) -> Self:
        others = {name: each for name, each in self._extensions.items() if name not in (LEVEL_KEY, POLICY_KEY)}
        return self._with_fields({EXTENSIONS_KEY: others | {key: value}})


def with_fields(original: Json, fields: Json) -> Json:
    """A copy of an object with these fields. None removes one."""
    changed = original | fields
    for key, value in fields.items():
        if value is None:
            del changed[key]
    return changed


def edited_entry(entry: Json, before: Tool, after: Tool, schema_key: str) -> Json:
    """A function's entry with what has changed in its tool. Its other keys, and their order, are kept."""
    fields: Json = {}
    if after.description != before.description:
        fields["description"] = after.description
    if after.parameters != before.parameters:
        fields[schema_key] = after.parameters
    if after.strict != before.strict:
        fields["strict"] = after.strict
    return with_fields(entry, fields)


def objects_in(value: Any) -> list[Json]:
    """The objects in what should be a list of them."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def whole_number(value: Any) -> int | None:
    return value if isinstance(value, int) else None


def text_of(content: Any) -> str:
    """The words in a message's content, which is text or a list of parts."""
    if isinstance(content, list):
        return "\n".join(str(part.get("text", "")) if isinstance(part, dict) else str(part) for part in content)
    return "" if content is None else str(content)


def with_text_at_end(content: Any, text: str, part_type: str) -> Any:
    """A message's content with more text, in a part of this type if it is a list of parts."""
    if isinstance(content, list):
        return [*content, {"type": part_type, "text": text}]
    return text_of(content) + text


def messages_flaw(messages: Any, kind: str) -> str | None:
    """What is wrong with a request's list of messages, if anything."""
    if not isinstance(messages, list) or not messages:
        return f"this is not a {kind} request. It needs a list of messages."
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict) or not isinstance(message.get("role"), str):
            return f"message {number} needs a role."
    return None
