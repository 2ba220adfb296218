"""`learn`: train a detector on images with truth."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from edgegauge import resolve
from edgegauge.comparison.candidates import Candidate
from edgegauge.comparison.evaluation import judge
from edgegauge.comparison.search import Search
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.files import PathLike
from edgegauge.core.parallel import local
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.io.outputs import check_outputs
from edgegauge.learned.boosted.augmentation import Rows, chances_and_targets, training_rows
from edgegauge.learned.boosted.boosting import Schedule, cue_blocks, fit_tables
from edgegauge.learned.boosted.network import fit_network
from edgegauge.learned.boosted.stages import Stage, fit_calibration
from edgegauge.learned.model import KINDS, Model
from edgegauge.quality.sweep import ScoreSettings
from edgegauge.statistical.cue_sample import SCALES, sample_cues
from edgegauge.statistical.filters import axes_of
from edgegauge.statistical.likelihood import fit_likelihood

#: For each stage: its tables, its network's hidden widths, and its share of the rows.
STAGES = (
    (Schedule(tables=24, cuts=6, rate=0.15), (24, 16), 0.7),
    (Schedule(tables=60, cuts=6, rate=0.08), (48, 24), 1.0),
)
_VIEWS, _MOST_VIEWS_OF_ONE = 600, 24
_ROWS = 1_500_000
_MOST_HELD_OUT = 20
_IMAGES_TO_TUNE_CANNY = 20


def learn(
    images: Any,
    truth: Any,
    *,
    model: str = "boosted",
    out: PathLike | None = None,
    seed: int = 0,
    effort: float = 1.0,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Train a "boosted" detector or the paper's "histogram" one, and save it to `out` if that is given.

    A first model, trained without a fifth of the images (at most 20), gives the held-out figures, the
    calibration and the threshold. The one returned is trained on them all. `effort` scales how many rows a boosted
    model learns from.
    """
    require_choice("the model", model, KINDS)
    require_number("the seed", seed, 0)
    require_number("the effort", effort, 0.01, 10)
    dataset = Dataset.of_images(images, truth, executor=executor, **reading)
    dataset.require_held_out()
    check_outputs([out] if out else [], dataset.paths())
    has_edges = np.array(list(dataset.map(_has_edges, "Checking files")))
    if has_edges.sum() < (least := 2 if model == "boosted" else 3):
        raise InputError(f"a {model} model needs at least {least} images whose truth has edges; five or more is better")
    drawn = np.random.default_rng(seed).permutation(np.flatnonzero(has_edges))
    unseen = np.sort(drawn[: min(max(len(drawn) // 5, 1), _MOST_HELD_OUT)])
    seen = dataset.part(np.setdiff1d(np.arange(len(dataset)), unseen).tolist())
    train = (
        partial(train_boosted, seed=seed, effort=effort) if model == "boosted" else partial(_train_histogram, seed=seed)
    )
    trial, unseen_part = train(seen), dataset.part(unseen.tolist())
    if trial.stages:
        # On the images that it was trained on, a model is right more often than it will be later.
        outcomes = np.hstack(list(unseen_part.map(partial(_outcomes, trial), "Calibrating")))
        trial = replace(trial, calibration=fit_calibration(*outcomes))
    held_out, threshold = _held_out(trial, seen, unseen_part)
    settings = {"seed": seed, "effort": effort, **dataset.settings}
    final = replace(
        train(dataset),
        threshold=threshold,
        calibration=trial.calibration,
        held_out=held_out,
        images=len(dataset),
        settings=settings,
        notes=dataset.notes(),
    )
    if out:
        final.save(out)
    return final


def _has_edges(example: Example) -> bool:
    return any(truth.any() for truth in example.truths)


def _held_out(trial: Model, seen: Dataset, unseen: Dataset) -> tuple[dict[str, Any], float]:
    scoring, canny = ScoreSettings(), resolve.detector("canny")
    few = seen.part(range(0, len(seen), -(-len(seen) // _IMAGES_TO_TUNE_CANNY)))
    searches = (Search(few, Candidate("canny", canny), {}, objective, scoring) for objective in ("ods", "eqs"))
    tuned = [search.choice(search.folds)[0] for search in searches]
    own, for_ods, for_eqs = judge(unseen, [Candidate("the model", resolve.detector(trial)), *tuned], scoring)
    figures = {
        "ods": own.ods,
        "eqs": own.eqs,
        "canny_ods": for_ods.ods,
        "canny_eqs": for_eqs.eqs,
        "images": len(unseen),
    }
    return figures, _middle_of_best(own.bench.thresholds, own.bench.curve["f"])


def _middle_of_best(thresholds: Array, f: Array) -> float:
    """A few held-out images often leave a wide range that is nearly as good as the best."""
    good = thresholds[f >= f.max() - 0.003]
    return float(f"{np.sqrt(good[0] * good[-1]):.3g}")


def _train_histogram(dataset: Dataset, seed: int) -> Model:
    axes = axes_of("gradient", "colour", SCALES)
    table, used = fit_likelihood(sample_cues(dataset, axes, seed).about(axes), axes)
    return Model(kind="histogram", table=table, axes=used)


def train_boosted(dataset: Dataset, seed: int, effort: float = 1.0) -> Model:
    """Fit each stage in turn, on a number of rows that does not grow with the data set."""
    random, stages = np.random.default_rng(seed), list[Stage]()
    chosen = np.sort(random.permutation(len(dataset))[: max(round(_VIEWS * effort), 20)]).tolist()
    views = min(max(round(_VIEWS * effort / len(chosen)), 1), max(round(_MOST_VIEWS_OF_ONE * effort), 2))
    rows_per_view = round(_ROWS * effort / len(chosen) / views)
    for number, (schedule, widths, share_of_rows) in enumerate(STAGES):
        label = f"Stage {number + 1} of {len(STAGES)}"
        task = partial(
            _rows, stages[0] if stages else None, (seed, number), views, round(share_of_rows * rows_per_view)
        )
        rows = Rows(*map(np.concatenate, zip(*dataset.map(task, f"{label}: reading cues", chosen))))
        if not len(rows.targets):
            raise InputError(
                "nothing in these images looks like the edges in their truth. Check that each truth lies on its image."
            )
        with ThreadPoolExecutor(2) as own_threads:
            tables = fit_tables(*rows, schedule, seed, local(dataset.executor) or own_threads, f"{label}: boosting")
        log_odds = rows.log_odds + np.concatenate([tables(block) for block in cue_blocks(rows.cues)])
        stages.append(
            Stage(tables, fit_network(rows.cues, rows.targets, log_odds, widths, seed, f"{label}: correcting"))
        )
    return Model(kind="boosted", stages=tuple(stages))


def _outcomes(model: Model, example: Example) -> Array:
    return chances_and_targets(model.strength, example.image, example.truths, example.position)


def _rows(first_stage: Stage | None, seed: tuple[int, int], views: int, rows_per_view: int, example: Example) -> Rows:
    random = np.random.default_rng([*seed, example.position])
    return training_rows(example.image, example.truths, first_stage, views, rows_per_view, random)
