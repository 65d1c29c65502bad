"""vLLM's parsers with the probe's level hook on them, in an engine's Python. No server runs."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from strictui.audit.formats import XmlFormat, format_of
from tests.helpers import ROOT


@dataclass(frozen=True)
class Attempt:
    """A call to try on a request's grammar."""

    tool: str
    arguments: str  # as the call format writes them
    written_as: str | None = None  # another name, in the place of the tool's
    times: int = 1


@dataclass(frozen=True)
class Outcome:
    """What became of a request."""

    warnings: list[str]  # that the probe logged
    status: dict | None  # of the server's policy, afterwards
    refusal: str | None = None
    tag: str | None = None
    grammar: str = ""  # whatever constrains the reply, as text
    held: dict | None = None  # as it reaches the scheduler
    request_kept: bool = False  # whether its tools and tool_choice are as they came
    accepted: list[bool] = field(default_factory=list)  # for each attempt
    counted: dict = field(default_factory=dict)  # the level under which each attempt's tool would be counted


class Hooked:
    def __init__(self, questions, answers):
        self._questions = questions
        self._answers = answers
        self.parsers = json.loads(answers.readline())

    def send(self, parser, body, attempts=(), *, policy=None, locked=False, flag=None, rounds=1, is_watched=True):
        """`policy`, `locked` and `flag` are the server's. The request is adjusted once for each of `rounds`.

        `is_watched` says whether the request came through the guard.
        """
        question = {"parser": parser, "body": body, "calls": [asdict(each) for each in attempts]}
        question |= {"policy": policy, "locked": locked, "flag": flag, "rounds": rounds, "is_watched": is_watched}
        print(json.dumps(question), file=self._questions, flush=True)
        answer = json.loads(self._answers.readline())
        assert "crash" not in answer, (parser, answer["crash"])
        assert answer.pop("faults") == {}, parser
        assert "x-strictui-typed-" not in (answer.get("tag") or ""), parser
        return Outcome(**answer)


@contextmanager
def hooked_engine(python):
    reading, writing = os.pipe()
    command = [python, "-P", Path(__file__).with_name("vllm_levels.py"), str(writing)]
    env = os.environ | {"PYTHONPATH": str(ROOT / "tui"), "HF_HUB_OFFLINE": "1"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[writing], env=env, text=True) as process:
        os.close(writing)
        try:
            with os.fdopen(reading) as answers:
                yield Hooked(process.stdin, answers)
        finally:
            process.kill()


def written(parser, arguments):
    """Arguments as a parser's model writes them."""
    call_format = format_of(parser)
    text = call_format.write(arguments)
    if isinstance(call_format, XmlFormat) and arguments and not call_format.padding:
        return text + call_format.separator  # the tag's own end has no line break before it
    return text


def function(name, schema, **more):
    """A tool as Responses has it."""
    return {"type": "function", "name": name, "parameters": schema, **more}


def chat(*tools, **fields):
    nested = [{"type": "function", "function": {k: v for k, v in tool.items() if k != "type"}} for tool in tools]
    return {"model": "m", "messages": [], "tools": nested, **fields}


def responses(*tools, **fields):
    return {"model": "m", "input": "Go on.", "tools": list(tools), **fields}


def at_level(level):
    return {"vllm_xargs": {"strictui_level": level}}
