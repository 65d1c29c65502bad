"""Where the schema and the grammar disagree, each shown by an instance."""

from collections.abc import Iterator

from strictui.audit import fixes
from strictui.audit.findings import AuditFinding
from strictui.audit.grammar import Grammar
from strictui.audit.instances import KEY_ORDER, Candidate, Instances
from strictui.checks.violations import violations
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, dumps, label, lookup

_BLOCKED = {
    "pattern": "the grammar matches the pattern against the string's whole JSON text, so it blocks valid values",
    "maxLength": "under a length limit the grammar allows no escape, so a quote or a line break cuts the value short",
    "nullable": '"nullable": true is OpenAPI, not JSON Schema, so the grammar never allows null',
}
_BLOCKED["minLength"] = _BLOCKED["maxLength"]


def gaps(tool: Tool, grammar: Grammar, instances: Instances) -> Iterator[AuditFinding]:
    candidates = list({dumps(each.value): each for each in sorted(instances.of_arguments(), key=_has_blame)}.values())
    candidates.sort(key=lambda each: len(dumps(each.value)))  # the smallest proof reads best
    trial = grammar.trial(tool.schema, [each.value for each in candidates])
    if trial.error:
        yield AuditFinding(tool.name, "slow", "warning", "", f"it was not tested: {trial.error}", basis=grammar.basis)
        return
    accepted = {dumps(each.value): passed for each, passed in zip(candidates, trial.accepted, strict=True)}
    plain = instances.plain.get("")
    spoiled = not accepted.get(dumps(plain), True)
    if spoiled:  # every other instance holds the same blocked part, and proves nothing
        yield _blocked_plain(tool, grammar, instances)
    found: dict[tuple[str, str | None], AuditFinding] = {}
    orders = []
    for candidate in candidates:
        passed, valid = accepted[dumps(candidate.value)], tool.validator.is_valid(candidate.value)
        if passed and not valid:
            for finding in _unenforced(tool, candidate, grammar.basis):
                found.setdefault((finding.code, finding.path), finding)
        elif candidate.blame and not passed and not spoiled:
            if valid and candidate.blame[1] == KEY_ORDER:
                orders.append(candidate)
            elif valid or candidate.blame[1] == "nullable":
                finding = _overblocked(tool, candidate, grammar.basis)
                found.setdefault((finding.code, finding.path), finding)
    yield from found.values()
    if orders:
        yield _key_order(tool, orders, grammar.basis)


def _has_blame(candidate: Candidate) -> bool:
    return candidate.blame is not None


def _unenforced(tool: Tool, candidate: Candidate, basis: str) -> Iterator[AuditFinding]:
    broken = violations(tool, candidate.value)
    if len({each.schema_path for each in broken}) > 2:  # too muddled to prove any one keyword
        return
    for each in broken:
        owner, moved, _ = each.schema_path.rpartition("/then/")
        on_purpose = bool(moved) and _node(tool, owner).get("if") == {}
        said = f"{label(each.path) or 'the arguments'}: {each.message}"
        message = f"`{each.keyword}` is {'left to be checked afterwards' if on_purpose else 'not enforced'} ({said})"
        yield AuditFinding(
            tool.name,
            "unenforced",
            "note" if on_purpose else "warning",
            each.schema_path,
            message,
            candidate.value,
            (),
            basis,
        )


def _node(tool: Tool, path: str) -> Json:
    try:
        node = lookup(tool.schema, path)
    except LookupError:
        return {}
    return node if isinstance(node, dict) else {}


def _overblocked(tool: Tool, candidate: Candidate, basis: str) -> AuditFinding:
    assert candidate.blame
    path, keyword = candidate.blame
    node = _node(tool, path)
    if keyword == "nullable":
        cures: tuple[fixes.Fix, ...] = (fixes.respell_nullable(path, node),)
    else:
        moved = (
            ("minLength", "maxLength")
            if keyword.endswith("Length")
            else {keyword} & {*schemas.BOUNDS, "pattern", "format"}
        )
        cures = fixes.check_afterwards(path, node, moved)
    message = _BLOCKED.get(keyword, f"the grammar blocks a value that its {keyword} allows")
    return AuditFinding(
        tool.name, "overblocked", "warning", child(path, keyword), message, candidate.value, cures, basis
    )


def _blocked_plain(tool: Tool, grammar: Grammar, instances: Instances) -> AuditFinding:
    blocked = (
        path
        for path, value in instances.plain.items()
        if grammar.trial(instances.alone(_node(tool, path)), [value]).accepted == [False]
    )
    path = next(blocked, "")
    node = _node(tool, path)
    message, cures = (
        "the grammar blocks an ordinary valid value",
        fixes.check_afterwards(path, node, ("pattern", "format")),
    )
    if undeclared := [key for key in schemas.required(node) if key not in schemas.properties(node)]:
        message = f"the grammar writes declared keys only, and the required {', '.join(undeclared)} is not declared"
        cures = (fixes.set_keyword(path, "properties", schemas.properties(node) | {key: {} for key in undeclared}),)
    return AuditFinding(tool.name, "overblocked", "warning", path, message, instances.plain[""], cures, grammar.basis)


def _key_order(tool: Tool, proofs: list[Candidate], basis: str) -> AuditFinding:
    """One finding for a tool. An optional key is lost when the model writes a later key first."""
    at_risk = []
    for proof in proofs:
        assert proof.blame
        node = _node(tool, proof.blame[0])
        if keys := [key for key in list(schemas.properties(node))[:-1] if key not in schemas.required(node)]:
            at_risk.append((proof, proof.blame[0], node, keys))
    if not at_risk:
        assert proofs[0].blame
        message = "key order is fixed, but no key can be lost by it"
        return AuditFinding(
            tool.name,
            "overblocked",
            "note",
            f"{proofs[0].blame[0]}/properties",
            message,
            proofs[0].value,
            (),
            basis,
        )
    names = ", ".join(dict.fromkeys(key for *_, keys in at_risk for key in keys))
    message = f"key order is fixed, so an optional key that the model wants late is lost: {names}"
    cures = tuple(dict.fromkeys(fixes.require_keys(tool.schema, path, node) for _, path, node, _ in at_risk))
    proof, path, *_ = at_risk[0]
    return AuditFinding(tool.name, "overblocked", "warning", f"{path}/properties", message, proof.value, cures, basis)
