"""A launch's log: its lines as vLLM wrote them, the stage that they show, and the failures that they count."""

import json
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from strictui.util.secrets import Secrets
from strictui.util.text import count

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

MAX_LINES = 5000
_REMEMBERED_REQUESTS = 256
_PROGRESS_CHARACTERS = 300  # how far into a line a progress bar is looked for
# The text that vLLM logs as a stage begins, and the stage's name, in the order that they come.
_STAGES = (
    ("Resolved architecture", "Reading the model's configuration"),
    ("Initializing a V1 LLM engine", "Starting the engine"),
    ("Loading model from scratch", "Getting the weights"),
    ("Starting to load model", "Getting the weights"),
    ("Loading safetensors checkpoint shards", "Loading the weights"),
    ("Model loading took", "Compiling"),
    ("KV cache size:", "Warming up"),
    ("Capturing CUDA graphs", "Capturing CUDA graphs"),
    ("init engine (profile", "Starting the API"),
)
_PROGRESS = re.compile(r"([^\s:|][^:|]{0,60}): +(\d{1,3})%")
_GRAMMAR_FAILURE = re.compile(r"(?:Failed to advance FSM|grammar rejected tokens .{0,200}?) for request ([\w-]+)")
# strictui's own polling would bury everything else.
_POLLING = re.compile(r'"GET /(metrics|health|version|v1/models|v1/strictui/\S*) HTTP/1.1" 200')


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


def public_line(line: str, secrets: Secrets) -> str | None:
    """An engine's line as it may be shown or stored, or None for one that only tells of strictui's own polling."""
    return None if _POLLING.search(line) else secrets.public_text(without_colour(line))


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


@dataclass
class LaunchStage:
    """One step of a launch, timed on the monotonic clock."""

    name: str
    started: float
    ended: float | None = None
    detail: str = ""

    @property
    def seconds(self) -> float:
        return (self.ended or time.monotonic()) - self.started


class LaunchLog:
    """The newest lines of one launch, without colours or secrets, and what has been learnt from them."""

    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=MAX_LINES)
        self.total = 0  # of lines, including those that have been dropped
        self.stages: list[LaunchStage] = []
        self.secrets = Secrets()
        self.grammar_failures = 0
        self.server_errors = 0
        self._failed_requests: deque[str] = deque(maxlen=_REMEMBERED_REQUESTS)
        self._next_marker = 0

    @property
    def _open_stage(self) -> LaunchStage | None:
        """The stage in progress. There is none once the server is up."""
        if self.stages and self.stages[-1].ended is None:
            return self.stages[-1]
        return None

    def begin(self, name: str) -> None:
        """Ends the stage in progress and starts another, unless the last one has this name."""
        if not self.stages or self.stages[-1].name != name:
            self.finish()
            self.stages.append(LaunchStage(name, time.monotonic()))

    def finish(self) -> None:
        """Ends the stage in progress."""
        if stage := self._open_stage:
            stage.ended = time.monotonic()

    def show_progress(self, detail: str) -> None:
        if stage := self._open_stage:
            stage.detail = detail

    def add(self, written: str) -> None:
        if (line := public_line(written, self.secrets)) is not None:
            self.add_public(line)

    def add_public(self, line: str) -> None:
        """Adds a line that has been through `public_line`, which takes most of a line's time."""
        self.lines.append(line)
        self.total += 1
        if self._open_stage:
            self._follow_start_up(line)
        else:
            self._count_failure(line)

    def _follow_start_up(self, line: str) -> None:
        for index in range(self._next_marker, len(_STAGES)):
            marker, name = _STAGES[index]
            if marker in line:
                self._next_marker = index + 1
                self.begin(name)
        if "%" in line and (progress := _PROGRESS.search(line[:_PROGRESS_CHARACTERS])):
            label, percent = progress.groups()
            task = label.rpartition(") ")[2]  # without a prefix such as "(EngineCore pid=1) "
            self.show_progress(f"{task} {percent}%")

    def _count_failure(self, line: str) -> None:
        if '" 500' in line:
            self.server_errors += 1
        elif "for request" in line and (failure := _GRAMMAR_FAILURE.search(line)):
            request_id = failure[1]
            if request_id not in self._failed_requests:  # one failure is logged on several lines
                self.grammar_failures += 1
            self._failed_requests.append(request_id)

    @property
    def trouble(self) -> str:
        """A sentence that counts the requests that failed, or an empty string if none did."""
        if not (self.grammar_failures or self.server_errors):
            return ""
        return (
            f"{count(self.grammar_failures, 'request')} failed to advance the grammar; "
            f"{count(self.server_errors, 'request')} got HTTP 500"
        )
