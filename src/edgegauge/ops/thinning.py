"""Guo-Hall thinning as boolean logic on packed planes."""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, unsigned
from edgegauge.ops.planes import Packing

_BLOCK_WORDS = 64
_ONE, _LAST_BIT = unsigned(1), unsigned(63)


def thin(mask: Array) -> Array:
    """Thin a boolean map to convergence."""
    packing = Packing(mask.shape[0], mask.shape[1], reach=1)
    plane = packing.pack(mask)
    thin_planes(plane[None], packing)
    return packing.unpack(plane)


def has_solid_block(mask: Array) -> bool:
    """Whether any 2x2 block is all set."""
    pairs = mask[1:] & mask[:-1]
    return bool((pairs[:, 1:] & pairs[:, :-1]).any())


def thin_planes(planes: Array, packing: Packing) -> None:
    """Thin a stack of planes in place."""
    due_until, changed = np.empty((2, packing.words // _BLOCK_WORDS + 1), np.int64)
    _thin_planes(planes, packing.stride, packing.margin, np.empty(packing.words, np.uint64), due_until, changed)


@kernel
def _thin_planes(planes: Array, stride: int, margin: int, removed: Array, due_until: Array, changed: Array) -> None:
    """Thin each plane in place. A block of words is looked at only in the two passes after something near it changed.

    `removed` holds one pass's pixels to remove, `changed` the blocks that have any, and `due_until` the last
    pass in which each block must be looked at.
    """
    first, last = margin * stride, planes.shape[1] - margin * stride
    blocks = (last - first + _BLOCK_WORDS - 1) // _BLOCK_WORDS
    rows_apart = (stride + 1) // _BLOCK_WORDS
    for index in range(len(planes)):
        plane = planes[index]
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
    found = unsigned(0)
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
def _three_abreast(row: Array, word: int) -> tuple[int, int, int]:
    """The west neighbours, the pixels and the east neighbours of `row[word + 1]`."""
    before, middle, after = row[word], row[word + 1], row[word + 2]
    return (middle << _ONE) | (before >> _LAST_BIT), middle, (middle >> _ONE) | (after << _LAST_BIT)


@inlined
def _count_of_four(first: int, second: int, third: int, fourth: int) -> tuple[int, int, int]:
    """Where at least one, at least two, and all four of the bits are set."""
    either_early, either_late = first | second, third | fourth
    both_early, both_late = first & second, third & fourth
    return (either_early | either_late, both_early | both_late | (either_early & either_late), both_early & both_late)
