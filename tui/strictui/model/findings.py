"""What the checks say about a reply, and about how it differs from another."""

from enum import Enum, auto
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta

from strictui.util.records import Record

Severity = Literal["error", "warning", "note"]
ChangeKind = Literal["changed", "added", "dropped", "tool", "count"]
CallIndex = Annotated[int, Meta(ge=0)]
Pointer = Annotated[str, Meta(pattern="^(/|$)")]  # a JSON Pointer
BY_THE_MASK = ("forced", "dropped_key")  # the codes of findings that only a mask causes


class Finding(Record, frozen=True):
    """One thing that a check found. An error makes a reply invalid; a warning or a note never does."""

    code: str
    severity: Severity
    message: str
    call: CallIndex | None = None  # None where it is about the whole reply
    path: Pointer | None = None  # into the call's arguments
    schema_path: Pointer | None = None  # the keyword that a `schema` finding broke
    before: Any = UNSET  # only a `repaired` finding has these two
    after: Any = UNSET


class Change(Record, frozen=True):
    """One difference between two replies' decoded calls."""

    kind: ChangeKind
    call: CallIndex | None
    path: Pointer | None
    before: Any
    after: Any


class NotComparable(Enum):
    """Why a reply has no list of changes. It is never the same as having an empty one."""

    NO_BASELINE = auto()  # there is no other reply to compare it with
    UNREADABLE = auto()  # one of the two cannot be read


Comparison = list[Change] | NotComparable
