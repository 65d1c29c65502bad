"""A model's raw arguments: read exactly, and with the place of each key and value."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, DecimalException
from typing import Any, NoReturn

from strictui.util.jsondata import MAX_DEPTH, pointer, too_deep

MAX_DIGITS = 1000
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\],:]|[^\s{}\[\],:"]+', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class BadJson(ValueError):
    """Its text completes the sentence "The arguments are not JSON: ..."."""


@dataclass(frozen=True)
class ValueSpan:
    path: str
    key: tuple[int, int] | None
    value: tuple[int, int]


def _refuse_constant(name: str) -> NoReturn:
    raise BadJson(f"{name} is not a JSON number")


def exact_number(text: str) -> Decimal:
    try:
        number = Decimal(text)
    except DecimalException:
        number = None
    if number is None or len(text) > MAX_DIGITS or abs(number.adjusted()) > MAX_DIGITS:
        raise BadJson(f"a number has more than {MAX_DIGITS:,} digits")
    return number


def parse_exact(text: str) -> Any:
    """Strict JSON, with fractions as Decimals so that no digit passes through a float."""
    try:
        value = json.loads(
            text,
            parse_float=exact_number,
            parse_int=lambda digits: int(exact_number(digits)),
            parse_constant=_refuse_constant,
        )
    except json.JSONDecodeError as error:
        problem = "text follows the value" if error.msg == "Extra data" else error.msg.lower()
        raise BadJson(f"{problem.removesuffix(' at')} at character {error.pos + 1}") from error
    except RecursionError as error:
        raise BadJson(f"they nest deeper than {MAX_DEPTH} levels") from error
    if too_deep(value):
        raise BadJson(f"they nest deeper than {MAX_DEPTH} levels")
    decoded = json.dumps(value, ensure_ascii=False, default=str) if _SURROGATE_ESCAPE.search(text) else text
    if half := _SURROGATE.search(decoded):
        raise BadJson(f"a string holds half of a character (\\u{ord(half[0]):04x})")
    return value


def value_spans(text: str) -> Iterator[ValueSpan]:
    """Where each value stands in `text`, which must be JSON. A container follows its members."""
    path: list[Any] = []  # an index inside an array; a key, or None while one is due, inside an object
    opened: list[tuple[int, tuple[int, int] | None]] = []
    key: tuple[int, int] | None = None
    for token in _TOKEN.finditer(text):
        mark = token[0]
        if mark in ("{", "["):
            opened.append((token.start(), key))
            path.append(None if mark == "{" else 0)
            key = None
        elif mark in ("}", "]"):
            path.pop()
            start, own_key = opened.pop()
            yield ValueSpan(pointer(path), own_key, (start, token.end()))
        elif mark == ",":
            path[-1], key = path[-1] + 1 if isinstance(path[-1], int) else None, None
        elif path and path[-1] is None:
            path[-1], key = json.loads(mark), token.span()
        elif mark != ":":
            yield ValueSpan(pointer(path), key, token.span())


def repeated_keys(text: str) -> list[ValueSpan]:
    """The later places of keys that an object of `text` holds twice."""
    seen: set[str] = set()
    repeats = []
    for place in value_spans(text):
        if place.path in seen:
            repeats.append(place)
        seen.add(place.path)
    # All that lies under a repeated key repeats with it.
    paths = {place.path for place in repeats}
    return [place for place in repeats if place.key and place.path.rpartition("/")[0] not in paths]
