"""Which field keeps a grammar from compiling. vLLM's own error names no tool."""

import json
from contextlib import suppress
from functools import lru_cache

from strictui.audit import fixes
from strictui.audit.findings import AuditFinding, untested
from strictui.audit.formats import JSON, format_of
from strictui.audit.grammar import Subject, open_grammar
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.errors import EngineError
from strictui.util.jsondata import Json, child, dumps

_NEVER_TO_BLAME = ("type", "description", "title", "default")
_MOVABLE = (*schemas.BOUNDS, "pattern")  # the keywords that a fix may move out of the grammar


def uncompilable(subject: Subject) -> list[AuditFinding]:
    """A finding for each innermost part of the tool's schema that does not compile."""
    tool = subject.tool
    basis = subject.grammar.basis
    whole = subject.match([])
    if whole.timed_out:
        return [untested(tool.name, whole, basis)]
    if not whole.error:
        return []

    findings: list[AuditFinding] = []
    for path, node in reversed(list(schemas.walk(tool.schema))):
        if any((finding.path or "").startswith(path + "/") for finding in findings):
            continue  # it fails because of a part that is already blamed
        if path and "$ref" in node:
            continue  # its target is tried where it is written
        error = subject.match_part(path, node, []).error
        if not error:
            continue
        keyword = _keyword_at_fault(subject, path, node)
        findings.append(
            AuditFinding(
                tool=tool.name,
                code="uncompilable",
                severity="error",
                path=child(path, keyword) if keyword else path,
                message=_message(path, keyword, error),
                fixes=_fixes(tool.schema, path, node, keyword),
                basis=basis,
            )
        )
    return findings


def _keyword_at_fault(subject: Subject, path: str, node: Json) -> str | None:
    """The first keyword without which `node` compiles, or None if no single one is at fault."""
    for keyword in node:
        if keyword in _NEVER_TO_BLAME:
            continue
        rest = {name: value for name, value in node.items() if name != keyword}
        if not subject.match_part(path, rest, []).error:
            return keyword
    return None


def _message(path: str, keyword: str | None, error: str) -> str:
    subject = fixes.field_or_arguments(path)
    if keyword:
        subject = f"{keyword} of {subject}"
    return f"{subject} does not compile ({error.rstrip('.')}), so every strict request that offers this tool fails"


def _fixes(root: Json, path: str, node: Json, keyword: str | None) -> tuple[fixes.Fix, ...]:
    if fixes.old_bound_flags(node):
        return fixes.respell_old_bounds(root)
    if not keyword:
        return fixes.check_afterwards(path, node, schemas.BOUNDS)
    if keyword in _MOVABLE:
        return fixes.check_afterwards(path, node, [keyword])
    return ()


def blame_grammar(tools: list[Tool], parser: str | None) -> str:
    """A sentence that names the tool at fault, for a request that failed on its grammar."""
    return _cached_blame(dumps([[tool.name, tool.schema] for tool in tools]), parser)


@lru_cache(maxsize=64)
def _cached_blame(named_schemas: str, parser: str | None) -> str:
    """The sentence of `blame_grammar`. The tools come as JSON text, because a cache's key must be hashable."""
    tools = [Tool(name, None, schema) for name, schema in json.loads(named_schemas)]
    call_format = format_of(parser)
    # Most schemas that fail in one format fail in all, so JSON is a fair guess for a format that cannot be tested.
    caveat = "" if call_format else f" The tools were tested as JSON, and not as the {parser} parser writes calls."
    with suppress(EngineError), open_grammar() as grammar:
        for tool in tools:
            findings = uncompilable(Subject(tool, grammar, call_format or JSON))
            if findings:
                first = findings[0]
                advice = f" Fix: {first.fix_summary}." if first.fix_summary else ""
                return f"Tool {tool.name} is {first.code}: {first.message}.{advice}{caveat}"
    return f"No single tool was found at fault here; run `strictui audit` with the server's own engine.{caveat}"
