"""One API server's counts, and how those of several add up."""

import threading
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import TypedDict

from ...util.jsondata import Json
from ..policy import ToolLevel
from ..protocol import CALL_OUTCOMES, OTHER_TOOLS, CallLevel, CallOutcome

# Clients choose the names of tools, and each name is a series in /metrics for as long as the server runs.
MAX_TOOLS = 256
MAX_NAME_CHARACTERS = 128
MAX_RECENT = 300
MAX_LATEST = 30  # of one tool's calls, and of the requests that failed
MAX_WAITING_BYTES = 128_000_000  # of the requests and replies that have yet to be counted
SETTLE_SECONDS = 0.5
_MAX_RULES = 32  # for one tool
_RULES_SERVED = 5


class CountedCall(TypedDict):
    """All that is kept of one call."""

    at: float  # seconds since 1970
    api: str
    tool: str
    level: CallLevel
    policy_level: ToolLevel | None  # that the server's policy then gave its tool
    outcome: CallOutcome
    rule: str | None  # that it broke, as the model first wrote it
    guard_obstacle: str | None  # why its request would be refused if its tool were guarded


class ToolPage(TypedDict):
    """One tool's part of a snapshot."""

    counts: list[tuple[CallLevel, CallOutcome, int]]
    rules: dict[str, int]
    latest: list[tuple[float, CallOutcome, ToolLevel | None]]  # each call's time, outcome and policy level
    last: CountedCall


class Snapshot(TypedDict):
    """A book as JSON, for another process to read."""

    tools: dict[str, ToolPage]
    recent: list[CountedCall]
    failed_requests: int
    failed_at: list[float]  # of the latest of those
    uncounted_replies: int


@dataclass
class _Tool:
    """What a book holds of one tool."""

    counts: Counter[tuple[CallLevel, CallOutcome]] = field(default_factory=Counter)
    rules: Counter[str] = field(default_factory=Counter)
    latest: deque[CountedCall] = field(default_factory=lambda: deque(maxlen=MAX_LATEST))

    def add(self, call: CountedCall) -> None:
        self.counts[call["level"], call["outcome"]] += 1
        self.latest.append(call)
        if rule := call["rule"]:
            if rule not in self.rules and len(self.rules) == _MAX_RULES:
                rarest, _ = self.rules.most_common()[-1]
                del self.rules[rarest]
            self.rules[rule] += 1

    def page(self) -> ToolPage:
        return {
            "counts": [(level, outcome, number) for (level, outcome), number in self.counts.items()],
            "rules": dict(self.rules),
            "latest": [(call["at"], call["outcome"], call["policy_level"]) for call in self.latest],
            "last": self.latest[-1],
        }


class CallBook:
    """The calls that one process has counted since it started. Any thread may use it."""

    def __init__(self) -> None:
        self.entries = 0  # it grows with every change, so a reader can tell when there is news
        self._lock = threading.Condition()
        self._tools: dict[str, _Tool] = {}
        self._recent: deque[CountedCall] = deque(maxlen=MAX_RECENT)
        self._failed_requests = 0
        self._failed_at: deque[float] = deque(maxlen=MAX_LATEST)
        self._uncounted_replies = 0
        self._bytes_expected = 0
        self._bytes_counted = 0

    def expect(self, size: int) -> bool:
        """Notes that a reply waits to be counted. If too much is waiting, it is left uncounted, and this is False."""
        with self._lock:
            if self._bytes_expected - self._bytes_counted > MAX_WAITING_BYTES:
                self.add_uncounted_reply()
                return False
            self._bytes_expected += size
            return True

    def arrived(self, size: int) -> None:
        """Notes that a reply that was expected has been dealt with."""
        with self._lock:
            self._bytes_counted += size
            self._lock.notify_all()

    def settle(self, seconds: float = SETTLE_SECONDS) -> None:
        """Waits a little for the replies that have ended, so that a client finds its own last call counted."""
        with self._lock:
            expected = self._bytes_expected
            self._lock.wait_for(lambda: self._bytes_counted >= expected, seconds)

    def add(self, call: CountedCall) -> None:
        with self._lock:
            if not self._has_room_for(call["tool"]):
                call["tool"] = OTHER_TOOLS
            self._tools.setdefault(call["tool"], _Tool()).add(call)
            self._recent.append(call)
            self.entries += 1

    def _has_room_for(self, name: str) -> bool:
        is_fit = 0 < len(name) <= MAX_NAME_CHARACTERS and name.isprintable()
        return name in self._tools or (is_fit and len(self._tools) < MAX_TOOLS)

    def add_failed_request(self, at: float) -> None:
        """A request that offered tools, and got an error in place of a reply."""
        with self._lock:
            self._failed_requests += 1
            self._failed_at.append(at)
            self.entries += 1

    def add_uncounted_reply(self) -> None:
        """A reply that may have had calls, which could not be read or checked."""
        with self._lock:
            self._uncounted_replies += 1
            self.entries += 1

    def snapshot(self) -> Snapshot:
        with self._lock:
            return {
                "tools": {name: tool.page() for name, tool in self._tools.items()},
                "recent": list(self._recent),
                "failed_requests": self._failed_requests,
                "failed_at": list(self._failed_at),
                "uncounted_replies": self._uncounted_replies,
            }


def added_up(snapshots: list[Snapshot]) -> Json:
    """What the route of calls serves. The recent calls come newest first."""
    pages: dict[str, list[ToolPage]] = {}
    for snapshot in snapshots:
        for name, page in snapshot["tools"].items():
            pages.setdefault(name, []).append(page)
    recent = sorted((call for snapshot in snapshots for call in snapshot["recent"]), key=lambda call: call["at"])
    return {
        "tools": {name: _tool_summary(each) for name, each in pages.items()},
        "recent": recent[::-1][:MAX_RECENT],
        "failed_requests": sum(snapshot["failed_requests"] for snapshot in snapshots),
        "failed_at": sorted(at for snapshot in snapshots for at in snapshot["failed_at"])[-MAX_LATEST:],
        "uncounted_replies": sum(snapshot["uncounted_replies"] for snapshot in snapshots),
    }


def _tool_summary(pages: list[ToolPage]) -> Json:
    counts = dict.fromkeys(CALL_OUTCOMES, 0)
    rules: Counter[str] = Counter()
    for page in pages:
        rules.update(page["rules"])
        for _, outcome, number in page["counts"]:
            counts[outcome] += number
    last = max((page["last"] for page in pages), key=lambda call: call["at"])
    latest = sorted((call for page in pages for call in page["latest"]), key=lambda call: call[0])[-MAX_LATEST:]
    since_change = 0
    for _, _, policy_level in latest:
        since_change = since_change + 1 if policy_level == last["policy_level"] else 0
    return {
        "level": last["level"],
        **{str(outcome): number for outcome, number in counts.items()},
        "rules": dict(rules.most_common(_RULES_SERVED)),
        "latest": [outcome for _, outcome, _ in latest],
        "since_change": since_change,
        "last_at": last["at"],
        "policy_level": last["policy_level"],
        "guard_obstacle": last["guard_obstacle"],
    }


book = CallBook()
