"""What the user could do to get a better picture."""

from enum import StrEnum

import numpy as np

from logo_classifier.live.sheet import Sheet

_DARKEST_PAPER = 60
_DARKEST_DESK = 20
_SHORTEST_SHEET = 560  # Pixels along the longer side: A4 at 48 dpi.


class Advice(StrEnum):
    TOO_DARK = "The picture is too dark. Add light."
    BLURRED = "The picture is blurred. Check the camera's focus."
    TOO_FAR = "The sheet is too far away. Move the camera closer."


def advise(sheet: Sheet) -> Advice | None:
    """The most pressing advice about a still picture."""
    outline = sheet.outline
    present = outline is not None or sheet.is_printed
    if sheet.imprint.brightness < (_DARKEST_PAPER if present else _DARKEST_DESK):
        return Advice.TOO_DARK
    if outline is not None:
        length = np.linalg.norm(outline - np.roll(outline, 1, axis=0), axis=1).max()
        # A sheet that already fills a small picture cannot come closer.
        if length < min(_SHORTEST_SHEET, 0.7 * min(sheet.picture.shape[:2])):
            return Advice.TOO_FAR
    return Advice.BLURRED if present and sheet.imprint.is_blurred else None
