"""Every number that a text can be read to state, in English and Chinese, without floats."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Context, Decimal, DecimalException
from typing import NamedTuple

EXACT = Context(prec=2100)

# English number words.
_ZERO_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: n for n, word in enumerate(_ZERO_TO_NINETEEN.split())},
    **{word: n for n, word in enumerate(_ORDINALS.split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), start=2)},
    "thirtieth": 30,
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_IDIOMS = {
    "once": "1",
    "single": "1",
    "twice": "2",
    "double": "2",
    "pair": "2",
    "couple": "2",
    "both": "2",
    "triple": "3",
    "half": "0.5",
    "quarter": "0.25",
    "decade": "10",
    "century": "100",
    "半": "0.5",
}

# Chinese numerals, with their colloquial and financial forms.
_HAN_ZERO_TO_NINE = ("零〇", "一壹", "二两俩贰", "三叁", "四肆", "五", "六", "七", "八", "九")
_HAN_DIGITS = {mark: n for n, marks in enumerate(_HAN_ZERO_TO_NINE) for mark in marks}
_HAN_PLACES = {"十": 10, "百": 100, "千": 1000}
_HAN_SCALES = {"百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}
_MAX_HAN_LENGTH = 100  # Python refuses to convert an integer of thousands of digits

# What may follow digits and multiply them: "3 million", "2.5k", "1.5万".
_SUFFIXES = _SCALES | _HAN_SCALES | {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}

_DIGITS = (
    r"(?:\d{1,3}(?:[ _']\d{3})+(?![\d,])"  # 12 500, 12_500, 12'500
    r"|\d+(?:[.,]\d+)*"  # 12, 1,234.5, 1.2.3
    r"|(?<![\w.])\.\d+)"  # .5
    r"(?:e[-+]?\d{1,3}(?!\w))?"  # the exponent of 1e-5
)
_NOT_KILO = r"(?!千[克米瓦卡焦帕赫])"  # the 千 of 千克 (kilogram) belongs to the unit
_SUFFIX = rf"\s?{_NOT_KILO}(?:{'|'.join(_SUFFIXES)})(?![a-z])"  # the k of 5k, but not of 5kg
_NUMBER_WORD = "|".join([*_WORDS, *_SCALES])
_WORD_JOINER = r"[ -]|(?:(?<=hundred)|(?<=thousand)) and | point "
_SPELLED = rf"\b(?:{_NUMBER_WORD})(?:(?:{_WORD_JOINER})(?:{_NUMBER_WORD}))*\b"  # two hundred and fifty-one
_HAN_DIGIT = "".join(_HAN_DIGITS)
HAN_NUMBER = rf"[{_HAN_DIGIT}十](?:{_NOT_KILO}[{_HAN_DIGIT}十百千万亿])*"  # 三百二十五
_HAN_DECIMAL = (
    r"(?<![统唯万])"  # 统一 (unify), 唯一 (only) and 万一 (in case) count nothing
    rf"{HAN_NUMBER}(?:点[{_HAN_DIGIT}]+)?"  # 三点五
    r"(?![些下起般直定样共])"  # nor do 一些 (some), 一起 (together) and their like
)
_IDIOM = rf"\b(?:{'|'.join(_IDIOMS)})\b|半"  # Chinese has no word boundaries
_NUMBER = re.compile(
    rf"(?P<digits>{_DIGITS})(?P<suffix>{_SUFFIX})?"
    rf"|(?P<spelled>{_SPELLED})"
    rf"|(?P<han>{_HAN_DECIMAL})"
    rf"|(?P<idiom>{_IDIOM})"
)

# Ways to group digits and to mark decimals.
_GROUP_MARK = re.compile(r"[ _']")
_COMMA_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{2})*(,\d{3})+(\.\d+)?")  # 1,234.5 and the Indian 1,23,456
_EUROPEAN = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?|\d+,\d{1,2}")  # 1.234,5 and 3,5
_PLAIN = re.compile(r"\d+\.?\d*")  # 200 and 2.5

# The same amount in a neighbouring unit is a fair reading: "2 hours" supports 120, 7200 and 7200000.
_UNIT_FACTORS = {
    r"%|percent|per cent": ["0.01"],
    r"(?:sec(?:ond)?s?|s)\b|秒": ["1000"],
    r"min(?:ute)?s?\b|分钟": ["60", "60000"],
    r"(?:hours?|hrs?|h)\b|个?小时": ["60", "3600", "3600000"],
    r"days?\b|天": ["24", "86400"],
    r"weeks?\b|周|个?星期": ["7"],
    r"months?\b|个月": ["30"],
    r"years?\b|年": ["12", "365"],
    r"(?:k[mg]|kilo\w+|lit(?:er|re)s?)\b|公里|公斤|千克|千米": ["1000"],
    r"(?:cm|centimet\w+)\b|厘米": ["0.01", "10"],
    r"(?:mm|ml|g|grams?|milli\w+)\b": ["0.001"],
    r"(?:m|met(?:er|re)s?)\b|米": ["100"],
    r"(?:feet|foot|ft)\b": ["12"],
    r"[kmgt]i?b\b": ["1000", "1024"],
}
_BEFORE_UNIT = r"[ -]?(?:an? )?"  # "2 hours", "a 2-hour slot", "half an hour"
_UNITS = {re.compile(rf"{_BEFORE_UNIT}(?:{unit})"): factors for unit, factors in _UNIT_FACTORS.items()}

# What else changes a number, from beside it.
_POWER_OF_TEN = re.compile(r"\s*[x×*]\s*10\s*(?:\^|\*\*)\s*\(?(?P<exponent>[-+]?\d{1,3})")  # 3 x 10^8
_DENOMINATOR = re.compile(r"\s?/\s?(?P<denominator>[1-9]\d{0,5})\b")  # 3/4
_AND_A_HALF = re.compile(r" ?(?:\w+ )?and a half|个半")  # "two hours and a half", 两个半小时
_AND_A_HALF_REACH = 30  # characters after the number

_IMPLIED_ONE = re.compile(  # "an hour", "last week"
    r"\b(?:an?|last|past|next|per) (?=(?:second|minute|hour|day|week|month|year)\b)"
)


class StatedNumber(NamedTuple):
    """A number's place in a text, and the values that it can be read as, the likeliest first."""

    start: int
    end: int
    readings: list[Decimal]


