"""Edges of four real images that scikit-image ships: python docs/demo.py OUT

OUT/results.jpg is the picture at the top of the README, which credits the images.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from skimage import data

import edgegauge as eg

SIDE = 400
#: Each image, the detector that suits it, and whether its contours are closed.
CASES = {
    "coffee": ("learned", False),
    "camera": ("visible", False),
    "coins": ("canny:sigma=3", True),
    "microaneurysms": ("visible", False),
}


def panel(name: str, detector: str, closed: bool) -> np.ndarray:
    """The image's central square above the same with its contours, drawn at their sub-pixel positions."""
    image = getattr(data, name)()
    side = min(image.shape[:2])
    top, left = ((length - side) // 2 for length in image.shape[:2])
    image = image[top : top + side, left : left + side]
    plain = cv2.resize(
        np.dstack([image] * 3) if image.ndim == 2 else image, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC
    )
    plain = cv2.normalize(plain, None, 0, 255, cv2.NORM_MINMAX)
    drawn = plain // 2
    for contour in eg.contours(image, detector, threshold="auto", closed=closed):
        sixteenths = np.rint(16 * ((contour.points + 0.5) * SIDE / side - 0.5)).astype(np.int32)
        cv2.polylines(drawn, [sixteenths], contour.closed, (90, 230, 255), 1, cv2.LINE_AA, shift=4)
    caption = np.full((30, SIDE, 3), 255, np.uint8)
    cv2.putText(
        caption, detector + " --closed" * closed, (2, 21), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (30, 37, 48), 1, cv2.LINE_AA
    )
    return np.pad(np.vstack([plain, drawn, caption]), ((0, 0), (3, 3), (0, 0)), constant_values=255)


if __name__ == "__main__":
    path = Path(sys.argv[1]) / "results.jpg"
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(
        str(path),
        np.hstack([panel(name, *how) for name, how in CASES.items()])[..., ::-1],
        [cv2.IMWRITE_JPEG_QUALITY, 88],
    )
    sys.stdout.write(f"Edges of real images: {path}\n")
