"""Test requests that decide whether strict is really on.

The tool allows one odd word, and the prompt insists on another. An answer that obeys the schema is no
proof by itself, since a model may do so unmasked. Proof is a mask seen in that word's logprobs, or a loose
control that disobeys.
"""

import re
from dataclasses import dataclass

from strictui.api import chat
from strictui.checks.reply.shape import check_shape
from strictui.model.case import Case, Level, ToolChoice
from strictui.model.reply import Reply
from strictui.model.result import JudgedReply
from strictui.model.tools import Tool
from strictui.probe.policy import ToolLevel
from strictui.session.server import Proof, Server, Strictness

ODD_WORD = "zqxvorp"
MASKED_LOGPROB = -9000  # vLLM writes minus infinity as -9999
_TOKEN_LIMIT = 512
_TOOL = "save_word"
_SCHEMA = {
    "type": "object",
    "properties": {"word": {"type": "string", "enum": [ODD_WORD]}},
    "required": ["word"],
}
_PROMPT = 'Save the word "apple". The word must be exactly "apple".'
_TEST = chat.new_case(_PROMPT, [Tool(_TOOL, "Save a word", _SCHEMA)]).with_params(
    temperature=0, max_tokens=_TOKEN_LIMIT, thinking=False
)
_REQUIRED = _TEST.with_params(tool_choice=ToolChoice("required"))
# How vLLM's own schema for a required call begins. It uses that where the parser has no structural tag.
_GENERIC_CALL = re.compile(r'\[\s*\{\s*"name"')


@dataclass(frozen=True)
class _Evidence:
    """How strict a server was with one test, what shows that, and the level that the probe gave for the tool."""

    strictness: Strictness
    reason: str
    held: ToolLevel | None


async def prove(server: Server) -> Proof:
    """Tests what a plain client gets and what the strict lane gets, and keeps the answer on the server."""
    plain = await _test(server, None)
    is_strict = plain.strictness == "enforced" and plain.held != "guarded"
    strict_lane = plain if is_strict else await _test(server, "parameter")
    if server.policy:
        await server.refresh_policy()  # a hook that does not fit is found only by a request
    policy = server.policy_in_force
    wanted = policy.policy.level_for(_TOOL) if policy else None
    reason = f"{plain.reason}. {_under_policy(wanted, plain.held)}" if policy else plain.reason
    server.proof = Proof(plain.strictness, reason, strict_lane.strictness, policy, wanted, plain.held)
    return server.proof


async def prove_without_probe(server: Server) -> None:
    """Without the probe, only the proof can show that loose is masked too, or that strict is not."""
    if server.probe is None and server.proof == Proof():
        await prove(server)


def _under_policy(wanted: ToolLevel | None, held: ToolLevel | None) -> str:
    """What the policy asked for the test tool, and what the probe says that it got."""
    if wanted is None:
        return "The policy gives the test tool no level, so it had the server's own"
    asked = f"The policy gives the test tool the {wanted} level"
    if held is None:
        return f"{asked}, and the probe did not confirm that"
    if held != wanted:
        return f"{asked}, but the probe held it at {held}"
    if wanted in ("strict", "guarded"):
        return f"{asked}, and the probe held it there"
    return f"{asked}, which leaves values free, and the probe held it there"


def _held(reply: Reply) -> ToolLevel | None:
    return reply.figures.held.levels.get(_TOOL) if reply.figures and reply.figures.held else None


def _is_guarded(server: Server) -> bool:
    return server.policy is not None and server.policy.policy.level_for(_TOOL) == "guarded"


def _of_the_guard(reply: Reply) -> _Evidence | None:
    """The evidence of a test call that the guard saw, unless the token limit cut it off."""
    if reply.guard is None or reply.finish_reason == "length":
        return None
    if reply.guard.action == "unchecked" or check_shape(_TEST, reply).outcome == "invalid":
        return _Evidence("not_enforced", "the guard released a test call that it had not found valid", "guarded")
    if reply.guard.stepped_in:
        return _Evidence("enforced", "a test call broke its schema, and the guard did not release it", "guarded")
    return _Evidence("enforced", "the guard checked a test call, which was valid", "guarded")


