"""Tells what an export must not hold beside keys: the paths and GPUs of this machine."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from strictui.engine.profiles.profile import flag_text
from strictui.util.secrets import Secrets, may_be_key_file

MAX_COPIED_BYTES = 1_000_000
_PATH_START = re.compile(r"/|~[\w-]*(/|$)|\.\.?(/|$)")
_PATH_SETTING = re.compile(r"(model|tokenizer|template|dir|path|file|plugin|home|root)$", re.I)
_PATH_IN_TEXT = re.compile(r"(?<![\w/:<.*])(~|/[\w.-]+)/[\w.-]")
_GPU_UUID = re.compile(r"\b(GPU|MIG)-[0-9a-f]{4}")


def is_local_path(name: str, text: str) -> bool:
    """Whether a setting's text is a path. A bare word is one only where a path is expected and there is such a file."""
    if _PATH_START.match(text):
        return True
    may_be_path = "/" in text or "." in text or _PATH_SETTING.search(name)
    return bool(may_be_path) and os.path.exists(text)


def names_gpu(value: Any) -> bool:
    return bool(_GPU_UUID.search(flag_text(value)))


def names_home(text: str) -> bool:
    home = str(Path.home()).rstrip("/")
    return bool(home) and re.search(rf"(?<![\w.]){re.escape(home)}(?![\w.-])", text) is not None


def is_shareable(text: str, secrets: Secrets) -> bool:
    """Whether a file's text shows no key and no path."""
    return not (secrets.holds_key("", text) or names_home(text) or _PATH_IN_TEXT.search(text))


def shareable_content(name: str, path: Path, secrets: Secrets) -> bytes | None:
    """What is in the file that a setting names, or None unless it is a small text that can be shared."""
    if may_be_key_file(f"{name} {path.name}"):
        return None
    with suppress(OSError, UnicodeError):
        if path.is_file() and path.stat().st_size <= MAX_COPIED_BYTES:
            content = path.read_bytes()
            if b"\0" not in content and is_shareable(content.decode(), secrets):
                return content
    return None
