"""`coherence`: rate edge maps with no truth."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.core.formatting import exact, fixed
from edgegauge.core.results import Result, Table
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.reading import Reading
from edgegauge.datasets.survey import survey_maps
from edgegauge.io.maps import require_reachable
from edgegauge.ops.levels import at_threshold
from edgegauge.quality.classic_measures import Measures
from edgegauge.quality.coherence import gradient_directions, kitchen_rosenfeld
from edgegauge.quality.curve import best_position
from edgegauge.quality.mean_measures import mean_measures
from edgegauge.quality.settings import ScoreSettings

_THRESHOLDS_TRIED = 32


@dataclass(frozen=True)
class Coherence(Result):
    """Kitchen and Rosenfeld's measure at one threshold. The other measures need a truth, and are NaN.

    Attributes
    ----------
    threshold
        The threshold that was given, or else the one with the highest coherence.
    images
        How many images were rated.
    measures
        The mean `Measures`.
    settings
        The threshold asked for, and how the files were read.
    skipped, notes
        The names that `subset` left out, and what reading the files turned up.
    """

    threshold: float
    images: int
    measures: Measures
    settings: dict[str, Any]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]

    def headline(self) -> str:
        return f"Kitchen-Rosenfeld {fixed(self.measures.kitchen_rosenfeld)} at threshold {exact(self.threshold)}"

    def summary_table(self) -> Table:
        return Table(["measure", "value"], [row for row in vars(self.measures).items() if row[0].startswith("kitchen")])


def coherence(
    edges: Any,
    images: Any,
    *,
    threshold: float | None = None,
    invert: bool | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Coherence:
    """Rate edge maps with no truth, by Kitchen and Rosenfeld's measure.

    Parameters
    ----------
    edges
        Edge maps: an array or tensor, a batch, a list, a dict by name, a file, a folder or a pattern.
    images
        Their photographs, in any of the same forms.
    threshold
        Pixels at least this strong are edges. By default, the threshold that rates best.
    invert
        True flips the sets of maps that are dark on white, and False insists that none is. By default they are refused.
    executor
        Where the work runs; by default on a thread for each core.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    Coherence
        The threshold and the measure.

    Examples
    --------
    >>> import edgegauge as eg
    >>> scene = eg.scene("step")
    >>> coherence(scene.truth, scene.image).measures.kitchen_rosenfeld_thinness
    1.0
    """
    dataset = Dataset.of_maps([edges], images=images, executor=executor, **reading)
    dataset, (survey,) = survey_maps(dataset, invert, sampled=threshold is None, signed=threshold is not None)
    settings = {"threshold": threshold, **dataset.settings}
    if threshold is None:
        thresholds = survey.sample.thresholds(_THRESHOLDS_TRIED)
        totals = np.sum(list(dataset.map(partial(_coherence_curve, thresholds), "Trying thresholds")), axis=0)
        threshold = float(thresholds[best_position(totals)])
    require_number("the threshold", threshold, 0, above=True)
    require_reachable(threshold, survey.highest, dataset.describe(0))
    measures = mean_measures(dataset, threshold, ScoreSettings())
    return Coherence(threshold, len(dataset), measures, settings, tuple(dataset.skipped), dataset.notes())


def _coherence_curve(thresholds: Array, example: Example) -> list[float]:
    directions = gradient_directions(example.image)
    edges = example.edges if example.ignored is None else np.where(example.ignored, 0, example.edges)
    return [kitchen_rosenfeld(at_threshold(edges, threshold), directions)[0] for threshold in thresholds]
