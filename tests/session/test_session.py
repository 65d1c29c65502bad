"""The session with no front end at all."""

import asyncio
from contextlib import suppress

import psutil
import pytest

from strictui.engine.profiles.catalogue import find_profile
from strictui.model.target import Target
from strictui.session.history import Series
from strictui.session.launch import LaunchRefused
from strictui.session.session import Session
from strictui.util.errors import EngineError
from tests.fakes.server import gpu, machine_json
from tests.helpers import GARAGE, alive, example, until


@pytest.fixture
async def session(quick_polling):
    opened = Session()
    opened.states = []
    opened.changed.subscribe(lambda: opened.states.append(opened.state))
    yield opened
    await opened.close()


async def choose_last(models):
    return models[-1]


async def attach(session, server):
    await session.keep_attached(Target(url=server.url), choose_last, lambda server: None)
    await until(lambda: session.state == "ready" and not session.proving)


async def test_an_attached_server_is_proved_sampled_and_asked(session, server):
    server.models = ["tiny", "other"]
    await attach(session, server)
    assert (session.server.model, session.server.proof.strict) == ("other", "enforced")
    await until(lambda: session.latest.machine)
    assert session.latest.machine.gpus[0].utilisation == 82
    loose, strict = await session.begin_turn(example(GARAGE), ["loose", "strict"]).finish()
    assert (loose.outcome, strict.outcome, len(strict.known_changes)) == ("invalid", "valid", 2)


async def test_a_lost_server_is_found_again_with_whatever_it_now_serves(session, server):
    await attach(session, server)
    session.server.launch_flags = {"dtype": "half"}
    server.stop()
    await until(lambda: session.state == "lost")
    server.models = ["new"]
    server.start()
    await until(lambda: session.state == "ready")
    assert (session.server.model, session.server.launch_flags) == ("new", {"dtype": "half"})


async def test_a_turn_is_marked_and_a_lost_server_leaves_a_growing_gap(session, server):
    await attach(session, server)
    await until(lambda: session.history.peaks(Series("utilisation", 0), 1, 2) == [82, 82])
    assert not session.history.turn_steps(60, 120)
    await session.begin_turn(example(GARAGE), ["loose"]).finish()
    assert len(session.history.turn_steps(60, 120)) == 1
    server.stop()
    await until(lambda: not session.history.has_values(Series("utilisation", 0), 1.5))
    assert session.history.has_values(Series("utilisation", 0), 60)


async def test_this_machine_is_shown_only_while_no_server_tells_of_its_own(session, server):
    def gpus_shown():
        machine = session.latest.machine
        return machine and len(machine.gpus)

    server.machine = machine_json(*map(gpu, range(3)))
    session.become("stopped")
    session.watch_machine()
    await until(lambda: session.latest.machine)
    own_gpus = gpus_shown()
    await attach(session, server)
    await until(lambda: gpus_shown() == 3)
    shown = []
    session.sampled.subscribe(lambda: shown.append(gpus_shown()))
    await until(lambda: len(shown) >= 4)
    assert set(shown) == {3}
    await session.stop()
    assert not session.history.has_values(Series("utilisation", 2), 60)
    await until(lambda: gpus_shown() == own_gpus)


async def test_a_server_that_returns_between_two_requests_keeps_its_model(session, server, monkeypatch):
    server.models = ["tiny", "other"]
    await attach(session, server)
    client = session.server.client
    answer, failures = client.get_json, [EngineError("Nothing answers.")]

    async def failing_once(path, **options):
        if path == "/v1/models" and failures:
            raise failures.pop()
        return await answer(path, **options)

    server.stop()
    await until(lambda: session.state == "lost")
    monkeypatch.setattr(client, "get_json", failing_once)
    server.start()
    await until(lambda: session.state == "ready" and not failures)
    assert session.server.model == "other"


async def test_a_fault_in_the_meters_or_the_proof_is_logged_and_leaves_the_server_up(session, server, monkeypatch):
    monkeypatch.setattr("strictui.session.meters.read_counters", lambda page: 1 / 0)
    monkeypatch.setattr("strictui.session.proof.check_shape", lambda *_: [][0])
    await attach(session, server)
    await until(lambda: session.latest.no_metrics_because)
    assert "ZeroDivisionError: division by zero. Its traceback is in" in session.latest.no_metrics_because
    assert session.server.proof.strict == "unverified" and "IndexError" in session.server.proof.reason
    assert session.state == "ready"


async def test_a_launch_ends_with_its_block(session, fake_engine):
    async with session.launched(find_profile("granite-350m")) as server:
        pid = session.launch.pid
        assert session.ready_server() is server and alive(pid)
    assert not alive(pid)
    with pytest.raises(EngineError, match="No server is running"):
        session.ready_server()


async def test_an_engine_that_dies_is_a_failure_that_stays(session, fake_engine):
    await session.keep_launched(find_profile("granite-350m"))
    await until(lambda: session.state == "ready")
    psutil.Process(session.launch.pid).kill()
    await until(lambda: session.state == "failed")
    assert (session.failure.message, session.server) == ("vLLM was killed.", None)
    await asyncio.sleep(0.3)
    assert session.states[-1] == "failed"


async def test_a_launch_that_is_sure_to_be_refused_leaves_the_server_in_use(session, server, fake_engine):
    await attach(session, server)
    with pytest.raises(LaunchRefused):
        await session.keep_launched(find_profile("granite-350m").with_flags({"no-such-flag": 1}))
    assert session.state == "ready"


@pytest.mark.parametrize("ticks", range(1, 5))
async def test_stopping_works_at_the_moment_that_a_poll_times_out(session, ticks):
    began = asyncio.Event()

    async def polling():
        began.set()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(0):
                    await asyncio.Event().wait()

    await session._hold(polling)
    await began.wait()
    for _ in range(ticks):
        await asyncio.sleep(0)
    stopping = asyncio.create_task(session.stop())
    await until(stopping.done, 5)
    assert session.state == "stopped"
