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

SCRIPTS = Path(__file__).parent / "scripts"
MAX_LINE = 8000
_LINE_END = re.compile(r"\r\n|\r|\n")  # progress bars end their lines with CR
OnLine = Callable[[str], None]


def private_folder() -> Path:
    """Short enough for a socket's path, which a long TMPDIR is not."""
    parent = tempfile.gettempdir()
    return Path(tempfile.mkdtemp(prefix="strictui-", dir=parent if len(parent) < 60 else "/tmp"))


class GuardedProcess:
    def __init__(self, guard: asyncio.subprocess.Process, on_line: OnLine) -> None:
        self.pid: int | None = None  # of the command, and of its process group
        self._guard = guard
        self._finished = asyncio.create_task(self._drain(on_line))

    @classmethod
    async def start(
        cls, argv: list[str], env: Mapping[str, str], on_line: OnLine, folder: Path | None = None
    ) -> "GuardedProcess":
        """`folder` is removed when the process ends."""
        guard = await asyncio.create_subprocess_exec(
            *(sys.executable, "-E", "-P", str(SCRIPTS / "guard.py"), str(folder or private_folder()), *argv),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            # Without the safe path, a folder named vllm in the user's directory would be imported.
            env={**inherited_environment(), "PYTHONSAFEPATH": "1", "PYTHONUNBUFFERED": "1", **env},
            start_new_session=True,
        )
        return cls(guard, on_line)

    @property
    def ended(self) -> bool:
        return self._finished.done()

    async def _drain(self, on_line: OnLine) -> int:
        """Never stops reading: a full pipe would stall the server."""
        assert self._guard.stdout and self._guard.stderr
        announced = (await self._guard.stdout.readline()).strip()
        self.pid = int(announced) if announced.isdigit() else None
        decoder, pending = codecs.getincrementaldecoder("utf-8")("replace"), ""
        while chunk := await self._guard.stderr.read(65536):
            *lines, pending = _LINE_END.split(pending[:MAX_LINE] + decoder.decode(chunk))
            for line in filter(str.strip, lines):
                on_line(line[:MAX_LINE])
            await asyncio.sleep(0)  # a flood of lines must not hold up the screen
        if pending.strip():
            on_line(pending[:MAX_LINE])
        return await self._guard.wait()

    async def wait(self) -> int:
        return await asyncio.shield(self._finished)

    async def stop(self) -> None:
        assert self._guard.stdin
        self._guard.stdin.close()
        await self.wait()


def inherited_environment() -> dict[str, str]:
    """The user's environment, less the key that is meant for another server."""
    return {name: value for name, value in os.environ.items() if name != "STRICTUI_API_KEY"}


async def run(
    argv: list[str], on_line: OnLine | None = None, env: Mapping[str, str] | None = None
) -> tuple[int, list[str]]:
    """Runs a command to its end. Returns its exit status and its last lines."""
    tail: deque[str] = deque(maxlen=20)

    def take(line: str) -> None:
        tail.append(line)
        if on_line:
            on_line(line)

    process = await GuardedProcess.start(argv, env or {}, take)
    try:
        return await process.wait(), list(tail)
    finally:
        await process.stop()
