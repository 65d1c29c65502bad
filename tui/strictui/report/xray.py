"""A forced token, close up: what the model wanted, what it got, and the rule that stood in its way."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from msgspec import UNSET

from strictui.checks.reply import markup
from strictui.checks.xray.forcing import divergence_at
from strictui.checks.xray.layout import locate_calls
from strictui.model.case import Case
from strictui.model.figures import XrayToken
from strictui.model.result import LaneResult
from strictui.report.calls import CallView, FieldView, choices_text, is_abridged, rule_text, without_repeats
from strictui.report.turn import LaneView, TurnView
from strictui.report.words import Line, finding_line
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, is_within, show, split
from strictui.util.schema import ValueSchema
from strictui.util.text import and_joined, one_line

_CHARACTERS_BEFORE = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"
_NUMBER = re.compile(r"\s*(-?\d+(?:\.\d*)?|-)(.*)", re.DOTALL)
_STRING_END = re.compile(r'(?<!\\)"|\n?</')


@dataclass(frozen=True)
class ForcedChoice:
    """A token that the mask forced. The probabilities are the model's own, before the mask."""

    position: int  # among the X-ray's tokens
    before: str  # the end of the text that led up to it
    wanted: str
    wanted_probability: float
    got: str
    got_probability: float | None  # None where it was not among the top choices that the probe kept
    call: int | None  # None where it changed only syntax, or stood outside the calls
    path: str | None
    rule: str | None  # that blocked what the model wanted, such as "maximum: 1000"; None where that is not known


@dataclass(frozen=True)
class FieldXray:
    """What the X-rays of a turn's lanes show of one field, or of a call as a whole."""

    choices: list[tuple[ForcedChoice, list[str]]]  # each different forced token, with the lanes that have it
    notes: list[Line]


def field_xray(turn: TurnView, call: CallView, field: FieldView | None) -> FieldXray:
    choices: dict[tuple[str, str, str], tuple[ForcedChoice, list[str]]] = {}
    quiet: dict[str | None, list[str]] = {}  # the lanes that show no forced token here, by why they cannot
    abridged: dict[Line, list[str]] = {}  # the findings that stand beside a value in only a word or two
    for lane, own in zip(turn.lanes, call.lanes, strict=True):
        if own is None:
            continue
        result = lane.judged.written
        if choice := choice_behind(lane, call, field):
            choices.setdefault((choice.before, choice.wanted, choice.got), (choice, []))[1].append(lane.name)
        elif result.masked or (result.masked is None and result.label != "loose"):
            quiet.setdefault(why_no_xray(result), []).append(lane.name)
        for finding in filter(is_abridged, without_repeats((field.values[lane.index] if field else own).findings)):
            abridged.setdefault(replace(finding_line(finding), place="", code=""), []).append(lane.name)

    notes = [replace(line, text=f"In {_in_a_sentence(names)}, {line.text}.") for line, names in abridged.items()]
    for why, names in quiet.items():
        lanes = _in_a_sentence(names)
        note = f"X-ray is n/a in {lanes}, because {why}." if why else f"No forced token is tied to this in {lanes}."
        notes.append(Line(note, "note"))
    if not (choices or quiet):
        notes.append(Line("There is no X-ray, because this call was written without a mask.", "note"))
    return FieldXray(list(choices.values()), notes)


def _in_a_sentence(names: list[str]) -> str:
    """Some lanes' names as they follow "in", where "before" and "after" alone would not read."""
    return and_joined([f"the call {name} the fix" if name in ("before", "after") else name for name in names])


def probability_bar(probability: float | None, width: int) -> str:
    """A bar of up to `width` cells. Any probability that is known has at least a sliver."""
    if probability is None:
        return ""
    whole, eighths = divmod(max(1, round(min(probability, 1) * width * 8)), 8)
    return "█" * whole + _EIGHTHS[eighths].strip()


def odds(probability: float | None) -> str:
    """A percentage that is never rounded to a certainty."""
    if probability is None:
        return "n/a"
    if probability < 0.001:
        return "<0.1%"
    return ">99%" if 0.999 < probability < 1 else f"{probability:.1%}".replace("100.0", "100")


