"""Whole instances that try each keyword of a schema: valid ones, and ones that differ in one place.

A value is made from two lists of subschemas. It must obey its *rules*. Its *hints*, such as the parts of a
condition, only suggest more values to try.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any
from urllib.parse import quote

from strictui.audit import scalars
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, same, split
from strictui.util.schema import Subschema, held_under
from strictui.util.validation import SchemaProblem, validator_for

MAX_DEPTH = 10
MAX_NODES = 3000  # values of one schema for which candidates are made
MAX_CANDIDATES = 3000  # for one value
MAX_CHOICES = 50  # tried from one enum
MAX_ITEM_CANDIDATES = 40  # searched for valid items with which to fill an array
MAX_CONDITION_VALUES = 6  # tried for a key that a condition may test
MAX_DEPENDENT_VALUES = 40  # tried, with each of those, for a key that the condition may restrict
LONGEST_ARRAY = 200

_HINT_KEYWORDS = ("if", "then", "else", "not", "dependentSchemas")
_KEYWORDS_DECLARING_KEYS = ("properties", "patternProperties")
_KEYWORDS_IMPLYING_TYPE = {
    "object": ("properties", "required", "additionalProperties", "patternProperties", "minProperties"),
    "array": ("items", "prefixItems", "minItems", "maxItems", "uniqueItems"),
    "number": (*schemas.NUMBER_BOUNDS, "multipleOf"),
}


class Shape(Enum):
    """What is to blame for a blocked value where no single keyword is."""

    KEY_ORDER = auto()
    KEYS = auto()  # the keys that an object has, each with an ordinary value
    FREE_OBJECT = auto()  # one that declares no key
    FREE_ARRAY = auto()  # one that declares no items
    NO_TYPE = auto()


@dataclass(frozen=True)
class Blame:
    """What would be at fault if the schema allowed a value and the grammar did not."""

    path: str  # of the schema at fault
    cause: str | Shape  # one of its keywords, or its shape


@dataclass(frozen=True)
class Instance:
    """A value to put to both the schema and the grammar. It may be valid or not."""

    value: Any
    blame: Blame | None = None  # without one, as for an undeclared key, a blocked value is not worth a finding
    place: str = ""  # of the part of the value that is being tried

    def inside(self, container: Any, key: str | int) -> "Instance":
        """The candidate for an object or array that holds this value under `key`."""
        return Instance(container, self.blame, child("", key) + self.place)


class Instances:
    """A maker of candidate arguments for one schema."""

    def __init__(self, schema: Json) -> None:
        self.root = schema
        self._nested_root = schemas.rewrite(schema, _point_into_nested_root)
        self._candidates_by_paths: dict[tuple[str, ...], list[Instance]] = {}
        self._validators: dict[str, Any] = {}
        # An ordinary valid value for each schema path, innermost first. `of_arguments` fills it in.
        self.ordinary: dict[str, Any] = {}

    def standalone(self, node: Json) -> Json:
        """A whole schema that says what `node` does. It holds a copy of the root if `node` has references."""
        schema = schemas.rewrite(node, _point_into_nested_root)
        for keyword in ("$defs", "definitions", "$id"):
            schema.pop(keyword, None)
        if "$schema" in self.root:
            schema["$schema"] = self.root["$schema"]
        if any("$ref" in part for _, part in schemas.walk(schema)):
            schema["definitions"] = {"root": self._nested_root}
        return schema

    def allows(self, subschema: Subschema, value: Any) -> bool:
        """Whether a value is valid for a subschema. One that cannot be compiled by itself allows anything."""
        if subschema.path not in self._validators:
            try:
                validator = validator_for(self.standalone(subschema.node))
            except SchemaProblem:
                validator = validator_for({})
            self._validators[subschema.path] = validator
        return bool(self._validators[subschema.path].is_valid(value))

    def of_arguments(self) -> list[Instance]:
        """The candidates for a call's whole arguments, which are always an object."""
        candidates = self._candidates([Subschema("", self.root)], hints=[], depth=0)
        return [candidate for candidate in candidates if isinstance(candidate.value, dict)]

    def _candidates(self, rules: list[Subschema], hints: list[Subschema], depth: int) -> list[Instance]:
        """The candidates for one value, with a valid one first if any is valid."""
        paths = tuple(subschema.path for subschema in rules + hints)
        if paths in self._candidates_by_paths:
            return self._candidates_by_paths[paths]
        self._candidates_by_paths[paths] = []  # a schema that holds itself stops here
        if depth > MAX_DEPTH or len(self._candidates_by_paths) > MAX_NODES:
            return []

        all_rules = schemas.expanded(self.root, rules, "allOf")
        all_hints = schemas.expanded(self.root, hints, "allOf")
        candidates = list(self._generate(all_rules, all_hints, depth))
        valid = self._first_valid(rules, candidates)
        if len(candidates) > MAX_CANDIDATES:
            candidates = _most_telling(candidates)
        if valid:
            others = [candidate for candidate in candidates if candidate is not valid]
            candidates = [valid, *others]
            if rules:
                self.ordinary.setdefault(rules[0].path, valid.value)
        self._candidates_by_paths[paths] = candidates
        return candidates

    def _first_valid(self, rules: list[Subschema], candidates: list[Instance]) -> Instance | None:
        for candidate in candidates:
            if self._obeys(rules, candidate.value):
                return candidate
        return None

    def _obeys(self, rules: list[Subschema], value: Any) -> bool:
        return all(self.allows(rule, value) for rule in rules)

    def _generate(self, rules: list[Subschema], hints: list[Subschema], depth: int) -> Iterator[Instance]:
        """Every candidate for one value, from rules and hints that are already expanded."""
        branches = open_branches(rules)
        if branches:
            for branch in branches:
                yield from self._candidates([*rules, branch], hints, depth + 1)
            return

        hints = hints + held_under(rules, *_HINT_KEYWORDS)
        merged = {keyword: value for rule in rules for keyword, value in rule.node.items()}
        for value in schemas.choices([merged])[:MAX_CHOICES]:
            yield Instance(value, _blame(rules, "enum"))
        for type_name in types_to_try(merged):
            if type_name == "object":
                yield from self._objects(rules, hints, depth)
            else:
                yield from self._arrays_or_scalars(type_name, rules, merged, depth)

        for hint in hints:
            hinted = merged | hint.node
            for type_name in types_to_try(hinted):
                yield from self._arrays_or_scalars(type_name, rules, hinted, depth)
            for value in schemas.choices([hinted])[:MAX_CHOICES]:
                yield Instance(value)

        if merged.get("nullable") is True:
            yield Instance(None, _blame(rules, "nullable"))
        one_of_each_type: list[Any] = [True, False, None, 7, "a", {}, []]
        if rules and not schemas.types(merged) and merged.keys() & {"properties", "items"}:
            yield Instance("a", Blame(rules[-1].path, Shape.NO_TYPE))
        for value in one_of_each_type:
            yield Instance(value)

    def _arrays_or_scalars(self, type_name: str, rules: list[Subschema], node: Json, depth: int) -> Iterator[Instance]:
        """The arrays, strings or numbers that try the keywords of `node`. Any other type has none here."""
        if type_name == "array":
            yield from self._arrays(rules, node, depth)
        elif type_name == "string":
            for edge in scalars.strings(node):
                yield Instance(edge.value, _blame(rules, edge.keyword))
        elif type_name in ("integer", "number"):
            for edge in scalars.numbers(node, whole=type_name == "integer"):
                yield Instance(edge.value, _blame(rules, edge.keyword))

    def _arrays(self, rules: list[Subschema], node: Json, depth: int) -> Iterator[Instance]:
        """Arrays around the limits on length, one with a repeated item, and ones that try each item's candidates."""
        positional_rules = positional_item_rules(rules)
        positional_candidates = [self._candidates([rule], [], depth + 1) for rule in positional_rules]
        prefix = [candidates[0].value for candidates in positional_candidates if candidates]

        item_rules = held_under([rule for rule in rules if isinstance(rule.node.get("items"), dict)], "items")
        items = self._candidates(item_rules, held_under(rules, "contains"), depth + 1)
        fillers = self._distinct_valid_values(item_rules, items[:MAX_ITEM_CANDIDATES])

        def of_length(length: int) -> list[Any]:
            return (prefix + fillers * length)[: max(0, length)]

        fewest = min(int(node.get("minItems", 0)), LONGEST_ARRAY)
        too_many = min(int(node.get("maxItems", 0)) + 1, LONGEST_ARRAY)
        usual = of_length(max(fewest, len(prefix), 1))
        if rules and not item_rules and not positional_rules:
            yield Instance([])  # first, so that the ordinary value is one that any grammar allows
            yield Instance(usual, Blame(_typed_rule(rules).path, Shape.FREE_ARRAY))
        yield Instance(usual)
        for length in (0, fewest - 1, len(usual) + 1, too_many):
            yield Instance(of_length(length))

        repeated = fillers[:1] * max(2, fewest)
        yield Instance(prefix + repeated)

        leading = prefix or usual[:-1]
        for item in items:
            yield item.inside([*leading, item.value], len(leading))
        for index, candidates in enumerate(positional_candidates[: len(prefix)]):
            for item in candidates:
                yield item.inside([*usual[:index], item.value, *usual[index + 1 :]], index)

    def _distinct_valid_values(self, rules: list[Subschema], candidates: list[Instance]) -> list[Any]:
        values: list[Any] = []
        for candidate in candidates:
            if self._obeys(rules, candidate.value) and not any(same(candidate.value, value) for value in values):
                values.append(candidate.value)
        return values

    def _objects(self, rules: list[Subschema], hints: list[Subschema], depth: int) -> Iterator[Instance]:
        """The smallest and the fullest object, and variations of them that each try one thing."""
        # The grammar takes its order from the last rule, which is the branch or the target of a reference.
        declared = [key for rule in reversed(rules) for key in schemas.properties(rule.node)]
        required = [key for rule in rules for key in schemas.required(rule.node)]
        hinted: list[str] = []
        for hint in hints:
            hinted += schemas.properties(hint.node)
            hinted += schemas.required(hint.node)

        candidates_by_key = {
            key: self._candidates(property_schemas(rules, key), property_schemas(hints, key), depth + 1)
            for key in dict.fromkeys(declared + required + hinted)
        }
        fewest = max((int(rule.node.get("minProperties", 0)) for rule in rules), default=0)
        for number in range(len(candidates_by_key), min(fewest, LONGEST_ARRAY)):  # it needs undeclared keys
            others = held_under(rules, "additionalProperties") or held_under(rules, "patternProperties")[:1]
            candidates_by_key[f"key{number}"] = self._candidates(others, [], depth + 1)
        objects = _ObjectMaker(candidates_by_key, required)
        owners = [rule for rule in rules if schemas.properties(rule.node)]
        namers = [rule for rule in rules if schemas.properties(rule.node) or schemas.required(rule.node)]
        on_keys = Blame((namers or rules)[0].path, Shape.KEYS)
        yield Instance(objects.smallest, on_keys)
        yield Instance(objects.fullest, on_keys)

        base = objects.smallest if self._obeys(rules, objects.smallest) else objects.fullest
        for value in objects.with_each_key(base):
            yield Instance(value, on_keys)
        yield from objects.varying_one_key(base)
        yield from objects.varying_two_keys(hinted)
        if owners and len(objects.fullest) > 1:
            yield Instance(objects.out_of_order(base), Blame(owners[0].path, Shape.KEY_ORDER))
        yield from self._with_patterned_keys(rules, base, depth)
        yield from self._with_undeclared_keys(rules, base, depth)

    def _with_patterned_keys(self, rules: list[Subschema], base: Json, depth: int) -> Iterator[Instance]:
        """Objects that add to `base` a key that fits one of the `patternProperties`."""
        for rule in rules:
            for member in held_under([rule], "patternProperties"):
                values = self._candidates([member], [], depth + 1)
                keys = scalars.pattern_matches(split(member.path)[-1])
                if not values or not keys:
                    continue
                key = keys[0]
                for value in values:
                    yield value.inside(base | {key: value.value}, key)
                for name in (key, f"{key}_name", f"my_{key}"):  # a pattern without anchors allows text around it
                    yield Instance(base | {name: values[0].value}, Blame(rule.path, "patternProperties"))

    def _with_undeclared_keys(self, rules: list[Subschema], base: Json, depth: int) -> Iterator[Instance]:
        """Objects that add a key to `base`, to try `additionalProperties` and the rules on keys' names."""
        extra_rules = held_under(rules, "additionalProperties")
        if not extra_rules:  # nothing describes such a value, so one is enough
            is_free = not any(rule.node.get(keyword) for rule in rules for keyword in _KEYWORDS_DECLARING_KEYS)
            blame = Blame(_typed_rule(rules).path, Shape.FREE_OBJECT) if is_free else None
            yield Instance(base | {"extra": "a"}, blame)
        else:
            for extra in self._candidates(extra_rules, [], depth + 1):
                yield extra.inside(base | {"extra": extra.value}, "extra")
        yield Instance(base | {"Not a usual key!": 7})


