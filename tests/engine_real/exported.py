"""An exported server on the real engine, run from a folder that was moved, in an environment that has no strictui."""

import json
import os
import signal
import socket
import subprocess
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from strictui.engine.profiles.models import hub_cache
from tests.helpers import STRICTUI, wait_until

MODEL = "ibm-granite/granite-4.0-350m"
KEY = "key-of-the-exported-server"
_HUB_CACHE = str(hub_cache())


@dataclass
class Exported:
    """An export that was started."""

    url: str
    folder: Path
    process: subprocess.Popen

    @property
    def pid(self):
        return self.process.pid

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def is_healthy(self):
        with suppress(OSError), urllib.request.urlopen(f"{self.url}/health", timeout=5):
            return True
        return False

    def get(self, route):
        request = urllib.request.Request(self.url + route, headers={"Authorization": f"Bearer {KEY}"})
        with urllib.request.urlopen(request, timeout=30) as reply:
            return json.load(reply)

    def edit_policy(self, text):
        draft = self.folder / "policy.yaml.new"  # as an editor saves it
        draft.write_text(text)
        draft.replace(self.folder / "policy.yaml")


@contextmanager
def started_export(python, work, *options, **variables):
    """Gives the export once it answers, or has ended."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = [f"--set=port={port}", "--set=api-key=of-the-laptop"]
    command = ["export", "granite-350m", *settings, *options, "--format", "shell", "-o", "first"]
    subprocess.run([*STRICTUI, *command], cwd=work, env=os.environ | {"STRICTUI_HOME": str(work)}, check=True)
    folder = (work / "first").rename(work / "moved here")

    env = {name: value for name, value in os.environ.items() if not name.startswith(("STRICTUI", "PYTHONPATH"))}
    env |= {"PATH": f"{Path(python).parent}:{os.defpath}", "HF_HUB_CACHE": _HUB_CACHE, "VLLM_API_KEY": KEY} | variables
    assert subprocess.run([python, "-c", "import strictui"], env=env, cwd=work, capture_output=True).returncode
    with (folder / "log").open("w") as log:
        output = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        process = subprocess.Popen([folder / "serve.sh"], env=env, cwd=work, start_new_session=True, **output)
    exported = Exported(f"http://127.0.0.1:{port}", folder, process)
    try:
        wait_until(lambda: process.poll() is not None or exported.is_healthy(), seconds=900)
        yield exported
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextmanager
def running_export(python, work, *options, **variables):
    with started_export(python, work, *options, **variables) as exported:
        assert exported.process.poll() is None, exported.log
        yield exported
