"""The second look: whether an aligned patch shows the same fine detail as a mark's examples."""

import math
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from logo_classifier.vision import steadiness
from logo_classifier.vision.template import MARGIN

_TILES = 16
_CORNER = 0.006  # the response to a faint or blunt corner
_PLAIN = 10  # corners
_RIM = MARGIN - 2  # neighbors of the mark show in the outermost pixels
_MOST_BEND = 2.0  # pixels


class Silhouette(Enum):
    DISK = auto()
    POLYGON = auto()


class Likeness(NamedTuple):
    agreement: float  # the correlation in the worst quarter of the tiles
    flaw: float  # the strongest local difference, relative to the mark's own detail
    noise: float  # the same for a typical spot
    contrast: float  # of the patch, relative to the examples


class Usual(NamedTuple):
    """How far a mark's own examples fall short of each other."""

    shortfall: float = 0.0  # 1 - agreement
    flaw: float = 0.0


class SecondLook:
    """Compares patches with `looks`, the (examples, height, width) of a `Template`."""

    def __init__(self, looks: np.ndarray, *, typeset: bool = False) -> None:
        self.looks = looks
        self.typical = typical = looks.mean(axis=0)
        height, width = typical.shape
        self._inner = np.s_[_RIM : height - _RIM, _RIM : width - _RIM]
        side = math.sqrt((height - 2 * _RIM) * (width - 2 * _RIM) / _TILES)
        down = min(max(1, round((height - 2 * _RIM) / side)), _TILES)
        self._grid = max(1, round(_TILES / down)), down
        self._steady: np.ndarray | None = None
        if not typeset:
            weights = steadiness.without_passing_lines(self.inked(0.25))
            self._steady = None if weights is None else weights[self._inner]
        elif len(looks) > 1:
            self._steady = steadiness.without_numbers([self._detail(look) for look in looks])
        # Another print of the mark is some blend of the examples, more or less blurred and bold.
        blurred = cv2.GaussianBlur(typical, (0, 0), 1.2)
        ink = (255 - blurred) / max(255 - blurred.min(), 1)
        variants = [typical, blurred, 255 * ink * (1 - ink), *(looks if len(looks) > 1 else ())]
        self._basis = np.array([self._detail(variant).ravel() for variant in variants])
        gram = self._basis @ self._basis.T
        self._power = float(gram[0, 0]) + 1e-3
        own = self._basis[0].reshape(typical[self._inner].shape)
        powers = _tiled(own, own, *self._grid).ravel()
        self._printed = (powers > 0.08 * powers.mean()).tolist()
        # The ridge draws a blend toward the typical look.
        ridge = np.diag([1e-4] + [0.003] * (len(gram) - 1)) * self._power
        self._blend = np.linalg.inv(gram + ridge).astype(np.float32)

    @cached_property
    def intricacy(self) -> float:
        # Specks on one example would pass for detail.
        return min(intricacy_of(look[self._inner]) for look in self.looks[:3])

    def inked(self, share: float) -> np.ndarray:
        """A mask of where the mark has more than this share of its darkest ink."""
        ink = 255 - self.typical
        return (ink > share * ink.max()).view(np.uint8)

    def share_of(self, pixels: np.ndarray) -> float:
        """How much of the mark's area or of its detail lies under a mask, whichever is more."""
        inner = pixels[self._inner].ravel()
        return max(float(inner.mean()), float(np.square(self._basis[0][inner]).sum()) / self._power)

    def compare(self, seen: np.ndarray) -> Likeness:
        """How alike a patch is, as it lies."""
        return self._likeness(self._detail(seen))

    def compare_bent(self, seen: np.ndarray) -> Likeness:
        """How alike a patch is once each tile may slide a little, as on creased paper."""
        detail, grid = self._detail(seen), self._grid
        expected, _ = self._expected(detail)
        across = cv2.Sobel(expected, -1, 1, 0, scale=0.125)
        down = cv2.Sobel(expected, -1, 0, 1, scale=0.125)
        xx, yy = _tiled(across, across, *grid), _tiled(down, down, *grid)
        damping = 0.05 * (xx + yy).mean() + 1e-6
        xx, xy, yy = xx + damping, _tiled(across, down, *grid), yy + damping
        rows, columns = np.indices(detail.shape, np.float32)
        shift, bent = np.zeros((2, *xx.shape), np.float32), detail
        for _ in range(3):
            error = self._expected(bent)[0] - bent
            x, y = _tiled(across, error, *grid), _tiled(down, error, *grid)
            shift += np.array([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)
            shift = shift.clip(-_MOST_BEND, _MOST_BEND)
            by_x, by_y = (cv2.resize(part, detail.shape[::-1]) for part in shift)
            bent = cv2.remap(
                detail, columns + by_x, rows + by_y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
            )
        return self._likeness(bent)

    def _detail(self, picture: np.ndarray) -> np.ndarray:
        inner = picture[self._inner]
        detail = cv2.GaussianBlur(inner, (5, 5), 0.8) - cv2.GaussianBlur(inner, (13, 13), 2.6)
        return detail if self._steady is None else detail * self._steady

    def _expected(self, detail: np.ndarray) -> tuple[np.ndarray, float]:
        """The blend that is most like some detail, and that detail's contrast."""
        products = self._basis @ detail.ravel()
        blend = (self._blend @ products @ self._basis).reshape(detail.shape)
        return blend, float(products[0]) / self._power

    def _likeness(self, detail: np.ndarray) -> Likeness:
        expected, contrast = self._expected(detail)
        pairs = (expected, expected), (detail, detail), (expected, detail)
        owns, others, products = (_tiled(*pair, *self._grid).ravel().tolist() for pair in pairs)
        level = sum(owns) / len(owns) + 1e-6
        floor = 0.03 * level
        tiles = sorted(
            product / math.sqrt(max(own, floor) * max(other, floor))
            for own, other, product, printed in zip(
                owns, others, products, self._printed, strict=True
            )
            if printed or other > 0.15 * level
        )
        if contrast <= 0 or not tiles:
            return Likeness(0.0, math.inf, math.inf, 0.0)
        worst = tiles[: max(1, round(len(tiles) / 4))]
        local, errors = (cv2.blur(np.square(p), (5, 5)) for p in (expected, detail - expected))
        errors /= 0.5 * local + level
        typical = errors[::2][local[::2] > 0.3 * level]
        typical.partition(len(typical) // 2)
        noise = float(typical[len(typical) // 2])
        return Likeness(sum(worst) / len(worst), float(errors.max()), noise, contrast)


def intricacy_of(picture: np.ndarray) -> float:
    """About how many corners and stroke ends a mark has: none for a disk, dozens for a word."""
    smooth: np.ndarray = cv2.GaussianBlur(picture, (3, 3), 0.6)
    bends = cv2.cornerMinEigenVal(smooth / max(float(np.ptp(smooth)), 1), 3)
    peaks = bends[bends == cv2.dilate(bends, np.ones((5, 5), np.uint8))]
    return float(np.clip(peaks / _CORNER - 0.5, 0, 1).sum())


def silhouette_of(patch: np.ndarray) -> Silhouette | None:
    """What kind of solid convex shape a patch shows, if it shows nothing more."""
    inner = patch[_RIM:-_RIM, _RIM:-_RIM]
    ink = (inner < (inner.min() + inner.max()) / 2).view(np.uint8)
    area = np.count_nonzero(ink)
    if area <= 0.92 * np.count_nonzero(hull_of(ink)):
        return None
    _, radius = cv2.minEnclosingCircle(cv2.findNonZero(ink))
    if area > 0.9 * math.pi * radius**2:
        return Silhouette.DISK
    return Silhouette.POLYGON if intricacy_of(inner) < _PLAIN else None


def hull_of(mask: np.ndarray) -> np.ndarray:
    points = cv2.findNonZero(mask)
    return mask if points is None else cv2.fillConvexPoly(mask.copy(), cv2.convexHull(points), 1)


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _tiled(first: np.ndarray, second: np.ndarray, across: int, down: int) -> np.ndarray:
    """The mean product of two pictures in each tile of a grid."""
    height, width = first.shape
    means = np.empty((down, across), np.float32)
    for row in range(down):
        top, bottom = row * height // down, (row + 1) * height // down
        for column in range(across):
            left, right = column * width // across, (column + 1) * width // across
            total = np.float32(0)
            for y in range(np.uint32(top), np.uint32(bottom)):
                for x in range(np.uint32(left), np.uint32(right)):
                    total += first[y, x] * second[y, x]
            means[row, column] = total / max((bottom - top) * (right - left), 1)
    return means
