"""Where the schema and the grammar disagree, each shown by an instance, and which part of the schema is to blame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

from strictui.audit import fixes, parts, scalars
from strictui.audit.findings import AuditFinding, NoAnswer, untested
from strictui.audit.formats import XmlFormat
from strictui.audit.grammar import Subject
from strictui.audit.instances import Blame, Instance, Shape
from strictui.audit.open_strings import OpenStrings
from strictui.checks.reply.violations import violations
from strictui.model.findings import Severity
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, dumps, is_number, label, lookup, same, with_value
from strictui.util.schema import ValueSchema

MAX_BROKEN_KEYWORDS = 2  # an instance that breaks more is too muddled to prove any one of them

_MOVABLE = (*schemas.BOUNDS, "pattern", "format")  # the keywords that a fix may move out of the grammar
_FULL_CIRCLE = 360
_NO_ESCAPES = "under a length limit the grammar allows no escape, so a quote or a line break cuts the value short"
_WHY_BLOCKED = {
    "pattern": "the grammar matches the pattern against the string's whole JSON text, so it blocks valid values",
    "patternProperties": "the grammar matches each pattern against the whole key, so it blocks valid keys",
    "maxLength": _NO_ESCAPES,
    "minLength": _NO_ESCAPES,
    "nullable": '"nullable": true is OpenAPI, not JSON Schema, so the grammar never allows null',
}
_WHY_BLOCKED_IN_TAG = _WHY_BLOCKED | {  # there a string has no quotes and needs no escapes
    "pattern": "the grammar matches the pattern against the whole value, so it blocks valid values",
    "maxLength": "the grammar blocks a value that its maxLength allows",
    "minLength": "the grammar blocks a value that its minLength allows",
    "nullable": '"nullable": true is OpenAPI, not JSON Schema, so null is blocked, or arrives as the text "null"',
}


def gaps(subject: Subject) -> list[AuditFinding]:
    """The findings for invalid arguments that the grammar accepts, and for valid ones that it blocks."""
    try:
        return list(_gaps(subject))
    except NoAnswer as failure:
        return [untested(subject.tool.name, failure.result, subject.grammar.basis)]


def _gaps(subject: Subject) -> Iterator[AuditFinding]:
    tool = subject.tool
    tried = _candidates_by_text(subject)
    values = {text: candidates[0].value for text, candidates in tried.items()}
    valid = {text: value for text, value in values.items() if tool.validator.is_valid(value)}
    open_strings = OpenStrings(subject)
    # Only an open string could let these through, so they are left to its findings.
    should_be_blocked = open_strings.blocked_if_closed([value for text, value in values.items() if text not in valid])
    set_aside = {dumps(value) for value in should_be_blocked}
    asked = {text: value for text, value in values.items() if text not in set_aside}
    result = subject.match(list(asked.values())).answered()
    accepted_texts = set(compress(asked, result.accepted))

    accepted: list[Instance] = []
    blocked: list[Instance] = []  # of those that the schema means to allow
    for text, candidates in tried.items():
        meant_nulls = [candidate for candidate in candidates if _is_meant_null(candidate)]
        arrives_changed = bool(meant_nulls) and not same(subject.as_read(values[text]), values[text])
        if text in accepted_texts and not arrives_changed:
            accepted += candidates
        else:
            blocked += candidates if text in valid else meant_nulls
    blocked = _blocked_by_themselves(blocked, accepted)

    running_on = list(compress(asked.values(), result.runs_on))
    findings = list(open_strings.findings(list(valid.values()), should_be_blocked, running_on))
    plain: list[AuditFinding] = []
    for text, value in {dumps(candidate.value): candidate.value for candidate in accepted}.items():
        if text not in valid:
            plain += _unenforced(subject, value)
    plain += _overblocked(subject, blocked)
    ordinary = subject.instances.ordinary.get("")  # if that is blocked, nothing matters more
    findings += sorted(plain, key=lambda finding: (finding.example != ordinary, len(dumps(finding.example))))
    findings += _padded_choices(subject, [value for text, value in valid.items() if text in accepted_texts])
    if not valid:
        message = "the audit could make no valid arguments for it, so what the grammar blocks is unknown"
        yield AuditFinding(tool.name, "untested", "warning", "", message)
    yield from _first_of_each(findings)
    if not subject.takes_any_order:
        yield from _key_order(subject, blocked)
    elif schemas.required(tool.schema):
        message = "this parser takes keys in any order, and its grammar may then let a required key be missing"
        yield AuditFinding(tool.name, "untested", "warning", "/required", message)


def _is_meant_null(candidate: Instance) -> bool:
    """Whether a candidate tries a null that the schema's author meant to be valid."""
    return candidate.blame is not None and candidate.blame.cause == "nullable"


