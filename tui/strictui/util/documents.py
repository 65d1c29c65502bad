"""JSON, JSON Lines and YAML as people save them, within stated limits."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from strictui.util.errors import InputError
from strictui.util.exact_json import exact_number, repeated_keys
from strictui.util.files import MAX_CHARACTERS, open_text, read_text, within_limit
from strictui.util.jsondata import MAX_DEPTH, Json, label, too_deep

_STRING = r'("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")
_YAML_SUFFIXES = (".yaml", ".yml")


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> Json:
    built = dict(pairs)
    if len(built) < len(pairs):
        raise _RepeatedKey
    return built


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a JSON number")
    return number


def _blank(match: re.Match[str]) -> str:
    """Keeps strings, and turns the rest into spaces, so that errors keep their line and column."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])


def _load(text: str, exact: bool) -> Any:
    fraction = exact_number if exact else _finite
    return json.loads(text, object_pairs_hook=_object, parse_float=fraction, parse_constant=_finite)


def parse_json(text: str, source: object, first_line: int = 1, *, exact: bool = False) -> Any:
    """JSON, which may hold comments and trailing commas. `exact` keeps fractions as Decimals."""
    too_nested = f"{source}, line {first_line}: nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
    try:
        try:
            value = _load(text, exact)
        except json.JSONDecodeError:
            text = _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text)).rstrip()
            value = _load(text, exact)
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text) or error.msg.startswith("Unterminated")
        problem = "it ends too early. Is it cut off?" if cut_off else f"{error.msg}. Correct it there."
        place = f"{source}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON: {problem}") from error
    except _RepeatedKey as error:
        raise InputError(_repeat_message(text, source, first_line)) from error
    except RecursionError as error:
        raise InputError(too_nested) from error
    except ValueError as error:
        raise InputError(f"{source}, line {first_line}: {str(error).split(':')[0]}. Correct it.") from error
    if too_deep(value):
        raise InputError(too_nested)
    return value


def _repeat_message(text: str, source: object, first_line: int) -> str:
    try:
        repeat = repeated_keys(text)[0]
    except (LookupError, ValueError):  # the text is also broken further on
        return f"{source}: an object holds the same key twice. Keep one."
    line = first_line + text.count("\n", 0, repeat.value[0])
    return f"{source}, line {line}: the key {label(repeat.path)} appears twice. Keep one."


def parse_document(text: str, source: object, *, exact: bool = False) -> Any:
    """One JSON or YAML document."""
    if not text.strip():
        raise InputError(f"{source}: it is empty. Check that it was saved.")
    if text.lstrip().startswith(("{", "[", "/")) and not str(source).endswith(_YAML_SUFFIXES):
        return parse_json(text, source, exact=exact)
    from strictui.util.yamltext import parse_yaml

    return parse_yaml(text, source)


def read_document(path: Path) -> Any:
    return parse_document(read_text(path), path)


def read_records(path: Path, *, exact: bool = False) -> Iterator[tuple[str, Any]]:
    """Each record of JSON Lines, of an array or of a lone document, with its place. Lines are streamed."""
    with open_text(path) as file:
        started = False
        for number, line in enumerate(iter(lambda: file.readline(MAX_CHARACTERS + 1), ""), 1):
            place = f"{path}, line {number}"
            if not within_limit(line, place).strip() or line.lstrip().startswith(("//", "#")):
                continue
            if not started and not _is_record(line, path):
                whole = within_limit("\n" * (number - 1) + line + file.read(MAX_CHARACTERS), path)
                document = parse_document(whole, path, exact=exact)
                entries = document if isinstance(document, list) else [document]
                yield from ((f"{path}, entry {index}", entry) for index, entry in enumerate(entries, 1))
                return
            started = True
            yield place, parse_json(line.lstrip("\ufeff"), path, number, exact=exact)


def _is_record(line: str, path: Path) -> bool:
    line = line.strip()
    return line.startswith("{") and line != "{" and (line.endswith("}") or path.suffix == ".jsonl")
