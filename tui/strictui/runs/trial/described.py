"""The values that a field's own schema offers: as examples, or as choices that only its description lists."""

import re
from collections.abc import Collection
from typing import Any

from strictui.util.jsondata import Json, is_number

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


def listed_choices(node: Json, sibling_keys: Collection[str]) -> list[str]:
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
