"""A launch's log: its newest lines, the stage that they show, and the failures that they count."""

import re
import time
from collections import deque
from dataclasses import dataclass

from strictui.engine.diagnosis import without_colour
from strictui.util.text import count, without_secrets

MAX_LINES = 5000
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
class Stage:
    name: str
    started: float
    ended: float | None = None
    detail: str = ""

    @property
    def seconds(self) -> float:
        return (self.ended or time.monotonic()) - self.started


class LaunchLog:
    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=MAX_LINES)
        self.total = 0
        self.stages: list[Stage] = []
        self.secrets: list[str] = []
        self.grammar_failures = 0
        self.server_errors = 0
        self._failed_requests: deque[str] = deque(maxlen=256)
        self._next_marker = 0

    def begin(self, name: str) -> None:
        if not self.stages or self.stages[-1].name != name:
            self.finish()
            self.stages.append(Stage(name, time.monotonic()))

    def finish(self) -> None:
        if self.stages and self.stages[-1].ended is None:
            self.stages[-1].ended = time.monotonic()

    def show_progress(self, detail: str) -> None:
        if self.stages and self.stages[-1].ended is None:
            self.stages[-1].detail = detail

    def add(self, line: str) -> None:
        if _POLLING.search(line):
            return
        line = without_secrets(without_colour(line), self.secrets)
        self.lines.append(line)
        self.total += 1
        if self.stages and self.stages[-1].ended is None:
            self._follow_start_up(line)
        elif '" 500' in line:
            self.server_errors += 1
        elif "for request" in line and (failure := _GRAMMAR_FAILURE.search(line)):
            self.grammar_failures += failure[1] not in self._failed_requests
            self._failed_requests.append(failure[1])

    def _follow_start_up(self, line: str) -> None:
        for index in range(self._next_marker, len(_STAGES)):
            if _STAGES[index][0] in line:
                self._next_marker = index + 1
                self.begin(_STAGES[index][1])
        if "%" in line and (progress := _PROGRESS.search(line[:300])):
            self.show_progress(f"{progress[1].rpartition(') ')[2]} {progress[2]}%")

    @property
    def trouble(self) -> str:
        if not (self.grammar_failures or self.server_errors):
            return ""
        return (
            f"{count(self.grammar_failures, 'request')} failed to advance the grammar; "
            f"{count(self.server_errors, 'request')} got HTTP 500"
        )
