"""What a page's regions say about it, and which of them are worth showing to the network."""

from dataclasses import replace

import cv2
import numpy as np
from numba import njit

from logo_classifier.vision import ink
from logo_classifier.vision.regions import Regions, propose

_MOST_REGIONS = 100
_MOST_BOLD = 24
_PALEST_FILL = 24
_SOLID_MM = 3.5
_TYPE_MM = 3.6


def true_scale(blots: np.ndarray, shape: tuple[int, ...], per_mm: float) -> float:
    """The cells to the millimeter, corrected where large type shows a till slip."""
    heights = np.sort(blots[:, 3] - blots[:, 1]) / per_mm
    heights = heights[heights > 1.6]
    if len(heights) < 30:
        return per_mm
    usual = heights[len(heights) // 2]
    even = np.count_nonzero((heights > 0.7 * usual) & (heights < 1.35 * usual)) > len(heights) / 2
    least = _TYPE_MM * (1.0 if max(shape) > 1.6 * min(shape) else 1.5)
    return per_mm * min(usual / _TYPE_MM, 3) if even and usual > least else per_mm


def bold_regions(vivid: np.ndarray, darkness: np.ndarray, per_mm: float) -> Regions:
    """Regions of solid ink alone and of vivid ink alone, which no crease or stamp can join."""
    filled = cv2.threshold(darkness, _PALEST_FILL, 1, cv2.THRESH_BINARY)[1]
    side = 2 * round(_SOLID_MM * per_mm / 2 - 0.5) + 1
    solid = cv2.morphologyEx(filled, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    found = [ink.blots(mask, darkness) for mask in (solid, vivid)]
    regions = Regions.join([propose(blots, per_mm, few=True) for blots in found])
    regions = regions[regions.glyph > 4]
    regions = regions[np.argsort(-regions.mass, kind="stable")[:_MOST_BOLD]]
    # Such a region may be a piece of a logo, or a shadow.
    return replace(regions, core=0.2 * regions.core)


def most_promising(regions: Regions, darkness: np.ndarray, per_mm: float) -> Regions:
    """Large print anywhere, and any print near the head or, if the page is inverted, the foot."""
    if not len(regions):
        return regions
    top, bottom = regions.boxes[:, 1], regions.boxes[:, 3]
    from_end = np.minimum(top - top.min(), bottom.max() - bottom + 25 * per_mm) / per_mm
    promise = 2 * np.log2(np.clip(regions.glyph, 2.5, 10)) - np.minimum(from_end / 20, 3)
    promise += 0.5 * np.log2(np.clip(regions.mass, 1, 40))
    regions = regions[np.argsort(-promise, kind="stable")[:_MOST_REGIONS]]
    # Closely set lines run together into one tall blot, which must not pass for a logo.
    lines = line_counts(regions.boxes, darkness)
    pitch = regions.heights / per_mm / np.maximum(lines, 1)
    is_text = (lines >= 5) & (pitch > 1.4) & (pitch < 4.6)
    return replace(
        regions, glyph=np.where(is_text, np.minimum(regions.glyph, 0.8 * pitch), regions.glyph)
    )


def text_lines(regions: Regions, per_mm: float) -> np.ndarray:
    """The boxes of whole single lines of small print."""
    lines = regions.boxes[(regions.heights < 5.5 * per_mm) & (regions.widths > 18 * per_mm)][:400]
    left, top, right, bottom = np.ascontiguousarray(lines.T)
    inside = (left[:, None] >= left) & (top[:, None] >= top)
    inside &= (right[:, None] <= right) & (bottom[:, None] <= bottom)
    return lines[np.count_nonzero(inside, axis=1) == 1]


def is_blank(regions: Regions, shape: tuple[int, ...], per_mm: float) -> bool:
    """Whether there is no print, apart from punched holes and shadows along the edges."""
    left, top, right, bottom = regions.boxes.T / per_mm
    height, width = np.divide(shape, per_mm)
    inner = (right > 18) & (left < width - 18) & (bottom > 6) & (top < height - 6)
    return not (inner & (regions.mass > 1.5)).any()


@njit(nogil=True, cache=True)
def line_counts(boxes: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """For each box, how often its ink swells and fades again from the top down."""
    counts = np.empty(len(boxes), np.int64)
    for k in range(len(boxes)):
        lines, extreme, in_line = 0, 0, False
        for y in range(boxes[k, 1], boxes[k, 3]):
            row, total = darkness[y], 0
            for x in range(np.uint32(boxes[k, 0]), np.uint32(boxes[k, 2])):
                total += row[x]
            if in_line:
                in_line = total > 0.6 * extreme
                extreme = max(extreme, total) if in_line else total
            else:
                in_line = total > 1.6 * extreme + 8 * (boxes[k, 2] - boxes[k, 0])
                extreme = total if in_line else min(extreme, total)
                lines += in_line
        counts[k] = lines
    return counts
