"""Strings and numbers on and around the edges of a schema's keywords."""

import math
import random
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from rstr.xeger import Xeger

from strictui.util.jsondata import Json, is_number
from strictui.util.patterns import portable_pattern
from strictui.util.schema import NUMBER_BOUNDS

LONGEST_STRING = 10_000
PATTERN_SAMPLES = 12  # random strings drawn from one pattern
MAX_STRETCHED_MATCHES = 3  # matches of a pattern that are also tried at more than maxLength
MAX_PLAIN_REPEATS = 2000  # in one plain match, so that nested repeats end
USUAL_REPEATS = 6  # at most, where a pattern leaves the number open
LOOKAROUND = re.compile(r"\(\?<?[=!](?:[^()\\]|\\.|\([^()]*\))*\)")
_NAMED_GROUP = re.compile(r"\(\?<\w+>")  # which Python spells another way
_LARGEST_EXACT_NUMBER = 2**53
MOST_DECIMALS = 6  # that xgrammar allows in a number with a bound
SEVEN_DECIMALS = Decimal("0.0583701")
DECIMALS = "decimals"  # stands in a keyword's place, as what is to blame for a number with more
_LARGEST_WITH_DECIMALS = 10**7  # a float could not hold them beside a larger whole part
_AWKWARD_TEXTS = ('a"b', "a\nb", "é北")  # with characters that need an escape, or lie outside ASCII
_FORMAT_EXAMPLES = {  # a right value, then wrong ones
    "date": ("2027-03-15", "2027-02-31", "2027-13-01"),
    "date-time": ("2027-03-15T09:30:00Z", "2027-02-31T09:30:00Z", "2027-03-15T25:00:00Z"),
    "time": ("09:30:00Z", "25:00:00Z"),
    "duration": ("P1D",),
    "email": ("ada@example.com", "ada@"),
    "idn-email": ("ada@example.com",),
    "hostname": ("example.com", "-a-"),
    "ipv4": ("192.0.2.1", "256.0.0.1"),
    "ipv6": ("2001:db8::1",),
    "uri": ("https://example.com/a",),
    "uri-reference": ("https://example.com/a",),
    "iri": ("https://example.com/a",),
    "uuid": ("123e4567-e89b-12d3-a456-426614174000",),
    "json-pointer": ("/a",),
    "regex": ("a", "("),
}


@dataclass(frozen=True)
class Edge:
    """A string or a number to try."""

    value: str | float
    keyword: str | None = None  # for a value that a user may well need: what would be to blame if it were blocked


def strings(node: Json) -> Iterator[Edge]:
    """Strings that try the format, the pattern and the limits on length of `node`."""
    min_length = int(node.get("minLength", 0))
    max_length = node.get("maxLength")
    right_format, *wrong_formats = _FORMAT_EXAMPLES.get(str(node.get("format")), ("",))
    if right_format:
        yield Edge(right_format, "format")

    matches = pattern_matches(node["pattern"]) if "pattern" in node else []
    if matches:
        yield from _around_matches(node["pattern"], matches, min_length)

    usual_length = min(max(min_length, 1), LONGEST_STRING)
    for letter in "abc":
        yield Edge(letter * usual_length)
    for text in _AWKWARD_TEXTS:
        yield Edge(text.ljust(usual_length, "b"), _keyword_limiting_characters(node))

    too_short = "a" * min(min_length - 1, LONGEST_STRING)
    for text in (*wrong_formats, "not valid", too_short):
        yield Edge(text)
    if max_length is not None and max_length < LONGEST_STRING:
        too_long = int(max_length) + 1
        yield Edge("a" * too_long)
        for match in matches[:MAX_STRETCHED_MATCHES]:
            padding = match[-1:] * (too_long - len(match))
            yield Edge(match + padding)


@lru_cache(maxsize=256)
def pattern_matches(pattern: str) -> list[str]:
    """Plain strings that match the pattern but for its look-arounds, the shortest first."""
    return sorted(set(plain_matches(pattern, seed=0)), key=lambda text: (not text.isprintable(), len(text), text))


