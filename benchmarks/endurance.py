"""The app's memory over a long day, on a scripted engine that it launched."""

from benchmarks.measuring import Figure, megabytes, scratch
from benchmarks.terminal import Terminal
from tests.helpers import GARAGE, STRICTUI, fake_python


def measure():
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
            terminal.type("\r" if turn == 1 else "\x1b[A\r")
            terminal.wait_for(rf"{turn}/{turn}\b")
            sizes[turn] = megabytes(terminal.process.pid)
    yield Figure(
        "Memory, 1,000 turns and 1M lines / a tenth",
        sizes[1000] / sizes[100],
        f"{sizes[1000]:.0f} MB and {sizes[100]:.0f} MB",
        1.2,
    )
