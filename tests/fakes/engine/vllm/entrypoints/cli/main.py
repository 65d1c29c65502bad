"""Stands in for `vllm serve`. Its model's name says how to behave."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import yaml

from strictui.probe.deployment import deployment
from strictui.probe.protocol import LOCKED_LEVELS
from tests.fakes.server import DATA, Reply, ScriptedServer, is_proof, recorded, tempted
from tests.fakes.suite_taker import encoded, taker

STUBBORN = "import os, signal, time; signal.signal(15, signal.SIG_IGN); print('worker', os.getpid()); time.sleep(120)"


def flag(name):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else None


def untagged(body):
    return Reply([("save_word", {"word": "apple"})]) if is_proof(body) else recorded(body | {"vllm_xargs": {}})


def stalling(body):
    return recorded(body) if is_proof(body) else Reply(text="Half", then="stall")


def chatty(body):
    print("its key is", os.environ.get("VLLM_API_KEY"))
    print("\n".join(f"INFO 12-25 12:00:00 [loggers.py:1] line {n} of a busy server's log" for n in range(500)))
    return recorded(body)


class DeployedServer(ScriptedServer):
    """Follows its policy's file with the probe's own code."""

    def _policy_status(self):
        if self.models == ["deaf"]:
            return None
        self.policy = None if deployment.policy().is_empty else deployment.policy()
        return deployment.policy_status()


async def serve(model):
    deployment.start()
    if model == "too-long" and flag("--max-model-len") != "18560":
        sys.exit((DATA / "logs" / "kv_cache_too_small.log").read_text())
    if model.startswith("loud"):  # as vLLM logs its arguments, and a library its environment
        Path("engine-argv").write_text(str(sys.argv))
        settings = Path(flag("--config")).read_text()
        print(settings, *(f"{name} is {value!r}" for name, value in os.environ.items()), sep="\n")
        if model == "loud-failure":
            sys.exit(f"ValueError: cannot use {yaml.safe_load(settings)}")
    if model == "no-nvcc":
        sys.exit("RuntimeError: Could not find nvcc and default cuda_home='/usr/local/cuda' doesn't exist")
    print("Resolved architecture: Fake \x1b[31m[bold]red[/]\x1b]0;title\x07", os.environ.get("VLLM_API_KEY"))
    if model == "stubborn":  # one worker stays in the process group, and one leaves it
        for own_session in (False, True):
            subprocess.Popen([sys.executable, "-c", STUBBORN], start_new_session=own_session)
    while model == "waiting" and not Path("loaded").exists():
        await asyncio.sleep(0.05)
    if model != "slow":
        script = untagged if flag("--tool-call-parser") == "granite4" else recorded
        script = {"stalling": stalling, "chatty": chatty}.get(model, script)
        if model == "granite-4.0-encoder":  # a short context costs it three kinds of case
            silent_on = ("nested", "many_tools", "parallel") if flag("--max-model-len") == "512" else ()
            script = taker(loose=encoded if flag("--tool-call-parser") == "hermes" else Reply, silent_on=silent_on)
        server = DeployedServer(script, models=[model], key=os.environ.get("VLLM_API_KEY"))
        if script is recorded:
            server.script = lambda body: tempted(body, server.policy)
        server.tool_parser = flag("--tool-call-parser") or server.tool_parser
        server.locked = list(LOCKED_LEVELS) if deployment.locked else []
        server.port, server.masks = int(flag("--port")), flag("--tool-call-parser") != "granite4"
        await server.listen()
    if launches := os.environ.get("FAKE_LAUNCHES"):
        with Path(launches).open("a") as file:
            print(os.getpid(), file=file)
    await asyncio.Event().wait()


asyncio.run(serve(sys.argv[2]))
