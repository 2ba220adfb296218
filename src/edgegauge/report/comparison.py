"""The report of `compare`, with truth and without."""

import math
from functools import partial
from typing import Any

import numpy as np

from edgegauge.comparison.consensus import Consensus
from edgegauge.comparison.ranking import Ranking, Standing
from edgegauge.core.formatting import exact
from edgegauge.quality.weights import INDEX_LETTERS, INDEX_NAMES
from edgegauge.report.benchmark import f_readout
from edgegauge.report.charts import inline
from edgegauge.report.explorer import explorer_data
from edgegauge.report.page import Files, render, typeset
from edgegauge.report.precision_recall import NamedCurve, page_figure
from edgegauge.report.score_charts import has_curve, index_figures, scores_figure
from edgegauge.report.tables import table_files

_COLOURED = 6
#: Only this many detectors are charted, so that the page stays small and quick however many there are.
_MOST_CHARTED = 40
_FIGURES = ("eqs", *INDEX_NAMES, "ods", "ois", "ap", "f", "precision", "guard")


def ranking_files(ranking: Ranking) -> Files:
    """`report.html` and the tables."""
    standings, charted = ranking.detectors, ranking.detectors[:_MOST_CHARTED]
    swept = [standing for standing in charted if has_curve(standing.quality)]
    page = render(
        "compare.html",
        scripts=["explorer.js"] * bool(ranking.overlays),
        ranking=ranking,
        index_names=INDEX_NAMES,
        advantage=_advantage(ranking),
        scale=_scale(ranking),
        bars={figure: _bar_scale(ranking, figure) for figure in ("eqs", "ods")},
        parts_of=[_rounded_parts(standing) for standing in standings],
        explorer=explorer_data(ranking.overlays, [s.name for s in standings], partial(_readout, ranking)),
        binary={standing.name for standing in standings if not has_curve(standing.quality)},
        coloured=_COLOURED,
        charted=[standing.name for standing in charted],
        scores=inline(scores_figure([standing.quality for standing in charted], _COLOURED)),
        precision_recall=inline(page_figure([NamedCurve.of(s.name, s.bench) for s in charted], _COLOURED)),
        indices={s.name: inline(figure) for s, figure in zip(swept, index_figures([s.quality for s in swept]))},
    )
    header = ["Detector", "EQS", *INDEX_LETTERS, "ODS", "OIS", "AP", "F", "P", "Guard", "Threshold", "ODS threshold"]
    rows = [
        [s.name, *(getattr(s, figure) for figure in _FIGURES), exact(s.applied_threshold), f"{s.ods_threshold:.6g}"]
        for s in standings
    ]
    return {**table_files(header, rows), "report.html": page}


def consensus_files(consensus: Consensus) -> Files:
    """`report.html` and the tables."""
    entries = consensus.detectors
    page = render(
        "consensus.html",
        scripts=["explorer.js"] * bool(consensus.overlays),
        result=consensus,
        explorer=explorer_data(consensus.overlays, [entry.name for entry in entries], has_truth=False),
    )
    rows: list[list[Any]] = [[e.name, e.consensus, e.kitchen_rosenfeld, exact(e.threshold)] for e in entries]
    return {**table_files(["Detector", "Consensus", "Coherence", "Threshold"], rows), "report.html": page}


def _readout(ranking: Ranking, position: int, image: str, threshold: float) -> str:
    standing = ranking.detectors[position]
    if ranking.rank_by == "ods":
        return f_readout(standing.bench, image, threshold)
    curve = standing.quality.curve
    text = f"EQS over all images: {typeset(float(np.interp(threshold, curve.thresholds, curve.eqs)))}."
    if threshold == standing.applied_threshold:
        text += f" On this one: {typeset(next(one.eqs for one in standing.quality.per_image if one.name == image))}."
    return text


def _scale(ranking: Ranking) -> tuple[float, float]:
    """The low end and the span of the scale from chance to a perfect score."""
    low = math.floor(10 * min(0, ranking.chance, *(standing.eqs for standing in ranking.detectors)) - 0.2) / 10
    return low, 1 - low


def _bar_scale(ranking: Ranking, figure: str) -> tuple[float, float]:
    """The low end and the span of the interval bars."""
    ends = [end for s in ranking.detectors for end in (getattr(s, figure), *getattr(s, f"{figure}_interval"))]
    low, high = np.nanmin(ends), np.nanmax(ends)
    return float(low), float(high - low) or 1.0


def _rounded_parts(standing: Standing) -> dict[str, float]:
    """The contributions to three places, rounded so that they add up to the score as it is printed."""
    thousandths = 1000 * np.nan_to_num(list(standing.contributions.values()))
    rounded = thousandths.round()
    missing = round(1000 * round(standing.eqs, 3) - rounded.sum())
    nearest = np.argsort((rounded - thousandths) * np.sign(missing), kind="stable")[: abs(missing)]
    rounded[nearest] += np.sign(missing)
    return dict(zip(standing.contributions, (rounded / 1000).tolist()))


def _advantage(ranking: Ranking) -> str | None:
    """The part of the score that gives the winner most over the runner-up."""
    if len(ranking.detectors) < 2 or ranking.rank_by != "eqs":
        return None
    first, second = (standing.contributions for standing in ranking.detectors[:2])
    part = max(first, key=lambda name: first[name] - second[name])
    return part if first[part] > second[part] else None
