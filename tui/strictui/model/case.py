"""A Case is one whole chat request. Examples, conversations, suites and recordings are files of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from strictui.model.tools import Tool, tools_from
from strictui.util.documents import read_records
from strictui.util.errors import InputError, did_you_mean, refuse_newer
from strictui.util.jsondata import Json, dumps

CASE_VERSION = 1
# The server in use decides these, whatever a file says.
_CONNECTION_KEYS = ("model", "stream", "stream_options", "strictui")
# Some clients put these in the body. Dropped here, they reach no recording, store or export.
_SECRET_KEYS = ("api_key", "apiKey", "authorization", "headers", "extra_headers", "cache_salt")


@dataclass(frozen=True)
class Case:
    request: Json
    meta: Json = field(default_factory=dict)  # the file's `strictui` key: caption, expected calls and so on

    @staticmethod
    def of(prompt: str, tools: Iterable[Tool], **settings: Any) -> "Case":
        return Case({"messages": [{"role": "user", "content": prompt}]}).with_tools(tools).setting(**settings)

    @property
    def messages(self) -> list[Json]:
        messages: list[Json] = self.request["messages"]
        return messages

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return _function_tools(self.request, "the request", keep_invalid=True)

    @property
    def prompt(self) -> str:
        """What the user said last."""
        return next((text_of(m) for m in reversed(self.messages) if m.get("role") == "user"), "")

    @property
    def caption(self) -> str:
        return str(self.meta.get("caption") or "")

    @property
    def token_limit(self) -> int | None:
        limit = self.request.get("max_completion_tokens") or self.request.get("max_tokens")
        return limit if isinstance(limit, int) else None

    def setting(self, **fields: Any) -> "Case":
        """A copy with these request fields. None removes one."""
        if "max_tokens" in fields:
            fields.setdefault("max_completion_tokens", None)
        merged = self.request | fields
        changed = replace(self, request={k: v for k, v in merged.items() if v is not None or k not in fields})
        if "tools" in vars(self) and "tools" not in fields:
            vars(changed)["tools"] = self.tools  # reading them again would compile every schema again
        return changed

    def with_tools(self, tools: Iterable[Tool]) -> "Case":
        return self.setting(tools=[tool.to_json() for tool in tools] or None)

    def followed_by(self, *messages: Json) -> "Case":
        return self.setting(messages=[*self.messages, *messages])

    def asking(self, prompt: str) -> "Case":
        """The same tools and settings, for another first prompt."""
        return self.setting(messages=[{"role": "user", "content": prompt}])

    def noting(self, **meta: Any) -> "Case":
        """A copy with these keys under `strictui`. None leaves one as it is."""
        changed = self.setting()
        vars(changed)["meta"] = self.meta | {key: value for key, value in meta.items() if value is not None}
        return changed

    def greedy_by_default(self) -> "Case":
        return self.setting(temperature=self.request.get("temperature") or 0)

    def repeat(self, number: int) -> "Case":
        """For a repeat of a turn. One seed would give one answer, so each repeat takes the next."""
        seed = self.request.get("seed")
        return self.setting(seed=seed + number) if isinstance(seed, int) else self

    def to_json(self) -> Json:
        return self.request | {"strictui": self.meta | {"version": CASE_VERSION}}

    def to_line(self) -> str:
        return dumps(self.to_json())


def tool_choice_from(word: str, tools: Iterable[str]) -> str | Json:
    names, modes = list(tools), ["auto", "required", "none"]
    if word not in names + modes:
        hint = did_you_mean(word, names + modes)
        raise InputError(f"The tool choice cannot be {word}.{hint} Give auto, required, none or a tool's name.")
    return word if word in modes else {"type": "function", "function": {"name": word}}


def text_of(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(str(part.get("text", "")) if isinstance(part, dict) else str(part) for part in content)
    return "" if content is None else str(content)


def _function_tools(request: Json, place: str, *, keep_invalid: bool) -> dict[str, Tool]:
    offered = request.get("tools") or []
    if not isinstance(offered, list):
        raise InputError(f"{place}: tools must be a list.")
    functions = [t for t in offered if not isinstance(t, dict) or t.get("type", "function") == "function"]
    return {t.name: t for t in tools_from(functions, place, keep_invalid=keep_invalid)} if functions else {}


def case_from(record: Any, place: str) -> Case:
    messages = record.get("messages") if isinstance(record, dict) else None
    if not isinstance(messages, list) or not messages:
        raise InputError(f"{place}: this is not a chat request. It needs a list of messages.")
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict) or not isinstance(message.get("role"), str):
            raise InputError(f"{place}: message {number} needs a role.")
    meta = record.get("strictui") or {}
    if not isinstance(meta, dict):
        raise InputError(f"{place}: the strictui key must hold an object.")
    refuse_newer(meta.get("version", CASE_VERSION), CASE_VERSION, place)
    _check_expected(meta.get("expected"), place)
    if not isinstance(meta.get("tool_results", {}), dict):
        raise InputError(f"{place}: tool_results must be an object, with a result for each tool's name.")
    for name in ("retry_requests", "retry_tokens"):
        if not isinstance(meta.get(name, 1), int) or meta.get(name, 1) < 1:
            raise InputError(f"{place}: {name} must be a whole number above 0.")
    request = {key: value for key, value in record.items() if key not in _CONNECTION_KEYS + _SECRET_KEYS}
    # K2VV's files spell the system role this way.
    request["messages"] = [m | {"role": "system"} if m["role"] == "_input" else m for m in messages]
    tools = _function_tools(request, place, keep_invalid=False)
    case = Case(request, {key: value for key, value in meta.items() if key != "version"})
    in_chat_form = all(isinstance(t, dict) and "type" in t and "name" not in t for t in request.get("tools") or [])
    vars(case)["tools"] = tools
    return case if in_chat_form else case.with_tools(tools.values())


def _check_expected(expected: Any, place: str) -> None:
    if expected is None or expected == "any":
        return
    if not isinstance(expected, list) or not all(
        isinstance(call, dict)
        and isinstance(call.get("name"), str)
        and all(isinstance(call.get(key, {}), dict) for key in ("arguments", "allowed"))
        and all(isinstance(values, list) for values in call.get("allowed", {}).values())
        for call in expected
    ):
        raise InputError(f'{place}: expected must be "any" or a list of {{"name", "arguments"}} objects.')


def read_cases(path: Path) -> Iterator[Case]:
    empty = True
    for place, record in read_records(path):
        empty = False
        yield case_from(record, place)
    if empty:
        raise InputError(f"{path}: it holds no requests. Give one chat request a line.")


def refuse_unless_suite(path: Path) -> None:
    """Before cases are added to a file. A missing or empty one will do."""
    if path.exists() and path.stat().st_size:
        next(read_cases(path))
