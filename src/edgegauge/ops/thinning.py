"""Guo-Hall thinning as boolean logic on rows packed 64 pixels to a word.

A plane is one stream of bits, lowest first. Every row ends in at least one blank bit and blank rows lie
above and below, so each of a pixel's eight neighbours is the whole stream shifted by a fixed amount.
"""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel

#: Blank rows above and below the image.
MARGIN_ROWS = 2
_BLOCK_WORDS = 32
_ONE, _LAST_BIT = np.uint64(1), np.uint64(63)


def words_per_row(width: int) -> int:
    """The words that hold one row and its blank last bit."""
    return width // 64 + 1


def pack(mask: Array) -> Array:
    """A boolean map as a (rows, words) plane."""
    height, width = mask.shape
    plane = np.zeros((height + 2 * MARGIN_ROWS, words_per_row(width) * 8), np.uint8)
    plane[MARGIN_ROWS:-MARGIN_ROWS, : (width + 7) // 8] = np.packbits(mask, axis=1, bitorder="little")
    return plane.view("<u8")


def thin(mask: Array) -> Array:
    """Thin a boolean map to convergence."""
    plane = pack(mask)
    thin_planes(plane[None])
    rows = plane[MARGIN_ROWS:-MARGIN_ROWS].view(np.uint8)
    return np.unpackbits(rows, axis=1, count=mask.shape[1], bitorder="little").view(bool)


def has_solid_block(mask: Array) -> bool:
    """Whether any 2x2 block is all set."""
    pairs = mask[1:] & mask[:-1]
    return bool((pairs[:, 1:] & pairs[:, :-1]).any())


def thin_planes(planes: Array) -> None:
    """Thin a stack of packed planes in place."""
    words = planes.shape[1] * planes.shape[2]
    due_until = np.empty(words // _BLOCK_WORDS + 1, np.int64)
    removed = np.empty(words, np.uint64)
    _thin_planes(planes.reshape(len(planes), words), planes.shape[2], removed, due_until, due_until.copy())


@kernel
def _thin_planes(planes: Array, stride: int, removed: Array, due_until: Array, changed: Array) -> None:
    """A block is looked at only in the two passes after something near it changed."""
    first, last = MARGIN_ROWS * stride, planes.shape[1] - MARGIN_ROWS * stride
    blocks = (last - first + _BLOCK_WORDS - 1) // _BLOCK_WORDS
    rows_apart = (stride + 1) // _BLOCK_WORDS
    for plane in planes:
        for block in range(blocks):
            due_until[block] = 1
        turn, last_due = 0, 1
        while turn <= last_due:
            changes = 0
            for block in range(blocks):
                if due_until[block] >= turn:
                    start = first + block * _BLOCK_WORDS
                    stop = min(start + _BLOCK_WORDS, last)
                    changed[changes] = block
                    changes += _find_removable(plane, start, stop, stride, turn & 1, removed)
            for change in range(changes):
                block = changed[change]
                start = first + block * _BLOCK_WORDS
                kept, gone = plane[start : min(start + _BLOCK_WORDS, last)], removed[start:]
                for word in range(len(kept)):
                    kept[word] &= ~gone[word]
                last_due = turn + 2
                for centre in (block - rows_apart, block, block + rows_apart):
                    for near in range(max(centre - 1, 0), min(centre + 2, blocks)):
                        due_until[near] = last_due
            turn += 1


@inlined
def _find_removable(plane: Array, start: int, stop: int, stride: int, odd_turn: int, removed: Array) -> bool:
    above, here, below = plane[start - stride - 1 :], plane[start - 1 :], plane[start + stride - 1 :]
    out = removed[start:stop]
    found = np.uint64(0)
    for word in range(len(out)):
        north_west, north, north_east = _three_abreast(above, word)
        west, centre, east = _three_abreast(here, word)
        south_west, south, south_east = _three_abreast(below, word)
        any_run, two_runs, _ = _count_of_four(
            ~east & (north_east | north),
            ~north & (north_west | west),
            ~west & (south_west | south),
            ~south & (south_east | east),
        )
        _, two_leading, four_leading = _count_of_four(
            east | north_east, north | north_west, west | south_west, south | south_east
        )
        _, two_trailing, four_trailing = _count_of_four(
            north_east | north, north_west | west, south_west | south, south_east | east
        )
        if odd_turn:
            sheltered = (south_west | south | ~north_west) & west
        else:
            sheltered = (north_east | north | ~south_east) & east
        on_a_side = two_leading & two_trailing & ~(four_leading & four_trailing)
        out[word] = centre & any_run & ~two_runs & on_a_side & ~sheltered
        found |= out[word]
    return bool(found != 0)


@inlined
def _three_abreast(row: Array, word: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """The west neighbours, the pixels and the east neighbours of `row[word + 1]`."""
    before, middle, after = row[word], row[word + 1], row[word + 2]
    return (middle << _ONE) | (before >> _LAST_BIT), middle, (middle >> _ONE) | (after << _LAST_BIT)


@inlined
def _count_of_four(
    first: np.uint64, second: np.uint64, third: np.uint64, fourth: np.uint64
) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Where at least one, at least two, and all four of the bits are set."""
    either_early, either_late = first | second, third | fourth
    both_early, both_late = first & second, third & fourth
    return (
        either_early | either_late,
        both_early | both_late | (either_early & either_late),
        both_early & both_late,
    )
