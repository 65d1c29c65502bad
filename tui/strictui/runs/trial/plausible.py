"""Strings and numbers that a person might give for a field. They are suggestions, which its rules may yet refuse."""

import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import cycle
from random import Random
from typing import Any, TypeVar

from strictui.audit import scalars
from strictui.runs.trial.described import LONGEST_TEXT, MAX_CHOICES, examples, is_easy_to_copy
from strictui.runs.trial.fields import Field
from strictui.runs.trial.vocabulary import vocabulary
from strictui.util.jsondata import is_number

Value = TypeVar("Value")

LARGEST_BOUND = 10**15  # a larger one, such as zod writes for every integer, is nothing that a person would pass
_ROUND_DIGITS = ("1", "1.2", "1.5", "2", "2.5", "3", "4", "5", "6", "7", "7.5", "8", "9")
_ROUND_NUMBERS = [Decimal(digits).scaleb(power) for power in range(-4, 16) for digits in _ROUND_DIGITS]
_NEAREST = 8  # round numbers that are suggested around one target
_USUAL_NUMBER = 5
_WIDEST_EVEN_RANGE = 200  # in a wider range, the usual values lie near its start and are not spread over it
_SPREAD = (0.2, 0.35, 0.65, 0.8)  # places in a range
_ENDS_A_RANGE = {"end", "until", "to", "before", "return", "out", "checkout"}


def suggestions(field: Field, random: Random) -> Iterator[list[Any]]:
    """Groups of values for a field that holds no others, from the most natural group to the least."""
    if field.choices:
        yield shuffled([choice for choice in field.choices[:MAX_CHOICES] if choice is not None], random)
        yield [None]
    elif field.type == "string":
        own = [*field.listed_choices, *(example for example in _examples(field) if isinstance(example, str))]
        yield shuffled(own, random)
        if not field.takes_only_its_own_values:
            yield from _strings(field, random)
    elif field.type in ("integer", "number"):
        yield shuffled([example for example in _examples(field) if is_number(example)], random)
        yield from _numbers(field, random)
    elif field.type == "boolean":
        yield [True, False]
    else:
        yield [None]


def shuffled(values: Iterable[Value], random: Random) -> list[Value]:
    copy = list(values)
    random.shuffle(copy)
    return copy


def _examples(field: Field) -> list[Any]:
    """The values that a field's own schema gives, with its default."""
    default = field.node.get("default")
    return [*examples(field.node), *([default] if is_easy_to_copy(default) else [])]


def topic_strings(field: Field, random: Random) -> list[str]:
    """The strings of a field's topic, with their digits filled in."""
    topic = field.text_topic
    templates = topic.strings
    if topic.later and _ENDS_A_RANGE.intersection(field.words):
        templates = topic.later
    return [re.sub("#", lambda _: str(random.randint(1, 9)), each) for each in shuffled(templates * 3, random)]


def _strings(field: Field, random: Random) -> Iterator[list[str]]:
    usual = topic_strings(field, random)
    general = shuffled(vocabulary().general.strings, random)
    shortest = int(field.node.get("minLength", 0))
    yield usual
    if shortest <= LONGEST_TEXT:
        yield [text for start in usual for text in lengthened(field, start, shortest, random)[:1]]
    if "pattern" in field.node:
        yield [text for text in scalars.plain_matches(field.node["pattern"], random.random()) if is_easy_to_copy(text)]
    yield general
    if "maxLength" in field.node:
        yield [text[: int(field.node["maxLength"])] for text in general]
    if shortest <= LONGEST_TEXT:
        yield [text for start in general for text in lengthened(field, start, shortest, random)]
        # The audit's own matches of a pattern differ by process.
        unpatterned = {keyword: rule for keyword, rule in field.node.items() if keyword != "pattern"}
        yield [str(edge.value) for edge in scalars.strings(unpatterned) if is_easy_to_copy(str(edge.value))]


def lengthened(field: Field, start: str, length: int, random: Random) -> list[str]:
    """Ways to go on from `start` to at least `length` characters, the most natural first."""
    names = shuffled(vocabulary().general.strings, random)
    texts = [
        _extended(start, names, " " if " " in start else "-", length),
        _extended(start, names, "", length),
        _extended(start, [name.upper() for name in names], "", length),
        _extended(start, list("4829137"), "", length),
    ]
    if field.text_topic.is_prose and len(start) < length:
        words = " ".join(shuffled(vocabulary().sentences, random)).split()
        prose = _extended(f"{start}.", words, " ", length)
        sentences = _extended(f"{start}.", shuffled(vocabulary().sentences, random), " ", length)
        fits = len(sentences) <= field.node.get("maxLength", math.inf) or length > field.node["maxLength"]
        texts.insert(0, sentences if fits else prose)
    return texts


def _extended(text: str, pieces: list[str], joint: str, length: int) -> str:
    following = cycle(pieces)
    while len(text) < length:
        text += joint + next(following)
    return text


def bound(field: Field, *keywords: str) -> float | None:
    """The first of these bounds that a field has, unless it is too large to mean anything."""
    for keyword in keywords:
        value = field.node.get(keyword)
        if is_number(value) and abs(field.node[keyword]) < LARGEST_BOUND:
            return float(field.node[keyword])
    return None


def _numbers(field: Field, random: Random) -> Iterator[list[Any]]:
    for topic in field.topics:
        yield shuffled(topic.numbers, random)
    low = bound(field, "exclusiveMinimum", "minimum")
    high = bound(field, "exclusiveMaximum", "maximum")
    nearby = _usual_numbers(field, low, high)
    yield shuffled([number for number in nearby if isinstance(number, int) and number != 0], random)
    yield shuffled(nearby, random)
    if all(abs(value) < LARGEST_BOUND**2 for value in field.node.values() if is_number(value)):
        yield [edge.value for edge in scalars.numbers(field.node, whole=field.type == "integer")]


def _usual_numbers(field: Field, low: float | None, high: float | None) -> list[int | float]:
    """Round numbers that are spread over a narrow range, or over one that is on both sides of 0. Else, small ones."""
    if low is None or high is None or (high - low > _WIDEST_EVEN_RANGE and low >= 0):
        return round_numbers(field, _small_number(low, high))
    ranked = [round_numbers(field, low + (high - low) * place) for place in _SPREAD]
    return list(dict.fromkeys(number for numbers in ranked for number in numbers[:2]))


def _small_number(low: float | None, high: float | None) -> float:
    if low is not None and low >= _USUAL_NUMBER:
        return low * 2
    if high is not None and high <= _USUAL_NUMBER:
        return high - _USUAL_NUMBER
    return _USUAL_NUMBER


def round_numbers(field: Field, target: float) -> list[int | float]:
    """Numbers near a target that people say, such as 750 and 1500, the nearest first. They heed `multipleOf`."""
    goal = Decimal(str(target))
    numbers = [Decimal(0), *_ROUND_NUMBERS, *(-number for number in _ROUND_NUMBERS)]
    if step := bound(field, "multipleOf"):
        unit = Decimal(str(step))
        numbers = [(round(goal / unit) + shift) * unit for shift in range(-_NEAREST, _NEAREST)]
    if field.type == "integer" or (abs(goal) >= 2 and not step):
        numbers = [number for number in numbers if number == int(number)]
    numbers.sort(key=lambda number: (abs(number - goal), -number))
    return [int(number) if number == int(number) else float(number) for number in numbers[:_NEAREST]]
