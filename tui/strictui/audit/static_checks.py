"""The findings that follow from a schema or a parser's name alone, with no grammar."""

from collections.abc import Iterator
from typing import Any

from strictui.audit import fixes
from strictui.audit.findings import AuditFinding
from strictui.audit.instances import Instances
from strictui.engine import parsers
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.errors import did_you_mean
from strictui.util.jsondata import Json, child, is_number
from strictui.util.schema import Subschema, ValueSchema
from strictui.util.validation import SchemaProblem

SLOW_LENGTH = 64  # a limit of 80 was measured to compile as slowly as one of 4,096
SLOW_FIELDS = 1500  # in all the tools of one request
MAX_CHAIN = 200  # schemas followed in search of one that requires itself, well inside Python's recursion limit
_SIZE_RANGES = (("minLength", "maxLength"), ("minItems", "maxItems"), ("minProperties", "maxProperties"))


def invalid(tool: Tool, problem: SchemaProblem) -> AuditFinding:
    """The finding for a schema that is not valid JSON Schema."""
    path, _, keyword = problem.path.rpartition("/")
    offered: tuple[fixes.Fix, ...] = ()
    if problem.suggested_value is not None:
        offered = (fixes.set_keyword(path, keyword, problem.suggested_value),)
    elif keyword.startswith("exclusiveM"):
        offered = fixes.respell_old_bounds(tool.schema)
    return AuditFinding(tool.name, "invalid_schema", "error", problem.path, str(problem), fixes=offered)


def without_format(parser: str) -> AuditFinding:
    """The finding for a tool parser whose calls have no format that an audit can test."""
    if parser in parsers.UNTAGGED:
        message = (
            f"the {parser} parser has no structural tag, so strict does nothing, and no rule of any schema is "
            "enforced. Validate each call, or use a parser that has one"
        )
        return AuditFinding(None, "not_enforced", "error", None, message, basis="known rules")
    if parser in parsers.ALL:
        reason = f"vLLM builds the {parser} parser's grammar with code of its own, which the audit does not run"
        hint = ""
    else:
        reason = f"strictui does not know the {parser} parser"
        hint = did_you_mean(parser, parsers.ALL)
    message = f"{reason}, so no call was tested, and what it enforces is unknown.{hint}".removesuffix(".")
    return AuditFinding(None, "untested", "error", None, message, basis="known rules")


def unsatisfiable(tool: Tool, instances: Instances) -> Iterator[AuditFinding]:
    """A finding for each part of the schema that no value can satisfy."""

    def error(path: str, message: str) -> AuditFinding:
        return AuditFinding(tool.name, "unsatisfiable", "error", path, message)

    for subschema in schemas.walk(tool.schema):
        path, node = subschema
        if _no_choice_fits(subschema, instances):
            keyword = "enum" if "enum" in node else "const"
            yield error(child(path, keyword), f"no value of its {keyword} fits its other keywords, such as its type")
        for message in _empty_ranges(subschema, instances):
            yield error(path, message)
        for key in schemas.required(node):
            if _forbids_key(node, key):
                yield error(child(path, "required"), f"{key} is required, and also forbidden")
    if _is_endless(tool.schema, tool.schema, chain=set(), known={}):
        yield error("", "it requires a value that holds itself without end")


def _no_choice_fits(subschema: Subschema, instances: Instances) -> bool:
    """Whether a schema has an enum or a const, and allows none of the values that it lists."""
    if "enum" not in subschema.node and "const" not in subschema.node:
        return False
    return not any(instances.allows(subschema, choice) for choice in schemas.choices([subschema.node]))


def _empty_ranges(subschema: Subschema, instances: Instances) -> Iterator[str]:
    """A message for each pair of bounds that leaves no value between them."""
    node = subschema.node
    lowest = max(_numbers_under(node, "minimum", "exclusiveMinimum"), default=None)
    highest = min(_numbers_under(node, "maximum", "exclusiveMaximum"), default=None)
    if lowest is not None and highest is not None:
        only_value_is_excluded = lowest == highest and not instances.allows(subschema, lowest)
        if lowest > highest or only_value_is_excluded:
            yield f"nothing lies between its minimum, {lowest}, and its maximum, {highest}"

    for low_keyword, high_keyword in _SIZE_RANGES:
        fewest = node.get(low_keyword)
        most = node.get(high_keyword)
        if fewest is not None and most is not None and fewest > most:
            yield f"nothing lies between its {low_keyword}, {fewest}, and its {high_keyword}, {most}"


