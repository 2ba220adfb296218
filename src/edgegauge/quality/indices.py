"""The six indices and the precision, each under its own name.

The truth has n pixels (`length`), of which the segments cover m (`covered`, the sum of min(TN, 1)).
k is the reference length over n.
"""

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel
from edgegauge.quality.basins import Growth
from edgegauge.quality.table import COVERED, DISPLACEMENT, NOISE, ROUGHNESS, WIDTH

#: The rows of an array of indices. The precision, which is no index, follows them where they are summed.
CONTINUITY, SMOOTHNESS, THINNESS, LOCALIZATION, DETECTION, NOISINESS, PRECISION = range(7)


@inlined
def continuity(breaks: int, scale: float) -> float:
    """C = 1 / (1 + k b), where b counts surplus segments and lost faces; the thesis's eq. 3.18 for a loop."""
    return 1 / (1 + scale * breaks)


@inlined
def smoothness(roughness: float, length: int) -> float:
    """S = 1 / (1 + s), where s is the change in LD and RD along the truth, over n; the thesis's eq. 3.8."""
    return length / (length + roughness)


@inlined
def thinness(covered: float, width: float) -> float:
    """T = m / sum (RD - LD + 1), the thesis's eq. 3.4a."""
    return covered / width


@inlined
def localization(covered: float, displacement: float) -> float:
    """L = 1 / (1 + sum |TD / TN| / m), the thesis's eq. 3.11."""
    return covered / (covered + displacement)


@inlined
def detection(covered: float, length: int) -> float:
    """D = m / n."""
    return covered / length


@inlined
def noisiness(noise: float, scale: float) -> float:
    """N = 1 / (1 + k x sum of 1 / distance) - 1, over the pixels that are in no segment."""
    return 1 / (1 + scale * noise) - 1


@inlined
def precision(covered: float, detected: int, density: float) -> float:
    """P = max(0, (m / detected - density) / (1 - density)): 0 for a flood, and 1 for the truth itself."""
    return max(0.0, (covered / detected - density) / (1 - density)) if density < 1 else 1.0


@kernel
def add_indices(
    sums: Array,
    segments: Growth,
    lost_faces: Array,
    detected: Array,
    length: int,
    density: float,
    break_scale: float,
    noise_scale: float,
    totals: Array,
) -> None:
    """Add one annotator's indices and precision to the (7, thresholds) `totals`. With no segment only N counts.

    Threshold i is level i + 1 in `sums` and `segments`; `lost_faces` and `detected` go by threshold.
    """
    surplus_segments = 0
    for level in range(totals.shape[1], 0, -1):
        new_groups = segments.labels_seen[level] - segments.label_merges[level]
        surplus_segments += segments.components[level] - new_groups
        position, covered = level - 1, sums[COVERED, level]
        if covered > 0:
            totals[CONTINUITY, position] += continuity(surplus_segments + lost_faces[position], break_scale)
            totals[SMOOTHNESS, position] += smoothness(sums[ROUGHNESS, level], length)
            totals[THINNESS, position] += thinness(covered, sums[WIDTH, level])
            totals[LOCALIZATION, position] += localization(covered, sums[DISPLACEMENT, level])
            totals[DETECTION, position] += detection(covered, length)
            totals[PRECISION, position] += precision(covered, detected[position], density)
        totals[NOISINESS, position] += noisiness(max(sums[NOISE, level], 0.0), noise_scale)
