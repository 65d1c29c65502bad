"""Why a launch failed, from its log: the cause, the line that shows it, and the fix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from strictui.engine.failure_rules import RULES, Rule
from strictui.engine.log_lines import TRACEBACK, LogLine, read_lines
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.secrets import Secrets
from strictui.util.text import one_line

_EXCEPTION = re.compile(r"[\w.]{0,200}(Error|Exception)([:(]|$)|\S{1,100}( serve)?: error:")
# An exception of any other name, as a traceback ends with it: Python puts its module before it.
_QUALIFIED_EXCEPTION = re.compile(r"[a-z_][\w.]{0,200}\._?[A-Z]\w{0,100}(: |$)")
# How Python, a shell, Compose and systemd say that a process died. Status 0 and SIGTERM are an orderly stop.
_DEATH = re.compile(
    r"Fatal Python error|(^|: +\d+ )(Killed|Segmentation fault|Bus error|Illegal instruction|Aborted)( \(| {2}|$)|"
    r"^\S+ exited with code (?!(0|130|143)\b)\d|Main process exited, code=\w+, status=(?!(0|2/INT|15|130|143)\b)\d"
)
_KILL = re.compile(r"Killed|code 137|status=(9/KILL|137)")
# These errors only report that an earlier one, in another process, ended the engine.
_WRAPPER = re.compile(r"(Engine core|WorkerProc) initialization failed|EngineDeadError|See (stack trace|root cause)")
_READY = ("Application startup complete", "Starting vLLM server on")
_KILLED = 137  # the exit status after SIGKILL
_AFTER_A_KILL = "If you did not kill it, the system may have run out of memory: see dmesg. Then start it again."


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
class LogReading:
    """What a log shows. With no failure and no ready server, it does not show how the launch went."""

    failure: Diagnosis | None
    became_ready: bool


class _Evidence:
    """The few lines of a log that may explain a failure. A log can be too large to keep whole."""

    def __init__(self, server_is_up: bool) -> None:
        self.server_is_up = server_is_up
        self._first_matches: dict[int, tuple[re.Match[str], LogLine]] = {}  # by the rule's place in RULES
        self._exception: LogLine | None = None  # the last fatal one, for a failure that no rule knows
        self._death: LogLine | None = None  # for a failure that left no exception
        self._has_traceback = False

    def add(self, line: LogLine) -> None:
        for rank, rule in enumerate(RULES):
            if rank not in self._first_matches and (match := re.search(rule.pattern, line.text)):
                self._first_matches[rank] = (match, line)
        self._has_traceback |= line.text.endswith(TRACEBACK)
        if self._is_fatal_exception(line) or self._continues_exception(line):
            self._exception = line
        elif self._death is None and _DEATH.search(line.text):
            self._death = line

    def _is_fatal_exception(self, line: LogLine) -> bool:
        if not (_EXCEPTION.match(line.text) or (self._has_traceback and _QUALIFIED_EXCEPTION.match(line.text))):
            return False
        if _WRAPPER.search(line.text):
            return self._exception is None  # the error that it wraps says more
        # A running server logs the exceptions of bad requests, and lives on.
        return line.from_engine or not self.server_is_up

    def _continues_exception(self, line: LogLine) -> bool:
        """Whether this line gives the reason for an invalid config, which pydantic puts on the next line."""
        exception = self._exception
        return exception is not None and exception.text.endswith("Config") and line.number == exception.number + 1

    def diagnosis(self) -> Diagnosis | None:
        if self._first_matches:
            rank = min(self._first_matches)
            match, line = self._first_matches[rank]
            return _known_failure(RULES[rank], match, line)
        if self._death and _KILL.search(self._death.text):
            return Diagnosis("unknown", "vLLM was killed.", _AFTER_A_KILL, self._death.text, self._death.number)
        if last := self._exception or self._death:
            message = f"vLLM failed: {one_line(Secrets().public_text(last.text), 200)}"
            return Diagnosis("unknown", message, "Read the log above that line.", last.text, last.number)
        return None


def read_log(lines: Iterable[str]) -> LogReading:
    """What a log shows of vLLM. Where it holds several services, each is read apart, and vLLM's count."""
    by_source: dict[str, _Evidence] = {}
    surely_vllm = set()
    perhaps_vllm = set()  # a vLLM that fails at once logs nothing in its own format
    for line in read_lines(lines):
        if line.shows_vllm:
            surely_vllm.add(line.source)
        elif line.mentions_vllm:
            perhaps_vllm.add(line.source)
        if any(mark in line.text for mark in _READY):  # whatever came before did not stop the launch
            by_source[line.source] = _Evidence(server_is_up=True)
        elif line.source not in by_source:
            by_source[line.source] = _Evidence(server_is_up=False)
        if not _is_routine(line):
            by_source[line.source].add(line)
    vllm_sources = surely_vllm | perhaps_vllm if surely_vllm else set(by_source)
    counted = [each for source, each in by_source.items() if source in vllm_sources]
    failures = [failure for each in counted if (failure := each.diagnosis())]
    return LogReading(_public(failures[0]) if failures else None, any(each.server_is_up for each in counted))


def _public(diagnosis: Diagnosis) -> Diagnosis:
    """A log that another program kept may quote any flag."""
    return replace(diagnosis, line=Secrets().public_text(diagnosis.line))


def diagnose(lines: Iterable[str]) -> Diagnosis | None:
    """The failure that a log shows, or None if it shows none."""
    return read_log(lines).failure


def diagnose_exit(lines: list[str], status: int) -> Diagnosis:
    """Why an engine ended. If its log does not say, the diagnosis gives its exit status."""
    found = diagnose(lines)
    if status == _KILLED and (found is None or found.cause == "unknown"):
        return Diagnosis("unknown", "vLLM was killed.", _AFTER_A_KILL)
    if found:
        return found
    last_line = lines[-1] if lines else ""
    return Diagnosis("unknown", f"vLLM ended with status {status}.", "Read the end of the log.", last_line)


def _is_routine(line: LogLine) -> bool:
    """Whether a line cannot be the report of a failure: it is ordinary logging, or a traceback's source."""
    return line.level in ("INFO", "WARNING", "DEBUG") or line.text.startswith(("INFO:", "raise ", 'File "'))


def _known_failure(rule: Rule, match: re.Match[str], line: LogLine) -> Diagnosis:
    flags = rule.flags(match)
    fix = rule.fix(match) if callable(rule.fix) else rule.fix
    if flags:
        name, value = next(iter(flags.items()))
        fix = fix.format(name=name, value=value)
    return Diagnosis(rule.cause, rule.message, fix, line.text, line.number, flags, rule.env)
