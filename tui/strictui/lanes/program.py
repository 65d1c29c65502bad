"""The program lane: the model writes a short program that calls the tools, and a sandbox collects the calls.

The sandbox is pydantic-monty. Its tools only record, and it has no files or network.
"""

import asyncio
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from keyword import iskeyword
from typing import Any, NoReturn

from msgspec.structs import replace

from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.reply import Call
from strictui.model.result import Step
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, dumps, too_deep
from strictui.util.text import one_line

_INSTRUCTIONS = (
    "To do what the user asks, write a short Python program in one ```python block that calls the functions "
    "below, with keyword arguments and the user's values. They exist already: do not define or import them. "
    "If no function is needed, answer in words, with no code."
)
_FENCED_BLOCK = re.compile(r"```(?:python|py)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)

MAX_SECONDS = 2.0
MAX_MEMORY_BYTES = 64_000_000
MAX_CALLS = 50
MAX_CHARACTERS = 1_000_000  # of one call's arguments, or of all that is printed
_WORKER_TIMEOUT_SECONDS = 10 * MAX_SECONDS  # for a worker process that does not answer at all
_MAX_ERROR_CHARACTERS = 300


def _function_stub(identifier: str, tool: Tool) -> str:
    """A tool as a Python function with no body. Its docstring holds the schema of each parameter."""
    declared = schemas.properties(tool.schema)
    required = schemas.required(tool.schema)
    parameters = []
    doc_lines = [tool.description or tool.name]
    for parameter, key in _python_names(declared).items():
        parameters.append(parameter if key in required else f"{parameter}=...")
        doc_lines.append(f"{parameter}: {dumps(declared[key])}")
    for keyword in ("$defs", "definitions"):
        if keyword in tool.schema:
            doc_lines.append(f"{keyword}: {dumps(tool.schema[keyword])}")

    signature = ", ".join(["*", *parameters]) if parameters else ""
    docstring = "\n    ".join(doc_lines)
    return f'def {identifier}({signature}):\n    """{docstring}"""'


def _with_tools_as_functions(case: Case) -> Case:
    """The case with its tools offered as Python functions, in the system prompt."""
    system_prompts = [message.text for message in case.messages if message.role == "system"]
    stubs = [_function_stub(identifier, case.tools[name]) for identifier, name in _python_names(case.tools).items()]
    return case.with_system_prompt("\n\n".join([*system_prompts, _INSTRUCTIONS, *stubs])).without_tools()


def _code_and_prose(text: str, case: Case) -> tuple[str, str]:
    """The program in a reply's text, and the rest of that text.

    Without a fenced block, the program is each paragraph that opens with a call to a tool.
    """
    if _FENCED_BLOCK.search(text):
        code = _FENCED_BLOCK
    elif case.tools:
        any_tool = "|".join(_python_names(case.tools))
        code = re.compile(rf"^(?:\w+ = )?(?:{any_tool})\(.*(?:\n.+)*", re.MULTILINE)
    else:
        return "", text
    return "\n".join(code.findall(text)), code.sub("", text)


async def _run(requester: Requester, case: Case) -> Answer:
    reply = await requester.send(_with_tools_as_functions(case), "off")
    code, prose = _code_and_prose(reply.text, case)
    if reply.error or reply.runaway or not code.strip():
        return Answer(reply)
    steps = [Step("program", code)]
    if reply.finish_reason == "length":  # part of a program is not run
        return Answer(replace(reply, text=""), steps=steps)

    keys_by_tool = {name: list(schemas.properties(tool.schema)) for name, tool in case.tools.items()}
    execution = await asyncio.to_thread(_run_program, code, keys_by_tool, case.settings.tool_results or {})
    if execution.printed:
        steps.append(Step("printed", execution.printed))
    findings = []
    if execution.failure:
        findings.append(Finding("program_failed", "error", f"the program failed: {execution.failure}"))
    return Answer(replace(reply, calls=execution.calls, text=prose), findings=findings, steps=steps)


PROGRAM = Lane("program", "A program calls the tools, in a sandbox.", _run, masks=False, same_prompt=False)


@dataclass(frozen=True)
class Execution:
    """What a program did: the calls that it made, what it printed, and why it failed, if it did."""

    calls: list[Call]
    printed: str
    failure: str | None


def _python_names(names: Iterable[str]) -> dict[str, str]:
    """For each identifier that a program can use, the name that it stands for."""
    found: dict[str, str] = {}
    for name in names:
        identifier = re.sub(r"\W|^(?=\d)", "_", name)
        while iskeyword(identifier) or identifier in found:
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
        key_by_parameter = _python_names(keys)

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


def _run_program(code: str, keys_by_tool: dict[str, list[str]], tool_results: Json) -> Execution:
    """Runs a program in which each tool is a function that returns its entry of `tool_results`."""
    import pydantic_monty as monty  # slow to import, and only the program lane needs it

    recorder = _Recorder(tool_results)
    functions = {
        identifier: recorder.function_for(name, keys_by_tool[name])
        for identifier, name in _python_names(keys_by_tool).items()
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
