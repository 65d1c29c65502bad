"""Whether a value that the mask pushed still holds what was asked."""

import re
from typing import Any

from strictui.checks.grounding.rules import check_value
from strictui.checks.grounding.support import Support
from strictui.util.jsondata import Json, is_number, split
from strictui.util.schema import ValueSchema


def is_supported(value: Any, path: str, schema: Json, support: Support) -> bool:
    """Whether the conversation has a value. Prose is held to that too, since the model did not write it freely."""
    return check_value(value, split(path)[-1], ValueSchema.at(schema, path).nodes, support, free_text=False) is None


def keeps_meaning(value: Any, written: str, wanted: str, support: Support) -> bool:
    """Whether a value has all that the model meant, where it had `written` so much and `wanted` to go on otherwise.

    `wanted` stops where it would have closed the value.
    """
    if is_number(value):
        return _keeps_number(str(value), written, wanted.strip(), support)
    if not isinstance(value, str):
        return wanted.strip().casefold() == str(value).casefold()  # True for true
    if "\\" in wanted or "\n" in wanted:  # an escape is a quote, a backslash or a new line that the value then lacks
        return False
    if not wanted.strip():  # it may have wanted to stop there, so the rest may be the mask's
        return support.has_literal(value)
    spelled = value.casefold()
    words = re.findall(r"\w+", (written + wanted).casefold())
    marks = re.findall(r"[^\w\s]", wanted)
    return all(word in spelled for word in words) and all(mark in value[len(written) :] for mark in marks)


def _keeps_number(digits: str, written: str, wanted: str, support: Support) -> bool:
    """A sign or a point that was lost changes a number, if the conversation has the number with it."""
    if wanted == "-" and not written:
        return f"-{digits}" not in support.text
    if wanted == "." and written == digits:
        return not re.search(rf"{re.escape(digits)}\.\d", support.text)
    meant = (written + wanted).lstrip("$+0")
    return bool(meant) and digits.startswith(meant)
