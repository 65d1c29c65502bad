"""What an agent gets from each level on public requests, with the real CPU engine. These are counts and shares.

Set WHEN2CALL_DATA to one of When2Call's test files, and BFCL_DATA to BFCL's `bfcl_eval/data` folder. HEADLINE_PROFILE
picks the model. This takes over an hour, so HEADLINE_HOME may name a data folder that keeps the runs. Those that it
already has are finished and read, and not run again.
"""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.headline_tables import declines, table
from benchmarks.public_sets import GROUPS, Sample, sampled_requests
from strictui.util.errors import InputError
from strictui.util.files import write_text
from tests.engine_real.engines import cpu_engine
from tests.helpers import STRICTUI

LANES = ("loose", "strict", "guarded")
RUN_OPTIONS = ("--max-tokens", "400", "--thinking", "off", "--concurrency", "16")


@dataclass(frozen=True)
class Model:
    sample: Sample
    own_parser: str | None = None  # where its profile has another
    settings: tuple[str, ...] = ()


MODELS = {
    "granite-350m": Model(Sample(when2call=50, bfcl=20, longest=12_000), own_parser="granite4"),
    # Without AVX-512, a product of matrices takes seven times as long in bfloat16.
    "smollm3-3b": Model(Sample(when2call=10, bfcl=4, longest=2_000), settings=("--set", "dtype=float32")),
}


def report_of(home, name, *arguments):
    """The JSON report of a run, which is started, finished or only read, by what the data folder has of it."""
    environment = os.environ | {"STRICTUI_HOME": str(home), "STRICTUI_ENGINE": str(cpu_engine().python)}

    def strictui(*words):
        done = subprocess.run([*STRICTUI, *words, "--json"], env=environment, stdout=subprocess.PIPE)
        if done.returncode:  # it has said why
            raise SystemExit(done.returncode)
        return json.loads(done.stdout)

    states = {run["name"]: run["state"] for run in strictui("runs", "list")["runs"]}
    if states.get(name) == "done":
        return strictui("runs", "show", name)
    return strictui("bench", *arguments, *RUN_OPTIONS, "--resume" if name in states else "--name", name)


def written_suite(path, requests):
    text = "".join(request.case.to_line() + "\n" for request in requests)
    if path.exists() and path.read_text(encoding="utf-8") != text:
        raise SystemExit(f"The runs in {path.parent} are of other requests. Give HEADLINE_HOME a new folder.")
    write_text(path, text)
    return str(path)


def tables(requests, outcomes):
    numbered = list(enumerate(requests, start=1))
    for group in GROUPS:
        yield from table(group, outcomes, {number for number, request in numbered if request.group == group})
    everything = {number for number, _ in numbered}
    possible = {number for number, request in numbered if request.case.settings.expected}
    yield from table("A call is due", outcomes, possible)
    yield from table("No call is due", outcomes, everything - possible)
    yield from table("All", outcomes, everything)
    yield "\n" + declines(outcomes, possible)


def measure():
    profile = os.environ.get("HEADLINE_PROFILE", "granite-350m")
    if profile not in MODELS:
        raise SystemExit(f"HEADLINE_PROFILE must be {' or '.join(MODELS)}.")
    if not (os.environ.get("WHEN2CALL_DATA") and os.environ.get("BFCL_DATA")):
        raise SystemExit("Set WHEN2CALL_DATA and BFCL_DATA, as docs/figures.md shows.")
    model = MODELS[profile]
    try:
        requests = sampled_requests(Path(os.environ["WHEN2CALL_DATA"]), Path(os.environ["BFCL_DATA"]), model.sample)
    except InputError as error:
        raise SystemExit(str(error)) from error

    home = Path(os.environ.get("HEADLINE_HOME", os.environ["STRICTUI_HOME"]))
    launch = (written_suite(home / f"{profile}.jsonl", requests), "--profile", profile, *model.settings)
    report = report_of(home, profile, *launch, "--lanes", ",".join(LANES))
    outcomes = report["outcomes"]
    if model.own_parser:
        parser = ("--set", f"tool-call-parser={model.own_parser}")
        own = report_of(home, f"{profile}-{model.own_parser}", *launch, *parser, "--lanes", "loose")
        outcomes[f"loose, with {model.own_parser}"] = own["outcomes"]["loose"]

    yield from tables(requests, outcomes)
    yield f"Loose's invalid replies, by their faults: {report['lanes']['loose']['failures']}"
