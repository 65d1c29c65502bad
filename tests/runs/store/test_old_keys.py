"""The keys that earlier releases stored with a run are taken out of the store, and out of all that is read from it."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.helpers import AGENT_REQUESTS
from tests.release.golden import STORED

FLAGS = {"kv-transfer-config": {"kv_role": "kv_both", "password": "hush-one"}, "url": "https://me:hush-two@host"}


@pytest.fixture
def old_store(home):
    """A store of version 3, with flags as that version kept them, and two rows of a sweep that varied a key."""
    home.mkdir()
    path = shutil.copy(STORED / "d57d210" / "runs.sqlite", home)
    with closing(sqlite3.connect(path)) as store, store:
        setup = json.loads(store.execute("SELECT setup FROM runs WHERE name = 'trial'").fetchone()[0])
        setup["flags"] |= FLAGS
        store.execute("UPDATE runs SET setup = ? WHERE name = 'trial'", [json.dumps(setup)])
        for key in ("hush-three", "hush-four"):
            row = setup | {"sweep": "s", "profile": "p", "varied": {"url": f"https://me:{key}@host"}}
            store.execute(
                "INSERT INTO runs (name, kind, created, setup, total, problem) VALUES (?, 'bench', '2026', ?, 1, ?)",
                [f"s/p,url=https://me:{key}@host", json.dumps(row), f"It failed with {key}."],
            )
    return home / "runs.sqlite"


@pytest.mark.parametrize("is_read_only", [False, True])
def test_an_old_runs_keys_are_hidden_and_the_rest_is_kept(old_store, cli, monkeypatch, is_read_only):
    connect = sqlite3.connect
    if is_read_only:
        monkeypatch.setattr(sqlite3, "connect", lambda path, **more: connect(f"file:{path}?mode=ro", uri=True, **more))
    names = [run["name"] for run in cli("runs", "list", "--json").json["runs"]]
    assert names == ["s/p,url=https://<hidden>@host,4", "s/p,url=https://<hidden>@host", "trial", "replay"]
    commands = ["list --json", "show s", "show trial", "compare trial replay --json", "export trial --format html"]
    printed = [cli("runs", *command.split()) for command in commands]
    assert all(done.status == 0 and "hush" not in done.out + done.err for done in printed)
    flags = cli("runs", "show", "trial", "--json").json["setup"]["flags"]
    assert flags["kv-transfer-config"] == {"kv_role": "kv_both", "password": "<hidden>"}
    on_disk = b"".join(path.read_bytes() for path in old_store.parent.rglob("*") if path.is_file())
    assert (b"hush" in on_disk) == is_read_only


def test_an_old_cases_mcp_address_is_hidden_as_it_is_read(cli, server, monkeypatch, tmp_path):
    request = AGENT_REQUESTS["responses"]
    remote = {"type": "mcp", "server_url": "https://host/s/hush-path/mcp"}
    (tmp_path / "old.jsonl").write_text(json.dumps(request | {"tools": [*request["tools"], remote]}))
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("strictui.api.cases.without_logins", dict)
        earlier_release.setattr("strictui.runs.store.runs.logins_in", lambda request: [])
        cli("bench", "old.jsonl", "--name", "old", "--url", server.url)
        assert "hush-path" in cli("runs", "export", "old").out
    exported = cli("runs", "export", "old").out
    assert "hush" not in exported and "https://host/s/<hidden>/mcp" in exported
