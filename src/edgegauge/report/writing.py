"""`write_report`: the files that a command writes under `--out`."""

from collections.abc import Mapping
from pathlib import Path

from edgegauge.boundary.result import BenchResult
from edgegauge.comparison.consensus import Consensus
from edgegauge.comparison.ranking import Ranking
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike, write_whole
from edgegauge.core.results import Result
from edgegauge.io.outputs import OutFolder
from edgegauge.prediction.database import Database
from edgegauge.quality.weights import WeightsLike, as_weights
from edgegauge.report.benchmark import read_curves, write_benchmark
from edgegauge.report.comparison import write_comparison
from edgegauge.report.cues import write_cues
from edgegauge.report.page import render
from edgegauge.report.study import write_study
from edgegauge.statistical.cue_study import CueStudy

_VERBS = {BenchResult: "bench", CueStudy: "cues", Database: "study"}


def write_report(
    result: Result,
    out: PathLike,
    *,
    name: str = "this result",
    rival_name: str = "rival",
    curves: Mapping[str, PathLike] | None = None,
    weights: WeightsLike = None,
    overwrite: bool = False,
) -> Path:
    """Write `out/report.html`, and the tables and figures that go with it. Returns the report's path.

    For `bench`: what to call the result and its rival, and `eval_bdry_thr.txt` files to draw too.
    For `study`: the weights that its curves are drawn with.
    """
    verb = next((verb for kind, verb in _VERBS.items() if isinstance(result, kind)), "compare")
    inputs = [*getattr(result, "inputs", ()), *(curves or {}).values()]
    with OutFolder(out, verb, inputs=inputs, overwrite=overwrite).writing() as staging:
        _write(result, staging, name, rival_name, curves, weights)
    return Path(out) / "report.html"


def _write(
    result: Result, out: Path, name: str, rival_name: str, curves: Mapping[str, PathLike] | None, weights: WeightsLike
) -> Path:
    if isinstance(result, BenchResult):
        return write_benchmark(result, Path(out), name, rival_name, read_curves(curves or {}))
    if isinstance(result, Ranking):
        return write_comparison(result, Path(out))
    if isinstance(result, Consensus):
        return write_whole(Path(out) / "report.html", render("consensus.html", result=result))
    if isinstance(result, CueStudy):
        return write_cues(result, Path(out))
    if isinstance(result, Database):
        return write_study(result, Path(out), as_weights(weights))
    raise InputError(f"there is no report for a {type(result).__name__}")
