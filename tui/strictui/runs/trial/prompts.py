"""A call's arguments, as a person would ask for them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from strictui.model.tools import Tool
from strictui.runs.trial.vocabulary import base_forms, vocabulary
from strictui.util.jsondata import Json, child, dumps, is_number, members
from strictui.util.schema import ValueSchema

_LONGEST_LEAD = 80
_LONGEST_SHORT_CALL = 2  # keys
_FIRST_SENTENCE = re.compile(r"(.*?)(?:[.!;:](?:\s|$)|\s[-–—(]|\n|$)")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")  # of snake_case and camelCase
_PLAIN_KEY = re.compile(r"[^\W_]+(?:[-_ ][^\W_]+)*")  # any other, such as -A or $top, is not told by its words
_STATES_A_RULE = re.compile(r"\d|\b(at most|at least|up to|must|only|between|max\w*|min(imum)?)\b|[\"`|]")
_NEEDS_NO_QUOTES = re.compile(r"[A-Z0-9][A-Za-z0-9]*(-[A-Za-z0-9]+)*")
_UNIT_PLACE = re.compile(r"(?:^|\bin |\()([a-z]+)")
_ARTICLES = ("a", "an", "the", "all", "one")
_PREPOSITIONS = ("to", "from", "in", "on", "for", "by", "at", "up", "of", "with", "since", "until", "before", "after")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_IRREGULAR_PLURALS = ("people", "children")
_BOUND_WORDS = {"max": "maximum", "min": "minimum"}


def request_for(tool: Tool, asked: Json) -> str:
    """A request that names every value of `asked`, in its order. A text with quotes or newlines comes last."""
    writer = _Writer(tool.schema)
    sentences = [f"{_lead(tool)}.", *writer.sentences(asked, "", ""), *writer.nothing_else(asked)]
    return "\n\n".join([" ".join(sentences), *writer.passages])


def _lead(tool: Tool) -> str:
    """What the tool does, as an order: from the start of its description, or else from its name."""
    start = _FIRST_SENTENCE.match((tool.description or "").strip()[: _LONGEST_LEAD * 2])
    clause = start[1].strip() if start else ""
    if " " in clause and len(clause) <= _LONGEST_LEAD and not _STATES_A_RULE.search(clause):
        first, *rest = clause.split()
        if verb := _as_verb(first.lower()):
            return " ".join([verb.capitalize(), *rest])
        if rest[0] in _ARTICLES and first.isalpha() and not first.endswith("s"):
            return " ".join([first.capitalize(), *rest])

    first, *rest = _words(tool.name)
    if rest and _as_verb(first) == first:
        article = [] if rest[0] in _ARTICLES + _PREPOSITIONS else ["the"]
        return " ".join([first.capitalize(), *article, *rest])
    return f"Use the {' '.join([first, *rest])} tool"


def _as_verb(word: str) -> str | None:
    verbs = vocabulary().verbs.split()
    return next((form for form in base_forms(word) if form in verbs), None)


@lru_cache(maxsize=4096)
def _words(name: str) -> list[str]:
    """The words of a tool's or a key's name, as they are written in a sentence."""
    capitals = vocabulary().capitals.split()
    words = []
    for word in map(str.lower, _NAME_WORD.findall(name)):
        stem = word.removesuffix("s")
        words.append(stem.upper() + word[len(stem) :] if stem in capitals else word)
    return words or [f'"{name}"']


def _is_plural(word: str) -> bool:
    if word in _IRREGULAR_PLURALS:
        return True
    return len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _noun(key: str, value: Any) -> str:
    """A key as words that can follow "the"."""
    words = _words(key)
    if len(words) == 1 and (words[0] in _PREPOSITIONS or len(key) == 1):
        return f'"{key}" value'
    if is_number(value):
        if len(words) > 1 and words[-1].lower() in vocabulary().units.split() and words[-2] not in _BOUND_WORDS:
            measure = [word for word in words[:-1] if word != "in"]
            return " ".join([*measure, "in", words[-1]])
        if words[0] in _BOUND_WORDS and len(words) > 1 and _is_plural(words[-1]):
            return " ".join([_BOUND_WORDS[words[0]], "number of", *words[1:]])
        if _is_plural(words[-1]) and words[0] != "number":
            return " ".join(["number of", *(word for word in words if word not in ("num", "n"))])
    return " ".join(words)


def _item_name(owner: str, index: int, length: int) -> str:
    """One item of the list that `owner` names: "the second edit" of "the edits"."""
    place = _ORDINALS[index] if index < len(_ORDINALS) else "next"
    if length == 1:
        place = "only"
    name, of, outer = owner.removeprefix("the ").partition(" of ")
    if not _is_plural(name) or name.endswith(("ses", "xes", "hes", *_IRREGULAR_PLURALS)):  # no simple singular
        return f"the {place} entry of {owner}"
    singular = re.sub("ies$", "y", name).removesuffix("s")
    return f"the {place} {singular}{of}{outer}"


def _joined(parts: list[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]


def _is_passage(value: Any) -> bool:
    """Whether a text would be unclear between quotes."""
    return isinstance(value, str) and ('"' in value or "\n" in value)


def _needs_sentences(value: Any) -> bool:
    """Whether a value has parts that one clause cannot list."""
    if isinstance(value, list):
        return any(isinstance(item, dict | list) or _is_passage(item) for item in value)
    return isinstance(value, dict) and bool(value)


class _Writer:
    """A writer of the sentences for one call."""

    def __init__(self, schema: Json) -> None:
        self._schema = schema
        self.passages: list[str] = []  # the texts that stand on lines of their own, after the sentences

    def sentences(self, container: Json | list[Any], path: str, owner: str) -> Iterator[str]:
        """The sentences for an object or an array, which `owner` names unless it is the whole call."""
        is_part = bool(owner) and isinstance(container, dict)
        opening = f"For {owner}, " if is_part else ""
        clauses: list[str] = []
        for key, value in members(container):
            name = self._name(container, path, key, owner)
            full_name = f"{name} of {owner}" if is_part else name
            if _is_passage(value):
                amount = "these lines" if "\n" in value else "this text"
                self.passages.append(f"Use exactly {amount} as {full_name}:\n{value}")
            elif _needs_sentences(value):
                yield from _sentence(opening, clauses)
                clauses = []
                inner = list(self.sentences(value, child(path, key), full_name))
                yield from inner
                if inner and not is_part:
                    opening = "Also, "
            else:
                clauses.append(_clause(name, value))
        yield from _sentence(opening, clauses)

    def nothing_else(self, asked: Json) -> Iterator[str]:
        """A sentence against optional keys, which a small model would otherwise make up beside a short call."""
        whole = ValueSchema.at(self._schema)
        if 0 < len(asked) <= _LONGEST_SHORT_CALL and set(whole.required) <= asked.keys() < set(whole.declared):
            yield f"Set only {_joined([self._name(asked, '', key, '') for key in asked])}."

    def _name(self, container: Any, path: str, key: str | int, owner: str) -> str:
        if isinstance(key, int):
            return _item_name(owner, key, len(container))
        holder = ValueSchema.at(self._schema, path)
        has_namesake = any(other != key and _words(other) == _words(key) for other in container)
        if key not in holder.declared or has_namesake:
            return f'"{key}"'
        if not _PLAIN_KEY.fullmatch(key):
            return f'the "{key}" {"option" if isinstance(container[key], bool) else "value"}'
        if isinstance(container[key], bool):
            return f"the {' '.join(_words(key))} option"
        described = holder.member(key).nodes
        noun = _noun(_title(key, described), container[key])
        if is_number(container[key]) and " " not in noun and (unit := _unit(described)):
            return f"the {noun} in {unit}"
        return f"the {noun}"


def _title(key: str, nodes: list[Json]) -> str:
    """The key, or its title where the key is too short to be a word."""
    if len(key) <= 2:
        for node in nodes:
            title = str(node.get("title", ""))
            if len(key) < len(title) <= _LONGEST_LEAD:
                return title
    return key


def _unit(nodes: list[Json]) -> str | None:
    """The unit that a number's description gives, as in "Milliseconds" or "How long to wait, in seconds"."""
    for node in nodes:
        for word in _UNIT_PLACE.findall(str(node.get("description", "")).lower()):
            if word in vocabulary().units.split():
                return _words(word)[0]
    return None


def _clause(name: str, value: Any) -> str:
    verb = "are" if _is_plural(name.split()[-1]) and not is_number(value) and " of " not in name else "is"
    if isinstance(value, list) and value:
        listed = _joined([_spelled(item) for item in value])
        return f"{name} {verb} {'just ' if len(value) == 1 else ''}{listed}"
    return f"{name} {verb} {_spelled(value)}"


def _spelled(value: Any) -> str:
    """A value as it stands in a sentence."""
    if value == "":
        return 'an empty text ("")'
    if isinstance(value, list | dict):
        return "an empty list" if isinstance(value, list) else "empty"
    if not isinstance(value, str):
        return dumps(value)
    is_bare = _NEEDS_NO_QUOTES.fullmatch(value) and not value.isdigit() and len(value) > 1
    return value if is_bare else f'"{value}"'


def _sentence(opening: str, clauses: list[str]) -> Iterator[str]:
    if clauses:
        text = opening + _joined(clauses)
        yield f"{text[0].upper()}{text[1:]}."
