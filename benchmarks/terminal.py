"""A program in a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time


class Terminal:
    def __init__(self, command, columns=160, rows=48, **variables):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"} | variables
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile its libraries again
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=slave, stdout=slave, stderr=slave, env=env, start_new_session=True
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def type(self, text):
        os.write(self._master, text.encode())

    def _read(self, seconds):
        return os.read(self._master, 1 << 16) if select.select([self._master], [], [], max(0, seconds))[0] else b""

    def idle(self, seconds):
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            self._read(deadline - time.perf_counter())

    def wait_for(self, *patterns, seconds=120):
        """Returns the moment by which new output had matched every pattern."""
        seen, deadline = b"", time.perf_counter() + seconds
        while patterns:
            assert time.perf_counter() < deadline, f"{patterns} never appeared"
            seen = seen[-200:] + self._read(1)
            patterns = [pattern for pattern in patterns if not re.search(pattern, seen.decode(errors="ignore"))]
        return time.perf_counter()
