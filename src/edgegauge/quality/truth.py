"""Everything that the score needs from one truth, worked out once."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel
from edgegauge.ops.thinning import has_solid_block, thin
from edgegauge.quality.band import Band, find_band
from edgegauge.quality.basins import Markers
from edgegauge.quality.graph import TruthGraph, trace
from edgegauge.quality.nearest_truth import SNAP, Causes, find_causes


class Faces(NamedTuple):
    """The regions that a truth encloses, as its band sees them."""

    #: For each cell beyond the reach, its piece of all that lies beyond, counted from 1; otherwise 0.
    piece_at: Array
    piece_count: int
    #: Cells that are, or lie in a piece with, a face's pixels farthest from the truth; labelled by face.
    anchors: Markers


@dataclass(frozen=True)
class PreparedTruth:
    """One annotator's thin truth, which has at least one pixel."""

    graph: TruthGraph
    band: Band
    causes: Causes
    #: Over the padded image, flattened: the squared distance to the truth, infinite in the border.
    squared_distance: Array
    #: Likewise: what a pixel adds to the noise if it is no part of a segment.
    noise_weight: Array
    #: The cells within the tolerance, each marked with the truth component that causes it.
    seeds: Markers
    #: None if the outside is the only face.
    faces: Faces | None

    @property
    def length(self) -> int:
        """The number of true pixels."""
        return len(self.graph.y)


def thin_truth(mask: Array) -> Array:
    """Thin a truth that holds a solid 2x2 block, and leave any other alone."""
    return thin(mask) if has_solid_block(mask) else mask


def prepare_truth(mask: Array, tolerance_px: float, reach_px: float) -> PreparedTruth | None:
    """Prepare a boolean truth; None if it is empty."""
    if not mask.any():
        return None
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), bool)
    padded[1:-1, 1:-1] = thin_truth(mask)
    graph, row_at = trace(padded)
    causes, squared_distance = find_causes(padded, graph, row_at, _squared(reach_px))
    within_reach = (squared_distance <= _squared(reach_px)).reshape(padded.shape)
    band, cell_at = find_band(within_reach)
    causes = causes.of_band(band.pixels, cell_at)
    seeds = _seeds(padded, graph, causes, squared_distance[band.pixels] <= _squared(tolerance_px))
    faces = _faces(padded, squared_distance, within_reach, band, cell_at)
    return PreparedTruth(graph, band, causes, squared_distance, _noise_weights(squared_distance), seeds, faces)


def _squared(distance_px: float) -> float:
    """The slack lets sqrt(2) reach the diagonal whichever way it was rounded. Nothing reaches the border."""
    return float(math.floor(min(distance_px, 1e15) ** 2 + 1e-6))


def _noise_weights(squared_distance: Array) -> Array:
    """1 / distance. A true pixel is never noise, so its weight is only ever added and taken away again."""
    weights = np.sqrt(np.maximum(squared_distance, 1), dtype=float)
    np.divide(1, weights, out=weights)
    weights += SNAP
    weights -= SNAP
    return weights


def _seeds(padded: Array, graph: TruthGraph, causes: Causes, near: Array) -> Markers:
    count, component_at = cv2.connectedComponents(padded.view(np.uint8), connectivity=8)
    cells, rows = causes.among(near)
    return Markers(cells, component_at[graph.y, graph.x].astype(np.uint32)[rows], count)


def _faces(padded: Array, squared_distance: Array, within_reach: Array, band: Band, cell_at: Array) -> Faces | None:
    count, face_at = cv2.connectedComponents((~padded).view(np.uint8), connectivity=4)
    if count <= 2:
        return None
    farthest = np.empty(padded.size, np.uint32)
    found = _list_farthest(face_at.ravel(), squared_distance, np.zeros(count, np.float32), farthest)
    anchors = np.append(farthest[:found], 0)  # pixel 0 is in the border, which is the outside face
    piece_count, piece_at = cv2.connectedComponents((~within_reach).view(np.uint8), connectivity=4)
    pieces, cell_in_piece = piece_at.ravel(), np.zeros(piece_count, np.uint32)
    cell_in_piece[pieces[band.pixels]] = np.arange(len(band.pixels))
    cells = np.where(pieces[anchors] > 0, cell_in_piece[pieces[anchors]], cell_at[anchors])
    labels = face_at.ravel()[anchors].astype(np.uint32)
    return Faces(pieces[band.pixels].astype(np.uint32), piece_count, Markers(cells, labels, count))


@kernel
def _list_farthest(face_at: Array, squared_distance: Array, depth: Array, pixels: Array) -> int:
    """List in `pixels` those of each inner face that lie farthest from the truth. `depth` is a zero for each face."""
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
