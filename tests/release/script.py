"""What the scripted server answers in the tests of the releases. The snapshots depend on every line of it."""

from strictui.runs.trial.cases import trial_cases
from tests.fakes.orders import ORDER, RIGHT, answer, candidate
from tests.fakes.server import Reply, held_levels, is_strict, prompt_of, recorded
from tests.fakes.xray import GARAGE_XRAY
from tests.helpers import GARAGE, read_tools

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
KITCHEN = "Now make the kitchen 35 degrees."  # the last prompt of the Responses and the Messages request


def script(body):
    prompt = prompt_of(body)
    if "structured_outputs" in body:
        return _EXTRACTED[prompt]
    if prompt == "Fail.":
        return Reply(status=400, text="That is not allowed.")
    if prompt == KITCHEN:
        arguments = {"room": "kitchen", "degrees": 25 if is_strict(body) else 35}
        return Reply([(body["tools"][0]["function"]["name"], arguments)], reasoning="It is cold.")
    if not prompt.startswith(GARAGE):
        return recorded(body)
    if "tools" not in body:
        return Reply(text=_PROGRAM)
    if held_levels(body) == {"set_thermostat": "typed"}:
        return Reply([("set_thermostat", {"room": "garage", "degrees": 35})])
    if not is_strict(body):
        return Reply([("set_thermostat", '"{\\"room\\": \\"garage\\", \\"degrees\\": 35}"')], reasoning="It is warm.")
    if "null" in str(body["tools"]):
        return Reply([("set_thermostat", {"room": None, "degrees": 20})])
    return Reply([("set_thermostat", {"room": "office", "degrees": 20})], xray=GARAGE_XRAY)


def trial_script(tools_file):
    """A model that writes what each case of a trial asks for. Strict bends a forbidden call into an ordinary one."""
    tools = {tool.name: tool for tool in read_tools(tools_file)}
    abouts = {case.prompt: case.settings.schema_trial for case in trial_cases(tools.values(), 0).cases}
    ordinary = {about.tool: about.asked for about in abouts.values() if about.kind == "control"}

    def answer_case(body):
        about = abouts[prompt_of(body)]
        is_bent = is_strict(body) and not tools[about.tool].validator.is_valid(about.asked)
        return Reply([(about.tool, ordinary[about.tool] if is_bent else about.asked)])

    return answer_case
