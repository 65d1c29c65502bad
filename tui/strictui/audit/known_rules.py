"""What xgrammar 0.2.8 and 0.2.9 were seen to do, for an audit without an engine."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

from strictui.audit import parts, scalars
from strictui.audit.findings import MatchResult
from strictui.audit.formats import JSON, CallFormat, XmlFormat
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, leaves, members
from strictui.util.schema import Subschema, ValueSchema
from strictui.util.validation import SchemaProblem, validator_for

_UNSUPPORTED_ESCAPE = re.compile(r"\\[1-9bBpP]")
_IGNORED = ("uniqueItems", "not", "if", "then", "else", "contains", "dependentRequired", "dependentSchemas")
# xgrammar reads the schemas under these, and only those definitions that are referred to.
_COMPILED_IN_PLACE = [each for each in schemas.HOLDS_SCHEMAS if each not in (*_IGNORED, "$defs", "definitions")]
_KEPT_BESIDE_ALTERNATIVES = {"anyOf", "$defs", "definitions", "$schema"}
_KEPT_BESIDE_REFERENCE = {"$ref", "$defs", "definitions", "$schema", "$id", "id"}
_ANNOTATIONS = {
    "title",
    "description",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "$comment",
    "$schema",
}
_COMPILED_ALONE = re.compile(r"/(\$defs|definitions|allOf)/[^/]+$")  # the paths of schemas that get a rule of their own
_LARGEST_MULTIPLE = 1024
_WIDEST_RANGE_OF_MULTIPLES = 10_000
_INT64_MIN = -(2**63)
_INT64_MAX = 2**63 - 1
_DATE_PATTERN = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"  # every month has 31 days
_NO_ESCAPES_PATTERN = r'^[^"\\\r\n]*$'
# The formats that no closing tag fits. xgrammar takes any text at all for a format that it does not know.
_CLOSED_FORMATS = (
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "relative-json-pointer",
    "time",
    "uri",
    "uri-reference",
    "uuid",
)
_KNOWN_FORMATS = (*_CLOSED_FORMATS, "json-pointer", "uri-template")
_SPECIAL_GROUP = re.compile(r"\(\?(?!:|<\w)")  # any that is neither plain nor named
_PATTERN_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\.")  # an escape, a class of characters, or a dot


class KnownRules:
    """A stand-in for xgrammar. It rewrites a schema to say what its grammar would, and validates against that."""

    basis = "known rules (no engine was asked)"

    def match(self, schema: Json, instances: list[Any], call_format: CallFormat = JSON) -> MatchResult:
        for _, node in schemas.expanded(schema, [Subschema("", schema)], *_COMPILED_IN_PLACE):
            if error := _compile_error(node):
                return MatchResult([], error)
        if isinstance(call_format, XmlFormat):
            for _, node in parts.of_parameters(schema):
                if error := _tag_compile_error(node):
                    return MatchResult([], error)
        if not instances:
            return MatchResult([])
        if isinstance(call_format, XmlFormat):
            return _XmlRules(schema, call_format).match(instances)
        accepts = _acceptor(schema, _rewrite_as_compiled)
        return MatchResult([accepts(each) for each in instances], runs_on=[False] * len(instances))

    def match_typed(self, typed_schema: Json, instances: list[Any], call_format: CallFormat) -> MatchResult:
        return MatchResult([], "only an engine can test the typed level")

    def close(self) -> None:
        pass


def _acceptor(schema: Json, change: Callable[[str, Json], None]) -> Callable[[Any], bool]:
    """A test of whether a value is valid for the schema as `change` rewrites it, with its keys in order."""
    try:
        validator = validator_for(schemas.rewrite(schema, change))
    except SchemaProblem:
        validator = validator_for(schema)
    return lambda value: validator.is_valid(value) and _keys_in_order(schema, value) and _decimals_fit(schema, value)


class _XmlRules:
    """The grammar of one schema in an XML format, where a string with rules may swallow the markup after it."""

    def __init__(self, schema: Json, call_format: XmlFormat) -> None:
        self._schema = schema
        self._format = call_format
        self._owners = parts.describing(schema, "")
        self._required = ValueSchema.at(schema).required
        self._tag_bodies = {part.path for part in parts.of_parameters(schema)}
        self._accepts = _acceptor(schema, self._rewrite)
        self._accepts_start = _acceptor(schema, self._rewrite_for_start)

    def match(self, instances: list[Json]) -> MatchResult:
        accepted = [self._is_accepted(arguments) for arguments in instances]
        runs_on = [not done and self._is_swallowed(each) for each, done in zip(instances, accepted, strict=True)]
        return MatchResult(accepted, runs_on=runs_on)

    def _is_accepted(self, arguments: Json) -> bool:
        """Whether the arguments fit as they are, or once one string has swallowed some of the parameters after it."""
        if self._accepts(self._format.as_read(self._schema, self._without_blanks(arguments))):
            return True
        items = list(arguments.items())
        written = [self._format.separator + self._format.write(dict([item])) for item in items]
        value_end = self._format.padding + self._format.closing
        for start, _ in self._strings_with_rules(arguments):
            key, text = items[start]
            for last in range(start + 1, len(items)):
                if items[last][0] in self._required:
                    break
                text += value_end + written[last].removesuffix(value_end)
                if self._accepts(dict([*items[:start], (key, text), *items[last + 1 :]])):
                    return True
        return False

    def _without_blanks(self, arguments: Json) -> Json:
        """The arguments without the blanks that the grammar allows around a value of an enum."""
        bare = dict(arguments)
        for key, value in arguments.items():
            choices = ValueSchema.at(self._schema).member(key).choices
            if self._format.keeps_blanks and isinstance(value, str) and value.strip() in choices:
                bare[key] = value if value in choices else value.strip()
        return bare

    def _is_swallowed(self, arguments: Json) -> bool:
        """Whether all from one string to the end of the call can be the start of that string."""
        items = list(arguments.items())
        for start, node in self._strings_with_rules(arguments):
            key, value = items[start]
            if self._skips_required_key(dict(items[:start]), key):
                continue
            later = self._format.separator + self._format.write(dict(items[start + 1 :])) if items[start + 1 :] else ""
            text = value + self._format.padding + self._format.closing + later + self._format.end
            # A pattern may need a certain ending, which any match of it has.
            endings = ["", *scalars.pattern_matches(node["pattern"])[:1]] if "pattern" in node else [""]
            if any(self._accepts_start(dict([*items[:start], (key, text + ending)])) for ending in endings):
                return True
        return False

    def _strings_with_rules(self, arguments: Json) -> Iterator[tuple[int, Json]]:
        """The index and the schema of each parameter whose grammar does not stop at a closing tag."""
        for index, (key, value) in enumerate(arguments.items()):
            if isinstance(value, str):
                nodes = ValueSchema.at(self._schema).member(key).nodes
                yield from ((index, node) for node in nodes if _ignores_closing_tag(node))

    def _skips_required_key(self, before: Json, key: str) -> bool:
        """Whether a required key that is declared before `key` is missing from the parameters before it."""
        for _, owner in self._owners:
            earlier = takewhile(lambda name: name != key, schemas.properties(owner))
            if any(name in self._required and name not in before for name in earlier):
                return True
        return False

    def _rewrite(self, path: str, node: Json) -> None:
        in_tag = path in self._tag_bodies
        _rewrite_as_compiled(path, node, in_tag=in_tag)
        if in_tag and node.get("format") not in _KNOWN_FORMATS:
            node.pop("format", None)
        if in_tag and "pattern" in node:  # xgrammar's dot matches a line break
            node["pattern"] = _PATTERN_PIECE.sub(_dot_as_any_character, node["pattern"])
        if in_tag and "minLength" in node:  # the padding counts
            node["minLength"] = max(0, node["minLength"] - 2 * len(self._format.padding))

    def _rewrite_for_start(self, path: str, node: Json) -> None:
        """Like `_rewrite`, for arguments of which more is to come."""
        self._rewrite(path, node)
        if any(owner.path == path for owner in self._owners):
            node.pop("required", None)
        if path in self._tag_bodies:
            node.pop("minLength", None)


def _ignores_closing_tag(node: Json) -> bool:
    """Whether a string's grammar is made from its rules, in which a closing tag is no special text."""
    if "format" in node:
        return node["format"] not in _CLOSED_FORMATS
    return "pattern" in node or "maxLength" in node or bool(node.get("minLength"))


