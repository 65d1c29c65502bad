import gc
import json
import os
import shutil
import sys
from dataclasses import dataclass

import pytest
from huggingface_hub import constants as hub_constants
from hypothesis import HealthCheck, settings

from strictui.api.http import Client
from strictui.cli.main import main
from strictui.engine.install import environments
from strictui.engine.install.environments import flags_cache_path
from strictui.engine.left import find_left
from strictui.session import session
from strictui.session.server import attach
from strictui.util import retries, secrets
from tests.fakes.hub import FakeHub
from tests.fakes.server import ScriptedServer
from tests.helpers import DATA, fake_python

_ANY_PACE = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=100, derandomize=True, **_ANY_PACE)
settings.register_profile("fuzz", max_examples=int(os.environ.get("FUZZ_EXAMPLES", 30_000)), **_ANY_PACE)
settings.load_profile("quick")

# Where the environment forbids bytecode, each of the hundreds of processes that the tests start would compile anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_collection_finish():
    """Python would otherwise spend a sixth of a screen's test in search of garbage among modules and tests."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees this machine's engines, models, GPUs or settings, nor the Hub."""
    ours = ("STRICTUI_ENGINE", "STRICTUI_API_KEY", "STRICTUI_POLICY", "STRICTUI_LOCKED")
    for name in (*ours, "NO_COLOR", "VLLM_API_KEY", "VLLM_PLUGINS", "VLLM_CPU_KVCACHE_SPACE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("STRICTUI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(hub_constants, "HF_HUB_OFFLINE", True)  # it has read the variable already
    monkeypatch.setitem(sys.modules, "pynvml", None)
    monkeypatch.setattr(environments, "_python_on_path", lambda: None)
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(secrets, "_remembered", set())
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def quick_polling(monkeypatch):
    monkeypatch.setattr(session, "BUSY_SECONDS", 0.05)
    monkeypatch.setattr(session, "IDLE_SECONDS", 0.2)


@pytest.fixture
def server():
    scripted = ScriptedServer().start()
    yield scripted
    scripted.stop()


@pytest.fixture
def hub(home, monkeypatch):
    """A Hub on loopback, for this process alone. Its client read the environment when it was imported."""
    fake = FakeHub()
    settings = {
        "ENDPOINT": fake.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": fake.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": False,
        "HF_TOKEN_PATH": str(home / "token"),
    }
    for name, value in settings.items():
        monkeypatch.setattr(hub_constants, name, value)
    monkeypatch.delenv("HF_TOKEN", raising=False)
    yield fake
    fake.stop()


@pytest.fixture
async def attached(server):
    """Attaches when called, so that a test can set the server up first."""
    client = Client(server.url)
    yield lambda: attach(client)
    await client.close()


@pytest.fixture
def fake_engine(home, tmp_path, monkeypatch):
    monkeypatch.setenv("STRICTUI_ENGINE", fake_python(tmp_path))
    monkeypatch.setenv("FAKE_LAUNCHES", str(tmp_path / "launches"))
    engine = environments.find_engine()
    flags_cache_path(engine).parent.mkdir(parents=True)
    shutil.copy(DATA / "flags.json", flags_cache_path(engine))
    yield engine
    for left in find_left().running:  # by a test that failed half way
        left.keeper.process().terminate()


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch, capfd):
    """Runs the command line in this process. Anything but a clean exit fails the test."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["strictui", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Done(ended.value.code or 0, *capfd.readouterr())

    return run
