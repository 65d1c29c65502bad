"""The scale of a chart, which starts at zero: where it ends, and its labels."""

import math
from collections.abc import Sequence


def round_up(value: float, steps: Sequence[float] = (1, 2, 5, 10)) -> float:
    """The first of the steps, times any power of ten, that is not below `value`."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in steps if step * power >= value * 0.999)


def scale_label(value: float, unit: str = "") -> str:
    """A value in about four cells."""
    if value == 0:
        return "0"
    if value >= 1e6:
        return ">1M"
    if value >= 1000:
        return f"{value / 1000:.3g}k" if value % 500 == 0 else f"{value / 1000:.0f}k"
    return f"{value:.0f}{unit}" if value >= 10 else f"{value:.2g}{unit}"