def _tag_compile_error(node: Json) -> str | None:
    """Why xgrammar would refuse a string in an XML tag, though it compiles the same in JSON."""
    if _SPECIAL_GROUP.search(re.sub(r"\\.", "", str(node.get("pattern", "")))):
        return "look-arounds and flags are not supported in an XML parameter"
    return None


def _dot_as_any_character(piece: re.Match[str]) -> str:
    return r"[\s\S]" if piece[0] == "." else piece[0]


def _compile_error(node: Json) -> str | None:
    """Why xgrammar would refuse the keywords of `node` itself, or None if it would compile them."""
    types = schemas.types(node)
    bounds = [node[keyword] for keyword in schemas.NUMBER_BOUNDS if keyword in node]
    is_numeric = "integer" in types or "number" in types
    if is_numeric and any(isinstance(bound, bool) for bound in bounds):
        return "a bound must be a number"
    if "integer" in types and any(bound < _INT64_MIN or bound > _INT64_MAX for bound in bounds):
        return "an integer's bound must fit in 64 bits"
    pattern = str(node.get("pattern", "")).replace("\\\\", "")  # an escaped backslash starts no escape
    if _UNSUPPORTED_ESCAPE.search(pattern):
        return "back-references, word boundaries and character properties are not supported"
    if node.get("enum") == []:
        return "an enum must not be empty"
    return None