class _ObjectMaker:
    """A maker of objects from the candidates for each of their keys."""

    def __init__(self, candidates_by_key: dict[str, list[Instance]], required: list[str]) -> None:
        self._candidates_by_key = candidates_by_key
        self._required = required
        self.fullest = {key: candidates[0].value for key, candidates in candidates_by_key.items() if candidates}
        self.smallest = {key: value for key, value in self.fullest.items() if key in required}

    def with_each_key(self, base: Json) -> Iterator[Json]:
        """`base` with each key that it lacks, one at a time."""
        return (self._with(base, key, value) for key, value in self.fullest.items() if key not in base)

    def varying_one_key(self, base: Json) -> Iterator[Instance]:
        """For each key, objects that lack it, and `base` with each of the key's candidates."""
        for key in self.fullest:
            yield Instance(_without(self.smallest, key))
            yield Instance(_without(self.fullest, key))
            for candidate in self._candidates_by_key[key]:
                yield candidate.inside(self._with(base, key, candidate.value), key)

    def varying_two_keys(self, hinted: list[str]) -> Iterator[Instance]:
        """Objects that vary each pair of the hinted keys, since a condition needs two keys set at once."""
        keys = [key for key in dict.fromkeys(hinted) if key in self.fullest]
        for tested in keys:
            dependents = [key for key in keys if key != tested]
            for condition in self._candidates_by_key[tested][:MAX_CONDITION_VALUES]:
                base = self._with(self.fullest, tested, condition.value)
                for dependent in dependents:
                    yield Instance(_without(base, dependent))
                    for candidate in self._candidates_by_key[dependent][:MAX_DEPENDENT_VALUES]:
                        yield Instance(self._with(base, dependent, candidate.value))

    def out_of_order(self, base: Json) -> Json:
        """`base` with one key, an optional one if possible, written after the key that should follow it."""
        keys = list(self.fullest)
        optional = [key for key in keys[:-1] if key not in self._required]
        late_key = optional[0] if optional else keys[0]
        next_key = keys[keys.index(late_key) + 1]
        in_order = self._with(base, next_key, self.fullest[next_key])
        return _without(in_order, late_key) | {late_key: self.fullest[late_key]}

    def _with(self, base: Json, key: str, value: Any) -> Json:
        """`base` with one key set, and with its keys in the schema's order."""
        values = base | {key: value}
        return {name: values[name] for name in self.fullest if name in values}


