"""Taking out of a patch what happened to the sheet, and is no fault of the logo on it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision.likeness import SecondLook, hull_of

_INTRICATE = 25  # corners; a simpler mark is too easily made out of another logo
_MOST_FILLED = 0.12
_MOST_BESIDE = 0.15  # of the mark's own ink
_WIDEST_STREAK = 4  # pixels
_STREAKED = 0.7  # the least agreement that a streak or a speck leaves
_NEAR = np.ones((3, 3), np.uint8)


class Mended(NamedTuple):
    patch: np.ndarray
    covered: float  # the share of the mark that was made up


class Mender:
    """With `thresholded`, the look's examples are one print at several thresholds.

    `in_place` says that the patch has the very size and place that were taught.
    """

    def __init__(self, look: SecondLook, *, thresholded: bool, in_place: bool) -> None:
        self._look, self._typical = look, look.typical
        self._thresholded, self._in_place = thresholded, in_place

    def attempts(self, seen: np.ndarray, agreement: float) -> Iterator[Mended]:
        """The patch after each repair that applies, given how well it agrees as it is."""
        slight = agreement > _STREAKED and self._look.intricacy > _INTRICATE
        mends = [self._uncovered, *[self._settled] * self._thresholded]
        for mend in mends + [self._unstreaked, self._cleared] * slight:
            if mended := mend(seen):
                yield mended

    def _uncovered(self, seen: np.ndarray) -> Mended | None:
        """Without ink that reaches in from outside.

        A stamp or a pen only darkens, and crosses the rim. A look-alike differs within it.
        """
        rim = self._rim
        if not (seen[rim] < 0.86 * self._typical[rim] * seen.max() / 255 - 6).any():
            return None
        sharp = self._as_printed_in(seen)
        clean = cv2.GaussianBlur(sharp, (3, 3), 0.6)
        # The darkest neighbor allows for a pixel of misalignment.
        darkest = cv2.erode(sharp, _NEAR)
        foreign = (seen < 0.86 * darkest - 6).astype(np.uint8)
        # A stroke cannot be seen where the mark is as dark as it is.
        hidden = (darkest < max(110, seen[rim].min() + 60)).astype(np.uint8)
        bridged = cv2.bitwise_or(cv2.dilate(foreign, np.ones((7, 7), np.uint8)), hidden)
        count, labels = cv2.connectedComponents(bridged)
        pieces = labels.astype(np.intp)
        reaches_in = np.bincount(pieces[rim][foreign[rim] > 0], minlength=count) > 0
        foreign &= reaches_in[pieces]
        # Beside a simple shape, broad ink is more likely the rest of somebody else's logo.
        broad = cv2.morphologyEx(foreign, cv2.MORPH_OPEN, np.ones((7, 7)))
        is_proved = self._in_place or self._look.intricacy > _INTRICATE
        if broad.sum() > 0.2 * foreign.sum() and not is_proved:
            return None
        # A stroke has lighter ground on both sides. A solid shape that lacks the mark's white
        # details does not, and restoring those would make any such shape a match.
        ground = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        filled = foreign & (ground - seen < 0.5 * (darkest - seen))
        if not foreign.any() or self._look.share_of(_around(filled)) > _MOST_FILLED:
            return None
        # A rule goes on under the feet of the letters that stand on it.
        covered = _around(cv2.morphologyEx(foreign, cv2.MORPH_CLOSE, np.ones((1, 13), np.uint8)))
        return Mended(
            np.where(covered, np.maximum(clean, seen), seen), self._look.share_of(covered)
        )

    def _settled(self, seen: np.ndarray) -> Mended | None:
        """Without the tints right at the threshold, which come out black, white or dotted."""
        doubtful = (np.ptp(self._look.looks, axis=0) > 128).view(np.uint8)
        doubtful = _around(cv2.morphologyEx(doubtful, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)))
        if not doubtful.any():
            return None
        # The rest is compared with the one threshold that it resembles most.
        nearest = min(self._look.looks, key=lambda look: np.abs(look - seen)[~doubtful].sum())
        return Mended(np.where(doubtful, nearest, seen), self._look.share_of(doubtful))

    def _unstreaked(self, seen: np.ndarray) -> Mended | None:
        """Without a white line right across it, as from a fold or a till's dead print dot."""
        inked = self._look.inked(0.5)
        core = cv2.erode(inked, _NEAR)
        for kernel, along in ((1, _WIDEST_STREAK + 1), 0), ((_WIDEST_STREAK + 1, 1), 1):
            closed = cv2.morphologyEx(seen, cv2.MORPH_OPEN, np.ones(kernel, np.uint8))
            lighter = core * (seen - closed > 0.25 * (seen.max() - closed))
            length = core.sum(axis=along, keepdims=True)
            # The line may be a pixel askew.
            line = (core * cv2.dilate(lighter, _NEAR)).sum(axis=along, keepdims=True) > 0.9 * length
            line &= length > 0.2 * seen.shape[along]
            if 0 < np.count_nonzero(line) <= _WIDEST_STREAK + 2:
                streak = cv2.dilate(line.astype(np.uint8), _NEAR) * inked
                return Mended(np.where(streak, closed, seen), self._look.share_of(_around(streak)))
        return None

    def _cleared(self, seen: np.ndarray) -> Mended | None:
        """Without specks and ticks in the empty corners of its box."""
        empty, paper = ~_around(hull_of(self._look.inked(0.2))), seen.max()
        specks = empty & (seen < 0.7 * paper)
        if not 0 < (paper - seen)[specks].sum() < _MOST_BESIDE * (paper - seen)[~empty].sum():
            return None
        covered = _around(specks.view(np.uint8))
        return Mended(np.where(covered & empty, paper, seen), self._look.share_of(covered))

    def _as_printed_in(self, seen: np.ndarray) -> np.ndarray:
        """The mark with the patch's paper and depth of ink."""
        typical = self._typical
        depth = max(255 - float(typical.min()), 1)
        ink, seen_ink = (255 - typical).ravel(), (255 - seen).ravel()
        solid = ink > 0.5 * depth
        paper = float(np.median(seen_ink[ink <= np.partition(ink, 50)[50] + 0.1 * depth]))
        gain = float(np.median((seen_ink[solid] - paper) / ink[solid])) if solid.any() else 1.0
        return 255 - paper - max(gain, 0.1) * (255 - typical)

    @cached_property
    def _rim(self) -> tuple[np.ndarray, ...]:
        rim = np.ones(self._typical.shape, bool)
        rim[2:-2, 2:-2] = False
        return rim.nonzero()


def _around(ink: np.ndarray) -> np.ndarray:
    """The pixels that ink affects."""
    return cv2.dilate(ink, np.ones((5, 5), np.uint8)) > 0
