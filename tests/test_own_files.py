"""Each file that strictui writes is read by every command that reads its kind, and no command writes over a loss."""

import asyncio
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from strictui import stored_runs
from strictui.api.apis import APIS
from strictui.api.cases import read_cases, refuse_unless_suite
from strictui.engine.profiles.catalogue import find_profile
from strictui.model.target import Target
from strictui.model.tools import tools_text
from strictui.playground.conversation import Conversation, Turn
from strictui.playground.toolbox import Toolbox
from strictui.runs.pins.pin import Pin, read_pin, save_pin
from strictui.runs.store.runs import open_store
from strictui.session.origin import Origin, ServerInfo
from strictui.tap.recording import Recording
from strictui.ui.app import StrictuiApp
from strictui.ui.models.command_view import script_to_paste
from strictui.ui.opening import Opening
from strictui.util.errors import InputError
from tests.fakes.server import Reply as ScriptedReply
from tests.helpers import AGENT_REQUESTS, GARAGE, command_for, evaluated, example, read_reply, write_lines
from tests.release.golden import STORED
from tests.ui.driver import Driver

REQUESTS = {"chat": example(GARAGE).request, **AGENT_REQUESTS}
# For each kind of file, the commands that say that they read it. `--url` takes the place of SERVER.
READS_TOOLS = [
    "audit {} --json",
    "audit {} --fix -o again.json --json",
    "trial --tools {} --dry-run --json",
    "check call.json --tools {} --json",
    "ask Hello. --tools {} --lanes loose SERVER",
    "bench builtin --limit 1 --lanes loose --tools {} SERVER",
    "--tools {} SERVER",
]
READS_REQUESTS = [
    "bench {} --limit 2 --lanes loose SERVER",
    "sweep {} --profile granite-350m --dry-run",
    "demo {} --limit 1 --json SERVER",
    "--open {} SERVER",
    *READS_TOOLS,
]
READERS = {
    "one request": ["ask --request {} --lanes loose SERVER", *READS_REQUESTS],
    "requests": READS_REQUESTS,
    "tools": READS_TOOLS,
    "policy": [
        "serve granite-350m --policy {} --dry-run",
        "sweep builtin --profile granite-350m --policy {} --dry-run",
        "export granite-350m --policy {} --format shell -o again --force",
        "runs show run --policy-out {}",
    ],
    "profile": [
        "serve {} --dry-run",
        "sweep builtin --profile {} --dry-run",
        "export {} --format compose -o again --force",
        "audit saved-tools.json --profile {}",
    ],
    "launcher": ["profiles import {} --dry-run"],
    "config": ["profiles import {} --dry-run", "serve granite-350m --set config={} --dry-run"],
    "export": ["export granite-350m --format systemd -o {} --force"],
    "log": ["doctor --log {}"],
}


def recording(name, *apis):
    written = Recording(Path(name))
    for api in apis:
        assert written.add(APIS[api], json.dumps(REQUESTS[api]).encode(), "").result() is None
    return Path(name)


def conversation_of(*cases):
    conversation = Conversation(Toolbox("none", []))
    for case in cases:
        conversation.record(Turn(case, [evaluated(case, read_reply(b'{"choices": [{"message": {"content": "Hi"}}]}'))]))
    return conversation


def written(name, text):
    Path(name).write_text(text)
    return Path(name)


