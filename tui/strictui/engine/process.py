"""A child process that cannot outlive strictui. The engine, its installer and its scripts all run so."""

import asyncio
import codecs
import os
import re
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path

from strictui.probe.protocol import LOCK_VARIABLE, POLICY_VARIABLE

SCRIPTS = Path(__file__).parent / "scripts"
MAX_LINE = 8000
_READ_BYTES = 65536
_TAIL_LINES = 20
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


class WatchedProcess:
    """A command that runs under scripts/watchdog.py, which ends it and all its children when strictui ends."""

    def __init__(self, watchdog: asyncio.subprocess.Process, on_line: OnLine) -> None:
        self.pid: int | None = None  # of the command, and of its process group
        self._watchdog = watchdog
        self._finished = asyncio.create_task(self._drain(on_line))

    @classmethod
    async def start(
        cls, argv: list[str], env: Mapping[str, str], on_line: OnLine, folder: Path | None = None
    ) -> "WatchedProcess":
        """Starts a command and passes each line of its output to `on_line`. `folder` is removed when it ends."""
        watchdog_argv = [sys.executable, "-E", "-P", str(SCRIPTS / "watchdog.py"), str(folder or private_folder())]
        watchdog = await asyncio.create_subprocess_exec(
            *watchdog_argv,
            *argv,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            # Without the safe path, a folder named vllm in the user's directory would be imported.
            env={**inherited_environment(), "PYTHONSAFEPATH": "1", "PYTHONUNBUFFERED": "1", **env},
            start_new_session=True,
        )
        return cls(watchdog, on_line)

    @property
    def ended(self) -> bool:
        return self._finished.done()

    async def _drain(self, on_line: OnLine) -> int:
        """Passes on the command's output until it ends, and returns its exit status.

        It never stops reading, since a full pipe would stall the server.
        """
        assert self._watchdog.stdout and self._watchdog.stderr
        announced = (await self._watchdog.stdout.readline()).strip()
        self.pid = int(announced) if announced.isdigit() else None
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        pending = ""  # the start of a line that has not ended yet
        while chunk := await self._watchdog.stderr.read(_READ_BYTES):
            *lines, pending = _LINE_END.split(pending[:MAX_LINE] + decoder.decode(chunk))
            for line in lines:
                if line.strip():
                    on_line(line[:MAX_LINE])
            await asyncio.sleep(0)  # a flood of lines must not hold up the screen
        if pending.strip():
            on_line(pending[:MAX_LINE])
        return await self._watchdog.wait()

    async def wait(self) -> int:
        """Returns the exit status once the command ends. Cancelling the wait leaves the command running."""
        return await asyncio.shield(self._finished)

    async def stop(self) -> None:
        """Ends the command and its children, and waits until they are gone."""
        assert self._watchdog.stdin
        self._watchdog.stdin.close()
        await self.wait()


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
