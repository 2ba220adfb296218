"""Lining up images, maps, truths and masks: by name, by name less an affix, or by position."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

from edgegauge.core.errors import InputError, refuse_all
from edgegauge.core.formatting import counted
from edgegauge.io.sources import Listing, Source, name_some

Row = tuple[Source, ...]
_MOST_FILES_AN_IMAGE = 5
_SEPARATOR = re.compile(r"[_\-. ]")
_LAST_WORD = re.compile(r"[_\-. ][^_\-. ]*[^\W\d_][^_\-. ]*\.\w+$")


class Naming(NamedTuple):
    """One way to name the sources of a listing."""

    #: The position of each source, by its name.
    positions: dict[str, int]
    #: What was dropped from the names, in words.
    dropped: tuple[str, ...] = ()
    drops_prefix: bool = False


class Match(NamedTuple):
    """How one listing lines up with the first."""

    #: For each position in the first that has a partner, the partner's position.
    partners: dict[int, int]
    rule: str = ""


class Paired(NamedTuple):
    """The outcome of pairing."""

    rows: list[Row]
    #: The names that were left out for want of a partner.
    skipped: list[str]
    notes: list[str]


def pair(listings: Sequence[Listing], subset: bool) -> Paired:
    """Line up each listing with the first. With `subset`, what has no partner is left out."""
    listings = _with_subfolders_if_they_pair(_apart(listings))
    first, others = listings[0], listings[1:]
    matches = [_line_up(first, other) for other in others]
    complete = [
        position for position in range(len(first.sources)) if all(position in found.partners for found in matches)
    ]
    notes = [
        *(note for listing in listings for note in listing.notes),
        *(found.rule for found in matches if found.rule),
    ]
    skipped: set[str] = set()
    problems = []
    for other, found in zip(others, matches):
        missing = [source.name for position, source in enumerate(first.sources) if position not in found.partners]
        taken = set(found.partners.values())
        spare = [source.name for position, source in enumerate(other.sources) if position not in taken]
        spare = [] if first.single or other.role == "mask" else spare
        skipped.update(missing, spare)
        # In a LabelMe folder, an image with no file beside it is one that nobody has annotated yet.
        if other.labels is not None and other.origin and other.origin == first.origin and complete and not spare:
            continue
        for role, names in ((other.role, missing), (first.role, spare)):
            if names:
                problems.append(f"no {role} for {name_some(names)}. {_remedy(first, other, found, bool(complete))}")
    if not (subset and complete):
        refuse_all(problems)
    rows = [
        (first.sources[position], *(other.sources[found.partners[position]] for other, found in zip(others, matches)))
        for position in complete
    ]
    if not all(listing.single or listing.ordered for listing in listings):
        rows.sort(key=lambda row: row[0].name)
    return Paired(rows, sorted(skipped), notes)


def match(first: Listing, other: Listing) -> Match:
    """The way of naming the two that pairs the most; of equals, the one that drops the least."""
    best, most = Match({}), min(len(first.sources), len(other.sources))
    options = sorted(product(_namings(first), _namings(other)), key=lambda both: sum(len(n.dropped) for n in both))
    for ours, theirs in options:
        shared = ours.positions.keys() & theirs.positions.keys()
        # One pair among several files is no evidence that their prefixes mean nothing.
        by_chance = len(shared) == 1 < max(len(first.sources), len(other.sources))
        if len(shared) > len(best.partners) and not (by_chance and (ours.drops_prefix or theirs.drops_prefix)):
            sides = [(first.role, ours.dropped), (other.role, theirs.dropped)]
            words = ", and ".join(
                f"{' and '.join(dropped)} from each {role}'s name" for role, dropped in sides if dropped
            )
            best = Match(
                {ours.positions[name]: theirs.positions[name] for name in shared},
                f"Files are paired by dropping {words}." if words else "",
            )
        if len(best.partners) == most:
            break
    return best


def _line_up(first: Listing, other: Listing) -> Match:
    count = len(first.sources)
    if other.role == "mask" and other.single:
        return Match(dict.fromkeys(range(count), 0))
    if (first.single or first.ordered) and (other.single or other.ordered):
        if count != len(other.sources):
            counts = f"{counted(count, first.role)} and {counted(len(other.sources), other.role)}"
            raise InputError(f"got {counts}. Give one of each for every image.")
        found = match(first, other) if first.named and other.named and count > 1 else Match({})
        if all(ours == theirs for ours, theirs in found.partners.items()):
            return Match({position: position for position in range(count)})
        return found
    if not (first.named and other.named):
        raise InputError("arrays have no names to pair with a folder's. Pass a dict by name, or lists of both.")
    if any(len({source.name for source in listing.sources}) < len(listing.sources) for listing in (first, other)):
        raise InputError("two listed files have one name, so they cannot be paired by name. Pass lists of both.")
    return match(first, other)


def _namings(listing: Listing) -> list[Naming]:
    """Every way to name the sources that keeps them apart."""
    sources = listing.sources
    names, pages = [source.name for source in sources], [source.page for source in sources]
    spellings = [(names, [""] * len(names))]
    if any(pages):
        spellings.append(([name.removesuffix(page) for name, page in zip(names, pages)], pages))
    if all(source.matched for source in sources):
        spellings.append(([source.matched for source in sources], pages))
    namings = []
    for stems, endings in spellings:
        folders, _, files = zip(*(stem.rpartition("/") for stem in stems))
        for keep_folders, (prefix, suffix) in product((True, False)[: 1 + any(folders)], _shared_affixes(files)):
            positions = {
                f"{folder * keep_folders}/{file[len(prefix) : len(file) - len(suffix)]}{ending}": position
                for position, (folder, file, ending) in enumerate(zip(folders, files, endings))
            }
            dropped = (*["the folders"] * (not keep_folders), *(f'"{affix}"' for affix in (prefix, suffix) if affix))
            if len(positions) == len(sources):
                namings.append(Naming(positions, dropped, bool(prefix)))
    return namings


def _shared_affixes(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each prefix and suffix that all the names have, cut at a separator, and that leave a stem. Shortest first."""
    start, end = os.path.commonprefix(names), os.path.commonprefix([name[::-1] for name in names])  # noqa: RUF071
    prefixes = ["", *(start[: cut.end()] for cut in _SEPARATOR.finditer(start))]
    suffixes = ["", *(end[: cut.end()][::-1] for cut in _SEPARATOR.finditer(end))]
    shortest = min(map(len, names))
    return (both for both in product(prefixes, suffixes) if len("".join(both)) < max(shortest, 1))


