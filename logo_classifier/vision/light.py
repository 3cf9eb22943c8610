"""Brightness normalization: divide by the paper's own color, so that paper is white everywhere."""

from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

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
    bright = _ranked(_sample(coarse), 0.75).tolist()
    wide = cv2.copyMakeBorder(coarse, reach, reach, reach, reach, cv2.BORDER_CONSTANT, value=bright)
    closed = cv2.morphologyEx(wide, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    colors = np.maximum(closed[reach : -reach or None, reach : -reach or None], _DARKEST_PAPER)
    if min(bright) > _DARKEST_PAPER and colors.min() > _EVEN * max(bright) - 1:
        return Paper(np.full((1, 1), round(np.mean(bright)), np.uint8))
    sample = _sample(colors)
    gray, _, chroma = gray_tone_and_chroma(sample)
    uneven = _ranked(gray, 0.2)[0] < 0.88 * _ranked(gray, 0.8)[0]
    cast = 0.0 if chroma is None else _ranked(chroma / sample.max(axis=2), 0.67)[0]
    return Paper(colors, float(cast), bool(uneven))


def normalize(picture: np.ndarray, paper: Paper) -> np.ndarray:
    if paper.colors.size == 1:
        level = int(paper.colors[0, 0])
        return picture if level > 252 else cv2.convertScaleAbs(picture, alpha=255 / level)
    colors = paper.colors if picture.ndim == 3 else gray_of(paper.colors)
    rows = cv2.resize(colors, (picture.shape[1], len(colors))).reshape(len(colors), -1)
    return _divide(np.ascontiguousarray(picture).reshape(len(picture), -1), rows).reshape(
        picture.shape
    )


def normalize_part(
    gray: np.ndarray, paper: Paper, box: tuple[int, ...], size: tuple[int, int]
) -> np.ndarray:
    """The same for a gray `box` out of a page of this width and height."""
    if paper.colors.size == 1:
        return normalize(gray, paper)
    across, down = paper.colors.shape[1] / size[0], len(paper.colors) / size[1]
    to_map = np.array(
        [(across, 0, (box[0] + 0.5) * across - 0.5), (0, down, (box[1] + 0.5) * down - 0.5)]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    levels = cv2.warpAffine(
        gray_of(paper.colors), to_map, gray.shape[::-1], None, flags, cv2.BORDER_REPLICATE
    )
    return cv2.divide(gray, levels, scale=255)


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
    return gray_tone_and_chroma(picture)[1]


def gray_tone_and_chroma(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    if picture.ndim == 2:
        return picture, picture, None
    gray, tone, chroma = (np.empty(picture.shape[:2], np.uint8) for _ in range(3))
    _split(picture.ravel(), gray.ravel(), tone.ravel(), chroma.ravel())
    return gray, tone, chroma


def _sample(picture: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(picture[::4, ::4])


def _ranked(picture: np.ndarray, share: float) -> np.ndarray:
    """For each channel, the level that this share of the picture lies under."""
    levels = np.sort(picture.reshape(len(picture) * picture.shape[1], -1), axis=0, kind="stable")
    return levels[int(len(levels) * share)]


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract", "arcp"})
def _divide(levels: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """255 * levels / paper, where `paper` has fewer rows, which are interpolated."""
    result = np.empty(levels.shape, np.uint8)
    for y in range(len(levels)):
        at = min(max((y + 0.5) * len(paper) / len(levels) - 0.5, 0.0), len(paper) - 1.0)
        above, below = paper[int(at)], paper[min(int(at) + 1, len(paper) - 1)]
        lower = np.float32((at - int(at)) / 255)
        upper = np.float32(1 / 255) - lower
        row, out = levels[y], result[y]
        for x in range(len(row)):
            white = upper * np.float32(above[x]) + lower * np.float32(below[x])
            out[x] = min(np.int32(np.float32(row[x]) / white + np.float32(0.5)), np.int32(255))
    return result


@njit(nogil=True, cache=True)
def _split(colors: np.ndarray, gray: np.ndarray, tone: np.ndarray, chroma: np.ndarray) -> None:
    for i in range(len(gray)):
        red, green, blue = colors[3 * i], colors[3 * i + 1], colors[3 * i + 2]
        least, most = min(red, green, blue), max(red, green, blue)
        level = np.uint16(77 * red + 150 * green + 29 * blue + 128) >> 8
        gray[i], tone[i], chroma[i] = level, (level + least + 1) >> 1, most - least
