"""What the checks say about a turn."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from strictui.util.jsondata import Json, label, show

Severity = Literal["error", "warning", "note"]
ChangeKind = Literal["changed", "added", "dropped", "tool", "count"]
CallIndex = Annotated[int, Meta(ge=0)]
Pointer = Annotated[str, Meta(pattern="^(/|$)")]  # a JSON Pointer
MARKS: dict[str, str] = {"error": "✗", "warning": "⚠", "note": "·"}


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    message: str
    call: int | None = None
    path: str | None = None
    schema_path: str | None = None  # the keyword that a `schema` finding broke
    before: Any = None  # of a `repaired` finding
    after: Any = None

    def to_json(self) -> Json:
        fields = {"code": self.code, "severity": self.severity, "call": self.call, "path": self.path}
        extras = {"before": self.before, "after": self.after} if self.code == "repaired" else {}
        return fields | {"message": self.message, "schema_path": self.schema_path} | extras


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    call: int | None
    path: str | None
    before: Any
    after: Any

    def to_json(self) -> Json:
        return asdict(self)

    def __str__(self) -> str:
        place = label(self.path) or "arguments"
        return {
            "changed": f"{place} {show(self.before)} → {show(self.after)}",
            "added": f"{place} added: {show(self.after)}",
            "dropped": f"{place} dropped (was {show(self.before)})",
            "tool": f"tool {self.before} → {self.after}",
            "count": f"calls {self.before} → {self.after}",
        }[self.kind]
