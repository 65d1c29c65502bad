"""The system prompt, the tool choice and sampling."""

from textual.app import ComposeResult

from strictui.lanes import follow_ups
from strictui.model.case import CaseSettings, ToolChoice
from strictui.playground.conversation import Conversation
from strictui.ui.widgets.editor import Editor
from strictui.ui.widgets.form import Form, Toggle
from strictui.ui.widgets.line import LineInput
from strictui.util.documents import parse_json
from strictui.util.errors import InputError
from strictui.util.jsondata import dumps

_MOST_TOKENS = 10**9
_MOST_RETRY_REQUESTS = 20
_LARGEST_SEED = 2**62


def _line(value: object, placeholder: str) -> LineInput:
    """A field that holds a setting as it would be typed, and is empty if it is not set."""
    if value is None:
        return LineInput("", placeholder)
    return LineInput(value if isinstance(value, str) else dumps(value), placeholder)


class SettingsDialog(Form[bool]):
    """Edits what a conversation sends with each prompt. Nothing changes unless every field is right."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._system = Editor(conversation.system, placeholder="System prompt")
        params = conversation.template.params
        lanes = conversation.lane_settings
        choice = params.tool_choice
        fields: dict[str, LineInput | Toggle] = {
            "Temperature": _line(params.temperature, "the server's"),
            "Token limit": _line(params.max_tokens, "none"),
            "Seed": _line(params.seed, "none"),
            "Tool choice": _line(choice.word if choice else None, "auto (or required, none, a tool's name)"),
            "Parallel calls": Toggle(params.parallel_calls, "default"),
            "Thinking": Toggle(params.thinking, "default"),
            "Retry requests": _line(lanes.retry_requests, f"{follow_ups.MOST_REQUESTS}, for the retry lane"),
            "Retry tokens": _line(lanes.retry_tokens, f"{follow_ups.TOKEN_BUDGET}, for the retry lane"),
            "Tool results": _line(lanes.tool_results, '{"tool": result}, for the program lane'),
        }
        super().__init__("Options", fields)

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._system

    def answer(self) -> bool:
        conversation = self._conversation
        template = conversation.template.with_params(
            temperature=self.number("Temperature", 0.0, 2.0),
            max_tokens=self.number("Token limit", 1, _MOST_TOKENS),
            seed=self.number("Seed", -_LARGEST_SEED, _LARGEST_SEED),
            tool_choice=self._tool_choice(),
            parallel_calls=self.switch("Parallel calls"),
            thinking=self.switch("Thinking"),
        )
        lane_settings = self._lane_settings()
        conversation.template = template
        conversation.lane_settings = lane_settings
        conversation.system = self._system.text.strip()
        return True

    def _tool_choice(self) -> ToolChoice | None:
        typed = self.text("Tool choice")
        if not typed:
            return None
        return ToolChoice.parse(typed, [tool.name for tool in self._conversation.toolbox.offered])

    def _lane_settings(self) -> CaseSettings:
        results = parse_json(self.text("Tool results") or "{}", "Tool results")
        if not isinstance(results, dict):
            raise InputError("Tool results must be a JSON object, with a result for each tool's name.")
        return CaseSettings(
            retry_requests=self.number("Retry requests", 1, _MOST_RETRY_REQUESTS),
            retry_tokens=self.number("Retry tokens", 1, _MOST_TOKENS),
            tool_results=results or None,
        )
