"""Something to learn that no built-in detector knows: mark the lines, and not the shapes that they cross."""

import cv2
import numpy as np

import edgegauge as eg
from edgegauge.scenes.figures import on_edge, strokes


def lines_only(seeds):
    images, truths = [], []
    for seed in seeds:
        distance = strokes((128, 128), 3, np.random.default_rng(seed))
        shapes = eg.scene("clutter", size=128, blur=1, snr=8, seed=seed).image
        images.append(cv2.subtract(shapes, np.uint8(35 * np.clip(1.5 - distance, 0, 1))))
        truths.append(on_edge(distance))
    return images, truths


def f_on_new_images(detector):
    images, truths = lines_only(range(10, 14))
    maps = [eg.detect(image, detector, threshold="auto") for image in images]
    return eg.bench(maps, truths, tolerance_px=2, truth_kind="lines").ods
