from pathlib import Path
from typing import Literal

import edgegauge
from edgegauge.cli.options import Run, TruthOptions
from edgegauge.cli.terminal import command_line, say, say_table
from edgegauge.core.formatting import fixed


def learn(
    images: Path,
    truth: Path,
    /,
    *,
    out: Path,
    model: Literal["boosted", "histogram"] = "boosted",
    seed: int = 0,
    effort: float = 1.0,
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
        The model file to write.
    model
        boosted is the better; histogram is the paper's, and prints its cuts.
    seed
        The same seed gives the same model.
    effort
        Scales the rows that a boosted model learns from, and with them time and memory.
    """
    with run.working() as executor:
        learned = edgegauge.learn(
            images, truth, model=model, out=out, seed=seed, effort=effort, executor=executor, **vars(reading)
        )
    run.show(learned, lambda: _describe(learned, images, out))


def _describe(learned: "edgegauge.Model", images: Path, out: Path) -> None:
    if learned.cuts:
        rows = (
            [str(n), cut.filter, cut.band, f"{cut.scale:g}", f"{cut.threshold:.4f}"]
            for n, cut in enumerate(learned.cuts, start=1)
        )
        say_table(["cut", "filter", "band", "scale", "threshold"], rows, 3)
        say("")
    figures = learned.held_out
    rows = (
        [name, fixed(figures[f"{key}ods"]), fixed(figures[f"{key}eqs"])]
        for name, key in (("your model", ""), ("tuned Canny", "canny_"))
    )
    say_table([f"on {figures['images']} held out", "ODS", "EQS"], rows)
    say("", "To apply it:", command_line("detect", images, "--detector", out, "--threshold", "auto", "--out", "edges"))
