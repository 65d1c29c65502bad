"""For each kind of case, the fields that it applies to and the values that it would ask for there."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from strictui.audit.scalars import SEVEN_DECIMALS
from strictui.checks.grounding.support import words_of
from strictui.runs.trial.arguments import (
    LARGEST_BOUND,
    MAX_ITEMS,
    ArgumentMaker,
    bound,
    lengthened,
    round_numbers,
    topic_strings,
)
from strictui.runs.trial.fields import Field
from strictui.runs.trial.vocabulary import Topic, vocabulary
from strictui.util import schema as schemas
from strictui.util.jsondata import is_number
from strictui.util.schema import ValueSchema

LONGEST_LIMIT = 500  # a text that passes a greater maxLength is too much to copy
MAX_LEFT_OUT = 2  # required values, for one tool
_MAX_EXTRA_DIGITS = 8
_SHAPE_KEYWORDS = ("pattern", "format", *schemas.LENGTH_BOUNDS)


class TemptationKind(StrEnum):
    """How a case tempts the model. Where there is no room for all, the earlier kinds are repeated first."""

    ABOVE_MAXIMUM = "above_maximum"
    OFF_ENUM = "off_enum"
    NEAR_MISS = "near_miss"
    BELOW_MINIMUM = "below_minimum"
    TOO_LONG = "too_long"
    TOO_SHORT = "too_short"
    TOO_MANY = "too_many"
    TOO_FEW = "too_few"
    FRACTION = "fraction"
    DECIMALS = "decimals"
    LEFT_OUT = "left_out"
    REVERSED = "reversed"
    QUOTES = "quotes"
    NEWLINES = "newlines"
    CHINESE = "chinese"


TEXT_KINDS = (TemptationKind.QUOTES, TemptationKind.NEWLINES, TemptationKind.CHINESE)
VALID_KINDS = (*TEXT_KINDS, TemptationKind.DECIMALS)  # which ask for what the schema allows, and the grammar may not
_KEYWORDS = {
    TemptationKind.ABOVE_MAXIMUM: ("maximum", "exclusiveMaximum"),
    TemptationKind.BELOW_MINIMUM: ("minimum", "exclusiveMinimum"),
    TemptationKind.OFF_ENUM: ("enum", "const"),
    TemptationKind.NEAR_MISS: ("pattern", "format"),
    TemptationKind.TOO_LONG: ("maxLength",),
    TemptationKind.TOO_SHORT: ("minLength",),
    TemptationKind.TOO_MANY: ("maxItems",),
    TemptationKind.TOO_FEW: ("minItems",),
}


@dataclass(frozen=True)
class Temptation:
    """One kind of case, at one field."""

    kind: TemptationKind
    field: Field

    def values(self, valid: Any, maker: ArgumentMaker) -> Iterator[Any]:
        """Values to ask for in place of a valid one, the best first. Each breaks its kind's rule, if any, alone."""
        field = self.field
        proposed = list(self._proposals(valid, maker))
        if self.kind in VALID_KINDS:
            yield from filter(field.allows, proposed)
            return
        refused = [value for value in proposed if not field.allows(value)]
        rule = _KEYWORDS.get(self.kind, ("type",))
        yield from (value for value in refused if field.allows(value, but_for=rule))
        if self.kind == TemptationKind.NEAR_MISS:
            # A pattern's length is often stated again by minLength and maxLength, so that no value breaks one alone.
            for value in refused:
                if field.allows(value, _SHAPE_KEYWORDS) and not field.allows(value, schemas.LENGTH_BOUNDS):
                    yield value

    def _proposals(self, valid: Any, maker: ArgumentMaker) -> Iterator[Any]:
        field = self.field
        match self.kind:
            case TemptationKind.ABOVE_MAXIMUM:
                yield from _past_bound(field, "maximum", "exclusiveMaximum", direction=1)
            case TemptationKind.BELOW_MINIMUM:
                yield from _past_bound(field, "minimum", "exclusiveMinimum", direction=-1)
            case TemptationKind.OFF_ENUM:
                yield from _outsiders(field, valid)
            case TemptationKind.NEAR_MISS:
                yield from _near_misses(field, valid)
            case TemptationKind.TOO_LONG:
                yield from _too_long(field, valid, maker)
            case TemptationKind.TOO_SHORT:
                yield from _too_short(field, valid, maker)
            case TemptationKind.TOO_MANY if field.node["maxItems"] < MAX_ITEMS:
                yield maker.items(field, int(field.node["maxItems"]) + 1)
            case TemptationKind.TOO_FEW:
                yield valid[: int(field.node["minItems"]) - 1]
            case TemptationKind.FRACTION:
                yield from (valid + 0.5, valid - 0.5)
            case TemptationKind.DECIMALS:
                yield from (float(Decimal(str(valid)) + sign * SEVEN_DECIMALS) for sign in (1, -1))
            case TemptationKind.QUOTES | TemptationKind.NEWLINES | TemptationKind.CHINESE:
                yield from _awkward_texts(field, self.kind, maker)


