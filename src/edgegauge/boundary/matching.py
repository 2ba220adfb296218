"""An exact maximum-worth matching of detected to true pixels, repaired from one map to the next.

Each pixel has a price of at least 0. The prices of two pixels within the radius add up to at least
their pair's worth, and to exactly that if they are matched; a free pixel's price is 0. Together these
prove the matching optimal. A change breaks only the last rule, at one pixel, and one search mends it.

No graph is stored. A pixel is its bit's position in `_Market.present`, which holds the detected plane
and then the true one, and its neighbours are read from the other plane through a `Window`.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, trailing_zeros, unsigned

_PIXEL = np.dtype([("price", np.int32), ("partner", np.uint32), ("distance", np.int32), ("via", np.uint32)])
# Position 0 lies in the blank margin, so it can stand for no pixel.
_FREE = 0
_UNREACHED = 2**31 - 1
_STRIP_BITS = 32
_ONE = unsigned(1)


class Window(NamedTuple):
    """The disc round a pixel, cut into strips of a row that are packed side by side into words."""

    #: For each strip: its first pixel's offset, its mask, and its place in its word.
    strips: Array
    #: Where each word's strips start, and where the last word's end.
    first_strips: Array
    #: For each bit of each word: its pixel's offset, and the worth of a pair that far apart.
    bits: Array
    #: The worth of a pair at no distance.
    full_worth: int


class Matches(NamedTuple):
    """One annotator's matchings."""

    #: The number of pairs for each plane.
    pairs: Array
    #: The plane of true pixels that the last plane matches.
    recalled: Array
    #: For the last plane, the partner of each pixel that is present.
    partner: Array


class _Market(NamedTuple):
    present: Array
    #: `present` in halves, from which any strip is one shifted load.
    half_words: Array
    matched: Array
    pixels: Array
    #: For one search: the far side's pixels with a distance; those at the present one; those beyond it.
    reached: Array
    nearest: Array
    frontier: Array
    frontier_distance: Array


@lru_cache(maxsize=16)
def window(radius_px: float, stride: int) -> Window:
    """The window of a radius in planes that have `stride` words to a row."""
    full_worth, reach = math.ceil(10_000 * radius_px), int(radius_px)
    first_strips, used = [0], 0
    strips: list[tuple[int, int, int]] = []
    bits: list[tuple[int, int]] = []
    for dy in range(-reach, reach + 1):
        row = [dx for dx in range(-reach, reach + 1) if math.hypot(dy, dx) <= radius_px]
        for start in range(0, len(row), _STRIP_BITS):
            strip = row[start : start + _STRIP_BITS]
            if used + len(strip) > 64:
                first_strips.append(len(strips))
                bits += [(0, 0)] * (64 - used)
                used = 0
            strips.append((64 * stride * dy + strip[0], (1 << len(strip)) - 1, used))
            bits += [(64 * stride * dy + dx, full_worth - round(100 * math.hypot(dy, dx))) for dx in strip]
            used += len(strip)
    return Window(np.array(strips), np.array([*first_strips, len(strips)]), np.array(bits, np.int32), full_worth)


def match(planes: Array, truth: Array, near_truth: Array, disc: Window, used: Array) -> Matches:
    """Match each plane in turn against one truth, and add its matched pixels to that plane of `used`.

    `near_truth` must hold every pixel within the radius of the truth.
    """
    positions = 64 * len(truth)
    present = np.concatenate([np.zeros_like(truth), truth])
    market = _Market(
        present,
        present.view(np.uint32),
        np.zeros_like(present),
        np.empty(2 * positions, _PIXEL),
        *np.empty((4, positions), np.uint32),
    )
    pairs = np.empty(len(planes), np.int64)
    _match_planes(planes, near_truth, market, disc, np.empty(positions, np.uint32), pairs, used)
    return Matches(pairs, market.matched[len(truth) :], market.pixels["partner"])


