"""A policy gives each tool a level."""

import glob
import json
from collections.abc import Mapping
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
        if level := self.own_rule(name) or self.tools.get(name):
            return level
        for pattern, level in self._patterns:
            if fnmatchcase(name, pattern):
                return level
        keeps_promise = self.default == "guarded"  # the mark asks for valid calls, and those are all that it gets
        return "strict" if marked_strict and not keeps_promise else self.default

    def own_rule(self, name: str) -> ToolLevel | None:
        """The level of the rule that names one tool alone, if there is such a rule."""
        return self.tools.get(glob.escape(name))

    def pattern_for(self, name: str) -> str | None:
        """The pattern that gives a tool its level, if the tool has no rule of its own."""
        if self.own_rule(name):
            return None
        return next((each for each, _ in self._patterns if each == name or fnmatchcase(name, each)), None)

    def with_levels(self, levels: Mapping[str, ToolLevel]) -> "Policy":
        """It names each of these tools alone. A name such as `get[s]` becomes a pattern that fits only itself."""
        rules = {glob.escape(name): level for name, level in levels.items()}
        escaped = {name: level for name, level in rules.items() if is_pattern(name)}  # the first pattern wins
        return replace(self, tools=escaped | self.tools | rules)

    def without_rule(self, name: str) -> "Policy":
        """It leaves a tool to the patterns and the default."""
        return replace(self, tools={each: level for each, level in self.tools.items() if each != glob.escape(name)})

    def to_json(self) -> dict[str, Any]:
        return {"version": POLICY_VERSION, "default": self.default, "tools": dict(self.tools)}

    def to_text(self) -> str:
        """One line that `parse_policy` reads, for a request to carry."""
        return json.dumps(self.to_json(), ensure_ascii=False)
