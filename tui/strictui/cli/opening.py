"""Opens the app, once what the command line named has been read."""

import gc
import sys
from pathlib import Path

from strictui.api.cases import read_cases
from strictui.model.case import Case
from strictui.model.target import Target
from strictui.util.errors import InputError


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def open_app(
    target: Target,
    *,
    tools: str | None = None,
    conversation: Path | None = None,
    demo: list[Case] | None = None,
) -> None:
    loaded = path = None
    if tools:
        from strictui.cli.tool_source import is_import, load_tools

        loaded, path = load_tools(tools), None if is_import(tools) else Path(tools)
    turns = list(read_cases(conversation)) if conversation else None
    if target.profile or target.settings:
        from strictui.engine.catalogue import find_profile
        from strictui.engine.profile import parse_settings

        parse_settings(target.settings)
        if target.profile:
            find_profile(target.profile)
    if not has_terminal():
        raise InputError("The app needs a terminal. Without one, use `strictui demo` or `strictui ask`.")
    gc.disable()  # until the first frame: collections during the imports find nothing
    from strictui.ui.app import StrictuiApp
    from strictui.ui.opening import Opening

    StrictuiApp(Opening(target, loaded, tools or "", path, turns, demo)).run()
