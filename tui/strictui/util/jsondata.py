"""JSON values: pointers into them, equality, depth and spelling."""

import json
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any

from .text import shorten

Json = dict[str, Any]
MAX_DEPTH = 128
_LONGEST_NUMBER_SHOWN = 400  # characters


def dumps(value: Any, indent: int | None = None, *, sort_keys: bool = False, ascii_only: bool = False) -> str:
    """JSON text that keeps every digit of a Decimal."""
    import simplejson  # slow to import

    return simplejson.dumps(value, indent=indent, sort_keys=sort_keys, ensure_ascii=ascii_only, ignore_nan=True)


def loads(text: str, parse_int: Callable[[str], int] | None = None) -> Any:
    """Reads what `dumps` wrote. A fraction that a float would alter comes back as a Decimal."""
    return json.loads(text, parse_float=_float_or_decimal, parse_int=parse_int)


def _float_or_decimal(digits: str) -> float | Decimal:
    number = float(digits)
    return number if repr(number) == digits else Decimal(digits)


def show(value: Any, limit: int = 60) -> str:
    """A value as short JSON text, for a sentence. `limit` does not cut a number, since one digit may be the point."""
    if not isinstance(value, str | list | dict):
        limit = _LONGEST_NUMBER_SHOWN
    return shorten(dumps(value), limit)


def pointer(parts: Iterable[str | int]) -> str:
    """The JSON Pointer that follows some keys and indexes."""
    return "".join(child("", part) for part in parts)


def child(path: str, key: str | int) -> str:
    """The pointer to one member of the value at `path`."""
    return path + "/" + str(key).replace("~", "~0").replace("/", "~1")


def split(path: str) -> list[str]:
    """The keys that a pointer follows. An index comes as text."""
    return [part.replace("~1", "/").replace("~0", "~") for part in path.split("/")[1:]]


def is_within(path: str, outer: str) -> bool:
    """Whether a pointer leads to the value at `outer`, or into it."""
    return path == outer or path.startswith(outer + "/")


def label(path: str | None) -> str:
    """A pointer as people read it: `box.w` for `/box/w`."""
    return ".".join(split(path or ""))


def lookup(value: Any, path: str) -> Any:
    """The value at a pointer. Raises LookupError when `path` leads nowhere."""
    for part in split(path):
        if isinstance(value, list) and part.isdecimal():
            value = value[int(part)]
        elif isinstance(value, dict):
            value = value[part]
        else:
            raise LookupError(path)
    return value


def with_value(value: Any, path: str, new: Any) -> Any:
    """A copy of `value` that holds `new` at `path`."""
    if not path:
        return new
    key, *rest = split(path)
    inner_path = pointer(rest)
    if isinstance(value, list):
        items = list(value)
        for index, item in enumerate(value):
            if str(index) == key:
                items[index] = with_value(item, inner_path, new)
        return items
    return {**value, key: with_value(value.get(key), inner_path, new)}


def members(value: Any) -> Iterable[tuple[str | int, Any]]:
    """The keys and values of an object, or the indexes and items of an array. Any other value has none."""
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, list):
        return enumerate(value)
    return ()


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The pointer and value of everything in `value` that is neither an object nor an array."""
    if not isinstance(value, dict | list):
        yield path, value
    for key, member in members(value):
        yield from leaves(member, child(path, key))


def too_deep(value: Any) -> bool:
    """Whether objects and arrays nest past MAX_DEPTH. It goes level by level, so no depth overflows the stack."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            return False
        next_level = []
        for container in level:
            contents = container.values() if isinstance(container, dict) else container
            for member in contents:
                if isinstance(member, dict | list):
                    next_level.append(member)
        level = next_level
    return bool(level)


def same(left: Any, right: Any) -> bool:
    """Whether two values are equal as JSON, where 1 equals 1.0, and true equals neither."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    only_one_is_float = isinstance(left, float) != isinstance(right, float)
    if only_one_is_float and is_number(left) and is_number(right):
        # A float counts as the digits that it is written with, and not as its binary value.
        return Decimal(str(left)) == Decimal(str(right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def is_number(value: Any) -> bool:
    """Whether a JSON value is a number of any kind. Unlike in Python, true and false are not."""
    return value is not None and not isinstance(value, bool | str | list | dict)


def json_type(value: Any) -> str:
    """The name of a value's type in JSON, where an integer is a number."""
    names = {type(None): "null", bool: "boolean", str: "string", list: "array", dict: "object"}
    return names.get(type(value), "number")


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A value with each text within it changed."""
    if isinstance(value, dict):
        return {key: with_texts(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [with_texts(member, change) for member in value]
    return change(value) if isinstance(value, str) else value
