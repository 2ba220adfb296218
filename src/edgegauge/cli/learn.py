from pathlib import Path
from typing import Annotated, Any, cast

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.options import Overwrite, Run, TruthOptions
from edgegauge.cli.terminal import command_line, say, say_table
from edgegauge.core.formatting import fixed


def learn(
    images: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    out: Path,
    model: str = "network",
    fine_tune: Annotated[bool, Parameter(negative="")] = False,
    seed: int = 0,
    effort: float = 1.0,
    overwrite: Overwrite = False,
    reading: TruthOptions = TruthOptions(),
    run: Run = Run(),
) -> None:
    """Train a detector on your images.

    Parameters
    ----------
    images
        A folder of images; five are a start.
    truth
        Their true edges, with the same names.
    out
        The model file to write. One that ends in .onnx also runs without edgegauge.
    model
        network is the better; histogram is the paper's, and prints its cuts.
    fine_tune
        Train the whole network, not only a head. Slower and better; needs the extra 'train'.
    seed
        The same seed gives the same model.
    effort
        Scales the steps of a network's training, and with them its time.
    """
    with run.working() as executor:
        learned = edgegauge.learn(
            images,
            truth,
            model=cast(Any, model),
            fine_tune=fine_tune,
            out=out,
            overwrite=overwrite,
            seed=seed,
            effort=effort,
            executor=executor,
            **vars(reading),
        )
    source = [images] if images else ["--pairs", vars(reading)["pairs"]]
    command = command_line("detect", *source, "--detector", out, "--threshold", "auto", "--out", "edges")
    run.show(learned, lambda: _describe(learned, command))


def _describe(learned: "edgegauge.Model", command: str) -> None:
    if learned.cuts:
        cuts = (
            [str(n), cut.filter, cut.band, f"{cut.scale:g}", f"{cut.threshold:.4f}"]
            for n, cut in enumerate(learned.cuts, start=1)
        )
        say_table(["cut", "filter", "band", "scale", "threshold"], cuts, 3)
        say("")
    header, rows = learned.summary_table()
    say_table(header, ([str(name), *(fixed(cast(float, figure)) for figure in figures)] for name, *figures in rows))
    say("", f"Your model's F and EQS are at its own threshold, {learned.threshold:g}. ODS is the F at the best one.")
    if learned.lost_to:
        say(f"It lost to {' and to '.join(learned.lost_to)}.")
    say("", "To apply it:", command)
