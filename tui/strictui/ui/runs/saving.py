"""Writing a stored run to a file that the user names."""

from textual.dom import DOMNode

from strictui import stored_runs
from strictui.extract.records import STATES
from strictui.runs.store.runs import BenchRun, LoadRun, Run
from strictui.stored_runs import ExportChoice
from strictui.ui.runs.jobs import from_store
from strictui.ui.tasks import tell
from strictui.ui.widgets.dialogs import Choose, ask_where_to_save


async def save_run(node: DOMNode, run: Run, choice: ExportChoice) -> None:
    suffix = "jsonl" if choice.form == "k2vv" else choice.form
    if output := await ask_where_to_save(node.app, "Export", f"{run.name.replace('/', '-')}.{suffix}"):
        await from_store(lambda store: output.write(stored_runs.exported(store, run, choice)))
        tell(node, f"Wrote {output.path}.")


async def choose_and_save(node: DOMNode, run: Run) -> None:
    """Asks first in which form."""
    if choice := await node.app.push_screen_wait(Choose("Export as", _export_choices(run))):
        await save_run(node, run, choice)


def _export_choices(run: Run) -> list[tuple[str, ExportChoice]]:
    """The ways in which a run can be exported, each with its label."""
    forms = [form for form in stored_runs.FORMATS if form != "k2vv"]
    if isinstance(run, BenchRun):
        whole_run = [(form, ExportChoice(form)) for form in reversed(forms)]
        one_lane = [(f"k2vv, {lane} lane", ExportChoice("k2vv", lane)) for lane in run.lanes]
        return whole_run + one_lane
    if isinstance(run, LoadRun):
        return [(form, ExportChoice(form)) for form in reversed(forms)]
    confirmed = [(f"{form}, confirmed", ExportChoice(form)) for form in forms]
    every_state = [(f"{form}, all", ExportChoice(form, states=STATES)) for form in forms]
    return confirmed + every_state
