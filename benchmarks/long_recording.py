"""The replay of an agent's recording, 200 turns of 100 kB, in its default lanes: the store's size, and memory.

The text is log lines of random words and ids, which zlib takes to about half, and each reply has about 50 tokens. In
one recording a history grows turn by turn. In the other, the requests share only their tools, which is the worst case.
Each reading begins with an empty cache.
"""

import os
import subprocess
import time
import zlib
from contextlib import suppress
from pathlib import Path

from benchmarks.large_run import CASES_KEY, RUNS_KEY, peak_megabytes
from benchmarks.measuring import Figure, backend, scratch
from benchmarks.terminal import Terminal
from strictui.runs.store import cache
from strictui.runs.store.runs import open_store
from tests.fakes.agent import Agent
from tests.helpers import STRICTUI, write_lines

TURNS = 200
TURN_BYTES = 100_000
MEMORY_LIMIT = 100  # megabytes


def store_megabytes():
    """With the write-ahead log, its index and the cache."""
    size = cache.size()
    for path in Path(os.environ["STRICTUI_HOME"]).glob("runs.sqlite*"):
        with suppress(FileNotFoundError):
            size += path.stat().st_size
    return size / 1e6


def peaks(*arguments):
    """A command's peak memory, and the store's greatest size while it ran, in megabytes."""
    memory = 0
    store = 0
    with subprocess.Popen([*STRICTUI, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(TypeError):  # one that has just ended has no memory to tell of
                memory = peak_megabytes(process.pid)
            store = max(store, store_megabytes())
            time.sleep(0.01)
    assert process.returncode == 0, arguments
    return memory, store


def app_peak(name, url):
    """With the run's answer worked out, its cases listed, and the last of them open."""
    with Terminal([*STRICTUI, "--url", url]) as terminal:
        terminal.wait_for("enforced")
        for keys, shown in ((RUNS_KEY, name), ("\r", "read_file"), (CASES_KEY, "Mend it"), ("\x1b[F\r", r"Case \d")):
            terminal.idle(1)
            terminal.type(keys)
            terminal.wait_for(shown)
        terminal.idle(1)
        return peak_megabytes(terminal.process.pid)


def memory_figure(title, megabytes, at_most=None):
    return Figure(f"  {title}: memory / {MEMORY_LIMIT} MB", megabytes / MEMORY_LIMIT, f"{megabytes:.0f} MB", at_most)


def replay(name, requests, url):
    path = write_lines(scratch(f"{name}.jsonl"), requests)
    recording = path.stat().st_size / 1e6
    last_line = path.read_bytes().splitlines()[-1]
    compressed = len(zlib.compress(last_line)) / len(last_line)
    memory, greatest = peaks("bench", path, "--url", url, "--name", name)
    with open_store() as store:
        run = store.get_bench(name)
        assert (run.done, run.lanes) == (TURNS, ["loose", "typed", "guarded", "strict"])
    stored = store_megabytes()
    detail = f"{stored:.1f} MB and {recording:.1f} MB; zlib takes one request to {compressed:.0%}"
    yield Figure(f"The store / the recording, {name}", stored / recording, detail, 1)
    yield Figure("  at its greatest during the run", greatest / recording, f"{greatest:.1f} MB", 1)
    yield memory_figure("bench", memory)
    for title, arguments, at_most in (
        ("runs show", ["show", name], 1),
        ("runs show --json", ["show", name, "--json"], 1),
        ("runs export as HTML", ["export", name, "--format", "html"], None),
    ):
        cache.clear()  # the worst case, in which every request is read
        yield memory_figure(title, peaks("runs", *arguments)[0], at_most)
    cache.clear()
    yield memory_figure("the app", app_peak(name, url))
    peaks("runs", "delete", name)
    left = store_megabytes()
    yield Figure("  the store after runs delete / before", left / stored, f"{left:.2f} MB")


def measure():
    with backend(module="long_recording_backend") as url:
        yield from replay("growing", Agent().growing(TURNS, TURN_BYTES), url)
        yield from replay("unrelated", Agent().unrelated(TURNS, TURN_BYTES), url)