def _numbers_under(node: Json, *keywords: str) -> list[float]:
    return [node[keyword] for keyword in keywords if is_number(node.get(keyword))]


def _forbids_key(node: Json, key: str) -> bool:
    declared = schemas.properties(node)
    if key in declared:
        return declared[key] is False
    return node.get("additionalProperties") is False and "patternProperties" not in node


def _is_endless(root: Json, node: object, chain: set[int], known: dict[int, bool]) -> bool:
    """Whether the references and required keys of `node` lead round in a circle.

    `chain` holds the ids of the schemas that led here, and `known` holds the answers so far, by id.
    """
    if not isinstance(node, dict):
        return False
    if id(node) in known:
        return known[id(node)]
    if id(node) in chain:
        return True
    needed = _needed_schemas(root, node) if len(chain) < MAX_CHAIN else []
    known[id(node)] = any(_is_endless(root, schema, chain | {id(node)}, known) for schema in needed)
    return known[id(node)]


def _needed_schemas(root: Json, node: Json) -> list[Any]:
    """The schemas that any value of `node` must satisfy, whole or in a required key. A missing one is None."""
    needed = [schemas.target(root, node)]
    if node.get("type") == "object":
        needed += [schemas.properties(node).get(key) for key in schemas.required(node)]
    return needed


def slow(tool: Tool) -> Iterator[AuditFinding]:
    """A finding for each limit on a string's length that is large enough to slow the grammar."""
    for path, node in schemas.walk(tool.schema):
        # Beside a pattern, the grammar ignores these limits.
        counts_characters = "string" in schemas.types(node) and "pattern" not in node
        for keyword in ("maxLength", "minLength"):
            if node.get(keyword, 0) >= SLOW_LENGTH and counts_characters:
                message = (
                    f"{keyword} {node[keyword]} on {fixes.field_name(path)} makes the grammar count characters, "
                    "which takes seconds to compile and slows each token"
                )
                yield AuditFinding(
                    tool=tool.name,
                    code="slow",
                    severity="warning",
                    path=child(path, keyword),
                    message=message,
                    fixes=fixes.check_afterwards(path, node, schemas.LENGTH_BOUNDS),
                    basis="known rules",
                )


def slow_set(tools: list[Tool]) -> Iterator[AuditFinding]:
    """A finding if the tools together have so many fields that their grammar is slow to compile."""
    fields = sum(len(schemas.properties(node)) for tool in tools for _, node in schemas.walk(tool.schema))
    if fields >= SLOW_FIELDS:
        message = f"{len(tools)} tools with {fields:,} fields are compiled as one grammar, so the first request is slow"
        yield AuditFinding(None, "slow", "note", None, message, basis="known rules")


def inventions(tool: Tool) -> Iterator[AuditFinding]:
    """A finding for each required key whose value the model must invent if the user gave none."""
    for path, node in schemas.walk(tool.schema):
        for key in schemas.required(node):
            member = schemas.properties(node).get(key)
            member_path = child(f"{path}/properties", key)
            if not isinstance(member, dict) or _has_fallback_value(tool.schema, Subschema(member_path, member)):
                continue
            bound_fixes = fixes.check_afterwards(member_path, member, schemas.NUMBER_BOUNDS)
            yield AuditFinding(
                tool=tool.name,
                code="forces_invention",
                severity="note",
                path=member_path,
                message=f"{key} is required, has no default and cannot be null: if the user gave none, one is invented",
                fixes=(fixes.make_nullable(member_path), *bound_fixes),
            )


def _has_fallback_value(root: Json, part: Subschema) -> bool:
    """Whether a schema gives the model something to write when it does not know: one choice, a default or null."""
    value = ValueSchema.of(root, [part])
    return len(value.choices) == 1 or bool(value.defaults) or schemas.allows_null(root, part.node)
