"""The page in a picture, lying flat. Only the parts that are asked for are straightened."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from logo_classifier.vision import light, poses
from logo_classifier.vision.page import straightening

_CELL_MM, _WARPED_CELL_MM = 0.5, 0.66
_PAGE_PIXELS = 1_000_000
_MOST_PIXELS = 3_000_000
# Warping only interpolates, so thin strokes drop out if each pixel stands for more than these.
_MOST_FOR_A_PIXEL, _MOST_FOR_A_CELL = 3, 6.5


class Sheet(NamedTuple):
    picture: np.ndarray
    shape: tuple[int, int]  # of the flat page, in pixels
    warp: np.ndarray | None = None  # from those to the picture's, unless they are the same

    def gray(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        """A box of the flat page, at full resolution."""
        if self.warp is None:
            return np.ascontiguousarray(light.gray_of(self.picture[top:bottom, left:right]))
        to_picture = self.warp @ poses.of_box((left, top, left + 1, top + 1))
        return light.gray_of(_warped(self.picture, to_picture, (right - left, bottom - top)))

    def cell_size(self, pixels_per_mm: float) -> float:
        """The pixels along a cell. A scan is only ever reduced by a whole factor."""
        if self.warp is not None:
            return min(max(1.0, _WARPED_CELL_MM * pixels_per_mm), *self.shape)
        return min(max(1, round(_CELL_MM * pixels_per_mm)), *self.shape)

    def cells(self, size: float) -> tuple[np.ndarray, np.ndarray | None]:
        """The color of each square of `size` pixels and, in a scan, its darkest gray."""
        height, width = (int(side / size) for side in self.shape)
        if self.warp is None:
            colors = np.empty((height, width, *self.picture.shape[2:]), np.uint8)
            darkest, rows = np.empty((height, width), np.uint8), len(self.picture)
            _reduce(self.picture.reshape(rows, -1), int(size), colors.reshape(height, -1), darkest)
            return colors, darkest
        # A lens spreads a thin stroke over a cell, so one sample of each is enough.
        to_picture = self.warp @ poses.scaling(size, size)
        picture, to_picture = _halved(self.picture, to_picture, (height, width), _MOST_FOR_A_CELL)
        _fetch(picture, poses.bounds(to_picture @ poses.scaling(width, height)))
        return _warped(picture, to_picture, (width, height)), None


def sheet_of(picture: np.ndarray, outline: np.ndarray | None) -> tuple[Sheet, np.ndarray]:
    """The page at a workable size, and the matrix from its pixels to the picture's."""
    if outline is not None:
        to_page, (width, height) = straightening(outline, _PAGE_PIXELS)
        to_picture = poses.from_centers(np.linalg.inv(to_page))
        reduced, warp = _halved(picture, to_picture, (height, width), _MOST_FOR_A_PIXEL)
        return Sheet(reduced, (height, width), warp), to_picture
    height, width = picture.shape[:2]
    if height * width <= _MOST_PIXELS:
        return Sheet(picture, (height, width)), poses.SAME
    factor = min(max(2, int(math.sqrt(height * width / 750_000))), height, width)
    height, width = height // factor, width // factor
    even = picture[: height * factor, : width * factor]
    page = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    return Sheet(page, (height, width)), poses.scaling(factor, factor)


def _halved(
    picture: np.ndarray, to_picture: np.ndarray, shape: tuple[int, int], most: float
) -> tuple[np.ndarray, np.ndarray]:
    """The picture with at most `most` pixels for each of `shape`, and the matrix to match."""
    outline = poses.corners(to_picture @ poses.scaling(shape[1], shape[0]))
    excess = cv2.contourArea(outline.astype(np.float32)) / (shape[0] * shape[1])
    while excess > most and min(picture.shape[:2]) > 1:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        to_picture, excess = poses.scaling(0.5, 0.5) @ to_picture, excess / 4
    return picture, to_picture


def _fetch(picture: np.ndarray, box: np.ndarray) -> None:
    """Read a box into the cache, row by row. A warp reads it aslant, which takes twice as long."""
    left, top, right, bottom = (max(int(side), 0) for side in box.tolist())
    np.atleast_3d(picture)[top:bottom, left:right:21, 0].max(initial=0)


def _warped(picture: np.ndarray, to_picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = poses.to_centers(to_picture)
    return cv2.warpPerspective(picture, matrix, size, None, flags, cv2.BORDER_REPLICATE)


@njit(nogil=True, cache=True)
def _reduce(levels: np.ndarray, size: int, means: np.ndarray, darkest: np.ndarray) -> None:
    """Each square's mean in each channel, and the gray of its lowest levels. Rows are flat."""
    channels = means.shape[1] // darkest.shape[1]
    sums = np.empty(means.shape[1] * size, np.uint16)
    lows = np.empty(len(sums), np.uint8)
    for y in range(len(means)):
        for x in range(len(sums)):
            sums[x] = lows[x] = levels[y * size, x]
        for row in range(y * size + 1, (y + 1) * size):
            own = levels[row]
            for x in range(len(sums)):
                sums[x], lows[x] = sums[x] + own[x], min(lows[x], own[x])
        # The usual cases become SIMD once the compiler knows their strides.
        if size == 2 and channels == 3:
            _reduce_row(sums, lows, 2, 3, means[y], darkest[y])
        elif size == 2:
            _reduce_row(sums, lows, 2, 1, means[y], darkest[y])
        else:
            _reduce_row(sums, lows, size, channels, means[y], darkest[y])


@njit(nogil=True, cache=True, forceinline=True, error_model="numpy")
def _reduce_row(
    sums: np.ndarray,
    lows: np.ndarray,
    size: int,
    channels: int,
    means: np.ndarray,
    darkest: np.ndarray,
) -> None:
    share = (1 << 16) // (size * size)
    for x in range(len(darkest)):
        gray = 0
        for channel in range(channels):
            total, low = 0, 255
            for k in range(size):
                at = np.uint64((x * size + k) * channels + channel)
                total, low = total + sums[at], min(low, lows[at])
            means[np.uint64(x * channels + channel)] = np.uint32(total * share + (1 << 15)) >> 16
            gray += low * (256 if channels == 1 else 77 if channel == 0 else 271 - 121 * channel)
        darkest[x] = np.uint16(gray + 128) >> 8
