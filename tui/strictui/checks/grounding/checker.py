"""A call's values against its conversation: unsupported ones, defaults, inferences, and those of an earlier turn."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from strictui.checks.grounding.rules import Doubt, check_value
from strictui.checks.grounding.support import HAN, Support, identifiers_of, words_of
from strictui.model.case import Case
from strictui.model.findings import Finding, Severity
from strictui.model.result import JudgedCall
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, leaves, same, show, split
from strictui.util.numbers import EXACT, StatedNumber, exact, fold, stated
from strictui.util.schema import ValueSchema

MAX_VALUES = 2000  # of one call
_MAX_DESCRIPTION_LENGTH = 2000  # a default is looked for in this much of a description
_SENTENCE = re.compile(r"(?:[^.;。]|\.(?=\S))+")  # the point in "0.5" ends no sentence
_SAYS_DEFAULT = re.compile(r"default|默认", re.IGNORECASE)
_TRAILING_INDEXES = re.compile(r"(/\d+)+$")


class GroundingChecker:
    """A case's conversation and schemas, as support for the values of its calls."""

    def __init__(self, case: Case) -> None:
        self._case = case

    @cached_property
    def everything(self) -> Support:
        """The text of every message, and the values of the calls in them."""
        texts = [message.text for message in self._case.messages]
        texts += [str(value) for _, value in self._earlier_values]
        return Support("\n".join(texts))

    @cached_property
    def _latest(self) -> Support:
        """The user's last message, and what followed it."""
        texts: list[str] = []
        for message in self._case.messages:
            if message.role == "user":
                texts.clear()
            texts.append(message.text)
        return Support("\n".join(texts))

    @cached_property
    def _earlier_values(self) -> list[tuple[str, Any]]:
        """The path and the value of each argument of the conversation's earlier calls."""
        values: list[tuple[str, Any]] = []
        for message in self._case.messages:
            with suppress(ValueError, RecursionError):
                for call in message.calls:
                    values += leaves(json.loads(call.arguments))
        return values

    def findings(self, call: JudgedCall, index: int | None) -> Iterator[Finding]:
        """The doubts about the values of a call, which is number `index` of its reply."""
        if not isinstance(call.decoded, dict):
            return
        tool = self._case.tools.get(call.name)
        values = dict(islice(leaves(call.decoded), MAX_VALUES))
        if next(islice(leaves(call.decoded), MAX_VALUES, None), None):
            yield Finding("unchecked_values", "note", f"only its first {MAX_VALUES:,} values were looked for", index)
        used = Support("\n".join(map(str, values.values())))
        inference = _Inference(self._case.prompt, self.everything, used)
        for path, value in values.items():
            nodes = ValueSchema.at(tool.schema, path).nodes if tool else []
            doubt = check_value(value, key_of(path), nodes, self.everything, beside=used)
            if doubt is None:
                if message := self._stale(path, value, nodes, used):
                    yield Finding("ungrounded", "note", message, index, path)
            elif tool and is_default(tool, path, value):
                continue
            elif doubt.kind == "unsaid" and inference.may_give(value, key_of(path)):
                yield Finding("ungrounded", "note", f"{doubt.message}, but may follow from it", index, path)
            else:
                yield Finding("ungrounded", _severity(doubt, tool, path), doubt.message, index, path)

    def _stale(self, path: str, value: Any, nodes: list[Json], used: Support) -> str | None:
        """The note on a value that repeats an earlier call's, where the user has since given another like it."""
        if not any(path == old_path and same(value, old) for old_path, old in self._earlier_values):
            return None
        if check_value(value, key_of(path), nodes, self._latest) is None:
            return None
        for newer in self._newer_values(value, nodes):
            if newer and not used.has_literal(newer):
                return f"{show(value)} is from an earlier turn; the user now said {newer}"
        return None

    def _newer_values(self, value: Any, nodes: list[Json]) -> list[str]:
        """What the latest turn says that is of the same sort as `value`: a choice, a number, an id or a name."""
        prompt = self._case.prompt
        if options := schemas.choices(nodes):
            return [str(option) for option in options if self._latest.has_literal(str(option))]
        if is_number(value):
            return [str(number.readings[0]) for number in _free_standing_numbers(prompt)]
        if re.search(r"\d", value):
            return _ids_like(value, prompt)
        if value[0].isupper():
            return _names_in(prompt)
        return []


