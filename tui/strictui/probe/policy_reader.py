"""Reads a policy. The app and the server both read one here, so they cannot disagree."""

import difflib
import re
from dataclasses import dataclass
from typing import NoReturn

import yaml

from .policy import POLICY_VERSION, TOOL_LEVELS, Policy, ToolLevel

MAX_POLICY_BYTES = 200_000
_FIELDS = ("version", "default", "tools")
_NULL = "tag:yaml.org,2002:null"
_LONGEST_WORD_SHOWN = 60
_NEVER_IN_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # a log could not hold these as text


class BadPolicy(ValueError):
    """A policy that cannot be used. Its text names the place, the cause and the fix."""


def read_policy(path: str) -> Policy:
    """The policy in a file: a policy's own, or a profile that holds one. Raises BadPolicy."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise BadPolicy(f"{path}: the policy cannot be read: {error.strerror}. Check the path.") from error
    return parse_policy(content, path)


def parse_policy(content: str | bytes, source: str) -> Policy:
    """Raises BadPolicy, which names `source` and the line."""
    if len(content) > MAX_POLICY_BYTES:
        raise BadPolicy(f"{source}: a policy may have {MAX_POLICY_BYTES:,} bytes at most. Use patterns.")
    reader = _Reader(source)
    root = reader.compose(content)
    fields = reader.entries(root, "this is not a policy. Write lines such as `default: guarded`.")
    if "model" in fields:  # a profile
        if "policy" not in fields:
            reader.refuse(root, "this is a profile, and it holds no policy. Add one under `policy:`.")
        fields = reader.entries(fields["policy"].value, "policy must be lines such as `default: guarded`.")
    return reader.policy(fields)


@dataclass(frozen=True)
class _Entry:
    """One `key: value` of a mapping."""

    key: yaml.Node
    value: yaml.Node


@dataclass(frozen=True)
class _Reader:
    """Reads YAML's nodes, which know their lines, keep each word as it was written, and expand no alias."""

    source: str

    def refuse(self, node: yaml.Node | None, problem: str) -> NoReturn:
        line = node.start_mark.line + 1 if node else 1
        raise BadPolicy(f"{self.source}, line {line}: {problem}")

    def compose(self, content: str | bytes) -> yaml.Node | None:
        try:
            root: yaml.Node | None = yaml.compose(content, Loader=yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            advice = "Indent with spaces, and put each pattern in quotes."
            raise BadPolicy(f"{self.source}, line {line}: not valid YAML: {error.problem}. {advice}") from error
        except yaml.YAMLError as error:
            raise BadPolicy(f"{self.source}: this is not text. Save it as UTF-8.") from error
        except (RecursionError, ValueError, OverflowError) as error:  # deep nesting, or an escape past Unicode
            raise BadPolicy(f"{self.source}: this is not a policy. Write lines such as `default: guarded`.") from error
        return root

    def entries(self, node: yaml.Node | None, otherwise: str) -> dict[str, _Entry]:
        if not isinstance(node, yaml.MappingNode):
            self.refuse(node, otherwise)
        entries: dict[str, _Entry] = {}
        for key, value in node.value:
            if not _is_name(key):
                self.refuse(key, "this is not a name. Put each pattern in quotes.")
            if key.value in entries:
                self.refuse(key, f"{_shown(key)} is given twice. Remove one.")
            entries[key.value] = _Entry(key, value)
        return entries

    def policy(self, fields: dict[str, _Entry]) -> Policy:
        if "version" in fields:
            self._check_version(fields["version"].value)
        for name, entry in fields.items():
            if name not in _FIELDS:
                advice = _did_you_mean(name, _FIELDS) or " A tool's level goes under `tools:`."
                self.refuse(entry.key, f"{_shown(entry.key)} is not a field of a policy.{advice}")
        given = {name: entry for name, entry in fields.items() if entry.value.tag != _NULL}
        default = self._level(given["default"]) if "default" in given else None
        if "tools" not in given:
            return Policy(default)
        tools = self.entries(given["tools"].value, "tools must be lines of `name: level`.")
        return Policy(default, {name: self._level(entry) for name, entry in tools.items()})

    def _check_version(self, node: yaml.Node) -> None:
        written = _shown(node)
        if written == str(POLICY_VERSION):
            return
        if written.isdecimal() and int(written) > POLICY_VERSION:
            self.refuse(node, f"it has version {written}, so it is for a newer strictui. Upgrade strictui.")
        self.refuse(node, f"version must be {POLICY_VERSION}.")

    def _level(self, entry: _Entry) -> ToolLevel:
        written = _shown(entry.value)
        if written not in TOOL_LEVELS:
            problem = f"{written} is not a level." if written else f"{_shown(entry.key)} has no level."
            advice = "Give guarded, envelope, typed or strict."
            self.refuse(entry.key, f"{problem}{_did_you_mean(written, TOOL_LEVELS)} {advice}")
        return written


def _is_name(node: yaml.Node) -> bool:
    """A character that cannot be seen, such as a no-break space, is a slip unless the name is in double quotes."""
    if not isinstance(node, yaml.ScalarNode) or not node.value:
        return False
    name: str = node.value
    return name.isprintable() or (node.style == '"' and not _NEVER_IN_A_NAME.search(name))


def _shown(node: yaml.Node) -> str:
    """A node's word, for a message. It is empty for anything but one printable word."""
    if isinstance(node, yaml.ScalarNode) and node.value.isprintable():
        return str(node.value)[:_LONGEST_WORD_SHOWN]
    return ""


def _did_you_mean(word: str, choices: tuple[str, ...]) -> str:
    close = difflib.get_close_matches(word[:_LONGEST_WORD_SHOWN].lower(), choices, n=1)
    return f" Did you mean {close[0]}?" if close else ""
