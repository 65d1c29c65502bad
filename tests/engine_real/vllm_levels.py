"""Run by an engine's Python: puts requests through vLLM's parsers and the probe, and tries calls on their grammars.

It answers each line of JSON with one. `hooked.py` has the other end, and says what the fields mean.
"""

import json
import logging
import os
import re
import sys
import tempfile
from pathlib import Path
from unittest.mock import MagicMock

from strictui.probe import asking, held_note, level_hook, patching, protocol
from strictui.probe.deployment import deployment

level_hook.install()  # before vLLM loads, as in a server

import xgrammar  # noqa: E402
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest  # noqa: E402
from vllm.entrypoints.openai.responses.protocol import ResponsesRequest  # noqa: E402
from vllm.exceptions import VLLMValidationError  # noqa: E402
from vllm.parser import ParserManager  # noqa: E402
from vllm.sampling_params import SamplingParams  # noqa: E402
from vllm.tool_parsers import ToolParserManager  # noqa: E402
from vllm.v1.serial_utils import MsgpackDecoder, MsgpackEncoder  # noqa: E402
from vllm.v1.structured_output.backend_xgrammar import validate_xgrammar_grammar  # noqa: E402

# A tag may name a marker by its token's id, as ergo's does. A reply's text then has that token's spelling.
CONTROL_TOKENS = [f"<control {number}>" for number in range(8)]
VOCABULARY = xgrammar.TokenizerInfo(CONTROL_TOKENS, stop_token_ids=[0])
COMPILER = xgrammar.GrammarCompiler(VOCABULARY, max_threads=1, cache_enabled=False)


class EveryToken(dict):
    """A vocabulary that has whichever special token a parser looks for."""

    def __missing__(self, token):
        return self.setdefault(token, len(self) + 1)

    def __contains__(self, token):
        return True

    def get(self, token, default=None):
        return self[token]


TOKENIZER = MagicMock(chat_template="", all_special_tokens=[], all_special_ids=[], init_kwargs={})
TOKENIZER.get_vocab.return_value = EveryToken(first=1)
TOKENIZER.control_ids = EveryToken()


class Warnings(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(record.getMessage())


def deploy(folder, policy, locked):
    path = Path(folder, "policy.yaml")
    path.write_text(policy or "")
    os.environ[protocol.POLICY_VARIABLE] = str(path) if policy else ""
    os.environ[protocol.LOCK_VARIABLE] = str(int(locked))
    deployment.__init__()
    deployment.start()


def parser_class(name, flag):
    level = {"tool_strict_level": flag} if flag else {}
    return ParserManager.get_parser(name, enable_auto_tools=True, is_harmony=name == "openai", **level)


def request_from(body):
    return (ResponsesRequest if "input" in body else ChatCompletionRequest).model_validate(body)


def reply(node, tool, arguments):
    """The text of a reply that makes one call under a tag, by the first way to it that names the tool."""
    match node["type"]:
        case "json_schema":
            return arguments
        case "const_string":
            return node["value"]
        case "token":
            return CONTROL_TOKENS[node["token"]]
        case "regex":  # Kimi numbers its calls
            return "0"
        case "optional" | "any_text":
            return ""
        case "sequence":
            return "".join(reply(element, tool, arguments) for element in node["elements"])
        case "tag":
            end = node["end"][0] if isinstance(node["end"], list) else node["end"]
            parts = (node["begin"], node["content"], end)
            return "".join(part if isinstance(part, str) else reply(part, tool, arguments) for part in parts)
    if "content" in node:
        return reply(node["content"], tool, arguments)
    ways = node.get("tags") or node["elements"]
    return reply(next((way for way in ways if tool in json.dumps(way)), ways[0]), tool, arguments)


def accepts(grammar, tag, call):
    text = reply(tag["format"], call["tool"], call["arguments"]) * call["times"]
    matcher = xgrammar.GrammarMatcher(grammar, terminate_without_stop_token=False)
    pieces = re.split(r"(<control \d>)", text.replace(call["tool"], call["written_as"] or call["tool"]))
    is_open = all(
        matcher.accept_token(CONTROL_TOKENS.index(piece)) if piece in CONTROL_TOKENS else matcher.accept_string(piece)
        for piece in pieces
    )
    return is_open and matcher.is_completed()


def as_the_scheduler_gets(request):
    params = request.to_sampling_params(100, {})
    return MsgpackDecoder(SamplingParams).decode(MsgpackEncoder().encode(params))


def outcome(question):
    body = question["body"]
    request = request_from(json.loads(json.dumps(body)))
    before = request.model_dump(include={"tools", "tool_choice"})
    make_parser = parser_class(question["parser"], question["flag"])
    passage = asking.Passage(deployment.policy(), question["is_watched"])
    try:
        for _ in range(question["rounds"]):
            parser = make_parser(TOKENIZER, request.tools)
            if request.tool_choice != "none":
                with asking.passing(passage):
                    request = parser.adjust_request(request=request.model_copy())
        params = as_the_scheduler_gets(request)
        text = params.structured_outputs.structural_tag if params.structured_outputs else None
        if text:
            validate_xgrammar_grammar(params)
    except VLLMValidationError as error:
        return {"refusal": str(error)}
    accepted = []
    if text and question["calls"]:
        grammar = COMPILER.compile_structural_tag(text)
        tag = json.loads(text)
        accepted = [accepts(grammar, tag, call) for call in question["calls"]]
    return {
        "tag": text,
        "grammar": repr(params.structured_outputs),
        "held": json.loads(held_note.text_in(params.extra_args) or "null"),
        "request_kept": request.model_dump(include={"tools", "tool_choice"}) == before,
        "accepted": accepted,
        "counted": {call["tool"]: passage.mask.level_of(call["tool"]) for call in question["calls"]},
    }


def usable_parsers():
    """The parsers that can be made with no model at hand."""
    names = []
    for name in ToolParserManager.list_registered():
        try:
            parser_class(name, None)(TOKENIZER, [])
        except Exception:
            continue
        names.append(name)
    return names


def main(answers):
    warnings = Warnings()
    logging.getLogger("strictui").addHandler(warnings)
    print(json.dumps(usable_parsers()), file=answers, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for line in sys.stdin:
            question = json.loads(line)
            warnings.lines = []
            patching.faults.clear()
            deploy(folder, question["policy"], question["locked"])
            try:
                answer = outcome(question)
            except Exception as error:
                logging.exception("The question failed.")
                answer = {"crash": repr(error)}
            answer |= {"warnings": warnings.lines, "faults": patching.faults, "status": deployment.policy_status()}
            print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    with os.fdopen(int(sys.argv[1]), "w") as pipe:  # vLLM logs to standard output
        main(pipe)
