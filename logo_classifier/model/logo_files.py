"""Telling a bare logo file from a page, and printing it on a sheet to learn it from."""

import math

import cv2
import numpy as np

from logo_classifier.vision import light, poses
from logo_classifier.vision.survey import Survey, survey

_JUDGED_PIXELS = 400_000
_SHEET = (1170, 828)  # A4 at 100 dpi
_PRINTED_SIDE = 100  # a logo is laid on that sheet at the area of a square this wide
_APART = 25  # levels from the ground at which print begins
_WHITE, _DARKEST_PAPER = 235, 180

Print = tuple[Survey, np.ndarray]
"""A sheet, and the pose of the logo on it."""


def is_logo_file(picture: np.ndarray, page: Survey) -> bool:
    """Whether the picture, of which `page` is the survey, is a logo and nothing else."""
    # Few logos are tall and most pages are, so a tall picture has more to prove.
    is_tall = len(picture) > 1.2 * picture.shape[1]
    if page.text_lines > (3 if is_tall else 7):
        return False
    if (scale := math.sqrt(_JUDGED_PIXELS / math.prod(picture.shape[:2]))) < 1:
        size = [math.ceil(side * scale) for side in picture.shape[1::-1]]
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    ground, _ = _ground(picture)
    printed = cv2.medianBlur((_distances(picture, ground) > _APART).astype(np.uint8), 3)
    _, y, width, height = cv2.boundingRect(printed)
    # A page's print is sparse, in many pieces, or only at its head.
    if min(width, height) < 8 or cv2.countNonZero(printed) < 0.1 * width * height:
        return False
    steps = cv2.morphologyEx(light.tone_of(picture), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    areas = cv2.connectedComponentsWithStats((steps > _APART).astype(np.uint8))[2][:, -1]
    if np.count_nonzero(areas > 10) > (30 if is_tall else 100):
        return False
    if is_tall and abs(2 * y + height - len(picture)) > 0.2 * len(picture):
        return False
    # A logo may have the outline of a sheet, but not the grain of a photo.
    return page.outline is None or bool(np.mean(steps == 0) > 0.6)


def prints_of(logo: np.ndarray) -> list[Print]:
    """The logo as it is and, if it stands on a color, without that. Empty if it has no detail.

    Nothing in the file says whether the color is part of the logo or only its backdrop.
    """
    ground, is_flat = _ground(logo)
    looks = [logo]
    if is_flat and light.tone_of(ground).min() < _WHITE:
        looks.insert(0, _on_white(logo, ground))
    return [printed for look in looks if (printed := _printed(look))]


def _ground(picture: np.ndarray) -> tuple[np.ndarray, bool]:
    """The color along the edges, as one pixel, and whether nearly all of them have it."""
    edge = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])[np.newaxis]
    ground = np.median(edge, axis=1, keepdims=True).astype(np.uint8)
    return ground, bool(np.mean(_distances(edge, ground) < 8) > 0.95)


def _distances(picture: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """For each pixel, the largest difference from the ground in any channel."""
    apart = cv2.absdiff(picture, cv2.repeat(ground, *picture.shape[:2]))
    return apart if apart.ndim == 2 else np.maximum.reduce(cv2.split(apart))


def _on_white(logo: np.ndarray, ground: np.ndarray) -> np.ndarray:
    paper = np.full_like(logo, 255)
    if light.tone_of(ground).min() > _DARKEST_PAPER:
        return cv2.divide(logo, cv2.repeat(ground, *logo.shape[:2]), scale=255)
    ink = np.clip(_distances(logo, ground) / np.float32(_APART) - 0.5, 0, 1)
    whiteness = np.clip(light.tone_of(logo) / np.float32(30) - 6.5, 0, 1)
    if (ink * whiteness).sum() > 0.5 * ink.sum():
        # White print on a color is printed in that color on white.
        ink, logo = ink * _distances(logo, ground) / (255 - ground.min()), paper & ground
        ink = ink.clip(0, 1).astype(np.float32)
    return cv2.blendLinear(logo, paper, ink, 1 - ink)


def _printed(logo: np.ndarray) -> Print | None:
    inked = cv2.medianBlur((light.tone_of(logo) < _WHITE).astype(np.uint8), 3)
    x, y, width, height = cv2.boundingRect(inked)
    if min(width, height) < 8:
        return None
    scale = min(_PRINTED_SIDE / math.sqrt(width * height), 600 / max(width, height))
    size = max(round(width * scale), 4), max(round(height * scale), 4)
    logo = cv2.resize(logo[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)
    if np.ptp(cv2.blur(light.tone_of(logo), (5, 5))) < _APART:
        return None
    paper = np.full(_SHEET + logo.shape[2:], 255, np.uint8)
    paper[80 : 80 + size[1], 80 : 80 + size[0]] = logo
    sheet = survey(paper, as_is=True)
    return sheet, np.linalg.inv(sheet.to_picture) @ poses.of_box(
        (80, 80, 80 + size[0], 80 + size[1])
    )
