"""Ranking detectors with no truth, by Bryant and Bouldin's relative grading."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from edgegauge import resolve
from edgegauge.comparison.candidates import Candidate, strengths_of, survey_candidates
from edgegauge.core.arrays import Array
from edgegauge.core.commands import command_line
from edgegauge.core.errors import InputError
from edgegauge.core.formatting import counted, exact
from edgegauge.core.layers import Layer, Stops
from edgegauge.core.overlay import ShownImage, gather_images, show_image
from edgegauge.core.results import Result, Table, detail
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.detector import Detector
from edgegauge.ops.levels import at_threshold, padded_levels
from edgegauge.ops.quantiles import StrengthSample
from edgegauge.ops.suppression import RECIPES
from edgegauge.quality.coherence import agreed_pixels, gradient_directions, kitchen_rosenfeld

MARKED_SHARE = 0.03
_IMAGES_SURVEYED, _IMAGES_SHOWN = 16, 4
_CAVEAT = (
    "With no truth there is no winner: agreement favours typical detectors over good ones, "
    "and often puts the best last. Use the detector auto, or draw the truth of a few images and compare again."
)


@dataclass(frozen=True, kw_only=True)
class Agreement(Result):
    """One detector's standing with no truth.

    Attributes
    ----------
    name, detector
        Its name, and the detector itself; None for ready-made maps.
    consensus
        The share of its pixels that most of the others mark too.
    kitchen_rosenfeld
        How well its pixels continue each other.
    threshold, nms
        The threshold at which it marks the same share of pixels as the others, and whether it was thinned first.
    eqs, ods, ods_threshold
        Always None, since they need a truth.
    """

    name: str
    consensus: float
    kitchen_rosenfeld: float
    threshold: float
    nms: bool
    detector: Detector | None = detail(metadata={"incidental": True})
    eqs: None = None
    ods: None = None
    ods_threshold: None = None


@dataclass(frozen=True)
class Consensus(Result):
    """How far detectors agree with each other. It names no winner, because the best one often agrees least.

    Attributes
    ----------
    detectors
        Each detector's `Agreement`, in order of consensus.
    command
        The `detect` command for `auto`, which needs no truth.
    images
        How many images were used.
    rank_by
        Always "consensus".
    settings
        The share of pixels that each threshold marks, and how the files were read.
    skipped, notes
        The names that `subset` left out, and what reading the files turned up.
    overlays, inputs
        The report's pictures, and the files that were read.
    """

    detectors: tuple[Agreement, ...]
    images: int
    settings: dict[str, Any]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]
    command: str
    overlays: tuple[ShownImage, ...] = detail(metadata={"incidental": True})
    inputs: tuple[Path, ...] = detail(metadata={"incidental": True})
    rank_by: Literal["consensus"] = "consensus"

    def headline(self) -> str:
        return f"{counted(len(self.detectors), 'detector')} on {counted(self.images, 'image')}. {_CAVEAT}"

    def summary_table(self) -> Table:
        rows = [
            (entry.name, entry.consensus, entry.kitchen_rosenfeld, exact(entry.threshold)) for entry in self.detectors
        ]
        return Table(["detector", "consensus", "Kitchen-Rosenfeld", "threshold"], rows)


def rank_by_consensus(dataset: Dataset, candidates: Sequence[Candidate], overlays: bool) -> Consensus:
    """Cut every detector so that it marks the same share of the pixels, and see how far they agree."""
    if len(candidates) < 3:
        raise InputError("with no truth, a consensus needs three or more detectors. Add some, or give TRUTH.")
    thick = [survey.thick for survey in survey_candidates(dataset, candidates, _IMAGES_SURVEYED)]
    samples, pixels = [StrengthSample.empty()] * len(candidates), 0
    for found, area in dataset.map(partial(_samples, candidates, thick), "Placing thresholds"):
        samples, pixels = [total + one for total, one in zip(samples, found)], pixels + area
    thresholds = [sample.threshold_keeping(MARKED_SHARE * pixels) for sample in samples]
    agreed, marked, coherent = np.transpose(
        sum(dataset.map(partial(_agree, candidates, thick, thresholds), "Comparing"))
    )
    standings = [
        Agreement(
            name=candidate.name,
            consensus=float(agreed[position] / max(marked[position], 1)),
            kitchen_rosenfeld=float(coherent[position] / len(dataset)),
            threshold=thresholds[position],
            nms=thick[position],
            detector=candidate.detector,
        )
        for position, candidate in enumerate(candidates)
    ]
    dataset.general_notes.append(_CAVEAT)
    shown = dict.fromkeys(np.linspace(0, len(dataset) - 1, _IMAGES_SHOWN).astype(int).tolist(), "")
    draw = partial(dataset.map, partial(_draw, candidates, thick, thresholds), "Drawing")
    return Consensus(
        detectors=tuple(sorted(standings, key=lambda standing: -standing.consensus)),
        images=len(dataset),
        settings={"marked_share": MARKED_SHARE, **dataset.settings},
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        command=command_line("detect", *dataset.image_words, "--detector", resolve.AUTO, "--out", "edges"),
        overlays=gather_images(draw, shown) if overlays else (),
        inputs=tuple(dataset.paths()),
    )


def _thin_maps(candidates: Sequence[Candidate], thick: Sequence[bool], example: Example) -> list[Array]:
    maps = strengths_of(candidates, example)
    if example.ignored is not None:
        maps = (np.where(example.ignored, 0, strength) for strength in maps)
    return [RECIPES["plain"](strength) if is_thick else strength for strength, is_thick in zip(maps, thick)]


def _samples(
    candidates: Sequence[Candidate], thick: Sequence[bool], example: Example
) -> tuple[list[StrengthSample], int]:
    maps = _thin_maps(candidates, thick, example)
    return list(map(StrengthSample.of, maps)), maps[0].size


def _agree(
    candidates: Sequence[Candidate], thick: Sequence[bool], thresholds: Sequence[float], example: Example
) -> Array:
    """For each candidate: its agreed pixels, its marked pixels, and its coherence."""
    maps = list(map(at_threshold, _thin_maps(candidates, thick, example), thresholds))
    agreed, directions = agreed_pixels(maps), gradient_directions(example.image)
    return np.array([((edges & agreed).sum(), edges.sum(), kitchen_rosenfeld(edges, directions)[0]) for edges in maps])


def _draw(
    candidates: Sequence[Candidate], thick: Sequence[bool], thresholds: Sequence[float], example: Example
) -> ShownImage:
    maps = _thin_maps(candidates, thick, example)
    agreed, layers = agreed_pixels(list(map(at_threshold, maps, thresholds))), []
    for candidate, strength, threshold in zip(candidates, maps, thresholds):
        stops = Stops.around(threshold, np.array([threshold]) if candidate.binary else None)
        levels = padded_levels(strength, stops.thresholds)[1:-1, 1:-1]
        layers.append(Layer.of_levels(candidate.name, stops, levels, levels * agreed))
    return show_image(example.name, example.image, [], example.ignored, layers)
