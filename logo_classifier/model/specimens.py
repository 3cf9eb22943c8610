"""Cutting a mark out of the pages that show it."""

import math
from collections.abc import Sequence

import numpy as np

from logo_classifier.model.marks import Specimens
from logo_classifier.vision import poses
from logo_classifier.vision.survey import Survey

MOST_SPECIMENS = 6
_MOST_PARTS = 5
_CROP_PIXELS = 10_000

Shown = Sequence[tuple[Survey, np.ndarray]]
"""Pages, each with the pose of one and the same mark."""


def cut_specimens(shown: Shown, *, typeset: bool) -> Specimens:
    """The first page sets the size of the crops."""
    page, pose = shown[0]
    sides = poses.size(pose) * page.detail.size
    sides = np.maximum(sides * min(1, math.sqrt(_CROP_PIXELS / sides.prod())), 4).round()
    margin = 6 + round(0.05 * math.sqrt(sides.prod()))
    none = Specimens(
        crops=np.empty((0, int(sides[1]) + 2 * margin, int(sides[0]) + 2 * margin, 3), np.uint8),
        box=np.array([margin, margin, *(margin + sides)]),
        parts=np.empty((0, 4)),
        places=np.empty((0, 4)),
        colored=np.empty(0, bool),
        banded=np.empty(0, bool),
        contrasts=np.empty(0),
        typeset=typeset,
    )
    return add_specimens(none, shown)


def add_specimens(old: Specimens, shown: Shown) -> Specimens:
    """The old specimens followed by those of these pages, as far as there is room."""
    shown = shown[: MOST_SPECIMENS - len(old.crops)]
    if not shown:
        return old
    height, width = old.crops.shape[1:3]
    frame = np.linalg.inv(poses.of_box(old.box)) @ poses.scaling(width, height)
    return Specimens(
        crops=np.array([*old.crops, *(p.cut(pose @ frame, (height, width)) for p, pose in shown)]),
        box=old.box,
        parts=_parts(old.parts, shown),
        places=np.array([*old.places, *(page.place_of(pose) for page, pose in shown)]),
        colored=np.array([*old.colored, *(page.colored for page, _ in shown)]),
        banded=np.array([*old.banded, *(page.is_on_band(pose) for page, pose in shown)]),
        contrasts=np.array([*old.contrasts, *(page.contrast for page, _ in shown)]),
        typeset=old.typeset,
    )


def _parts(known: np.ndarray, shown: Shown) -> np.ndarray:
    """The regions within the mark that the pages most often have, larger ones first."""
    whole, seen = np.array(poses.UNIT_BOX), [known]
    for page, pose in shown:
        inverse = np.linalg.inv(pose)
        ends = page.regions.boxes.reshape(-1, 2, 2) @ inverse[:2, :2].T + inverse[:2, 2]
        boxes = np.hstack([ends.min(axis=1), ends.max(axis=1)])
        inside = poses.shared_areas(boxes, whole)
        seen.append(boxes[(inside > 0.1) & (inside > 0.75 * poses.areas(boxes))])
    boxes = np.concatenate(seen)
    boxes = boxes[poses.overlaps(boxes, whole) < 0.8]
    parts: list[np.ndarray] = []
    while len(boxes) and len(parts) < _MOST_PARTS:
        same = np.array([poses.overlaps(boxes, box) > 0.75 for box in boxes])
        group = same[np.argmax(same.sum(axis=1) * np.sqrt(poses.areas(boxes)))]
        parts.append(np.median(boxes[group], axis=0))
        boxes = boxes[~group]
    return np.array(parts).reshape(-1, 4)
