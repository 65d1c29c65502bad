"""Where the schema and the grammar disagree, each shown by an instance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

from strictui.audit import fixes
from strictui.audit.findings import AuditFinding, NoAnswer, untested
from strictui.audit.instances import KEY_ORDER, Blame, Candidate
from strictui.audit.open_strings import OpenStrings
from strictui.audit.subject import Subject
from strictui.checks.violations import violations
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, dumps, label, lookup, same

MAX_BROKEN_KEYWORDS = 2  # an instance that breaks more is too muddled to prove any one of them
_MOVABLE = (*schemas.BOUNDS, "pattern", "format")  # the keywords that a fix may move out of the grammar
_NO_ESCAPES = "under a length limit the grammar allows no escape, so a quote or a line break cuts the value short"
_WHY_BLOCKED = {
    "pattern": "the grammar matches the pattern against the string's whole JSON text, so it blocks valid values",
    "maxLength": _NO_ESCAPES,
    "minLength": _NO_ESCAPES,
    "nullable": '"nullable": true is OpenAPI, not JSON Schema, so the grammar never allows null',
}
_WHY_BLOCKED_IN_TAG = {  # there a string has no quotes and needs no escapes
    "pattern": "the grammar matches the pattern against the whole value, so it blocks valid values",
    "nullable": '"nullable": true is OpenAPI, not JSON Schema, so null is blocked, or arrives as the text "null"',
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


def gaps(subject: Subject) -> list[AuditFinding]:
    """The findings for invalid arguments that the grammar accepts, and for valid ones that it blocks."""
    try:
        return list(_gaps(subject))
    except NoAnswer as failure:
        return [untested(subject.tool.name, failure.result, subject.grammar.basis)]


def _gaps(subject: Subject) -> Iterator[AuditFinding]:
    tool = subject.tool
    candidates = _distinct_candidates(subject)
    open_strings = OpenStrings(subject)
    # Only an open string could let these through, so they are left to its findings.
    invalid = [candidate.value for candidate in candidates if not tool.validator.is_valid(candidate.value)]
    should_be_blocked = open_strings.blocked_if_closed(invalid)
    set_aside = {id(value) for value in should_be_blocked}
    candidates = [
        candidate for candidate in candidates if id(candidate.value) not in set_aside or _is_meant_null(candidate)
    ]
    values = [candidate.value for candidate in candidates]
    result = subject.match(values).answered()
    outcomes = list(zip(candidates, result.accepted, strict=True))

    blocked_texts = {dumps(candidate.value) for candidate, accepted in outcomes if not accepted}
    ordinary = _ordinary_arguments(subject)
    if dumps(ordinary) in blocked_texts and tool.validator.is_valid(ordinary):
        yield _blocked_ordinary_value(subject)
        # Every other blocked instance holds the same blocked part, and proves nothing.
        outcomes = [(candidate, accepted) for candidate, accepted in outcomes if accepted]

    valid_values = [value for value in values if tool.validator.is_valid(value)]
    findings = list(open_strings.findings(valid_values, should_be_blocked, list(compress(values, result.runs_on))))
    fixed_orders: list[_FixedOrder] = []
    for candidate, accepted in outcomes:
        valid = tool.validator.is_valid(candidate.value)
        blame = candidate.blame
        if accepted and _is_meant_null(candidate):  # it may have passed an open string, or arrive as text
            arrives_as_null = same(_as_read(subject, candidate.value), candidate.value)
            accepted = arrives_as_null and id(candidate.value) not in set_aside
        if accepted and not valid:
            findings += _unenforced(subject, candidate.value)
        elif blame and not accepted:
            if valid and blame.keyword == KEY_ORDER:
                fixed_orders.append(_FixedOrder(blame.path, _node_at(tool, blame.path), candidate.value))
            elif valid or _is_meant_null(candidate):
                findings.append(_overblocked(subject, candidate.value, blame))
    yield from _first_of_each(findings)
    if fixed_orders:
        yield _key_order(subject, fixed_orders)


def _is_meant_null(candidate: Candidate) -> bool:
    """Whether a candidate tries a null that the schema's author meant to be valid."""
    return candidate.blame is not None and candidate.blame.keyword == "nullable"


