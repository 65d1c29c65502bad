"""How the routes read the other vLLM processes: each answers on a socket in a private folder.

Nothing is written while nobody asks, and nothing runs on the decode loop.
"""

import asyncio
import json
import os
import socket
import threading
from pathlib import Path
from typing import Any

from . import ledger, patching
from .protocol import FOLDER_VARIABLE

DRAIN_SECONDS = 0.5
ANSWER_SECONDS = 3.0
_serving_pid: int | None = None


def serve() -> None:
    """Starts this process's thread, once. A forked child starts its own."""
    global _serving_pid
    if _serving_pid == os.getpid():
        return
    _serving_pid = os.getpid()
    try:
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(os.path.join(os.environ[FOLDER_VARIABLE], f"{os.getpid()}.sock"))
        listener.listen(512)
        listener.settimeout(DRAIN_SECONDS)
        threading.Thread(target=_answer_forever, args=(listener,), name="strictui-probe", daemon=True).start()
    except Exception:
        return  # such as a Ray worker on another machine; the routes say that it did not report


def _answer_forever(listener: socket.socket) -> None:
    while True:
        try:
            connection, _ = listener.accept()
        except OSError:
            _drain()
            continue
        try:
            with connection:
                connection.settimeout(ANSWER_SECONDS)
                key = connection.recv(1024).decode().strip()
                connection.sendall(json.dumps(answer(key)).encode())
        except Exception:
            continue  # the asker left


def _drain() -> None:
    for hook, book in (("fill", ledger.scheduler), ("apply", ledger.worker)):
        try:
            book.drain()
        except Exception as error:
            patching.report(hook, error)


def answer(key: str) -> dict[str, Any]:
    """This process's figures: for one reply id, or for the whole server when `key` is empty."""
    _drain()
    scheduler, worker = ledger.scheduler, ledger.worker
    return {
        "fitted": sorted(patching.fitted),
        "faults": dict(patching.faults),
        "schedules": scheduler.running,
        "scheduler": scheduler.request(key) if key else scheduler.summary() if scheduler.running else None,
        "worker": worker.request(key) if key else worker.summary() if worker.clock else None,
    }


async def ask_all(key: str = "") -> list[dict[str, Any]]:
    paths = sorted(Path(os.environ.get(FOLDER_VARIABLE, "/nonexistent")).glob("*.sock"))
    replies = await asyncio.gather(
        *(asyncio.wait_for(_ask(path, key), ANSWER_SECONDS) for path in paths), return_exceptions=True
    )
    own = {"fitted": sorted(patching.fitted), "faults": dict(patching.faults)}
    return [own, *(reply for reply in replies if isinstance(reply, dict))]


async def _ask(path: Path, key: str) -> Any:
    reader, writer = await asyncio.open_unix_connection(str(path))
    try:
        writer.write(key.encode()[:1000] + b"\n")
        return json.loads(await reader.read())
    finally:
        writer.close()
