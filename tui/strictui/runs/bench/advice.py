"""Tool by tool: what strict fixed, what it changed, and whether to turn it on."""

import json
from array import array
from collections import defaultdict
from dataclasses import dataclass, field

from strictui.audit.fixes import Fix, fixes_for_value
from strictui.model.case import Case
from strictui.model.findings import Change, Finding
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json

CLEAN_TURNS_NEEDED = 20
RULE = (
    "Fix this schema first: one strict call was forced, lost a key, stayed invalid, or was changed to an "
    f"ungrounded value. Turn it on: none was, and {CLEAN_TURNS_NEEDED} distinct turns were clean, which means "
    "valid and changed only where loose was invalid. Otherwise there are too few calls to tell. A change "
    "does not count where loose differed from itself in the same place."
)
WORDS = {"fix_schema": "fix this schema first", "turn_on": "turn it on", "too_few": "too few calls to tell"}
HARMS = ("forced", "lost_key", "invalid", "ungrounded")
KINDS = ("fixed", "changed", "noise", *HARMS, "clean")


@dataclass
class ToolAdvice:
    tool: Tool | None = None
    cases: dict[str, "array[int]"] = field(default_factory=lambda: defaultdict(lambda: array("I")))  # from 1
    distinct_clean: set[int] = field(default_factory=set)
    fixes: dict[Fix, None] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)  # what the audit finds, and cannot fix
    turns: int = 0
    mask_ms: float | None = None
    added_tokens: int = 0

    @property
    def recommendation(self) -> str:
        if any(self.cases.get(harm) for harm in HARMS):
            return "fix_schema"
        return "turn_on" if len(self.distinct_clean) >= CLEAN_TURNS_NEEDED else "too_few"

    def to_json(self) -> Json:
        return {
            "recommendation": self.recommendation,
            "distinct_clean_turns": len(self.distinct_clean),
            "cases": {kind: sorted(self.cases.get(kind, ())) for kind in KINDS},
            "fixes": [fix.summary for fix in self.fixes],
            "gaps": self.gaps,
            "mask_ms": self.mask_ms and self.mask_ms / self.turns,
            "added_tokens": self.added_tokens / self.turns,
        }


class Advice:
    def __init__(self) -> None:
        self.tools: dict[str, ToolAdvice] = defaultdict(ToolAdvice)

    def add(
        self,
        position: int,
        case: Case,
        strict: LaneResult,
        loose: LaneResult | None,
        changes: list[Change] | None,
        noise: list[Change],
    ) -> None:
        """`changes` go from loose to strict, and `noise` from loose to itself."""
        if strict.outcome == "error":
            return
        noisy = {change.path for change in noise}
        real = [change for change in changes or [] if change.path not in noisy]
        for name in dict.fromkeys(call.name for call in strict.calls):
            advice, own = self.tools[name], {i for i, call in enumerate(strict.calls) if call.name == name}
            advice.tool = advice.tool or case.tools.get(name)
            findings = [finding for finding in strict.findings if finding.call in own]
            mine = [change for change in real if change.call is None or change.call in own]
            harms = _harms(case.tools.get(name), findings, mine)
            kinds = set(harms) | ({"changed"} if mine else {"noise"} if changes and not real else set())
            faults = {f.path for f in loose.findings if f.severity == "error"} if loose else set()
            if not harms and all(_excused(case.tools.get(name), change, faults) for change in mine):
                kinds.add("clean")
                if len(advice.distinct_clean) < 1000:
                    advice.distinct_clean.add(hash(json.dumps(case.messages, default=str)))
            if loose and loose.outcome == "invalid" and not harms and not mine:
                kinds.add("fixed")
            for kind in kinds:
                advice.cases[kind].append(position + 1)
            for finding in harms.values() if advice.tool else ():
                advice.fixes |= dict.fromkeys(fixes_for_value(advice.tool, finding) if advice.tool else ())
            _add_cost(advice, strict, loose)


def _add_cost(advice: ToolAdvice, strict: LaneResult, loose: LaneResult | None) -> None:
    advice.turns += 1
    if strict.mask and strict.mask["total_ms"] is not None:
        advice.mask_ms = (advice.mask_ms or 0) + strict.mask["total_ms"]
    if loose and loose.outcome != "error":
        advice.added_tokens += (strict.usage["completion_tokens"] or 0) - (loose.usage["completion_tokens"] or 0)


def _says_nothing(tool: Tool | None, change: Change) -> bool:
    """Adding or dropping a null, or a default, does not change what the call means."""
    value = change.before if change.kind == "dropped" else change.after
    schema = tool.schema if tool else {}
    return change.kind in ("added", "dropped") and schemas.says_nothing(schema, change.path or "", value)


def _excused(tool: Tool | None, change: Change, loose_faults: set[str | None]) -> bool:
    return change.path is not None and (change.path in loose_faults or _says_nothing(tool, change))


def _harms(tool: Tool | None, findings: list[Finding], changes: list[Change]) -> dict[str, Finding]:
    harms = {}
    altered = [(c.call, c.path) for c in changes if c.kind in ("changed", "added")]
    for finding in findings:
        if finding.severity == "error":
            harms["invalid"] = finding
        elif finding.code in ("forced", "dropped_key") and finding.severity == "warning":
            harms["forced" if finding.code == "forced" else "lost_key"] = finding
        elif finding.code == "ungrounded" and any(
            call == finding.call and f"{finding.path}/".startswith(f"{path}/") for call, path in altered
        ):
            # Without an X-ray, a value that replaced another is the only sign of forcing.
            replaced = any(c.kind == "changed" and c.path == finding.path for c in changes)
            harms["ungrounded"] = Finding("forced" if replaced else "ungrounded", "warning", "", path=finding.path)
    for change in changes:
        if change.kind == "dropped" and not _says_nothing(tool, change):
            harms["lost_key"] = Finding("dropped_key", "warning", "", path=change.path)
    return harms
