"""The files of an export."""

import tempfile
from pathlib import Path

from strictui.engine.export.compose import COMPOSE_FILE, compose_file
from strictui.engine.export.launchers import ENTRY_SCRIPT, SERVE_SCRIPT, entry_script, serve_script
from strictui.engine.export.plan import PLUGIN_FOLDER, POLICY_FILE, ExportPlan
from strictui.engine.export.readme import readme
from strictui.engine.export.systemd import unit_file, unit_name
from strictui.engine.launch.probe_setup import write_distribution
from strictui.engine.process import SCRIPTS

_PREPARE_SCRIPT = "strictui_prepare.py"


def launcher_name(plan: ExportPlan) -> str:
    return {"shell": SERVE_SCRIPT, "compose": COMPOSE_FILE, "systemd": unit_name(plan)}[plan.format]


def export_files(plan: ExportPlan) -> dict[str, bytes]:
    """What is in each file, by its path in the folder."""
    texts = {"README.md": readme(plan), POLICY_FILE: plan.policy_text}
    if plan.format == "compose":
        texts[COMPOSE_FILE] = compose_file(plan)
        texts[ENTRY_SCRIPT] = entry_script(plan)
    else:
        texts[SERVE_SCRIPT] = serve_script(plan)
    if plan.format == "systemd":
        texts[unit_name(plan)] = unit_file(plan)
    return {path: text.encode() for path, text in texts.items()} | plan.settings.files | _plugin_files()


def _plugin_files() -> dict[str, bytes]:
    files = {f"{PLUGIN_FOLDER}/{_PREPARE_SCRIPT}": (SCRIPTS / _PREPARE_SCRIPT).read_bytes()}
    with tempfile.TemporaryDirectory() as folder:
        write_distribution(Path(folder))
        for path in sorted(Path(folder).rglob("*")):
            if path.is_file():
                files[f"{PLUGIN_FOLDER}/{path.relative_to(folder)}"] = path.read_bytes()
    return files
