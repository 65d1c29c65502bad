"""The servers that were left running: the record of each, its log, and how to find, follow and stop one."""

import asyncio
import os
import re
import signal
import socket
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import psutil

from strictui.engine.log import MAX_LINES
from strictui.engine.process import OnLine
from strictui.util.errors import EngineError, InputError, refuse_newer
from strictui.util.files import write_text
from strictui.util.jsondata import dumps, loads
from strictui.util.logs import keep_log
from strictui.util.paths import servers_dir
from strictui.util.records import Record

RECORD_VERSION = 1  # of the record, and of the launch that its keeper holds
LAUNCH_VARIABLE = "STRICTUI_LEFT_LAUNCH"
ENDED = "strictui: the server ended by itself, with status "  # the last line of such a log
STOP_SECONDS = 10.0  # longer than the watchdog takes to kill what will not end
POLL_SECONDS = 0.5
_ENDED_LINE = re.compile(rf"{ENDED}(\d+)")
_START_FIELD = 19  # of /proc/PID/stat, counted from the state


class ProcessMark(Record, frozen=True):
    """What tells a process from every other that has had its id, or will have. No change of the clock alters it."""

    pid: int
    started: int  # in clock ticks since the boot
    boot: str

    @staticmethod
    def of(pid: int) -> "ProcessMark | None":
        """The mark of the process that has an id now, or None if none is running."""
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        except OSError:
            return None
        return None if fields[0] == b"Z" else ProcessMark(pid, int(fields[_START_FIELD]), boot)

    @property
    def is_running(self) -> bool:
        return ProcessMark.of(self.pid) == self

    def process(self) -> psutil.Process:
        """Raises NoSuchProcess if it has ended. psutil checks again, before each signal, that it is still that one."""
        process = psutil.Process(self.pid)
        if not self.is_running:
            raise psutil.NoSuchProcess(self.pid)
        return process


class LeftServer(Record, frozen=True):
    """The record of a server that was left running. It holds no key."""

    version: int
    profile: str
    model: str
    url: str
    port: int
    host: str  # the machine's name, since several machines may share a data folder
    left_at: float  # in seconds since 1970
    engine: ProcessMark
    keeper: ProcessMark

    @property
    def path(self) -> Path:
        return servers_dir() / f"{self.port}-{self.engine.pid}.json"

    @property
    def log_path(self) -> Path:
        return self.path.with_suffix(".log")

    @property
    def older_log_path(self) -> Path:
        return self.path.with_suffix(".log.1")

    @property
    def whereabouts(self) -> str:
        return f"{self.profile} is still running at {self.url}."

    @property
    def how_to_stop(self) -> str:
        return f"To stop it, run `strictui stop {self.port}`."

    def save(self) -> None:
        write_text(self.path, dumps(self.to_json()))

    def forget(self) -> None:
        """Removes the record and the log."""
        for path in (self.path, self.log_path, self.older_log_path):
            with suppress(OSError):
                path.unlink()

    def launch_text(self) -> str:
        """What `hand_over` was told of its launch. That may hold keys, so only the keeper's environment has it."""
        try:
            return self.keeper.process().environ()[LAUNCH_VARIABLE]
        except (psutil.Error, KeyError) as error:
            raise EngineError(
                f"The launch of {self.profile} cannot be read. Run `strictui servers` to see whether it still runs."
            ) from error

    async def stop(self) -> None:
        """Ends the server and all that it started, and waits until they are gone."""
        # The keeper holds the watchdog's pipe, so even killing it makes the watchdog end the server.
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(psutil.Error):
                self.keeper.process().send_signal(number)
            if await self._ends_within(STOP_SECONDS):
                self.forget()
                return
        raise EngineError(f"{self.profile} did not stop. Look at its process with `ps {self.engine.pid}`.")

    async def _ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self.keeper.is_running or self.engine.is_running:
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(0.05)
        return True


@dataclass
class LeftServers:
    """The servers that are left running on this machine, and what the user must be told of the other records."""

    running: list[LeftServer] = field(default_factory=list)  # the last one to be left comes first
    warnings: list[str] = field(default_factory=list)


def find_left() -> LeftServers:
    """Reads every record. That of a server which has ended is removed, so its warning is given once."""
    found = LeftServers()
    for path in sorted(servers_dir().glob("*.json")):
        try:
            server = _read_record(path)
        except FileNotFoundError:
            continue  # it was stopped just now
        except InputError as error:
            found.warnings.append(str(error))
            continue
        if server.keeper.is_running:
            if server.engine.is_running:
                found.running.append(server)
        elif server.host == socket.gethostname():
            found.warnings.append(_clear_away(server))
            with suppress(OSError):
                path.unlink()  # even if it was renamed
    found.running.sort(key=lambda server: server.left_at, reverse=True)
    return found


def _read_record(path: Path) -> LeftServer:
    try:
        document = loads(path.read_text())
        refuse_newer(document["version"], RECORD_VERSION, str(path))
        return LeftServer.from_json(document)
    except FileNotFoundError:
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{path}: this record is damaged. Stop any server that is on its port, and delete it."
        ) from error


def _clear_away(server: LeftServer) -> str:
    """Moves the log of a server that has ended to the other logs, and returns the sentences that say so."""
    text = _text_of(server.older_log_path) + _text_of(server.log_path)
    kept = keep_log(str(server.engine.pid), text) if text else None
    server.forget()
    ended = f"{server.profile}, which was left running at {server.url}, has ended."
    return f"{ended} To learn why, run `strictui doctor --log {kept}`." if kept else ended


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


class LogFollower:
    """Reads a left server's log as it grows, also once the keeper has begun a new file or removed the last."""

    def __init__(self, server: LeftServer) -> None:
        self.status: int | None = None  # the server's, once the log has said that it ended by itself
        self._server = server
        self._file: BinaryIO | None = None
        self._unfinished = b""

    def earlier_lines(self) -> list[str]:
        """The newest of the lines that were written so far."""
        older = _text_of(self._server.older_log_path).splitlines()
        return list(deque([*older, *self._new_lines()], maxlen=MAX_LINES))

    async def follow(self, on_line: OnLine) -> None:
        """Passes on each further line, until the server has ended."""
        is_running = True
        while is_running:
            await asyncio.sleep(POLL_SECONDS)
            is_running = self._server.keeper.is_running  # before the reading, so that the last lines are read
            for line in self._new_lines()[-MAX_LINES:]:
                on_line(line)
                await asyncio.sleep(0)  # a flood of lines must not hold up the screen

    def _new_lines(self) -> list[str]:
        newer = self._newer_file()  # first, so that nothing can be added to the old one after it is read
        data = self._file.read() if self._file else b""
        if newer:
            self.close()
            self._file = newer
            data += newer.read()
        whole, _, self._unfinished = (self._unfinished + data).rpartition(b"\n")
        lines = whole.decode(errors="replace").splitlines()
        if lines and (ended := _ENDED_LINE.fullmatch(lines[-1])):
            self.status = int(ended[1])
            lines.pop()
        return lines

    def _newer_file(self) -> BinaryIO | None:
        path = self._server.log_path
        with suppress(OSError):
            if self._file is None or not os.path.samestat(os.fstat(self._file.fileno()), path.stat()):
                return path.open("rb")
        return None

    def close(self) -> None:
        if self._file:
            self._file.close()
