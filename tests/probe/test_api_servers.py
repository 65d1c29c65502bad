"""With data parallelism there are several API servers, and the routes of each speak for them all."""

import logging
import subprocess
import sys
from pathlib import Path

import pytest

from strictui.probe import channel, routes
from strictui.probe.counting.book import CallBook
from strictui.probe.deployment import Deployment
from strictui.probe.protocol import FOLDER_VARIABLE, POLICY_VARIABLE

_OTHER_SERVER = """
import sys
from strictui.probe import channel, patching
from strictui.probe.counting.book import book
from strictui.probe.guard import records
from strictui.probe.deployment import deployment

deployment.start()
deployment.note_fallback("odd", "its schema is odd")
patching.report("policy", TypeError("it changed"))
records.note("resp_1", {"action": "declined", "reasons": ["it is too much"]}, [])
call = {"api": "chat", "tool": "dose", "level": "typed", "policy_level": "typed", "guard_obstacle": None}
book.add(call | {"at": 2, "outcome": "invalid", "rule": "mg is over 1000"})
channel.serve()
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def policy_file(tmp_path, monkeypatch):
    path = tmp_path / "policy.yaml"
    path.write_text("default: typed\n")
    monkeypatch.setenv(POLICY_VARIABLE, str(path))
    monkeypatch.setenv(FOLDER_VARIABLE, ".")  # the path of a socket must be short
    monkeypatch.setattr(routes, "deployment", Deployment())
    routes.deployment.start()
    with subprocess.Popen(
        [sys.executable, "-c", _OTHER_SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        yield path


async def test_the_routes_give_another_servers_fallbacks_faults_and_rulings(policy_file):
    status = await routes.Routes().status()
    assert (
        status["policy"]["fallbacks"] == {"odd": "its schema is odd"}
        and "it changed" in status["unavailable"]["policy"]
    )
    assert (await routes.Routes().request("resp_1_0"))["guard"]["action"] == "declined"
    policy_file.write_text("default: strict\n")  # which the other server has not yet read
    assert (await routes.Routes().status())["policy"]["fallbacks"] == {}


async def test_the_counts_add_up_and_do_not_fall_when_a_server_is_silent(policy_file, monkeypatch):
    monkeypatch.setattr(channel, "book", CallBook())
    call = {"api": "chat", "tool": "dose", "guard_obstacle": None, "outcome": "valid", "rule": None}
    channel.book.add(call | {"at": 1, "level": "typed", "policy_level": "typed"})
    channel.book.add(call | {"at": 3, "level": "guarded", "policy_level": "guarded"})
    served = routes.Routes()
    assert (await served.meters())["call_entries"] == 3
    for _ in range(2):
        calls = await served.calls()
        dose = calls["tools"]["dose"]
        assert (dose["valid"], dose["invalid"], dose["level"], dose["since_change"]) == (2, 1, "guarded", 1)
        assert dose["latest"] == ["valid", "invalid", "valid"] and [each["at"] for each in calls["recent"]] == [3, 2, 1]
        for socket in Path().glob("*.sock"):
            socket.unlink()


async def test_each_policy_that_is_loaded_is_logged_and_a_broken_one_shows_in_the_metrics(policy_file, caplog):
    assert not (await routes.Routes().metrics()).is_policy_ok  # the other server could not apply it
    for socket in Path().glob("*.sock"):
        socket.unlink()
    caplog.set_level(logging.INFO)
    states = []
    for text in ("tools: {dose: guarded}\n", "default: tight\n", "default: strict\n"):
        policy_file.write_text(text)
        states += [(await routes.Routes().metrics()).is_policy_ok for _ in range(2)]
    assert states == [True, True, False, False, True, True]
    loaded = [line for line in caplog.messages if f"loaded the policy in {policy_file}" in line]
    assert len(loaded) == 2 and '"dose": "guarded"' in loaded[0] and '"default": "strict"' in loaded[1]