def write_everything(run, home):
    """Each file, with its kind. The app's own are written by the functions that its keys call."""
    kinds = {recording(f"{api}.jsonl", api): "one request" for api in REQUESTS}
    kinds[recording("mixed.jsonl", *REQUESTS)] = "requests"
    cases = list(read_cases(Path("mixed.jsonl")))
    for case in cases:
        kinds[written(f"saved-{case.api}.jsonl", "".join(conversation_of(case).lines()))] = "one request"
    kinds[written("added.jsonl", cases[1].without_settings().to_line() + "\n")] = "one request"
    shutil.rmtree(home / "conversations")
    conversation_of(*cases)
    kinds[next(home.glob("conversations/*"))] = "requests"

    kinds[written("saved-tools.json", tools_text(cases[0].tools.values()))] = "tools"
    for api in REQUESTS:
        run(f"audit {api}.jsonl --fix --all-fixes -o fixed-{api}.json")
        kinds[Path(f"fixed-{api}.json")] = "tools"
    run("trial --tools saved-tools.json --limit 2 --name run --save trial.jsonl --policy-out found.yaml SERVER")
    kinds |= {Path("trial.jsonl"): "requests", next(home.glob("trials/*/*")): "requests", Path("found.yaml"): "policy"}

    for kind in ("shell", "compose", "systemd"):
        run(f"export granite-350m --format {kind} -o {kind}")
    kinds |= dict.fromkeys(map(Path, ["shell/serve.sh", "systemd/serve.sh", "compose/compose.yaml"]), "launcher")
    kinds |= {Path("shell/policy.yaml"): "policy", Path("systemd"): "export"}
    command = command_for(find_profile("granite-350m"))
    kinds[written("copied.sh", script_to_paste(command))] = "launcher"
    kinds[written("dry-run.sh", run("serve granite-350m --dry-run").out)] = "launcher"
    kinds[written("flags.yaml", command.config_file())] = "config"
    kinds[Path(run("profiles import copied.sh --name mine --json").json["file"])] = "profile"
    run("serve granite-350m --set model=too-long")
    kinds[next(home.glob("logs/*"))] = "log"
    return kinds


@pytest.fixture
def run(cli, server):
    server.script = lambda body: ScriptedReply(text="Hello.")
    return lambda command: cli(*shlex.split(command.replace("SERVER", f"--url {server.url}")))


def test_every_file_that_is_written_is_read_by_every_reader_of_its_kind(run, fake_engine, home):
    write_lines(Path("call.json"), [{"role": "assistant", "content": "No call."}])
    kinds = write_everything(run, home)
    assert set(kinds.values()) == READERS.keys()
    refused = {}
    for path, kind in kinds.items():
        for command in READERS[kind]:
            done = run(command.format(path))
            if done.status != 0 and "The app needs a terminal" not in done.err:  # which it says once all is read
                refused[command.format(path)] = done.err
            Path("again.json").unlink(missing_ok=True)
        if "request" in kind:
            refuse_unless_suite(path)  # as `tap --record` does before it adds to a file
            Conversation(Toolbox("none", [])).reopen(list(read_cases(path)))  # as the app does
    assert refused == {}
    cases = list(read_cases(Path("mixed.jsonl")))
    with open_store() as store:
        pin = save_pin(store, Pin(Origin(ServerInfo("m")), {}).with_turns(conversation_of(*cases).turns))
        assert [turn.case.api for turn in read_pin(store, pin.run).turns.values()] == list(REQUESTS)
    assert "Import that script instead" in run("profiles import systemd/vllm-granite-350m.service").err


# What is never replaced


def valuable_files():
    case = example(GARAGE)
    line = case.to_line()
    shutil.copy(min(STORED.glob("d57d210/pins/*")), "pin.jsonl")
    Path("utf-16.txt").write_text(f"\r\n{line}\r\n", encoding="utf-16")
    return [
        *(recording(f"{api}.log", api) for api in REQUESTS),
        Path("pin.jsonl"),
        Path("utf-16.txt"),
        written("beheaded.jsonl", f"{line[9:]}\n{line}\n"),
        written("damaged", f"{line[:-9]}\n{line}\n"),
        written("newer.jsonl", json.dumps({"strictui": {"version": 99, "recorded": "now"}})),
        written("array.json", json.dumps([case.request], indent=1)),
        written("suite.yaml", "- messages: [{role: user, content: Hi.}]"),
        written("batch.jsonl", json.dumps({"custom_id": "a", "body": case.request})),
    ]


