"""The keeper: a small process that takes strictui's place at the watchdog's pipes, for a server that is left running.

It writes the server's record and its log. The watchdog notices no change, so the server ends when the keeper does.
"""

import asyncio
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from strictui.engine.left import ENDED, LAUNCH_VARIABLE, RECORD_VERSION, LeftServer, ProcessMark
from strictui.engine.log import public_line
from strictui.engine.process import Pipes, WatchedProcess
from strictui.util.errors import EngineError, InputError
from strictui.util.files import writing
from strictui.util.jsondata import dumps, loads
from strictui.util.records import Record
from strictui.util.secrets import Secrets
from strictui.util.text import printable

LOG_CHARACTERS = 2_000_000  # of each of the log's two files


class Handover(Record, frozen=True):
    """What the keeper is told of its server, on standard input."""

    profile: str
    model: str
    url: str
    port: int
    lines: list[str]  # the log so far
    keys: list[str]  # to be kept out of the rest of it
    pipes: Pipes


class _Answer(Record, frozen=True):
    """What the keeper says on standard output, once it has taken the server or cannot."""

    server: LeftServer | None = None
    problem: str = ""


def hand_over(handover: Handover, launch_text: str, port_lock: int) -> LeftServer:
    """Starts a keeper, and returns once it has the server. After an EngineError, the server is still the caller's.

    It blocks, so that the caller's event loop reads nothing from the pipes meanwhile.
    """
    try:
        answer = _ask_keeper(handover, launch_text, port_lock)
    except OSError as error:
        answer = _Answer(problem=f"Its keeper could not be started: {error.strerror}.")
    if answer.server is None:
        raise EngineError(f"{handover.profile} cannot be left running. {answer.problem}")
    return answer.server


def _ask_keeper(handover: Handover, launch_text: str, port_lock: int) -> _Answer:
    keeper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {LAUNCH_VARIABLE: launch_text},
        pass_fds=[*handover.pipes.descriptors, port_lock],
        start_new_session=True,
    )
    assert keeper.stdin and keeper.stdout
    with suppress(BrokenPipeError), keeper.stdin:
        keeper.stdin.write(dumps(handover.to_json(), ascii_only=True).encode())
    with keeper.stdout:
        said = keeper.stdout.readline()
    if not said:
        return _Answer(problem=f"Its keeper ended with status {keeper.wait()}. Check that strictui is still installed.")
    return _Answer.from_json(loads(said.decode()))


class _LogFile(RotatingFileHandler):
    """A log of two files, the older of which makes way. A line that cannot be written is dropped."""

    def __init__(self, server: LeftServer) -> None:
        with writing(server.log_path):
            super().__init__(server.log_path, maxBytes=LOG_CHARACTERS, backupCount=1, encoding="utf-8")

    def add(self, line: str) -> None:
        self.emit(logging.makeLogRecord({"msg": printable(line)}))

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk must not stop the server."""


def _record_of(handover: Handover) -> LeftServer:
    engine = ProcessMark.of(handover.pipes.pid)
    keeper = ProcessMark.of(os.getpid())
    if keeper is None:
        raise InputError("That needs Linux, with /proc.")
    if engine is None:
        raise InputError("It has just ended. See its log.")
    return LeftServer(
        version=RECORD_VERSION,
        profile=handover.profile,
        model=handover.model,
        url=handover.url,
        port=handover.port,
        host=socket.gethostname(),
        left_at=time.time(),
        engine=engine,
        keeper=keeper,
    )


def _answer(answer: _Answer) -> None:
    with suppress(OSError):  # whoever chose to leave the server may have gone already
        print(dumps(answer.to_json(), ascii_only=True), flush=True)


async def _keep(handover: Handover) -> None:
    asked_to_stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, asked_to_stop.set)
    try:
        server = _record_of(handover)
        log = _LogFile(server)
        for line in handover.lines:
            log.add(line)
        server.save()
    except InputError as error:
        _answer(_Answer(problem=str(error)))
        return
    _answer(_Answer(server))
    secrets = Secrets(handover.keys)

    def write(line: str) -> None:
        if public := public_line(line, secrets):
            log.add(public)

    process = WatchedProcess.taken_over(handover.pipes, write)
    ending = asyncio.create_task(process.wait())
    await asyncio.wait([ending, asyncio.create_task(asked_to_stop.wait())], return_when=asyncio.FIRST_COMPLETED)
    if asked_to_stop.is_set():
        await process.stop()
        server.forget()
    else:  # the record stays, so that whoever looks next is told
        log.add(f"{ENDED}{ending.result()}")


if __name__ == "__main__":
    os.umask(0o077)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    del os.environ[LAUNCH_VARIABLE]  # it stays in /proc, and `Secrets` must not take its words for keys
    asyncio.run(_keep(Handover.from_json(loads(sys.stdin.read()))))
