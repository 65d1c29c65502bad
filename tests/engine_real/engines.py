"""Real engines for tests and benchmarks. They are kept in .engines, and never in the user's data folder."""

import asyncio
import fcntl
import json
import os
from contextlib import contextmanager
from unittest import mock

from strictui.engine.install.installer import choose_build, install
from tests.helpers import ROOT, start

ENGINES = ROOT / ".engines"


@contextmanager
def installing():
    """Keeps two processes of one test run from installing the same thing at once."""
    ENGINES.mkdir(exist_ok=True)
    with open(ENGINES / "tests.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cpu_engine():
    with installing(), mock.patch.dict(os.environ, STRICTUI_HOME=str(ENGINES)):
        return asyncio.run(install(choose_build(has_gpu=False), print))


def environment(python, **more):
    return os.environ | {"STRICTUI_HOME": str(ENGINES), "STRICTUI_ENGINE": str(python)} | more


@contextmanager
def serving(python, *settings, profile="granite-350m", **variables):
    """Gives `serve`'s ready line."""
    with start("serve", profile, "--json", *settings, env=environment(python, **variables)) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.terminate()


def with_plugin(folder, source):
    """Variables that load `source` as another vLLM plugin, whose function is `install`."""
    (folder / "test_plugin-1.dist-info").mkdir(parents=True)
    (folder / "test_plugin-1.dist-info" / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: test_plugin\nVersion: 1\n"
    )
    (folder / "test_plugin-1.dist-info" / "entry_points.txt").write_text(
        "[vllm.general_plugins]\ntest = test_plugin:install\n"
    )
    (folder / "test_plugin.py").write_text(source)
    return {"PYTHONPATH": str(folder)}
