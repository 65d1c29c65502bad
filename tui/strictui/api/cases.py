"""Files of cases: JSON Lines of requests, each of which may have its settings under a `strictui` key."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from strictui.api import chat
from strictui.model.case import CASE_VERSION, Case, CaseSettings
from strictui.util.documents import read_entries
from strictui.util.errors import InputError, refuse_newer
from strictui.util.jsondata import Json
from strictui.util.records import BadRecord

# Some clients put these in the body. Dropped here, they reach no recording, store or export.
_SECRET_KEYS = ("api_key", "apiKey", "authorization", "headers", "extra_headers", "cache_salt")
_SETTING_RULES = {
    "expected": 'be "any" or a list of {"name", "arguments"} objects',
    "tool_results": "be an object, with a result for each tool's name",
    "retry_requests": "be a whole number above 0",
    "retry_tokens": "be a whole number above 0",
    "fixed": "be a list of texts",
}


def read_cases(path: Path) -> Iterator[Case]:
    empty = True
    for place, record in read_entries(path):
        empty = False
        yield case_from(record, place)
    if empty:
        raise InputError(f"{path}: it holds no requests. Give one chat request a line.")


def refuse_unless_suite(path: Path) -> None:
    """Checks a file before cases are added to it. A missing or empty one will do."""
    if path.exists() and path.stat().st_size:
        next(read_cases(path))


def case_from(record: Any, place: str) -> Case:
    """A case from a user's file or an agent's request. `place` says which, in an error."""
    fields = record if isinstance(record, dict) else {}
    settings = _checked_settings(fields.get("strictui") or {}, place)
    request = {key: value for key, value in fields.items() if key not in ("strictui", *_SECRET_KEYS)}
    return chat.read_case(request, settings, place)


def stored_case(record: Json) -> Case:
    """A case that `Case.to_json` wrote. Its schemas may be broken on purpose, so they are not refused."""
    request = dict(record)
    settings = _without_version(request.pop("strictui"))
    return chat.ChatCase.of(request, settings)


def _checked_settings(written: Any, place: str) -> Json:
    if not isinstance(written, dict):
        raise InputError(f"{place}: the strictui key must hold an object.")
    refuse_newer(written.get("version", CASE_VERSION), CASE_VERSION, place)
    try:
        CaseSettings.from_json(written)
    except BadRecord as error:
        key = error.place.partition(".")[0]
        problem = f"{key} must {_SETTING_RULES[key]}" if key in _SETTING_RULES else f"{error}. Correct it"
        raise InputError(f"{place}: {problem}.") from error
    return _without_version(written)


def _without_version(settings: Json) -> Json:
    return {key: value for key, value in settings.items() if key != "version"}
