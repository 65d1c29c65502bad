"""Appends an agent's requests to a suite. Only the body is kept, so no header or key reaches the file."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from strictui.api.apis import Api
from strictui.api.cases import as_recorded, refuse_unless_suite
from strictui.tap.bodies import TOO_NESTED, request_object
from strictui.tap.tally import Counts
from strictui.util.errors import InputError, StrictuiError
from strictui.util.files import MAX_CHARACTERS, append_line, writing
from strictui.util.jsondata import dumps, too_deep
from strictui.util.logs import log_unexpected
from strictui.util.text import count

NOTICE = "It holds the prompts and tool results in full, and only you can read it."
_OWNER_ONLY = 0o600
_SYNC_SECONDS = 0.5


class Recording:
    """A suite that the tap adds to. Making one checks the file, and makes it private.

    It writes in a thread of its own, in order. Python waits for that thread before it exits, so a request that
    was handed over is written even if whoever handed it over is cancelled.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0
        self.lost = Counts("other reasons")  # the requests that could not be recorded, by reason
        self._sync_is_due = False
        self._writer = ThreadPoolExecutor(max_workers=1, thread_name_prefix="recording")
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a plain file. Give the path of a .jsonl file.")
        refuse_unless_suite(path)
        with writing(path):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, _OWNER_ONLY))
            path.chmod(_OWNER_ONLY)  # for a file that was already there

    def add(self, api: Api, body: bytes, encoding: str) -> Future[str | None]:
        """Hands over a request. The future gives None once it is in the file, or else why it is not."""
        return self._writer.submit(self._write, api, body, encoding)

    def wait(self) -> None:
        """Blocks until all that was handed over is written or counted."""
        self._writer.submit(lambda: None).result()

    def lines(self) -> list[str]:
        """What was recorded, and what was not."""
        return [
            f"Recorded {count(self.count, 'request')} to {self.path}.",
            *self.lost.lines(f"Could not record {count(self.lost.total, 'request')}:"),
        ]

    def _write(self, api: Api, body: bytes, encoding: str) -> str | None:
        try:
            append_line(self.path, _line(api, body, encoding))
        except Exception as error:
            reason = str(error) if isinstance(error, StrictuiError) else log_unexpected(error)
            self.lost.add(reason)
            return reason
        self.count += 1
        if not self._sync_is_due:
            self._sync_is_due = True
            threading.Timer(_SYNC_SECONDS, self._sync).start()
        return None

    def _sync(self) -> None:
        """Makes the lines so far outlast a power cut. It has a thread of its own, so that no request waits for it."""
        self._sync_is_due = False
        with suppress(OSError), self.path.open("rb") as file:
            os.fsync(file.fileno())


def _line(api: Api, body: bytes, encoding: str) -> str:
    """A request as a line that can be read again. One line that cannot would make the whole file unreadable."""
    record = as_recorded(request_object(body, encoding), api.name)
    if too_deep(record):  # settings that the client sent may now stand a level deeper
        raise InputError(TOO_NESTED)
    line = dumps(record)
    line = line.encode("utf-8", "backslashreplace").decode()  # half of a surrogate pair takes six characters
    if len(line) + len("\n") > MAX_CHARACTERS:
        raise InputError(f"it is past the limit of {MAX_CHARACTERS // 10**6} MB for a line of a recording.")
    return line
