"""What the checks say about a reply, and about how it differs from another."""

from enum import Enum
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta

from strictui.util.jsondata import label, show
from strictui.util.records import Record

Severity = Literal["error", "warning", "note"]
ChangeKind = Literal["changed", "added", "dropped", "tool", "count"]
CallIndex = Annotated[int, Meta(ge=0)]
Pointer = Annotated[str, Meta(pattern="^(/|$)")]  # a JSON Pointer
MARKS: dict[Severity, str] = {"error": "✗", "warning": "⚠", "note": "·"}
BY_THE_MASK = ("forced", "dropped_key")  # the codes of findings that only a mask causes
OWN_DOING = "the model's doing, not the mask's"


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


def own_doing_text(findings: list[Finding]) -> str:
    """What stands for a masked lane's findings on values that the loose lane gave too."""
    places = ", ".join(dict.fromkeys(label(finding.path) for finding in findings))
    return f"{places}: as in loose, so that is {OWN_DOING}"


class Change(Record, frozen=True):
    """One difference between two replies' decoded calls."""

    kind: ChangeKind
    call: CallIndex | None
    path: Pointer | None
    before: Any
    after: Any

    def __str__(self) -> str:
        place = label(self.path) or "arguments"
        match self.kind:
            case "changed":
                return f"{place} {show(self.before)} → {show(self.after)}"
            case "added":
                return f"{place} added: {show(self.after)}"
            case "dropped":
                return f"{place} dropped (was {show(self.before)})"
            case "tool":
                return f"tool {self.before} → {self.after}"
            case "count":
                return f"calls {self.before} → {self.after}"


class NotComparable(Enum):
    """Why a reply has no list of changes. It is never the same as having an empty one."""

    NO_BASELINE = "there is no other reply to compare it with"
    UNREADABLE = "a reply cannot be read"


Comparison = list[Change] | NotComparable
