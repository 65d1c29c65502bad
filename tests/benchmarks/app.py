"""The app in a 160x48 pseudo-terminal, beside vllmstat on the same scripted server."""

import subprocess
import sys
import time
from itertools import cycle, islice
from statistics import median

import psutil
from uv import find_uv_bin

from strictui.probe.quantiles import quantile
from tests.benchmarks.measuring import Figure, backend, megabytes
from tests.benchmarks.terminal import Terminal
from tests.helpers import ROOT, STRICTUI

A_FRAME = "[\u2500-\u257f]"  # both draw boxes
IDLE_SECONDS = 30
PRESSES = 500


def peer():
    folder = ROOT / ".peers"
    if not (folder / "bin" / "vllmstat").exists():
        subprocess.run([find_uv_bin(), "venv", "-q", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", folder, "vllmstat==0.9.1"], check=True)
    return [folder / "bin" / "vllmstat"]


def first_frame(command):
    with Terminal(command) as terminal:
        frame = terminal.wait_for(A_FRAME) - terminal.started
        terminal.idle(1.5)  # so that what loads after it is compiled for the next start
    return frame


def at_rest(command):
    with Terminal(command) as terminal:
        terminal.idle(15)
        process = psutil.Process(terminal.process.pid)
        before = sum(process.cpu_times()[:2])
        terminal.idle(IDLE_SECONDS)
        return (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS, megabytes(process.pid)


def key_latencies(terminal):
    for letter in islice(cycle("бгджзилпфцчшщыэюя"), PRESSES):
        pressed = time.perf_counter()
        terminal.type(letter)
        yield terminal.wait_for(letter) - pressed
        terminal.idle(0.031)
        terminal.type("\x7f")
        terminal.wait_for("a prompt")  # the placeholder is back
        terminal.idle(0.033)


def typing(url):
    with Terminal([*STRICTUI, "--url", url]) as terminal:
        terminal.wait_for("enforced")
        terminal.idle(2)
        idle = quantile(key_latencies(terminal), 0.99)
        terminal.type("go\r")
        terminal.wait_for("abc abc")
        busy = quantile(key_latencies(terminal), 0.99)
        terminal.type("\x1b")
        terminal.wait_for("Cancelled")  # so the lanes were streaming throughout
    return Figure(
        "Key press to screen, p99, streaming / idle", busy / idle, f"{busy * 1e3:.0f} ms and {idle * 1e3:.0f} ms", 2
    )


def measure():
    with backend(60_000, 500, "probe") as url:
        ours, theirs = [*STRICTUI, "--url", url], [*peer(), "--url", url]
        own, other = map(median, zip(*[(first_frame(ours), first_frame(theirs)) for _ in range(8)][1:], strict=True))
        yield Figure("First frame / vllmstat's", own / other, f"{own:.2f} s and {other:.2f} s", 0.75)
        (own, own_size), (other, other_size) = at_rest(ours), at_rest(theirs)
        yield Figure("Idle CPU, attached / vllmstat's", own / other, f"{own:.1%} and {other:.1%} of a core", 0.4)
        yield Figure(
            "Memory, attached / vllmstat's", own_size / other_size, f"{own_size:.0f} MB and {other_size:.0f} MB", 1.35
        )
        yield typing(url)
