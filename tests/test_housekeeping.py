"""What the package declares that it needs, and what becomes of an exception that nobody foresaw."""

import ast
import re
import stat
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from strictui.cli import check
from strictui.engine.profiles.catalogue import find_profile
from strictui.session.launch import Launch
from strictui.session.workstation import Workstation
from strictui.util.logs import log_unexpected
from tests.fakes.server import machine
from tests.helpers import ROOT

# The probe and the scripts run in its Python.
IN_THE_ENGINE = {"vllm", "torch", "xgrammar", "idna", "jsonschema", "referencing", "regex"}


def imported_packages():
    for path in (ROOT / "tui").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_dependencies_are_exactly_what_is_imported():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    declared = {canonicalize_name(Requirement(each).name) for each in requirements}
    others = set(imported_packages()) - sys.stdlib_module_names - IN_THE_ENGINE - {"strictui"}
    distributions = packages_distributions()
    # A package is declared under its own name, or under that of a distribution that holds it.
    names = {package: {canonicalize_name(name) for name in (package, *distributions[package])} for package in others}
    assert [package for package in others if not names[package] & declared] == []
    assert declared.difference(*names.values()) == set()


def named_log(message):
    return Path(re.search(r"traceback is in (\S+)", message)[1])


def test_a_command_keeps_an_unexpected_traceback_in_a_private_log_without_the_key(cli, monkeypatch):
    def broken_reader(source):
        raise RuntimeError("the header was Bearer sk-secret \x1b[31m")

    monkeypatch.setenv("STRICTUI_API_KEY", "sk-secret")
    monkeypatch.setattr(check, "load_tools", broken_reader)
    done = cli("check", "calls.jsonl", "--tools", "tools.json")
    assert done.status == 1 and "RuntimeError: the header was" in done.err and "Traceback" not in done.err
    log = named_log(done.err)
    assert "in broken_reader" in log.read_text() and stat.S_IMODE(log.stat().st_mode) == 0o600
    assert all("sk-secret" not in text and "\x1b" not in text for text in (done.err, log.read_text()))


def test_a_key_that_was_given_as_a_flag_stays_out_of_the_log():
    Launch(find_profile("granite-350m").with_flags({"api-key": "sk-from-a-flag"}), Workstation(machine(), None))
    message = log_unexpected(ValueError("bad value sk-from-a-flag"))
    assert "sk-from-a-flag" not in message + named_log(message).read_text()


def test_a_fault_that_repeats_has_one_log(home):
    assert len({log_unexpected(ValueError(text)) for text in ("same", "same", "other")}) == 2
    assert len(list((home / "logs").iterdir())) == 2


def test_a_log_that_cannot_be_written_is_said_to_be_missing(home):
    home.write_text("A file stands where the folder should.")
    assert "ValueError: why. Its traceback could not be written" in log_unexpected(ValueError("why"))
