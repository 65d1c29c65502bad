"""The audit on MaskBench's real schemas, with xgrammar's own answers as the truth. These are shares.

MaskBench is the work of the JSONSchemaBench authors (guidance-ai/jsonschemabench), and is not kept here. Set
MASKBENCH_DATA to its `maskbench/data` folder. MASKBENCH_SAMPLE=development picks the sample on which the audit was
developed; the other shares no schema with it.

A schema counts if it has a valid instance that is an object, and xgrammar answers for it in time. Calls are JSON. A
case is a schema with a valid instance that xgrammar blocks, and still blocks when keys may come in any order and
undeclared keys are removed. A claim is an `overblocked` finding of any severity that is not about key order. A claim
about a schema that is no case is not a false alarm if xgrammar confirms it: the few instances just miss that block.
The published figures are of commit ba103c7, less `JsonSchemaStore---cloudformation.schema.json`.
"""

import json
import os
import random
import signal
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.maskbench_truth import blocked_place, describing
from benchmarks.measuring import Figure
from strictui.audit.auditor import audit_tool
from strictui.audit.grammar import EngineGrammar
from strictui.audit.known_rules import KnownRules
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from tests.engine_real.engines import cpu_engine

SEED = 0
SAMPLE_SIZE = 3000
SAMPLES = {"development": slice(0, SAMPLE_SIZE), "report": slice(SAMPLE_SIZE, 2 * SAMPLE_SIZE)}
OTHERS_AUDITED = 200  # of the schemas that are no case, to show how much the audit says of those
SECONDS_FOR_A_QUESTION = 5
SECONDS_FOR_AN_AUDIT = 20


class OutOfTime(BaseException):
    pass


@contextmanager
def time_limit(seconds):
    def stop(*_):
        raise OutOfTime

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def sampled_tools(folder, sample):
    """Each schema of the sample that could be a tool's, with its valid instances."""
    paths = sorted(folder.glob("*.json"))
    random.Random(SEED).shuffle(paths)
    for path in paths[SAMPLES[sample]]:
        entry = json.loads(path.read_text())
        valid = [test["data"] for test in entry.get("tests", []) if test["valid"] and isinstance(test["data"], dict)]
        if not valid or not isinstance(entry["schema"], dict):
            continue
        tool = Tool(path.stem, None, entry["schema"])
        if not tool.problem:
            yield tool, [instance for instance in valid if tool.validator.is_valid(instance)]


def claimed_blocks(tool, grammar):
    """The findings that a valid value is blocked, but for those on key order. There are none past the time limit."""
    try:
        with time_limit(SECONDS_FOR_AN_AUDIT):
            findings = audit_tool(tool, grammar)
    except OutOfTime:
        grammar.close()
        return []
    return [each for each in findings if each.code == "overblocked" and not each.message.startswith("key order")]


def names_place(tool, finding, place):
    """Whether a finding is about a schema that describes the value at `place`, or about a keyword of one."""
    while not describing(tool.schema, place):  # the fault is then that of the array or object which holds it
        place = place.rpartition("/")[0]
    nodes = {id(node) for node in describing(tool.schema, place)}
    paths = {path for path, node in schemas.walk(tool.schema) if id(node) in nodes}
    is_schema = any(path == finding.path for path, _ in schemas.walk(tool.schema))
    return (finding.path if is_schema else finding.path.rpartition("/")[0]) in paths


def count_claims(counts, name, tool, claims, grammar):
    """A claim stands if xgrammar blocks its example in any order of keys."""
    texts = [json.dumps(claim.example, ensure_ascii=False) for claim in claims]
    if texts:
        accepted = grammar.match_texts(tool.schema, texts, any_order=True).accepted
        counts[name] += len(accepted)
        counts[f"{name} unconfirmed"] += sum(accepted)


def tally(folder, sample, grammar):
    counts = Counter()
    for tool, valid in sampled_tools(folder, sample):
        result = grammar.match(tool.schema, valid)
        if result.error:
            counts["untested"] += 1
            continue
        counts["schemas"] += 1
        blocked = [instance for instance, accepted in zip(valid, result.accepted, strict=True) if not accepted]
        places = [place for each in blocked if (place := blocked_place(tool, each, grammar)) is not None]
        if not places and counts["others"] >= OTHERS_AUDITED:
            continue
        claims = claimed_blocks(tool, grammar)
        count_claims(counts, "claims", tool, claims, grammar)
        if places:
            counts["cases"] += 1
            counts["found"] += bool(claims)
            counts["placed"] += any(names_place(tool, claim, place) for claim in claims for place in places)
        else:
            counts["others"] += 1
            counts["others warned"] += bool(claims)
            count_claims(counts, "guesses", tool, claimed_blocks(tool, KnownRules()), grammar)
    return counts


def measure():
    folder = Path(os.environ.get("MASKBENCH_DATA", ""))
    sample = os.environ.get("MASKBENCH_SAMPLE", "report")
    if not os.environ.get("MASKBENCH_DATA") or not any(folder.glob("*.json")):
        yield "MaskBench was skipped. Set MASKBENCH_DATA to the folder maskbench/data of guidance-ai/jsonschemabench."
        return
    if sample not in SAMPLES:
        raise SystemExit(f"MASKBENCH_SAMPLE must be {' or '.join(SAMPLES)}.")
    with closing(EngineGrammar(cpu_engine(), SECONDS_FOR_A_QUESTION)) as grammar:
        counts = tally(folder, sample, grammar)
    yield f"MaskBench, {sample} sample: {counts['schemas']} schemas on {grammar.basis}; {counts['untested']} failed."
    for name, part, whole, target in (
        ("cases found", "found", "cases", 0.9),
        ("cases found at their place", "placed", "cases", None),
        ("other schemas with a block", "others warned", "others", None),
        ("unconfirmed, with an engine", "claims unconfirmed", "claims", None),
        ("unconfirmed, on known rules", "guesses unconfirmed", "guesses", None),
    ):
        if counts[whole]:
            share = counts[part] / counts[whole]
            yield Figure(f"MaskBench: {name}", share, f"{counts[part]}/{counts[whole]}", at_least=target)
