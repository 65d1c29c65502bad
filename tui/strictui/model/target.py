"""Which server the user asked for, and what they have agreed to."""

import os
from pathlib import Path

from strictui.probe.policy import ToolLevel
from strictui.util.records import Record

PolicyChoice = Path | ToolLevel  # a policy's file, or a level that is short for a policy with that default


class Consent(Record, frozen=True):
    """What the user allowed beforehand, so that a launch need not ask."""

    install: bool = False  # installing an engine where there is none
    trust: bool = False  # a profile that loads code or listens beyond loopback


class Target(Record, frozen=True):
    """A running server to attach to, or a profile to launch. With neither, strictui chooses a profile."""

    url: str | None = None
    model: str | None = None
    profile: str | None = None
    settings: tuple[str, ...] = ()  # each FLAG=VALUE
    consent: Consent = Consent()
    policy: PolicyChoice | None = None  # in place of the profile's own policy

    @property
    def key(self) -> str | None:
        """The key for `url`."""
        return os.environ.get("STRICTUI_API_KEY")
