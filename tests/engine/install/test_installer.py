import tomllib

import pytest

from strictui.engine.install.environments import FINISHED_MARK, engines_dir, find_engine
from strictui.engine.install.installer import choose_build
from tests.helpers import ROOT, wheel


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))


def test_it_says_whose_build_it_would_download():
    assert choose_build(True).requirement == "vllm==0.36.0" and "official" in choose_build(True).announcement
    assert choose_build(False).hashes and "community" in choose_build(False).announcement


def test_the_extra_pins_the_build_that_is_installed():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert choose_build(True).requirement in extras["engine"]


def test_nothing_is_installed_without_consent(cli):
    done = cli("serve", "granite-350m")
    assert done.status == 2 and "--yes" in done.err and not engines_dir().exists()


def test_versions_stand_side_by_side(cli):
    for version in ("0.35.0", "0.30.0"):
        assert cli("engine", "install", "--from", wheel(version), "--yes").status == 0
    assert [(each["version"], each["in_use"]) for each in cli("engine", "list", "--json").json["engines"]] == [
        ("0.30.0", True),
        ("0.35.0", False),
    ]
    old = cli("serve", "granite-350m")
    assert old.status == 3 and "needs vLLM 0.31" in old.err
    assert cli("engine", "install", "--from", wheel("0.35.0")).status == 0  # it is there, so nothing is asked
    assert find_engine().version == "0.35.0"
    assert [cli("engine", "remove", name).status for name in ("0.35.0", "..")] == [0, 2]
    assert find_engine().version == "0.30.0"


def test_bytecode_is_compiled_where_python_may_not_write_it_and_a_bad_file_is_skipped(cli, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.delenv("PYTHONPYCACHEPREFIX", raising=False)
    monkeypatch.delenv("UV_COMPILE_BYTECODE", raising=False)
    files = {"vllm/good.py": "answer = 42\n", "vllm/bad.py": "print 'Python 2'\n"}
    assert cli("engine", "install", "--from", wheel("0.35.0", files=files), "--yes").status == 0
    compiled = engines_dir().glob("*/lib/*/site-packages/vllm/__pycache__/*.pyc")
    assert {path.name.partition(".")[0] for path in compiled} == {"__init__", "good"}


def test_an_unfinished_install_is_never_used(cli):
    broken = wheel("0.34.0", "Requires-Dist: no-such-package-here\n")
    assert cli("engine", "install", "--from", broken, "--yes").status == 3
    cli("engine", "install", "--from", wheel("0.35.0"), "--yes")
    next(engines_dir().glob(f"*/{FINISHED_MARK}")).unlink()
    assert find_engine() is None and len(cli("engine", "list", "--json").json["unfinished"]) == 2


def test_a_wrong_engine_variable_is_named_and_a_dry_run_needs_none(cli, monkeypatch):
    monkeypatch.setenv("STRICTUI_ENGINE", "/no/such/python")
    assert "STRICTUI_ENGINE is /no/such/python" in cli("serve", "granite-350m").err
    shown = cli("serve", "kimi-k2.6", "--dry-run", "--json", "--set", "api-key=sk-secret")
    assert "--trust-remote-code" in shown.json["argv"] and "sk-secret" not in shown.out + shown.err
