"""Puts the probe where a launched vLLM finds it, with nothing installed into the user's environment."""

import os
import shutil
from pathlib import Path

from strictui import __version__, probe
from strictui.engine.install.environments import Engine
from strictui.probe import protocol
from strictui.probe.policy import POLICY_VERSION, ToolLevel

# vLLM takes its name in VLLM_PLUGINS as consent to download adapters, so only the user may put it there.
_NEEDS_CONSENT = "lora_hf_hub_resolver"
# The parts of `util` that go with the probe, so that the guard and the app read JSON, schemas and numbers alike.
_SHARED_MODULES = ("__init__", "exact_json", "jsondata", "numbers", "patterns", "schema", "text", "validation")


def lay_out_probe(folder: Path, engine: Engine, env: dict[str, str], level: ToolLevel | None = None) -> dict[str, str]:
    """Writes the plugin into `folder`, and returns `env` with the variables that load it.

    Where `env` names no policy, the server follows one in `folder`, so that it can be given one as it runs. That
    starts with `level` as its default, or else empty.
    """
    write_distribution(folder)
    sockets = folder / "sockets"
    sockets.mkdir()
    if not env.get(protocol.POLICY_VARIABLE):
        private_policy = folder / "policy.yaml"
        private_policy.write_text(f"version: {POLICY_VERSION}\n" + (f"default: {level}\n" if level else ""))
        env = env | {protocol.POLICY_VARIABLE: str(private_policy)}

    user_env = {**os.environ, **env}
    python_path = [str(folder)]
    if user_path := user_env.get("PYTHONPATH"):
        python_path.append(user_path)
    # Routes load only when VLLM_PLUGINS names them, and setting it shuts out every plugin that it omits.
    plugins = [protocol.HOOKS_PLUGIN, protocol.ROUTES_PLUGIN]
    usual = [name for name in engine.plugins if name != _NEEDS_CONSENT]
    if other_plugins := user_env.get("VLLM_PLUGINS", ",".join(usual)):
        plugins.insert(0, other_plugins)
    # vLLM's compilers look for tools such as ninja on PATH, as in an activated environment.
    path = [str(Path(engine.python).parent), user_env.get("PATH", os.defpath)]
    return env | {
        "PYTHONPATH": os.pathsep.join(python_path),
        "VLLM_PLUGINS": ",".join(plugins),
        protocol.FOLDER_VARIABLE: str(sockets),
        "PATH": os.pathsep.join(path),
    }


def write_distribution(folder: Path) -> None:
    """Writes the probe's package and its entry points, as an installer would."""
    source = Path(probe.__file__).parent.parent
    package = folder / protocol.PACKAGE
    shutil.copytree(source / "probe", package / "probe", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__init__.py").write_text('"""The plugin that strictui gives to vLLM."""\n')
    (package / "util").mkdir()
    for name in _SHARED_MODULES:
        shutil.copy(source / "util" / f"{name}.py", package / "util")
    metadata = folder / f"{protocol.PACKAGE}-{__version__}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {protocol.PACKAGE}\nVersion: {__version__}\n")
    (metadata / "entry_points.txt").write_text(
        f"[vllm.general_plugins]\n{protocol.HOOKS_PLUGIN} = {protocol.PACKAGE}.probe.plugin:install\n"
        f"[vllm.endpoint_plugins]\n{protocol.ROUTES_PLUGIN} = {protocol.PACKAGE}.probe.routes:Routes\n"
    )
