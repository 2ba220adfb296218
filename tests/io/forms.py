"""One picture and one truth, and the many forms in which tools save them."""

import json
import struct

import cv2
import numpy as np
import tifffile
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

from edgegauge.datasets.dataset import Dataset
from tests.helpers import save


def examples(dataset):
    return list(dataset.map(lambda example: example, "Reading"))


def image_in(source):
    return examples(Dataset.of_images(source))[0].image


def truth_in(source, **reading):
    """The first example of a truth that is a file, or one array."""
    return examples(Dataset.of_truths([source] if isinstance(source, np.ndarray) else source, **reading))[0]


def wide(pixels):
    return pixels.astype(np.uint16) * 257


def with_band(pixels, value):
    return np.dstack([pixels, np.full(pixels.shape[:2], value, pixels.dtype)])


def save_turned(path, pixels, orientation, **options):
    """Store a picture so that this EXIF orientation shows it as given."""
    turns = Image.Transpose
    undo = {2: turns.FLIP_LEFT_RIGHT, 3: turns.ROTATE_180, 4: turns.FLIP_TOP_BOTTOM, 5: turns.TRANSPOSE}
    undo |= {6: turns.ROTATE_90, 7: turns.TRANSVERSE, 8: turns.ROTATE_270}
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(pixels).transpose(undo[orientation]).save(path, exif=exif, **options)


def save_with_thumbnail(path, pixels, marked):
    with tifffile.TiffWriter(path) as file:
        file.write(pixels, metadata=None)
        file.write(pixels[::4, ::4], subfiletype=int(marked), metadata=None)


def save_netpbm(path, pixels, maxval, text=False):
    magic = (2 if pixels.ndim == 2 else 3) + 3 * (not text)
    values = pixels.astype(">u2" if maxval > 255 else "u1")
    body = " ".join(map(str, values.ravel())).encode() + b"\n" if text else values.tobytes()
    path.write_bytes(f"P{magic}\n# 12 bits\n{pixels.shape[1]} {pixels.shape[0]}\n{maxval}\n".encode() + body)


def save_whole_doubles(path, pixels):
    """A double matrix as MATLAB saves it when its values are whole: stored as integers."""
    savemat(path, {"E": pixels}, do_compression=False)
    content = bytearray(path.read_bytes())
    struct.pack_into("B", content, 128 + 16, 6)  # the class, in the array's flags
    path.write_bytes(content)


def save_in_cell(path, pixels):
    cell = np.empty((1, 1), object)
    cell[0, 0] = pixels
    savemat(path, {"maps": cell})


def save_palette(path, indices, palette=None, **options):
    """With no palette, every index is black."""
    image = Image.frombytes("P", indices.shape[::-1], indices.astype(np.uint8).tobytes())
    image.putpalette(np.resize(np.array(palette or [0], np.uint8), 768).tobytes())
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path


COLOURS = [channel for index in range(256) for channel in (index * 53 % 256, index * 101 % 256, index * 199 % 256)]


def save_labelme(path, size, *shapes):
    """Each shape is (label, type, points), and perhaps a group."""
    keys = ("label", "shape_type", "points", "group_id")
    content = {"shapes": [dict(zip(keys, shape)) for shape in shapes], "imagePath": f"{path.stem}.png"}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**content, "imageHeight": size[0], "imageWidth": size[1]}))
    return path


def on_clear(mask, colour):
    return np.dstack([np.broadcast_to(np.uint8(colour), (*mask.shape, len(colour))), mask * np.uint8(255)])


def tiff(change=lambda pixels: pixels, **options):
    return lambda path, pixels: tifffile.imwrite(path, change(pixels), **options)


def pillow(change=lambda pixels: pixels, **options):
    return lambda path, pixels: Image.fromarray(change(pixels)).save(path, **options)


