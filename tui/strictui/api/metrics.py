"""The few figures that the meters need from vLLM's /metrics page."""

import math
import re
from dataclasses import dataclass

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

_FIELD_BY_METRIC = {
    "vllm:generation_tokens_total": "tokens",
    "vllm:time_to_first_token_seconds_sum": "first_token_seconds",
    "vllm:time_to_first_token_seconds_count": "first_tokens",
    "vllm:inter_token_latency_seconds_sum": "token_gap_seconds",
    "vllm:kv_cache_usage_perc": "kv_cache",
    "vllm:num_requests_running": "running",
    "vllm:num_requests_waiting": "waiting",
}
# The page has some 600 lines, and parsing them all would be most of the app's idle CPU.
_WANTED_LINE = re.compile(rf"\n((?:{'|'.join(_FIELD_BY_METRIC)})[{{ ].*)")


@dataclass(frozen=True)
class Counters:
    """One reading of the page. A figure that the page lacks is None."""

    tokens: float | None = None  # generated since the server started
    first_token_seconds: float | None = None  # the sum of every request's wait for its first token
    first_tokens: float | None = None  # the number of waits in that sum
    token_gap_seconds: float | None = None  # the sum of every request's waits for its later tokens
    kv_cache: float | None = None  # the share that is in use
    running: float | None = None
    waiting: float | None = None


def read_counters(page: str) -> Counters:
    """The figures on a page, each summed over the server's engines. The KV cache is the fullest engine's."""
    values_by_field: dict[str, list[float]] = {}
    for line in _WANTED_LINE.findall("\n" + page):
        for sample in _samples(line):
            if sample.name in _FIELD_BY_METRIC and math.isfinite(sample.value):
                values_by_field.setdefault(_FIELD_BY_METRIC[sample.name], []).append(sample.value)
    figures = {}
    for field, values in values_by_field.items():
        figures[field] = max(values) if field == "kv_cache" else sum(values)
    return Counters(**figures)


def _samples(line: str) -> list[Sample]:
    """The samples on one line of the page, and none if the line is malformed."""
    try:
        return [sample for family in text_string_to_metric_families(line) for sample in family.samples]
    except (ValueError, IndexError):
        return []
