"""Checking a reply's calls against their tools' schemas, without holding up any other request."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ...util.exact_json import BadJson, exact_text, parse_exact, repeated_keys, value_spans
from ...util.jsondata import Json, same
from ..policy import Policy
from .faults import Fault, faults_of, name_of
from .respelling import decoded, respell
from .validating import UnusableSchema, errors_in, is_compiled, time_limit
from .wire import Call

MAX_ARGUMENT_CHARACTERS = 2_000_000  # of all the calls in a reply
CHECK_SECONDS = 2.0
# Most checks take microseconds, so each is first tried where the server runs. A longer one moves to a thread.
_QUICK_SECONDS = 0.002
_QUICK_CHARACTERS = 10_000
_threads = ThreadPoolExecutor(64, "strictui-guard")  # not vLLM's own, which a slow check would keep from other work

Result = TypeVar("Result")


@dataclass(frozen=True)
class Offer:
    """The tools of a request, and the policy that says which of them are guarded."""

    schemas: dict[str, Json]  # by each tool's name, as the client sent them
    policy: Policy

    def guards(self, tool: str) -> bool:
        """A tool that was not offered is guarded if any is."""
        return tool not in self.schemas or self.policy.level_for(tool) == "guarded"


@dataclass(frozen=True)
class Checked:
    """A call after any respelling, and what is still wrong with it."""

    call: Call
    value: Any = None  # its arguments, if they can be read
    faults: list[Fault] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)  # a clause for each respelling
    unchecked: str | None = None  # why its schema was not applied
    is_hopeless: bool = False  # a second attempt could not mend it


async def in_thread(work: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_threads, work)


async def check_calls(calls: list[Call], offer: Offer) -> list[Checked]:
    size = sum(len(call.arguments) for call in calls)
    if size > MAX_ARGUMENT_CHARACTERS:
        return _hopeless(calls, f"the arguments are past the limit of {MAX_ARGUMENT_CHARACTERS:,} characters")
    schemas = [offer.schemas[call.name] for call in calls if call.name in offer.schemas and offer.guards(call.name)]
    if size <= _QUICK_CHARACTERS and all(map(is_compiled, schemas)):
        with suppress(TimeoutError):
            return _check_all(calls, offer, _QUICK_SECONDS)
    try:
        return await in_thread(lambda: _check_all(calls, offer, CHECK_SECONDS))
    except TimeoutError:
        return _hopeless(calls, f"the arguments could not be checked against the schema in {CHECK_SECONDS:g} seconds")


def _hopeless(calls: list[Call], clause: str) -> list[Checked]:
    return [Checked(call, faults=[Fault(clause)], is_hopeless=True) for call in calls]


def _check_all(calls: list[Call], offer: Offer, seconds: float) -> list[Checked]:
    with time_limit(seconds):
        return [_check(call, offer) for call in calls]


def _check(call: Call, offer: Offer) -> Checked:
    if call.name not in offer.schemas:
        return _hopeless([call], "no such tool was offered")[0]
    read = _read(call)
    if not offer.guards(call.name):
        return Checked(call, read.value)
    if not isinstance(read.value, dict):
        return read
    schema = offer.schemas[call.name]
    try:
        respelled = respell(read.value, lambda value: faults_of(errors_in(value, schema, call.name)))
    except UnusableSchema as reason:
        return replace(read, unchecked=str(reason))
    arguments = exact_text(respelled.value) if respelled.changes else read.call.arguments
    faults = read.faults + respelled.faults
    return Checked(replace(call, arguments=arguments), respelled.value, faults, read.changes + respelled.changes)


def _read(call: Call) -> Checked:
    """A call with its arguments read as an object, and the faults that need no schema."""
    if call.arguments.strip() in ("", "null"):  # a client's JSON reader would fail on either
        return Checked(replace(call, arguments="{}"), {}, changes=["no arguments were written, and they became {}"])
    try:
        value = parse_exact(call.arguments)
    except BadJson as problem:
        return Checked(call, faults=[Fault(f"the arguments are not JSON: {problem}")])
    if isinstance(value, dict):
        return Checked(call, value, _repeats(call.arguments))
    if isinstance(value, str) and isinstance(inner := decoded(value), dict):
        change = "the arguments were encoded twice, and were decoded"
        return Checked(replace(call, arguments=exact_text(inner)), inner, changes=[change])
    return Checked(call, faults=[Fault("the arguments are not a JSON object", value=value)])


def _repeats(text: str) -> list[Fault]:
    """A fault for each key that stands twice. Where its values differ, a second attempt would drop one of them."""
    values: dict[str, list[Any]] = {repeat.path: [] for repeat in repeated_keys(text)}
    for span in value_spans(text) if values else ():
        if span.path in values:
            values[span.path].append(parse_exact(text[span.value.start : span.value.end]))
    faults = []
    for path, written in values.items():
        clause = f"{name_of(path)} is given more than once"
        is_one_value = all(same(each, written[0]) for each in written)
        faults.append(Fault(clause) if is_one_value else Fault(clause, path=path, value=written))
    return faults
