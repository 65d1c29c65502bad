"""Says what came of each token that the mask forced.

It works on the text of the tokens, so JSON and XML-style call formats take the same path. No threshold on
the removed probability separates help from harm, so a finding goes by where the token stood, and what came of it.
A token goes without a finding only where a rule shows that it changed nothing but syntax.
"""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from strictui.checks.grounding.rules import is_supported, keeps_meaning
from strictui.checks.grounding.support import Support
from strictui.checks.reply import markup
from strictui.checks.xray.layout import CallLayout, Piece, locate_calls
from strictui.model.case import Case
from strictui.model.figures import TokenChoice, Xray
from strictui.model.findings import Finding, Severity
from strictui.model.reply import Call
from strictui.model.result import JudgedReply
from strictui.probe.policy import ToolLevel
from strictui.util.exact_json import BadJson, parse_exact, repeated_keys
from strictui.util.jsondata import Json, child, label, lookup, show
from strictui.util.schema import ValueSchema
from strictui.util.text import shorten

_MAX_QUOTED_LENGTH = 30  # of what the model wanted, in a message
_FILLER = re.compile(r"""(?:[\s"']|\\[nt"]?)*""")  # spacing and quotes, also as double encoding escapes them
_STRING_END = re.compile(r'"[,}\]]')
_KEY = re.compile(r"[\w-]+")
_NEXT_KEY = re.compile(r"""(?:,?\s*["']|<parameter=|<arg_key>|<[^<>]* name=")([\w-]+.*)""", re.DOTALL)
_KEY_END = re.compile(r'["<>]')
_TYPE_NAMES = {str: "a string", bool: "a boolean", list: "a list", dict: "an object", type(None): "null"}
_TYPE_STARTS = {
    "a string": re.compile('"'),
    "a number": re.compile(r"-?\d"),
    "a boolean": re.compile(r"(?:true|false)\b"),
    "a list": re.compile(r"\["),
    "an object": re.compile(r"\{"),
}


@dataclass(frozen=True)
class Forcing:
    """What the mask did to a reply's values."""

    findings: list[Finding]
    xray: Xray  # with each forced token naming its finding and its place


@dataclass(frozen=True)
class _Divergence:
    """The point at which the text parts from a token that the model wanted."""

    token: TokenChoice
    token_start: int  # an offset into the text, as is the next
    at: int
    wanted: str  # the part of that token which would have followed

    @property
    def odds(self) -> str:
        return f"({self.token.probability:.1%})"

    @property
    def wish(self) -> str:
        return f"the model wanted {show(self.token.text, _MAX_QUOTED_LENGTH)} {self.odds}"


def check_forcing(
    case: Case, result: JudgedReply, written: list[Call], xray: Xray, support: Support, levels: Mapping[str, ToolLevel]
) -> Forcing:
    """Explains each forced token of an X-ray. A place in the arguments gets one finding at most.

    `written` has the result's calls as the model wrote them, before any lane rewrote them. A tool that `levels`
    lacks may have been held to its whole schema.
    """
    text = "".join(token.text for token in xray.tokens)
    if any(_repeats_a_key(call.arguments) for call in written):
        return Forcing([], replace(xray, unlocated="a key appears twice, so a token has no one place"))
    layouts = locate_calls(text, written, reasoning=result.reasoning, prose=result.text)
    if layouts is None:
        return Forcing([], replace(xray, unlocated="the arguments could not be found among the tokens"))

    calls = []
    for index, layout in enumerate(layouts):
        explainer = _EXPLAINERS[levels.get(layout.name, "strict")]
        calls.append(explainer(case, support, text, index, layout))
    findings = []
    tokens = []
    offset = 0
    for token in xray.tokens:
        if not token.forced:
            tokens.append(token)
        elif finding := _explain(case, text, calls, divergence_at(text, offset, token.choices[0])):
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


