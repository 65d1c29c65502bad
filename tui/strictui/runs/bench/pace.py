"""How long a run has left, from its pace so far."""

import time

_SECONDS_SHOWN_UP_TO = 90
_SECONDS_ROUNDED_TO = 5


class Pace:
    """The steps of some work, which began when this was made."""

    def __init__(self, steps: int, *, warm_up: int) -> None:
        """The first `warm_up` steps run side by side and end together, so no pace can be told before that."""
        self._steps = steps
        self._warm_up = warm_up
        self._done = 0
        self._began = time.monotonic()

    def step(self) -> None:
        self._done += 1

    @property
    def time_left(self) -> str:
        """Such as "about 3 min left". It is empty until that can be told, and at the end."""
        if not self._warm_up <= self._done < self._steps:
            return ""
        seconds = (time.monotonic() - self._began) / self._done * (self._steps - self._done)
        if seconds > _SECONDS_SHOWN_UP_TO:
            return f"about {seconds / 60:,.0f} min left"
        return f"about {max(1, round(seconds / _SECONDS_ROUNDED_TO)) * _SECONDS_ROUNDED_TO} s left"
