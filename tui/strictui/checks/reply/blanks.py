"""Loops on blank characters, which a grammar allows without end between values and inside strings.

The parser of an XML call format hides such a loop. Inside a string it sends each newline or tab as an escape, and
anywhere else it sends nothing at all.
"""

import re

from strictui.model.reply import RUNAWAY_WHITESPACE, Reply

BLANKS_AT_LIMIT = 128  # this many in a row are a loop too, if they run into the token limit
_WINDOW = 2 * RUNAWAY_WHITESPACE + 1  # holds a whole loop of escapes, and half of one more
_CLOSED_BY_PARSER = re.compile(r'"\}\Z')  # what a parser may add to a value that was cut off


def trailing_blanks(text: str) -> int:
    """How many blank characters a text ends in."""
    return len(text) - len(text.rstrip())


def trailing_json_blanks(arguments: str) -> int:
    """How many blank characters unfinished arguments end in, up to a loop's worth. An escaped one counts once."""
    tail = arguments[-_WINDOW:].replace("\\\\", "_")  # so that the n after an escaped backslash stays a letter
    for escape in ("\\n", "\\t", "\\r"):
        tail = tail.replace(escape, " ")
    return trailing_blanks(tail.removesuffix("\\"))


def ends_in_loop(reply: Reply, *, hit_limit: bool) -> bool:
    """Whether a reply was seen to end in a loop: in its last call, or else among the tokens of its X-ray."""
    arguments = reply.calls[-1].arguments if reply.calls else ""
    if not hit_limit:
        return trailing_json_blanks(arguments) >= RUNAWAY_WHITESPACE
    xray = reply.figures.xray if reply.figures else None
    generated = "".join(token.text for token in xray.tokens) if xray else ""
    if generated:
        return trailing_blanks(generated) >= BLANKS_AT_LIMIT
    return trailing_json_blanks(_CLOSED_BY_PARSER.sub("", arguments)) >= BLANKS_AT_LIMIT


def may_hide_loop(reply: Reply) -> bool:
    """Whether a loop's worth of a reply's tokens never arrived, with no X-ray to show what they were.

    A parser also holds back a list or an object until it is whole, so this proves no loop.
    """
    if reply.figures and reply.figures.xray and reply.figures.xray.tokens:
        return False
    arrived = reply.reasoning + reply.text + "".join(call.name + call.arguments for call in reply.calls)
    most_tokens = len(arrived.encode(errors="replace"))  # no token is shorter than a byte
    return (reply.completion_tokens or 0) - most_tokens >= BLANKS_AT_LIMIT
