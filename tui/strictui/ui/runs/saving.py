"""Writing a stored run to a file that the user names."""

from textual.dom import DOMNode

from strictui import stored_runs
from strictui.runs.store.runs import Run
from strictui.ui.runs.jobs import from_store
from strictui.ui.tasks import tell
from strictui.ui.widgets.dialogs import ask_where_to_save


async def save_run(node: DOMNode, run: Run, choice: stored_runs.ExportChoice) -> None:
    suffix = "jsonl" if choice.form == "k2vv" else choice.form
    if output := await ask_where_to_save(node.app, "Export", f"{run.name.replace('/', '-')}.{suffix}"):
        await from_store(lambda store: output.write(stored_runs.exported(store, run, choice)))
        tell(node, f"Wrote {output.path}.")
