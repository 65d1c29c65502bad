"""What the scripted server answers in the tests of the releases. The snapshots depend on every line of it."""

from tests.fakes.orders import ORDER, RIGHT, answer, candidate
from tests.fakes.server import Reply, is_strict, prompt_of, recorded
from tests.fakes.xray import GARAGE_XRAY
from tests.helpers import GARAGE

_EXTRACTED = {
    ORDER: answer(RIGHT),
    "A few A100 for 1.5 hours, not in Paris.": answer(
        candidate(
            gpu_model=("A100", "A100"), count=("A few", 3), duration_hours=("1.5 hours", 1.5), city=("Paris", "Paris")
        )
    ),
    "Thanks for the invoice.": Reply(text='{"candidates": [', finish="length"),
}
_PROGRAM = "```python\nset_thermostat(room='garage', degrees=35)\nprint('done')\n```"


def script(body):
    prompt = prompt_of(body)
    if "structured_outputs" in body:
        return _EXTRACTED[prompt]
    if prompt == "Fail.":
        return Reply(status=400, text="That is not allowed.")
    if not prompt.startswith(GARAGE):
        return recorded(body)
    if "tools" not in body:
        return Reply(text=_PROGRAM)
    if not is_strict(body):
        return Reply([("set_thermostat", '"{\\"room\\": \\"garage\\", \\"degrees\\": 35}"')], reasoning="It is warm.")
    if "null" in str(body["tools"]):
        return Reply([("set_thermostat", {"room": None, "degrees": 20})])
    return Reply([("set_thermostat", {"room": "office", "degrees": 20})], xray=GARAGE_XRAY)
