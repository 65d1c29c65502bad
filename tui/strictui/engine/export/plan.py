"""What an export is made from, once its profile and its policy have been checked."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import yaml

from strictui.engine import hardware, parsers
from strictui.engine.export.provenance import Evidence, Revision, SeenRevision, choose_revision, evidence_for
from strictui.engine.export.settings import Settings, is_shareable, portable_settings
from strictui.engine.install.environments import EngineFlags
from strictui.engine.launch.command import (
    Command,
)
from strictui.engine.launch.preflight import preflight
from strictui.engine.profiles.config_file import with_config_read
from strictui.engine.profiles.policy_file import load_notes, load_policy, policy_yaml
from strictui.engine.profiles.profile import (
    KEY_FLAGS,
    Profile,
)
from strictui.engine.profiles.run_notes import RunNote, note_lines
from strictui.probe.policy import DEFAULT_LEVEL, POLICY_VERSION, Policy
from strictui.util.errors import InputError
from strictui.util.secrets import Secrets

Format = Literal["shell", "compose", "systemd"]
POLICY_FILE = "policy.yaml"
PLUGIN_FOLDER = "plugin"
_LONGEST_NAME = 40  # the path of a socket holds it
_NOT_HTTP = ("uds", "grpc", "headless")
_OF_THIS_MACHINE = ("model_not_found", "ignored_variable")  # codes of the checks before a launch
# This shell's values do not count, and the launcher looks at those of its own machine.
_CHECKED_AT_START = {"VLLM_ENFORCE_STRICT_TOOL_CALLING": "1", "VLLM_USE_RUST_FRONTEND": "0"}
_NEW_POLICY = f"""\
# The server follows edits to this file. These are the levels:
#
#   guarded   releases only valid calls, and changes no value that the user gave.
#   envelope  holds a call's markup and the tool's name.
#   typed     also holds each value's JSON type, and never a value.
#   strict    holds the arguments to their whole schema, and can bend a value to fit.
#
# An exact name wins over a pattern, and among patterns the first.
version: {POLICY_VERSION}
default: {{level}}
# tools:
#   lookup_order: strict
#   "browser_*": typed
"""


@dataclass(frozen=True)
class ExportPlan:
    """One export, before it is written."""

    name: str  # of the service; it has only letters, digits and dashes
    format: Format
    settings: Settings
    policy: Policy
    policy_text: str
    locked: bool
    notes: list[str]  # what was left out or changed, and what else the server needs
    warnings: list[str]
    revision: Revision
    runs: list[RunNote]  # that the policy notes
    evidence: Evidence

    @property
    def basis(self) -> list[str]:
        """What it rests on, in sentences."""
        return [*filter(None, [self.revision.sentence]), *self.evidence.sentences]

    @property
    def url(self) -> str:
        """The address at which the server's own machine reaches it."""
        flags = self.settings.gpu.flags
        url = Command([], "", flags, {}).url
        return url.replace("http", "https", 1) if flags.get("ssl-certfile") else url


def plan_export(
    profile: Profile, format: Format, *, locked: bool, known: EngineFlags | None, running: SeenRevision | None
) -> ExportPlan:
    """Raises InputError for what cannot be exported.

    `known` has the flags of any engine that is installed here, and `running` the revision of any server in use.
    """
    if unanswered := profile.unanswered:
        flag, what = next(iter(unanswered.items()))
        raise InputError(f"{profile.name} needs {what}. Give it with --set {flag}=PATH.")
    level = profile.level or DEFAULT_LEVEL
    policy = load_policy(profile.policy_file) if profile.policy_file else Policy(level)
    noted = load_notes(profile.policy_file) if profile.policy_file else []
    runs = [note for note in noted if _is_shareable_note(note, profile.secrets)]
    whole = with_config_read(profile)
    revision = choose_revision(whole, running, runs)
    evidence = evidence_for(whole, policy, runs, revision)

    settings = portable_settings(profile.with_flags(revision.flags))
    # A server with no tool parser makes no call, so the default is no reason to refuse it.
    checked = profile if profile.policy_file or not _parses_calls(settings) else profile.with_policy(level)
    warnings = [*_warnings(checked, settings, known), *evidence.doubts]
    notes = [*settings.notes, *_cluster_notes(replace(profile, flags=settings.gpu.flags), format)]
    if profile.policy_file:
        text = _policy_text(policy, profile.policy_file, runs, profile.secrets, notes)
    else:
        text = _NEW_POLICY.format(level=level)
    words = re.findall(r"[a-z0-9]+", profile.name.lower())
    name = "-".join(["vllm", *words])[:_LONGEST_NAME].rstrip("-")
    return ExportPlan(name, format, settings, policy, text, locked, notes, warnings, revision, runs, evidence)