@kernel
def _match_planes(
    planes: Array, near_truth: Array, market: _Market, disc: Window, changed: Array, pairs: Array, used: Array
) -> None:
    words = len(near_truth)
    for word in range(words, 2 * words):
        bits = market.present[word]
        while bits:
            _enter(market, 64 * word + signed(trailing_zeros(bits)))
            bits &= bits - _ONE
    matches = 0
    for index in range(len(planes)):
        changes = _list_changes(planes[index], near_truth, market.present, changed)
        # Orphans keep their prices while the newcomers search, so a contour that moves is rematched on the spot.
        for change in range(changes):
            pixel = changed[change]
            if _is_set(market.present, pixel):
                _flip(market.present, pixel)
                orphan = changed[change] = market.pixels[pixel]["partner"]
                if orphan != _FREE:
                    market.pixels[orphan]["partner"] = _FREE
                    _flip(market.matched, pixel)
                    _flip(market.matched, orphan)
                    matches -= 1
        for newcomers in (True, False):
            for change in range(changes):
                pixel = changed[change]
                if pixel == _FREE or (pixel < 64 * words) != newcomers:
                    continue
                if newcomers:
                    _flip(market.present, pixel)
                    _enter(market, pixel)
                if market.pixels[pixel]["partner"] == _FREE:
                    matches += _settle(market, disc, signed(pixel), newcomers)
        pairs[index] = matches
        plane_used = used[index]
        for word in range(words):
            plane_used[word] |= market.matched[word]


@inlined
def _list_changes(plane: Array, near_truth: Array, present: Array, changed: Array) -> int:
    """List the pixels that come or go, shuffled: in raster order each would push a whole contour along."""
    count = 0
    for word in range(len(plane)):
        bits = (plane[word] & near_truth[word]) ^ present[word]
        while bits:
            scrambled = unsigned(count + 1) * unsigned(0x9E3779B97F4A7C15)
            slot = (scrambled >> unsigned(32)) * unsigned(count + 1) >> unsigned(32)
            changed[unsigned(count)] = changed[slot]
            changed[slot] = 64 * word + signed(trailing_zeros(bits))
            count += 1
            bits &= bits - _ONE
    return count


@inlined
def _settle(market: _Market, disc: Window, start: int, is_new: bool) -> int:
    """Lower a free pixel's price to 0 or match it, by Dijkstra over slacks. Returns the pairs gained.

    The search ends at a free pixel of the other side, or where a price on the start's side reaches 0.
    """
    pixels, side_size = market.pixels, 32 * len(market.present)
    across = side_size if start < side_size else -side_size
    if is_new:
        # The full worth is a feasible price; the search lowers it to the least one, and on from there.
        pixels[unsigned(start)]["price"] = disc.full_worth
    own, distance, limit, end = start, 0, signed(_UNREACHED), start
    reached = nearest = scanned = frontier = 0
    while True:
        spent = distance + pixels[unsigned(own)]["price"]
        if spent < limit:
            limit, end = spent, own
            if limit == distance:
                break
        for word in range(len(disc.first_strips) - 1):
            improving = _improving_bits(market, disc, word, own + across, spent, limit)
            while improving:
                bit = disc.bits[unsigned(64 * word) + trailing_zeros(improving)]
                improving &= improving - _ONE
                other = own + across + bit[0]
                state = pixels[unsigned(other)]
                through, is_first = spent + state["price"] - bit[1], state["distance"] == _UNREACHED
                # Every list is written and only some advance, because these branches cannot be predicted.
                market.reached[unsigned(reached)] = market.frontier[unsigned(frontier)] = other
                market.nearest[unsigned(nearest)] = other
                reached += is_first
                nearest += through == distance
                frontier += is_first & (through != distance)
                state["distance"], state["via"] = through, own
                if state["partner"] == _FREE and through < limit:
                    limit, end = through, other
        if scanned == nearest and distance < limit:
            distance, nearest, frontier = _advance(market, frontier, distance, limit)
            scanned = 0
        if distance >= limit:
            break
        own = signed(pixels[market.nearest[unsigned(scanned)]]["partner"])
        scanned += 1
    _reprice(market, reached, limit)
    pixels[unsigned(start)]["price"] -= limit
    return _augment(market, start, end, side_size)


