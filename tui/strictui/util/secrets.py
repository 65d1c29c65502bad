"""Keys, tokens and passwords: the one place that recognises them, and the public form of whatever may hold one.

A key is known by the name that it stands under, by its place in a URL, by its look, or as a copy of one that is known.
That is a guess, so for variables the default is turned round: a value is shown only if it is known to be harmless.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from strictui.util.errors import InputError
from strictui.util.files import write_text
from strictui.util.jsondata import Json, leaves
from strictui.util.paths import data_dir

HIDDEN = "<hidden>"
SHORTEST_KEY = 8  # a shorter one, such as "none", may be in another value by chance
_SHORTEST_WORD = 4  # hiding a shorter one would garble any text
Offsets = tuple[int, int]

# The long patterns are compiled on first use, since the app's first frame imports this module.

# Names. These are matched in lower case, with an underscore between words.
_SURE_NAME = r"""(?x)
    secret|pass(w(or)?d|phrase|code)|credential|authorization|connection_string|(token|pwd)(_value)?$
    | (api|access|account|private|licen[cs]e|master)_?key
    | (^|_)(auth(_header)?|bearer|cookies?|dsn|headers|jwt|pass|pat|pw|salt|sas|sig|signature)$"""
_POSSIBLE_NAME = re.compile(r"(^|_)key$")  # as in STRIPE_KEY, but also in SORT_KEY
_WORD_OF_VARIABLE = re.compile(r"[A-Z\d_]*(?<![A-Z])(KEY|TOKEN)_[A-Z\d_]+")  # as in TOKEN_GITHUB
_OTHER_MEANING = r"""(?x)
    ^no_ | ^allow(ed)?_(headers|credentials) | _id_headers | _(file|path|dir)$ | (pre|post|custom|graph)_pass$
    | (^|_)(bos|eos|pad|unk|sep|cls|mask|start|end|stop|image|video|audio|per|first)_token(?!_secret)
    | token_(ids?|threshold|budget|limit|count) | key_value"""
_NAMES_ID = re.compile(r"(^|_)(id|commit|hash|revision|sha|version|devices)$")
_ENGINE_VARIABLE = r"""(?x)
    (VLLM|STRICTUI|HF|HUGGING_?FACE|TRANSFORMERS|TOKENIZERS|SAFETENSORS|CUDA|CUBLAS|CUDNN|NVIDIA|NCCL|GLOO|UCX
    | (PY)?TORCH|TORCHINDUCTOR|TRITON|FLASHINFER|OMP|KMP|MKL|RAY)_\w+ | \w+_NUM_THREADS | MAX_JOBS | NVCC_THREADS"""
_SYSTEM_VARIABLE = re.compile(r"TZ|LANG|LC_\w+|PYTHON[A-Z]+|CC|CXX|LD_PRELOAD")
_WORKING_FOLDERS = ("PWD", "OLDPWD")  # the shell's own. Anywhere else, PWD is a password.
_PATH_VARIABLE = re.compile(r"\w*(PATH|HOME|DIR|ROOT|CACHE|FILE)")

# Values
_PATH_STARTS = ("/", "~", ".")
_SWITCH = re.compile(r"(?i)|[01]|true|false|on|off|yes|no|none|null")
_SMALL_NUMBER = re.compile(r"\d{1,2}")
_PLAIN_WORD = re.compile(r"[a-z]{1,12}")
_ORDINARY_WORDS = re.compile(  # such as created_at, createdAt or eu-west-1
    r"(?:(?:[A-Z]?[a-z]{1,12}(?![a-z])|[A-Z]{1,12}(?![A-Z])|(?<![^_-])\d{1,2}(?!\d))[,._-]?)++"
)
_SCHEME = re.compile(r"(?i)^(bearer|basic|token) +")
_CODE = re.compile(r"(?<![\w-])[\w-]{16,}")
_RANDOM = re.compile(r"(?<![^\W_])(?![A-Za-z]++(?!\d))[A-Za-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}")

# Keys within a text
_SETTING = r"""(?x)
    (?<![\w.$-])(?P<name>(?P<is_flag>-)?[\w.-]{1,80}+)(?<!\.)\\?["'”’]?
    (?: [ \t]*(?::-|=(?!=)|:(?!//))[ \t]*\[?
      | (?(is_flag) ,?\s+(?:[\\-]\s+)?(?!["']?-) | (?!) ) )  # a flag's value may be the next word, line or item"""
_VALUE = r"""(?x)
    \\?(?P<quote>["'“‘])?(?:(?i:bearer|basic|token)[ ]+)?+
    (?!\$\{|\$[A-Z_]+\b|[<{|[]|(?i:true|false|null|none)\b)  # a variable, a placeholder or a switch is no key
    (?P<key>(?(quote) (?:(?!\\?(?P=quote))(?:\\.|[^\n”’])){1,4000}
                    | (?:[^\s"'”’\\,;&)}\]] | [,;&)}\]](?![\s"',;)}\]]|$|[\w-]+=)){1,4000} ))"""
_VARIABLE = re.compile(r"""["']?\$\{?(\w+)""")
_LOGIN = r"""(?x)
    (?<=://)(?:[^\s/"]{1,500} | [^\s/:@"]{0,200}:(?!\d+/)[^\s"'@]{1,300})(?=@)
    | (?<![^\s="'])[\w.-]{1,100}:[^\s/@"':]{1,300}(?=@(?!sha256)[\w.-]+:\d)  # a proxy's address may lack its scheme"""
_WEB_ADDRESS = re.compile(r"""\b(?:http|ws)s?://[^\s"']+""")
_QUERY_VALUE = re.compile(r"""[?&#][\w.-]+=([^&#\s]+)""")
_KEY_BY_ITS_LOOK = r"""(?x)
    (?<![\w-])(?: hf_[A-Za-z\d]{20,} | (?:gh[pousr]|github_pat|[spr]k_live)_\w{8,}
                    | (?<!/)(?:sk|glpat|nvapi|xox[a-z])-[\w-]{16,} | A[KS]IA[A-Z\d]{16}
                    | AIza[\w-]{30,} | eyJ[\w-]{10,}\.eyJ[\w.-]+ )
    | (?<=Bearer[ ])(?![$<])[^\s"']+ | -----BEGIN[A-Z ]{1,20}PRIVATE[ ]KEY-----[^-]*"""
_remembered: set[str] = set()


# Names


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", "_", name.lstrip("-")).lower()


@lru_cache(maxsize=4096)
def names_key(name: str, *, surely: bool = False) -> bool:
    """Whether a flag, a variable, a header or a JSON key of this name holds a key. One such as SORT_KEY only may."""
    words = _words(name)
    if re.search(_OTHER_MEANING, words):
        return False
    if re.search(_SURE_NAME, words):
        return True
    return not surely and bool(_POSSIBLE_NAME.search(words) or _WORD_OF_VARIABLE.fullmatch(name))


def may_be_key_file(name: str) -> bool:
    """Whether the name of a file, or of the setting that names it, suggests that the whole file is a key."""
    return bool(re.search(r"(?i)key|token(?!izer)|secret|passw|credential|netrc|\.env$", name))


def is_engine_variable(name: str) -> bool:
    """Whether a variable is vLLM's, or that of a library beneath it."""
    return bool(re.fullmatch(_ENGINE_VARIABLE, name))


# Finding keys


def random_words(text: str) -> list[str]:
    """The words that no person made up. Each may be a key, but it may also be an id or a commit's hash."""
    return [word for word in _CODE.findall(text) if _RANDOM.search(word)]


def codes_in(variable: str, value: str) -> list[str]:
    """The random words of a variable or a header that count as keys. Those of an id or a path do not."""
    if _NAMES_ID.search(_words(variable)) or value.startswith(_PATH_STARTS):
        return []
    return random_words(value)


def key_spans(text: str) -> list[Offsets]:
    """Where a text holds a key: after a key's name, in a URL, or by its look."""
    spans = [found.span() for found in re.finditer(_KEY_BY_ITS_LOOK, text)]
    spans += _named_spans(text)
    if "@" in text:
        spans += [login.span() for login in re.finditer(_LOGIN, text)]
    for address in _WEB_ADDRESS.finditer(text):
        spans += [code.span() for code in _CODE.finditer(text, *address.span()) if _RANDOM.search(code[0])]
        for value in _QUERY_VALUE.finditer(text, *address.span()):
            is_words = value[1].islower() and _ORDINARY_WORDS.fullmatch(value[1])
            if len(value[1]) >= SHORTEST_KEY and not is_words:
                spans.append(value.span(1))
    return spans


def _named_spans(text: str) -> Iterator[Offsets]:
    """The values of the settings that name a key, and of the variables that those take their value from."""
    settings = list(re.finditer(_SETTING, text))
    of_keys = [setting for setting in settings if names_key(setting["name"])]
    holders = {variable[1] for setting in of_keys if (variable := _VARIABLE.match(text, setting.end()))}
    done = 0
    for setting in settings:
        if setting.start() < done or not (names_key(setting["name"]) or setting["name"] in holders):
            continue
        if (value := re.compile(_VALUE).match(text, setting.end())) and not _SWITCH.fullmatch(value["key"]):
            done = value.end()
            yield value.span("key")


def keys_in(value: Any, name: str = "") -> Iterator[str]:
    """The keys in a text, or in the value of a setting of some name."""
    value = _decoded(value)
    if _is_key(name, value):
        for _, leaf in leaves(value):
            # Under a name such as SORT_KEY, `created_at` is hidden, but it is no reason to hide those words elsewhere.
            if names_key(name, surely=True) or not _ORDINARY_WORDS.fullmatch(str(leaf)):
                yield from (str(leaf), _SCHEME.sub("", str(leaf)), *keys_in(leaf))
    elif isinstance(value, str):
        for start, end in key_spans(value):
            key = value[start:end]
            yield key
            if value.startswith("@", end):
                yield key.partition(":")[2]  # a login's password
    else:
        for inner_name, member in _named_members(value):
            yield from keys_in(member, inner_name)


def _is_key(name: str, value: Any) -> bool:
    if isinstance(value, int | float):
        return names_key(name, surely=True) and not _SWITCH.fullmatch(str(value))
    return names_key(name) and bool(value) and not _SWITCH.fullmatch(str(value))


def _decoded(value: Any) -> Any:
    """A JSON object that was given as text, as that object. Any other value is as it was."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _named_members(value: Any) -> Iterator[tuple[str, Any]]:
    """The members of an object or a list, each after the name that it stands under. A list may be a command."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield str(value.get("name", name) if name == "value" else name), member
    elif isinstance(value, list):
        for before, item in zip(["", *value], value, strict=False):
            follows_flag = isinstance(before, str) and before.startswith("-") and "=" not in before
            yield before if follows_flag and not str(item).startswith("--") else "", item


def remember(keys: Iterable[str]) -> None:
    """Makes keys known to every later `Secrets`, so that not even a traceback shows them."""
    _remembered.update(keys)


@lru_cache(maxsize=1024)
def _keys_in_variable(name: str, value: str) -> tuple[str, ...]:
    return () if name in _WORKING_FOLDERS else tuple(keys_in(value, name))


# Hiding them


class Secrets:
    """Some keys, with those of the environment and those that were remembered. It gives things their public form."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        of_shell = [key for name, value in os.environ.items() for key in _keys_in_variable(name, value)]
        self.keys = {key for key in (*keys, *of_shell, *_remembered) if len(key) >= _SHORTEST_WORD} - {HIDDEN}
        self._mentions, self._copies = _patterns(frozenset(self.keys))

    @staticmethod
    def of(*settings: Mapping[str, Any]) -> "Secrets":
        """With the keys of some flags or variables."""
        return Secrets(key for each in settings for name, value in each.items() for key in keys_in(value, name))

    def is_copied_in(self, text: str) -> bool:
        """Whether a text repeats one of these keys. Nothing else is taken for one."""
        return bool(self._copies.search(text))

    def without_copies(self, text: str) -> str:
        """A text in which only these keys are hidden. It suits a message, whose own words may well name a key."""
        return _with_hidden(text, [found.span() for found in self._copies.finditer(text)])

    def public_text(self, text: str) -> str:
        """What a program wrote, such as a line of a log, without these keys or any other."""
        return _with_hidden(text, key_spans(text) + [found.span() for found in self._mentions.finditer(text)])

    def public_value(self, name: str, value: Any) -> Any:
        """A setting's value, with each key in it hidden and all the rest as it was."""
        if _is_key(name, value):
            return HIDDEN
        if isinstance(value, dict | list):
            public = [self.public_value(inner_name, member) for inner_name, member in _named_members(value)]
            return dict(zip(value, public, strict=True)) if isinstance(value, dict) else public
        if not isinstance(value, str):
            return value
        if (decoded := _decoded(value)) is not value:
            public_object = self.public_value("", decoded)
            return value if public_object == decoded else json.dumps(public_object)
        if len(value) >= SHORTEST_KEY and value in self.keys:
            return HIDDEN
        return self.without_copies(_with_hidden(value, key_spans(value)))

    def public_flags(self, flags: Json) -> Json:
        return {name: self.public_value(name, value) for name, value in flags.items()}

    def holds_key(self, name: str, value: Any) -> bool:
        return bool(self.public_value(name, value) != value)

    def variable_holds_key(self, name: str, value: str) -> bool:
        """As `holds_key`. A code that no person made up counts too."""
        return bool(codes_in(name, value)) or self.holds_key(name, value)

    def is_harmless(self, variable: str, value: str) -> bool:
        """Whether a variable's value is known to be fit to show."""
        if self.variable_holds_key(variable, value):
            return False
        if _SWITCH.fullmatch(value) or _SMALL_NUMBER.fullmatch(value):
            return True
        is_path = _PATH_VARIABLE.fullmatch(variable) and value.startswith(_PATH_STARTS)
        return bool(is_path or is_engine_variable(variable) or _SYSTEM_VARIABLE.fullmatch(variable))

    def public_variables(self, env: Mapping[str, str]) -> dict[str, str]:
        return {name: value if self.is_harmless(name, value) else HIDDEN for name, value in env.items()}

    def public_words(self, argv: Sequence[str]) -> list[str]:
        """The words of another program's command. Its flags are not known, so any code in it is hidden too."""
        public = []
        for name, word in _named_members(list(argv)):
            flag, has_value, value = word.partition("=")
            if has_value and flag.startswith("-"):
                word = f"{flag}={self.public_value(flag, value)}"
            word = self.public_value(name, word)
            for code in random_words(word):
                word = word.replace(code, HIDDEN)
            public.append(word)
        return public


@lru_cache(maxsize=64)
def _patterns(keys: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What finds any mention of some keys, and what finds only the copies that cannot be there by chance."""
    mentions = []
    copies = []
    for key in sorted(keys, key=len, reverse=True):
        spellings = dict.fromkeys([key, json.dumps(key)[1:-1], repr(key)[1:-1], unquote(key)])
        spellings[quote(key, safe="", errors="replace")] = None
        spelt = f"(?:{'|'.join(map(re.escape, spellings))})"
        if len(key) < SHORTEST_KEY:
            mentions.append(rf"(?<!\w){spelt}(?!\w)")
        else:
            mentions.append(spelt)
            # A password such as "postgres" is an ordinary word too.
            copies.append(rf"(?<=[:=]){spelt}(?!\w)" if _PLAIN_WORD.fullmatch(key) else spelt)
    return re.compile("|".join(mentions) or "(?!)"), re.compile("|".join(copies) or "(?!)")


def _with_hidden(text: str, spans: list[Offsets]) -> str:
    parts = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def fingerprinted(value: str) -> str:
    """A hidden value that equals another only if their values do. Without this user's salt, it confirms no guess."""
    import hmac  # slow to import

    digest = hmac.new(_salt(data_dir() / "salt"), value.encode(errors="backslashreplace"), "sha256").hexdigest()
    return f"<hidden {digest[:6]}>"


def is_hidden(value: str) -> bool:
    return bool(re.fullmatch(r"<hidden( [0-9a-f]{6})?>", value))


@lru_cache
def _salt(path: Path) -> bytes:
    """One that cannot be kept lasts as long as this process."""
    with suppress(OSError):
        return path.read_bytes()
    salt = os.urandom(16).hex()
    with suppress(InputError):
        write_text(path, salt)
    return salt.encode()


def covered(text: str) -> str:
    """A text of the same length and lines, with a dot for each character of a key, for an editor to draw."""
    spans = key_spans(text)
    for key in {text[start:end] for start, end in spans if end - start >= SHORTEST_KEY}:
        spans += [copy.span() for copy in re.finditer(re.escape(key), text)]
    characters = list(text)
    for start, end in spans:
        characters[start:end] = re.sub(".", "•", text[start:end])
    return "".join(characters)
