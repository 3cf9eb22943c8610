"""A mark's fine detail, and finding exactly where it lies on a page."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logo_classifier.vision import poses, reflow
from logo_classifier.vision.align import Pyramid
from logo_classifier.vision.survey import Survey

MARGIN = 4
"""The pixels of a template that lie around its mark, on each side."""

_FEWEST_PIXELS, _MOST_PIXELS, _LEAST_SIDE = 2000, 5000, 12
# Coarse to fine: how much smaller the template is, the steps, the correlation needed to go on.
_STAGES = ((4, 6, 0.66), (2, 4, 0.68), (1, 2, 0.66))
_CLOSE_DISCOUNT = 0.17  # off that correlation, where other ink lies over a mark
_LINE_ASPECT = 8
_REFLOWED = (0.4, 0.85)  # the correlations between which a line may have been set again
_MOST_STRAIN = 0.38  # in log stretch, or in shear


class Found(NamedTuple):
    pose: np.ndarray
    seen: np.ndarray  # what the page shows there, pixel for pixel like the template's `looks`


class Template:
    """Gray pictures of one mark, which lies at `box` in each of them, at the size for comparing."""

    def __init__(self, grays: Sequence[np.ndarray], box: np.ndarray) -> None:
        sides = box[2:] - box[:2]
        scale = math.sqrt(np.clip(sides.prod(), _FEWEST_PIXELS, _MOST_PIXELS) / sides.prod())
        width, height = np.maximum(sides * scale, _LEAST_SIDE).round().astype(int)
        self.shape = int(height + 2 * MARGIN), int(width + 2 * MARGIN)
        across, down = MARGIN / width, MARGIN / height
        self._frame = poses.of_box((-across, -down, 1 + across, 1 + down))
        self._unframe = np.linalg.inv(self._frame)
        self._in_crop = poses.of_box(box) @ self._frame
        self._aspect = sides[0] / sides[1]
        self._grays = grays

    @cached_property
    def looks(self) -> np.ndarray:
        """Each picture at the size for comparing: (pictures, height, width)."""
        return np.array([Pyramid(gray).view(self._in_crop, self.shape) for gray in self._grays])

    @cached_property
    def darkest(self) -> float:
        """The level under which ink is too dark to be the mark's."""
        return max(
            0.0,
            255
            - 1.25
            * (255 - float(np.quantile(self.looks[0, MARGIN:-MARGIN, MARGIN:-MARGIN], 0.02))),
        )

    @cached_property
    def _stages(self) -> list[tuple[np.ndarray, int, float]]:
        pyramid = Pyramid(np.mean(self._grays, axis=0).astype(np.uint8))
        shapes = [(self.shape[0] // by, self.shape[1] // by) for by, _, _ in _STAGES]
        return [
            (pyramid.view(self._in_crop, shape) - 200, steps, least)
            for shape, (_, steps, least) in zip(shapes, _STAGES, strict=True)
            if min(shape) >= 8
        ]

    def locate(self, page: Survey, guess: np.ndarray, *, close: bool = False) -> Found | None:
        """The mark on the page near `guess`, or None if nothing there resembles it.

        A guess that is known to be `close` skips the coarse stage, which other ink easily misleads.
        """
        pose, (*coarse, (template, steps, least)) = guess @ self._frame, self._stages
        for small, tries, bar in coarse[-1:] if close else coarse:
            pose, correlation = page.gray.align(pose, small, tries, self.darkest)
            if not correlation > bar - close * _CLOSE_DISCOUNT:
                return None
        detail = page.detail_at(pose)
        pose, correlation = detail.align(pose, template, steps, self.darkest)
        own = pose @ self._unframe
        if self.strain(own) > _MOST_STRAIN * (1.6 if page.uneven else 1):
            return None
        if self._aspect > _LINE_ASPECT and _REFLOWED[0] < correlation < _REFLOWED[1]:
            height, width = self.shape
            ends = poses.of_box((-reflow.REACH / width, 0, 1 + reflow.REACH / width, 1))
            wide = detail.view(pose @ ends, (height, width + 2 * reflow.REACH))
            return Found(own, reflow.reflowed(wide, template))
        alike = correlation > least - close * _CLOSE_DISCOUNT
        return Found(own, detail.view(pose, self.shape)) if alike else None

    def strain(self, pose: np.ndarray) -> float:
        """How far a pose deforms the mark: its log stretch or its shear, whichever is more."""
        width, height = poses.size(pose).tolist()
        shear = abs(float(pose[:2, 0] @ pose[:2, 1])) / (width * height)
        # The few pixels across a line of type measure its height only roughly.
        precision = min(1, (min(self.shape) - 2 * MARGIN) / 30)
        return max(abs(math.log(width / height / self._aspect)), shear) * precision
