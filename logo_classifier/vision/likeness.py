"""The second look: whether an aligned patch shows the same fine detail as a mark's examples."""

import math
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision.template import MARGIN

_TILES = 16
_CORNER = 0.006  # the response to a faint or blunt corner
_INTRICATE = 25
_MOST_FILLED = 0.12
_RIM = MARGIN - 2  # neighbors of the mark show in the outermost pixels
_MOST_BEND = 2.0  # pixels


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
        self._typical = typical = looks.mean(axis=0)
        height, width = typical.shape
        self._inner = np.s_[_RIM : height - _RIM, _RIM : width - _RIM]
        self._rim = np.nonzero(np.pad(np.zeros((height - 4, width - 4)), 2, constant_values=1))
        side = math.sqrt((height - 2 * _RIM) * (width - 2 * _RIM) / _TILES)
        down = min(max(1, round((height - 2 * _RIM) / side)), _TILES)
        self._grid = max(1, round(_TILES / down)), down
        self._steady: np.ndarray | None = None
        if typeset and len(looks) > 1:
            self._steady = _steady_part([self._detail(look) for look in looks])
        # Another print of the mark is some blend of the examples, more or less blurred and bold.
        blurred = cv2.GaussianBlur(typical, (0, 0), 1.2)
        ink = (255 - blurred) / max(255 - blurred.min(), 1)
        variants = [typical, blurred, 255 * ink * (1 - ink), *(looks if len(looks) > 1 else ())]
        self._basis = np.array([self._detail(variant).ravel() for variant in variants])
        gram = self._basis @ self._basis.T
        self._power = float(gram[0, 0]) + 1e-3
        self._printed = self._tiles(np.square(self._basis[0]).reshape(typical[self._inner].shape))
        self._printed = (self._printed > 0.08 * self._printed.mean()).ravel()
        # Specks on one example would pass for detail.
        self.intricacy = min(_intricacy(look[self._inner]) for look in looks[:3])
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

    def uncovered(self, seen: np.ndarray) -> tuple[np.ndarray, float]:
        """The patch without ink that reaches in from outside, and the share that this covered.

        A stamp or a pen only darkens, and crosses the rim. A look-alike differs within it.
        """
        rim = self._rim
        if not (seen[rim] < 0.86 * self._typical[rim] * seen.max() / 255 - 6).any():
            return seen, 0.0
        typical = cv2.GaussianBlur(self._typical, (3, 3), 0.6)
        depth = max(255 - float(typical.min()), 1)
        ink, seen_ink = (255 - typical).ravel(), (255 - seen).ravel()
        solid = ink > 0.5 * depth
        paper = float(np.median(seen_ink[ink <= np.partition(ink, 50)[50] + 0.1 * depth]))
        gain = float(np.median((seen_ink[solid] - paper) / ink[solid])) if solid.any() else 1.0
        clean = 255 - paper - max(gain, 0.1) * (255 - typical)
        near = np.ones((3, 3), np.uint8)
        # The darkest neighbor allows for a pixel of misalignment.
        darkest = cv2.erode(clean, near)
        foreign = (seen < 0.86 * darkest - 6).astype(np.uint8)
        # A stroke cannot be seen where the mark is as dark as it is.
        hidden = (darkest < max(110, seen[rim].min() + 60)).astype(np.uint8)
        bridged = cv2.bitwise_or(cv2.dilate(foreign, np.ones((7, 7), np.uint8)), hidden)
        count, labels = cv2.connectedComponents(bridged)
        pieces = labels.astype(np.intp)
        reaches_in = np.bincount(pieces[rim][foreign[rim] > 0], minlength=count) > 0
        foreign &= reaches_in[pieces]
        # Beside a simple shape, broad ink is more likely the rest of somebody else's logo.
        broad = (
            cv2.morphologyEx(foreign, cv2.MORPH_OPEN, np.ones((7, 7))).sum() > 0.2 * foreign.sum()
        )
        if broad and self.intricacy < _INTRICATE:
            return seen, 0.0
        # A stroke has lighter ground on both sides. A solid shape that lacks the mark's white
        # details does not, and restoring those would make any such shape a match.
        ground = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        filled = foreign & (ground - seen < 0.5 * (darkest - seen))
        if self._spread(filled)[1] > _MOST_FILLED:
            return seen, 0.0
        covered, share = self._spread(foreign)
        return np.where(covered, np.maximum(clean, seen), seen), share

    def _spread(self, ink: np.ndarray) -> tuple[np.ndarray, float]:
        """The pixels that ink affects, and their share of the mark's area or of its detail."""
        covered = cv2.dilate(ink, np.ones((5, 5), np.uint8)) > 0
        detail = np.square(self._basis[0][covered[self._inner].ravel()]).sum() / self._power
        return covered, max(float(covered[self._inner].mean()), float(detail))

    def _detail(self, picture: np.ndarray) -> np.ndarray:
        inner = picture[self._inner]
        detail = cv2.GaussianBlur(inner, (5, 5), 0.8) - cv2.GaussianBlur(inner, (13, 13), 2.6)
        return detail if self._steady is None else detail * self._steady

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
        printed = self._printed | (other > 0.15 * level)
        if contrast <= 0 or not printed.any():
            return Likeness(0.0, math.inf, math.inf, 0.0)
        floor = 0.03 * level
        tiles = self._tiles(expected * detail).ravel() / np.sqrt(
            np.maximum(own, floor) * np.maximum(other, floor)
        )
        worst = np.sort(tiles[printed])[: max(1, round(printed.sum() / 4))]
        local = cv2.blur(power, (5, 5))
        errors = cv2.blur(np.square(detail - expected), (5, 5)) / (0.5 * local + level)
        typical = errors[local > 0.3 * level]
        noise = np.partition(typical, len(typical) // 2)[len(typical) // 2]
        return Likeness(float(worst.mean()), float(errors.max()), float(noise), contrast)


def _intricacy(picture: np.ndarray) -> float:
    """About how many corners and stroke ends a mark has: none for a disk, dozens for a word."""
    smooth: np.ndarray = cv2.GaussianBlur(picture, (3, 3), 0.6)
    bends = cv2.cornerMinEigenVal(smooth / max(float(np.ptp(smooth)), 1), 3)
    peaks = bends[bends == cv2.dilate(bends, np.ones((5, 5), np.uint8))]
    return float(np.clip(peaks / _CORNER - 0.5, 0, 1).sum())


def _steady_part(details: list[np.ndarray]) -> np.ndarray | None:
    """Weights that leave out the stretch of a line where examples differ, as in a number."""

    def along(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values.sum(axis=0, keepdims=True), (min(len(values), 15), 1))

    agreements = []
    for first, second in combinations(details, 2):
        powers = along(first * first), along(second * second)
        floor = 0.15 * math.sqrt(powers[0].mean() * powers[1].mean()) + 1e-6
        agreements.append(
            (along(first * second) + floor) / (np.sqrt(powers[0] * powers[1]) + floor)
        )
    agreement = np.median(agreements, axis=0)
    varying = (agreement < np.median(agreement) - 0.25).astype(np.uint8)
    varying = cv2.dilate(varying, np.ones((1, 15), np.uint8))
    return cv2.blur(1 - varying.astype(np.float32), (5, 1)) if 0 < varying.mean() < 0.45 else None
