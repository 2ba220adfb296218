from pathlib import Path
from typing import Annotated

import edgegauge
from edgegauge.cli.options import Overwrite, Run, Several, Trust, TruthOptions
from edgegauge.cli.terminal import say, say_table, tell
from edgegauge.core.formatting import fixed


def cues(
    images: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    out: Path = Path("edgegauge-cues"),
    test: tuple[Path, Path] | None = None,
    cue: list[str] | None = None,
    scale: Annotated[tuple[float, ...], Several] = (),
    seed: int = 0,
    trust: Trust = False,
    overwrite: Overwrite = False,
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
    from edgegauge.report.folder import check_report

    check_report(out, "cues", [images, truth, *(test or ())], overwrite)
    with run.working() as executor:
        study = edgegauge.cues(
            images,
            truth,
            test=test,
            own=cue or (),
            scales=scale,
            seed=seed,
            trust=trust,
            executor=executor,
            **vars(reading),
        )
        tell(f"Report: {edgegauge.write_report(study, out, overwrite=overwrite)}")
    run.show(study, lambda: _describe(study))


def _describe(study: "edgegauge.CueStudy") -> None:
    say(study.advice, *([] if study.command is None else ["To find its threshold:", f"  {study.command}"]), "")
    header, rows = study.summary_table()
    say_table(header, ([fixed(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows))
    say("")
    say_table(
        ["result", "claim", "verdict"], ([entry.result, entry.claim, entry.verdict] for entry in study.verdicts), 3
    )
