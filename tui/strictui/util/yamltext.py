"""YAML as plain JSON data, with its aliases and nesting bounded before anything is built."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from strictui.util.errors import InputError
from strictui.util.files import MAX_CHARACTERS
from strictui.util.jsondata import MAX_DEPTH, too_deep

MAX_ALIASED_VALUES = 200_000


@contextmanager
def yaml_errors(source: object) -> Iterator[None]:
    try:
        yield
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        advice = (
            "Is it a tab, or a ``` fence? Remove it." if "cannot start any token" in problem else "Correct it there."
        )
        raise InputError(f"{place}: not valid YAML: {problem[:200]}. {advice}") from error
    except (ValueError, TypeError, LookupError, AssertionError, AttributeError, RecursionError) as error:
        # ruamel.yaml lets these through for a bad date, tag, key or directive.
        raise InputError(f"{source}: not valid YAML: {error}. Put that value in quotes.") from error


def parse_yaml(text: str, source: object) -> Any:
    with yaml_errors(source):
        _check_limits(text, source)
        value = _plain(YAML(typ="safe").load(text))
    if too_deep(value):
        raise InputError(f"{source}: nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
    return value


def _check_limits(text: str, source: object) -> None:
    anchors: dict[str, tuple[int, int]] = {}  # how many values and characters each one stands for
    opened: list[tuple[str, int, int]] = []
    values = characters = aliased = 0
    for event in YAML(typ="safe").parse(text):
        problem = None
        if isinstance(event, events.AliasEvent):
            if any(anchor == event.anchor for anchor, _, _ in opened):
                problem = "an alias refers to itself. Use $ref for a schema that holds itself"
            more_values, more_characters = anchors.get(event.anchor, (0, 0))
            values, characters, aliased = (
                values + more_values,
                characters + more_characters,
                aliased + more_values,
            )
            if aliased > MAX_ALIASED_VALUES or characters > MAX_CHARACTERS:
                problem = f"aliases expand past the limit ({MAX_ALIASED_VALUES:,} values). Use fewer of them"
        elif isinstance(event, events.ScalarEvent):
            values, characters = values + 1, characters + len(event.value)
            anchors[event.anchor] = (1, len(event.value))
        elif isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            values += 1
            if len(opened) > MAX_DEPTH:
                problem = f"nested deeper than the limit of {MAX_DEPTH} levels. Flatten it"
        elif isinstance(event, events.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            anchors[anchor] = (values - values_before, characters - characters_before)
        if problem:
            raise InputError(f"{source}, line {event.start_mark.line + 1}: {problem}.")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {_key(key): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a JSON number")
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise ValueError(f"a {type(value).__name__} value has no JSON form")


def _key(key: Any) -> str:
    return "null" if key is None else str(key).lower() if isinstance(key, bool) else str(key)