def key_of(path: str) -> str:
    """The name of the value at a path. A list's items go by the list's name."""
    keys = [part for part in split(path) if not part.isdecimal()]
    return keys[-1] if keys else ""


def _severity(doubt: Doubt, tool: Tool | None, path: str) -> Severity:
    """A choice is a warning where the schema made the model choose, though the user had not."""
    if doubt.is_firm or (doubt.kind == "choice" and tool and _is_required(tool, path)):
        return "warning"
    return "note"


def _is_required(tool: Tool, path: str) -> bool:
    """Whether the object that holds a value, or holds its list, must have it."""
    owner, _, _ = _TRAILING_INDEXES.sub("", path).rpartition("/")
    return key_of(path) in ValueSchema.at(tool.schema, owner).required


def _ids_like(known_id: str, text: str) -> list[str]:
    """What a text has that is `known_id` with other digits, or is as many digits as its longest run of them."""
    with_other_digits = re.sub(r"\d+", r"\\d+", re.escape(known_id))
    longest_run = max(map(len, re.findall(r"[0-9]+", known_id)), default=0)
    return re.findall(rf"{with_other_digits}|\d{{{longest_run}}}", text)


def is_default(tool: Tool, path: str, value: Any) -> bool:
    """Whether a value is its schema's only choice, its `default`, or what a description gives as the default.

    An example in a description supports nothing.
    """
    list_path = _TRAILING_INDEXES.sub("", path)  # a list's default and description stand on the list
    nodes = ValueSchema.at(tool.schema, path).nodes + ValueSchema.at(tool.schema, list_path).nodes
    if len(schemas.choices(nodes)) == 1:
        return True
    defaults = [node["default"] for node in nodes if "default" in node]
    if any(same(value, default) for _, default in leaves(defaults)):
        return True

    descriptions = [str(node.get("description", "")) for node in nodes]
    descriptions.append(tool.description or "")
    described = _sentences_about_defaults(descriptions)
    return described.has_number(exact(value)) if is_number(value) else described.has_literal(value)


def _sentences_about_defaults(descriptions: list[str]) -> Support:
    sentences = []
    for description in descriptions:
        sentences += _SENTENCE.findall(description[:_MAX_DESCRIPTION_LENGTH])
    return Support(" ".join(sentence for sentence in sentences if _SAYS_DEFAULT.search(sentence)))


# Whether a value that nobody said may follow from what was said, by knowledge or by arithmetic.

_MAX_REQUEST_LENGTH = 2000  # of a longer request, only the end is read for what the call passed over
_SINGULAR = re.compile(r"\b(an?(?! few| couple| lot)|each|every|last|top|most|[a-z]{2,}est)\b")
_NEGATION = re.compile(r"\b(no|none|nothing|never|without)\b")
_NAME_IN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")  # a capital that no sentence's start explains
_QUOTED = re.compile(r"""(?<!\w)(['"`])(?P<text>[^'"`\n]{1,80})\1(?!\w)""")
_TAGGED = re.compile(r"(?<!\S)[#@]([a-z][\w-]*)")  # a channel or a person
_UNGUESSABLE_KEYS = frozenset(["id", "ids", "token", "password", "secret"])
_NOTATION = re.compile(r"[*~^|\\$=+?\[{]")  # of a glob, a revision, a pattern, a range or a schedule
_PROPER_NAME = re.compile(r"[A-Z][^\W\d_][^\d/_]*")
_FILE_ENDING = re.compile(r"\.[a-z]+$")
_HOST = re.compile(r"://(?:[\w-]+\.)*?(?P<name>[\w-]+)(?:\.[a-z]+)?(?:[:/?]|$)")  # the "github" of api.github.com
_SERIAL = re.compile(r"[a-z]+[-_#]?\d+")  # such as "ord-7"


def _names_in(text: str) -> list[str]:
    """The capitalised words of a text that do not start a sentence."""
    return _NAME_IN_SENTENCE.findall(text)


