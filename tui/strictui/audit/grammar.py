"""The grammar under audit: the engine's own xgrammar, or what is known of it."""

import json
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from strictui.audit.findings import Trial
from strictui.audit.known_rules import KnownRules
from strictui.engine.environments import Engine, find_engine
from strictui.engine.process import SCRIPTS
from strictui.util.errors import EngineError
from strictui.util.jsondata import Json, dumps
from strictui.util.text import one_line

SECONDS_FOR_A_SCHEMA = 10


class Grammar(Protocol):
    basis: str

    def trial(self, schema: Json, instances: list[Any]) -> Trial: ...

    def close(self) -> None: ...


class EngineGrammar:
    """A child in the engine's Python. It ends when its input closes, or on its own alarm."""

    def __init__(self, engine: Engine, seconds: int = SECONDS_FOR_A_SCHEMA) -> None:
        self.basis = f"xgrammar {engine.xgrammar}"
        self._argv = [engine.python, str(SCRIPTS / "try_grammar.py"), str(seconds)]
        self._seconds = seconds
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> "subprocess.Popen[bytes]":
        for mode in () if self._child else ("quick", "plain"):
            self._child = subprocess.Popen(
                [*self._argv, mode], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            assert self._child.stdout
            if b"true" in self._child.stdout.readline():
                break
            self.close()
        if self._child is None:
            raise EngineError(f"xgrammar does not import in {self._argv[0]}. Install the engine again.")
        return self._child

    def trial(self, schema: Json, instances: list[Any]) -> Trial:
        child = self.start()
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):
            child.stdin.write(json.dumps({"schema": schema, "texts": list(map(dumps, instances))}).encode() + b"\n")
            child.stdin.flush()
        if line := child.stdout.readline():
            answer = json.loads(line)
            error = answer["error"] and one_line(
                re.sub(r"^.*?\.(cc|h):\d+: (Check failed: .*? is false: )?", "", answer["error"])
            )
            return Trial(answer["accepted"], error)
        timed_out = child.wait() == -signal.SIGALRM
        self.close()
        return Trial([], f"it took over {self._seconds} s" if timed_out else "xgrammar crashed on it", timed_out)

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()
            self._child = None


def best_grammar() -> Grammar:
    engine = find_engine()
    if engine and engine.xgrammar:
        grammar = EngineGrammar(engine)
        with suppress(EngineError):
            grammar.start()
            return grammar
    return KnownRules()


@contextmanager
def open_grammar() -> Iterator[Grammar]:
    grammar = best_grammar()
    try:
        yield grammar
    finally:
        grammar.close()
