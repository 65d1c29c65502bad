"""For each token of a request that asks: what the model wanted, and what the mask left."""

import math
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple, TypedDict

from . import patching
from .cuda_events import recorded_event
from .ledger import worker
from .protocol import XRAY_PREFIX

TOP = 5
_CONTEXT_TOKENS = 4  # decoded before a token, so that its text comes out as it does in the reply
_MAX_HELD_TOKENS = 4  # that may wait for the rest of a character
Decode = Callable[[list[int]], str]


class TokenChoice(TypedDict):
    """A token that could have been sampled at one step. `p` is its probability before the mask."""

    text: str
    p: float
    masked: bool
    chosen: bool


class Token(TypedDict):
    """A token that was sampled, and what the mask did at its step."""

    text: str  # empty if it ends inside a character
    forced: bool  # the mask removed the model's first choice
    removed: float  # the probability that the mask removed
    top: list[TokenChoice]


class Xray(TypedDict):
    """A request's tokens, or the reason that there are none."""

    tokens: list[Token]
    unavailable: str | None


class SavedRow(NamedTuple):
    """A copy of one request's logits from before the mask, and their place in the batch."""

    engine_id: str
    row: int
    logits: Any


class _Step(NamedTuple):
    """The figures that `after_mask` takes at one step. Each list has TOP entries, the likeliest first."""

    wanted_ids: list[float]  # the model's best tokens before the mask
    wanted_logits: list[float]
    wanted_logits_after: list[float]  # minus infinity for those that the mask removed
    allowed_ids: list[float]  # the best tokens after the mask
    allowed_logits: list[float]
    log_total: float  # the log-sum-exp of every logit before the mask
    log_total_allowed: float  # and after it

    @classmethod
    def from_row(cls, row: list[float]) -> "_Step":
        def part(index: int) -> list[float]:
            return row[index * TOP : (index + 1) * TOP]

        log_total, log_total_allowed = row[-2:]
        return cls(part(0), part(1), part(2), part(3), part(4), log_total, log_total_allowed)

    @property
    def masked_ids(self) -> set[int]:
        """The wanted tokens that the mask removed."""
        pairs = zip(self.wanted_ids, self.wanted_logits_after, strict=True)
        return {int(token_id) for token_id, logit in pairs if logit == -math.inf}

    @property
    def forced(self) -> bool:
        """Whether the mask removed the first choice. One that only ties with the best allowed does not count."""
        return self.wanted_logits_after[0] == -math.inf and self.wanted_logits[0] > self.allowed_logits[0]

    @property
    def removed(self) -> float:
        """The probability that the mask removed."""
        log_kept = min(0.0, self.log_total_allowed - self.log_total)  # rounding can take it above zero
        return 1 - math.exp(log_kept)

    def candidates(self, chosen_id: int) -> dict[int, float]:
        """The probability of each token to show: the wanted ones, the best allowed one, and the chosen one."""
        logits = dict(zip(self.wanted_ids, self.wanted_logits, strict=True))
        for token_id, logit in zip(self.allowed_ids, self.allowed_logits, strict=True):
            if logit > -math.inf and token_id in (chosen_id, self.allowed_ids[0]):
                logits.setdefault(token_id, logit)
        return {int(token_id): math.exp(logit - self.log_total) for token_id, logit in logits.items()}


def before_mask(logits: Any, batch: Any, masked_ids: list[str]) -> list[SavedRow]:
    """Copies the logits of the requests that asked for X-ray, since the mask is applied in place."""
    started = perf_counter()
    saved = []
    try:
        starts = getattr(batch, "cu_num_logits_np", None)  # only the V2 runner has it
        for index, engine_id in enumerate(batch.req_ids):
            if XRAY_PREFIX in engine_id and engine_id in masked_ids:
                row = index if starts is None else int(starts[index])
                saved.append(SavedRow(engine_id, row, logits[row].float().clone()))
    except Exception as error:
        patching.report("xray", error)
    worker.xray_seconds += perf_counter() - started
    return saved


def after_mask(logits: Any, saved: list[SavedRow]) -> None:
    """Queues one flat row of figures for each saved request, in the order of `_Step`'s fields."""
    started = perf_counter()
    try:
        import torch  # only the engine's Python has it

        for engine_id, row, before in saved:
            after = logits[row].float()
            wanted = before.topk(TOP)
            allowed = after.topk(TOP)
            sums = torch.stack([before.logsumexp(0), after.logsumexp(0)])
            parts = [
                wanted.indices,
                wanted.values,
                after[wanted.indices],
                allowed.indices,
                allowed.values,
                sums,
            ]
            figures = torch.cat([part.float() for part in parts]).to("cpu", non_blocking=True)
            worker.rows.append((engine_id, figures, recorded_event() if logits.is_cuda else None))
    except Exception as error:
        patching.report("xray", error)
    worker.xray_seconds += perf_counter() - started


def describe(rows: list[list[float]], token_ids: list[int], decode: Decode) -> Xray:
    """Turns a request's rows, and the tokens that were sampled from them, into text and probabilities."""
    # Asynchronous scheduling may run one step past the end.
    if not token_ids or len(rows) - len(token_ids) not in (0, 1):
        return unavailable(f"the engine gave {len(rows)} rows for {len(token_ids)} tokens")
    tokens: list[Token] = []
    shown = 0  # tokens before this one have been turned into text
    for index, chosen_id in enumerate(token_ids):
        step = _Step.from_row(rows[index])
        masked_ids = step.masked_ids
        if chosen_id in masked_ids or not math.isfinite(step.log_total):
            return unavailable("the rows do not line up with the tokens")
        candidates = step.candidates(chosen_id)

        context = token_ids[max(0, shown - _CONTEXT_TOKENS) : shown]
        held = token_ids[shown:index]
        texts = _texts_after(context, held, [*candidates, chosen_id], decode)
        text = texts[chosen_id]
        if text.endswith("\ufffd") and len(held) < _MAX_HELD_TOKENS:
            text = ""  # part of a character, which a later token will show whole
        else:
            shown = index + 1

        top = [
            TokenChoice(text=texts[token_id], p=p, masked=token_id in masked_ids, chosen=token_id == chosen_id)
            for token_id, p in candidates.items()
        ]
        tokens.append(Token(text=text, forced=step.forced, removed=step.removed, top=top))
    return {"tokens": tokens, "unavailable": None}


def _texts_after(context: list[int], held: list[int], token_ids: list[int], decode: Decode) -> dict[int, str]:
    """For each token, the text that the held tokens and it would add to the context.

    A token's text depends on its neighbours: it may lose a space, or be part of a character.
    """
    start = len(decode(context))
    return {token_id: decode([*context, *held, token_id])[start:] for token_id in token_ids}


def unavailable(reason: str) -> Xray:
    return {"tokens": [], "unavailable": reason}
