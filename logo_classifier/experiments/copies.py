"""A stand-in for a page that is not to be had: a mark's crop, printed on an empty sheet."""

import zlib

import cv2
import numpy as np

from logo_classifier.model.marks import Specimens
from logo_classifier.vision import light

_PER_MM = 100 / 25.4
_A4_MM = (210, 297)
_USUAL_PLACE_MM = (20.0, 15.0, 50.0, 45.0)  # for a logo file, which has no place of its own
_MOST_DEGREES, _MOST_SHIFT_MM = 1.5, 2.0


def distorted_copy(specimens: Specimens, number: int) -> np.ndarray:
    """A sheet at 100 dpi with one specimen near its place: turned, blurred, dimmed and noisy."""
    crop, box = specimens.crops[number], specimens.box
    rng = np.random.default_rng(zlib.crc32(crop.tobytes()))
    place = np.where(np.isnan(specimens.places[number]), _USUAL_PLACE_MM, specimens.places[number])
    sides = box[2:] - box[:2]
    scale = _PER_MM * float(np.sqrt((place[2:] - place[:2]).prod() / sides.prod()))
    center = np.maximum((place[:2] + place[2:]) / 2 * _PER_MM, scale * sides / 2 + 20)
    center += rng.uniform(-_MOST_SHIFT_MM, _MOST_SHIFT_MM, 2) * _PER_MM

    middle = (box[:2] + box[2:]) / 2
    move: np.ndarray = cv2.getRotationMatrix2D(
        middle.tolist(), rng.uniform(-_MOST_DEGREES, _MOST_DEGREES), scale
    )
    move[:, 2] += center - middle
    width, height = _A4_MM if place[2] <= _A4_MM[0] else _A4_MM[::-1]
    size = round(width * _PER_MM), round(height * _PER_MM)
    sheet = cv2.warpAffine(crop, move, size, flags=cv2.INTER_CUBIC, borderValue=(255, 255, 255))
    sheet = cv2.GaussianBlur(sheet, (3, 3), 0.5)
    if not specimens.colored[number]:
        sheet = light.gray_of(sheet)
    return degraded(sheet, rng.uniform(0.85, 1), white_noise(sheet, rng), 2)


def white_noise(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A standard normal value for each pixel and color."""
    # Drawing every value anew would take longer than recognizing the page.
    height, width = len(picture), picture[0].size
    pool = rng.standard_normal(64 * width, np.float32)
    rows = np.lib.stride_tricks.sliding_window_view(pool, width)
    return rows[rng.integers(len(rows), size=height)].reshape(picture.shape)


def degraded(picture: np.ndarray, gain: float, noise: np.ndarray, deviation: float) -> np.ndarray:
    """`gain` times the picture plus `deviation` times the noise, cut off at black and white."""
    return cv2.addWeighted(picture, gain, noise, deviation, 0, dtype=cv2.CV_8U)
