from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.first_run import compiling_alongside
from edgegauge.cli.options import Invert, Overwrite, Run, ScoreOptions, Trust, TruthOptions, named_paths
from edgegauge.cli.terminal import say, say_table, tell
from edgegauge.core.formatting import exact, fixed, span


def compare(
    images: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    detector: list[str] | None = None,
    maps: list[str] | None = None,
    rank_by: Literal["eqs", "ods"] = "eqs",
    tune: bool = False,
    radius_px: Annotated[float | None, Parameter(name="--radius")] = None,
    out: Path = Path("edgegauge-report"),
    overwrite: Overwrite = False,
    trust: Trust = False,
    invert: Invert = None,
    scoring: ScoreOptions = ScoreOptions(),
    reading: TruthOptions = TruthOptions(),
    run: Run = Run(),
) -> None:
    """Rank detectors on your images, and write a report.

    Parameters
    ----------
    images
        An image, or a folder of them. With no paths, built-in scenes are used.
    truth
        Their true edges, with the same names. Without them there is no winner, only a measure of agreement.
    detector
        A built-in name, a file from tune or learn, or module:function. Repeat it; the default is all built-in ones.
    maps
        NAME=DIR: edge maps that you made yourself. Repeat it for several.
    rank_by
        The quality score, or the boundary benchmark's F.
    tune
        Search each detector's settings first, and rank them on held-out images.
    radius_px
        The radius within which F matches pixels; by default 0.0075 of the diagonal, held between 2 and 5.
    out
        The folder for report.html and the tables.
    """
    from edgegauge.report.folder import check_report

    folders = named_paths("--maps", maps)
    check_report(out, "compare", [images, truth, *folders.values()], overwrite)
    with run.working() as executor, compiling_alongside(run):
        ranking: edgegauge.Ranking | edgegauge.Consensus = edgegauge.compare(
            images,
            truth,
            detector,
            maps=folders,
            rank_by=rank_by,
            tune=tune,
            radius_px=radius_px,
            trust=trust,
            invert=invert,
            executor=executor,
            **vars(scoring),
            **vars(reading),
        )
        report = edgegauge.write_report(ranking, out, overwrite=overwrite)
    run.show(
        ranking,
        lambda: _describe(ranking) if isinstance(ranking, edgegauge.Ranking) else _describe_consensus(ranking),
    )
    tell(f"Report: {report}")


def _describe(ranking: "edgegauge.Ranking") -> None:
    figure = ranking.rank_by.upper()
    rows = (
        [
            entry.name,
            fixed(entry.eqs),
            span(entry.ods_interval if ranking.rank_by == "ods" else entry.eqs_interval),
            exact(entry.applied_threshold),
            *map(fixed, (entry.f, entry.ods, entry.ois, entry.ap)),
            fixed(entry.seconds_per_image and 1000 * entry.seconds_per_image, 1),
        ]
        for entry in ranking.detectors
    )
    say_table(["detector", "EQS", f"{figure} 95%", "threshold", "F", "ODS", "OIS", "AP", "ms"], rows)
    people = "" if ranking.people is None else f", and one annotator against the others {fixed(ranking.people)}"
    say("", f"EQS is 1 for a perfect map. Chance scores {fixed(ranking.chance)}{people}.")
    say("F is that of the maps which the threshold gives. ODS is the best F along a curve of 99 thresholds.")
    best = ranking.best
    say("", *filter(None, [ranking.verdict]))
    say(f"Best by {figure}: {best.name}, at threshold {exact(best.applied_threshold)}.")
    if ranking.command:
        say("To apply it:", f"  {ranking.command}")


def _describe_consensus(consensus: "edgegauge.Consensus") -> None:
    rows = (
        [e.name, fixed(e.consensus), fixed(e.kitchen_rosenfeld), exact(e.threshold), "yes" * e.nms]
        for e in consensus.detectors
    )
    say_table(["detector", "consensus", "Kitchen-Rosenfeld", "threshold", "--nms"], rows)
    say("", "With no truth there is no winner. To detect edges without one:", f"  {consensus.command}")
