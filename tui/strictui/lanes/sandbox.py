"""Runs a model's program in pydantic-monty. Its tools only record, and it has no files or network."""

import keyword
import re
from collections.abc import Callable, Iterable
from typing import Any

from strictui.model.reply import Call
from strictui.util.jsondata import Json, dumps, too_deep
from strictui.util.text import one_line

SECONDS = 2.0
MEMORY_BYTES = 64_000_000
MOST_CALLS = 50
MOST_CHARACTERS = 1_000_000  # of one call's arguments, or of all that is printed


def python_names(names: Iterable[str]) -> dict[str, str]:
    """For each identifier that a program can use, the name that it stands for."""
    found: dict[str, str] = {}
    for name in names:
        spelled = re.sub(r"\W|^(?=\d)", "_", name)
        while keyword.iskeyword(spelled) or spelled in found:
            spelled += "_"
        found[spelled] = name
    return found


def run_program(code: str, tools: dict[str, list[str]], canned: Json) -> tuple[list[Call], str, str | None]:
    """`tools` gives each tool's keys. Returns the calls, what was printed, and why it failed, if it did."""
    import pydantic_monty as monty

    calls: list[Call] = []
    refusals: list[str] = []  # a program may catch the exception, and has failed all the same

    def refuse(reason: str) -> None:
        refusals.append(reason)
        raise RuntimeError(reason)

    def recorder(name: str) -> Callable[..., Any]:
        keys = python_names(tools[name])

        def record(*positional: Any, **arguments: Any) -> Any:
            if positional:
                refuse(f"{name} takes keyword arguments only")
            if len(calls) >= MOST_CALLS:
                refuse(f"it was stopped at the limit of {MOST_CALLS} calls")
            try:
                text = dumps({keys.get(key, key): value for key, value in arguments.items()})
            except (TypeError, ValueError, RecursionError):
                text = ""
            if not text or len(text) > MOST_CHARACTERS or too_deep(arguments):
                refuse(f"the arguments of {name} are not JSON of a usable size")
            calls.append(Call(name, text))
            return canned.get(name)

        return record

    printed = monty.CollectString(MOST_CHARACTERS)
    limits = monty.ResourceLimits(max_feed_duration_secs=SECONDS, max_memory=MEMORY_BYTES, max_total_sleep_secs=SECONDS)
    functions = {spelled: recorder(name) for spelled, name in python_names(tools).items()}
    try:
        with (
            monty.Monty(max_processes=1, request_timeout=10 * SECONDS) as pool,
            pool.checkout(limits=limits) as session,
        ):
            session.feed_run(code, external_lookup=functions, print_callback=printed)
    except (monty.MontyError, ValueError, MemoryError) as error:
        refusals.append(one_line(str(error), 300))
    return calls, printed.output, next(iter(refusals), None)
