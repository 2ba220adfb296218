"""Tables of decision cuts: the form of the paper's detector and of boosted models.

Each cut asks whether one cue exceeds one threshold, and the answers, as bits, pick a table's cell.
Cues are float32 arrays of shape (cues, points).
"""

from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel

MOST_CUTS = 20
_BLOCK = 1024


@dataclass(frozen=True)
class Tables:
    """A sum of tables that have the same number of cuts."""

    #: (tables, cuts): which cue each cut looks at, and its threshold.
    cues: Array
    thresholds: Array
    #: (tables, 2 ** cuts), with the first cut as the highest bit.
    values: Array

    def __post_init__(self) -> None:
        # The kernel trusts these shapes, and they may come from a damaged file.
        shape = self.cues.shape
        if len(shape) != 2 or shape[1] > MOST_CUTS or self.cues.dtype.kind not in "iu" or self.cues.min(initial=0) < 0:
            raise ValueError("its cuts are malformed")
        if self.thresholds.shape != shape or self.values.shape != (shape[0], 1 << shape[1]):
            raise ValueError("its tables do not match their cuts")
        if (
            not (np.isfinite(self.thresholds).all() and (abs(self.values) < 1e4).all())
            or self.cues.max(initial=0) > 2**16
        ):
            raise ValueError("its numbers are out of range")
        for name, dtype in (("cues", np.uint32), ("thresholds", np.float32), ("values", np.float32)):
            object.__setattr__(self, name, np.array(getattr(self, name), dtype, order="C"))

    def __call__(self, cues: Array) -> Array:
        """Each point's total."""
        if self.cues.max(initial=0) >= len(cues):
            raise ValueError("a cut looks at a cue that does not exist")
        totals = np.zeros(cues.shape[1], np.float32)
        cues = np.ascontiguousarray(cues, np.float32)
        cells = np.empty(_BLOCK, np.uint8 if self.cues.shape[1] <= 8 else np.uint32)
        _add_tables(cues, self.cues, self.thresholds, self.values, cells, totals)
        return totals


def sigmoid(log_odds: Array) -> Array:
    """Probabilities from log odds."""
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


@kernel
def _add_tables(cues: Array, cut_cues: Array, thresholds: Array, values: Array, cells: Array, totals: Array) -> None:
    """A block of points stays in cache while every table visits it.

    `cells` is scratch for one block: after each pass it holds the answers to the table's cuts so far, first cut
    highest. `totals` starts at zero, and gains one value from each table.
    """
    for start in range(0, len(totals), _BLOCK):
        block = totals[start : start + _BLOCK]
        for table in range(len(values)):
            for point in range(len(block)):
                cells[point] = 0
            # Two cuts a pass. With an odd number, the first pass pairs its cut with one that never holds.
            for cut in range(-(cut_cues.shape[1] % 2), cut_cues.shape[1], 2):
                high, low = cues[cut_cues[table, cut], start:], cues[cut_cues[table, cut + 1], start:]
                high_threshold = thresholds[table, cut] if cut >= 0 else np.float32(np.inf)
                low_threshold = thresholds[table, cut + 1]
                for point in range(len(block)):
                    cells[point] = 4 * cells[point] + 2 * (high[point] > high_threshold) + (low[point] > low_threshold)
            table_values = values[table]
            for point in range(len(block)):
                block[point] += table_values[cells[point]]