def _candidates_by_text(subject: Subject) -> dict[str, list[Instance]]:
    """The candidates as the parser would read them, by their JSON. The shortest is first, as that proof reads best."""
    by_text: dict[str, list[Instance]] = {}
    for written in subject.instances.of_arguments():
        read = written if _is_meant_null(written) else replace(written, value=subject.as_read(written.value))
        by_text.setdefault(dumps(read.value), []).append(read)
    return {text: by_text[text] for text in sorted(by_text, key=len)}


def _padded_choices(subject: Subject, sound: list[Json]) -> Iterator[AuditFinding]:
    """A note for each parameter whose enum lets a blank in, where the parser keeps it. `sound` are valid arguments."""
    if not (isinstance(subject.call_format, XmlFormat) and subject.call_format.keeps_blanks):
        return
    tool = subject.tool
    padded: dict[str, Json] = {}
    for arguments in sound:
        for key, value in arguments.items():
            if key in padded or not isinstance(value, str):
                continue
            if value in ValueSchema.at(tool.schema).member(key).choices:
                padded[key] = arguments | {key: f" {value}"}
    examples = [example for example in padded.values() if not tool.validator.is_valid(example)]
    if not examples:
        return
    for example in compress(examples, subject.match(examples).answered().accepted):
        for finding in _unenforced(subject, example):
            message = f"{finding.message}. The grammar allows blanks around the value, and the parser keeps them"
            yield replace(finding, severity="note", message=message)


def _first_of_each(findings: list[AuditFinding]) -> list[AuditFinding]:
    """The first finding for each code and path."""
    firsts: dict[tuple[str, str | None], AuditFinding] = {}
    for finding in findings:
        firsts.setdefault((finding.code, finding.path), finding)
    return list(firsts.values())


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
    return parts.node_at(tool.schema, owner_path).get("if") == {}


class _Block(NamedTuple):
    """What a finding says of a blocked value."""

    path: str
    message: str
    offered: tuple[fixes.Fix, ...] = ()
    severity: Severity = "warning"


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


def _blocked_by_themselves(blocked: list[Instance], accepted: list[Instance]) -> list[Instance]:
    """Those of the blocked candidates that are blocked for the value which they try, and for nothing else.

    The arguments around that value must pass with another in its place, and no part of it may be blocked already.
    """
    places = {candidate.place for candidate in blocked}
    sound = {_surroundings(candidate) for candidate in accepted if candidate.place in places} - {None}
    isolated = [candidate for candidate in blocked if not candidate.place or _surroundings(candidate) in sound]
    blocked_values = {(candidate.place, _text_at(candidate.value, candidate.place)) for candidate in isolated}
    isolated_places = {candidate.place for candidate in isolated}

    def holds_blocked_part(candidate: Instance) -> bool:
        inner_places = (place for place in isolated_places if place.startswith(candidate.place + "/"))
        texts = ((place, _text_at(candidate.value, place)) for place in inner_places)
        return any(text is not None and (place, text) in blocked_values for place, text in texts)

    return [candidate for candidate in isolated if not holds_blocked_part(candidate)]


def _surroundings(candidate: Instance) -> tuple[str, str] | None:
    """A candidate without the value that it tries."""
    if _text_at(candidate.value, candidate.place) is None:  # a parser has read what holds it as text
        return None
    return candidate.place, dumps(with_value(candidate.value, candidate.place, None))


def _text_at(arguments: Any, place: str) -> str | None:
    try:
        return dumps(lookup(arguments, place))
    except LookupError:
        return None


def _overblocked(subject: Subject, blocked: list[Instance]) -> Iterator[AuditFinding]:
    """A finding for the first blocked candidate of each blame, but for those that try the order of keys."""
    firsts: dict[Blame, Instance] = {}
    for candidate in blocked:
        if candidate.blame and candidate.blame.cause is not Shape.KEY_ORDER:
            firsts.setdefault(candidate.blame, candidate)
    for blame, candidate in firsts.items():
        yield _finding(subject, _explain(subject, blame, candidate), candidate.value)


def _finding(subject: Subject, block: _Block, example: Any) -> AuditFinding:
    return AuditFinding(
        tool=subject.tool.name,
        code="overblocked",
        severity=block.severity,
        path=block.path,
        message=block.message,
        example=example,
        example_text=subject.written(example),
        fixes=block.offered,
        basis=subject.grammar.basis,
    )


