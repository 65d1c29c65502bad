"""Files of cases: JSON Lines of requests, each of which may have its settings under a `strictui` key.

A misspelling could lose a case's prompt, its tools or its labels without a word. Servers and users have keys, roles and
types of their own, so only what nearly spells one of ours is refused.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from strictui.api.apis import APIS, CHAT, MESSAGES, RESPONSES, Api, api_at
from strictui.api.bfcl_lines import BfclFile, is_bfcl_line
from strictui.api.chat import ChatCase, with_functions_as_tools
from strictui.api.messages import looks_like_messages
from strictui.api.wire_case import objects_in
from strictui.model.case import CASE_VERSION, ApiName, Case, CaseSettings, format_marks
from strictui.model.tools import refuse_unless_tool_set
from strictui.util.documents import read_entries, refuse_unless_json_lines
from strictui.util.errors import InputError, did_you_mean, misspelling_of, refuse_newer
from strictui.util.jsondata import Json
from strictui.util.records import BadRecord
from strictui.util.secrets import HIDDEN, Secrets, keys_in, names_key
from strictui.util.text import one_line, timestamp

_CONNECTION_KEYS = ("model", "stream", "stream_options")  # the server in use decides these, whatever a file says
_CONVERSATION_KEYS = ("messages", "input", "previous_response_id")
_SETTING_RULES = {
    "expected": 'be "any" or a list of {"name", "arguments"} objects',
    "tool_results": "be an object, with a result for each tool's name",
    "retry_requests": "be a whole number above 0",
    "retry_tokens": "be a whole number above 0",
    "fixed": "be a list of texts",
}


def read_cases(path: Path) -> Iterator[Case]:
    return (case for _, case in placed_cases(read_entries(path), path))


def placed_cases(entries: Iterable[tuple[str, Any]], path: Path) -> Iterator[tuple[str, Case]]:
    """The case of each entry of a file, after its place. A file that offers tools must have one that can be used."""
    bfcl = BfclFile(path)
    empty = True
    has_usable_tool = False
    first_problem = None
    for position, (place, record) in enumerate(entries):
        empty = False
        case = case_from(bfcl.case(record, position, place).to_json() if is_bfcl_line(record) else record, place)
        withheld = case.withheld_tools
        has_usable_tool = has_usable_tool or len(withheld) < len(case.tools)
        if withheld and first_problem is None:
            first_problem = f"{place}, tool {withheld[0].problem}"
        yield place, case
    if empty:
        raise InputError(f"{path}: it holds no requests. Give one request a line.")
    if first_problem and not has_usable_tool:
        raise InputError(first_problem)


def refuse_unless_suite(path: Path) -> None:
    """Checks a file before cases are added to it. A missing or empty one will do."""
    if path.exists() and path.stat().st_size:
        next(read_cases(path))
        refuse_unless_json_lines(path)


def case_from(record: Any, place: str) -> Case:
    """A case from a line of a file. `place` says which, in an error.

    A line that the tap recorded is never refused for its request, which is what an agent really sent.
    """
    fields = record if isinstance(record, dict) else {}
    batch_api = None
    if is_batch_line(fields):
        batch_api = _batch_api(fields, place)
        fields = _batch_request(fields)
    written = fields.get("strictui") or {}
    settings = _checked_settings(written, place)
    request = _kept_fields(fields)
    api = _marked_api(written, place) or batch_api
    if written.get("recorded") is not None and "version" in written:
        return (api or CHAT).case.of(request, settings)
    if "results" not in written:  # a saved turn is kept as it was run
        if misspelt := next(_misspellings(fields), None):
            raise InputError(f"{place}: {misspelt}")
        request = with_functions_as_tools(request, place)
    case = (api or _api_by_shape(request)).case.of(request, settings)
    if case.flaw:
        raise InputError(f"{place}: {case.flaw}")
    refuse_unless_tool_set(request.get("tools") or [], place)
    return case.normalised() if isinstance(case, ChatCase) else case


def is_request(record: Any) -> bool:
    """Whether a record of a file is a request, in any form that a suite may have it."""
    if not isinstance(record, dict) or "name" in record:
        return False
    marks = record.get("strictui")
    is_recorded = isinstance(marks, dict) and "recorded" in marks  # the tap keeps whatever an agent sent
    has_conversation = any(key in record for key in _CONVERSATION_KEYS)
    return has_conversation or is_recorded or is_batch_line(record) or is_bfcl_line(record)


def is_batch_line(record: Json) -> bool:
    """Whether a record wraps its request, as OpenAI's batches do in `body`, and Anthropic's in `params`."""
    wraps = isinstance(record.get("body"), dict) or ("custom_id" in record and isinstance(record.get("params"), dict))
    return wraps and not record.keys() & {"messages", "input"}


def _batch_api(line: Json, place: str) -> Api | None:
    if "body" not in line:
        return MESSAGES
    if line.get("url") is None:
        return None
    url = str(line["url"])
    api = api_at("/v1" + url.rpartition("/v1")[2])  # Azure's have no /v1
    if api is None:
        routes = ", ".join(each.route for each in APIS.values())
        raise InputError(f"{place}: its url is {one_line(url, 60)}, which takes no tools. Use one of {routes}.")
    return api


def _batch_request(line: Json) -> Json:
    """The request of a batch's line. Its settings may stand inside it, or beside it."""
    request = line["body"] if isinstance(line.get("body"), dict) else line["params"]
    beside = {key: value for key, value in line.items() if key == "strictui" or misspelling_of(key, ("strictui",))}
    return beside | dict(request)


