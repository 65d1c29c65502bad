"""A call as each model family writes it."""

import json
from functools import partial

END = "<|im_end|>"


def plain(value):
    return value if isinstance(value, str) else json.dumps(value)


def hermes(arguments):
    return f"<tool_call>\n{json.dumps({'name': 'tool', 'arguments': arguments})}\n</tool_call>"


def qwen(arguments):
    body = "".join(f"<parameter={key}>\n{plain(value)}\n</parameter>\n" for key, value in arguments.items())
    return f"<tool_call>\n<function=tool>\n{body}</function>\n</tool_call>"


def glm(arguments, gap=""):
    pairs = [f"<arg_key>{key}</arg_key>{gap}<arg_value>{plain(value)}</arg_value>" for key, value in arguments.items()]
    return gap.join(["<tool_call>tool", *pairs, "</tool_call>"])


def deepseek(arguments, mark="｜DSML｜", wrapper="tool_calls"):
    body = ""
    for key, value in arguments.items():
        is_string = json.dumps(isinstance(value, str))
        body += f'<{mark}parameter name="{key}" string="{is_string}">{plain(value)}</{mark}parameter>\n'
    return f'<{mark}{wrapper}>\n<{mark}invoke name="tool">\n{body}</{mark}invoke>\n</{mark}{wrapper}>'


FORMATS = {
    "hermes": hermes,
    "qwen": qwen,
    "glm47": glm,
    "glm45": partial(glm, gap="\n"),
    "deepseek_v4": deepseek,
    "deepseek_v41": partial(deepseek, mark="｜DSML｜ ", wrapper="calls"),
}


def forcings(result):
    codes = ("forced", "steered", "dropped_key", "unexplained")
    return [(each.code, each.path) for each in result.findings if each.code in codes]
