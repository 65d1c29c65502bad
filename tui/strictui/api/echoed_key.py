"""Hiding the API key in a reply that repeats it, as a debugging proxy's may."""

from msgspec.structs import replace

from strictui.model.reply import Call, Reply
from strictui.util.secrets import HIDDEN, SHORTEST_KEY

_RAW_WITHHELD = "The raw reply is not kept, because it spells the API key in pieces."

KEY_ECHOED = "the server repeated the API key in its reply, where it is now hidden"  # one of a reply's quirks


def without_key(reply: Reply, key: str | None) -> Reply:
    """A short key, such as "none", is left alone: hiding it would change the words of an ordinary call."""
    if not key or len(key) < SHORTEST_KEY:
        return reply
    written = [reply.text, reply.reasoning, *(part for call in reply.calls for part in (call.name, call.arguments))]
    written += reply.guard.reasons if reply.guard else []
    is_written = any(key in text for text in written)
    labels = [reply.raw, reply.id, reply.finish_reason or "", *reply.quirks, *(call.id for call in reply.calls)]
    others = [without_key(choice, key) for choice in reply.other_choices]
    is_written = is_written or any(KEY_ECHOED in choice.quirks for choice in others)
    if not is_written and not any(key in text for text in labels):
        return reply

    def hidden(text: str) -> str:
        return text.replace(key, HIDDEN)

    # A stream may cut the key between its events, escapes may respell it, and logprobs repeat it token by token.
    is_plain_body = reply.raw.startswith("{") and not reply.logprobs and not others
    is_whole_in_raw = is_plain_body and reply.raw.count(key) >= sum(text.count(key) for text in written)
    is_in_pieces = is_written and reply.raw and not is_whole_in_raw
    return replace(
        reply,
        calls=[Call(hidden(call.name), hidden(call.arguments), hidden(call.id)) for call in reply.calls],
        text=hidden(reply.text),
        reasoning=hidden(reply.reasoning),
        finish_reason=reply.finish_reason and hidden(reply.finish_reason),
        id=hidden(reply.id),
        quirks=[*map(hidden, reply.quirks), *([KEY_ECHOED] if is_written else [])],
        logprobs=[] if is_written else reply.logprobs,
        raw=_RAW_WITHHELD if is_in_pieces else hidden(reply.raw),
        guard=reply.guard and replace(reply.guard, reasons=list(map(hidden, reply.guard.reasons))),
        other_choices=others,
    )
