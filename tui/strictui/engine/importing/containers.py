"""A container, however it was described, and what its settings mean on the host."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from strictui.engine.importing.shell_script import ShellCommand, ShellReader, first_unknown, unknown
from strictui.util.errors import InputError
from strictui.util.secrets import is_engine_variable

_PROGRAM_IN_IMAGE = re.compile(r"vllm|(ba|da|z)?sh|python[\d.]*|uv|env|serve|sleep|tail")
_VLLM_FLAG = re.compile(r"--(tensor.parallel.size|max.model.len|gpu.memory.utilization|tool.call.parser)")
_VLLM_IMAGE = re.compile(r"([\w.:-]+/)?(vllm/vllm-[\w-]+|(nvidia|rocm)/vllm)([:@].+)?")
_MOUNT = re.compile(r"(?P<source>[A-Za-z]:[^:]+(?=:/)|[^:]*):(?P<target>[^:]+)")  # from a Windows drive too
_PATH_IN_VALUE = re.compile(r"(?s)(?P<name>[\w.-]+=)?(?P<path>\.{0,2}/.*)")  # --lora-modules takes NAME=PATH
_IMAGE_VARIABLES = ("PATH", "HOME", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH")  # they name the image's folders
_MODEL_CACHE = ".cache/huggingface"


@dataclass
class Container:
    """What a container runs, and what it is given."""

    place: str  # where it is described, in words
    folder: Path  # from which the host's relative paths start
    name: str = ""
    image: str = ""
    entrypoint: list[str] = field(default_factory=list)
    command: list[str] = field(default_factory=list)
    workdir: str = ""
    env: dict[str, str] = field(default_factory=dict)
    file_env: dict[str, str] = field(default_factory=dict)  # from its files of variables, which `env` overrides
    mounts: dict[str, str] = field(default_factory=dict)  # the host's path or a volume's name, by the path inside
    gpus: list[str] = field(default_factory=list)  # empty where it is not given particular ones
    left_out: list[str] = field(default_factory=list)  # the settings that a profile has no place for
    notes: list[str] = field(default_factory=list)  # on what else could not be read

    def commands(self) -> list[ShellCommand]:
        """What it runs. The entry point of vLLM's image is `vllm serve`."""
        words = self.entrypoint + self.command
        first = PurePosixPath(words[0]).name if words else ""
        if self.seems_to_be_vllm() and not self.entrypoint and not _PROGRAM_IN_IMAGE.fullmatch(first):
            self._require_image_in_place()
            words = ["vllm", "serve", *words]
        return ShellReader(self.notes, self.file_env | self.env).read_words(words, line=1)

    def seems_to_be_vllm(self) -> bool:
        """Whether its image is vLLM's, by name or by its flags. Other model servers take --model too."""
        if "vllm" in self.image.lower() or any(map(_VLLM_FLAG.match, self.command)) or self._has_stray_image():
            return True
        image_is_unknown = not self.image or first_unknown(self.image) is not None
        return image_is_unknown and any(word.partition("=")[0] == "--model" for word in self.command)

    def _has_stray_image(self) -> bool:
        """Whether another word was taken for the image, and vLLM's is among its arguments."""
        return "/" not in self.image and any(map(_VLLM_IMAGE.fullmatch, self.command))

    def _require_image_in_place(self) -> None:
        if not self._has_stray_image():
            return
        if written := first_unknown(self.image):
            raise InputError(f"{self.place}: the value of {written} is not known. Write it in its place.")
        # The word is not shown, since it may be a key.
        raise InputError(
            f"{self.place}: a word before the image belongs to no option. Write variables as -e NAME=value."
        )

    # Its settings, as they are added

    def add_variable(self, setting: str, outside: dict[str, str]) -> None:
        """Adds NAME=value, or a NAME whose value comes from `outside`."""
        name, equals, value = setting.partition("=")
        self.env[name] = value if equals else outside.get(name, unknown(f"${name}"))

    def add_env_file(self, written: str, read: Callable[[Path], dict[str, str]]) -> None:
        """Adds the variables of a file, or a note if it is not on this machine."""
        path = self.folder / os.path.expanduser(written)
        if os.path.isfile(path):
            self.file_env |= read(path)
        else:
            self.notes.append(f"Its file of variables, {_shown(written)}, was not found, so they are left out.")

    def add_mount(self, setting: str) -> None:
        """Adds SOURCE:TARGET, with any options after it."""
        if mount := _MOUNT.match(setting):
            self.mounts[mount["target"]] = mount["source"]
        else:
            self.left_out.append(f"mount {_shown(setting)}")

    def add_gpus(self, request: str, setting: str) -> None:
        """Adds the GPUs in a list of their numbers or UUIDs. A request that names none is left out, as `setting`."""
        if names := _gpu_names(request):
            self.gpus += names
        elif request not in ("all", "-1"):
            self.left_out.append(setting)

    # Its settings, as the host has them

    def on_host(self, text: str) -> str:
        """A path inside the container as the host has it. Other text is kept."""
        value = _PATH_IN_VALUE.fullmatch(text)
        inside = self._mount_of(text)
        if value is None or inside is None or not _is_host_path(self.mounts[inside]):
            return text
        below = PurePosixPath(self.workdir, value["path"]).relative_to(inside)
        return (value["name"] or "") + os.path.normpath(self._source_of(inside) / below)

    def _source_of(self, inside: str) -> Path:
        return self.folder / os.path.expanduser(self.mounts[inside])

    def _mount_of(self, text: str) -> str | None:
        """The innermost mount that holds the path in a value."""
        value = _PATH_IN_VALUE.fullmatch(text)
        if value is None:
            return None
        path = PurePosixPath(self.workdir, value["path"])
        return max(filter(path.is_relative_to, self.mounts), key=len, default=None)

    def mount_notes(self, texts: list[str]) -> list[str]:
        """What to say of the mounts that `on_host` does not follow for these values."""
        used = set(map(self._mount_of, texts))
        notes = []
        unused = []
        for inside, source in self.mounts.items():
            if inside in used:
                if not _is_host_path(source):
                    notes.append(
                        f"{inside} is in a volume or on a drive that only Docker sees. Give this machine's path."
                    )
            elif not (inside.rstrip("/").endswith(_MODEL_CACHE) and _is_host_path(source)):
                unused.append(_shown(inside))
            elif self._source_of(inside) != Path.home() / _MODEL_CACHE:
                notes.append(f"To use the models that it has downloaded, set HF_HOME to {_shown(source)}.")
        if unused:
            notes.append(f"Mounts that no setting names are left out ({', '.join(unused)}).")
        return notes

    def foreign_variables(self, env: dict[str, str]) -> list[str]:
        """The variables that are not for the engine: the image's own, and those of other programs in a shared file."""
        shared = [name for name in self.file_env if name not in self.env and not is_engine_variable(name)]
        return [name for name in env if name in _IMAGE_VARIABLES or name in shared]

    def host_env(self, env: dict[str, str]) -> dict[str, str]:
        """Its variables, with its choice of GPUs made as it is outside a container."""
        env = dict(env)
        gpus = self.gpus or _gpu_names(env.get("NVIDIA_VISIBLE_DEVICES", ""))
        env.pop("NVIDIA_VISIBLE_DEVICES", None)
        if gpus:
            by_number_inside = {str(number): name for number, name in enumerate(gpus)}
            chosen = env.get("CUDA_VISIBLE_DEVICES", ",".join(by_number_inside)).split(",")
            env["CUDA_VISIBLE_DEVICES"] = ",".join(by_number_inside.get(name.strip(), name) for name in chosen)
        return env


def _is_host_path(source: str) -> bool:
    return source.startswith(("/", ".", "~", "\0"))


def _shown(text: str) -> str:
    """A text with its unknown parts as they were written."""
    return text.replace("\0", "")


def _gpu_names(text: str) -> list[str]:
    """The numbers or UUIDs in a list of devices, which may also be `all`."""
    names = [name.strip() for name in text.split(",")]
    return [name for name in names if re.fullmatch(r"\d+|(GPU|MIG)-.+|.*\0.*", name)]
