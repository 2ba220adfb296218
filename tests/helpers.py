import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
from hypothesis import strategies
from scipy import ndimage

THESIS = Path(__file__).parent / "thesis"
randoms = strategies.integers(0, 2**32).map(np.random.default_rng)


def drawn(rows):
    return np.array([[mark == "#" for mark in row] for row in rows])


def smooth_noise(random, shape, sigma):
    noise = ndimage.gaussian_filter(random.random(shape), sigma)
    return ((noise - noise.min()) / (np.ptp(noise) or 1)).astype(np.float32)


def save(path, pixels, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels
    path.write_bytes(cv2.imencode(path.suffix.lower(), pixels, options)[1].tobytes())
    return path


def load(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)


def claim_huge_size(path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 0, 0, 0, 0)
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)))
