"""Whole instances that try each keyword of a schema: valid ones, and ones that differ in one place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from strictui.audit import scalars
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, same
from strictui.util.validation import SchemaProblem, validator_for

MAX_DEPTH = 10
MAX_CANDIDATES = 3000  # for one value
MAX_NODES = 3000
LONGEST_ARRAY = 200
KEY_ORDER = "key order"
Place = tuple[str, Json]
_CONDITIONS = ("if", "then", "else", "not")
_HINTS = {
    "object": ("properties", "required", "additionalProperties", "minProperties"),
    "array": ("items", "prefixItems", "minItems", "maxItems", "uniqueItems"),
    "number": (*schemas.NUMBER_BOUNDS, "multipleOf"),
}


@dataclass(frozen=True)
class Candidate:
    value: Any
    # Where the fault would lie if the schema allowed this value and the grammar did not. Values without
    # it, such as an undeclared key, are not worth a finding when blocked.
    blame: tuple[str, str] | None = None


class Instances:
    def __init__(self, schema: Json) -> None:
        self._root = schema
        self._nested = schemas.rewrite(schema, _nest_reference)
        self._made: dict[tuple[str, ...], list[Candidate]] = {}
        self._validators: dict[str, Any] = {}
        self.plain: dict[str, Any] = {}  # an ordinary valid value for each schema path, innermost first

    def alone(self, node: Json) -> Json:
        """A schema that says what `node` does, with its references still good."""
        inner = schemas.rewrite(node, _nest_reference)
        own = {key: value for key, value in inner.items() if key not in ("$defs", "definitions", "$id")}
        draft = {"$schema": self._root["$schema"]} if "$schema" in self._root else {}
        refers = any("$ref" in each for _, each in schemas.walk(own))
        return own | draft | ({"definitions": {"root": self._nested}} if refers else {})

    def allows(self, place: Place, value: Any) -> bool:
        path, node = place
        if path not in self._validators:
            try:
                self._validators[path] = validator_for(self.alone(node))
            except SchemaProblem:
                self._validators[path] = validator_for({})
        return bool(self._validators[path].is_valid(value))

    def of_arguments(self) -> list[Candidate]:
        return [each for each in self._of([("", self._root)], [], 0) if isinstance(each.value, dict)]

    def _of(self, rules: list[Place], hints: list[Place], depth: int) -> list[Candidate]:
        """Candidates for one value, a valid one first. It must obey `rules`; `hints` only suggest values."""
        key = tuple(path for path, _ in rules + hints)
        if key not in self._made:
            self._made[key] = []  # a schema that holds itself stops here
            if depth <= MAX_DEPTH and len(self._made) <= MAX_NODES:
                found = list(self._generate(self._joined(rules), self._joined(hints), depth))[:MAX_CANDIDATES]
                first = next((each for each in found if self._obeys(rules, each.value)), None)
                self._made[key] = [first, *(each for each in found if each is not first)] if first else found
                if first and rules:
                    self.plain.setdefault(rules[0][0], first.value)
        return self._made[key]

    def _obeys(self, rules: list[Place], value: Any) -> bool:
        return all(self.allows(place, value) for place in rules)

    def _joined(self, places: list[Place]) -> list[Place]:
        """With all that they refer to, and all of their allOf."""
        found: dict[str, Json] = {}
        pending = list(places)
        while pending:
            path, node = pending.pop(0)
            if isinstance(node, dict) and path not in found:
                found[path] = node
                pending.append((schemas.reference(node) or "", schemas.target(self._root, node)))
                pending += _parts((path, node), "allOf")
        return list(found.items())

    def _generate(self, rules: list[Place], hints: list[Place], depth: int) -> Iterator[Candidate]:
        taken = {path for path, _ in rules}
        for place in rules:
            branches = _parts(place, "anyOf") + _parts(place, "oneOf")
            if branches and not taken & {path for path, _ in branches}:
                for branch in branches:
                    yield from self._of([*rules, branch], hints, depth + 1)
                return
        hints = hints + [
            part for place in rules for name in (*_CONDITIONS, "dependentSchemas") for part in _parts(place, name)
        ]
        merged = {keyword: value for _, node in rules for keyword, value in node.items()}

        def blame(keyword: str | None) -> tuple[str, str] | None:
            return next(((path, keyword) for path, node in rules if keyword and keyword in node), None)

        for value in schemas.choices([merged])[:50]:
            yield Candidate(value, blame("enum"))
        for node in [merged, *(merged | hint for _, hint in hints)]:
            for kind in _kinds(node):
                if kind == "object" and node is merged:
                    yield from self._objects(rules, hints, merged, depth)
                elif kind == "array":
                    yield from self._arrays(rules, node, depth)
                elif kind in ("string", "integer", "number"):
                    edges = (
                        scalars.strings(node) if kind == "string" else scalars.numbers(node, whole=kind == "integer")
                    )
                    yield from (Candidate(value, blame(keyword)) for value, keyword in edges)
            yield from map(Candidate, schemas.choices([node])[:50] if node is not merged else [])
        if merged.get("nullable") is True:
            yield Candidate(None, blame("nullable"))
        yield from map(Candidate, (True, False, None, 7, "a", {}, []))

    def _arrays(self, rules: list[Place], node: Json, depth: int) -> Iterator[Candidate]:
        fixed = [
            part
            for place in rules
            for name in ("prefixItems", "items")
            if isinstance(place[1].get(name), list)
            for part in _parts(place, name)
        ]
        start = [each[0].value for part in fixed if (each := self._of([part], [], depth + 1))]
        own = [part for place in rules if isinstance(place[1].get("items"), dict) for part in _parts(place, "items")]
        items = self._of(own, [part for place in rules for part in _parts(place, "contains")], depth + 1)
        distinct: list[Any] = []
        for item in items[:40]:
            if self._obeys(own, item.value) and not any(same(item.value, other) for other in distinct):
                distinct.append(item.value)
        fewest = min(int(node.get("minItems", 0)), LONGEST_ARRAY)

        def of_length(length: int) -> list[Any]:
            return (start + distinct * length)[: max(0, length)]

        usual = of_length(max(fewest, len(start), 1))
        yield Candidate(usual)
        lengths = (0, fewest - 1, len(usual) + 1, min(int(node.get("maxItems", 0)) + 1, LONGEST_ARRAY))
        yield from (Candidate(of_length(length)) for length in lengths)
        yield Candidate(start + distinct[:1] * max(2, fewest))
        yield from (replace(item, value=[*(start or usual[:-1]), item.value]) for item in items)
        for index, part in enumerate(fixed[: len(start)]):
            for item in self._of([part], [], depth + 1):
                yield replace(item, value=[*usual[:index], item.value, *usual[index + 1 :]])

    def _objects(self, rules: list[Place], hints: list[Place], merged: Json, depth: int) -> Iterator[Candidate]:
        def declared(places: list[Place], key: str) -> list[Place]:
            owners = [(path, node) for path, node in places if isinstance(schemas.properties(node).get(key), dict)]
            return [(child(f"{path}/properties", key), node["properties"][key]) for path, node in owners]

        needed = [key for _, node in rules for key in schemas.required(node)]
        hinted = [key for _, node in hints for key in (*schemas.properties(node), *schemas.required(node))]
        keys = list(dict.fromkeys([*(k for _, node in rules for k in schemas.properties(node)), *needed, *hinted]))
        options = {key: self._of(declared(rules, key), declared(hints, key), depth + 1) for key in keys}
        full = {key: options[key][0].value for key in keys if options[key]}
        least = {key: value for key, value in full.items() if key in needed}

        def edited(base: Json, key: str, value: Any) -> Json:
            return {name: value if name == key else base[name] for name in full if name in base or name == key}

        yield from map(Candidate, (least, full))
        base = least if self._obeys(rules, least) else full
        for key in full:
            yield from (Candidate({k: v for k, v in each.items() if k != key}) for each in (least, full))
            yield from (replace(option, value=edited(base, key, option.value)) for option in options[key])
        for key in dict.fromkeys(name for name in hinted if name in full):  # a condition needs two keys set at once
            for condition in options[key][:6]:
                met = edited(full, key, condition.value)
                for other in dict.fromkeys(name for name in hinted if name in full and name != key):
                    yield Candidate({name: value for name, value in met.items() if name != other})
                    yield from (Candidate(edited(met, other, option.value)) for option in options[other][:40])
        owner = next((path for path, node in rules if schemas.properties(node)), None)
        if len(full) > 1 and owner is not None:
            lost = next((key for key in list(full)[:-1] if key not in needed), next(iter(full)))
            later = list(full)[list(full).index(lost) + 1]
            late = {key: value for key, value in edited(base, later, full[later]).items() if key != lost}
            yield Candidate(late | {lost: full[lost]}, (owner, KEY_ORDER))
        extras = [part for place in rules for part in _parts(place, "additionalProperties")]
        for extra in self._of(extras, [], depth + 1)[: None if extras else 1]:
            yield replace(extra, value=base | {"extra": extra.value}, blame=extra.blame if extras else None)
        yield Candidate(base | {"Not a usual key!": 7})


def _nest_reference(path: str, node: Json) -> None:
    if (target := schemas.reference(node)) is not None:
        node["$ref"] = "#/definitions/root" + quote(target, safe="/$~")


def _parts(place: Place, keyword: str) -> list[Place]:
    path, node = place
    return list(schemas.subschemas({keyword: node[keyword]}, path)) if keyword in node else []


def _kinds(node: Json) -> list[str]:
    implied = [kind for kind, keywords in _HINTS.items() if any(keyword in node for keyword in keywords)]
    return schemas.types(node) or implied or ["string"]
