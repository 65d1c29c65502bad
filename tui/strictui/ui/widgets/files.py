"""Asking for a file to read or write."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import App

from strictui.ui.widgets.dialogs import AskText, Confirm
from strictui.util.errors import InputError


def to_path(text: str) -> Path:
    if not text:
        raise InputError("Type a path.")
    return Path(os.path.expanduser(text))


def ask_to_open(title: str, message: str, read: Callable[[Path], Any], value: str = "") -> AskText:
    return AskText(title, message, value, paths=True, use=lambda text: read(to_path(text)))


async def ask_where_to_save(app: App[Any], title: str, value: str, message: str = "") -> Path | None:
    path: Path | None = await app.push_screen_wait(AskText(title, message, value, paths=True, use=to_path))
    if path and os.path.exists(path) and not await app.push_screen_wait(Confirm(title, f"{path} exists.", "Replace")):
        return None
    return path
