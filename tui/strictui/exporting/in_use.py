"""Exporting the server in use: the profile that stands for it, and its policy as it is now."""

import asyncio
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from strictui.engine.export.plan import POLICY_FILE, ExportPlan
from strictui.engine.export.provenance import SeenRevision, is_exported_vllm, serves_as
from strictui.engine.install.installer import GPU_VERSION
from strictui.engine.profiles.catalogue import load_catalogue
from strictui.engine.profiles.config_file import with_config_read
from strictui.engine.profiles.policy_file import load_notes, load_policy, save_policy
from strictui.engine.profiles.profile import Profile, flag_text
from strictui.engine.profiles.run_notes import RunNote, with_note
from strictui.exporting.writing import Export, ExportOptions, export_server, policy_to_keep
from strictui.probe.policy import DEFAULT_LEVEL, Policy, ToolLevel
from strictui.runs.bench.report import BenchReport
from strictui.session.server import Server
from strictui.util.errors import InputError
from strictui.util.secrets import Secrets
from strictui.util.text import one_line

_AS_IF_UNSET = ("", "auto", "false", "1")  # what the probe reports of most flags that were not given


@dataclass(frozen=True)
class LivePolicy:
    """A server's policy at one moment."""

    policy: Policy  # it may be empty
    file: Path | None = None  # that holds it, with its comments
    notes: list[RunNote] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ServerInUse:
    """A running server, with the profile that an export of it is made from."""

    server: Server
    profile: Profile
    followed: Path | None  # its policy's file, which is known only of a server that was launched here
    verdict: BenchReport | None = None  # from which the user asked for the export
    draft: Mapping[str, ToolLevel] = field(default_factory=dict)  # the playground's levels

    async def live_policy(self) -> LivePolicy:
        await self.server.refresh_policy()
        return await asyncio.to_thread(self._read_policy)

    def _read_policy(self) -> LivePolicy:
        status = self.server.policy
        reported = status.policy if status else Policy()
        warnings = []
        if fault := self.server.policy_fault:
            warnings.append(f"This server does not apply its policy, because {fault}. So it is untried here.")
        broken = "The policy's file is broken, so the export has the last good policy, which is the one in force."
        if self.followed is None:
            return LivePolicy(reported, warnings=[*warnings, broken] if status and status.problem else warnings)
        try:
            policy = load_policy(self.followed)
        except InputError:
            return LivePolicy(reported, warnings=[*warnings, broken])
        return LivePolicy(policy, self.followed, load_notes(self.followed), warnings)

    def with_undeployed(self, policy: Policy) -> Policy:
        """A policy with the levels that the user is looking at: the verdict's, or else the playground's."""
        start = Policy(DEFAULT_LEVEL) if policy.is_empty else policy
        return self.verdict.policy_edit(start).policy if self.verdict else start.with_levels(self.draft)

    def undeployed(self, policy: Policy) -> dict[str, ToolLevel]:
        """Those of these levels that an export of a policy would not give."""
        exported = Policy(DEFAULT_LEVEL) if policy.is_empty else policy
        wanted = self.with_undeployed(policy)
        tools = [*self.verdict.scores.advice, *self.verdict.chosen] if self.verdict else self.draft
        return {
            tool: level for tool in tools if (level := wanted.level_for(tool)) and level != exported.level_for(tool)
        }

    def notes_for(self, live: LivePolicy, policy: Policy) -> list[RunNote]:
        """The runs that an export of a policy notes."""
        note = self.verdict.note if self.verdict else None
        return with_note(live.notes, note, policy) if note else live.notes

    async def export(self, options: ExportOptions, *, with_undeployed: bool) -> Export:
        live = await self.live_policy()
        export = await asyncio.to_thread(self._write, live, options, with_undeployed)
        warnings = [*live.warnings, *export.plan.warnings, *self._differences(export.plan)]
        if self.verdict and with_undeployed:
            warnings += [*self.verdict.scores.warnings, *self.verdict.policy_edit(export.plan.policy).kept]
        return replace(export, plan=replace(export.plan, warnings=warnings))

    def _write(self, live: LivePolicy, options: ExportOptions, with_undeployed: bool) -> Export:
        """The policy goes by a copy, so that the server's own file is left as it is."""
        probe = self.server.probe
        model = self.profile.model if self.followed else self.server.model
        running = SeenRevision(model, probe.revision if probe else None, "was running at the export")
        profile = replace(self.profile, policy_file=None, level=None)
        policy = self.with_undeployed(live.policy) if with_undeployed else live.policy
        if policy.is_empty and (self.verdict is None or policy_to_keep(options)):
            return export_server(profile, options, running)
        policy = Policy(DEFAULT_LEVEL) if policy.is_empty else policy
        notes = self.notes_for(live, policy)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, POLICY_FILE)
            if live.file:
                shutil.copyfile(live.file, copy)
            if live.file is None or (policy, notes) != (live.policy, live.notes):
                save_policy(copy, policy, notes)
            return export_server(profile.with_policy(copy), options, running)

    def _differences(self, plan: ExportPlan) -> list[str]:
        """A sentence for each way in which the exported server is known to differ from this one."""
        server = self.server
        sentences = []
        if server.version and not is_exported_vllm(server.version) and not plan.evidence.doubts:
            sentences.append(f"This server runs vLLM {one_line(server.version)}, and the export is for {GPU_VERSION}.")
        if self.followed or server.probe is None:
            return sentences
        builds = (plan.settings.gpu.flags, plan.settings.cpu.flags)
        differing = []
        for name, value in Secrets.of(server.probe.flags).public_flags(server.probe.flags).items():
            told = flag_text(value)
            given = {flag_text(flags.get(name)) for flags in builds}
            if told not in given and not ("" in given and told in _AS_IF_UNSET):
                differing.append(f"{name} {one_line(told, 60) or 'unset'}")
        if differing:
            sentences.append(f"This server reports flags that the export does not set: {', '.join(differing)}.")
        return sentences


def profiles_for_attached(server: Server) -> list[Profile]:
    """The profiles that have the model of a server that was not launched here. Raises InputError if none has."""
    profiles, _ = load_catalogue()
    if fitting := [profile for profile in profiles if serves_as(with_config_read(profile), server.model)]:
        return fitting
    raise InputError(
        f"This server was not launched here, so most of its flags are not known, and no profile has its model, "
        f"{one_line(server.model)}. On Models (F2), press o to make a profile of its command. Then export again."
    )
