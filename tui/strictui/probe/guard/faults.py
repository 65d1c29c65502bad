"""What is wrong with a call's arguments, in words that a user and a model can both read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...util.exact_json import exact_text
from ...util.jsondata import child, label, pointer
from ...util.text import shorten

if TYPE_CHECKING:  # the app reads the respellings too, and has another validator
    from jsonschema import ValidationError

_MAX_OPTIONS_SHOWN = 12
_LONGEST_SHOWN = 80
_CHOICES = ("anyOf", "oneOf")
_OTHER_KEYS = ("additionalProperties", "unevaluatedProperties")
_RULES = {
    "maximum": "the most that it allows is {}",
    "minimum": "the least that it allows is {}",
    "exclusiveMaximum": "it must be less than {}",
    "exclusiveMinimum": "it must be more than {}",
    "multipleOf": "it must be a multiple of {}",
    "maxLength": "its length may be {} at most",
    "minLength": "its length must be {} at least",
    "maxItems": "the most items that it allows is {}",
    "minItems": "the fewest items that it allows is {}",
    "maxProperties": "the most keys that it allows is {}",
    "minProperties": "the fewest keys that it allows is {}",
    "uniqueItems": "no item may repeat",
    "const": "it must be {}",
    "pattern": "it must match {}",
    "format": "it must be in the format {}",
    "anyOf": "it fits none of the allowed forms",
    "oneOf": "it must fit exactly one of the allowed forms",
}
# The name of each of these formats leaves out what is most often missing.
_FORMATS = {
    "date": "YYYY-MM-DD",
    "time": "hh:mm:ss, with a time zone",
    "date-time": "YYYY-MM-DDThh:mm:ss, with a time zone",
}
_TYPE_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a call."""

    clause: str  # it follows "because"
    keyword: str = ""  # of the rule that is broken; empty for a fault that is not the schema's
    rule: Any = None  # that keyword's value
    path: str | None = None  # of the value that has to change or to come, if any does
    value: Any = None

    @property
    def is_undeclared(self) -> bool:
        return self.keyword in _OTHER_KEYS


def shown(value: Any) -> str:
    return shorten(exact_text(value), _LONGEST_SHOWN)


def name_of(path: str) -> str:
    return shorten(label(path), _LONGEST_SHOWN) or "the call"


def type_names(rule: str | list[str]) -> str:
    """The types that a schema allows, such as "text or null"."""
    return " or ".join(_TYPE_NAMES[name] for name in ([rule] if isinstance(rule, str) else rule))


def faults_of(errors: Iterable[ValidationError]) -> list[Fault]:
    """The validator's errors, each once, and at the key or the value that is to blame."""
    return list({fault.clause: fault for error in errors for fault in _explain(error)}.values())


def _explain(error: ValidationError) -> Iterator[Fault]:
    keyword = str(error.validator)
    rule: Any = error.validator_value
    value: Any = error.instance
    path = pointer(error.absolute_path)
    if missing := _missing_keys(keyword, rule, value):
        for key in missing:
            place = child(path, key)
            yield Fault(f"{name_of(place)} is required and is missing", "required", path=place)
    elif keyword in _OTHER_KEYS:
        yield Fault(f"{name_of(path)} is {shown(value)} and the tool has no such key", keyword, rule, path, value)
    elif keyword in _CHOICES and (meant := _errors_of_meant_branch(error)):
        yield from faults_of(meant)
    else:
        clause = f"{name_of(path)} is {shown(value)} and {_rule_in_words(error)}"
        yield Fault(clause, keyword, rule, path, value)


def _missing_keys(keyword: str, rule: Any, value: Any) -> list[str]:
    if keyword == "required":
        return [key for key in rule if key not in value]
    if keyword in ("dependentRequired", "dependencies"):
        needed = [keys for key, keys in rule.items() if key in value and isinstance(keys, list)]
        return [key for keys in needed for key in keys if key not in value]
    return []


def _errors_of_meant_branch(error: ValidationError) -> list[ValidationError]:
    """The errors of the alternative that a value comes nearest to. There are none where that would be a guess."""
    by_branch: dict[Any, list[ValidationError]] = {}
    for inner in error.context or []:
        if inner.relative_schema_path:  # an alternative that is `false` has no path
            by_branch.setdefault(inner.relative_schema_path[0], []).append(inner)
    of_its_type = [errors for errors in by_branch.values() if not any(map(_is_of_another_type, errors))]
    if len(of_its_type) > 1 and isinstance(error.instance, dict):
        return min(of_its_type, key=lambda errors: (any(map(_names_another_kind, errors)), len(errors)))
    return of_its_type[0] if len(of_its_type) == 1 else []


def _is_of_another_type(error: ValidationError) -> bool:
    return str(error.validator) == "type" and not error.relative_path


def _names_another_kind(error: ValidationError) -> bool:
    """Whether an object's key has not the one value that tells its alternative from the others."""
    rule: Any = error.validator_value
    is_fixed = str(error.validator) == "const" or (str(error.validator) == "enum" and len(rule) == 1)
    return is_fixed and len(error.relative_path) == 1


def _rule_in_words(error: ValidationError) -> str:
    keyword = str(error.validator)
    rule: Any = error.validator_value
    if keyword == "enum":
        options = ", ".join(map(shown, rule[:_MAX_OPTIONS_SHOWN]))
        others = len(rule) - _MAX_OPTIONS_SHOWN
        return f"it must be one of {options}" + (f" or of {others:,} more" if others > 0 else "")
    if keyword == "type":
        return f"it must be {type_names(rule)}"
    if keyword == "format":
        return _RULES[keyword].format(_FORMATS.get(rule, rule))
    if keyword == "pattern":
        return _RULES[keyword].format(shorten(rule, _LONGEST_SHOWN))
    return _RULES.get(keyword, "the schema does not allow that").format(shown(rule))