#: Each writes an 8-bit grey picture.
GREY_FORMS = {
    "white-is-zero.tif": tiff(lambda grey: ~wide(grey), photometric="miniswhite"),
    "white-is-zero-8.tif": tiff(lambda grey: ~grey, photometric="miniswhite"),
    "grey-alpha.tif": tiff(lambda grey: with_band(grey, 255), photometric="minisblack", extrasamples=["unassalpha"]),
    "big-endian-bigtiff.tif": tiff(wide, bigtiff=True, byteorder=">"),
    "tiles.tif": tiff(tile=(16, 16)),
    "lzma.tif": tiff(compression="lzma"),
    "zstd.tiff": tiff(compression="zstd"),
    "lzw.tif": tiff(wide, compression="lzw", predictor=True),
    "float.tif": tiff(lambda grey: grey / np.float32(255)),
    "palette.tif": tiff(lambda grey: ~grey, colormap=np.tile(wide(np.arange(255, -1, -1)), (3, 1))),
    "turned.tif": tiff(lambda grey: np.rot90(grey), extratags=[(274, "H", 1, 6)]),
    "thumbnail.tif": lambda path, grey: save_with_thumbnail(path, grey, True),
    "unmarked-thumbnail.tif": lambda path, grey: save_with_thumbnail(path, grey, False),
    "a.gif": pillow(),
    "png-by-another-name.jpeg.bmp": pillow(format="PNG"),
    "a.npz": lambda path, grey: np.savez_compressed(path, picture=grey, pixel_size=0.5),
    "cell.mat": save_in_cell,
    "sparse.mat": lambda path, grey: savemat(path, {"E": csc_array(grey / 255)}),
    "maxval.pgm": lambda path, grey: save_netpbm(path, grey.astype(int) * 4, 1020),
    "maxval-text.pgm": lambda path, grey: save_netpbm(path, grey.astype(int) * 4, 1020, text=True),
    **{f"exif-{turn}.png": lambda path, grey, turn=turn: save_turned(path, grey, turn) for turn in range(2, 9)},
    "exif.webp": lambda path, grey: save_turned(path, grey, 6, lossless=True),
}
#: Each writes an 8-bit RGB picture.
COLOUR_FORMS = {
    "planar.tif": tiff(lambda rgb: wide(rgb).transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
    "rgba.tif": tiff(lambda rgb: with_band(rgb, 255), photometric="rgb", extrasamples=["unassalpha"]),
    "infrared.tif": tiff(lambda rgb: with_band(rgb, 40), photometric="rgb", extrasamples=["unspecified"]),
    "cmyk.tif": tiff(lambda rgb: with_band(~rgb, 0), photometric="separated"),
    "16-bit.png": lambda path, rgb: save(path, wide(rgb)[..., ::-1]),
    "maxval.ppm": lambda path, rgb: save_netpbm(path, rgb.astype(int) * 4, 1020),
    "exif.png": lambda path, rgb: save_turned(path, rgb, 8),
}
#: Each writes boolean lines.
TRUTH_FORMS = {
    "red-on-clear.png": pillow(lambda lines: on_clear(lines, [255, 0, 0])),
    "black-on-clear.png": pillow(lambda lines: on_clear(lines, [0, 0, 0])),
    "black-in-grey-alpha.png": pillow(lambda lines: on_clear(lines, [0])),
    "black-in-grey-alpha.tif": tiff(
        lambda lines: on_clear(lines, [0]), photometric="minisblack", extrasamples=["unassalpha"]
    ),
    "clear-grey.png": pillow(lambda lines: np.where(lines, 0, 77).astype(np.uint8), transparency=77),
    "red-on-white.png": pillow(lambda lines: np.where(lines[..., None], [255, 0, 0], 255).astype(np.uint8)),
    "no-palette.png": save_palette,
    "coloured-palette.gif": lambda path, lines: save_palette(path, lines, COLOURS),
    "white-first-palette.png": lambda path, lines: save_palette(path, lines, [255, 255, 255, 0, 0, 0]),
    "clear-palette.png": lambda path, lines: save_palette(path, ~lines, [9, 0, 0, 0, 0, 0], transparency=1),
    "one-bit.tif": tiff(),
    "sparse.mat": lambda path, lines: savemat(path, {"truth": csc_array(lines)}),
    "whole-doubles.mat": lambda path, lines: save_whole_doubles(path, lines.astype(np.uint8)),
    "maxval-1.pgm": lambda path, lines: save_netpbm(path, lines, 1),
    "ringing.jpg": lambda path, lines: save(path, lines, cv2.IMWRITE_JPEG_QUALITY, 90),
}
