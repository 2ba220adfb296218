"""The options that say how files are paired and truth is read."""

from collections.abc import Iterable
from typing import Any, TypedDict

from edgegauge.core.errors import InputError
from edgegauge.io.sources import Listing, is_path, name_some
from edgegauge.io.truths import TruthKind, TruthReader


class Reading(TypedDict, total=False):
    """The options, common to the verbs, that say how files are paired and truth is read.

    Each is a keyword argument of the verb, and has a flag of the same name on the command line.

    Attributes
    ----------
    truth_kind
        What the truth's pixels are. "edges" are lines as drawn; "lines" are wide strokes, whose centre lines are
        taken; "regions" are labels or filled masks, whose thinned boundaries are taken. The default, "auto", takes
        edges as edges, outlines the shapes of LabelMe, COCO and palette files, and refuses to guess at the rest.
    truth_threshold
        Cuts a soft truth at this share of the greatest value in all the truths.
    ignore
        Masks whose white pixels count for nothing: one for all the images, or one each, given as the truth is.
    within
        The same, but the white pixels are those that count, such as a field of view.
    ignore_value
        The value in the truth that marks pixels to ignore, such as 255.
    label
        The class or classes to keep: names in LabelMe and COCO files, and numbers in label images.
    pairs
        A text or JSON file that lists each image with its truth, or a list of such pairs, in place of the paths.
    subset
        Use the files that have a partner, and leave out the rest.

    Examples
    --------
    >>> from edgegauge import score
    >>> stroke, centre = [[0, 0, 1, 1, 1, 0, 0]] * 9, [[0, 0, 0, 1, 0, 0, 0]] * 9
    >>> score(centre, stroke, truth_kind="lines").detection
    1.0
    """

    truth_kind: TruthKind
    truth_threshold: float | None
    ignore: Any
    within: Any
    ignore_value: float | None
    label: str | int | Iterable[str | int] | None
    pairs: Any
    subset: bool


def truth_reader(reading: Reading) -> TruthReader:
    """The reader that the options ask for."""
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    label = reading.get("label")
    labels = () if label is None else label if isinstance(label, Iterable) and not isinstance(label, str) else [label]
    return TruthReader(
        reading.get("truth_kind", "auto"),
        reading.get("truth_threshold"),
        reading.get("ignore_value"),
        tuple(map(str, labels)),
    )


def require_labels(reader: TruthReader, truths: Listing) -> None:
    """Refuse a class that no shape has."""
    if truths.labels is not None and (unknown := sorted(set(reader.labels) - truths.labels)):
        raise InputError(
            f"no shape in the truth has the label {name_some(unknown)}. They have: {name_some(sorted(truths.labels))}."
        )


def settings_of(reading: Reading, reader: TruthReader) -> dict[str, Any]:
    """The options as a result records them."""
    return {
        "truth_kind": reader.kind,
        "truth_threshold": reader.threshold,
        "ignore": _described(reading.get("ignore")),
        "within": _described(reading.get("within")),
        "ignore_value": reader.ignore_value,
        "label": list(reader.labels) or None,
        "pairs": _described(reading.get("pairs")),
        "subset": reading.get("subset", False),
    }


def _described(value: Any) -> str | None:
    return None if value is None else str(value) if is_path(value) else "given in Python"
