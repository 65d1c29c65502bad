"""Which server the user asked for, and what they have agreed to."""

import os
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Consent:
    """What the user allowed beforehand, so that a launch need not ask."""

    install: bool = False  # installing an engine where there is none
    trust: bool = False  # a profile that loads code or listens beyond loopback


@dataclass(frozen=True)
class Target:
    """A running server to attach to, or a profile to launch. With neither, strictui chooses a profile."""

    url: str | None = None
    model: str | None = None
    profile: str | None = None
    settings: tuple[str, ...] = ()  # each FLAG=VALUE
    consent: Consent = field(default_factory=Consent)

    @property
    def key(self) -> str | None:
        """The key for `url`."""
        return os.environ.get("STRICTUI_API_KEY")
