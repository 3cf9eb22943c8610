"""Brightness normalization: divide by the paper's own color, so that paper is white everywhere."""

import cv2
import numpy as np

_GRID_MM = 2.0
_BRIDGE_MM = 56.0  # wider than any solid logo, narrower than most shadows
_DARKEST_PAPER = 24
# Light this far from white leaves one channel with little but noise.
_STARVING_CAST = 0.55
_TINTED = 35


def gray_of(picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def paper_color(picture: np.ndarray, per_mm: float) -> np.ndarray:
    """A coarse map of what the page would look like with nothing printed on it."""
    step = max(1, min(round(_GRID_MM * per_mm), *picture.shape[:2]))
    coarse = cv2.dilate(picture, np.ones((step, step), np.uint8))
    coarse = np.ascontiguousarray(coarse[step // 2 :: step, step // 2 :: step])
    reach = round(_BRIDGE_MM * per_mm / step / 2)
    # Bright paper is imagined all around, so that a band along the edge is bridged too.
    brightest = _bright_color(coarse)
    wide = cv2.copyMakeBorder(coarse, *[reach] * 4, cv2.BORDER_CONSTANT, value=brightest.tolist())
    closed = cv2.morphologyEx(wide, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    return np.maximum(closed[reach : -reach or None, reach : -reach or None], _DARKEST_PAPER)


def _bright_color(picture: np.ndarray) -> np.ndarray:
    levels = np.sort(
        np.atleast_3d(picture[::6, ::6]).transpose(2, 0, 1).reshape(picture[0, 0].size, -1)
    )
    return levels[:, levels.shape[1] * 3 // 4]


def is_uneven(paper: np.ndarray) -> bool:
    """Whether the light varies over the page as it does in a photo and not in a scan."""
    levels = np.sort(gray_of(paper)[::4, ::4], axis=None)
    return bool(levels[len(levels) // 5] < 0.88 * levels[len(levels) * 4 // 5])


def normalize(picture: np.ndarray, paper: np.ndarray) -> np.ndarray:
    if paper.min() == 255:
        return picture
    return cv2.divide(picture, cv2.resize(paper, picture.shape[1::-1]), scale=255)


def color_cast(paper: np.ndarray) -> float:
    """How far the light, or the paper, is from white: 0 to 1."""
    if paper.ndim == 2:
        return 0.0
    levels = np.ascontiguousarray(paper[::4, ::4])
    casts = np.sort((chroma_of(levels) / levels.max(axis=2)).ravel())
    return float(casts[len(casts) * 2 // 3])


def shows_color(picture: np.ndarray, cast: float, per_mm: float) -> bool:
    """Whether a normalized RGB picture has colors worth comparing: some 4 square mm of them."""
    colored = np.count_nonzero(chroma_of(np.ascontiguousarray(picture[::2])) > _TINTED)
    return cast < _STARVING_CAST and bool(colored > 2 * per_mm**2)


def chroma_of(picture: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue) - cv2.min(cv2.min(red, green), blue)


def tone_of(picture: np.ndarray) -> np.ndarray:
    """Like gray, except that yellow and other light colors count as ink."""
    if picture.ndim == 2:
        return picture
    red, green, blue = cv2.split(picture)
    return cv2.addWeighted(gray_of(picture), 0.5, cv2.min(cv2.min(red, green), blue), 0.5, 0)
