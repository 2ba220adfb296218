import math
from pathlib import Path
from typing import Any

import edgegauge
from edgegauge.cli.options import Invert, Overwrite, Run, ScoreOptions, TruthOptions
from edgegauge.cli.terminal import say, say_table
from edgegauge.core.formatting import exact, fixed


def score(
    edges: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    threshold: float | None = None,
    table: Path | None = None,
    measures: bool = False,
    images: Path | None = None,
    overwrite: Overwrite = False,
    invert: Invert = None,
    scoring: ScoreOptions = ScoreOptions(),
    reading: TruthOptions = TruthOptions(),
    run: Run = Run(),
) -> None:
    """Give edge maps their quality score, at the given or the best threshold.

    Parameters
    ----------
    edges
        An edge map, or a folder of them.
    truth
        Its true edges, or a folder of truths with the same names.
    threshold
        Score at this strength. By default the best one is found.
    table
        Write one image's distribution table to this CSV file.
    measures
        Add the earlier measures: Pratt's, Hausdorff distance and others.
    images
        The photographs, for Kitchen and Rosenfeld's measure. That one needs no truth.
    """
    if truth is None and images is not None and not reading.pairs:
        with run.working() as executor:
            rated = edgegauge.coherence(
                edges, images, threshold=threshold, invert=invert, executor=executor, **vars(reading)
            )
        run.show(rated, lambda: _describe_measures(rated))
        return
    with run.working() as executor:
        quality = edgegauge.score(
            edges,
            truth,
            threshold=threshold,
            table=table or False,
            overwrite=overwrite,
            measures=measures,
            images=images,
            invert=invert,
            executor=executor,
            **vars(scoring),
            **vars(reading),
        )
    run.show(quality, lambda: _describe(quality))


def _describe(quality: "edgegauge.Quality") -> None:
    say(f"EQS {fixed(quality.eqs)} at threshold {exact(quality.threshold)} (unguarded: {fixed(quality.raw_eqs)})")
    say(f"Precision {fixed(quality.precision)}; the guard keeps {fixed(quality.guard)} of the score.")
    if quality.images > 1:
        say(f"The mean of {quality.images} images. With each at its own best threshold: {fixed(quality.best_eqs)}")
    say("")
    weights = quality.settings.weights._asdict()
    say_table(
        ["index", "value", "weight"], ([name, fixed(getattr(quality, name)), fixed(w)] for name, w in weights.items())
    )
    if quality.measures:
        say("")
        _describe_measures(quality)


def _describe_measures(result: Any) -> None:
    rows = ([name, fixed(value)] for name, value in vars(result.measures).items() if not math.isnan(value))
    say_table([f"measure, at threshold {exact(result.threshold)}", "value"], rows)
