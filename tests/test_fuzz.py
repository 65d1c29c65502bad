"""Whatever a reader is given, it answers or names the fault. `make fuzz` runs these for minutes."""

import json
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from strictui.api.cases import read_cases
from strictui.api.chat import new_case
from strictui.audit import parts
from strictui.audit.auditor import audit_tool, fix_tool
from strictui.audit.known_rules import KnownRules
from strictui.checks.reply.shape import check_shape
from strictui.engine.diagnosis import diagnose
from strictui.engine.importing.importer import import_profile
from strictui.engine.launch.preflight import preflight
from strictui.engine.log import LaunchLog
from strictui.engine.profiles.catalogue import parse_profile
from strictui.lanes.rewritten import closed_schema
from strictui.model.figures import MaskCost
from strictui.model.findings import Change
from strictui.model.reply import Call, Reply
from strictui.model.result import Step
from strictui.model.tools import Tool
from strictui.playground.conversation import Conversation, Turn
from strictui.playground.toolbox import Toolbox
from strictui.session.workstation import Workstation
from strictui.ui.playground.comparison.table import ComparisonTable, Shown
from strictui.ui.playground.inspect import finding_detail, xray_text
from strictui.ui.playground.lane_text import transcript_text, verdict_text
from strictui.util.errors import InputError
from strictui.util.jsondata import dumps, leaves, pointer, split, with_value
from strictui.util.yamltext import parse_yaml
from tests.fakes.server import gpu, machine
from tests.fakes.xray import GARAGE_XRAY
from tests.helpers import (
    DATA,
    KNOWN_FLAGS,
    ROOT,
    case_for,
    command_for,
    evaluated,
    example,
    obj,
    read_reply,
    read_tools,
)
from tests.strategies import json_values, schemas

_SPLICES = [
    *'{}[]":,&*!|>#-?%\\\n\t\0',
    "null",
    "true",
    "[]",
    "{}",
    "1e999",
    "\\ud83c",
    "!!set ",
    "<<: ",
    "$ref",
    "-1",
    "北",
    "²",
]


@st.composite
def damaged(draw, *samples):
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = (
            text[:start]
            + draw(st.sampled_from(_SPLICES) | st.text(max_size=3))
            + text[start + draw(st.integers(0, 12)) :]
        )
    return text


@st.composite
def reshaped(draw, *documents):
    """Well-formed JSON, with other values in a few places. Damaged text seldom gets past the parser."""
    document = draw(st.sampled_from(documents))
    for _ in range(draw(st.integers(1, 3))):
        parts = draw(st.sampled_from([split(path) for path, _ in leaves(document)] or [[]]))
        kept = len(parts) - draw(st.integers(0, min(2, len(parts))))
        document = with_value(document, pointer(parts[:kept]), draw(json_values))
    return json.dumps(document)


def texts(folder, pattern):
    return [path.read_text()[:2500] for path in sorted(folder.glob(pattern))]


_PART = st.fixed_dictionaries(
    {},
    optional=dict.fromkeys(["index", "id", "type"], json_values)
    | {"function": st.dictionaries(st.sampled_from(["name", "arguments"]), json_values)},
)
_DELTA = st.fixed_dictionaries(
    {},
    optional={
        "content": json_values,
        "reasoning": json_values,
        "tool_calls": st.lists(_PART, max_size=2) | json_values,
    },
)
_EVENTS = st.lists(_DELTA, max_size=3).map(
    lambda deltas: "".join(
        f"data: {json.dumps({'choices': [{'delta': d, 'finish_reason': 'stop'}]})}\n\n" for d in deltas
    )
)


_CHUNKS = [
    json.loads(line[5:])
    for line in (DATA / "streams" / "two-calls.sse").read_text().splitlines()
    if line.startswith("data: {")
]


@given(
    damaged(*texts(DATA / "streams", "*.sse"))
    | _EVENTS
    | st.lists(reshaped(*_CHUNKS), max_size=3).map(lambda events: "".join(f"data: {e}\n\n" for e in events))
)
def test_streams(text):
    case = example("Make the garage")
    result = evaluated(case, read_reply(text.encode(errors="replace")))
    assert json.loads(dumps(result.to_json(), ascii_only=True))["outcome"] in ("valid", "invalid", "no_call", "error")


