"""Adds the counts, the mask's time and the policy's state to vLLM's /metrics page.

With several API servers, vLLM's registry reads files that only its own metrics write, and the mask's time is in the
engine's processes in any case. So the figures are gathered at each scrape, and follow vLLM's own on the page.
"""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from ..guard.exchange import App, AsgiMessage, Receive, Send, with_headers
from .book import Snapshot


@dataclass(frozen=True)
class ServerMetrics:
    """What the probe adds to the page."""

    books: list[Snapshot]
    mask_seconds: dict[str, float]  # by step. One that is not known is left out
    is_policy_ok: bool

    def collect(self) -> Iterator[Metric]:
        numbers: Counter[tuple[str, str, str]] = Counter()
        for book in self.books:
            for tool, page in book["tools"].items():
                numbers.update({(tool, level, outcome): number for level, outcome, number in page["counts"]})
        calls = CounterMetricFamily("strictui_tool_calls", "Tool calls.", labels=["tool", "level", "outcome"])
        for labels, number in numbers.items():
            calls.add_metric(labels, number)
        yield calls
        yield CounterMetricFamily(
            "strictui_failed_requests",
            "Requests that offered tools, and got an error.",
            sum(book["failed_requests"] for book in self.books),
        )
        yield CounterMetricFamily(
            "strictui_uncounted_replies",
            "Replies whose calls could not be counted.",
            sum(book["uncounted_replies"] for book in self.books),
        )
        mask = CounterMetricFamily("strictui_mask_seconds", "Time that the mask took.", labels=["step"])
        for step, seconds in self.mask_seconds.items():
            mask.add_metric([step], seconds)
        yield mask
        yield GaugeMetricFamily(
            "strictui_policy_ok", "1 unless the policy's file is broken or cannot be applied.", self.is_policy_ok
        )


class MetricsPage:
    """An ASGI middleware. If the probe's figures cannot be had, vLLM's are served alone."""

    def __init__(self, app: App, read: Callable[[], Awaitable[ServerMetrics]]) -> None:
        self._app = app
        self._read = read

    async def __call__(self, scope: AsgiMessage, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or not scope["path"].endswith("/metrics"):
            await self._app(scope, receive, send)
            return
        messages: list[AsgiMessage] = []

        async def keep(message: AsgiMessage) -> None:
            messages.append(message)

        await self._app(scope, receive, keep)
        start, *parts = messages
        page = b"".join(part.get("body", b"") for part in parts)
        if _is_plain_page(start):
            page += await self._own_lines()
        await send({**start, "headers": with_headers(start["headers"], {b"content-length": b"%d" % len(page)})})
        await send({"type": "http.response.body", "body": page})

    async def _own_lines(self) -> bytes:
        try:
            return generate_latest(await self._read())
        except Exception:
            logging.getLogger(__name__).exception("The strictui probe could not add its metrics.")
            return b""


def _is_plain_page(start: AsgiMessage) -> bool:
    headers = dict(start["headers"])
    is_text = headers.get(b"content-type", b"").startswith(b"text/plain")
    return start["status"] == 200 and is_text and b"content-encoding" not in headers
