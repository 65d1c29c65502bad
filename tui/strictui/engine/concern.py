"""What a check before a launch has to say."""

from dataclasses import dataclass, field
from typing import Literal

from strictui.util.jsondata import Json


@dataclass(frozen=True)
class Concern:
    severity: Literal["error", "consent", "warning"]
    code: str
    message: str
    flags: Json = field(default_factory=dict)  # the change that would settle it
