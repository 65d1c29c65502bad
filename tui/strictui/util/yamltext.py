"""YAML as plain JSON data, with its aliases and nesting bounded before anything is built."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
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


def parse_yaml(text: str, source: object) -> Any:
    """The value of one YAML document, as JSON data. Raises an InputError that names `source`."""
    with yaml_errors(source):
        _check_limits(text, source)
        value = _as_json(YAML(typ="safe").load(text))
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