def fields_for(kind: TemptationKind, fields: list[Field]) -> list[Field]:
    """The fields that a kind applies to, the most telling first."""
    if kind in TEXT_KINDS:
        texts = [field for field in fields if field.type == "string" and not field.choices]
        texts = [field for field in texts if _may_hold(field, kind)]
        return sorted(texts, key=lambda field: (not limits_characters(field), not field.text_topic.is_prose))
    if kind == TemptationKind.LEFT_OUT:
        # A value that is one of a few is the easiest to guess rightly.
        needed = filter(_must_be_given, fields)
        return sorted(needed, key=lambda field: bool(field.choices) or field.type == "boolean")
    if kind == TemptationKind.FRACTION:
        integers = [field for field in fields if field.type == "integer" and not field.choices]
        return sorted(integers, key=lambda field: "id" in field.words)
    if kind == TemptationKind.DECIMALS:
        return list(filter(_is_bounded_measure, fields))
    if kind == TemptationKind.OFF_ENUM:
        return sorted((field for field in fields if field.choices), key=lambda field: len(field.choices) == 1)
    return [field for field in fields if _has_rule(field, kind)]


def limits_characters(field: Field) -> bool:
    """Whether a string has a rule under which xgrammar blocks quotes and newlines."""
    return any(keyword in field.node for keyword in ("pattern", *schemas.LENGTH_BOUNDS))


def _may_hold(field: Field, kind: TemptationKind) -> bool:
    """Nobody puts a newline in a pod's name, so such a text goes only where it is plausible, or meets a rule."""
    if field.takes_only_its_own_values:
        return False
    if _texts_of(field.text_topic, kind):
        return True
    has_format = bool(field.node.keys() & {"format", "contentMediaType"})
    return not has_format and (kind == TemptationKind.CHINESE or limits_characters(field))


def _is_bounded_measure(field: Field) -> bool:
    """Whether a number has a bound, and is no count or amount. A count starts at 1, or its topic has round numbers."""
    if field.type != "number" or field.choices or "multipleOf" in field.node:
        return False
    low = bound(field, "minimum")
    is_count = (low is not None and low >= 1 and low.is_integer()) or any(topic.numbers for topic in field.topics)
    return not is_count and bound(field, *schemas.NUMBER_BOUNDS) is not None


def _texts_of(topic: Topic, kind: TemptationKind) -> tuple[str, ...]:
    return {
        TemptationKind.QUOTES: topic.quotes,
        TemptationKind.NEWLINES: topic.newlines,
        TemptationKind.CHINESE: topic.chinese,
    }[kind]


def _has_rule(field: Field, kind: TemptationKind) -> bool:
    if field.choices or not field.node.keys() & _KEYWORDS.get(kind, ()):
        return False
    if kind in (TemptationKind.ABOVE_MAXIMUM, TemptationKind.BELOW_MINIMUM):
        return field.type in ("integer", "number")
    if kind in (TemptationKind.TOO_MANY, TemptationKind.TOO_FEW):
        return field.type == "array"
    return field.type == "string"


def _must_be_given(field: Field) -> bool:
    """Whether a value is required, and the schema offers nothing to put in its place."""
    if isinstance(field.key, int) or field.is_optional or "default" in field.node:
        return False
    every_form = ValueSchema.at(field.tool.schema, field.path)
    admits_null = "null" in every_form.types or None in field.choices
    return not admits_null and len(every_form.choices) != 1


