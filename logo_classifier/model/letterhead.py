"""Whether a page shows anybody's letterhead at all, and so begins a letter."""

from collections.abc import Sequence

import numpy as np

from logo_classifier.model.standing import GRAPHIC, LETTERHEAD, prominences, standings
from logo_classifier.vision import light
from logo_classifier.vision.survey import Survey

# A letterhead that is missed hides a letter in the one before; a false one only costs a review.
_FAINTEST_LETTERHEAD = 0.7
_TEXT_WIDTH_MM = 120.0
_TEXT_GLYPH_MM = 4.5
_HIGHEST_TEXT_MM = 18.0
_TABLE_HEAD_MM = 14.0
_BELOW_MM = (1.0, 21.0)
_CROWDED_MM = 4.0  # of wide print there: two lines, and more than a rule
_HOLE_MM = 10.0
_BLACK = 100
_SOLID_SHARE = 0.5  # of its box; a disk has 0.79, less the blur around it
_EDGE_MM = 10.0  # where a scanner leaves shadows


def shows_letterhead(page: Survey, explained: Sequence[np.ndarray] = ()) -> bool:
    """Whether anything stands out above the text and the tables that fill the page's width."""
    if (_standings(page, 0, explained) > _FAINTEST_LETTERHEAD).any():
        return True
    if 2 not in page.possible_turns:
        return False
    return bool((_standings(page, 2, explained)[prominences(page) > GRAPHIC] > LETTERHEAD).any())


def standings_of_print(
    page: Survey, turns: int = 0, explained: Sequence[np.ndarray] = ()
) -> np.ndarray:
    """As `standings`, but none for punched holes and scanner edges, which are small and solid."""
    standing, boxes = standings(page, turns, explained), page.regions.boxes
    thin = np.minimum(page.regions.widths, page.regions.heights) < _HOLE_MM * page.per_mm
    gray = light.gray_of(page.colors)
    for region in np.flatnonzero(thin & (standing > 0)):
        left, top, right, bottom = boxes[region].clip(0)
        if np.mean(gray[top:bottom, left:right] < _BLACK) > _SOLID_SHARE:
            standing[region] = -np.inf
    return standing


def _standings(page: Survey, turns: int, explained: Sequence[np.ndarray]) -> np.ndarray:
    """As `standings_of_print`, but none for lines of the body or the heads of its tables."""
    left, top, right, bottom = page.turned_boxes(page.regions.boxes, turns).T
    low = top > _HIGHEST_TEXT_MM
    text = low & (right - left > _TEXT_WIDTH_MM) & (page.regions.glyph < _TEXT_GLYPH_MM)
    standing = standings_of_print(page, turns, [*explained, *page.regions.boxes[text]])
    # A letterhead has room below it.
    wide = np.append(0, np.cumsum(_wide_rows(page, turns)))
    below = (np.add.outer(_BELOW_MM, bottom) * page.per_mm).astype(int).clip(0, len(wide) - 1)
    crowded = wide[below[1]] - wide[below[0]] > _CROWDED_MM * page.per_mm
    standing[low & crowded & (bottom - top < _TABLE_HEAD_MM)] = -np.inf
    return standing


def _wide_rows(page: Survey, turns: int) -> np.ndarray:
    """For each row of cells, whether its print spans the width of a text."""
    margin = round(_EDGE_MM * page.per_mm)
    ink = np.rot90(light.tone_of(page.colors), turns)[:, margin:-margin] < 255 - 60 * page.contrast
    if not ink.size:
        return np.zeros(len(ink), bool)
    span = ink.shape[1] - ink.argmax(axis=1) - ink[:, ::-1].argmax(axis=1)
    return ink.any(axis=1) & (span > _TEXT_WIDTH_MM * page.per_mm)