def _apart(listings: Sequence[Listing]) -> list[Listing]:
    """Where images and masks share a folder, a file that one argument picks is dropped from a wider one."""
    files = [{path for source in listing.sources for path in source.paths()} for listing in listings]
    apart = list(listings)
    for (wide, own), (narrow, theirs) in permutations(enumerate(files), 2):
        if not (theirs and theirs < own and listings[wide].origin):
            continue
        rest = [source for source in apart[wide].sources if theirs.isdisjoint(source.paths())]
        without = replace(apart[wide], sources=rest, deeper=None)
        # But one of several maps may also be scored against itself.
        has_images = "image" in (listings[wide].role, listings[narrow].role)
        if rest and (has_images or (listings[narrow].origin and match(without, listings[narrow]).partners)):
            apart[wide] = without
    if (listings[0].role, listings[-1].role) == ("image", "truth") and files[0] == files[-1] and _patterns(apart[-1]):
        raise InputError(f"{apart[-1].origin}: the images and the truths are the same files. {_advice(apart[-1])}")
    return apart


def _with_subfolders_if_they_pair(listings: list[Listing]) -> list[Listing]:
    deeper = [listing.deeper or listing for listing in listings]
    if len(listings) == 1 or not any(listing.deeper for listing in listings) or not all(one.named for one in deeper):
        return listings
    count = len(deeper[0].sources)
    paired = all(
        (other.role == "mask" and other.single) or len(match(deeper[0], other).partners) == len(other.sources) == count
        for other in deeper[1:]
    )
    return deeper if paired else listings


def _remedy(first: Listing, other: Listing, found: Match, some_pair: bool) -> str:
    rule = found.rule or "Files pair by their names without the extension, or without an affix that all of them share."
    wider = max(other, first, key=lambda listing: len(listing.sources))
    if some_pair and not _patterns(wider):
        return f"{rule} Add them, or pass --subset to use the rest."
    return f"{rule} {_advice(wider)} Or list the files, with --pairs."


def _patterns(listing: Listing) -> list[str]:
    """Where a folder has several files for each image, a pattern for each kind."""
    if listing.origin is None or not listing.origin.is_dir():
        return []
    names = sorted({path.name for source in listing.sources for path in source.paths()})
    stems: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if word := _LAST_WORD.search(name):
            stems[word[0]].append(name[: word.start()])
    folder = listing.origin / "**" if any("/" in source.name for source in listing.sources) else listing.origin
    return [
        f"'{folder / ('*' + ending)}'"
        for ending, own in stems.items()
        if len(names) / _MOST_FILES_AN_IMAGE <= len(own) <= len(names) / 2
        and (len(own) > 1 or not any(map(str.isdigit, ending.partition(".")[0])))
        and sum(name.startswith(own[0]) for name in names) > 1
    ]


def _advice(listing: Listing) -> str:
    examples = " or ".join(_patterns(listing)) or "'gt/*_mask.png'"
    return f"Give a pattern, in quotes, whose * stands for the name that they share, such as {examples}."
