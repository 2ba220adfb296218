"""The six indices of one binary map, straight from their definitions."""

import math

import numpy as np
from scipy import ndimage
from skimage.morphology import thin

EIGHT = np.ones((3, 3))


def neighbours(pixel, true):
    y, x = pixel
    return [
        (y + dy, x + dx)
        for dy in (-1, 0, 1)
        for dx in (-1, 0, 1)
        if (dy or dx) and (y + dy, x + dx) in true and not (dy and dx and ((y + dy, x) in true or (y, x + dx) in true))
    ]


def orient(true):
    """Each curve pixel's [predecessor, successor], with None at a free end."""
    links = {pixel: neighbours(pixel, true) for pixel in true}
    curve = {pixel for pixel in true if len(links[pixel]) in (1, 2)}
    order = {}
    for start in sorted(curve):
        if start in order:
            continue
        order[start] = [*links[start], None][:2]
        frontier = [start]
        while frontier:
            pixel = frontier.pop()
            for side, other in enumerate(order[pixel]):
                if other in curve and other not in order:
                    onward = next((n for n in links[other] if n != pixel), None)
                    order[other] = [onward, pixel] if side == 0 else [pixel, onward]
                    frontier.append(other)
    return order


def offset(pixel, cause, order):
    if cause not in order or pixel == cause:
        return 0.0
    back, ahead = (None if end is None else complex(*end) - complex(*cause) for end in order[cause])
    back, ahead = back or -ahead, ahead or -back
    away = complex(*pixel) - complex(*cause)

    def swept(vector):
        return round(np.angle(vector / ahead), 9) % round(2 * np.pi, 9)

    if min(abs(np.angle(away / ahead)), abs(np.angle(away / back))) < 1e-9:
        return 0.0
    return abs(away) if swept(away) < swept(back) else -abs(away)


def count_classes(members, sets):
    """How many classes are left when the members of each set are merged."""
    classes = [{member} for member in members]
    for together in sets:
        touched = [c for c in classes if c & together]
        classes = [c for c in classes if not c & together] + ([set().union(*touched)] if touched else [])
    return len(classes)


def lost_faces(truth, segments):
    faces, count = ndimage.label(~np.pad(truth, 1))
    depth = ndimage.distance_transform_edt(~np.pad(truth, 1))
    background, _ = ndimage.label(~np.pad(segments, 1))
    holders = {background[0, 0]: {faces[0, 0]}}
    for face in set(range(1, count + 1)) - {faces[0, 0]}:
        for region in background[(faces == face) & (depth == depth[faces == face].max())]:
            if region:
                holders.setdefault(region, set()).add(face)
    return count - count_classes(range(1, count + 1), holders.values())


def indices(detected, truth, tolerance=2.0, reference_length=64.0, count_noise=False, reach=None):
    """The six indices, and then the precision."""
    reach = reach or max(5, 2.5 * tolerance)
    if (truth[1:, 1:] & truth[:-1, 1:] & truth[1:, :-1] & truth[:-1, :-1]).any():
        truth = thin(truth)
    true = {tuple(map(int, pixel)) for pixel in np.argwhere(truth)}
    order = orient(true)
    distance, causes = {}, {}
    for y, x in np.argwhere(detected).tolist():
        squared = {cause: (y - cause[0]) ** 2 + (x - cause[1]) ** 2 for cause in true}
        least = min(squared.values())
        distance[y, x] = math.sqrt(least)
        causes[y, x] = [cause for cause in true if squared[cause] == least]

    near = np.zeros_like(detected)
    for pixel in causes:
        near[pixel] = distance[pixel] <= reach
    blobs, _ = ndimage.label(near, EIGHT)
    components, _ = ndimage.label(truth, EIGHT)
    seeded_by = {}
    for pixel in causes:
        if distance[pixel] <= tolerance:
            seeded_by.setdefault(blobs[pixel], set()).update(components[cause] for cause in causes[pixel])
    segments = np.isin(blobs, list(seeded_by))
    noise = [pixel for pixel in causes if not segments[pixel]]
    scale = reference_length / len(true)
    burden = len(noise) * 4096 / truth.size if count_noise else scale * sum(1 / distance[p] for p in noise)
    noisiness = 1 / (1 + burden) - 1
    if not seeded_by:
        return [0, 0, 0, 0, 0, noisiness, 0]

    rows = {}
    for pixel in causes:
        if segments[pixel]:
            for cause in causes[pixel]:
                rows.setdefault(cause, []).append((1 / len(causes[pixel]), offset(pixel, cause, order)))
    mass = {cause: sum(m for m, _ in row) for cause, row in rows.items()}
    left = {cause: min((o for _, o in rows.get(cause, [])), default=0) for cause in true}
    right = {cause: max((o for _, o in rows.get(cause, [])), default=0) for cause in true}
    covered = sum(min(1, m) for m in mass.values())
    roughness = sum(
        abs(left[pixel] - left[after]) + abs(right[pixel] - right[after])
        for pixel, (_, after) in order.items()
        if after in order
    )
    displacement = sum(abs(sum(m * o for m, o in row) / mass[cause]) for cause, row in rows.items())
    groups = count_classes(set().union(*seeded_by.values()), seeded_by.values())
    breaks = len(seeded_by) - groups + lost_faces(truth, segments)
    return [
        1 / (1 + scale * breaks),
        1 / (1 + roughness / len(true)),
        covered / sum(right[cause] - left[cause] + 1 for cause in rows),
        1 / (1 + displacement / covered),
        covered / len(true),
        noisiness,
        1 if truth.all() else max(0, (covered / len(causes) - truth.mean()) / (1 - truth.mean())),
    ]
