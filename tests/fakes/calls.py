"""A server's counts, made by the probe's own book."""

from strictui.model.calls import CallCounts
from strictui.probe.counting.book import CallBook, added_up

_OUTCOMES = {"v": "valid", "i": "invalid", "r": "respelled", "a": "asked_again", "d": "declined", "u": "unchecked"}


def counts_of(*stretches, at=0):
    """Each stretch is a tool, its level, a letter for each call's outcome, and the rule that those at fault broke."""
    book = CallBook()
    for tool, level, letters, *rule in stretches:
        for letter in letters:
            at += 1
            call = {"at": at, "api": "chat", "tool": tool, "level": level, "policy_level": level}
            broken = rule[0] if rule and letter != "v" else None
            book.add(call | {"outcome": _OUTCOMES[letter], "rule": broken, "guard_obstacle": None})
    return CallCounts.from_json(added_up([book.snapshot()]))
