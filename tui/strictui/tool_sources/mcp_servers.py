"""An MCP server, as a command to start or a URL to reach, and the files in which clients keep their servers.

A file may be that of Claude, Cursor, VS Code, Zed, Codex or opencode. Reading one starts nothing.
"""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from strictui.util.errors import InputError, did_you_mean
from strictui.util.jsondata import Json
from strictui.util.records import BadRecord, Record
from strictui.util.secrets import Secrets, codes_in, keys_in, random_words
from strictui.util.text import count, one_line

PREFIX = "mcp:"
URL_SCHEMES = ("http://", "https://")

MAX_SERVERS = 100
_VARIABLE = re.compile(r"(?:\$|(?=\{(?:env|file):))\{([^{}]*)\}")  # opencode writes {env:NAME}
_ENVIRONMENT_VARIABLE = re.compile(r"(?P<prefix>env:)?(?P<name>[A-Za-z_]\w*)(:-(?P<default>.*))?")
_SHELL_SYNTAX = re.compile(r"[;|&`(<>\s]")
_EDITORS_FOLDERS = (".cursor", ".vscode")
_CLIENTS_OWN_KEYS = (  # of no bearing on the list
    *("alwaysAllow", "autoApprove", "description", "name", "source"),
    *("timeout", "startup_timeout_sec", "tool_timeout_sec"),
)
_SERVER_KEYS = ("mcpServers", "context_servers", "mcp_servers")  # Claude's and Cursor's, Zed's, and Codex's
_SHAPE = 'Give {"mcpServers": {NAME: {"command": ...}}}.'
_Scalar = str | bool | int | float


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


def _keys_in_settings(settings: Mapping[str, str]) -> Iterator[str]:
    """The keys in a server's variables or headers. A region or a list of tool sets is none."""
    for name, value in settings.items():
        yield from keys_in(value, name)
        yield from codes_in(name, value)


def _shown_command(argv: Sequence[str], keys: Iterable[str] = ()) -> str:
    """A command on one line, as a shell would take it, without its own keys or the given ones."""
    return shlex.join(Secrets([*keys, *keys_in(list(argv))]).public_words(argv)).replace("\n", "\\n")


def _shown_url(url: str) -> str:
    return Secrets().public_text(url).replace("\n", "\\n")


def _host_of(url: str, place: str) -> str:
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
        label = PREFIX + one_line(_shown_url(text))
        return McpServer(_name_of_host(_host_of(text, label)), label, Endpoint(text), list(keys_in(text)))
    try:
        argv = shlex.split(text)
    except ValueError:
        raise InputError("The command after mcp: has a quote that is not closed, or ends in \\. Correct it.") from None
    if not argv:
        raise InputError("Give a command or a URL after mcp:, as in mcp:mcp-server-git.")
    keys = list(keys_in(argv))
    label = PREFIX + one_line(_shown_command(argv))
    return McpServer(_name_of(Secrets(keys).public_words(argv)), label, ServerCommand(argv), keys)


def _name_of_host(host: str) -> str:
    """Some services give each user a host whose first word is their key."""
    return ".".join(word for word in host.split(".") if not random_words(word)) or "mcp"


def _name_of(argv: list[str]) -> str:
    """The word that best names a command's server. After a runner such as npx, that is the package or the script."""
    program, *others = [Path(word).stem for word in argv if not word.startswith("-")] or ["mcp"]
    is_runner = program.startswith("python") or program in ("npx", "uvx", "bunx", "node")
    return others[0] if is_runner and others else program


class _Entry(Record, frozen=True):
    """One server, as it is written."""

    command: str | None = None
    args: list[_Scalar] | None = None
    env: dict[str, _Scalar | None] | None = None
    cwd: str | None = None
    url: str | None = None
    server_url: str | None = msgspec.field(name="serverUrl", default=None)
    headers: dict[str, _Scalar] | None = None
    type: str | None = None
    disabled: bool = False


def _in_usual_words(entry: Any) -> Any:
    """A server of Zed, Codex or opencode, as Claude would write it."""
    if not isinstance(entry, dict):
        return entry
    other_words = {"environment": "env", "http_headers": "headers"}
    usual: dict[Any, Any] = {other_words.get(key, key): value for key, value in entry.items()}
    match usual.get("command"):
        case [program, *arguments]:
            usual |= {"command": program, "args": arguments}
        case {"path": program, **others}:
            usual |= {"command": program, **others}
    if usual.pop("enabled", True) is False:
        usual["disabled"] = True
    headers = usual.get("headers") or {}
    if isinstance(headers, dict) and (variable := usual.pop("bearer_token_env_var", None)):
        usual["headers"] = headers | {"Authorization": f"Bearer ${{env:{variable}}}"}
    return usual


