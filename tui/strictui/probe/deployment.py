"""What the operator set for the whole server: its policy, which follows its file, and whether levels are locked."""

import logging
import os
from typing import Any

from ..util.text import shorten
from .ledger import Recent
from .policy import Policy
from .policy_reader import BadPolicy, read_policy
from .protocol import LOCK_VARIABLE, POLICY_VARIABLE

MAX_FALLBACKS = 64
_LONGEST_POLICY_LOGGED = 4000  # characters
_log = logging.getLogger(__name__)
_vllm_log = logging.getLogger("vllm.strictui")  # of any other logger, vLLM prints only warnings and errors


class Deployment:
    """One process's view. A look at the file costs a microsecond, so each request takes one, and no thread watches."""

    def __init__(self) -> None:
        self.is_started = False
        self.locked = False
        self.problem: str | None = None  # why the file, as it stands, is not the policy in force
        self._fallbacks = Recent(MAX_FALLBACKS)  # for each tool that was lately held at envelope instead, why
        self.path: str | None = None  # of the policy's file
        self._policy = Policy()
        self._stamp: tuple[int, ...] | None = None

    def start(self) -> None:
        """Reads the environment and the policy. Raises BadPolicy."""
        self.locked = os.environ.get(LOCK_VARIABLE, "0") not in ("", "0")
        self.path = os.environ.get(POLICY_VARIABLE) or None
        if self.path:
            self._stamp = _stamp(self.path)
            self._policy = read_policy(self.path)
        self.is_started = True

    def policy(self) -> Policy:
        """The policy in force: the file's, or the last good one while the file is broken."""
        if self.path and (stamp := _stamp(self.path)) != self._stamp:
            self._stamp = stamp
            try:
                self._policy = read_policy(self.path)
            except BadPolicy as error:
                self.problem = str(error)
                _log.warning("strictui keeps the last good policy. %s", error)
            else:
                self.problem = None
                self._fallbacks.clear()
                self.log_policy()
        return self._policy

    def log_policy(self) -> None:
        """Says which policy was loaded, so that the log tells under which one any request ran."""
        if self.path:
            rules = shorten(self._policy.to_text(), _LONGEST_POLICY_LOGGED)
            _vllm_log.info("strictui loaded the policy in %s: %s", self.path, rules)

    def note_fallback(self, tool: str, reason: str) -> None:
        if self._fallbacks.get(tool) != reason:
            self._fallbacks.keep(tool, reason)
            _log.warning("strictui holds the tool %r at envelope, because %s.", tool, reason)

    def fallbacks(self) -> dict[str, str]:
        """Those of the policy that is in the file now. It reads nothing, so any thread may ask."""
        if not self._fallbacks or (self.path and _stamp(self.path) != self._stamp):
            return {}
        return dict(self._fallbacks)

    def policy_status(self, elsewhere: dict[str, str] | None = None) -> dict[str, Any] | None:
        """What the routes say of the policy, or None if nothing. `elsewhere` has the other API servers' fallbacks."""
        policy = self.policy()
        if policy.is_empty and not self.problem:
            return None
        return policy.to_json() | {"problem": self.problem, "fallbacks": (elsewhere or {}) | self.fallbacks()}


def _stamp(path: str) -> tuple[int, ...] | None:
    """Changes whenever the file does, whether an editor writes it in place or replaces it."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


deployment = Deployment()
