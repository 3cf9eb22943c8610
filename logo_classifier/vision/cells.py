"""A flat page in even light, on a grid of cells about half a millimeter wide."""

from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision import bands, light

_CELL_MM = 0.5


class Cells(NamedTuple):
    gray: np.ndarray  # at full resolution
    colors: np.ndarray  # one for each cell; gray when the page shows no color
    tone: np.ndarray
    chroma: np.ndarray | None
    edges: np.ndarray  # how much darker each cell's darkest pixel is than its surroundings
    size: int  # of a cell, in pixels
    per_mm: float
    paper: light.Paper
    bands: tuple[np.ndarray, ...]  # the outlines, in pixels, within which print was reversed


def cells_of(page: np.ndarray, *, normalize: bool = True) -> Cells:
    short, long = sorted(page.shape[:2])
    # The page is taken for about A4. A till slip's length says nothing of its scale.
    pixels_per_mm = max(short / 210, min(long, 3 * short) / 297, 1.0)
    size = min(max(1, round(_CELL_MM * pixels_per_mm)), short)
    per_mm = pixels_per_mm / size
    height, width = len(page) // size, page.shape[1] // size
    page = page[: height * size, : width * size]

    lit = cv2.resize(page, (width, height), interpolation=cv2.INTER_AREA)
    paper = light.paper_of(lit, per_mm) if normalize else light.WHITE
    gray = light.normalize(np.ascontiguousarray(light.gray_of(page)), paper)
    colors = tone = light.normalize(lit, paper)
    chroma = None
    if colors.ndim == 3:
        tone, chroma = light.tone_and_chroma(colors)
        if not light.shows_color(chroma, paper, per_mm):
            colors = tone = light.normalize(light.gray_of(lit), paper)
            chroma = None
    found = bands.find_bands(tone, per_mm, even=paper.colors.size == 1)
    for band in found:
        colors, gray = bands.reverse(colors, band, 1), bands.reverse(gray, band, size)
        tone, chroma = (colors, None) if chroma is None else light.tone_and_chroma(colors)
    rows = reduce(np.minimum, (gray[k::size] for k in range(size)))
    darkest = cv2.erode(rows, np.ones((1, size), np.uint8), anchor=(0, 0))[:, ::size]
    darkest = np.ascontiguousarray(darkest)
    edges = cv2.subtract(cv2.dilate(tone, np.ones((3, 3), np.uint8)), cv2.min(darkest, tone))
    return Cells(
        gray, colors, tone, chroma, edges, size, per_mm, paper, tuple(b * size for b in found)
    )


def print_contrast(cells: Cells) -> int:
    """How dark the strongest 20 square mm of print are, 0 to 255."""
    counts = _histogram(cells.edges, 5)
    return max(0, 255 - int(np.searchsorted(np.cumsum(counts[::-1]), 4 * cells.per_mm**2)))


def is_bilevel(cells: Cells) -> bool:
    """Whether the paper is spotless and the print fully black, as after thresholding."""
    if cells.colors.ndim == 3:
        return False
    counts = _histogram(cells.gray, 13)
    black, printed, tinted = counts[:4].sum(), counts[:250].sum(), counts[230:255].sum()
    return bool(black > 0.1 * printed and counts[255] > 20 * tinted)


def _histogram(picture: np.ndarray, step: int) -> np.ndarray:
    return cv2.calcHist([picture[::step]], [0], None, [256], [0, 256]).ravel()
