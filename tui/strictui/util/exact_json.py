"""A model's raw arguments: read exactly, and with the place of each key and value."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, DecimalException
from typing import Any, NamedTuple, NoReturn

from .jsondata import MAX_DEPTH, pointer, too_deep

MAX_DIGITS = 1000
# A string, one mark of punctuation, or a bare word such as a number.
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\],:]|[^\s{}\[\],:"]+', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class BadJson(ValueError):
    """Text that is not strict JSON. Its message completes the sentence "The arguments are not JSON: ..."."""


class TextRange(NamedTuple):
    """A stretch of text, as the offsets that slice it out."""

    start: int
    end: int


@dataclass(frozen=True)
class ValueSpan:
    """Where one value, and its key if it has one, stand in a JSON text."""

    path: str
    key: TextRange | None
    value: TextRange


@dataclass
class _OpenContainer:
    """An object or an array whose end is not yet reached."""

    start: int
    key: TextRange | None  # its own key, in the object around it
    member: str | int | None  # the key or index being read, or None while an object's next key is due


def _refuse_constant(name: str) -> NoReturn:
    raise BadJson(f"{name} is not a JSON number")


def exact_number(text: str) -> Decimal:
    """A JSON number with all of its digits. Raises BadJson for one too large to compute with."""
    try:
        number = Decimal(text)
    except DecimalException:
        number = None
    if number is None or len(text) > MAX_DIGITS or abs(number.adjusted()) > MAX_DIGITS:
        raise BadJson(f"a number has more than {MAX_DIGITS:,} digits")
    return number


def parse_exact(text: str) -> Any:
    """The value of strict JSON, with fractions as Decimals so that no digit passes through a float."""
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
    _refuse_lone_surrogates(text, value)
    return value


def exact_text(value: Any) -> str:
    """The JSON of a value that `parse_exact` gave. Unlike `dumps`, it needs no library that vLLM lacks."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{exact_text(key)}: {exact_text(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(exact_text, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def _refuse_lone_surrogates(text: str, value: Any) -> None:
    if _SURROGATE_ESCAPE.search(text):
        # Decoding has joined the escapes that came in pairs, so any surrogate left in the value is alone.
        text = json.dumps(value, ensure_ascii=False, default=str)
    if half := _SURROGATE.search(text):
        raise BadJson(f"a string holds half of a character (\\u{ord(half[0]):04x})")


def value_spans(text: str) -> Iterator[ValueSpan]:
    """Where each value stands in `text`, which must be JSON. A container follows its members."""
    containers: list[_OpenContainer] = []
    key: TextRange | None = None

    def current_path() -> str:
        return pointer(str(container.member) for container in containers)

    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in ("{", "["):
            first_member = 0 if token == "[" else None
            containers.append(_OpenContainer(match.start(), key, first_member))
            key = None
        elif token in ("}", "]"):
            closed = containers.pop()
            yield ValueSpan(current_path(), closed.key, TextRange(closed.start, match.end()))
        elif token == ",":
            innermost = containers[-1]
            innermost.member = innermost.member + 1 if isinstance(innermost.member, int) else None
            key = None
        elif containers and containers[-1].member is None:
            containers[-1].member = json.loads(token)
            key = TextRange(match.start(), match.end())
        elif token != ":":
            yield ValueSpan(current_path(), key, TextRange(match.start(), match.end()))


def repeated_keys(text: str) -> list[ValueSpan]:
    """The later places of keys that an object of `text` holds twice."""
    seen: set[str] = set()
    repeats = []
    for span in value_spans(text):
        if span.path in seen:
            repeats.append(span)
        seen.add(span.path)
    # All that lies under a repeated key repeats with it, so only the outermost repeats count.
    repeated_paths = {span.path for span in repeats}
    return [span for span in repeats if span.key and span.path.rpartition("/")[0] not in repeated_paths]
