"""Where the schema and the grammar disagree, each shown by an instance."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

from strictui.audit import blocks, parts
from strictui.audit.findings import AuditFinding, NoAnswer, untested
from strictui.audit.formats import XmlFormat
from strictui.audit.instances import Instance
from strictui.audit.open_strings import OpenStrings
from strictui.audit.subject import Subject
from strictui.checks.reply.violations import violations
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, dumps, label, same
from strictui.util.schema import ValueSchema

MAX_BROKEN_KEYWORDS = 2  # an instance that breaks more is too muddled to prove any one of them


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
    blocked = blocks.blocked_by_themselves(blocked, accepted)

    running_on = list(compress(asked.values(), result.runs_on))
    findings = list(open_strings.findings(list(valid.values()), should_be_blocked, running_on))
    plain: list[AuditFinding] = []
    for text, value in {dumps(candidate.value): candidate.value for candidate in accepted}.items():
        if text not in valid:
            plain += _unenforced(subject, value)
    plain += blocks.overblocked(subject, blocked)
    ordinary = subject.instances.ordinary.get("")  # if that is blocked, nothing matters more
    findings += sorted(plain, key=lambda finding: (finding.example != ordinary, len(dumps(finding.example))))
    findings += _padded_choices(subject, [value for text, value in valid.items() if text in accepted_texts])
    if not valid:
        message = "the audit could make no valid arguments for it, so what the grammar blocks is unknown"
        yield AuditFinding(tool.name, "untested", "warning", "", message)
    yield from _first_of_each(findings)
    if not subject.takes_any_order:
        yield from blocks.key_order(subject, blocked)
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
