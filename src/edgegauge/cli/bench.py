from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.options import Invert, Overwrite, Run, TruthOptions
from edgegauge.cli.terminal import say, say_table, tell
from edgegauge.core.errors import InputError
from edgegauge.core.formatting import fixed, span

if TYPE_CHECKING:
    from edgegauge.boundary.class_result import ClassBenchResult
    from edgegauge.boundary.plan import Nms
    from edgegauge.boundary.result import BenchResult

_OVERLAYS = 6

# Spelled out here, so that --help imports no NumPy. A test holds them to the library's.
ProtocolName = Literal["bsds500", "nyud", "multicue", "biped", "uded", "crisp", "sbd", "seal-sbd", "cityscapes"]
RecipeName = Literal["hed", "rcf", "rcf-nyud", "edter-nyud", "dexined", "teed", "plain"]


@Parameter(name="*", group="Suppression")
@dataclass(frozen=True)
class Suppression:
    nms: Annotated[
        bool | None,
        Parameter(
            negative="--no-nms", help="Apply non-maximum suppression; or insist on scoring thick maps as they are."
        ),
    ] = None
    recipe: Annotated[RecipeName | None, Parameter(help="A published recipe, in place of the protocol's own.")] = None
    nms_smooth: Annotated[
        bool | None, Parameter(negative="--no-nms-smooth", help="Change the recipe: smooth the map first, or do not.")
    ] = None
    nms_reach: Annotated[int | None, Parameter(help="Change the recipe: compare pixels this far across the edge.")] = (
        None
    )
    nms_margin: Annotated[
        float | None, Parameter(help="Change the recipe: keep a pixel if this multiple of it is the greatest.")
    ] = None
    against_nms: Annotated[
        bool | None,
        Parameter(negative="--no-against-nms", help="Whether to suppress the rival's maps, if they differ from yours."),
    ] = None
    against_recipe: Annotated[RecipeName | None, Parameter(help="The rival's recipe, if it is not yours.")] = None

    def choices(self, protocol: str) -> dict[str, "Nms"]:
        """The arguments of `bench`. To name or change a recipe is to ask for suppression."""
        from edgegauge.boundary.counts import PROTOCOLS
        from edgegauge.ops.suppression import RECIPES

        parts = {"smooth": self.nms_smooth, "reach_px": self.nms_reach, "margin": self.nms_margin}
        recipe: Nms = self.recipe
        if changed := {part: value for part, value in parts.items() if value is not None}:
            start = self.recipe or PROTOCOLS.get(protocol, PROTOCOLS["bsds500"]).recipe
            recipe = replace(RECIPES[start], name="", **changed)  # type: ignore[arg-type]
        if (recipe and self.nms is False) or (self.against_recipe and self.against_nms is False):
            raise InputError("a recipe and --no-nms contradict each other")
        rivals = self.against_recipe or (self.against_nms and (recipe or True))
        return {"nms": recipe or self.nms, "against_nms": rivals}


@Parameter(name="*", group="Classes and regions")
@dataclass(frozen=True)
class Kind:
    classes: Annotated[int | None, Parameter(help="Score this many classes, from any label maps.")] = None
    raw: Annotated[bool, Parameter(help="For classes: match unthinned maps with a wide band of truth.")] = False
    instances: Annotated[bool, Parameter(help="For classes: count the boundary between two objects of a class.")] = (
        False
    )
    first_label: Annotated[
        Literal[0, 1] | None, Parameter(help="With --classes: the label of class_001. Left out, the files decide.")
    ] = None
    regions: Annotated[bool, Parameter(help="Run the region benchmark: covering, PRI and VOI.")] = False
    labels: Annotated[bool, Parameter(help="With --regions: the maps are label images.")] = False


