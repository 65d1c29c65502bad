"""The words that a trial's requests are made of, and the topic that a field's name points to."""

import tomllib
from collections.abc import Iterable
from functools import cache

from strictui.util.paths import SHIPPED
from strictui.util.records import Record


class Topic(Record, frozen=True):
    """Values for one sort of field, such as a city or a path. Each list of words is one string."""

    words: str = ""  # that name such a field
    formats: str = ""  # that mark such a field
    members: str = ""  # that an enum of this sort usually has
    is_prose: bool = False
    is_a_folder: bool = False  # on a disk, so that its path is a folder's
    strings: tuple[str, ...] = ()
    later: tuple[str, ...] = ()  # than any of `strings`, for the end of a range
    numbers: tuple[int | float, ...] = ()
    keys: tuple[str, ...] = ()  # for an object that declares none
    misses: tuple[str, ...] = ()  # that nearly have its format
    outsiders: tuple[str, ...] = ()  # that are no synonym of its usual members
    quotes: tuple[str, ...] = ()
    newlines: tuple[str, ...] = ()
    chinese: tuple[str, ...] = ()


class Vocabulary(Record, frozen=True):
    """The shipped file of words."""

    verbs: str
    capitals: str  # words that are written in capitals
    units: str
    sentences: tuple[str, ...]
    general: Topic
    topics: tuple[Topic, ...]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary.from_json(tomllib.loads((SHIPPED / "trial-words.toml").read_text(encoding="utf-8")))


def base_forms(word: str) -> list[str]:
    """The word, and what it may be without the s of a plural or of a verb."""
    return [word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"]


@cache
def _topics_by_word() -> dict[str, list[Topic]]:
    found: dict[str, list[Topic]] = {}
    for topic in vocabulary().topics:
        for word in topic.words.split():
            found.setdefault(word, []).append(topic)
    return found


def topics_named(words: Iterable[str]) -> list[Topic]:
    """The topics that the words name, in the words' order."""
    by_word = _topics_by_word()
    return [topic for word in words for form in dict.fromkeys(base_forms(word)) for topic in by_word.get(form, [])]
