"""White print on a colored band, turned into colored print on white to read as any other."""

from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision import light

_GRID_MM = 2.0
_LIGHTEST, _LIGHTEST_AMONG_SHADOWS = 190, 130
_LEAST_LENGTH_MM = 130
_DEPTH_MM = (7, 75)
_RIM = 4  # cells


class Band(NamedTuple):
    outline: np.ndarray  # its corners, in cells
    color: np.ndarray
    gray: float

    def reversed_in(
        self, picture: np.ndarray, cell: float = 1, origin: tuple[int, int] = (0, 0)
    ) -> np.ndarray:
        """A picture with the band's color and white exchanged.

        It has `cell` pixels to a cell, and starts at the pixel `origin` of the page.
        """
        polygon = ((self.outline + 0.5) * cell - origin).astype(np.int32)
        inside = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), polygon, 1)
        x, y, width, height = cv2.boundingRect(inside)
        picture, part = picture.copy(), np.s_[y : y + height, x : x + width]
        if width:
            ink = np.minimum(np.abs(np.arange(256) - self.gray) / max(255 - self.gray, 1), 1)
            gray, ground = light.gray_of(picture[part]), np.array(self.gray)
            if picture.ndim == 3:
                gray, ground = cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB), self.color
            table = (255 - np.multiply.outer(ink, 255 - ground)).round().astype(np.uint8)
            cv2.copyTo(cv2.LUT(gray, table[:, np.newaxis]), inside[part], picture[part])
        # The band's own edge would otherwise be left as a frame.
        return cv2.polylines(picture, [polygon], True, (255,) * 3, round(_RIM * cell))

    def blanked_in(self, cells: np.ndarray) -> np.ndarray:
        blanked = cv2.fillConvexPoly(cells.copy(), self.outline, 255)
        return cv2.polylines(blanked, [self.outline], True, 255, _RIM)


def find_bands(
    colors: np.ndarray, tone: np.ndarray, per_mm: float, *, even: bool
) -> tuple[Band, ...]:
    """Each solid dark strip that runs across most of the page."""
    lightest = _LIGHTEST if even else _LIGHTEST_AMONG_SHADOWS
    step = max(1, round(_GRID_MM * per_mm))
    dark = (tone[step // 2 :: step, step // 2 :: step] < lightest).view(np.uint8)
    length = _LEAST_LENGTH_MM * per_mm / step
    if np.count_nonzero(dark) < length * 3:
        return ()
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
            ground = colors[::2, ::8][inked[::2, ::8] > 0][np.newaxis]
            gray = float(np.median(light.gray_of(ground)))
            bands.append(Band(hull.reshape(-1, 2), np.median(ground[0], axis=0), gray))
    return tuple(bands)


def _bears_dark_print(tone: np.ndarray, hull: np.ndarray) -> bool:
    """Whether a strip is a shadow or a tint, on which print reads as it does on paper."""
    inside = np.zeros_like(tone)
    cv2.fillConvexPoly(inside, hull, 1)
    cv2.polylines(inside, [hull], True, 0, 8)
    levels = tone[inside > 0].astype(np.int16)
    levels = levels - levels.mean() if len(levels) else levels
    return bool(np.count_nonzero(levels < -50) > np.count_nonzero(levels > 50))
