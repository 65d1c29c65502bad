"""Call formats: how a model writes a call's arguments, and what vLLM's parser reads from them."""

from dataclasses import dataclass
from typing import Any

from strictui.engine import parsers
from strictui.engine.parsers import FormatName
from strictui.util.jsondata import Json, dumps, json_type, loads, same
from strictui.util.schema import ValueSchema


@dataclass(frozen=True)
class JsonFormat:
    """Arguments as one JSON object."""

    name: FormatName = "json"
    title: str = "JSON"
    style: str = "json"
    end: str = ""  # JSON ends itself

    def write(self, arguments: Any) -> str:
        return dumps(arguments)

    def as_read(self, schema: Json, arguments: Json) -> Json:
        return arguments


@dataclass(frozen=True)
class XmlFormat:
    """Arguments as one tag for each *parameter*, or top-level key, in the format's usual spacing.

    A string stands in its tag as it is, with no quotes or escapes. Any other value is JSON.
    """

    name: FormatName
    title: str
    style: str  # xgrammar's name for it
    opening: str  # with {key} and perhaps {is_string} to fill in
    closing: str
    separator: str  # between two parameters
    end: str  # what follows the last parameter, and ends the call
    padding: str = ""  # on each side of a value; the parser takes it off
    keeps_blanks: bool = False  # whether the grammar allows more blanks around a value, and the parser keeps those

    def write(self, arguments: Json) -> str:
        return self.separator.join(self._parameter(key, value) for key, value in arguments.items())

    def _parameter(self, key: str, value: Any) -> str:
        opening = self.opening.format(key=key, is_string=dumps(isinstance(value, str)))
        return f"{opening}{self.padding}{_bare(value)}{self.padding}{self.closing}"

    def as_read(self, schema: Json, arguments: Json) -> Json:
        """The arguments that the parser hands over. It goes by the schema's types, so 7 for a string is "7"."""
        whole = ValueSchema.at(schema)
        return {key: _read(value, whole.member(key)) for key, value in arguments.items()}


CallFormat = JsonFormat | XmlFormat

JSON = JsonFormat()
_FORMATS: tuple[CallFormat, ...] = (
    JSON,
    XmlFormat(
        name="qwen_xml",
        title="Qwen's XML",
        style="qwen_xml",
        opening="<parameter={key}>",
        closing="</parameter>",
        separator="\n",
        end="\n</function>\n</tool_call>",
        padding="\n",
        keeps_blanks=True,
    ),
    XmlFormat(
        name="mimo_xml",
        title="MiMo's XML",
        style="qwen_xml",
        opening="<parameter={key}>",
        closing="</parameter>",
        separator="",
        end="</function></tool_call>",
    ),
    XmlFormat(
        name="glm_xml",
        title="GLM's XML",
        style="glm_xml",
        opening="<arg_key>{key}</arg_key><arg_value>",
        closing="</arg_value>",
        separator="",
        end="</tool_call>",
    ),
    XmlFormat(
        name="minimax_xml",
        title="MiniMax's XML",
        style="minimax_xml",
        opening='<parameter name="{key}">',
        closing="</parameter>",
        separator="\n",
        end="\n</invoke>\n",
    ),
    XmlFormat(
        name="deepseek_xml",
        title="DeepSeek's XML",
        style="deepseek_xml",
        opening='<｜DSML｜parameter name="{key}" string="{is_string}">',
        closing="</｜DSML｜parameter>",
        separator="\n",
        end="\n</｜DSML｜invoke>\n",
    ),
    XmlFormat(
        name="deepseek_v41_xml",
        title="DeepSeek V4.1's XML",
        style="deepseek_v4_1_xml",
        opening='<｜DSML｜ parameter name="{key}" string="{is_string}">',
        closing="</｜DSML｜ parameter>",
        separator="\n",
        end="\n</｜DSML｜ invoke>\n",
    ),
)
FORMATS = {call_format.name: call_format for call_format in _FORMATS}


def format_of(parser: str | None) -> CallFormat | None:
    """The format to test for a tool parser: JSON if none is named, and None if its calls cannot be tested."""
    if parser is None:
        return JSON
    name = parsers.TAGGED.get(parser)
    return FORMATS[name] if name else None


def what_is_tested(parser: str | None) -> str:
    """The calls that an audit tests for a tool parser, in words to follow "tested as"."""
    call_format = format_of(parser)
    if call_format is None:
        return f"schemas alone, with no call of the {parser} parser"
    if parser is None:
        return "JSON calls, since no tool parser is known"
    if parser in parsers.ANY_KEY_ORDER:
        return f"JSON calls with keys in order, though the {parser} parser takes any order"
    return f"{call_format.title} calls, for the {parser} parser"


def _bare(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)


def _read(value: Any, parameter: ValueSchema) -> Any:
    """What a parser makes of a parameter's text, given its schema."""
    choices = parameter.choices
    types = set(parameter.types).union(*map(_types_of, choices))
    if not types or any(same(value, choice) for choice in choices):
        return value
    text = _bare(value)
    try:
        decoded = loads(text)
    except ValueError:
        return text
    is_meant_as_text = "string" in types and types.isdisjoint(_types_of(decoded))
    return text if is_meant_as_text or isinstance(decoded, str) else decoded


def _types_of(value: Any) -> set[str]:
    """The JSON Schema types that a value has."""
    return {"integer", "number"} if type(value) is int else {json_type(value)}
