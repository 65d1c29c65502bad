"""The places in a tool's arguments where a value can stand, each with its rules and the values that it offers."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from strictui.audit import instances
from strictui.audit.instances import Instances
from strictui.checks.grounding.support import words_of
from strictui.model.tools import Tool
from strictui.runs.trial.vocabulary import Topic, topics_named, vocabulary
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, is_number
from strictui.util.schema import Subschema, ValueSchema, held_under

MAX_DEPTH = 8
MAX_FIELDS = 300  # of one tool, that are looked at for rules to tempt with
MAX_FORMS = 8  # of one value, under anyOf and oneOf
_MAX_BRANCHES_OPENED = 50  # in search of those forms
_MAX_RECURRENCES = 1  # of a schema inside itself
_DESCRIPTION_WORDS = 8  # in which a topic is looked for
_PROSE = re.compile(r"[^{}\[\]=<>*$]*")  # a description up to any code in it, whose words name no topic


@dataclass(frozen=True, eq=False)
class Field:
    """One form that the value at one place may take. A value with `anyOf` has a field for each branch."""

    tool: Tool
    instances: Instances
    rules: list[Subschema]  # with all that they refer to
    parent: "Field | None" = None
    key: str | int = ""  # an index, for the item of an array

    @staticmethod
    def roots(tool: Tool) -> list["Field"]:
        """The forms of a tool's whole arguments."""
        schema = schemas.rewrite(tool.schema, _move_back)
        maker = Instances(schema)
        forms = _forms(schema, [Subschema("", schema)])
        return [Field(tool, maker, rules) for rules in forms]

    @cached_property
    def path(self) -> str:
        return child(self.parent.path, self.key) if self.parent else ""

    @cached_property
    def lineage(self) -> list["Field"]:
        """The fields from the root down to this one."""
        return [*self.parent.lineage, self] if self.parent else [self]

    @property
    def _schema(self) -> ValueSchema:
        return ValueSchema(self.instances.root, self.rules)

    @cached_property
    def node(self) -> Json:
        """The keywords of all its rules. Of two bounds it has the tighter, and of any other keyword the nearer."""
        merged = {keyword: value for rule in reversed(self.rules) for keyword, value in rule.node.items()}
        for keyword in schemas.BOUNDS:
            bounds = [rule.node[keyword] for rule in self.rules if is_number(rule.node.get(keyword))]
            if bounds:
                merged[keyword] = min(bounds) if "max" in keyword.lower() else max(bounds)
        return merged

    @cached_property
    def type(self) -> str:
        if self.parent is None:
            return "object"
        named = [name for name in instances.types_to_try(self.node) if name != "null"]
        return named[0] if named else "null"

    @cached_property
    def choices(self) -> list[Any]:
        return schemas.choices([self.node])

    @cached_property
    def required(self) -> list[str]:
        return self._schema.required

    @property
    def is_optional(self) -> bool:
        return self.parent is not None and isinstance(self.key, str) and self.key not in self.parent.required

    @cached_property
    def words(self) -> list[str]:
        """The words of its name. An item goes by its array's name."""
        if self.parent and isinstance(self.key, int):
            return self.parent.words
        return words_of(str(self.key) if self.parent else self.tool.name)

    @cached_property
    def _described_words(self) -> list[str]:
        opening = _PROSE.match(f"{self.node.get('title', '')} {self.node.get('description', '')}"[:200])
        return words_of(opening[0] if opening else "")[:_DESCRIPTION_WORDS]

    @cached_property
    def named_topics(self) -> list[Topic]:
        """What its format and its name say that it is, the likeliest first."""
        form = "json" if self.node.get("contentMediaType") == "application/json" else self.node.get("format")
        by_format = [topic for topic in vocabulary().topics if form in topic.formats.split()]
        words = self.words[::-1]  # the last word of a name says what the thing is
        if words[:1] in (["path"], ["paths"]):  # but a path is of whatever the other words name
            others = [word for word in words + self._described_words if word not in ("path", "paths")]
            if any(topic.is_a_folder for topic in topics_named(others)[:1]):
                words = ["folder", *words]
        return [*by_format, *topics_named(words)]

    @cached_property
    def topics(self) -> list[Topic]:
        """What it seems to be about, the likeliest first. The last is the general topic."""
        words = list(self._described_words)
        if self.parent and self.words == ["name"]:
            words += [*self.parent.words[::-1], "person"]
        elif self.words[-1:] == ["name"]:
            words.append("person")
        return [*self.named_topics, *topics_named(words), vocabulary().general]

    @cached_property
    def listed_choices(self) -> list[str]:
        """The choices that only its description lists."""
        siblings = self.parent.declared if self.parent else []
        return _listed_choices(self.node, siblings) if self.type == "string" and not self.choices else []

    @cached_property
    def takes_only_its_own_values(self) -> bool:
        """Whether a value from the vocabulary would be a guess against what its own schema says of it."""
        has_example = any(isinstance(each, str) and self.allows(each) for each in examples(self.node))
        is_named = any(topic.strings for topic in self.named_topics)
        return any(map(self.allows, self.listed_choices)) or (has_example and not is_named)

    @property
    def text_topic(self) -> Topic:
        return next(topic for topic in self.topics if topic.strings)

    @cached_property
    def declared(self) -> list[str]:
        """The keys that an object's schema names."""
        return list(dict.fromkeys(self._schema.declared + self.required))

    @cached_property
    def keys(self) -> list[str] | list[int]:
        """The keys of an object, or the indexes of an array. The last index stands for all later ones."""
        if self.choices or len(self.lineage) > MAX_DEPTH:
            return []
        if self.type == "array":
            return list(range(len(instances.positional_item_rules(self.rules)) + 1))
        if self.type != "object":
            return []
        if self.declared or self.parent is None:
            return self.declared
        return list(next(topic.keys for topic in self.topics if topic.keys))

    @cached_property
    def _forms_by_key(self) -> dict[str | int, list["Field"]]:
        return {}

    def members(self, key: str | int) -> list["Field"]:
        """The forms of the value under one of its keys. Null is among them only if there is no other."""
        if key not in self._forms_by_key:
            forms = _forms(self.instances.root, self._rules_of(key))
            fields = [Field(self.tool, self.instances, rules, self, key) for rules in forms]
            fields = [field for field in fields if not field._recurs_too_often()]
            if any(field.type == "object" for field in fields):  # a bare string beside it is the same as JSON text
                fields = [field for field in fields if not field._is_bare_string]
            self._forms_by_key[key] = [field for field in fields if field.type != "null"] or fields
        return self._forms_by_key[key]

    @property
    def _is_bare_string(self) -> bool:
        return self.type == "string" and not self.choices and not self.node.keys() & {"format", "pattern"}

    def _rules_of(self, key: str | int) -> list[Subschema]:
        if isinstance(key, str):
            declared = instances.property_schemas(self.rules, key)
            return declared or held_under(self.rules, "additionalProperties")
        positional = instances.positional_item_rules(self.rules)
        if key < len(positional):
            return [positional[key]]
        return held_under([rule for rule in self.rules if isinstance(rule.node.get("items"), dict)], "items")

    @cached_property
    def _holders(self) -> list[str]:
        """The paths of the rules that give it members."""
        return [rule.path for rule in self.rules if "properties" in rule.node or "items" in rule.node]

    def _recurs_too_often(self) -> bool:
        same_schema = [field for field in self.lineage[:-1] if field._holders == self._holders]
        return bool(self._holders) and len(same_schema) > _MAX_RECURRENCES

    def allows(self, value: Any, but_for: tuple[str, ...] = ()) -> bool:
        """Whether a value obeys its rules, or all of them but for some keywords."""
        # What a rule refers to or combines is among the rules already. Only oneOf says more than its branch does.
        dropped = ("$ref", "allOf", "anyOf", *but_for, *(["oneOf"] if but_for else []))
        for path, node in self.rules:
            kept = {keyword: rule for keyword, rule in node.items() if keyword not in dropped}
            if not self.instances.allows(Subschema(f"{path} but for {but_for}", kept), value):
                return False
        return True


