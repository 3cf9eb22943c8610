"""White print on a colored band, turned into colored print on white to read as any other."""

import cv2
import numpy as np

from logo_classifier.vision import light

_GRID_MM = 2.0
_LIGHTEST, _LIGHTEST_AMONG_SHADOWS = 190, 130
_LEAST_LENGTH_MM = 130
_DEPTH_MM = (7, 75)


def find_bands(tone: np.ndarray, per_mm: float, *, even: bool) -> list[np.ndarray]:
    """The corners, in cells, of each solid dark strip that runs across most of the page."""
    lightest = _LIGHTEST if even else _LIGHTEST_AMONG_SHADOWS
    step = max(1, round(_GRID_MM * per_mm))
    dark = (tone[step // 2 :: step, step // 2 :: step] < lightest).astype(np.uint8)
    length = _LEAST_LENGTH_MM * per_mm / step
    if dark.sum() < length * 3:
        return []
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    bands = []
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        center, sides, angle = cv2.minAreaRect(contour)
        short, long = sorted(side + 1 for side in sides)
        if not (long > max(length, 2.8 * short) and short < _DEPTH_MM[1] * per_mm / step):
            continue
        # The grid tells the strip's edges only to a step, so they are found again in the cells.
        around = np.zeros_like(tone)
        wide = [(at + 0.5) * step for at in center], [(side + 3) * step for side in sides], angle
        cv2.fillConvexPoly(around, cv2.boxPoints(wide).round().astype(np.int32), 1)
        inked = cv2.morphologyEx(around * (tone < lightest), cv2.MORPH_OPEN, np.ones((3, 3)))
        hull = cv2.convexHull(cv2.findNonZero(inked))
        area = cv2.contourArea(hull)
        deep = area > _DEPTH_MM[0] * per_mm * long * step
        straight = even or area > 0.9 * np.prod(cv2.minAreaRect(hull)[1])
        filled = cv2.countNonZero(inked) > 0.7 * area
        if deep and straight and filled and not _bears_dark_print(tone, hull):
            bands.append(hull.reshape(-1, 2))
    return bands


def _bears_dark_print(tone: np.ndarray, hull: np.ndarray) -> bool:
    """Whether a strip is a shadow or a tint, on which print reads as it does on paper."""
    inside = np.zeros_like(tone)
    cv2.fillConvexPoly(inside, hull, 1)
    cv2.polylines(inside, [hull], True, 0, 8)
    levels = tone[inside > 0].astype(np.int16)
    levels = levels - levels.mean() if len(levels) else levels
    return bool(np.count_nonzero(levels < -50) > np.count_nonzero(levels > 50))


def reverse(picture: np.ndarray, band: np.ndarray, cell: int) -> np.ndarray:
    """The picture, which has `cell` pixels to a cell, with the band's color and white exchanged."""
    polygon = band * cell + cell // 2
    x, y, width, height = cv2.boundingRect(polygon)
    rim = 2 * cell
    left, top = max(x - rim, 0), max(y - rim, 0)
    picture = picture.copy()
    patch = picture[top : y + height + rim, left : x + width + rim]
    inside = np.zeros(patch.shape[:2], np.uint8)
    cv2.fillConvexPoly(inside, polygon - np.array([left, top], np.int32), 1)
    ground = np.median(patch[::cell, ::8][inside[::cell, ::8] > 0], axis=0)
    gray = light.gray_of(patch)
    level = float(np.median(gray[::cell, ::8][inside[::cell, ::8] > 0]))
    ink = np.minimum(np.abs(np.arange(256) - level) / max(255 - level, 1), 1)
    table = (255 - np.multiply.outer(ink, 255 - ground)).round().astype(np.uint8)
    spread = gray if patch.ndim == 2 else cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB)
    cv2.copyTo(cv2.LUT(spread, table[:, np.newaxis]), inside, patch)
    # The band's own edge would otherwise be left as a frame.
    cv2.polylines(patch, [polygon - np.array([left, top], np.int32)], True, (255,) * 3, 2 * rim)
    return picture
