"""One reading of everything that the meters show. None is "n/a", and never stands for zero."""

from dataclasses import dataclass

from strictui.util.jsondata import Json

NO_PROBE = "this server has no probe"


@dataclass(frozen=True)
class Sample:
    machine: Json | None = None  # as the probe's /meters route gives them
    mask: Json | None = None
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
