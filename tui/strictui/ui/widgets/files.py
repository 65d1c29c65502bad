"""Asking for a file to read or write."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import App

from strictui.ui.widgets.dialogs import AskText, Confirm
from strictui.util.errors import InputError


def to_path(text: str) -> Path:
    """The path that was typed, with ~ expanded."""
    if not text:
        raise InputError("Type a path.")
    return Path(os.path.expanduser(text))


def ask_to_open(title: str, message: str, read: Callable[[Path], Any], value: str = "") -> AskText:
    """A dialog that asks for a path, and answers with what `read` makes of it."""
    return AskText(title, message, value, paths=True, use=lambda text: read(to_path(text)))


async def ask_where_to_save(app: App[Any], title: str, value: str, message: str = "") -> Path | None:
    """The path that the user gives, or None if they cancel or will not replace what is there."""
    path: Path | None = await app.push_screen_wait(AskText(title, message, value, paths=True, use=to_path))
    if path is None or not os.path.exists(path):
        return path
    may_replace = await app.push_screen_wait(Confirm(title, f"{path} exists.", "Replace"))
    return path if may_replace else None
