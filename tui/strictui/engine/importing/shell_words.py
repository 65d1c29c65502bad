"""Shell text split into commands and words, with their quotes still on. Unlike shlex, it keeps lines and quoting."""

import re
from dataclasses import dataclass, field

from strictui.util.errors import InputError

Word = list[str]  # its pieces as they were written: a quoted text, a substitution, an escape, or plain characters
_CLOSERS = {"'": "'", '"': '"', "`": "`", "$(": ")", "${": "}", "(": ")"}
_OPENER = re.compile(r"""['"`(]|\$[({]""")
_OPENER_IN_QUOTES = re.compile(r"`|\$[({]")
_SMALL_PIECE = re.compile(r"""\\.?|\$(?:[A-Za-z_]\w*|[\d@*#?$!])?|[^\s\\$'"`;&|<>()]+|.""", re.DOTALL)
# A backslash between words is a blank even where pasting has left spaces or a comment after it, or joined the lines.
_BLANK = re.compile(r"(?:[^\S\n]|\\[^\S\n]*\n|\\[^\S\n]+(?:#[^\n]*\n)?|\\\Z|#[^\n]*|`#[^`\n]*`)+")
_REDIRECTION = re.compile(r"(?:\d{0,2}|&)(?:<<<|<<-?|>>|[<>][&|]?)")
_SEPARATOR = re.compile(r";;|[\n;&|()]")
_WORD_END = re.compile(r"[\s;&|<>()]|\\[^\S\n]+\n")
PLACEHOLDER = re.compile(r"<[A-Za-z][\w ./-]{0,60}(?<! )>")  # as a manual writes <your model>, which is no redirection
_ARRAY_START = re.compile(r"[A-Za-z_]\w*\+?=")


@dataclass
class WrittenCommand:
    """One simple command, without its redirections."""

    line: int
    words: list[Word] = field(default_factory=list)
    ended_by: str = ""  # the separator after it, such as a newline or a pipe
    is_cut_short: bool = False  # its last line ends in a backslash, but a blank line or a comment follows


def pieces_of(text: str) -> Word:
    """The pieces of what stands between double quotes, where only substitutions and escapes count."""
    pieces = []
    at = 0
    while at < len(text):
        end = _piece_end(text, at, _OPENER_IN_QUOTES)
        pieces.append(text[at:end])
        at = end
    return pieces


def split_commands(text: str) -> list[WrittenCommand]:
    """Raises InputError if a quote or a bracket is never closed."""
    commands = [WrittenCommand(line=1)]
    here_documents: list[str] = []  # the word that ends each one that begins on this line
    command_start = 0
    at = 0
    while at < len(text):
        if blank := _BLANK.match(text, at):
            at = blank.end()
            commands[-1].is_cut_short = bool(re.search(r"\\[^\S\n]*\n", blank[0]))
        elif (redirection := _REDIRECTION.match(text, at)) and not PLACEHOLDER.match(text, at):
            blank = _BLANK.match(text, redirection.end())
            target, at = _read_word(text, (blank or redirection).end())
            if redirection[0] in ("<<", "<<-"):
                here_documents.append(re.sub(r"""['"\\]""", "", "".join(target)))
        elif separator := _SEPARATOR.match(text, at):
            at = separator.end()
            while here_documents and separator[0] == "\n":
                end = re.compile(rf"^[ \t]*{re.escape(here_documents.pop(0))}[ \t]*$", re.MULTILINE).search(text, at)
                at = end.end() if end else len(text)
            commands[-1].ended_by = separator[0]
            commands.append(WrittenCommand(commands[-1].line + text.count("\n", command_start, at)))
            command_start = at
        else:
            word, at = _read_word(text, at)
            commands[-1].words.append(word)
            commands[-1].is_cut_short = False
    return [command for command in commands if command.words or command.ended_by == ";;"]


def _line_at(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def _read_word(text: str, at: int) -> tuple[Word, int]:
    """The word that begins at a place, and the place after it."""
    word: Word = []
    while at < len(text):
        opens_array = text[at] == "(" and len(word) == 1 and _ARRAY_START.fullmatch(word[0])
        if placeholder := PLACEHOLDER.match(text, at):
            end = placeholder.end()
        elif opens_array or not _WORD_END.match(text, at):
            end = _piece_end(text, at, _OPENER)
        else:
            break
        word.append(text[at:end])
        at = end
    return word, at


def _piece_end(text: str, start: int, openers: re.Pattern[str]) -> int:
    opener = openers.match(text, start)
    if opener is None:
        small = _SMALL_PIECE.match(text, start)
        assert small
        return small.end()
    awaited = [_CLOSERS[opener[0]]]
    at = opener.end()
    while awaited:
        if at >= len(text):
            raise InputError(f"line {_line_at(text, start)}: a {opener[0]} is never closed. Check the quotes.")
        inner_openers = _OPENER_IN_QUOTES if awaited[-1] == '"' else _OPENER
        if text[at] == awaited[-1]:
            awaited.pop()
        elif awaited[-1] == "'":
            pass
        elif text[at] == "\\":
            at += 1
        elif awaited[-1] == ")" and text[at] == "#" and text[at - 1].isspace():  # a comment in an array
            at = text.find("\n", at) if "\n" in text[at:] else len(text)
        elif inner := inner_openers.match(text, at):
            awaited.append(_CLOSERS[inner[0]])
            at = inner.end() - 1
        at += 1
    return at
