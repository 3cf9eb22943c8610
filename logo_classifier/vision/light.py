"""Brightness normalization: divide by the paper's own color, so that paper is white everywhere."""

import cv2
import numpy as np

_GRID_MM = 2.0
_BRIDGE_MM = 50.0  # wider than any solid logo, narrower than most shadows
_DARKEST_PAPER = 24
# A channel that colored light leaves this dark, beside the brightest, holds mostly noise.
_STARVED = 0.45
_VIVID = 60


def gray_of(picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def paper_color(picture: np.ndarray, per_mm: float) -> np.ndarray:
    """A coarse map of what the page would look like with nothing printed on it."""
    step = max(1, min(round(_GRID_MM * per_mm), *picture.shape[:2]))
    coarse = cv2.dilate(picture, np.ones((step, step), np.uint8))
    coarse = np.ascontiguousarray(coarse[step // 2 :: step, step // 2 :: step])
    reach = round(_BRIDGE_MM * per_mm / step / 2)
    # Repeating the top row would make a band that runs off the page as wide as a shadow.
    wide = cv2.copyMakeBorder(coarse, reach, reach, reach, reach, cv2.BORDER_REFLECT)
    closed = cv2.morphologyEx(wide, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    return np.maximum(closed[reach : -reach or None, reach : -reach or None], _DARKEST_PAPER)


def normalize(picture: np.ndarray, paper: np.ndarray) -> np.ndarray:
    if paper.min() == 255:
        return picture
    return cv2.divide(picture, cv2.resize(paper, picture.shape[1::-1]), scale=255)


def color_cast(paper: np.ndarray) -> float:
    """How far the light, or the paper, is from white: 0 to 1."""
    levels = np.median(paper[::4, ::4].reshape(-1, 3), axis=0)
    return float(1 - levels.min() / levels.max())


def shows_color(picture: np.ndarray, cast: float, per_mm: float) -> bool:
    """Whether a normalized RGB picture has colors worth comparing: some 4 square mm of them."""
    if cast > 1 - _STARVED:
        return False
    red, green, blue = cv2.split(picture)
    chroma = cv2.max(cv2.absdiff(red, green), cv2.absdiff(green, blue))
    return cv2.countNonZero(cv2.threshold(chroma, _VIVID // 2, 1, cv2.THRESH_BINARY)[1]) > (
        4 * per_mm**2
    )


def tone_of(picture: np.ndarray) -> np.ndarray:
    """Like gray, except that yellow and other light colors count as ink."""
    if picture.ndim == 2:
        return picture
    red, green, blue = cv2.split(picture)
    return cv2.addWeighted(gray_of(picture), 0.5, cv2.min(cv2.min(red, green), blue), 0.5, 0)
