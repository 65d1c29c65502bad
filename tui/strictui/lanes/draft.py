"""Draft-conditioned decoding: a free draft, then a strict call with that draft in its context."""

from strictui.checks.reply.shape import check_shape
from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case
from strictui.model.result import JudgedReply, Step
from strictui.util.jsondata import dumps

_FRAME = "\n\nHere is a draft of the answer, which has not been run:\n"


def _draft_text(draft: JudgedReply) -> str:
    lines = []
    if draft.text.strip():
        lines.append(draft.text.strip())
    for call in draft.calls:
        arguments = call.arguments if call.decoded is None else dumps(call.decoded)
        lines.append(f"{call.name} {arguments}")
    return "\n".join(lines) or draft.reasoning.strip()


async def _run(requester: Requester, case: Case) -> Answer:
    draft = await requester.send(case, "off")
    if draft.error is not None:
        return Answer(draft)
    text = _draft_text(check_shape(case, draft))
    # It joins the last message. As a message of its own, a model takes it for work that is already done.
    reply = await requester.send(case.with_text_appended(_FRAME + text), "parameter")
    return Answer(reply, steps=[Step("draft", text)])


DRAFT = Lane(
    "draft", "A free draft, then a strict call that sees it.", _run, masks=True, same_prompt=False, level="off"
)