def bench(
    edges: Path | None = None,
    truth: Path | None = None,
    /,
    *,
    protocol: ProtocolName = "bsds500",
    tolerance: float | None = None,
    tolerance_px: float | None = None,
    thresholds: int | Literal["quantiles"] | None = None,
    crispness: bool = False,
    human: Path | None = None,
    against: Path | None = None,
    out: Path | None = None,
    curve: list[str] | None = None,
    name: str | None = None,
    against_name: str | None = None,
    images: Path | None = None,
    invert: Invert = None,
    overwrite: Overwrite = False,
    suppression: Suppression = Suppression(),
    kind: Kind = Kind(),
    reading: TruthOptions = TruthOptions(),
    run: Run = Run(),
) -> None:
    """Run the field's benchmarks: ODS, OIS and AP of boundaries or of each class, or the measures of regions.

    Parameters
    ----------
    edges
        An edge map, or a folder of them. Class-wise maps are in its subfolders class_001, class_002 and so on.
    truth
        Its true edges, or a folder of truths with the same names.
    protocol
        Sets the matching radius and the recipe of --nms. crisp turns off thinning; the last three are class-wise.
    tolerance
        The radius as a share of the image diagonal.
    tolerance_px
        The radius in pixels.
    thresholds
        How many even thresholds (99 by default), or quantiles.
    crispness
        Also report average crispness.
    human
        In place of EDGES and TRUTH: score these truths' annotators against each other.
    against
        A rival's maps, for a paired test.
    out
        A folder for the eval_bdry files, the figure, tables and a report.
    curve
        A published curve to draw in the figure: FILE, NAME=FILE, or a FOLDER of them. Repeat it for several.
    name
        What to call your maps in the figure and tables.
    against_name
        What to call the rival's.
    images
        Photographs to show beneath the report's overlays.
    """
    if (edges or against or kind != Kind()) if human else (truth is None and not reading.pairs):
        raise InputError("give EDGES and TRUTH, or --pairs FILE, or --human TRUTH alone")
    if not out and (curve or images):
        raise InputError("--curve and --images are for the report. Add --out DIR.")
    own_name, rival_name = _names(edges or reading.pairs, against)
    rival_name = against_name or rival_name
    with run.working() as executor:
        curves = _curves(curve, protocol, kind) if curve else {}
        if out:
            from edgegauge.report.folder import check_report

            check_report(out, "bench", [edges, truth, human, against, images, *curves.values()], overwrite)
        shared = {"protocol": protocol, "tolerance": tolerance, "tolerance_px": tolerance_px, **vars(reading)}
        result: Any
        if human:
            result = edgegauge.human_agreement(human, executor=executor, **shared)
        else:
            own: dict[str, Any] = {
                "thresholds": thresholds,
                "crispness": crispness,
                "against": against,
                "images": images,
            }
            own |= {
                "overlays": _OVERLAYS if out else 0,
                "invert": invert,
                **suppression.choices(protocol),
                **vars(kind),
            }
            result = edgegauge.bench(edges, truth, executor=executor, **own, **shared)
        if out:
            names = {"name": name or own_name, "rival_name": rival_name}
            tell(f"Report: {edgegauge.write_report(result, out, **names, curves=curves, overwrite=overwrite)}")
    run.show(result, lambda: say(*result.lines()) if kind.regions else _describe(result, rival_name, human is not None))


def _curves(entries: list[str], protocol: str, kind: Kind) -> dict[str, Path]:
    """Each curve's file by its name, read once now so that a bad one stops the run before the work."""
    from edgegauge.boundary.class_protocols import CLASS_PROTOCOLS
    from edgegauge.boundary.curves import read_named_curves

    if kind.regions or kind.classes or protocol in CLASS_PROTOCOLS:
        raise InputError("--curve is for the figure of plain boundaries, not of classes or regions")
    split = (("", entry) if Path(entry).exists() or "=" not in entry else entry.split("=", 1) for entry in entries)
    curves = read_named_curves([(name, Path(path).expanduser()) for name, path in split])
    return {curve.name: curve.path for curve in curves}


def _short(path: Path) -> str:
    path = path.resolve()
    return path.parent.name if path.name.lower() in ("maps", "png", "mat", "edges", "results") else path.name


def _names(edges: Path | None, against: Path | None) -> tuple[str, str]:
    """Short names for the maps and the rival's; whole paths if the short ones are alike."""
    own, rival = _short(edges) if edges else "Human", _short(against) if against else ""
    return (str(edges), str(against)) if own == rival else (own, rival)


def _describe(result: "BenchResult | ClassBenchResult", rival_name: str, human: bool) -> None:
    from edgegauge.boundary.result import BenchResult

    radius = " to ".join(dict.fromkeys(fixed(radius, 2) for radius in result.radius_px))
    protocol = result.protocol if isinstance(result, BenchResult) else result.mode
    say(f"Images: {result.images}. Protocol: {protocol}, radius {radius} px. NMS: {result.nms or 'none'}.", "")
    if not isinstance(result, BenchResult):
        _say_figures(*result.summary_table())
        say("", f"MF is the mean ODS of the classes that have maps: {result.classes_scored} of {result.class_count}.")
    elif human:
        say(f"Human agreement: F {fixed(result.ods, 4)} (R {fixed(result.recall, 4)}, P {fixed(result.precision, 4)})")
    else:
        _describe_boundaries(result)
    if result.against:
        say("", f"Against {rival_name}, paired by image:")
        _say_figures(*result.against.summary_table())


def _describe_boundaries(result: "BenchResult") -> None:
    rows = [[name.upper(), getattr(result, name), span(ends, 4)] for name, ends in result.intervals.items()]
    rows.append(["R50", result.r50, ""])
    if result.crispness is not None:
        rows.append(["crispness", result.crispness, ""])
    _say_figures(["", "value", "95% interval"], rows)
    say("", f"ODS is at threshold {result.threshold:.4g}: R {fixed(result.recall, 4)}, P {fixed(result.precision, 4)}")
    if result.has_curve:
        say(f"The curve covers recall {span(result.recall_range)}.")


def _say_figures(header: Any, rows: Any) -> None:
    say_table(header, [[cell if isinstance(cell, str) else fixed(cell, 4) for cell in row] for row in rows])