def fold(text: str) -> str:
    """The text without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    text = text.replace("，", "， ")  # the Chinese comma never groups digits
    text = text.replace("−", "-")
    unaccented = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return unicodedata.normalize("NFC", unaccented).casefold()


def exact(value: object) -> Decimal:
    """The number as it is written, so that the float 0.1 is one tenth."""
    return Decimal(str(value))


def stated(text: str) -> Iterator[StatedNumber]:
    """Each number in a folded text, in order."""
    for match in _NUMBER.finditer(text):
        try:
            readings = _readings(match)
        except DecimalException:
            continue
        # A suffix is left outside the number, since the m of "5 m" may be a unit.
        end = match.end("digits") if match["digits"] else match.end()
        yield StatedNumber(match.start(), end, readings)


def numbers_in(text: str, written: list[StatedNumber]) -> set[Decimal]:
    """Every reading of the numbers that are `written` in a folded text or implied, also in neighbouring units.

    These are magnitudes only, since a sign is often a word: "below", "west", "a loss of".
    """
    implied = [StatedNumber(match.start(), match.end(), [Decimal(1)]) for match in _IMPLIED_ONE.finditer(text)]
    found: set[Decimal] = set()
    for number in [*written, *implied]:
        readings = number.readings
        if _AND_A_HALF.match(text, number.end, number.end + _AND_A_HALF_REACH):
            readings = [*readings, readings[0] + Decimal("0.5")]
        found.update(readings)
        for factor in _factors(number, text):
            found.update(EXACT.multiply(reading, factor) for reading in readings)
    return found


def _factors(number: StatedNumber, text: str) -> Iterator[Decimal]:
    """What the words beside a number may multiply it by."""
    for unit, factors in _UNITS.items():
        if unit.match(text, number.end):
            yield from map(Decimal, factors)
    if text.endswith("百分之", 0, number.start):  # the Chinese "percent" comes first
        yield Decimal("0.01")
    if power := _POWER_OF_TEN.match(text, number.end):
        yield Decimal(10) ** int(power["exponent"])
    if fraction := _DENOMINATOR.match(text, number.end):
        yield 1 / Decimal(fraction["denominator"])


def _readings(match: re.Match[str]) -> list[Decimal]:
    """The values that a match of `_NUMBER` can be read as, the likeliest first."""
    if match["spelled"]:
        return _spelled_readings(match["spelled"])
    if match["han"]:
        return [han_number(match["han"])]
    if match["idiom"]:
        return [Decimal(_IDIOMS[match["idiom"]])]

    readings = _digit_readings(match["digits"])
    if match.string.endswith(("[", "("), 0, match.start()):  # [200,300] is also a list
        readings += [Decimal(item) for item in match["digits"].split(",") if _PLAIN.fullmatch(item)]
    if not match["suffix"]:
        return readings
    suffix = match["suffix"].strip()
    scaled = [EXACT.multiply(reading, _SUFFIXES[suffix]) for reading in readings]
    if suffix in _HAN_SCALES:
        return scaled
    return scaled + readings  # "5 m" may be metres, and a field may count in millions


def _digit_readings(digits: str) -> list[Decimal]:
    """The values of a run of digits and separators, which may be one number or several."""
    if _GROUP_MARK.search(digits):
        readings = [Decimal(_GROUP_MARK.sub("", digits))]
        if " " in digits:  # "12 500" may be two numbers
            readings += map(Decimal, digits.split())
        return readings
    if _COMMA_GROUPED.fullmatch(digits):
        return [Decimal(digits.replace(",", ""))]
    if not _EUROPEAN.fullmatch(digits):
        return _listed_numbers(digits)

    european = Decimal(digits.replace(".", "").replace(",", "."))
    separators = digits.count(".") + digits.count(",")
    if separators > 1:
        return [european]
    return [*_listed_numbers(digits), european]  # "3,5" may be a list, and "1.234" a fraction


def _listed_numbers(digits: str) -> list[Decimal]:
    """The numbers of a list without spaces, such as "1,2.5". A version or an address gives each of its parts."""
    numbers: list[Decimal] = []
    for item in digits.split(","):
        if item.count(".") > 1:
            numbers += map(Decimal, item.split("."))
        else:
            numbers.append(Decimal(item))
    return numbers


def _spelled_readings(phrase: str) -> list[Decimal]:
    """The numbers in a run of English number words: "twenty four" is one, and "two four" is two."""
    whole, _, fraction = phrase.partition(" point ")
    numbers: list[Decimal] = []
    total = 0  # the thousands, millions and so on that are complete
    group: int | None = None  # what has been read since
    for word in re.split("[ -]", whole.replace(" and ", " ")):
        if word in _SCALES:
            group = (group or 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total += group
                group = None
        elif group is None:
            group = _WORDS[word]
        elif _continues(group, _WORDS[word]):
            group += _WORDS[word]
        else:
            numbers.append(Decimal(total + group))
            total = 0
            group = _WORDS[word]
    decimals = [_WORDS[word] for word in re.split("[ -]", fraction) if word in _WORDS]
    return [*numbers, _with_decimals(total + (group or 0), decimals)]


def _continues(group: int, following: int) -> bool:
    """Whether a number fills the zeros of the one before it, as in "twenty four" and "two hundred twelve"."""
    place = 10 if following < 10 else 100
    return group >= 20 and group % place == 0


def han_number(text: str) -> Decimal:
    """The value of a Chinese numeral, such as 三百二十五, 二〇二七 or 三点五."""
    whole, _, fraction = text.partition("点")
    if all(mark in _HAN_DIGITS for mark in whole):  # digit by digit, as in a year
        value = int("".join(str(_HAN_DIGITS[mark]) for mark in whole[:_MAX_HAN_LENGTH]))
    else:
        value = _han_integer(whole)
    return _with_decimals(value, [_HAN_DIGITS[mark] for mark in fraction])


def _han_integer(numeral: str) -> int:
    """The value of a Chinese numeral that names its places, such as 三百二十五."""
    total = 0  # the 万 and 亿 that are complete
    group = 0  # the places that have been read since
    digit = 0  # the digit that waits for its place
    for mark in numeral[:_MAX_HAN_LENGTH]:
        if mark in _HAN_DIGITS:
            digit = _HAN_DIGITS[mark]
        elif mark in _HAN_PLACES:
            group += (digit or 1) * _HAN_PLACES[mark]
            digit = 0
        elif mark == "万":
            total += (group + digit) * _HAN_SCALES[mark]
            group = digit = 0
        else:  # 亿 multiplies the 万 before it too
            total = (total + group + digit) * _HAN_SCALES[mark]
            group = digit = 0
    # 两万五 is 25,000: a last digit takes the place below the one before it.
    place_before = _HAN_SCALES.get(numeral[-2:-1], 10)
    return total + group + digit * (place_before // 10)


def _with_decimals(whole: int, decimals: list[int]) -> Decimal:
    """The number that has `decimals` after its point. A point with nothing after it changes nothing."""
    return Decimal(f"{whole}.{''.join(map(str, decimals))}")
