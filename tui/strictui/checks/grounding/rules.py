"""Which values need support, and how much their lack of it matters."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from strictui.checks.grounding import dates
from strictui.checks.grounding.numbers import exact, fold, stated
from strictui.checks.grounding.support import HAN, Support, words_of
from strictui.core import schema as schemas
from strictui.core.case import Case, text_of
from strictui.core.findings import Finding, Severity
from strictui.core.jsondata import Json, is_number, leaves, same, show, split
from strictui.core.result import JudgedCall

MAX_NAME_WORDS = 5
MAX_VALUES = 2000  # of one call
_FREE_TEXT = frozenset(
    words_of(
        "title description query message msg body text content command cmd reason note notes memo summary comment "
        "subject prompt question answer expression equation function formula script sql pattern regex string "
        "topic keyword keywords search term label labels tag tags thought explanation details"
    )
)
_DATE = re.compile(r"[\d\s/.,:+tz年月日号-]*(?:[a-z]{3,9}\b\.?)?[\d\s/.,:+tz年月日号-]*(?:(?:st|nd|rd|th)[\d\s,]*)?")
_CLOCK = re.compile(r"(?<![\d:+-])(\d{1,2}):(\d\d)(?::\d\d)?(?: ?([ap])\.?m)?")
_DEFAULT = re.compile(r"(?:[^.;。]|\.(?=\S))*(?:default|默认)(?:[^.;。]|\.(?=\S))*", re.IGNORECASE)


@dataclass(frozen=True)
class Doubt:
    severity: Severity
    message: str


def doubt(value: Any, key: str, nodes: list[Json], support: Support, *, free_text: bool = True) -> Doubt | None:
    """Why `support` does not bear `value` out, if it should and does not. `nodes` are the value's schemas."""
    if value is None or isinstance(value, bool) or value == "":
        return None
    unsaid = f"{show(value)} is not in the conversation"
    if any(same(value, choice) for choice in schemas.choices(nodes)):
        named = support.has_number(exact(value)) if is_number(value) else support.has_name(value)
        return None if named else Doubt("note", f"{unsaid}; the model picked it from the allowed values")
    if is_number(value):
        return None if support.has_number(exact(value)) or _is_one_of(value, key, support) else Doubt("warning", unsaid)
    if support.has_literal(value):
        return None
    folded = fold(value).strip()
    if len(folded) < 40 and _DATE.fullmatch(folded) and (dates.dates_in(folded) or _CLOCK.search(folded)):
        return _date_doubt(folded, unsaid, support)
    if re.fullmatch(r"-?\d{1,100}(\.\d{1,100})?", folded):
        return None if support.has_number(exact(folded)) else Doubt("warning", unsaid)
    prose = len(folded.split()) > MAX_NAME_WORDS or len(folded) > 80 or len(HAN.findall(folded)) > 12
    if free_text and (prose or (words_of(key) or [""])[-1] in _FREE_TEXT):
        return None
    hints = Support(" ".join(str(node.get(part, "")) for node in nodes for part in ("description", "pattern")))
    return _name_doubt(value, unsaid, support, hints)


def _is_one_of(value: Any, key: str, support: Support) -> bool:
    """ "A ticket" states that the number of tickets is 1."""
    nouns = [word.removesuffix("s") for word in words_of(key) if len(word) > 3]
    return value == 1 and any(re.search(rf"\ban? (?!few|couple|lot)(\w+ )?{noun}\b", support.text) for noun in nouns)


def _date_doubt(folded: str, unsaid: str, support: Support) -> Doubt | None:
    readings = dates.dates_in(folded)
    mild: Doubt | None = None
    if readings and not readings & support.dates:
        years = [year for year, _, _ in readings if year]
        has_year = not years or any(support.has_literal(str(year)) for year in years)
        same_day = any(
            month == m
            and (year is None or y in (None, year))
            and (day == d or d is None or (not day and d in (1, 28, 29, 30, 31)))
            for y, m, d in readings
            for year, month, day in support.dates
        )
        bounds_a_year = has_year and bool(years) and any((m, d) in ((1, 1), (12, 31)) for _, m, d in readings)
        if same_day and not has_year:
            mild = Doubt("note", "the conversation gives this date no year")
        elif dates.RELATIVE.search(support.text) and not same_day:
            mild = Doubt("note", f"{unsaid}, whose relative date cannot be checked")
        elif not (same_day or bounds_a_year):
            return Doubt("warning", unsaid)
    if clock := _CLOCK.search(folded):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
        if (hour, int(clock[2])) not in support.times | {(0, 0), (23, 59)}:
            return Doubt("warning", unsaid)
    return mild


def _has_id_part(part: str, support: Support, hints: Support) -> bool:
    """An id may gain letters that its schema asks for, or lose its spaces, but never gain another digit."""
    if support.has_literal(part):
        return True
    if part.isalpha():
        return len(part) <= 2 or support.has_word(part) or part in hints.text
    runs = re.findall(r"[\d.]+|[a-z]+", part)
    if len(runs) == 1:
        return part.count(".") < 2 and support.has_number(exact(part))
    if len(runs) == 2 and (runs[0].isdigit() or runs[0] in hints.text):  # 5km, or ORD482913
        return all(_has_id_part(run, support, hints) for run in runs)
    return any(support.has_literal(gap.join(runs)) for gap in " -_")


