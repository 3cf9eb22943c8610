"""Regions that might be a logo: connected ink, merged at several distances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

# The widest gap across, the widest gap down, and the least height of a blot that joins, in mm.
_MERGES = np.array(
    [
        (0.7, -1.0, 0.0),  # words
        (0.0, -1.0, 0.0),  # letters that touch
        (1.6, -1.0, 0.0),
        (3.2, -1.0, 0.0),  # lines
        (7.0, -1.0, 0.0),  # spaced capitals
        (0.7, 0.7, 0.0),
        (1.7, 1.7, 0.0),
        (3.2, 3.2, 0.0),  # blocks
        (6.0, 5.0, 0.0),
        (2.0, 2.0, 3.4),  # a logo without the small print beside it
        (4.5, 4.5, 3.4),
        (9.0, 6.0, 4.5),
    ]
)
_FEW_MERGES = np.array([(0.0, -1.0, 0.0), (1.2, 1.2, 0.0), (4.5, 4.5, 3.4)])
_SMALL_PRINT_MM = 3.4
_MOST_BLOTS = 6000


@dataclass(frozen=True, eq=False)
class Regions:
    """One entry for each region."""

    boxes: np.ndarray  # (regions, 4), in cells
    glyph: np.ndarray  # the height of its typical blot, in mm
    mass: np.ndarray  # its ink, as square mm of black
    core: np.ndarray  # 1 for one whole thing; less where small print takes up some of its box

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, chosen: np.ndarray) -> "Regions":
        return Regions(self.boxes[chosen], self.glyph[chosen], self.mass[chosen], self.core[chosen])

    @property
    def widths(self) -> np.ndarray:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @property
    def heights(self) -> np.ndarray:
        return self.boxes[:, 3] - self.boxes[:, 1]

    def inverted(self, width: int, height: int) -> "Regions":
        """The same regions on the page turned upside down."""
        corner = np.array([width, height] * 2, np.int32)
        return replace(self, boxes=np.ascontiguousarray(corner - self.boxes[:, [2, 3, 0, 1]]))

    @classmethod
    def join(cls, sets: Sequence["Regions"]) -> "Regions":
        """All the sets, with each box once."""
        joined = cls(*map(np.concatenate, zip(*(vars(s).values() for s in sets), strict=True)))
        return joined[_distinct(joined.boxes)]


def propose(blots: np.ndarray, per_mm: float, *, few: bool = False) -> Regions:
    """Every distinct group of `ink.blots` that has the size of a logo or of a line of print."""
    if not len(blots):
        return Regions(np.empty((0, 4), np.int32), *np.empty((3, 0)))
    blots = blots[_fit_to_merge(blots, per_mm)]
    if len(blots) > _MOST_BLOTS:
        blots = blots[np.sort(np.argsort(-blots[:, 4], kind="stable")[:_MOST_BLOTS])]
    groups = _merge(blots, (_FEW_MERGES if few else _MERGES) * per_mm, _SMALL_PRINT_MM * per_mm)
    groups = groups[_sized(groups, per_mm)]
    groups = groups[_distinct(groups[:, :4])]
    return Regions(
        groups[:, :4].astype(np.int32),
        groups[:, 4] / per_mm,
        groups[:, 5] / (255 * per_mm**2),
        groups[:, 6],
    )


def _distinct(boxes: np.ndarray) -> np.ndarray:
    """The first of each set of equal boxes."""
    keys = boxes.astype(np.uint16, order="C").view(np.uint64).ravel()
    order = keys.argsort(kind="stable")
    ordered, first = keys[order], np.ones(len(keys), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return order[first]


@njit(nogil=True, cache=True)
def _fit_to_merge(blots: np.ndarray, per_mm: float) -> np.ndarray:
    fit = np.empty(len(blots), np.bool_)
    for k in range(len(blots)):
        width, height = (blots[k, 2] - blots[k, 0]) / per_mm, (blots[k, 3] - blots[k, 1]) / per_mm
        # A frame or a long stroke of a pen would swallow all that lies within its box.
        sprawling = width * height > 2500 and blots[k, 4] < 0.08 * width * height * per_mm * per_mm
        fit[k] = max(width, height) >= 1.1 and not sprawling
    return fit


@njit(nogil=True, cache=True)
def _sized(groups: np.ndarray, per_mm: float) -> np.ndarray:
    sized = np.empty(len(groups), np.bool_)
    for k in range(len(groups)):
        across, down = groups[k, 2] - groups[k, 0], groups[k, 3] - groups[k, 1]
        sized[k] = (
            1.7 <= min(across, down) / per_mm <= 85 and 5 <= max(across, down) / per_mm <= 200
        )
    return sized


@njit(nogil=True, cache=True)
def _merge(blots: np.ndarray, merges: np.ndarray, small_print: float) -> np.ndarray:
    """The groups at each merge distance: box, glyph height, summed darkness, core share."""
    count = len(blots)
    # A blot is as large as the tallest in its word, so that no word is cut in two.
    statures = np.empty(count, np.int32)
    for a in range(count):
        statures[a] = blots[a, 3] - blots[a, 1]
    words = _link(blots, statures, merges[:1])[0]
    for a in range(count):
        statures[_root(words, a)] = max(statures[_root(words, a)], statures[a])
    for a in range(count):
        statures[a] = statures[_root(words, a)]
    parents = _link(blots, statures, merges)

    groups = np.empty((len(merges) * count, 7))
    # For each group: its cells, its tallest blot, and the box of its large blots.
    extra = np.empty((count, 6))
    slots = np.empty(count, np.int64)
    total = 0
    for level in range(len(merges)):
        start = total
        for a in range(count):
            height = blots[a, 3] - blots[a, 1]
            if statures[a] < merges[level, 2]:
                slots[a] = -1
                continue
            if parents[level, a] == a:
                slots[a] = total
                total += 1
                group, more = groups[slots[a]], extra[slots[a] - start]
                group[0] = group[1] = more[2] = more[3] = np.inf
                group[2] = group[3] = group[4] = group[5] = 0
                more[0] = more[1] = more[4] = more[5] = 0
            else:
                slots[a] = slots[parents[level, a]]
            group, more = groups[slots[a]], extra[slots[a] - start]
            _enclose(group, 0, blots[a])
            group[4] += min(height, 2 * (blots[a, 2] - blots[a, 0])) * blots[a, 4]
            group[5] += blots[a, 5]
            more[0] += blots[a, 4]
            more[1] = max(more[1], height)
        for a in range(count):
            if slots[a] >= 0:
                more = extra[slots[a] - start]
                if statures[a] >= min(0.55 * more[1], max(small_print, 0.2 * more[1])):
                    _enclose(more, 2, blots[a])
        for slot in range(start, total):
            group, more = groups[slot], extra[slot - start]
            group[4] /= more[0]
            group[6] = (more[4] - more[2]) * (more[5] - more[3])
            group[6] /= (group[2] - group[0]) * (group[3] - group[1])
    return groups[:total]


@njit(nogil=True, cache=True)
def _link(blots: np.ndarray, statures: np.ndarray, merges: np.ndarray) -> np.ndarray:
    """At each merge distance, for each blot, an earlier blot of its group or else itself."""
    parents = np.empty((len(merges), len(blots)), np.int32)
    widest = farthest = 0.0
    for level in range(len(merges)):
        widest, farthest = max(widest, merges[level, 0]), max(farthest, merges[level, 1])
        for a in range(len(blots)):
            parents[level, a] = a
    for a in range(len(blots)):
        for b in range(a + 1, len(blots)):
            if blots[b, 1] - blots[a, 3] > farthest:
                break
            across = max(blots[a, 0] - blots[b, 2], blots[b, 0] - blots[a, 2])
            if across > widest:
                continue
            down = blots[b, 1] - min(blots[a, 3], blots[b, 3])
            height_a, height_b = blots[a, 3] - blots[a, 1], blots[b, 3] - blots[b, 1]
            lower, stature = min(height_a, height_b), min(statures[a], statures[b])
            # To share a line, blots overlap by half their height and are of a size.
            in_line = -2 * down >= lower and (across <= 0 or max(height_a, height_b) < 4 * lower)
            for level in range(len(merges)):
                near = in_line if merges[level, 1] < 0 else down <= merges[level, 1]
                if near and across <= merges[level, 0] and stature >= merges[level, 2]:
                    first, second = _root(parents[level], a), _root(parents[level], b)
                    parents[level, max(first, second)] = min(first, second)
    return parents


@njit(nogil=True, cache=True)
def _root(parents: np.ndarray, member: int) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@njit(nogil=True, cache=True)
def _enclose(row: np.ndarray, at: int, blot: np.ndarray) -> None:
    row[at], row[at + 1] = min(row[at], blot[0]), min(row[at + 1], blot[1])
    row[at + 2], row[at + 3] = max(row[at + 2], blot[2]), max(row[at + 3], blot[3])
