"""Ties the tokens that the mask forced to the arguments that they stand in.

It works on the text of the tokens, so JSON and XML-style call formats take the same path. No threshold on
the removed probability separates help from harm, so a finding goes by where the token stood, and what came of it.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from msgspec.structs import replace

from strictui.checks.grounding.rules import check_value
from strictui.checks.grounding.support import Support
from strictui.model.case import Case
from strictui.model.figures import TokenChoice, Xray
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall, JudgedReply
from strictui.util import schema as schemas
from strictui.util.exact_json import BadJson, parse_exact, repeated_keys, value_spans
from strictui.util.jsondata import Json, child, dumps, label, lookup, show, split
from strictui.util.text import shorten

# What stands on each side of a key or a value, in JSON, in XML and in Python's call syntax.
_BEFORE_PIECE = r"""(?<=["'>=.\s\[,:(｜])"""
_AFTER_PIECE = r"""(?=["'<>\s,\]}):=]|$)"""
# DeepSeek's markup says string="true" before a value, which must not be taken for one.
_NOT_AN_ATTRIBUTE = r'(?<!string=")'
_MAX_QUOTED_LENGTH = 30  # of what the model wanted, in a message


@dataclass(frozen=True)
class Forcing:
    """What the mask did to a reply's values."""

    findings: list[Finding]
    xray: Xray  # with each forced token naming its finding and its place


@dataclass(frozen=True)
class _Piece:
    """A call's name, or one of its keys or plain values, and where it stands in the text of the tokens."""

    kind: Literal["name", "key", "value"]
    call: int
    path: str  # empty for a name
    start: int  # inside its quotes, if it has any
    end: int


@dataclass(frozen=True)
class _Divergence:
    """The point at which the text parts from a token that the model wanted."""

    at: int  # an offset into the text
    wanted: str  # the part of that token which would have followed
    probability: float

    @property
    def odds(self) -> str:
        return f"({self.probability:.1%})"


def check_forcing(case: Case, result: JudgedReply, xray: Xray, support: Support) -> Forcing:
    """Explains each forced token of an X-ray. A place in the arguments gets one finding at most."""
    text = "".join(token.text for token in xray.tokens)
    if any(_repeats_a_key(call.arguments) for call in result.calls):
        return Forcing([], replace(xray, unlocated="a key appears twice, so a token has no one place"))
    pieces = _locate(text, result)
    if pieces is None:
        return Forcing([], replace(xray, unlocated="the arguments could not be found among the tokens"))

    explainer = _Explainer(case, result.calls, support, text, pieces)
    findings = []
    tokens = []
    offset = 0
    for token in xray.tokens:
        if not token.forced:
            tokens.append(token)
        elif finding := explainer.explain(_divergence(text, offset, token.choices[0])):
            findings.append(finding)
            tokens.append(replace(token, finding=finding.code, call=finding.call, path=finding.path))
        else:
            tokens.append(replace(token, finding=None))
        offset += len(token.text)
    return Forcing(_one_per_place(findings), replace(xray, tokens=tokens))


def _repeats_a_key(arguments: str) -> bool:
    try:
        parse_exact(arguments)
    except BadJson:
        return False
    return bool(repeated_keys(arguments))


def _divergence(text: str, offset: int, wanted: TokenChoice) -> _Divergence:
    """Where the text at `offset` parts from the wanted token. What the two share was not forced."""
    shared = wanted.text
    while not text.startswith(shared, offset):
        shared = shared[:-1]
    return _Divergence(offset + len(shared), wanted.text.removeprefix(shared), wanted.probability)


def _one_per_place(findings: list[Finding]) -> list[Finding]:
    """The first finding of each place, except that `steered`, the mildest, gives way to any other."""
    by_place: dict[tuple[int | None, str | None], Finding] = {}
    for finding in findings:
        place = (finding.call, finding.path)
        earlier = by_place.get(place)
        if earlier is None or (earlier.code == "steered" and finding.code != "steered"):
            by_place[place] = finding
    return list(by_place.values())


def _locate(text: str, result: JudgedReply) -> list[_Piece] | None:
    """The pieces of every call in written order, or None if one of them is not in the text."""
    position = 0
    reasoning = result.reasoning.strip()
    if reasoning in text:  # it may rehearse the call, so the search starts after it
        position = text.index(reasoning) + len(reasoning)

    pieces = []
    for index, call in enumerate(result.calls):
        name = _find_name(call.name, text, position)
        if name is None:
            return None
        pieces.append(_Piece("name", index, "", name.start(), name.end()))
        position = name.end()
        for kind, path, written in _keys_and_values(call.arguments):
            match = _pattern_for(kind, written).search(text, position)
            if match is None:
                return None
            pieces.append(_Piece(kind, index, path, match.start(), match.end()))
            position = match.end()
            if text.startswith('"', position):  # a closing quote must not open the next piece
                position += 1
    return pieces


def _find_name(name: str, text: str, position: int) -> re.Match[str] | None:
    """A tool's name in the text. A place that is neither in prose nor in a longer name is preferred."""
    anywhere = re.escape(name)
    set_apart = rf"(?<![\w ]){anywhere}(?![\w ])"
    return re.compile(set_apart).search(text, position) or re.compile(anywhere).search(text, position)


def _keys_and_values(arguments: str) -> Iterator[tuple[Literal["key", "value"], str, str]]:
    """The kind, path and JSON text of each key and plain value of a call, in written order."""
    try:
        if not isinstance(parse_exact(arguments), dict):
            return
    except BadJson:
        return
    for span in sorted(value_spans(arguments), key=lambda each: each.value.start):
        if span.key:
            yield "key", span.path, arguments[span.key.start : span.key.end]
        written = arguments[span.value.start : span.value.end]
        if not written.startswith(("{", "[")):
            yield "value", span.path, written


def _pattern_for(kind: str, written: str) -> re.Pattern[str]:
    """What finds a key or a value among the tokens, given its JSON text."""
    before = _BEFORE_PIECE + _NOT_AN_ATTRIBUTE if kind == "value" else _BEFORE_PIECE
    spellings = "|".join(re.escape(spelling) for spelling in _spellings(written))
    return re.compile(f"{before}(?:{spellings}){_AFTER_PIECE}")


def _spellings(written: str) -> list[str]:
    """The ways in which the model may have spelled what the tool parser gave as this JSON text."""
    if written.startswith('"'):
        plain = json.loads(written)
        return [written[1:-1], plain, dumps(plain)[1:-1], dumps(plain, ascii_only=True)[1:-1]]
    as_python = "None" if written == "null" else written.capitalize()
    return [written, written.removesuffix(".0"), as_python]


@dataclass(frozen=True)
class _Explainer:
    """Says what came of each forced token of one reply."""

    case: Case
    calls: list[JudgedCall]
    support: Support
    text: str  # of all the tokens
    pieces: list[_Piece]

    def explain(self, divergence: _Divergence) -> Finding | None:
        """The finding for one forced token, or None if no rule ties it to a name, a key or a value."""
        piece = self._piece_at(divergence.at)
        if piece is None:
            return self._at_close(divergence)
        if piece.kind == "name":
            return self._in_name(piece, divergence)
        if piece.kind == "key":
            return self._in_key(piece, divergence)
        return self._in_value(piece, divergence)

    def _piece_at(self, offset: int) -> _Piece | None:
        """The piece that holds an offset, or else the value that follows it after only spaces and quotes."""
        for piece in self.pieces:
            if piece.start <= offset <= piece.end:
                return piece
        for piece in self.pieces:
            if piece.kind == "value" and offset < piece.start and not self.text[offset : piece.start].strip('" '):
                return piece
        return None

    def _meant(self, piece: _Piece, divergence: _Divergence) -> str:
        """How a piece would have begun without the mask."""
        return self.text[piece.start : divergence.at] + divergence.wanted

    def _schema(self, call: int) -> Json:
        tool = self.case.tools.get(self.calls[call].name)
        return tool.schema if tool else {}

    def _written(self, call: int, path: str) -> Any:
        """The value at `path` as the tokens spell it. A call that was cut off or double-encoded decodes otherwise."""
        return lookup(parse_exact(self.calls[call].arguments), path)

    def _absent_keys(self, call: int, path: str) -> list[str]:
        """The keys that the schema declares for the object at `path`, and that the call lacks."""
        present = self._written(call, path)
        absent = []
        for node in schemas.describing(self._schema(call), path):
            absent += [key for key in schemas.properties(node) if key not in present]
        return absent

    def _in_name(self, piece: _Piece, divergence: _Divergence) -> Finding | None:
        if not re.match(r"[\w.-]", divergence.wanted):  # it wanted other markup, and not another name
            return None
        meant = shorten(self._meant(piece, divergence), _MAX_QUOTED_LENGTH)
        return Finding("forced", "warning", f'the model wanted another tool, "{meant}…" {divergence.odds}', piece.call)

    def _in_key(self, piece: _Piece, divergence: _Divergence) -> Finding | None:
        parent = piece.path.rpartition("/")[0]
        prefix_match = re.match(r"[\w-]+", self._meant(piece, divergence))
        if prefix_match is None:
            return None
        prefix = prefix_match[0]
        if any(key.startswith(prefix) for key in self._written(piece.call, parent)):
            return None  # it only wanted another order

        keys = [key for key in self._absent_keys(piece.call, parent) if key.startswith(prefix)]
        if len(keys) == 1:
            message = f"the model wanted this key next {divergence.odds}, but key order is fixed, and the call lacks it"
            return Finding("dropped_key", "warning", message, piece.call, child(parent, keys[0]))
        which = f"one of {', '.join(keys)}" if keys else "which the schema does not allow"
        message = f'the model wanted a key "{prefix}…" {divergence.odds}, {which}'
        return Finding("dropped_key", "warning", message, piece.call, parent)

    def _in_value(self, piece: _Piece, divergence: _Divergence) -> Finding | None:
        value = self._written(piece.call, piece.path)
        if divergence.at == piece.end and _ends_value(value, divergence.wanted):
            return self._at_close(divergence)
        if _only_leads_up_to(value, piece, divergence):
            return None

        meant = self._meant(piece, divergence)
        ending = meant.strip('" ')[-_MAX_QUOTED_LENGTH:]
        wish = f'the model wanted "{ending or shorten(meant, _MAX_QUOTED_LENGTH)}…" {divergence.odds}'
        if self._holds_what_was_asked(value, piece, divergence):
            message = f"{wish}, and {show(value)} still holds what was asked"
            return Finding("steered", "note", message, piece.call, piece.path)
        return Finding("forced", "warning", wish, piece.call, piece.path)

    def _holds_what_was_asked(self, value: Any, piece: _Piece, divergence: _Divergence) -> bool:
        """Whether a value is whole, is in the conversation, and has each word that the model meant to write."""
        would_go_on = isinstance(value, str) or re.match(r"\d", divergence.wanted)
        if divergence.at == piece.end and would_go_on:
            return False
        nodes = schemas.describing(self._schema(piece.call), piece.path)
        if check_value(value, split(piece.path)[-1], nodes, self.support, free_text=False):
            return False
        meant_words = re.findall(r"\w+", self._meant(piece, divergence).casefold())
        spelled = str(value).casefold()
        return all(word in spelled for word in meant_words)

    def _at_close(self, divergence: _Divergence) -> Finding | None:
        """The finding where the model wanted a comma, and got the end of an object or a list."""
        at = divergence.at
        if not divergence.wanted.startswith(",") or not self.text.startswith(("}", "]"), at):
            return None
        last = next((piece for piece in reversed(self.pieces) if piece.end <= at), None)
        if last is None or last.kind != "value":
            return None
        path = _container_closed(last.path, self.text[last.end : at])
        if path is None:
            return None
        if self.text[at] == "]":
            message = "the model wanted another item, and the list was closed"
            return Finding("forced", "warning", message, last.call, path)

        keys = self._absent_keys(last.call, path)
        if len(keys) == 1:
            message = "the model wanted another key when none could follow, and the call lacks only this one"
            return Finding("dropped_key", "warning", message, last.call, child(path, keys[0]))
        where = f" of {label(path)}" if path else ""
        message = f"the model wanted another key{where} when none could follow; which one cannot be known"
        return Finding("dropped_key", "warning" if keys else "note", message, last.call, path)


def _ends_value(value: Any, wanted: str) -> bool:
    """Whether text that was wanted at a value's end would have left the value as it is."""
    if not wanted:
        return True
    if isinstance(value, str):
        return wanted.startswith(('"', "\n", "<"))
    return not re.match(r"[\d.eE]", wanted)


def _only_leads_up_to(value: Any, piece: _Piece, divergence: _Divergence) -> bool:
    """Whether the model wanted nothing but spacing or a quote before a value."""
    if divergence.at > piece.start:
        return False
    if divergence.at == piece.start and isinstance(value, str):
        return not divergence.wanted.strip(" \n")  # a quote at a string's start would have left it empty
    return not divergence.wanted.strip(' \n"')


def _container_closed(value_path: str, between: str) -> str | None:
    """The path of the object or list that a bracket closes, given the last value and the text between the two.

    It is None if more than closing marks stand between them, or if the bracket is past the arguments.
    """
    if between.strip('"]} \n'):
        return None
    levels_up = 1 + between.count("}") + between.count("]")
    parts = value_path.split("/")[:-levels_up]
    return "/".join(parts) if parts else None
