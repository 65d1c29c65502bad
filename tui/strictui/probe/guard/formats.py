"""The string formats that the guard checks. jsonschema's own checks need packages that vLLM does not bring."""

import calendar
import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import idna
from jsonschema import FormatChecker

_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", re.ASCII)
_TIME = re.compile(
    r"([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:[Zz]|([-+])([01]\d|2[0-3]):([0-5]\d))", re.ASCII
)
_MINUTES_IN_A_DAY = 24 * 60
_CLOCK_PART = r"T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)"
_CALENDAR_PART = r"(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)"
_DURATION = rf"P(?:\d+W|{_CALENDAR_PART}(?:{_CLOCK_PART})?|{_CLOCK_PART})"
_LABEL = r"[A-Za-z0-9](?:[-A-Za-z0-9]{0,61}[A-Za-z0-9])?"
_HOSTNAME = rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[-\w!#$%&'*+/=?^`{|}~]+"
_MAILBOX = rf'(?=.{{1,64}}@[^@]*\Z)(?:{_ATOM}(?:\.{_ATOM})*|"(?:[ !#-\[\]-~]|\\[ -~])+")'
_EMAIL = rf"{_MAILBOX}@(?:{_HOSTNAME}|\[(?:[\d.]+|IPv6:[\dA-Fa-f:.]+)\])"
_UUID = "-".join(f"[0-9A-Fa-f]{{{digits}}}" for digits in (8, 4, 4, 4, 12))
_POINTER = r"(?:/(?:[^/~]|~[01])*)*"
_RELATIVE_POINTER = rf"(?:0|[1-9]\d*)(?:#|{_POINTER})"
_PERCENT_ESCAPE = r"%[0-9A-Fa-f]{2}"
_INTERNATIONAL = re.compile(r"[\xa0-\ud7ff\uf900-\ufdcf\ufdf0-\uffef\U00010000-\U000efffd]")  # none for private use
_VARIABLE = rf"(?:\w|{_PERCENT_ESCAPE})(?:\.?(?:\w|{_PERCENT_ESCAPE}))*+(?::[1-9]\d{{0,3}}|\*)?"
_EXPRESSION = rf"\{{[+#./;?&=,!@|]?{_VARIABLE}(?:,{_VARIABLE})*+\}}"
_URI_TEMPLATE = rf'(?:[^\x00-\x20"%<>\\^`{{|}}\x7f]|{_PERCENT_ESCAPE}|{_EXPRESSION})*+'


def _uri_text(more: str) -> str:
    """Any run of the characters that RFC 3986 allows everywhere, and of some more."""
    return rf"(?:[-\w.~!$&'()*+,;={more}]|{_PERCENT_ESCAPE})*+"


_AUTHORITY = rf"//(?:{_uri_text(':')}@)?(?:\[[\dA-Fa-f:.]+\]|{_uri_text('')})(?::\d*)?(?=[/?#]|\Z)"
_AFTER_SCHEME = rf"(?:{_AUTHORITY}|(?!//)){_uri_text(':@/?')}(?:#{_uri_text(':@/?')})?"
_URI = rf"[A-Za-z][-A-Za-z0-9+.]*:{_AFTER_SCHEME}"
_URI_REFERENCE = rf"{_URI}|(?![^/?#]*:){_AFTER_SCHEME}"


def _is_date(text: str) -> bool:
    if not (match := _DATE.fullmatch(text)):
        return False
    year, month, day = map(int, match.groups())
    return 1 <= day <= calendar.monthrange(year, month)[1]


def _is_time(text: str) -> bool:
    if not (match := _TIME.fullmatch(text)):
        return False
    hour, minute, second, sign, zone_hours, zone_minutes = match.groups()
    offset = int(f"{sign}1") * (int(zone_hours) * 60 + int(zone_minutes)) if sign else 0
    # A leap second comes in the last minute of a day in UTC.
    return second != "60" or (int(hour) * 60 + int(minute) - offset + 1) % _MINUTES_IN_A_DAY == 0


def _is_date_time(text: str) -> bool:
    return _is_date(text[:10]) and text[10:11] in ("T", "t") and _is_time(text[11:])


def _is_address(kind: Callable[[str], object], text: str) -> bool:
    with suppress(ValueError):
        kind(text)
        return "%" not in text  # Python allows a zone after it
    return False


def _whole(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.ASCII).fullmatch


def _is_international(pattern: str, text: str) -> bool:
    """Whether an IRI fits the pattern of a URI. A letter of any script may stand where its escape may."""
    return bool(_whole(pattern)(_INTERNATIONAL.sub("%20", text)))


def _is_idn_hostname(text: str) -> bool:
    with suppress(idna.IDNAError):
        return bool(_whole(_HOSTNAME)(idna.encode(text, uts46=True).decode()))
    return False


def _is_idn_email(text: str) -> bool:
    mailbox, _, host = text.rpartition("@")
    ascii_host = "a" if _is_idn_hostname(host) else host
    return bool(_whole(_EMAIL)(f"{_INTERNATIONAL.sub('a', mailbox)}@{ascii_host}"))


# For each format, the year of the first draft that has it, and its check. `regex` is left out: the tool's dialect is
# not known, and compiling what a model wrote has no time limit.
_FORMATS: dict[str, tuple[int, Callable[[str], object]]] = {
    "date": (2013, _is_date),
    "time": (2013, _is_time),
    "date-time": (2013, _is_date_time),
    "email": (2013, _whole(_EMAIL)),
    "idn-email": (2013, _is_idn_email),
    "hostname": (2013, _whole(_HOSTNAME)),
    "ipv4": (2013, partial(_is_address, ipaddress.IPv4Address)),
    "ipv6": (2013, partial(_is_address, ipaddress.IPv6Address)),
    "uri": (2013, _whole(_URI)),
    "uri-reference": (2017, _whole(_URI_REFERENCE)),
    "json-pointer": (2017, _whole(_POINTER)),
    "uri-template": (2017, _whole(_URI_TEMPLATE)),
    "relative-json-pointer": (2018, _whole(_RELATIVE_POINTER)),
    "iri": (2018, partial(_is_international, _URI)),
    "iri-reference": (2018, partial(_is_international, _URI_REFERENCE)),
    "idn-hostname": (2018, _is_idn_hostname),
    "duration": (2019, _whole(_DURATION)),
    "uuid": (2019, _whole(_UUID)),
}
_YEARS = {"Draft4Validator": 2013, "Draft6Validator": 2017, "Draft7Validator": 2018}


@cache
def format_checker(draft: str) -> FormatChecker:
    """The checks for a draft, which is named by its validator's class. Any other format passes."""
    checker = FormatChecker(formats=())
    for name, (year, check) in _FORMATS.items():
        if year <= _YEARS.get(draft, year):
            checker.checks(name)(partial(_fits, check))
    return checker


def _fits(check: Callable[[str], object], value: Any) -> bool:
    return not isinstance(value, str) or bool(check(value))
