"""With data parallelism there are several API servers, and the routes of each speak for them all."""

import subprocess
import sys

import pytest

from strictui.probe import routes
from strictui.probe.deployment import Deployment
from strictui.probe.protocol import FOLDER_VARIABLE, POLICY_VARIABLE

_OTHER_SERVER = """
import sys
from strictui.probe import channel, patching
from strictui.probe.guard import records
from strictui.probe.deployment import deployment

deployment.start()
deployment.note_fallback("odd", "its schema is odd")
patching.report("policy", TypeError("it changed"))
records.note("resp_1", {"action": "declined", "reasons": ["it is too much"]}, [])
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
