"""Runs a command in its own process group, and ends all of it once standard input closes.

Standard input is a pipe from strictui, or from the keeper that took its place. So it closes however that ends, SIGKILL
included.
Usage: watchdog.py FOLDER_TO_REMOVE COMMAND...
The command's process id and exit status go to standard output, and everything that it prints to standard error.
With --talk=BYTES in place of the folder, the command talks with strictui on standard input and output. It is ended
once it has written more than that, since the MCP SDK would read a line without end.
"""

import ctypes
import fcntl
import os
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

import psutil

GRACE_SECONDS = 5.0
TALK_GRACE_SECONDS = 0.5  # all must be over before the MCP SDK, after 4 s, kills the watchdog itself
KILL_SECONDS = 1.0
POLL_SECONDS = 0.2
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
# Exit statuses, as a shell gives them.
CANNOT_RUN = 127
SIGNAL_BASE = 128
TOO_MUCH = "strictui's watchdog: too much output"


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def living_descendants() -> list[psutil.Process]:
    """The processes that the command started and that still run, itself included.

    As a subreaper, this process adopts orphans, so its descendants are exactly what it started.
    """
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def signal_all(group: int, number: int) -> None:
    """Signals the command's process group, and each descendant that has left it."""
    with suppress(OSError):
        os.killpg(group, number)  # its leader is not reaped yet, so the id cannot have been reused
    for process in living_descendants():
        with suppress(psutil.Error, OSError):
            if os.getpgid(process.pid) != group:
                process.send_signal(number)


def wait_for_descendants(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while living_descendants() and time.monotonic() < deadline:
        time.sleep(0.05)


def end_all(group: int, grace_seconds: float) -> None:
    """Asks everything that the command started to end, then kills what is left."""
    signal_all(group, signal.SIGTERM)
    wait_for_descendants(grace_seconds)
    for _ in range(2):  # a process may start another just before it is killed
        signal_all(group, signal.SIGKILL)
        wait_for_descendants(KILL_SECONDS)


def reap_orphans() -> None:
    with suppress(ChildProcessError):
        while True:
            pid, _ = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return


def stdin_closed() -> bool:
    """Whether standard input closes within a short wait. What is written to it is left for the command."""
    watch = select.poll()
    watch.register(sys.stdin, select.POLLHUP)
    return bool(watch.poll(POLL_SECONDS * 1000))


def relay(output: IO[bytes], most_bytes: int) -> None:
    """Passes the command's output on until it ends, or is too much."""
    with suppress(OSError):
        while chunk := os.read(output.fileno(), 65536):
            most_bytes -= len(chunk)
            if most_bytes < 0:
                print(f"\n{TOO_MUCH}", file=sys.stderr, flush=True)
                os.kill(os.getpid(), signal.SIGTERM)
                return
            while chunk:
                chunk = chunk[os.write(1, chunk) :]


def report(what: str, number: int) -> None:
    with suppress(OSError):
        os.write(1, f"{what} {number}\n".encode())


def hold(folder: str) -> None:
    """systemd-tmpfiles removes what has lain in /tmp for some days, except in a folder that is locked."""
    with suppress(OSError):
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_SH | fcntl.LOCK_NB)


def main(first: str, command: list[str]) -> int:
    if first.startswith("--talk="):
        return watch(command, most_bytes=int(first.partition("=")[2]))
    hold(first)
    status = watch(command)
    shutil.rmtree(first, ignore_errors=True)
    report("status", status)  # a keeper is not this process's parent, and cannot wait for it
    return status


def watch(command: list[str], most_bytes: int | None = None) -> int:
    """Runs the command to its end, and returns its exit status. With `most_bytes`, it talks."""
    talks = most_bytes is not None
    asked_to_stop = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: asked_to_stop.append(True))
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    try:
        child = subprocess.Popen(
            command,
            stdin=None if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE if talks else sys.stderr,
            process_group=0,
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),  # should the watchdog itself be killed
        )
    except OSError as error:
        print(f"OSError: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN
    relaying = None
    if child.stdout:
        relaying = threading.Thread(target=relay, args=(child.stdout, most_bytes), daemon=True)
        relaying.start()
    else:
        report("pid", child.pid)
    leader = psutil.Process(child.pid)
    while not asked_to_stop and leader.status() != psutil.STATUS_ZOMBIE:
        if stdin_closed():
            break
    end_all(child.pid, TALK_GRACE_SECONDS if talks else GRACE_SECONDS)
    status = child.wait()
    if relaying:
        relaying.join(TALK_GRACE_SECONDS)  # for the last words of a command that ended by itself
    reap_orphans()
    if status < 0:  # a signal ended it
        return SIGNAL_BASE + abs(status)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
