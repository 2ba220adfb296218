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


def best_rate(recall: Array, precision: Array) -> float:
    """The best interpolated F along one curve."""
    best = np.empty((1, 4))
    _best_points(np.zeros(len(recall)), np.array([recall]), np.array([precision]), best)
    return float(best[0, 3])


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
    """The recall where precision is 0.5, or at its lowest if that is higher; 0 if it never gets there."""
    # Thresholds that detect nothing are no point of the curve.
    detecting = (recall > 0) | (precision > 0)
    precisions, first = np.unique(precision[detecting], return_index=True)
    return float(np.interp(0.5, precisions, recall[detecting][first], right=0)) if len(precisions) else 0.0


@kernel
def _best_points(thresholds: Array, recalls: Array, precisions: Array, best: Array) -> None:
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
