"""`write_report`: the files that a command writes under `--out`."""

from pathlib import Path

from edgegauge.boundary.class_result import ClassBenchResult
from edgegauge.boundary.curves import Curves, read_curves
from edgegauge.boundary.result import BenchResult
from edgegauge.comparison.consensus import Consensus
from edgegauge.comparison.ranking import Ranking
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike
from edgegauge.core.results import Result
from edgegauge.prediction.database import Database
from edgegauge.quality.weights import WeightsLike, as_weights
from edgegauge.regions.result import RegionResult
from edgegauge.report.benchmark import benchmark_files
from edgegauge.report.classes import class_files
from edgegauge.report.comparison import consensus_files, ranking_files
from edgegauge.report.cues import cues_files
from edgegauge.report.folder import Verb, write_files
from edgegauge.report.regions import region_files
from edgegauge.report.study import study_files
from edgegauge.statistical.cue_study import CueStudy


def write_report(
    result: Result,
    out: PathLike,
    *,
    name: str = "this result",
    rival_name: str = "rival",
    curves: Curves | None = None,
    weights: WeightsLike = None,
    overwrite: bool = False,
) -> Path:
    """Write a result's report, one offline HTML file, with the tables and figures that go with it.

    Parameters
    ----------
    result
        What `compare`, `bench`, `cues` or `study` returned.
    out
        A folder. The files of the same verb's last run there are replaced, all at once or not at all.
    name, rival_name
        For `bench`: what to call the result and its rival.
    curves
        For `bench` on plain boundaries: published curves to draw too, as files by name, or as files and folders.
    weights
        For `study`: the weights that its curves are drawn with.
    overwrite
        Also replace files that the verb did not write, or that have changed since. An input is never replaced.

    Returns
    -------
    Path
        The path of `report.html`.

    Examples
    --------
    >>> import tempfile
    >>> from edgegauge import bench
    >>> line = [[0, 0, 1, 0, 0]] * 5
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report(bench(line, line), folder, name="Ours").name
    'report.html'
    """
    published = read_curves(curves or ())
    verb: Verb
    match result:
        case BenchResult():
            verb, files = "bench", benchmark_files(result, name, rival_name, published)
        case _ if published:
            raise InputError("published curves join only the figure of bench on plain boundaries. Drop --curve.")
        case ClassBenchResult():
            verb, files = "bench", class_files(result, name, rival_name)
        case RegionResult():
            verb, files = "bench", region_files(result, name, rival_name)
        case Ranking():
            verb, files = "compare", ranking_files(result)
        case Consensus():
            verb, files = "compare", consensus_files(result)
        case CueStudy():
            verb, files = "cues", cues_files(result)
        case Database():
            verb, files = "study", study_files(result, as_weights(weights))
        case _:
            raise InputError(f"there is no report for a {type(result).__name__}")
    inputs = [*getattr(result, "inputs", ()), *(curve.path for curve in published)]
    return write_files(files, out, verb, inputs, overwrite)