def _name_doubt(value: str, unsaid: str, support: Support, hints: Support) -> Doubt | None:
    folded = fold(value)
    if re.search(r"\d", folded):
        # In a phrase, such as an address, the words may be paraphrased; in an id they may not.
        parts = re.findall(r"\d+(?:\.\d+)*" if " " in value else r"\d+(?:\.\d+)+|[a-z\d]+", folded)
        return None if all(_has_id_part(part, support, hints) for part in parts) else Doubt("warning", unsaid)
    if "@" in value or "://" in value:
        address = re.sub(r"^\w+://(www\.)?|/$", "", folded)
        return None if support.has_literal(address) else Doubt("warning", unsaid)
    if support.has_name(value):
        return None
    if bool(HAN.search(value)) != bool(HAN.search(support.text)):
        return Doubt("note", f"{unsaid}, unless as a translation")
    if (value.islower() and hints.has_literal(value)) or re.fullmatch("[A-Z]{2,5}|[a-z]{2}", value):
        return Doubt("note", f"{unsaid}, unless as a code or a synonym")
    return Doubt("warning", unsaid)


class Grounds:
    """A case's conversation and schemas, as support for the values of its calls."""

    def __init__(self, case: Case) -> None:
        self._case = case

    @cached_property
    def everything(self) -> Support:
        texts = [text_of(message) for message in self._case.messages]
        return Support("\n".join(texts + [str(value) for _, value in self._earlier_values]))

    @cached_property
    def _latest(self) -> Support:
        """The user's last message, and what followed it."""
        messages = self._case.messages
        start = max((i for i, message in enumerate(messages) if message.get("role") == "user"), default=0)
        return Support("\n".join(map(text_of, messages[start:])))

    @cached_property
    def _earlier_values(self) -> list[tuple[str, Any]]:
        values: list[tuple[str, Any]] = []
        for message in self._case.messages:
            with suppress(ValueError, TypeError, LookupError, RecursionError):
                for call in message.get("tool_calls") or []:
                    arguments = call["function"]["arguments"]
                    values += leaves(json.loads(arguments) if isinstance(arguments, str) else arguments)
        return values

    def findings(self, call: JudgedCall, index: int | None) -> Iterator[Finding]:
        tool = self._case.tools.get(call.name)
        values = list(leaves(call.decoded))[:MAX_VALUES] if isinstance(call.decoded, dict) else []
        for path, value in values:
            nodes = schemas.describing(tool.schema, path) if tool else []
            key = next((part for part in reversed(split(path)) if not part.isdecimal()), "")
            found = doubt(value, key, nodes, self.everything)
            if found and tool:
                # A list's default and description stand on the list.
                owners = nodes + schemas.describing(tool.schema, re.sub(r"(/\d+)+$", "", path))
                found = None if _is_default(value, key, owners, tool.description or "") else found
            elif not found and self._earlier_values:
                found = self._stale(path, value, key, nodes, [other for _, other in values])
            if found:
                yield Finding("ungrounded", found.severity, found.message, index, path)

    def _stale(self, path: str, value: Any, key: str, nodes: list[Json], used: list[Any]) -> Doubt | None:
        if not any(p == path and same(v, value) for p, v in self._earlier_values):
            return None
        if doubt(value, key, nodes, self._latest) is None:
            return None
        prompt, taken = self._case.prompt, Support(" ".join(map(str, used)))
        if options := schemas.choices(nodes):
            fresh = [str(option) for option in options if self._latest.has_literal(str(option))]
        elif is_number(value):
            folded = fold(prompt)
            fresh = [str(r[0]) for start, _, r in stated(folded) if not re.match(r"[a-z-]", folded[start - 1 : start])]
        elif re.search(r"\d", value):
            shape = re.sub(r"\d+", r"\\d+", re.escape(value))
            fresh = re.findall(rf"{shape}|\d{{{len(max(re.findall(r'[0-9]+', value) or [''], key=len))}}}", prompt)
        else:
            fresh = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", prompt) if value[0].isupper() else []
        new = next((each for each in fresh if each and not taken.has_literal(each)), None)
        return Doubt("note", f"{show(value)} is from an earlier turn; the user now said {new}") if new else None


def _is_default(value: Any, key: str, nodes: list[Json], tool_description: str) -> bool:
    if len(schemas.choices(nodes)) == 1:
        return True
    if any(same(value, leaf) for node in nodes if "default" in node for _, leaf in leaves(node["default"])):
        return True
    descriptions = [str(node.get("description", ""))[:2000] for node in nodes] + [tool_description[:2000]]
    sentences = " ".join(
        found for text in descriptions if re.search("(?i)default|默认", text) for found in _DEFAULT.findall(text)
    )
    named = Support(sentences)
    return named.has_number(exact(value)) if is_number(value) else named.has_literal(value)