def divergence_at(text: str, offset: int, wanted: TokenChoice) -> _Divergence:
    """Where the text at `offset` parts from the wanted token. What the two share was not forced."""
    shared = wanted.text
    while not text.startswith(shared, offset):
        shared = shared[:-1]
    return _Divergence(wanted, offset, offset + len(shared), wanted.text.removeprefix(shared))


def _one_per_place(findings: list[Finding]) -> list[Finding]:
    """The first finding of each place, except that a note gives way to a warning, and `unexplained` to a reason."""

    def weight(finding: Finding) -> tuple[bool, bool]:
        return finding.severity == "warning", finding.code != "unexplained"

    by_place: dict[tuple[int | None, str | None], Finding] = {}
    for finding in findings:
        place = (finding.call, finding.path)
        by_place[place] = max(by_place.get(place, finding), finding, key=weight)
    return list(by_place.values())


def _explain(case: Case, text: str, calls: list["_CallExplainer"], divergence: _Divergence) -> Finding | None:
    """The finding for one forced token, or None if it changed only syntax."""
    for call in calls:
        if call.holds(divergence):
            return call.explain(divergence)

    wanted = divergence.token.text.strip()
    if calls and divergence.at >= calls[0].layout.end:
        if not wanted or markup.closes(wanted):
            return None
        if markup.opens_call(wanted) and divergence.at >= calls[-1].layout.end:
            if case.params.parallel_calls is False:  # the request asked for just this
                return None
            message = f"the model wanted another call {divergence.odds}, and none could follow"
            return Finding("forced", "warning", message, calls[-1].index)
    return Finding("unexplained", "note", f"a token was forced outside the calls: {divergence.wish}")


