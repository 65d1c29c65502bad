"""The one grammar that all of a session's audits ask."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from strictui.audit.grammar import Grammar

Answer = TypeVar("Answer")


class SharedGrammar:
    """Starting a grammar takes a second or more, so one is kept, and answers one question at a time."""

    def __init__(self) -> None:
        self._grammar: Grammar | None = None
        self._lock = threading.Lock()

    async def ask(self, question: Callable[[Grammar], Answer]) -> Answer:
        def in_turn() -> Answer:
            from strictui.audit.grammar import best_grammar  # the first frame does not wait for the engine's modules

            with self._lock:
                self._grammar = self._grammar or best_grammar()
                return question(self._grammar)

        return await asyncio.to_thread(in_turn)

    def close(self) -> None:
        if self._grammar and not self._lock.locked():  # a busy one ends when its input closes
            self._grammar.close()
