import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, stdev

import psutil

from tests.helpers import ROOT


@dataclass
class Figure:
    name: str
    value: float
    detail: str
    at_most: float | None = None
    at_least: float | None = None
    noise: float = 0

    @classmethod
    def of_pairs(cls, name, pairs, unit, **target):
        """The mean of each pair's ratio, with two standard errors as its noise."""
        ratios = [own / other for own, other in pairs]
        own, other = (unit.format(median(side)) for side in zip(*pairs, strict=True))
        noise = 2 * stdev(ratios) / len(ratios) ** 0.5
        return cls(
            name, mean(ratios), f"± {noise:.3f} over {len(pairs)} pairs; {own} and {other}", noise=noise, **target
        )

    def __str__(self):
        miss = max(self.value - (self.at_most or self.value), (self.at_least or self.value) - self.value)
        verdict = "met" if miss <= 0 else "missed, within noise" if miss <= self.noise else "MISSED"
        limits = [
            f"{word} {limit}" for word, limit in (("at least", self.at_least), ("at most", self.at_most)) if limit
        ]
        target = f"{verdict}: {', '.join(limits)}" if limits else "no target"
        return f"{self.name:<44} {self.value:7.3f}  ({target})  {self.detail}"


def scratch(name):
    return Path(os.environ["STRICTUI_HOME"]) / name


def megabytes(pid):
    return psutil.Process(pid).memory_info().rss / 1e6


@contextmanager
def backend(*arguments, module="backend"):
    """A scripted server in a process of its own. Gives its URL."""
    command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def usage_of(command):
    """A command's CPU seconds, wall seconds and peak megabytes."""
    started, peak = time.monotonic(), 0
    process = subprocess.Popen(list(map(str, command)), cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # The kernel's own peak would include this process, from before the exec.
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        time.sleep(0.05)
        peak = max(peak, megabytes(process.pid))
    assert ended[1] == 0, command
    return ended[2].ru_utime + ended[2].ru_stime, time.monotonic() - started, peak
