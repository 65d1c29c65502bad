"""Where a reply's calls, and their names, keys and values, stand in the text of its tokens."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from strictui.checks.reply import markup
from strictui.model.reply import Call
from strictui.util.exact_json import BadJson, parse_exact, value_spans
from strictui.util.jsondata import child, dumps, members

# What stands on each side of a key or a value, in JSON, in XML and in Python's call syntax.
_BEFORE_PIECE = r"""(?<=["'>=.\s\[,:(｜{])"""
_AFTER_PIECE = r"""(?=["'<>\s,\]}):=]|$)"""
_NOT_AN_ATTRIBUTE = r"(?<!parameter )"  # <parameter name="…"> must not be taken for a key called "name"
_EMPTY_STRING = re.compile(r"""(?<=")(?=")|(?<=')(?=')|(?<=>)(?=\s*</)""")
_BEFORE_OPENING_BRACKET = re.compile(r"[\s,]*(?=[{\[])")
_BEFORE_CLOSING_BRACKET = re.compile(r"\s*(?=[}\]])")
_MAX_MARKUP_LENGTH = 200  # before a name
_MAX_PLACES_TRIED = 20  # for one call


@dataclass(frozen=True)
class Piece:
    """A call's name, or one of its keys or plain values."""

    kind: Literal["name", "key", "value"]
    path: str  # empty for a name
    start: int  # inside its quotes, if it has any
    end: int


@dataclass
class CallLayout:
    """One call in the text. Every number is an offset into that text."""

    name: str
    arguments: Any  # as the tokens spell them; None unless they are an object
    start: int  # of its markup
    end: int
    pieces: list[Piece]  # in written order, so the name is first
    member_starts: dict[int, str] = field(default_factory=dict)  # the path of each key and item, in written order
    closers: dict[int, str] = field(default_factory=dict)  # the path of the object or list that each one closes


class _NotFound(Exception):
    """A key or a value is not in the text."""


def locate_calls(text: str, calls: list[Call], *, reasoning: str, prose: str) -> list[CallLayout] | None:
    """The layout of each call, or None if one of them is not in the text.

    A thought or a sentence may rehearse a call, markup and all, so the search goes from the last call backwards.
    """
    start = _span_of(reasoning, text).stop
    end = len(text)
    prose_span = _span_of(prose, text, start)
    layouts: list[CallLayout] = []
    for call in reversed(calls):
        layout = _locate_call(text[:end], call, start, prose_span)
        if layout is None:
            return None
        layouts.insert(0, layout)
        end = layout.start
    return layouts


def _span_of(part: str, text: str, start: int = 0) -> range:
    """Where a part of a reply first stands in the text. It is empty if the tokens do not have it whole."""
    part = part.strip()
    found = text.find(part, start)
    return range(found, found + len(part)) if found >= 0 else range(0)


def _locate_call(text: str, call: Call, start: int, prose: range) -> CallLayout | None:
    """The last place that has a whole call, of those where its name looks most like a call's."""
    names = list(re.compile(re.escape(call.name)).finditer(text, start))
    ranks = [_rank(text, name) for name in names]
    best_rank = min(ranks, default=0)
    best = [name for name, rank in zip(names, ranks, strict=True) if rank == best_rank]
    best.sort(key=lambda name: (name.start() in prose, -name.start()))
    for name in best[:_MAX_PLACES_TRIED]:
        try:
            return _CallReader(text, call, name).read()
        except _NotFound:
            continue
    return None


def _markup_before(text: str, name: re.Match[str]) -> re.Match[str] | None:
    found = markup.BEFORE_NAME.search(text, max(0, name.start() - _MAX_MARKUP_LENGTH), name.start())
    return found if found and found[0] else None


def _rank(text: str, name: re.Match[str]) -> int:
    """How little a place where a tool's name stands looks like a call, from 0 for one in a call's whole markup."""
    before = text[name.start() - 1 : name.start()]
    after = text[name.end() : name.end() + 1]
    if not re.match(r"[\w-]", after) and (found := _markup_before(text, name)):
        return 0 if found["wrapper"] else 1
    return 3 if re.search(r"[\w ]", before + after) else 2


class _CallReader:
    """Follows a call's arguments through the text, from one place where its name stands."""

    def __init__(self, text: str, call: Call, name: re.Match[str]) -> None:
        self._text = text
        self._json = call.arguments
        self._position = name.end()
        before = _markup_before(text, name)
        start = before.start() if before else name.start()
        pieces = [Piece("name", "", name.start(), name.end())]
        self._layout = CallLayout(call.name, _as_object(call.arguments), start, len(text), pieces)
        spans = value_spans(call.arguments) if self._layout.arguments is not None else ()
        self._spans = {span.path: span for span in spans}

    def read(self) -> CallLayout:
        """Raises _NotFound. A call that is no object has only a name, and reaches to the end of the text."""
        layout = self._layout
        if layout.arguments is not None:
            if self._skip(markup.BEFORE_ARGUMENTS):
                self._position += 1
            self._read_members(layout.arguments, "")
            if self._skip(markup.BEFORE_CLOSE):
                layout.closers[self._position] = ""
            self._skip(markup.REST_OF_CALL)
            layout.end = self._position
        return layout

    def _skip(self, pattern: re.Pattern[str]) -> bool:
        """Moves past a pattern, if that comes next."""
        match = pattern.match(self._text, self._position)
        if match:
            self._position = match.end()
        return match is not None

    def _read_members(self, container: Any, path: str) -> None:
        for key, value in members(container):
            member_path = child(path, key)
            key_span = self._spans[member_path].key
            if key_span:
                start = self._read_piece("key", member_path, self._json[key_span.start : key_span.end])
                self._skip(markup.AFTER_KEY)
                self._layout.member_starts[start] = member_path
                self._read_value(value, member_path)
            else:
                self._read_value(value, member_path, is_item=True)

    def _read_value(self, value: Any, path: str, *, is_item: bool = False) -> None:
        if isinstance(value, dict | list):
            has_bracket = self._skip(_BEFORE_OPENING_BRACKET)
            if is_item:
                self._layout.member_starts[self._position] = path
            self._position += has_bracket
            self._read_members(value, path)
            if has_bracket and self._skip(_BEFORE_CLOSING_BRACKET):
                self._layout.closers[self._position] = path
                self._position += 1
            return
        span = self._spans[path].value
        start = self._read_piece("value", path, self._json[span.start : span.end])
        if is_item:
            self._layout.member_starts[start] = path
        if self._text.startswith(('"', "'"), self._position):  # a closing quote must not open the next piece
            self._position += 1

    def _read_piece(self, kind: Literal["key", "value"], path: str, written: str) -> int:
        """Moves past a key or a value, given its JSON text, and returns where it starts."""
        match = _pattern_for(kind, written).search(self._text, self._position)
        if match is None:
            raise _NotFound
        self._layout.pieces.append(Piece(kind, path, match.start(), match.end()))
        self._position = match.end()
        return match.start()


def _as_object(arguments: str) -> Any:
    try:
        value = parse_exact(arguments)
    except BadJson:
        return None
    return value if isinstance(value, dict) else None


def _pattern_for(kind: str, written: str) -> re.Pattern[str]:
    """What finds a key or a value among the tokens, given its JSON text."""
    if written == '""':
        return _EMPTY_STRING
    before = _BEFORE_PIECE + _NOT_AN_ATTRIBUTE if kind == "key" else _BEFORE_PIECE
    return re.compile(f"{before}(?:{'|'.join(_spellings(written))}){_AFTER_PIECE}")


def _spellings(written: str) -> list[str]:
    """A pattern for each way in which the model may have spelled what the tool parser gave as this JSON text."""
    if written.startswith('"'):
        plain = json.loads(written)
        spellings = [written[1:-1], plain, dumps(plain)[1:-1], dumps(plain, ascii_only=True)[1:-1]]
        return [re.escape(spelling) for spelling in spellings]
    if written in ("true", "false", "null"):
        return [written, "None" if written == "null" else written.capitalize()]
    number = written.removesuffix(".0")
    zeros = "0*" if "." in number else r"(?:\.0+)?"  # an XML parser drops them as it converts the text
    return [re.escape(number) + zeros]
