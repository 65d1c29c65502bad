"""Strings and numbers on and around the edges of a schema's keywords."""

import math
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from rstr.xeger import Xeger

from strictui.audit.known_rules import LOOKAROUND
from strictui.util.jsondata import Json, is_number
from strictui.util.schema import NUMBER_BOUNDS

LONGEST_STRING = 10_000
# A value, and for one that a user may well need, the keyword that would be to blame if it were blocked.
Edge = tuple[Any, str | None]
_FORMATS = {  # a right value, then wrong ones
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
    "iri": ("https://example.com/a",),
    "uuid": ("123e4567-e89b-12d3-a456-426614174000",),
    "json-pointer": ("/a",),
    "regex": ("a", "("),
}


def strings(node: Json) -> Iterator[Edge]:
    shortest, longest = int(node.get("minLength", 0)), node.get("maxLength")
    right, *wrong = _FORMATS.get(str(node.get("format")), ("",))
    if right:
        yield right, "format"
    matches = _matches(node["pattern"]) if "pattern" in node else []
    for match in matches:
        yield match, "pattern" if match.isalnum() else None
        yield from ((match[:length], None) for length in (1, 2, shortest - 1, shortest))
    for match in matches[:1]:
        yield f"very {match} now", "pattern"
        yield f"{match} now", "pattern"
        yield from ((mark + match, None) for mark in dict.fromkeys(node["pattern"]))
        yield from ((word, None) for word in LOOKAROUND.findall(node["pattern"]) for word in [word[3:-1].strip("^$")])
    length = min(max(shortest, 1), LONGEST_STRING)
    yield from ((letter * length, None) for letter in "abc")
    blame = next((name for name in ("pattern", "maxLength", "minLength") if name in node), "type")
    yield from ((text.ljust(length, "b"), blame) for text in ('a"b', "a\nb", "é北"))
    yield from ((text, None) for text in (*wrong, "not valid", "a" * min(shortest - 1, LONGEST_STRING)))
    if longest is not None and longest < LONGEST_STRING:
        yield "a" * (int(longest) + 1), None
        yield from ((match + match[-1:] * (int(longest) + 1 - len(match)), None) for match in matches[:3])


def _matches(pattern: str) -> list[str]:
    """Strings that match the pattern but for its look-arounds, the shortest first."""
    generator, found = Xeger(random.Random(0)), set()
    # Python's regular expressions are not quite JSON Schema's.
    with suppress(re.error, LookupError, ValueError, OverflowError):
        for _ in range(12):
            found.add(generator.xeger(LOOKAROUND.sub("", pattern)))
    return sorted(found, key=lambda text: (not text.isprintable(), len(text), text))


def numbers(node: Json, *, whole: bool) -> Iterator[Edge]:
    bounds = {name: Decimal(str(node[name])) for name in NUMBER_BOUNDS if is_number(node.get(name))}
    step = Decimal(str(node.get("multipleOf", 1)))
    middle = sum(bounds.values(), Decimal(0)) / max(1, len(bounds))
    found: list[tuple[Decimal, str | None]] = [(step, None), (2 * step, None), (3 * step, None)]
    for name, bound in bounds.items():
        found += [(bound, name), (bound + 1, None), (bound - 1, None)]
        found += [(math.ceil(bound / step + shift) * step, None) for shift in (0, 1, -1)]
        found += [] if whole else [(bound + Decimal("0.5"), None), (bound - Decimal("0.5"), None)]
    found += [
        (middle, None),
        (step + 1, None),
        (middle + 1, None),
        (middle + step / 2, None),
        (Decimal(-1), None),
    ]
    for number, blame in found:
        yield int(number) if number == int(number) else float(number), blame
