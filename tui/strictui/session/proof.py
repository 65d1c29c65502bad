"""Test requests that decide whether strict is really on.

The tool allows one odd word, and the prompt insists on another. An answer that obeys the schema is no
proof by itself, since a model may do so unmasked. Proof is a mask seen in that word's logprobs, or a loose
control that disobeys.
"""

from strictui.checks.shape import judge
from strictui.lanes.base import Level
from strictui.model.case import Case
from strictui.model.reply import Turn
from strictui.model.tools import Tool
from strictui.session.server import Proof, Server
from strictui.util.jsondata import Json

ODD_WORD = "zqxvorp"
MASKED_LOGPROB = -9000  # vLLM writes minus infinity as -9999
_SCHEMA = {
    "type": "object",
    "properties": {"word": {"type": "string", "enum": [ODD_WORD]}},
    "required": ["word"],
}
_TEST = Case.of(
    'Save the word "apple". The word must be exactly "apple".',
    [Tool("save_word", "Save a word", _SCHEMA)],
    temperature=0,
    max_tokens=512,
    chat_template_kwargs={"enable_thinking": False, "thinking": False},
)


async def prove(server: Server) -> Proof:
    strict, reason = await _test(server, None)
    lane = strict if strict == "enforced" else (await _test(server, "parameter"))[0]
    server.proof = Proof(strict, reason, lane)
    return server.proof


async def _test(server: Server, level: Level | None) -> tuple[str, str]:
    # Not streamed, because a stream leaves out the logprobs of tokens that the parser holds back.
    turn = await server.requester().ask(_TEST.setting(logprobs=True, top_logprobs=20), level, stream=False)
    if turn.status == 400:  # a server may refuse logprobs
        turn = await server.requester().ask(_TEST, level, stream=False)
    result = judge(_TEST, turn)
    measured = (turn.figures or {}).get("masked")
    masked_at = [index for index, token in enumerate(turn.logprobs) if _shows_mask(token)]
    if result.outcome == "error":
        return "unverified", f"the test request failed: {result.error}"
    if measured is False:
        return "not_enforced", "the probe saw no mask run on a test request"
    if result.outcome == "no_call" or result.has("truncated", "runaway"):
        return "unverified", "the model made no complete call in the test"
    if result.outcome == "invalid":
        if (measured or masked_at) and not result.has("unknown_tool", "call_in_text"):
            return "envelope_only", "a mask ran, but a test call broke its schema"
        return "not_enforced", "a test call broke its schema"
    if set(masked_at) & _tokens_of_word(turn):
        return "enforced", "a test call's logprobs show its value masked to the schema"
    if masked_at:
        return "envelope_only", "a test call's logprobs show a mask on its markup, and none on its value"
    if measured and server.sets_level:
        control = judge(_TEST, await server.requester().ask(_TEST, "off", stream=False))
        if control.calls and control.calls[0].decoded not in (None, result.calls[0].decoded):
            return "enforced", "a test call obeyed its schema, and broke it once the mask was lifted"
    return "unverified", "the test call was valid, but nothing shows that a mask made it so"


def _shows_mask(token: Json) -> bool:
    choices = token.get("top_logprobs") if isinstance(token, dict) else None
    logprobs = [choice.get("logprob") for choice in choices or [] if isinstance(choice, dict)]
    return any(isinstance(value, int | float) and value <= MASKED_LOGPROB for value in logprobs)


def _tokens_of_word(turn: Turn) -> set[int]:
    texts = [str(token.get("token", "")) if isinstance(token, dict) else "" for token in turn.logprobs]
    start = "".join(texts).rfind(ODD_WORD)
    found, offset = set(), 0
    for index, text in enumerate(texts):
        if 0 <= start <= offset < start + len(ODD_WORD):
            found.add(index)
        offset += len(text)
    return found