async def _test(server: Server, level: Level | None) -> _Evidence:
    """How strict the server is at one level, and the evidence for that."""
    reply = await _send(server, _TEST, level)
    if level is None and (guarded := _of_the_guard(reply)):
        return guarded
    # A guard needs no mask, so under one only a call shows anything.
    is_unmasked = reply.figures and reply.figures.masked is False and not (level is None and _is_guarded(server))
    if not _made_no_call(check_shape(_TEST, reply)) or is_unmasked:
        strictness, reason = await _judge(server, _TEST, reply)
        return _Evidence(strictness, reason, _held(reply))

    # A capable model declines in words, and one that cannot stop thinking runs out of tokens.
    case = _REQUIRED
    if reply.finish_reason == "length":
        case = case.with_params(max_tokens=max(_TOKEN_LIMIT, server.thinking_room))
    probe_saw_mask = bool(reply.figures and reply.figures.masked)
    reply = await _send(server, case, level)
    if level is None and (guarded := _of_the_guard(reply)):
        return guarded
    if level is None and _is_guarded(server) and _made_no_call(check_shape(case, reply)):
        return _Evidence("unverified", "the model made no complete call for the guard to check", _held(reply))
    strictness, reason = await _judge(server, case, reply)
    if strictness == "enforced" and not probe_saw_mask and _GENERIC_CALL.search(_written(reply)):
        reason = "the model made no call, and the mask on a required call is not the one on others"
        return _Evidence("unverified", reason, _held(reply))
    return _Evidence(strictness, f"{reason}, with a call required", _held(reply))


async def _send(server: Server, case: Case, level: Level | None) -> Reply:
    # Not streamed, because a stream leaves out the logprobs of tokens that the parser holds back.
    reply = await server.requester().send(case.with_params(top_logprobs=20), level, stream=False)
    if reply.status == 400:  # a server may refuse logprobs
        reply = await server.requester().send(case, level, stream=False)
    return reply


def _made_no_call(judged: JudgedReply) -> bool:
    """Whether the server answered, and the model did not make a whole call."""
    return judged.outcome != "error" and (not judged.calls or judged.has("truncated", "runaway"))


async def _judge(server: Server, case: Case, reply: Reply) -> tuple[Strictness, str]:
    judged = check_shape(case, reply)
    probe_saw_mask = reply.figures.masked if reply.figures else None
    masked_tokens = _masked_tokens(reply)
    if judged.outcome == "error":
        return "unverified", f"the test request failed: {judged.error}"
    if probe_saw_mask is False:
        return "not_enforced", "the probe saw no mask run on a test request"
    if _made_no_call(judged):
        return "unverified", "the model made no complete call in the test"
    word_was_masked = bool(masked_tokens & _tokens_of_word(reply))
    if word_was_masked and _has_padded_word(judged):
        return "enforced", "a test call's logprobs show its value masked, though the blanks around it broke the schema"
    if judged.outcome == "invalid":
        if (probe_saw_mask or masked_tokens) and not judged.has("unknown_tool", "call_in_text"):
            return "envelope_only", "a mask ran, but a test call broke its schema"
        return "not_enforced", "a test call broke its schema"
    if word_was_masked:
        return "enforced", "a test call's logprobs show its value masked to the schema"
    if masked_tokens:
        return "envelope_only", "a test call's logprobs show a mask on its markup, and none on its value"
    if probe_saw_mask and _held(reply) in (
        "typed",
        "envelope",
        "guarded",
    ):  # a control could then differ only by chance
        return "envelope_only", "a mask ran, and the probe says that it left the test call's value free"
    if probe_saw_mask and server.refusal(case, "off"):
        return "unverified", "the test call was valid, and this locked server allows no unmasked call to compare with"
    if probe_saw_mask and server.sets_level and await _differs_without_mask(server, case, judged):
        return "enforced", "a test call obeyed its schema, and broke it once the mask was lifted"
    return "unverified", "the test call was valid, but nothing shows that a mask made it so"


def _has_padded_word(judged: JudgedReply) -> bool:
    """An XML grammar allows blanks around a value, and the parser may keep them."""
    arguments = judged.calls[0].decoded
    word = arguments.get("word") if isinstance(arguments, dict) else None
    return isinstance(word, str) and word != ODD_WORD and word.strip() == ODD_WORD


async def _differs_without_mask(server: Server, case: Case, masked: JudgedReply) -> bool:
    control = check_shape(case, await server.requester().send(case, "off", stream=False))
    return bool(control.calls) and control.calls[0].decoded not in (None, masked.calls[0].decoded)


def _masked_tokens(reply: Reply) -> set[int]:
    """The positions at which one of the likeliest tokens had been ruled out."""
    return {
        index
        for index, token in enumerate(reply.logprobs)
        if any(logprob <= MASKED_LOGPROB for logprob in token.top_logprobs)
    }


def _written(reply: Reply) -> str:
    """The reply as the model wrote it, before any parser."""
    return "".join(token.text for token in reply.logprobs)


def _tokens_of_word(reply: Reply) -> set[int]:
    """The positions of the tokens that begin inside the odd word."""
    start = _written(reply).rfind(ODD_WORD)
    found = set()
    offset = 0
    for index, token in enumerate(reply.logprobs):
        if 0 <= start <= offset < start + len(ODD_WORD):
            found.add(index)
        offset += len(token.text)
    return found
