"""The system prompt, the tool choice and sampling."""

import math

from textual.app import ComposeResult
from textual.containers import Grid
from textual.widgets import Label

from strictui.core.case import tool_choice_from
from strictui.core.documents import parse_json
from strictui.core.errors import InputError
from strictui.core.jsondata import Json, dumps
from strictui.runtime.conversation import Conversation
from strictui.ui.widgets.dialogs import Dialog, Line
from strictui.ui.widgets.editor import Editor

_FIELDS = {
    "temperature": ("Temperature", "the server's"),
    "max_tokens": ("Token limit", "none"),
    "seed": ("Seed", "none"),
    "tool_choice": ("Tool choice", "auto (or required, none, a tool's name)"),
    "parallel_tool_calls": ("Parallel calls", "on or off; empty leaves it to the server"),
    "thinking": ("Thinking", "on or off; empty leaves it to the model"),
    "retry_requests": ("Retry requests", "3, for the retry lane"),
    "retry_tokens": ("Retry tokens", "2048"),
    "tool_results": ("Tool results", '{"tool": result}, for the program lane'),
}
_THINKING_KEYS = ("enable_thinking", "thinking")  # chat templates differ on the name


class SettingsDialog(Dialog[bool]):
    HINT = "tab Next · enter OK · esc Cancel"

    def __init__(self, conversation: Conversation) -> None:
        super().__init__("Options")
        self._conversation = conversation

    def compose_body(self) -> ComposeResult:
        settings = self._conversation.settings
        lanes = {name: dumps(value) for name, value in self._conversation.lane_settings.items()}
        values = settings | lanes | {"thinking": self._template_settings().get("enable_thinking")}
        with Grid(classes="form"):
            for name, (title, placeholder) in _FIELDS.items():
                value = values.get(name)
                if isinstance(value, dict):
                    value = value.get("function", {}).get("name")
                yield Label(title)
                yield Line(
                    "" if value is None else ("on" if value else "off") if isinstance(value, bool) else str(value),
                    placeholder,
                    id=name,
                )
        yield Editor(self._conversation.system, placeholder="System prompt", id="system")

    def _template_settings(self) -> Json:
        found = self._conversation.settings.get("chat_template_kwargs")
        return found if isinstance(found, dict) else {}

    def _typed(self, name: str) -> str:
        return self.query_one(f"#{name}", Line).value.strip()

    def _number(self, name: str, kind: type, lowest: float, highest: float, wanted: str) -> object:
        try:
            number = kind(self._typed(name)) if self._typed(name) else None
        except ValueError:
            number = math.nan
        if number is not None and not lowest <= number <= highest:
            raise InputError(f"{_FIELDS[name][0]} must be {wanted}.")
        return number

    def _switch(self, name: str) -> bool | None:
        if self._typed(name).lower() not in ("on", "off", ""):
            raise InputError(f"{_FIELDS[name][0]} must be on, off or empty.")
        return {"on": True, "off": False}.get(self._typed(name).lower())

    def answer(self) -> bool:
        conversation, choice, thinking = self._conversation, self._typed("tool_choice"), self._switch("thinking")
        template = {key: value for key, value in self._template_settings().items() if key not in _THINKING_KEYS}
        template |= dict.fromkeys(_THINKING_KEYS, thinking) if thinking is not None else {}
        changes = {
            "temperature": self._number("temperature", float, 0, 2, "a number from 0 to 2"),
            "max_tokens": self._number("max_tokens", int, 1, 10**9, "a whole number above 0"),
            "seed": self._number("seed", int, -(2**62), 2**62, "a whole number"),
            "tool_choice": tool_choice_from(choice, [t.name for t in conversation.toolbox.offered]) if choice else None,
            "parallel_tool_calls": self._switch("parallel_tool_calls"),
            "chat_template_kwargs": template or None,
        }
        canned = parse_json(self._typed("tool_results") or "{}", "Tool results")
        if not isinstance(canned, dict):
            raise InputError("Tool results must be a JSON object, with a result for each tool's name.")
        lanes = {
            "retry_requests": self._number("retry_requests", int, 1, 20, "a whole number from 1 to 20"),
            "retry_tokens": self._number("retry_tokens", int, 1, 10**9, "a whole number above 0"),
            "tool_results": canned,
        }
        conversation.lane_settings = {name: value for name, value in lanes.items() if value}
        conversation.settings = {k: v for k, v in (conversation.settings | changes).items() if v is not None}
        conversation.system = self.query_one(Editor).text.strip()
        return True
