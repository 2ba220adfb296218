from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.options import Run, ScoreOptions, TruthOptions
from edgegauge.cli.terminal import command_line, say
from edgegauge.core.formatting import exact, fixed


def tune(
    images: Path,
    truth: Path,
    /,
    *,
    detector: str,
    out: Path,
    objective: Literal["eqs", "ods"] = "eqs",
    ranges: Annotated[list[str] | None, Parameter(name="--range")] = None,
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
    """
    from edgegauge.detectors.settings import parse_range

    searched: dict[str, Any] = dict(map(parse_range, ranges or ()))
    with run.working() as executor:
        tuning = edgegauge.tune(
            images,
            truth,
            detector,
            objective=objective,
            ranges=searched,
            out=out,
            executor=executor,
            **vars(scoring),
            **vars(reading),
        )
    run.show(tuning, lambda: _describe(tuning, images, out))


def _describe(tuning: "edgegauge.Tuning", images: Path, out: Path) -> None:
    threshold = "" if tuning.lines else f" at threshold {exact(tuning.threshold)}" + ", after NMS" * tuning.nms
    say(f"Best of {tuning.candidates} settings: {tuning.name}{threshold}")
    say(f"Held-out {tuning.objective.upper()}: {fixed(tuning.held_out)}, against {fixed(tuning.untuned)} untuned.")
    if tuning.lines:
        say("", "The same map from OpenCV, for 8-bit files:", *(f"  {line}" for line in tuning.lines))
    say("", "To apply it:", command_line("detect", images, "--detector", out, "--out", "edges"))
