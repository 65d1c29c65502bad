"""Draft-conditioned decoding: a free draft, then a strict call with that draft in its context."""

from strictui.checks.shape import judge
from strictui.lanes.base import Lane, Requester
from strictui.model.case import Case, text_of
from strictui.model.result import LaneResult
from strictui.util.jsondata import dumps

_FRAME = "\n\nHere is a draft of the answer, which has not been run:\n"


def _with_draft(case: Case, draft: str) -> Case:
    """It joins the last message. As a turn of its own, a model takes it for work that is already done."""
    *earlier, last = case.messages
    parts = last.get("content")
    content = (
        [*parts, {"type": "text", "text": _FRAME + draft}]
        if isinstance(parts, list)
        else text_of(last) + _FRAME + draft
    )
    return case.setting(messages=[*earlier, last | {"content": content}])


async def _run(requester: Requester, case: Case) -> LaneResult:
    draft = judge(case, await requester.ask(case, "off"))
    if draft.outcome == "error":
        return draft
    calls = [f"{call.name} {call.arguments if call.decoded is None else dumps(call.decoded)}" for call in draft.calls]
    text = "\n".join(filter(None, [draft.text.strip(), *calls])) or draft.reasoning.strip()
    result = judge(case, await requester.ask(_with_draft(case, text), "parameter"))
    result.steps = [["draft", text]]
    return result


DRAFT = Lane("draft", "A free draft, then a strict call that sees it.", _run, masks=True, same_prompt=False)
