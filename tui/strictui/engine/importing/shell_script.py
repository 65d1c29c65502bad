"""The commands that a shell script would run, with the variables that it sets filled in. Nothing is run.

The text is first split into commands and words with their quotes still on, since shlex keeps neither lines nor quoting.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from strictui.engine.hardware import whole_number
from strictui.util.errors import InputError
from strictui.util.secrets import names_key

_Word = list[str]  # its pieces as they were written: a quoted text, a substitution, an escape, or plain characters
_CLOSERS = {"'": "'", '"': '"', "`": "`", "$(": ")", "${": "}", "(": ")"}
_OPENER = re.compile(r"""['"`(]|\$[({]""")
_OPENER_IN_QUOTES = re.compile(r"`|\$[({]")
_SMALL_PIECE = re.compile(r"""\\.?|\$(?:[A-Za-z_]\w*|[\d@*#?$!])?|[^\s\\$'"`;&|<>()]+|.""", re.DOTALL)
# A backslash between words is a blank even where pasting has left spaces or a comment after it, or joined the lines.
_BLANK = re.compile(r"(?:[^\S\n]|\\[^\S\n]*\n|\\[^\S\n]+(?:#[^\n]*\n)?|\\\Z|#[^\n]*|`#[^`\n]*`)+")
_REDIRECTION = re.compile(r"(?:\d{0,2}|&)(?:<<<|<<-?|>>|[<>][&|]?)")
_SEPARATOR = re.compile(r";;|[\n;&|()]")
_WORD_END = re.compile(r"[\s;&|<>()]|\\[^\S\n]+\n")
_PLACEHOLDER = re.compile(r"<[A-Za-z][\w ./-]{0,60}(?<! )>")  # as a manual writes <your model>, which is no redirection
_ARRAY_START = re.compile(r"[A-Za-z_]\w*\+?=")


@dataclass
class _WrittenCommand:
    """One simple command, without its redirections."""

    line: int
    words: list[_Word] = field(default_factory=list)
    ended_by: str = ""  # the separator after it, such as a newline or a pipe
    is_cut_short: bool = False  # its last line ends in a backslash, but a blank line or a comment follows


def _pieces_of(text: str) -> _Word:
    """The pieces of what stands between double quotes, where only substitutions and escapes count."""
    pieces = []
    at = 0
    while at < len(text):
        end = _piece_end(text, at, _OPENER_IN_QUOTES)
        pieces.append(text[at:end])
        at = end
    return pieces


def _split_commands(text: str) -> list[_WrittenCommand]:
    """Raises InputError if a quote or a bracket is never closed."""
    commands = [_WrittenCommand(line=1)]
    here_documents: list[str] = []  # the word that ends each one that begins on this line
    command_start = 0
    at = 0
    while at < len(text):
        if blank := _BLANK.match(text, at):
            at = blank.end()
            commands[-1].is_cut_short = bool(re.search(r"\\[^\S\n]*\n", blank[0]))
        elif (redirection := _REDIRECTION.match(text, at)) and not _PLACEHOLDER.match(text, at):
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
            commands.append(_WrittenCommand(commands[-1].line + text.count("\n", command_start, at)))
            command_start = at
        else:
            word, at = _read_word(text, at)
            commands[-1].words.append(word)
            commands[-1].is_cut_short = False
    return [command for command in commands if command.words or command.ended_by == ";;"]


def _line_at(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def _read_word(text: str, at: int) -> tuple[_Word, int]:
    """The word that begins at a place, and the place after it."""
    word: _Word = []
    while at < len(text):
        opens_array = text[at] == "(" and len(word) == 1 and _ARRAY_START.fullmatch(word[0])
        if placeholder := _PLACEHOLDER.match(text, at):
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


# The commands that a shell script would run, with the variables that it sets filled in. Nothing is run.

MAX_CHARACTERS = 200_000  # of a script, and of what its variables expand to
_MAX_NESTING = 5  # of `sh -c`
ASSIGNMENT = re.compile(r"(?P<name>[A-Za-z_]\w*)(?P<adds>\+?)=")
_PARAMETER = re.compile(r"(?s)(?P<name>\w+)(?:\[[@*]\])?(?:(?P<colon>:?)(?P<operator>[-=?+])(?P<other>.*))?")
_WHOLE_ARRAY = re.compile(r'"\$(?:@|\{(?:@|\w+\[@\])\})"')
_UNKNOWN = re.compile("\0([^\0]*)\0")
_SHELLS = ("sh", "bash", "dash", "zsh")
_OPENS_BRANCH = ("if", "case", "while", "until", "for")
_CLOSES_BRANCH = ("fi", "esac", "done")
_KEYWORDS = (*_OPENS_BRANCH, *_CLOSES_BRANCH, "then", "elif", "else", "do", "{", "}", "!")
_IMAGE_OR_MODEL = re.compile(r"\w[\w.:-]*/[\w./:@-]+")
_TESTS = ("[", "[[", "test")
_DECLARATIONS = ("export", "local", "readonly", "declare")


@dataclass(frozen=True)
class ShellCommand:
    """One command, and the variables that its script has exported to it."""

    words: list[str]
    env: dict[str, str]
    line: int


def unknown(written: str) -> str:
    """Stands in a word for what only running the script could give. No real word holds a NUL."""
    return f"\0{written}\0"


def first_unknown(text: str) -> str | None:
    """The first part of a text whose value is unknown, as it was written."""
    found = _UNKNOWN.search(text)
    return found[1] if found else None


def parameter_value(expression: str, variables: Mapping[str, str], expand: Callable[[str], str]) -> str:
    """The value of `$NAME` or `${NAME:-default}`, given what follows the dollar sign. Compose writes these too.

    A key's value is never given, so that it cannot end up under another name.
    """
    parameter = _PARAMETER.fullmatch(expression.removeprefix("{").removesuffix("}"))
    if parameter is None:
        return unknown("${…}")
    name = parameter["name"]
    if names_key(name) and name not in usual_variables():
        return unknown(f"${name}")
    value = variables.get(name)
    is_set = bool(value) if parameter["colon"] else value is not None
    if parameter["operator"] == "+":
        return expand(parameter["other"]) if is_set else ""
    if parameter["operator"] in ("-", "=") and not is_set:
        return expand(parameter["other"])
    return unknown(f"${name}") if value is None else value


def usual_variables() -> dict[str, str]:
    """The only variables of this machine that an import reads."""
    return {"HOME": str(Path.home()), "PWD": "."}


class ShellReader:
    """Follows a script from top to bottom. What it cannot follow is added to `notes`."""

    def __init__(
        self,
        notes: list[str],
        env: Mapping[str, str] | None = None,
        nesting: int = 0,
        arguments: list[str] | None = None,
    ) -> None:
        """`arguments` are those of the script, from $0, where they are known."""
        self._notes = notes
        self._nesting = nesting
        self._variables = usual_variables() | dict(env or {})
        self._arrays: dict[str, list[str]] = {}
        self._exported = set(env or ())
        self._take_arguments(arguments)
        self._exports_all = False
        self._has_ended = False  # the last command ends the script, so nothing that follows sees its variables
        self._before_branches: list[tuple[dict[str, str], dict[str, list[str]]]] = []
        self._expanded = 0  # characters

    def _take_arguments(self, arguments: list[str] | None) -> None:
        """Sets $0, $1 and so on, and $@. With None, they are unknown."""
        self._variables = {name: value for name, value in self._variables.items() if not name.isdecimal()}
        self._arrays.pop("@", None)
        if arguments:
            self._variables |= {str(number): word for number, word in enumerate(arguments)}
            self._arrays["@"] = arguments[1:]

    def read(self, script: str) -> list[ShellCommand]:
        commands = []
        test_line = None
        for written in _with_stray_flags(_split_commands(script)):
            words = self._after_keywords(written)
            follows_test = written.line == test_line  # as in `[ -n "$1" ] && MODEL=$1`
            if follows_test:
                self._open_branch()
            commands += self._run(words, written.line)
            if follows_test:
                self._close_branch()
            if written.ended_by == ";;":
                self._next_branch()
            if written.words and written.words[0][0] in _TESTS:
                test_line = written.line
        return commands

    def read_words(self, words: list[str], line: int) -> list[ShellCommand]:
        """The command that these words are, or the commands of the script that they hand to a shell."""
        env = {name: value for name, value in self._variables.items() if name in self._exported}
        for index, word in enumerate(words[:-1]):
            is_shell_option = re.fullmatch(r"-[a-z]*c[a-z]*", word) and _is_only_shell(words[:index])
            if is_shell_option and self._nesting < _MAX_NESTING:
                inner_env = env | assignments(words[:index])
                inner = ShellReader(self._notes, inner_env, self._nesting + 1, arguments=words[index + 2 :])
                return [ShellCommand(each.words, each.env, line) for each in inner.read(words[index + 1])]
        return [ShellCommand(words, env, line)]

    # Branches. Which one would run is not known, so what one sets holds only inside it.

    def _after_keywords(self, written: _WrittenCommand) -> list[_Word]:
        words = list(written.words)
        while words and "".join(words[0]) in _KEYWORDS:
            keyword = words.pop(0)[0]
            if keyword in _OPENS_BRANCH:
                self._open_branch()
            elif keyword in _CLOSES_BRANCH:
                self._close_branch()
            elif keyword in ("elif", "else"):
                self._next_branch()
        return words

    def _open_branch(self) -> None:
        self._before_branches.append((dict(self._variables), dict(self._arrays)))

    def _close_branch(self) -> None:
        if not self._before_branches:
            return
        variables, self._arrays = self._before_branches.pop()
        for name, value in self._variables.items():
            if variables.get(name) != value and not self._has_ended:
                what = "An argument of the script" if name.isdecimal() else name
                self._notes.append(f"{what} is set under a condition, which was not followed.")
        self._variables = variables

    def _next_branch(self) -> None:
        if self._before_branches:
            self._close_branch()
            self._open_branch()

    # Commands

    def _run(self, words: list[_Word], line: int) -> list[ShellCommand]:
        program = "".join(words[0]) if words else ""
        self._has_ended = program in ("exec", "exit")
        if program in _DECLARATIONS:
            for word in words[1:]:
                name = self._assign(word)
                if program == "export":
                    self._exported.add(name)
            return []
        if all(ASSIGNMENT.match(word[0]) for word in words):
            for word in words:
                self._assign(word)
            return []
        expanded = self._expand_words(words)
        if program in ("source", ".") and not expanded[-1].endswith("activate"):
            self._notes.append(f"Line {line} reads another file, whose variables were not imported.")
        elif program == "unset":
            self._variables = {name: value for name, value in self._variables.items() if name not in expanded}
        elif program == "set" and "--" in expanded:
            self._take_arguments(["sh", *expanded[expanded.index("--") + 1 :]])
        elif program == "shift" and "@" in self._arrays:
            self._take_arguments(["sh", *self._arrays["@"][whole_number(expanded[-1]) :]])
        elif program == "set" and any(re.fullmatch(r"-\w*a\w*|allexport", word) for word in expanded):
            self._exports_all = "+o" not in expanded
        return self.read_words(expanded, line)

    def _assign(self, word: _Word) -> str:
        """Sets the variable that a word assigns, if it does, and returns the name."""
        is_array = len(word) == 2 and word[1].startswith("(")
        text = word[0] if is_array else self._expand(word)
        assignment = ASSIGNMENT.match(text)
        if assignment is None:
            return text
        name = assignment["name"]
        if is_array:
            written = [item for command in _split_commands(word[1][1:-1]) for item in command.words]
            earlier = self._arrays.get(name, []) if assignment["adds"] else []
            self._arrays[name] = earlier + self._expand_words(written)
            self._variables[name] = " ".join(self._arrays[name])
        else:
            before = self._variables.get(name, "") if assignment["adds"] else ""
            self._variables[name] = before + text[assignment.end() :]
        if self._exports_all:
            self._exported.add(name)
        return name

    # Words

    def _expand_words(self, words: list[_Word]) -> list[str]:
        return [text for word in words for text in self._fields(word)]

    def _fields(self, word: _Word) -> list[str]:
        """The words that one written word becomes. A variable outside quotes is split at its blanks."""
        if len(word) == 1 and _WHOLE_ARRAY.fullmatch(word[0]):
            name = word[0].strip('"${}').removesuffix("[@]")
            if name in self._arrays or name == "@":
                self._expand(word)  # for the limit on size, and the note on arguments
                return self._arrays.get(name, [])
        if ASSIGNMENT.match(word[0]):
            return [self._expand(word)]
        fields = [""]
        for piece in word:
            text = self._expand([piece])
            first, *others = re.split(r"\s+", text) if piece.startswith("$") else [text]
            fields[-1] += first
            fields += others
        is_quoted = any(piece.startswith(("'", '"')) for piece in word)
        return [text for text in fields if text or is_quoted]

    def _expand(self, word: _Word) -> str:
        return "".join(map(self._expand_piece, word))

    def _expand_piece(self, piece: str) -> str:
        if piece.startswith("'"):
            return piece[1:-1]
        if piece.startswith('"'):
            return self._expand_quoted(piece[1:-1])
        if piece.startswith("\\"):
            return piece[1:].replace("\n", "")
        if _PLACEHOLDER.fullmatch(piece):
            return unknown(piece)
        return self._substitute(piece)

    def _expand_quoted(self, text: str) -> str:
        parts = []
        for piece in _pieces_of(text):
            is_escape = len(piece) == 2 and piece[0] == "\\" and piece[1] in '$`"\\\n'
            parts.append(self._expand_piece(piece) if is_escape else self._substitute(piece))
        return "".join(parts)

    def _expand_default(self, text: str) -> str:
        is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        return self._expand_piece(text) if is_quoted else self._expand_quoted(text)

    def _substitute(self, piece: str) -> str:
        if piece in ("$(pwd)", "`pwd`"):
            return self._variables.get("PWD", ".")
        if piece.startswith(("$(", "`")):
            return unknown("$(…)")
        if piece in ("$@", "$*", "${@}", "${*}"):
            if "@" not in self._arrays:
                self._notes.append("The script passes on its own arguments, which were taken to be none.")
            return self._counted(" ".join(self._arrays.get("@", [])))
        if not piece.startswith("$") or piece == "$":
            return piece
        value = parameter_value(piece[1:], self._variables, self._expand_default)
        if defaulted := re.match(r"\$\{(\w+):?=", piece):
            self._variables[defaulted[1]] = value
        return self._counted(value)

    def _counted(self, value: str) -> str:
        self._expanded += len(value)
        if self._expanded > MAX_CHARACTERS:
            raise InputError("its variables expand past the limit of 200 kB. Give the command alone.")
        return value


def assignments(words: list[str]) -> dict[str, str]:
    """The variables that NAME=value words set."""
    return {found["name"]: word[found.end() :] for word in words if (found := ASSIGNMENT.match(word))}


def _is_only_shell(words: list[str]) -> bool:
    """Whether words start a shell on this machine, and not in a container, whose options must be read first."""
    programs = [Path(word).name for word in words]
    return (
        any(program in _SHELLS for program in programs)
        and not {"run", "create"} & set(words)
        and "exec" not in words[1:]
    )


def _with_stray_flags(commands: list[_WrittenCommand]) -> list[_WrittenCommand]:
    """The commands, with each line that can only be the rest of the one before joined to it.

    Such a line begins with a flag, or with an image or a model that a blank line or a comment parts from a backslash.
    """
    joined: list[_WrittenCommand] = []
    for command in commands:
        begins_with_flag = command.words and re.match(r"--?[A-Za-z]", command.words[0][0])
        begins_with_name = command.words and _IMAGE_OR_MODEL.fullmatch(command.words[0][0])
        is_rest = joined and (begins_with_flag or (begins_with_name and joined[-1].is_cut_short))
        if is_rest and joined[-1].ended_by == "\n" and command.ended_by != ")":  # or a `case` label
            joined[-1].words += command.words
            joined[-1].ended_by = command.ended_by
            joined[-1].is_cut_short = command.is_cut_short
        else:
            joined.append(command)
    return joined
