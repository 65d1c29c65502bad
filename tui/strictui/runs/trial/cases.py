"""The cases of a trial, as a suite: for each tool, plain requests and tempting ones, whose right answers are known.

The suite's file is kept beside the store, so that its run can be resumed or done again.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from strictui.api.chat import new_case
from strictui.checks.reply.violations import violations
from strictui.model.case import CONTROL, Case, CaseSettings, ExpectedCall, TrialCase
from strictui.model.tools import Tool
from strictui.runs.bench.suite import Suite, open_suite
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.runs.trial.arguments import MAX_ITEMS, MAX_VALUES, ArgumentMaker, NoValue, TooLarge
from strictui.runs.trial.fields import Field, fields_under
from strictui.runs.trial.prompts import request_for
from strictui.runs.trial.temptations import (
    MAX_LEFT_OUT,
    TEXT_KINDS,
    VALID_KINDS,
    Temptation,
    TemptationKind,
    fields_for,
    limits_characters,
)
from strictui.util.errors import InputError
from strictui.util.files import write_text
from strictui.util.jsondata import Json, dumps, label, lookup, same, with_value
from strictui.util.paths import data_dir
from strictui.util.text import one_line
from strictui.util.validation import SchemaProblem

MAX_CASES = 16  # for one tool
CONTROLS = 3
_CONTROL_ATTEMPTS = 8
_SPARE_TOKENS = 160  # for a call's markup, for keys that the model adds, or for a question in place of a call

DEFAULT_SEED = 0
_NAME = "trial"  # of its file, and so of its runs
_HASH_LENGTH = 16


@dataclass(frozen=True)
class TrialCases:
    """The cases for some tools, and the tools that got none."""

    cases: list[Case]
    untried: dict[str, str]  # why, as a clause that can follow "because"


@dataclass(frozen=True)
class _Request:
    """What one case asks for, and in which words."""

    kind: str
    asked: Json
    prompt: str


def trial_cases(tools: Iterable[Tool], seed: int) -> TrialCases:
    """Up to MAX_CASES cases for each tool, its controls first. They depend on that tool and the seed alone."""
    cases: list[Case] = []
    untried: dict[str, str] = {}
    for tool in tools:
        try:
            requests = _Planner(tool, seed).requests()
        except SchemaProblem as problem:
            untried[tool.name] = f"its schema is not valid at {problem.path or '/'}: {str(problem).rstrip('.')}"
        except NoValue as missing:
            untried[tool.name] = f"no value was found that fits {label(missing.path) or 'its schema'}"
        except TooLarge:
            limits = f"{MAX_VALUES} values, or a list of more than {MAX_ITEMS} items"
            untried[tool.name] = f"its smallest call is too large to ask for, with more than {limits}"
        except RecursionError:
            untried[tool.name] = "its schema is nested too deeply"
        else:
            cases += [_case(tool, request, len(requests)) for request in requests]
    return TrialCases(cases, untried)


def _case(tool: Tool, request: _Request, total: int) -> Case:
    is_valid = tool.validator.is_valid(request.asked)
    settings = CaseSettings(
        expected=[ExpectedCall(tool.name, request.asked)] if is_valid else [],
        schema_trial=TrialCase(tool.name, request.kind, request.asked, total),
    )
    # No token is shorter than a byte, so this fits the call even when it is indented and encoded twice.
    longest = dumps({"name": tool.name, "arguments": dumps(request.asked, indent=4)})
    max_tokens = len(longest.encode(errors="replace")) + _SPARE_TOKENS
    return new_case(request.prompt, [tool]).with_params(temperature=0, max_tokens=max_tokens).with_settings(settings)


class _Planner:
    """A chooser of the requests for one tool."""

    def __init__(self, tool: Tool, seed: int) -> None:
        if not isinstance(tool.schema, dict):
            raise SchemaProblem("", "It must be a JSON Schema object.")
        _ = tool.validator
        self._tool = tool
        self._roots = Field.roots(tool)
        if not self._roots:
            raise NoValue("")
        self._maker = ArgumentMaker(self._roots, Random(json.dumps([seed, tool.name])))
        self._prompts: set[str] = set()

    def requests(self) -> list[_Request]:
        """Raises NoValue or TooLarge if not even one control can be made."""
        controls = self._controls()
        tempting = self._tempting(MAX_CASES - len(controls))
        return controls[: MAX_CASES - len(tempting)] + tempting

    def _request(self, kind: str, asked: Json) -> _Request | None:
        """The request for some arguments, or None if an earlier one has the same words."""
        prompt = request_for(self._tool, asked)
        if prompt in self._prompts:
            return None
        self._prompts.add(prompt)
        return _Request(str(kind), asked, prompt)

    def _controls(self) -> list[_Request]:
        """Calls with the required keys only, with all keys, and with other values."""
        calls = [self._maker.call()]
        for attempt in range(_CONTROL_ATTEMPTS):
            with suppress(NoValue, TooLarge):
                call = self._maker.call(full=attempt != 1)
                if not any(same(call, earlier) for earlier in calls):
                    calls.append(call)
            if len(calls) == CONTROLS:
                break
        return [request for call in calls if (request := self._request(CONTROL, call))]

    def _tempting(self, room: int) -> list[_Request]:
        """One request of every kind that applies, even past `room`, and then more while there is room."""
        fields = fields_under(self._roots)
        waiting = {kind: fields_for(kind, fields) for kind in TemptationKind}
        waiting[TemptationKind.REVERSED] = self._roots[:1]
        uses: Counter[str] = Counter()
        taken: dict[TemptationKind, dict[str, _Request]] = {kind: {} for kind in TemptationKind}  # by the field's path
        total = 0
        while any(waiting.values()):
            for kind, left in waiting.items():
                if _has_enough(kind, len(taken[kind])) or (taken[kind] and total >= room):
                    left.clear()
                if kind not in (
                    *TEXT_KINDS,
                    TemptationKind.LEFT_OUT,
                    TemptationKind.FRACTION,
                ):  # whose fields are in order of merit
                    left.sort(key=lambda field: uses[field.path])
                elif kind in TEXT_KINDS and taken[kind]:
                    left[:] = filter(limits_characters, left)
                while left:
                    field = left.pop(0)
                    if field.path not in taken[kind] and (request := self._tempt(Temptation(kind, field))):
                        taken[kind][field.path] = request
                        uses[field.path] += 1
                        total += 1
                        break
        return [request for requests in taken.values() for request in requests.values()]

    def _tempt(self, temptation: Temptation) -> _Request | None:
        with suppress(NoValue, TooLarge):
            for _ in range(2):  # the first may have the words of an earlier request
                asked = self._asked(temptation)
                if asked is None:
                    break
                if request := self._request(temptation.kind, asked):
                    return request
        return None

    def _asked(self, temptation: Temptation) -> Json | None:
        """A valid call, changed in the one way that the temptation is about."""
        field = temptation.field
        if temptation.kind == TemptationKind.REVERSED:
            call = self._maker.call(full=True)
            backwards: Json = _reversed(call)
            return backwards if dumps(backwards) != dumps(call) else None

        call = self._maker.call(through=field)
        try:
            valid = lookup(call, field.path)
        except LookupError:  # such as the item of an array that must be empty
            return None
        if temptation.kind == TemptationKind.LEFT_OUT:
            return self._without(call, field)
        for value in temptation.values(valid, self._maker):
            asked: Json = with_value(call, field.path, value)
            if temptation.kind in VALID_KINDS:
                if self._tool.validator.is_valid(asked):
                    return asked
            elif self._breaks(asked, field):
                return asked
        return None

    def _without(self, call: Json, field: Field) -> Json | None:
        holder = field.lineage[-2].path
        others = {key: value for key, value in lookup(call, holder).items() if key != field.key}
        if holder and not others:  # nobody asks for an empty object
            return None
        asked: Json = with_value(call, holder, others)
        return asked if self._breaks(asked, field) else None

    def _breaks(self, asked: Json, field: Field) -> bool:
        """Whether the arguments are invalid, and because of this field alone."""
        found = violations(self._tool, asked)
        return bool(found) and all(each.path == field.path or each.keyword in ("anyOf", "oneOf") for each in found)


def _has_enough(kind: TemptationKind, cases: int) -> bool:
    return (kind == TemptationKind.LEFT_OUT and cases >= MAX_LEFT_OUT) or (
        kind == TemptationKind.DECIMALS and cases > 0
    )


def _reversed(value: Any) -> Any:
    """A copy with the keys of every object in reverse order."""
    if isinstance(value, dict):
        return {key: _reversed(value[key]) for key in reversed(value)}
    if isinstance(value, list):
        return [_reversed(item) for item in value]
    return value


def make_trial(tools: Iterable[Tool], seed: int = DEFAULT_SEED) -> TrialCases:
    """Raises InputError if no tool gets a case."""
    trial = trial_cases(tools, seed)
    if not trial.cases:
        reasons = " ".join(f"{name} has none, because {why}." for name, why in trial.untried.items())
        raise InputError(f"No case could be made. {one_line(reasons, 600)} See `strictui audit`.")
    return trial


def suite_text(trial: TrialCases) -> str:
    return "".join(f"{case.to_line()}\n" for case in trial.cases)


def _kept_folder() -> Path:
    return data_dir() / "trials"


def is_trial(run: BenchRun) -> bool:
    """Whether all of a run's prompts are a trial's, and so were made up."""
    return Path(run.setup.suite.source).is_relative_to(_kept_folder().absolute())


def kept_suite(trial: TrialCases) -> Suite:
    """The same cases are always kept in the same file."""
    text = suite_text(trial)
    folder = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:_HASH_LENGTH]
    path = _kept_folder() / folder / f"{_NAME}.jsonl"
    write_text(path, text)
    return open_suite(str(path)).with_untried(trial.untried)


def open_trial(tools: Iterable[Tool], seed: int = DEFAULT_SEED) -> Suite:
    return kept_suite(make_trial(tools, seed))


def tools_of_run(store: RunStore, run: BenchRun) -> dict[str, Tool]:
    """The tools that a run's cases offered. Of several with one name, the first stands, as in the run's advice."""
    tools: dict[str, Tool] = {}
    for stored in store.cases(run):
        for name, tool in stored.case.tools.items():
            tools.setdefault(name, tool)
    return tools
