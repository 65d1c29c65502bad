"""Run by an engine's Python: what vLLM's own tags and parsers do with some calls. JSON in, and one line of JSON out.

The input has a schema, and some texts of arguments for each parser.
"""

import json
import sys
from unittest.mock import MagicMock

import vllm.parser.harmony  # noqa: F401 - it registers the openai parser's tag
import xgrammar
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.tool_parsers import ToolParserManager
from vllm.tool_parsers.structural_tag_registry import get_model_structural_tag
from vllm.tool_parsers.tool_strict_level import ToolStrictLevel


def styles(node, schema):
    """The style of each place in a tag that holds the whole schema."""
    if isinstance(node, dict) and node.get("json_schema") == schema:
        return {node["style"]}
    members = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return set().union(*(styles(member, schema) for member in members))


def takes_any_order(tag):
    return '"any_order": true' in json.dumps(tag)


def reply(node, arguments):
    """The text of a reply that makes one call under a tag."""
    match node["type"]:
        case "json_schema":
            return arguments
        case "const_string":
            return node["value"]
        case "sequence":
            return "".join(reply(element, arguments) for element in node["elements"])
        case "tag":
            return node["begin"] + reply(node["content"], arguments) + node["end"]
        case _:
            return reply(node["tags"][0], arguments)


def outcome(parser_class, request, tag, arguments):
    text = reply(tag["format"], arguments)
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]), max_threads=1)
    matcher = xgrammar.GrammarMatcher(
        compiler.compile_structural_tag(json.dumps(tag)), terminate_without_stop_token=True
    )
    passed = matcher.accept_string(text)
    tokenizer = MagicMock(chat_template="", all_special_tokens=[], all_special_ids=[])
    tokenizer.get_vocab.return_value = {}
    calls = parser_class(tokenizer, request.tools).extract_tool_calls(text, request).tool_calls
    read = [json.loads(call.function.arguments) for call in calls]
    return {"text": text, "passed": passed, "accepted": passed and matcher.is_terminated(), "read": read}


def main():
    question = json.load(sys.stdin)
    schema = question["schema"]
    tools = [{"type": "function", "function": {"name": "f", "parameters": schema}}]
    request = ChatCompletionRequest(model="m", messages=[], tools=tools, tool_choice="required")
    answers = {}
    for name in ToolParserManager.list_registered():
        try:
            parser_class = ToolParserManager.get_tool_parser(name)
        except ImportError:  # it needs a package that the engine lacks
            answers[name] = None
            continue
        model = getattr(parser_class, "structural_tag_model", None)
        answers[name] = {"tagged": model is not None, "styles": [], "any_order": False, "outcomes": []}
        if model:
            level = ToolStrictLevel.PARAMETER
            tag = get_model_structural_tag(model, request.tools, "required", False, strict_level=level).model_dump()
            answers[name]["styles"] = sorted(styles(tag, schema))
            answers[name]["any_order"] = takes_any_order(tag)
            texts = question["texts"].get(name, [])
            answers[name]["outcomes"] = [outcome(parser_class, request, tag, text) for text in texts]
    print(json.dumps(answers))


if __name__ == "__main__":
    main()
