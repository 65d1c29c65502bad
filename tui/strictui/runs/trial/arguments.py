"""Valid arguments for a tool, with values that a person might give."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import cycle
from random import Random
from typing import Any, TypeVar

from strictui.audit import scalars
from strictui.runs.trial.fields import LONGEST_TEXT, MAX_CHOICES, Field, examples, is_easy_to_copy
from strictui.runs.trial.vocabulary import vocabulary
from strictui.util.jsondata import Json, dumps, is_number, leaves, same

MAX_VALUES = 200  # that one request asks for
MAX_OPTIONAL_VALUES = 40  # a request with this many values gets no further optional key
MAX_ITEMS = 50
_MAX_STEPS = 40_000  # for all the cases of one tool
_MAX_STEPS_A_CALL = 1000
_ENOUGH_VALUES = 3  # for one field, after which less natural ones are left out
_ATTEMPTS = 4  # at one call, since a condition may refuse some pairs of values

Value = TypeVar("Value")

LARGEST_BOUND = 10**15  # a larger one, such as zod writes for every integer, is nothing that a person would pass
_ROUND_DIGITS = ("1", "1.2", "1.5", "2", "2.5", "3", "4", "5", "6", "7", "7.5", "8", "9")
_ROUND_NUMBERS = [Decimal(digits).scaleb(power) for power in range(-4, 16) for digits in _ROUND_DIGITS]
_NEAREST = 8  # round numbers that are suggested around one target
_USUAL_NUMBER = 5
_WIDEST_EVEN_RANGE = 200  # in a wider range, the usual values lie near its start and are not spread over it
_SPREAD = (0.2, 0.35, 0.65, 0.8)  # places in a range
_ENDS_A_RANGE = {"end", "until", "to", "before", "return", "out", "checkout"}


class NoValue(Exception):
    """No valid value was found for a field."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


class TooLarge(Exception):
    """A call needs more values, or more work, than the limits allow."""


@dataclass
class _Draft:
    """One call while it is being made."""

    is_full: bool  # whether it gets its optional keys
    through: list[Field]  # the fields that it must have
    used: list[Any]  # its values so far
    steps: int = 0


