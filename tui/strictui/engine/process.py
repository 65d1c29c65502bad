"""A child process that ends with strictui, or with its keeper. The engine, its installer and its scripts run so."""

import asyncio
import codecs
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Mapping
from io import FileIO
from pathlib import Path
from typing import IO

from strictui.probe.protocol import LOCK_VARIABLE, POLICY_VARIABLE
from strictui.util.records import Record

SCRIPTS = Path(__file__).parent / "scripts"
MAX_LINE = 8000
_READ_BYTES = 65536
_TAIL_LINES = 20
_KILLED = 128 + signal.SIGKILL  # as a shell gives it
_MAX_TEMP_PATH = 60  # leaves room for the rest of a socket's path, which may have about 100 bytes
_LINE_END = re.compile(r"\r\n|\r|\n")  # progress bars end their lines with CR
_NOT_INHERITED = ("STRICTUI_API_KEY", POLICY_VARIABLE, LOCK_VARIABLE)
OnLine = Callable[[str], None]


def private_folder() -> Path:
    """Makes a temporary folder whose path is short enough for a socket's, which a long TMPDIR is not."""
    parent = tempfile.gettempdir()
    if len(parent) >= _MAX_TEMP_PATH:
        parent = "/tmp"
    return Path(tempfile.mkdtemp(prefix="strictui-", dir=parent))


class Pipes(Record, frozen=True):
    """A watchdog's pipes, and what has been read from them, for another process to take over."""

    descriptors: tuple[int, int, int]  # the other ends of its standard input, output and error
    pid: int
    unfinished: str


class WatchedProcess:
    """A command that runs under scripts/watchdog.py, which ends it and all its children when its lifeline closes."""

    def __init__(self, lifeline: IO[bytes], reports: IO[bytes], output: IO[bytes], on_line: OnLine) -> None:
        self.pid: int | None = None  # of the command, and of its process group
        self._lifeline = lifeline
        self._reports = reports
        self._output = output
        self._unfinished = ""  # the start of a line that has not ended yet
        self._watchdog: subprocess.Popen[bytes] | None = None  # where it is a child of this process
        self._finished = asyncio.create_task(self._run(on_line))

    @classmethod
    async def start(
        cls, argv: list[str], env: Mapping[str, str], on_line: OnLine, folder: Path | None = None
    ) -> "WatchedProcess":
        """Starts a command and passes each line of its output to `on_line`. `folder` is removed when it ends."""
        watchdog_argv = [sys.executable, "-E", "-P", str(SCRIPTS / "watchdog.py"), str(folder or private_folder())]
        # Not one of asyncio's subprocesses, which is killed when its loop closes.
        watchdog = subprocess.Popen(
            [*watchdog_argv, *argv],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Without the safe path, a folder named vllm in the user's directory would be imported.
            env={**inherited_environment(), "PYTHONSAFEPATH": "1", "PYTHONUNBUFFERED": "1", **env},
            start_new_session=True,
        )
        assert watchdog.stdin and watchdog.stdout and watchdog.stderr
        process = cls(watchdog.stdin, watchdog.stdout, watchdog.stderr, on_line)
        process._watchdog = watchdog
        return process

    @classmethod
    def taken_over(cls, pipes: Pipes, on_line: OnLine) -> "WatchedProcess":
        """Goes on with the command of another process, from which this one has inherited the pipes."""
        lifeline, reports, output = pipes.descriptors
        process = cls(FileIO(lifeline, "w"), FileIO(reports), FileIO(output), on_line)
        process.pid = pipes.pid
        process._unfinished = pipes.unfinished
        return process

    @property
    def pipes(self) -> Pipes:
        """Those of a command that has started, and not ended."""
        assert self.pid
        return Pipes(
            (self._lifeline.fileno(), self._reports.fileno(), self._output.fileno()), self.pid, self._unfinished
        )

    def let_go(self) -> None:
        """Reads no more, once another process has the pipes. Any `wait` is cancelled, and `stop` then ends nothing."""
        self._finished.cancel()

    @property
    def ended(self) -> bool:
        return self._finished.done()

    async def _run(self, on_line: OnLine) -> int:
        """Follows the command until it ends, and returns its exit status."""
        with self._lifeline, self._reports, self._output:
            reported = b"" if self.pid else await _read(self._reports)
            if started := re.match(rb"pid (\d+)", reported):
                self.pid = int(started[1])
            await self._drain(on_line)
            reported += await _read(self._reports)
        if self._watchdog:
            await asyncio.to_thread(self._watchdog.wait)
        ended = re.search(rb"status (\d+)", reported)
        return int(ended[1]) if ended else _KILLED

    async def _drain(self, on_line: OnLine) -> None:
        """Passes on the command's output. It never stops reading, since a full pipe would stall the server."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        while chunk := await _read(self._output):
            *lines, self._unfinished = _LINE_END.split(self._unfinished[:MAX_LINE] + decoder.decode(chunk))
            for line in lines:
                if line.strip():
                    on_line(line[:MAX_LINE])
        if self._unfinished.strip():
            on_line(self._unfinished[:MAX_LINE])

    async def wait(self) -> int:
        """Returns the exit status once the command ends. Cancelling the wait leaves the command running."""
        return await asyncio.shield(self._finished)

    async def stop(self) -> None:
        """Ends the command and its children, and waits until they are gone."""
        self._lifeline.close()
        await asyncio.wait([self._finished])


async def _read(pipe: IO[bytes]) -> bytes:
    """Waits for a pipe's next bytes, of which there are none once it has closed. A cancelled wait takes none."""
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    loop.add_reader(pipe, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(pipe)
    return pipe.read(_READ_BYTES)


def inherited_environment() -> dict[str, str]:
    """The user's environment, less the key, the policy and the lock that are meant for another server."""
    return {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}


async def run(
    argv: list[str], on_line: OnLine | None = None, env: Mapping[str, str] | None = None
) -> tuple[int, list[str]]:
    """Runs a command to its end. Returns its exit status and its last lines."""
    tail: deque[str] = deque(maxlen=_TAIL_LINES)

    def take(line: str) -> None:
        tail.append(line)
        if on_line:
            on_line(line)

    process = await WatchedProcess.start(argv, env or {}, take)
    try:
        return await process.wait(), list(tail)
    finally:
        await process.stop()