@pytest.mark.parametrize(
    "command",
    ["runs export run -o", "trial --tools tools.json --dry-run --save", "audit tools.json --fix -o"],
    ids=["runs-export", "trial", "audit"],
)
def test_no_recording_or_suite_is_replaced_without_force(run, command):
    written("tools.json", tools_text(example(GARAGE).tools.values()))
    run("bench builtin --limit 1 --name run SERVER")
    for path in valuable_files():
        before = path.read_bytes()
        os.link(path, "linked.jsonl")
        for name in (path, "linked.jsonl"):
            done = run(f"{command} {name}")
            assert (done.status, path.read_bytes()) == (2, before)
            assert f"{name} holds a recording or a suite" in done.err and "--force" in done.err
        os.unlink("linked.jsonl")
        assert run(f"{command} {path} --force").status == 0 and path.read_bytes() != before
    for _ in range(2):  # a command that is run again loses nothing
        assert run(f"{command} mine.jsonl").status == 0


def test_an_earlier_export_is_replaced(run):
    run("bench builtin --limit 1 --name run SERVER")
    for form in (*stored_runs.FORMATS, "jsonl"):
        assert run(f"runs export run --lane strict --format {form} -o out.jsonl").status == 0
    written("report.md", 'A report\n\n```\n{"city": "Oslo"}\n```\n')
    assert run("runs export run --format md -o report.md").status == 0


def test_no_input_is_replaced_without_force(run, home):
    written("tools.json", tools_text(example(GARAGE).tools.values()))
    written("models.py", "class Order:\n    model_json_schema = dict\n")
    written("levels.yaml", "version: 1\n")
    (home / "profiles").mkdir(parents=True)
    profile = written(home / "profiles" / "mine.yaml", "model: a/b\nflags: {tool-call-parser: hermes}")
    Path("link.json").symlink_to("tools.json")
    run("bench builtin --limit 1 --name run SERVER")
    for command in (
        "audit tools.json --fix -o link.json",
        f"audit tools.json --profile mine --fix -o {profile}",
        "trial --tools models:Order --dry-run --save models.py",
        "trial --tools tools.json --profile mine --policy levels.yaml --save levels.yaml",
        f"runs export run -o {home}/runs.sqlite",
    ):
        target = Path(command.split()[-1])
        before = target.read_bytes()
        done = run(command)
        assert (done.status, target.read_bytes()) == (2, before) and "--force" in done.err
    assert run("audit tools.json --fix -o tools.json --force").status == 0
    assert "name the same file" in run("trial --tools tools.json --save a --policy-out a SERVER").err


def test_a_policy_is_not_written_over_a_recording(run):
    run("bench builtin --limit 1 --name run SERVER")
    for path in valuable_files():
        before = path.read_bytes()
        assert (run(f"runs show run --policy-out {path}").status, path.read_bytes()) == (2, before)


def test_an_export_that_fails_half_way_leaves_the_file_as_it_was(run, monkeypatch):
    def failing(*_):
        yield "half"
        raise InputError("It broke.")

    run("bench builtin --limit 1 --name run SERVER")
    monkeypatch.setattr(stored_runs, "exported", failing)
    written("old.md", "whole")
    before = set(Path().iterdir())
    assert [run(f"runs export run -o {name}").status for name in ("old.md", "new.md")] == [2, 2]
    assert (Path("old.md").read_text(), set(Path().iterdir())) == ("whole", before)


def test_the_app_says_what_it_would_replace(server, quick_polling):
    async def save():
        async with StrictuiApp(Opening(Target(url=server.url))).run_test(notifications=True) as pilot:
            user = Driver(pilot)
            await user.ready()
            await user.press("escape", "t", "s")
            await user.answer("Save the tools", path)
            await user.sees("agent.jsonl holds a recording or a suite.")
            await user.press("enter")

    path = recording("agent.jsonl", "chat")
    before = path.read_bytes()
    asyncio.run(save())
    assert path.read_bytes() == before
