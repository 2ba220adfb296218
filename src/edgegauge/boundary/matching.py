"""An exact maximum-worth matching of detected to true pixels, repaired from one map to the next.

Each pixel has a price of at least 0. The prices of two pixels within the radius add up to at least
their pair's worth, and to exactly that if they are matched; a free pixel's price is 0. Together these
prove the matching optimal. A change breaks only the last rule, at one pixel, and one search mends it.

A pair is worth twice what the protocol says, and 1 more. Among equally good matchings that picks one
with the most pairs, so their number does not depend on the maps that came before.

No graph is stored: a pixel's neighbours are two runs of numbers, as `bands` explains.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from edgegauge.boundary.bands import LANES, Bands, number_pixels
from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, trailing_zeros, unsigned
from edgegauge.ops.planes import Packing

# Pixels are numbered from 1, so 0 can stand for no pixel.
_FREE = 0
# The distances of a pixel outside any search: one that is in the map can be reached, and no other.
_UNREACHED, _ABSENT = 2**30, -(2**30)
_NO_KEY = 2**62
_FEW_KEYS = 8
# In a long list a pixel is put only a short way back, so that searches which follow each other stay in the cache.
_LONG_LIST, _SHORT_WAY = 2048, 512
_ONE = unsigned(1)
# Numba widens all arithmetic to 64 bits. Narrowing each step again puts twice the lanes in a vector.
_narrow: Callable[[Any], int] = np.int32  # type: ignore[assignment]


class _Market(NamedTuple):
    #: The words of a plane that hold candidates: where each is, its candidates, and those in the map now.
    words: Array
    candidates: Array
    present: Array
    #: The plane of detected pixels that are matched.
    matched: Array
    #: For each pixel.
    price: Array
    partner: Array
    #: For each pixel that a search reaches: how far it is, from which pixel, and its place in `frontier`.
    distance: Array
    via: Array
    place: Array
    #: For one search: the far side's pixels with a distance; those not yet scanned, as distance << 32 | pixel,
    #: and then _NO_KEY; and the ones among them that are known to be at the present distance.
    reached: Array
    frontier: Array
    nearest: Array
    #: For one map: the entries of `words` that change, the pixels that come, and the true ones whose partners go.
    changed: Array
    newcomers: Array
    orphans: Array
    #: The worth of a pair at each squared distance within the radius.
    worth: Array


class Matching:
    """One annotator's matching, which follows a series of maps.

    `candidates` is a plane with every pixel of those maps that is within the radius of the truth.
    """

    def __init__(self, truth: Array, candidates: Array, packing: Packing, radius_px: float) -> None:
        self._bands, self._margin = number_pixels(truth, candidates, packing), packing.margin
        pixels, words = len(self._bands.x), np.flatnonzero(candidates).astype(np.uint32)
        via, place, reached, nearest, changed, newcomers, orphans = np.empty((7, pixels), np.uint32)
        self._market = _Market(
            words=words,
            candidates=candidates[words],
            present=np.zeros(len(words), np.uint64),
            matched=np.zeros_like(candidates),
            price=np.zeros(pixels, np.int32),
            partner=np.zeros(pixels, np.uint32),
            distance=np.full(pixels, _ABSENT, np.int32),
            via=via,
            place=place,
            reached=reached,
            frontier=np.full(pixels, _NO_KEY),
            nearest=nearest,
            changed=changed,
            newcomers=newcomers,
            orphans=orphans,
            worth=_worths(radius_px),
        )
        self._market.distance[1 : self._bands.first_detected] = _UNREACHED
        self._pairs = 0

    def follow(self, planes: Array, used: Array | None = None, missed: Array | None = None) -> Array:
        """The number of pairs in each plane in turn.

        Its matched pixels are added to that plane of `used`, and its free true pixels to that plane of `missed`.
        """
        pairs = np.empty(len(planes), np.int64)
        used, missed = (planes[:0] if wanted is None else wanted for wanted in (used, missed))
        _follow(planes, self._bands, self._market, self._pairs, pairs, used, missed)
        self._pairs = int(pairs[-1])
        return pairs

    def pairs(self) -> tuple[Array, Array]:
        """The (row, column) of the detected pixel and of the true pixel in each pair of the last plane."""
        true = np.flatnonzero(self._market.partner[: self._bands.first_detected])
        places = np.column_stack([self._bands.y - self._margin, self._bands.x])
        return places[self._market.partner[true]], places[true]


@lru_cache(maxsize=16)
def _worths(radius_px: float) -> Array:
    distances = np.sqrt(np.arange(int(radius_px**2) + 2))
    worths = math.ceil(10_000 * radius_px) - np.rint(100 * distances[distances <= radius_px])
    return (2 * worths + 1).astype(np.int32)


@kernel
def _follow(
    planes: Array, bands: Bands, market: _Market, matches: int, pairs: Array, used: Array, missed: Array
) -> None:
    """Bring the market to each plane in turn, starting with `matches` pairs. It is optimal after each.

    Fills `pairs`, and adds to `used` and `missed` unless they are empty.
    """
    for index in range(len(planes)):
        newcomers, orphans = _apply_changes(planes[index], bands, market)
        matches -= orphans
        if newcomers >= bands.first_detected:
            newcomers, orphans, matches = _start_afresh(bands, market, newcomers), 0, 0
        # Orphans keep their prices while the newcomers search, so a contour that moves is rematched on the spot.
        for turn in range(newcomers + orphans):
            pixel = market.newcomers[turn] if turn < newcomers else market.orphans[turn - newcomers]
            if turn < newcomers:
                # The full worth is a feasible price; the search lowers it to the least one, and on from there.
                market.price[pixel], market.distance[pixel] = market.worth[0], _UNREACHED
            if market.partner[pixel] == _FREE:
                matches += _settle(bands, market, signed(pixel))
        pairs[index] = matches
        if len(used):
            plane_used = used[index]
            for word in market.words:
                plane_used[word] |= market.matched[word]
        if len(missed):
            for true in range(1, bands.first_detected):
                word, bit = _bit_of(bands, true)
                missed[index, word] |= bit * unsigned(market.partner[true] == _FREE)


@inlined
def _apply_changes(plane: Array, bands: Bands, market: _Market) -> tuple[int, int]:
    """Take out the pixels that go. Returns how many newcomers and orphans have been listed."""
    changes = newcomers = orphans = 0
    for entry in range(len(market.words)):
        market.changed[unsigned(changes)] = entry
        changes += plane[market.words[entry]] & market.candidates[entry] != market.present[entry]
    for change in range(changes):
        entry = market.changed[change]
        word = market.words[entry]
        before, after = market.present[entry], plane[word] & market.candidates[entry]
        going, coming = before & ~after, after & ~before
        market.present[entry] = after
        market.matched[word] &= after
        while going:
            pixel = bands.number[64 * signed(word) + signed(trailing_zeros(going))]
            going &= going - _ONE
            orphan = market.orphans[unsigned(orphans)] = market.partner[pixel]
            orphans += orphan != _FREE
            market.partner[orphan] = market.partner[pixel] = _FREE
            market.distance[pixel] = _ABSENT
        while coming:
            pixel = bands.number[64 * signed(word) + signed(trailing_zeros(coming))]
            _shuffle_in(market.newcomers, newcomers, pixel)
            coming &= coming - _ONE
            newcomers += 1
    for count in range(orphans):
        _shuffle_in(market.orphans, count, market.orphans[count])
    return newcomers, orphans


@inlined
def _shuffle_in(pixels: Array, count: int, pixel: int) -> None:
    """Add to a list at a scrambled place: in raster order, each search would push a whole contour along.

    The pixel's number differs from one annotator to the next, so their ties fall apart, as the reference's do.
    """
    scrambled = unsigned(pixel) * unsigned(0x9E3779B97F4A7C15)
    span = count + 1 if count < _LONG_LIST else _SHORT_WAY
    slot = unsigned(count + 1 - span) + ((scrambled >> unsigned(32)) * unsigned(span) >> unsigned(32))
    pixels[unsigned(count)] = pixels[slot]
    pixels[slot] = pixel


@inlined
def _start_afresh(bands: Bands, market: _Market, newcomers: int) -> int:
    """Free every pixel and make the true ones the newcomers, because they are fewer. Returns their number."""
    for pixel in market.newcomers[:newcomers]:
        market.distance[pixel] = _UNREACHED
    for pixel in range(len(market.price)):
        market.price[pixel], market.partner[pixel] = 0, _FREE
    for word in range(len(market.matched)):
        market.matched[word] = 0
    for pixel in range(1, bands.first_detected):
        _shuffle_in(market.newcomers, pixel - 1, pixel)
    return bands.first_detected - 1


@inlined
def _settle(bands: Bands, market: _Market, start: int) -> int:
    """Lower a free pixel's price to 0 or match it, by Dijkstra over slacks. Returns the pairs gained.

    The search ends at a free pixel of the other side, or where a price on the start's side reaches 0.
    """
    own, distance, limit, end = start, 0, signed(_UNREACHED), start
    reached = nearest = frontier = 0
    while True:
        spent = distance + market.price[unsigned(own)]
        if spent < limit:
            limit, end = spent, own
            if limit == distance:
                break
        x, y, corner = bands.x[unsigned(own)], bands.y[unsigned(own)], signed(bands.corner[unsigned(own)])
        upper, upper_end = _run(bands, corner)
        lower, lower_end = _run(bands, corner + bands.band_cells)
        while True:
            improving = _improving(bands, market, upper, upper_end, lower, lower_end, x, y, spent, limit)
            while improving:
                lane = signed(trailing_zeros(improving))
                improving &= improving - _ONE
                other = unsigned(lane + (upper if lane < LANES else lower - LANES))
                squared = (bands.x[other] - x) * (bands.x[other] - x) + (bands.y[other] - y) * (bands.y[other] - y)
                through = signed(spent + market.price[other] - market.worth[unsigned(squared)])
                # Every list is written and only some advance, because these branches cannot be predicted.
                is_first = market.distance[other] == _UNREACHED
                place = signed(market.place[other])
                place += (frontier - place) * is_first
                market.reached[unsigned(reached)] = market.nearest[unsigned(nearest)] = other
                market.frontier[unsigned(place)] = through << 32 | signed(other)
                market.distance[other], market.via[other], market.place[other] = through, own, place
                reached += is_first
                frontier += is_first
                nearest += through == distance
                if (market.partner[other] == _FREE) & (through < limit):
                    limit, end = through, signed(other)
            upper, lower = min(upper + LANES, upper_end), min(lower + LANES, lower_end)
            if upper + lower == upper_end + lower_end:
                break
        if nearest:
            nearest -= 1
            other = unsigned(market.nearest[unsigned(nearest)])
        else:
            key = _least_key(market.frontier, frontier)
            distance, other = key >> 32, unsigned(key & 0xFFFFFFFF)
        if distance >= limit:
            break
        frontier -= 1
        _take_out(market, other, frontier)
        own = signed(market.partner[other])
    _reprice(market, reached, limit)
    market.price[unsigned(start)] -= limit
    return _augment(bands, market, start, end)


@inlined
def _run(bands: Bands, cell: int) -> tuple[int, int]:
    return signed(bands.first[unsigned(cell)]), signed(bands.first[unsigned(cell + bands.window_cells)])


@inlined
def _improving(
    bands: Bands,
    market: _Market,
    upper: int,
    upper_end: int,
    lower: int,
    lower_end: int,
    x: int,
    y: int,
    spent: int,
    limit: int,
) -> int:
    """A bit for each of the next pixels of two runs: whether the pixel at (x, y) brings it nearer."""
    bits = np.uint32(0)
    for lane in range(LANES):
        above = _improves(bands, market, unsigned(upper + lane), x, y, spent, limit)
        below = _improves(bands, market, unsigned(lower + lane), x, y, spent, limit)
        bits = np.uint32(bits | np.uint32(np.uint32(above | below << LANES) << np.uint32(lane)))
    in_upper, in_lower = (1 << min(upper_end - upper, LANES)) - 1, (1 << min(lower_end - lower, LANES)) - 1
    return unsigned(signed(bits) & (in_upper | in_lower << LANES))


@inlined
def _improves(bands: Bands, market: _Market, other: int, x: int, y: int, spent: int, limit: int) -> int:
    """Whether the pair costs less than the room that is left. That needs no square root and no table:

    round(100 d) < room exactly when 10,000 d^2 <= room (room - 1).
    """
    across, down = _narrow(bands.x[other] - x), _narrow(bands.y[other] - y)
    squared = _narrow(across * across + down * down)
    bound = min(market.distance[other], _narrow(limit))
    room = _narrow(_narrow(bound - market.price[other] + _narrow(market.worth[0] - spent + 1)) >> 1)
    capped = min(room, _narrow(2**15))
    fits = _narrow(10_000 * squared) <= _narrow(capped * (capped - 1))
    return _narrow(fits & (room > _narrow(0)) & (squared < _narrow(len(market.worth))))


@inlined
def _least_key(keys: Array, count: int) -> int:
    """Frontiers are short, so a scan beats a heap. Reading a few spare keys spares a branch."""
    least = _NO_KEY
    for slot in range(_FEW_KEYS):
        least = min(least, keys[slot])
    for slot in range(_FEW_KEYS, count + _FEW_KEYS - 1 & -_FEW_KEYS):
        least = min(least, keys[unsigned(slot)])
    return least


@inlined
def _take_out(market: _Market, pixel: int, last: int) -> None:
    """Fill a pixel's place in the frontier with the last key."""
    place, key = market.place[pixel], market.frontier[unsigned(last)]
    market.frontier[place], market.place[unsigned(key & 0xFFFFFFFF)] = key, place
    market.frontier[unsigned(last)] = _NO_KEY


