"""One call's shape: its tool, its JSON, its encoding and its schema."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from strictui.checks.reply.violations import Violation, violations
from strictui.model.findings import Finding
from strictui.model.reply import Call
from strictui.model.result import JudgedCall
from strictui.model.tools import Tool
from strictui.util.errors import did_you_mean
from strictui.util.exact_json import BadJson, parse_exact, repeated_keys
from strictui.util.jsondata import too_deep, with_value
from strictui.util.text import shorten

MAX_ENCODINGS = 4  # how many layers of JSON inside a string are undone


@dataclass(frozen=True)
class _Decoded:
    """A call's arguments with their double encoding undone."""

    value: Any
    encoded_paths: list[str]  # where that was done
    violations: list[Violation]  # what is still wrong


def check_call(tools: dict[str, Tool], call: Call, stopped: Finding | None = None) -> tuple[JudgedCall, list[Finding]]:
    """A call as it is judged, and its findings. One that was `stopped` before its end is not read at all.

    Its `valid` is left for `check_shape` to set, since that also depends on the rest of the reply.
    """
    unread = JudgedCall(call.name, call.arguments, call.id)
    if stopped:
        return unread, [stopped]

    findings = []
    tool = tools.get(call.name)
    if tool is None:
        findings.append(_unknown_tool(call.name, tools))
    elif tool.problem:
        return unread, [Finding("unjudged", "error", f"its schema cannot be used. {tool.problem}")]
    try:
        value = _read(call.arguments, findings)
    except BadJson as problem:
        findings.append(Finding("bad_json", "error", f"the arguments are not JSON: {problem}"))
        return unread, findings

    decoded = _decode(tool, value)
    otherwise_valid = not decoded.violations and all(finding.severity != "error" for finding in findings)
    outlook = "it would be valid once decoded" if otherwise_valid else "it is invalid even once decoded"
    for path in decoded.encoded_paths:
        findings.append(Finding("double_encoded", "error", f"JSON sent inside a string; {outlook}", path=path))
    for each in decoded.violations:
        findings.append(Finding("schema", "error", each.message, path=each.path, schema_path=each.schema_path))
    valid_once_decoded = otherwise_valid and bool(decoded.encoded_paths)
    return replace(unread, decoded=decoded.value, valid_once_decoded=valid_once_decoded), findings


def _unknown_tool(name: str, tools: dict[str, Tool]) -> Finding:
    shown = shorten(name) or "a tool with no name"
    message = f"{shown} was not offered.{did_you_mean(name, tools)}"
    return Finding("unknown_tool", "error", message.rstrip("."))


def _read(arguments: str, findings: list[Finding]) -> Any:
    """The value of a call's arguments. It adds to `findings` what it sees on the way, even if it raises BadJson."""
    if arguments.strip() in ("", "null"):
        findings.append(Finding("empty_arguments", "note", "no arguments were sent; read as {}"))
        return {}
    value = parse_exact(arguments)
    object_text = arguments
    if isinstance(value, str) and value.lstrip().startswith("{"):
        object_text = value
        try:
            parse_exact(object_text)
        except BadJson:
            findings.append(Finding("double_encoded", "error", "JSON sent inside a string, and broken there", path=""))
            raise
    for repeat in repeated_keys(object_text):
        message = "this key appears twice, so readers disagree on its value"
        findings.append(Finding("duplicate_key", "error", message, path=repeat.path))
    return value


def _unwrapped(value: Any) -> Any:
    """The object or array that a string holds as JSON, or None if `value` is no such string."""
    for _ in range(MAX_ENCODINGS):
        if not isinstance(value, str):
            return None
        try:
            value = parse_exact(value)
        except BadJson:
            return None
        if isinstance(value, dict | list):
            return value
    return None


def _decode(tool: Tool | None, value: Any) -> _Decoded:
    """Undoes the encoding of the arguments as a whole, and then that of their members."""
    encoded_paths = []
    inner = _unwrapped(value)
    if isinstance(inner, dict):
        value = inner
        encoded_paths.append("")
    if not isinstance(value, dict):
        return _Decoded(value, [], [Violation("", "", "type", value, "the arguments must be a JSON object")])
    if tool is None:
        return _Decoded(value, encoded_paths, [])

    decoded = _Decoded(value, encoded_paths, violations(tool, value))
    for _ in range(MAX_ENCODINGS):  # a decoded member may hold encoded ones
        before = decoded
        mistyped = {each.path: each.value for each in before.violations if each.keyword in ("type", "anyOf", "oneOf")}
        for path, member in mistyped.items():
            decoded = _decode_member(tool, decoded, path, member)
        if decoded is before:
            break
    return decoded


def _decode_member(tool: Tool, decoded: _Decoded, path: str, member: Any) -> _Decoded:
    """The arguments with one member decoded if that gives it the type that it should have, or else as they were."""
    inner = _unwrapped(member)
    if inner is None:
        return decoded
    value = with_value(decoded.value, path, inner)
    if too_deep(value):
        return decoded
    remaining = violations(tool, value)
    if any(each.path == path and each.keyword in ("type", "anyOf") for each in remaining):
        return decoded
    return _Decoded(value, [*decoded.encoded_paths, path], remaining)
