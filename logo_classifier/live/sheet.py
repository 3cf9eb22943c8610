"""One look at a sheet, and whether another look shows the same sheet.

Letters from one sender share their logo, layout and much of their text, so the whole print is
compared, tile by tile, leaving out whatever a hand covers.
"""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from logo_classifier.vision.page import find_page, straightening

_PIXELS = 500_000  # A4 at 72 dpi, where words differ and a nudge changes little.
_CELL = 8  # Pixels a side of the cells in which the paper's color is estimated.
_TILE = 32
_SLACK = 5  # How far a tile may have moved, by curl or an error in the outline.
_INK = 24  # Out of 255, how much darker than the paper print is at the least.
_DIM = 90
_FEWEST_TILES = 3
_FEWEST_TILES_OF_TEXT = 12


class Imprint:
    """The print and the paper in a straightened picture."""

    def __init__(self, page: np.ndarray) -> None:
        self.gray = cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
        paper = cv2.morphologyEx(self.gray, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        # Dividing by the paper removes shadows; the floor keeps noise in the dark from being ink.
        ink = cv2.divide(paper - self.gray, np.maximum(paper, _DIM), scale=255)
        self.ink = cv2.GaussianBlur(ink, (5, 5), 0.9)
        self._grid = page.shape[1] // _TILE, page.shape[0] // _TILE

        halves = cv2.resize(page, None, fx=2 / _CELL, fy=2 / _CELL, interpolation=cv2.INTER_NEAREST)
        colors = cv2.blur(cv2.morphologyEx(halves, cv2.MORPH_CLOSE, np.ones((3, 3))), (2, 2))
        colors = colors[::2, ::2].astype(np.float32) + 8
        level = colors.mean(axis=2)
        white = np.median(colors[level >= np.quantile(level, 0.7)], axis=0)
        self.brightness = float(white.mean()) - 8
        light = level / white.mean()
        tint = np.ptp(colors / white, axis=2) / light
        self._cover = _reaching_rim((tint > 0.16) | (light < 0.45))
        self.inked = self._per_tile((self.ink > _INK).astype(np.float32), _TILE) > 0.04
        under = self._per_tile(self._cover.astype(np.float32), _TILE // _CELL) == 1
        if _looks_printed(self.inked, under):  # Print shows through a shadow, not through a hand.
            self._cover[:] = False

        hidden = cv2.dilate(self._cover.view(np.uint8), np.ones((5, 5), np.uint8))
        self.clear = self._per_tile(hidden.astype(np.float32), _TILE // _CELL) == 0
        self.clear[[0, -1]] = self.clear[:, [0, -1]] = False
        self._cells = light
        self.light = self._per_tile(light, _TILE // _CELL)

    @property
    def covered(self) -> float:
        """The share under something that reaches in from outside, such as a hand."""
        cover = self._cover[2:-2, 2:-2]
        # Whole rows and columns at the page's edge are a printed band.
        rows, columns = (np.flatnonzero(cover.mean(axis=axis) < 0.9) for axis in (1, 0))
        if not len(rows) or not len(columns):
            return 1.0
        return float(cover[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].mean())

    @cached_property
    def is_blurred(self) -> bool:
        """Is there contrast on the paper, less than half of which builds up within two pixels?"""
        clear = np.kron(self.clear, np.ones((_TILE, _TILE), np.uint8))
        gray = self.gray[: clear.shape[0], : clear.shape[1]]
        near, far = (
            _highest(cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((span, span))), clear)
            for span in (3, 11)
        )
        return far > 0.15 * self.brightness and near < 0.5 * far

    def agrees_with(self, other: "Imprint") -> bool:
        """Does some print match, and next to none differ, where both can be seen?"""
        comparable = self.clear & other.clear & (self.inked | other.inked)
        # A sleeve may be as gray as paper in shadow. It has an abrupt edge, and hides print.
        edges = cv2.morphologyEx(self._cells - other._cells, cv2.MORPH_GRADIENT, np.ones((3, 3)))
        comparable &= self._per_tile((edges > 0.15).astype(np.float32), _TILE // _CELL) == 0
        comparable &= (self.inked & other.inked) | (np.abs(self.light - other.light) < 0.1)
        matching = differing = 0
        for top, left in np.argwhere(comparable) * _TILE:
            inked, rest = (
                (self, other) if self.inked[top // _TILE, left // _TILE] else (other, self)
            )
            tile = inked.ink[top : top + _TILE, left : left + _TILE]
            around = rest.ink[
                top - _SLACK : top + _TILE + _SLACK, left - _SLACK : left + _TILE + _SLACK
            ]
            likeness = cv2.matchTemplate(around, tile, cv2.TM_CCOEFF_NORMED).max()
            matching += likeness > 0.8
            differing += likeness < 0.7
            if differing > 1:
                return False
        return bool(matching >= min(_FEWEST_TILES, 1 + int(self.inked.sum()) // 4))

    def _per_tile(self, values: np.ndarray, span: int) -> np.ndarray:
        whole = values[: self._grid[1] * span, : self._grid[0] * span]
        return cv2.resize(whole, self._grid, interpolation=cv2.INTER_AREA)


class Sheet:
    """What lies in an RGB picture. Without a visible outline, the whole picture stands for it."""

    def __init__(self, picture: np.ndarray) -> None:
        self.picture = picture
        self.outline = find_page(picture)
        self._corners = _frame_corners(picture) if self.outline is None else self.outline
        self._matrix, size = straightening(self._corners, _PIXELS)
        self._size = max(size[0], 3 * _TILE), max(size[1], 3 * _TILE)
        self.imprint = self._imprint_of(picture, self._matrix)

    @property
    def is_printed(self) -> bool:
        """False for an empty desk, a mat or a blank sheet."""
        imprint = self.imprint
        paper = imprint.clear & (imprint.light > 0.35)
        if self.outline is None:
            return imprint.brightness > _DIM and _looks_printed(imprint.inked, paper)
        return bool(np.count_nonzero(imprint.inked & paper) >= _FEWEST_TILES)

    def is_seen_in(self, other: "Sheet", *, search: bool = True) -> bool:
        """Is `other` this very sheet? `search` also tries, slowly, without trusting outlines."""
        return any(
            self.imprint.agrees_with(self._imprint_of(other.picture, self._matrix @ move))
            for move in self._moves_from(other, search)
        )

    def _imprint_of(self, picture: np.ndarray, matrix: np.ndarray) -> Imprint:
        return Imprint(cv2.warpPerspective(picture, matrix, self._size))

    def _moves_from(self, other: "Sheet", search: bool) -> Iterator[np.ndarray]:
        """Homographies that may take the other picture onto this one."""
        turned = [np.roll(other._corners, turns, axis=0) for turns in range(4)]
        nearest = min(turned, key=lambda corners: float(np.square(corners - self._corners).sum()))
        yield cv2.getPerspectiveTransform(nearest, self._corners)
        if not search:
            return
        (points, codes), (other_points, other_codes) = self._keypoints, other._keypoints
        if codes is None or other_codes is None:
            return
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(other_codes, codes)
        if len(pairs) >= 12:
            theirs, ours = np.array([(pair.queryIdx, pair.trainIdx) for pair in pairs]).T
            move, fitting = cv2.findHomography(other_points[theirs], points[ours], cv2.RANSAC, 3)
            if move is not None and fitting.sum() >= 12:
                yield move

    @cached_property
    def _keypoints(self) -> tuple[np.ndarray, np.ndarray | None]:
        """ORB points on the sheet, in the picture's coordinates, and their descriptors."""
        found, codes = cv2.ORB.create(800, nlevels=3).detectAndCompute(self.imprint.gray, None)
        if not found:
            return np.empty((0, 2)), None
        flat = np.array([[point.pt for point in found]])
        return cv2.perspectiveTransform(flat, np.linalg.inv(self._matrix))[0], codes


def _frame_corners(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5


def _looks_printed(inked: np.ndarray, tiles: np.ndarray) -> bool:
    """Unlike a patterned desk or sleeve, paper has blank stretches between its print."""
    count = np.count_nonzero(inked & tiles)
    return bool(_FEWEST_TILES_OF_TEXT <= count < 0.8 * np.count_nonzero(tiles))


def _reaching_rim(mask: np.ndarray) -> np.ndarray:
    """The blobs of a mask that touch its border."""
    framed = np.pad(mask.view(np.uint8), 1, constant_values=1)
    cv2.floodFill(framed, None, (0, 0), 2)
    return np.asarray(framed[1:-1, 1:-1] == 2)


def _highest(values: np.ndarray, mask: np.ndarray) -> int:
    """The level that the top 0.2% of the bytes under a mask reach."""
    counts = cv2.calcHist([values], [0], mask, [256], [0, 256]).cumsum()
    return int(np.searchsorted(counts, 0.998 * counts[-1]))
