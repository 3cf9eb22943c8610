"""Following a line of type that was set again, with slightly other spaces between its words."""

import cv2
import numpy as np
from numba import njit

REACH = 12
"""The pixels by which any part of the line may have moved along it."""

_STEP_PRICE = 1.5  # for moving by one more pixel, in the detail of a usual column


def reflowed(wide: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The columns of `wide` that look most like `wanted`, which is `REACH` shorter at both ends."""
    shifts = _shifts(_strokes(wide), _strokes(wanted), _STEP_PRICE)
    grid: np.ndarray = np.indices(wanted.shape, np.float32)
    grid[1] += cv2.GaussianBlur(shifts[np.newaxis], (0, 0), 2.5)
    return cv2.remap(wide, grid[1], grid[0], cv2.INTER_LINEAR)


def _strokes(picture: np.ndarray) -> np.ndarray:
    """What changes along the line, column by column, with a power of 1 for the usual column."""
    detail = cv2.GaussianBlur(picture, (5, 5), 0.8) - cv2.blur(picture, (9, 1))
    return np.ascontiguousarray(detail.T) / np.sqrt(np.square(detail).mean() * len(detail) + 1e-6)


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _shifts(wide: np.ndarray, wanted: np.ndarray, price: float) -> np.ndarray:
    """Dynamic time warping: for each of the `wanted` columns, how far on it lies in `wide`."""
    length, choices = len(wanted), len(wide) - len(wanted) + 1
    costs = np.zeros((length + 1, choices))
    origins = np.empty((length, choices), np.int64)
    for x in range(length):
        for shift in range(choices):
            best = np.inf
            for before in range(max(shift - 1, 0), min(shift + 2, choices)):
                cost = costs[x, before] + price * abs(before - shift)
                if cost < best:
                    best, origins[x, shift] = cost, before
            for y in range(wanted.shape[1]):
                difference = wide[x + shift, y] - wanted[x, y]
                best += difference * difference
            costs[x + 1, shift] = best
    shifts, shift = np.empty(length, np.float32), 0
    for last in range(choices):
        shift = last if costs[length, last] < costs[length, shift] else shift
    for x in range(length - 1, -1, -1):
        shifts[x], shift = shift, origins[x, shift]
    return shifts
