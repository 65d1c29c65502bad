"""Run by the engine's Python for policy.py: JSON in, and one line of JSON out."""

import asyncio
import json
import sys
from statistics import mean, quantiles
from time import perf_counter

import xgrammar
from transformers import AutoTokenizer
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.parser import ParserManager
from vllm.parser.abstract_parser import DelegatingParser
from vllm.v1.structured_output.backend_xgrammar import validate_xgrammar_grammar

from strictui.probe import asking, level_hook, patching
from strictui.probe.deployment import deployment
from strictui.probe.middleware import Guard
from tests.fakes.asgi import ScriptedApp, Visit
from tests.fakes.server import Reply

REQUEST_PAIRS = 30
GRAMMAR_PAIRS = 3
COMPILE_THREADS = 8  # as vLLM has it


class Server:
    """The API process's work on a request's tools, with a clock between the probe and vLLM's own step."""

    def __init__(self, tokenizer):
        self._tokenizer = tokenizer
        self._build_seconds = 0.0
        build = DelegatingParser._apply_structural_tag

        def timed_build(parser, request):
            started = perf_counter()
            adjusted = build(parser, request)
            self._build_seconds = perf_counter() - started
            return adjusted

        DelegatingParser._apply_structural_tag = timed_build
        deployment.start()
        level_hook.install()
        self._parser_class = ParserManager.get_parser("hermes", enable_auto_tools=True)

    def handle(self, body, level):
        """A new request's tag, and the milliseconds of each part. With no level, the policy applies."""
        asked = {"vllm_xargs": {"strictui_level": level}} if level else {}
        request = ChatCompletionRequest.model_validate_json(json.dumps(body | asked))
        parser = self._parser_class(self._tokenizer, request.tools)
        started = perf_counter()
        request = parser.adjust_request(request)
        probe_seconds = perf_counter() - started - self._build_seconds
        params = request.to_sampling_params(100, {})
        started = perf_counter()
        validate_xgrammar_grammar(params)
        seconds = {"probe": probe_seconds, "build": self._build_seconds, "validate": perf_counter() - started}
        tag = params.structured_outputs.structural_tag
        assert ('"any_order": true' in tag) == (level != "parameter") and not patching.faults
        return tag, {part: each * 1e3 for part, each in seconds.items()}


async def guard_time(server, workload):
    """The milliseconds that the guarded level adds to a valid, streamed call: in the level hook, and around the app."""
    call = workload["calls"][0]
    body = workload["body"] | {"stream": True, "vllm_xargs": {"strictui_level": "guarded"}}
    app = ScriptedApp(lambda body: Reply([(call["name"], call["arguments"])]))
    seconds = []
    for outermost in (Guard(app), app):
        started = perf_counter()
        visit = await Visit().run(outermost, "/v1/chat/completions", body)
        seconds.append(perf_counter() - started)
        assert visit.body == app.sent[-1]
    with asking.passing(asking.Passage(deployment.policy(), is_safe=True)):
        return (seconds[0] - seconds[1]) * 1e3 + server.handle(workload["body"], "guarded")[1]["probe"]


async def request_times(server, workload):
    pairs = []
    for _ in range(REQUEST_PAIRS + 1):
        policy, strict = (server.handle(workload["body"], level)[1] for level in (None, "parameter"))
        pairs.append({"policy": policy, "strict": strict, "guard": await guard_time(server, workload)})
    return pairs[1:]  # the first fills the caches


def fill_times(grammar, token_ids, mask):
    """The microseconds of each token's fill, or None if the grammar rejects the call."""
    matcher = xgrammar.GrammarMatcher(grammar)
    times = []
    for token in token_ids:
        started = perf_counter()
        matcher.fill_next_token_bitmask(mask)
        times.append((perf_counter() - started) * 1e6)
        if not matcher.accept_token(token):
            return None
    return times


def grammar_times(server, tokenizer, vocabulary, workloads):
    """Pairs of typed's figure and strict's. Fills are timed on the calls that both accept."""
    mask = xgrammar.allocate_token_bitmask(1, vocabulary.vocab_size)
    found = {"compile": [], "mean": [], "p99": []}
    for _ in range(GRAMMAR_PAIRS):
        compiles = {"typed": [], "parameter": []}
        fills = {"typed": [], "parameter": []}
        for workload in workloads:
            grammars = {}
            for level in compiles:
                tag = server.handle(workload["body"], level)[0]
                compiler = xgrammar.GrammarCompiler(vocabulary, max_threads=COMPILE_THREADS)
                started = perf_counter()
                grammars[level] = compiler.compile_structural_tag(tag)
                compiles[level].append((perf_counter() - started) * 1e3)
            for call in workload["calls"]:
                text = f"<tool_call>\n{json.dumps(call, ensure_ascii=False)}\n</tool_call>"
                token_ids = tokenizer.encode(text, add_special_tokens=False)
                times = {level: fill_times(grammar, token_ids, mask) for level, grammar in grammars.items()}
                assert times["typed"], text
                if times["parameter"]:
                    for level in fills:
                        fills[level] += times[level]
        found["compile"].append([mean(each) for each in compiles.values()])
        found["mean"].append([mean(each) for each in fills.values()])
        found["p99"].append([quantiles(each, n=100)[-1] for each in fills.values()])
    return found


def main():
    question = json.load(sys.stdin)
    tokenizer = AutoTokenizer.from_pretrained(question["model"])
    vocabulary = xgrammar.TokenizerInfo.from_huggingface(tokenizer)
    server = Server(tokenizer)
    workloads = question["workloads"]
    requests = asyncio.run(request_times(server, workloads["100 tools"][0]))
    grammars = {name: grammar_times(server, tokenizer, vocabulary, each) for name, each in workloads.items()}
    print(json.dumps({"requests": requests, "grammars": grammars}))


if __name__ == "__main__":
    main()
