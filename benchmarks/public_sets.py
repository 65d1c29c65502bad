"""Samples of two public test sets, as cases. Neither set is kept here.

When2Call is by Hayley Ross, Ameya Sunil Mahabaleshwarkar and Yoshi Suhara, and is published by NVIDIA. BFCL's cases and
labels are the Gorilla team's.
"""

import json
import random
from dataclasses import dataclass

from strictui.api.bfcl_lines import BfclFile, tool_name
from strictui.model.case import Case, CaseSettings, ExpectedCall
from strictui.runs.bench import bfcl
from strictui.util.documents import read_entries
from strictui.util.errors import InputError

SEED = 0
BFCL = "BFCL"
BFCL_CATEGORIES = ("simple_python", "multiple", "parallel", "parallel_multiple", "live_simple", "live_multiple")
CALLABLE = "When2Call, callable"
WHEN2CALL_GROUPS = {
    "tool_call": CALLABLE,
    "request_for_info": "When2Call, lacks a value",
    "cannot_answer": "When2Call, cannot be served",
}
GROUPS = (*WHEN2CALL_GROUPS.values(), BFCL)


@dataclass(frozen=True)
class Sample:
    """How much of each set a model gets."""

    when2call: int  # requests of each of its three kinds
    bfcl: int  # requests of each category
    longest: int  # characters in a request's messages and tools, as JSON


@dataclass(frozen=True)
class Request:
    group: str
    case: Case


def when2call_requests(path):
    """Each request of one of When2Call's test files. Its tools are BFCL's, so BFCL's reader converts them."""
    reader = BfclFile(path)
    for position, (place, line) in enumerate(read_entries(path)):
        try:
            group = WHEN2CALL_GROUPS[line["correct_answer"]]
            calls = [json.loads(line["answers"]["tool_call"])] if group == CALLABLE else []
            expected = [ExpectedCall(tool_name(call["name"]), call["arguments"]) for call in calls]
            functions = [json.loads(tool) for tool in line["tools"]]
            as_bfcl = {"id": line["uuid"], "question": line["question"], "function": functions}
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{place}: this is not a request of When2Call's. Use a file of its data/test.") from error
        yield Request(group, reader.case(as_bfcl, position, place).with_settings(CaseSettings(expected=expected)))


def drawn(name, requests, count, longest):
    """A seeded choice, which a larger count only adds to. Where no tool is offered, no level has anything to do."""
    usable = [each for each in requests if each.case.tools and len(json.dumps(each.case.request)) <= longest]
    if len(usable) < count:
        raise InputError(
            f"Only {len(usable)} requests of {name} can be used, and {count} are needed. Give the whole set."
        )
    random.Random(SEED).shuffle(usable)
    return usable[:count]


def sampled_requests(when2call_file, bfcl_folder, sample):
    when2call = list(when2call_requests(when2call_file))
    chosen = []
    for group in WHEN2CALL_GROUPS.values():
        chosen += drawn(group, [each for each in when2call if each.group == group], sample.when2call, sample.longest)
    for category in BFCL_CATEGORIES:
        requests = [Request(BFCL, case) for case in bfcl.convert(bfcl_folder, category)]
        chosen += drawn(category, requests, sample.bfcl, sample.longest)
    # Requests with the same first tools follow one another, so that vLLM's prefix cache reads those once.
    return sorted(chosen, key=lambda each: list(each.case.tools))
