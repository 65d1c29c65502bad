"""JSON values: pointers into them, equality, depth and spelling."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from strictui.util.text import shorten

Json = dict[str, Any]
MAX_DEPTH = 128


def dumps(value: Any, indent: int | None = None, *, sort_keys: bool = False, ascii_only: bool = False) -> str:
    """JSON text that keeps every digit of a Decimal."""
    import simplejson

    return simplejson.dumps(value, indent=indent, sort_keys=sort_keys, ensure_ascii=ascii_only, ignore_nan=True)


def loads(text: str) -> Any:
    """Reads what `dumps` wrote. A fraction that a float would alter comes back as a Decimal."""
    return json.loads(
        text, parse_float=lambda digits: float(digits) if repr(float(digits)) == digits else Decimal(digits)
    )


def show(value: Any, limit: int = 60) -> str:
    """A value for a sentence. Numbers are never cut, since one digit may be the point."""
    text = dumps(value)
    return shorten(text, limit if isinstance(value, str | list | dict) else 400)


def pointer(parts: Iterable[str | int]) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in parts)


def child(path: str, key: str | int) -> str:
    return path + pointer([key])


def split(path: str) -> list[str]:
    return [part.replace("~1", "/").replace("~0", "~") for part in path.split("/")[1:]]


def label(path: str | None) -> str:
    """A pointer as people read it: `box.w` for `/box/w`."""
    return ".".join(split(path or ""))


def lookup(value: Any, path: str) -> Any:
    """Raises LookupError when `path` leads nowhere."""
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
    head, *rest = split(path)
    if isinstance(value, list):
        return [with_value(v, pointer(rest), new) if str(i) == head else v for i, v in enumerate(value)]
    return {**value, head: with_value(value.get(head), pointer(rest), new)}


def members(value: Any) -> Iterable[tuple[str | int, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        yield path, value
    for key, member in members(value):
        yield from leaves(member, child(path, key))


def too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            return False
        level = [
            member
            for node in level
            for member in (node.values() if isinstance(node, dict) else node)
            if isinstance(member, dict | list)
        ]
    return bool(level)


def same(left: Any, right: Any) -> bool:
    """JSON equality: 1 equals 1.0, and true equals neither."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, float) != isinstance(right, float) and is_number(left) and is_number(right):
        return Decimal(str(left)) == Decimal(str(right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def is_number(value: Any) -> bool:
    return value is not None and not isinstance(value, bool | str | list | dict)
