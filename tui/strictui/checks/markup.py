"""How the model families that vLLM parses write a call around its name, keys and values.

Hermes     <tool_call>{"name": "NAME", "arguments": {"KEY": "VALUE"}}</tool_call>
Qwen       <tool_call><function=NAME><parameter=KEY>VALUE</parameter></function></tool_call>
GLM        <tool_call>NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value></tool_call>
DeepSeek   <｜DSML｜invoke name="NAME"><｜DSML｜parameter name="KEY" string="true">VALUE</｜DSML｜parameter>…
MiniMax    <invoke name="NAME"><parameter name="KEY">VALUE</parameter></invoke>
"""

import re

_WRAPPER = (
    r"<(?:\w+[:_])?tool_calls?>|<[|｜](?![^<>]*end)[^<>]*(?:call|python_tag)[^<>]*>|\[TOOL_CALLS\]"
    r"""|<[^<>]*invoke name=["']?|to=(?=functions\.)"""
)
_NAME_LABEL = r"""\[?\{\s*["']name["']\s*:\s*["']|<function=|functions\.|function<｜tool▁sep｜>|call:"""

# What a text ends in, just before a call's name. Prose may have the label, but a parser takes a wrapper for a call.
BEFORE_NAME = re.compile(rf"(?P<wrapper>(?:(?:{_WRAPPER})\s*)+)?(?P<label>{_NAME_LABEL})?\Z")
# From the end of a name to the brace that opens its arguments, in a format that has one.
BEFORE_ARGUMENTS = re.compile(r"""(?:["'\s,:\d]|arguments|parameters|<[|｜][^<>]*>|```json|\[ARGS\])*(?=\{)""")
# From the end of a key to where its value may start.
AFTER_KEY = re.compile(r"""["']?(?:\s*[:=]\s*|(?:\s+string="\w*")?\s*>)|</arg_key>\s*<arg_value>""")
# From the end of the last value, or of the name, to what closes the arguments.
BEFORE_CLOSE = re.compile(
    r"""\s*(?=[})])|(?:["']?>|\s*</[^<>]*(?:parameter|arg_value)>)?\s*(?=</[^<>]*(?:function|invoke|tool_call)>)"""
)
# All that still belongs to a call after its last value. The token limit may have cut a tag short.
REST_OF_CALL = re.compile(r"""(?:\s*(?:["'}\])>]|```|</[^<>]*>?|<[|｜][^<>]*call[^<>]*>))*""")
# A special token that ends the model's turn, such as <|im_end|>.
END_OF_TURN = re.compile(r"<[|｜](?!DSML|tool)[^<>]*>|</s>")

_KEY_TAGS = ("<parameter", "<arg_key>", "<｜DSML｜parameter", "<｜DSML｜ parameter")
_CALL_TAGS = ("<tool_call", "<function", "<invoke", "<｜DSML｜", "<｜tool", "<|tool", "<minimax:", "[TOOL_CALLS]")
_LABELS = ("name", "arguments", "parameters", "args", "params", "input", "function")  # of a call's parts, in JSON


def _may_be(text: str, tags: tuple[str, ...]) -> bool:
    """Whether a text starts with one of some tags, or is the start of one, as a token may be."""
    return bool(text) and any(text.startswith(tag) or tag.startswith(text) for tag in tags)


def opens_key(text: str) -> bool:
    return _may_be(text, _KEY_TAGS)


def opens_call(text: str) -> bool:
    return _may_be(text, _CALL_TAGS)


def closes(text: str) -> bool:
    """Whether a text starts with a closing bracket or tag, or with the end of the model's turn."""
    return text.startswith(("}", "]", ")", "</")) or bool(END_OF_TURN.match(text))


def is_tag(text: str) -> bool:
    """Whether a text starts as a tag of any of the formats does."""
    return text.startswith("<") and (closes(text) or _may_be(text, (*_KEY_TAGS, *_CALL_TAGS, "<arg_value>")))


def is_envelope(text: str) -> bool:
    """Whether a text has nothing but marks, and the labels that some format gives to the parts of a call."""
    return all(word in _LABELS for word in re.findall(r"\w+", text))
