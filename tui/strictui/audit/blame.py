"""Which field keeps a grammar from compiling. vLLM's own error names no tool."""

import json
from contextlib import suppress
from functools import lru_cache

from strictui.audit import fixes
from strictui.audit.findings import AuditFinding
from strictui.audit.grammar import Grammar, open_grammar
from strictui.audit.instances import Instances
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.errors import EngineError
from strictui.util.jsondata import child, dumps

_NEVER_TO_BLAME = ("type", "description", "title", "default")


def uncompilable(tool: Tool, grammar: Grammar, instances: Instances) -> list[AuditFinding]:
    whole = grammar.trial(tool.schema, [])
    if whole.timed_out:
        return [
            AuditFinding(tool.name, "slow", "warning", "", f"it was not tested: {whole.error}", basis=grammar.basis)
        ]
    found: list[AuditFinding] = []
    for path, node in reversed(list(schemas.walk(tool.schema))) if whole.error else ():
        holds_a_fault = any((each.path or "").startswith(path + "/") for each in found)
        if holds_a_fault or (path and "$ref" in node) or not (error := grammar.trial(instances.alone(node), []).error):
            continue
        keyword = next(
            (
                name
                for name in node
                if name not in _NEVER_TO_BLAME
                and not grammar.trial(instances.alone({k: v for k, v in node.items() if k != name}), []).error
            ),
            None,
        )
        if isinstance(node.get("exclusiveMinimum"), bool) or isinstance(node.get("exclusiveMaximum"), bool):
            cures = fixes.respell_old_bounds(tool.schema)
        else:
            cures = fixes.check_afterwards(
                path, node, {keyword} & {*schemas.BOUNDS, "pattern"} if keyword else schemas.BOUNDS
            )
        what = f"{keyword} of " * bool(keyword) + (fixes.field_name(path) or "the arguments")
        message = f"{what} does not compile ({error.rstrip('.')}), so every strict request that offers this tool fails"
        place = child(path, keyword) if keyword else path
        found.append(AuditFinding(tool.name, "uncompilable", "error", place, message, None, cures, grammar.basis))
    return found


def blame_grammar(tools: list[Tool]) -> str:
    """A sentence for a request that failed on its grammar."""
    return _blame(dumps([[tool.name, tool.schema] for tool in tools]))


@lru_cache(maxsize=64)
def _blame(named_schemas: str) -> str:
    tools = [Tool(name, None, schema) for name, schema in json.loads(named_schemas)]
    with suppress(EngineError), open_grammar() as grammar:
        for tool in tools:
            for finding in uncompilable(tool, grammar, Instances(tool.schema)):
                cure = f" Fix: {finding.fix_summary}." if finding.fix_summary else ""
                return f"Tool {tool.name} is {finding.code}: {finding.message}.{cure}"
    return "No single tool was found at fault here; run `strictui audit` with the server's own engine."
