"""A validator that cannot hold up the server: jsonschema's own, with a deadline, and with JavaScript's patterns.

It is the one that vLLM brings, and the app uses another. Property tests hold that they agree, except that this one
passes the `regex` format, refuses private-use characters in an IRI, and compares an enum's numbers by their digits.
"""

import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice
from time import monotonic
from typing import Any

import jsonschema
import referencing
import regex
from jsonschema import ValidationError
from referencing.exceptions import Unresolvable

from ...util import schema as schemas
from ...util.jsondata import Json, is_number
from ...util.text import one_line
from ...util.validation import SchemaProblem, prepare
from ..ledger import Recent
from .formats import format_checker

MAX_ERRORS = 50
Errors = Iterator[ValidationError]

_PATTERN_PIECE = re.compile(r"\\u\{\w+\}|\\.|\[(?:\\.|[^\]\\])*\]|\$", re.DOTALL)
# In JavaScript these classes are ASCII, and `$` does not match before a last line break.
_OUTSIDE_A_CLASS = {r"\d": "[0-9]", r"\D": "[^0-9]", r"\w": "[A-Za-z0-9_]", r"\W": "[^A-Za-z0-9_]", "$": r"\Z"}
_INSIDE_A_CLASS = {r"\d": "0-9", r"\w": "A-Za-z0-9_"}
_ESCAPE = re.compile(r"\\u\{\w+\}|\\.", re.DOTALL)

_deadline: ContextVar[float] = ContextVar("deadline")
_validators = Recent()  # by the text of a schema: its validator, or the reason why it has none
_log = logging.getLogger(__name__)


class UnusableSchema(Exception):
    """A schema against which nothing can be checked. The text is a reason, to follow "because"."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Within it, `errors_in` raises TimeoutError once the time is used up."""
    token = _deadline.set(monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def is_compiled(schema: Json) -> bool:
    """Whether a schema was met before. Compiling one takes milliseconds, and cannot be stopped."""
    return json.dumps(schema) in _validators


def errors_in(value: Any, schema: Json, tool: str) -> list[ValidationError]:
    """The first ways in which a value breaks a tool's schema. Raises Unusable, or TimeoutError."""
    text = json.dumps(schema)
    validator = _validators.get(text)
    if isinstance(validator, str):
        raise UnusableSchema(validator)
    try:
        if validator is None:
            validator = _validators.keep(text, _compile(text))
        return list(islice(validator.iter_errors(value), MAX_ERRORS))
    except (SchemaProblem, jsonschema.SchemaError, regex.error, Unresolvable, RecursionError) as error:
        reason = f"its schema cannot be used: {one_line(getattr(error, 'message', str(error))).rstrip('.')}"
        _validators.keep(text, reason)
        _log.warning("strictui releases calls to the tool %r unchecked, because %s.", tool, reason)
        raise UnusableSchema(reason) from error


def _compile(text: str) -> Any:
    plain = json.loads(text)
    if not isinstance(plain, dict):
        raise SchemaProblem("", "it is not a JSON object")
    draft = prepare(plain)
    getattr(jsonschema, draft).check_schema(plain, format_checker=None)
    schema = json.loads(json.dumps(plain), parse_float=Decimal)  # as exact as the arguments are
    for _, node in schemas.walk(schema):
        node.pop("$schema", None)  # it would bring back the library's own class, which has no deadline
        for pattern in [node.get("pattern", ""), *node.get("patternProperties", {})]:
            _compiled_pattern(pattern)
    # An empty registry fetches nothing.
    return _validator_class(draft)(schema, registry=referencing.Registry(), format_checker=format_checker(draft))


@cache
def _validator_class(draft: str) -> Any:
    base = getattr(jsonschema, draft)
    own: dict[str, Callable[..., Errors]] = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "unevaluatedProperties": _unevaluated_properties,
        "multipleOf": _multiple_of,
        "uniqueItems": _unique_items,
    }
    keywords = {name: _timed(own.get(name, check)) for name, check in base.VALIDATORS.items()}
    types = base.TYPE_CHECKER if draft == "Draft4Validator" else base.TYPE_CHECKER.redefine("integer", _is_integer)
    return jsonschema.validators.extend(base, keywords, type_checker=types)  # type: ignore[no-untyped-call]


def _seconds_left() -> float:
    left = _deadline.get() - monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def _timed(check: Callable[..., Errors]) -> Callable[..., Errors]:
    """Alternatives within alternatives can take as long as any pattern, so each keyword looks at the clock."""

    def timed(*arguments: Any) -> Errors:
        _seconds_left()
        return check(*arguments)

    return timed


