"""A policy gives each tool a level."""

import json
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, get_args

POLICY_VERSION = 1
ToolLevel = Literal["guarded", "envelope", "typed", "strict"]
TOOL_LEVELS: tuple[ToolLevel, ...] = get_args(ToolLevel)
DEFAULT_LEVEL: ToolLevel = "guarded"  # of a new policy


def is_pattern(name: str) -> bool:
    return any(mark in name for mark in "*?[")


@dataclass(frozen=True)
class Policy:
    """A default level, and levels by a tool's name or by a pattern such as `browser_*`."""

    default: ToolLevel | None = None  # None leaves the other tools at the server's own level
    tools: dict[str, ToolLevel] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return self.default is None and not self.tools

    @property
    def levels(self) -> set[ToolLevel]:
        """Each level that it gives to some tool."""
        return {level for level in (self.default, *self.tools.values()) if level}

    @cached_property
    def _patterns(self) -> list[tuple[str, ToolLevel]]:
        return [(name, level) for name, level in self.tools.items() if is_pattern(name)]

    def level_for(self, name: str, *, marked_strict: bool = False) -> ToolLevel | None:
        """An exact name wins, then the first pattern that fits, then the client's own mark, then the default."""
        if name in self.tools:
            return self.tools[name]
        for pattern, level in self._patterns:
            if fnmatchcase(name, pattern):
                return level
        keeps_promise = self.default == "guarded"  # the mark asks for valid calls, and those are all that it gets
        return "strict" if marked_strict and not keeps_promise else self.default

    def with_level(self, name: str, level: ToolLevel) -> "Policy":
        return replace(self, tools=self.tools | {name: level})

    def to_json(self) -> dict[str, Any]:
        return {"version": POLICY_VERSION, "default": self.default, "tools": dict(self.tools)}

    def to_text(self) -> str:
        """One line that `parse_policy` reads, for a request to carry."""
        return json.dumps(self.to_json(), ensure_ascii=False)
