"""How the model families that vLLM parses mark a call and a thought in the text of a reply.

Hermes     <tool_call>{"name": "NAME", "arguments": {"KEY": "VALUE"}}</tool_call>
Qwen       <tool_call><function=NAME><parameter=KEY>VALUE</parameter></function></tool_call>
GLM        <tool_call>NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value></tool_call>
DeepSeek   <｜DSML｜invoke name="NAME"><｜DSML｜parameter name="KEY" string="true">VALUE</｜DSML｜parameter>…
MiniMax    <invoke name="NAME"><parameter name="KEY">VALUE</parameter></invoke>
Gemma      <|tool_call>call:NAME{KEY:<|"|>VALUE<|"|>}<tool_call|>
Mistral    [TOOL_CALLS]NAME[ARGS]{"KEY": "VALUE"}
Kimi K2    <|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>{"KEY": "VALUE"}<|tool_call_end|>
Kimi K3    <|open|>call tool="NAME" index="1"<|sep|><|open|>argument key="KEY" type="string"<|sep|>VALUE…
Llama 4    <|python_start|>[NAME(KEY="VALUE")]<|python_end|>

With a reasoning parser, the server sends the thought apart. Without one, it is the start of the text.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from strictui.model.reply import Reply

# What opens a call, and means nothing else.
_OPENER = (
    r"<(?:\w+[:_])?tool_calls?>|<\|tool_calls?(?:_section)?(?:_begin|_start)?\|?>|<｜tool▁calls?▁begin｜>"
    r"|\[TOOL_CALLS\]|<\|python_(?:tag|start)\|>|<start_function_call>"
    r"""|<\|open\|>\s*(?:tools\s*<\|sep\|>|call tool=")"""
)
_DSML = r"\s?[|｜]{1,2}\s?DSML\s?[|｜]"  # DeepSeek's mark, whose bars a model may double, space or write in ASCII
# An opener, or a later part of a call that is as sure a sign of one.
_SURE_SIGN = re.compile(rf"{_OPENER}|<function[=_]\w|<invoke name=|<{_DSML}|to=functions\.\w")
# A part of some format's call that has no business within a value. A parser that missed its end leaves it there.
_IN_VALUE = re.compile(
    rf"{_OPENER}|</?{_DSML}|</(?:\w+[:_])?tool_calls?>|<(?:function|parameter)=|<(?:invoke|parameter) name="
    r"""|</(?:parameter|invoke)\b|</?arg_(?:key|value)>|<\|"\|>|<[|｜]tool[_▁]call"""
)
# What is left of a call once its special tokens are stripped. It counts only with an offered tool's NAME.
# These forms follow vLLM's parsers, and are not taken from the replies of real models.
_STRIPPED_CALLS = (
    r"call:NAME\{",  # Gemma
    r"""(?<![\w\\])NAME(?:\[ARGS\]|\{\s*(?:\}|"[^"\n]{1,200}"\s*:))""",  # Mistral
    r"functions\.NAME:\d+\s*\{",  # Kimi K2
    r'call tool="NAME"',  # Kimi K3
    r"""(?:^|[.!?:] {0,3})\[NAME\((?:\)[\],]|\s*\w+ ?= ?(?:["'\d\[{-]|True|False|None))""",  # Llama 4
    r"NAME\s*<arg_key>",  # GLM
)
_JSON_CALL = re.compile(r'\{\s*"name"\s*:\s*"([^"]+)"\s*,\s*"(?:arguments|parameters)"\s*:')
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
# Beside a call that is known to be there, more may be taken for its wrapper.
_WRAPPER = (
    rf"{_OPENER}|<[|｜](?![^<>]*end)[^<>]*call[^<>]*>"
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

# The sign of each markup, with the parsers of vLLM that read it, the commonest first. The first sign that fits wins.
_READERS = {
    r"<seed:tool_call>": ("seed_oss",),
    r"<function=[^<>]+>\s*<(?:parameter=|/function>)": (
        "qwen3_coder", "qwen3_xml", "qwen4", "granite_toolcall_parser", "mimo", "step3p5", "step5",
    ),
    r"<arg_key>": ("glm47", "glm45", "ling3", "hy_v3", "hy_v4", "poolside_v1"),
    rf"<{_DSML}": ("deepseek_v32", "deepseek_v4", "deepseek_v41"),
    r"<｜tool▁calls?▁begin｜>": ("deepseek_v31", "deepseek_v3"),
    r"<minimax:tool_call>": ("minimax_m2", "minimax_m3"),
    r"<start_function_call>": ("functiongemma",),
    r"<\|tool_call>": ("gemma4",),
    r"\[TOOL_CALLS\]": ("mistral",),
    r"<\|tool_call_begin\|>": ("kimi_k2",),
    r'<\|open\|>\s*call tool="': ("kimi_k3",),
    r"<\|python_start\|>": ("llama4_pythonic",),
    r"<\|python_tag\|>": ("llama3_json", "llama4_json"),
    r"<tool_call>\s*\{": ("hermes", "granite4", "qwen3_json"),
}  # fmt: skip


def parsers_of(text: str) -> tuple[str, ...]:
    """The tool parsers that read the markup of a call in a text. There are none where it does not show whose it is."""
    return next((readers for sign, readers in _READERS.items() if re.search(sign, text)), ())


def holds_call(text: str, tools: Iterable[str]) -> bool:
    """Whether the text of a reply that has no parsed call holds one. A model may put such a call in a code block."""
    names = [name for name in tools if name in text]
    return bool(_SURE_SIGN.search(text)) or _has_json_call(text, names) or _has_stripped_call(text, names)


def holds_further_call(text: str, tools: Iterable[str], called: Iterable[str]) -> bool:
    """Whether the text beside parsed calls holds another. Code, and JSON that repeats a call, only speak of one."""
    prose = _CODE.sub(" ", text)
    names = {name for name in tools if name in prose}
    if _SURE_SIGN.search(prose) or _has_stripped_call(prose, names):
        return True
    return _has_json_call(prose, names.difference(called))


def stray_in(value: str, conversation: str) -> str | None:
    """The first piece of call markup in a value that the conversation does not hold too."""
    return next((found[0] for found in _IN_VALUE.finditer(value) if found[0] not in conversation), None)


def _has_json_call(text: str, names: Iterable[str]) -> bool:
    return not set(names).isdisjoint(_JSON_CALL.findall(text))


def _has_stripped_call(text: str, names: Iterable[str]) -> bool:
    any_name = "|".join(map(re.escape, sorted(names)))
    if not any_name:
        return False
    forms = "|".join(_STRIPPED_CALLS).replace("NAME", f"(?:{any_name})")
    return bool(re.search(forms, _CODE.sub(" ", text), re.MULTILINE))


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


class _Markers(NamedTuple):
    """How a family of models opens and closes a thought, and a reasoning parser of vLLM's that reads them."""

    opener: str
    closer: str
    parser: str


_MARKERS = (
    _Markers("<think>", "</think>", "qwen3"),
    _Markers("[THINK]", "[/THINK]", "mistral"),
    _Markers("<seed:think>", "</seed:think>", "seed_oss"),
    _Markers("<mm:think>", "</mm:think>", "minimax_m3"),
    _Markers("<|open|>think<|sep|>", "<|close|>think<|sep|>", "kimi_k3"),
    _Markers("<|channel>thought", "<channel|>", "gemma4"),
)


class ThoughtInText(NamedTuple):
    """A reply's text that begins with a thought, taken apart."""

    thought: str
    answer: str | None  # None if the thought never ends
    parser: str  # a reasoning parser that would have taken it out


def thought_in_text(text: str) -> ThoughtInText | None:
    """The thought that a text begins with. It may have no opener, which some chat templates write in the prompt."""
    text = text.lstrip()
    for opener, closer, parser in _MARKERS:
        thought, closed, answer = text.partition(closer)
        if text.startswith(opener):
            return ThoughtInText(thought.removeprefix(opener), answer if closed else None, parser)
        # A closer that does not end its line is more likely to be spoken of than used.
        if closed and opener not in thought and answer[:1] in ("", "\n"):
            return ThoughtInText(thought, answer, parser)
    return None


def answer_text(reply: Reply) -> str:
    """A reply's text, without any thought that it begins with."""
    found = thought_in_text(reply.text)
    return reply.text if found is None else found.answer or ""


def was_cut_in_thought(reply: Reply, *, begins_in_thought: bool) -> bool:
    """Whether the token limit ended a reply before its thought did.

    `begins_in_thought` says that a text with no marker is a thought too, as it is when the prompt has the opener.
    """
    if reply.finish_reason != "length" or reply.calls or reply.runaway:
        return False
    if reply.reasoning:
        return not reply.text
    if found := thought_in_text(reply.text):
        return found.answer is None
    return begins_in_thought and bool(reply.text.strip())
