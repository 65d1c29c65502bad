"""The program lane: the model writes a short program that calls the tools, and a sandbox collects the calls."""

import asyncio
import re

from msgspec.structs import replace

from strictui.lanes.base import Answer, Lane, Requester
from strictui.lanes.sandbox import python_names, run_program
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.result import Step
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import dumps

_INSTRUCTIONS = (
    "To do what the user asks, write a short Python program in one ```python block that calls the functions "
    "below, with keyword arguments and the user's values. They exist already: do not define or import them. "
    "If no function is needed, answer in words, with no code."
)
_FENCED_BLOCK = re.compile(r"```(?:python|py)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)


def _function_stub(identifier: str, tool: Tool) -> str:
    """A tool as a Python function with no body. Its docstring holds the schema of each parameter."""
    declared = schemas.properties(tool.schema)
    required = schemas.required(tool.schema)
    parameters = []
    doc_lines = [tool.description or tool.name]
    for parameter, key in python_names(declared).items():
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
    stubs = [_function_stub(identifier, case.tools[name]) for identifier, name in python_names(case.tools).items()]
    return case.with_system_prompt("\n\n".join([*system_prompts, _INSTRUCTIONS, *stubs])).without_tools()


def _code_and_prose(text: str, case: Case) -> tuple[str, str]:
    """The program in a reply's text, and the rest of that text.

    Without a fenced block, the program is each paragraph that opens with a call to a tool.
    """
    if _FENCED_BLOCK.search(text):
        code = _FENCED_BLOCK
    elif case.tools:
        any_tool = "|".join(python_names(case.tools))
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
    execution = await asyncio.to_thread(run_program, code, keys_by_tool, case.settings.tool_results or {})
    if execution.printed:
        steps.append(Step("printed", execution.printed))
    findings = []
    if execution.failure:
        findings.append(Finding("program_failed", "error", f"the program failed: {execution.failure}"))
    return Answer(replace(reply, calls=execution.calls, text=prose), findings=findings, steps=steps)


PROGRAM = Lane("program", "A program calls the tools, in a sandbox.", _run, masks=False, same_prompt=False)