def as_recorded(body: Json, api: ApiName) -> Json:
    """A recording's line for whatever object an agent posted. Nothing in it is checked."""
    written = body.get("strictui")
    try:
        settings = _checked_settings(written or {}, "the request")
    except InputError:
        settings = {"as_sent": written}
    settings.pop("api", None)
    return _kept_fields(body) | {"strictui": settings | {"recorded": timestamp()} | format_marks(api)}


def stored_case(record: Json) -> Case:
    """A case that `Case.to_json` wrote. Its schemas may be broken on purpose, so they are not refused."""
    request = dict(record)
    written = request.pop("strictui")
    api = _marked_api(written, "a stored case") or CHAT
    return api.case.of(request, _without_marks(written))


def _kept_fields(record: Json) -> Json:
    """A request without its secrets, and without what the server in use decides."""
    return without_logins(_without(record, ("strictui", *_CONNECTION_KEYS)))


def _without(fields: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in fields.items() if key not in keys}


def _names_api(written: Json) -> bool:
    """Under version 1, a key called `api` was the user's own. It still is, without a version and an API's name."""
    if "version" in written:
        return "api" in written and written["version"] != 1
    return written.get("api") in tuple(APIS)


def _marked_api(written: Json, place: str) -> Api | None:
    if not _names_api(written):
        return None
    if written["api"] not in tuple(APIS):
        raise InputError(f"{place}: api must be one of {', '.join(APIS)}.")
    return APIS[written["api"]]


def _api_by_shape(request: Json) -> Api:
    if "messages" not in request and request.keys() & {"input", "previous_response_id"}:
        return RESPONSES
    return MESSAGES if looks_like_messages(request) else CHAT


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
    return _without_marks(written)


def _without_marks(written: Json) -> Json:
    return _without(written, ("version", "api") if _names_api(written) else ("version",))


_RECORD_KEYS = ("strictui", "tools", "functions", "tool_choice", "system", "instructions")
_SETTINGS = ("expected", "caption", "retry_requests", "retry_tokens", "tool_results", "tool_levels")
_OTHER_NAMES_FOR_EXPECTED = ("expected_call", "expected_calls", "expected_tool_calls")
_WORDS_IN_THEIR_OWN_RIGHT = ("tool_call_id", "strict", "instruction", "context")  # though they are near one of ours
_MESSAGE_KEYS = ("content", "tool_calls")
_ROLES = ("system", "developer", "user", "assistant", "tool", "function", "_input")
_TEXT_TYPES = ("text", "input_text", "output_text")
_PART_TYPES = (*_TEXT_TYPES, "tool_use", "tool_result", "thinking", "image", "image_url", "input_image", "image_pil")
_ITEM_TYPES = ("message", "function_call", "function_call_output", "reasoning")


def _misspellings(record: Json) -> Iterator[str]:
    """What is misspelt in a line of a suite, each as the end of a sentence."""
    yield from _near_keys(record, _RECORD_KEYS, "the request")
    yield from _in_settings(record.get("strictui") or {})
    messages = objects_in(record.get("messages", record.get("input")))
    has_user = any(message.get("role") == "user" for message in messages)
    for number, message in enumerate(messages, 1):
        yield from _in_message(message, f"message {number}", has_user=has_user)


def _near_keys(fields: Json, ours: tuple[str, ...], where: str) -> Iterator[str]:
    for key in fields:
        meant = misspelling_of(key, ours)
        if meant and meant not in fields and key not in _WORDS_IN_THEIR_OWN_RIGHT:
            yield f"{where} has the key {_quoted(key)}, which is not read. Did you mean {meant}?"


