"""Connected ink, and the ruled lines that must not count as part of it."""

import cv2
import numpy as np
from numba import njit

_RULE_MM = 42.0
_RULE_PIECE_MM = 4.0
_RULE_CELLS = 3.2


def blots(mask: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """One row for each connected piece of `mask`, from the top down: box, cells, darkness sum."""
    return _measure(_runs(mask, np.int64(1)), darkness)


def without_rules(mask: np.ndarray, per_mm: float) -> np.ndarray:
    """The mask less its long thin lines: rules, frames, edges of bands and of the scanner's lid."""
    piece = np.int64(max(2, round(_RULE_PIECE_MM * per_mm)))
    for _ in range(2):
        mask = cv2.transpose(mask)
        runs = _runs(mask, piece)
        pieces = _measure(runs, mask)
        length = pieces[:, 2] - pieces[:, 0]
        ruled = (length > _RULE_MM * per_mm) & (pieces[:, 4] < _RULE_CELLS * length)
        _erase(mask, runs[ruled[runs[:, 3]]])
    return mask


@njit(nogil=True, cache=True)
def _runs(mask: np.ndarray, shortest: np.int64) -> np.ndarray:
    """Each horizontal run of the mask: row, start, end, and the number of the piece it is in."""
    height, width = mask.shape
    runs = np.empty((height * (width // 2 + 1), 4), np.int32)
    edges = np.empty(width + 2, np.int32)
    count = above = 0
    for y in range(height):
        found = inside = 0
        for x in range(width):
            ink = 1 if mask[y, x] else 0
            edges[found] = x
            found += ink ^ inside
            inside = ink
        edges[found] = width
        row = count
        for k in range(0, found, 2):
            start, end = edges[k], edges[k + 1]
            if end - start < shortest:
                continue
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, end, count
            while above < row and runs[above, 2] < start:
                above += 1
            other, own = above, count
            while other < row and runs[other, 1] <= end:
                root = other
                while runs[root, 3] != root:
                    runs[root, 3] = runs[runs[root, 3], 3]
                    root = runs[root, 3]
                runs[max(root, own), 3] = min(root, own)
                own = min(root, own)
                other += 1
            count += 1
        above = row
    # A run points to an earlier one, so one pass turns the links into piece numbers.
    pieces = 0
    for k in range(count):
        if runs[k, 3] == k:
            runs[k, 3] = pieces
            pieces += 1
        else:
            runs[k, 3] = runs[runs[k, 3], 3]
    return runs[:count]


@njit(nogil=True, cache=True)
def _measure(runs: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    pieces = np.empty((len(runs), 6), np.int32)
    count = 0
    for k in range(len(runs)):
        y, start, end, piece = runs[k, 0], runs[k, 1], runs[k, 2], pieces[runs[k, 3]]
        if runs[k, 3] == count:
            piece[0], piece[1], piece[2], piece[4], piece[5] = start, y, end, 0, 0
            count += 1
        piece[0], piece[2], piece[3] = min(piece[0], start), max(piece[2], end), y + 1
        piece[4] += end - start
        for x in range(start, end):
            piece[5] += darkness[y, x]
    return pieces[:count]


@njit(nogil=True, cache=True)
def _erase(mask: np.ndarray, runs: np.ndarray) -> None:
    for k in range(len(runs)):
        for x in range(runs[k, 1], runs[k, 2]):
            mask[runs[k, 0], x] = 0
