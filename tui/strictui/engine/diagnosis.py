"""Why a launch failed, from its log: the cause, the line that shows it, and the fix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from strictui.engine.failure_rules import RULES
from strictui.util.jsondata import Json
from strictui.util.text import one_line

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PREFIX = re.compile(r"^(\([^()]{1,80}\)\s*)*((INFO|WARNING|ERROR|DEBUG|CRITICAL) [\d-]+ [\d:]+ \[[^\]]*\] ?)?")
_EXCEPTION = re.compile(r"^[\w.]{0,200}(Error|Exception)\b[:(]|^\S{1,100}( serve)?: error:")
_WRAPPERS = ("Engine core initialization failed", "WorkerProc initialization failed", "EngineDeadError")
_READY = ("Application startup complete", "Starting vLLM server on")


@dataclass(frozen=True)
class Diagnosis:
    cause: str
    message: str
    fix: str
    line: str = ""
    line_number: int | None = None
    flags: Json = field(default_factory=dict)  # the fix, where it is a flag
    env: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        shown = f"\n  The log says: {one_line(self.line, 400)}" if self.line else ""
        return f"{self.message} ({self.cause}){shown}\n  Fix: {self.fix}"


def without_colour(line: str) -> str:
    return _COLOUR.sub("", line) if "\x1b" in line else line


def diagnose(lines: Iterable[str]) -> Diagnosis | None:
    """None for a log that shows no failure."""
    matches: dict[int, tuple[int, str, re.Match[str]]] = {}
    exception: tuple[int, str] | None = None
    ready = False
    for number, raw in enumerate(lines, 1):
        line = without_colour(raw[:4000]).rstrip()
        prefix = _PREFIX.match(line)
        assert prefix
        text = line[prefix.end() :].strip()
        if any(mark in text for mark in _READY):  # whatever came before did not stop the launch
            matches, exception, ready = {}, None, True
        if prefix[3] in ("INFO", "WARNING", "DEBUG") or text.startswith(("INFO:", "raise ", 'File "')):
            continue
        for rank, rule in enumerate(RULES):
            if rank not in matches and (match := re.search(rule.pattern, text)):
                matches[rank] = (number, text, match)
        wrapper = any(mark in text for mark in _WRAPPERS)
        # A running server logs the exceptions of bad requests, and lives on.
        fatal = not ready or wrapper or line.startswith(("(EngineCore", "(Worker"))
        if _EXCEPTION.match(text) and fatal and not (wrapper and exception):
            exception = (number, text)
        elif exception and exception[1].endswith("Config") and number == exception[0] + 1:
            exception = (number, text)  # pydantic gives the reason on the next line
    if matches:
        rule = RULES[min(matches)]
        number, text, match = matches[min(matches)]
        flags = rule.flags(match)
        name, value = next(iter(flags.items()), (None, None))
        return Diagnosis(
            rule.cause, rule.message, rule.fix.format(name=name, value=value), text, number, flags, rule.env
        )
    if exception:
        message = f"vLLM failed: {one_line(exception[1], 200)}"
        return Diagnosis("unknown", message, "Read the log above that line.", exception[1], exception[0])
    return None


def diagnose_exit(lines: list[str], status: int) -> Diagnosis:
    """For an engine that has ended, which always has a cause."""
    found = diagnose(lines)
    if status == 137 and (found is None or found.cause == "unknown"):
        fix = "If you did not kill it, the system may have run out of memory: see dmesg. Then start it again."
        return Diagnosis("unknown", "vLLM was killed.", fix)
    last = lines[-1] if lines else ""
    return found or Diagnosis("unknown", f"vLLM ended with status {status}.", "Read the end of the log.", last)