@inlined
def _improving_bits(market: _Market, disc: Window, word: int, centre: int, spent: int, limit: int) -> int:
    """The neighbours, in one word of the window, that this pixel brings nearer."""
    bits, improving = _window_word(market.half_words, disc, word, centre), unsigned(0)
    while bits:
        place = trailing_zeros(bits)
        bits &= bits - _ONE
        bit = disc.bits[unsigned(64 * word) + place]
        state = market.pixels[unsigned(centre + bit[0])]
        improving |= unsigned(spent + state["price"] - bit[1] < min(limit, state["distance"])) << place
    return improving


@inlined
def _advance(market: _Market, frontier: int, distance: int, limit: int) -> tuple[int, int, int]:
    """Move on to the next distance. Frontiers are short and full of ties, so a scan beats a heap."""
    least, kept, nearest = limit, 0, 0
    for slot in range(frontier):
        other = market.frontier[slot]
        known = market.pixels[other]["distance"]
        market.frontier[unsigned(kept)], market.frontier_distance[unsigned(kept)] = other, known
        kept += known > distance
        least = min(least, known + (signed(known <= distance) << 32))
    for slot in range(kept if least < limit else 0):
        market.nearest[unsigned(nearest)] = market.frontier[slot]
        nearest += market.frontier_distance[slot] == least
    return least, nearest, kept


@inlined
def _window_word(half_words: Array, disc: Window, word: int, centre: int) -> int:
    bits, strips = unsigned(0), disc.strips
    for strip in range(unsigned(disc.first_strips[word]), unsigned(disc.first_strips[word + 1])):
        position = centre + strips[strip, 0]
        low = unsigned(position >> 5)
        loaded = unsigned(half_words[low]) | unsigned(half_words[low + _ONE]) << unsigned(32)
        bits |= (loaded >> unsigned(position & 31) & unsigned(strips[strip, 1])) << unsigned(strips[strip, 2])
    return bits


@inlined
def _reprice(market: _Market, reached: int, limit: int) -> None:
    for slot in range(reached):
        state = market.pixels[market.reached[slot]]
        rise = max(limit - state["distance"], 0)
        state["price"] += rise
        market.pixels[state["partner"]]["price"] -= rise
        state["distance"] = _UNREACHED


@inlined
def _augment(market: _Market, start: int, end: int, side_size: int) -> int:
    """Swap the pairs along the path from `end` back to `start`."""
    if end == start:
        return 0
    pixels = market.pixels
    gained = (end < side_size) != (start < side_size)
    other = end
    if not gained:
        other = signed(pixels[unsigned(end)]["partner"])
        pixels[unsigned(end)]["partner"] = _FREE
    while other != _FREE:
        own = pixels[unsigned(other)]["via"]
        released = signed(pixels[own]["partner"])
        pixels[own]["partner"], pixels[unsigned(other)]["partner"] = other, own
        other = released
    _flip(market.matched, start)
    _flip(market.matched, end)
    return int(gained)


@inlined
def _enter(market: _Market, pixel: int) -> None:
    state = market.pixels[unsigned(pixel)]
    state["price"], state["partner"], state["distance"] = 0, _FREE, _UNREACHED


@inlined
def _is_set(plane: Array, pixel: int) -> bool:
    return bool(plane[unsigned(pixel >> 6)] >> unsigned(pixel & 63) & _ONE)


@inlined
def _flip(plane: Array, pixel: int) -> None:
    plane[unsigned(pixel >> 6)] ^= _ONE << unsigned(pixel & 63)
