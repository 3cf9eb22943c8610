"""Brightness normalization: divide by the paper's own color, so that paper is white everywhere."""

from typing import NamedTuple

import cv2
import numpy as np

_GRID_MM = 3.0
_BRIDGE_MM = 56.0  # wider than any solid logo, narrower than most shadows
_DARKEST_PAPER = 24
_EVEN = 0.955  # paper whose darkest spot has this share of its brightest needs no map
# Light this far from white leaves one channel with little but noise.
_STARVING_CAST = 0.55
_TINTED = 35


class Paper(NamedTuple):
    """What the page would look like with nothing printed on it."""

    colors: np.ndarray  # a coarse map, or a single pixel where it is even and neutral
    cast: float = 0.0  # how far the light, or the paper, is from white: 0 to 1
    uneven: bool = False  # the light varies as it does in a photo and not in a scan


WHITE = Paper(np.full((1, 1), 255, np.uint8))


def paper_of(picture: np.ndarray, per_mm: float) -> Paper:
    step = max(1, min(round(_GRID_MM * per_mm / 2), *picture.shape[:2]))
    sparse = cv2.resize(picture, (picture.shape[1] // step, len(picture) // step), None, 0, 0, 0)
    coarse = np.ascontiguousarray(cv2.dilate(sparse, np.ones((3, 3), np.uint8))[::2, ::2])
    reach = round(_BRIDGE_MM * per_mm / step / 4)
    # Bright paper is imagined all around, so that a band along the edge is bridged too.
    bright = _ranked(coarse, 0.75).tolist()
    wide = cv2.copyMakeBorder(coarse, reach, reach, reach, reach, cv2.BORDER_CONSTANT, value=bright)
    closed = cv2.morphologyEx(wide, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    colors = np.maximum(closed[reach : -reach or None, reach : -reach or None], _DARKEST_PAPER)
    if min(bright) > _DARKEST_PAPER and colors.min() > _EVEN * max(bright) - 1:
        return Paper(np.full((1, 1), round(np.mean(bright)), np.uint8))
    gray = gray_of(colors)
    uneven = _ranked(gray, 0.2)[0] < 0.88 * _ranked(gray, 0.8)[0]
    cast = 0.0 if colors.ndim == 2 else _ranked(chroma_of(colors) / colors.max(axis=2), 0.67)[0]
    return Paper(colors, float(cast), bool(uneven))


def normalize(picture: np.ndarray, paper: Paper) -> np.ndarray:
    if paper.colors.size == 1:
        level = int(paper.colors[0, 0])
        return picture if level > 252 else cv2.convertScaleAbs(picture, alpha=255 / level)
    colors = paper.colors if picture.ndim == 3 else gray_of(paper.colors)
    return cv2.divide(picture, cv2.resize(colors, picture.shape[1::-1]), scale=255)


def shows_color(chroma: np.ndarray, paper: Paper, per_mm: float) -> bool:
    """Whether a normalized picture has colors worth comparing: some 4 square mm of them."""
    return paper.cast < _STARVING_CAST and int(np.count_nonzero(chroma > _TINTED)) > 4 * per_mm**2


def is_vivid(picture: np.ndarray) -> bool:
    """Whether the ink in a normalized picture has a color of its own."""
    if picture.ndim < 3 or not picture.size:
        return False
    ink = 255 - picture.reshape(-1, 3).astype(np.float32)
    return bool(np.ptp(ink, axis=1).sum() > 0.3 * ink.max(axis=1).sum())


def gray_of(picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def tone_of(picture: np.ndarray) -> np.ndarray:
    """Like gray, except that yellow and other light colors count as ink."""
    return picture if picture.ndim == 2 else tone_and_chroma(picture)[0]


def chroma_of(picture: np.ndarray) -> np.ndarray:
    return tone_and_chroma(picture)[1]


def tone_and_chroma(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    red, green, blue = cv2.split(picture)
    least, most = cv2.min(cv2.min(red, green), blue), cv2.max(cv2.max(red, green), blue)
    return cv2.addWeighted(gray_of(picture), 0.5, least, 0.5, 0), most - least


def _ranked(picture: np.ndarray, share: float) -> np.ndarray:
    """For each channel, the level that this share of a sample of the picture lies under."""
    levels = np.atleast_3d(picture[::4, ::4])
    levels = np.sort(levels.reshape(-1, levels.shape[2]), axis=0, kind="stable")
    return levels[int(len(levels) * share)]
