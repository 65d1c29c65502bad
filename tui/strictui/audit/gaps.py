"""Where the schema and the grammar disagree, each shown by an instance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from strictui.audit import fixes
from strictui.audit.findings import AuditFinding, untested
from strictui.audit.grammar import Grammar
from strictui.audit.instances import KEY_ORDER, Blame, Candidate, Instances
from strictui.checks.violations import violations
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, dumps, label, lookup

MAX_BROKEN_KEYWORDS = 2  # an instance that breaks more is too muddled to prove any one of them
_MOVABLE = (*schemas.BOUNDS, "pattern", "format")  # the keywords that a fix may move out of the grammar
_NO_ESCAPES = "under a length limit the grammar allows no escape, so a quote or a line break cuts the value short"
_WHY_BLOCKED = {
    "pattern": "the grammar matches the pattern against the string's whole JSON text, so it blocks valid values",
    "maxLength": _NO_ESCAPES,
    "minLength": _NO_ESCAPES,
    "nullable": '"nullable": true is OpenAPI, not JSON Schema, so the grammar never allows null',
}


@dataclass(frozen=True)
class _FixedOrder:
    """An object of the schema whose keys the grammar takes in one order only."""

    path: str
    node: Json
    example: Any  # valid arguments with those keys in another order

    @property
    def keys_at_risk(self) -> list[str]:
        """The optional keys that are lost when the model writes a later key first."""
        all_but_last = list(schemas.properties(self.node))[:-1]
        return [key for key in all_but_last if key not in schemas.required(self.node)]


def gaps(tool: Tool, grammar: Grammar, instances: Instances) -> Iterator[AuditFinding]:
    """The findings for invalid arguments that the grammar accepts, and for valid ones that it blocks."""
    candidates = _distinct_candidates(instances)
    result = grammar.match(tool.schema, [candidate.value for candidate in candidates])
    if result.error:
        yield untested(tool.name, result, grammar.basis)
        return
    outcomes = list(zip(candidates, result.accepted, strict=True))

    blocked_texts = {dumps(candidate.value) for candidate, accepted in outcomes if not accepted}
    if dumps(instances.ordinary.get("")) in blocked_texts:
        yield _blocked_ordinary_value(tool, grammar, instances)
        # Every other blocked instance holds the same blocked part, and proves nothing.
        outcomes = [(candidate, accepted) for candidate, accepted in outcomes if accepted]

    findings: list[AuditFinding] = []
    fixed_orders: list[_FixedOrder] = []
    for candidate, accepted in outcomes:
        valid = tool.validator.is_valid(candidate.value)
        blame = candidate.blame
        if accepted and not valid:
            findings += _unenforced(tool, candidate.value, grammar.basis)
        elif blame and not accepted:
            if valid and blame.keyword == KEY_ORDER:
                fixed_orders.append(_FixedOrder(blame.path, _node_at(tool, blame.path), candidate.value))
            elif valid or blame.keyword == "nullable":  # the author meant null to be valid
                findings.append(_overblocked(tool, candidate.value, blame, grammar.basis))
    yield from _first_of_each(findings)
    if fixed_orders:
        yield _key_order(tool, fixed_orders, grammar.basis)


def _distinct_candidates(instances: Instances) -> list[Candidate]:
    """Each candidate value once, the shortest first, since the smallest proof reads best."""
    # Among candidates with the same value the last one is kept, so that a blame is not lost.
    blamed_last = sorted(instances.of_arguments(), key=lambda candidate: candidate.blame is not None)
    by_text = {dumps(candidate.value): candidate for candidate in blamed_last}
    return [by_text[text] for text in sorted(by_text, key=len)]


def _first_of_each(findings: list[AuditFinding]) -> list[AuditFinding]:
    """The first finding for each code and path."""
    firsts: dict[tuple[str, str | None], AuditFinding] = {}
    for finding in findings:
        firsts.setdefault((finding.code, finding.path), finding)
    return list(firsts.values())


def _node_at(tool: Tool, path: str) -> Json:
    """The schema at `path` of the tool's schema, or an empty one if there is none."""
    try:
        node = lookup(tool.schema, path)
    except LookupError:
        return {}
    return node if isinstance(node, dict) else {}


