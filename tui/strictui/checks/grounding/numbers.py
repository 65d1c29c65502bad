"""Every number that a text can be read to state, in English and Chinese, without floats."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from decimal import Context, Decimal, DecimalException

EXACT = Context(prec=2100)
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for words in (_SMALL, _ORDINALS) for n, word in enumerate(words.split())}
_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())} | {"thirtieth": 30}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SUFFIXES = _SCALES | {
    "k": 10**3,
    "m": 10**6,
    "b": 10**9,
    "bn": 10**9,
    "百": 100,
    "千": 10**3,
    "万": 10**4,
    "亿": 10**8,
}
_IDIOMS = {"once": "1", "single": "1", "twice": "2", "double": "2", "pair": "2", "couple": "2", "both": "2"}
_IDIOMS |= {"triple": "3", "half": "0.5", "quarter": "0.25", "decade": "10", "century": "100", "半": "0.5"}
_HAN_DIGITS = {
    mark: n for n, marks in enumerate(["零〇", "一壹", "二两俩贰", "三叁", "四肆", *"五六七八九"]) for mark in marks
}
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}

_ANY_WORD = "|".join(sorted([*_WORDS, *_SCALES], key=len, reverse=True))
_SPELLED = rf"\b(?:{_ANY_WORD})(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and | point )(?:{_ANY_WORD}))*\b"
HAN_NUMBER = f"[{''.join(_HAN_DIGITS)}十][{''.join(_HAN_DIGITS)}十百千万亿]*"
_HAN = rf"(?<![统唯万]){HAN_NUMBER}(?:点[{''.join(_HAN_DIGITS)}]+)?(?![些下起般直定样共])"
_DIGITS = r"(?:\d{1,3}(?:[ _']\d{3})+(?![\d,])|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)(?:e[-+]?\d{1,3}(?!\w))?"
_NUMBER = re.compile(
    rf"(?P<digits>{_DIGITS})(?P<scale>\s?(?:{'|'.join(_SUFFIXES)})(?![a-z]))?"
    rf"|(?P<spelled>{_SPELLED})|(?P<han>{_HAN})|(?P<idiom>\b(?:{'|'.join(_IDIOMS)})\b|半)"
)
# The same amount in a neighbouring unit is a fair reading.
_UNITS = (
    (r"%|percent|per cent", ["0.01"]),
    (r"(?:sec(?:ond)?s?|s)\b|秒", ["1000"]),
    (r"min(?:ute)?s?\b|分钟", ["60", "60000"]),
    (r"(?:hours?|hrs?|h)\b|个?小时", ["60", "3600", "3600000"]),
    (r"days?\b|天", ["24", "86400"]),
    (r"weeks?\b|周|个?星期", ["7"]),
    (r"months?\b|个月", ["30"]),
    (r"years?\b|年", ["12", "365"]),
    (r"(?:k[mg]|kilo\w+|lit(?:er|re)s?)\b|公里|公斤|千克", ["1000"]),
    (r"(?:cm|centimet\w+)\b|厘米", ["0.01", "10"]),
    (r"(?:mm|ml|g|grams?|milli\w+)\b", ["0.001"]),
    (r"(?:m|met(?:er|re)s?)\b|米", ["100"]),
    (r"(?:feet|foot|ft)\b", ["12"]),
    (r"[kmgt]i?b\b", ["1000", "1024"]),
)
_UNIT_AFTER = [(re.compile(rf"[ -]?(?:an? )?(?:{pattern})"), factors) for pattern, factors in _UNITS]
_POWER = re.compile(r"\s*[x×*]\s*10\s*(?:\^|\*\*)\s*\(?([-+]?\d{1,3})")
_FRACTION = re.compile(r"\s?/\s?([1-9]\d{0,5})\b")
_ONE_OF = re.compile(r"\b(?:an?|last|past|next|per) (?=(?:second|minute|hour|day|week|month|year)\b)")


def fold(text: str) -> str:
    """Without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    text = text.replace("，", "， ").replace("−", "-")  # the Chinese comma never groups digits
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return unicodedata.normalize("NFC", bare).casefold()


def exact(value: object) -> Decimal:
    return Decimal(str(value))


