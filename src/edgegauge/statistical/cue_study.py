"""What a study of cues finds, and the advice that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.commands import command_line
from edgegauge.core.formatting import counted, span
from edgegauge.core.results import Result, Table, detail, incidental
from edgegauge.detectors.scale import MAX_SIGMA
from edgegauge.statistical.cue_information import NEGLIGIBLE, CueInformation, Decimation, DecisionCut, best, where
from edgegauge.statistical.filters import BANDS, axes_of
from edgegauge.statistical.localization import Classification, DistanceModel
from edgegauge.statistical.sampling import ResponseModel
from edgegauge.statistical.verdicts import Verdict, verdicts_on

_CUES_IN_SUMMARY = 15
_LEAST_SIGMA = 0.6


@dataclass(frozen=True, kw_only=True)
class CueStudy(Result):
    """Which cues carry edge information in some images. Every figure is held out by image.

    Attributes
    ----------
    advice : str
        The cheapest cue that is as good as the best, and the detector that is built on it.
    detectors : tuple of str
        That detector with its settings, as `compare` takes it; both polarities of a ridge; none if no cue says much.
    command : str or None
        The `compare` command that finds its threshold.
    verdicts : tuple of Verdict
        The paper's results, tested on these images.
    cues : tuple of CueInformation
        Each filter, set of bands and scales, on against off an edge, best first.
    own_cues : tuple of CueInformation
        Each of your own cues alone, and joined with the best grey gradient.
    cuts : tuple of CueInformation
        The gradient at scales 0, 1, 2 and 4 under 1, 2, ... decision cuts.
    cut_positions : tuple of DecisionCut
        Where the first of those cuts lie.
    rules : tuple of CueInformation
        The same scales under an AND or an OR rule.
    localization : tuple of CueInformation
        The gradient, for each width of "near an edge". Each has its `roc()`.
    distance_classes : tuple of Classification
        How well the gradient tells five classes of distance apart.
    decimation : tuple of Decimation
        What filtering a smaller image loses, and the time that it saves.
    decimated_localization : tuple of CueInformation
        The grey gradient for each decimation, scale and width: the paper's Figs. 15 and 16.
    images : int
        How many were sampled.
    settings : dict
        The `scales`, `seed` and reading options; the images `tested` on; and the `rows`, or pixels, sampled.
    skipped : tuple of str
        The names of images that were left out.
    notes : tuple of str
        What reading the files turned up.
    distance_model : DistanceModel
        Call it on an image for each pixel's posterior over the five classes.
    response_model : ResponseModel
        The distributions of the grey gradient at its best scale, to sample from.
    example : (array, array)
        Part of the first image, and its truth.
    inputs : tuple of Path
        The files that were read.
    """

    cues: tuple[CueInformation, ...]
    own_cues: tuple[CueInformation, ...]
    cuts: tuple[CueInformation, ...]
    cut_positions: tuple[DecisionCut, ...]
    rules: tuple[CueInformation, ...]
    localization: tuple[CueInformation, ...]
    distance_classes: tuple[Classification, ...]
    decimation: tuple[Decimation, ...]
    decimated_localization: tuple[CueInformation, ...]
    images: int
    settings: dict[str, Any]
    skipped: tuple[str, ...]
    notes: tuple[str, ...] = incidental()
    distance_model: DistanceModel = detail()
    response_model: ResponseModel = detail()
    example: tuple[Array, Array] = detail()
    inputs: tuple[Path, ...] = detail(metadata={"incidental": True})

    derived = ("advice", "detectors", "command", "verdicts")

    @cached_property
    def bands(self) -> list[str]:
        """The sets of bands that were studied."""
        return [bands for bands in BANDS if where(self.cues, bands=bands)]

    def gradient(self, bands: str, scales: Sequence[float] | None = None, within_px: int = 0) -> CueInformation:
        """One row of `localization`.

        Parameters
        ----------
        bands : {"grey", "chrominance", "colour"}
            The bands.
        scales : sequence of float, optional
            The scales; by default the best single one.
        within_px : int
            The width of "near an edge".

        Returns
        -------
        CueInformation
            The gradient's information there.
        """
        pool = where(self.localization, bands=bands, within_px=within_px)
        return best(where(pool, single=True) if scales is None else where(pool, scales=tuple(scales)))

    @cached_property
    def advised(self) -> CueInformation | None:
        """The cheapest cue that is as good as the best; None if none says much."""
        if (top := self.cues[0]).interval[0] < 2 * NEGLIGIBLE:
            return None
        return min((cue for cue in self.cues if cue.chernoff >= top.chernoff - NEGLIGIBLE), key=_cost)

    @property
    def detectors(self) -> tuple[str, ...]:
        """The built-in detectors on the advised filter and bands, at their best single scale."""
        if (cue := self.advised) is None:
            return ()
        scale = best(where(self.cues, filter=cue.filter, bands=cue.bands, single=True)).scales[0]
        # A ridge detector looks at scales from its sigma to twice that.
        sigma = float(np.clip(scale / 2 if cue.filter == "laplacian" else scale, _LEAST_SIGMA, MAX_SIGMA))
        if cue.filter == "laplacian":
            # The Laplacian of a step is zero on the edge, so one that leads means that the truth follows lines.
            return f"ridge-dark:sigma={sigma:g}", f"ridge-bright:sigma={sigma:g}"
        in_grey = cue.bands == "grey" and len(self.bands) > 1
        return (f"{'canny' if cue.filter == 'gradient' else 'nitzberg'}:sigma={sigma:g}{',colour=false' * in_grey}",)

    @property
    def command(self) -> str | None:
        """The command that scores those detectors and finds their thresholds."""
        words = [word for name in self.detectors for word in ("--detector", name)]
        return command_line("compare", "IMAGES", "TRUTH", *words) if words else None

    @property
    def advice(self) -> str:
        """The advised cue and its detector, in words."""
        top, quick = self.cues[0], best(cue for cue in self.cues if _cost(cue) == 1)
        if (cue := self.advised) is None:
            return "No cue says much about these edges. Check that each truth lies on its image."
        text = f"Use {cue.name}: {cue.chernoff:.3f} nats"
        text += "." if cue is top else f", as good as the best cue ({top.chernoff:.3f}) and cheaper."
        if _cost(cue) > 1:
            text += f" If time is short, {quick.name} gives {quick.chernoff:.3f}."
        text += f" The nearest built-in detector is {' or '.join(self.detectors)}"
        combines = cue.filter == "gradient" and len(cue.scales) > 1
        return text + ("; learn's histogram model joins the scales." if combines else ".")

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        """The paper's Results I to IX, and its result on decimation."""
        return verdicts_on(self)

    def headline(self) -> str:
        """What was studied, and the advice."""
        return f"{counted(len(self.cues), 'cue')} on {counted(self.images, 'image')}\n{self.advice}"

    def summary_table(self) -> Table:
        """The best cues, and the user's own."""
        shown = (*self.cues[:_CUES_IN_SUMMARY], *self.own_cues)
        return Table(
            ["cue", "Chernoff", "95% interval"], [[cue.name, cue.chernoff, span(cue.interval)] for cue in shown]
        )


def _cost(cue: CueInformation) -> int:
    """Nitzberg's filter smooths twice."""
    return len(axes_of(cue.filter, cue.bands, cue.scales)) * (1 + cue.filter.startswith("n"))
