"""A learned detector, and its versioned file."""

import json
import zipfile
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

import numpy as np

from edgegauge.core.arrays import Array, as_image
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike, reading, write_whole
from edgegauge.core.formatting import counted, fixed
from edgegauge.core.results import Result, Table, detail, plain
from edgegauge.core.stored import check_stamp, load_archive, save_archive, stamp
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.settings import Range, tunable
from edgegauge.learned.crests import crests
from edgegauge.learned.network import Network
from edgegauge.learned.runtime import session_of

if TYPE_CHECKING:
    from edgegauge.learned.table_models import Boosted, Histogram

SHIPPED = Path(__file__).with_name("shipped")
#: The key of an ONNX file's metadata under which `save` puts the header.
ONNX_HEADER = "edgegauge-model"
#: The held-out table's rows, by the prefix of their keys.
_ROWS = {"": "your model", "visible_": "visible", "learned_": "learned", "canny_": "tuned Canny"}

Kind = Literal["network", "histogram", "boosted"]


class HeldOut(TypedDict, total=False):
    """Figures on images that training had not seen. A file from edgegauge 0.1 has only its own and Canny's."""

    images: int
    f: float
    eqs: float
    ods: float
    visible_f: float
    visible_eqs: float
    visible_ods: float
    learned_f: float
    learned_eqs: float
    learned_ods: float
    canny_f: float
    canny_eqs: float
    canny_ods: float


@dataclass(frozen=True)
class ListedCut:
    """One decision cut of a histogram model."""

    filter: str
    band: str
    scale: float
    threshold: float


@dataclass(frozen=True, kw_only=True)
class Model(Result):
    """A trained detector. Call it on an image for a thin map of edge probabilities, or pass it as a detector.

    Attributes
    ----------
    kind : {"network", "histogram", "boosted"}
        Boosted models come only from the files of edgegauge 0.1.
    threshold : float
        The threshold that `threshold="auto"` stands for.
    held_out : dict
        Figures on the `images` that a first model had not seen. `f` and `eqs` are those of the maps that `threshold`
        gives, and `ods` is the F at the best threshold. The same keys after `visible_` and `learned_` are those
        detectors', and after `canny_` a tuned Canny's.
    lost_to : tuple of str
        Those of the three baselines whose held-out F is higher than the model's.
    images : int
        How many images it was trained on.
    cuts : tuple
        A histogram model's cuts, in the order in which they were chosen: each has `filter`, `band`, `scale` and
        `threshold`.
    settings : dict
        Every setting that moved it.
    notes : tuple of str
        What reading the files turned up, and whether the model lost to a baseline.
    parameters : object
        What was learnt. It is not part of the JSON.

    Examples
    --------
    >>> import edgegauge as eg
    >>> model = eg.load_model()
    >>> model.kind, model(eg.scene("circle").image).shape
    ('network', (64, 64))
    """

    kind: Kind
    parameters: "Network | Histogram | Boosted" = detail()
    threshold: float = 0.5
    held_out: HeldOut = field(default_factory=HeldOut)
    images: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    derived = ("cuts", "lost_to")

    def __call__(self, image: Any) -> Array:
        """Detect edges in an array or a tensor."""
        return self.parameters.strength(as_image(image))

    @property
    def detector(self) -> Detector:
        """The model as a detector that knows its own threshold."""
        return self.named(f"{self.kind} model", "<a model in memory>")

    def named(self, name: str, source: str) -> Detector:
        """The same under a name, where `source` is what to type to get it again."""
        function, parameters = partial(self.parameters.strength), self.parameters
        if self.kind != "histogram":
            tunable(ratio=Range(0.2, 1))(function)
        steps: dict[str, Any] = (
            {"unsuppressed": parameters.probability, "suppress": crests} if isinstance(parameters, Network) else {}
        )
        return Detector(name, function, trusted=True, natural_threshold=self.threshold, source=source, **steps)

    @property
    def cuts(self) -> tuple[ListedCut, ...]:
        """A histogram model's cuts, in the order in which they were chosen."""
        if self.kind != "histogram":
            return ()
        histogram = cast("Histogram", self.parameters)
        axes = (histogram.axes[cue] for cue in histogram.table.cues[0])
        thresholds = histogram.table.thresholds[0].tolist()
        return tuple(ListedCut(axis.filter, axis.band, axis.scale, at) for axis, at in zip(axes, thresholds))

    @property
    def lost_to(self) -> tuple[str, ...]:
        """The baselines whose held-out F is higher than the model's."""
        scores = {name: self._held(f"{prefix}f") or 0 for prefix, name in _ROWS.items()}
        return tuple(name for name, f in scores.items() if round(f, 3) > round(scores[_ROWS[""]], 3))

    def headline(self) -> str:
        """What it is, and how it did."""
        about = f"a {self.kind} model from {counted(self.images, 'image')}, with threshold {self.threshold:g}"
        scores = (f"{name} {fixed(f)}" for prefix, name in _ROWS.items() if (f := self._held(f"{prefix}f")) is not None)
        return f"{about}\nHeld-out F: {', '.join(scores)}" if "f" in self.held_out else about

    def summary_table(self) -> Table:
        """The held-out figures, beside the baselines'."""
        rows = [
            [name, *(self._held(prefix + figure) for figure in ("f", "eqs", "ods"))]
            for prefix, name in _ROWS.items()
            if f"{prefix}ods" in self.held_out
        ]
        return Table([f"on {self.held_out.get('images', 0)} held out", "F", "EQS", "ODS"], rows)

    def _held(self, key: str) -> float | None:
        return cast("float | None", self.held_out.get(key))

    def save(self, path: PathLike) -> Path:
        """Write a file that `--detector` and `load_model` take.

        Parameters
        ----------
        path : path
            If it ends in `.onnx`, the file also runs in ONNX Runtime and `cv2.dnn` without edgegauge. That needs a
            network and the extra `onnx`. Any other name gets edgegauge's own format.

        Returns
        -------
        Path
            The file.
        """
        header = {name: getattr(self, name) for name in ("kind", "threshold", "held_out", "images", "settings")}
        own_header, arrays = self.parameters.stored()
        if not is_onnx(path):
            return save_archive(path, "model", header | own_header, arrays)
        check_exportable(self.kind, path)
        from edgegauge.learned.export import standalone_graph

        metadata = {ONNX_HEADER: json.dumps(plain(header | own_header) | stamp("model"))}
        return write_whole(path, standalone_graph(cast(Network, self.parameters), metadata), durable=True)


