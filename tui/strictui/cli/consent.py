"""The questions before a launch, and the flags that answer them without a terminal."""

import sys

import click

from strictui.cli.output import tell
from strictui.engine.install import Build
from strictui.engine.profile import Profile
from strictui.model.target import Target
from strictui.session.launch import refuse_errors
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError
from strictui.util.text import printable


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(printable(question), err=True)


def agree_to_install(build: Build, *, given: bool) -> None:
    tell(build.announcement)
    if not given and not _agrees("Install it?"):
        raise InputError("No vLLM was found. Add --yes to install it, or set STRICTUI_ENGINE to a Python that has it.")


def approve(profile: Profile, workstation: Workstation, target: Target) -> Profile:
    """Asks what must be asked before a launch. Returns the profile with the answers."""
    if sys.stdin.isatty() and sys.stderr.isatty():
        answers = {flag: click.prompt(printable(f"Give {what}"), err=True) for flag, what in profile.unanswered.items()}
        profile = profile.with_flags(answers)
    refuse_errors(workstation.concerns(profile))
    ask_consent([profile], workstation, target)
    return profile


def ask_consent(profiles: list[Profile], workstation: Workstation, target: Target) -> None:
    for message in {
        c.message: None for each in profiles for c in workstation.concerns(each) if c.severity == "consent"
    }:
        if not target.trust and not _agrees(f"{message} Go on?"):
            raise InputError(f"{message} Add --trust to allow that.")
    if build := workstation.missing_build:
        agree_to_install(build, given=target.install)
