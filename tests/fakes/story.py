"""A model for the demo. It answers as granite did, with X-rays of its steps."""

from strictui.api.cases import read_cases
from strictui.util.paths import DEMO, EXAMPLES
from tests.fakes.server import is_strict, prompt_of, recorded
from tests.fakes.xray import GARAGE_XRAY, xray

JOB_STEP, GARAGE_STEP, DOSE_STEP = STORY = list(read_cases(DEMO))
_, CONTROL_STEP, *_ = read_cases(EXAMPLES)
_XRAYS = {
    JOB_STEP.prompt: xray(
        *('<tool_call>\n{"name": "cancel_job", "arguments": {"job_id": "', ("JOB", "880")),
        '-8804"}}\n</tool_call>',
    ),
    GARAGE_STEP.prompt: GARAGE_XRAY,
    DOSE_STEP.prompt: xray(
        *('<tool_call>\n{"name": "set_dose", "arguments": {"mg": ', "150", ("}}\n", "0")),
        "</tool_call>",
    ),
}


def story_model(body):
    reply = recorded(body)
    if is_strict(body):
        reply.xray = _XRAYS.get(prompt_of(body))
    return reply
