"""What a launch took: how it is measured, and how it is kept."""

import json
import platform
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from strictui.engine.measurements import Measurements
from strictui.engine.profiles.catalogue import find_profile
from strictui.model.machine import Machine
from strictui.probe.machine import MachineReader
from strictui.session.measuring import Disturbed, measure, spare_on_a_gpu, time_decoding
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from tests.fakes.server import METRICS, gpu, machine_json
from tests.helpers import until

GIB = 2**30
SIZED_FIRST = "(Worker pid=2) INFO 01-01 10:00:00 [gpu_worker.py:905] Available KV cache memory: 17.5 GiB"
WARMED_UP = (
    "Memory after warmup: 16.1 GiB free, 0.1 GiB committed to the KV cache, 2.0 GiB kept for transient activations "
    "(2.0 GiB allocated at peak, 0.0 GiB of torch reservation growth); 7000 KV cache blocks (12.7 GiB) fit"
)
EXTENDED = "Extended KV cache to 7000 blocks (12.70 GiB)."


def granite(**flags):
    return find_profile("granite-350m").with_flags(flags)


def measurement_of(profile):
    return Workstation.survey().measurement(profile)


def serve(cli, *arguments):
    done = cli("serve", "granite-350m", "--detach", *arguments)
    assert done.status == 0 and cli("stop").status == 0
    return done


def test_a_launch_is_remembered_for_its_own_set_up(cli, fake_engine, home):
    assert not any(each["run_before"] for each in cli("profiles", "--json").json["profiles"])
    assert "Last time" not in serve(cli, "--set", "api-key=sk-secret-of-this-test").err

    measured = measurement_of(granite())
    assert measured.tokens_per_second == pytest.approx(40)
    assert not measured.start_up.downloaded
    assert measurement_of(granite(port=9001)) == measured
    assert measurement_of(granite(dtype="float16")) is None
    assert measurement_of(granite().with_env({"OMP_NUM_THREADS": "77"})) is None
    assert [each["name"] for each in cli("profiles", "--json").json["profiles"] if each["run_before"]] == [
        "granite-350m"
    ]
    assert "sk-secret" not in next((home / "measurements").iterdir()).read_text()

    assert f"Last time it took {measured.start_up.seconds:.0f} s." in serve(cli, "--set", "dtype=float16").err


async def test_another_engine_gpu_or_machine_has_no_measurement(fake_engine, monkeypatch):
    async with Session().launched(granite()):
        pass
    here = Workstation.survey()
    assert here.measurement(granite())
    assert replace(here, engine=replace(fake_engine, version="0.99.0")).measurement(granite()) is None
    assert replace(here, machine=Machine.from_json(machine_json(gpu()))).measurement(granite()) is None
    monkeypatch.setattr(platform, "node", lambda: "another-host")
    assert measurement_of(granite()) is None and not Measurements.load().has_run(granite())


async def test_ram_is_the_memory_only_of_a_server_on_the_cpu(fake_engine):
    for on_cpu in (True, False):
        here = replace(Workstation.survey(), engine=replace(fake_engine, cpu=on_cpu))
        session = Session()
        async with session.launched(granite(), here):
            resident = psutil.Process(session.launch.pid).memory_info().rss
        memory = replace(here).measurement(granite()).memory
        assert memory.total == pytest.approx(resident, rel=0.2) if on_cpu else memory is None


async def test_a_figure_that_was_not_measured_again_stays(fake_engine):
    session = Session()
    async with session.launched(granite()):
        assert measurement_of(granite()).tokens_per_second is None
        await session.measure_speed()
    async with Session().launched(granite()):
        assert measurement_of(granite()).tokens_per_second == pytest.approx(40)


def test_a_failed_launch_is_not_one_that_has_run(cli, fake_engine):
    assert cli("serve", "granite-350m", "--set", "model=too-long").status == 3
    assert not Measurements.load().by_setup


async def test_a_start_that_downloaded_says_so(fake_engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "waiting").mkdir()
    session = Session()
    await session.keep_launched(granite(model="waiting"))
    await until(lambda: session.launch and session.launch.pid)
    (tmp_path / "waiting" / "model.safetensors").write_text("weights")
    (tmp_path / "loaded").touch()
    await until(lambda: session.state == "ready")
    await session.close()
    assert "with its download" in measurement_of(granite(model="waiting")).summary


