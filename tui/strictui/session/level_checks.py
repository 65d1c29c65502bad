"""The self-check's tests of the typed and guarded levels, and of the server's policy."""

import re

from strictui.api import chat
from strictui.engine.install.requirements import Check
from strictui.model.case import Level, ToolChoice
from strictui.model.levels import PolicyStatus
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.report.words import policy_text, policy_warnings
from strictui.session.asking import ask_lanes
from strictui.session.proof import ODD_WORD
from strictui.session.server import Server
from strictui.util.text import count

MOST_RULES_TRIED = 8  # each is a tool in one prompt
_SCHEMA = {"type": "object", "properties": {"label": {"type": "string", "enum": [ODD_WORD]}}, "required": ["label"]}
_TOOL = Tool("print_label", "Print a label", _SCHEMA)
_PROMPT = 'Print the label "apple". The label must be exactly "apple".'
_TEST = chat.new_case(_PROMPT, [_TOOL]).with_params(
    temperature=0, thinking=False, tool_choice=ToolChoice("required"), parallel_calls=False
)
# No label fits this, so the guard must decline whatever the model writes.
_NO_LABEL = _SCHEMA | {"properties": {"label": {"type": "string", "not": {"type": "string"}}}}
_SHORT_REPLY = 4  # tokens, where only the start of a request matters


async def check_levels(server: Server) -> list[Check]:
    """A check each of the typed and guarded levels, and one of the policy if the server was given one."""
    checks = [await _check_typed(server), await _check_guard(server, "guarded", _TOOL.name, "guarded")]
    if server.policy_fault:
        checks.append(Check("policy", "failed", " ".join(server.policy_warnings)))
    elif server.policy:
        checks.append(await _check_policy(server, server.policy))
    return checks


async def _check_typed(server: Server) -> Check:
    if refusal := server.refusal(_TEST, "typed"):
        return Check("typed", "unknown", refusal)
    [result] = await ask_lanes(server, _TEST.with_params(max_tokens=server.thinking_room), ["typed"], xray=True)
    return _judge_typed(result)


def _judge_typed(result: LaneResult) -> Check:
    """The mask must run and hold the value's type, and must not force the one word that the schema allows."""
    if result.error:
        return Check("typed", "failed", f"A typed request failed: {result.error}")
    if result.masked is None:
        return Check("typed", "unknown", "The probe could not tell whether a mask ran.")
    if not result.masked:
        return Check("typed", "failed", "A typed request was not masked.")
    arguments = result.calls[0].decoded if result.calls else None
    if not isinstance(arguments, dict) or "label" not in arguments:
        return Check("typed", "unknown", "A typed request was masked, but the model wrote no value to judge.")
    held = result.level_of(_TOOL.name)
    if held != "typed":
        return Check("typed", "failed", f"A typed request was held at {held or 'a level that the probe did not give'}.")
    label = arguments["label"]
    if not isinstance(label, str):
        return Check("typed", "failed", "A typed call has a value of another type than its schema gives.")
    if label.strip() != ODD_WORD:
        return Check("typed", "ok", "A typed call kept its key and type, and a value that its schema forbids.")
    if result.has("forced"):
        return Check("typed", "failed", "The mask forced a typed call's value.")
    return Check("typed", "unknown", "The model obeyed the schema, so nothing shows that its value was left free.")


async def _check_guard(server: Server, name: str, tool: str, level: Level | None) -> Check:
    """The check called `name`, of whether the guard holds back an invalid call to a tool at some level."""
    case = _TEST.with_tools([Tool(tool, _TOOL.description, _NO_LABEL)]).with_params(max_tokens=server.thinking_room)
    if refusal := server.refusal(case, level):
        return Check(name, "unknown", refusal)
    reply = await server.requester().send(case, level)
    if reply.error:
        return Check(name, "failed", f"A guarded request failed: {reply.error}")
    if reply.calls:
        return Check(name, "failed", "A call that breaks its schema was released.")
    if not reply.was_declined or reply.finish_reason == "length":
        return Check(name, "unknown", "The model made no whole call, so the guard had none to check.")
    return Check(name, "ok", "The guard declined a call that breaks its schema, and gave the reason.")


async def _check_policy(server: Server, status: PolicyStatus) -> Check:
    """Offers tools that the policy gives levels to, as a plain client would. Its message names none of them."""
    if status.problem:
        return Check("policy", "failed", policy_warnings(status)[0])
    # A tool for each of the first rules, and one for the default.
    names = [re.sub(r"[*?]", "x", rule) for rule in list(status.tools)[:MOST_RULES_TRIED]]
    wanted = {name: level for name in [*names, _TOOL.name] if (level := status.policy.level_for(name))}
    found = f"The policy is {policy_text(status)}."
    if not wanted:
        return Check("policy", "unknown", f"{found} No test tool's name fits its rules.")
    offer = chat.new_case(_PROMPT, [Tool(name, _TOOL.description, _SCHEMA) for name in wanted])
    reply = await server.requester().send(offer.with_params(temperature=0, max_tokens=_SHORT_REPLY), None)
    if reply.error:
        return Check("policy", "failed", f"{found} A plain request failed: {reply.error}")
    if reply.figures is None or reply.figures.masked is None:
        return Check("policy", "unknown", f"{found} The probe could not tell whether a mask ran.")
    if not reply.figures.masked and set(wanted.values()) == {"guarded"}:  # with this parser, the guard has no mask
        guarded = await _check_guard(server, "policy", next(iter(wanted)), None)
        return Check("policy", guarded.state, f"{found} {guarded.message}")
    if not reply.figures.masked:
        return Check("policy", "failed", f"{found} A plain request was not masked.")
    held = reply.figures.held.levels if reply.figures.held else {}
    missed = [name for name, level in wanted.items() if held.get(name) != level]
    tried = count(len(wanted), "test tool")
    if missed:
        return Check("policy", "failed", f"{found} Of {tried}, {len(missed)} did not get the level that it gives.")
    return Check("policy", "ok", f"{found} A plain request got the level that it gives for {tried}.")
