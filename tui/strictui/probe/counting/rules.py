"""The rule that a call breaks, in a few words that quote nothing of the call and no text of its prompt."""

from ...util import schema as schemas
from ...util.exact_json import BadJson, parse_exact, repeated_keys
from ...util.jsondata import Json, split
from ...util.text import printable, shorten
from ..guard.faults import Fault, faults_of, shown, type_names
from ..guard.validating import errors_in

# A schema's choices and patterns are left out, since a client may make those from its user's data.
_BREACHES = {
    "required": "is missing",
    "enum": "is not one of its choices",
    "const": "is not its one allowed value",
    "pattern": "breaks its pattern",
    "uniqueItems": "repeats an item",
    "anyOf": "fits none of its forms",
    "oneOf": "does not fit exactly one form",
    "maximum": "is over {}",
    "minimum": "is under {}",
    "exclusiveMaximum": "is not under {}",
    "exclusiveMinimum": "is not over {}",
    "multipleOf": "is not a multiple of {}",
    "maxLength": "is longer than {}",
    "minLength": "is shorter than {}",
    "maxItems": "has too many items (at most {})",
    "minItems": "has too few items (at least {})",
    "maxProperties": "has too many keys (at most {})",
    "minProperties": "has too few keys (at least {})",
}
_LONGEST_PLACE = 60


def broken_rule(arguments: str, schema: Json, tool: str) -> str | None:
    """The first rule that some arguments break, if any. Raises as `errors_in` does."""
    text = "{}" if arguments.strip() in ("", "null") else arguments
    try:
        value = parse_exact(text)
    except BadJson:
        return "the arguments are not JSON"
    if isinstance(value, str) and value.lstrip().startswith("{"):
        return "its JSON is encoded twice"
    if not isinstance(value, dict):
        return "the arguments are not an object"
    if repeated_keys(text):
        return "a key is given twice"
    faults = faults_of(errors_in(value, schema, tool))
    return _in_words(faults[0], schema) if faults else None


def _in_words(fault: Fault, schema: Json) -> str:
    keys = split(fault.path or "")
    if fault.is_undeclared:
        return f"{_place(keys[:-1], schema)} has an undeclared key"
    place = _place(keys, schema)
    if fault.keyword == "type":
        return f"{place} is not {type_names(fault.rule)}"
    if fault.keyword == "format":
        return f"{place} is not in the format {fault.rule}"
    return f"{place} {_BREACHES.get(fault.keyword, 'breaks a rule of its schema').format(shown(fault.rule))}"


def _place(keys: list[str], schema: Json) -> str:
    """A key that the schema does not name may be the user's own text. It is written as *, and so is an index."""
    named: set[str] = set()
    for _, node in schemas.walk(schema):
        named.update(schemas.properties(node), schemas.required(node))
    place = ".".join(key if key in named else "*" for key in keys)
    return shorten(printable(place), _LONGEST_PLACE) or "the call"