@inlined
def _reprice(market: _Market, reached: int, limit: int) -> None:
    for slot in range(reached):
        pixel = market.reached[slot]
        rise = max(limit - market.distance[pixel], 0)
        market.price[pixel] += rise
        market.price[market.partner[pixel]] -= rise
        market.distance[pixel], market.frontier[slot] = _UNREACHED, _NO_KEY


@inlined
def _augment(bands: Bands, market: _Market, start: int, end: int) -> int:
    """Swap the pairs along the path from `end` back to `start`."""
    if end == start:
        return 0
    gained = (end < bands.first_detected) != (start < bands.first_detected)
    other = end
    if not gained:
        other = signed(market.partner[unsigned(end)])
        market.partner[unsigned(end)] = _FREE
    while other != _FREE:
        own = market.via[unsigned(other)]
        released = signed(market.partner[own])
        market.partner[own], market.partner[unsigned(other)] = other, own
        other = released
    for pixel in (start, end):
        word, bit = _bit_of(bands, pixel)
        market.matched[word] ^= bit * unsigned(pixel >= bands.first_detected)
    return int(gained)


@inlined
def _bit_of(bands: Bands, pixel: int) -> tuple[int, int]:
    """A pixel's word in a plane, and its bit there."""
    position = signed(bands.y[unsigned(pixel)]) * bands.row_bits + signed(bands.x[unsigned(pixel)])
    return unsigned(position >> 6), _ONE << unsigned(position & 63)
