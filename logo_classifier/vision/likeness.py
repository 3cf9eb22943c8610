"""The second look: whether an aligned patch shows the same fine detail as a mark's examples."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision.template import MARGIN

_TILES = 16
_RIM = MARGIN - 2  # neighbors of the mark show in the outermost pixels
_MOST_BEND = 2.0  # pixels


class Likeness(NamedTuple):
    agreement: float  # the correlation in the worst quarter of the tiles
    flaw: float  # the strongest local difference, relative to the mark's own detail
    noise: float  # the same for a typical spot
    contrast: float  # of the patch, relative to the examples
    covered: float = 0.0  # the share that was left out because ink from outside lies on it


class SecondLook:
    """Compares patches with `looks`, the (examples, height, width) of a `Template`."""

    def __init__(self, looks: np.ndarray) -> None:
        self._typical = typical = looks.mean(axis=0)
        height, width = typical.shape
        self._inner = np.s_[_RIM : height - _RIM, _RIM : width - _RIM]
        side = math.sqrt((height - 2 * _RIM) * (width - 2 * _RIM) / _TILES)
        down = min(max(1, round((height - 2 * _RIM) / side)), _TILES)
        self._grid = max(1, round(_TILES / down)), down
        # Another print of the mark is some blend of the examples, more or less blurred and bold.
        blurred = cv2.GaussianBlur(typical, (0, 0), 1.2)
        ink = (255 - blurred) / max(255 - blurred.min(), 1)
        variants = [typical, blurred, 255 * ink * (1 - ink), *(looks if len(looks) > 1 else ())]
        self._basis = np.array([self._detail(variant).ravel() for variant in variants])
        gram = self._basis @ self._basis.T
        self._power = float(gram[0, 0]) + 1e-3
        # The ridge draws a blend toward the typical look.
        ridge = np.diag([1e-4] + [0.003] * (len(gram) - 1)) * self._power
        self._blend = np.linalg.inv(gram + ridge).astype(np.float32)

    def compare(self, seen: np.ndarray) -> Likeness:
        """How alike a patch is, as it lies."""
        return self._likeness(self._detail(seen))

    def compare_bent(self, seen: np.ndarray) -> Likeness:
        """How alike a patch is once each tile may slide a little, as on creased paper."""
        detail = self._detail(seen)
        expected = self._expected(detail)
        across = cv2.Sobel(expected, -1, 1, 0, scale=0.125)
        down = cv2.Sobel(expected, -1, 0, 1, scale=0.125)
        xx, xy, yy = self._tiles(across * across), self._tiles(across * down), self._tiles(down**2)
        damping = 0.05 * (xx + yy).mean() + 1e-6
        xx, yy = xx + damping, yy + damping
        rows, columns = np.indices(detail.shape, np.float32)
        shift, bent = np.zeros((2, *xx.shape), np.float32), detail
        for _ in range(3):
            error = expected - bent
            x, y = self._tiles(across * error), self._tiles(down * error)
            shift += np.array([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)
            shift = shift.clip(-_MOST_BEND, _MOST_BEND)
            by_x, by_y = (cv2.resize(part, detail.shape[::-1]) for part in shift)
            bent = cv2.remap(
                detail, columns + by_x, rows + by_y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
            )
            expected = self._expected(bent)
        return self._likeness(bent)

    def _detail(self, picture: np.ndarray) -> np.ndarray:
        inner = picture[self._inner]
        return cv2.GaussianBlur(inner, (5, 5), 0.8) - cv2.GaussianBlur(inner, (13, 13), 2.6)

    def _expected(self, detail: np.ndarray) -> np.ndarray:
        shares = self._blend @ (self._basis @ detail.ravel())
        return (shares @ self._basis).reshape(detail.shape)

    def _tiles(self, values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, self._grid, interpolation=cv2.INTER_AREA)

    def _likeness(self, detail: np.ndarray) -> Likeness:
        expected = self._expected(detail)
        contrast = float(self._basis[0] @ detail.ravel()) / self._power
        power = expected * expected
        own, other = self._tiles(power).ravel(), self._tiles(detail * detail).ravel()
        level = float(own.mean()) + 1e-6
        printed = np.maximum(own, other) > 0.15 * level
        if contrast <= 0 or not printed.any():
            return Likeness(0.0, math.inf, math.inf, 0.0)
        floor = 0.05 * level
        tiles = self._tiles(expected * detail).ravel() / np.sqrt(
            np.maximum(own, floor) * np.maximum(other, floor)
        )
        worst = np.sort(tiles[printed])[: max(1, round(printed.sum() / 4))]
        local = cv2.blur(power, (5, 5))
        errors = cv2.blur(np.square(detail - expected), (5, 5)) / (0.5 * local + level)
        typical = errors[local > 0.3 * level]
        noise = np.partition(typical, len(typical) // 2)[len(typical) // 2]
        return Likeness(float(worst.mean()), float(errors.max()), float(noise), contrast)