@dataclass(frozen=True)
class _CallExplainer:
    """Says what came of each forced token of one call. Its methods return None for a push on syntax alone."""

    case: Case
    support: Support
    text: str  # of all the tokens
    index: int
    layout: CallLayout

    def holds(self, divergence: _Divergence) -> bool:
        """Whether a forced token is in the call, or leads straight into it."""
        layout = self.layout
        if divergence.at < layout.start:
            return not re.search(r"\w", self.text[divergence.token_start : layout.start])
        ends_last_piece = divergence.at == layout.pieces[-1].end
        return divergence.at < layout.end or ends_last_piece

    def explain(self, divergence: _Divergence) -> Finding | None:
        piece = next((each for each in self.layout.pieces if each.start <= divergence.at <= each.end), None)
        if piece is None:
            return self._in_markup(divergence)
        if piece.kind == "name":
            return self._in_name(piece, divergence)
        if piece.kind == "key":
            return self._in_key(piece, divergence)
        return self._in_value(piece, divergence)

    @property
    def _schema(self) -> Json:
        tool = self.case.tools.get(self.layout.name)
        return tool.schema if tool else {}

    def _finding(self, code: str, message: str, path: str | None = None, severity: Severity = "warning") -> Finding:
        return Finding(code, severity, message, self.index, path)

    def _unexplained(self, divergence: _Divergence, path: str | None = None) -> Finding:
        message = f"a token was forced, and what that changed is not known: {divergence.wish}"
        return self._finding("unexplained", message, path)

    def _meant(self, piece: Piece, divergence: _Divergence) -> str:
        """How a piece would have begun without the mask."""
        return self.text[piece.start : divergence.at] + divergence.wanted

    def _written(self, path: str) -> Any:
        return lookup(self.layout.arguments, path)

    def _absent_keys(self, path: str) -> list[str]:
        """The keys that the schema declares for the object at `path`, and that the call lacks."""
        present = self._written(path)
        return [key for key in ValueSchema.at(self._schema, path).declared if key not in present]

    # In a name, a key or a value

    def _in_name(self, piece: Piece, divergence: _Divergence) -> Finding | None:
        is_inside = piece.start < divergence.at < piece.end  # so it wanted a shorter name, if nothing else
        if not re.match(r"[\w.-]", divergence.wanted) and not (is_inside and divergence.wanted):
            return self._in_markup(divergence)
        meant = shorten(self._meant(piece, divergence), _MAX_QUOTED_LENGTH)
        return self._finding("forced", f'the model wanted another tool, "{meant}…" {divergence.odds}')

    def _in_key(self, piece: Piece, divergence: _Divergence) -> Finding | None:
        if divergence.at == piece.end and not _KEY.match(divergence.wanted):
            return self._in_markup(divergence)
        meant = _without_filler(self._meant(piece, divergence))
        if not meant:
            return None
        if markup.closes(meant):
            return self._forced_member(piece.path, divergence)
        if not _KEY.match(meant):
            return self._unexplained(divergence, piece.path)
        return self._lost_key(piece.path.rpartition("/")[0], meant, divergence)

    def _lost_key(self, parent: str, meant: str, divergence: _Divergence) -> Finding | None:
        """The finding for a key of the object at `parent` that would have begun as `meant` does."""
        prefix = _KEY.findall(meant)[0]
        is_whole = meant != prefix
        present = self._written(parent)
        if prefix in present or any(key.startswith(meant) for key in present):
            return None  # it only wanted another order

        keys = [key for key in self._absent_keys(parent) if key.startswith(prefix)]
        if is_whole and prefix in keys:
            keys = [prefix]
        if len(keys) == 1:
            message = f"the model wanted this key next {divergence.odds}, but key order is fixed, and the call lacks it"
            return self._finding("dropped_key", message, child(parent, keys[0]))
        which = f"one of {', '.join(keys)}" if keys else "which the schema does not allow"
        return self._finding("dropped_key", f'the model wanted a key "{prefix}…" {divergence.odds}, {which}', parent)

    def _in_value(self, piece: Piece, divergence: _Divergence) -> Finding | None:
        value = self._written(piece.path)
        is_quoted = isinstance(value, str) and self.text[piece.start - 1] in "\"'"
        if divergence.at == piece.end and _ends_value(value, divergence.wanted, is_quoted=is_quoted):
            return self._in_markup(divergence)
        if divergence.at <= piece.start:
            is_in_string = is_quoted and divergence.at == piece.start  # a quote there would have left it empty
            lead_up = divergence.wanted.strip() if is_in_string else _without_filler(divergence.wanted)
            if not lead_up:
                return None
            divergence = dataclasses.replace(divergence, wanted=lead_up)

        written = self.text[piece.start : divergence.at]
        wanted = _within_value(divergence.wanted, is_quoted=is_quoted)
        was_cut = isinstance(value, str) and divergence.at == piece.end
        if not was_cut and (written or wanted) and keeps_meaning(value, written, wanted, self.support):
            return self._steered_if_supported(piece, self._wish_for(piece, divergence))
        return self._finding("forced", self._wish_for(piece, divergence), piece.path)

    def _wish_for(self, piece: Piece, divergence: _Divergence) -> str:
        written = self.text[piece.start : divergence.at]
        if written and not written.endswith("\\") and _STRING_END.match(divergence.wanted):
            ending = written[-_MAX_QUOTED_LENGTH:]
            return f'the model wanted it to end at "{_with_breaks_shown(ending)}" {divergence.odds}'
        meant = self._meant(piece, divergence)
        ending = meant.strip('" ')[-_MAX_QUOTED_LENGTH:] or shorten(meant, _MAX_QUOTED_LENGTH)
        return f'the model wanted "{_with_breaks_shown(ending)}…" {divergence.odds}'

    def _steered_if_supported(self, piece: Piece, wish: str) -> Finding:
        value = self._written(piece.path)
        if is_supported(value, piece.path, self._schema, self.support):
            return self._finding("steered", f"{wish}, and {show(value)} still holds what was asked", piece.path, "note")
        return self._finding("forced", wish, piece.path)

    # Between them

    def _in_markup(self, divergence: _Divergence) -> Finding | None:
        pieces = self.layout.pieces
        previous = next((piece for piece in reversed(pieces) if piece.end <= divergence.at), None)
        if previous is None:
            return self._before_name(divergence)
        if self.layout.arguments is None and not self._in_envelope(divergence):
            return self._unexplained(divergence)  # in arguments that cannot be read, syntax is not told from values
        following = next((piece for piece in pieces if piece.start >= divergence.at and piece is not previous), None)
        aligned = _aligned(self.text, divergence, following.start if following else self.layout.end)
        if following and aligned.at == following.start and aligned.wanted:
            if following.kind == "key":
                return self._in_key(following, aligned)
            return self._in_value(following, aligned)

        # A token may start in the middle of a tag, so tags are compared from their starts.
        start = _start_of_tag(self.text, previous.end, aligned.at)
        got = self.text[start : self.layout.end]
        meant = self.text[start : aligned.at] + aligned.wanted
        if start in self.layout.closers:
            path = self.layout.closers[start]
            if not self._written(path):  # in an empty one, even a quote opens a member
                meant = meant or divergence.wanted.strip()
            is_first_member = meant and not self._written(path) and not markup.closes(meant)
            if meant.startswith(",") or markup.opens_key(meant) or is_first_member:
                return self._closed_early(path, meant, divergence)
        if not meant or (not aligned.wanted and markup.is_tag(meant)):
            return None
        if markup.closes(meant) and (
            got.startswith(",") or markup.opens_key(got) or start in self.layout.member_starts
        ):
            return self._forced_next(start, divergence)
        if following and self.text.endswith(' string="', 0, aligned.at):
            return self._other_type(following, aligned)
        if (markup.is_tag(meant) and got.startswith("<")) or (markup.closes(meant) and markup.closes(got)):
            return None
        return self._stray(previous, divergence, meant)

    def _in_envelope(self, divergence: _Divergence) -> bool:
        """Whether a forced token that follows the name still comes before the arguments."""
        return not re.search("[{<(]", self.text[self.layout.pieces[0].end : divergence.at])

    def _before_name(self, divergence: _Divergence) -> Finding | None:
        opens_call = divergence.token_start <= self.layout.start
        is_required = self.case.params.tool_mode in ("required", "named")
        if self.index == 0 and (opens_call or is_required):  # only the request's tool_choice makes a model call
            return None
        wanted = divergence.token.text.strip()
        if opens_call and wanted and not markup.opens_call(wanted) and not wanted.startswith("</"):
            return self._finding("forced", f"{divergence.wish}, and this call was forced in")
        aligned = _aligned(self.text, divergence, self.layout.pieces[0].start)
        if self.text.startswith(aligned.wanted, aligned.at):
            return None
        meant = self.text[_start_of_tag(self.text, self.layout.start, aligned.at) : aligned.at] + aligned.wanted
        is_markup = markup.is_tag(meant) or markup.is_envelope(aligned.wanted)
        return None if is_markup and not markup.END_OF_TURN.match(meant) else self._unexplained(divergence)

    def _stray(self, previous: Piece, divergence: _Divergence, meant: str) -> Finding | None:
        """The finding for something wanted after `previous` that neither opens nor closes anything there."""
        since = self.text[previous.end : divergence.at]
        # A word just after a string shows that the model did not mean its last quote to close it.
        would_go_on = not since.strip() or (since == '"' and _KEY.match(meant))
        if previous.kind == "value" and would_go_on:
            return self._finding("forced", self._wish_for(previous, divergence), previous.path)
        if self._in_envelope(divergence) and markup.is_envelope(divergence.token.text):
            return None
        return self._unexplained(divergence, previous.path if previous.kind == "key" else None)

    def _other_type(self, piece: Piece, divergence: _Divergence) -> Finding | None:
        """DeepSeek's string="true" does the work of JSON's opening quote."""
        if not isinstance(self._written(piece.path), str):
            return None
        return self._steered_if_supported(piece, f"the model wanted a value that is no string {divergence.odds}")

    def _forced_next(self, offset: int, divergence: _Divergence) -> Finding | None:
        """The finding where the model wanted to close, and got the way to the member that follows `offset`."""
        path = next((path for start, path in self.layout.member_starts.items() if start >= offset), None)
        if path is not None:
            return self._forced_member(path, divergence)
        return self._unexplained(divergence) if self.layout.arguments is None else None

    def _forced_member(self, path: str, divergence: _Divergence) -> Finding:
        what = "item" if isinstance(self._written(path.rpartition("/")[0]), list) else "key"
        message = f"the model wanted to stop {divergence.odds}, and this {what} was forced in"
        if what == "key" and self._written(path) is None:
            return self._finding("steered", f"{message}, but it is null", path, "note")
        return self._finding("forced", message, path)

    def _closed_early(self, path: str, meant: str, divergence: _Divergence) -> Finding:
        """The finding where the model wanted another member, and got the end of the object or list at `path`."""
        present = self._written(path)
        if isinstance(present, list):
            return self._finding("forced", "the model wanted another item, and the list was closed", path)
        named = _NEXT_KEY.match(meant)
        if named and (lost := self._lost_key(path, named[1], divergence)):
            return lost

        keys = self._absent_keys(path)
        if len(keys) == 1:
            message = "the model wanted another key when none could follow, and the call lacks only this one"
            return self._finding("dropped_key", message, child(path, keys[0]))
        where = f" of {label(path)}" if path else ""
        message = f"the model wanted another key{where} when none could follow; which one cannot be known"
        was_emptied = bool(path) and not present
        return self._finding("dropped_key", message, path, "warning" if keys or was_emptied else "note")