def _free_standing_numbers(text: str) -> list[StatedNumber]:
    """The numbers of a text, without those that end an id, such as "h100" or "ord-17"."""
    folded = fold(text)
    numbers = []
    for number in stated(folded):
        character_before = folded[number.start - 1 : number.start]
        if not re.match(r"[a-z-]", character_before):
            numbers.append(number)
    return numbers


class _Inference:
    """What one call's values may have been worked out from.

    A value is not taken for knowledge where the call passes over something of its sort that the user asked for.
    """

    def __init__(self, request: str, conversation: Support, call: Support) -> None:
        self._request = request[-_MAX_REQUEST_LENGTH:]
        self._conversation = conversation
        self._call = call

    def may_give(self, value: Any, key: str) -> bool:
        if _UNGUESSABLE_KEYS.intersection(words_of(key)[-1:]):
            return False
        if is_number(value):
            return self._may_give_number(exact(value))
        return self._may_give_text(value)

    @cached_property
    def _numbers(self) -> list[StatedNumber]:
        return _free_standing_numbers(self._request)

    @cached_property
    def _passes_over_a_number(self) -> bool:
        return not all(map(self._uses, self._numbers))

    def _uses(self, number: StatedNumber) -> bool:
        return any(map(self._call.has_number, number.readings))

    def _may_give_number(self, number: Decimal) -> bool:
        """A singular gives 1, a denial gives 0, and two numbers give their sum, product, difference or span."""
        if number in (0, 1):
            cue = _SINGULAR if number else _NEGATION
            if cue.search(fold(self._request)) and not self._passes_over_a_number:
                return True
        # With more than two numbers, almost any other could be worked out.
        if len(self._numbers) != 2 or not self._passes_over_a_number:
            return False
        one, other = (each.readings[0] for each in self._numbers)
        difference = EXACT.subtract(one, other).copy_abs()
        return number in (EXACT.add(one, other), EXACT.multiply(one, other), difference, EXACT.add(difference, 1))

    def _may_give_text(self, value: str) -> bool:
        """A notation, a path or a common word may be known. A name, an address or a serial number must be given."""
        folded = fold(value)
        if _NOTATION.search(value) and not re.fullmatch(r"\+[\d\W]+", value):
            return True
        if self._passes_over_one_like(folded):
            return False
        if host := _HOST.search(folded):
            return self._conversation.has_literal(host["name"]) and not self._has_unsaid_number(folded)
        if "@" in value or HAN.search(value) or _is_proper_name(value):
            return False
        if re.search(r"\d", folded):
            return not (_SERIAL.fullmatch(folded) or self._has_unsaid_number(folded) or self._passes_over_a_number)
        return bool(identifiers_of(folded)) or not self._passes_over_a_name

    def _has_unsaid_number(self, folded: str) -> bool:
        """One digit by itself may be a version or an index. More than one is an amount or an id."""
        parts = re.findall(r"[a-z\d]+", folded)
        return any(len(re.findall(r"\d", part)) > 1 and not self._conversation.has_literal(part) for part in parts)

    @cached_property
    def _passes_over_a_name(self) -> bool:
        named = _names_in(self._request) + [match["text"] for match in _QUOTED.finditer(self._request)]
        named += _TAGGED.findall(self._request)
        return not all(map(self._call.has_name, named))

    def _passes_over_one_like(self, folded: str) -> bool:
        """Whether the request has an identifier of the value's shape that the call lacks: us-west-2 for us-east-1."""
        shapes = set(map(_shape, identifiers_of(folded)[:1]))
        alike = [said for said in identifiers_of(fold(self._request)) if _shape(said) in shapes]
        return not all(map(self._call.has_literal, alike))


def _is_proper_name(value: str) -> bool:
    return bool(_PROPER_NAME.fullmatch(value)) and not value.isupper() and not _FILE_ENDING.search(value)


def _shape(identifier: str) -> str:
    """A file's ending, or else an identifier's punctuation and, outside a path, whether it has digits."""
    if ending := _FILE_ENDING.search(identifier):
        return ending[0]
    is_numbered = "/" not in identifier and re.search(r"\d", identifier)
    return re.sub(r"[^\W_]", "", identifier) + ("0" if is_numbered else "")