def _most_telling(candidates: list[Instance]) -> list[Instance]:
    """MAX_CANDIDATES of too many, taken in turn from each place and blame, so that the last keys are tried too."""
    seen: Counter[tuple[str, Blame | None]] = Counter()

    def turn(candidate: Instance) -> int:
        seen[candidate.place, candidate.blame] += 1
        return seen[candidate.place, candidate.blame]

    return sorted(candidates, key=turn)[:MAX_CANDIDATES]


def _typed_rule(rules: list[Subschema]) -> Subschema:
    """The rule from which the grammar takes a value's type: the last that names one."""
    return next((rule for rule in reversed(rules) if "type" in rule.node), rules[-1])


def _without(members: Json, key: str) -> Json:
    return {name: value for name, value in members.items() if name != key}


def _point_into_nested_root(path: str, node: Json) -> None:
    """Edits a local `$ref` to name the same place in a copy of the root that is kept under `definitions`."""
    target_path = schemas.reference(node)
    if target_path is not None:
        node["$ref"] = "#/definitions/root" + quote(target_path, safe="/$~")


def open_branches(rules: list[Subschema]) -> list[Subschema]:
    """The `anyOf` and `oneOf` branches of the first rule for which no branch is among the rules yet."""
    taken = {rule.path for rule in rules}
    for rule in rules:
        branches = held_under([rule], "anyOf", "oneOf")
        if branches and not any(branch.path in taken for branch in branches):
            return branches
    return []