class _EnvelopeExplainer(_CallExplainer):
    """For a call whose grammar had nothing of its schema, so that only syntax can have forced a token."""

    def _lost_key(self, parent: str, meant: str, divergence: _Divergence) -> Finding | None:
        return self._unexplained(divergence, parent)

    def _forced_member(self, path: str, divergence: _Divergence) -> Finding:
        what = "item" if isinstance(self._written(path.rpartition("/")[0]), list) else "key"
        message = f"the model wanted to stop in a way that the call's syntax forbids {divergence.odds}"
        return self._finding("forced", f"{message}, and this {what} followed", path)

    def _closed_early(self, path: str, meant: str, divergence: _Divergence) -> Finding:
        return self._unexplained(divergence, path)


class _TypedExplainer(_EnvelopeExplainer):
    """For a call whose grammar had its keys and JSON types, but no rule about a value, `required` or key order."""

    def explain(self, divergence: _Divergence) -> Finding | None:
        return self._wrong_type(divergence) or super().explain(divergence)

    def _wrong_type(self, divergence: _Divergence) -> Finding | None:
        """The finding where a value starts, and the model wanted one of another type."""
        path = self._value_starting_at(divergence.at)
        wanted = divergence.wanted.strip()
        if path is None or not wanted or markup.closes(wanted):
            return None
        value = self._written(path)
        got = _TYPE_NAMES.get(type(value), "a number")
        meant = next((name for name, start in _TYPE_STARTS.items() if start.match(wanted)), None)
        if meant == got:
            return None
        if meant is None:  # a bare word: where a string stands, only its quotes were missing
            if isinstance(value, str | None) or keeps_meaning(value, "", wanted, self.support):
                return None
            wish = f'the model wanted "{shorten(wanted, _MAX_QUOTED_LENGTH)}…" {divergence.odds}'
            return self._finding("forced", f"{wish}, which is not {got}", path)
        wish = f"the model wanted {meant} {divergence.odds}, which is not a type that the schema gives it"
        if isinstance(value, dict | list | None):
            return self._finding("forced", wish, path)
        return self._steered_if_supported(Piece("value", path, divergence.at, divergence.at), wish)

    def _value_starting_at(self, offset: int) -> str | None:
        """The path of the value that comes next, if only blanks lie between."""
        keys = {piece.path: piece for piece in self.layout.pieces if piece.kind == "key"}
        for start, path in self.layout.member_starts.items():
            if path in keys:
                after_key = markup.AFTER_KEY.match(self.text, keys[path].end)
                if after_key is None:
                    continue
                start = after_key.end()
            elif isinstance(self._written(path), str):
                start -= 1  # its quote
            if not self.text[min(start, offset) : max(start, offset)].strip():
                return path
        return None

    def _lost_key(self, parent: str, meant: str, divergence: _Divergence) -> Finding | None:
        key = _KEY_END.split(meant)[0]
        is_whole = key != meant

        def fits(name: str) -> bool:
            return name == key if is_whole else name.startswith(key)

        if any(map(fits, self._written(parent))):
            return None  # the call has that key
        if any(map(fits, self._absent_keys(parent))):
            return self._unexplained(divergence, parent)
        shown = shorten(key, _MAX_QUOTED_LENGTH) + ("" if is_whole else "…")
        message = f'the model wanted a key "{shown}" {divergence.odds}, which the schema does not declare'
        return self._finding("dropped_key", message, parent)

    def _closed_early(self, path: str, meant: str, divergence: _Divergence) -> Finding:
        present = self._written(path)
        if isinstance(present, list):
            if not any(start.match(meant.lstrip(", ")) for start in _TYPE_STARTS.values()):
                return self._unexplained(divergence, path)
            return self._finding("forced", "the model wanted an item of another type, and the list was closed", path)
        named = _NEXT_KEY.match(meant)
        if named and (lost := self._lost_key(path, named[1], divergence)):
            return lost
        if self._absent_keys(path):
            return self._unexplained(divergence, path)
        where = f" of {label(path)}" if path else ""
        message = f"the model wanted another key{where}, and the schema declares no more"
        return self._finding("dropped_key", message, path, "warning" if path and not present else "note")


