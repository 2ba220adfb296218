"""Placing a chain of pixels on its edge, to a fraction of a pixel.

Each point first moves to the crest of the detector's unsuppressed strength (Devernay's parabola). That crest is only
as true as the detector: blur draws it towards the centre of a bend, and a network learns its truth's half-pixel
shift. So where the image shows one clean step along a whole chain, the chain moves on to that step, at the zero of
twice the second derivative across it plus the second derivative along it (Verbeek and van Vliet). The two terms
err by opposite amounts on a bend, whatever the blur. Where it shows one clean thin line, the chain moves to the line's
middle, at the zero of the first derivative across it.
"""

import math

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel
from edgegauge.geometry.chains import Chains

_SIGMA = 1.5
_WINDOW = 14
_NEWTON_STEPS = 4
# A step or line further than this from the crest is not the one that the detector marked.
_WITHIN_PX = 1.25
_LEAST_SHARE_FOUND = 0.85
_MOST_ROUGHNESS_PX = 0.12
_PASSES = 6
# This near the border, filters see the image's mirror, which bends a slanting edge.
_BORDER_PX = 4
_MOST_IN_BORDER, _FITTED = 12, 20


def place(chains: Chains, rough: Array, pixels: tuple[Array, Array], strength: Array, grey: Array) -> Array:
    """The sub-pixel position of each point, from its `rough` one and the (y, x) of its edge pixel."""
    guide = chains.smoothed(rough, _PASSES)
    normals = 1j * np.exp(1j * np.angle(guide[chains.after] - guide[chains.before]))
    crest = guide + normals * ((crests(strength, *pixels, normals) - guide) * normals.conj()).real
    crest = _fair(chains, crest)
    inside = _clear_of_border(crest, grey.shape)
    (step, to_step), (line, to_line) = (_on_image(chains, crest, normals, inside, grey, kind) for kind in (False, True))
    nearest = np.argmin([np.full(len(chains), _WITHIN_PX), to_step, to_line], axis=0)
    points = np.choose(nearest[chains.chain], [crest, step, line])
    for chain in np.flatnonzero(~chains.loops & ~(inside[chains.first] & inside[chains.last])):
        span = slice(chains.starts[chain], chains.starts[chain + 1])
        for way in (1, -1):
            _carry_to_border(points[span][::way], inside[span][::way])
    return points


def crests(strength: Array, y: Array, x: Array, normals: Array) -> Array:
    """The top of the parabola through the strongest pixel at or beside each, along the axis nearer its normal."""
    along_x = np.abs(normals.real) >= np.abs(normals.imag)
    reach = np.arange(-2, 3)[:, None]
    rows = np.clip(y + reach * ~along_x, 0, strength.shape[0] - 1)
    profile = strength[rows, np.clip(x + reach * along_x, 0, strength.shape[1] - 1)].astype(float)
    shift = np.array([0, -1, 1])[profile[[2, 1, 3]].argmax(axis=0)]
    early, top, late = np.take_along_axis(profile, shift + reach[1:4] + 2, axis=0)
    bend = 2 * top - early - late
    offset = np.divide(late - early, 2 * bend, out=np.zeros(len(top)), where=bend > 0)
    return x + 1j * y + (shift + np.clip(offset, -0.5, 0.5)) * np.where(along_x, 1, 1j)


def image_offsets(grey: Array, points: Array, normals: Array, line: bool = False) -> Array:
    """How far along its normal from each point a step in the image lies, or a `line`; NaN where none is near."""
    offsets = np.empty(len(points))
    _image_offsets(grey, points, normals, line, np.empty(_WINDOW), offsets)
    return offsets


def _on_image(
    chains: Chains, crest: Array, normals: Array, inside: Array, grey: Array, line: bool
) -> tuple[Array, Array]:
    """The points moved to the image's step or line, and each chain's mean move: infinite unless that is clean."""
    offsets = image_offsets(grey, crest, normals, line)
    moved = crest + normals * np.nan_to_num(offsets)
    fair = _fair(chains, moved)
    judged, found = chains.sums(inside), chains.sums(np.isfinite(offsets) & inside)
    clean = (judged > 0) & (found >= _LEAST_SHARE_FOUND * judged)
    clean &= chains.sums(inside * np.abs(moved - fair) ** 2) <= _MOST_ROUGHNESS_PX**2 * judged
    return fair, np.where(clean, chains.means(np.abs(moved - crest)), np.inf)


