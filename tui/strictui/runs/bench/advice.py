"""Tool by tool: what strict fixed, what it changed, and whether to turn it on."""

from array import array
from dataclasses import dataclass, field
from typing import get_args

from strictui.audit.auditor import audit_tool
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import Fix, apply_fixes, fixes_for_value
from strictui.audit.formats import what_is_tested
from strictui.audit.grammar import open_grammar
from strictui.checks.added_keys import with_added_keys
from strictui.checks.changes import changes_between
from strictui.model.case import Case
from strictui.model.findings import Change, Finding, NotComparable
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.runs.bench.scores import Recommendation, ToolAdvice, TurnKind
from strictui.util import schema as schemas

CLEAN_TURNS_NEEDED = 20
RULE = (
    "Fix this schema first: one strict call was forced, lost a key, stayed invalid, or was changed to an "
    f"ungrounded value. Turn it on: none was, and {CLEAN_TURNS_NEEDED} distinct turns were clean, which means "
    "valid and changed only where loose was invalid. Otherwise there are too few calls to tell. A change "
    "does not count where loose differed from itself in the same place."
)
MOST_CLEAN_TURNS_KEPT = 1000  # bounds the memory of a long run
_KINDS: tuple[TurnKind, ...] = get_args(TurnKind)
_HARMS: tuple[TurnKind, ...] = ("forced", "lost_key", "invalid", "ungrounded")
Harms = dict[TurnKind, Finding]  # for each kind of harm that a turn did, a finding that says where


@dataclass
class ToolEvidence:
    """What the strict turns that called one tool have shown so far."""

    tool: Tool | None = None  # None while only turns that did not offer it have called it
    cases: dict[TurnKind, "array[int]"] = field(default_factory=lambda: {kind: array("I") for kind in _KINDS})
    distinct_clean: set[int] = field(default_factory=set)  # hashes of their conversations
    fixes: dict[Fix, None] = field(default_factory=dict)  # a set that keeps its order
    gaps: list[str] = field(default_factory=list)
    audited_as: str | None = None
    turns: int = 0
    mask_ms: float | None = None
    added_tokens: int = 0

    @property
    def recommendation(self) -> Recommendation:
        if any(self.cases[harm] for harm in _HARMS):
            return "fix_schema"
        return "turn_on" if len(self.distinct_clean) >= CLEAN_TURNS_NEEDED else "too_few"

    def add_cost(self, strict: LaneResult, loose: LaneResult | None) -> None:
        self.turns += 1
        if strict.mask and strict.mask.total_ms is not None:
            self.mask_ms = (self.mask_ms or 0) + strict.mask.total_ms
        if loose and loose.outcome != "error":
            self.added_tokens += (strict.usage.completion_tokens or 0) - (loose.usage.completion_tokens or 0)

    def advice(self) -> ToolAdvice:
        return ToolAdvice(
            recommendation=self.recommendation,
            distinct_clean_turns=len(self.distinct_clean),
            cases={kind: sorted(numbers) for kind, numbers in self.cases.items()},
            fixes=[fix.summary for fix in self.fixes],
            gaps=self.gaps,
            mask_ms=None if self.mask_ms is None else self.mask_ms / self.turns,
            added_tokens=self.added_tokens / self.turns,
            audited_as=self.audited_as,
        )


