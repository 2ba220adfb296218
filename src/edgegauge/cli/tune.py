from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.first_run import compiling_alongside
from edgegauge.cli.options import Overwrite, Run, ScoreOptions, Trust, TruthOptions
from edgegauge.cli.terminal import command_line, say


def tune(
    images: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    detector: str,
    out: Path,
    objective: Literal["eqs", "ods"] = "eqs",
    ranges: Annotated[list[str] | None, Parameter(name="--range")] = None,
    closed: Annotated[bool | None, Parameter(negative="--no-closed")] = None,
    radius_px: Annotated[float | None, Parameter(name="--radius")] = None,
    overwrite: Overwrite = False,
    trust: Trust = False,
    scoring: ScoreOptions = ScoreOptions(),
    reading: TruthOptions = TruthOptions(),
    run: Run = Run(),
) -> None:
    """Find one detector's best settings and threshold for your images.

    Parameters
    ----------
    images
        A folder of images.
    truth
        Their true edges, with the same names.
    detector
        A built-in name, opencv-canny, a file, or module:function. Settings given after a colon stay fixed.
    out
        The detector file to write.
    objective
        The quality score, or the boundary benchmark's F.
    ranges
        Where to search a setting: NAME=LOW..HIGH, or NAME=A,B,C. Repeat it for several.
    closed
        Tune it with closed contours, or without. By default the search tries both.
    radius_px
        The radius within which F matches pixels; by default 0.0075 of the diagonal, held between 2 and 5.
    """
    from edgegauge.detectors.settings import parse_range

    searched: dict[str, Any] = dict(map(parse_range, ranges or ()))
    with run.working() as executor, compiling_alongside(run):
        tuning = edgegauge.tune(
            images,
            truth,
            detector,
            objective=objective,
            ranges=searched,
            closed=closed,
            out=out,
            overwrite=overwrite,
            radius_px=radius_px,
            trust=trust,
            executor=executor,
            **vars(scoring),
            **vars(reading),
        )
    run.show(tuning, lambda: _describe(tuning, [images] if images else ["--pairs", reading.pairs], out))


def _describe(tuning: "edgegauge.Tuning", images: list[Any], out: Path) -> None:
    say(*tuning.headline().splitlines())
    if tuning.lines:
        say("", "The same map from OpenCV, for 8-bit files:", *(f"  {line}" for line in tuning.lines))
    say("", "To apply it:", command_line("detect", *images, "--detector", out, *_trust(out), "--out", "edges"))


def _trust(out: Path) -> list[str]:
    return ["--trust"] * edgegauge.detector(out, trust=True).needs_trust
