"""Signs that a value is a mistake: it nearly matches something that was said, or it is a placeholder."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from strictui.checks.grounding.spelling import share_stem
from strictui.checks.grounding.support import FILLERS, WORD, Support, identifiers_of
from strictui.util.numbers import EXACT, fold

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


def lost_sign(number: Decimal, support: Support) -> str | None:
    """The negative number that was said, if `number` is positive and is written nowhere without a minus."""
    if number in support.negatives and number and support.negatives[number] == support.numerals.get(number):
        return f"-{number}"
    return None


def near_number(number: Decimal, support: Support, beside: Support) -> str | None:
    """A number that was said, that is ten times more or less or one digit away, and that `beside` does not use."""
    magnitude = number.copy_abs()
    tenfold = [EXACT.multiply(magnitude, 10), EXACT.divide(magnitude, 10)]
    candidates = [f"{each.normalize(EXACT):f}" for each in tenfold if each and each in support.numerals]
    candidates += [
        each for each in support.numeral_vocabulary.slips_of(str(magnitude)) if len(each) >= _MIN_SLIP_DIGITS
    ]
    return next((said for said in candidates if not beside.has_number(Decimal(said))), None)


def near_text(value: str, support: Support, beside: Support) -> str | None:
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
