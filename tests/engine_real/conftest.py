import json
import os
from pathlib import Path

import pytest

from strictui.engine.profiles.models import hub_cache
from tests.engine_real import rig
from tests.engine_real.engines import cpu_engine, installing
from tests.engine_real.hooked import hooked_engine
from tests.helpers import example

_HUB_CACHE = str(hub_cache())


@pytest.fixture(autouse=True)
def real_models(home, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", _HUB_CACHE)
    monkeypatch.delenv("HF_HUB_OFFLINE")  # the engine downloads its model


@pytest.fixture(scope="session")
def cpu_python():
    return cpu_engine().python


@pytest.fixture(scope="session")
def rig_python(cpu_python):
    with installing():
        return os.fspath(rig.build_rig(cpu_python, rig.VERSION))


@pytest.fixture(scope="module", params=["cpu_python", "rig_python"])
def hooked(request):
    with hooked_engine(request.getfixturevalue(request.param)) as started:
        yield started


@pytest.fixture
def ask(cli):
    def run(served, prompt, *options):
        Path("request.json").write_text(json.dumps(example(prompt).request))
        done = cli("ask", "--request", "request.json", "--url", served["url"], "--json", "--max-tokens", 120, *options)
        assert done.status == 0, done.err
        return done.json["lanes"]

    return run
