"""Puts the probe where a launched vLLM finds it, with nothing installed into the user's environment."""

import os
import shutil
from pathlib import Path

from strictui import __version__, probe
from strictui.engine.environments import Engine
from strictui.probe import protocol


def lay_out_probe(folder: Path, engine: Engine, env: dict[str, str]) -> dict[str, str]:
    """Writes the plugin into `folder`, and returns `env` with the variables that load it."""
    source = Path(probe.__file__).parent
    shutil.copytree(source, folder / protocol.PACKAGE, ignore=shutil.ignore_patterns("__pycache__"))
    metadata = folder / f"{protocol.PACKAGE}-{__version__}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {protocol.PACKAGE}\nVersion: {__version__}\n")
    (metadata / "entry_points.txt").write_text(
        f"[vllm.general_plugins]\n{protocol.HOOKS_PLUGIN} = {protocol.PACKAGE}.plugin:install\n"
        f"[vllm.endpoint_plugins]\n{protocol.ROUTES_PLUGIN} = {protocol.PACKAGE}.routes:Routes\n"
    )
    (folder / "sockets").mkdir()
    user = {**os.environ, **env}
    # Routes load only when VLLM_PLUGINS names them, and setting it shuts out every plugin that it omits.
    others = user.get("VLLM_PLUGINS", ",".join(engine.plugins))
    return env | {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), user.get("PYTHONPATH")])),
        "VLLM_PLUGINS": ",".join(filter(None, [others, protocol.HOOKS_PLUGIN, protocol.ROUTES_PLUGIN])),
        protocol.FOLDER_VARIABLE: str(folder / "sockets"),
        # vLLM's compilers look for tools such as ninja on PATH, as in an activated environment.
        "PATH": os.pathsep.join([str(Path(engine.python).parent), user.get("PATH", os.defpath)]),
    }