_YAML = "- name: a\n  parameters: &p\n    type: object\n"
_YAML += "    properties: {b: {enum: [1, x], $ref: '#'}}\n- {name: c, parameters: *p}\n"


_TOOLS = example("Create an issue").request["tools"]


@given(damaged(_YAML, json.dumps(_TOOLS, indent=1)) | reshaped(_TOOLS))
def test_tool_files(text):
    Path("tools").write_bytes(text.encode(errors="replace"))
    with suppress(InputError):
        for tool in read_tools(Path("tools")):
            assert tool.name
            assert check_shape(new_case("", [tool]), Reply([Call(tool.name, "{}")])).outcome in ("valid", "invalid")
            assert all(finding.message for finding in audit_tool(tool, KnownRules()))


def _saved_turn():
    case, reply = example("Now order"), Reply([Call("refund_order", '{"order_id": 7}', "c")], completion_tokens=9)
    loose = replace(evaluated(case, reply), label="loose")
    strict = replace(
        evaluated(case, reply, GARAGE_XRAY),
        label="strict",
        mask=MaskCost(steps=9, total_ms=1.5),
        changes=[Change("changed", 0, "/a", 1, 2)],
        steps=[Step("draft", "text")],
    )
    return json.loads(Turn(case, [loose, strict]).to_line())


@given(reshaped(_saved_turn()))
def test_saved_conversations(text):
    Path("saved.jsonl").write_text(text)
    with suppress(InputError):
        conversation = Conversation(Toolbox("none", []))
        turn = conversation.reopen(list(read_cases(Path("saved.jsonl"))))
        assert conversation.next_case("Go on").prompt == "Go on"
        if turn.results:
            table = ComparisonTable(Shown(turn), 78)
            for index in table.selectable:
                table.opened(index)
        for lane in turn.view.lanes:
            result = lane.result
            verdict_text(result, result.word, 40), transcript_text(lane), lane.reply, lane.remarks, result.as_message()
            for finding in result.findings:
                finding_detail(turn.case, result, finding)
            for position in range(len(result.xray.tokens) if result.xray else 0):
                xray_text(result.xray, position)


_PROFILES = texts(ROOT / "profiles", "*.yaml")


@given(damaged(*_PROFILES) | reshaped(*(parse_yaml(text, "") for text in _PROFILES)))
def test_profiles(text):
    with suppress(InputError):
        profile = parse_profile(text.encode(errors="replace").decode(), Path("p.yaml"))
        command = command_for(profile)
        preflight(profile, command, KNOWN_FLAGS, Workstation(machine(gpu()), None).fit(profile))
        assert all(isinstance(word, str) and "\0" not in word for word in command.argv)


@given(damaged(*texts(DATA / "imports", "*")))
def test_imports(text):
    with suppress(InputError):
        command = command_for(import_profile(text))
        assert all("\0" not in word for word in [*command.argv, *command.env.values()])


@given(damaged(*texts(DATA / "logs", "*.log")))
def test_logs(text):
    log = LaunchLog()
    log.begin("Importing vLLM")
    for line in text.splitlines():
        log.add(line)
    found = diagnose(log.lines)
    assert found is None or (found.cause and found.fix)


_SAID = st.lists(
    st.sampled_from(
        [*"0123456789.,/-: %十万点半两年月²", "hundred ", "point ", "and ", "may ", "pm", "e9", "x10^", "tomorrow "]
    ),
    max_size=14,
).map("".join)


@given(_SAID, _SAID | json_values)
def test_grounding(prompt, value):
    case = case_for(obj(a={}), prompt)
    result = evaluated(case, Reply([Call("tool", json.dumps({"a": value}))]))
    assert result.outcome == "valid" or result.has("bad_json")


@given(schemas, st.sampled_from([None, "qwen3_coder", "deepseek_v4"]))
def test_schema_walkers(schema, parser):
    tool = Tool("tool", None, obj("b", a=schema, b={"$ref": "#"}))
    findings = audit_tool(tool, KnownRules(), parser)
    # No example holds a field that has an error.
    tested = tool.with_schema(parts.without(tool.schema, [each.path for each in findings if each.severity == "error"]))
    for finding in findings:
        if finding.code in ("unenforced", "overblocked"):
            assert tested.validator.is_valid(finding.example) == (finding.code == "overblocked")
    assert fix_tool(tool, KnownRules(), parser)[0].validator
    assert tool.with_schema(closed_schema(tool.schema, all_nullable=True)).validator