def positional_item_rules(rules: list[Subschema]) -> list[Subschema]:
    """The schemas of an array's first items, from `prefixItems` or from older drafts' list under `items`."""
    positional: list[Subschema] = []
    for rule in rules:
        for keyword in ("prefixItems", "items"):
            if isinstance(rule.node.get(keyword), list):
                positional += held_under([rule], keyword)
    return positional


def property_schemas(owners: list[Subschema], key: str) -> list[Subschema]:
    """The schemas that the owners declare for one key."""
    found = []
    for owner in owners:
        member = schemas.properties(owner.node).get(key)
        if isinstance(member, dict):
            found.append(Subschema(child(f"{owner.path}/properties", key), member))
    return found


def _blame(rules: list[Subschema], keyword: str | None) -> Blame | None:
    """The blame on the first rule that has the keyword, if any has."""
    if keyword is None:
        return None
    for rule in rules:
        if not rule.node.keys().isdisjoint(schemas.NUMBER_BOUNDS if keyword == scalars.DECIMALS else [keyword]):
            return Blame(rule.path, keyword)
    return None


def types_to_try(node: Json) -> list[str]:
    """The types that `node` declares, or else those that its keywords imply, or else string."""
    implied = [name for name, keywords in _KEYWORDS_IMPLYING_TYPE.items() if node.keys() & keywords]
    return schemas.types(node) or implied or ["string"]
