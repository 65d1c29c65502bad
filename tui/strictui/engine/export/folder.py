"""The files of an export, and writing their folder whole or not at all. Only an earlier export is replaced.

Its README quotes no text of the user's, which could hold a key, a path or markup, but for the names in a run's note.
"""

import hashlib
import os
import shlex
import shutil
import tempfile
import textwrap
from contextlib import ExitStack, suppress
from pathlib import Path

from strictui import __version__
from strictui.engine.export.launchers import (
    COMPOSE_FILE,
    ENTRY_SCRIPT,
    HEALTH_SCRIPT,
    IMAGE,
    SERVE_SCRIPT,
    compose_file,
    entry_script,
    serve_script,
    unit_file,
    unit_name,
)
from strictui.engine.export.plan import PLUGIN_FOLDER, POLICY_FILE, ExportPlan
from strictui.engine.install.installer import GPU_VERSION
from strictui.engine.launch.probe_setup import write_distribution
from strictui.engine.process import SCRIPTS
from strictui.probe import protocol
from strictui.util.documents import read_document
from strictui.util.errors import InputError, refuse_newer
from strictui.util.files import writing
from strictui.util.jsondata import dumps
from strictui.util.records import BadRecord, Record
from strictui.util.text import one_line, printable

_PREPARE_SCRIPT = "strictui_prepare.py"

MANIFEST = ".strictui-export.json"
_MANIFEST_VERSION = 1

_WIDTH = 110


def launcher_name(plan: ExportPlan) -> str:
    return {"shell": SERVE_SCRIPT, "compose": COMPOSE_FILE, "systemd": unit_name(plan)}[plan.format]


def export_files(plan: ExportPlan, reports: dict[str, bytes]) -> dict[str, bytes]:
    """What is in each file, by its path in the folder. `reports` has those of the policy's runs that go with it."""
    texts = {"README.md": _readme(plan, list(reports)), POLICY_FILE: plan.policy_text}
    if plan.format == "compose":
        texts[COMPOSE_FILE] = compose_file(plan)
        texts[ENTRY_SCRIPT] = entry_script(plan)
        texts[f"{PLUGIN_FOLDER}/{HEALTH_SCRIPT}"] = (SCRIPTS / HEALTH_SCRIPT).read_text()
    else:
        texts[SERVE_SCRIPT] = serve_script(plan)
    if plan.format == "systemd":
        texts[unit_name(plan)] = unit_file(plan)
    return {path: text.encode() for path, text in texts.items()} | plan.settings.files | _plugin_files() | reports


def _plugin_files() -> dict[str, bytes]:
    files = {f"{PLUGIN_FOLDER}/{_PREPARE_SCRIPT}": (SCRIPTS / _PREPARE_SCRIPT).read_bytes()}
    with tempfile.TemporaryDirectory() as folder:
        write_distribution(Path(folder))
        for path in sorted(Path(folder).rglob("*")):
            if path.is_file():
                files[f"{PLUGIN_FOLDER}/{path.relative_to(folder)}"] = path.read_bytes()
    return files


class _Manifest(Record, frozen=True):
    """What an export wrote, by which a later one knows its own files from the user's."""

    version: int
    sha256: dict[str, str]  # by each file's path in the folder


def write_folder(folder: Path, files: dict[str, bytes], *, force: bool) -> None:
    """Raises InputError, with the folder as it was, if that would lose anything of the user's or cannot be done."""
    with writing(folder), ExitStack() as undo:
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Give another.")
        if not force and folder.is_dir() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Give another with -o, or add --force to replace an export in it.")
        ours = _unedited_files(folder)
        changed = {name: content for name, content in files.items() if _content(folder, name) != content}
        for name in changed:
            _refuse_loss(folder, name, ours)
        # A file of the user's that already holds what is wanted, as an edited policy may, stays the user's.
        digests = {name: _digest(content) for name, content in files.items() if name in changed or name in ours}
        manifest = _Manifest(_MANIFEST_VERSION, digests)
        changed[MANIFEST] = (dumps(manifest.to_json(), indent=1) + "\n").encode()
        stale = sorted(ours - files.keys())
        _make_folder(folder, undo)
        _swap(folder, changed, stale, undo)
        undo.pop_all()
    for name in stale:
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # it holds something else
                (folder / parent).rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_plain(folder: Path, name: str) -> bool:
    """Whether a path leads straight into the folder, through no link."""
    return ".." not in Path(name).parts and (folder / name).resolve() == folder.resolve() / name.lstrip("/")


