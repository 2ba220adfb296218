"""Reading files: our time beside the bare library's, and memory as a stack grows."""

import cv2
import numpy as np
import tifffile

from benchmarks.measuring import bsds, command, data, scratch, seconds, table
from edgegauge.io.decode import read_file


def decoding():
    """Milliseconds to decode one file, beside the library call alone."""
    photograph = min(bsds("val")[0].glob("*.jpg"))
    large = scratch() / "large.tif"
    tifffile.imwrite(large, np.tile(cv2.imread(str(photograph)), (4, 4, 1)).astype(np.uint16) * 257, compression="zlib")
    files = {
        "JPEG photograph": (photograph, cv2.imread),
        "PNG photograph": (data("uded-sample/images/17-1194.png"), cv2.imread),
        "PNG mask": (data("real/membranes-test/truth/24.png"), lambda path: cv2.imread(path, cv2.IMREAD_UNCHANGED)),
        "16-bit colour TIFF, 2.5 megapixels": (large, lambda path: tifffile.imread(path, maxworkers=1)),
    }

    def row(name, path, library):
        ours, theirs = seconds(lambda: read_file(path), 15), seconds(lambda: library(str(path)), 15)
        return name, 1000 * ours, 1000 * theirs, ours / theirs

    table(["file", "ours", "library", "ratio"], (row(name, *both) for name, both in files.items()))


def stacks():
    """`score` on TIFF stacks of 256 x 256 maps and their truths."""
    truth = cv2.imread(str(data("real/membranes-test/thin/24.png")), cv2.IMREAD_GRAYSCALE)[:256, :256]
    edges = cv2.GaussianBlur(truth, (3, 3), 0).astype(np.uint16) * 257

    def row(pages):
        for name, page in (("maps.tif", edges), ("truths.tif", truth)):
            tifffile.imwrite(scratch() / name, iter([page] * pages), shape=(pages, *page.shape), dtype=page.dtype)
        ran = command("score", "maps.tif", "truths.tif")
        return pages, pages * (edges.nbytes + truth.nbytes) / 1e6, ran.seconds, ran.megabytes

    row(5)  # compiles the kernels
    table(["pages", "files, MB", "seconds", "peak memory, MB"], map(row, (50, 500)))


PARTS = (decoding, stacks)
