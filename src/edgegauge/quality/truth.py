"""Everything that the score needs from one truth, worked out once."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel
from edgegauge.ops.thinning import has_solid_block, thin
from edgegauge.quality.basins import Markers
from edgegauge.quality.graph import TruthGraph, trace
from edgegauge.quality.nearest_truth import Causes, find_causes


@dataclass(frozen=True)
class PreparedTruth:
    """One annotator's thin truth, which has at least one pixel."""

    graph: TruthGraph
    causes: Causes
    #: The pixels within the tolerance, each marked with the truth component that causes it.
    seeds: Markers
    #: The anchors of each face; None if the outside is the only one.
    anchors: Markers | None

    @property
    def length(self) -> int:
        """The number of true pixels."""
        return len(self.graph.y)


def thin_truth(mask: Array) -> Array:
    """Thin a truth that holds a solid 2x2 block, and leave any other alone."""
    return thin(mask) if has_solid_block(mask) else mask


def prepare_truth(mask: Array, tolerance_px: float) -> PreparedTruth | None:
    """Prepare a boolean truth; None if it is empty."""
    if not mask.any():
        return None
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), bool)
    padded[1:-1, 1:-1] = thin_truth(mask)
    graph, row_at = trace(padded)
    causes = find_causes(padded, graph, row_at)
    seeds = _seeds(padded, graph, causes, tolerance_px)
    return PreparedTruth(graph, causes, seeds, _anchors(padded, causes.squared_distance))


def _seeds(padded: Array, graph: TruthGraph, causes: Causes, tolerance_px: float) -> Markers:
    count, component_at = cv2.connectedComponents(padded.view(np.uint8), connectivity=8)
    # The slack lets a tolerance of sqrt(2) reach the diagonal whichever way it was rounded.
    near = causes.squared_distance <= tolerance_px**2 + 1e-6
    pixels, ties = np.flatnonzero(near), np.flatnonzero(near[causes.tied_pixels])
    rows = causes.entries["row"][np.concatenate([pixels, padded.size + ties])]
    return Markers(
        np.concatenate([pixels.astype(np.uint32), causes.tied_pixels[ties]]),
        component_at[graph.y, graph.x].astype(np.uint32)[rows],
        count,
    )


def _anchors(padded: Array, squared_distance: Array) -> Markers | None:
    count, face_at = cv2.connectedComponents((~padded).view(np.uint8), connectivity=4)
    if count <= 2:
        return None
    pixels = np.empty(padded.size, np.uint32)
    found = _farthest(face_at.ravel(), squared_distance, np.zeros(count, np.float32), pixels)
    # A free pixel on the image's rim touches the padding, so the rim stands in for the outside face.
    height, width = padded.shape
    across, down = np.arange(1, width - 1), np.arange(1, height - 1) * width
    rim = np.concatenate([across + width, across + (height - 2) * width, down + 1, down + width - 2])
    faces = np.concatenate([face_at.ravel()[pixels[:found]], np.full(len(rim), face_at[0, 0])])
    return Markers(np.concatenate([pixels[:found], rim.astype(np.uint32)]), faces.astype(np.uint32), count)


@kernel
def _farthest(face_at: Array, squared_distance: Array, depth: Array, pixels: Array) -> int:
    """List the pixels of each inner face that lie farthest from the truth."""
    for pixel in range(len(face_at)):
        if squared_distance[pixel] > depth[np.uint32(face_at[pixel])]:
            depth[face_at[pixel]] = squared_distance[pixel]
    depth[0] = depth[face_at[0]] = -1  # the truth itself, and the outside
    found = 0
    for pixel in range(len(face_at)):
        if squared_distance[pixel] == depth[np.uint32(face_at[pixel])]:
            pixels[found] = pixel
            found += 1
    return found
