"""What a text supports: its numbers, dates, ids and names, and the words that are like its own."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from itertools import islice

from strictui.checks.grounding.dates import Date, Time, dates_in, hour_of_day, months_in, times_in
from strictui.util.numbers import StatedNumber, fold, numbers_in, stated

HAN = re.compile(r"[\u3400-\u9fff]")  # a Chinese character
WORD = re.compile(r"[^\W\d_\u3400-\u9fff]+")  # letters of any script but Chinese
_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PM_HOUR = re.compile(r"\b(\d\d?) ?pm\b")
_JOINED = re.compile(r"[a-z\d]+(?:[._/:@-]+[a-z\d]+)*")
_AFTER_MINUS = re.compile(  # not the dash of "3-5", of "ord-17" or of an option
    r"(?:-(?<![a-z\d)\]-]-)(?=[$€£¥]?\.?\d)|minus |negative |负)[$€£¥]?(?P<number>[\w.,]{1,40})"
)
_DIGIT_GROUPS = re.compile(r"\d+(?:[ ().-]{1,2}\d+)*")  # as a telephone number is written

# Words that a name may gain or lose, and that its initials skip. The "s" is that of "Macy's".
FILLERS = frozenset(["the", "of", "and", "a", "an", "in", "at", "for", "to", "on", "de", "inc", "s"])
_HAN_REGION_ENDINGS = "市省县区"  # city, province, county, district
_CURRENCIES = {
    "usd": r"\$|dollar|美元|美金",
    "eur": r"€|euro|欧元",
    "gbp": r"£|pound|sterling|英镑",
    "jpy": r"¥|\byen\b|日元",
    "cny": r"¥|yuan|rmb|renminbi|人民币|\d元|块",
    "cad": r"canad",
    "aud": r"australia",
    "inr": r"₹|rupee",
    "chf": r"francs?\b",
}

_MIN_ABBREVIATION_LENGTH = 3
_MIN_STEM_LENGTH = 4
_MAX_ENDING_LENGTH = 3
# English endings that make another form of a word. A single letter counts only where it is added to the whole word.
_ADDED_LETTERS = ("s", "d", "n", "r", "y")
_ENDINGS = ("es", "ed", "ing", "ly", "er", "al", "ic", "an", "ese", "ish", "ion", "ive", "ity", "ous")


def words_of(text: str) -> list[str]:
    """The folded words of a text, with camelCase and snake_case names taken apart."""
    return WORD.findall(fold(_CAMEL_CASE_JOINT.sub(" ", text)))


def identifiers_of(folded: str) -> list[str]:
    """The file names, paths, hosts and ids of a text, which no inflection changes. A path also gives its parts."""
    found = []
    for joined in _JOINED.findall(folded):
        if not (joined.isalpha() or joined.isdigit()):
            parts = re.split("[/:@]+", joined)
            found += [joined, *(part for part in parts if not (part.isalpha() or part.isdigit()))]
    return list(dict.fromkeys(found))


class WordIndex:
    """Some words, filed so that those like a given word are found without reading them all."""

    def __init__(self, words: Iterable[str]) -> None:
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._by_end: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in sorted(set(words)):
            self._by_start[word[:2]].append(word)
            self._by_end[word[-1], len(word)].append(word)

    def starting_like(self, word: str) -> list[str]:
        return self._by_start.get(word[:2], [])

    def slips_of(self, word: str) -> list[str]:
        """The words that are one slip from `word`. A slip in the first two characters leaves the last as it was."""
        candidates = list(self.starting_like(word))
        for length in range(len(word) - 1, len(word) + 2):
            candidates += self._by_end.get((word[-1], length), [])
        return [each for each in dict.fromkeys(candidates) if abs(len(each) - len(word)) <= 1 and is_slip(word, each)]


class Support:
    """A text that values are checked against, such as a conversation or a quotation.

    Each reading of the text is made when first needed, since a conversation may be long.
    """

    def __init__(self, text: str) -> None:
        self.original = text
        self.text = fold(text)

    @cached_property
    def numbers(self) -> set[Decimal]:
        """The magnitudes that the text states. "March" also states 3, and "3pm" 15."""
        months = months_in(self.text, self.original)
        hours = {hour_of_day(int(hour), pm=True) for hour in _PM_HOUR.findall(self.text)}
        return numbers_in(self.text, self._stated) | {Decimal(number) for number in months | hours}

    @cached_property
    def numerals(self) -> dict[Decimal, list[int]]:
        """The numbers as they are written, in no other unit, each with the places at which it starts."""
        starts: dict[Decimal, list[int]] = {}
        for number in self._stated:
            for reading in number.readings:
                starts.setdefault(reading, []).append(number.start)
        return starts

    @cached_property
    def numeral_vocabulary(self) -> WordIndex:
        return WordIndex(map(str, self.numerals))

    @cached_property
    def negatives(self) -> dict[Decimal, list[int]]:
        """The magnitudes that are written after a minus, each with the places at which it starts."""
        starts: dict[Decimal, list[int]] = {}
        for match in _AFTER_MINUS.finditer(self.text):
            for number in islice(stated(match["number"]), 1):
                starts.setdefault(number.readings[0], []).append(match.start("number") + number.start)
        return starts

    @cached_property
    def _stated(self) -> list[StatedNumber]:
        return list(stated(self.text))

    @cached_property
    def digit_groups(self) -> set[str]:
        """The digits of each number that is written in groups, such as 202-555-0178."""
        return {re.sub(r"\D", "", groups) for groups in _DIGIT_GROUPS.findall(self.text)}

    @cached_property
    def dates(self) -> set[Date]:
        return dates_in(self.text)

    @cached_property
    def times(self) -> set[Time]:
        return times_in(self.text)

    @cached_property
    def words(self) -> set[str]:
        """The folded words of the text. A camelCase name is there both whole and in parts."""
        return set(WORD.findall(self.text)) | set(words_of(self.original))

    @cached_property
    def vocabulary(self) -> WordIndex:
        return WordIndex(self.words)

    @cached_property
    def identifiers(self) -> set[str]:
        return set(identifiers_of(self.text))

    @cached_property
    def identifier_vocabulary(self) -> WordIndex:
        return WordIndex(self.identifiers)

    @cached_property
    def _initials(self) -> str:
        """The initials of the capitalised words, with a space for each word that parts two names."""
        initials = []
        for word in WORD.findall(self.original):
            if word[0].isupper():
                initials.append(word[0])
            elif word not in FILLERS:
                initials.append(" ")
        return "".join(initials).lower()

    def has_literal(self, value: str) -> bool:
        """Whether `value` stands whole in the text: 15 is not in 150, in 1.15 or in 15,000."""
        value = fold(value).strip()
        if not value or value not in self.text:  # spares most values the search below
            return False
        whole = _boundary_before(value[0]) + re.escape(value) + _boundary_after(value[-1])
        return bool(re.search(whole, self.text))

    def as_written(self, folded: str) -> str:
        """A part of the folded text, with the capitals that it has in the original."""
        match = re.search(re.escape(folded), self.original, re.IGNORECASE)
        return match[0] if match else folded

    def has_number(self, number: Decimal) -> bool:
        """Whether the text states the number, with either sign."""
        magnitude = number.copy_abs()
        return self.has_literal(str(magnitude)) or magnitude in self.numbers

    def has_word(self, word: str) -> bool:
        """Whether the text has a folded word, also in another form: "prod" for "production", "usd" for "$"."""
        if word in self.words:
            return True
        if word in _CURRENCIES and re.search(_CURRENCIES[word], self.text):
            return True
        return any(_is_form_of(word, said) for said in self.vocabulary.starting_like(word))

    def has_name(self, name: str) -> bool:
        """Whether the text has a name, which may be shortened, spelled out or given its region: "Paris, France"."""
        without_region = name.partition(",")[0]
        if self.has_literal(name) or self.has_literal(without_region):
            return True
        if HAN.search(name):
            stem = "".join(HAN.findall(name)).rstrip(_HAN_REGION_ENDINGS)
            return bool(stem) and stem in self.text

        words = [word for word in words_of(without_region) if word not in FILLERS]
        if not words:  # there is nothing to doubt
            return True
        if len(words) > 1 and self._has_acronym_of(words):
            return True
        is_acronym = name.isupper() and len(words) == 1 and len(words[0]) > 1
        if is_acronym and self._has_initials(words[0]):
            return True
        return self._has_most_of(words)

    def _has_initials(self, acronym: str) -> bool:
        """Whether a name in the text has these initials. It may lack the last word, as "New York" does for NYC."""
        return acronym in self._initials or (len(acronym) > 2 and f"{acronym[:-1]} " in f"{self._initials} ")

    def _has_acronym_of(self, words: list[str]) -> bool:
        """Whether the text has the initials of `words` in capitals, with one more at most: "NYC" for "New York"."""
        initials = "".join(word[0] for word in words).upper()
        return initials in self.original and bool(re.search(rf"\b{re.escape(initials)}[A-Z]?\b", self.original))

    def _has_most_of(self, words: list[str]) -> bool:
        """Whether the text has more than half of `words`. At exactly half, the first word decides."""
        known = sum(self.has_word(word) for word in words)
        unknown = len(words) - known
        if known == unknown:
            return self.has_word(words[0])
        return known > unknown


def _boundary_before(first: str) -> str:
    """A pattern that keeps a value that starts with `first` from matching the end of a longer number or word."""
    if first.isdigit():
        return r"(?<!\d)(?<!\d[.,])"
    if first.isascii():
        return r"(?<![a-z])"
    return ""  # Chinese has no word boundaries


def _boundary_after(last: str) -> str:
    """A pattern that keeps a value that ends with `last` from matching the start of a longer number or word."""
    if last.isdigit():
        return r"(?![.,]?\d|[百千万亿])"
    if last.isascii():
        return r"(?![a-z])"
    return ""


def share_stem(word: str, said: str) -> bool:
    """Whether `said` starts with all of `word` but its ending, or is the start of `word`."""
    if len(word) < _MIN_ABBREVIATION_LENGTH:
        return False
    stem = word[: max(_MIN_STEM_LENGTH, len(word) - _MAX_ENDING_LENGTH)]
    return said.startswith(stem) or (len(said) >= _MIN_STEM_LENGTH and word.startswith(said))


def _is_form_of(word: str, said: str) -> bool:
    """Whether one word is the other with another ending, as "Italy" is to "Italian", or cut short, as "prod" is."""
    if not share_stem(word, said):
        return False
    shorter, longer = sorted((word, said), key=len)
    if longer.startswith(shorter):
        added = longer.removeprefix(shorter)
        return len(added) > 1 or added in _ADDED_LETTERS
    if word[-2:] == said[-2:] or is_slip(word, said):
        return False
    return word.endswith(_ENDINGS) or said.endswith(_ENDINGS)


def is_slip(one: str, other: str) -> bool:
    """Whether two texts differ by one character that was added, lost or changed, or by two that changed places."""
    start = 0
    while start < min(len(one), len(other)) and one[start] == other[start]:
        start += 1
    one = one[start:]
    other = other[start:]
    if one == other:
        return False
    is_swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_swapped or one[1:] in (other, other[1:]) or one == other[1:]
