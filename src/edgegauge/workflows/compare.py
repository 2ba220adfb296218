"""`compare`: rank detectors on images with truth, by the quality score and by the boundary benchmark."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Unpack

from edgegauge import resolve
from edgegauge.comparison.candidates import enter
from edgegauge.comparison.consensus import Consensus, rank_by_consensus
from edgegauge.comparison.evaluation import judge
from edgegauge.comparison.ranking import Ranking, rank
from edgegauge.comparison.search import tuned_candidate
from edgegauge.core.errors import InputError, require_choice
from edgegauge.datasets.dataset import Reading
from edgegauge.quality.settings import Noisiness
from edgegauge.quality.sweep import ScoreSettings
from edgegauge.quality.weights import WeightsLike, as_weights
from edgegauge.scenes.imaging import showcase


def compare(
    images: Any = None,
    truth: Any = None,
    detectors: resolve.DetectorLike | Iterable[resolve.DetectorLike] | None = None,
    *,
    maps: Mapping[str, Any] | None = None,
    rank_by: str = "eqs",
    tune: bool = False,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: Noisiness = "distance",
    overlays: bool = True,
    invert: bool | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Ranking | Consensus:
    """Rank detectors, each at its best single threshold. With no images, use the built-in scenes.

    With images but no truth, rank them by how well they agree with each other.

    `detectors` defaults to all the built-in ones. `maps` adds ready-made edge maps under their names.
    With `tune`, each image is scored with the settings and threshold that are best on the other images.
    Each detector runs twice on an image: once to place its thresholds, and once to be scored.
    """
    require_choice("rank_by", rank_by, ["eqs", "ods"])
    settings = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights), reach_px)
    if images is None and truth is None:
        scenes = showcase()
        images, truth = ({name: getattr(made, part) for name, made in scenes.items()} for part in ("image", "truth"))
    if images is None:
        raise InputError("a truth was given with no images")
    dataset, candidates = enter(images, truth, detectors, maps, invert, reading, executor)
    if tune:
        dataset.require_held_out()
    if truth is None:
        return rank_by_consensus(dataset, candidates)
    if tune:
        candidates = [tuned_candidate(dataset, candidate, rank_by, settings) for candidate in candidates]
    standings = judge(dataset, candidates, settings, rank_by if overlays else None)
    return Ranking(
        detectors=rank(standings, rank_by),
        rank_by=rank_by,
        tuned=tune,
        images=len(dataset),
        settings=settings,
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        inputs=tuple(dataset.paths()),
    )
