"""`write_report`: the files that a command writes under `--out`."""

from collections.abc import Mapping
from pathlib import Path

from edgegauge.boundary.result import BenchResult
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike
from edgegauge.core.results import Result
from edgegauge.io.outputs import check_out_folder
from edgegauge.report.benchmark import read_curves, write_benchmark
from edgegauge.report.comparison import write_comparison
from edgegauge.workflows.ranking import Ranking


def write_report(
    result: Result,
    out: PathLike,
    *,
    name: str = "this result",
    rival_name: str = "rival",
    curves: Mapping[str, PathLike] | None = None,
) -> Path:
    """Write `out/report.html`, and the tables and figures that go with it. Returns the report's path.

    The options are for `bench`: what to call the result and its rival, and `eval_bdry_thr.txt` files to draw too.
    """
    check_out_folder(out, [*getattr(result, "inputs", ()), *(curves or {}).values()])
    if isinstance(result, BenchResult):
        return write_benchmark(result, Path(out), name, rival_name, read_curves(curves or {}))
    if isinstance(result, Ranking):
        return write_comparison(result, Path(out))
    raise InputError(f"there is no report for a {type(result).__name__}")
