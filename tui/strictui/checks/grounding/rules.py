"""Which values need support, and how much their lack of it matters."""

import re
from dataclasses import dataclass
from typing import Any

from strictui.checks.grounding import dates
from strictui.checks.grounding.numbers import exact, fold
from strictui.checks.grounding.support import HAN, Support, words_of
from strictui.model.findings import Severity
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, same, show

MAX_NAME_WORDS = 5
_FREE_TEXT = frozenset(
    words_of(
        "title description query message msg body text content command cmd reason note notes memo summary comment "
        "subject prompt question answer expression equation function formula script sql pattern regex string "
        "topic keyword keywords search term label labels tag tags thought explanation details"
    )
)
_DATE = re.compile(r"[\d\s/.,:+tz年月日号-]*(?:[a-z]{3,9}\b\.?)?[\d\s/.,:+tz年月日号-]*(?:(?:st|nd|rd|th)[\d\s,]*)?")
_CLOCK = re.compile(r"(?<![\d:+-])(\d{1,2}):(\d\d)(?::\d\d)?(?: ?([ap])\.?m)?")


@dataclass(frozen=True)
class Doubt:
    severity: Severity
    message: str


def check_value(value: Any, key: str, nodes: list[Json], support: Support, *, free_text: bool = True) -> Doubt | None:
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
