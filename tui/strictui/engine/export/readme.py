"""The README of an export. It quotes no text of the user's, which could hold a key, a path or markup."""

import shlex
import textwrap

from strictui import __version__
from strictui.engine.export.compose import IMAGE
from strictui.engine.export.launchers import SERVE_SCRIPT
from strictui.engine.export.plan import POLICY_FILE, ExportPlan
from strictui.engine.export.systemd import unit_name
from strictui.engine.install.installer import GPU_VERSION
from strictui.probe import protocol
from strictui.util.text import one_line, printable

_WIDTH = 110


def readme(plan: ExportPlan) -> str:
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
