"""Launches that need a server of their own."""

import json
import subprocess
import sys

import pytest
from uv import find_uv_bin

from strictui.util.paths import EXAMPLES
from tests.engine_real.engines import environment, serving, with_plugin
from tests.engine_real.expectations import probe, self_check
from tests.helpers import ROOT

# As if a later vLLM gave its grammar __slots__, which leaves the fill hook nowhere to note a request.
_REFUSES_ATTRIBUTES = """
def install():
    from vllm.v1.structured_output.backend_xgrammar import XgrammarGrammar

    def set_known_only(self, name, value):
        if "strictui" in name:
            raise AttributeError(name)
        object.__setattr__(self, name, value)

    XgrammarGrammar.__setattr__ = set_known_only
"""


def test_a_broken_hook_gives_its_reason_and_the_server_still_answers(ask, cpu_python, tmp_path):
    with serving(cpu_python, **with_plugin(tmp_path / "plugin", _REFUSES_ATTRIBUTES)) as served:
        loose, strict = ask(served, "Make the garage")
        assert (loose["outcome"], strict["outcome"], strict["mask"]) == ("invalid", "valid", None)
        assert "n/a, because the fill hook does not fit" in strict["caveats"][0]
        meters = probe(served, "meters")["mask"]
        assert meters["fill"]["us_p50"] is None and meters["apply"]["us_p50"] > 0
        assert {"probe": "failed", "fill": "failed", "meter": "failed"}.items() <= self_check(served).items()


def installed(source, folder):
    constraints = ["-c", ROOT / "constraints.txt"]
    subprocess.run([find_uv_bin(), "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", folder, *constraints, source], check=True)
    return folder / "bin" / "strictui"


@pytest.fixture
def from_wheel(tmp_path):
    subprocess.run([find_uv_bin(), "build", "-q", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    return installed(next(tmp_path.glob("*.whl")), tmp_path / "wheel")


def test_from_a_wheel_an_untagged_parser_is_not_enforced_and_misses_the_gate(from_wheel, cpu_python, tmp_path):
    parsers = ["--vary", "tool-call-parser=hermes", "--vary", "tool-call-parser=granite4"]
    command = [
        from_wheel,
        "sweep",
        EXAMPLES,
        "--limit",
        "4",
        "--profile",
        "granite-350m",
        *parsers,
        "--lanes",
        "strict",
    ]
    variables = environment(cpu_python, STRICTUI_HOME=str(tmp_path / "home"))
    done = subprocess.run(
        [*command, "--min-schema-accuracy", "0.95", "--json"], env=variables, capture_output=True, text=True
    )
    tagged, untagged = json.loads(done.stdout)["runs"]
    assert [run["setup"]["strict"] for run in (tagged, untagged)] == ["enforced", "not_enforced"]
    assert tagged["lanes"]["strict"]["mask"]["steps"] > 0 == untagged["lanes"]["strict"]["mask"]["steps"]
    assert (
        done.returncode == 1 and "hermes passed the gate" in done.stderr and "granite4 missed the gate" in done.stderr
    )


def test_from_git_the_demo_plays_with_the_probe(cpu_python, tmp_path):
    command = [installed(f"git+file://{ROOT}", tmp_path / "git"), "demo", "--limit", "1", "--json"]
    (turn,) = json.loads(subprocess.check_output(command, env=environment(cpu_python), stdin=subprocess.DEVNULL))[
        "turns"
    ]
    assert [lane["outcome"] for lane in turn["lanes"]] == ["invalid", "valid"] and turn["lanes"][1]["xray"]["tokens"]
    assert turn["guarded"]["guard"]["action"] == "respelled"
    assert turn["guarded"]["calls"][0]["decoded"] == turn["lanes"][1]["calls"][0]["decoded"] == {"job_id": "JOB-8804"}
