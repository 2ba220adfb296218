from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.options import Invert, Run, TruthOptions, named_paths
from edgegauge.cli.terminal import say, say_table, tell
from edgegauge.core.errors import InputError
from edgegauge.core.formatting import fixed, span

_OVERLAYS = 6


def bench(
    edges: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    protocol: Literal["bsds500", "nyud", "multicue", "biped", "uded", "crisp"] = "bsds500",
    tolerance: float | None = None,
    tolerance_px: float | None = None,
    nms: Annotated[bool | None, Parameter(negative="--no-nms")] = None,
    recipe: Literal["hed", "rcf", "rcf-nyud", "plain"] | None = None,
    thresholds: int | Literal["quantiles"] | None = None,
    crispness: bool = False,
    human: Path | None = None,
    against: Path | None = None,
    against_nms: Annotated[bool | None, Parameter(negative="--no-against-nms")] = None,
    out: Path | None = None,
    curve: list[str] | None = None,
    name: str | None = None,
    images: Path | None = None,
    invert: Invert = None,
    reading: TruthOptions = TruthOptions(),
    run: Run = Run(),
) -> None:
    """Run the boundary benchmark: ODS, OIS, AP and R50.

    Parameters
    ----------
    edges
        An edge map, or a folder of them.
    truth
        Its true edges, or a folder of truths with the same names.
    protocol
        Sets the matching radius; crisp also turns off thinning.
    tolerance
        The radius as a share of the image diagonal.
    tolerance_px
        The radius in pixels.
    nms
        Apply non-maximum suppression; or insist on scoring thick maps as they are.
    recipe
        The suppression recipe; it implies --nms. The default is hed.
    thresholds
        How many even thresholds (99 by default), or quantiles.
    crispness
        Also report average crispness.
    human
        In place of EDGES and TRUTH: score these truths' annotators against each other.
    against
        A rival's maps, for a paired test.
    against_nms
        Whether to suppress the rival's maps, if they need other treatment than yours.
    out
        A folder for the eval_bdry files, the figure, tables and a report.
    curve
        NAME=FILE: an eval_bdry_thr.txt to draw in the figure. Repeat it for several.
    name
        What to call your maps in the figure and tables.
    images
        Photographs to show beneath the report's overlays.
    """
    if (edges is None or truth is None) if human is None else (edges or against):
        raise InputError("give EDGES and TRUTH, or --human TRUTH alone")
    if recipe and nms is False:
        raise InputError("--recipe and --no-nms contradict each other")
    curves = named_paths("--curve", curve)
    if out:
        _check_report(out, [edges, truth, human, against, images], curves)
    elif curves or images:
        raise InputError("--curve and --images are for the report. Add --out DIR.")
    with run.working() as executor:
        shared = {"protocol": protocol, "tolerance": tolerance, "tolerance_px": tolerance_px, **vars(reading)}
        if human:
            del shared["subset"]
            result = edgegauge.human_agreement(human, executor=executor, **shared)
        else:
            result = edgegauge.bench(
                edges,
                truth,
                nms=recipe or nms,
                thresholds=thresholds,
                crispness=crispness,
                against=against,
                against_nms=against_nms and (recipe or True),
                overlays=_OVERLAYS if out else 0,
                images=images,
                invert=invert,
                executor=executor,
                **shared,
            )
        own_name, rival_name = _names(edges, against)
        if out:
            report = edgegauge.write_report(result, out, name=name or own_name, rival_name=rival_name, curves=curves)
            tell(f"Report: {report}")
    run.show(result, lambda: _describe(result, rival_name, human is not None))


def _check_report(out: Path, inputs: list[Path | None], curves: dict[str, Path]) -> None:
    from edgegauge.io.outputs import check_out_folder
    from edgegauge.report.benchmark import read_curves

    check_out_folder(out, [*inputs, *curves.values()])
    read_curves(curves)


def _short(path: Path) -> str:
    path = path.resolve()
    return path.parent.name if path.name.lower() in ("maps", "png", "mat", "edges", "results") else path.name


def _names(edges: Path | None, against: Path | None) -> tuple[str, str]:
    """Short names for the maps and the rival's; whole paths if the short ones are alike."""
    own, rival = _short(edges) if edges else "Human", _short(against) if against else ""
    return (str(edges), str(against)) if own == rival else (own, rival)


def _describe(result: "edgegauge.BenchResult", rival_name: str, human: bool) -> None:
    radius = " to ".join(dict.fromkeys(fixed(radius, 2) for radius in result.radius_px))
    say(f"Images: {result.images}. Protocol: {result.protocol}, radius {radius} px. NMS: {result.nms or 'none'}.", "")
    if human:
        say(f"Human agreement: F {fixed(result.ods, 4)} (R {fixed(result.recall, 4)}, P {fixed(result.precision, 4)})")
        return
    rows = [[name.upper(), fixed(getattr(result, name), 4), span(ends, 4)] for name, ends in result.intervals.items()]
    rows.append(["R50", fixed(result.r50, 4), ""])
    if result.crispness is not None:
        rows.append(["crispness", fixed(result.crispness, 4), ""])
    say_table(["", "value", "95% interval"], rows)
    say("", f"ODS is at threshold {result.threshold:.4g}: R {fixed(result.recall, 4)}, P {fixed(result.precision, 4)}")
    if result.against:
        say("", f"Against {rival_name}, paired by image:")
        tests = {name: getattr(result.against, name) for name in result.intervals}
        rows = [
            [
                name.upper(),
                fixed(getattr(result.against.rival, name), 4),
                f"{test.lead:+.4f}",
                span(test.interval, 4),
                fixed(test.p_value),
                test.verdict,
            ]
            for name, test in tests.items()
        ]
        say_table(["", "rival", "lead", "95% interval", "p", "verdict"], rows)
