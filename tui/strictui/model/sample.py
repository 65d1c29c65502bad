"""One reading of everything that the meters show. None is "n/a", and never stands for zero."""

from dataclasses import dataclass

from strictui.model.figures import MaskMeter
from strictui.model.machine import Machine


@dataclass(frozen=True)
class Sample:
    """The machine, the mask and the server's own metrics, at one moment."""

    machine: Machine | None = None
    mask: MaskMeter | None = None
    mask_share: float | None = None  # of recent decode time
    no_probe_because: str | None = None
    tokens_per_second: float | None = None
    first_token_ms: float | None = None
    kv_cache: float | None = None
    running: float | None = None
    waiting: float | None = None
    no_metrics_because: str | None = None
    lost: bool = False

    @property
    def busy(self) -> bool:
        return bool(self.running or self.waiting or self.tokens_per_second)