def choice_behind(lane: LaneView, call: CallView, field: FieldView | None) -> ForcedChoice | None:
    """The forced token behind a lane's value of a field or, with no field, behind its call as a whole."""
    case = lane.turn.case
    result = lane.judged.written
    own = call.lanes[lane.index]
    assert own
    if field is None:
        # Syntax belongs to no call, so it can be shown under one only where there is no other.
        syntax = syntax_choice(case, result) if len(result.calls) == 1 else None
        return forced_choice(case, result, own.index, None) or syntax
    choice = forced_choice(case, result, own.index, field.path)
    path = field.path
    # A member was lost where the object or the list that holds it was closed.
    while choice is None and path and field.values[lane.index].is_absent:
        path = path.rpartition("/")[0]
        outer = forced_choice(case, result, own.index, path)
        if outer and (outer.path or "") == path:
            choice = outer
    return choice


def forced_choice(case: Case, result: LaneResult, call: int, path: str | None) -> ForcedChoice | None:
    """The forced token behind a field of a call, or None if the X-ray shows none.

    With no `path`, it is the token behind a finding about the call as a whole, such as its tool's name.
    """

    def is_here(token: XrayToken) -> bool:
        if not path:
            return not token.path
        return bool(token.path) and is_within(token.path or "", path)

    positions = [position for position, token in _forced(result) if token.call == call and is_here(token)]
    return _most_telling(case, result, positions)


def first_forced_choice(case: Case, result: LaneResult) -> ForcedChoice | None:
    """The first forced token of a reply that led to a warning, or else to a note, or else that changed syntax."""
    return _most_telling(case, result, [position for position, _ in _forced(result)])


def syntax_choice(case: Case, result: LaneResult) -> ForcedChoice | None:
    """The first forced token of a reply that is tied to no call, such as the one that undid double encoding."""
    return _most_telling(case, result, [position for position, token in _forced(result) if token.call is UNSET])


def why_no_xray(result: LaneResult) -> str | None:
    """Why a result's X-ray can say nothing of its fields, to follow "because". It is None where it can."""
    if result.masked is False:
        return "no mask ran"
    if result.xray is None:
        return "it was not taken"
    if not result.xray.tokens:
        return result.xray.unavailable or "the probe kept no token"
    return result.xray.unlocated or None


def _forced(result: LaneResult) -> list[tuple[int, XrayToken]]:
    tokens = result.xray.tokens if result.xray else []
    return [(position, token) for position, token in enumerate(tokens) if token.forced and token.choices]


def _most_telling(case: Case, result: LaneResult, positions: list[int]) -> ForcedChoice | None:
    if not positions or result.xray is None:
        return None
    tokens = result.xray.tokens
    severities = {(finding.code, finding.call, finding.path): finding.severity for finding in result.findings}

    def rank(position: int) -> tuple[bool, bool]:
        token = tokens[position]
        severity = severities.get((token.finding or "", _call_of(token), token.path or None))
        return severity != "warning", not token.finding

    position = min(positions, key=rank)
    token = tokens[position]
    before = "".join(each.text for each in tokens[:position])
    return ForcedChoice(
        position=position,
        before=before[-_CHARACTERS_BEFORE:],
        wanted=token.choices[0].text,
        wanted_probability=token.choices[0].probability,
        got=token.text,
        got_probability=next((choice.probability for choice in token.choices if choice.chosen), None),
        call=_call_of(token),
        path=token.path or None,
        rule=_blocking_rule(case, result, token, "".join(each.text for each in tokens), len(before)),
    )


def _call_of(token: XrayToken) -> int | None:
    return token.call if isinstance(token.call, int) else None


