"""Whether a reply's shape is what its request asked for, down to each call's tool, JSON, encoding and schema."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from strictui.checks.reply import markup
from strictui.checks.reply.blanks import ends_in_loop, may_hide_loop
from strictui.checks.reply.markup import answer_text, was_cut_in_thought
from strictui.checks.reply.violations import Violation, violations
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.reply import Call, Reply
from strictui.model.result import JudgedCall, JudgedReply, LaneResult, Outcome
from strictui.model.tools import Tool
from strictui.util.errors import did_you_mean
from strictui.util.exact_json import BadJson, parse_exact, repeated_keys
from strictui.util.jsondata import label, leaves, same, show, too_deep, with_value
from strictui.util.text import count, shorten

_RUNAWAY = Finding("runaway", "error", "the model looped on whitespace")
_CUT_IN_THOUGHT = Finding(
    "truncated", "error", "the model ran out of tokens while thinking; raise the limit, or turn thinking off"
)

MAX_ENCODINGS = 4  # how many layers of JSON inside a string are undone


def check_shape(
    case: Case, reply: Reply, lane_findings: Sequence[Finding] = (), *, begins_in_thought: bool = False
) -> JudgedReply:
    """Judges a reply against its request. `lane_findings` are what its lane found, and count with the rest.

    `begins_in_thought` says that the model is known to think first, with no parser to set the thought apart.
    """
    if ends_in_loop(reply, hit_limit=reply.finish_reason == "length" or _hit_limit(case, reply)):
        reply = replace(reply, runaway=True)
    if reply.error is None and (problem := _problem_of_called_tool(case, reply)):
        reply = replace(reply, error=f"The call cannot be judged, because its schema cannot be used. {problem}")
    cut_in_thought = reply.error is None and was_cut_in_thought(reply, begins_in_thought=begins_in_thought)
    if cut_in_thought:
        calls: list[JudgedCall] = []
        findings = [_CUT_IN_THOUGHT, *lane_findings]
    elif reply.error is None and reply.was_declined:  # the guard's words are no attempt at a call
        calls = []
        findings = list(lane_findings)
    elif reply.error is None:
        calls, findings = _check_calls(case, reply)
        findings += _check_whole(case, reply, calls)
        findings = _with_lane_findings(findings, lane_findings)
        unusable = {finding.call for finding in findings if finding.severity == "error" or finding.code == "ask_user"}
        calls = [replace(call, valid=index not in unusable) for index, call in enumerate(calls)]
    else:
        calls = [JudgedCall(call.name, call.arguments, call.id) for call in reply.calls]
        findings = []
    for number, choice in enumerate(reply.other_choices if reply.error is None else [], 2):
        judged = check_shape(case, choice, begins_in_thought=begins_in_thought)
        findings += _errors_of_choice(judged, number)
        if judged.error:
            reply = replace(reply, error=f"Choice {number}: {judged.error}")
    return JudgedReply(
        outcome=_outcome(reply, findings),
        calls=calls,
        findings=findings,
        text=reply.text,
        reasoning=reply.reasoning,
        error=reply.error,
        finish_reason=reply.finish_reason,
        cut_in_thought=cut_in_thought,
        guard=reply.guard,
    )


def as_the_model_wrote(case: Case, result: LaneResult) -> LaneResult:
    """A declined result with the calls that were held back, and their faults, for showing beside other lanes'."""
    if not (result.was_declined and result.attempts and result.attempts[0].calls):
        return result
    written = check_shape(case, result.attempts[0])
    return replace(result, calls=written.calls, findings=written.findings, steps=result.steps[1:])


def _errors_of_choice(judged: JudgedReply, number: int) -> Iterator[Finding]:
    """The errors of a further choice, as findings of the whole reply, which shows only the calls of its first."""
    for finding in judged.findings:
        if finding.severity == "error":
            tool = "" if finding.call is None else shorten(judged.calls[finding.call].name)
            place = " ".join(filter(None, [f"in choice {number}", tool, label(finding.path) if finding.path else ""]))
            yield Finding(finding.code, "error", f"{place}: {finding.message}")


def _problem_of_called_tool(case: Case, reply: Reply) -> str | None:
    """A request may offer any schema. Only a call to a broken one is unknown."""
    called = [case.tools[call.name] for call in reply.calls if call.name in case.tools]
    return next((tool.problem for tool in called if tool.problem), None)


def _check_calls(case: Case, reply: Reply) -> tuple[list[JudgedCall], list[Finding]]:
    calls = []
    findings = []
    for index, call in enumerate(reply.calls):
        is_last = index == len(reply.calls) - 1
        stopped = _stopped_early(case, reply, call) if is_last else None
        judged, found = _check_call(case.tools, call, stopped)
        calls.append(judged)
        findings += [replace(finding, call=index) for finding in found]
    return calls, findings


