"""Finding a small picture near a given place by trying it everywhere."""

import numpy as np
from numba import njit


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def slide(
    picture: np.ndarray, wanted: np.ndarray, x: int, y: int, reach: int, ceiling: float
) -> tuple[int, int, float]:
    """Where, within `reach` of (x, y), the top left of `wanted` fits best, and the correlation.

    `wanted` is float32, with mean 0 and length 1. Levels above `ceiling` count as that.
    """
    height, width = wanted.shape
    left, top = max(x - reach, 0), max(y - reach, 0)
    across = min(x + reach + width, picture.shape[1]) - left
    down = min(y + reach + height, picture.shape[0]) - top
    if across < width or down < height:
        return x, y, 0.0
    # With rows of one length in both, each place is a single long product, which suits SIMD.
    window, padded = np.empty(down * across, np.float32), np.zeros(height * across, np.float32)
    sums = np.zeros((down + 1, across + 1, 2))
    for row in range(down):
        total = squares = 0.0
        for column in range(across):
            level = window[row * across + column] = min(picture[top + row, left + column], ceiling)
            total, squares = total + level, squares + level * level
            sums[row + 1, column + 1, 0] = sums[row, column + 1, 0] + total
            sums[row + 1, column + 1, 1] = sums[row, column + 1, 1] + squares
            if row < height and column < width:
                padded[row * across + column] = wanted[row, column]
    length = (height - 1) * across + width
    best_row = best_column = 0
    best = 0.0
    # Every other place is tried, as on a chessboard, and then those around the best.
    for around in range(2):
        from_row, from_column = best_row, best_column
        for row in range(down - height + 1):
            for column in range((row + around) % 2, across - width + 1, 2):
                if around and abs(row - from_row) + abs(column - from_column) > 1:
                    continue
                start, product = np.uint64(row * across + column), np.float32(0)
                for i in range(np.uint64(length)):
                    product += window[start + i] * padded[i]
                bottom, right = row + height, column + width
                total = sums[bottom, right, 0] - sums[row, right, 0]
                total += sums[row, column, 0] - sums[bottom, column, 0]
                squares = sums[bottom, right, 1] - sums[row, right, 1]
                squares += sums[row, column, 1] - sums[bottom, column, 1]
                spread = max(squares - total * total / wanted.size, 4.0 * wanted.size)
                if product / np.sqrt(spread) > best:
                    best_row, best_column, best = row, column, product / np.sqrt(spread)
    return left + best_column, top + best_row, best