def _near_value(fields: Json, key: str, ours: tuple[str, ...], where: str) -> Iterator[str]:
    if isinstance(fields.get(key), str) and (meant := misspelling_of(fields[key], ours)):
        yield f"{where} has the {key} {_quoted(fields[key])}, which is not known. Did you mean {meant}?"


def _in_settings(settings: Json) -> Iterator[str]:
    yield from _near_keys(settings, _SETTINGS, "strictui")
    for key in _OTHER_NAMES_FOR_EXPECTED:
        if key in settings and "expected" not in settings:
            yield f"strictui has the key {_quoted(key)}, which is not read. Did you mean expected?"
    for number, call in enumerate(objects_in(settings.get("expected")), 1):
        others = [key for key, value in call.items() if isinstance(value, dict)]
        if others and not call.keys() & {"arguments", "allowed"}:
            hint = did_you_mean(others[0], ("arguments", "allowed")) or " Put its values under arguments or allowed."
            yield f"expected call {number} has the key {_quoted(others[0])}, which is not read.{hint}"


def _in_message(message: Json, where: str, *, has_user: bool) -> Iterator[str]:
    yield from _near_keys(message, _MESSAGE_KEYS, where)
    yield from _near_value(message, "role", _ROLES, where)
    yield from _near_value(message, "type", _ITEM_TYPES, where)
    if "role" in message and message["role"] not in _ROLES and not has_user:
        yield f"{where} has the role {_quoted(message['role'])}, and no message is the user's. Did you mean user?"
    if message.get("role") == "user" and "content" not in message:
        yield f"{where} has no content. Put the user's words there."
    for number, part in enumerate(objects_in(message.get("content")), 1):
        place = f"{where}, part {number}"
        yield from _near_keys(part, ("type",), place)
        yield from _near_value(part, "type", _PART_TYPES, place)
        if part.get("type") in _TEXT_TYPES and "text" not in part:
            yield f"{place} has no text. Put its words under that key."


def _quoted(word: Any) -> str:
    """In quotes, since the fault may be a space."""
    return f'"{word}"' if str(word).isprintable() and len(str(word)) < 40 else f'"{one_line(str(word), 40)}"'


# A case is recorded and stored without the keys that a client put in it. Nothing that the model reads is touched.

_OF_THE_CLIENT = ("metadata", "extra_body", "extra_query", "litellm_params", "api_base", "base_url")
_SERVER_LISTS = ("tools", "mcp_servers")
_ADDRESSES = ("server_url", "url")
_ADDRESS = re.compile(r"(?s)(?P<scheme>\w+://)?(?:[^?#]*@)?(?P<host>[^/?#]*)(?P<path>[^?#]*).*")
_USUAL_PATH_WORD = re.compile(r"|mcp|sse|api|s|v\d{1,2}|messages|servers?|stream|tools")


def without_logins(request: Json) -> Json:
    kept = _without_key_fields(request)
    for name in _OF_THE_CLIENT:
        if name in kept:
            kept[name] = Secrets().public_value(name, kept[name])
    for name in _SERVER_LISTS:
        if isinstance(kept.get(name), list):
            kept[name] = [without_login(entry) for entry in kept[name]]
    return kept


def without_login(entry: Any) -> Any:
    """An entry of a request's tools, which may name a remote MCP server, and say how to log in to it."""
    if not _is_server(entry):
        return entry
    kept = _without_key_fields(entry)
    return kept | {name: _public_address(kept[name]) for name in _ADDRESSES if isinstance(kept.get(name), str)}


def logins_in(request: Json) -> Iterator[str]:
    """The texts that `without_logins` takes out, since a reply may quote its request."""
    listed = [entry for name in _SERVER_LISTS if isinstance(request.get(name), list) for entry in request[name]]
    for fields in [request, *filter(_is_server, listed)]:
        for name, value in fields.items():
            if names_key(name, surely=True) or name in _OF_THE_CLIENT:
                yield from keys_in(value, name)
            elif name in _ADDRESSES and isinstance(value, str) and _public_address(value) != value:
                yield value


def _is_server(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("type") in ("mcp", "url")


def _without_key_fields(fields: Json) -> Json:
    return {
        name: value for name, value in fields.items() if isinstance(value, bool) or not names_key(name, surely=True)
    }


def _public_address(url: str) -> str:
    """A server's host, and those words of its path that any server has. Any other may be a key."""
    address = _ADDRESS.fullmatch(url)
    assert address
    words = [word if _USUAL_PATH_WORD.fullmatch(word) else HIDDEN for word in address["path"].split("/")]
    return Secrets().public_text((address["scheme"] or "") + address["host"]) + "/".join(words)