def _content(folder: Path, name: str) -> bytes | None:
    path = folder / name
    return path.read_bytes() if path.is_file() else None


def _unedited_files(folder: Path) -> set[str]:
    """The files that an earlier export wrote, and that are still as it wrote them."""
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return set()
    try:
        manifest = _Manifest.from_json(read_document(path))
    except BadRecord as error:
        raise InputError(f"{path}: this is not an export's list of files. Give another folder.") from error
    refuse_newer(manifest.version, _MANIFEST_VERSION, str(path))
    unedited = set()
    for name, digest in manifest.sha256.items():
        content = _content(folder, name) if _is_plain(folder, name) else None
        if content is not None and _digest(content) == digest:
            unedited.add(name)
    return unedited


def _refuse_loss(folder: Path, name: str, ours: set[str]) -> None:
    path = folder / name
    if not _is_plain(folder, name):
        raise InputError(f"{path} is behind a link, so it is left alone. Move the link away, or give another folder.")
    if name in ours or not path.exists():
        return
    problem = f"{path} was edited, or is not from an export, so nothing was replaced."
    if name == POLICY_FILE:
        raise InputError(
            f"{problem} Keep it with --policy {path} on the command line, move it away, or give another folder."
        )
    raise InputError(f"{problem} Move it away, or give another folder.")


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _swap(folder: Path, changed: dict[str, bytes], stale: list[str], undo: ExitStack) -> None:
    """Writes every draft before it moves any into place, since a running server may be reading the policy."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as drafts, ExitStack() as restore:
        for number, (name, content) in enumerate(changed.items()):
            draft = Path(drafts, f"new-{number}")
            draft.write_bytes(content)
            if name.endswith(".sh"):
                draft.chmod(draft.stat().st_mode | 0o111)
        for number, name in enumerate([*changed, *stale]):
            path = folder / name
            _make_folder(path.parent, undo)
            if path.exists():
                restore.callback(os.replace, shutil.copy2(path, Path(drafts, f"old-{number}")), path)
            else:
                restore.callback(path.unlink, missing_ok=True)
            if name in changed:
                os.replace(Path(drafts, f"new-{number}"), path)
            else:
                path.unlink()
        restore.pop_all()


def _readme(plan: ExportPlan, reports: list[str]) -> str:
    url = shlex.quote(printable(one_line(plan.url)))
    sections = [
        f"# {plan.name}",
        f"This folder runs vLLM with a policy that says how each tool's calls are held to their schema. "
        f"strictui {__version__} wrote it, and is not needed to run it.",
        "## Start it",
        *_start(plan),
        *_variables(plan),
        "## The policy",
        f"`{POLICY_FILE}` gives each tool a level, for every client of the chat, Responses and Messages APIs. An edit "
        "takes effect on the next request. A broken edit keeps the last good policy, and is reported in the log and "
        f"at `{protocol.ROUTES}/status`.",
        "- `guarded` releases only valid calls, and changes no value that the user gave. Where both cannot be had, the "
        "reply says so in words, or has status 422 if the request forced a call.\n"
        "- `envelope` holds a call's markup and the tool's name.\n"
        "- `typed` also holds each value's JSON type, and never a value.\n"
        "- `strict` holds the arguments to their whole schema, and can bend a value to fit.",
        "**Typed and envelope calls can be invalid, so at those levels your agent must validate each call before it "
        "runs it.** No level stops a model's own mistakes.",
        _lock(plan),
        "## What it rests on",
        *plan.basis,
        *(f"**{doubt}**" for doubt in plan.evidence.doubts),
        *(f"[{name}]({name}) is a run's report, with its prompts and replies." for name in reports),
        "## Check it",
        "Wherever strictui is installed, this shows the policy in force and the meters. It takes the key from "
        "`STRICTUI_API_KEY`.",
        _commands(f"strictui --url {url}"),
    ]
    if plan.notes:
        sections += ["## Notes", "\n".join(f"- {note}" for note in plan.notes)]
    return "\n\n".join(map(_wrapped, sections)) + "\n"


def _wrapped(section: str) -> str:
    if section.startswith(("```", "|", "-")):
        return section
    return textwrap.fill(section, _WIDTH, break_on_hyphens=False, break_long_words=False)


def _commands(*lines: str) -> str:
    return "\n".join(["```sh", *lines, "```"])


def _start(plan: ExportPlan) -> list[str]:
    if plan.format == "compose":
        return [
            f"It needs Docker, an NVIDIA GPU and NVIDIA's Container Toolkit. The image is `{IMAGE}`.",
            _commands("docker compose up -d", "docker compose logs -f"),
            "Put variables in a file named `.env` in this folder, as `NAME='value'`, and make it private.",
            "`docker compose ps` shows it as healthy once vLLM answers. It comes back after a crash or a reboot. If "
            f"`{POLICY_FILE}` is broken as it starts, the log names the line, and the container waits for your edit.",
        ]
    needs = f"It needs vLLM, for a GPU or a CPU (`pip install vllm=={GPU_VERSION}` for an NVIDIA GPU)."
    needs += " On a GPU of compute capability 9.0 or more, run `vllm download-kernels` first."
    if plan.format == "shell":
        return [
            f"{needs} Activate that environment, or name its Python in `STRICTUI_ENGINE`.",
            _commands(f"./{SERVE_SCRIPT}"),
            "It takes variables from its environment, and passes any arguments on to vLLM.",
        ]
    return [
        f"{needs} The user `vllm` must be able to read that environment. As root, in this folder:",
        _commands(
            "id vllm || useradd --system vllm",
            f"mkdir -p /opt/{plan.name} && cp -R . /opt/{plan.name} && chmod -R a+rX /opt/{plan.name}",
            f"(umask 077 && echo STRICTUI_ENGINE=/path/to/venv/bin/python >> /etc/{plan.name}.env)",
            f"cp {unit_name(plan)} /etc/systemd/system/",
            f"systemctl daemon-reload && systemctl enable --now {plan.name}",
            f"journalctl -fu {plan.name}",
        ),
        f"Put variables in `/etc/{plan.name}.env`, as `NAME='value'`, before you start it. Models are downloaded to "
        f"`/var/lib/{plan.name}`. The policy to edit is then the one in `/opt/{plan.name}`.",
    ]


def _variables(plan: ExportPlan) -> list[str]:
    optional = {
        "VLLM_API_KEY": "the key that clients must send. Without it, the server is open",
        "HF_TOKEN": "a Hub token, for a gated model",
    }
    if plan.format == "compose":
        optional["HF_CACHE"] = "the path of a Hugging Face cache, to use in place of a volume"
    rows = {each.variable: f"Yes | {each.what}" for each in plan.settings.required}
    for variable, what in optional.items():
        rows.setdefault(variable, f"No | {what}")
    lines = ["| Variable | Required | Set it to |", "|---|---|---|"]
    lines += [f"| `{variable}` | {row} |" for variable, row in rows.items()]
    return [
        "\n".join(lines),
        "vLLM takes the key as a bearer token, so give it to the `anthropic` client as `auth_token`. The key leaves "
        "some routes open, such as `/invocations`, so put a proxy in front of a server that listens beyond loopback.",
    ]


def _lock(plan: ExportPlan) -> str:
    variable = protocol.LOCK_VARIABLE
    if plan.locked:
        return (
            "The server is locked: a request that asks for less of a mask gets status 400, so strictui's loose lane "
            f"does not run on it. To unlock it, change `{variable}` to 0 in the launcher."
        )
    return (
        "The server is not locked: any request may choose its own level, or none. To lock it, change "
        f"`{variable}` to 1 in the launcher."
    )
