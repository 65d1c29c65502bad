"""What a grammar did with some instances, and what an audit makes of it."""

from dataclasses import dataclass
from typing import Any

from strictui.audit.fixes import Fix
from strictui.model.findings import Severity
from strictui.util.jsondata import Json


@dataclass(frozen=True)
class Trial:
    accepted: list[bool]
    error: str | None = None  # why the schema did not compile
    timed_out: bool = False


@dataclass(frozen=True)
class AuditFinding:
    tool: str | None
    code: str
    severity: Severity
    path: str | None  # into the schema
    message: str
    example: Any = None  # whole arguments on which the schema and the grammar disagree
    fixes: tuple[Fix, ...] = ()
    basis: str = "the schema"

    @property
    def fix_summary(self) -> str | None:
        return "; ".join(fix.summary for fix in self.fixes) or None

    def to_json(self) -> Json:
        fields = {key: value for key, value in vars(self).items() if key != "fixes"}
        return fields | {"call": None, "fix": self.fix_summary}
