"""How the routes read the other vLLM processes: each answers on a socket in a private folder.

Nothing is written while nobody asks, and nothing runs on the decode loop.
"""

import asyncio
import json
import os
import socket
import threading
from pathlib import Path
from typing import TypedDict

from . import ledger, patching
from .deployment import deployment
from .guard import records
from .protocol import FOLDER_VARIABLE

DRAIN_SECONDS = 0.5
ANSWER_SECONDS = 3.0
_BACKLOG = 512
_MAX_KEY_BYTES = 1000
_QUESTION_BYTES = 1024  # enough for a key and its newline
_serving_pid: int | None = None


class ProcessAnswer(TypedDict):
    """What one process says, about one request or about the whole server."""

    fitted: list[str]
    faults: dict[str, str]
    schedules: bool
    scheduler: ledger.SchedulerRequest | ledger.SchedulerSummary | None
    worker: ledger.WorkerRequest | ledger.WorkerSummary | None
    guard: records.GuardRecord | None  # an API server has this and the next, and there may be several of those
    fallbacks: dict[str, str]


def serve() -> None:
    """Starts this process's thread, once. A forked child starts its own."""
    global _serving_pid
    if _serving_pid == os.getpid():
        return
    _serving_pid = os.getpid()
    try:
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(os.path.join(os.environ[FOLDER_VARIABLE], f"{os.getpid()}.sock"))
        listener.listen(_BACKLOG)
        listener.settimeout(DRAIN_SECONDS)
        threading.Thread(target=_answer_forever, args=(listener,), name="strictui-probe", daemon=True).start()
    except Exception:
        return  # such as a Ray worker on another machine; the routes say that it did not report


def _answer_forever(listener: socket.socket) -> None:
    while True:
        try:
            connection, _ = listener.accept()
        except OSError:  # nobody asked in time
            _drain()
            continue
        try:
            with connection:
                connection.settimeout(ANSWER_SECONDS)
                key = connection.recv(_QUESTION_BYTES).decode().strip()
                connection.sendall(json.dumps(answer(key)).encode())
        except Exception:
            continue  # the asker left


def _drain() -> None:
    for hook, book in (("fill", ledger.scheduler), ("apply", ledger.worker)):
        try:
            book.drain()
        except Exception as error:
            patching.report(hook, error)


def answer(key: str) -> ProcessAnswer:
    """This process's figures: for one reply id, or for the whole server when `key` is empty."""
    _drain()
    return {
        "fitted": sorted(patching.fitted),
        "faults": dict(patching.faults),
        "schedules": ledger.scheduler.running,
        "scheduler": ledger.scheduler.request(key) if key else ledger.scheduler.summary(),
        "worker": ledger.worker.request(key) if key else ledger.worker.summary(),
        "guard": records.find(key),
        "fallbacks": deployment.fallbacks(),
    }


async def ask_all(key: str = "") -> list[ProcessAnswer]:
    """The answer of every process that gives one in time, after the state of this process's own hooks."""
    folder = Path(os.environ.get(FOLDER_VARIABLE, "/nonexistent"))
    questions = [asyncio.wait_for(_ask(path, key), ANSWER_SECONDS) for path in sorted(folder.glob("*.sock"))]
    replies = await asyncio.gather(*questions, return_exceptions=True)
    own: ProcessAnswer = {
        "fitted": sorted(patching.fitted),
        "faults": dict(patching.faults),
        "schedules": False,
        "scheduler": None,
        "worker": None,
        "guard": records.find(key),
        "fallbacks": deployment.fallbacks(),
    }
    return [own] + [reply for reply in replies if isinstance(reply, dict)]


async def _ask(path: Path, key: str) -> ProcessAnswer:
    reader, writer = await asyncio.open_unix_connection(str(path))
    try:
        writer.write(key.encode()[:_MAX_KEY_BYTES] + b"\n")
        reply: ProcessAnswer = json.loads(await reader.read())
        return reply
    finally:
        writer.close()