def _parses_calls(settings: Settings) -> bool:
    return bool(parsers.named_in(settings.gpu.flags) and settings.gpu.flags.get("enable-auto-tool-choice"))


def _warnings(profile: Profile, settings: Settings, known: EngineFlags | None) -> list[str]:
    """What the checks before a launch say, but for those that look at this machine. Raises for an error."""
    for name in _NOT_HTTP:
        if settings.gpu.flags.get(name):
            raise InputError(f"An exported server answers by HTTP on a port. Remove --{name}.")
    # Files may be on the other machine alone, and there the server may use TLS.
    unchecked = ("ssl-keyfile", "ssl-certfile", "chat-template")
    flags = {name: value for name, value in settings.gpu.flags.items() if name not in unchecked}
    command = Command([], profile.model, flags, _CHECKED_AT_START | profile.env)
    concerns = [each for each in preflight(profile, command, None, None) if each.code not in _OF_THIS_MACHINE]
    if errors := [concern.message for concern in concerns if concern.severity == "error"]:
        raise InputError(" ".join(errors))
    warnings = [concern.message for concern in concerns]
    # The other machine may have another version of vLLM, so a flag that this one lacks stops nothing.
    for concern in preflight(profile, command, known, None):
        if concern.code in ("bad_flag", "unknown_parser"):
            warnings.append(f"The engine on this machine would refuse a flag. {concern.message}")
    if not settings.has_key and (command.key or any(concern.code == "exposed" for concern in concerns)):
        variable = KEY_FLAGS["api-key"]
        warnings.append(f"The profile has no key, so the server is open unless {variable} is set where it starts.")
    return warnings


def _cluster_notes(profile: Profile, format: Format) -> list[str]:
    if not hardware.spans_machines(profile):
        return []
    if format == "compose":
        raise InputError(
            f"{profile.name} spans several machines, and a Compose file runs on one. Use --format shell or systemd."
        )
    if profile.flags.get("distributed-executor-backend") == "ray":
        return [
            "This server needs a Ray cluster, which the launcher does not start. Install Ray beside the same vLLM on "
            "each machine, join them with `ray start`, and run the launcher on the head. The policy is applied "
            "there. The mask's apply time and X-ray may be n/a."
        ]
    return [
        "This server spans several machines. Copy the folder to each of the others, and run "
        "`serve.sh --headless --node-rank N` there. The policy is applied on the first."
    ]


def _is_shareable_note(note: RunNote, secrets: Secrets) -> bool:
    return all(is_shareable(text or "", secrets) for text in (note.name, note.created, note.model, note.vllm))


def _policy_text(policy: Policy, source: Path, runs: list[RunNote], secrets: Secrets, notes: list[str]) -> str:
    """The text of the user's own file where it can be shared, and otherwise a new one."""
    content = source.read_bytes()
    text = content.decode("utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8")
    new_text = policy_yaml(policy) + note_lines(runs)
    root = yaml.compose(text, Loader=yaml.SafeLoader)
    if root is None or any(key.value == "model" for key, _ in root.value):  # a profile
        return new_text
    # A tool may well be named get_token, so only the comments are looked at.
    checked = note_lines(runs).splitlines()
    comments = [comment for comment in re.findall(r"#.*", text) if comment.rstrip() not in checked]
    if is_shareable("\n".join(comments), secrets):
        return text
    notes.append("The policy's comments are left out, since one seems to hold a key or a path.")
    return new_text
