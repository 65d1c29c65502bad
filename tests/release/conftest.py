import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.helpers import ROOT
from tests.release.golden import INPUTS, STORED, assert_as_released, shape_of
from tests.release.script import script


class YamlSnapshot(SingleFileSnapshotExtension):
    """A snapshot in a file of its own, as YAML, which is shorter to review than JSON. Its keys are sorted."""

    _file_extension = "yaml"
    _write_mode = WriteMode.TEXT

    def serialize(self, data, **options):
        return yaml.safe_dump(data, default_flow_style=None, allow_unicode=True, width=120)


@pytest.fixture
def snapshot(snapshot):
    return snapshot.use_extension(YamlSnapshot)


@pytest.fixture(autouse=True)
def inputs(home, server):
    shutil.copytree(INPUTS, Path.cwd(), dirs_exist_ok=True)
    server.script = script


@pytest.fixture
def released_home(home):
    """A config and data folder as the release 8cd2929 left it."""
    shutil.copytree(STORED / "8cd2929", home, dirs_exist_ok=True)
    return home


def steadied(value, varying, key=None):
    """A copy in which each value under one of the `varying` keys is replaced by a mark."""
    if isinstance(value, dict):
        return {name: steadied(member, varying, name) for name, member in value.items()}
    if isinstance(value, list):
        return [steadied(member, varying, key) for member in value]
    return "<varies>" if key in varying and value is not None else value


@pytest.fixture
def pinned(tmp_path, snapshot):
    """Checks a command's exit status and JSON against the promised shape, and then against the snapshot.

    The snapshot has neither this machine's names nor the values of the `varying` keys.
    """

    def check(name, status, out, varying=(), keyed_by_data=()):
        for own, neutral in ((tmp_path, "<folder>"), (sys.executable, "<python>"), (ROOT, "<checkout>")):
            out = out.replace(str(own), neutral)
        out = re.sub(r"127\.0\.0\.1:\d+", "<address>", out)
        documents = [json.loads(line) for line in out.splitlines()]
        assert_as_released(name, shape_of(*documents, keyed_by_data=keyed_by_data) | {("exit", str(status))})
        assert {"status": status, "output": steadied(documents, varying)} == snapshot

    return check
