"""A trial of a real MCP server's tools, and an agent on its policy. The server is installed into .engines."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import psutil
from uv import find_uv_bin

from strictui.api.cases import read_cases
from strictui.engine.profiles.policy_file import load_policy
from tests.engine_real import git_agent
from tests.engine_real.engines import ENGINES
from tests.helpers import ROOT

_VERSION = "2026.10.19"
_FOLDER = ENGINES / "validators" / f"mcp-server-git-{_VERSION}"
_TOOLS = "add branch checkout commit create_branch diff diff_staged diff_unstaged log reset show status"


def _installed():
    """The folder that holds the server's command."""
    if not (_FOLDER / "bin" / "mcp-server-git").exists():
        shutil.rmtree(_FOLDER, ignore_errors=True)
        subprocess.run([find_uv_bin(), "venv", "-q", "-p", sys.executable, _FOLDER], check=True)
        wanted = ["-c", ROOT / "constraints.txt", f"mcp-server-git=={_VERSION}"]
        subprocess.run([find_uv_bin(), "pip", "install", "-q", "-p", _FOLDER, *wanted], check=True)
    return _FOLDER / "bin"


def check_trial_of_mcp_server_git(cli, served):
    names = {f"git_{name}" for name in _TOOLS.split()}
    trial = ["trial", "--tools", "mcp:mcp-server-git", "--json"]
    with mock.patch.dict(os.environ, PATH=f"{_installed()}{os.pathsep}{os.environ['PATH']}"):
        made = cli(*trial, "--dry-run", "--save", "git.jsonl")
        ran = cli(*trial, "--url", served["url"], "--limit", 2, "--max-tokens", 80)
    assert made.status == 0, made.err
    assert (set(made.json["tools"]), made.json["untried"]) == (names, {})
    cases = list(read_cases(Path("git.jsonl")))
    assert len(cases) == made.json["cases"] and all(isinstance(case.settings.expected, list) for case in cases)

    assert ran.status == 0, ran.err
    lanes = ran.json["lanes"]
    assert {name: (lane["cases"], lane["errors"]) for name, lane in lanes.items()} == dict.fromkeys(
        ["loose", "typed", "guarded", "strict"], (2, 0)
    )
    assert lanes["strict"]["valid_turns"] > 0 and set(ran.json["advice"]) <= names
    assert not [
        each for each in psutil.process_iter(["cmdline"]) if str(_FOLDER) in " ".join(each.info["cmdline"] or [])
    ]


def tasks_finished_by_an_agent(cli, served):
    """The trial's report of the agent's tools, and the tasks that it finishes under loose, strict and that policy."""
    command = _installed() / "mcp-server-git"

    async def listed():
        async with git_agent.git_server(command, Path("listing")) as session:
            return await git_agent.offered_tools(session)

    Path("git.json").write_text(json.dumps(asyncio.run(listed())))
    options = ("--concurrency", 24, "--policy-out", "git.yaml", "--json")
    trial = cli("trial", "--tools", "git.json", "--url", served["url"], *options)
    assert trial.status == 0, trial.err
    ways = {
        "loose": {"strictui_level": "off"},
        "strict": {"strictui_level": "parameter"},
        "policy": {"strictui_policy": load_policy(Path("git.yaml")).to_text()},
    }

    async def all_at_once():  # the engine answers a batch sooner
        agents = (git_agent.finished_tasks(command, Path(way).resolve(), served, ways[way]) for way in ways)
        return dict(zip(ways, await asyncio.gather(*agents), strict=True))

    return trial.json, asyncio.run(all_at_once())
