"""The KV cache that one request takes, by the arithmetic of vLLM's v1/core/kv_cache_utils.py.

vLLM sorts the layers into groups of one kind and of equal length. A block holds one page for each layer of a group, and
every page has the same size. A request takes whole blocks from each group.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from strictui.engine.fit.architecture import Attention, Latent, Layer, State

_SPARSE_FP8_BYTES = 656  # of a token of sparse latent attention, in the layout that any fp8 cache gets


@dataclass(frozen=True)
class CacheSettings:
    """The flags that bear on the cache. Widths are the bytes of one number."""

    width: int
    convolution_width: int
    recurrent_width: int
    block_tokens: int
    in_flight_tokens: int  # that can be scheduled at once, which a window must hold beside its own
    tensor_parallel: int = 1
    pipeline_parallel: int = 1
    context_parallel: int = 1  # in decoding
    prefix_caching: bool = True
    frees_windows: bool = True  # without the hybrid cache manager, a mixed model keeps every token


class _Group(NamedTuple):
    layer: Layer
    numbers: list[int]


class Cache:
    """The sizes of the cache on the GPU, or the CPU worker, that needs the most."""

    def __init__(self, layers: list[Layer | None], settings: CacheSettings) -> None:
        self._settings = settings
        self._groups = _groups(_as_managed(layers, settings))
        self._page = self._page_size()
        stages = _stages(len(layers), settings.pipeline_parallel)
        most_layers = max(sum(each in stage for each in group.numbers) for group in self._groups for stage in stages)
        self.block_size = self._page * most_layers

    def request_size(self, context: int) -> int:
        """The bytes that one request of this many tokens takes."""
        return self.block_size * sum(self._blocks(group.layer, context) for group in self._groups)

    def longest_context(self, size: int, limit: int) -> int:
        """The most tokens, up to `limit`, that a cache of `size` bytes can serve. vLLM keeps one block back."""
        return bisect_right(range(1, limit + 1), size - self.block_size, key=self.request_size)

    def _page_size(self) -> int:
        layers = [group.layer for group in self._groups]
        widest = max(self._token_size(layer) for layer in layers if not isinstance(layer, State))
        page = widest * self._settings.block_tokens
        states = [self._state_size(layer) for layer in layers if isinstance(layer, State)]
        # Attention's blocks are made longer, until a state fits in a page.
        return page * math.ceil(max(states, default=page) / page)

    def _token_size(self, layer: Attention | Latent) -> int:
        settings = self._settings
        if isinstance(layer, Attention):
            heads = max(1, layer.heads // settings.tensor_parallel)  # with more GPUs than heads, each has a copy
            return 2 * heads * layer.head_size * settings.width
        if not layer.index_size:
            return layer.size * settings.width
        index = layer.index_size + layer.index_size // 128 * 4  # fp8, with a scale for each 128
        return index + (_SPARSE_FP8_BYTES if settings.width == 1 else layer.size * settings.width)

    def _state_size(self, layer: State) -> int:
        settings = self._settings
        gpus = settings.tensor_parallel
        groups = gpus if layer.groups % gpus else layer.groups
        convolution = (layer.channels + groups * layer.group_channels) // gpus * (layer.kernel - 1)
        return max(1, convolution * settings.convolution_width + layer.recurrent // gpus * settings.recurrent_width)

    def _blocks(self, layer: Layer, context: int) -> int:
        settings = self._settings
        if isinstance(layer, State):
            if not settings.prefix_caching:
                return 1
            return 3 if layer.recurrent else 2  # the others keep the state as it was at a block's end
        per_block = self._page // self._token_size(layer)
        if isinstance(layer, Latent) or not layer.window:
            return math.ceil(context / settings.context_parallel / per_block)
        if layer.is_chunked:
            return math.ceil(min(context, layer.window + settings.in_flight_tokens) / per_block)
        # A window seldom starts where a block does, so it has one more.
        return math.ceil(min(context, layer.window - 1 + settings.in_flight_tokens) / per_block) + 1


def _as_managed(layers: list[Layer | None], settings: CacheSettings) -> list[Layer | None]:
    if settings.frees_windows or len(set(layers) - {None}) == 1:
        return layers
    return [Attention(layer.heads, layer.head_size) if isinstance(layer, Attention) else layer for layer in layers]


def _groups(layers: list[Layer | None]) -> list[_Group]:
    kinds: dict[Layer, list[int]] = defaultdict(list)
    for number, layer in enumerate(layers):
        if layer:
            kinds[layer].append(number)
    counts = [len(numbers) for numbers in kinds.values()]
    length = max(counts) if max(counts) < 1.5 * min(counts) else min(counts)
    groups = []
    for layer, numbers in kinds.items():
        count = math.ceil(len(numbers) / length)
        groups += [_Group(layer, numbers[start::count]) for start in range(count)]
    return groups


def _stages(layers: int, stages: int) -> list[range]:
    """The layers of each stage of a pipeline. Those left over go to the stages before the last."""
    stages = min(stages, layers)
    each, left_over = divmod(layers, stages)
    ranges = []
    start = 0
    for stage in range(stages):
        count = each + (stages - 1 - left_over <= stage < stages - 1)
        ranges.append(range(start, start + count))
        start += count
    return ranges
