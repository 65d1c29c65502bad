"""YAML as plain JSON data, with its aliases and nesting bounded before anything is built."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, ScalarNode, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from strictui.util.errors import InputError
from strictui.util.files import MAX_CHARACTERS
from strictui.util.jsondata import MAX_DEPTH, too_deep

MAX_ALIASED_VALUES = 200_000
_LONGEST_PROBLEM_SHOWN = 200


@dataclass(frozen=True)
class _Size:
    """How much a part of a document holds once its aliases are expanded."""

    values: int = 0
    characters: int = 0

    def __add__(self, other: "_Size") -> "_Size":
        return _Size(self.values + other.values, self.characters + other.characters)

    def __sub__(self, other: "_Size") -> "_Size":
        return _Size(self.values - other.values, self.characters - other.characters)


@dataclass(frozen=True)
class _OpenCollection:
    """A mapping or a sequence whose end is not yet reached."""

    anchor: str
    total_before: _Size


@contextmanager
def yaml_errors(source: object) -> Iterator[None]:
    """Turns whatever ruamel.yaml raises for bad text into an InputError that names `source`."""
    try:
        yield
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        problem = problem.partition(" with value ")[0]  # of a repeated key, which may be a secret
        advice = "Correct it there."
        if "cannot start any token" in problem:
            advice = "Is it a tab, or a ``` fence? Remove it."
        raise InputError(f"{place}: not valid YAML: {problem[:_LONGEST_PROBLEM_SHOWN]}. {advice}") from error
    except (ValueError, TypeError, LookupError, AssertionError, AttributeError, RecursionError) as error:
        # ruamel.yaml lets these through for a bad date, tag, key or directive.
        raise InputError(f"{source}: not valid YAML: {error}. Put that value in quotes.") from error


class _WrittenNumber(str):
    """The text of a number that would be spelt otherwise if it were written out again, such as 1.10 or 0123456."""

    number: int | float


class _AsWritten(SafeConstructor):
    """Builds a document in which such numbers, and dates, keep their text."""

    def construct_number(self, node: ScalarNode) -> Any:
        number = self.construct_yaml_int(node) if str(node.tag).endswith("int") else self.construct_yaml_float(node)
        if str(number) == node.value:
            return number
        written = _WrittenNumber(node.value)
        written.number = number
        return written


_AsWritten.add_constructor("tag:yaml.org,2002:int", _AsWritten.construct_number)
_AsWritten.add_constructor("tag:yaml.org,2002:float", _AsWritten.construct_number)
_AsWritten.add_constructor("tag:yaml.org,2002:timestamp", _AsWritten.construct_scalar)


def setting_value(value: Any) -> Any:
    """A value that was read as it is written, for a flag or a variable. Words keep their text, and JSON its numbers."""
    if isinstance(value, list):
        return [setting_value(item) for item in value]
    return str(value) if isinstance(value, str) else with_numbers(value)


def with_numbers(value: Any) -> Any:
    """A value that was read as it is written, with its numbers as numbers. Digits after a 0 are a name, and stay."""
    if isinstance(value, dict):
        return {key: with_numbers(member) for key, member in value.items()}
    if isinstance(value, list):
        return [with_numbers(member) for member in value]
    if isinstance(value, _WrittenNumber):
        is_name = value.isdecimal() or not math.isfinite(value.number)
        return str(value) if is_name else value.number
    return value


def parse_yaml(text: str, source: object, *, as_written: bool = False) -> Any:
    """The value of one YAML document, as JSON data. Raises an InputError that names `source`.

    `as_written` is for settings, each of which must then go through `setting_value` or `with_numbers`.
    """
    with yaml_errors(source):
        _check_limits(text, source)
        yaml = YAML(typ="safe")
        if as_written:
            yaml.Constructor = _AsWritten
        value = _as_json(yaml.load(text))
    if too_deep(value):
        raise InputError(f"{source}: nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
    return value


def _check_limits(text: str, source: object) -> None:
    """Raises InputError if the document nests too deep or its aliases expand too far. It builds no values."""

    def refusal(event: events.Event, problem: str) -> InputError:
        return InputError(f"{source}, line {event.start_mark.line + 1}: {problem}.")

    anchor_sizes: dict[str, _Size] = {}
    open_collections: list[_OpenCollection] = []
    total = _Size()
    aliased_values = 0
    for event in YAML(typ="safe").parse(text):
        if isinstance(event, events.AliasEvent):
            size = anchor_sizes.get(event.anchor, _Size())
            total += size
            aliased_values += size.values
            if aliased_values > MAX_ALIASED_VALUES or total.characters > MAX_CHARACTERS:
                problem = f"aliases expand past the limit ({MAX_ALIASED_VALUES:,} values). Use fewer of them"
                raise refusal(event, problem)
            if any(collection.anchor == event.anchor for collection in open_collections):
                raise refusal(event, "an alias refers to itself. Use $ref for a schema that holds itself")
        elif isinstance(event, events.ScalarEvent):
            size = _Size(values=1, characters=len(event.value))
            anchor_sizes[event.anchor] = size
            total += size
        elif isinstance(event, events.CollectionStartEvent):
            open_collections.append(_OpenCollection(event.anchor, total))
            total += _Size(values=1)
            if len(open_collections) > MAX_DEPTH:
                raise refusal(event, f"nested deeper than the limit of {MAX_DEPTH} levels. Flatten it")
        elif isinstance(event, events.CollectionEndEvent):
            closed = open_collections.pop()
            anchor_sizes[closed.anchor] = total - closed.total_before


def _as_json(value: Any) -> Any:
    """A loaded YAML value as JSON data, in which a date is text. Raises ValueError if it has no such form."""
    if isinstance(value, dict):
        return {_as_json_key(key): _as_json(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(member) for member in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a JSON number")
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise ValueError(f"a {type(value).__name__} value has no JSON form")


def _as_json_key(key: Any) -> str:
    """A YAML key, which may be of any type, as JSON would spell it."""
    if key is None:
        return "null"
    if isinstance(key, bool):
        return "true" if key else "false"
    return str(key)
