"""Whether a text gives a value and, if it does not, what the value is instead, such as a near miss or a placeholder."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

from strictui.checks.grounding.dates import Date, Time, dates_in, has_relative_date, hour_of_day
from strictui.checks.grounding.support import FILLERS, HAN, WORD, Support, identifiers_of, share_stem, words_of
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, same, show, split
from strictui.util.numbers import EXACT, exact, fold
from strictui.util.schema import ValueSchema

# Free text is the model's own to write. It is longer than a name, or its key ends in one of these words.
_MAX_NAME_WORDS = 5
_MAX_NAME_LENGTH = 80
_MAX_HAN_NAME_LENGTH = 12
_FREE_TEXT_KEYS = frozenset(
    words_of(
        "title description query message msg body text content command cmd reason note notes memo summary comment "
        "subject prompt question answer expression equation function formula script sql pattern regex string "
        "topic keyword keywords search term label labels tag tags thought explanation details"
    )
)

_MAX_DATE_LENGTH = 39
_DATE_MARKS = r"[\d\s/.,:+tz年月日号-]*"  # digits, separators, and the T and Z of ISO 8601
_DATE_SHAPE = re.compile(
    rf"{_DATE_MARKS}"
    r"(?:[a-z]{3,9}\b)?"  # one word at most, such as "march"
    rf"{_DATE_MARKS}"
    r"(?:(?:st|nd|rd|th)[\d\s,]*)?"  # the end of "march 5th, 2027"
)
_CLOCK = re.compile(  # 15:30, 15:30:00 and 3:30 p.m., but not the zone +02:00
    r"(?<![\d:+-])(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::\d\d)?(?: ?(?P<meridiem>[ap])\.?m)?"
)
# A day, a month or a year may be written as its first or last moment.
_DAY_BOUNDS = {Time(0, 0), Time(23, 59)}
_MONTH_BOUNDS = {1, 28, 29, 30, 31}
_YEAR_BOUNDS = {(1, 1), (12, 31)}  # month and day

_NUMERAL = re.compile(r"-?\d{1,100}(\.\d{1,100})?")  # a number in a string, such as "-2.5"
_TELEPHONE = re.compile(r"\+?[\d ().-]+")
_MIN_TELEPHONE_DIGITS = 7
_MAX_COUNTRY_CODE_DIGITS = 3
_MIN_NOUN_LENGTH = 4  # a key's shorter words, such as "num" and "of", name nothing to count

_PHRASE_NUMBER = re.compile(r"\d+(?:\.\d+)*")  # the 221 of "221b baker street"
_ID_PART = re.compile(r"\d+(?:\.\d+)+|[a-z\d]+")  # "api", "7f9c" and "1.2.3" in "api-7f9c:1.2.3"
_ID_RUN = re.compile(r"[\d.]+|[a-z]+")  # "ord" and "482913" in "ord482913"
_ID_SEPARATORS = (" ", "-", "_")
_MAX_FREE_ID_LETTERS = 2  # a part this short, such as the "ID" of "ID-42", needs no support
_URL_TRIMMINGS = re.compile(r"^\w+://(www\.)?|/$")  # what "https://www.example.com/" adds to "example.com"
_FILE_NAME = re.compile(r"\S*(?:/\S+|\w\.[a-z]+)", re.ASCII)
_CODE = re.compile(r"[A-Z]{2,5}|[a-z]{2}")  # "JFK", "AAPL", "fr"


_NOTHING = Support("")

DoubtKind = Literal[
    "near_miss",  # of something that was said
    "placeholder",
    "wrong_time",  # a date or a time that was not said
    "unsaid",  # any other number, id or name that was not said
    "choice",  # one of the schema's allowed values
    "reworded",  # what was said, perhaps, in a form that cannot be checked
]


@dataclass(frozen=True)
class Doubt:
    """Why a text does not give a value."""

    kind: DoubtKind
    message: str

    @property
    def is_firm(self) -> bool:
        """Whether the text lacks the value in any wording. A choice may be a synonym of what was said."""
        return self.kind not in ("choice", "reworded")


def check_value(
    value: Any, key: str, nodes: list[Json], support: Support, *, free_text: bool = True, beside: Support = _NOTHING
) -> Doubt | None:
    """Why `support` does not bear `value` out, or None if it does or need not.

    `key` is the value's name, and `nodes` are its schemas. Without `free_text`, prose needs support as a name does.
    `beside` has the values of the same call.
    """
    if value is None or isinstance(value, bool):
        return None
    if any(same(value, choice) for choice in schemas.choices(nodes)):
        return _choice_doubt(value, support)
    if is_number(value):
        return None if _is_implied_one(value, key, support) else _number_doubt(value, exact(value), support, beside)
    folded = fold(value).strip()
    if _NUMERAL.fullmatch(folded):
        return _number_doubt(value, exact(folded), support, beside)
    if support.has_literal(value):
        return None

    if _is_date_or_time(folded):
        return _date_time_doubt(value, folded, support)
    if _TELEPHONE.fullmatch(folded) and _has_digits(folded, support):
        return None
    if placeholder_in(value, key, support):
        return Doubt("placeholder", f"{unsaid(value)}, and looks like a placeholder")
    if said := _near_text(value, support, beside):
        return _near_miss(value, show(support.as_written(said)))
    if free_text and _is_free_text(folded, key):
        return None

    hints = _schema_hints(nodes)
    if _TELEPHONE.fullmatch(folded) and _gained_country_code(folded, support):
        return Doubt("reworded", f"{unsaid(value)}, unless with a country code")
    if re.search(r"\d", folded):
        return None if _has_id(value, support, hints) else _absent(value)
    if "@" in value or "://" in value:
        address = _URL_TRIMMINGS.sub("", fold(value))
        return None if support.has_literal(address) else _absent(value)
    return _name_doubt(value, support, hints)


def unsaid(value: Any) -> str:
    return f"{show(value)} is not in the conversation"


def _absent(value: Any) -> Doubt:
    return Doubt("unsaid", unsaid(value))


def _near_miss(value: Any, said: str) -> Doubt:
    return Doubt("near_miss", f"{unsaid(value)}, which has {said}")


def _number_doubt(value: Any, number: Decimal, support: Support, beside: Support) -> Doubt | None:
    if said := _lost_sign(number, support):
        return _near_miss(value, said)
    if support.has_number(number) or _has_digits(str(value), support):
        return None
    if isinstance(value, str) and support.has_literal(value):  # with its leading zeros
        return None
    said = _near_number(number, support, beside)
    return _near_miss(value, said) if said else _absent(value)


def _has_digits(text: str, support: Support) -> bool:
    """Whether a long number was said, in groups of any kind. An address such as 10.1.11.1 is not 10.11.1.1."""
    digits = re.sub(r"\D", "", text)
    return "." not in text and len(digits) >= _MIN_TELEPHONE_DIGITS and digits in support.digit_groups


def _gained_country_code(telephone: str, support: Support) -> bool:
    """Whether a number was said without its country code, and perhaps with the 0 that the code replaces."""
    digits = re.sub(r"\D", "", telephone)
    local = [digits[length:] for length in range(1, _MAX_COUNTRY_CODE_DIGITS + 1)]
    return telephone.startswith("+") and any(_has_digits(zero + each, support) for each in local for zero in ("", "0"))


def _choice_doubt(value: Any, support: Support) -> Doubt | None:
    """The doubt about one of a schema's allowed values. It may be a translation, or be named by one of its words."""
    if support.has_number(exact(value)) if is_number(value) else support.has_name(value):
        return None
    is_reworded = isinstance(value, str) and (
        _may_be_translated(value, support) or any(map(support.has_word, words_of(value)))
    )
    return Doubt(
        "reworded" if is_reworded else "choice", f"{unsaid(value)}; the model picked it from the allowed values"
    )


