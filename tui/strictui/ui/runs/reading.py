"""Reads the store off the screen's thread, on a connection of its own."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from strictui.runs.store.runs import RunStore, open_store

Answer = TypeVar("Answer")


async def from_store(question: Callable[[RunStore], Answer]) -> Answer:
    def ask() -> Answer:
        with open_store() as store:
            return question(store)

    return await asyncio.to_thread(ask)