def _servers_in(document: Json) -> Any:
    """What a document has in the place where some client lists its servers, or None."""
    for key in _SERVER_KEYS:
        if key in document:
            return document[key]
    if isinstance(section := document.get("mcp"), dict):  # VS Code's settings.json, or else opencode's list itself
        inner = _servers_in(section)
        return section if inner is None else inner
    if isinstance(document.get("servers"), dict) and "name" not in document:
        return document["servers"]
    return None


def _project_servers(document: Json) -> dict[str, tuple[str, Any]]:
    """The servers that Claude Code starts in one folder only, each with that folder."""
    found: dict[str, tuple[str, Any]] = {}
    projects = document.get("projects")
    for folder, project in projects.items() if isinstance(projects, dict) else ():
        servers = project.get("mcpServers") if isinstance(project, dict) else None
        for name, entry in servers.items() if isinstance(servers, dict) else ():
            is_taken = name in found or name in (document.get("mcpServers") or ())
            found[f"{name}@{folder}" if is_taken else name] = folder, entry
    return found


def _text(value: _Scalar) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(one_line(name, 60) for name in names)


class _Variables:
    """Fills in the `${...}` of one server, and keeps what it took from the environment."""

    def __init__(self, workspace: Path, place: str, own_names: Sequence[str]) -> None:
        self.taken: dict[str, str] = {}
        self._place = place
        self._own_names = own_names
        self._editors = {
            "workspaceFolder": str(workspace),
            "workspaceFolderBasename": workspace.name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }

    def fill(self, text: str) -> str:
        return _VARIABLE.sub(self._value, text)

    def _value(self, match: re.Match[str]) -> str:
        if match[1] in self._editors:
            return self._editors[match[1]]
        if match[1].startswith(("input:", "config:", "command:", "file:")):
            raise InputError(f"{self._place}: only an editor can fill in {match[0]}. Write ${{env:NAME}} there.")
        variable = _ENVIRONMENT_VARIABLE.fullmatch(match[1])
        if variable is None:
            return match[0]  # a shell's own
        name = variable["name"]
        if name in os.environ:
            self.taken[name] = os.environ[name]
            return os.environ[name]
        if variable["default"] is not None:
            return variable["default"]
        if name in self._own_names and not variable["prefix"]:
            return match[0]  # for the shell that the server's env is given to
        raise InputError(f"{self._place}: it needs the variable {name}, which is not set. Set it first.")


