"""A server that has a policy or a lock starts only if every hook that those need fits."""

import sys
from types import SimpleNamespace as Stub

import pytest

from strictui.engine.diagnosis import diagnose_exit
from strictui.probe import fitting, patching
from strictui.probe.deployment import deployment
from strictui.probe.fitting import CannotStart
from strictui.probe.policy import Policy

NEEDED = {"guard", "level", "policy", "parser"}


@pytest.fixture(autouse=True)
def hooks(monkeypatch):
    monkeypatch.setattr(patching, "faults", {})
    monkeypatch.setattr(patching, "fitted", set(NEEDED))
    monkeypatch.setattr(fitting, "misfit", None)
    monkeypatch.setattr(deployment, "policy", Policy)


@pytest.fixture(params=["policy", "lock"])
def held(request, monkeypatch, hooks):
    if request.param == "lock":
        monkeypatch.setattr(deployment, "locked", True)
    else:
        monkeypatch.setattr(deployment, "policy", lambda: Policy("guarded"))


@pytest.mark.parametrize("hook", sorted(NEEDED))
def test_it_names_a_hook_that_does_not_fit_or_was_never_reached(held, hook):
    patching.fitted.remove(hook)
    with pytest.raises(CannotStart, match=f"never reached the {hook} hook"):
        fitting.require_hooks(parses_calls=True)
    patching.wrap(hook, Stub(), "renamed", lambda original: original)
    with pytest.raises(CannotStart, match=f"the {hook} hook does not fit this vLLM .*renamed") as refused:
        fitting.require_hooks(parses_calls=True)
    diagnosis = diagnose_exit([f"strictui_probe.probe.fitting.CannotStart: {refused.value}"], 1)
    assert diagnosis.cause == "hook_misfit" and f"the {hook} hook" in diagnosis.fix


def test_a_hook_that_only_measures_stops_nothing_and_nor_does_the_lack_of_a_tool_parser(held):
    patching.report("apply", AttributeError("apply_grammar_bitmask"))
    fitting.require_hooks(parses_calls=True)
    patching.fitted.remove("parser")
    fitting.require_hooks(parses_calls=False)
    assert fitting.misfit is None


def test_a_server_with_neither_starts_and_remembers_the_misfit():
    patching.fitted.remove("level")
    fitting.require_routes()
    fitting.require_hooks(parses_calls=True)
    assert "level hook" in fitting.misfit


def test_it_does_not_start_if_the_guard_would_not_be_loaded(held, monkeypatch):
    monkeypatch.setenv("VLLM_PLUGINS", "strictui_hooks")
    with pytest.raises(CannotStart, match="VLLM_PLUGINS does not name strictui_routes"):
        fitting.require_routes()
    monkeypatch.setenv("VLLM_PLUGINS", "strictui_hooks,strictui_routes")
    monkeypatch.setitem(sys.modules, "vllm.plugins", Stub(load_endpoint_plugins=None))
    fitting.require_routes()
    monkeypatch.setitem(sys.modules, "vllm.plugins", Stub())
    with pytest.raises(CannotStart, match="load_endpoint_plugins"):
        fitting.require_routes()
