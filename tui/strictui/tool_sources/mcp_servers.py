"""An MCP server, as a command to start or a URL to reach, and the words in which it may be shown."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from strictui.util.errors import InputError
from strictui.util.secrets import Secrets, codes_in, keys_in, random_words
from strictui.util.text import one_line

PREFIX = "mcp:"
URL_SCHEMES = ("http://", "https://")


@dataclass(frozen=True, repr=False)
class ServerCommand:
    """A server that talks on its standard input and output."""

    argv: Sequence[str]
    env: dict[str, str] = field(default_factory=dict)
    cwd: Path | None = None


@dataclass(frozen=True, repr=False)
class Endpoint:
    """A server that is reached over HTTP."""

    url: str
    headers: dict[str, str] = field(default_factory=dict)
    only_sse: bool = False


@dataclass(frozen=True)
class McpServer:
    """A server whose tools are to be listed. `connection` and `keys` are never shown or stored."""

    name: str  # one word
    label: str  # which server it is, in a message
    connection: ServerCommand | Endpoint
    keys: Sequence[str] = field(repr=False)
    needs_consent_to: str | None = None  # what a file would have strictui do, as a clause


def keys_in_settings(settings: Mapping[str, str]) -> Iterator[str]:
    """The keys in a server's variables or headers. A region or a list of tool sets is none."""
    for name, value in settings.items():
        yield from keys_in(value, name)
        yield from codes_in(name, value)


def shown_command(argv: Sequence[str], keys: Iterable[str] = ()) -> str:
    """A command on one line, as a shell would take it, without its own keys or the given ones."""
    return shlex.join(Secrets([*keys, *keys_in(list(argv))]).public_words(argv)).replace("\n", "\\n")


def shown_url(url: str) -> str:
    return Secrets().public_text(url).replace("\n", "\\n")


def host_of(url: str, place: str) -> str:
    """The host of a server's URL. Raises InputError if it is not one that can be reached."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise InputError(f"{place}: its URL is not valid. Write it as http://HOST:PORT/PATH, or with https.")


def typed_server(source: str) -> McpServer:
    """The server of `mcp:COMMAND` or `mcp:URL`. Typing it is the consent to start it."""
    text = source.removeprefix(PREFIX).strip()
    if text.lower().startswith(URL_SCHEMES):
        label = PREFIX + one_line(shown_url(text))
        return McpServer(_name_of_host(host_of(text, label)), label, Endpoint(text), list(keys_in(text)))
    try:
        argv = shlex.split(text)
    except ValueError:
        raise InputError("The command after mcp: has a quote that is not closed, or ends in \\. Correct it.") from None
    if not argv:
        raise InputError("Give a command or a URL after mcp:, as in mcp:mcp-server-git.")
    keys = list(keys_in(argv))
    label = PREFIX + one_line(shown_command(argv))
    return McpServer(_name_of(Secrets(keys).public_words(argv)), label, ServerCommand(argv), keys)


def _name_of_host(host: str) -> str:
    """Some services give each user a host whose first word is their key."""
    return ".".join(word for word in host.split(".") if not random_words(word)) or "mcp"


def _name_of(argv: list[str]) -> str:
    """The word that best names a command's server. After a runner such as npx, that is the package or the script."""
    program, *others = [Path(word).stem for word in argv if not word.startswith("-")] or ["mcp"]
    is_runner = program.startswith("python") or program in ("npx", "uvx", "bunx", "node")
    return others[0] if is_runner and others else program
