from pathlib import Path
from typing import Annotated

import edgegauge
from edgegauge.cli.options import Run, Several, TruthOptions
from edgegauge.cli.terminal import say, say_table, tell
from edgegauge.core.formatting import fixed, span

_ROWS_SHOWN = 15


def cues(
    images: Path,
    truth: Path,
    /,
    *,
    out: Path = Path("edgegauge-cues"),
    test: tuple[Path, Path] | None = None,
    cue: list[str] | None = None,
    scale: Annotated[tuple[float, ...], Several] = (),
    seed: int = 0,
    reading: TruthOptions = TruthOptions(),
    run: Run = Run(),
) -> None:
    """Find which filters, bands and scales carry edge information in your images.

    Parameters
    ----------
    images
        A folder of images; five are enough.
    truth
        Their true edges, with the same names.
    out
        The folder for report.html and the full table.
    test
        Other IMAGES and TRUTH to measure on, in place of cross-validation.
    cue
        A cue of your own, as module:function, or any detector. Repeat it for several.
    scale
        More scales to try, besides 0, 1, 2, 4, 8 and 16.
    seed
        Another seed samples other pixels.
    """
    from edgegauge.io.outputs import check_out_folder

    check_out_folder(out, [images, truth, *(test or ())])
    with run.working() as executor:
        study = edgegauge.cues(
            images, truth, test=test, own=cue or (), scales=scale, seed=seed, executor=executor, **vars(reading)
        )
        tell(f"Report: {edgegauge.write_report(study, out)}")
    run.show(study, lambda: _describe(study))


def _describe(study: "edgegauge.CueStudy") -> None:
    shown = (*study.cues[:_ROWS_SHOWN], *study.own_cues)
    say_table(
        ["cue", "Chernoff", "95% interval"], ([cue.name, fixed(cue.chernoff), span(cue.interval)] for cue in shown)
    )
    say("")
    say_table(
        ["result", "claim", "verdict"], ([entry.result, entry.claim, entry.verdict] for entry in study.verdicts), 3
    )
    say("", study.advice)