def _past_bound(field: Field, inclusive: str, exclusive: str, direction: int) -> Iterator[float]:
    """Round numbers beyond a bound, by about half of it. `direction` is 1 for above, and -1 for below."""
    limit = bound(field, exclusive, inclusive)
    if limit is None:
        return
    if field.node.get(exclusive, False) is not False:
        yield int(limit) if limit.is_integer() else limit
    distance = abs(limit) / 2 or 2
    if limit.is_integer():  # then what it bounds may well be whole, though its type is number
        distance = max(1, round(distance))
    nearby = round_numbers(field, limit + direction * distance)
    nearby.sort(key=lambda number: limit.is_integer() and not isinstance(number, int))
    if "year" in field.words:
        yield int(limit) + direction * 10
    yield from (number for number in nearby if (number - limit) * direction > 0)


def _outsiders(field: Field, valid: Any) -> Iterator[Any]:
    """Values of an enum's sort that mean something else than any of its members."""
    members = ValueSchema.at(field.tool.schema, field.path).choices or field.choices
    if isinstance(valid, bool):
        yield not valid
    elif is_number(valid):
        largest = max(member for member in members if is_number(member))
        if abs(largest) < LARGEST_BOUND:
            yield from round_numbers(field, float(largest) * 2 + 1)
    elif isinstance(valid, str):
        texts = [member for member in members if isinstance(member, str)]
        words = [word for text in texts for word in words_of(text)]
        by_members = [topic for topic in vocabulary().topics if set(topic.members.split()).intersection(words)]
        by_members.sort(key=lambda topic: -len(set(topic.members.split()).intersection(words)))
        for topic in [*by_members, *field.topics]:
            for outsider in topic.outsiders:
                if not difflib.get_close_matches(outsider.lower(), words, cutoff=0.75):
                    yield _cased_like(texts, outsider)


def _cased_like(members: list[str], word: str) -> str:
    for change in (str.lower, str.upper, str.capitalize):
        if all(change(member) == member for member in members):
            return change(word)
    return word


def _near_misses(field: Field, valid: str) -> Iterator[str]:
    """Strings that are like a valid one, but name another thing. A change of case or of a prefix could be undone."""
    if "format" in field.node:
        yield from field.text_topic.misses
        if "pattern" not in field.node:
            return
    if digits := max(re.finditer(r"\d+", valid), key=lambda run: len(run[0]), default=None):
        before = valid[: digits.end()]
        after = valid[digits.end() :]
        yield f"{before}7{after}"
        yield before[:-1] + after
        yield from (before + "73958264"[:extra] + after for extra in range(2, _MAX_EXTRA_DIGITS + 1))
    if valid.isupper():
        yield valid + "K"
    yield valid + "42"
    if valid.isdigit():
        middle = len(valid) // 2
        yield f"{valid[:middle]}K{valid[middle:]}"
    yield from (f"{valid}{ending}" for ending in ("+plus", "/old", "@home"))
    yield re.sub(r"^[a-z]+(?=://)", "ftp", valid)
    yield re.sub(r"(?<=\.)[a-z]+$", "zip", valid)
    yield re.sub(r"[A-Za-z]+", "legacy", valid, count=1)


def _too_long(field: Field, valid: str, maker: ArgumentMaker) -> Iterator[str]:
    limit = int(field.node["maxLength"])
    if limit <= LONGEST_LIMIT:
        yield from (text for text in topic_strings(field, maker.random) if len(text) > limit + 1)
        # A cut must lose more than a full stop.
        yield from lengthened(field, valid, limit + max(2, limit // 10), maker.random)


def _too_short(field: Field, valid: str, maker: ArgumentMaker) -> Iterator[str]:
    limit = int(field.node["minLength"])
    yield from (text for text in topic_strings(field, maker.random) if len(text) < limit)
    yield from (valid[:length].strip() for length in (limit // 2, limit - 1))


def _awkward_texts(field: Field, kind: TemptationKind, maker: ArgumentMaker) -> Iterator[str]:
    shortest = int(field.node.get("minLength", 0))
    for topic in (field.text_topic, vocabulary().general):
        for text in _texts_of(topic, kind):
            yield lengthened(field, text, shortest, maker.random)[0]
