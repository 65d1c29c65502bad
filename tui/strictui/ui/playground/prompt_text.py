"""What the prompt box says of the next Enter: what it follows, and what it is sent with."""

from dataclasses import dataclass

from strictui.model.case import API_TITLES
from strictui.playground.conversation import Continuation, Conversation
from strictui.util.text import count, one_line

_MAX_NAME_CHARACTERS = 24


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
