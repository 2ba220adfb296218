"""`compare`: rank detectors on images with truth, by the quality score and by the boundary benchmark."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Unpack, get_args, overload

from edgegauge import resolve
from edgegauge.boundary.counts import comparison_protocol
from edgegauge.comparison.candidates import open_candidates
from edgegauge.comparison.consensus import Consensus, rank_by_consensus
from edgegauge.comparison.evaluation import evaluate
from edgegauge.comparison.pictures import draw_ranking
from edgegauge.comparison.ranking import RankBy, Ranking, rank
from edgegauge.comparison.search import tuned_candidate
from edgegauge.core.errors import require_choice
from edgegauge.datasets.reading import Reading
from edgegauge.quality.settings import Noisiness, ScoreSettings
from edgegauge.quality.weights import WeightsLike, as_weights
from edgegauge.scenes.imaging import showcase

Detectors = resolve.DetectorLike | Iterable[resolve.DetectorLike] | Mapping[str, resolve.DetectorLike] | None


class _Options(Reading, total=False):
    maps: Mapping[str, Any] | None
    rank_by: RankBy
    tune: bool
    radius_px: float | None
    tolerance_px: float
    reach_px: float | None
    reference_length_px: float
    weights: WeightsLike
    noisiness: Noisiness
    overlays: bool
    invert: bool | None
    trust: bool
    executor: Executor | None


@overload
def compare(
    images: None = None, truth: None = None, detectors: Detectors = None, **options: Unpack[_Options]
) -> Ranking: ...
@overload
def compare(
    images: object, truth: None = None, detectors: Detectors = None, **options: Unpack[_Options]
) -> Consensus: ...
@overload
def compare(images: object, truth: object, detectors: Detectors = None, **options: Unpack[_Options]) -> Ranking: ...
def compare(
    images: Any = None,
    truth: Any = None,
    detectors: Detectors = None,
    *,
    maps: Mapping[str, Any] | None = None,
    rank_by: RankBy = "eqs",
    tune: bool = False,
    radius_px: float | None = None,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: Noisiness = "distance",
    overlays: bool = True,
    invert: bool | None = None,
    trust: bool = False,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Ranking | Consensus:
    """Rank detectors on images with truth, each at its best single threshold.

    Parameters
    ----------
    images
        An array or tensor, a batch, a list, a dict by name, a file, a folder or a pattern. By default, drawn scenes.
    truth
        Their true edges, in any of the same forms. Without it there is no winner, only a measure of agreement.
    detectors
        One or several, or a dict of them by name; see `detector`. By default all the built-in ones.
    maps
        Sets of ready-made edge maps to rank too, by name.
    rank_by
        The quality score, "eqs", or the boundary benchmark's F, "ods".
    tune
        Search each detector's settings, and score each image under the choice that is best on the other images.
    radius_px
        The radius within which F matches pixels; by default 0.0075 of the diagonal, held between 2 and 5.
    tolerance_px
        How near the truth, in pixels, a segment must come.
    reach_px
        How far from the truth it may run; by default the greater of 5 and 2.5 times the tolerance.
        `math.inf` gives the thesis's indices.
    reference_length_px
        Breaks and noise are counted per this length of truth.
    weights
        A preset ("threshold", "relative" or "absolute"), a file from `fit`, or six numbers.
    noisiness
        Weigh noise pixels by their "distance" from the truth, or "count" them.
    overlays
        Whether to keep the pictures that a report shows.
    invert
        True flips the sets of maps that are dark on white, and False insists that none is. By default they are refused.
    trust
        Let a detector file call a function that is not marked `tunable`.
    executor
        Where the work runs; by default on a thread for each core.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    Ranking or Consensus
        The detectors, best first; or, with no truth, how far they agree.

    Examples
    --------
    >>> import edgegauge as eg
    >>> scene = eg.scene("circle", blur=1, snr=5)
    >>> compare(scene.image, scene.truth, ["roberts", "canny"]).best.name
    'canny'
    """
    require_choice("rank_by", rank_by, get_args(RankBy))
    settings = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights), reach_px)
    protocol = comparison_protocol(radius_px)
    if images is None and truth is None and not reading.get("pairs"):
        scenes = showcase()
        images, truth = ({name: getattr(made, part) for name, made in scenes.items()} for part in ("image", "truth"))
    dataset, candidates = open_candidates(images, truth, detectors, maps, invert, trust, reading, executor)
    if tune:
        dataset.require_held_out()
        candidates = [tuned_candidate(dataset, candidate, rank_by, settings, protocol) for candidate in candidates]
    if not dataset.has_truth:
        return rank_by_consensus(dataset, candidates, overlays)
    evaluation = evaluate(dataset, candidates, settings, protocol, rank_by, with_marks=True)
    ranked = rank(evaluation.standings, rank_by)
    return Ranking(
        detectors=ranked,
        chance=evaluation.chance,
        people=evaluation.people,
        rank_by=rank_by,
        tuned=tune,
        images=len(dataset),
        settings=settings,
        reading=dataset.settings,
        overlays=draw_ranking(dataset, evaluation.trials, ranked, settings, rank_by) if overlays else (),
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        inputs=tuple(dataset.paths()),
    )
