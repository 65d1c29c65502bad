"""What a text supports: its numbers, dates, ids and names."""

import re
from decimal import Decimal
from functools import cached_property

from strictui.checks.grounding import dates, numbers

HAN = re.compile("[\u3400-\u9fff]")
_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]+")
_FILLERS = frozenset(["the", "of", "and", "a", "an", "in", "at", "for", "to", "on", "de", "inc", "s"])
_CURRENCIES = {
    "usd": r"\$|dollar|美元|美金",
    "eur": r"€|euro|欧元",
    "gbp": r"£|pound|sterling|英镑",
    "jpy": r"¥|\byen\b|日元",
    "cny": r"¥|yuan|rmb|renminbi|人民币|\d元|块",
    "cad": r"canad",
    "aud": r"australia",
    "inr": r"₹|rupee",
    "chf": r"franc\b|francs\b",
}


def words_of(text: str) -> list[str]:
    """Of camelCase and snake_case names too."""
    return _WORD.findall(numbers.fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))


class Support:
    """Each reading of the text is made when first needed, since a conversation may be long."""

    def __init__(self, text: str) -> None:
        self.original = text
        self.text = numbers.fold(text)

    @cached_property
    def numbers(self) -> set[Decimal]:
        named = dates.months_in(self.text) | {int(hour) % 12 + 12 for hour in re.findall(r"\b(\d\d?) ?pm\b", self.text)}
        return numbers.numbers_in(self.text) | set(map(Decimal, named))

    @cached_property
    def dates(self) -> set[dates.Date]:
        return dates.dates_in(self.text)

    @cached_property
    def times(self) -> set[tuple[int, int]]:
        return dates.times_in(self.text)

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(self.text)) | set(words_of(self.original))

    @cached_property
    def _initials(self) -> str:
        words = _WORD.findall(self.original)
        return "".join(w[0] if w[0].isupper() else "" if w in _FILLERS else " " for w in words).lower()

    def has_literal(self, value: str) -> bool:
        """Whether `value` stands whole in the text: 15 is not in 150, in 1.15 or in 15,000."""
        value = numbers.fold(value).strip()
        if not value or value not in self.text:
            return False
        before = r"(?<!\d)(?<!\d[.,])" if value[0].isdigit() else r"(?<![a-z])" * value[0].isascii()
        after = r"(?![.,]?\d|[百千万亿])" if value[-1].isdigit() else r"(?![a-z])" * value[-1].isascii()
        return bool(re.search(before + re.escape(value) + after, self.text))

    def has_number(self, number: Decimal) -> bool:
        size = number.copy_abs()
        if size == 0 and re.search(r"\b(no|none|rest|stationary|origin|free|off|dropped)\b", self.text):
            return True
        return self.has_literal(str(size)) or size in self.numbers

    def has_word(self, word: str) -> bool:
        """Also in another form: "prod" for "production", "Italy" for "Italian"."""
        if word in self.words or re.search(_CURRENCIES.get(word, "$^x"), self.text):
            return True
        stem = word[: max(4, len(word) - 3)]
        return len(word) >= 3 and any(
            known.startswith(stem) or (len(known) >= 4 and word.startswith(known)) for known in self.words
        )

    def has_name(self, name: str) -> bool:
        """A name may be shortened, spelled out, or given its region: "NYC", "Paris, France"."""
        if self.has_literal(name) or self.has_literal(name.partition(",")[0]):
            return True
        if HAN.search(name):
            stem = "".join(HAN.findall(name)).rstrip("市省县区")
            return bool(stem) and stem in self.text
        words = [word for word in words_of(name.partition(",")[0]) if word not in _FILLERS]
        initials = "".join(word[0] for word in words)
        if len(words) > 1 and any(
            len(w) > 1 and w.upper() in self.original for w in self.words & {initials, initials + "c", initials + "a"}
        ):
            return True
        if len(words) == 1 and name.isupper() and len(words[0]) > 1 and words[0].rstrip("ac") in self._initials:
            return len(words[0].rstrip("ac")) > 1
        known = sum(map(self.has_word, words))
        return known * 2 > len(words) or (known * 2 == len(words) and (not words or self.has_word(words[0])))
