"""Draft-conditioned decoding: a free draft, then a strict call with that draft in its context."""

from strictui.checks.shape import judge
from strictui.core.case import Case
from strictui.core.jsondata import dumps
from strictui.core.result import LaneResult
from strictui.lanes.base import Asker, Lane

_FINALISE = "That was only a draft, and nothing was run. Now give its final version. If it names tools, call them."


async def _run(asker: Asker, case: Case) -> LaneResult:
    draft = judge(case, await asker.ask(case, "off"))
    if draft.outcome == "error":
        return draft
    calls = [f"{call.name} {call.arguments if call.decoded is None else dumps(call.decoded)}" for call in draft.calls]
    text = "\n".join(filter(None, [draft.text.strip(), *calls])) or draft.reasoning.strip()
    conditioned = case.followed_by({"role": "assistant", "content": text}, {"role": "user", "content": _FINALISE})
    result = judge(case, await asker.ask(conditioned, "parameter"))
    result.steps = [["draft", text]]
    return result


DRAFT = Lane("draft", "A free draft, then a strict call that sees it.", _run, masks=True, same_prompt=False)
