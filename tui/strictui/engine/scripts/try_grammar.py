"""Tests texts against schemas on this Python's xgrammar: a JSON line in, a JSON line out.

Usage: try_grammar.py SECONDS [quick]. An alarm ends the process when one schema takes longer, even inside C++.
"""

import json
import os
import signal
import sys
from typing import Any

START_SECONDS = 120


def mock_torch() -> None:
    """Puts mocks in the place of torch and transformers, which saves eight seconds of xgrammar's import.

    It is unsupported, so the caller tries again without it if the import fails.
    """
    from unittest.mock import MagicMock

    sys.modules["torch"] = None  # type: ignore[assignment]
    __import__("tvm_ffi")
    for name in ("torch", "transformers"):
        sys.modules[name] = MagicMock()
    sys.modules["torch"].Tensor = type("Tensor", (), {})  # type: ignore[attr-defined]


def main(seconds: int) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # libraries print too
    signal.alarm(START_SECONDS)
    if "quick" in sys.argv:
        mock_torch()
    import xgrammar  # only here, since the mocks must be in place first

    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]), max_threads=1, cache_enabled=False)

    def accepts(grammar: Any, text: str) -> bool:
        matcher = xgrammar.GrammarMatcher(grammar, terminate_without_stop_token=True)
        return bool(matcher.accept_string(text) and matcher.is_terminated())

    def compile_schema(schema: Any) -> Any:
        # As vLLM does for a tool: the schema goes inside a structural tag.
        tag = {"type": "structural_tag", "format": {"type": "json_schema", "json_schema": schema}}
        return compiler.compile_structural_tag(json.dumps(tag))

    def try_texts(question: dict[str, Any]) -> dict[str, Any]:
        try:
            grammar = compile_schema(question["schema"])
            return {"error": None, "accepted": [accepts(grammar, text) for text in question["texts"]]}
        except Exception as error:
            return {"error": str(error), "accepted": []}

    ready = accepts(compile_schema({"type": "integer"}), "1")
    print(json.dumps({"ready": ready}), file=answers, flush=True)
    signal.alarm(0)
    for line in sys.stdin:
        question = json.loads(line)
        signal.alarm(seconds)
        answer = try_texts(question)
        signal.alarm(0)
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
