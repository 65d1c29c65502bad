import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT
from tests.release.golden import INPUTS, STORED, assert_as_released, steadied
from tests.release.script import script


@pytest.fixture(autouse=True)
def inputs(home, server):
    shutil.copytree(INPUTS, Path.cwd(), dirs_exist_ok=True)
    server.script = script


@pytest.fixture
def released_home(home):
    """A config and data folder as the release left it."""
    shutil.copytree(STORED, home, dirs_exist_ok=True)
    return home


@pytest.fixture
def pinned(tmp_path):
    """Checks a command's exit status and JSON against a golden file, with this machine's names taken out."""

    def check(name, status, out, varying=()):
        for own, neutral in ((tmp_path, "<folder>"), (sys.executable, "<python>"), (ROOT, "<checkout>")):
            out = out.replace(str(own), neutral)
        out = re.sub(r"127\.0\.0\.1:\d+", "<address>", out)
        documents = [steadied(json.loads(line), varying) for line in out.splitlines()]
        assert_as_released(name, {"status": status, "output": documents})

    return check
