"""Pasted text without what a web page, a terminal or a word processor added to it. Each line keeps its number."""

import re
from collections.abc import Sequence

from strictui.engine.log import without_colour

_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\u00ad]")
_ODD_SPACE = re.compile("[\u00a0\u2002-\u200a\u202f\u3000]")
_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*")
_INLINE_CODE = re.compile(r"\s*`+([^`#][^`]*)`+\s*")
_ABOUT_VLLM = re.compile(r"(?i)vllm|\bmodel\b")
_YAML_START = re.compile(r"""---|\{\s*["/]|["']?[\w.-]+["']? *:(\s|$)""")
_COMMAND_START = re.compile(r"(?m)^(sudo +)?(docker|podman|vllm) +\w")
_PROMPT = re.compile(
    r"""[ \t]*(?:\([\w.-]+\)[ ])?  # a virtual environment's name
    (?: [$%❯»][ ] | !(?=\w)
      | \[?[\w.-]+@[\w.-]+[: ][^$#%\n]{0,200}[$#%][ ]  # me@box:~$
      | (?:PS[ ])?[A-Z]:\\[^>\n]{0,200}>  # Windows
    )""",
    re.VERBOSE,
)
_WINDOWS_CONTINUATION = re.compile(r"(?<=[ \t])[`^][ \t]*$")
# What is within plain quotes, or is a comment, comes first, so that it is left as it is.
_TYPOGRAPHY = re.compile(
    r"""(?P<kept>"[^"]*"|(?<!\w)'[^']*'|(?<!\S)#.*|(?<=\w)’(?=\w))"""
    r"""|(?<![^\s“‘])[–—−]-?(?P<option>[A-Za-z]+)|[“”„‘’‐‑]"""
)
_PLAIN_MARKS = str.maketrans("“”„‘’‐‑", '"""\'\'--')


def as_typed(text: str, notes: list[str]) -> str:
    """The code in a pasted text, in plain characters. What was passed over or changed is added to `notes`."""
    plain = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", without_colour(text)))
    lines = re.split(r"\r\n?|\n", plain)
    while any(line.strip() for line in lines) and all(line.startswith(">") for line in lines if line.strip()):
        lines = [re.sub(r"^>+ ?", "", line) for line in lines]  # a quotation in a mail or a forum
    code = _compose_file_among(_code_in_markdown(lines))
    passed_over = [
        number
        for number, (line, kept) in enumerate(zip(lines, code, strict=True), 1)
        if line.strip() and not kept and not _FENCE.fullmatch(line)
    ]
    if passed_over:
        notes.append(f"The text around the code was not read ({lines_named(passed_over)}).")
    return _with_plain_marks("\n".join(code), notes)


def is_document(text: str) -> bool:
    """Whether a text is YAML or JSON, and not for a shell. A command may follow a label such as `Command:`."""
    without_comments = re.sub(r"(?m)^[ \t]*#.*", "", text).lstrip()
    return bool(_YAML_START.match(without_comments)) and not _COMMAND_START.search(text)


def as_script(text: str) -> str:
    """Commands without their prompts, and with a Unix shell's way to continue a line."""
    lines = [_WINDOWS_CONTINUATION.sub(r"\\", line) for line in _without_root_prompt(text).split("\n")]
    script = []
    has_prompt = False
    is_continued = False
    for line in lines:
        if is_continued:
            # Where no prompt was seen, `> log` is a redirection.
            line = re.sub(r"^>>? " if has_prompt else r"^> +(?=-)", "", line)
        elif prompt := _PROMPT.match(line):
            has_prompt = True
            line = line[prompt.end() :]
        is_continued = line.rstrip().endswith("\\")
        script.append(line)
    return "\n".join(script)


def lines_named(numbers: Sequence[int]) -> str:
    """Such as "line 3" or "lines 1, 4 and 9 more"."""
    most_named = 5
    named = ", ".join(map(str, numbers[:most_named]))
    if len(numbers) > most_named:
        named += f" and {len(numbers) - most_named} more"
    return f"line {named}" if len(numbers) == 1 else f"lines {named}"


def _without_root_prompt(text: str) -> str:
    """A `#` before a text's only command is root's prompt, and not the start of a comment."""
    first, *others = text.strip().split("\n")
    is_one_command = all(line.rstrip().endswith("\\") for line in [first, *others][:-1])
    if is_one_command and first.startswith("# ") and _COMMAND_START.match(first[2:]):
        return text.replace("# ", "$ ", 1)
    return text


def _code_in_markdown(lines: list[str]) -> list[str]:
    """The lines within code fences, with the others blank. If those are not about vLLM, only the fences go."""
    unfenced = []
    fenced = []
    is_inside = False
    for line in lines:
        if _FENCE.fullmatch(line):
            is_inside = not is_inside
            line = ""
        elif (inline := _INLINE_CODE.fullmatch(line)) and "vllm" in line:
            line = inline[1]
        unfenced.append(line)
        fenced.append(line if is_inside else "")
    return fenced if any(map(_ABOUT_VLLM.search, fenced)) else unfenced


def _compose_file_among(lines: list[str]) -> list[str]:
    """The lines of a Compose file, with its title and the commands around it blank. Other text is kept whole."""
    if not any(line.rstrip() == "services:" for line in lines):
        return lines
    kept = []
    is_yaml = False
    for line in lines:
        if line[:1].strip() and not line.startswith(("#", "- ")):
            is_yaml = bool(_YAML_START.match(line))
        kept.append(line if is_yaml or line.startswith("#") else "")
    return kept if any(map(_ABOUT_VLLM.search, kept)) else lines


def _with_plain_marks(text: str, notes: list[str]) -> str:
    """A text with the plain quotes and dashes that a word processor or a blog replaced."""

    def plain(found: re.Match[str]) -> str:
        if found["kept"]:
            return found["kept"]
        if option := found["option"]:
            is_short = re.fullmatch(r"\w|[dit]+", option)
            return f"-{option}" if is_short else f"--{option}"
        return found[0].translate(_PLAIN_MARKS)

    repaired = _TYPOGRAPHY.sub(plain, text)
    pairs = zip(text.split("\n"), repaired.split("\n"), strict=True)
    if changed := [number for number, (before, after) in enumerate(pairs, 1) if before != after]:
        notes.append(f"A word processor's quotes or dashes were read as plain ones ({lines_named(changed)}).")
    return repaired
