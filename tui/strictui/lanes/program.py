"""The model writes a short program that calls the tools, and a sandbox collects the calls."""

import asyncio
import re
from dataclasses import replace

from strictui.checks.shape import judge, settle
from strictui.lanes.base import Lane, Requester
from strictui.lanes.sandbox import python_names, run_program
from strictui.model.case import Case, text_of
from strictui.model.findings import Finding
from strictui.model.result import LaneResult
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
    signatures = [_signature(spelled, case.tools[name]) for spelled, name in python_names(case.tools).items()]
    own = [text_of(message) for message in case.messages if message["role"] == "system"]
    system = {"role": "system", "content": "\n\n".join([*own, _INSTRUCTIONS, *signatures])}
    messages = [system, *(message for message in case.messages if message["role"] != "system")]
    return case.setting(messages=messages, tools=None, tool_choice=None, parallel_tool_calls=None)


def _code_and_prose(text: str, case: Case) -> tuple[str, str]:
    """Without a fenced block, the program is each paragraph that opens with a call to a tool."""
    if _BLOCK.search(text):
        return "\n".join(_BLOCK.findall(text)), _BLOCK.sub("", text)
    names = "|".join(python_names(case.tools)) or "(?!)"
    bare = re.compile(rf"^(?:\w+ = )?(?:{names})\(.*(?:\n.+)*", re.MULTILINE)
    return "\n".join(bare.findall(text)), bare.sub("", text)


async def _run(requester: Requester, case: Case) -> LaneResult:
    turn = await requester.ask(_prompted(case), "off")
    code, prose = _code_and_prose(turn.text, case)
    if turn.error or turn.runaway or not code.strip():
        return judge(case, turn)
    calls, printed, failure = list(turn.calls), "", None
    if turn.finish_reason != "length":  # part of a program is not run
        keys = {name: list(schemas.properties(tool.schema)) for name, tool in case.tools.items()}
        calls, printed, failure = await asyncio.to_thread(run_program, code, keys, case.meta.get("tool_results") or {})
    result = judge(case, replace(turn, calls=calls, text="" if turn.finish_reason == "length" else prose))
    result.steps = [["program", code], *([["printed", printed]] if printed else [])]
    if failure:
        result.findings.append(Finding("program_failed", "error", f"the program failed: {failure}"))
        settle(result)
    return result


PROGRAM = Lane("program", "A program calls the tools, in a sandbox.", _run, masks=False, same_prompt=False)