class _PlainChoices(random.Random):
    """The choices that make a pattern's match look like something that a person would type."""

    repeats = 0

    def choice(self, options: Any) -> Any:
        if not isinstance(options[0], str):
            return super().choice(options)
        characters = sorted(options)  # those of a negated class come in a set's order, which differs by process
        for plain in ("abcdefghkmnprstuvw", "ABCDEFGHKMNPRSTUVW", "123456789", " "):
            if preferred := [character for character in characters if character in plain]:
                return super().choice(preferred)
        return super().choice(characters)

    def randint(self, a: int, b: int) -> int:
        most = max(a, min(b, USUAL_REPEATS))
        times = super().randint(max(a, most // 2), most)
        self.repeats += times
        if self.repeats > MAX_PLAIN_REPEATS:
            raise OverflowError
        return times


def plain_matches(pattern: str, seed: float) -> list[str]:
    """Short, readable strings that match the pattern but for its look-arounds. A seed gives the same in any process."""
    choices = _PlainChoices(seed)
    generator = Xeger(choices)
    pattern = _NAMED_GROUP.sub("(", LOOKAROUND.sub("", portable_pattern(pattern)))
    found = []
    # Python's regular expressions are not quite JSON Schema's.
    with suppress(re.error, LookupError, ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
        for _ in range(PATTERN_SAMPLES):
            choices.repeats = 0
            found.append(generator.xeger(pattern))
    return found


def _around_matches(pattern: str, matches: list[str], min_length: int) -> Iterator[Edge]:
    """The matches of a pattern, and strings that are nearly the same."""
    for match in matches:
        yield Edge(match, "pattern" if match.isalnum() else None)
        stretched = match + match[-1:] * min(min_length, LONGEST_STRING)
        for length in (1, 2, min_length - 1, min_length):
            yield Edge(stretched[:length])

    # A pattern without anchors allows text around its match.
    first = matches[0]
    yield Edge(f"very {first} now", "pattern")
    yield Edge(f"{first} now", "pattern")

    # What a look-around forbids is likely to be spelled in the pattern: as one character, or as its whole text.
    for character in dict.fromkeys(pattern):
        needs_escape = character in '"\\' or not character.isprintable()
        yield Edge(character + first, None if needs_escape else "pattern")
    for lookaround in LOOKAROUND.findall(pattern):
        inside = lookaround[len("(?!") : -len(")")]
        yield Edge(inside.strip("^$"))


def _keyword_limiting_characters(node: Json) -> str:
    """The keyword that is most likely at fault when the grammar blocks an unusual character."""
    for keyword in ("pattern", "maxLength", "minLength"):
        if keyword in node:
            return keyword
    return "type"


def numbers(node: Json, *, whole: bool) -> list[Edge]:
    """Numbers that try the bounds and the `multipleOf` of `node`. `whole` says that its type is integer."""
    bounds = {keyword: Decimal(str(node[keyword])) for keyword in NUMBER_BOUNDS if is_number(node.get(keyword))}
    step = Decimal(str(node.get("multipleOf", 1)))
    half = Decimal("0.5")

    edges = [_number(step), _number(2 * step), _number(3 * step)]
    for keyword, bound in bounds.items():
        # A float's own limit is written to mean "no limit", and nobody needs that very value.
        # One that is written with an exponent would be blocked for its spelling alone.
        is_needed = whole or (abs(bound) <= _LARGEST_EXACT_NUMBER and "e" not in str(float(bound)))
        edges += [_number(bound, keyword if is_needed else None), _number(bound + 1), _number(bound - 1)]
        for shift in (0, 1, -1):
            nearby_multiple = math.ceil(bound / step + shift) * step
            edges.append(_number(nearby_multiple))
            if "multipleOf" in node:  # midway to a very large bound, a float would lose the half step
                edges.append(_number(nearby_multiple + (1 if whole else step / 2)))
        if not whole:
            edges += [_number(bound + half), _number(bound - half)]

    middle = sum(bounds.values(), Decimal(0)) / max(1, len(bounds))
    for number in (middle, step + 1, middle + 1, middle + step / 2, Decimal(-1)):
        edges.append(_number(number))
    if "multipleOf" in node:
        edges.append(_number(step / 2))
    elif bounds and not whole:
        edges += [_number(number, DECIMALS) for number in _with_seven_decimals(bounds.values())]
    return edges


def _with_seven_decimals(bounds: Iterable[Decimal]) -> Iterator[Decimal]:
    """A latitude as a map gives it, and then a number just within each bound, for a range that lacks that one."""
    yield Decimal("48.8583701")
    for bound in bounds:
        if abs(bound) < _LARGEST_WITH_DECIMALS and bound == round(bound, MOST_DECIMALS):
            yield from (bound + SEVEN_DECIMALS, bound - SEVEN_DECIMALS)


def _number(number: Decimal, keyword: str | None = None) -> Edge:
    """The edge for a number, written without a fraction if it is whole."""
    is_whole = number == int(number)
    return Edge(int(number) if is_whole else float(number), keyword)