def _may_be_translated(value: str, support: Support) -> bool:
    return bool(HAN.search(value)) != bool(HAN.search(support.text))


def _is_implied_one(value: Any, key: str, support: Support) -> bool:
    """Whether the value is a 1 that an article states: "a ticket" says that `num_tickets` is 1."""
    if value != 1:
        return False
    nouns = [word.removesuffix("s") for word in words_of(key) if len(word) >= _MIN_NOUN_LENGTH]
    # "a ticket" and "a return ticket", but not "a few ticket stubs"
    return any(re.search(rf"\ban? (?!few|couple|lot)(\w+ )?{noun}\b", support.text) for noun in nouns)


def _is_free_text(folded: str, key: str) -> bool:
    key_words = words_of(key)
    if key_words and key_words[-1] in _FREE_TEXT_KEYS:
        return True
    return (
        len(folded.split()) > _MAX_NAME_WORDS
        or len(folded) > _MAX_NAME_LENGTH
        or len(HAN.findall(folded)) > _MAX_HAN_NAME_LENGTH
    )


def _is_date_or_time(folded: str) -> bool:
    if len(folded) > _MAX_DATE_LENGTH or not _DATE_SHAPE.fullmatch(folded):
        return False
    return bool(dates_in(folded) or _CLOCK.search(folded))


