"""What a screen asks of the app. Screens know the session, but never the app's class or one another."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.message import Message
from textual.screen import Screen

from strictui.model.case import Case, Thinking
from strictui.playground.conversation import Turn

if TYPE_CHECKING:
    from strictui.engine.profiles.profile import Profile
    from strictui.model.tools import Tool
    from strictui.runs.bench.report import BenchReport
    from strictui.runs.store.runs import Run


@dataclass
class LaunchRequested(Message):
    """Launch a profile in place of the server in use, once the user has agreed to what it needs."""

    profile: Profile


@dataclass
class DemoRequested(Message):
    """Play some cases as the presenter's demo."""

    cases: list[Case]
    thinking: Thinking | None


class StopRequested(Message):
    """Stop the server in use, or leave an attached one."""


@dataclass
class OpenInPlayground(Message):
    """Show a turn in the playground. One without results is sent at once."""

    turn: Turn


@dataclass
class ReplayRequested(Message):
    """Run a recording as a suite, and open its report."""

    recording: Path


@dataclass
class TrialRequested(Message):
    """Run a trial of some tools, and open its report. `about` tells the user which they are."""

    tools: list[Tool]
    about: str


@dataclass
class ScoreRequested(Message):
    """Score the server in use, on Models. Without `tools`, it gets the cases whose scores Models shows."""

    tools: list[Tool] | None = None


@dataclass
class ResumeRequested(Message):
    """Go on with a stored run, and open its report."""

    run: Run


@dataclass
class ExportRequested(Message):
    """Export the server in use with its policy. `verdict` is the report that the user is looking at."""

    verdict: BenchReport | None = None


@dataclass
class LoadTestRequested(Message):
    """Begin a load test of the server in use, or show the one in progress."""

    screen: Screen[Any]


class RunStopRequested(Message):
    """Stop the run in progress."""


@dataclass
class HelpRequested(Message):
    """List a screen's keys, under what it says about itself."""

    screen: Screen[Any]
    about: str


@dataclass
class MoreRequested(Message):
    """Offer a screen's actions that have no key."""

    screen: Screen[Any]


@dataclass
class PinRequested(Message):
    """Pin some turns, to compare them later with those of another model or other flags."""

    turns: list[Turn]


class PinsRequested(Message):
    """Show the pins, and replay their prompts on the server in use."""


class ServerInfoRequested(Message):
    """Say what is known of the server in use."""
