"""A log's lines as vLLM wrote them, without what Docker, Kubernetes, systemd and other collectors put around them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_MAX_LINE = 4000
_MAX_PREFIX = 400
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_MESSAGE_KEYS = ("log", "MESSAGE", "textPayload", "message")  # Docker's, journald's, Google's, and most others'
_SOURCE_KEYS = ("CONTAINER_NAME", "container_name", "SYSLOG_IDENTIFIER")
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_DATE = r"(?:[A-Z][a-z]{2} )?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d{1,2} )"
_TIME = rf"(?:{_DATE})?{_CLOCK}(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{{1,3}}T| UTC)?|\d{{1,10}}\.\d{{6}}"
# Collectors are stacked, as Compose's name before Docker's time, so these are taken off until none is left.
_COLLECTORS = [
    re.compile(pattern)
    for pattern in (
        r"(?:\d+\|)?\[?(?P<source>[\w.@-]+)\]? +\|(?: |$)",  # Compose, Swarm, foreman and pm2
        r"\[(?P<source>pod/[^\]\s]+)\] ",  # kubectl logs --prefix
        r"<\d+>1 \S+ \S+ (?P<source>\S+) \S+ \S+ (?:-|\[.*?\]) ",  # syslog, by RFC 5424
        rf"(?:<\d+>)?\[? *(?:{_TIME})\]? (?:\S+ )?(?P<source>[\w./@-]+)\[[\w.]+\]:(?: |$)",  # journalctl and syslog
        rf"(?:<\d+>)?[A-Z][a-z]{{2}} +\d+ {_CLOCK} [\w.-]+ (?P<source>[\w./@-]+):(?: |$)",  # syslog with no process id
        rf"\[? *(?:{_TIME})\]?:?(?:\s|$)(?:std(?:out|err) [FP](?: |$))?",  # --timestamps, and a CRI runtime's files
        r"(?:\[rank\d+\]| *\d+): ",  # PyTorch's ranks, and srun --label
    )
]
# Whatever stands before one of these is a collector's, even one that is not listed above.
_OWN_START = re.compile(r"\(\w+ pid=\d+|\b(?:INFO|WARNING|ERROR|DEBUG|CRITICAL) \d\d-\d\d \d\d:\d\d:\d\d")
TRACEBACK = "Traceback (most recent call last):"
# As in "(EngineCore pid=1) ERROR 12-25 12:14:05 [core.py:1] ". Every part is optional.
_OWN_PREFIX = re.compile(
    r"(?P<processes>(?:\([^()]{1,80}\)\s*)*)"
    r"(?:(?P<level>INFO|WARNING|ERROR|DEBUG|CRITICAL) [\d-]+ [\d:.]+ \[[^\]]*\] ?)?"
    r"(?:\[rank\d+\]:)?[\s|]*"  # the bars are those of an exception group
)
# A supervisor's report of how a process ended belongs with that process's lines.
_COMPOSE_EXIT = re.compile(r"(?P<source>[\w.-]+) exited with code \d")
_SUPERVISOR = "systemd"


@dataclass(frozen=True)
class LogLine:
    """One line of a log, with its prefixes taken apart."""

    number: int
    text: str
    source: str  # the container or the service that a collector names, or nothing
    level: str | None
    processes: str  # as in "(EngineCore pid=1) "

    @property
    def from_engine(self) -> bool:
        """Whether it comes from the engine or a worker, and not from the API server."""
        return "EngineCore" in self.processes or "Worker" in self.processes

    @property
    def shows_vllm(self) -> bool:
        """Whether it shows that its source is vLLM, and not another service in the same log."""
        return self.level is not None or "pid=" in self.processes

    @property
    def mentions_vllm(self) -> bool:
        return "vllm" in self.text or "vllm" in self.source


def without_colour(line: str) -> str:
    return _COLOUR.sub("", line) if "\x1b" in line else line


def read_lines(lines: Iterable[str]) -> Iterator[LogLine]:
    last_source = ""
    margin = 0  # the width of an unknown prefix, as the first line of a traceback shows it
    for number, raw in enumerate(lines, 1):
        named, written = _from_json(raw)
        for each in written:
            source, line = _without_collectors(without_colour(each[:_MAX_LINE]).rstrip())
            source = last_source if _SUPERVISOR in (source, named) else source or named
            last_source = source
            if own_start := _OWN_START.search(line, 0, _MAX_PREFIX):
                line = line[own_start.start() :]
            elif line.endswith(TRACEBACK):
                margin = len(line) - len(TRACEBACK)
            elif margin:
                line = line[margin:]
                if not line.startswith(" "):  # the exception, which ends the traceback
                    margin = 0
            prefix = _OWN_PREFIX.match(line)
            assert prefix
            yield LogLine(number, line[prefix.end() :], source, prefix["level"], prefix["processes"])


def _from_json(raw: str) -> tuple[str, list[str]]:
    """The source and the lines of a collector's JSON record. Any other line is returned as it is."""
    if not raw.startswith("{"):
        return "", [raw]
    try:
        record = json.loads(raw)
        message = next(record[key] for key in _MESSAGE_KEYS if key in record)
        if isinstance(message, list):  # journald writes a line that has colours as its bytes
            message = bytes(message).decode(errors="replace")
    except (ValueError, TypeError, RecursionError, StopIteration):
        return "", [raw]
    source = next((str(record[key]) for key in _SOURCE_KEYS if key in record), "")
    return source, str(message).splitlines()


def _without_collectors(line: str) -> tuple[str, str]:
    """The source that a line's collectors name, and the rest of the line."""
    source = ""
    while prefix := next(filter(None, (collector.match(line) for collector in _COLLECTORS)), None):
        source = prefix.groupdict().get("source") or source
        line = line[prefix.end() :]
    if ended := _COMPOSE_EXIT.match(line):
        source = ended["source"]
    return source, line
