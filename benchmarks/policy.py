"""What a policy, the typed level and the guard cost, on the CPU build's vLLM and xgrammar. No server runs.

A policy's cost is the time in the parser's `adjust_request` outside vLLM's own step, with warm caches. vLLM's handling
is building, serialising and validating the tag at level `parameter`, which it does for every request. Compile is left
out of both, and is timed apart with a new compiler and granite's tokenizer. The tools are all closed, which spares
strict the work of telling an undeclared key from the declared ones.
"""

import json
import os
import subprocess
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measuring import Figure, scratch
from strictui.api.cases import read_cases
from strictui.util.paths import SUITE
from tests.engine_real.engines import cpu_engine
from tests.engine_real.hooked import chat, function
from tests.helpers import ROOT

MODEL = "ibm-granite/granite-4.0-350m"
POLICY = 'default: typed\ntools:\n  t7: strict\n  "t2?": strict\n  "t3?": envelope\n  "browser_*": envelope\n'


def workload(tools, calls):
    return {"body": chat(*(function(tool.name, tool.schema) for tool in tools)), "calls": calls}


def workloads():
    """Each of the suite's sets of tools, and one set of 100, with the calls that the suite expects of them."""
    suite = {}
    kinds = {}
    calls_by_tool = {}
    for case in read_cases(SUITE):
        expected = case.settings.expected if isinstance(case.settings.expected, list) else []
        calls = [{"name": call.name, "arguments": call.arguments} for call in expected if call.arguments]
        entry = suite.setdefault(repr(case.tools), workload(case.tools.values(), []))
        entry["calls"] += calls
        kinds |= case.tools
        calls_by_tool |= {call["name"]: call for call in calls}

    tools = []
    calls = []
    for n, tool in enumerate(islice(cycle(kinds.values()), 100)):
        # A key of its own makes each schema distinct, so that no cache helps.
        properties = tool.schema.get("properties", {}) | {f"note_{n}": {"type": "string"}}
        tools.append(replace(tool, name=f"t{n}", parameters=tool.schema | {"properties": properties}))
        if tool.name in calls_by_tool:
            calls.append(calls_by_tool[tool.name] | {"name": f"t{n}"})
    return {"suite": list(suite.values()), "100 tools": [workload(tools, calls)]}


def measure():
    scratch("policy.yaml").write_text(POLICY)
    question = json.dumps({"model": MODEL, "workloads": workloads()})
    env = os.environ | {"PYTHONPATH": f"{ROOT}/tui:{ROOT}", "STRICTUI_POLICY": str(scratch("policy.yaml"))}
    command = [cpu_engine().python, "-P", Path(__file__).with_name("policy_timings.py")]
    done = subprocess.run(command, input=question, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout.splitlines()[-1])

    def ratio(name, own, other, **target):
        return Figure.of_pairs(name, [(own(each), other(each)) for each in found["requests"]], "{:.2f} ms", **target)

    def probe(each):
        return each["policy"]["probe"]

    def handling(each):
        return each["strict"]["build"] + each["strict"]["validate"]

    yield ratio("Policy: 100 tools / vLLM's handling", probe, handling, at_most=0.1)
    yield ratio("Policy: the same / building alone", probe, lambda each: each["strict"]["build"])
    yield ratio("Policy: whole request / strict's", lambda each: sum(each["policy"].values()), handling)
    yield ratio("Guard: 100 tools / vLLM's handling", lambda each: each["guard"], handling, at_most=0.1)
    for name, times in found["grammars"].items():
        yield Figure.of_pairs(f"Typed / strict: cold compile, {name}", times["compile"], "{:.0f} ms")
        for figure in ("mean", "p99"):
            yield Figure.of_pairs(f"Typed / strict: {figure} fill, {name}", times[figure], "{:.0f} µs")
