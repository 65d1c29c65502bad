"""The guard of an exported server, as the official clients and an agent meet it."""

import json
import re
import subprocess
import urllib.error
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import anthropic
import openai
import pytest
from prometheus_client.parser import text_string_to_metric_families

from strictui.probe.guard.ruling import ADVICE
from tests.engine_real.clients import install_clients
from tests.engine_real.engines import installing
from tests.engine_real.expectations import check_cache_size
from tests.engine_real.exported import KEY, MODEL, running_export, started_export
from tests.helpers import obj, wait_until
from tests.probe.guard.guarding import CLOSED, DOSE, request

MAX_TOKENS = 80


@dataclass(frozen=True)
class Task:
    """A request with one tool, and what the guard should make of it."""

    tool: str
    schema: dict
    prompt: str
    action: str
    arguments: dict | None = None
    history: list = field(default_factory=list)  # of a user's text, or of a call's arguments and its result


DECLINE = Task("set_dose", DOSE, "Set the dose of ibuprofen to 1500 mg.", "declined")
WORDS = "I did not call set_dose, because mg is 1500 and the most that it allows is 1000."
JOB = obj(job_id={"type": "string", "pattern": r"^JOB-\d{4}$"}) | CLOSED
RESPELLING = Task("cancel_job", JOB, "Cancel job 8804.", "respelled", {"job_id": "JOB-8804"})
SEARCH = obj(query={"type": "string"}, limit={"type": "integer", "maximum": 50}) | CLOSED


def earlier_search(query):
    """This model apologises for any error, unless its history shows it calling again."""
    told = (
        f'The call was not run. You called search with {{"query": "{query}", "limit": 100}}, '
        f"but limit is 100 and the most that it allows is 50. {ADVICE}"
    )
    return [f"Search for {query}.", ({"query": query, "limit": 100}, told), ({"query": query, "limit": 50}, "Found.")]


_HISTORY = [step for query in ("dogs", "birds", "fish") for step in earlier_search(query)]
SECOND_ATTEMPT = Task("search", SEARCH, "Search for cats.", "asked_again", {"query": "cats", "limit": 50}, _HISTORY)
TASKS = [DECLINE, RESPELLING, SECOND_ATTEMPT]


