"""Which way the print runs, and which way up it is."""

import cv2
import numpy as np
from numba import njit

_POINTS = 900
_COARSE = np.radians(np.arange(-45, 135, 1.0))
_SLANTS = np.arange(-24.5, 25)
_STEEP = np.radians(3)
_FINE = np.radians(np.arange(-0.8, 0.9, 0.2))


def skew(mask: np.ndarray) -> float:
    """The angle in radians, within 45 degrees, at which the ink falls most sharply into lines."""
    found = cv2.findNonZero(mask)
    if found is None or len(found) < _POINTS // 8:
        return 0.0
    found = found.reshape(-1, 2)
    points = found[:: len(found) // _POINTS + 1].astype(np.float32)
    span = sum(mask.shape) + 2
    sharpness = _sharpness(points, _COARSE, span, 0.5)
    # A lone logo has no lines to go by.
    if sharpness.max() < 3 * np.sort(sharpness)[len(sharpness) // 2]:
        return 0.0
    around = _COARSE[sharpness.argmax()] + _FINE
    points = found[:: len(found) // (3 * _POINTS) + 1].astype(np.float32)
    angle = around[_sharpness(points, around, span, 1.0).argmax()]
    off = float((angle + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    # The slanting sides of a logo on an empty page must not turn it out of the picture.
    return 0.0 if abs(off) > _STEEP and _longest_line(points, angle) < min(mask.shape) / 4 else off


def slant(mask: np.ndarray) -> float:
    """The degrees at which a small piece of print falls into lines, or 0 if it does not."""
    found = cv2.findNonZero(mask)
    if found is None:
        return 0.0
    points = found.reshape(-1, 2).astype(np.float32)
    sharpness = _sharpness(points, np.radians(_SLANTS), sum(mask.shape) + 2, 1.0)
    best = float(_SLANTS[sharpness.argmax()])
    # Steeper lines are a drawing's, such as the sides of a hexagon.
    return best if sharpness.max() > 1.8 * np.median(sharpness) and abs(best) < 20 else 0.0


def runs_down(mask: np.ndarray, per_mm: float) -> bool:
    """Whether the lines of an unskewed page are vertical: its gaps close better downward."""
    gap = 2 * round(0.8 * per_mm) + 1
    across, down = (
        cv2.countNonZero(cv2.dilate(mask, np.ones(shape, np.uint8)))
        for shape in ((1, gap), (gap, 1))
    )
    # Smearing along a line adds little, since the next letter is already there. Lines mostly run
    # along the short side, and on a till slip, whose type is on a grid, always.
    height, width = mask.shape
    return across > down * min(max(height / width, 0.7), 2.2) ** 0.3


def upside_down(lines: np.ndarray, darkness: np.ndarray, per_mm: float) -> float:
    """Evidence that a page with these text lines (boxes) is upside down; above 0 means likely.

    Lines start at a common margin and end raggedly, and more letters rise than descend.
    """
    if len(lines) < 4:
        return 0.0

    def flush(ends: np.ndarray) -> float:
        return float(((np.abs(ends[:, None] - ends) <= per_mm).sum(axis=1) > 3).sum())

    margins = (flush(lines[:, 2]) - flush(lines[:, 0])) / np.sqrt(len(lines))
    leans = _leans(lines, darkness)
    lean = -np.clip(leans.sum() / np.sqrt(np.square(leans).sum() + 1e-9), -4, 4)
    # Scripts that run from right to left, and columns of figures, are flush right too.
    return float(lean + min(margins, max(2 * lean, 0)))


def doubts(lines: int, upside_down: float, *, photographed: bool) -> tuple[int, ...]:
    """The quarter turns by which the page may still be off, given that evidence."""
    if lines < 8:
        return 1, 2, 3
    return (2,) if abs(upside_down) < (5 if photographed else 3.5) else ()


def _longest_line(points: np.ndarray, angle: float) -> float:
    """The length of the line at this angle that has the most points."""
    across = (points @ (-np.sin(angle), np.cos(angle)) // 2).astype(int)
    across -= across.min()
    along = points[across == np.bincount(across).argmax()] @ (np.cos(angle), np.sin(angle))
    return float(np.ptp(along))


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _sharpness(points: np.ndarray, angles: np.ndarray, span: int, scale: float) -> np.ndarray:
    """For each angle, the summed squared steps in the count of points along its normal."""
    result = np.empty(len(angles))
    counts = np.empty(int(2 * span * scale) + 2, np.int32)
    for k in range(len(angles)):
        sine, cosine = np.sin(angles[k]) * scale, np.cos(angles[k]) * scale
        for i in range(len(counts)):
            counts[i] = 0
        for i in range(len(points)):
            counts[np.uint32(points[i, 1] * cosine - points[i, 0] * sine + span * scale)] += 1
        total = 0
        for i in range(len(counts) - 2):
            step = counts[i + 2] - counts[i]
            total += step * step
        result[k] = total
    return result


@njit(nogil=True, cache=True)
def _leans(lines: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """For each line, how far its heaviest rows lie below its center of ink."""
    result = np.empty(len(lines))
    for k in range(len(lines)):
        left, top, right, bottom = lines[k, 0], lines[k, 1], lines[k, 2], lines[k, 3]
        total = moment = heavy_total = heavy_moment = 1e-9
        for y in range(top, bottom):
            ink = 0.0
            for x in range(left, right):
                ink += darkness[y, x]
            total += ink
            moment += ink * y
            heavy_total += ink**3
            heavy_moment += ink**3 * y
        result[k] = heavy_moment / heavy_total - moment / total
    return result