def _blocking_rule(case: Case, result: LaneResult, token: XrayToken, text: str, offset: int) -> str | None:
    """The rule that forbade what the model wanted at `offset` of the tokens' text, where the schema shows which."""
    call = _call_of(token)
    path = token.path
    if call is None or not path or call >= len(result.calls) or token.finding == "unexplained":
        return None
    name = result.calls[call].name
    if name not in case.tools or result.label == "envelope" or result.level_of(name) not in (None, "strict"):
        return None  # its grammar held no rule about a value
    schema = case.tools[name].schema
    value = result.value_at(call, path)
    nodes = ValueSchema.at(schema, path).nodes
    if token.finding == "dropped_key":
        return "the schema's order of keys" if value is UNSET and nodes else None

    divergence = divergence_at(text, offset, token.choices[0])
    at = divergence.at
    wanted = divergence.wanted
    if isinstance(value, list) and wanted.lstrip().startswith(",") and _only(nodes, "maxItems") == len(value):
        return f"maxItems: {len(value)}"
    layouts = locate_calls(text, list(result.calls), reasoning=result.reasoning, prose=result.text)
    if layouts is None:
        return None
    starts = [start for start, member in layouts[call].member_starts.items() if member == path]
    if starts and at <= starts[0] and markup.closes(wanted.lstrip('" \n')):
        return _rule_for_member(schema, path)
    piece = next((each for each in layouts[call].pieces if each.kind == "value" and each.path == path), None)
    if piece is None or not piece.start <= at <= piece.end:
        return None
    meant = text[piece.start : at] + wanted
    if isinstance(value, str):
        return _rule_for_string(nodes, meant)
    return _rule_for_number(schema, path, meant) if is_number(value) else None


def _only(nodes: list[Json], keyword: str) -> Any:
    """A keyword's value, if just one of the nodes has it. Of several, any may have been the one in force."""
    values = [node[keyword] for node in nodes if keyword in node]
    return values[0] if len(values) == 1 else None


def _rule_for_member(schema: Json, path: str) -> str | None:
    """The rule that kept the model from stopping before the key or the item at `path`."""
    key = split(path)[-1]
    parents = ValueSchema.at(schema, path.rpartition("/")[0]).nodes
    if any(key in schemas.required(parent) for parent in parents):
        return f"required: {one_line(key)}"
    least = _only(parents, "minItems")
    return f"minItems: {least}" if key.isdecimal() and isinstance(least, int) and int(key) < least else None


def _rule_for_string(nodes: list[Json], meant: str) -> str | None:
    """The rule that forbids a string which begins as `meant`. That may run on past the string's end."""
    start, *after_end = _STRING_END.split(meant, maxsplit=1)
    if choices := schemas.choices(nodes):
        names = [choice for choice in choices if isinstance(choice, str)]
        is_allowed = start in names if after_end else any(name.startswith(start) for name in names)
        return None if is_allowed else f"enum, {choices_text(choices)}"
    if not start.isprintable():  # JSON itself forbids that
        return None
    most = _only(nodes, "maxLength")
    least = _only(nodes, "minLength")
    if isinstance(most, int) and len(start) > most and "\\" not in start:
        return f"maxLength: {most}"
    if isinstance(least, int) and after_end and len(start) < least:
        return f"minLength: {least}"
    if after_end and not start:
        return None  # it may only have wanted another way to open the string
    for keyword in ("pattern", "format"):
        if isinstance(rule := _only(nodes, keyword), str):
            return f"{keyword}: {one_line(rule)}"
    return None


def _rule_for_number(schema: Json, path: str, meant: str) -> str | None:
    """The rule that forbids a number which begins as `meant`. That may run on past the number's end."""
    nodes = ValueSchema.at(schema, path).nodes
    declared = _only(nodes, "type")
    match = _NUMBER.match(meant)
    if match is None or ("." in match[1] and declared == "integer"):
        return f"type: {declared}" if isinstance(declared, str) and meant.strip() else None
    if choices := schemas.choices(nodes):
        return f"enum, {choices_text(choices)}"

    number = Decimal("-0" if match[1] == "-" else match[1])
    has_ended = bool(match[2])
    bounds = {}
    for keyword in schemas.NUMBER_BOUNDS:
        if is_number(bound := _only(nodes, keyword)):
            bounds[keyword] = Decimal(str(bound))
    for keyword, bound in bounds.items():
        is_upper = keyword.lower().endswith("maximum")
        is_past = number > bound if is_upper else number < bound
        is_past = is_past or (number == bound and (keyword.startswith("exclusive") or match[1] == "-"))
        # More digits take a number further from zero, so they could still bring it up to a bound on that side.
        if is_past and (has_ended or is_upper != number.is_signed()):
            return f"{keyword}: {show(_only(nodes, keyword))}"
    return f"the range, {rule_text(schema, path)}" if len(bounds) == 2 and not has_ended else None
