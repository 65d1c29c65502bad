"""The app's one grammar: started on first use, and asked off the screen's thread."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from strictui.audit.grammar import Grammar

Answer = TypeVar("Answer")


class SharedGrammar:
    def __init__(self) -> None:
        self._grammar: Grammar | None = None
        self._lock = threading.Lock()

    async def ask(self, question: Callable[[Grammar], Answer]) -> Answer:
        def in_turn() -> Answer:
            from strictui.audit.grammar import best_grammar

            with self._lock:
                self._grammar = self._grammar or best_grammar()
                return question(self._grammar)

        return await asyncio.to_thread(in_turn)

    def close(self) -> None:
        if self._grammar and not self._lock.locked():  # a busy one ends when its input closes
            self._grammar.close()
