"""Suites and tool files as other programs write them, and as people mistype them."""

import json
from pathlib import Path

import pytest

from strictui.api.cases import case_from, read_cases
from strictui.model.tools import tools_from, tools_text
from strictui.runs.bench.suite import open_suite
from strictui.tool_sources.sources import read_file
from strictui.util.errors import InputError
from tests.fakes.server import Reply
from tests.fakes.weather import BROKEN_TOOLS, FUNCTION, GOOD, WEATHER
from tests.helpers import obj, write_lines

USER = {"role": "user", "content": "Oslo for 3 days?"}
REQUEST = {"messages": [USER], "tools": [WEATHER]}
LABELS = {"expected": [{"name": "get_weather", "arguments": GOOD}]}


def cases_in(text, name="s.jsonl"):
    Path(name).write_text(text)
    return list(read_cases(Path(name)))


@pytest.mark.parametrize(
    "record",
    [
        {"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": REQUEST | {"model": "m"}},
        {"custom_id": "a", "url": "/chat/completions", "body": REQUEST},
        {"messages": [USER], "functions": [FUNCTION]},
    ],
)
@pytest.mark.parametrize("lines", [1, 2])
def test_other_forms_give_the_same_request_and_tools(record, lines):
    path = write_lines(Path("s.jsonl"), [record | {"strictui": LABELS}] * lines)
    assert [(case.request, case.written_settings) for case in read_cases(path)] == [(REQUEST, LABELS)] * lines
    assert [tool.to_json() for tool in read_file(path).tools] == [WEATHER]


def test_a_batch_line_names_its_api():
    responses = {"custom_id": "a", "url": "/v1/responses", "body": {"input": "Hi"}}
    messages = {"custom_id": "a", "params": {"messages": [USER]}}
    assert [case_from(line, "").api for line in (responses, messages)] == ["responses", "messages"]


@pytest.mark.parametrize("name", ["s.jsonl", "s.json"])
@pytest.mark.parametrize("between", ["\n", "\n\n// next\n", ",\n"])
@pytest.mark.parametrize("text", [json.dumps(REQUEST, indent=2), json.dumps(REQUEST).replace(' "tools"', '\n "tools"')])
def test_pretty_printed_records(name, between, text):
    assert [case.request for case in cases_in(between.join([text] * 3), name)] == [REQUEST] * 3


def test_a_pretty_printed_record_is_named_by_its_line():
    first = json.dumps(REQUEST, indent=2) + "\n"
    line = first.count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: this is not a chat request"):
        cases_in(first + '{\n  "prompt": "x"\n}')
    with pytest.raises(InputError, match=f"line {line + 1}, .*cut off"):
        cases_in(first + '{\n  "messages": [')


def test_the_older_functions_keep_their_choice_and_history():
    call = {"name": "get_weather", "arguments": "{}"}
    history = [USER, {"role": "assistant", "function_call": call}, {"role": "function", "content": "Rain"}]
    case = case_from({"messages": history, "functions": [FUNCTION], "function_call": {"name": "get_weather"}}, "")
    _, asked, answered = case.messages
    assert (case.params.tool_choice.name, asked.calls[0].name) == ("get_weather", "get_weather")
    assert (answered.role, answered.call_id) == ("tool", asked.calls[0].id)


def bfcl_line(number):
    function = {"name": "sky.get", "parameters": {"type": "dict", "properties": {"days": {"type": "float"}}}}
    return {"id": f"simple_{number}", "question": [[USER]], "function": [function]}


def test_bfcls_own_file_finds_each_answer_by_its_id():
    path = write_lines(Path("mine.json"), [bfcl_line(1)])
    suite = open_suite(str(path))
    assert next(suite.cases(1))[1].settings.expected is None and "no possible_answer/mine.json" in suite.notes[0]

    Path("possible_answer").mkdir()
    answers = [{"id": f"simple_{n}", "ground_truth": [{"sky.get": {"days": [n]}}]} for n in range(2)]
    write_lines("possible_answer" / path, answers)
    ((_, case),) = open_suite(str(path)).cases(1)
    assert (case.prompt, case.settings.expected[0].allowed) == (USER["content"], {"days": [1]})
    assert read_file(path).tools[0].schema == {"type": "object", "properties": {"days": {"type": "number"}}}


