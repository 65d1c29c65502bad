"""Results and turns that the tests of the checks, the report and the screens share."""

import json

from strictui.api.chat import new_case
from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool
from tests.fakes.xray import xray
from tests.helpers import evaluated, obj, settings, turn_of

TEXT = {"type": "string"}
WEATHER = obj(
    "days",
    "note",
    "hourly",
    "order",
    "unit",
    "stops",
    city=TEXT,
    days={"type": "integer", "maximum": 7},
    note=TEXT | {"maxLength": 12},
    hourly={"type": "boolean"},
    order=TEXT | {"pattern": r"^ORD-\d{6}$"},
    unit={"enum": ["celsius", "fahrenheit"], "default": "celsius"},
    stops={"type": "array", "maxItems": 1},
) | {"additionalProperties": False}
PROMPT = "Oslo or Bergen for 14 days or 3, in kelvin, for 7 people. Order 482913. Note: bring warm clothes."
OSLO = {"city": "Oslo"}
BERGEN = {"city": "Bergen"}
COMMA = '{"city": "Oslo",}'


def case_of(**written):
    case = new_case(PROMPT, [Tool("weather", None, WEATHER), Tool("news", None, WEATHER)])
    return case.with_settings(settings(**written))


def twice(arguments):
    return json.dumps(json.dumps(arguments))


def result(case, reply, forced=None):
    """`reply` is a Reply, one call's arguments, or a list of calls. `forced` is (got, wanted), or () for no token."""
    if not isinstance(reply, Reply):
        named = [each if isinstance(each, tuple) else ("weather", each) for each in _listed(reply)]
        reply = Reply([Call(name, each if isinstance(each, str) else json.dumps(each)) for name, each in named])
    if forced is None:
        return evaluated(case, reply)
    text = "".join(f'{{"name": "{call.name}", "arguments": {call.arguments}}}' for call in reply.calls) or "No."
    if not forced:
        return evaluated(case, reply, xray(text))
    before, _, after = text.partition(forced[0])
    return evaluated(case, reply, xray(before, forced, after))


def _listed(reply):
    return reply if isinstance(reply, list) else [reply]


def judge(case, loose, masked, loose_again=None, masked_again=None):
    return turn_of(case, loose=loose, strict=masked, loose_again=loose_again, strict_again=masked_again).lane("strict")


def turn(loose, masked, forced=None, case=None):
    case = case or case_of()
    return judge(case, None if loose is None else result(case, loose), result(case, masked, forced))


def said(effect):
    return effect.why_unknown or (effect.harms[0].kind if effect.harms else effect.effect)


CUT_OFF = Reply([Call("weather", '{"city": "Os')], finish_reason="length")
RUNAWAY = Reply([Call("weather", '{"city":   ')], runaway=True)
IN_TEXT = Reply(text='<tool_call>{"name": "weather"')
ENCODING = (' {"', ' "{')  # the token by which a mask undoes double encoding
