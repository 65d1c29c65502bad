"""Keeps a server that has a policy or a lock from starting unless every hook that those need fits its vLLM."""

import importlib
import os

from . import patching
from .deployment import deployment
from .protocol import ROUTES_PLUGIN

misfit: str | None = None  # what was found at the start of a server that had no policy then. It follows "because"


class CannotStart(RuntimeError):
    """The server would serve with less than its policy or its lock says."""


def require_routes() -> None:
    """The check of the hooks runs in the routes' plugin, and vLLM would only log it if that did not load."""
    if not _needs_hooks():
        return
    if ROUTES_PLUGIN not in os.environ.get("VLLM_PLUGINS", "").split(","):
        _refuse(f"VLLM_PLUGINS does not name {ROUTES_PLUGIN}")
    try:
        _ = importlib.import_module("vllm.plugins").load_endpoint_plugins
        importlib.import_module(f"{__package__}.routes")
    except Exception as error:
        patching.report("guard", error)
        _refuse(patching.faults["guard"])


def require_hooks(*, parses_calls: bool) -> None:
    """Runs once vLLM has made its parsers, and before it serves. Raises CannotStart."""
    global misfit
    hooks = ("guard", "level", "policy", "parser") if parses_calls else ("guard",)
    reasons = [patching.faults[hook] for hook in hooks if hook in patching.faults]
    reasons = reasons or [f"this vLLM never reached the {hook} hook" for hook in hooks if hook not in patching.fitted]
    misfit = ", and ".join(reasons) or None
    if misfit and _needs_hooks():
        _refuse(misfit)


def _needs_hooks() -> bool:
    return deployment.locked or not deployment.policy().is_empty


def _refuse(reason: str) -> None:
    raise CannotStart(
        f"strictui does not start a server whose policy or lock cannot be applied: {reason}. "
        "Use the vLLM that this strictui was made for, or upgrade strictui."
    )
