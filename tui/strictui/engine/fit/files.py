"""What a fit reads of a model: its config.json, and the headers of its weights. The weights themselves are not read."""

import json
import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import msgspec

from strictui.util.errors import InputError
from strictui.util.files import MAX_CHARACTERS, read_text
from strictui.util.jsondata import Json
from strictui.util.records import Record

CONFIG = "config.json"
_INDEX = "model.safetensors.index.json"
# vLLM loads the first of these that a model has. The others are copies of it.
_WEIGHT_FILES = (r"consolidated.*\.safetensors", r".*\.safetensors", r".*\.bin", r".*\.pt")
_TRAINING_FILES = ("training_args.bin", "optimizer.bin", "optimizer.pt", "scheduler.pt", "scaler.pt")
_SHARD_NUMBER = re.compile(r"\d+-of-")
_MOST_HEADERS = 8  # a model in more files than this has only three of them read
_FLOATS = ("F16", "BF16", "F32", "F64")  # vLLM turns these into its dtype
_NOT_LOADED = re.compile(r"^mtp\.|\.attn\.(masked_)?bias$")  # a draft head, and GPT-2's stored masks
_EMBEDDING = re.compile(r"embed|\bw[tp]e\b")


class NotEstimated(Exception):
    """A need cannot be worked out from a model's files. The text says why, as a sentence."""


@dataclass(frozen=True)
class Tensor:
    """An entry of a safetensors header."""

    name: str
    dtype: str
    shape: list[int]
    size: int  # in bytes


class Weights(Record, frozen=True):
    """A model's weights, by what vLLM may do with them. All but `packed` are counts of floats."""

    matrices: int = 0  # those of its layers, which vLLM can quantise as it loads them
    head: int = 0  # the output head, which is not loaded if it is tied to the embedding
    others: int = 0
    packed: int = 0  # bytes that are loaded as they are, such as quantised weights


class ModelFiles(Record, frozen=True):
    config: Json
    weights: Weights


class Source(Protocol):
    """A folder, or a model on the Hub."""

    def sizes(self) -> dict[str, int | None]:
        """The files at its top, each with its size if the listing gives one."""

    def size(self, name: str) -> int: ...

    def text(self, name: str) -> str: ...

    def tensors(self, name: str) -> list[Tensor]: ...


def read_files(source: Source) -> ModelFiles:
    """Raises NotEstimated."""
    sizes = source.sizes()
    if CONFIG not in sizes:
        raise NotEstimated(f"It has no {CONFIG}.")
    config = _json_object(source, CONFIG)
    names = _loaded_files(source, list(sizes))
    if names[0].endswith(".safetensors"):
        return ModelFiles(config, _safetensors_weights(source, {name: sizes[name] for name in names}))
    # PyTorch's own format has no header to read, so its floats are taken to be as wide as the config says.
    width = 2 if (config.get("dtype") or config.get("torch_dtype")) in ("float16", "bfloat16") else 4
    stored = sum(sizes[name] or source.size(name) for name in names)
    return ModelFiles(config, Weights(packed=stored) if is_quantised(config) else Weights(matrices=stored // width))


def is_quantised(config: Json) -> bool:
    parts = [config, config.get("text_config")]
    return any(isinstance(part, dict) and part.get("quantization_config") for part in parts)


def _json_object(source: Source, name: str) -> Json:
    try:
        document = json.loads(source.text(name))
    except (ValueError, RecursionError) as error:
        raise NotEstimated(f"Its {name} is not valid JSON.") from error
    if not isinstance(document, dict):
        raise NotEstimated(f"Its {name} is not a JSON object.")
    return document


def _loaded_files(source: Source, names: list[str]) -> list[str]:
    """The files of weights that vLLM would load."""
    for pattern in _WEIGHT_FILES:
        if found := sorted(name for name in names if re.fullmatch(pattern, name) and name not in _TRAINING_FILES):
            break
    else:
        raise NotEstimated("It has no weights in safetensors or PyTorch files.")
    # The index can be tens of MB, so it is read only to choose between several sets of files.
    if _INDEX in names and len({_SHARD_NUMBER.sub("", name) for name in found}) > 1:
        weight_map = _json_object(source, _INDEX).get("weight_map")
        indexed = set(map(str, weight_map.values())) if isinstance(weight_map, dict) else set()
        return [name for name in found if name in indexed] or found
    return found


def _safetensors_weights(source: Source, sizes: dict[str, int | None]) -> Weights:
    names = list(sizes)
    if len(names) <= _MOST_HEADERS or not all(sizes.values()):
        return _counted(tensor for name in names for tensor in source.tensors(name))
    # The two ends hold the embedding and the head. The files between are layers, and are taken to be like the middle.
    between = names[1:-1]
    middle = between[len(between) // 2]
    scale = sum(sizes[name] or 0 for name in between) / (sizes[middle] or 1)
    ends = msgspec.structs.astuple(_counted([*source.tensors(names[0]), *source.tensors(names[-1])]))
    layers = msgspec.structs.astuple(_counted(source.tensors(middle)))
    return Weights(*(end + round(layer * scale) for end, layer in zip(ends, layers, strict=True)))


def _counted(tensors: Iterable[Tensor]) -> Weights:
    matrices = head = others = packed = 0
    for tensor in tensors:
        if _NOT_LOADED.search(tensor.name):
            continue
        count = math.prod(tensor.shape)
        if tensor.dtype not in _FLOATS:
            packed += tensor.size
        elif tensor.name.endswith("lm_head.weight"):
            head += count
        elif len(tensor.shape) > 1 and not _EMBEDDING.search(tensor.name):
            matrices += count
        else:
            others += count
    if not (matrices or others):  # nothing else could be the embedding that it is tied to
        return Weights(others=head, packed=packed)
    return Weights(matrices, head, others, packed)


class _HeaderEntry(Record, frozen=True):
    dtype: str = ""  # the entry __metadata__ has none of these
    shape: list[int] = []
    data_offsets: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Folder:
    """A model's folder on this machine."""

    path: Path

    def sizes(self) -> dict[str, int | None]:
        return {path.name: self.size(path.name) for path in self.path.glob("*") if os.path.isfile(path)}

    def size(self, name: str) -> int:
        try:
            return (self.path / name).stat().st_size
        except OSError as error:
            raise NotEstimated(f"Its {name} cannot be read: {error.strerror}.") from error

    def text(self, name: str) -> str:
        try:
            return read_text(self.path / name)
        except InputError as error:
            raise NotEstimated(str(error)) from error

    def tensors(self, name: str) -> list[Tensor]:
        # The Hub's client reads these too, but takes a third of a second to import, which a launch would wait for.
        try:
            with (self.path / name).open("rb") as file:
                length = int.from_bytes(file.read(8), "little")
                header = msgspec.json.decode(file.read(min(length, MAX_CHARACTERS)), type=dict[str, _HeaderEntry])
        except OSError as error:
            raise NotEstimated(f"Its {name} cannot be read: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise NotEstimated(f"Its {name} is not a safetensors file.") from error
        return [
            Tensor(key, entry.dtype, entry.shape, entry.data_offsets[1] - entry.data_offsets[0])
            for key, entry in header.items()
        ]