def is_onnx(path: PathLike) -> bool:
    """Whether a file's name says that it is ONNX."""
    return Path(path).suffix.lower() == ".onnx"


def check_exportable(kind: str, path: PathLike) -> None:
    """Refuse an ONNX file that could not be written, which is best known before any training."""
    if kind != "network":
        raise InputError(f"{path}: only a network can be written as ONNX, and this is a {kind} model. Name it .npz.")
    require_extra("onnx", f"{path}: writing ONNX", "onnx")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse work whose optional packages are not installed."""
    if not all(map(find_spec, modules)):
        raise InputError(f"{purpose} needs the extra '{extra}'. Install it with: pip install 'edgegauge[{extra}]'")


def load_model(path: PathLike | None = None) -> Model:
    """Read a file from `learn`.

    Parameters
    ----------
    path : path, optional
        A model in edgegauge's own format, or one that it wrote as ONNX. By default, the built-in detector `learned`.

    Returns
    -------
    Model

    Examples
    --------
    >>> 0 < load_model().threshold < 1
    True
    """
    if path is None:
        return shipped_model("learned")
    header, arrays = _load_onnx(path) if is_onnx(path) and not zipfile.is_zipfile(path) else load_archive(path, "model")
    with reading(path, "model"):
        if not 0 < float(header["threshold"]) <= 1:
            raise ValueError("its threshold is out of range")
        held_out = dict(header["held_out"])
        if not all(isinstance(figure, int | float | None) for figure in held_out.values()):
            raise ValueError("a held-out figure is not a number")
        return Model(
            kind=header["kind"],
            parameters=_parameters(header, arrays),
            threshold=float(header["threshold"]),
            held_out=cast(HeldOut, held_out),
            images=int(header["images"]),
            settings=dict(header["settings"]),
        )


@cache
def shipped_model(name: str) -> Model:
    """`visible` or `learned`."""
    return load_model(SHIPPED / f"{name}.npz")


def _load_onnx(path: PathLike) -> tuple[dict[str, Any], dict[str, Array]]:
    with reading(path, "ONNX file"):
        graph = Path(path).read_bytes()
        if ONNX_HEADER.encode() not in graph:
            raise InputError(f"{path}: was not written by edgegauge, so it is no model. Give it as the detector.")
        header = json.loads(session_of(graph).get_modelmeta().custom_metadata_map[ONNX_HEADER])
    return check_stamp(header, "model", path), {"graph": np.frombuffer(graph, np.uint8)}


def _parameters(header: dict[str, Any], arrays: dict[str, Array]) -> "Network | Histogram | Boosted":
    if header["kind"] == "network":
        return Network.from_stored(header, arrays)
    from edgegauge.learned.table_models import Boosted, Histogram

    kinds: dict[str, type[Histogram | Boosted]] = {"histogram": Histogram, "boosted": Boosted}
    return kinds[header["kind"]].from_stored(header, arrays)
