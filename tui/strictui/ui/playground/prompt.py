"""The prompt box, and what it says of the next Enter: what that follows, and what it is sent with."""

from collections import deque
from dataclasses import dataclass, replace

from textual import events
from textual.binding import Binding

from strictui.model.case import API_TITLES
from strictui.playground.conversation import Continuation, Conversation
from strictui.ui.sizes import BORDER_LABEL_MARGIN
from strictui.ui.text import MUTED, fitting, plain
from strictui.ui.widgets.editor import Editor
from strictui.util.text import count, one_line

_MAX_NAME_CHARACTERS = 24

_NEW_LINE_KEYS = ("ctrl+j", "shift+enter", "alt+enter")
_CLEAR_KEY = "ctrl+c"
_EARLIER_KEY = "up"
_LATER_KEY = "down"
_MAX_HISTORY = 200


@dataclass(frozen=True)
class PromptText:
    """The words on and in the prompt box."""

    title: str  # what Enter does
    alternative: str  # how to do something else, by a key outside the prompt
    placeholder: str


def prompt_text(conversation: Conversation, *, can_go_on: bool) -> PromptText:
    """`can_go_on` is whether the turn on show has a reply."""
    continuation = conversation.continuation
    if continuation and continuation.unanswered_call:
        return _asking_for_result(continuation)
    if continuation:
        title = f"Enter continues from the {continuation.reply.label} reply"
        return PromptText(title, "n starts afresh", "Type a follow-up")
    if conversation.history:
        title = f"Enter continues after {count(len(conversation.history), 'message')}"
        return PromptText(title, "n starts afresh", "Type a prompt")
    alternative = "g goes on from this turn" if can_go_on else ""
    return PromptText("Enter starts afresh", alternative, "Type a prompt, or press Enter alone for an example")


def _asking_for_result(continuation: Continuation) -> PromptText:
    assert continuation.unanswered_call
    reply = continuation.reply
    tool = one_line(continuation.unanswered_call.name, _MAX_NAME_CHARACTERS)
    call = f"the {reply.label} call"
    if len(reply.calls) > 1:
        call = f"{reply.label} call {len(continuation.tool_results) + 1} of {len(reply.calls)}"
    alternative = "g takes another lane, n starts afresh" if len(continuation.turn.replies()) > 1 else "n starts afresh"
    return PromptText(f"Enter answers {call}", alternative, f"No tool is run. Type what {tool} would have returned")


def request_notes(conversation: Conversation, *, levels_in_use: bool) -> list[str]:
    """What the next prompt will be sent with."""
    toolbox = conversation.toolbox
    params = conversation.template.params
    notes = []
    if (api := conversation.template.api) != "chat":
        notes.append(f"{API_TITLES[api]} API")
    if toolbox.tools:
        notes.append(f"tools: {one_line(toolbox.name, _MAX_NAME_CHARACTERS)} ({len(toolbox.offered)})")
    if levels := conversation.draft.levels:
        notes.append(f"{count(len(levels), 'level')} {'set' if levels_in_use else 'not in use'}")
    notes.append(f"temperature {'default' if params.temperature is None else params.temperature}")
    notes.append("one named tool" if params.tool_mode == "named" else params.tool_mode)
    if conversation.thinking:
        notes.append(f"thinking {conversation.thinking}")
    if conversation.system:
        notes.append("system prompt")
    return notes