def _fair(chains: Chains, points: Array) -> Array:
    """Smooth without shrinking: what smoothing took away is smoothed in turn, and put back."""
    smooth = chains.smoothed(points, _PASSES)
    return smooth + chains.smoothed(points - smooth, _PASSES)


def _clear_of_border(points: Array, shape: tuple[int, ...]) -> Array:
    from_x, from_y = (
        np.minimum(points.real, shape[1] - 1 - points.real),
        np.minimum(points.imag, shape[0] - 1 - points.imag),
    )
    return np.minimum(from_x, from_y) >= _BORDER_PX


def _carry_to_border(points: Array, inside: Array) -> None:
    """Move a chain's first points, if they lie near the border, on to a parabola through the points that follow."""
    count = int(inside.argmax())
    trusted = points[count : count + _FITTED]
    if not 0 < count <= _MOST_IN_BORDER or len(trusted) < _FITTED // 2:
        return
    heading = np.exp(1j * np.angle(trusted[-1] - trusted[0]))
    known, wanted = ((part - trusted[0]) / heading for part in (trusted, points[:count]))
    parabola = np.linalg.lstsq(np.vander(known.real, 3), known.imag)[0]
    misses = np.polyval(parabola, wanted.real) - wanted.imag
    if np.abs(np.polyval(parabola, known.real) - known.imag).max() < 0.25 and np.abs(misses).max() < _BORDER_PX:
        points[:count] += 1j * heading * misses


@kernel
def _image_offsets(grey: Array, points: Array, normals: Array, line: bool, weights: Array, offsets: Array) -> None:
    """Newton's method on Gaussian derivatives taken at the very point, so nothing is interpolated.

    `weights` holds the Gaussian along one row of the window. Lengths inside the window are in sigmas.
    """
    height, width = grey.shape
    for index in range(len(points)):
        normal, offset = normals[index], 0.0
        offsets[index] = np.nan
        for _ in range(_NEWTON_STEPS):
            centre = points[index] + offset * normal
            left, top = math.floor(centre.real) + 1 - _WINDOW // 2, math.floor(centre.imag) + 1 - _WINDOW // 2
            for column in range(_WINDOW):
                weights[column] = math.exp(-(((left + column - centre.real) / _SIGMA) ** 2) / 2)
            # Less the middle grey, so that the window's cut-off tails leak nothing of a bright background.
            middle = grey[min(max(top + _WINDOW // 2, 0), height - 1), min(max(left + _WINDOW // 2, 0), width - 1)]
            gradient = curvature = bend = bend_slope = 0.0
            for y in range(top, top + _WINDOW):
                row, down = grey[min(max(y, 0), height - 1)], (y - centre.imag) / _SIGMA
                row_weight = math.exp(-down * down / 2)
                for column in range(_WINDOW):
                    right = (left + column - centre.real) * (1 / _SIGMA)
                    across, along = right * normal.real + down * normal.imag, down * normal.real - right * normal.imag
                    value = row_weight * weights[column] * (row[min(max(left + column, 0), width - 1)] - middle)
                    second = 2 * across * across + along * along - 3
                    gradient += value * across
                    curvature += value * (across * across - 1)
                    bend += value * second
                    bend_slope += value * across * (second - 4)
            # Give up where no line's middle is near, or where the gradient is at its least and not its greatest.
            if abs(gradient) >= 1.5 * abs(curvature) if line else gradient * bend_slope >= 0:
                break
            move = min(max(-_SIGMA * (gradient / curvature if line else bend / bend_slope), -0.75), 0.75)
            offset += move
            if abs(move) < 0.15:
                offsets[index] = offset if abs(offset) <= _WITHIN_PX else np.nan
                break
