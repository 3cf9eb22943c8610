"""Connected ink, and the ruled lines that must not count as part of it."""

import cv2
import numpy as np
from numba import njit

PRINT, VIVID = 1, 2

_RULE_MM = 42.0
_RULE_PIECE_MM = 4.0
_RULE_CELLS = 3.2


def kinds(
    edges: np.ndarray, chroma: np.ndarray | None, faintest: float, vivid: float
) -> np.ndarray:
    """The flags `PRINT` and `VIVID` for each cell, in one picture so that they turn as one."""
    found: np.ndarray = cv2.threshold(edges, faintest, PRINT, cv2.THRESH_BINARY)[1]
    if chroma is not None:
        found |= cv2.threshold(chroma, vivid, VIVID, cv2.THRESH_BINARY)[1]
    return found


def blots(mask: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """One row for each connected piece of `mask`, from the top down: box, cells, darkness sum."""
    return _measure(_runs_of(mask), darkness)


def without_rules(mask: np.ndarray, per_mm: float) -> np.ndarray:
    """The mask less its long thin lines: rules, frames, edges of bands and of the scanner's lid."""
    mask, piece = mask.copy(), 2 * round(_RULE_PIECE_MM * per_mm / 2) + 1
    upright = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((piece, 1), np.uint8))
    for axis, source, shortest in (1, upright, 1), (0, mask, piece):
        runs = _runs_of(source, shortest)
        _erase_thin(mask, runs, _measure(runs, mask), axis, _RULE_MM * per_mm)
    return mask


def _runs_of(mask: np.ndarray, shortest: int = 1) -> np.ndarray:
    """Each run of ink along the rows, from a length up: row, start, end, and the piece it is in."""
    cells = np.zeros(mask.size // 8 * 8 + 8, np.uint8)
    cells[: mask.size] = mask.ravel()
    return _runs(_changes(cells.view("<u8")), len(mask), mask.shape[1], shortest)


@njit(nogil=True, cache=True)
def _changes(words: np.ndarray) -> np.ndarray:
    """The cells that differ from the one before. Most words of eight cells have none."""
    changes = np.empty(8 * len(words), np.int32)
    count, last = 0, np.uint64(0)
    for k in range(len(words)):
        differing = words[k] ^ (words[k] << np.uint64(8) | last)
        last = words[k] >> np.uint64(56)
        if differing:
            for cell in range(8):
                changes[np.uint64(count)] = 8 * k + cell
                count += differing >> np.uint64(8 * cell) & np.uint64(255) != 0
    return changes[:count]


@njit(nogil=True, cache=True)
def _runs(changes: np.ndarray, height: int, width: int, shortest: int) -> np.ndarray:
    runs = np.empty((len(changes) // 2 + height, 4), np.int32)
    count = above = y = 0
    for k in range(0, len(changes), 2):
        at = changes[k]
        # Ink at the end of a row and at the start of the next has no change between.
        while at < changes[k + 1]:
            while at >= (y + 1) * width:
                y += 1
            start, end = at - y * width, min(changes[k + 1] - y * width, width)
            at += end - start
            if end - start < shortest:
                continue
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, end, count
            while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] < start):
                above += 1
            other, own = above, count
            while runs[other, 0] < y and runs[other, 1] <= end:
                root = other
                while runs[root, 3] != root:
                    runs[root, 3] = runs[runs[root, 3], 3]
                    root = runs[root, 3]
                runs[max(root, own), 3] = min(root, own)
                own = min(root, own)
                other += 1
            count += 1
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
        total = 0
        for x in range(np.uint32(start), np.uint32(end)):
            total += darkness[np.uint32(y), x]
        piece[5] += total
    return pieces[:count]


@njit(nogil=True, cache=True)
def _erase_thin(
    mask: np.ndarray, runs: np.ndarray, pieces: np.ndarray, axis: int, shortest: float
) -> None:
    for k in range(len(runs)):
        piece = runs[k, 3]
        length = pieces[piece, axis + 2] - pieces[piece, axis]
        if length > shortest and pieces[piece, 4] < _RULE_CELLS * length:
            for x in range(runs[k, 1], runs[k, 2]):
                mask[runs[k, 0], x] = 0
