"""What an export rests on: the revision of the model's files, and the runs behind its policy."""

import re
from dataclasses import dataclass, field

from strictui.engine.install.installer import GPU_VERSION
from strictui.engine.profiles import models
from strictui.engine.profiles.profile import Profile, as_list, flag_text
from strictui.engine.profiles.run_notes import RunNote
from strictui.probe.policy import Policy
from strictui.util.jsondata import Json
from strictui.util.text import count, shorten

_COMMIT = re.compile(r"[0-9a-f]{3,64}")
_SHOWN_DIGITS = 12
_OWN_CACHE = ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "download-dir")


@dataclass(frozen=True)
class SeenRevision:
    """The revision that a server was seen to run."""

    model: str  # as that server named it
    revision: str | None
    source: str  # follows "which"


@dataclass(frozen=True)
class Revision:
    """The revision that an export asks the Hub for."""

    value: str | None  # None leaves it to the Hub
    sentence: str = ""  # empty for a model that does not come from the Hub
    flags: Json = field(default_factory=dict)  # that pin it, where the profile's own do not


@dataclass(frozen=True)
class Evidence:
    """What is said of the runs behind a policy."""

    sentences: list[str]
    doubts: list[str]  # the reasons why a verdict may not hold for the exported server


def serves_as(profile: Profile, name: str) -> bool:
    """Whether a server that gives its model this name may be the profile's."""
    return name in (profile.model, *map(flag_text, as_list(profile.flags.get("served-model-name") or [])))


def choose_revision(profile: Profile, running: SeenRevision | None, notes: list[RunNote]) -> Revision:
    """The profile's own, or else the first that is known: the running server's, the newest run's, the Hub cache's."""
    flags = profile.flags
    if not models.is_hub_id(profile.model) or profile.env.get("VLLM_USE_MODELSCOPE", "0").lower() in ("1", "true"):
        return Revision(None)
    if own := flag_text(flags.get("revision")):
        return Revision(own, "The model's revision is the one that you set.")
    if "revision" in flags:
        return _unpinned("you unset it")
    if flags.get("hf-config-path") not in (None, profile.model):
        return _unpinned("vLLM would look for it in the repository of --hf-config-path too")

    seen = [running] if running else []
    seen += [SeenRevision(note.model, note.revision, f"the run {_word(note.name)} used") for note in reversed(notes)]
    seen.append(SeenRevision(profile.model, _cached(profile, profile.model), "the Hub cache had at the export"))
    for each in seen:
        if each.revision and _is_commit_of(profile, each.model, each.revision):
            sentence = f"The model is pinned to revision {each.revision[:_SHOWN_DIGITS]}, which {each.source}."
            return Revision(each.revision, sentence, {"revision": each.revision} | _tokenizer_flags(profile))
    return _unpinned("it is not known here")


def _unpinned(why: str) -> Revision:
    return Revision(None, f"The model's revision is not pinned, because {why}. The server takes the Hub's latest.")


def _cached(profile: Profile, repository: str) -> str | None:
    """A profile that has a cache of its own does not run what is in this shell's."""
    has_own_cache = any(name in profile.env or name in profile.flags for name in _OWN_CACHE)
    return None if has_own_cache else models.cached_revision(repository)


def _is_commit_of(profile: Profile, served_name: str, revision: str) -> bool:
    """Another model may have been served under the same alias, and its commit would stop this one from loading."""
    if not _COMMIT.fullmatch(revision):
        return False
    if served_name == profile.model:
        return True
    return serves_as(profile, served_name) and models.has_revision(profile.model, revision)


def _tokenizer_flags(profile: Profile) -> Json:
    """vLLM gives the model's revision to the tokenizer too, though another repository has no such commit.

    The model's own code needs no flag: it follows the revision where it is in the same repository, and only there.
    """
    tokenizer = flag_text(profile.flags.get("tokenizer"))
    if tokenizer == profile.model or not models.is_hub_id(tokenizer) or profile.flags.get("tokenizer-revision"):
        return {}
    cached = _cached(profile, tokenizer)
    return {"tokenizer-revision": cached if cached and _COMMIT.fullmatch(cached) else "main"}


def evidence_for(profile: Profile, policy: Policy, notes: list[RunNote], revision: Revision) -> Evidence:
    if not notes:
        return Evidence(["The policy names no run, so no verdict is known to have been measured for it."], [])
    sentences = []
    doubts = []
    for note in notes:
        run = f"the run {_word(note.name)}"
        vllm = f"vLLM {_word(note.vllm)}" if note.vllm else "a vLLM that did not tell its version"
        kept = note.kept_by(policy)
        followed = f"The policy follows it for {len(kept):,} of its {count(len(note.levels), 'tool')}."
        sentences.append(
            f"The verdict of {run} was measured on {vllm}, on {_word(note.created[:10])}. "
            + (followed if note.levels else "It gave no tool a level.")
        )
        differences = _differences(profile, note, revision) if kept else []
        if differences:
            doubts.append(
                f"The verdict of {run} may not hold for this export: {'; '.join(differences)}. "
                "To be sure of it, run it again on such a server."
            )
    return Evidence(sentences, doubts)


def _differences(profile: Profile, note: RunNote, revision: Revision) -> list[str]:
    """A clause for each way in which the exported server is not the one that a run was made on."""
    clauses = []
    if note.vllm and not is_exported_vllm(note.vllm):
        clauses.append(f"it was measured on vLLM {_word(note.vllm)}, and the export is for vLLM {GPU_VERSION}")
    # A note has only the last part of a folder's path.
    if not (serves_as(profile, note.model) or profile.model.rstrip("/").endswith(f"/{note.model}")):
        clauses.append(f"it was measured on another model, {_word(note.model)}")
    elif (
        note.revision and _COMMIT.fullmatch(revision.value or "") and not note.revision.startswith(str(revision.value))
    ):
        clauses.append(f"it was measured on another revision, {_word(note.revision[:_SHOWN_DIGITS])}")
    return clauses


def is_exported_vllm(version: str) -> bool:
    """Whether a version is the release that an export is for, in any build."""
    return version.partition("+")[0] == GPU_VERSION


def _word(text: str) -> str:
    """A name from a policy's note, with nothing that Markdown or a terminal would obey."""
    return shorten(re.sub(r"[^\w./+,=-]|(?<![^\W_])_", "?", text), 80)
