"""One page of a document, decoded, and the limits on what is read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

READING_PIXELS = 750_000
"""The fewest pixels a page is reduced to: A4 at 200 dpi is halved, a 1080p frame is untouched."""

MAX_PIXELS = 300_000_000
"""The largest picture that is decoded. A3 at 1200 dpi has 278 million pixels."""

MAX_PAGES = 10_000


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """A page as a person sees it: upright by its metadata, with square pixels, on white.

    `number` counts from 1. `width` and `height` are full-size pixels, or points in a PDF.
    `pixels` covers the same area, usually at reduced size. It is writable and C-contiguous,
    (h, w, 3) RGB, or (h, w) when the page is gray or black-and-white.
    """

    file: str
    number: int
    width: int
    height: int
    pixels: NDArray[np.uint8]
