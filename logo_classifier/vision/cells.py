"""A flat page in even light, on a grid of cells about half a millimeter wide."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision import light, poses
from logo_classifier.vision.align import Pyramid
from logo_classifier.vision.bands import Band, find_bands
from logo_classifier.vision.sheet import Sheet

_NEIGHBORS = np.ones((3, 3), np.uint8)


class Detail(NamedTuple):
    """The page at full resolution. Few places are ever looked at, so they are lit on demand."""

    sheet: Sheet
    size: float = 1  # of a cell, in pixels
    paper: light.Paper = light.WHITE
    bands: tuple[Band, ...] = ()

    def around(self, pose: np.ndarray, to_flat: np.ndarray) -> Pyramid:
        """The surroundings of a pose, whose coordinates `to_flat` takes to cells."""
        to_pixels = poses.scaling(self.size, self.size) @ to_flat
        left, top, right, bottom = poses.bounds(to_pixels @ pose).tolist()
        height, width = (int(side // self.size * self.size) for side in self.sheet.shape)
        rim = 6 + 0.06 * math.sqrt((right - left) * (bottom - top))
        # Starting on a multiple of 4 keeps the halves the same wherever the cut is made.
        x, y = _within(left - rim, 0, width - 1) & ~3, _within(top - rim, 0, height - 1) & ~3
        box = x, y, _within(right + rim, x + 1, width), _within(bottom + rim, y + 1, height)
        gray = light.normalize_part(self.sheet.gray(*box), self.paper, box, (width, height))
        for band in self.bands:
            gray = band.reversed_in(gray, self.size, (x, y))
        to_pixels[:2, 2] -= x, y
        return Pyramid(gray, to_pixels)


class Cells(NamedTuple):
    colors: np.ndarray  # gray when the page shows no color
    gray: np.ndarray
    tone: np.ndarray
    chroma: np.ndarray | None
    edges: np.ndarray  # how much darker each cell's darkest pixel is than its surroundings
    per_mm: float
    detail: Detail


def cells_of(sheet: Sheet, *, normalize: bool = True) -> Cells:
    short, long = sorted(sheet.shape)
    # The page is taken for about A4. A till slip's length says nothing of its scale.
    pixels_per_mm = max(short / 210, min(long, 3 * short) / 297, 1.0)
    size = sheet.cell_size(pixels_per_mm)
    per_mm = pixels_per_mm / size

    lit, darkest = sheet.cells(size)
    paper = light.paper_of(lit, per_mm) if normalize else light.WHITE
    colors = light.normalize(lit, paper)
    gray, tone, chroma = light.gray_tone_and_chroma(colors)
    if chroma is not None and not light.shows_color(chroma, paper, per_mm):
        colors = gray = tone = light.normalize(light.gray_of(lit), paper)
        chroma = None
    darkest = None if darkest is None else light.normalize(darkest, paper)
    bands = find_bands(colors, tone, per_mm, even=paper.colors.size == 1)
    for band in bands:
        colors = band.reversed_in(colors)
        gray, tone, chroma = light.gray_tone_and_chroma(colors)
        darkest = None if darkest is None else band.blanked_in(darkest)
    darkest = tone if darkest is None else cv2.min(darkest, tone)
    edges = cv2.subtract(cv2.dilate(tone, _NEIGHBORS), darkest)
    return Cells(colors, gray, tone, chroma, edges, per_mm, Detail(sheet, size, paper, bands))


def print_contrast(cells: Cells) -> int:
    """How dark the strongest 20 square mm of print are, 0 to 255."""
    counts = _histogram(cells.edges[::5])
    return max(0, 255 - int(counts[::-1].cumsum().searchsorted(4 * cells.per_mm**2)))


def is_bilevel(cells: Cells) -> bool:
    """Whether the paper is spotless and the print fully black, as after thresholding."""
    if cells.colors.ndim == 3:
        return False
    sheet, _, paper, _ = cells.detail
    # Around a sheet that lies askew there is the scanner's lid, which is thresholded too.
    rows = light.gray_of(sheet.picture[::13])
    counts = _histogram(rows if sheet.warp is not None else light.normalize(rows, paper))
    black, printed, tinted = counts[:4].sum(), counts[:250].sum(), counts[230:255].sum()
    return bool(black > 0.1 * printed and counts[255] > 20 * tinted)


def shows_desk(cells: Cells) -> bool:
    """Whether much of the rim is colored or mid-gray. A scanner's lid is pale, or else black."""
    if cells.chroma is None:
        return False
    tone, chroma = (
        np.concatenate([p[0], p[-1], p[:, 0], p[:, -1]]) for p in (cells.tone, cells.chroma)
    )
    desk = (chroma > 40) | ((tone > 50) & (tone < 190))
    return bool(np.count_nonzero(desk) > 0.25 * len(desk))


def _histogram(picture: np.ndarray) -> np.ndarray:
    return cv2.calcHist([picture], [0], None, [256], [0, 256]).ravel()


def _within(value: float, least: int, most: int) -> int:
    return int(min(max(value, least), most))