def _explain(subject: Subject, blame: Blame, candidate: Instance) -> _Block:
    path = blame.path
    node = parts.node_at(subject.tool.schema, path)
    name = fixes.field_or_arguments(path)
    match blame.cause:
        case scalars.DECIMALS:
            return _blocked_decimals(path, node)
        case str(keyword):
            reasons = _WHY_BLOCKED_IN_TAG if subject.is_tag_body(path) else _WHY_BLOCKED
            message = reasons.get(keyword, f"the grammar blocks a value that its {keyword} allows")
            return _Block(child(path, keyword), message, _keyword_fixes(path, node, keyword))
        case Shape.FREE_OBJECT if schemas.required(node):
            return _blocked_keys(subject, path, candidate)
        case Shape.FREE_OBJECT if not candidate.place and node.get("properties") == {}:
            # This is how a tool that takes nothing is written.
            return _Block(path, "the tool declares no key, so the grammar allows only empty arguments", severity="note")
        case Shape.FREE_OBJECT:
            message = f"no key is declared for {name}, so the grammar allows only an empty object"
            return _Block(path, message, (fixes.set_keyword(path, "additionalProperties", True),))
        case Shape.FREE_ARRAY:
            message = f"no items are declared for {name}, so the grammar allows only an empty array"
            return _Block(path, message, (fixes.set_keyword(path, "items", {}),))
        case Shape.NO_TYPE:
            message = f"{name} has no type, so any value is valid, but the grammar allows only what its keywords imply"
            return _Block(path, message, severity="note")
        case _:
            return _blocked_keys(subject, path, candidate)


def _blocked_decimals(path: str, node: Json) -> _Block:
    """A warning for a small range, such as a latitude's. In a wide one, such as a price's, nobody needs so many."""
    bounds = [node[keyword] for keyword in schemas.NUMBER_BOUNDS if is_number(node.get(keyword))]
    is_small = len(bounds) > 1 and max(map(abs, bounds)) <= _FULL_CIRCLE
    message = f"under a bound the grammar allows {scalars.MOST_DECIMALS} decimals, so a number with more is cut short"
    offered = fixes.check_afterwards(path, node, schemas.NUMBER_BOUNDS)
    return _Block(path, message, offered, "warning" if is_small else "note")


def _keyword_fixes(path: str, node: Json, keyword: str) -> tuple[fixes.Fix, ...]:
    if keyword == "nullable":
        return (fixes.respell_nullable(path, node),)
    if keyword in schemas.LENGTH_BOUNDS:  # either one alone blocks escapes, so both must go
        return fixes.check_afterwards(path, node, schemas.LENGTH_BOUNDS)
    if keyword in _MOVABLE:
        return fixes.check_afterwards(path, node, [keyword])
    return ()


def _blocked_keys(subject: Subject, path: str, candidate: Instance) -> _Block:
    """Why an object is blocked whose keys each have their most ordinary value."""
    root = subject.tool.schema
    node = parts.node_at(root, path)
    written = lookup(candidate.value, candidate.place)
    owners = [facet for facet in ValueSchema.at(root, candidate.place).nodes if schemas.properties(facet)]
    declared = {key for owner in [node, *owners] for key in schemas.properties(owner)}
    if undeclared := [key for key in schemas.required(node) if key not in declared]:
        message = f"the grammar writes declared keys only, and the required {', '.join(undeclared)} is not declared"
        return _Block(path, message, (fixes.declare_keys(path, undeclared),))
    if len(owners) > 1 or not declared.issuperset(written):
        message = (
            f"the keys of {fixes.field_or_arguments(path)} are named in several places, such as beside a $ref, an "
            "anyOf or a condition. The grammar reads one place and blocks the other keys, so declare them together"
        )
        return _Block(path, message)
    if same(candidate.value, subject.instances.ordinary.get("")):
        path = _innermost_blocked_path(subject)
    offered = fixes.check_afterwards(path, parts.node_at(root, path), ("pattern", "format"))
    return _Block(path, "the grammar blocks an ordinary valid value", offered)


def _innermost_blocked_path(subject: Subject) -> str:
    """The path of the innermost schema whose own grammar blocks its ordinary value."""
    for path, value in subject.instances.ordinary.items():
        if subject.match_part(path, parts.node_at(subject.tool.schema, path), [value]).accepted == [False]:
            return path
    return ""


def _key_order(subject: Subject, blocked: list[Instance]) -> Iterator[AuditFinding]:
    """At most one finding about key order for a tool: a warning if it can lose a key, and otherwise a note."""
    root = subject.tool.schema
    blames = [(candidate.blame, candidate) for candidate in blocked if candidate.blame]
    blocked_in_order = {candidate.place for blame, candidate in blames if blame.cause is Shape.KEYS}
    fixed_orders = [
        _FixedOrder(blame.path, parts.node_at(root, blame.path), candidate.value)
        for blame, candidate in blames
        if blame.cause is Shape.KEY_ORDER and candidate.place not in blocked_in_order
    ]
    if risky := [order for order in fixed_orders if order.keys_at_risk]:
        keys = dict.fromkeys(key for order in risky for key in order.keys_at_risk)
        message = f"key order is fixed, so an optional key that the model wants late is lost: {', '.join(keys)}"
        offered = dict.fromkeys(fixes.require_keys(root, order.path, order.node) for order in risky)
        yield _finding(subject, _Block(f"{risky[0].path}/properties", message, tuple(offered)), risky[0].example)
    elif fixed_orders:
        shown = fixed_orders[0]
        block = _Block(f"{shown.path}/properties", "key order is fixed, but no key can be lost by it", severity="note")
        yield _finding(subject, block, shown.example)
