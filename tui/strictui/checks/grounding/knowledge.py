"""Whether a value that nobody said may follow from what was said, by knowledge or by arithmetic."""

import re
from decimal import Decimal
from functools import cached_property
from typing import Any

from strictui.checks.grounding.support import HAN, Support, identifiers_of, words_of
from strictui.util.jsondata import is_number
from strictui.util.numbers import EXACT, StatedNumber, exact, fold, stated

_MAX_REQUEST_LENGTH = 2000  # of a longer request, only the end is read for what the call passed over
_SINGULAR = re.compile(r"\b(an?(?! few| couple| lot)|each|every|last|top|most|[a-z]{2,}est)\b")
_NEGATION = re.compile(r"\b(no|none|nothing|never|without)\b")
_NAME_IN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")  # a capital that no sentence's start explains
_QUOTED = re.compile(r"""(?<!\w)(['"`])(?P<text>[^'"`\n]{1,80})\1(?!\w)""")
_TAGGED = re.compile(r"(?<!\S)[#@]([a-z][\w-]*)")  # a channel or a person
_UNGUESSABLE_KEYS = frozenset(["id", "ids", "token", "password", "secret"])
_NOTATION = re.compile(r"[*~^|\\$=+?\[{]")  # of a glob, a revision, a pattern, a range or a schedule
_PROPER_NAME = re.compile(r"[A-Z][^\W\d_][^\d/_]*")
_FILE_ENDING = re.compile(r"\.[a-z]+$")
_HOST = re.compile(r"://(?:[\w-]+\.)*?(?P<name>[\w-]+)(?:\.[a-z]+)?(?:[:/?]|$)")  # the "github" of api.github.com
_SERIAL = re.compile(r"[a-z]+[-_#]?\d+")  # such as "ord-7"


def names_in(text: str) -> list[str]:
    """The capitalised words of a text that do not start a sentence."""
    return _NAME_IN_SENTENCE.findall(text)


def free_standing_numbers(text: str) -> list[StatedNumber]:
    """The numbers of a text, without those that end an id, such as "h100" or "ord-17"."""
    folded = fold(text)
    numbers = []
    for number in stated(folded):
        character_before = folded[number.start - 1 : number.start]
        if not re.match(r"[a-z-]", character_before):
            numbers.append(number)
    return numbers


class Inference:
    """What one call's values may have been worked out from.

    A value is not taken for knowledge where the call passes over something of its sort that the user asked for.
    """

    def __init__(self, request: str, conversation: Support, call: Support) -> None:
        self._request = request[-_MAX_REQUEST_LENGTH:]
        self._conversation = conversation
        self._call = call

    def may_give(self, value: Any, key: str) -> bool:
        if _UNGUESSABLE_KEYS.intersection(words_of(key)[-1:]):
            return False
        if is_number(value):
            return self._may_give_number(exact(value))
        return self._may_give_text(value)

    @cached_property
    def _numbers(self) -> list[StatedNumber]:
        return free_standing_numbers(self._request)

    @cached_property
    def _passes_over_a_number(self) -> bool:
        return not all(map(self._uses, self._numbers))

    def _uses(self, number: StatedNumber) -> bool:
        return any(map(self._call.has_number, number.readings))

    def _may_give_number(self, number: Decimal) -> bool:
        """A singular gives 1, a denial gives 0, and two numbers give their sum, product, difference or span."""
        if number in (0, 1):
            cue = _SINGULAR if number else _NEGATION
            if cue.search(fold(self._request)) and not self._passes_over_a_number:
                return True
        # With more than two numbers, almost any other could be worked out.
        if len(self._numbers) != 2 or not self._passes_over_a_number:
            return False
        one, other = (each.readings[0] for each in self._numbers)
        difference = EXACT.subtract(one, other).copy_abs()
        return number in (EXACT.add(one, other), EXACT.multiply(one, other), difference, EXACT.add(difference, 1))

    def _may_give_text(self, value: str) -> bool:
        """A notation, a path or a common word may be known. A name, an address or a serial number must be given."""
        folded = fold(value)
        if _NOTATION.search(value) and not re.fullmatch(r"\+[\d\W]+", value):
            return True
        if self._passes_over_one_like(folded):
            return False
        if host := _HOST.search(folded):
            return self._conversation.has_literal(host["name"]) and not self._has_unsaid_number(folded)
        if "@" in value or HAN.search(value) or _is_proper_name(value):
            return False
        if re.search(r"\d", folded):
            return not (_SERIAL.fullmatch(folded) or self._has_unsaid_number(folded) or self._passes_over_a_number)
        return bool(identifiers_of(folded)) or not self._passes_over_a_name

    def _has_unsaid_number(self, folded: str) -> bool:
        """One digit by itself may be a version or an index. More than one is an amount or an id."""
        parts = re.findall(r"[a-z\d]+", folded)
        return any(len(re.findall(r"\d", part)) > 1 and not self._conversation.has_literal(part) for part in parts)

    @cached_property
    def _passes_over_a_name(self) -> bool:
        named = names_in(self._request) + [match["text"] for match in _QUOTED.finditer(self._request)]
        named += _TAGGED.findall(self._request)
        return not all(map(self._call.has_name, named))

    def _passes_over_one_like(self, folded: str) -> bool:
        """Whether the request has an identifier of the value's shape that the call lacks: us-west-2 for us-east-1."""
        shapes = set(map(_shape, identifiers_of(folded)[:1]))
        alike = [said for said in identifiers_of(fold(self._request)) if _shape(said) in shapes]
        return not all(map(self._call.has_literal, alike))


def _is_proper_name(value: str) -> bool:
    return bool(_PROPER_NAME.fullmatch(value)) and not value.isupper() and not _FILE_ENDING.search(value)


def _shape(identifier: str) -> str:
    """A file's ending, or else an identifier's punctuation and, outside a path, whether it has digits."""
    if ending := _FILE_ENDING.search(identifier):
        return ending[0]
    is_numbered = "/" not in identifier and re.search(r"\d", identifier)
    return re.sub(r"[^\W_]", "", identifier) + ("0" if is_numbered else "")