class Advisor:
    """Gathers the evidence for each tool, a turn at a time."""

    def __init__(self) -> None:
        self.tools: dict[str, ToolEvidence] = {}

    def add(self, number: int, case: Case, strict: LaneResult, loose: LaneResult | None, noise: list[Change]) -> None:
        """Adds case `number`. `noise` is how loose differed from itself, when it was asked twice."""
        if strict.outcome == "error":
            return
        if strict.cut_in_thought or (loose and loose.cut_in_thought):  # it shows the token limit, and nothing of a tool
            return
        strict = with_added_keys(case, loose, strict)
        all_changes = _known_changes(loose, strict)
        noisy_paths = {change.path for change in noise}
        real_changes = [change for change in all_changes if change.path not in noisy_paths]
        for name, calls in strict.calls_by_tool.items():
            tool = case.tools.get(name)
            findings = [finding for finding in strict.findings if finding.call in calls]
            changes = [change for change in real_changes if change.call is None or change.call in calls]
            harms = _harms(tool, findings, changes)
            kinds = _kinds(tool, loose, harms, changes)
            if all_changes and not real_changes:
                kinds.add("noise")

            evidence = self.tools.get(name)
            if evidence is None:
                evidence = self.tools[name] = ToolEvidence()
            evidence.tool = evidence.tool or tool
            evidence.add_cost(strict, loose)
            for kind in kinds:
                evidence.cases[kind].append(number)
            if "clean" in kinds and len(evidence.distinct_clean) < MOST_CLEAN_TURNS_KEPT:
                evidence.distinct_clean.add(case.conversation_hash)
            if evidence.tool:
                for finding in harms.values():
                    evidence.fixes |= dict.fromkeys(fixes_for_value(evidence.tool, finding))

    def consult_audit(self, parser: str | None) -> None:
        """Gives each tool that needs fixing the audit's view for the run's parser, where its turns suggest no fix."""
        waiting = [each for each in self.tools.values() if each.recommendation == "fix_schema" and not each.fixes]
        if not waiting:
            return
        with open_grammar() as grammar:
            for evidence in waiting:
                if evidence.tool is None:
                    continue
                findings = audit_tool(evidence.tool, grammar, parser)
                serious = [finding for finding in findings if finding.severity != "note"]
                evidence.fixes = dict.fromkeys(fix for finding in serious for fix in finding.fixes)
                evidence.gaps = [_gap(finding) for finding in serious if not finding.fixes]
                evidence.audited_as = what_is_tested(parser)

    def fixed_tools(self) -> list[Tool]:
        """Each tool that has fixes, with them applied."""
        return [apply_fixes(each.tool, each.fixes) for each in self.tools.values() if each.tool and each.fixes]


def _gap(finding: AuditFinding) -> str:
    """A finding in short. One about the parser has no place in the schema, so it gives its reason."""
    return f"{finding.code}: {finding.message}" if finding.path is None else f"{finding.code} at {finding.path}"


def _known_changes(loose: LaneResult | None, strict: LaneResult) -> list[Change]:
    if loose is None:
        return []
    changes = changes_between(loose, strict)
    return [] if isinstance(changes, NotComparable) else changes


def _kinds(tool: Tool | None, loose: LaneResult | None, harms: Harms, changes: list[Change]) -> set[TurnKind]:
    """Everything that a turn counts as for one tool, but for noise."""
    kinds = set(harms)
    if changes:
        kinds.add("changed")
    if harms:
        return kinds
    loose_faults = {finding.path for finding in loose.findings if finding.severity == "error"} if loose else set()
    if all(_is_excused(tool, change, loose_faults) for change in changes):
        kinds.add("clean")
    if loose and loose.outcome == "invalid" and not changes:
        kinds.add("fixed")
    return kinds


def _says_nothing(tool: Tool | None, change: Change) -> bool:
    """Whether a change only adds or drops a null or a default, which leaves the call's meaning as it was."""
    if change.kind not in ("added", "dropped"):
        return False
    value = change.before if change.kind == "dropped" else change.after
    return schemas.says_nothing(tool.schema if tool else {}, change.path or "", value)


def _is_excused(tool: Tool | None, change: Change, loose_faults: set[str | None]) -> bool:
    """Whether a change mends a place where loose was invalid, or means nothing."""
    return change.path is not None and (change.path in loose_faults or _says_nothing(tool, change))


def _harms(tool: Tool | None, findings: list[Finding], changes: list[Change]) -> Harms:
    harms: Harms = {}
    for finding in findings:
        if finding.severity == "error":
            harms["invalid"] = finding
        elif finding.code in ("forced", "unexplained"):
            harms["forced"] = finding
        elif finding.code == "dropped_key" and finding.severity == "warning":
            harms["lost_key"] = finding
        elif finding.code == "ungrounded" and any(_brought_about(change, finding) for change in changes):
            # Without an X-ray, a value that replaced another is the only sign of forcing.
            replaced = any(change.kind == "changed" and change.path == finding.path for change in changes)
            harms["ungrounded"] = Finding("forced" if replaced else "ungrounded", "warning", "", path=finding.path)
    for change in changes:
        if change.kind == "dropped" and not _says_nothing(tool, change):
            harms["lost_key"] = Finding("dropped_key", "warning", "", path=change.path)
    return harms


def _brought_about(change: Change, finding: Finding) -> bool:
    """Whether a change put in the value that a finding is about, or something that holds it."""
    if change.kind not in ("changed", "added") or change.call != finding.call:
        return False
    return f"{finding.path}/".startswith(f"{change.path}/")
