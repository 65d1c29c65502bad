"""The model writes a short program that calls the tools, and a sandbox collects the calls."""

import asyncio
import re
from dataclasses import replace

from strictui.checks.shape import judge, settle
from strictui.core import schema as schemas
from strictui.core.case import Case, text_of
from strictui.core.findings import Finding
from strictui.core.jsondata import dumps
from strictui.core.result import LaneResult
from strictui.core.tools import Tool
from strictui.lanes.base import Asker, Lane
from strictui.lanes.sandbox import python_names, run_program

_INSTRUCTIONS = (
    "To do what the user asks, write a short Python program in one ```python block that calls the functions "
    "below, with keyword arguments. They exist already: do not define or import them. "
    "If no function is needed, answer in words, with no code."
)
_BLOCK = re.compile(r"```(?:python|py)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)


def _signature(spelled: str, tool: Tool) -> str:
    keys = python_names(schemas.properties(tool.schema))
    parameters = [name if key in schemas.required(tool.schema) else f"{name}=..." for name, key in keys.items()]
    return f"{spelled}({', '.join(parameters)})\n  {tool.description or ''}\n  Arguments: {dumps(tool.schema)}"


def _prompted(case: Case) -> Case:
    signatures = [_signature(spelled, case.tools[name]) for spelled, name in python_names(case.tools).items()]
    own = [text_of(message) for message in case.messages if message["role"] == "system"]
    system = {"role": "system", "content": "\n\n".join([*own, _INSTRUCTIONS, *signatures])}
    messages = [system, *(message for message in case.messages if message["role"] != "system")]
    return case.setting(messages=messages, tools=None, tool_choice=None, parallel_tool_calls=None)


async def _run(asker: Asker, case: Case) -> LaneResult:
    turn = await asker.ask(_prompted(case), "off")
    code = "\n".join(_BLOCK.findall(turn.text))
    if not code and any(
        re.search(rf"^(\w+ = )?{name}\(", turn.text, re.MULTILINE) for name in python_names(case.tools)
    ):
        code = turn.text
    if turn.error or turn.runaway or not code.strip():
        return judge(case, turn)
    calls, printed, failure = list(turn.calls), "", None
    if turn.finish_reason != "length":  # part of a program is not run
        keys = {name: list(schemas.properties(tool.schema)) for name, tool in case.tools.items()}
        calls, printed, failure = await asyncio.to_thread(run_program, code, keys, case.meta.get("tool_results") or {})
    prose = "" if code == turn.text or turn.finish_reason == "length" else _BLOCK.sub("", turn.text)
    result = judge(case, replace(turn, calls=calls, text=prose))
    result.steps = [["program", code], *([["printed", printed]] if printed else [])]
    if failure:
        result.findings.append(Finding("program_failed", "error", f"the program failed: {failure}"))
        settle(result)
    return result


PROGRAM = Lane("program", "A program calls the tools, in a sandbox.", _run, masks=False, same_prompt=False)
