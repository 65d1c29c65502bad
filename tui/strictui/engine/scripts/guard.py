"""Runs a command in its own process group, and ends all of it once standard input closes.

Standard input is a pipe from strictui, so it closes however strictui ends, SIGKILL included.
Usage: guard.py FOLDER_TO_REMOVE COMMAND...
The command's process id goes to standard output, and everything that it prints to standard error.
"""

import ctypes
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

GRACE_SECONDS = 5.0
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def alive() -> list[psutil.Process]:
    """As a subreaper, this process adopts orphans, so its descendants are exactly what it started."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def end_all(group: int) -> None:
    for number, seconds in ((signal.SIGTERM, GRACE_SECONDS), (signal.SIGKILL, 1.0), (signal.SIGKILL, 1.0)):
        with suppress(OSError):
            os.killpg(group, number)  # its leader is not reaped yet, so the id cannot have been reused
        for process in alive():
            with suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) != group:
                    process.send_signal(number)
        deadline = time.monotonic() + seconds
        while alive() and time.monotonic() < deadline:
            time.sleep(0.05)


def main(folder: str, command: list[str]) -> int:
    asked_to_stop = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: asked_to_stop.append(True))
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            process_group=0,
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),  # should the guard itself be killed
        )
    except OSError as error:
        print(f"OSError: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        return 127
    with suppress(OSError):
        os.write(1, b"%d\n" % child.pid)
    leader = psutil.Process(child.pid)
    while not asked_to_stop and leader.status() != psutil.STATUS_ZOMBIE:
        if select.select([sys.stdin], [], [], 0.2)[0]:
            break
    end_all(child.pid)
    status = child.wait()
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    shutil.rmtree(folder, ignore_errors=True)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
