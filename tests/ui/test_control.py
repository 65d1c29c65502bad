import asyncio
from contextlib import suppress

import pytest

from tests.helpers import until


@pytest.mark.parametrize("ticks", range(1, 5))
async def test_stopping_works_at_the_moment_that_a_poll_times_out(open_app, ticks):
    async def polling():
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(0):
                    await asyncio.Event().wait()

    async with open_app() as user:
        await user.app.control._hold(polling)
        for _ in range(ticks):
            await asyncio.sleep(0)
        user.app.stop_server()
        await until(lambda: user.app.link.state == "stopped", 5)
