import asyncio
import json
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import psutil
from msgspec.structs import replace

from strictui.api.apis import APIS
from strictui.api.cases import read_cases
from strictui.api.chat import new_case
from strictui.engine.install.environments import parse_flags
from strictui.engine.launch.command import build_command
from strictui.lanes.base import Answer
from strictui.model.case import CaseSettings, Message, ParamChanges
from strictui.model.figures import RequestFigures, Xray
from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool
from strictui.runs.store.runs import judge_results
from strictui.session.evaluate import Observation, evaluate
from strictui.tool_sources.sources import read_file
from strictui.util.paths import EXAMPLES

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
# A request with history, reasoning and a tool's result, in each of the other two APIs.
AGENT_REQUESTS = dict(
    zip(
        ["responses", "messages"],
        map(json.loads, (DATA / "agent-requests.jsonl").read_text().splitlines()),
        strict=True,
    )
)
KNOWN_FLAGS = parse_flags((DATA / "flags.json").read_text())
STRICTUI = [sys.executable, "-m", "strictui"]
GARAGE = "Make the garage 35 degrees."
NASTY = "shelf [/ [k=1, p={'r[2]'}] [bold]x[/] \x1b[31m\x1b]0;t\x07 <script>alert(1)</script> 北京"


def obj(*optional, **properties):
    return {"type": "object", "properties": properties, "required": [key for key in properties if key not in optional]}


def case_for(schema, prompt="", **params):
    assert params.keys() <= ParamChanges.__optional_keys__
    return new_case(prompt, [Tool("tool", None, schema)]).with_params(**params)


def settings(**written):
    """As a file would write them under `strictui`."""
    return CaseSettings.from_json(written)


def garage_with(prompt):
    return example(GARAGE).with_messages([Message("user", prompt)])


def example(start):
    return next(case for case in read_cases(EXAMPLES) if case.prompt.startswith(start))


def evaluated(case, reply, xray=None):
    """Through the whole pipeline, as a reply that the tap saw."""
    if xray:
        reply = replace(reply, figures=RequestFigures(masked=True, xray=Xray.from_json(xray)))
    return evaluate(case, Observation(Answer(reply), [reply], xray_asked=xray is not None))


def turn_of(case, **results):
    """The judgement of some results, each under its lane's name. A lane's second answer is only evidence."""
    labelled = {lane: replace(result, label=lane) for lane, result in results.items() if result}
    return judge_results(case, labelled, [lane for lane in labelled if not lane.endswith("_again")])


def judged(schema, *arguments, **reply):
    """With no conversation, so that only its shape is checked."""
    calls = [Call("tool", each if isinstance(each, str) else json.dumps(each)) for each in arguments]
    return evaluated(case_for(schema, None), Reply(calls, **reply))


def found(findings, *severities):
    return [(each.code, each.path) for each in findings if not severities or each.severity in severities]


def read_reply(*chunks, status=200, api="chat"):
    reader = APIS[api].reader(status=status)
    for chunk in chunks:
        reader.feed(chunk)
    return reader.finish()


def command_for(profile):
    """The portable command that serves a profile on a GPU."""
    return build_command(profile, None, cpu=False)


def read_tools(path, **options):
    return read_file(path, **options).tools


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def _hear_hang_ups():
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # even when the tests run under nohup


def start(*arguments, **options):
    return subprocess.Popen(
        [*STRICTUI, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=_hear_hang_ups,
        **options,
    )


def fake_python(folder):
    """A Python whose vLLM is tests/fakes/engine."""
    python, path = Path(folder) / "engine-python", f"{ROOT}/tests/fakes/engine:{ROOT}:$PYTHONPATH"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{path}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return str(python)


def wheel(version, requires="", files=None, name="vllm"):
    """A tiny wheel, by default of vLLM. `files` gives the text of each file to put in it, by its path."""
    path = Path(f"{name}-{version}-py3-none-any.whl")
    folder = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        for inner, text in ({f"{name}/__init__.py": ""} | (files or {})).items():
            archive.writestr(inner, text)
        archive.writestr(f"{folder}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}")
        archive.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{folder}/RECORD", "")
    return path


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


def stored_text(path):
    """All the text of a file, with what the store has compressed."""
    if path.suffix != ".sqlite":
        return path.read_bytes().decode(errors="replace")
    with closing(sqlite3.connect(path)) as store:
        packed = store.execute(
            "SELECT data FROM parts UNION SELECT request FROM cases UNION SELECT result FROM results"
        )
        return path.read_bytes().decode(errors="replace") + "".join(str(zlib.decompress(data)) for (data,) in packed)