@pytest.mark.parametrize(
    ("change", "said"), [({"version": 2}, "Upgrade strictui"), ({"tokens_per_second": "fast"}, "Delete it")]
)
async def test_a_file_that_cannot_be_read_is_named_and_left_alone(fake_engine, home, change, said):
    async with Session().launched(granite()):
        pass
    path = next((home / "measurements").iterdir())
    path.write_text(written := json.dumps(json.loads(path.read_text()) | change))
    (problem,) = Measurements.load().problems
    assert said in problem and path.name in problem
    session = Session()
    async with session.launched(granite()):
        assert "was not kept" in session.log.lines[-1] and path.read_text() == written


@pytest.mark.parametrize(
    ("log", "spare_gib"),
    [
        ([SIZED_FIRST], 16.5),
        ([SIZED_FIRST, WARMED_UP, EXTENDED], 12.7 - 2 - 1.5),
        (["Initial free memory 23.1 GiB, reserved 4.0 GiB memory for KV Cache as specified"], 3),
        (["Starting vLLM server"], None),
    ],
)
def test_the_cache_that_fills_a_gpu_is_read_from_the_log(log, spare_gib):
    assert spare_on_a_gpu(log) == (spare_gib and pytest.approx(spare_gib * GIB))


@pytest.mark.parametrize("is_told_whose", [True, False])
async def test_on_a_gpu_the_cache_that_filled_it_is_not_a_need(fake_engine, monkeypatch, is_told_whose):
    card = {"memory_total": 24 * GIB, "memory_used": GIB, "server_memory": None}
    monkeypatch.setattr(MachineReader, "read", lambda self: machine_json(gpu(**card)))
    session = Session()
    async with session.launched(granite()):
        card |= {"memory_used": 23 * GIB, "server_memory": 22 * GIB if is_told_whose else None}
        session.log.add(SIZED_FIRST)
        await measure(session.launch)
    memory = measurement_of(granite()).memory
    assert (memory.total, memory.beside_cache) == (22 * GIB, 5.5 * GIB)


async def test_speed_is_not_timed_beside_other_work(server, attached):
    server._metrics = lambda: METRICS + 'vllm:num_requests_running{engine="1"} 1.0\n'
    with pytest.raises(Disturbed):
        await time_decoding(await attached())
    assert server.timings == 0

    server._metrics = lambda: METRICS + f"vllm:time_to_first_token_seconds_count {2 * server.timings}\n"
    with pytest.raises(Disturbed):
        await time_decoding(await attached())


@pytest.mark.parametrize("page", ["", METRICS], ids=["no figures", "still figures"])
async def test_a_server_that_counts_no_tokens_has_no_speed(server, attached, page):
    server._metrics = lambda: page
    assert await time_decoding(await attached()) is None


async def test_a_launch_is_not_timed_while_its_server_is_reserved(fake_engine, quick_polling):
    session = Session()
    samples = []
    session.sampled.subscribe(lambda: session.state == "ready" and not session.proving and samples.append(None))
    try:
        with session.reserved("A load test is in progress."):
            await session.keep_launched(granite())
            await until(lambda: len(samples) >= 10)
            assert measurement_of(granite()).tokens_per_second is None
        await until(lambda: measurement_of(granite()).tokens_per_second)
    finally:
        await session.close()


def test_an_attached_server_loads_nothing_that_only_a_launch_needs(server):
    script = """
import asyncio, sys
from strictui.model.target import Target
from strictui.session.session import Session

async def main():
    session = Session()
    await session.keep_attached(Target(url=sys.argv[1]), None, lambda server: None)
    while session.state != "ready" or session.proving:
        await asyncio.sleep(0.02)
    await session.close()
    print(*sys.modules)

asyncio.run(main())
"""
    loaded = subprocess.check_output([sys.executable, "-c", script, server.url], text=True).split()
    assert "strictui.session.proof" in loaded and not {"strictui.session.launch", "ruamel.yaml"} & set(loaded)
