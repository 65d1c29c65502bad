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
from .counting.book import Snapshot, book
from .deployment import deployment
from .guard import records
from .protocol import FOLDER_VARIABLE

DRAIN_SECONDS = 0.5
ANSWER_SECONDS = 3.0
_BACKLOG = 512
_MAX_KEY_BYTES = 1000
_QUESTION_BYTES = 1024  # enough for a topic, a key and a newline
_BOOK_TOPIC = "book"
_serving_pid: int | None = None


class ProcessAnswer(TypedDict):
    """What one process says, about one request or about the whole server."""

    pid: int
    fitted: list[str]
    faults: dict[str, str]
    schedules: bool
    scheduler: ledger.SchedulerRequest | ledger.SchedulerSummary | None
    worker: ledger.WorkerRequest | ledger.WorkerSummary | None
    guard: records.GuardRecord | None  # an API server has this and the rest, and there may be several of those
    fallbacks: dict[str, str]
    book_entries: int
    book: Snapshot | None  # only where it was asked for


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
                topic, _, key = connection.recv(_QUESTION_BYTES).decode().strip().partition(" ")
                connection.sendall(json.dumps(answer(key, with_book=topic == _BOOK_TOPIC)).encode())
        except Exception:
            continue  # the asker left


def _drain() -> None:
    for hook, measurements in (("fill", ledger.scheduler), ("apply", ledger.worker)):
        try:
            measurements.drain()
        except Exception as error:
            patching.report(hook, error)


def answer(key: str, *, with_book: bool = False) -> ProcessAnswer:
    """This process's figures: for one reply id, or for the whole server when `key` is empty."""
    _drain()
    if with_book:
        book.settle()
    said = _state(key, with_book)
    said["schedules"] = ledger.scheduler.running
    said["scheduler"] = ledger.scheduler.request(key) if key else ledger.scheduler.summary()
    said["worker"] = ledger.worker.request(key) if key else ledger.worker.summary()
    return said


def _state(key: str, with_book: bool) -> ProcessAnswer:
    """The part of an answer that any thread may read."""
    return {
        "pid": os.getpid(),
        "fitted": sorted(patching.fitted),
        "faults": dict(patching.faults),
        "schedules": False,
        "scheduler": None,
        "worker": None,
        "guard": records.find(key),
        "fallbacks": deployment.fallbacks(),
        "book_entries": book.entries,
        "book": book.snapshot() if with_book else None,
    }


async def ask_all(key: str = "", *, with_book: bool = False) -> list[ProcessAnswer]:
    """One answer for each process that gives it in time. This process's own state is always among them."""
    folder = Path(os.environ.get(FOLDER_VARIABLE, "/nonexistent"))
    topic = _BOOK_TOPIC if with_book else "figures"
    question = f"{topic} ".encode() + key.encode()[:_MAX_KEY_BYTES] + b"\n"
    asked = [asyncio.wait_for(_ask(path, question), ANSWER_SECONDS) for path in sorted(folder.glob("*.sock"))]
    replies = await asyncio.gather(*asked, return_exceptions=True)
    answers = [reply for reply in replies if not isinstance(reply, BaseException)]
    has_own = any(each["pid"] == os.getpid() for each in answers)
    return answers if has_own else [_state(key, with_book), *answers]


async def _ask(path: Path, question: bytes) -> ProcessAnswer:
    reader, writer = await asyncio.open_unix_connection(str(path))
    try:
        writer.write(question)
        reply: ProcessAnswer = json.loads(await reader.read())
        return reply
    finally:
        writer.close()
