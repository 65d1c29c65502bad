"""Which server the user asked for."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    url: str | None = None
    model: str | None = None
    profile: str | None = None
    settings: tuple[str, ...] = ()  # each FLAG=VALUE
    install: bool = False  # consent to install a missing engine
    trust: bool = False  # consent to a profile that loads code or listens beyond loopback

    @property
    def key(self) -> str | None:
        return os.environ.get("STRICTUI_API_KEY")