def _move_back(path: str, node: Json) -> None:
    """Undoes the audit's fix that moves rules out of the grammar. They hold all the same, so a case must know them."""
    moved = node.get("then")
    if node.get("if") == {} and isinstance(moved, dict) and node.keys().isdisjoint(moved):
        del node["if"], node["then"]
        node.update(moved)


def fields_under(roots: list[Field]) -> list[Field]:
    """The first MAX_FIELDS fields of a tool's arguments, outermost first."""
    return list(islice(_walk(roots), MAX_FIELDS))


def _walk(roots: list[Field]) -> Iterator[Field]:
    pending = deque(roots)
    while pending:
        field = pending.popleft()
        for key in field.keys:
            yield from field.members(key)
            pending += field.members(key)


def _forms(root: Json, rules: list[Subschema]) -> list[list[Subschema]]:
    """The rules, once for each way of choosing among their branches."""
    forms: list[list[Subschema]] = []
    pending = [rules]
    for _ in range(_MAX_BRANCHES_OPENED):
        if not pending or len(forms) == MAX_FORMS:
            break
        expanded = schemas.expanded(root, pending.pop(), "allOf")
        branches = instances.open_branches(expanded)
        pending += [[*expanded, branch] for branch in reversed(branches)]
        if not branches:
            forms.append(expanded)
    return forms


