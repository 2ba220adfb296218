"""The learned detectors' kernels in plain NumPy."""

import cv2
import numpy as np
from scipy import ndimage


def table_totals(cues, cut_cues, thresholds, values):
    totals = np.zeros(cues.shape[1])
    for chosen, limits, table in zip(cut_cues, thresholds, values):
        totals += table[2 ** np.arange(len(chosen))[::-1] @ (cues[chosen] > limits[:, None])]
    return totals


def read(channels, frames, level, across, along):
    y, x, normal_y, normal_x = frames
    at = np.array([y + across * normal_y + along * normal_x, x + across * normal_x - along * normal_y]) / 2**level
    return [ndimage.map_coordinates(channel, at, order=1, mode="nearest") for channel in channels.transpose(2, 0, 1)]


def oriented_slope(lab):
    dy, dx = (part[1:-1, 1:-1] for part in np.gradient(np.pad(lab, ((1, 1), (1, 1), (0, 0)), "edge"), axis=(0, 1)))
    doubled = ((dx + 1j * dy) ** 2).sum(axis=2)
    size = np.sqrt((dx**2 + dy**2).sum(axis=2))
    return np.array([size, doubled.real / size, doubled.imag / size])


def links(frames, chance):
    count = frames.shape[1]
    tangents, following = np.array([frames[3], -frames[2]]).T, np.full(2 * count + 1, 2 * count)
    for node in range(2 * count):
        point, way = node % count, tangents[node % count] * (1 if node < count else -1)
        best = 0
        for other in range(count):
            step = frames[:2, other] - frames[:2, point]
            if 0 < abs(step).max() <= 3:
                heading, alike = step @ way / np.hypot(*step), tangents[other] @ way
                merit = heading**2 * abs(alike) * (chance[other] + 0.1) / np.hypot(*step)
                if min(heading, abs(alike)) > 0.5 and merit > best:
                    best, following[node] = merit, other + count * (alike < 0)
    return following


def crests(probability, floor, least_bend, rise):
    smooth = np.pad(cv2.GaussianBlur(probability, (3, 3), 0), 1, "edge")
    waiting, thin = np.pad(smooth[1:-1, 1:-1] >= np.float32(floor), 1), np.zeros_like(smooth)

    def parted(present):
        present[1, 1] = False
        return ndimage.label(present, np.ones((3, 3)))[1] > 1

    for value, y, x in sorted((smooth[y, x], y, x) for y, x in np.argwhere(waiting)):
        block, least = np.s_[y - 1 : y + 2, x - 1 : x + 2], np.float32(-least_bend) * value
        pairs = (smooth[y - 1, x], smooth[y + 1, x]), (smooth[y, x - 1], smooth[y, x + 1])
        bends = [before + after - 2 * value for before, after in pairs]
        before, after = pairs[np.argmin(bends)]
        steepest = max(abs(second - first) / 2 for first, second in pairs)
        is_peak = sum(bends) < least and before < value >= after and steepest <= -min(bends)
        if is_peak or parted(waiting[block] | (thin[block] > 0)):
            is_saddle = min(bends) < least and parted(waiting[block].copy())
            own = probability[y - 1, x - 1]
            thin[y, x] = own if is_peak or is_saddle else min(own, np.float32(rise) * thin[block].max())
        waiting[y, x] = False
    return thin[1:-1, 1:-1]
