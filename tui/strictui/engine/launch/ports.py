"""Ports for a server that will not bind one until it has loaded for many seconds."""

import errno
import socket
import sys

from strictui.util.errors import InputError

MAX_PORT = 65535
_FIRST_UNPRIVILEGED_PORT = 1024


class PortClaim:
    """A lock that keeps other strictui launches off a port. The system drops it when this process ends."""

    def __init__(self, port: int) -> None:
        self.port = port
        # The UDP port of the same number is the lock: it needs no file, and leaves TCP to vLLM.
        self._lock = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._lock.bind(("127.0.0.1", port))
        except OSError:
            self._lock.close()
            raise

    @property
    def descriptor(self) -> int:
        """A process that inherits this holds the lock too."""
        return self._lock.fileno()

    def release(self) -> None:
        self._lock.close()


def try_claim(host: str, port: int) -> PortClaim | None:
    """Claims a port, or returns None if it is taken. Raises InputError if nothing can listen on the host."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.socket(family) as listener:
            # Not SO_REUSEPORT, with which vLLM would share a busy port without a word.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, int(sys.platform == "linux"))
            listener.bind((host, port))
            listener.listen()
        return PortClaim(port)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(f"Cannot listen on {host}: {error.strerror}. Set host to 127.0.0.1.") from error
        return None


def claim_free(host: str, first: int) -> PortClaim:
    """Claims the first free port from `first` upwards, or failing that a lower one."""
    higher = range(max(_FIRST_UNPRIVILEGED_PORT, first), MAX_PORT + 1)
    lower = range(_FIRST_UNPRIVILEGED_PORT, first)
    for port in [*higher, *lower]:
        if claim := try_claim(host, port):
            return claim
    raise InputError(f"No port is free on {host}. Stop some servers.")


def first_free(host: str, first: int) -> int:
    """The port that `claim_free` would take, left unclaimed."""
    claim = claim_free(host, first)
    claim.release()
    return claim.port
