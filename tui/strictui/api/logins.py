"""A request without the keys that a client put in it. Nothing that the model reads is touched."""

import re
from collections.abc import Iterator
from typing import Any

from strictui.util.jsondata import Json
from strictui.util.secrets import HIDDEN, Secrets, keys_in, names_key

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
