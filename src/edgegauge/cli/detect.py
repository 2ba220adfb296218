from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.options import Overwrite, Pairs, Run, Trust
from edgegauge.cli.terminal import say

_OUTLINES = Parameter(group="Outlines")


def detect(
    images: Path | None = None,
    /,
    *,
    out: Path,
    detector: str = "visible",
    threshold: float | Literal["auto"] | None = None,
    nms: bool = False,
    closed: bool = False,
    overlay: bool = False,
    format: Literal["png", "npy"] = "png",
    contours: Annotated[list[Literal["svg", "geojson", "csv"]] | None, _OUTLINES] = None,
    labels: Annotated[bool, _OUTLINES] = False,
    measurements: Annotated[bool, _OUTLINES] = False,
    simplify: Annotated[float, _OUTLINES] = 0.0,
    min_length: Annotated[float, _OUTLINES] = 0.0,
    pairs: Pairs = None,
    overwrite: Overwrite = False,
    trust: Trust = False,
    run: Run = Run(),
) -> None:
    """Write an edge map for each image, and its outlines on request.

    Parameters
    ----------
    images
        An image, a folder of them, or a quoted pattern. Nested folders are mirrored in the output.
    out
        The folder for the maps.
    detector
        A built-in name, a file from tune or learn, FILE.onnx, or module:function. Settings follow a colon:
        canny:sigma=2. auto chooses a detector and a threshold for each image.
    threshold
        Write binary maps, cut at this strength; auto finds one for each image. By default maps hold 16-bit strengths.
    nms
        Thin a thick map by non-maximum suppression first.
    closed
        Give closed, thin contours at every threshold.
    overlay
        Also draw the edges over each image, in overlays/.
    format
        npy keeps strengths that lie outside 0 to 1, or are too small for a PNG.
    contours
        Also write sub-pixel curves or, with --closed, a polygon for each region. Repeat it for several formats.
    labels
        With --closed, also write each pixel's region number, in labels/.
    measurements
        Also write measurements.csv: the length, area and centre of each contour of each image.
    simplify
        Drop a contour's points while it stays within this many pixels.
    min_length
        Drop curves shorter than this many pixels, and merge regions whose outline is.
    """
    with run.working() as executor:
        done = edgegauge.detect_folder(
            images,
            out,
            detector,
            threshold=threshold,
            nms=nms,
            closed=closed,
            format=format,
            overlay=overlay,
            contours=contours,
            labels=labels,
            measurements=measurements,
            simplify=simplify,
            min_length=min_length,
            pairs=pairs,
            overwrite=overwrite,
            trust=trust,
            executor=executor,
        )
    choices = [f"{one.image}: {one.detector} at threshold {one.threshold} ({one.reason})" for one in done.choices]
    run.show(done, lambda: say(*choices, *done.headline().splitlines()))
