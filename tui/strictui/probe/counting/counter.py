"""Checks the calls of replies that have ended, on a thread of its own, and enters them in a book."""

import json
import logging
import queue
import threading
import time
from dataclasses import dataclass, field

from ...util.jsondata import Json
from ..asking import Passage
from ..guard.checking import CHECK_SECONDS, MAX_ARGUMENT_CHARACTERS
from ..guard.exchange import Ruled
from ..guard.validating import UnusableSchema, time_limit
from ..guard.wire import Call, Request
from ..protocol import NOT_OFFERED, CallOutcome, GuardAction
from .book import CallBook, book
from .copying import ReplyCopy
from .rules import broken_rule

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finished:
    """A request whose reply has ended."""

    api: type[Request]
    body: bytes
    passage: Passage
    copy: ReplyCopy  # of what its client got
    ruled: Ruled | None = None  # what the model first wrote, where the guard held the reply's calls
    at: float = field(default_factory=time.time)

    @property
    def size(self) -> int:
        return len(self.body) + len(self.copy.data)


@dataclass(frozen=True)
class _Check:
    """What became of a call, and the rule that it broke."""

    outcome: CallOutcome
    rule: str | None = None


class CallCounter:
    """No reply waits for it, and none can be harmed by a fault in it."""

    def __init__(self, book: CallBook) -> None:
        self.book = book
        self._waiting: queue.SimpleQueue[Finished] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._has_warned = False

    def take(self, finished: Finished) -> None:
        if not (finished.ruled or finished.copy.has_news) or not self.book.expect(finished.size):
            return
        self._waiting.put(finished)
        if self._thread is None:  # an executor's thread would hold up the server's exit
            self._thread = threading.Thread(target=self._count_forever, name="strictui-counter", daemon=True)
            self._thread.start()

    def _count_forever(self) -> None:
        while True:
            self._count_safely(self._waiting.get())  # no variable here keeps the last prompt

    def _count_safely(self, finished: Finished) -> None:
        try:
            self._count(finished)
        except Exception as error:
            self.book.add_uncounted_reply()
            if not self._has_warned:  # the error's own text may quote the reply
                _log.warning("strictui could not count the calls of a reply (%s).", type(error).__name__)
            self._has_warned = True
        self.book.arrived(finished.size)

    def _count(self, finished: Finished) -> None:
        copy = finished.copy
        if finished.ruled:
            self._count_calls(finished, finished.api(json.loads(finished.body)), finished.ruled)
        elif copy.has_failed():
            if b'"tools"' in finished.body:  # it may have failed because it cannot be read
                self.book.add_failed_request(finished.at)
        elif copy.is_too_large:
            self.book.add_uncounted_reply()
        else:
            request = finished.api(json.loads(finished.body))
            self._count_calls(finished, request, Ruled(copy.choices(request)))

    def _count_calls(self, finished: Finished, request: Request, ruled: Ruled) -> None:
        passage = finished.passage
        calls = [(index, choice, call) for index, choice in ruled.choices.items() for call in choice.calls]
        schemas = request.schemas() if calls else {}
        for index, choice, call in calls:
            is_offered = call.name in schemas  # any other name is the model's own text
            is_guarded = call.name in ruled.guarded
            action = ruled.actions.get(index)
            check = _check(call, schemas, is_cut=choice.is_cut)
            if action and (is_guarded or action == "declined"):
                check = _after_guard(check, action, is_cut=choice.is_cut)
            self.book.add(
                {
                    "at": finished.at,
                    "api": request.NAME,
                    "tool": call.name if is_offered else NOT_OFFERED,
                    "level": "guarded" if is_guarded else passage.mask.level_of(call.name),
                    "policy_level": passage.server_policy.level_for(call.name) if is_offered else None,
                    "outcome": check.outcome,
                    "rule": check.rule,
                    "guard_obstacle": request.obstacle(),
                }
            )


def _check(call: Call, schemas: dict[str, Json], *, is_cut: bool) -> _Check:
    if call.name not in schemas:
        return _Check("invalid", "no such tool was offered")
    if len(call.arguments) > MAX_ARGUMENT_CHARACTERS:
        return _Check("unchecked", "the arguments are too long to check")
    try:
        with time_limit(CHECK_SECONDS):
            rule = broken_rule(call.arguments, schemas[call.name], call.name)
    except UnusableSchema:
        return _Check("unchecked", "its schema cannot be used")
    except TimeoutError:
        return _Check("unchecked", "the check ran out of time")
    if rule is None:
        return _Check("valid")
    return _Check("invalid", "the token limit cut off the call" if is_cut else rule)


def _after_guard(first: _Check, action: GuardAction, *, is_cut: bool) -> _Check:
    """What became of one call of a choice, given the guard's action on the whole choice."""
    if action == "declined":
        of_the_reply = "the token limit cut off its reply" if is_cut else "its reply had another fault"
        return _Check("declined", first.rule or of_the_reply)
    if first.outcome == "invalid" and (action == "respelled" or action == "asked_again"):
        return _Check(action, first.rule)
    return first


counter = CallCounter(book)