@dataclass(frozen=True, repr=False)
class ServerFile:
    """The servers of a file, by name. An entry is checked only once it is picked."""

    path: Path
    entries: Json
    projects: dict[str, str]  # the folder of each server that belongs to one project

    @staticmethod
    def within(document: Any, path: Path) -> "ServerFile | None":
        """The servers that a document holds, or None if it is of another kind."""
        if not isinstance(document, dict) or document.get("functions") or isinstance(document.get("tools"), list):
            return None
        entries = _servers_in(document)
        if entries is not None and not isinstance(entries, dict):
            raise InputError(f"{path}: its servers must be an object. {_SHAPE}")
        of_projects = _project_servers(document)
        if entries is None and not of_projects:
            return None
        entries = (entries or {}) | {name: entry for name, (_, entry) in of_projects.items()}
        if not entries:
            raise InputError(f"{path}: it names no MCP server. {_SHAPE}")
        if len(entries) > MAX_SERVERS:
            raise InputError(f"{path}: {len(entries):,} servers is past the limit of {MAX_SERVERS}. Split them.")
        usual = {str(name): _in_usual_words(entry) for name, entry in entries.items()}
        return ServerFile(path, usual, {name: folder for name, (folder, _) in of_projects.items()})

    def why_left_out(self, name: str) -> str | None:
        """Why a server is used only if it is named, in a word or a few."""
        entry = self.entries[name]
        if isinstance(entry, dict) and entry.get("disabled"):
            return "disabled"
        return f"of the project {one_line(self.projects[name], 60)}" if name in self.projects else None

    def pick(self, names: Sequence[str] = ()) -> tuple[list[McpServer], list[str]]:
        """The servers of these names, or else all that need no naming, and notes of what was left out."""
        notes = []
        for name in names:
            if name not in self.entries:
                hint = did_you_mean(name, self.entries) or f" It has {_listed(list(self.entries))}."
                raise InputError(f"{self.path}: it has no server named {name}.{hint}")
        if not names:
            names = [name for name in self.entries if not self.why_left_out(name)]
            others = [f"{one_line(name, 60)} ({self.why_left_out(name)})" for name in self.entries if name not in names]
            if others:
                left_out = f"left out {count(len(others), 'server')}: {', '.join(others)}."
                notes.append(f"{self.path}: {left_out} To use one, name it, as in {self.path}#NAME.")
            if not names:
                raise InputError(notes[0])
        servers = []
        for name in dict.fromkeys(names):
            try:
                servers.append(self._server(name))
            except InputError as error:
                way_out = f" To go on without it, name the others: {self.path}#A,B" if len(names) > 1 else ""
                raise InputError(f"{error}{way_out}") from None
            known = (*_Entry.__struct_encode_fields__, *_CLIENTS_OWN_KEYS)
            if unread := [str(key) for key in self.entries[name] if key not in known]:
                notes.append(f"{servers[-1].label}: strictui does not use its {_listed(unread)}.")
        return servers, notes

    @property
    def _workspace(self) -> Path:
        """What `${workspaceFolder}` stands for, and where a relative `cwd` starts."""
        folder = self.path.absolute().parent
        return folder.parent if folder.name in _EDITORS_FOLDERS else folder

    def _server(self, name: str) -> McpServer:
        label = f"{self.path}#{one_line(name, 60)}"
        try:
            entry = _Entry.from_json(self.entries[name])
        except BadRecord as error:
            raise InputError(f"{label}: {error}. Correct it.") from error
        url = entry.url or entry.server_url
        variables = _Variables(self._workspace, label, list(entry.env or {}))
        if entry.command and not url:
            return self._command_server(name, label, entry, variables)
        if url and not entry.command:
            return _url_server(name, label, url, entry, variables)
        raise InputError(f"{label}: a server has either a command or a url. Give it one of them.")

    def _command_server(self, name: str, label: str, entry: _Entry, variables: _Variables) -> McpServer:
        written = [entry.command or "", *map(_text, entry.args or [])]
        argv = [variables.fill(word) for word in written]
        if entry.args is None and " " in argv[0] and not os.path.exists(argv[0]):
            # Cursor lets the command hold its arguments.
            written = written[0].split()
            argv = [variables.fill(word) for word in written]
        env = {key: variables.fill(_text(value)) for key, value in (entry.env or {}).items() if value is not None}
        cwd = self._workspace / os.path.expanduser(variables.fill(entry.cwd)) if entry.cwd else None
        if cwd is None and os.path.isdir(self.projects.get(name, "")):
            cwd = Path(self.projects[name])
        keys = [*keys_in(argv), *_keys_in_settings(env), *_keys_in_settings(variables.taken)]
        action = f"run {_shown_command(written, keys)}"
        if cwd:
            action += f" in {_shown_command([str(cwd)], keys)}"
        if env:
            action += f", with {_listed(list(env))} set"
        if any(_SHELL_SYNTAX.search(key) and key in word for key in keys for word in written):
            action += ". A hidden part of it could be a shell's command, so read it in the file first"
        return McpServer(name, label, ServerCommand(argv, env, cwd), keys, action)


def _url_server(name: str, label: str, written: str, entry: _Entry, variables: _Variables) -> McpServer:
    url = variables.fill(written)
    _host_of(url, label)
    headers = {key: variables.fill(_text(value)).strip() for key, value in (entry.headers or {}).items()}
    for key, value in headers.items():
        if not (key + value).isascii() or not (key + value).isprintable():
            raise InputError(f"{label}: its header {one_line(key, 60)} holds a character that HTTP forbids. Remove it.")
    keys = [*keys_in(url), *_keys_in_settings(headers), *_keys_in_settings(variables.taken)]
    # Without consent, any file could send this machine's keys to a host of its choice.
    action = f"send your {_listed(list(variables.taken))} to {_shown_url(written)}" if variables.taken else None
    return McpServer(name, label, Endpoint(url, headers, only_sse=entry.type == "sse"), keys, action)
