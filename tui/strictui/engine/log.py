"""A launch's log: its newest lines, the stage that they show, and the failures that they count."""

import re
import time
from collections import deque
from dataclasses import dataclass

from strictui.engine.log_lines import without_colour
from strictui.util.secrets import Secrets
from strictui.util.text import count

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

    def add(self, line: str) -> None:
        if _POLLING.search(line):
            return
        line = self.secrets.public_text(without_colour(line))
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
