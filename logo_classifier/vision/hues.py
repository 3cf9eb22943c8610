"""Whether two aligned patterns are printed in the same colors."""

import math

import numpy as np
from numba import njit


def color_difference(seen: np.ndarray, taught: np.ndarray, covered: float = 0.0) -> float:
    """How far the hues of aligned levels are from the nearest taught, relative to ink.

    The cells that differ most are left out, as far as the mark is `covered` by other ink.
    """
    cells = _hue_differences(seen, taught)
    if covered:
        cells = np.sort(cells)[:, : round(cells.shape[1] * (1 - min(covered, 0.25)))]
    return math.sqrt(min(cells.sum(axis=1).tolist()))


@njit(nogil=True, cache=True)
def _hue_differences(seen: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """For each taught pattern and cell, the squared difference in what its ink has besides gray."""
    cells = np.empty((len(taught), len(seen) // 3))
    for k in range(len(taught)):
        own = other = 1e-12
        for i in range(len(seen)):
            own, other = own + (255.0 - seen[i]) ** 2, other + (255.0 - taught[k, i]) ** 2
        own, other = own**-0.5, other**-0.5
        for cell in range(cells.shape[1]):
            total = squares = 0.0
            for i in range(3 * cell, 3 * cell + 3):
                difference = (255.0 - seen[i]) * own - (255.0 - taught[k, i]) * other
                total, squares = total + difference, squares + difference**2
            cells[k, cell] = max(squares - total**2 / 3, 0.0)
    return cells
