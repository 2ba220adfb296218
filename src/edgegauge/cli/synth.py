from pathlib import Path
from typing import Annotated

import edgegauge
from edgegauge.cli.options import Run, Several, Shape
from edgegauge.cli.terminal import command_line, say


def synth(
    *,
    out: Path,
    shape: Annotated[tuple[Shape, ...], Several] = ("step", "line", "circle", "corner", "junction", "clutter"),
    blur: Annotated[tuple[float, ...], Several] = (1.0,),
    snr: Annotated[tuple[float, ...], Several] = (8.0,),
    noise: Annotated[tuple[int, ...], Several] = (1,),
    size: int = 128,
    height: float = 40.0,
    angle: float | None = None,
    count: int = 1,
    seed: int = 0,
    run: Run = Run(),
) -> None:
    """Draw test images with exact truth: every combination of shape, blur, SNR and noise.

    Parameters
    ----------
    out
        The folder for images/, truth/ and scenes.json.
    shape
        One or more shapes. step is the thesis's upright edge.
    blur
        One or more Gaussian sigmas, in pixels.
    snr
        One or more ratios of edge height to noise deviation; inf for no noise.
    noise
        One or more noise types: 1 white, 2-5 correlated along x, 6-9 along y, 10 both.
    size
        The side of each image, in pixels.
    height
        The edge's height, in grey levels.
    angle
        Degrees from upright. Random by default.
    count
        Scenes for each combination.
    seed
        The first scene's seed.
    """
    with run.working() as executor:
        made = edgegauge.synth(
            out,
            shapes=shape,
            blurs=blur,
            snrs=snr,
            noises=noise,
            size=size,
            height=height,
            angle=angle,
            count=count,
            seed=seed,
            executor=executor,
        )
    suggestion = command_line("compare", out / "images", out / "truth")
    run.show(made, lambda: say(f"Scenes written to {out}: {made.images}. To rank detectors on them:", suggestion))
