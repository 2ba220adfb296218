from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.fit import Reach, describe_fit
from edgegauge.cli.options import Output, Overwrite, TruthOptions


def grade(
    images: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    out: Path,
    weights_out: Path | None = None,
    reach_px: Reach = None,
    port: int = 0,
    browser: Annotated[bool, Parameter(negative="--no-browser")] = True,
    seed: int = 0,
    overwrite: Overwrite = False,
    reading: TruthOptions = TruthOptions(),
    run: Output = Output(),
) -> None:
    """Grade edges in a browser, and fit the score's weights to your grades.

    Parameters
    ----------
    images
        Your images. With no paths, generated ones are used.
    truth
        Their true edges.
    out
        The grades file. If it exists, grading resumes.
    weights_out
        Where to save the weights at the end; by default beside the grades, ending in -weights.json.
    port
        The port on 127.0.0.1. By default any free one.
    browser
        Open the page; otherwise only print its address.
    seed
        Another seed gives other samples.
    """
    with run.working():
        fitted = edgegauge.grade(
            images,
            truth,
            out=out,
            weights_out=weights_out,
            reach_px=reach_px,
            port=port,
            browser=browser,
            seed=seed,
            overwrite=overwrite,
            **vars(reading),
        )
    run.show(fitted, lambda: describe_fit(fitted))
