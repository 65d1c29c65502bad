"""The words for what an agent gets from a reply. Every screen and report uses these, and no others."""

from typing import Literal, get_args

Word = Literal["right", "valid", "changed", "silently_wrong", "invalid", "declined", "no_call", "failed"]
WORDS: tuple[Word, ...] = get_args(Word)
VALID_CALL_WORDS: tuple[Word, ...] = ("valid", "changed", "silently_wrong")  # "right" may be words in place of a call
_TEXTS: dict[Word, str] = {"changed": "valid, but changed", "silently_wrong": "silently wrong", "no_call": "no call"}
WORD_MARKS: dict[Word, str] = {
    "right": "✓",
    "valid": "✓",
    "changed": "⚠",
    "silently_wrong": "⚠",
    "invalid": "✗",
    "declined": "⊘",
    "no_call": "○",
    "failed": "!",
}


def word_text(word: Word) -> str:
    return _TEXTS.get(word, word)


def marked_word(word: Word) -> str:
    """Such as "✗ invalid"."""
    return f"{WORD_MARKS[word]} {word_text(word)}"
