"""Runs a model's program in pydantic-monty. Its tools only record, and it has no files or network."""

import keyword
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

from strictui.model.reply import Call
from strictui.util.jsondata import Json, dumps, too_deep
from strictui.util.text import one_line

MAX_SECONDS = 2.0
MAX_MEMORY_BYTES = 64_000_000
MAX_CALLS = 50
MAX_CHARACTERS = 1_000_000  # of one call's arguments, or of all that is printed
_WORKER_TIMEOUT_SECONDS = 10 * MAX_SECONDS  # for a worker process that does not answer at all
_MAX_ERROR_CHARACTERS = 300


@dataclass(frozen=True)
class Execution:
    """What a program did: the calls that it made, what it printed, and why it failed, if it did."""

    calls: list[Call]
    printed: str
    failure: str | None


def python_names(names: Iterable[str]) -> dict[str, str]:
    """For each identifier that a program can use, the name that it stands for."""
    found: dict[str, str] = {}
    for name in names:
        identifier = re.sub(r"\W|^(?=\d)", "_", name)
        while keyword.iskeyword(identifier) or identifier in found:
            identifier += "_"
        found[identifier] = name
    return found


class _Recorder:
    """The stand-in for a program's tools. It records each call, and returns the tool's canned result."""

    def __init__(self, tool_results: Json) -> None:
        self.calls: list[Call] = []
        self.failures: list[str] = []
        self._tool_results = tool_results

    def function_for(self, name: str, keys: list[str]) -> Callable[..., Any]:
        """The function through which a program calls one tool."""
        key_by_parameter = python_names(keys)

        def record(*positional: Any, **keywords: Any) -> Any:
            if positional:
                self._refuse(f"{name} takes keyword arguments only")
            if len(self.calls) >= MAX_CALLS:
                self._refuse(f"it was stopped at the limit of {MAX_CALLS} calls")
            arguments = {key_by_parameter.get(parameter, parameter): value for parameter, value in keywords.items()}
            text = _as_json(arguments)
            if text is None or len(text) > MAX_CHARACTERS or too_deep(keywords):
                self._refuse(f"the arguments of {name} are not JSON of a usable size")
            self.calls.append(Call(name, text))
            return self._tool_results.get(name)

        return record

    def _refuse(self, reason: str) -> NoReturn:
        self.failures.append(reason)  # a program may catch the exception, and has failed all the same
        raise RuntimeError(reason)


def _as_json(arguments: Json) -> str | None:
    """The arguments as JSON text, or None if they hold something that JSON cannot."""
    try:
        return dumps(arguments)
    except (TypeError, ValueError, RecursionError):
        return None


def run_program(code: str, keys_by_tool: dict[str, list[str]], tool_results: Json) -> Execution:
    """Runs a program in which each tool is a function that returns its entry of `tool_results`."""
    import pydantic_monty as monty  # slow to import, and only the program lane needs it

    recorder = _Recorder(tool_results)
    functions = {
        identifier: recorder.function_for(name, keys_by_tool[name])
        for identifier, name in python_names(keys_by_tool).items()
    }
    printed = monty.CollectString(MAX_CHARACTERS)
    limits = monty.ResourceLimits(
        max_feed_duration_secs=MAX_SECONDS, max_memory=MAX_MEMORY_BYTES, max_total_sleep_secs=MAX_SECONDS
    )
    try:
        with (
            monty.Monty(max_processes=1, request_timeout=_WORKER_TIMEOUT_SECONDS) as pool,
            pool.checkout(limits=limits) as session,
        ):
            session.feed_run(code, external_lookup=functions, print_callback=printed)
    except (monty.MontyError, ValueError, MemoryError) as error:
        recorder.failures.append(one_line(str(error), _MAX_ERROR_CHARACTERS))
    first_failure = recorder.failures[0] if recorder.failures else None
    return Execution(recorder.calls, printed.output, first_failure)