def _date_time_doubt(value: str, folded: str, support: Support) -> Doubt | None:
    """The doubt about a date, a time, or both in one value. A wrong time outweighs a doubt about the date."""
    time = _time_of(folded)
    if time is not None and time not in support.times | _DAY_BOUNDS:
        return Doubt("wrong_time", unsaid(value))
    readings = dates_in(folded)
    if not readings or readings & support.dates:
        return None

    years = {date.year for date in readings if date.year}
    year_is_said = any(support.has_literal(str(year)) for year in years)
    if any(_fits(date, said) for date in readings for said in support.dates):
        if years and not year_is_said:
            return Doubt("reworded", "the conversation gives this date no year")
        return None
    if has_relative_date(support.text):
        return Doubt("reworded", f"{unsaid(value)}, whose relative date cannot be checked")
    if year_is_said and any((date.month, date.day) in _YEAR_BOUNDS for date in readings):
        return None
    return Doubt("wrong_time", unsaid(value))


def _time_of(folded: str) -> Time | None:
    """The first time of day in a value, if it has one."""
    clock = _CLOCK.search(folded)
    if clock is None:
        return None
    hour = int(clock["hour"])
    if clock["meridiem"]:
        hour = hour_of_day(hour, pm=clock["meridiem"] == "p")
    return Time(hour, int(clock["minute"]))


def _fits(date: Date, said: Date) -> bool:
    """Whether a value's date agrees with one that was said, where either may leave out the year or the day."""
    if date.month != said.month:
        return False
    if date.year is not None and said.year is not None and date.year != said.year:
        return False
    if date.day is None:
        return True
    if said.day is None:
        return date.day in _MONTH_BOUNDS
    return date.day == said.day


def _schema_hints(nodes: list[Json]) -> Support:
    """What a value's schemas say about how to write it."""
    return Support(" ".join(str(node.get(keyword, "")) for node in nodes for keyword in ("description", "pattern")))


def _has_id(value: str, support: Support, hints: Support) -> bool:
    """Whether each part of a string with digits in it is supported."""
    # In a phrase, such as an address, the words may be paraphrased; in an id they may not.
    part_pattern = _PHRASE_NUMBER if " " in value else _ID_PART
    return all(_has_id_part(part, support, hints) for part in part_pattern.findall(fold(value)))


def _has_id_part(part: str, support: Support, hints: Support) -> bool:
    """Whether one part of an id is supported.

    An id may gain letters that its schema asks for, or lose its spaces, but never gain another digit.
    """
    if support.has_literal(part):
        return True
    if part.isalpha():
        return len(part) <= _MAX_FREE_ID_LETTERS or support.has_word(part) or part in hints.text
    runs = _ID_RUN.findall(part)
    if len(runs) == 1:
        is_version = part.count(".") > 1
        return not is_version and support.has_number(exact(part))
    if len(runs) == 2 and (runs[0].isdigit() or runs[0] in hints.text):  # 5km, or ORD482913
        return all(_has_id_part(run, support, hints) for run in runs)
    return any(support.has_literal(separator.join(runs)) for separator in _ID_SEPARATORS)


def _has_every_word(path: str, support: Support) -> bool:
    """A name may gain a word and mean the same, but a file's name may not."""
    return all(map(support.has_word, words_of(path)))


def _name_doubt(name: str, support: Support, hints: Support) -> Doubt | None:
    """The doubt about a name, which the text may have in another language or as a code."""
    if _has_every_word(name, support) if _FILE_NAME.fullmatch(name) else support.has_name(name):
        return None
    if _may_be_translated(name, support):
        return Doubt("reworded", f"{unsaid(name)}, unless as a translation")
    is_schema_term = name.islower() and hints.has_literal(name)
    if is_schema_term or _CODE.fullmatch(name):
        return Doubt("reworded", f"{unsaid(name)}, unless as a code or a synonym")
    return _absent(name)


# Signs that a value is a mistake: it nearly matches something that was said, or it is a placeholder.

_MAX_LENGTH = 200  # of a value; a longer one is a text that the model composed
_MIN_SLIP_LENGTH = 4  # of what was said; shorter words are one letter from many others
# The longer a conversation is, the likelier it is to hold a short word's neighbour by chance.
_LONG_TEXT = 2000
_MIN_SLIP_LENGTH_IN_LONG_TEXT = 6
_MIN_SLIP_DIGITS = 3
_MAX_ABBREVIATION_LENGTH = 4  # as "St" or "Blvd"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# What an id may gain or lose and stay the same: a version's "v", marks that part no two digits, and a decimal's last 0.
_TRIMMINGS = re.compile(r"^v(?=\d)|[\W_](?!\d)|(?<!\d)[\W_]|(?<=^\d\.\d)0$")
_PLACEHOLDER = re.compile(
    r"^<[\w -]+>$|<[a-z]+[_-][\w-]+>(?!.*</)|^\{\{? ?[a-z_]+ ?\}\}?$"  # a name in brackets, where a value belongs
    r"|(?<![a-z])(?:path[/\\_]to[/\\_]|your[_-][a-z]+|placeholder$|x{4,16}(?![a-z]))"
    r"|\bexample\.(?:com|org|net)\b"  # RFC 2606 keeps these for examples
    r"|[/\\]user_?name\b|^(?:john|jane)[ ._]doe\b"
)