# The values that a field's own schema offers: as examples, or as choices that only its description lists.

LONGEST_TEXT = 600
MAX_CHOICES = 50  # that are tried of one field
_LONGEST_DESCRIPTION = 2000  # that is read
_BEFORE_AN_EXAMPLE = r"(?:e\.g\.|for example|such as)[,:]? "
_EXAMPLE = re.compile(
    _BEFORE_AN_EXAMPLE + r"""(?:["'`]([^"'`]{1,60})["'`]"""  # in quotes
    r"|([^\s,;()]*\w)(?=[,;)]|\.?$))"  # or one word that ends its clause
)
_REST_OF_THE_SENTENCE = re.compile(_BEFORE_AN_EXAMPLE + r"(.{1,120}?)(?:\.\s|\.?$)", re.MULTILINE)
_MARK_OF_CODE = re.compile(r"[{}\[\]=<>*$]|\w\(")
_WORD = r"[\w.:/+-]{1,40}"
# The three ways in which people list choices.
_QUOTED_CHOICE = re.compile(rf"""(?<!\w)(["'`])(?P<choice>{_WORD})\1(?!\w)""")
_CHOICE_ON_A_LINE = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+(?P<choice>[a-z][\w.-]*)(?::|\s[-–—]|$)", re.MULTILINE)
_CHOICES_IN_A_ROW = re.compile(rf"(?i:one of|either|options(?: are)?):? ({_WORD}(?:(?:,? or |, | ?\| ?){_WORD})+)")


def examples(node: Json) -> list[Any]:
    """The values that a schema gives as examples, where they are easy to copy. A default is none."""
    listed = node.get("examples")
    found = [*(listed[:MAX_CHOICES] if isinstance(listed, list) else []), node.get("example")]
    found.append(_example_in(_description(node)))
    return [each for each in found if is_easy_to_copy(each)]


def _listed_choices(node: Json, sibling_keys: Collection[str]) -> list[str]:
    """The two or more words that a description lists. One that names another key of the call is no choice."""
    description = _description(node)
    in_a_row = _CHOICES_IN_A_ROW.search(description)
    for words in (
        [found["choice"] for found in _CHOICE_ON_A_LINE.finditer(description)],
        [found["choice"] for found in _QUOTED_CHOICE.finditer(description)],
        re.split(r",? or |, | ?\| ?", in_a_row[1].rstrip(".")) if in_a_row else [],
    ):
        choices = [word for word in dict.fromkeys(words) if word not in sibling_keys]
        if len(choices) > 1:
            return choices[:MAX_CHOICES]
    return []


def is_easy_to_copy(value: Any) -> bool:
    if not isinstance(value, str):
        return is_number(value)
    return 0 < len(value) < LONGEST_TEXT and value.isprintable() and '"' not in value and value == value.strip()


def _description(node: Json) -> str:
    return str(node.get("description", ""))[:_LONGEST_DESCRIPTION]


def _example_in(description: str) -> str | None:
    if found := _EXAMPLE.search(description):
        return found[1] or found[2]
    # Several words without quotes are prose, unless they are code.
    found = _REST_OF_THE_SENTENCE.search(description)
    if found is None or not _MARK_OF_CODE.search(found[1]):
        return None
    is_in_brackets = found[1].count(")") > found[1].count("(")
    return found[1].rpartition(")")[0] if is_in_brackets else found[1]
