"""Choosing pixels to learn from, and labelling them by their distance from each annotator's edges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.distance import distance_to

#: The widths w of "within w pixels of an edge".
WIDTHS = (0, 1, 2, 4, 8, 16)
#: With one more, for the effective scales that only decimation reaches.
ALL_WIDTHS = (*WIDTHS, 32)
_NEAR_PX = 4
# The shares of a sample that lie on an edge, near one, and far from all.
_STRATA = (0.35, 0.25, 0.4)


class Labelled(NamedTuple):
    """Sampled pixels of one image."""

    y: Array
    x: Array
    #: How many of the image's pixels each stands for.
    pixels: Array
    #: (ALL_WIDTHS, rows): the share of annotators with an edge within each width.
    within: Array


def label_sample(truths: Sequence[Array], ignored: Array | None, rows: int, random: np.random.Generator) -> Labelled:
    """About `rows` pixels, with the rare ones on and near edges drawn far more often and weighed down to match.

    No ignored pixel is drawn, or stood for.
    """
    nearest = distance_to(np.any(truths, axis=0)).ravel()
    counts = True if ignored is None else ~ignored.ravel()
    chosen, weights = [], []
    for members, share in zip((nearest == 0, (nearest > 0) & (nearest <= _NEAR_PX), nearest > _NEAR_PX), _STRATA):
        pool = np.flatnonzero(members & counts)
        drawn = np.sort(random.choice(pool, min(len(pool), max(int(share * rows), 1)), replace=False))
        chosen.append(drawn)
        weights.append(np.full(len(drawn), len(pool) / max(len(drawn), 1), np.float32))
    y, x = np.divmod(np.concatenate(chosen), truths[0].shape[1])
    distances = np.array([distance_to(truth)[y, x] for truth in truths])
    return Labelled(
        y, x, np.concatenate(weights), np.array([(distances <= w).mean(axis=0) for w in ALL_WIDTHS], np.float32)
    )