def _rewrite_as_compiled(path: str, node: Json, *, in_tag: bool = False) -> None:
    """Edits a schema so that it allows what its grammar does, but for the order of keys.

    `in_tag` says that its value stands by itself in an XML tag, where a string needs no escapes.
    """
    is_built_in = _is_built_in(path, node, in_tag=in_tag)
    for keyword in _IGNORED:
        node.pop(keyword, None)
    if "$ref" in node:
        for keyword in node.keys() - _KEPT_BESIDE_REFERENCE:
            del node[keyword]
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    if "anyOf" in node or len(node.get("allOf", [])) > 1:
        for keyword in node.keys() - _KEPT_BESIDE_ALTERNATIVES:
            del node[keyword]

    types = schemas.types(node)
    if "number" in types or not _counts_multiples(node):
        node.pop("multipleOf", None)
    _rewrite_string_rules(node, in_tag=in_tag)
    if not types and not schemas.properties(node):  # nothing tells xgrammar that it is an object
        node.pop("required", None)
    if not is_built_in and node.keys().isdisjoint(("$ref", "anyOf", "allOf", "enum", "const")):
        _rewrite_containers(node)


def _is_built_in(path: str, node: Json, *, in_tag: bool) -> bool:
    """Whether xgrammar takes its ready-made rule for any object or array, as it does for a type and nothing else."""
    if in_tag and "array" in schemas.types(node):
        return False
    return node.keys() - _ANNOTATIONS == {"type"} and not _COMPILED_ALONE.search(path)


def _rewrite_containers(node: Json) -> None:
    """The grammar writes only the keys and items that a schema declares."""
    if "properties" in node or "additionalProperties" in node:
        node.setdefault("type", "object")
    elif "items" in node:
        node.setdefault("type", "array")
    types = schemas.types(node)
    if "object" in types and node.keys().isdisjoint(("propertyNames", "unevaluatedProperties")):
        node.setdefault("additionalProperties", False)
        declared = schemas.properties(node)
        if node["additionalProperties"] is False and "required" in node:
            node["required"] = [key for key in schemas.required(node) if key in declared]
    if isinstance(patterned := node.get("patternProperties"), dict):
        node["patternProperties"] = {f"^(?:{pattern})$": member for pattern, member in patterned.items()}
    if "array" in types and node.keys().isdisjoint(("items", "unevaluatedItems")):
        node["maxItems"] = len(node.get("prefixItems", []))


def _counts_multiples(node: Json) -> bool:
    """Whether the grammar holds an integer to its `multipleOf`: a small whole one, with no range or a narrow one."""
    step = node.get("multipleOf", 1)
    bounds = [node[keyword] for keyword in schemas.NUMBER_BOUNDS if keyword in node]
    is_narrow = not bounds or (len(bounds) > 1 and max(bounds) - min(bounds) < _WIDEST_RANGE_OF_MULTIPLES)
    return bool(step == int(step) and step <= _LARGEST_MULTIPLE and is_narrow)


def _rewrite_string_rules(node: Json, *, in_tag: bool) -> None:
    if node.get("format") == "date":
        node["pattern"] = _DATE_PATTERN
        del node["format"]
    if node.get("format") == "uri-reference":  # it allows only a relative one
        node["not"] = {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9+.-]*:"}
    if "pattern" in node:
        # A pattern must match the whole string, loses its look-arounds, and overrides the limits on length.
        node["pattern"] = f"^(?:{scalars.LOOKAROUND.sub('', node['pattern'])})$"
        node.pop("maxLength", None)
        node.pop("minLength", None)
    elif ("maxLength" in node or "minLength" in node) and not in_tag:
        node["pattern"] = _NO_ESCAPES_PATTERN


def _keys_in_order(schema: Json, value: Any, path: str = "") -> bool:
    """Whether every object in `value` has its keys in an order that the schema declares."""
    if isinstance(value, dict) and len(value) > 1:
        orders = []
        for node in ValueSchema.at(schema, path).nodes:
            declared = schemas.properties(node)
            if value.keys() <= declared.keys():
                orders.append([key for key in declared if key in value])
        if orders and list(value) not in orders:
            return False
    return all(_keys_in_order(schema, member, child(path, key)) for key, member in members(value))


def _decimals_fit(schema: Json, value: Any) -> bool:
    """Whether no number with a bound has more decimals than the grammar allows."""
    for path, number in leaves(value):
        if isinstance(number, float) and number != round(number, scalars.MOST_DECIMALS):
            numeric = [node for node in ValueSchema.at(schema, path).nodes if "number" in schemas.types(node)]
            if numeric and all(node.keys() & set(schemas.NUMBER_BOUNDS) for node in numeric):
                return False
    return True
