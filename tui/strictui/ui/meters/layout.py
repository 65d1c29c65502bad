"""Which panels stand where, for the room that there is: one line, a strip under the top line, or a whole window."""

from collections.abc import Iterator, Sequence
from itertools import chain, product, zip_longest

from strictui.model.figures import Sample
from strictui.model.machine import Machine
from strictui.ui.meters.drawing import Period, sparkline
from strictui.ui.meters.mask import MaskCostMeter
from strictui.ui.meters.panel import PanelSource, draw_panel
from strictui.ui.meters.panels import MachineMeter
from strictui.ui.meters.rows import FAINT, GAP, SPACE, MeterRow, joined, width_of, words
from strictui.ui.meters.server import ServerMeter

LEAST_STRIP_ROWS = 5
MOST_STRIP_ROWS = 24
LEAST_STRIP_COLUMNS = 76
_LEAST_TIER_ROWS = 7  # where panels stand above one another
_PANEL_COLUMNS = (26, 20)  # the least that is wanted, and the least that will do
_STRIP_SHARES = (28, 29, 23)  # of the width; at 80 columns, each is just wide enough for its figures
_DIVIDER = (" │ ", FAINT)
_SPARKLINE_CELLS = 8
_FIGURES_BEFORE_SPARKLINES = 3  # of each meter

Tier = list[PanelSource]  # panels side by side


def strip_height(spare_rows: int, columns: int) -> int:
    """The rows that the meters take of those that a page can spare."""
    if spare_rows < LEAST_STRIP_ROWS or columns < LEAST_STRIP_COLUMNS:
        return 1
    return min(spare_rows, MOST_STRIP_ROWS)


class Dashboard:
    """The three meters at one moment. `machine` is the last one that was read, which may be before this sample."""

    def __init__(self, sample: Sample, machine: Machine | None, period: Period) -> None:
        self._sample = sample
        self._known = machine
        self._gpus = machine.gpus if machine else []
        self._period = period
        self._machine = MachineMeter(sample, machine, self._gpus)
        self._mask = MaskCostMeter(sample)
        self._server = ServerMeter(sample)

    def strip(self, width: int, height: int) -> list[MeterRow]:
        """The meters as they stand under a page's top line."""
        if strip_height(height, width) == 1:
            return [self._line(width)]
        machine, mask, server = self._machine, self._mask, self._server
        if self._sample.machine and self._sample == Sample(machine=self._sample.machine):  # there is no server yet
            return self._draw([[machine.load_panel, _with_hint(machine.memory_panel)]], width, height)
        tiers: list[Tier] = [[machine.whole_panel, mask.whole_panel, _with_hint(server.whole_panel)]]
        if height >= 2 * _LEAST_TIER_ROWS:
            tiers = [
                [machine.load_panel, mask.share_panel, _with_hint(server.speed_panel)],
                [machine.memory_panel, mask.token_panel, server.cache_panel],
            ]
        return self._draw(tiers, width, height, _STRIP_SHARES)

    def window(self, width: int, height: int) -> list[MeterRow]:
        """The fullest arrangement that fits, with a panel for each GPU."""
        for least_columns, tiers in product(_PANEL_COLUMNS, self._arrangements()):
            is_tall_enough = height >= len(tiers) * _LEAST_TIER_ROWS
            if is_tall_enough and width >= max(map(len, tiers)) * least_columns:
                return self._draw(tiers, width, height)
        return self.strip(width, height)

    def _arrangements(self) -> Iterator[list[Tier]]:
        """Ways to fill a window, from the fullest to the plainest."""
        mask, server = self._mask, self._server
        host = MachineMeter(self._sample, self._known, [])
        mask_tier: Tier = [mask.share_panel, mask.token_panel]
        server_tier: Tier = [server.speed_panel, server.cache_panel]
        plainest: Tier = [mask.whole_panel, server.whole_panel]
        if not self._gpus:
            yield [[host.load_panel, host.memory_panel], mask_tier, server_tier]
            yield [[host.load_panel, host.memory_panel], plainest]
            return
        gpus = [MachineMeter(self._sample, self._known, [gpu]) for gpu in self._gpus]
        in_pairs: list[Tier] = [[gpu.load_panel, gpu.memory_panel] for gpu in gpus]
        whole: Tier = [gpu.whole_panel for gpu in gpus]
        others: list[list[Tier]] = [
            [mask_tier, server_tier, [host.load_panel, host.memory_panel]],
            [mask_tier, [server.whole_panel, host.whole_panel]],
            [plainest],
        ]
        for below in others:
            yield in_pairs + below
            for columns in (2, 4, 8):
                yield [whole[start : start + columns] for start in range(0, len(whole), columns)] + below

    def _draw(self, tiers: list[Tier], width: int, height: int, shares: Sequence[int] = ()) -> list[MeterRow]:
        rows: list[MeterRow] = []
        for tier, tier_height in zip(tiers, _divided(height, [1] * len(tiers)), strict=True):
            widths = _divided(width, shares or [1] * len(tier))
            boxes = [draw_panel(*sized, tier_height, self._period) for sized in zip(tier, widths, strict=True)]
            rows += [list(chain(*side_by_side)) for side_by_side in zip(*boxes, strict=True)]
        return rows

    def _line(self, width: int) -> MeterRow:
        """The meters take turns to add their next figure, for as long as there is room."""
        meters = (self._machine, self._mask, self._server)
        kept: list[list[MeterRow]] = [[] for _ in meters]
        room = width - 2 - (len(meters) - 1) * len(_DIVIDER[0]) + len(meters) * len(GAP[0])
        sparkline_room = _SPARKLINE_CELLS + len(GAP[0])
        charted = []
        for rank, figures in enumerate(zip_longest(*(meter.summary() for meter in meters))):
            if rank == _FIGURES_BEFORE_SPARKLINES and room >= len(meters) * sparkline_room:
                charted = [index for index, parts in enumerate(kept) if len(parts) == _FIGURES_BEFORE_SPARKLINES]
                room -= len(charted) * sparkline_room
            for parts, part in zip(kept, figures, strict=True):
                if part and len(parts) == rank and (needed := width_of(part) + len(GAP[0])) <= room:
                    parts.append(part)
                    room -= needed
        for index in charted:
            kept[index].insert(1, sparkline(meters[index].chart, self._period, _SPARKLINE_CELLS))
        return [SPACE, *joined(map(joined, kept), _DIVIDER)]


def _with_hint(source: PanelSource) -> PanelSource:
    return lambda width: source(width)._replace(aside=words("F10 enlarges"))


def _divided(length: int, shares: Sequence[int]) -> list[int]:
    """Whole lengths in the given proportions, which add up to `length`."""
    lengths = [length * share // sum(shares) for share in shares]
    for index in range(length - sum(lengths)):
        lengths[index] += 1
    return lengths
