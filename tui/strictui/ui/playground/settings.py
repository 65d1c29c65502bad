"""The system prompt, the tool choice and sampling."""

from textual.app import ComposeResult

from strictui.lanes import retry
from strictui.model.case import tool_choice_from
from strictui.session.conversation import Conversation
from strictui.ui.widgets.editor import Editor
from strictui.ui.widgets.form import Form, Toggle
from strictui.ui.widgets.line import Line
from strictui.util.documents import parse_json
from strictui.util.errors import InputError
from strictui.util.jsondata import dumps

_THINKING_KEYS = ("enable_thinking", "thinking")  # chat templates differ on the name
_MOST_TOKENS = 10**9


def _line(value: object, placeholder: str) -> Line:
    return Line("" if value is None else value if isinstance(value, str) else dumps(value), placeholder)


class SettingsDialog(Form[bool]):
    def __init__(self, conversation: Conversation) -> None:
        settings, lanes = conversation.settings, conversation.lane_settings
        choice, template = settings.get("tool_choice"), settings.get("chat_template_kwargs")
        named = choice.get("function", {}).get("name") if isinstance(choice, dict) else choice
        self._conversation, self._template = conversation, template if isinstance(template, dict) else {}
        self._system = Editor(conversation.system, placeholder="System prompt")
        fields: dict[str, Line | Toggle] = {
            "Temperature": _line(settings.get("temperature"), "the server's"),
            "Token limit": _line(settings.get("max_tokens"), "none"),
            "Seed": _line(settings.get("seed"), "none"),
            "Tool choice": _line(named, "auto (or required, none, a tool's name)"),
            "Parallel calls": Toggle(settings.get("parallel_tool_calls"), "default"),
            "Thinking": Toggle(self._template.get(_THINKING_KEYS[0]), "default"),
            "Retry requests": _line(lanes.get("retry_requests"), f"{retry.MOST_REQUESTS}, for the retry lane"),
            "Retry tokens": _line(lanes.get("retry_tokens"), f"{retry.TOKEN_BUDGET}, for the retry lane"),
            "Tool results": _line(lanes.get("tool_results"), '{"tool": result}, for the program lane'),
        }
        super().__init__("Options", fields)

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._system

    def answer(self) -> bool:
        conversation, choice, thinking = self._conversation, self.text("Tool choice"), self.switch("Thinking")
        template = {key: value for key, value in self._template.items() if key not in _THINKING_KEYS}
        template |= dict.fromkeys(_THINKING_KEYS, thinking) if thinking is not None else {}
        changes = {
            "temperature": self.number("Temperature", 0.0, 2.0),
            "max_tokens": self.number("Token limit", 1, _MOST_TOKENS),
            "seed": self.number("Seed", -(2**62), 2**62),
            "tool_choice": tool_choice_from(choice, [t.name for t in conversation.toolbox.offered]) if choice else None,
            "parallel_tool_calls": self.switch("Parallel calls"),
            "chat_template_kwargs": template or None,
        }
        canned = parse_json(self.text("Tool results") or "{}", "Tool results")
        if not isinstance(canned, dict):
            raise InputError("Tool results must be a JSON object, with a result for each tool's name.")
        lanes = {
            "retry_requests": self.number("Retry requests", 1, 20),
            "retry_tokens": self.number("Retry tokens", 1, _MOST_TOKENS),
            "tool_results": canned,
        }
        conversation.lane_settings = {name: value for name, value in lanes.items() if value}
        conversation.settings = {k: v for k, v in (conversation.settings | changes).items() if v is not None}
        conversation.system = self._system.text.strip()
        return True
