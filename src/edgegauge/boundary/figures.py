"""ODS, OIS, AP and R50 from tables of counts, whose last two axes are (thresholds, 4)."""

from typing import NamedTuple

import numpy as np

from edgegauge.boundary.counts import CORRECT, DETECTED, RECALLED, TRUE
from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel

_POINTS_BETWEEN = 100


class Point(NamedTuple):
    """Recall, precision and F, as arrays or as numbers."""

    recall: Array
    precision: Array
    f: Array


class BestPoint(NamedTuple):
    """Where along a curve F is greatest."""

    threshold: float
    recall: float
    precision: float
    f: float


def _ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)


def rates(counts: Array) -> Point:
    """Recall, precision and F of each row of counts. A zero denominator gives 0."""
    recall = _ratio(counts[..., RECALLED], counts[..., TRUE])
    precision = _ratio(counts[..., CORRECT], counts[..., DETECTED])
    return Point(recall, precision, _ratio(2 * precision * recall, precision + recall))


def best_points(thresholds: Array, counts: Array) -> Array:
    """For each of a stack of tables, (threshold, R, P, F) at its best interpolated F."""
    recall, precision, _ = rates(counts)
    best = np.empty((len(counts), 4))
    _best_points(np.ascontiguousarray(thresholds, float), recall, precision, best)
    return best


def best_point(thresholds: Array, recall: Array, precision: Array) -> BestPoint:
    """The point of one curve with the best interpolated F."""
    best = np.empty((1, 4))
    _best_points(np.array(thresholds, float), np.array([recall], float), np.array([precision], float), best)
    return BestPoint(*best[0].tolist())


def best_rate(recall: Array, precision: Array) -> float:
    """The best interpolated F along one curve."""
    return best_point(np.zeros(len(recall)), recall, precision).f


def own_best_counts(counts: Array) -> Array:
    """Each image's row at its own best threshold, the first on ties. Their sum gives OIS."""
    return counts[np.arange(len(counts)), rates(counts).f.argmax(axis=1)]


def average_precision(recall: Array, precision: Array) -> float:
    """The area under one curve, sampled at recalls 0, 0.01, ... 1, and zero outside it."""
    recalls, first = np.unique(recall, return_index=True)
    if len(recalls) < 2:
        return 0.0
    return float(np.interp(np.arange(101) / 100, recalls, precision[first], left=0, right=0).sum() / 100)


def recall_at_half_precision(recall: Array, precision: Array) -> float:
    """R50: the greatest recall at which a curve, joined in threshold order, has a precision of 0.5.

    A curve that never falls so low is read at its lowest precision, and one that never rises so high gives 0.
    Give only the thresholds that detect something, in ascending order.
    """
    if not len(recall):
        return 0.0
    # The tail of a curve rests on a few pixels, so a stray low precision there is not taken for its lowest.
    best = _ratio(precision * recall, precision + recall).argmax()
    above = precision - max(0.5, precision[recall >= recall[best] / 2].min())
    before = np.flatnonzero(above[:-1] * above[1:] < 0)
    crossings = recall[before] + np.diff(recall)[before] * above[before] / (above[before] - above[before + 1])
    return float(np.concatenate([crossings, recall[above == 0]]).max(initial=0))


@kernel
def _best_points(thresholds: Array, recalls: Array, precisions: Array, best: Array) -> None:
    """Fill each row of `best` with (threshold, R, P, F) for that row of `recalls` and `precisions`.

    The row always holds the best point so far. F rises with both R and P, so a stretch whose greatest R
    and greatest P together fall short of it is passed over.
    """
    for table in range(len(best)):
        recall, precision, point = recalls[table], precisions[table], best[table]
        point[3] = -1
        for low in range(max(len(thresholds) - 1, 1)):
            high = min(low + 1, len(thresholds) - 1)
            most_recall, most_precision = max(recall[low], recall[high]), max(precision[low], precision[high])
            if 2 * most_recall * most_precision < point[3] * (most_recall + most_precision):
                continue
            for step in range(_POINTS_BETWEEN):
                share = step / (_POINTS_BETWEEN - 1)
                between_recall = recall[low] + share * (recall[high] - recall[low])
                between_precision = precision[low] + share * (precision[high] - precision[low])
                f = 2 * between_recall * between_precision / max(between_recall + between_precision, 1e-300)
                if f > point[3]:
                    point[0] = thresholds[low] + share * (thresholds[high] - thresholds[low])
                    point[1], point[2], point[3] = between_recall, between_precision, f
