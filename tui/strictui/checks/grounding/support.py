"""What a text supports: its numbers, dates, ids and names."""

import re
from decimal import Decimal
from functools import cached_property

from strictui.checks.grounding.dates import Date, Time, dates_in, hour_of_day, months_in, times_in
from strictui.checks.grounding.numbers import fold, numbers_in

HAN = re.compile(r"[\u3400-\u9fff]")  # a Chinese character
_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]+")  # letters of any script but Chinese
_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PM_HOUR = re.compile(r"\b(\d\d?) ?pm\b")
_MEANS_ZERO = re.compile(r"\b(no|none|rest|stationary|origin|free|off|dropped)\b")  # "at rest" is a speed of 0

# Words that a name may gain or lose, and that its initials skip. The "s" is that of "Macy's".
_FILLERS = frozenset(["the", "of", "and", "a", "an", "in", "at", "for", "to", "on", "de", "inc", "s"])
# The last initial that a name may lack: the C of NYC for "New York", and the A of USA for "United States".
_OPTIONAL_INITIALS = "ac"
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

# Two words are forms of one word if they share a stem.
_MIN_ABBREVIATION_LENGTH = 3
_MIN_STEM_LENGTH = 4
_MAX_ENDING_LENGTH = 3


def words_of(text: str) -> list[str]:
    """The folded words of a text, with camelCase and snake_case names taken apart."""
    return _WORD.findall(fold(_CAMEL_CASE_JOINT.sub(" ", text)))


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
        months = months_in(self.text)
        hours = {hour_of_day(int(hour), pm=True) for hour in _PM_HOUR.findall(self.text)}
        return numbers_in(self.text) | {Decimal(number) for number in months | hours}

    @cached_property
    def dates(self) -> set[Date]:
        return dates_in(self.text)

    @cached_property
    def times(self) -> set[Time]:
        return times_in(self.text)

    @cached_property
    def words(self) -> set[str]:
        """The folded words of the text. A camelCase name is there both whole and in parts."""
        return set(_WORD.findall(self.text)) | set(words_of(self.original))

    @cached_property
    def _initials(self) -> str:
        """The initials of the capitalised words, with a space for each word that parts two names."""
        initials = []
        for word in _WORD.findall(self.original):
            if word[0].isupper():
                initials.append(word[0])
            elif word not in _FILLERS:
                initials.append(" ")
        return "".join(initials).lower()

    def has_literal(self, value: str) -> bool:
        """Whether `value` stands whole in the text: 15 is not in 150, in 1.15 or in 15,000."""
        value = fold(value).strip()
        if not value or value not in self.text:  # spares most values the search below
            return False
        whole = _boundary_before(value[0]) + re.escape(value) + _boundary_after(value[-1])
        return bool(re.search(whole, self.text))

    def has_number(self, number: Decimal) -> bool:
        """Whether the text states the number, with either sign."""
        magnitude = number.copy_abs()
        if magnitude == 0 and _MEANS_ZERO.search(self.text):
            return True
        return self.has_literal(str(magnitude)) or magnitude in self.numbers

    def has_word(self, word: str) -> bool:
        """Whether the text has a folded word, also in another form: "prod" for "production", "usd" for "$"."""
        if word in self.words:
            return True
        if word in _CURRENCIES and re.search(_CURRENCIES[word], self.text):
            return True
        return len(word) >= _MIN_ABBREVIATION_LENGTH and self._has_other_form(word)

    def _has_other_form(self, word: str) -> bool:
        """Whether a word of the text starts with this word's stem, or is the start of this word."""
        stem = word[: max(_MIN_STEM_LENGTH, len(word) - _MAX_ENDING_LENGTH)]
        for known in self.words:
            if known.startswith(stem):  # "Italian" for "Italy"
                return True
            if len(known) >= _MIN_STEM_LENGTH and word.startswith(known):  # "prod" for "production"
                return True
        return False

    def has_name(self, name: str) -> bool:
        """Whether the text has a name, which may be shortened, spelled out or given its region: "Paris, France"."""
        without_region = name.partition(",")[0]
        if self.has_literal(name) or self.has_literal(without_region):
            return True
        if HAN.search(name):
            stem = "".join(HAN.findall(name)).rstrip(_HAN_REGION_ENDINGS)
            return bool(stem) and stem in self.text

        words = [word for word in words_of(without_region) if word not in _FILLERS]
        if not words:  # there is nothing to doubt
            return True
        if len(words) > 1 and self._has_acronym_of(words):
            return True
        is_acronym = name.isupper() and len(words) == 1 and len(words[0]) > 1
        if is_acronym:
            initials = words[0].rstrip(_OPTIONAL_INITIALS)
            if initials in self._initials:
                return len(initials) > 1
        return self._has_most_of(words)

    def _has_acronym_of(self, words: list[str]) -> bool:
        """Whether the text has the initials of `words` as one word in capitals: "NYC" for "New York"."""
        initials = "".join(word[0] for word in words)
        acronyms = [initials] + [initials + last for last in _OPTIONAL_INITIALS]
        return any(acronym in self.words and acronym.upper() in self.original for acronym in acronyms)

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
