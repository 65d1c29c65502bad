from contextlib import asynccontextmanager

import pytest

from strictui.model.target import Target
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening
from strictui.ui.tasks import UNEXPECTED
from tests.ui.driver import Driver


@pytest.fixture
def open_app(server, quick_polling):
    @asynccontextmanager
    async def run(target=None, size=(80, 24), ready=True, **opening):
        app = StrictuiApp(Opening(target or Target(url=server.url), **opening))
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(pilot)
            if ready:
                await driver.ready()
            yield driver
            assert not [toast.message for toast in driver.toasts if toast.title == UNEXPECTED]

    return run
