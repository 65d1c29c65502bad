"""The dialogs that set how a turn is sent: its lanes, its system prompt, its tool choice and its sampling."""

from textual.app import ComposeResult

from strictui.lanes import follow_ups
from strictui.lanes.registry import LANES
from strictui.model.case import CaseSettings, ToolChoice
from strictui.playground.conversation import Conversation
from strictui.ui.text import plain
from strictui.ui.widgets.dialogs import ChooseMany, Form, Toggle
from strictui.ui.widgets.editor import Editor
from strictui.ui.widgets.line import LineInput
from strictui.util.documents import parse_json
from strictui.util.errors import InputError
from strictui.util.jsondata import dumps
from strictui.util.text import count

_MOST_TOKENS = 10**9
_MOST_RETRY_REQUESTS = 20
_LARGEST_SEED = 2**62

_MAIN_LANES = ("loose", "typed", "guarded", "strict")
_MORE = "more"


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


class LanesDialog(ChooseMany):
    """Offers loose, typed, guarded and strict, and any other lane that is in use. Its last row unfolds the rest."""

    def __init__(self, chosen: list[str], locked: list[str]) -> None:
        self._locked = locked
        listed = [name for name in LANES if name in _MAIN_LANES or name in chosen]
        self._folded = [name for name in LANES if name not in listed]
        options = [(self._label(name), name, name in chosen) for name in listed]
        if self._folded:
            options.append((f"{'More…':<9} {count(len(self._folded), 'other lane')}", _MORE, False))
        super().__init__("Lanes", options, "A lane is one way of getting a call. Each is compared with the first.")

    def _label(self, name: str) -> str:
        summary = "Locked: this server lets no request lift its mask." if name in self._locked else LANES[name].summary
        return f"{name:<9} {summary}"

    def on_ticks_changed(self) -> None:
        ticked = self._ticks.ticked
        if _MORE not in ticked:
            return
        names = sorted(LANES, key=lambda name: name in self._folded)
        self._ticks.fill([(plain(self._label(name)), name, name in ticked) for name in names])

    def action_confirm(self) -> None:
        if self._ticks.current == _MORE:
            self._ticks.action_select()
        else:
            super().action_confirm()

    def answer(self) -> list[str]:
        ticked = super().answer()
        return [name for name in LANES if name in ticked]
