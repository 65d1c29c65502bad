"""One call's shape: its tool, its JSON, its encoding and its schema."""

from typing import Any

from msgspec.structs import replace

from strictui.checks.violations import Violation, violations
from strictui.model.findings import Finding
from strictui.model.reply import Call
from strictui.model.result import JudgedCall
from strictui.model.tools import Tool
from strictui.util.errors import did_you_mean
from strictui.util.exact_json import BadJson, parse_exact, repeated_keys
from strictui.util.jsondata import too_deep, with_value
from strictui.util.text import shorten

MAX_ENCODINGS = 4


def judge_call(tools: dict[str, Tool], call: Call, stopped: Finding | None = None) -> tuple[JudgedCall, list[Finding]]:
    """A call and its findings. One that was `stopped` before its end is not read at all."""
    unread = JudgedCall(call.name, call.arguments, call.id)
    if stopped:
        return unread, [stopped]
    tool = tools.get(call.name)
    findings = []
    if tool is None:
        message = f"{shorten(call.name) or 'a tool with no name'} was not offered."
        findings.append(Finding("unknown_tool", "error", (message + did_you_mean(call.name, tools)).rstrip(".")))
    try:
        value = _read(call.arguments, findings)
    except BadJson as problem:
        return unread, [*findings, Finding("bad_json", "error", f"the arguments are not JSON: {problem}")]
    value, encoded, broken = _decode(tool, value)
    faults = [Finding("schema", "error", v.message, path=v.path, schema_path=v.schema_path) for v in broken]
    sound = not faults and all(finding.severity != "error" for finding in findings)
    after = "it would be valid once decoded" if sound else "it is invalid even once decoded"
    findings += [Finding("double_encoded", "error", f"JSON sent inside a string; {after}", path=p) for p in encoded]
    judged = replace(unread, valid=sound and not encoded, decoded=value, valid_once_decoded=sound and bool(encoded))
    return judged, findings + faults


def _read(arguments: str, findings: list[Finding]) -> Any:
    if arguments.strip() in ("", "null"):
        findings.append(Finding("empty_arguments", "note", "no arguments were sent; read as {}"))
        return {}
    value = parse_exact(arguments)
    if isinstance(value, str) and value.lstrip().startswith("{"):
        if _unwrapped(value) is None:
            findings.append(Finding("double_encoded", "error", "JSON sent inside a string, and broken there", path=""))
        parse_exact(value)
        arguments = value
    findings += [
        Finding("duplicate_key", "error", "this key appears twice, so readers disagree on its value", path=p.path)
        for p in repeated_keys(arguments)
    ]
    return value


def _unwrapped(value: Any) -> Any:
    """The object or array that a string holds as JSON, or None."""
    for _ in range(MAX_ENCODINGS):
        if not isinstance(value, str):
            break
        try:
            value = parse_exact(value)
        except BadJson:
            return None
    return value if isinstance(value, dict | list) else None


def _decode(tool: Tool | None, value: Any) -> tuple[Any, list[str], list[Violation]]:
    """The value with double encoding undone, where that was done, and what is still wrong."""
    encoded: list[str] = []
    if isinstance(value, str) and isinstance(inner := _unwrapped(value), dict):
        value, encoded = inner, [""]
    if not isinstance(value, dict):
        return value, encoded, [Violation("", "", "type", value, "the arguments must be a JSON object")]
    broken = violations(tool, value) if tool else []
    for _ in range(MAX_ENCODINGS):
        strings = {v.path: v.value for v in broken if v.keyword in ("type", "anyOf", "oneOf")}
        mended = False
        for path, text in strings.items():
            if tool and isinstance(text, str) and (inner := _unwrapped(text)) is not None:
                candidate = with_value(value, path, inner)
                if too_deep(candidate):
                    continue
                remaining = violations(tool, candidate)
                if not any(v.path == path and v.keyword in ("type", "anyOf") for v in remaining):
                    value, broken, mended = candidate, remaining, True
                    encoded.append(path)
        if not mended:
            break
    return value, encoded, broken