_EXPLAINERS: dict[ToolLevel, type[_CallExplainer]] = {
    "envelope": _EnvelopeExplainer,
    "typed": _TypedExplainer,
    "guarded": _TypedExplainer,
    "strict": _CallExplainer,
}


def _with_breaks_shown(text: str) -> str:
    return text.replace("\n", "\\n")


def _without_filler(text: str) -> str:
    return text[_filler_end(text, 0, len(text)) :]


def _filler_end(text: str, start: int, end: int) -> int:
    filler = _FILLER.match(text, start, end)
    return filler.end() if filler else start


def _aligned(text: str, divergence: _Divergence, end: int) -> _Divergence:
    """A divergence moved on, as far as `end`, past all that the two sides share but for spacing and quotes."""
    at = divergence.at
    wanted = divergence.wanted
    while True:
        at = _filler_end(text, at, end)
        wanted = _without_filler(wanted)
        if at >= end or not wanted or text[at] != wanted[0]:
            return dataclasses.replace(divergence, at=at, wanted=wanted)
        at += 1
        wanted = wanted[1:]


def _start_of_tag(text: str, earliest: int, offset: int) -> int:
    """The start of the tag that `offset` is inside, or else `offset` itself."""
    start = text.rfind("<", earliest, offset)
    return offset if start < 0 or ">" in text[start:offset] else start


def _ends_value(value: Any, wanted: str, *, is_quoted: bool) -> bool:
    """Whether text that was wanted at a value's end would have left the value as it is."""
    if not isinstance(value, str):
        return not re.match(r"[\w.]", wanted)
    return not wanted or wanted.startswith("\n") or markup.is_tag(wanted) or (is_quoted and wanted[0] in "\"'")


def _within_value(wanted: str, *, is_quoted: bool) -> str:
    """Wanted text, up to where it would have closed its value. An escaped quote leaves its backslash."""
    return re.split('"' if is_quoted else r'\n?</|\n\Z|"(?=[,}\]]|\Z)', wanted)[0]