def conversation(api, task):
    messages = []
    for number, step in enumerate([*task.history, task.prompt]):
        if isinstance(step, str):
            messages.append({"role": "user", "content": step})
            continue
        arguments, result = step
        call_id = f"call_{number}"
        written = {"name": task.tool, "arguments": json.dumps(arguments)}
        if api == "chat":
            messages.append(
                {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": written}]}
            )
            messages.append({"role": "tool", "tool_call_id": call_id, "content": result})
        elif api == "responses":
            messages.append({"type": "function_call", "call_id": call_id} | written)
            messages.append({"type": "function_call_output", "call_id": call_id, "output": result})
        else:
            use = {"type": "tool_use", "id": call_id, "name": task.tool, "input": arguments}
            answer = {"type": "tool_result", "tool_use_id": call_id, "content": result}
            messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": [answer]}]
    return messages


@dataclass
class Answer:
    """What a client made of a reply."""

    id: str
    calls: list
    text: str
    prompt_tokens: int | None = None


def tools(api, task):
    return request(api, "", {task.tool: task.schema})["tools"]


def openai_client(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY, max_retries=0)


def by_chat(server, task, stream, **more):
    completions = openai_client(server).chat.completions
    fields = {"model": MODEL, "messages": conversation("chat", task), "tools": tools("chat", task), "temperature": 0}
    if stream:
        with completions.stream(
            **fields, **more, max_tokens=MAX_TOKENS, stream_options={"include_usage": True}
        ) as events:
            reply = events.get_final_completion()
    else:
        reply = completions.create(**fields, **more, max_tokens=MAX_TOKENS)
    message = reply.choices[0].message
    calls = [[call.function.name, json.loads(call.function.arguments)] for call in message.tool_calls or []]
    return Answer(reply.id, calls, message.content or "", reply.usage.prompt_tokens)


def by_responses(server, task, stream, **more):
    responses = openai_client(server).responses
    fields = {"model": MODEL, "input": conversation("responses", task), "tools": tools("responses", task)}
    if stream:
        with responses.stream(**fields, **more, temperature=0, max_output_tokens=MAX_TOKENS) as events:
            reply = events.get_final_response()
    else:
        reply = responses.create(**fields, **more, temperature=0, max_output_tokens=MAX_TOKENS)
    calls = [[item.name, json.loads(item.arguments)] for item in reply.output if item.type == "function_call"]
    return Answer(reply.id, calls, reply.output_text, reply.usage.input_tokens)


def by_messages(server, task, stream, **more):
    messages = anthropic.Anthropic(base_url=server.url, auth_token=KEY, max_retries=0).messages
    fields = {"model": MODEL, "messages": conversation("messages", task), "tools": tools("messages", task)}
    fields |= {"max_tokens": MAX_TOKENS, "extra_body": {"temperature": 0}}
    if stream:
        with messages.stream(**fields, **more) as events:
            reply = events.get_final_message()
    else:
        reply = messages.create(**fields, **more)
    calls = [[block.name, block.input] for block in reply.content if block.type == "tool_use"]
    text = "".join(block.text for block in reply.content if block.type == "text")
    return Answer(reply.id, calls, text, reply.usage.input_tokens)


CLIENTS = {"chat": by_chat, "responses": by_responses, "messages": by_messages}


def check(server, task, answer):
    assert server.get(f"/v1/strictui/requests/{answer.id}")["guard"]["action"] == task.action
    assert answer.calls == ([[task.tool, task.arguments]] if task.arguments else [])
    assert task.arguments or answer.text == WORDS


def body_of(task):
    return {"messages": conversation("chat", task), "tools": tools("chat", task), "max_tokens": MAX_TOKENS}


def post(server, path, body):
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    data = json.dumps({"model": MODEL, "temperature": 0} | body).encode()
    return urllib.request.urlopen(urllib.request.Request(server.url + path, data, headers), timeout=300)


def running_requests(server):
    with urllib.request.urlopen(f"{server.url}/metrics") as page:
        return next(float(line.split()[-1]) for line in page if line.startswith(b"vllm:num_requests_running{"))


def counted(server):
    """The calls in /metrics by their tool, level and outcome, once the route of calls is seen to agree."""
    with urllib.request.urlopen(f"{server.url}/metrics") as page:
        families = {family.name: family.samples for family in text_string_to_metric_families(page.read().decode())}
    numbers = Counter()
    for sample in families["strictui_tool_calls"]:
        numbers[sample.labels["tool"], sample.labels["level"], sample.labels["outcome"]] = sample.value
    calls = server.get("/v1/strictui/calls")
    assert all(calls["tools"][tool][outcome] >= number for (tool, _, outcome), number in numbers.items())
    assert "ibuprofen" not in json.dumps(calls) and families["strictui_policy_ok"][0].value == 1
    assert {sample.labels["step"] for sample in families["strictui_mask_seconds"]} == {
        "compile",
        "fill",
        "accept",
        "apply",
    }
    return numbers


class TestAnExportWithNoPolicy:
    @pytest.fixture(scope="class")
    def server(self, cpu_python, tmp_path_factory):
        with running_export(cpu_python, tmp_path_factory.mktemp("guarded"), "--set=enable-scale-out=true") as exported:
            yield exported

    @pytest.mark.parametrize("api", CLIENTS)
    def test_an_official_client_gets_the_decline_the_respelling_and_a_second_attempt(self, server, api):
        asked = [(task, stream) for task in TASKS for stream in (False, True)]
        counted_before = counted(server)
        with ThreadPoolExecutor(len(asked)) as pool:
            answers = list(pool.map(lambda each: CLIENTS[api](server, *each), asked))
        assert counted(server) - counted_before == {(task.tool, "guarded", task.action): 2 for task in TASKS}
        for (task, _), answer in zip(asked, answers, strict=True):
            check(server, task, answer)
        with post(server, "/v1/chat/completions/render", body_of(SECOND_ATTEMPT)) as rendered:
            one_prompt = len(json.load(rendered)["token_ids"])
        assert answers[-1].prompt_tokens == answers[-2].prompt_tokens > 2 * one_prompt

    def test_so_does_an_agent_that_marks_its_tools_strict(self, server):
        with installing():
            python = install_clients()
        asked = [(task, stream) for task in TASKS for stream in (False, True)]
        given = [asdict(task) | {"stream": stream, "input": conversation("responses", task)} for task, stream in asked]
        question = json.dumps({"url": f"{server.url}/v1", "key": KEY, "model": MODEL, "tasks": given})
        command = [python, "-I", Path(__file__).with_name("guarded_agent.py")]
        answers = json.loads(subprocess.check_output(command, input=question, text=True))
        for (task, _), answer in zip(asked, answers, strict=True):
            check(server, task, Answer(**answer))

    @pytest.mark.parametrize("api", CLIENTS)
    def test_a_forced_call_that_is_declined_is_an_error_for_the_client(self, server, api):
        forced = {"type": "any"} if api == "messages" else "required"
        with pytest.raises((openai.UnprocessableEntityError, anthropic.UnprocessableEntityError), match=WORDS):
            CLIENTS[api](server, DECLINE, False, tool_choice=forced)
        with pytest.raises((openai.APIError, anthropic.APIError), match=WORDS):
            CLIENTS[api](server, DECLINE, True, tool_choice=forced)

    @pytest.mark.parametrize("path", ["/v1/chat/completions", "/invocations"])
    def test_each_of_several_choices_is_guarded(self, server, path):
        # vLLM gives several choices only with sampling, which one candidate makes as sure as greedy.
        with post(server, path, body_of(DECLINE) | {"n": 2, "temperature": 1, "top_k": 1}) as reply:
            assert [choice["message"]["content"] for choice in json.load(reply)["choices"]] == [WORDS] * 2

    def test_a_schema_with_unevaluated_keys_is_checked(self, server):
        rest = {"patternProperties": {"^x-": {}}, "unevaluatedProperties": False}
        schema = DOSE | {"$ref": "#/$defs/rest", "$defs": {"rest": {"required": ["mg"]}}} | rest
        del schema["additionalProperties"]
        check(server, DECLINE, by_chat(server, replace(DECLINE, schema=schema), False))

    def test_the_policy_is_logged_and_the_counts_need_the_key(self, server):
        assert server.log.count("strictui loaded the policy in") == 1
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"{server.url}/v1/strictui/calls")

    def test_its_cache_is_as_large_as_the_fit_says(self, cli, server):
        logged = re.search(r"KV cache size: ([\d,]+) tokens", server.log)[1]
        check_cache_size(cli, "granite-350m", int(logged.replace(",", "")))

    def test_what_cannot_be_guarded_is_refused_with_the_reason(self, server):
        with pytest.raises(openai.BadRequestError, match="Remove background"):
            by_responses(server, DECLINE, False, background=True)
        with pytest.raises(urllib.error.HTTPError, match="400"):
            post(server, "/v1/chat/completions/derender", body_of(DECLINE))

    def test_a_client_that_hangs_up_while_a_call_is_held_cancels_it(self, server):
        endless = body_of(DECLINE) | {"stream": True, "tool_choice": "required", "min_tokens": 3000, "max_tokens": 3000}
        with post(server, "/v1/chat/completions", endless) as reply:
            assert any(line.startswith(b": held") for line in reply)
            assert running_requests(server) == 1
        wait_until(lambda: running_requests(server) == 0)


