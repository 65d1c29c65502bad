"""Ties the tokens that the mask forced to the arguments that they stand in.

It works on the text of the tokens, so JSON and XML-style call formats take the same path. No threshold on
the removed probability separates help from harm, so a finding goes by where the token stood, and what came of it.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from strictui.checks.grounding.rules import check_value
from strictui.checks.grounding.support import Support
from strictui.model.case import Case
from strictui.model.figures import Xray, XrayToken
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall, JudgedReply
from strictui.util import schema as schemas
from strictui.util.exact_json import BadJson, parse_exact, value_spans
from strictui.util.jsondata import Json, child, dumps, label, lookup, show, split
from strictui.util.text import shorten

_OPENS, _CLOSES = r"""(?<=["'>=.\s\[,:(｜])""", r"""(?=["'<>\s,\]}):=]|$)"""


@dataclass(frozen=True)
class Span:
    kind: str  # name, key or value
    call: int
    path: str | None
    start: int
    end: int


@dataclass(frozen=True)
class Forcing:
    """What the mask did to a reply's values."""

    findings: list[Finding]
    xray: Xray  # with each forced token naming its finding and its place


def check_forcing(case: Case, result: JudgedReply, xray: Xray, support: Support) -> Forcing:
    text = "".join(token.text for token in xray.tokens)
    spans = _locate(text, result)
    if spans is None:
        return Forcing([], replace(xray, unlocated="the arguments could not be found among the tokens"))
    by_place: dict[tuple[int | None, str | None], Finding] = {}
    tokens = []
    offset = 0
    for token in xray.tokens:
        if not token.forced:
            tokens.append(token)
        elif finding := _explain(case, result, support, text, offset, token, spans):
            tokens.append(replace(token, finding=finding.code, call=finding.call, path=finding.path))
            earlier = by_place.get((finding.call, finding.path))
            if earlier is None or (earlier.code == "steered" and finding.code != "steered"):
                by_place[finding.call, finding.path] = finding
        else:
            tokens.append(replace(token, finding=None))
        offset += len(token.text)
    return Forcing(list(by_place.values()), replace(xray, tokens=tokens))


def _locate(text: str, result: JudgedReply) -> list[Span] | None:
    # Reasoning may rehearse the call, so the search starts after it.
    thought = result.reasoning.strip()
    position = text.find(thought) + len(thought) if thought and thought in text else 0
    spans = []
    for index, call in enumerate(result.calls):
        name = re.compile(rf"""(?<![\w ]){re.escape(call.name)}(?![\w ])""").search(text, position)
        name = name or re.compile(re.escape(call.name)).search(text, position)
        if name is None:
            return None
        spans.append(Span("name", index, None, *name.span()))
        position = name.end()
        for kind, path, spellings in _pieces(call):
            pattern = "|".join(map(re.escape, spellings))
            # DeepSeek's markup says string="true" before a value, which must not be taken for one.
            opening = _OPENS + ('(?<!string=")' if kind == "value" else "")
            piece = re.compile(f"{opening}(?:{pattern}){_CLOSES}").search(text, position)
            if piece is None:
                return None
            spans.append(Span(kind, index, path, *piece.span()))
            position = piece.end() + (text[piece.end() : piece.end() + 1] == '"')
    return spans


def _pieces(call: JudgedCall) -> Iterator[tuple[str, str, list[str]]]:
    """The keys and plain values of a call in written order, each with the ways it may be spelled."""
    try:
        value = parse_exact(call.arguments)
    except BadJson:
        return
    for place in sorted(value_spans(call.arguments), key=lambda each: each.value) if isinstance(value, dict) else ():
        if place.key:
            yield "key", place.path, _spellings(call.arguments[slice(*place.key)])
        if (written := call.arguments[slice(*place.value)])[0] not in "{[":
            yield "value", place.path, _spellings(written)


def _spellings(written: str) -> list[str]:
    if not written.startswith('"'):
        return [written, written.removesuffix(".0"), {"null": "None"}.get(written, written.capitalize())]
    plain = json.loads(written)
    return [written[1:-1], plain, dumps(plain)[1:-1], dumps(plain, ascii_only=True)[1:-1]]


def _explain(
    case: Case, result: JudgedReply, support: Support, text: str, offset: int, token: XrayToken, spans: list[Span]
) -> Finding | None:
    wanted = token.choices[0]
    # What the two tokens share was not forced; the mask acted where they part.
    shared = next(n for n in range(len(wanted.text), -1, -1) if text.startswith(wanted.text[:n], offset))
    at, rest = offset + shared, wanted.text[shared:]
    span = next((each for each in spans if each.start <= at <= each.end), None)
    span = span or next(
        (e for e in spans if e.kind == "value" and at < e.start and not text[at : e.start].strip('" ')), None
    )
    if span is None:
        return _lost_at_close(case, result, text, at, rest, spans)
    meant = text[span.start : at] + rest
    odds = f"({wanted.probability:.1%})"
    call = result.calls[span.call]
    tool = case.tools.get(call.name)
    if span.kind == "name":
        message = f'the model wanted another tool, "{shorten(meant, 30)}…" {odds}'
        return Finding("forced", "warning", message, span.call) if re.match(r"[\w.-]", rest) else None
    assert span.path is not None
    if span.kind == "key":
        return _lost_key(tool.schema if tool else {}, call, span, meant, odds)
    value = lookup(call.decoded, span.path)
    if at == span.end and _only_syntax(value, rest):
        return _lost_at_close(case, result, text, at, rest, spans)
    if at <= span.start and not rest.strip(" \n" + '"' * (at < span.start or not isinstance(value, str))):
        # Spacing or a quote before the value. A quote at a string's start would have left it empty.
        return None
    nodes = schemas.describing(tool.schema, span.path) if tool else []
    said = check_value(value, split(span.path)[-1], nodes, support, free_text=False) is None
    words = re.findall(r"\w+", meant.casefold())
    cut_short = at == span.end and (isinstance(value, str) or bool(re.match(r"\d", rest)))
    spelled = str(value).casefold()
    kept = said and not cut_short and all(word in spelled for word in words)
    wish = f'the model wanted "{shorten(meant.strip(chr(34) + " ")[-30:] or meant, 30)}…" {odds}'
    if kept:
        return Finding("steered", "note", f"{wish}, and {show(value)} still holds what was asked", span.call, span.path)
    return Finding("forced", "warning", wish, span.call, span.path)


def _only_syntax(value: Any, rest: str) -> bool:
    """Whether a token wanted at a value's end would have left the value as it is."""
    return bool(re.match(r'["\n<]|$' if isinstance(value, str) else r"[^\d.eE]|$", rest))


def _absent_keys(schema: Json, call: JudgedCall, parent: str) -> list[str]:
    present = lookup(call.decoded, parent)
    declared = [key for node in schemas.describing(schema, parent) for key in schemas.properties(node)]
    return [key for key in declared if key not in present]


def _lost_key(schema: Json, call: JudgedCall, span: Span, meant: str, odds: str) -> Finding | None:
    parent = (span.path or "").rpartition("/")[0]
    start = re.match(r"[\w-]*", meant)
    assert start
    if not start[0] or any(key.startswith(start[0]) for key in lookup(call.decoded, parent)):
        return None  # it only wanted another order
    keys = [key for key in _absent_keys(schema, call, parent) if key.startswith(start[0])]
    if len(keys) == 1:
        message = f"the model wanted this key next {odds}, but key order is fixed, and the call lacks it"
        return Finding("dropped_key", "warning", message, span.call, child(parent, keys[0]))
    which = f"one of {', '.join(keys)}" if keys else "which the schema does not allow"
    message = f'the model wanted a key "{start[0]}…" {odds}, {which}'
    return Finding("dropped_key", "warning", message, span.call, parent)


def _lost_at_close(case: Case, result: JudgedReply, text: str, at: int, rest: str, spans: list[Span]) -> Finding | None:
    """The model wanted a comma, and got the end of an object or a list."""
    last = next((span for span in reversed(spans) if span.end <= at), None)
    closer = text[at : at + 1]
    if last is None or last.kind != "value" or not rest.startswith(",") or closer not in ("}", "]"):
        return None
    between = text[last.end : at]
    if between.strip('"]} \n'):
        return None
    parts = (last.path or "").split("/")[: -1 - between.count("}") - between.count("]")]
    if not parts:  # it is past the arguments
        return None
    parent, call = "/".join(parts), result.calls[last.call]
    if closer == "]":
        return Finding("forced", "warning", "the model wanted another item, and the list was closed", last.call, parent)
    tool = case.tools.get(call.name)
    keys = _absent_keys(tool.schema, call, parent) if tool else []
    if len(keys) == 1:
        message = "the model wanted another key when none could follow, and the call lacks only this one"
        return Finding("dropped_key", "warning", message, last.call, child(parent, keys[0]))
    where = f" of {label(parent)}" if parent else ""
    message = f"the model wanted another key{where} when none could follow; which one cannot be known"
    return Finding("dropped_key", "warning" if keys else "note", message, last.call, parent)
