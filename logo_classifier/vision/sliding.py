"""Finding a small picture near a given place by trying it everywhere."""

import numpy as np
from numba import njit


def slide(
    picture: np.ndarray, wanted: np.ndarray, x: int, y: int, reach: int
) -> tuple[int, int, float]:
    """Where, within `reach` of (x, y), the top left of `wanted` fits best, and the correlation.

    Both are float32, and `wanted` has mean 0 and length 1.
    """
    # Type changes quickly along a line, so only rows are skipped at first.
    x, y, correlation = _slide(picture, wanted, x, y, reach, 2)
    return _slide(picture, wanted, x, y, 1, 1) if correlation > 0.3 else (x, y, correlation)


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _slide(
    picture: np.ndarray, wanted: np.ndarray, x: int, y: int, reach: int, step: int
) -> tuple[int, int, float]:
    height, width = wanted.shape
    first = max(x - reach, 0)
    count = min(x + reach, picture.shape[1] - width) + 1 - first
    best_x, best_y, best = x, y, 0.0
    for top in range(max(y - reach, 0), min(y + reach, picture.shape[0] - height) + 1, step):
        for k in range(count):
            total = squares = product = np.float32(0)
            for row in range(height):
                for column in range(width):
                    level = picture[np.uint32(top + row), np.uint32(first + k + column)]
                    total += level
                    squares += level * level
                    product += level * wanted[row, column]
            alike = product / np.sqrt(
                max(float(squares - total * total / wanted.size), 4.0 * wanted.size)
            )
            if alike > best:
                best_x, best_y, best = first + k, top, alike
    return best_x, best_y, best
