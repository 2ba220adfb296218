from pathlib import Path
from typing import Literal

import edgegauge
from edgegauge.cli.options import Invert, Run, ScoreOptions, TruthOptions, named_paths
from edgegauge.cli.terminal import command_line, say, say_table, tell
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
    out: Path = Path("edgegauge-report"),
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
        Their true edges, with the same names. Without them, detectors are ranked by consensus.
    detector
        A built-in name, a file from tune or learn, or module:function. Repeat it; the default is all built-in ones.
    maps
        NAME=DIR: edge maps that you made yourself. Repeat it for several.
    rank_by
        The quality score, or the boundary benchmark's F.
    tune
        Search each detector's settings first, and rank them on held-out images.
    out
        The folder for report.html and the tables.
    """
    from edgegauge.io.outputs import check_out_folder

    folders = named_paths("--maps", maps)
    check_out_folder(out, [images, truth, *folders.values()])
    with run.working() as executor:
        ranking = edgegauge.compare(
            images,
            truth,
            detector,
            maps=folders,
            rank_by=rank_by,
            tune=tune,
            invert=invert,
            executor=executor,
            **vars(scoring),
            **vars(reading),
        )
        report = edgegauge.write_report(ranking, out)
    run.show(
        ranking,
        lambda: _describe(ranking, images) if isinstance(ranking, edgegauge.Ranking) else _describe_consensus(ranking),
    )
    tell(f"Report: {report}")


def _describe(ranking: "edgegauge.Ranking", images: Path | None) -> None:
    by_ods = ranking.rank_by == "ods"
    rows = (
        [
            entry.name,
            fixed(entry.eqs),
            span(entry.ods_interval if by_ods else entry.eqs_interval),
            exact(entry.threshold),
            fixed(entry.ods),
            fixed(entry.ois),
            fixed(entry.ap),
            fixed(entry.seconds_per_image and 1000 * entry.seconds_per_image, 1),
        ]
        for entry in ranking.detectors
    )
    say_table(["detector", "EQS", f"{ranking.rank_by.upper()} 95%", "threshold", "ODS", "OIS", "AP", "ms"], rows)
    best = ranking.best
    threshold = f"{best.ods_threshold:.6g}" if by_ods else exact(best.threshold)
    say("", f"Best by {ranking.rank_by.upper()}: {best.name}, at threshold {threshold}.")
    if best.detector:
        words = ["--detector", best.detector.source, *(["--nms"] if by_ods and best.nms else [])]
        words += ["--threshold", threshold] if best.detector.threshold is None else []
        say("To apply it:", command_line("detect", images or "IMAGES", *words, "--out", "edges"))


def _describe_consensus(consensus: "edgegauge.Consensus") -> None:
    rows = (
        [e.name, fixed(e.consensus), fixed(e.kitchen_rosenfeld), exact(e.threshold), "yes" * e.nms]
        for e in consensus.detectors
    )
    say_table(["detector", "consensus", "Kitchen-Rosenfeld", "threshold", "--nms"], rows)
