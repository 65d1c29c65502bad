"""What runs of many requests share: a bounded number at once, and back-off after a temporary failure."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
ATTEMPTS = 3
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 8.0
MAX_JITTER = 1.25  # a factor on each wait


async def back_off(failures: int) -> None:
    """Waits before another attempt, twice as long for each failure so far, up to a limit."""
    seconds = min(LONGEST_WAIT_SECONDS, FIRST_WAIT_SECONDS * 2 ** (failures - 1))
    jitter = random.uniform(1, MAX_JITTER)  # keeps workers from returning all at once
    await asyncio.sleep(seconds * jitter)


async def for_each(items: Iterator[Item], work: Callable[[Item], Awaitable[None]], concurrency: int) -> None:
    """Runs `work` on every item, at most `concurrency` at a time.

    Items are taken only as workers free up. The first failure cancels the rest, and is raised.
    """

    async def worker() -> None:
        for item in items:
            await work(item)
            await asyncio.sleep(0)  # work that is found already stored never waits, and must not hold the loop

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(worker())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
