"""Copies of a mark as other printers, scanners and cameras would deliver it."""

import cv2
import numpy as np

from logo_classifier.vision import light


def thresholded(crop: np.ndarray, level: float) -> np.ndarray:
    """The gray picture that a black-and-white scan at `level` gives once it is reduced."""
    gray = light.gray_of(crop)
    double = cv2.resize(gray, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    bilevel = cv2.threshold(double, level, 255, cv2.THRESH_BINARY)[1]
    return cv2.resize(bilevel, gray.shape[::-1], interpolation=cv2.INTER_AREA)


def blurred(crop: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(crop, (0, 0), 0.8 + min(crop.shape[:2]) / 100)


def shifted(box: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The box, then `count` - 1 others whose sides are off as a region's are."""
    error = 0.5 + 0.012 * np.tile(box[2:] - box[:2], 2)
    offsets = rng.normal(size=(count, 4)) * error
    offsets[0] = 0
    return box + offsets
