"""Where a logo ends, when the region that led to it holds less or more."""

import numpy as np

from logo_classifier.model.standing import LARGEST_LOGO, is_vivid
from logo_classifier.vision import layout, light, poses
from logo_classifier.vision.survey import Survey

_SMALL_PRINT_MM, _SMALL_PITCH_MM = 3.4, 3.6
_LEAST_ADDRESS_MM = 14


def emblem_within(page: Survey, box: np.ndarray) -> np.ndarray | None:
    """The box of a mark's emblem, if the rest of the mark is lines of type such as an address."""
    regions = page.regions
    areas = poses.areas(regions.boxes)
    inside = poses.shared_areas(regions.boxes, box) > 0.9 * areas
    whole = regions.glyph > np.maximum(9, 0.7 * regions.heights / page.per_mm)
    whole &= regions.core > 0.5
    sized = (areas > 0.15 * poses.areas(box)) & (areas < 0.7 * poses.areas(box))
    if not len(found := np.flatnonzero(inside & whole & sized)):
        return None
    emblem = regions.boxes[found[regions.mass[found].argmax()]]
    rest = ~light.tone_of(page.colors)
    rest[emblem[1] : emblem[3], emblem[0] : emblem[2]] = 0
    return emblem if layout.line_counts(box[np.newaxis], rest)[0] >= 3 else None


def with_neighbors(page: Survey, box: np.ndarray) -> np.ndarray:
    """A box that also takes in the large print beside it, as far as a logo may reach."""
    regions = page.regions
    large = (regions.core > 0.85) & (regions.glyph > _SMALL_PRINT_MM)
    boxes, reach = regions.boxes[large], min(1.5 * min(box[2:] - box[:2]), 9 * page.per_mm)
    while len(boxes):
        gaps = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).max(axis=1)
        if gaps.min() > reach:
            break
        nearest = boxes[gaps.argmin()]
        grown = np.concatenate([np.minimum(box, nearest)[:2], np.maximum(box, nearest)[2:]])
        box = grown if poses.areas(grown) < LARGEST_LOGO * page.per_mm**2 else box
        boxes = np.delete(boxes, gaps.argmin(), 0)
    return box


def without_small_print(page: Survey, box: np.ndarray) -> np.ndarray:
    """A box less the address that stands at one end of it, whose lines ran together."""
    left, top, right, bottom = box.round().astype(int).tolist()
    darkness = ~light.tone_of(page.colors[top:bottom, left:right])
    inked = darkness > 30 + int(darkness.min())
    columns = np.flatnonzero(inked.any(axis=0))
    for gap in np.flatnonzero(np.diff(columns) > 2 * page.per_mm).tolist():
        ends = (0, columns[gap] + 1), (columns[gap + 1], right - left)
        for (start, end), (first, last) in ends, ends[::-1]:
            is_lesser = darkness[:, start:end].sum() < darkness[:, first:last].sum()
            part = np.array([left + start, top, left + end, bottom])
            if (
                is_lesser
                and _is_address(inked[:, start:end], page.per_mm)
                and not is_vivid(page, part)
            ):
                kept = top + np.flatnonzero(inked[:, first:last].any(axis=1))
                return np.array([left + first, kept[0], left + last, kept[-1] + 1])
    return box


def _is_address(inked: np.ndarray, per_mm: float) -> bool:
    """Whether a mask shows lines of small print, with nearly empty rows between them."""
    profile = inked.sum(axis=1)
    rows = np.flatnonzero(profile > 0.2 * profile.max())
    lines = 1 + np.count_nonzero(np.diff(rows) > 1)
    is_small = np.ptp(rows) < _SMALL_PITCH_MM * per_mm * (lines - 0.4)
    return bool(lines >= 2 and is_small and inked.shape[1] > _LEAST_ADDRESS_MM * per_mm)
