"""Whether the user stated a value, or the model chose it.

A long history holds every common word, and a needless decline stops an agent's work. So a plain word or a single digit
counts only in the user's latest message.
"""

import re
from decimal import Decimal
from functools import cached_property
from typing import Any

from ...util import numbers
from ...util.jsondata import is_number, leaves, split
from .faults import Fault

# What coding agents put into the user's messages by themselves.
_INJECTED = re.compile(r"<(system-reminder|environment_context)>.*?</\1>", re.DOTALL)
_HAN = "\u3040-\u30ff\u3400-\u9fff"  # these scripts leave no blank between words
_WORD = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+|\d+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_NUMBER_IN_TEXT = re.compile(r"\d{2,}")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class _Text:
    """Some messages, as words and as numbers."""

    def __init__(self, messages: list[str]) -> None:
        self.folded = numbers.fold("\n".join(messages))

    @cached_property
    def _words(self) -> str:
        return f" {' '.join(_WORD.findall(self.folded))} "

    def has_words(self, words: list[str]) -> bool:
        """Whether it has these whole words in a row, whatever stands between them."""
        return f" {' '.join(words)} " in self._words

    @cached_property
    def _written_numbers(self) -> list[numbers.StatedNumber]:
        return list(numbers.stated(self.folded))

    @cached_property
    def all_numbers(self) -> set[Decimal]:
        return numbers.numbers_in(self.folded, self._written_numbers)

    @cached_property
    def free_numbers(self) -> set[Decimal]:
        """The numbers that are not the end of a word, as those of utf8 and sha256 are."""
        free = [
            each for each in self._written_numbers if not re.match("[a-z]", self.folded[each.start - 1 : each.start])
        ]
        return numbers.numbers_in(self.folded, free)


class UserWords:
    """What the user wrote in a conversation. A tool's result is no part of it."""

    def __init__(self, messages: list[str]) -> None:
        own = [text for message in messages if (text := _INJECTED.sub(" ", message).strip())]
        self._latest = _Text(own[-1:])
        self._earlier = _Text(own[:-1])

    def state(self, fault: Fault) -> bool:
        """Whether the value at a fault is the user's. A list or an object is, if any value in it is."""
        if not fault.path and fault.value is None:
            return False
        has_named_key = fault.is_undeclared or isinstance(fault.value, bool)
        if has_named_key and fault.path and fault.value is not None and self._name_key(split(fault.path)[-1]):
            return True
        return any(self._state_value(value) for _, value in leaves(fault.value))

    def numbers_within(self, value: Any) -> set[str]:
        """The user's numbers in a string that the model put together, such as the 48291 of ORD-48291."""
        runs = _NUMBER_IN_TEXT.findall(value) if isinstance(value, str) else []
        return {run for run in runs if self._state_number(Decimal(run))}

    def _state_value(self, value: Any) -> bool:
        if is_number(value):
            return self._state_number(Decimal(value).copy_abs())
        if not isinstance(value, str):
            return False
        if _PLAIN_NUMBER.fullmatch(value):
            return self._state_number(Decimal(value).copy_abs())
        text = numbers.fold(value).strip()
        words = _WORD.findall(text)
        if not words:  # only marks, such as an emoji
            return bool(text) and text in self._latest.folded
        if self._latest.has_words(words):
            return True
        return len(words) > 1 and self._earlier.has_words(words) and text in self._earlier.folded

    def _state_number(self, number: Decimal) -> bool:
        if number in range(10):
            return number in self._latest.free_numbers
        return number in self._latest.all_numbers or number in self._earlier.free_numbers

    def _name_key(self, key: str) -> bool:
        """Whether the user said a key's words, as "do a dry run" says dry_run."""
        words = _WORD.findall(numbers.fold(_CAMEL_HUMP.sub(" ", key)))
        if not words:
            return False
        if all(self._latest.has_words([word]) for word in words) or self._latest.has_words(["".join(words)]):
            return True
        return len(words) > 1 and self._earlier.has_words(words)
