"""The model writes a short program that calls the tools, and a sandbox collects the calls."""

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
_BLOCK = re.compile(r"```(?:python|py)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)


def _signature(spelled: str, tool: Tool) -> str:
    declared = schemas.properties(tool.schema)
    keys = python_names(declared)
    parameters = [name if key in schemas.required(tool.schema) else f"{name}=..." for name, key in keys.items()]
    about = [tool.description or tool.name, *(f"{name}: {dumps(declared[key])}" for name, key in keys.items())]
    about += [f"{part}: {dumps(tool.schema[part])}" for part in ("$defs", "definitions") if part in tool.schema]
    docstring = "\n    ".join(about)
    return f'def {spelled}({", ".join(["*", *parameters] if parameters else [])}):\n    """{docstring}"""'


def _prompted(case: Case) -> Case:
    """The case with its tools offered as Python functions, in the system prompt."""
    signatures = [_signature(spelled, case.tools[name]) for spelled, name in python_names(case.tools).items()]
    own = [message.text for message in case.messages if message.role == "system"]
    return case.with_system_prompt("\n\n".join([*own, _INSTRUCTIONS, *signatures])).without_tools()


def _code_and_prose(text: str, case: Case) -> tuple[str, str]:
    """Without a fenced block, the program is each paragraph that opens with a call to a tool."""
    if _BLOCK.search(text):
        return "\n".join(_BLOCK.findall(text)), _BLOCK.sub("", text)
    names = "|".join(python_names(case.tools)) or "(?!)"
    bare = re.compile(rf"^(?:\w+ = )?(?:{names})\(.*(?:\n.+)*", re.MULTILINE)
    return "\n".join(bare.findall(text)), bare.sub("", text)


async def _run(requester: Requester, case: Case) -> Answer:
    reply = await requester.send(_prompted(case), "off")
    code, prose = _code_and_prose(reply.text, case)
    if reply.error or reply.runaway or not code.strip():
        return Answer(reply)
    steps = [Step("program", code)]
    if reply.finish_reason == "length":  # part of a program is not run
        return Answer(replace(reply, text=""), steps=steps)
    keys = {name: list(schemas.properties(tool.schema)) for name, tool in case.tools.items()}
    calls, printed, failure = await asyncio.to_thread(run_program, code, keys, case.settings.tool_results or {})
    if printed:
        steps.append(Step("printed", printed))
    findings = [Finding("program_failed", "error", f"the program failed: {failure}")] if failure else []
    return Answer(replace(reply, calls=calls, text=prose), findings=findings, steps=steps)


PROGRAM = Lane("program", "A program calls the tools, in a sandbox.", _run, masks=False, same_prompt=False)
