"""How much a region looks like the page's own letterhead."""

from collections.abc import Iterable

import numpy as np

from logo_classifier.vision import light, poses
from logo_classifier.vision.survey import Survey

GRAPHIC = 3.0
"""The prominence above which a region is a logo rather than type."""
LETTERHEAD = 2.0
"""The standing above which a region is taken for somebody's letterhead."""
HEAD_MM = 70.0
LARGEST_LOGO = 1300  # square mm
_HEADING_MM = 42
_TALLEST_TYPE_MM = 8


def prominences(page: Survey) -> np.ndarray:
    """For each region, how much it stands out, wherever it is. Body text gets about 1."""
    regions = page.regions
    left, top, right, bottom = regions.boxes.T / page.per_mm
    lines = np.where(regions.glyph < 5.5, np.maximum(1, (bottom - top) / (1.5 * regions.glyph)), 1)
    mass = regions.mass / max(page.contrast, 0.3) / lines
    size = np.log2(np.clip(regions.glyph, 2, 11) / 2) + 0.6 * np.log2(np.clip(mass, 1, 400) / 8)
    slim = right - left < 0.2 * (bottom - top)
    sparse = np.clip(np.log2(0.16 * (right - left) * (bottom - top) / (mass * lines + 1e-6)), 0, 2)
    return size - 0.6 * sparse - 2 * (1 - regions.core) - 2.5 * _on_edge(page) - 2 * slim


def is_typeset(page: Survey, region: int) -> bool:
    """Whether a region is mere type, as an address is, rather than a logo."""
    regions = page.regions
    left, top, right, bottom = regions.boxes[region]
    if regions.glyph[region] >= 7 or is_vivid(page, regions.boxes[region]):
        return False
    long_line = regions.glyph[region] < 5 and right - left > 12 * (bottom - top)
    return bool(long_line or prominences(page)[region] < GRAPHIC)


def could_be_logos(page: Survey) -> np.ndarray:
    """For each region, whether it is dense and compact, unlike a scribble, a stamp or a bar."""
    regions = page.regions
    width, height = regions.widths / page.per_mm, regions.heights / page.per_mm
    dense = regions.mass > 0.14 * page.contrast * width * height
    compact = (width < 9 * height) & (height < 2 * width) & (width * height > 130)
    return dense & compact & (width * height < 2500) & (prominences(page) > GRAPHIC)


def is_piece_of_logo(page: Survey, box: np.ndarray, times: float) -> bool:
    """Whether a box lies within a region so many `times` its area, of print as large and dense."""
    regions, area = page.regions, poses.areas(box)
    around = poses.shared_areas(regions.boxes, box) > 0.8 * area
    areas = poses.areas(regions.boxes)
    around &= regions.glyph > 0.65 * regions.glyph[poses.overlaps(regions.boxes, box).argmax()]
    dense = regions.mass * page.per_mm**2 > 0.1 * page.contrast * areas
    return bool(
        (
            around
            & dense
            & (areas > times * area)
            & (areas < LARGEST_LOGO * page.per_mm**2)
            & (regions.core > 0.85)
        ).any()
    )


def is_line(page: Survey, box: np.ndarray) -> bool:
    """Whether a box has the shape of a word or a line of type."""
    width, height = (box[2:] - box[:2]) / page.per_mm
    return bool(height < _TALLEST_TYPE_MM and width > 2 * height)


def is_piece_of_line(page: Survey, box: np.ndarray) -> bool:
    """Whether a box holds only a word or two out of a line, which other names may share.

    The first half of a line is no such piece: a store's name is often followed by its number.
    """
    left, top, right, bottom = box.round().astype(int).clip(0).tolist()
    height = bottom - top
    rows = light.tone_of(page.colors[top + height // 4 : bottom - height // 4])
    inked = np.flatnonzero((rows < 255 - 90 * page.contrast).any(axis=0))
    lines = np.split(inked, np.flatnonzero(np.diff(inked) > 1.6 * height) + 1)
    own = [line for line in lines if ((line > left) & (line < right)).any()]
    start, end = (own[0][0], own[-1][-1]) if own else (left, right)
    return bool(end - start > (2.3 if start > left - height else 1.4) * (right - left))


def is_topmost(page: Survey, box: np.ndarray) -> bool:
    """Whether there is no print above a box."""
    regions = page.regions
    return not ((regions.boxes[:, 3] < box[1]) & (regions.mass > 3) & ~_on_edge(page)).any()


def has_heading(page: Survey, standing: np.ndarray, turns: int) -> bool:
    """Whether anything but small plain type heads the page, of the regions that have a standing."""
    regions = page.regions
    tops = page.turned_boxes(regions.boxes, turns)[:, 1]
    heading = np.isfinite(standing) & (tops > 4) & (tops < _HEADING_MM) & (regions.mass > 4)
    heading &= ~_on_edge(page)
    width, height = regions.widths / page.per_mm, regions.heights / page.per_mm
    solid = (np.minimum(width, height) > 8) & (regions.mass > 0.2 * width * height)
    if (heading & (solid | (regions.glyph > 4.3) | (standing > 1.3))).any():
        return True
    return any(is_vivid(page, box) for box in regions.boxes[heading])


def standings(page: Survey, turns: int = 0, explained: Iterable[np.ndarray] = ()) -> np.ndarray:
    """For each region, its prominence less a penalty for lying far down the turned page.

    A region that overlaps one of the `explained` boxes has no standing at all.
    """
    boxes = page.regions.boxes
    standing = prominences(page) - np.minimum(page.turned_boxes(boxes, turns)[:, 1] / 20, 4)
    for box in explained:
        smaller = np.minimum(poses.areas(boxes), poses.areas(box))
        standing[poses.shared_areas(boxes, box) > 0.3 * smaller] = -np.inf
    return standing


def other_heads(page: Survey, known: Iterable[np.ndarray]) -> np.ndarray:
    """For each region, whether it is at the head, if there is large print away from these boxes."""
    boxes = page.regions.boxes
    apart = boxes[:, 1] < _HEADING_MM * page.per_mm
    for box in known:
        apart &= poses.shared_areas(boxes, box + np.array([-15, -8, 15, 8]) * page.per_mm) == 0
    is_large = (page.regions.glyph[apart] > 3) & (page.regions.mass[apart] > 8)
    return apart & is_large.any()


def head_up(page: Survey) -> Survey:
    """The page turned over if its print leaves that in doubt, and a letterhead is at its foot."""
    if 2 not in page.possible_turns or not len(page.regions):
        return page
    lead = standings(page, 2).max() - standings(page).max()
    # On a scan that was fed upright, that is more likely a partner's logo.
    as_fed = not page.photographed and page.turns == 0
    return page.turned_over() if lead > 1 and lead + page.inversion > 3.5 * as_fed else page


def _on_edge(page: Survey) -> np.ndarray:
    """For each region, whether it touches the picture's edge, as the scanner's shadows do."""
    boxes = page.regions.boxes / page.per_mm
    return np.minimum(boxes[:, :2], page.size_mm - boxes[:, 2:]).min(axis=1) < 1.2


def is_vivid(page: Survey, box: np.ndarray) -> bool:
    """Whether a box is printed in color, or has a colored emblem in it."""
    left, top, right, bottom = box.astype(int)
    colors = page.colors[top:bottom, left:right]
    chroma = light.gray_tone_and_chroma(colors)[2]
    has_emblem = chroma is not None and np.count_nonzero(chroma > 60) > 5 * page.per_mm**2
    return bool(has_emblem or light.is_vivid(colors))
