from pathlib import Path
from typing import Any, Literal

import edgegauge
from edgegauge.cli.options import Run
from edgegauge.cli.terminal import say


def detect(
    images: Path,
    /,
    *,
    out: Path,
    detector: str = "learned",
    threshold: float | Literal["auto"] | None = None,
    nms: bool = False,
    format: Literal["png", "npy"] = "png",
    run: Run = Run(),
) -> None:
    """Write an edge map for each image.

    Parameters
    ----------
    images
        An image, or a folder of them.
    out
        The folder for the maps.
    detector
        A built-in name, a file from tune or learn, or module:function. Settings follow a colon: canny:sigma=2.
        auto chooses a detector and a threshold for each image.
    threshold
        Write binary maps, cut at this strength; auto finds one for each image. By default maps hold 16-bit strengths.
    nms
        Thin a thick map by non-maximum suppression first.
    format
        npy keeps strengths that lie outside 0 to 1.
    """
    with run.working() as executor:
        done = edgegauge.detect_folder(
            images, out, detector, threshold=threshold, nms=nms, format=format, executor=executor
        )
    run.show(done, lambda: _describe(done))


def _describe(done: Any) -> None:
    for chosen in done.choices:
        say(f"{chosen.image}: {chosen.detector} at threshold {chosen.threshold} ({chosen.reason})")
    say(f"Wrote {done.images} edge map{'s' * (done.images != 1)} to {done.out}")