def _as_read(subject: Subject, arguments: Json) -> Json:
    return subject.call_format.as_read(subject.tool.schema, arguments)


def _ordinary_arguments(subject: Subject) -> Any:
    """The tool's most ordinary valid arguments, if it has any."""
    ordinary = subject.instances.ordinary.get("")
    return _as_read(subject, ordinary) if isinstance(ordinary, dict) else ordinary


def _distinct_candidates(subject: Subject) -> list[Candidate]:
    """Each candidate value once, as the parser would read it, the shortest first, since that proof reads best."""
    candidates = [
        candidate if _is_meant_null(candidate) else replace(candidate, value=_as_read(subject, candidate.value))
        for candidate in subject.instances.of_arguments()
    ]
    # Among candidates with the same value the last one is kept, so that a blame is not lost.
    blamed_last = sorted(candidates, key=lambda candidate: candidate.blame is not None)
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


def _unenforced(subject: Subject, example: Any) -> Iterator[AuditFinding]:
    """A finding for each keyword that `example` breaks, although the grammar accepted it."""
    tool = subject.tool
    broken = violations(tool, example)
    if len({violation.schema_path for violation in broken}) > MAX_BROKEN_KEYWORDS:
        return
    for violation in broken:
        on_purpose = _was_moved_out_of_grammar(tool, violation.schema_path)
        state = "left to be checked afterwards" if on_purpose else "not enforced"
        place = label(violation.path) or "the arguments"
        yield AuditFinding(
            tool=tool.name,
            code="unenforced",
            severity="note" if on_purpose else "warning",
            path=violation.schema_path,
            message=f"`{violation.keyword}` is {state} ({place}: {violation.message})",
            example=example,
            example_text=subject.written(example),
            basis=subject.grammar.basis,
        )


def _was_moved_out_of_grammar(tool: Tool, keyword_path: str) -> bool:
    """Whether a keyword stands under `if: {}, then:`, where a fix puts it."""
    if "/then/" not in keyword_path:
        return False
    owner_path = keyword_path.rpartition("/then/")[0]
    return _node_at(tool, owner_path).get("if") == {}


def _overblocked(subject: Subject, example: Any, blame: Blame) -> AuditFinding:
    """The finding for a keyword under which the grammar blocks `example`, which the schema means to allow."""
    tool = subject.tool
    reasons = _WHY_BLOCKED_IN_TAG if subject.is_tag_body(blame.path) else _WHY_BLOCKED
    return AuditFinding(
        tool=tool.name,
        code="overblocked",
        severity="warning",
        path=child(blame.path, blame.keyword),
        message=reasons.get(blame.keyword, f"the grammar blocks a value that its {blame.keyword} allows"),
        example=example,
        example_text=subject.written(example),
        fixes=_unblocking_fixes(tool, blame),
        basis=subject.grammar.basis,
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


def _blocked_ordinary_value(subject: Subject) -> AuditFinding:
    """The finding for a tool whose most ordinary valid arguments are blocked."""
    tool = subject.tool
    example = _ordinary_arguments(subject)
    path = _innermost_blocked_path(subject)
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
        example=example,
        example_text=subject.written(example),
        fixes=offered,
        basis=subject.grammar.basis,
    )


def _innermost_blocked_path(subject: Subject) -> str:
    """The path of the innermost schema whose own grammar blocks its ordinary value."""
    for path, value in subject.instances.ordinary.items():
        if subject.match_part(path, _node_at(subject.tool, path), [value]).accepted == [False]:
            return path
    return ""


def _key_order(subject: Subject, fixed_orders: list[_FixedOrder]) -> AuditFinding:
    """The one finding about key order for a tool: a warning if it can lose a key, and otherwise a note."""
    tool = subject.tool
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
        example_text=subject.written(shown.example),
        fixes=tuple(dict.fromkeys(offered)),
        basis=subject.grammar.basis,
    )
