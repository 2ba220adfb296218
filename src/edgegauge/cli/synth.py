from pathlib import Path
from typing import Annotated, Literal, get_args

import edgegauge
from edgegauge.cli.options import Overwrite, Run, Several, Shape
from edgegauge.cli.terminal import command_line, say


def synth(
    *,
    out: Path,
    shape: Annotated[tuple[Literal[Shape, "varied"], ...], Several] = get_args(Shape),
    blur: Annotated[tuple[float, ...], Several] = (1.0,),
    snr: Annotated[tuple[float, ...], Several] = (8.0,),
    noise: Annotated[tuple[int, ...], Several] = (1,),
    size: int = 128,
    height: float = 40.0,
    angle: float | None = None,
    texture: float = 0.0,
    shading: float = 0.0,
    lines: int = 0,
    shot_noise: float = 0.0,
    count: int = 1,
    seed: int = 0,
    overwrite: Overwrite = False,
    run: Run = Run(),
) -> None:
    """Draw test images with exact truth: every combination of shape, blur, SNR and noise.

    Parameters
    ----------
    out
        The folder for images/, truth/ and scenes.json.
    shape
        One or more shapes. step is the thesis's upright edge; varied leaves all to chance, as in visible's training.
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
    texture
        The deviation, in edge heights, of a grain that differs from one tone to the next.
    shading
        The deviation, in edge heights, of slow changes of light.
    lines
        How many thin dark lines cross each scene.
    shot_noise
        The share, from 0 to 1, of the noise's variance that grows with the light.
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
            texture=texture,
            shading=shading,
            lines=lines,
            shot_noise=shot_noise,
            overwrite=overwrite,
            count=count,
            seed=seed,
            executor=executor,
        )
    suggestion = command_line("compare", out / "images", out / "truth")
    run.show(made, lambda: say(f"Scenes written to {out}: {made.images}. To rank detectors on them:", suggestion))
