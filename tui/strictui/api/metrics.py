"""The few figures that the meters need from vLLM's /metrics page."""

import math
import re
from dataclasses import dataclass

from prometheus_client.parser import text_string_to_metric_families

_NAMES = {
    "vllm:generation_tokens_total": "tokens",
    "vllm:time_to_first_token_seconds_sum": "first_token_seconds",
    "vllm:time_to_first_token_seconds_count": "first_tokens",
    "vllm:kv_cache_usage_perc": "kv_cache",
    "vllm:num_requests_running": "running",
    "vllm:num_requests_waiting": "waiting",
}
# The page has some 600 lines, and parsing them all would be most of the app's idle CPU.
_WANTED = re.compile(rf"\n((?:{'|'.join(_NAMES)})[{{ ].*)")


@dataclass(frozen=True)
class Counters:
    tokens: float | None = None
    first_token_seconds: float | None = None
    first_tokens: float | None = None
    kv_cache: float | None = None
    running: float | None = None
    waiting: float | None = None


def read_counters(page: str) -> Counters:
    """Sums over a server's engines, but for the KV cache, which is the fullest one's."""
    values: dict[str, list[float]] = {}
    for line in _WANTED.findall("\n" + page):
        try:
            samples = [sample for family in text_string_to_metric_families(line) for sample in family.samples]
        except (ValueError, IndexError):
            continue
        for sample in samples:
            if sample.name in _NAMES and math.isfinite(sample.value):
                values.setdefault(_NAMES[sample.name], []).append(sample.value)
    return Counters(**{name: max(each) if name == "kv_cache" else sum(each) for name, each in values.items()})
