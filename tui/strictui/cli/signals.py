"""Runs a command's work so that a signal ends it cleanly."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_until_signalled(work: Coroutine[Any, Any, Result], *, signal_is_done: bool = False) -> Result:
    """Runs `work` to its end. A signal cancels it, so that it cleans up, and then exits with 128 + the signal.

    With `signal_is_done`, as for a server, a signal is the usual way to end, and the status is 0.
    """
    received: list[int] = []

    async def guarded() -> Result:
        task = asyncio.ensure_future(work)

        def cancel(number: int) -> None:
            received.append(number)
            task.cancel()

        for number in _SIGNALS:
            under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
            if not under_nohup:
                asyncio.get_running_loop().add_signal_handler(number, cancel, number)
        return await task

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        sys.exit(0 if signal_is_done else 128 + received[0])