def saying(message):
    return REQUEST | {"messages": [message]}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        *[
            (REQUEST | {"strictui": {key: []}}, f'"{key}".*Did you mean expected')
            for key in ("expcted", "excepted", "Expected", "expected ", "expect", "expected_calls")
        ],
        (REQUEST | {"strictui": {"expected": [{"name": "a", "argumnets": GOOD}]}}, "Did you mean arguments"),
        (REQUEST | {"StrictUI": LABELS}, "Did you mean strictui"),
        ({"messages": [USER], "Tools": [WEATHER]}, "Did you mean tools"),
        *[(saying(USER | {"role": role}), "message 1.*mean user") for role in ("User", " user", "usr", "human")],
        (REQUEST | {"messages": [USER | {"role": "ｓｙｓｔｅｍ"}, USER]}, "Did you mean system"),
        (saying({"role": "user", "Content": "Hi"}), "Did you mean content"),
        (saying({"role": "user", "text": "Hi"}), "has no content"),
        (saying(USER | {"content": [{"type": "Text", "text": "Hi"}]}), "part 1.*Did you mean text"),
        (saying(USER | {"content": [{"type": "text", "txt": "Hi"}]}), "part 1 has no text"),
        ({"input": [USER, {"type": "function_cal_output", "output": "x"}]}, "mean function_call_output"),
        (REQUEST | {"functions": [FUNCTION]}, "both tools and functions"),
        ({"custom_id": "a", "url": "/v1/embeddings", "body": {"input": "x"}}, "takes no tools"),
        (bfcl_line(0) | {"question": [[USER], [USER]]}, "single-turn"),
        (bfcl_line(0) | {"function": [{}]}, "not a case of BFCL's"),
    ],
)
def test_what_would_be_lost_is_refused_by_place(record, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        list(read_cases(write_lines(Path("s.jsonl"), [REQUEST, record])))


def test_keys_and_roles_of_ones_own_are_allowed():
    own = {"id": 1, "note": "", "action": "", "result": 1, "expected_answer": "Rain", "selected": True}
    case = case_from({"messages": [{"role": "document", "content": "x"}, USER], "strictui": own}, "")
    assert case.written_settings == own


@pytest.mark.parametrize("mark", [{"version": 1, "recorded": "today"}, {"results": []}])
def test_what_strictui_stored_opens_with_its_misspellings(mark):
    assert case_from(REQUEST | {"strictui": mark | {"expcted": []}}, "").prompt == USER["content"]


def test_built_in_tools_are_noted_and_a_namespace_is_opened():
    namespace = {"type": "namespace", "name": "sky", "tools": [{"type": "function", **FUNCTION}]}
    notes = []
    for document in ([{"type": "web_search"}, namespace], namespace):
        assert [tool.name for tool in tools_from(document, "f", on_note=notes.append)] == ["sky__get_weather"]
    assert len(notes) == 1 and "web_search" in notes[0]


@pytest.mark.parametrize("broken", [*(each for each, _ in BROKEN_TOOLS), {"type": "retrieval"}, {"parameters": {}}])
def test_saving_an_unusable_tool_neither_loses_nor_hides_it(broken):
    tools = tools_from([WEATHER, broken], "f")
    assert [bool(tool.problem) for tool in tools] == [False, True]
    assert json.loads(tools_text(tools))["tools"] == [WEATHER, broken]


@pytest.mark.parametrize("schema", [{}, {"type": "object"}, {"additionalProperties": {}}, obj() | {"x-ui": {}}])
def test_a_schema_without_fields_is_usable(schema):
    assert tools_from({"name": "ping", "description": None, "parameters": schema}, "f")[0].problem is None


@pytest.mark.parametrize("broken", [BROKEN_TOOLS[0][0], {"type": "retrieval"}])
@pytest.mark.parametrize(
    ("request_", "usable"),
    [
        ({"messages": [USER]}, WEATHER),
        ({"input": "Hi"}, {"type": "function", **FUNCTION}),
        ({"messages": [USER], "strictui": {"api": "messages"}}, {"name": "a", "input_schema": {}}),
    ],
)
def test_an_unusable_tool_can_be_taken_out_of_each_api(broken, request_, usable):
    case = case_from(request_ | {"tools": [broken, usable]}, "")
    assert len(case.withheld_tools) == 1
    assert case.with_tools(tool for tool in case.tools.values() if not tool.problem).request["tools"] == [usable]


def test_a_suite_runs_without_its_unusable_tools(cli, server):
    broken = BROKEN_TOOLS[0][0]
    server.script = lambda body: Reply([("get_weather", GOOD)])
    needs_it = {"tools": [broken, WEATHER], "strictui": {"expected": [{"name": "broken"}]}}
    lines = [{"tools": [broken, WEATHER, {"type": "retrieval"}]}, {"tools": [broken]}, needs_it]
    path = write_lines(Path("s.jsonl"), [REQUEST | line for line in lines])
    done = cli("bench", path, "--url", server.url, "--json")
    assert done.status == 0 and "line 1: a tool cannot be used" in done.err and '"retrieval"' in done.err
    assert [(lane["valid_turns"], lane["errors"]) for lane in done.json["lanes"].values()] == [(1, 2)] * 2
    assert "broken" not in json.dumps(server.requests)

    done = cli("bench", write_lines(path, [REQUEST | {"tools": [broken]}]), "--url", server.url)
    assert done.status == 2 and "line 1, tool broken" in done.err


def test_ask_and_trial_go_on_beside_an_unusable_tool(cli, server):
    server.script = lambda body: Reply([("get_weather", GOOD)])
    Path("t.json").write_text(json.dumps([BROKEN_TOOLS[0][0], WEATHER]))
    done = cli("ask", USER["content"], "--tools", "t.json", "--url", server.url)
    assert done.status == 0 and done.out.count("✓ valid") == done.out.count("A tool was not offered") == 2
    made = cli("trial", "--tools", "t.json", "--dry-run", "--json").json
    assert (list(made["tools"]), list(made["untried"])) == (["get_weather"], ["broken"])
    assert '"invalid_schema"' in cli("audit", "t.json", "--json").out


@pytest.mark.parametrize("pattern", [r"^((?!--)[a-z0-9]+-?)+$", r"^[\w-.]+$"])
def test_awkward_patterns_get_a_trial_an_audit_and_a_run(cli, server, pattern):
    tool = {"name": "t", "parameters": obj(slug={"type": "string", "pattern": pattern})}
    Path("t.json").write_text(json.dumps(tool))
    assert cli("trial", "--tools", "t.json", "--dry-run", "--json").json["untried"] == {}
    assert "invalid_schema" not in json.dumps(cli("audit", "t.json", "--json").json)

    server.script = lambda body: Reply([("t", {"slug": "a" * 47 + "!_2"})])
    path = write_lines(Path("s.jsonl"), [REQUEST | {"tools": [tool]}])
    for option in ("--name", "--resume"):
        done = cli("bench", path, "--url", server.url, option, "slugs", "--json")
        assert [(lane["valid_turns"], lane["errors"]) for lane in done.json["lanes"].values()] == [(0, 0)] * 2
