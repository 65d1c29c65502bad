"""A call's values against its conversation: unsupported ones, defaults, and ones left over from an earlier turn."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from strictui.checks.grounding.knowledge import Inference, free_standing_numbers, names_in
from strictui.checks.grounding.rules import Doubt, check_value
from strictui.checks.grounding.support import Support
from strictui.model.case import Case
from strictui.model.findings import Finding, Severity
from strictui.model.result import JudgedCall
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, leaves, same, show, split
from strictui.util.numbers import exact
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
        inference = Inference(self._case.prompt, self.everything, used)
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
            return [str(number.readings[0]) for number in free_standing_numbers(prompt)]
        if re.search(r"\d", value):
            return _ids_like(value, prompt)
        if value[0].isupper():
            return names_in(prompt)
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
    """Whether a value is its schema's only choice, its `default`, or what a description gives as the default."""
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
