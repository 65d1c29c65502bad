"""A server that is left running, from a shell: its life, its log, and its record."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from strictui.engine import keeper, left
from strictui.engine.left import LeftServer, LogFollower, ProcessMark, find_left
from strictui.engine.profiles.catalogue import find_profile
from strictui.session.found import FoundLaunch
from strictui.session.session import Session
from tests.helpers import GARAGE, STRICTUI, alive, example, start, until, wait_until


@pytest.fixture
def detach(cli, fake_engine):
    def run(*arguments):
        done = cli("serve", "granite-350m", "--detach", "--json", *arguments)
        assert done.status == 0, done.err
        return find_left().running[0]

    return run


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def family_of(server):
    """Its keeper, its watchdog, and every process of its engine."""
    watchdog = psutil.Process(server.engine.pid).parent()
    return [server.keeper.pid, watchdog.pid, *(each.pid for each in watchdog.children(recursive=True))]


def record_of(mark, **changes):
    server = LeftServer(1, "mine", "tiny", "http://127.0.0.1:1", 1, socket.gethostname(), time.time(), mark, mark)
    server = replace(server, **changes)
    server.save()
    return server


def test_a_detached_server_outlives_its_terminal_until_it_is_stopped(cli, fake_engine, home):
    command = [*STRICTUI, "serve", "granite-350m", "--detach", "--json", "--set", "model=stubborn"]
    # As its shell ends, a terminal hangs up on the whole process group. The pipes close only if nothing holds them.
    shell = ["sh", "-c", '"$@"; kill -HUP 0', "sh", *command]
    ready = json.loads(subprocess.run(shell, capture_output=True, start_new_session=True, timeout=60).stdout)
    [listed] = cli("servers", "--json").json["servers"]
    assert ready["strict"] == "enforced" and all(listed[key] == ready[key] for key in ("url", "pid", "model"))
    assert ready["url"] in cli("servers").out and "Resolved architecture" in Path(listed["log"]).read_text()
    assert [path.stat().st_mode & 0o777 for path in (home / "servers").iterdir()] == [0o600, 0o600]

    [server] = find_left().running
    family = family_of(server)
    private_folder = FoundLaunch(server).policy_file.parent
    assert len(family) == 5
    assert subprocess.run(["flock", "--nonblock", private_folder, "true"]).returncode == 1  # as systemd-tmpfiles asks
    assert cli("stop", "--json").json["pid"] == ready["pid"]
    assert not any(map(alive, family[2:])) and not private_folder.exists() and not any((home / "servers").iterdir())
    wait_until(lambda: not any(map(alive, family)), 10)
    assert cli("servers", "--json").json == {"servers": []}


def test_stop_says_which_port_to_name(cli, detach):
    none = cli("stop")
    assert none.status == 2 and "Found no server that was left running" in none.err
    first = detach()
    launching = cli("serve", "granite-350m", "--detach")
    assert f"Warning: granite-350m is still running at {first.url}" in launching.err
    second = find_left().running[0]
    for arguments, cause in (([], "2 servers are running"), ([1], "on port 1.")):
        done = cli("stop", *arguments)
        assert done.status == 2 and cause in done.err and f"`strictui stop {second.port}`" in done.err
    assert cli("stop", first.port).status == 0 and find_left().running == [second]


def test_a_detach_that_is_interrupted_leaves_nothing(fake_engine, tmp_path):
    with start("serve", "granite-350m", "--detach", "--set", "model=slow") as process:
        launches = tmp_path / "launches"
        wait_until(lambda: launches.exists() and launches.read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130 and not alive(int(launches.read_text())) and not find_left().running


def test_a_server_that_cannot_be_recorded_is_not_left(cli, fake_engine, home, tmp_path):
    (home / "servers").write_text("")
    done = cli("serve", "granite-350m", "--detach", "--json")
    assert (done.status, done.out) == (3, "") and "cannot be left running" in done.err and "servers" in done.err
    assert not alive(int((tmp_path / "launches").read_text()))


@pytest.mark.parametrize(("whom", "model"), [("engine", "stubborn"), ("keeper", "tiny")])
def test_a_left_server_that_dies_takes_its_workers_along_and_is_told_of_once(cli, detach, home, whom, model):
    server = detach("--set", f"model={model}")
    family = family_of(server)
    getattr(server, whom).process().kill()
    wait_until(lambda: not any(map(alive, family)), 20)
    done = cli("servers", "--json")
    [kept] = (home / "logs").iterdir()
    assert done.json == {"servers": []} and "has ended" in done.err and str(kept) in done.err
    assert "Resolved architecture" in kept.read_text() and not any((home / "servers").iterdir())
    assert cli("servers").err == ""


def test_a_keeper_that_hangs_does_not_prevent_a_stop(cli, detach, monkeypatch):
    server = detach()
    monkeypatch.setattr(left, "STOP_SECONDS", 2)
    server.keeper.process().suspend()
    assert cli("stop").status == 0 and not alive(server.engine.pid) and not alive(server.keeper.pid)


@pytest.mark.parametrize("change", [{"started": 1}, {"boot": "an earlier one"}])
async def test_a_process_that_has_a_servers_old_id_is_never_signalled(bystander, change):
    server = record_of(replace(ProcessMark.of(bystander.pid), **change))
    await server.stop()  # as an app does that found the server before it ended
    server.save()
    assert not find_left().running and not server.path.exists() and bystander.poll() is None


def test_stop_does_not_take_an_unrelated_process_for_the_server(cli, bystander):
    record_of(replace(ProcessMark.of(bystander.pid), started=1))
    done = cli("stop", 1)
    assert done.status == 2 and "has ended" in done.err and bystander.poll() is None


def test_a_record_that_is_newer_damaged_or_another_machines_is_left_alone(cli, bystander, home):
    record_of(ProcessMark.of(bystander.pid), version=2)
    record_of(ProcessMark(bystander.pid, 1, "its boot"), host="another-machine", port=2)
    (home / "servers" / "3-3.json").write_text("[")
    done = cli("stop")
    assert done.status == 2 and "Upgrade strictui" in done.err and "3-3.json: this record is damaged" in done.err
    assert len(list((home / "servers").iterdir())) == 3 and bystander.poll() is None


async def test_what_a_left_server_writes_is_logged_without_its_key(fake_engine, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "plain-words")
    session = Session()
    async with session.launched(find_profile("granite-350m").with_flags({"model": "chatty"})):
        server = session.launch.leave()
    monkeypatch.delenv("VLLM_API_KEY")
    found = FoundLaunch(server)
    assert "will not have that key" in found.cautions[0]
    requester = (await found.start()).requester()
    written = found.log.total
    for _ in range(4):  # more than a pipe holds
        await requester.send(example(GARAGE), None)
    await until(lambda: found.log.total >= written + 2004)
    await found.close()
    stored = server.log_path.read_text() + server.path.read_text()
    assert stored.count("its key is <hidden>") == 4 and "plain-words" not in stored


async def test_the_log_is_bounded_and_followed_from_file_to_file(monkeypatch):
    monkeypatch.setattr(keeper, "LOG_CHARACTERS", 100)
    monkeypatch.setattr(left, "POLL_SECONDS", 0)
    server = record_of(ProcessMark(os.getpid(), 1, "an earlier one"))
    log = keeper._LogFile(server)
    follower = LogFollower(server)
    read = follower.earlier_lines()
    lines = [f"line {number:03} at 100%" for number in range(100)]
    for number, line in enumerate(lines, 1):
        log.add(line)
        if number % 4 == 0:
            await follower.follow(read.append)
    assert read == lines
    assert sum(path.stat().st_size for path in server.path.parent.glob("*.log*")) <= 200
    assert LogFollower(server).earlier_lines() == lines[-10:]