def _unenforced(tool: Tool, example: Any, basis: str) -> Iterator[AuditFinding]:
    """A finding for each keyword that `example` breaks, although the grammar accepted it."""
    broken = violations(tool, example)
    if len({violation.schema_path for violation in broken}) > MAX_BROKEN_KEYWORDS:
        return
    for violation in broken:
        on_purpose = _was_moved_out_of_grammar(tool, violation.schema_path)
        state = "left to be checked afterwards" if on_purpose else "not enforced"
        subject = label(violation.path) or "the arguments"
        yield AuditFinding(
            tool=tool.name,
            code="unenforced",
            severity="note" if on_purpose else "warning",
            path=violation.schema_path,
            message=f"`{violation.keyword}` is {state} ({subject}: {violation.message})",
            example=example,
            basis=basis,
        )


def _was_moved_out_of_grammar(tool: Tool, keyword_path: str) -> bool:
    """Whether a keyword stands under `if: {}, then:`, where a fix puts it."""
    if "/then/" not in keyword_path:
        return False
    owner_path = keyword_path.rpartition("/then/")[0]
    return _node_at(tool, owner_path).get("if") == {}


def _overblocked(tool: Tool, example: Any, blame: Blame, basis: str) -> AuditFinding:
    """The finding for a keyword under which the grammar blocks `example`, which the schema means to allow."""
    return AuditFinding(
        tool=tool.name,
        code="overblocked",
        severity="warning",
        path=child(blame.path, blame.keyword),
        message=_WHY_BLOCKED.get(blame.keyword, f"the grammar blocks a value that its {blame.keyword} allows"),
        example=example,
        fixes=_unblocking_fixes(tool, blame),
        basis=basis,
    )


def _unblocking_fixes(tool: Tool, blame: Blame) -> tuple[fixes.Fix, ...]:
    node = _node_at(tool, blame.path)
    if blame.keyword == "nullable":
        return (fixes.respell_nullable(blame.path, node),)
    if blame.keyword in schemas.LENGTH_BOUNDS:  # either one alone blocks escapes, so both must go
        return fixes.check_afterwards(blame.path, node, schemas.LENGTH_BOUNDS)
    if blame.keyword in _MOVABLE:
        return fixes.check_afterwards(blame.path, node, [blame.keyword])
    return ()


def _blocked_ordinary_value(tool: Tool, grammar: Grammar, instances: Instances) -> AuditFinding:
    """The finding for a tool whose most ordinary valid arguments are blocked."""
    path = _innermost_blocked_path(tool, grammar, instances)
    node = _node_at(tool, path)
    declared = schemas.properties(node)
    undeclared = [key for key in schemas.required(node) if key not in declared]
    offered: tuple[fixes.Fix, ...]
    if undeclared:
        message = f"the grammar writes declared keys only, and the required {', '.join(undeclared)} is not declared"
        offered = (fixes.set_keyword(path, "properties", declared | {key: {} for key in undeclared}),)
    else:
        message = "the grammar blocks an ordinary valid value"
        offered = fixes.check_afterwards(path, node, ("pattern", "format"))
    return AuditFinding(
        tool=tool.name,
        code="overblocked",
        severity="warning",
        path=path,
        message=message,
        example=instances.ordinary[""],
        fixes=offered,
        basis=grammar.basis,
    )


def _innermost_blocked_path(tool: Tool, grammar: Grammar, instances: Instances) -> str:
    """The path of the innermost schema whose own grammar blocks its ordinary value."""
    for path, value in instances.ordinary.items():
        schema = instances.standalone(_node_at(tool, path))
        if grammar.match(schema, [value]).accepted == [False]:
            return path
    return ""


def _key_order(tool: Tool, fixed_orders: list[_FixedOrder], basis: str) -> AuditFinding:
    """The one finding about key order for a tool: a warning if it can lose a key, and otherwise a note."""
    risky = [order for order in fixed_orders if order.keys_at_risk]
    if risky:
        shown = risky[0]
        keys = dict.fromkeys(key for order in risky for key in order.keys_at_risk)
        message = f"key order is fixed, so an optional key that the model wants late is lost: {', '.join(keys)}"
    else:
        shown = fixed_orders[0]
        message = "key order is fixed, but no key can be lost by it"
    offered = [fixes.require_keys(tool.schema, order.path, order.node) for order in risky]
    return AuditFinding(
        tool=tool.name,
        code="overblocked",
        severity="warning" if risky else "note",
        path=f"{shown.path}/properties",
        message=message,
        example=shown.example,
        fixes=tuple(dict.fromkeys(offered)),
        basis=basis,
    )
