"""Reading a finished run of 20,000 cases: the shipped suite over and over, in three lanes, with X-ray and some harm."""

import json
import os
import re
import subprocess
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from benchmarks.large_run_backend import TICKET
from benchmarks.measuring import Figure, backend, scratch, usage_of
from benchmarks.terminal import Terminal
from strictui.api.cases import read_cases
from strictui.runs.store import cache
from strictui.runs.store.runs import open_store
from strictui.util.paths import SUITE
from tests.helpers import STRICTUI

SMALL, LARGE = 2000, 20_000
RUNS_KEY = "\x1b[15~"
CASES_KEY = "["
OPENINGS = 5


def bench(size, url):
    """Makes the run named `before-SIZE`, with the real runner. Returns the tool that comes first in its answer."""
    path = scratch(f"{size}.jsonl")
    cases = cycle(case for case in read_cases(SUITE) if case.messages[-1].role == "user")
    with path.open("w") as file:
        for number in range(size):
            print(next(cases).with_text_appended(f"{TICKET}{number}.").to_line(), file=file)
    options = ["--lanes", "loose,typed,strict", "--xray", "--concurrency", "32", "--name", f"before-{size}"]
    printed = subprocess.check_output([*STRICTUI, "bench", path, "--url", url, "--json", *options])
    return next(iter(json.loads(printed)["advice"]))


def copy_with_flips(size):
    """Makes the run named `after-SIZE`. In one case of 20, its loose lane has the answer that strict had before."""
    with open_store() as store:
        before = store.get_bench(f"before-{size}")
        after = store.create_bench(f"after-{size}", before.setup, size)
        ids = (after.id, before.id)
        with store.database.transaction():
            rows = store.database.rows
            rows("INSERT INTO cases SELECT ?, position, request FROM cases WHERE run = ?", ids)
            rows("INSERT INTO results SELECT ?, position, lane, finished, result FROM results WHERE run = ?", ids)
            rows("INSERT INTO run_parts SELECT ?, part FROM run_parts WHERE run = ?", ids)
            rows("UPDATE runs SET done = total WHERE id = ?", (after.id,))
        for position in range(0, size, 20):
            stored = store.case(before, position)
            flipped = replace(stored.results["strict"], label="loose")
            store.add_result(after, position, stored.case, flipped, completes_case=False, seconds=before.seconds)


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def opening(name, url, worst_tool):
    """The seconds from the key for the Runs screen to the newest run's answer, and the peak with its cases listed."""
    with Terminal([*STRICTUI, "--url", url]) as terminal:
        terminal.wait_for("enforced")
        terminal.idle(1)
        pressed = time.perf_counter()
        terminal.type(RUNS_KEY)
        terminal.wait_for(name)
        terminal.type("\r")
        seconds = terminal.wait_for(worst_tool) - pressed  # which only the answer's table names
        terminal.idle(0.5)
        terminal.type(CASES_KEY)
        terminal.wait_for(TICKET.strip())
        return seconds, peak_megabytes(terminal.process.pid)


def against_uncached(title, *arguments):
    """A command with an empty cache, and then again."""
    cache.clear()
    _, uncached, _ = usage_of([*STRICTUI, *arguments])
    cached = median(usage_of([*STRICTUI, *arguments])[1] for _ in range(3))
    return Figure(f"{title}, cached / uncached", cached / uncached, f"{cached:.1f} s and {uncached:.1f} s", 0.2)


def measure():
    with backend(module="large_run_backend") as url:
        worst_tool = bench(SMALL, url)
        _, small_peak = opening(f"before-{SMALL}", url, worst_tool)
        worst_tool = bench(LARGE, url)
        openings = [opening(f"before-{LARGE}", url, worst_tool) for _ in range(OPENINGS)]
    first, large_peak = openings[0]
    later = median(seconds for seconds, _ in openings[1:])
    detail = f"seconds, the first time; {later:.2f} s later on; load {os.getloadavg()[0]:.1f}"
    yield Figure(f"Opening a finished run of {LARGE:,} cases", first, detail, 2)
    sizes = f"{large_peak:.0f} MB and {small_peak:.0f} MB"
    yield Figure(f"The app's peak memory, {LARGE:,} / {SMALL:,} cases", large_peak / small_peak, sizes, 1.2)
    yield against_uncached("runs show", "runs", "show", f"before-{LARGE}")
    copy_with_flips(LARGE)
    yield against_uncached("runs compare", "runs", "compare", f"before-{LARGE}", f"after-{LARGE}")
