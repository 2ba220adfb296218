"""What the user gave, not yet read: files, pages of a stack, shapes or arrays, each under a name."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from edgegauge.core.files import reading
from edgegauge.core.pillow_images import is_pillow_image, pillow_pixels
from edgegauge.io.decode import is_jpeg, likely_pixels, pixels_in, read_file
from edgegauge.io.shapes import Shapes
from edgegauge.io.tiff import Page, read_page

Role = Literal["image", "edge map", "truth", "mask"]
_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Source:
    """One image, edge map, truth or mask."""

    #: Its path from the folder that was given, without the extension.
    name: str
    #: What messages call it.
    label: str
    #: A path, a `Page`, `Shapes` or an array; or for a truth a sequence of those, one for each annotator.
    content: Any
    #: The part of its path that a pattern's wildcards matched.
    matched: str = ""
    #: The end of its name that numbers it in a stack, such as "_007".
    page: str = ""

    def parts(self) -> list[Any]:
        """Its content, or each of its contents."""
        if isinstance(self.content, dict):
            return list(self.content.values())
        return list(self.content) if isinstance(self.content, list | tuple) else [self.content]

    def paths(self) -> list[Path]:
        """The files behind it."""
        return [path for part in self.parts() if (path := path_of(part))]

    def likely_pixels(self) -> int:
        """Its size, found without decoding it."""
        return max(map(_likely_pixels, self.parts()), default=0)


@dataclass(frozen=True)
class Listing:
    """All the sources of one argument."""

    role: Role
    sources: list[Source]
    #: Whether it was given as one item, which pairs with any other single item.
    single: bool = False
    #: Whether its names were chosen by the user, and not merely count positions.
    named: bool = True
    #: Whether the user chose its order.
    ordered: bool = False
    notes: list[str] = field(default_factory=list)
    #: The folder or pattern that it came from.
    origin: Path | None = None
    #: The same folder with its subfolders too, where those were left out.
    deeper: "Listing | None" = None
    #: The classes that its LabelMe or COCO files name; None for other files.
    labels: frozenset[str] | None = None


def is_path(value: Any) -> bool:
    """Whether this names a file or folder."""
    return isinstance(value, str | os.PathLike)


def path_of(content: Any) -> Path | None:
    """The file that some content is in, if any."""
    if isinstance(content, Page | Shapes):
        return content.path
    return Path(content) if is_path(content) else None


def is_lossy(content: Any) -> bool:
    """Whether the content is a JPEG."""
    return is_jpeg(Path(content)) if is_path(content) else is_pillow_image(content) and content.format == "JPEG"


def load(content: Any, variables: tuple[str, ...] = (), *, indices: bool = False) -> Any:
    """The pixels of a file, a page or a Pillow image, as `read_file` gives them. An array is returned as it is."""
    if isinstance(content, Page):
        with reading(content.path, "image"):
            return read_page(content, indices)
    if is_pillow_image(content):
        return pillow_pixels(content, indices)
    return read_file(Path(content), variables, indices=indices) if is_path(content) else content


def name_some(names: Sequence[str], shown: int = _NAMES_SHOWN) -> str:
    """The first few names, and a count of the rest."""
    return ", ".join(names[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")


def _likely_pixels(content: Any) -> int:
    if isinstance(content, Page):
        return content.pixels
    return likely_pixels(Path(content)) if is_path(content) else pixels_in(tuple(getattr(content, "shape", ())))
