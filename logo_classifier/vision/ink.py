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
    trim = round(_RULE_PIECE_MM * per_mm / 2)
    for _ in range(2):
        mask = cv2.transpose(mask)
        long = cv2.erode(mask, np.ones((1, 2 * trim + 1), np.uint8), borderValue=(0,))
        runs = _runs_of(long, trim)
        pieces = _measure(runs, mask)
        length = pieces[:, 2] - pieces[:, 0]
        ruled = (length > _RULE_MM * per_mm) & (pieces[:, 4] < _RULE_CELLS * length)
        if ruled.any():
            _erase(mask, runs[ruled[runs[:, 3]]])
    return mask


def _runs_of(mask: np.ndarray, grow: int = 0) -> np.ndarray:
    """The mask's runs, each longer by `grow` at both ends."""
    x, y, width, height = cv2.boundingRect(mask)
    if not width:
        return np.empty((0, 4), np.int32)
    rim = grow + 1
    inked = mask[y : y + height, x : x + width]
    padded = cv2.copyMakeBorder(inked, 0, 0, rim, rim, cv2.BORDER_CONSTANT, value=0).ravel()
    changes = (padded[1:] != padded[:-1]).nonzero()[0]
    if grow:
        changes[::2] -= grow
        changes[1::2] += grow
    runs = _runs(changes, width + 2 * rim)
    runs[:, 0] += y
    runs[:, 1:3] += x - grow
    return runs


@njit(nogil=True, cache=True)
def _runs(changes: np.ndarray, width: int) -> np.ndarray:
    """Each run between two changes along the rows: row, start, end, and the piece it is in."""
    count = len(changes) // 2
    runs = np.empty((count, 4), np.int32)
    above = y = 0
    for k in range(count):
        while changes[2 * k] >= (y + 1) * width:
            y += 1
        start, end = changes[2 * k] - y * width, changes[2 * k + 1] - y * width
        runs[k, 0], runs[k, 1], runs[k, 2], runs[k, 3] = y, start, end, k
        while changes[2 * above + 1] < changes[2 * k] - width:
            above += 1
        other, own = above, k
        while changes[2 * other] <= changes[2 * k + 1] - width:
            root = other
            while runs[root, 3] != root:
                runs[root, 3] = runs[runs[root, 3], 3]
                root = runs[root, 3]
            runs[max(root, own), 3] = min(root, own)
            own = min(root, own)
            other += 1
    # A run points to an earlier one, so one pass turns the links into piece numbers.
    pieces = 0
    for k in range(count):
        if runs[k, 3] == k:
            runs[k, 3] = pieces
            pieces += 1
        else:
            runs[k, 3] = runs[runs[k, 3], 3]
    return runs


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