class ArgumentMaker:
    """A maker of calls for one tool. Each call takes the next values of each field, so that calls differ."""

    def __init__(self, roots: list[Field], random: Random) -> None:
        self.random = random
        self._roots = roots
        self._values: dict[Field, list[Any]] = {}
        self._turns: Counter[Field | str] = Counter()
        self._steps = 0

    def call(self, *, full: bool = False, through: Field | None = None) -> Json:
        """Valid arguments with the required keys, or all keys, and the field `through`. Raises NoValue or TooLarge."""
        lineage = through.lineage if through else []
        failure = NoValue("")
        for _ in range(_ATTEMPTS):
            try:
                arguments: Json = self._one_of(self._roots, _Draft(full, lineage, used=[]))
            except NoValue as error:
                failure = error
                continue
            if sum(1 for _ in leaves(arguments)) > MAX_VALUES:
                raise TooLarge
            if isinstance(arguments, dict) and self._roots[0].tool.validator.is_valid(arguments):
                return arguments
        raise failure

    def items(self, field: Field, length: int) -> list[Any]:
        """So many valid items for an array, or as many as can be found. Raises TooLarge."""
        return self._items(field, length, _Draft(is_full=False, through=[], used=[]))

    def _one_of(self, forms: list[Field], draft: _Draft) -> Any:
        """A value in one of the forms, which take turns. There is at least one."""
        forms = [form for form in forms if form in draft.through] or forms
        failures = []
        for form in self._in_turn(forms[0].path, forms):
            try:
                return self._value(form, draft)
            except NoValue as error:
                failures.append(error)
        raise failures[0]

    def _in_turn(self, owner: Field | str, options: list[Any]) -> list[Any]:
        """The options, from one further on than the last time."""
        start = self._turns[owner] % max(1, len(options))
        self._turns[owner] += 1
        return options[start:] + options[:start]

    def _member(self, field: Field, key: str | int, draft: _Draft) -> Any:
        if not field.members(key):
            raise NoValue(field.path)
        return self._one_of(field.members(key), draft)

    def _value(self, field: Field, draft: _Draft) -> Any:
        self._steps += 1
        draft.steps += 1
        if self._steps > _MAX_STEPS or draft.steps > _MAX_STEPS_A_CALL:
            raise TooLarge
        if field.choices or field.type not in ("object", "array"):
            return self._scalar(field, draft)
        if field.type == "object":
            return self._object(field, draft)
        return self._array(field, draft)

    def _scalar(self, field: Field, draft: _Draft) -> Any:
        """The field's next value, and if possible one that the call does not have yet."""
        if field not in self._values:
            self._values[field] = self._valid_values(field)
        values = self._in_turn(field, self._values[field])
        if not values:
            raise NoValue(field.path)
        unused = [value for value in values if isinstance(value, bool) or value not in draft.used]
        if not unused and isinstance(field.key, int) and not field.choices:
            unused = [value for value in _variants(values[0]) if value not in draft.used and field.allows(value)]
        value = (unused or values)[0]
        draft.used.append(value)
        return value

    def _valid_values(self, field: Field) -> list[Any]:
        found: dict[str, Any] = {}
        at_default = []
        for group in _suggestions(field, self.random):
            for value in filter(field.allows, group):
                # To ask for an optional key's default is to ask for nothing, and a model may rightly leave it out.
                if field.is_optional and same(value, field.node.get("default")):
                    at_default.append(value)
                else:
                    found.setdefault(dumps(value), value)
            if len(found) >= _ENOUGH_VALUES or (found and field.choices):
                break
        return list(found.values()) or at_default[:1]

    def _object(self, field: Field, draft: _Draft) -> Json:
        needed = [*field.required, *(str(inner.key) for inner in draft.through if inner.parent is field)]
        members = {key: self._member(field, key, draft) for key in dict.fromkeys(needed) if key in field.keys}
        is_valid = field.allows(members)
        for key in map(str, field.keys):
            wants_more = draft.is_full and bool(field.declared)
            says_enough = bool(members) or field.parent is None
            if (is_valid and says_enough and not wants_more) or (is_valid and len(draft.used) >= MAX_OPTIONAL_VALUES):
                break
            if key in members:
                continue
            try:
                value = self._member(field, key, draft)
            except NoValue:
                continue
            if value in (None, [], {}):
                continue
            stays_valid = field.allows(members | {key: value})
            if stays_valid or not is_valid:
                members[key] = value
                is_valid = stays_valid
        if not is_valid:
            raise NoValue(field.path)
        return {key: members[key] for key in map(str, field.keys) if key in members}

    def _array(self, field: Field, draft: _Draft) -> list[Any]:
        fewest = int(field.node.get("minItems", 0))
        if fewest > MAX_ITEMS:
            raise TooLarge
        positional = len(field.keys) - 1
        usual = positional if positional > 0 else 2
        if field.keys and any(form.type in ("object", "array") for form in field.members(0)) and not draft.is_full:
            usual = max(positional, 1)
        items = self._items(field, max(fewest, min(usual, int(field.node.get("maxItems", usual)))), draft)
        for length in range(len(items), -1, -1):
            if field.allows(items[:length]):
                return items[:length]
        raise NoValue(field.path)

    def _items(self, field: Field, length: int, draft: _Draft) -> list[Any]:
        items = []
        for index in range(length if field.keys else 0):
            try:
                items.append(self._member(field, min(index, len(field.keys) - 1), draft))
            except NoValue:
                break
        return items


def _variants(value: Any) -> list[Any]:
    """More values like this one, for a list that is longer than the vocabulary."""
    if isinstance(value, str):
        name, at, domain = value.partition("@")
        return [f"{name}{number}{at}{domain}" for number in range(2, MAX_ITEMS)]
    if isinstance(value, int | float):
        return [value + number for number in range(1, MAX_ITEMS * 2)]
    return []


def _suggestions(field: Field, random: Random) -> Iterator[list[Any]]:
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
