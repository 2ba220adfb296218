"""`tune`: search one detector's settings and threshold, cross-validated by image."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack, get_args

from edgegauge import resolve
from edgegauge.boundary.counts import comparison_protocol
from edgegauge.comparison.candidates import Candidate
from edgegauge.comparison.evaluation import judge
from edgegauge.comparison.ranking import RankBy
from edgegauge.comparison.search import Search
from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_choice
from edgegauge.core.files import PathLike
from edgegauge.core.formatting import counted, exact, fixed
from edgegauge.core.results import Result, Table, detail
from edgegauge.datasets.dataset import Dataset
from edgegauge.datasets.reading import Reading
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.settings import Range, Setting
from edgegauge.io.outputs import check_out_file
from edgegauge.quality.settings import Noisiness, ScoreSettings
from edgegauge.quality.weights import WeightsLike, as_weights

_FIGURE = {"eqs": "EQS", "ods": "F"}


@dataclass(frozen=True, kw_only=True)
class Tuning(Result):
    """The best settings. It is a detector too: call it, or pass it wherever one is taken.

    Attributes
    ----------
    name, settings, threshold
        The tuned detector as it is typed, all its settings, and its threshold.
    nms, closed
        Whether the map is thinned by non-maximum suppression, or closed, before the threshold.
    eqs, f
        The quality score and the F, on all the images, of the very maps that it gives.
    objective
        "eqs" or "ods": the figure that was maximised, and that the next three give.
    fitted, held_out, untuned
        That figure on all the images; on images that the search had not seen; and likewise with only the
        threshold tuned.
    lost_to_untuned
        Whether the tuned settings did worse than the given ones on unseen images.
    images, candidates
        How many images were used, and how many settings were tried.
    lines
        For `opencv-canny`, Python that gives the same map.
    scoring, radius_px, reading
        The options of the quality score, the least and greatest radius of F, and how the files were read.
    skipped, notes
        The names that `subset` left out, and what reading the files turned up.
    detector
        The tuned detector itself.
    """

    name: str
    settings: dict[str, Setting]
    threshold: float
    nms: bool
    closed: bool
    eqs: float
    f: float
    objective: RankBy
    fitted: float
    held_out: float
    untuned: float
    images: int
    candidates: int
    lines: tuple[str, ...]
    scoring: ScoreSettings
    radius_px: tuple[float, float]
    reading: dict[str, Any]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]
    detector: Detector = detail(metadata={"incidental": True})

    derived = ("lost_to_untuned",)

    @property
    def lost_to_untuned(self) -> bool:
        """Whether the tuned settings did worse than the given ones on unseen images."""
        return round(self.held_out, 3) < round(self.untuned, 3)

    def headline(self) -> str:
        threshold = "" if self.detector.binary else f" at threshold {exact(self.threshold)}" + ", after NMS" * self.nms
        lines = [
            f"Best of {counted(self.candidates, 'setting')}: {self.name}{threshold}",
            f"Its maps of {counted(self.images, 'image')} have EQS {fixed(self.eqs)} and F {fixed(self.f)}.",
            f"On images held out of the search, {_FIGURE[self.objective]} is {fixed(self.held_out)}, "
            f"against {fixed(self.untuned)} untuned.",
        ]
        lost = "Tuning lost to the untuned detector. Keep that one, with the threshold from compare, or add images."
        return "\n".join([*lines, *[lost] * self.lost_to_untuned])

    def summary_table(self) -> Table:
        return Table(["setting", "value"], [[name, str(value)] for name, value in self.settings.items()])

    def __call__(self, image: Any) -> Array:
        return self.detector(image)

    def save(self, path: PathLike) -> Path:
        """Write the versioned file that `--detector` takes."""
        return resolve.save_detector(self.detector, path, {"objective": self.objective, "held_out": self.held_out})


def tune(
    images: Any = None,
    truth: Any = None,
    detector: resolve.DetectorLike = "canny",
    *,
    objective: RankBy = "eqs",
    ranges: Mapping[str, Range | Sequence[Setting]] | None = None,
    closed: bool | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    radius_px: float | None = None,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: Noisiness = "distance",
    trust: bool = False,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Tuning:
    """Find one detector's best settings and threshold, cross-validated by image.

    Parameters
    ----------
    images
        Two or more images: a batch, a list, a dict by name, a folder or a pattern.
    truth
        Their true edges, in any of the same forms.
    detector
        The detector to tune; see `detector`. Settings that are given with it stay as they are.
    objective
        The quality score, "eqs", or the boundary benchmark's F, "ods".
    ranges
        Where to search each setting, in place of what the detector declares with `tunable`.
    closed
        True tunes it with closed contours and False without. By default the search tries both.
    out
        The detector file to write, if any.
    overwrite
        Replace `out` even if it is not a detector file.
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
    trust
        Let a detector file call a function that is not marked `tunable`.
    executor
        Where the work runs; by default on a thread for each core.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    Tuning
        The settings and their figures. Call it on an image to detect edges.

    Examples
    --------
    >>> import edgegauge as eg
    >>> scenes = [eg.scene("circle", blur=2, snr=2, seed=seed) for seed in range(3)]
    >>> tuning = tune([s.image for s in scenes], [s.truth for s in scenes], "canny", closed=False)
    >>> tuning.settings["sigma"] > 1.4
    True
    """
    require_choice("the objective", objective, get_args(RankBy))
    scoring = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights), reach_px)
    given, protocol = resolve.detector(detector, trust=trust), comparison_protocol(radius_px)
    given = given.as_closed() if closed else given
    dataset = Dataset.of_images(images, truth, executor=executor, **reading)
    dataset.require_held_out()
    if out:
        check_out_file(
            out, "detector", inputs=[*dataset.paths(), *resolve.files_behind(given), weights], overwrite=overwrite
        )
    search = Search(dataset, Candidate(given.name, given), ranges or {}, objective, scoring, protocol, closed is None)
    candidate, threshold, nms = search.choice(search.folds)
    best = candidate.applied(threshold, nms)
    assert best is not None
    (applied,) = judge(dataset, [Candidate(best.name, best)], scoring, protocol)
    tuning = Tuning(
        name=best.name,
        settings=best.all_settings,
        threshold=threshold,
        nms=nms,
        closed=best.closed,
        eqs=applied.eqs,
        f=applied.f,
        objective=objective,
        fitted=applied.eqs if objective == "eqs" else applied.f,
        held_out=search.held_out(),
        untuned=search.held_out([None]),
        images=len(dataset),
        candidates=len(search.tried),
        lines=best.lines(),
        scoring=scoring,
        radius_px=applied.bench.radius_px,
        reading=dataset.settings,
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        detector=best,
    )
    if out:
        tuning.save(out)
    return tuning
