"""Launching a profile with the tool parser that a run's hint offers."""

import asyncio
import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

from textual.screen import Screen

from strictui.engine.profiles.policy_file import existing_policy, policy_of, save_policy
from strictui.engine.profiles.profile import Profile
from strictui.probe.policy import Policy
from strictui.runs.bench.scores import ParserHint
from strictui.session.session import Session
from strictui.ui.messages import LaunchRequested
from strictui.ui.widgets.dialogs import Confirm
from strictui.util.errors import InputError
from strictui.util.paths import config_dir

_GUARDED = Policy("guarded")


async def launch_with_parser(screen: Screen[Any], session: Session, profile: Profile, hint: ParserHint) -> None:
    """A parser on which strict does nothing is launched only with every call guarded, and only after a question."""
    fixed = profile.with_flags({"tool-call-parser": hint.parser})
    if hint.needs_guard:
        policy = await asyncio.to_thread(policy_of, profile.with_policy(session.policy))
        if policy.levels - _GUARDED.levels or (session.policy and policy.default is None):
            raise InputError(f"The {hint.parser} parser needs every tool guarded, and its policy gives other levels.")
        outlook = "This sets the parser, and a policy that guards every call. Press S afterwards to compare the two."
        question = Confirm(f"Launch {profile.name} with {hint.parser}?", f"{hint.message}\n\n{outlook}", "Launch")
        if not await screen.app.push_screen_wait(question):
            return
        if policy.default is None:
            fixed = replace(fixed, policy_file=await asyncio.to_thread(_guarded_policy_file), level=None)
    screen.post_message(LaunchRequested(fixed))


def _guarded_policy_file() -> Path:
    """A file, unlike a launch's level, is saved with a profile. One that the user has since edited is left alone."""
    numbered = (f"guarded-{number}.yaml" for number in itertools.count(2))
    paths = (config_dir() / "policies" / name for name in itertools.chain(["guarded.yaml"], numbered))
    path = next(path for path in paths if existing_policy(path) in (None, _GUARDED))
    save_policy(path, _GUARDED)
    return path
