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
from edgegauge.detectors.detector import Detector
from edgegauge.ops.filters import blurred
from edgegauge.prediction.database import MOST_NOISES, Database
from edgegauge.prediction.trials import Layout, layouts, run_trial
from edgegauge.quality.sweep import ScoreSettings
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
    reference_length_px: float = 64.0,
    noisiness: str = "distance",
    executor: Executor | None = None,
) -> Database:
    """Score detectors over a grid of test images; by default the thesis's ten detectors and its grid.

    Each cell has `seeds` scenes of each shape, which share their thresholds. Only thresholds that some weights
    would choose are kept; `prune` drops more of them, at a cost of at most that much score.
    Scenes are so small that threads only hinder each other: by default one is used. Processes do help.
    """
    chosen = resolve.detectors(THESIS_DETECTORS if detectors is None else detectors)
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
    scoring = ScoreSettings(tolerance_px, reference_length_px, noisiness)
    plan = _Plan(chosen, layouts(list(shapes), seeds, size, seed, scoring), snrs, scoring, prune, seed)
    columns = list(enumerate(product(blurs, sigmas)))
    with ThreadPoolExecutor(1) as one_thread:
        found = list(map_in_order(partial(_run_column, plan), columns, executor or one_thread, "Studying"))
    order = product(range(len(chosen)), range(len(blurs)), range(len(snrs)), range(len(sigmas)))
    cells = [found[blur * len(sigmas) + noise][snr][detector] for detector, blur, snr, noise in order]
    settings = {"shapes": list(shapes), "scenes_per_cell": len(plan.drawn), "size": size, "seed": seed, "prune": prune}
    settings |= {"tolerance_px": tolerance_px, "reference_length_px": reference_length_px, "noisiness": noisiness}
    names = tuple(detector.name for detector in chosen)
    return Database(names, blurs, snrs, sigmas, settings, np.array(list(map(len, cells))), np.concatenate(cells))


def _run_column(plan: _Plan, column: tuple[int, tuple[float, tuple[float, float]]]) -> list[list[Array]]:
    """Every SNR and detector at one blur and noise. The SNRs share their grain, which keeps the curves smooth."""
    number, (blur, sigmas) = column
    random = np.random.default_rng([plan.seed, number])
    canvases = [(blurred(layout.tones, blur), unit_noise(layout.tones.shape, sigmas, random)) for layout in plan.drawn]
    found = []
    for snr in plan.snrs:
        images = [as_image(expose(tones, grain, THESIS_HEIGHT, snr)) for tones, grain in canvases]
        found.append(
            [run_trial(detector, images, plan.drawn, plan.settings, plan.prune) for detector in plan.detectors]
        )
    return found