class Prompt(Editor):
    """The box that prompts and tools' results are typed in. Enter sends, and the other keys are readline's."""

    BINDINGS = [
        Binding("ctrl+a", "cursor_line_start", "Start of line"),
        Binding("ctrl+e", "cursor_line_end", "End of line"),
        Binding("ctrl+b", "cursor_left", "Back"),
        Binding("ctrl+f", "cursor_right", "Forward"),
        Binding("alt+b", "cursor_word_left", "Word back"),
        Binding("alt+f", "cursor_word_right", "Word forward"),
        Binding("ctrl+d", "delete_right", "Delete"),
        Binding("ctrl+u", "kill('delete_to_start_of_line')", "Cut to start"),
        Binding("ctrl+k", "kill('delete_to_end_of_line_or_delete_line')", "Cut to end"),
        Binding("ctrl+w,alt+backspace", "kill('delete_word_left')", "Cut word before"),
        Binding("alt+d", "kill('delete_word_right')", "Cut next word"),
        Binding("ctrl+y", "yank", "Paste the cut"),
        Binding("ctrl+t", "transpose", "Swap characters"),
        Binding("ctrl+underscore", "undo", "Undo"),
        Binding("ctrl+p", "recall(1)", "Earlier prompt"),
        Binding("ctrl+n", "recall(-1)", "Later prompt"),
        Binding("ctrl+r", "search_back", "Search earlier prompts"),
    ]
    # What `on_key` does with the keys that it takes before the text box can. The manual lists them from here.
    TAKEN_KEYS = {
        _NEW_LINE_KEYS: "Start a new line",
        (_CLEAR_KEY,): "Clear the box; if it is empty, cancel the replies, or else quit",
        (_EARLIER_KEY, _LATER_KEY): "Recall earlier prompts",
    }

    def __init__(self) -> None:
        super().__init__()
        self._earlier: deque[str] = deque(maxlen=_MAX_HISTORY)
        self._steps_back = 0  # which earlier prompt is in the box: 1 is the latest, and 0 is none
        self._draft = ""  # what was being typed before one was recalled
        self._killed = ""

    def label(self, text: PromptText, notes: list[str]) -> None:
        """Shows what Enter does above the box, and what goes with it below. Without the focus, it says how to type."""
        room = self.app.size.width - BORDER_LABEL_MARGIN
        if not self.has_focus:
            text = PromptText("Press Enter to type", text.alternative, "Letters and digits are keys now")
        elif text.alternative:
            text = replace(text, alternative=f"esc, then {text.alternative}")
        self.border_title = fitting([plain(text.title, "bold"), plain(text.alternative, MUTED)], room, " · ")
        self.border_subtitle = fitting(map(plain, notes), room, " · ")
        self.placeholder = plain(text.placeholder)

    def take(self) -> None:
        """Clears the box, and keeps its text for recall."""
        latest = self._earlier[-1] if self._earlier else None
        if self.text.strip() and self.text != latest:
            self._earlier.append(self.text)
        self._steps_back = 0
        self.show("")

    async def on_key(self, event: events.Key) -> None:
        row, _ = self.cursor_location
        if event.key in _NEW_LINE_KEYS:
            self.insert("\n")
        elif event.key == _CLEAR_KEY and self.text and self.selection.is_empty:
            self.take()
        elif event.key == _EARLIER_KEY and row == 0 and self._steps_back < len(self._earlier):
            self.action_recall(1)
        elif event.key == _LATER_KEY and row == self.document.line_count - 1 and self._steps_back > 0:
            self.action_recall(-1)
        elif event.key == "enter":
            await self.run_action("screen.send")
        else:
            return
        event.stop()
        event.prevent_default()

    def action_recall(self, steps: int) -> None:
        steps_back = self._steps_back + steps
        if not 0 <= steps_back <= len(self._earlier):
            return
        if self._steps_back == 0:
            self._draft = self.text
        self._steps_back = steps_back
        self.show(self._earlier[-steps_back] if steps_back else self._draft)

    def action_search_back(self) -> None:
        """Recalls the next earlier prompt that holds what had been typed."""
        wanted = (self._draft if self._steps_back else self.text).casefold()
        for steps_back in range(self._steps_back + 1, len(self._earlier) + 1):
            if wanted in self._earlier[-steps_back].casefold():
                self.action_recall(steps_back - self._steps_back)
                return

    async def action_kill(self, deletion: str) -> None:
        """Runs one of the text box's own deletions, and keeps what it took for `yank`."""
        before = self.text
        await self.run_action(deletion)
        start = self._cursor_index
        self._killed = before[start : start + len(before) - len(self.text)] or self._killed

    def action_yank(self) -> None:
        self.insert(self._killed)

    def action_transpose(self) -> None:
        """Swaps the characters around the cursor or, at the end of a line, the last two."""
        row, column = self.cursor_location
        line = self.document.get_line(row)
        end = min(column + 1, len(line))
        if end >= 2:
            self.replace(line[end - 1] + line[end - 2], (row, end - 2), (row, end))
            self.move_cursor((row, end))

    @property
    def _cursor_index(self) -> int:
        return len(self.get_text_range((0, 0), self.cursor_location))
