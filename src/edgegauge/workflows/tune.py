"""`tune`: search one detector's settings and threshold, cross-validated by image."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from edgegauge import resolve
from edgegauge.comparison.candidates import Candidate
from edgegauge.comparison.search import Search
from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_choice
from edgegauge.core.files import PathLike
from edgegauge.core.results import Result, detail
from edgegauge.datasets.dataset import Dataset, Reading
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.opencv import opencv_canny, opencv_lines
from edgegauge.detectors.settings import Range, Setting, defaults_of
from edgegauge.io.outputs import check_outputs
from edgegauge.quality.settings import Noisiness
from edgegauge.quality.sweep import ScoreSettings
from edgegauge.quality.weights import WeightsLike, as_weights


@dataclass(frozen=True, kw_only=True)
class Tuning(Result):
    """The best settings. It is a detector too: call it, or pass it wherever one is taken."""

    name: str
    settings: dict[str, Setting]
    threshold: float
    #: Whether the map is thinned by non-maximum suppression before the threshold.
    nms: bool
    #: "eqs" or "ods": the figure that was maximised, and that the next three give.
    objective: str
    #: On all the images; on images that the search had not seen; and likewise with the threshold alone tuned.
    fitted: float
    held_out: float
    untuned: float
    images: int
    candidates: int
    #: For `opencv-canny`, Python that gives the same map.
    lines: tuple[str, ...]
    scoring: ScoreSettings
    skipped: tuple[str, ...]
    notes: tuple[str, ...]
    detector: Detector = detail()

    def __call__(self, image: Any) -> Array:
        return self.detector(image)

    def save(self, path: PathLike) -> Path:
        """Write the versioned file that `--detector` takes."""
        return resolve.save_detector(self.detector, path, {"objective": self.objective, "held_out": self.held_out})


def tune(
    images: Any,
    truth: Any,
    detector: resolve.DetectorLike,
    *,
    objective: str = "eqs",
    ranges: Mapping[str, Range | Sequence[Setting]] | None = None,
    out: PathLike | None = None,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: Noisiness = "distance",
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Tuning:
    """Find the settings and threshold with the best quality score ("eqs") or boundary F ("ods").

    Settings are searched in the `ranges` given here or declared with `tunable`. The result goes to `out`, if given.
    """
    require_choice("the objective", objective, ["eqs", "ods"])
    scoring = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights), reach_px)
    given = resolve.detector(detector)
    dataset = Dataset.of_images(images, truth, executor=executor, **reading)
    dataset.require_held_out()
    if out:
        check_outputs(
            [out],
            [*dataset.paths(), *resolve.files_behind(given), *([weights] if isinstance(weights, str | Path) else [])],
        )
    search = Search(dataset, Candidate(given.name, given), ranges or {}, objective, scoring)
    candidate, threshold, nms = search.choice(search.folds)
    assert candidate.detector is not None
    best = replace(candidate.detector, threshold=threshold, nms=nms)
    settings = {**defaults_of(best.function), **best.settings}
    tuning = Tuning(
        name=best.name,
        settings=settings,
        threshold=threshold,
        nms=nms,
        objective=objective,
        fitted=search.fitted(),
        held_out=search.held_out(),
        untuned=search.held_out([None]),
        images=len(dataset),
        candidates=len(search.tried),
        lines=opencv_lines(**settings) if best.function is opencv_canny else (),  # type: ignore[arg-type]
        scoring=scoring,
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        detector=best,
    )
    if out:
        tuning.save(out)
    return tuning
