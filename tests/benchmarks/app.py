"""The app in a 160x48 pseudo-terminal, beside vllmstat on the same scripted server."""

import subprocess
import sys
import time
from itertools import cycle, islice
from statistics import median

import psutil
from uv import find_uv_bin

from strictui.probe.quantiles import quantile
from tests.benchmarks.measuring import Figure, backend, megabytes, scratch
from tests.benchmarks.terminal import Terminal
from tests.helpers import GARAGE, ROOT, STRICTUI, fake_python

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


def long_use():
    sizes = {}
    command = [*STRICTUI, "--set", "model=chatty"]  # it logs 1,000 lines a turn
    with Terminal(command, STRICTUI_ENGINE=fake_python(scratch(""))) as terminal:
        terminal.wait_for("enforced")
        terminal.type("\x1b[17~")  # the log screen holds lines of its own
        terminal.idle(1)
        terminal.type("\x1bOR")
        terminal.idle(1)
        for turn in range(1, 1001):
            terminal.type(f"\x1b[200~{GARAGE}\x1b[201~" * (turn == 1))
            terminal.idle(0.5 if turn == 1 else 0.01)
            terminal.type("\r")
            terminal.wait_for(rf"{turn}/{turn}\b")
            sizes[turn] = megabytes(terminal.process.pid)
    return Figure(
        "Memory, 1,000 turns and 1M lines / a tenth",
        sizes[1000] / sizes[100],
        f"{sizes[1000]:.0f} MB and {sizes[100]:.0f} MB",
        1.2,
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
    yield long_use()
