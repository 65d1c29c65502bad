"""Why a launch failed, from its log: the cause, the line that shows it, and the fix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from strictui.engine.failure_rules import RULES, Rule
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.text import one_line

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# As in "(EngineCore pid=1) ERROR 12-25 12:14:05 [core.py:1] ". Every part is optional.
_PREFIX = re.compile(
    r"^(\([^()]{1,80}\)\s*)*((?P<level>INFO|WARNING|ERROR|DEBUG|CRITICAL) [\d-]+ [\d:]+ \[[^\]]*\] ?)?"
)
_EXCEPTION = re.compile(r"^[\w.]{0,200}(Error|Exception)\b[:(]|^\S{1,100}( serve)?: error:")
# These errors only report that an earlier one, in another process, ended the engine.
_WRAPPERS = ("Engine core initialization failed", "WorkerProc initialization failed", "EngineDeadError")
_READY = ("Application startup complete", "Starting vLLM server on")
_MAX_LINE = 4000
_KILLED = 137  # the exit status after SIGKILL


class Diagnosis(Record, frozen=True):
    """Why vLLM failed, and what to do about it."""

    cause: str  # a code, such as out_of_memory
    message: str
    fix: str
    line: str = ""
    line_number: int | None = None
    flags: Json = {}  # the fix, where it is a flag
    env: dict[str, str] = {}

    def __str__(self) -> str:
        shown = f"\n  The log says: {one_line(self.line, 400)}" if self.line else ""
        return f"{self.message} ({self.cause}){shown}\n  Fix: {self.fix}"


@dataclass(frozen=True)
class _Line:
    """One line of a log, with its prefix taken apart."""

    number: int
    text: str
    level: str | None
    from_engine: bool  # and not from the API server

    @property
    def is_routine(self) -> bool:
        """Whether it cannot be the report of a failure: it is ordinary logging, or a traceback's source."""
        return self.level in ("INFO", "WARNING", "DEBUG") or self.text.startswith(("INFO:", "raise ", 'File "'))


class _Evidence:
    """The few lines of a log that may explain a failure. A log can be too large to keep whole."""

    def __init__(self, server_is_up: bool) -> None:
        self._server_is_up = server_is_up
        self._first_matches: dict[int, tuple[re.Match[str], _Line]] = {}  # by the rule's place in RULES
        self._exception: _Line | None = None  # the last fatal one, for a failure that no rule knows

    def add(self, line: _Line) -> None:
        for rank, rule in enumerate(RULES):
            if rank not in self._first_matches and (match := re.search(rule.pattern, line.text)):
                self._first_matches[rank] = (match, line)
        if self._is_fatal_exception(line) or self._continues_exception(line):
            self._exception = line

    def _is_fatal_exception(self, line: _Line) -> bool:
        if not _EXCEPTION.match(line.text):
            return False
        if any(mark in line.text for mark in _WRAPPERS):
            return self._exception is None  # the error that it wraps says more
        # A running server logs the exceptions of bad requests, and lives on.
        return line.from_engine or not self._server_is_up

    def _continues_exception(self, line: _Line) -> bool:
        """Whether this line gives the reason for an invalid config, which pydantic puts on the next line."""
        exception = self._exception
        return exception is not None and exception.text.endswith("Config") and line.number == exception.number + 1

    def diagnosis(self) -> Diagnosis | None:
        if self._first_matches:
            rank = min(self._first_matches)
            match, line = self._first_matches[rank]
            return _known_failure(RULES[rank], match, line)
        if exception := self._exception:
            message = f"vLLM failed: {one_line(exception.text, 200)}"
            return Diagnosis("unknown", message, "Read the log above that line.", exception.text, exception.number)
        return None


def without_colour(line: str) -> str:
    return _COLOUR.sub("", line) if "\x1b" in line else line


def diagnose(lines: Iterable[str]) -> Diagnosis | None:
    """The failure that a log shows, or None if it shows none."""
    evidence = _Evidence(server_is_up=False)
    for number, raw in enumerate(lines, 1):
        line = _parse_line(number, raw)
        if any(mark in line.text for mark in _READY):  # whatever came before did not stop the launch
            evidence = _Evidence(server_is_up=True)
        if not line.is_routine:
            evidence.add(line)
    return evidence.diagnosis()


def diagnose_exit(lines: list[str], status: int) -> Diagnosis:
    """Why an engine ended. If its log does not say, the diagnosis gives its exit status."""
    found = diagnose(lines)
    if status == _KILLED and (found is None or found.cause == "unknown"):
        fix = "If you did not kill it, the system may have run out of memory: see dmesg. Then start it again."
        return Diagnosis("unknown", "vLLM was killed.", fix)
    if found:
        return found
    last_line = lines[-1] if lines else ""
    return Diagnosis("unknown", f"vLLM ended with status {status}.", "Read the end of the log.", last_line)


def _parse_line(number: int, raw: str) -> _Line:
    line = without_colour(raw[:_MAX_LINE]).rstrip()
    prefix = _PREFIX.match(line)
    assert prefix
    text = line[prefix.end() :].strip()
    return _Line(number, text, prefix["level"], from_engine=line.startswith(("(EngineCore", "(Worker")))


def _known_failure(rule: Rule, match: re.Match[str], line: _Line) -> Diagnosis:
    flags = rule.flags(match)
    fix = rule.fix
    if flags:
        name, value = next(iter(flags.items()))
        fix = fix.format(name=name, value=value)
    return Diagnosis(rule.cause, rule.message, fix, line.text, line.number, flags, rule.env)