def stated(text: str) -> Iterator[tuple[int, int, list[Decimal]]]:
    """Each number in folded `text`: its start, its end and its readings, the likeliest first."""
    for match in _NUMBER.finditer(text):
        with suppress(DecimalException):
            if match["digits"]:
                readings = _digit_readings(match["digits"])
                if text[max(0, match.start() - 1) : match.start()] in ("[", "("):  # [200,300] is also a list
                    readings += [Decimal(n) for n in match["digits"].split(",") if re.fullmatch(r"\d+\.?\d*", n)]
                if scale := (match["scale"] or "").strip():
                    scaled = [EXACT.multiply(number, _SUFFIXES[scale]) for number in readings]
                    readings = scaled + (readings if scale.isascii() else [])  # 5 m, or a field in millions
            elif match["spelled"]:
                readings = _spelled(match["spelled"])
            else:
                readings = [han_number(match["han"]) if match["han"] else Decimal(_IDIOMS[match["idiom"]])]
            yield match.start(), match.end("digits") if match["digits"] else match.end(), readings


def numbers_in(text: str) -> set[Decimal]:
    """Magnitudes only, since a sign is often a word: "below", "west", "a loss of"."""
    found: set[Decimal] = set()
    ones = [(match.start(), match.end(), [Decimal(1)]) for match in _ONE_OF.finditer(text)]
    for start, end, readings in [*stated(text), *ones]:
        factors = [Decimal(f) for unit, each in _UNIT_AFTER if unit.match(text, end) for f in each]
        if text[max(0, start - 3) : start] == "百分之":
            factors.append(Decimal("0.01"))
        if power := _POWER.match(text, end):
            factors.append(Decimal(10) ** int(power[1]))
        if fraction := _FRACTION.match(text, end):
            factors.append(1 / Decimal(fraction[1]))
        if re.match(r" ?(?:\w+ )?and a half|个半", text[end : end + 30]):
            readings = [*readings, readings[0] + Decimal("0.5")]
        found.update(readings, (EXACT.multiply(number, factor) for number in readings for factor in factors))
    return found


def _digit_readings(digits: str) -> list[Decimal]:
    if re.search("[ _']", digits):
        return [Decimal(re.sub("[ _']", "", digits)), *map(Decimal, digits.split() if " " in digits else [])]
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{2})*(,\d{3})+(\.\d+)?", digits):  # 1,234.5 and 1,23,456
        return [Decimal(digits.replace(",", ""))]
    readings = []
    if "," in digits or digits.count(".") < 2:  # one number, or a list without spaces
        readings = [Decimal(piece) for part in digits.split(",") for piece in _parts(part)]
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?|\d+,\d{1,2}", digits):  # 1.234,5 and 3,5
        european = Decimal(digits.replace(".", "").replace(",", "."))
        return [european] if "." in digits and "," in digits else [*readings, european]
    return readings or [Decimal(piece) for piece in digits.split(".")]  # a version or an address


def _parts(number: str) -> list[str]:
    return number.split(".") if number.count(".") > 1 else [number]


def _spelled(phrase: str) -> list[Decimal]:
    whole, _, fraction = phrase.partition(" point ")
    numbers, total, group = [], 0, None
    for word in re.split("[ -]", whole.replace(" and ", " ")):
        if word in _SCALES:
            group = (group or 1) * _SCALES[word]
            total, group = (total + group, None) if _SCALES[word] >= 1000 else (total, group)
        elif group is None or (group >= 20 and group % (10 if _WORDS[word] < 10 else 100) == 0):
            group = (group or 0) + _WORDS[word]
        else:  # "two four" is two numbers
            numbers.append(total + group)
            total, group = 0, _WORDS[word]
    decimals = "".join(str(_WORDS.get(word, "")) for word in re.split("[ -]", fraction))
    return [*map(Decimal, numbers), Decimal(f"{total + (group or 0)}.{decimals}".rstrip("."))]


def han_number(text: str) -> Decimal:
    whole, _, fraction = text.partition("点")
    if all(mark in _HAN_DIGITS for mark in whole):  # digit by digit, as in a year
        value = int("".join(str(_HAN_DIGITS[mark]) for mark in whole[:100]))
    else:
        value = section = digit = 0
        for mark in whole[:100]:
            if mark in _HAN_DIGITS:
                digit = _HAN_DIGITS[mark]
            elif mark in _HAN_UNITS:
                section, digit = section + (digit or 1) * _HAN_UNITS[mark], 0
            else:
                value = (value + section + digit) * 10**8 if mark == "亿" else value + (section + digit) * 10**4
                section = digit = 0
        # 两万五 is 25,000: a last digit takes the unit below the one before it.
        value += section + digit * (_SUFFIXES.get(whole[-2:-1], 10) // 10)
    return Decimal(f"{value}.{''.join(str(_HAN_DIGITS[mark]) for mark in fraction)}".rstrip("."))