def _check_whole(case: Case, reply: Reply, calls: list[JudgedCall]) -> list[Finding]:
    """The findings that no single call shows."""
    findings = []
    if not calls and (lost := _lost_call(case, reply)):
        findings.append(lost)  # this also explains why a required call is missing
    else:
        findings += _disobeyed_choice(case, reply)
    if _has_further_call(case, reply):
        findings.append(Finding("call_in_text", "error", "another call was left in the text; check the tool parser"))
    findings += _repeats(calls)
    findings += _markup_in_values(case, calls)
    findings += [Finding("stream_quirk", "note", quirk) for quirk in reply.quirks]
    return findings


def _with_lane_findings(findings: list[Finding], lane_findings: Sequence[Finding]) -> list[Finding]:
    """Both lists of findings, without the schema's complaints about a null that the lane allowed.

    Such a null lets the model say that it does not know, and so is no fault of shape.
    """
    unknown = {(finding.call, finding.path) for finding in lane_findings if finding.code == "ask_user"}
    kept = [finding for finding in findings if finding.code != "schema" or (finding.call, finding.path) not in unknown]
    return [*kept, *lane_findings]


def _outcome(reply: Reply, findings: list[Finding]) -> Outcome:
    if reply.error is not None:
        return "error"
    if any(finding.severity == "error" for finding in findings):
        return "invalid"
    if not reply.calls or any(finding.code == "ask_user" for finding in findings):
        return "no_call"
    return "valid"


def _hit_limit(case: Case, reply: Reply) -> bool:
    limit = case.params.max_tokens
    return limit is not None and (reply.completion_tokens or 0) >= limit


def _truncated(what: str, reply: Reply) -> Finding:
    if may_hide_loop(reply):
        advice = "the parser held many tokens back, so raise the limit only if X-ray shows no loop on whitespace"
    else:
        advice = "raise the limit"
    return Finding("truncated", "error", f"the token limit cut off {what}; {advice}")


def _stopped_early(case: Case, reply: Reply, call: Call) -> Finding | None:
    """Why a reply's last call was stopped before its end, or None if it was not."""
    if reply.runaway:
        return _RUNAWAY
    if reply.finish_reason == "length":
        return _truncated("the call", reply)
    if _hit_limit(case, reply):  # some releases say "tool_calls" of a call that they cut
        try:
            parse_exact(call.arguments)
        except BadJson:
            return _truncated("the call", reply)
    return None


def _has_further_call(case: Case, reply: Reply) -> bool:
    """Whether a call was left in the text beside those that were parsed. A reply that was cut has its own finding."""
    if not reply.calls or reply.finish_reason == "length":
        return False
    return markup.holds_further_call(answer_text(reply), case.tools, [call.name for call in reply.calls])


def _lost_call(case: Case, reply: Reply) -> Finding | None:
    """Why a reply without calls is still a failed attempt at one, or None if it is not."""
    if reply.runaway:
        return _RUNAWAY
    answer = answer_text(reply)
    answered = bool(answer.strip())
    was_cut = reply.finish_reason == "length"
    if markup.holds_call(answer if answered else reply.reasoning or reply.text, case.tools):
        if was_cut:
            return _truncated("the call", reply)
        where = "text" if answered else "reasoning"
        return Finding("call_in_text", "error", f"a call was left in the {where}; check the tool parser")
    if was_cut and not answered:
        return _truncated("the reply before any answer", reply)
    return None


def _disobeyed_choice(case: Case, reply: Reply) -> Iterator[Finding]:
    """Where a reply goes against its request's `tool_choice` or `parallel_tool_calls`."""
    params = case.params
    named = params.tool_choice.name if params.tool_choice else None
    if not reply.calls and (named or params.tool_mode == "required"):
        yield Finding("tool_choice", "error", f"a call to {named or 'a tool'} was required, and none was made")
    for index, call in enumerate(reply.calls):
        if params.tool_mode == "none":
            yield Finding("tool_choice", "error", "tool_choice was none, and a call was made", index)
        elif named and call.name != named:
            yield Finding("tool_choice", "error", f"tool_choice named {named}, not {shorten(call.name)}", index)
    if params.parallel_calls is False and len(reply.calls) > 1:
        yield Finding("tool_choice", "error", f"parallel calls were off, and it made {count(len(reply.calls), 'call')}")


def _repeats(calls: list[JudgedCall]) -> Iterator[Finding]:
    """A warning for each call that is the same as an earlier one."""
    for index, call in enumerate(calls):
        for number, earlier in enumerate(calls[:index], 1):
            if call.name == earlier.name and call.decoded is not None and same(call.decoded, earlier.decoded):
                yield Finding("repeated_call", "warning", f"the same as call {number}", index)
                break


def _markup_in_values(case: Case, calls: list[JudgedCall]) -> Iterator[Finding]:
    """A warning for each text that holds call markup. Any text is a valid string, so no schema shows this."""
    for index, call in enumerate(calls):
        for path, value in leaves(call.decoded):
            if not (isinstance(value, str) and markup.stray_in(value, "")):
                continue
            conversation = "\n".join(message.text for message in case.messages)
            if stray := markup.stray_in(value, conversation):
                message = f"it holds the call markup {show(stray)}, which the prompt does not; check the tool parser"
                yield Finding("markup_in_value", "warning", message, index, path)


