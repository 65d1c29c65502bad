"""For each token of a request that asks: what the model wanted, and what the mask left."""

import math
from collections.abc import Callable
from time import perf_counter
from typing import Any

from . import patching
from .ledger import worker
from .protocol import XRAY_PREFIX

TOP = 5
Saved = list[tuple[str, int, Any]]


def before_mask(logits: Any, batch: Any, masked_ids: list[str]) -> Saved:
    """Copies of the rows that asked, since the mask is applied in place."""
    started = perf_counter()
    saved = []
    try:
        starts = getattr(batch, "cu_num_logits_np", None)  # only the V2 runner has it
        for index, engine_id in enumerate(batch.req_ids):
            if XRAY_PREFIX in engine_id and engine_id in masked_ids:
                row = index if starts is None else int(starts[index])
                saved.append((engine_id, row, logits[row].float().clone()))
    except Exception as error:
        patching.report("xray", error)
    worker.xray_seconds += perf_counter() - started
    return saved


def after_mask(logits: Any, saved: Saved, recorded_event: Callable[[], Any]) -> None:
    started = perf_counter()
    try:
        import torch

        for engine_id, row, before in saved:
            after = logits[row].float()
            wanted, allowed = before.topk(TOP), after.topk(TOP)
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


def describe(rows: list[list[float]], token_ids: list[int], decode: Callable[[list[int]], str]) -> dict[str, Any]:
    """Rows and the tokens that were sampled from them, as text and probabilities."""
    # Asynchronous scheduling may run one step past the end.
    if not token_ids or len(rows) - len(token_ids) not in (0, 1):
        return unavailable(f"the engine gave {len(rows)} rows for {len(token_ids)} tokens")
    tokens = []
    shown = 0  # tokens before this one have been turned into text
    for index, (token_id, row) in enumerate(zip(token_ids, rows, strict=False)):
        ids, before, after, allowed_ids, allowed = (row[n * TOP : (n + 1) * TOP] for n in range(5))
        total, total_allowed = row[-2:]
        choices = {int(i): (logit, left == -math.inf) for i, logit, left in zip(ids, before, after, strict=True)}
        for i, logit in zip(allowed_ids, allowed, strict=True):
            if logit > -math.inf and (i == token_id or i == allowed_ids[0]):
                choices.setdefault(int(i), (logit, False))
        if choices.get(token_id, (0, False))[1] or not math.isfinite(total):
            return unavailable("the rows do not line up with the tokens")
        # A token's text depends on its neighbours: it may lose a space, or be part of a character.
        context = token_ids[max(0, shown - 4) : index]
        known = len(decode(token_ids[max(0, shown - 4) : shown]))
        texts = {i: decode([*context, i])[known:] for i in (*choices, token_id)}
        whole = not texts[token_id].endswith("\ufffd") or index - shown >= 4
        shown = index + 1 if whole else shown
        top = [
            {"text": texts[i], "p": math.exp(logit - total), "masked": masked, "chosen": i == token_id}
            for i, (logit, masked) in choices.items()
        ]
        removed = min(1.0, max(0.0, 1 - math.exp(min(0.0, total_allowed - total))))
        # A masked token that only ties with the chosen one did not force it.
        forced = after[0] == -math.inf and before[0] > allowed[0]
        tokens.append({"text": texts[token_id] if whole else "", "forced": forced, "removed": removed, "top": top})
    return {"tokens": tokens, "unavailable": None}


def unavailable(reason: str) -> dict[str, Any]:
    return {"tokens": [], "unavailable": reason}
