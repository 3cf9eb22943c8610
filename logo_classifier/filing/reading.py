"""What filing needs to know of a page: who it is from, and whether it begins a letter."""

from collections.abc import Sequence

import numpy as np

from logo_classifier.filing.cuts import Reading
from logo_classifier.model.marks import Model
from logo_classifier.model.standing import GRAPHIC, LETTERHEAD, prominences, standings
from logo_classifier.model.verdict import Judge
from logo_classifier.recognizer import Recognizer
from logo_classifier.results import Reason
from logo_classifier.sources.page import Page
from logo_classifier.vision.survey import Survey, survey

# A letterhead that is missed hides a letter in the one before; a false one only costs a review.
_FAINTEST_LETTERHEAD = 0.7
_TEXT_WIDTH_MM = 120.0
_TEXT_GLYPH_MM = 4.5
_HIGHEST_TEXT_MM = 18.0


class PageReader:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._ignored = Judge(Model(ignored=recognizer.model.ignored))

    def __call__(self, page: Page) -> Reading:
        result = self._recognizer.classify_page(page)
        # Nothing comes before a first page, so it needs no second survey.
        if result.reason != Reason.UNKNOWN or page.number == 1:
            return Reading(result, result.reason != Reason.BLANK)
        view = survey(page.pixels)
        return Reading(result, shows_letterhead(view, self._ignored.verdict(view).explained))


def shows_letterhead(page: Survey, explained: Sequence[np.ndarray] = ()) -> bool:
    """Whether anything stands out above the text and the tables that fill the page's width."""
    regions = page.regions
    width, height = regions.widths / page.per_mm, regions.heights / page.per_mm
    bar = (width > 14 * height) & (regions.mass > 0.3 * page.contrast * width * height)
    body = (width > _TEXT_WIDTH_MM) & (bar | (regions.glyph < _TEXT_GLYPH_MM))

    def standing(turns: int) -> np.ndarray:
        low = page.turned_boxes(regions.boxes, turns)[:, 1] > _HIGHEST_TEXT_MM
        return standings(page, turns, [*explained, *regions.boxes[body & low]])

    if (standing(0) > _FAINTEST_LETTERHEAD).any():
        return True
    upturned_logos = (standing(2) > LETTERHEAD) & (prominences(page) > GRAPHIC)
    return 2 in page.possible_turns and bool(upturned_logos.any())