@dataclass(frozen=True)
class _Decoded:
    """A call's arguments with their double encoding undone."""

    value: Any
    encoded_paths: list[str]  # where that was done
    violations: list[Violation]  # what is still wrong


def _check_call(tools: dict[str, Tool], call: Call, stopped: Finding | None = None) -> tuple[JudgedCall, list[Finding]]:
    """A call as it is judged, and its findings. One that was `stopped` before its end is not read at all.

    Its `valid` is left for `check_shape` to set, since that also depends on the rest of the reply.
    """
    unread = JudgedCall(call.name, call.arguments, call.id)
    if stopped:
        return unread, [stopped]

    findings = []
    tool = tools.get(call.name)
    if tool is None:
        findings.append(_unknown_tool(call.name, tools))
    elif tool.problem:
        return unread, [Finding("unjudged", "error", f"its schema cannot be used. {tool.problem}")]
    try:
        value = _read(call.arguments, findings)
    except BadJson as problem:
        findings.append(Finding("bad_json", "error", f"the arguments are not JSON: {problem}"))
        return unread, findings

    decoded = _decode(tool, value)
    otherwise_valid = not decoded.violations and all(finding.severity != "error" for finding in findings)
    outlook = "it would be valid once decoded" if otherwise_valid else "it is invalid even once decoded"
    for path in decoded.encoded_paths:
        findings.append(Finding("double_encoded", "error", f"JSON sent inside a string; {outlook}", path=path))
    for each in decoded.violations:
        findings.append(Finding("schema", "error", each.message, path=each.path, schema_path=each.schema_path))
    valid_once_decoded = otherwise_valid and bool(decoded.encoded_paths)
    return replace(unread, decoded=decoded.value, valid_once_decoded=valid_once_decoded), findings


def _unknown_tool(name: str, tools: dict[str, Tool]) -> Finding:
    shown = shorten(name) or "a tool with no name"
    message = f"{shown} was not offered.{did_you_mean(name, tools)}"
    return Finding("unknown_tool", "error", message.rstrip("."))


def _read(arguments: str, findings: list[Finding]) -> Any:
    """The value of a call's arguments. It adds to `findings` what it sees on the way, even if it raises BadJson."""
    if arguments.strip() in ("", "null"):
        findings.append(Finding("empty_arguments", "note", "no arguments were sent; read as {}"))
        return {}
    value = parse_exact(arguments)
    object_text = arguments
    if isinstance(value, str) and value.lstrip().startswith("{"):
        object_text = value
        try:
            parse_exact(object_text)
        except BadJson:
            findings.append(Finding("double_encoded", "error", "JSON sent inside a string, and broken there", path=""))
            raise
    for repeat in repeated_keys(object_text):
        message = "this key appears twice, so readers disagree on its value"
        findings.append(Finding("duplicate_key", "error", message, path=repeat.path))
    return value


def _unwrapped(value: Any) -> Any:
    """The object or array that a string holds as JSON, or None if `value` is no such string."""
    for _ in range(MAX_ENCODINGS):
        if not isinstance(value, str):
            return None
        try:
            value = parse_exact(value)
        except BadJson:
            return None
        if isinstance(value, dict | list):
            return value
    return None


def _decode(tool: Tool | None, value: Any) -> _Decoded:
    """Undoes the encoding of the arguments as a whole, and then that of their members."""
    encoded_paths = []
    inner = _unwrapped(value)
    if isinstance(inner, dict):
        value = inner
        encoded_paths.append("")
    if not isinstance(value, dict):
        return _Decoded(value, [], [Violation("", "", "type", value, "the arguments must be a JSON object")])
    if tool is None:
        return _Decoded(value, encoded_paths, [])

    decoded = _Decoded(value, encoded_paths, violations(tool, value))
    for _ in range(MAX_ENCODINGS):  # a decoded member may hold encoded ones
        before = decoded
        mistyped = {each.path: each.value for each in before.violations if each.keyword in ("type", "anyOf", "oneOf")}
        for path, member in mistyped.items():
            decoded = _decode_member(tool, decoded, path, member)
        if decoded is before:
            break
    return decoded


def _decode_member(tool: Tool, decoded: _Decoded, path: str, member: Any) -> _Decoded:
    """The arguments with one member decoded if that gives it the type that it should have, or else as they were."""
    inner = _unwrapped(member)
    if inner is None:
        return decoded
    value = with_value(decoded.value, path, inner)
    if too_deep(value):
        return decoded
    remaining = violations(tool, value)
    if any(each.path == path and each.keyword in ("type", "anyOf") for each in remaining):
        return decoded
    return _Decoded(value, [*decoded.encoded_paths, path], remaining)
