"""The questions before a launch, and the flags that answer them without a terminal."""

import sys

import click

from strictui.cli.output import tell
from strictui.engine.profile import Profile
from strictui.model.target import Consent
from strictui.session.launch import refuse_errors
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError
from strictui.util.text import printable


def _can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _agrees(question: str) -> bool:
    return _can_ask() and click.confirm(printable(question), err=True)


def agree_to_install(announcement: str, *, given: bool) -> None:
    """What will be downloaded is said even when consent was `given` beforehand."""
    tell(announcement)
    if not given and not _agrees("Install it?"):
        raise InputError("No vLLM was found. Add --yes to install it, or set STRICTUI_ENGINE to a Python that has it.")


def ask_consent(profiles: list[Profile], workstation: Workstation, consent: Consent) -> None:
    """Raises unless the user agrees to all that these launches need."""
    for question in workstation.questions(profiles):
        given = question.is_answered_by(consent)
        if question.about == "install":
            agree_to_install(question.message, given=given)
        elif not given and not _agrees(f"{question.message} Go on?"):
            raise InputError(f"{question.message} Add --trust to allow that.")


def approve(profile: Profile, workstation: Workstation, consent: Consent) -> Profile:
    """Asks what must be asked before a launch. Returns the profile with the answers."""
    if _can_ask():
        answers = {flag: click.prompt(printable(f"Give {what}"), err=True) for flag, what in profile.unanswered.items()}
        profile = profile.with_flags(answers)
    refuse_errors(workstation.concerns(profile))
    ask_consent([profile], workstation, consent)
    return profile
