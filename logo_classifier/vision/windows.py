"""The network's 384 inputs: four windows on a region, 32 cells in each, 3 colors in each cell.

The windows are the region's quadrants, in reading order. Each has 4 rows of 8 cells.
"""

import cv2
import numpy as np
from numba import njit

ROWS, COLUMNS = 8, 16
INPUTS = ROWS * COLUMNS * 3
SKETCH = 32
_SIDE = 16
_FAINTEST = 2.0  # in gray levels; less contrast than this is not stretched to full size


def _in_window_order(grid: np.ndarray) -> np.ndarray:
    return grid.reshape(2, ROWS // 2, 2, COLUMNS // 2, -1).swapaxes(1, 2).reshape(-1, grid.shape[2])


# A region is sampled once on a square grid. In any turn, a cell is two squares of that grid.
_SQUARES = np.arange(_SIDE * _SIDE).reshape(_SIDE, _SIDE)
_CELLS = np.array(
    [
        _in_window_order(np.rot90(_SQUARES, turns).reshape(ROWS, 2, COLUMNS).swapaxes(1, 2))
        for turns in range(4)
    ]
)
_PLACES = _in_window_order(np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS, 1)).ravel()
_BLOCKS = _PLACES // COLUMNS // 2 * (COLUMNS // 2) + _PLACES % COLUMNS // 2


def integral_of(picture: np.ndarray) -> np.ndarray:
    """The summed-area table that `sample` reads: (height + 1, width + 1, channels)."""
    return np.atleast_3d(cv2.integral(picture, sdepth=cv2.CV_32S))


def sample(integral: np.ndarray, boxes: np.ndarray, turns: tuple[int, ...] = (0,)) -> np.ndarray:
    """Mean levels, 0 to 255, for each box in these quarter turns: (boxes, turns, 384).

    What lies outside the picture is cut off the box.
    """
    levels = np.empty((len(boxes), len(turns), INPUTS), np.float32)
    _sample(integral, np.ascontiguousarray(boxes, np.float64), _CELLS[list(turns)], levels)
    return levels


def standardize(levels: np.ndarray) -> np.ndarray:
    """Patterns (..., 384) with each one's mean and contrast removed, so that light cannot count."""
    levels = np.ascontiguousarray(levels, np.float32)
    return _standardize(levels.reshape(-1, INPUTS)).reshape(levels.shape)


def sketch(patterns: np.ndarray) -> np.ndarray:
    """Unit vectors of 32 gray values, for finding the neurons that are worth asking."""
    return _sketch(patterns, _BLOCKS)


def as_picture(pattern: np.ndarray) -> np.ndarray:
    """A standardized pattern as an RGB picture of 8 by 16 cells."""
    cells = np.empty((ROWS * COLUMNS, 3))
    cells[_PLACES] = pattern.reshape(-1, 3)
    return (
        np.interp(cells, (cells.min(), cells.max() + 1e-6), (0, 255))
        .astype(np.uint8)
        .reshape(ROWS, COLUMNS, 3)
    )


@njit(nogil=True, cache=True, fastmath={"contract"})
def _sample(integral: np.ndarray, boxes: np.ndarray, cells: np.ndarray, levels: np.ndarray) -> None:
    height, width, channels = integral.shape[0] - 1, integral.shape[1] - 1, integral.shape[2]
    sums = np.empty((_SIDE + 1, _SIDE + 1, 3))
    squares = np.empty((_SIDE * _SIDE, 3), np.float32)
    for k in range(len(boxes)):
        left = min(max(boxes[k, 0], 0.0), width - 0.5)
        top = min(max(boxes[k, 1], 0.0), height - 0.5)
        across = max(min(boxes[k, 2], width) - left, 0.5) / _SIDE
        down = max(min(boxes[k, 3], height) - top, 0.5) / _SIDE
        for row in range(_SIDE + 1):
            y = np.uint32(min(int(top + row * down), height - 1))
            v = top + row * down - y
            for column in range(_SIDE + 1):
                x = np.uint32(min(int(left + column * across), width - 1))
                u = left + column * across - x
                for c in range(channels):
                    upper = integral[y, x, c] * (1 - u) + integral[y, x + 1, c] * u
                    lower = integral[y + 1, x, c] * (1 - u) + integral[y + 1, x + 1, c] * u
                    sums[row, column, c] = upper + (lower - upper) * v
        share = 0.5 / (across * down)
        for row in range(_SIDE):
            for column in range(_SIDE):
                for color in range(3):
                    c = min(color, channels - 1)
                    total = sums[row + 1, column + 1, c] - sums[row + 1, column, c]
                    total += sums[row, column, c] - sums[row, column + 1, c]
                    squares[row * _SIDE + column, color] = total * share
        for turn in range(levels.shape[1]):
            for cell in range(cells.shape[1]):
                first, second = np.uint32(cells[turn, cell, 0]), np.uint32(cells[turn, cell, 1])
                for c in range(3):
                    levels[k, turn, 3 * cell + c] = squares[first, c] + squares[second, c]


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _standardize(levels: np.ndarray) -> np.ndarray:
    patterns = np.empty(levels.shape, np.float32)
    for k in range(len(levels)):
        total = power = np.float32(0)
        for i in range(INPUTS):
            total += levels[k, i]
        for i in range(INPUTS):
            patterns[k, i] = levels[k, i] - total / np.float32(INPUTS)
            power += patterns[k, i] * patterns[k, i]
        gain = np.float32(1 / max(np.sqrt(power / INPUTS), _FAINTEST))
        for i in range(INPUTS):
            patterns[k, i] *= gain
    return patterns


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _sketch(patterns: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    sketches = np.zeros((len(patterns), SKETCH), np.float32)
    for k in range(len(patterns)):
        # A block has two neighboring cells from each of two rows.
        for cell in range(0, len(blocks), 2):
            total = np.float32(0)
            for i in range(6):
                total += patterns[k, 3 * cell + i]
            sketches[k, np.uint64(blocks[cell])] += total
        power = np.float32(1e-12)
        for i in range(SKETCH):
            power += sketches[k, i] * sketches[k, i]
        for i in range(SKETCH):
            sketches[k, i] /= np.sqrt(power)
    return sketches
