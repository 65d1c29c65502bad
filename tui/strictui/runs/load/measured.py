"""What a load run measures, and how that is stored. Every figure of its report is worked out from these."""

from dataclasses import dataclass, field

from strictui.runs.store.runs import LoadRun, RunStore, encode
from strictui.util.jsondata import loads
from strictui.util.records import Record


class WarmUp(Record, frozen=True):
    """One lane's requests before the first spell, which have the server compile each grammar."""

    lane: str
    requests: int
    errors: int
    seconds: float
    grammars: int  # the different sets of tools in the suite
    compile_ms: float | None  # of all of them together; None where no probe told it, or no mask ran
    slowest_compile_ms: float | None
    masked: bool | None  # whether a mask ran in any of them
    last_error: str | None


class Spell(Record, frozen=True, kw_only=True):
    """One lane at one concurrency, in one round. Its counts leave out the requests that only kept the load up."""

    lane: str
    concurrency: int
    round: int  # from 1
    requests: int
    errors: int
    last_error: str | None = None
    request_seconds: float  # the sum of the requests' times
    tokens: int  # that the model wrote, in every attempt
    uncounted: int = 0  # replies that did not say how many tokens they had
    uncounted_seconds: float = 0.0
    right: int | None  # calls; None where no case says which call it expects
    valid: int  # calls, whether right or not
    asked_again: int = 0  # replies that the guard released at the second attempt
    declined: int = 0
    first_token_ms: list[float]  # in rising order, and thinned evenly if there were many
    own_cpu: float  # the share of the time in which strictui's event loop was computing
    own_delay_ms: float  # how late that loop was, on average
    # The server's own figures, from just after the last request that counts, with the load still up.
    gpu_utilisation: float | None = None  # percent
    kv_cache: float | None = None
    waiting: float | None = None
    other_requests: int | None = None  # the fewest that other clients can have sent

    def _per_second(self, amount: float, seconds: float) -> float:
        """Little's law: `concurrency` requests were in flight all through each one, so no edge of the spell counts."""
        return self.concurrency * amount / seconds

    @property
    def tokens_per_s(self) -> float | None:
        if self.uncounted and self.uncounted == self.requests - self.errors:
            return None
        return self._per_second(self.tokens, self.request_seconds - self.uncounted_seconds)

    @property
    def right_per_s(self) -> float | None:
        return None if self.right is None else self._per_second(self.right, self.request_seconds)

    @property
    def valid_per_s(self) -> float:
        return self._per_second(self.valid, self.request_seconds)


@dataclass
class Measured:
    """All that a run has measured so far."""

    warm_ups: list[WarmUp] = field(default_factory=list)
    spells: list[Spell] = field(default_factory=list)

    def spells_at(self, lane: str, concurrency: int) -> list[Spell]:
        """In the order of their rounds."""
        return [spell for spell in self.spells if spell.lane == lane and spell.concurrency == concurrency]

    def was_masked(self, lane: str) -> bool | None:
        return next((each.masked for each in self.warm_ups if each.lane == lane), None)


def store_entry(store: RunStore, run: LoadRun, entry: WarmUp | Spell, seconds: float) -> None:
    """Commits one entry, and the `seconds` that the run has taken so far."""
    is_spell = isinstance(entry, Spell)
    with store.database.transaction():
        row = (run.id, "spell" if is_spell else "warm_up", encode(entry.to_json()))
        store.database.rows("INSERT INTO load_entries VALUES (?, ?, ?)", row)
        store.database.rows("UPDATE runs SET done = done + ?, seconds = ? WHERE id = ?", (is_spell, seconds, run.id))


def stored_entries(store: RunStore, run: LoadRun) -> Measured:
    rows = store.database.rows("SELECT kind, entry FROM load_entries WHERE run = ? ORDER BY rowid", (run.id,))
    with store.database.reading():
        return Measured(
            [WarmUp.from_json(loads(entry)) for kind, entry in rows if kind == "warm_up"],
            [Spell.from_json(loads(entry)) for kind, entry in rows if kind == "spell"],
        )
