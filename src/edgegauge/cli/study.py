from pathlib import Path
from typing import Annotated, Any

import edgegauge
from edgegauge.cli.options import Overwrite, Run, ScoreOptions, Several, Shape, Trust, noise_kind
from edgegauge.cli.terminal import command_line, say, say_table, tell
from edgegauge.core.formatting import fixed


def study(
    *,
    out: Path,
    detector: list[str] | None = None,
    blur: Annotated[list[float] | None, Several] = None,
    snr: Annotated[list[float] | None, Several] = None,
    noise: Annotated[list[str] | None, Several] = None,
    shape: Annotated[tuple[Shape, ...], Several] = ("step",),
    seeds: int = 3,
    seed: int = 0,
    size: int = 64,
    prune: float = 0.0,
    overwrite: Overwrite = False,
    trust: Trust = False,
    scoring: ScoreOptions = ScoreOptions(),
    run: Run = Run(),
) -> None:
    """Score detectors over a grid of blur, SNR and noise, and store the result for predict.

    Parameters
    ----------
    out
        The folder for database.npz and report.html.
    detector
        Repeat it for several. The default is the thesis's ten.
    blur
        The grid's blurs; 0 to 9 by default.
    snr
        The grid's SNRs; 1 to 128 in half octaves by default.
    noise
        The grid's noises, as types or X,Y sigmas; types 1 to 10 by default.
    shape
        The shapes in each cell.
    seeds
        Scenes of each shape in each cell.
    seed
        Where the random numbers start.
    size
        The side of the scored part of each scene.
    prune
        Drop more thresholds, at a cost of at most this much score for any weights.
    """
    from edgegauge.quality.weights import as_weights
    from edgegauge.report.folder import check_report

    options = dict(vars(scoring))
    weights = as_weights(options.pop("weights"))
    grid: dict[str, Any] = {"blurs": blur, "snrs": snr, "noises": noise and list(map(noise_kind, noise))}
    options |= {name: values for name, values in grid.items() if values}
    check_report(out, "study", [*(detector or ()), scoring.weights], overwrite)
    with run.working(in_processes=True) as executor:
        database = edgegauge.study(
            detector,
            shapes=shape,
            seeds=seeds,
            seed=seed,
            size=size,
            prune=prune,
            trust=trust,
            executor=executor,
            **options,
        )
        tell(f"Report: {edgegauge.write_report(database, out, weights=weights, overwrite=overwrite)}")
    run.show(database, lambda: _describe(database, weights, out))


def _describe(database: "edgegauge.Database", weights: "edgegauge.Weights", out: Path) -> None:
    rows = ([name, fixed(mean), f"{won:.0%}"] for name, mean, won in database.standings(weights))
    say_table(["detector", "mean EQS", "cells won"], rows)
    say("", f"{database.images} images for each detector. To predict from them:")
    say(command_line("predict", "IMAGE", "--database", out / "database.npz"))
