"""What runs of many requests share: a bounded number at once, and back-off after a passing failure."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
ATTEMPTS = 3
FIRST_WAIT_SECONDS = 0.5


async def back_off(failures: int) -> None:
    """Doubles each time, up to 8 s. The jitter keeps workers from returning all at once."""
    await asyncio.sleep(min(8.0, FIRST_WAIT_SECONDS * 2 ** (failures - 1)) * random.uniform(1, 1.25))


async def for_each(items: Iterator[Item], work: Callable[[Item], Awaitable[None]], concurrency: int) -> None:
    """Takes items only as workers free up. The first failure cancels the rest, and is raised."""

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
