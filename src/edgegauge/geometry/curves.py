"""From a thresholded edge map to ordered curves, split at junctions."""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.geometry.chains import DECIMALS, DEGREE, STEPS, Chains, as_xy, follow
from edgegauge.geometry.contour import Contour
from edgegauge.geometry.subpixel import place
from edgegauge.ops.thinning import thin

# Thinning leaves specks and whiskers up to this long, and each whisker would cut a curve in two.
_WHISKER_PX = 3.0
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def trace_curves(
    marked: Array, edges: Array, unsuppressed: Array, grey: Array, simplify: float = 0, min_length: float = 0
) -> list[Contour]:
    """The curves of the boolean map `marked`, longest first. `edges` is the strength that it was cut from."""
    chains = _without_whiskers(thin(_without_pinholes(marked)), max(_WHISKER_PX, min_length))
    if not len(chains):
        return []
    height, width = marked.shape
    points = place(chains, chains.x + 1j * chains.y, (chains.y, chains.x), unsuppressed, grey)
    points = join_ends(chains, points)
    points = np.round(points.real.clip(-0.5, width - 0.5) + 1j * points.imag.clip(-0.5, height - 0.5), DECIMALS)
    strengths = chains.means(edges[chains.y, chains.x])
    at_border = chains.sums((chains.x % max(width - 1, 1) == 0) | (chains.y % max(height - 1, 1) == 0)) > 0
    returns = (chains.x[chains.first] == chains.x[chains.last]) & (chains.y[chains.first] == chains.y[chains.last])
    closed = chains.loops | returns
    kept = chains.needed(points, simplify)
    kept |= (closed & (chains.sums(kept) - returns < 3))[chains.chain]
    kept[chains.last[returns]] = False
    final, points = chains.only(kept), points[kept]
    final = Chains(final.x, final.y, final.starts, closed)
    lengths, areas, centres = final.lengths(points), final.areas(points), _centres(final, points)
    xy, spans = as_xy(points), final.spans
    return [
        Contour(
            points=xy[spans[chain]],
            closed=bool(closed[chain]),
            length=float(lengths[chain]),
            strength=float(strengths[chain]),
            area=abs(float(areas[chain])) if closed[chain] else None,
            centre=(float(centres[chain].real), float(centres[chain].imag)),
            touches_border=bool(at_border[chain]),
        )
        for chain in np.argsort(-lengths, kind="stable")
        if lengths[chain] > 0 and lengths[chain] >= min_length
    ]


def pixel_chains(thinned: Array) -> tuple[Chains, Array]:
    """The chains of a thin boolean map, and the number of links of each pixel.

    A diagonal step is no link where two straight ones lead to the same pixel.
    """
    height, width = thinned.shape
    padded = np.pad(thinned, 1).view(np.uint8)
    y, x = np.nonzero(thinned)
    found = np.zeros(len(y), np.uint8)
    for bit, (dx, dy) in enumerate(STEPS):
        linked = padded[y + 1 + dy, x + 1 + dx]
        if dx and dy:
            linked &= ~(padded[y + 1 + dy, x + 1] | padded[y + 1, x + 1 + dx])
        found |= linked << bit
    links, degrees = np.zeros((2, height, width), np.uint8)
    links[y, x], degrees[y, x] = found, DEGREE[found]
    return follow(links, degrees != 2), degrees


def join_ends(chains: Chains, points: Array) -> Array:
    """Move the ends that share a junction to their mean."""
    ends = chains.ends
    junction = np.unique(chains.x[ends] + (chains.y[ends] << 32), return_inverse=True)[1]
    sums = np.bincount(junction, points[ends].real) + 1j * np.bincount(junction, points[ends].imag)
    joined = points.copy()
    joined[ends] = (sums / np.bincount(junction))[junction]
    return joined


def _without_pinholes(marked: Array) -> Array:
    """Fill each single pixel that an edge surrounds, since thinning would make a tiny loop of it."""
    around = _CROSS * np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    return marked | cv2.erode(marked.view(np.uint8), around, borderValue=0).view(bool)


def _without_whiskers(thinned: Array, shortest: float) -> Chains:
    """Remove specks and side branches shorter than `shortest`, so that the curves which they cut are whole again."""
    chains, degrees = pixel_chains(thinned)
    if not len(chains):
        return chains
    links = degrees[chains.y, chains.x]
    loose = np.minimum(links[chains.first], links[chains.last]) == 1
    whiskers = loose & (chains.lengths(chains.x + 1j * chains.y) < shortest)
    if not whiskers.any():
        return chains
    gone = whiskers[chains.chain] & (links <= 2)
    thinned[chains.y[gone], chains.x[gone]] = False
    return pixel_chains(thin(thinned))[0]


def _centres(chains: Chains, points: Array) -> Array:
    """The centre of each loop's area, and of each other chain's length."""
    first = points[chains.first]
    here = points - first[chains.chain]
    there = here[chains.after]
    by_area = (chains.loops & (np.abs(chains.areas(points)) > 0.5))[chains.chain]
    weights = np.where(by_area, (here.conj() * there).imag, np.abs(there - here))
    moments, totals = chains.sums(weights * (here + there) / np.where(by_area, 3, 2)), chains.sums(weights)
    return first + np.divide(moments, totals, out=np.zeros_like(moments), where=totals != 0)