def _is_integer(checker: Any, value: Any) -> bool:
    return is_number(value) and value == int(value)


@lru_cache(maxsize=4096)
def _compiled_pattern(pattern: str) -> regex.Pattern[str]:
    return regex.compile(_PATTERN_PIECE.sub(lambda piece: _python_piece(piece[0]), pattern))


def _python_piece(piece: str) -> str:
    if piece.startswith("["):
        return _ESCAPE.sub(lambda escape: _INSIDE_A_CLASS.get(escape[0], _code_point(escape[0])), piece)
    return _OUTSIDE_A_CLASS.get(piece, _code_point(piece))


def _code_point(escape: str) -> str:
    return rf"\U{escape[3:-1]:0>8}" if escape.startswith(r"\u{") else escape


def _matches(pattern: str, text: str) -> bool:
    """`concurrent` lets the server's other threads run during the search."""
    return _compiled_pattern(pattern).search(text, timeout=_seconds_left(), concurrent=True) is not None


def _pattern(validator: Any, pattern: str, value: Any, schema: Json) -> Errors:
    if isinstance(value, str) and not _matches(pattern, value):
        yield ValidationError("it does not match")


def _pattern_properties(validator: Any, patterns: Json, value: Any, schema: Json) -> Errors:
    for key in value if isinstance(value, dict) else ():
        for pattern, rule in patterns.items():
            if _matches(pattern, key):
                yield from validator.descend(value[key], rule, path=key, schema_path=pattern)


def _additional_properties(validator: Any, rule: Any, value: Any, schema: Json) -> Errors:
    if isinstance(value, dict):
        yield from _other_keys(validator, rule, value, _declared_keys(value, schema))


def _unevaluated_properties(validator: Any, rule: Any, value: Any, schema: Json) -> Errors:
    """The library's own searches `patternProperties` with no deadline."""
    if isinstance(value, dict):
        yield from _other_keys(validator, rule, value, _evaluated_keys(validator, value, schema))


def _other_keys(validator: Any, rule: Any, value: Json, known: set[str]) -> Errors:
    """Unlike the library, it gives each undeclared key an error of its own."""
    for key in value:
        if key in known:
            continue
        if rule is False:
            yield ValidationError("it is not declared", path=[key], instance=value[key])
        else:
            yield from validator.descend(value[key], rule, path=key)


def _declared_keys(value: Json, schema: Json) -> set[str]:
    named = schemas.properties(schema)
    patterns = schema.get("patternProperties", {})
    return {key for key in value if key in named or any(_matches(pattern, key) for pattern in patterns)}


def _evaluated_keys(validator: Any, value: Json, schema: Json) -> set[str]:
    """The keys that a schema has a rule for, itself or in a part that applies to the same object."""
    _seconds_left()
    if "additionalProperties" in schema:
        return set(value)
    keys = _declared_keys(value, schema)
    for part in _parts_that_apply(validator, value, schema):
        if not isinstance(part.schema, dict):
            continue
        if "unevaluatedProperties" in part.schema:
            return set(value)
        keys |= _evaluated_keys(part, value, part.schema)
    return keys


def _parts_that_apply(validator: Any, value: Json, schema: Json) -> Iterator[Any]:
    """A validator for each such part. One that must hold counts even if it fails, so its fault is told once."""
    for keyword in ("$ref", "$dynamicRef", "$recursiveRef"):
        if keyword in schema:
            target = validator._resolver.lookup(schema[keyword])  # the library has no public way to follow one
            yield validator.evolve(schema=target.contents, _resolver=target.resolver)

    def holds(part: Any) -> bool:
        return next(validator.descend(value, part), None) is None

    parts = [*schema.get("allOf", []), *filter(holds, [*schema.get("anyOf", []), *schema.get("oneOf", [])])]
    parts += [part for key, part in schema.get("dependentSchemas", {}).items() if key in value]
    if "if" in schema:
        parts += [schema["if"], schema.get("then", True)] if holds(schema["if"]) else [schema.get("else", True)]
    for part in parts:
        yield validator.evolve(schema=part)


def _multiple_of(validator: Any, step: Any, value: Any, schema: Json) -> Errors:
    if is_number(value) and Fraction(value) % Fraction(step):
        yield ValidationError("it is no multiple")


def _unique_items(validator: Any, is_wanted: bool, value: Any, schema: Json) -> Errors:
    """The library compares each pair of items, which takes minutes on a long list of objects."""
    if is_wanted and isinstance(value, list) and len(set(map(_hashable, value))) < len(value):
        yield ValidationError("it repeats an item")


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return frozenset((key, _hashable(member)) for key, member in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return repr(value).encode() if isinstance(value, bool) else value  # true is not 1
