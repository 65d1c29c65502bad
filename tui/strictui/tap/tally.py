"""Counts of everything that came to the tap, so that no request goes unaccounted for."""

import re
import threading
from collections import Counter

from strictui.model.result import Word
from strictui.report.words import word_text
from strictui.util.text import count, one_line

MAX_KINDS = 30  # of routes, or of reasons, that are counted apart
_MAX_SEGMENTS = 6
_ROUTE_WORD = re.compile(r"v\d\w{0,6}|[a-z_.-]{0,24}")  # any other segment of a path is taken for an id
_FOLLOWED_BY_A_NAME = "models"


def route_name(method: str, path: str) -> str:
    """A method and a path with its ids folded, such as `GET /v1/responses/{id}`."""
    folded: list[str] = []
    for segment in path.strip("/").split("/")[:_MAX_SEGMENTS]:
        if folded and folded[-1] == _FOLLOWED_BY_A_NAME:
            folded.append("{id}")  # a model's name may hold slashes, so it is the rest of the path
            break
        folded.append(segment if _ROUTE_WORD.fullmatch(segment) else "{id}")
    return f"{one_line(method, 10)} /{'/'.join(folded)}"


class Counts:
    """How often each thing happened. Past MAX_KINDS different ones, new ones are counted together as `others`."""

    def __init__(self, others: str) -> None:
        self.total = 0
        self._others = others
        self._counter: Counter[str] = Counter()
        self._lock = threading.Lock()  # a recording counts in its own thread too

    def add(self, kind: str) -> bool:
        """Counts one, and returns whether it is the first of its kind."""
        with self._lock:
            if kind not in self._counter and len(self._counter) >= MAX_KINDS:
                kind = self._others
            self._counter[kind] += 1
            self.total += 1
            return self._counter[kind] == 1

    def most_common(self) -> list[tuple[str, int]]:
        with self._lock:
            return self._counter.most_common()

    def lines(self, heading: str) -> list[str]:
        """A heading over each kind with its count, or nothing if nothing happened."""
        if not self.total:
            return []
        return [heading, *(f"{number:>7,}  {kind}" for kind, number in self.most_common())]


class TrafficTally:
    """What became of the requests. A recording keeps its own counts."""

    def __init__(self) -> None:
        self.outcomes: Counter[Word] = Counter()  # of those that were judged
        self.unjudged = Counts("other reasons")  # on a route that the tap judges, by reason
        self.other_routes = Counts("other routes")  # those that passed on any other route
        self.refused = Counts("other routes")  # those that never reached the server, by route and status

    def lines(self) -> list[str]:
        """The whole account."""
        outcomes = [f"{number:,} {word_text(word)}" for word, number in self.outcomes.items()]
        return [
            f"Judged {', '.join([count(self.outcomes.total(), 'request'), *outcomes])}.",
            *self.unjudged.lines(f"Could not judge {count(self.unjudged.total, 'request')}:"),
            *self.other_routes.lines(
                f"Passed {count(self.other_routes.total, 'request')} on routes that are neither judged nor recorded:"
            ),
            *self.refused.lines(f"Refused {count(self.refused.total, 'request')}:"),
        ]