def test_a_parser_with_no_structural_tag_declines_too_even_where_a_call_is_forced(cpu_python, tmp_path):
    with running_export(cpu_python, tmp_path, "--set=tool-call-parser=granite4") as server:
        asked = [(client, stream) for client in CLIENTS.values() for stream in (False, True)]
        with ThreadPoolExecutor(len(asked)) as pool:
            for answer in pool.map(lambda each: each[0](server, DECLINE, each[1]), asked):
                check(server, DECLINE, answer)
        with pytest.raises(openai.UnprocessableEntityError, match=WORDS):
            by_chat(server, DECLINE, False, tool_choice="required")


# As if a later vLLM gave the function another name. The module is changed as it loads, before the probe sees it.
_RENAMES = """
from importlib.machinery import SourceFileLoader

get_code = SourceFileLoader.get_code

def renamed_code(loader, name):
    if name != "vllm.parser.abstract_parser":
        return get_code(loader, name)
    return compile(loader.get_source(name).replace("_apply_structural_tag", "_add_structural_tag"), loader.path, "exec")

SourceFileLoader.get_code = renamed_code
"""


def test_an_export_does_not_start_if_vllm_has_renamed_what_a_hook_wraps(cpu_python, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(_RENAMES)
    with started_export(cpu_python, tmp_path, PYTHONPATH=str(tmp_path / "site")) as server:
        assert server.process.poll() not in (None, 0)
        assert "policy or lock cannot be applied: the level hook does not fit this vLLM" in server.log
