"""Reads from the Hub, in the background, what the fits on a screen want."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from textual.dom import DOMNode

from strictui.engine.profiles.profile import Profile
from strictui.session.workstation import Workstation
from strictui.util.logs import log_unexpected

PAUSE_SECONDS = 1.0  # after a key in the search box, so that a half-typed name is not sent


class HubReader:
    """Asks about one model at a time, and calls `redraw` after each answer."""

    def __init__(self, node: DOMNode, redraw: Callable[[], object]) -> None:
        self._node = node
        self._redraw = redraw
        self._wanted: list[tuple[Workstation, Profile]] = []
        self._not_before = 0.0
        self._is_reading = False

    def want(self, workstation: Workstation, profiles: list[Profile]) -> None:
        """Takes these profiles, in their order, in place of those that were wanted before."""
        self._wanted = [(workstation, profile) for profile in profiles if workstation.wants_hub(profile)]
        if self._wanted and not self._is_reading:
            self._is_reading = True
            self._node.run_worker(self._read, group="hub")  # type: ignore[arg-type]

    def pause(self) -> None:
        self._not_before = time.monotonic() + PAUSE_SECONDS

    async def _read(self) -> None:
        try:
            while self._wanted:
                if (wait := self._not_before - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                else:
                    await _ask(*self._wanted.pop(0))
                    self._redraw()
        except Exception as error:  # a fit can do without the Hub, and a crash would end the server
            log_unexpected(error)
        finally:
            self._is_reading = False


async def _ask(workstation: Workstation, profile: Profile) -> None:
    """In a thread of its own, since the app could not end while one of asyncio's waited for a slow Hub."""
    answered: Future[None] = Future()
    answered.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            workstation.ask_hub(profile)
            answered.set_result(None)
        except Exception as error:
            answered.set_exception(error)

    threading.Thread(target=ask, name="strictui-hub", daemon=True).start()
    await asyncio.wrap_future(answered)
