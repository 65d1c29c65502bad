"""Cases of a weather tool, and the scripts of a server that answers them."""

from strictui.api.chat import new_case
from strictui.model.tools import Tool
from tests.fakes.server import Reply, is_strict, prompt_of
from tests.helpers import obj, settings

CITY = {"type": "string", "maxLength": 12}
WEATHER = Tool("get_weather", None, obj("days", city=CITY, days={"type": "integer", "maximum": 7}))
NEWS = Tool("get_news", None, obj(city=CITY))
OSLO = {"city": "Oslo"}
NO_GUARD = ["off", "function", "parameter"]  # the levels of a probe that has none
ALL_LANES = ("--lanes", "loose,typed,guarded,strict")


def weather(arguments, **more):
    return Reply([("get_weather", arguments)], **more)


FINE = weather(OSLO)
FOURTEEN = weather(OSLO | {"days": 14})
SEVEN = weather(OSLO | {"days": 7})


def case_of(number, **written):
    prompt = f"Weather in Oslo or Longyearbyen Airport, for 14 days, for 7 people. Request {100 + number}"
    return new_case(prompt, [WEATHER, NEWS]).with_settings(settings(**written))


def number_of(body):
    return int(prompt_of(body).split()[-1]) - 100


def level_of(body):
    """The guard's attempts are typed."""
    if is_strict(body):
        return "strict"
    return "typed" if body.get("vllm_xargs", {}).get("strictui_level") in ("typed", "guarded") else "loose"
