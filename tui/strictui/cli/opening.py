"""Opens the app, once what the command line named has been read."""

import gc
import sys
from dataclasses import replace
from pathlib import Path

from strictui.api.cases import read_cases
from strictui.cli.tool_source import ToolRequest, load_tool_set
from strictui.model.case import Case, Thinking
from strictui.model.target import Target
from strictui.ui.opening import Opening
from strictui.util.errors import InputError


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def open_app(
    target: Target,
    *,
    tools: ToolRequest | None = None,
    conversation: Path | None = None,
    demo: list[Case] | None = None,
    thinking: Thinking | None = None,
) -> None:
    """Bad input is refused here, as a plain message, before the app takes over the terminal."""
    tools = tools or ToolRequest()
    opening = Opening(
        target=target,
        mcp_seconds=tools.mcp_seconds,
        conversation=list(read_cases(conversation)) if conversation else None,
        demo=demo,
        thinking=thinking,
    )
    if tools.sources:
        found = load_tool_set(tools)
        opening = replace(
            opening, tools=found.tools, tools_name=found.name, tools_path=found.path, tools_notes=found.notes
        )
    if target.profile or target.settings:
        _check_profile(target)
    if not has_terminal():
        raise InputError("The app needs a terminal. Without one, use `strictui demo` or `strictui ask`.")
    gc.disable()  # until the first frame: collections during the imports find nothing
    from strictui.ui.app import StrictuiApp  # it brings Textual, which no other command needs

    StrictuiApp(opening).run()


def _check_profile(target: Target) -> None:
    # These bring ruamel.yaml, which the first frame waits for only when a profile was named.
    from strictui.engine.profiles.catalogue import find_profile
    from strictui.engine.profiles.policy_file import load_policy
    from strictui.engine.profiles.profile import parse_settings

    parse_settings(target.settings)
    if target.profile:
        profile = find_profile(target.profile).with_policy(target.policy)
        if profile.policy_file:
            load_policy(profile.policy_file)
