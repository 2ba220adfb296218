"""`study`: build a performance database."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from edgegauge import resolve
from edgegauge.core.arrays import Array, as_image
from edgegauge.core.errors import require_choice, require_number
from edgegauge.core.parallel import map_in_order
from edgegauge.detectors.catalogue import THESIS_DETECTORS
from edgegauge.detectors.detector import Detector, Shared
from edgegauge.detectors.settings import taken_by
from edgegauge.ops.filters import blurred
from edgegauge.prediction.database import MOST_NOISES, Database
from edgegauge.prediction.trials import Layout, centre, height_power, layouts, run_trial
from edgegauge.quality.settings import Noisiness, ScoreSettings
from edgegauge.scenes.imaging import NOISE_TYPES, THESIS_HEIGHT, Noise, check_exposure, expose, noise_sigmas, unit_noise
from edgegauge.scenes.shapes import SHAPES

THESIS_BLURS = tuple(map(float, range(10)))
THESIS_SNRS = tuple(2 ** (step / 2) for step in range(15))


@dataclass(frozen=True)
class _Plan:
    detectors: list[Detector]
    drawn: list[Layout]
    snrs: tuple[float, ...]
    settings: ScoreSettings
    prune: float
    seed: int


def study(
    detectors: resolve.DetectorLike | Iterable[resolve.DetectorLike] | None = None,
    *,
    blurs: Sequence[float] = THESIS_BLURS,
    snrs: Sequence[float] = THESIS_SNRS,
    noises: Sequence[Noise] = tuple(NOISE_TYPES),
    shapes: Sequence[str] = ("step",),
    seeds: int = 3,
    seed: int = 0,
    size: int = 64,
    prune: float = 0.0,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    noisiness: Noisiness = "distance",
    trust: bool = False,
    executor: Executor | None = None,
) -> Database:
    """Score detectors over a grid of test images, and keep the result for `predict`.

    Parameters
    ----------
    detectors : detector or list of detectors, optional
        By default, the thesis's ten.
    blurs, snrs : sequence of float
        The grid's blurs, as Gaussian sigmas in pixels, and its ratios of edge height to noise.
    noises : sequence of int or (float, float)
        The grid's noises: types from 1 to 10, or sigmas along x and y.
    shapes : sequence of str
        The shapes in each cell, as `scene` names them. A cell's scenes share their thresholds.
    seeds : int
        How many scenes of each shape a cell has.
    seed : int
        Where the random numbers start.
    size : int
        The side of the scored part of each scene, in pixels.
    prune : float
        Only thresholds that some weights would choose are kept. This drops more, at a cost of at most so much score.
    tolerance_px, reach_px, reference_length_px, noisiness
        The options of the score; see `score`. The thesis has a tolerance of 0 and a reach of `inf`.
    trust : bool
        Whether a detector file may call a function that is not marked `tunable`.
    executor : concurrent.futures.Executor, optional
        Scenes are so small that threads only hinder each other, so by default one is used. Processes do help.

    Returns
    -------
    Database
        Every cell's indices, to which any weights can be applied.

    Examples
    --------
    >>> study(["roberts", "log"], blurs=[1], snrs=[4], noises=[1]).standings()[0][0]
    'log'
    """
    chosen = resolve.detectors(THESIS_DETECTORS if detectors is None else detectors, trust=trust)
    require_number("the number of detectors", len(chosen), 1)
    sigmas = tuple(dict.fromkeys(map(noise_sigmas, noises)))
    for name, count, most in (
        ("noises", len(sigmas), MOST_NOISES),
        ("blurs", len(blurs), 1000),
        ("SNRs", len(snrs), 1000),
    ):
        require_number(f"the number of {name}", count, 1, most)
    for blur, snr in product(blurs, snrs):
        check_exposure(blur, snr)
        require_number("the SNR", snr, 0, 1e6)
    for shape in shapes or [""]:
        require_choice("the shape", shape, SHAPES)
    for name, value, low, high in (("seeds", seeds, 1, 1000), ("size", size, 16, 2048), ("seed", seed, 0, 2**63)):
        require_number(name, value, low, high)
    require_number("prune", prune, 0, 1)
    blurs, snrs = (tuple(sorted(set(map(float, axis)))) for axis in (blurs, snrs))
    scoring = ScoreSettings(tolerance_px, reference_length_px, noisiness, reach_px=reach_px)
    plan = _Plan(chosen, layouts(list(shapes), seeds, size, seed, scoring), snrs, scoring, prune, seed)
    columns = list(enumerate(product(blurs, sigmas)))
    with ThreadPoolExecutor(1) as one_thread:
        found = list(map_in_order(partial(_run_column, plan), columns, executor or one_thread, "Studying"))
    order = product(range(len(chosen)), range(len(blurs)), range(len(snrs)), range(len(sigmas)))
    cells = [found[blur * len(sigmas) + noise][snr][detector] for detector, blur, snr, noise in order]
    settings = {"shapes": list(shapes), "scenes_per_cell": len(plan.drawn), "size": size, "seed": seed, "prune": prune}
    settings |= {name: value for name, value in vars(scoring).items() if name != "weights"} | {"score_version": 2}
    names, powers = tuple(detector.name for detector in chosen), tuple(map(height_power, chosen))
    counts = np.array(list(map(len, cells)))
    return Database(names, blurs, snrs, sigmas, powers, settings, counts, np.concatenate(cells), _filters(chosen))


def _filters(detectors: list[Detector]) -> dict[str, list[float]]:
    found = {}
    for detector in detectors:
        if detector.cross_section:
            taps = detector.cross_section(**taken_by(detector.cross_section, detector.all_settings)).astype(float)
            found[detector.name] = (taps / abs(taps).max()).round(4).tolist()
    return found


def _run_column(plan: _Plan, column: tuple[int, tuple[float, tuple[float, float]]]) -> list[list[Array]]:
    """Every SNR and detector at one blur and noise. The SNRs share their grain, which keeps the curves smooth."""
    number, (blur, sigmas) = column
    random = np.random.default_rng([plan.seed, number])
    canvases = [(blurred(layout.tones, blur), unit_noise(layout.tones.shape, sigmas, random)) for layout in plan.drawn]
    found = []
    for snr in plan.snrs:
        images = [as_image(expose(tones, grain, THESIS_HEIGHT, snr)) for tones, grain in canvases]
        shared: list[Shared] = [{} for _ in images]
        by_detector = (list(map(partial(centre, detector), images, shared)) for detector in plan.detectors)
        found.append([run_trial(maps, plan.drawn, plan.settings, plan.prune) for maps in by_detector])
    return found
