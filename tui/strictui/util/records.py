"""The base of every typed record that is read from JSON or written to it."""

import re
from decimal import Decimal
from typing import Any, Self, TypeVar

import msgspec

from strictui.util.jsondata import Json

Value = TypeVar("Value")
_PLACE = re.compile(r" - at `\$(.*)`$")


class BadRecord(ValueError):
    """JSON that does not fit the record it was read as. `place` names the field, as in `calls.0.name`."""

    def __init__(self, problem: str, place: str) -> None:
        super().__init__(f"{place}: {problem}" if place else problem)
        self.place = place


class Record(msgspec.Struct, frozen=True):
    """A frozen value whose one declaration reads, checks and writes its JSON.

    A field's JSON key is its name, unless `field(name=...)` gives another. Released keys never change, so a field
    that is renamed keeps its key that way. A field whose value is `UNSET` is left out of the JSON.
    """

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Raises BadRecord. Keys that the record does not declare are allowed, since a later release may add some."""
        return from_json(data, cls)

    def to_json(self) -> Json:
        fields: Json = to_json(self)
        return fields


def from_json(data: Any, kind: type[Value]) -> Value:
    """Checks decoded JSON against a type, such as a list of records, and builds a value of that type."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        found = _PLACE.search(str(error))
        place = ".".join(re.findall(r"\w+", found[1])) if found else ""
        raise BadRecord(_PLACE.sub("", str(error)), place) from error
    except UnicodeEncodeError as error:
        raise BadRecord("A key or a code holds half of a character", "") from error


def to_json(value: Any) -> Any:
    """Records, and lists or dicts of them, as plain JSON values. A Decimal stays one, and so keeps its digits."""
    return msgspec.to_builtins(value, builtin_types=(Decimal,))
