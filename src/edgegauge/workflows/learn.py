"""`learn`: train a detector on images with truth."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Unpack, cast

import numpy as np

from edgegauge import resolve
from edgegauge.comparison.candidates import Candidate
from edgegauge.comparison.evaluation import judge
from edgegauge.comparison.ranking import Standing
from edgegauge.comparison.search import Search
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.files import PathLike
from edgegauge.core.formatting import counted
from edgegauge.core.notes import announce
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.detectors.detector import Detector
from edgegauge.io.outputs import check_out_file
from edgegauge.learned.calibration import calibrated, fit_calibration, outcomes
from edgegauge.learned.head import fit_head
from edgegauge.learned.model import HeldOut, Model, check_exportable, is_onnx, require_extra
from edgegauge.learned.network import Network
from edgegauge.learned.table_models import Histogram
from edgegauge.learned.windows import Window, sample_windows
from edgegauge.quality.settings import ScoreSettings
from edgegauge.statistical.cue_sample import SCALES, sample_cues
from edgegauge.statistical.filters import axes_of
from edgegauge.statistical.likelihood import fit_likelihood

_MOST_HELD_OUT = 20
_IMAGES_TO_TUNE_CANNY = 4
_POOR_F = 0.4


def learn(
    images: Any = None,
    truth: Any = None,
    *,
    model: Literal["network", "histogram"] = "network",
    fine_tune: bool = False,
    out: PathLike | None = None,
    overwrite: bool = False,
    seed: int = 0,
    effort: float = 1.0,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Train a detector on your images.

    A first model, trained without a fifth of the images (at most 20), gives the calibration and the held-out
    figures. The one returned is trained on them all, and its threshold is the best on up to 20 of them.

    Parameters
    ----------
    images : path, array, or a list or dict of them
        At least two images; five are a start.
    truth : path, array, or a list or dict of them
        Their true edges.
    model : {"network", "histogram"}
        A head on the frozen network `visible`, or the statistical paper's table of decision cuts.
    fine_tune : bool
        Train all of the network instead of a head. It is slower and better, and needs the extra `train`.
    out : path, optional
        A file to save it to. One that ends in `.onnx` also runs without edgegauge; see `Model.save`.
    overwrite : bool
        Whether `out` may replace a file that is not a model.
    seed : int
        The same seed gives the same model on one kind of processor.
    effort : float
        Scales the steps of a network's training, and with them its time.
    executor : concurrent.futures.Executor, optional
        Where images are read and scored. The training itself is always local.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    Model
        The detector, with its held-out figures beside those of `visible`, `learned` and a tuned Canny.

    Examples
    --------
    >>> import edgegauge as eg
    >>> scenes = [eg.scene("circle", snr=4, seed=seed) for seed in range(3)]
    >>> model = eg.learn([made.image for made in scenes], [made.truth for made in scenes], effort=0.05)
    >>> model.held_out["f"] > 0.9
    True
    """
    _check_options(model, fine_tune, out, seed, effort)
    dataset = Dataset.of_images(images, truth, executor=executor, **reading)
    dataset.require_held_out()
    if out:
        check_out_file(out, "model", inputs=dataset.paths(), overwrite=overwrite)
    with_edges = np.flatnonzero(list(dataset.map(_has_edges, "Checking files")))
    if len(with_edges) < (least := 2 if model == "network" else 3):
        raise InputError(f"a {model} model needs at least {least} images whose truth has edges; five or more is better")
    drawn = np.random.default_rng(seed).permutation(with_edges).tolist()
    count = min(max(len(drawn) // 5, 1), _MOST_HELD_OUT)
    unseen, seen = sorted(drawn[:count]), np.setdiff1d(np.arange(len(dataset)), drawn[:count]).tolist()
    trial: Network | Histogram
    final: Network | Histogram
    if model == "histogram":
        trial, final = (_histogram(part, seed) for part in (dataset.part(seen), dataset))
    else:
        windows = sample_windows(dataset, seed, drawn[count : 5 * count])
        trial, final = _networks(_trainer(fine_tune, seed, effort, executor), windows, dataset, unseen)
    # A few held-out images place a threshold badly, and for another model than the one that is kept.
    threshold = _threshold(Model(kind=model, parameters=final).detector, dataset.part(drawn[:_MOST_HELD_OUT]))
    on_trial = Model(kind=model, parameters=trial, threshold=threshold).detector
    held_out = _held_out(on_trial, dataset.part(drawn[count:]), dataset.part(unseen))
    settings = {"fine_tune": fine_tune, "seed": seed, "effort": effort, **dataset.settings}
    learned = Model(
        kind=model, parameters=final, threshold=threshold, held_out=held_out, images=len(dataset), settings=settings
    )
    learned = replace(learned, notes=(*dataset.notes(), *announce(_warnings(learned))))
    if out:
        learned.save(out)
    return learned


def _check_options(model: str, fine_tune: bool, out: PathLike | None, seed: int, effort: float) -> None:
    if model == "boosted":
        raise InputError("boosted models are no longer trained. Leave --model out, for a network, which does better.")
    require_choice("the model", model, ("network", "histogram"))
    require_number("the seed", seed, 0)
    require_number("the effort", effort, 0.01, 10)
    if fine_tune:
        if model != "network":
            raise InputError("--fine-tune trains a network, so it cannot go with --model histogram")
        require_extra("train", "--fine-tune", "torch", "onnx")
    if out and is_onnx(out):
        check_exportable(model, out)


def _has_edges(example: Example) -> bool:
    return any(truth.any() for truth in example.truths)


def _trainer(
    fine_tune: bool, seed: int, effort: float, executor: Executor | None
) -> Callable[[Sequence[Window]], Network]:
    if not fine_tune:
        return partial(fit_head, seed=seed, effort=effort, executor=executor)
    from edgegauge.learned.training.fine_tuning import fine_tuned

    return partial(fine_tuned, seed=seed, effort=effort)


def _networks(
    train: Callable[[Sequence[Window]], Network], windows: Sequence[Window], dataset: Dataset, unseen: list[int]
) -> tuple[Network, Network]:
    """One trained without the unseen images and one with them, both calibrated by the first's marks on those."""
    trial = train([window for window in windows if window.position not in unseen])
    calibration = fit_calibration(dataset.map(partial(outcomes, trial.strength), "Calibrating", unseen))
    return calibrated(trial, calibration), calibrated(train(windows), calibration)


def _histogram(dataset: Dataset, seed: int) -> Histogram:
    axes = axes_of("gradient", "colour", SCALES)
    return Histogram(*fit_likelihood(sample_cues(dataset, axes, seed).about(axes), axes))


def _threshold(detector: Detector, dataset: Dataset) -> float:
    (standing,) = judge(dataset, [Candidate(detector.name, detector)], ScoreSettings())
    return min(_middle_of_best(standing), 1.0)


def _held_out(trial: Detector, seen: Dataset, unseen: Dataset) -> HeldOut:
    """The networks keep their own thresholds. Canny gets the one that suits the unseen images."""
    scoring, few = ScoreSettings(), seen.part(range(min(len(seen), _IMAGES_TO_TUNE_CANNY)))
    search = Search(few, Candidate("canny", resolve.detector("canny")), {}, "ods", scoring)
    detectors = {"": trial} | {f"{name}_": resolve.detector(name) for name in (resolve.VISIBLE, resolve.LEARNED)}
    detectors["canny_"] = cast(Detector, search.choice(search.folds)[0].detector)
    swept = judge(unseen, [Candidate(detector.name, detector) for detector in detectors.values()], scoring)
    thresholds = [one.natural_threshold or _middle_of_best(own) for one, own in zip(detectors.values(), swept)]
    cut = (replace(detector, threshold=at) for detector, at in zip(detectors.values(), thresholds))
    applied = judge(unseen, [Candidate(detector.name, detector) for detector in cut], scoring)
    figures: dict[str, float] = {"images": len(unseen)}
    for prefix, at_best, at_own in zip(detectors, swept, applied):
        figures |= {f"{prefix}f": at_own.f, f"{prefix}eqs": at_own.eqs, f"{prefix}ods": max(at_best.ods, at_own.f)}
    return cast(HeldOut, figures)


def _middle_of_best(standing: Standing) -> float:
    """A few images often leave a wide range of thresholds that are nearly as good as the best."""
    thresholds, f = standing.bench.thresholds, standing.bench.curve["f"]
    good = thresholds[f >= f.max() - 0.003]
    return float(f"{np.sqrt(good[0] * good[-1]):.3g}")


def _warnings(learned: Model) -> list[str]:
    figures, warnings = learned.held_out, []
    if learned.lost_to:
        best = max(figures["visible_f"], figures["learned_f"], figures["canny_f"])
        warnings.append(
            f"The model lost to {' and to '.join(learned.lost_to)} on {counted(figures['images'], 'held-out image')}: "
            f"its F is {figures['f']:.3f}, against {best:.3f}. "
            "Use that instead, or train on more images."
        )
    if figures["f"] < _POOR_F:
        warnings.append(
            f"The model found little of the held-out truth (F {figures['f']:.3f}). Check that each truth lies on its "
            "image and marks all its edges; where only a part is labelled, pass --within MASKS."
        )
    return warnings
