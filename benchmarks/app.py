"""The app in a 160x48 pseudo-terminal, beside vllmstat on the same scripted server.

More than half of either program's start is the import of Textual, which leaves little to cut. A key press's p99 can
double with the machine's own noise.
"""

import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import cycle, islice
from statistics import median

import psutil
from uv import find_uv_bin

from benchmarks.measuring import Figure, backend, megabytes
from benchmarks.terminal import Terminal
from strictui.probe.quantiles import quantile
from tests.helpers import ROOT, STRICTUI

A_FRAME = "[\u2500-\u257f]"  # vllmstat counts as usable with the first line of its first box
USABLE = ("press Enter alone for an example(?!\\.)", "these lanes")  # our prompt, and our lanes
IDLE_SPELLS, IDLE_SECONDS = 8, 15
STARTS = 25
SPELLS, PRESSES_A_SPELL = 10, 100


def peer():
    folder = ROOT / ".peers"
    if not (folder / "bin" / "vllmstat").exists():
        subprocess.run([find_uv_bin(), "venv", "-q", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", folder, "vllmstat==0.9.1"], check=True)
    return [folder / "bin" / "vllmstat"]


def start_until(command, *patterns):
    with Terminal(command) as terminal:
        frame = terminal.wait_for(*patterns) - terminal.started
        terminal.idle(1.5)  # so that what loads after it is compiled for the next start
    return frame


def at_rest(*commands):
    """Each one's share of a core in every spell, and its megabytes. They run together, so both meet the same noise."""
    with ExitStack() as stack:
        terminals = [stack.enter_context(Terminal(command)) for command in commands]
        processes = [psutil.Process(terminal.process.pid) for terminal in terminals]

        def spell():
            before = [sum(process.cpu_times()[:2]) for process in processes]
            started = time.perf_counter()
            while (seconds := time.perf_counter() - started) < IDLE_SECONDS:
                for terminal in terminals:
                    terminal.idle(0.05)
            return [(sum(each.cpu_times()[:2]) - used) / seconds for each, used in zip(processes, before, strict=True)]

        _, *spells = [spell() for _ in range(IDLE_SPELLS + 1)]  # the first has the start in it
        return spells, [megabytes(process.pid) for process in processes]


def key_latencies(terminal):
    for letter in islice(cycle("бгджзилпфцчшщыэюя"), PRESSES_A_SPELL):
        pressed = time.perf_counter()
        terminal.type(letter)
        yield terminal.wait_for(letter) - pressed
        terminal.idle(0.031)
        terminal.type("\x7f")
        terminal.wait_for("a prompt")  # the placeholder is back
        terminal.idle(0.033)


def typing(url):
    """Idle and streaming spells take turns, so that the machine's own hiccups fall on both alike."""
    idle, busy = [], []
    with Terminal([*STRICTUI, "--url", url]) as terminal:
        terminal.wait_for("enforced")
        for _ in range(SPELLS):
            terminal.idle(2)
            idle += key_latencies(terminal)
            terminal.type("?\r")
            terminal.wait_for("abc abc")
            busy += key_latencies(terminal)
            terminal.type("\x1b")
            terminal.wait_for("Cancelled")  # so the lanes were streaming throughout
            terminal.idle(1)
            terminal.type("\x7f")  # a cancelled prompt comes back
    own, other = (quantile(side, 0.99) for side in (busy, idle))
    detail = (
        f"{own * 1e3:.1f} ms and {other * 1e3:.1f} ms; medians {median(busy) * 1e3:.1f} and {median(idle) * 1e3:.1f}"
    )
    return Figure("Key press to screen, p99, streaming / idle", own / other, detail, 2)


def measure():
    with backend(60_000, 500, "probe") as url:
        ours, theirs = [*STRICTUI, "--url", url], [*peer(), "--url", url]
        starts = [(start_until(ours, *USABLE), start_until(theirs, A_FRAME)) for _ in range(STARTS + 1)][1:]
        yield Figure.of_pairs("Start to a usable screen / vllmstat's", starts, "{:.2f} s", at_most=0.85)
        spells, (own_size, other_size) = at_rest(ours, theirs)
        yield Figure.of_pairs("Idle CPU, attached / vllmstat's", spells, "{:.1%} of a core", at_most=0.35)
        yield Figure(
            "Memory, attached / vllmstat's", own_size / other_size, f"{own_size:.0f} MB and {other_size:.0f} MB", 1.35
        )
        yield typing(url)
