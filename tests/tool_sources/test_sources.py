"""Tools from MCP servers, files of them, recordings, and several sources at once."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from strictui.api.cases import as_recorded
from strictui.cli import serving
from strictui.cli.tool_source import ToolRequest, load_tools
from strictui.tool_sources.mcp_servers import typed_server
from strictui.tool_sources.sources import picked, read_source
from strictui.util.errors import InputError
from tests.fakes import mcp_server
from tests.fakes.mcp_server import tool
from tests.fakes.mcp_sources import HEADER_KEY, NAMES, command, entry, http_server, left_running, server_file, started
from tests.helpers import case_for, obj, start, wait_until, write_lines


def load(*sources, **options):
    return {each.name: each for each in load_tools(ToolRequest(sources, **options))}


def refusal(*sources, **options):
    with pytest.raises(InputError) as refused:
        load(*sources, **options)
    return str(refused.value)


def tool_file(name, *tools):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(json.dumps(tools))
    return name


def test_every_page_is_listed_and_nothing_else_is_asked_or_left_running():
    tools = load(command("parent"))
    assert list(tools) == NAMES and list(tools["search"].schema["properties"]) == ["z", "a"]
    assert Path("heard").read_text().split() == ["initialize", "notifications/initialized", *["tools/list"] * 3]
    assert len(started()) == 2 and not left_running()


def test_a_server_that_has_no_initialize_is_asked_to_describe_itself():
    assert list(load(command("modern"))) == NAMES
    assert Path("heard").read_text().split() == ["initialize", "server/discover", *["tools/list"] * 3]
    with http_server() as url:
        assert list(load(f"mcp:{url}/modern")) == NAMES


def test_a_banner_is_warned_of_and_is_no_failure(capfd):
    assert list(load(command("banner"))) == NAMES
    (warning,) = capfd.readouterr().err.splitlines()
    assert warning.endswith("printed something that is not MCP: Listening on port 3000")


def test_each_server_that_fails_is_named_with_its_cause():
    causes = {
        "junk": 'it printed "Listening on port 3000", which is not MCP',
        "flood": 'it printed "Listening on port 3000", which is not MCP',
        "dying": "it ended before it gave its tools",
        "circle": "it gave the same cursor twice",
        "endless": "its list is longer than the limit of 500 pages",
        "many": "it has more tools than the limit of 2,000",
        "huge": "it sent more than the limit of 32 MB",
        "unending": "it sent more than the limit of 32 MB",
        "refusing": "it gave no tools: No such method",
        "unwilling": "it gave no tools: The database is down",
    }
    file = server_file(**{name: entry(name) for name in causes}, good=entry("paged"), gone={"command": "no-such-mcp"})
    message = refusal(file, trust_mcp=True)
    assert [name for name, cause in causes.items() if f"mcp.json#{name}: {cause}" not in message] == []
    assert "mcp.json#gone: the command no-such-mcp was not found" in message
    assert "Its standard error ended with:\n  Starting.\n  Cannot log in" in message
    assert message.endswith("name them: mcp.json#good") and not left_running()


def test_a_server_that_never_answers_is_ended_at_the_time_limit():
    assert "within 0.5 s. If it is only slow, raise the limit with --mcp-timeout" in refusal(
        command("stubborn"), mcp_seconds=0.5
    )
    assert not left_running()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_server(cli, number):
    def signal_once_asked():
        wait_until(Path("heard").exists, 20)
        os.kill(os.getpid(), number)

    threading.Thread(target=signal_once_asked).start()
    done = cli("audit", command("stubborn"))
    assert (done.status, done.out, done.err) == (128 + number, "", "")
    assert len(started()) == 2 and not left_running()


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("mcp:", "Give a command or a URL"),
        ("mcp:server 'open", "a quote that is not closed"),
        ("mcp:nosuchserver", "the command nosuchserver was not found"),
        ("mcp:A=1 server", "begin with env"),
        ("mcp:tools.json", "leave out mcp:"),
        ("mcp:http://127.0.0.1:port/mcp", "its URL is not valid"),
        ("http://127.0.0.1/mcp", "write mcp: before it"),
        ("tools.json#git", "not an mcpServers file"),
    ],
)
def test_a_mistyped_source(source, said):
    tool_file("tools.json", tool("a"))
    assert said in refusal(source)


def test_a_file_or_a_module_that_is_named_like_a_server_still_opens():
    assert list(load(tool_file("mcp:saved", tool("a")))) == ["a"]
    Path("mcp.py").write_text("class Order:\n    model_json_schema = dict\n")
    with start("trial", "--tools", "mcp:Order", "--dry-run", stderr=subprocess.STDOUT) as process:
        assert "Order" in process.communicate()[0] and process.returncode == 0


def test_servers_over_http():
    with http_server() as url:
        assert list(load(f"mcp:{url}/mcp")) == NAMES
        assert list(load(f"mcp:{url}/sse")) == NAMES
        assert "it answered HTTP 404" in refusal(f"mcp:{url}/elsewhere")
        for path in ("huge", "unending"):
            assert "it sent more than the limit of 32 MB" in refusal(f"mcp:{url}/{path}")
        assert "compresses its answers" in refusal(f"mcp:{url}/compressed")
        message = refusal(f"mcp:{url}/locked?api_key=hunter2")
        assert "/locked?api_key=<hidden>: it answered 401" in message and "headers of an mcpServers file" in message
        file = server_file(crm={"url": f"{url}/locked", "headers": {"Authorization": f"Bearer {HEADER_KEY}"}})
        assert list(load(file)) == NAMES
    with http_server() as url:
        assert "it answered 401" in refusal(server_file(old={"url": f"{url}/sse-locked", "type": "sse"}))
    assert "the connection failed" in refusal(f"mcp:{url}/mcp")


def test_a_url_gets_a_variable_only_with_consent(monkeypatch, capfd):
    monkeypatch.setenv("CRM", HEADER_KEY)
    with http_server() as url:
        file = server_file(crm={"url": f"{url}/locked", "headers": {"Authorization": "Bearer ${env:CRM}"}})
        assert "--trust-mcp" in refusal(file)
        assert f"crm: send your CRM to {url}/locked" in capfd.readouterr().err
        assert list(load(file, trust_mcp=True)) == NAMES


def test_a_files_command_needs_its_own_consent(cli, monkeypatch):
    file = server_file(mine=entry("paged"))
    done = cli("trial", "--tools", command("paged"), "--tools", file, "--dry-run", "--yes", "--trust")
    assert done.status == 2 and f"mine: run {command('paged')[4:]}\n" in done.err and "Add --trust-mcp" in done.err
    monkeypatch.setattr(serving, "_can_ask", lambda: True)
    monkeypatch.setattr(serving.click, "confirm", lambda *_, **__: False)
    assert "No MCP server was started" in refusal(file) and not started()
    monkeypatch.setattr(serving.click, "confirm", lambda *_, **__: True)
    assert list(load(file)) == NAMES


def test_a_files_settings_reach_its_server_and_what_is_left_out_is_said(monkeypatch, capfd, tmp_path):
    monkeypatch.setenv("WHO", "world")
    Path("work").mkdir()
    echo = entry("echo", env={"GREETING": "${env:WHO}-${UNSET:-2}", "DB_TOKEN": None}, cwd="work", envFile=".env")
    file = server_file(echo=echo, off=entry("paged", disabled=True), none=entry("toolless"))
    assert [each.description for each in load(file, trust_mcp=True).values()] == [f"world-2 None {tmp_path}/work"]
    said = capfd.readouterr().err
    assert "1 server: off (disabled)" in said and "does not use its envFile" in said and "#none offers no tools" in said
    assert list(load(f"{file}#off", trust_mcp=True)) == NAMES
    assert "Did you mean echo?" in refusal(f"{file}#ecko")


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ({"command": "a", "args": "b"}, "mcp.json#one: args: Expected `array"),
        ({"args": []}, "either a command or a url"),
        ({"command": "a", "env": {"A": "${env:NOT_SET}"}}, "the variable NOT_SET, which is not set"),
        ({"command": "a", "args": ["${input:key}"]}, "only an editor can fill in"),
        ({"url": "ws://127.0.0.1"}, "its URL is not valid"),
        ({"url": "http://127.0.0.1", "headers": {"A": "b\nc"}}, "a character that HTTP forbids"),
        ("text", "Expected `object`"),
    ],
)
def test_a_broken_entry_stops_all_before_any_server_starts(written, said):
    message = refusal(server_file(good=entry("paged"), one=written), trust_mcp=True)
    assert said in message and "name the others" in message and not started()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_vs_codes_file_as_it_is_saved(encoding, tmp_path):
    Path(".vscode").mkdir()
    text = '// mine\r\n{\r\n"servers": {"a": {"type": "stdio", "command": "run ${workspaceFolder}/a",},},\r\n}'
    Path(".vscode/mcp.json").write_text(text, encoding=encoding)
    (server,) = picked(read_source(".vscode/mcp.json")).servers
    assert server.connection.argv == ["run", f"{tmp_path}/a"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("srv --api-key 'two words' --port 80", "srv --api-key '<hidden>' --port 80"),
        ("srv --password=a&b", "srv '--password=<hidden>'"),
        ("docker run -e GITHUB_TOKEN=abc img", "docker run -e 'GITHUB_TOKEN=<hidden>' img"),
        ("srv postgresql://me:p@ss@db/shop", "srv 'postgresql://<hidden>@db/shop'"),
        ("remote --header 'Authorization: Bearer abc'", "remote --header 'Authorization: Bearer <hidden>'"),
        ("""srv --config '{"apiKey":"abc","n":1}'""", """srv --config '{"apiKey": "<hidden>", "n": 1}'"""),
        ("sh -c 'srv --token abc; ls'", "sh -c 'srv --token <hidden>; ls'"),
        ("srv a1b2c3d4e5f6a7b8c9d0", "srv '<hidden>'"),
        (
            "https://h.example/s/Zm9vYmFyMTIzNDU2Nzg5/mcp?v=2&k=abcdEfgh&sets=projects",
            "https://h.example/s/<hidden>/mcp?v=2&k=<hidden>&sets=projects",
        ),
        ("npx -y @modelcontextprotocol/server-github@2025.4.8 --max-tokens 5", None),
    ],
)
def test_keys_are_hidden_in_a_servers_label(typed, shown):
    assert typed_server(f"mcp:{typed}").label == f"mcp:{shown or typed}"


def test_settings_that_are_no_keys_leave_the_tools_as_they_are(monkeypatch, capfd):
    monkeypatch.setenv("SORT_KEY", "created_at")
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    headers = {"X-MCP-Toolsets": "pull_requests", "X-Region": "eu-west-1", "Authorization": f"Bearer {HEADER_KEY}"}
    with http_server() as url:
        tools = load(server_file(hub={"url": f"{url}/wordy", "headers": headers}))
    assert [(each.name, each.description, each.schema) for each in tools.values()] == [
        (each["name"], each["description"], each["inputSchema"]) for each in mcp_server.WORDY[:2]
    ]
    said = capfd.readouterr().err
    assert "the tool log_in is refused" in said and "the tool connect is refused" in said and HEADER_KEY not in said


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("zed.json", '// Zed\n{"context_servers": {"a": {"source": "custom", "command": "run", "args": ["x"], ENV}}}'),
        ("zed.json", '{"context_servers": {"a": {"command": {"path": "run", "args": ["x"], ENV}}}}'),
        (
            "opencode.json",
            '{"tools": {"bash": false}, "mcp": {"off": {"command": ["b"], "enabled": false}, '
            '"a": {"type": "local", "command": ["run", "x"], "environment": {"A": "{env:WHO}"}}}}',
        ),
        ("config.toml", 'model = "m"\n[mcp_servers.a]\ncommand = "run"\nargs = ["x"]\nenv = {A = "me"}\n'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_files_of_other_clients(monkeypatch, name, text, encoding):
    monkeypatch.setenv("WHO", "me")
    Path(name).write_text(text.replace("ENV", '"env": {"A": "me"}'), encoding=encoding, newline="\r\n")
    found = picked(read_source(name))
    (server,) = found.servers
    assert (server.connection.argv, server.connection.env) == (["run", "x"], {"A": "me"})
    assert not [note for note in found.notes if "does not use" in note]


def test_codex_names_the_variable_of_its_token(monkeypatch):
    monkeypatch.setenv("CRM", HEADER_KEY)
    with http_server() as url:
        Path("config.toml").write_text(f'[mcp_servers.crm]\nurl = "{url}/locked"\nbearer_token_env_var = "CRM"\n')
        assert "--trust-mcp" in refusal("config.toml")
        assert list(load("config.toml", trust_mcp=True)) == NAMES
    Path("config.toml").write_text("[mcp_servers.crm]\nurl = nowhere\n")
    assert "config.toml: not valid TOML" in refusal("config.toml") and "line 2" in refusal("config.toml")


def test_a_server_of_one_project_is_named_and_can_be_picked(capfd):
    projects = {"/shop": {"mcpServers": {"spell": entry("other"), "words": entry("other")}}, "/blog": {}}
    Path("claude.json").write_text(json.dumps({"mcpServers": {"words": entry("paged")}, "projects": projects}))
    assert list(load("claude.json", trust_mcp=True)) == NAMES
    assert "2 servers: spell (of the project /shop), words@/shop (of" in capfd.readouterr().err
    assert "extra" in load("claude.json#spell", trust_mcp=True)
    Path("claude.json").write_text(json.dumps({"projects": projects}))
    assert "To use one, name it, as in claude.json#NAME" in refusal("claude.json")


def test_a_command_cannot_hide_as_a_key_unremarked():
    file = server_file(a={"command": "sh", "args": ["-c", "srv --token=$(date)"]})
    assert "could be a shell's command" in picked(read_source(file)).question


def test_no_key_is_shown_or_sent(cli, server):
    keys = {"env": {"DB_TOKEN": "first-s3cret"}}
    file = server_file(
        echo=entry("echo", "--token", "other-s3cret", **keys), dying=entry("dying", "--key=s3cret", **keys)
    )
    failed = cli("audit", file, "--trust-mcp")
    assert failed.status == 2 and "with ['--key=<hidden>'] and <hidden> \\u001b" in failed.err
    ran = cli("trial", "--tools", f"{file}#echo", "--trust-mcp", "--url", server.url, "--json")
    assert ran.status == 2 and "with DB_TOKEN set" in ran.err and "the tool echo is refused" in ran.err
    assert "s3cret" not in failed.out + failed.err + ran.out + ran.err and not server.requests


def test_the_audit_takes_several_sources_and_explains_a_servers_broken_schema(cli):
    done = cli("audit", command("broken"), tool_file("tools.json", tool("a", b={"type": "what"})), "--json")
    invalid = {finding["tool"] for finding in done.json["findings"] if finding["code"] == "invalid_schema"}
    assert (done.status, invalid) == (1, {"bad", "a"})


def test_no_source_is_written_over(cli):
    file = server_file(mine=entry("paged"))
    before = Path(file).read_text()
    assert "own inputs" in cli("trial", "--tools", f"{file}#mine", "--dry-run", "--save", file).err
    assert "own inputs" in cli("audit", tool_file("a.json", tool("a")), file, "--fix", "-o", file).err
    assert Path(file).read_text() == before


def test_a_recording_gives_each_tool_as_it_was_last_offered(capfd):
    hello = {"messages": [{"role": "user", "content": "Hello."}]}
    old, new = case_for(obj(a={}), "Hi."), case_for(obj(b={}), "Hi.")
    (name,) = new.tools
    records = [hello, old.to_json(), hello | {"tools": [tool("other")]}, new.to_json(), hello]
    text = write_lines(Path("traffic.jsonl"), records).read_bytes()
    tools = load("traffic.jsonl")
    assert list(tools) == [name, "other"] and tools[name].schema == obj(b={})
    assert f"{name} has 2 schemas. The last was taken, from request 4." in capfd.readouterr().err
    reading, writing = os.pipe()
    os.write(writing, text)
    os.close(writing)
    assert load(f"/dev/fd/{reading}") == tools
    os.close(reading)
    assert "none of its requests offers a tool" in refusal(str(write_lines(Path("chat.jsonl"), [hello, hello])))


def test_what_a_recording_of_any_api_cannot_give_is_said(capfd):
    space = {"type": "namespace", "name": "crm", "tools": [{"type": "function", "name": "find", "parameters": obj()}]}
    responses = {"input": "Hi.", "tools": [space, {"type": "web_search"}]}
    messages = {"messages": [], "tools": [{"name": "note", "input_schema": obj()}, {"name": "odd", "input_schema": 1}]}
    write_lines(Path("traffic.jsonl"), [as_recorded(responses, "responses"), as_recorded(messages, "messages")])
    usable = {name: tool.problem is None for name, tool in load("traffic.jsonl").items()}
    assert usable == {"crm__find": True, "note": True, "odd": False}
    said = capfd.readouterr().err
    assert "are left out: web_search" in said and "no call to it is valid. odd: input_schema must be" in said
    assert list(load(str(write_lines(Path("one.json"), [responses])))) == ["crm__find"]
    assert "are left out: web_search" in capfd.readouterr().err


def test_a_clash_names_both_sources_and_has_two_ways_out(capfd):
    one = tool_file("one.json", tool("search", a={}), tool("same"))
    two = tool_file("two.json", tool("same"), tool("search", b={}))
    message = refusal(one, two)
    assert "search is in one.json and in two.json" in message and "same" not in message and "--on-clash" in message
    first = load(one, two, on_clash="first")
    assert list(first) == ["search", "same"] and list(first["search"].schema["properties"]) == ["a"]
    assert "search of two.json was left out" in capfd.readouterr().err
    three = tool_file("more/two.json", tool("search", c={}))
    assert list(load(one, two, three, on_clash="prefix")) == ["one__search", "same", "two__search", "two2__search"]


def test_ask_sends_the_tools_of_every_source(cli, server):
    sources = ["--tools", tool_file("a.json", tool("mine")), "--tools", command("paged")]
    assert cli("ask", "Hello.", *sources, "--url", server.url, "--lanes", "loose").status == 0
    assert [each["function"]["name"] for each in server.requests[-1]["tools"]] == ["mine", *NAMES]


def test_the_sdk_is_imported_only_for_a_server():
    program = (
        "import sys, strictui.cli.main, strictui.ui.app; assert 'strictui.tool_sources' not in sys.modules;"
        "import strictui.ui.playground.tools; assert 'mcp' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
