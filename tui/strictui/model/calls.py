"""What a server has counted of its clients' tool calls, and which tools keep failing."""

from typing import Annotated

from msgspec import Meta

from strictui.probe.policy import Policy, ToolLevel
from strictui.probe.protocol import NOT_OFFERED, OTHER_TOOLS, CallLevel, CallOutcome
from strictui.util.records import Record

# A tool keeps failing if at least so many, and at least half, of its latest calls gave its client nothing to run.
JUDGED_CALLS = 10
FEWEST_FAILURES = 3
STALE_SECONDS = 3600  # after which a tool that nobody calls no longer counts as failing
_FAILURES: tuple[CallOutcome, ...] = ("invalid", "declined")

_Count = Annotated[int, Meta(ge=0, le=2**53)]
_Time = Annotated[float, Meta(ge=0, le=2**35)]  # seconds since 1970


class CountedCall(Record, frozen=True):
    """One of the server's latest calls."""

    at: _Time
    api: str
    tool: str
    level: CallLevel
    outcome: CallOutcome
    rule: str | None  # that it broke, as the model first wrote it


class ToolCounts(Record, frozen=True):
    """One tool's calls since the server started."""

    level: CallLevel  # of its last call
    valid: _Count
    invalid: _Count
    respelled: _Count
    asked_again: _Count
    declined: _Count
    unchecked: _Count
    rules: dict[str, _Count]  # how often each was broken, the commonest first
    latest: list[CallOutcome]  # oldest first
    since_change: _Count  # how many of the latest came since the policy last changed its level
    last_at: _Time
    policy_level: ToolLevel | None  # that the policy gave it at its last call
    guard_obstacle: str | None  # why its last request would have been refused if it were guarded

    @property
    def by_outcome(self) -> dict[CallOutcome, int]:
        return {
            "valid": self.valid,
            "respelled": self.respelled,
            "asked_again": self.asked_again,
            "declined": self.declined,
            "invalid": self.invalid,
            "unchecked": self.unchecked,
        }

    @property
    def total(self) -> int:
        return sum(self.by_outcome.values())

    @property
    def released_valid(self) -> int:
        """The calls that reached their clients valid, with the guard's help or without."""
        return self.valid + self.respelled + self.asked_again


class CallCounts(Record, frozen=True):
    """What the server has counted, over all its API servers."""

    tools: dict[str, ToolCounts]
    recent: list[CountedCall]  # newest first
    failed_requests: _Count  # that offered tools, and got an error
    failed_at: list[_Time]  # of the latest of those, oldest first
    uncounted_replies: _Count

    def requests_keep_failing(self, now: float) -> bool:
        """Whether several requests have lately got errors, with no call since. No tool's row would show that."""
        since = max(now - STALE_SECONDS, self.recent[0].at if self.recent else 0)
        return sum(at > since for at in self.failed_at) >= FEWEST_FAILURES


class CountedTool(Record, frozen=True):
    """A tool's counts beside the policy that is now in force."""

    name: str
    counts: ToolCounts
    policy_level: ToolLevel | None

    @property
    def is_named(self) -> bool:
        """Whether it is one tool, to which a policy can give a level."""
        return self.name not in (NOT_OFFERED, OTHER_TOOLS)

    @property
    def has_new_level(self) -> bool:
        """Whether its level was changed after its last call, so that nothing is yet known of the new one."""
        return self.is_named and self.policy_level != self.counts.policy_level

    @property
    def judged(self) -> list[CallOutcome]:
        """The outcomes of its latest calls at the level that it has now."""
        number = 0 if self.has_new_level else min(JUDGED_CALLS, self.counts.since_change)
        return self.counts.latest[-number:] if number else []

    @property
    def failures(self) -> list[CallOutcome]:
        return [outcome for outcome in self.judged if outcome in _FAILURES]

    @property
    def keeps_failing(self) -> bool:
        return len(self.failures) >= max(FEWEST_FAILURES, len(self.judged) / 2)

    @property
    def commonest_failure(self) -> CallOutcome:
        return max(_FAILURES, key=self.failures.count)


def worst_first(calls: CallCounts, policy: Policy) -> list[CountedTool]:
    """By their latest calls, and then by all. One whose level was just changed keeps its place until it is called."""

    def badness(name: str) -> tuple[bool, float, float]:
        counts = calls.tools[name]
        as_called = CountedTool(name, counts, counts.policy_level)
        lately = len(as_called.failures) / max(1, len(as_called.judged))
        return as_called.keeps_failing, lately, 1 - counts.released_valid / max(1, counts.total)

    names = sorted(sorted(calls.tools), key=badness, reverse=True)
    return [CountedTool(name, calls.tools[name], policy.level_for(name)) for name in names]


def failing_tools(calls: CallCounts, policy: Policy, now: float) -> list[CountedTool]:
    """Those that keep failing, and have been called lately. The worst comes first."""
    tools = worst_first(calls, policy)
    return [tool for tool in tools if tool.keeps_failing and now - tool.counts.last_at < STALE_SECONDS]
