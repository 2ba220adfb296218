"""The class-wise protocols: which classes there are, and how truth and maps are prepared."""

from dataclasses import dataclass, replace
from typing import Literal

from edgegauge.boundary.counts import PROTOCOLS, Protocol
from edgegauge.core.errors import InputError, require_choice, require_number

ClassProtocolName = Literal["sbd", "seal-sbd", "cityscapes"]

_MAX_CLASSES = 999
_SBD_CLASSES = (
    *("aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow", "diningtable", "dog"),
    *("horse", "motorbike", "person", "pottedplant", "sheep", "sofa", "train", "tvmonitor"),
)
#: The classes that are scored, in their order, by the id that `*_labelIds.png` gives them.
CITYSCAPES_CLASSES = {
    **{7: "road", 8: "sidewalk", 11: "building", 12: "wall", 13: "fence", 17: "pole", 19: "traffic light"},
    **{20: "traffic sign", 21: "vegetation", 22: "terrain", 23: "sky", 24: "person", 25: "rider", 26: "car"},
    **{27: "truck", 28: "bus", 31: "train", 32: "motorcycle", 33: "bicycle"},
}


@dataclass(frozen=True)
class ClassProtocol:
    """One benchmark for each class."""

    matching: Protocol
    class_names: tuple[str, ...]
    #: Whose files the truth is.
    data_set: Literal["sbd", "cityscapes", "any"] = "any"
    #: Whether detections deep inside an object of the class are dropped.
    drops_interior: bool = False
    crop_px: int = 0
    #: Whether two objects of one class have a boundary between them.
    instances: bool = False

    @property
    def raw(self) -> bool:
        """Whether the truth is a wide band, and nothing is thinned."""
        return not self.matching.thinning

    @property
    def classes(self) -> int:
        """How many classes there are."""
        return len(self.class_names)


CLASS_PROTOCOLS = {
    "sbd": ClassProtocol(Protocol("sbd", 0.02), _SBD_CLASSES, "sbd", drops_interior=True),
    "seal-sbd": ClassProtocol(Protocol("seal-sbd", 0.02), _SBD_CLASSES, "sbd", crop_px=5),
    "cityscapes": ClassProtocol(Protocol("cityscapes", 0.0035), tuple(CITYSCAPES_CLASSES.values()), "cityscapes"),
}


def any_protocol(
    name: str,
    tolerance: float | None = None,
    tolerance_px: float | None = None,
    classes: int | None = None,
    raw: bool = False,
    instances: bool = False,
) -> Protocol | ClassProtocol:
    """The protocol that the options ask for, class-wise or not."""
    require_choice("the protocol", name, [*PROTOCOLS, *CLASS_PROTOCOLS])
    if name in CLASS_PROTOCOLS:
        protocol = CLASS_PROTOCOLS[name]
        if classes not in (None, protocol.classes):
            raise InputError(f"the protocol {name} has {protocol.classes} classes. Leave out --classes, or --protocol.")
    elif classes is not None:
        require_number("the number of classes", classes, 1, _MAX_CLASSES)
        require_choice("the number of classes", classes, [int(classes)])
        protocol = ClassProtocol(PROTOCOLS[name], tuple(f"class_{number + 1:03}" for number in range(int(classes))))
    elif raw or instances:
        raise InputError("--raw and --instances are for class-wise maps. Add --classes N, or a class-wise --protocol.")
    else:
        return PROTOCOLS[name].with_tolerance(tolerance, tolerance_px)
    matching = protocol.matching.with_tolerance(tolerance, tolerance_px)
    return replace(protocol, matching=replace(matching, thinning=matching.thinning and not raw), instances=instances)
