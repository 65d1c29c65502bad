"""A model's thought: where it stands in a reply's text, and whether the token limit cut it off.

With a reasoning parser, the server sends the thought apart. Without one, it is the start of the text.
"""

from typing import NamedTuple

from strictui.model.reply import Reply


class _Markers(NamedTuple):
    """How a family of models opens and closes a thought, and a reasoning parser of vLLM's that reads them."""

    opener: str
    closer: str
    parser: str


_MARKERS = (
    _Markers("<think>", "</think>", "qwen3"),
    _Markers("[THINK]", "[/THINK]", "mistral"),
    _Markers("<seed:think>", "</seed:think>", "seed_oss"),
    _Markers("<mm:think>", "</mm:think>", "minimax_m3"),
    _Markers("<|open|>think<|sep|>", "<|close|>think<|sep|>", "kimi_k3"),
    _Markers("<|channel>thought", "<channel|>", "gemma4"),
)


class ThoughtInText(NamedTuple):
    """A reply's text that begins with a thought, taken apart."""

    thought: str
    answer: str | None  # None if the thought never ends
    parser: str  # a reasoning parser that would have taken it out


def thought_in_text(text: str) -> ThoughtInText | None:
    """The thought that a text begins with. It may have no opener, which some chat templates write in the prompt."""
    text = text.lstrip()
    for opener, closer, parser in _MARKERS:
        thought, closed, answer = text.partition(closer)
        if text.startswith(opener):
            return ThoughtInText(thought.removeprefix(opener), answer if closed else None, parser)
        # A closer that does not end its line is more likely to be spoken of than used.
        if closed and opener not in thought and answer[:1] in ("", "\n"):
            return ThoughtInText(thought, answer, parser)
    return None


def answer_text(reply: Reply) -> str:
    """A reply's text, without any thought that it begins with."""
    found = thought_in_text(reply.text)
    return reply.text if found is None else found.answer or ""


def was_cut_in_thought(reply: Reply, *, begins_in_thought: bool) -> bool:
    """Whether the token limit ended a reply before its thought did.

    `begins_in_thought` says that a text with no marker is a thought too, as it is when the prompt has the opener.
    """
    if reply.finish_reason != "length" or reply.calls or reply.runaway:
        return False
    if reply.reasoning:
        return not reply.text
    if found := thought_in_text(reply.text):
        return found.answer is None
    return begins_in_thought and bool(reply.text.strip())
