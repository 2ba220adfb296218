"""Dropping the thresholds that no weights would choose."""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel


def worth_keeping(terms: Array, first: int, slack: float) -> Array:
    """Columns of (6, thresholds) `terms`, from `first` on, that lose at most `slack` of score for any weights.

    A column can go when a mix of two kept ones matches it in every term: the better of the two then scores
    as high as the mix. Noisiness gets no slack, because its weight has no upper limit.
    """
    kept = np.empty(terms.shape[1], np.int64)
    allowance = np.array([slack] * 5 + [0]) + 1e-12
    return kept[: _keep(np.ascontiguousarray(terms.T), first, allowance, np.arange(terms.shape[1]), kept)]


@kernel
def _keep(terms: Array, first: int, allowance: Array, open_rows: Array, kept: Array) -> int:
    """Greedily keep the open row with the highest total, which nothing can dominate, and close what it covers."""
    count, remaining, newest = 0, len(terms), first
    while remaining:
        kept[count] = newest
        count += 1
        still_open, best_total = 0, -np.inf
        for slot in range(remaining):
            row = open_rows[slot]
            covered = False
            for other in range(count):
                covered = covered or _mix_covers(terms[kept[count - 1]], terms[kept[other]], terms[row], allowance)
            if not covered:
                open_rows[still_open] = row
                still_open += 1
                total = terms[row, 0] + terms[row, 1] + terms[row, 2] + terms[row, 3] + terms[row, 4] + terms[row, 5]
                if total > best_total:
                    best_total, newest = total, row
        remaining = still_open
    return count


@inlined
def _mix_covers(first: Array, second: Array, row: Array, allowance: Array) -> bool:
    least, most = 0.0, 1.0
    for term in range(6):
        needed, gain = row[term] - allowance[term] - first[term], second[term] - first[term]
        if needed > max(gain, 0.0):
            return False
        if gain > 0:
            least = max(least, needed / gain)
        elif gain < 0:
            most = min(most, needed / gain)
    return least <= most