def placeholder_in(value: str, key: str, support: Support) -> str | None:
    """The part of a value that stands in for a real one, unless the conversation has that part."""
    if len(value) > _MAX_LENGTH:
        return None
    if value == key and not support.has_literal(value):
        return fold(value)
    return next((match[0] for match in _PLACEHOLDER.finditer(fold(value)) if match[0] not in support.text), None)


def _lost_sign(number: Decimal, support: Support) -> str | None:
    """The negative number that was said, if `number` is positive and is written nowhere without a minus."""
    if number in support.negatives and number and support.negatives[number] == support.numerals.get(number):
        return f"-{number}"
    return None


def _near_number(number: Decimal, support: Support, beside: Support) -> str | None:
    """A number that was said, that is ten times more or less or one digit away, and that `beside` does not use."""
    magnitude = number.copy_abs()
    tenfold = [EXACT.multiply(magnitude, 10), EXACT.divide(magnitude, 10)]
    candidates = [f"{each.normalize(EXACT):f}" for each in tenfold if each and each in support.numerals]
    candidates += [
        each for each in support.numeral_vocabulary.slips_of(str(magnitude)) if len(each) >= _MIN_SLIP_DIGITS
    ]
    return next((said for said in candidates if not beside.has_number(Decimal(said))), None)


def _near_text(value: str, support: Support, beside: Support) -> str | None:
    """What was said that a value nearly matches. What `beside` uses was not missed, as in renaming a.js to a.ts."""
    if len(value) > _MAX_LENGTH or "\n" in value.strip():
        return None
    for find in (_near_identifiers, _near_phrases, _other_names):
        for said in find(value, support):
            if not beside.has_literal(said):
                return said
    return None


def _near_identifiers(value: str, support: Support) -> Iterator[str]:
    """The file names, ids and the like that were said, and differ from one in the value by a slip or an ending."""
    own = identifiers_of(fold(value))
    for identifier in own:
        if identifier in support.identifiers or _ISO_DATE.match(identifier):
            continue
        inflected = support.identifiers & {f"{identifier}es", identifier.removesuffix("es")}
        slips = support.identifier_vocabulary.slips_of(identifier)
        for said in [*slips, *sorted(inflected), *_with_other_ending(identifier, support)]:
            is_respelled = _TRIMMINGS.sub("", said) == _TRIMMINGS.sub("", identifier)
            if len(said) >= _MIN_SLIP_LENGTH and not is_respelled and said not in own:
                yield said


def _with_other_ending(file_name: str, support: Support) -> list[str]:
    name, _, ending = file_name.rpartition(".")
    if not name or not ending.isalpha():
        return []
    return [said for said in support.identifier_vocabulary.starting_like(name) if said.rpartition(".")[0] == name]


def _near_phrases(value: str, support: Support) -> Iterator[str]:
    """What was said that is the value, or a part of it between commas or slashes, but for one word's spelling."""
    shortest = _MIN_SLIP_LENGTH if len(support.text) < _LONG_TEXT else _MIN_SLIP_LENGTH_IN_LONG_TEXT
    for part in re.split(r", |/", value):
        phrase = fold(part).strip()
        unsaid = [match for match in WORD.finditer(phrase) if match[0] not in support.words]
        if len(unsaid) != 1:
            continue
        (word,) = unsaid
        for said in _lookalikes(word[0], support, is_name=part[:1].isupper()):
            mended = phrase[: word.start()] + said + phrase[word.end() :]
            if len(mended) >= shortest and support.has_literal(mended):
                yield mended


def _lookalikes(word: str, support: Support, *, is_name: bool) -> list[str]:
    """The words of the text that are like a word, unless one of them is another form of it."""
    if support.has_word(word):
        return []
    similar_names = [said for said in support.vocabulary.starting_like(word) if is_name and share_stem(word, said)]
    return support.vocabulary.slips_of(word) + similar_names


def _other_names(value: str, support: Support) -> Iterator[str]:
    """The names that were said which start as the value does, and go on otherwise: John Smith for John Brown."""
    words = value.partition(",")[0].split()
    if not all(word[0].isupper() or word in FILLERS for word in words):
        return
    for first, second in pairwise(words):
        if not (first[0].isupper() and second.isalpha()) or fold(second) in FILLERS or support.has_word(fold(second)):
            continue
        for match in re.finditer(rf"{re.escape(first)} ({WORD.pattern})", support.original):
            said = match[1]
            is_abbreviated = said[0] == second[0] and min(len(said), len(second)) <= _MAX_ABBREVIATION_LENGTH
            if said.istitle() and said not in words and fold(said) not in FILLERS and not is_abbreviated:
                yield match[0]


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
