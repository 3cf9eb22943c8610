"""Logos, and how to draw distinct ones from a folder."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from tools.generate.page import WHITE, Color
from tools.generate.paper import blend

_SUFFIXES = {".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff"}
# Collections list one brand as `bootstrap` and `getbootstrap`, or `d3` and `d3js`.
_BRAND_AFFIXES = re.compile(r"^get(?=.{4})|(?<=..)(js|io|hq|dev|co|com|company|org)$")
_SAME_PICTURE = 0.95
_THUMBNAIL = 24


@dataclass(frozen=True)
class Logo:
    name: str
    pixels: np.ndarray  # RGB on white, cropped to its ink

    @property
    def gray(self) -> np.ndarray:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    def coverage(self) -> np.ndarray:
        """The logo as one ink: its darker parts solid, its paler parts screened."""
        dark = ~self.gray
        return cv2.convertScaleAbs(dark, alpha=255 / np.percentile(dark[dark > 20], 70))

    def in_color(self, color: Color) -> "Logo":
        pixels = np.full_like(self.pixels, 255)
        blend(pixels, self.coverage(), color)
        return replace(self, pixels=pixels)

    def share_darker_than(self, level: int) -> float:
        """How much of the logo's ink is darker than a gray level."""
        gray = self.gray
        return np.count_nonzero(gray < level) / max(int(np.count_nonzero(gray < 245)), 1)


def crop_to_ink(pixels: np.ndarray) -> np.ndarray:
    x, y, w, h = cv2.boundingRect(cv2.bitwise_not(cv2.inRange(pixels, (245, 245, 245), WHITE)))
    return pixels[y : y + h, x : x + w].copy()


class Shapes:
    """The pictures met so far, compared in gray so that a new color makes no new shape."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._seen = np.empty((0, _THUMBNAIL**2), np.float32)

    def admit(self, *pictures: np.ndarray) -> bool:
        """Keep the pictures and say so, unless one correlates with a kept one above the limit."""
        size = (_THUMBNAIL, _THUMBNAIL)
        small = [cv2.resize(p, size, interpolation=cv2.INTER_AREA).mean(2) for p in pictures]
        rows = np.array(small, np.float32).reshape(len(small), -1)
        rows -= rows.mean(1, keepdims=True)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6
        if (self._seen @ rows.T > self._limit).any():
            return False
        self._seen = np.vstack([self._seen, rows])
        return True


def _emblems(logo: Logo) -> list[np.ndarray]:
    """The full-height emblem at the left of a wide logo, which may be another file's whole logo."""
    height, width = logo.pixels.shape[:2]
    gaps = np.flatnonzero(logo.gray.min(0) > 230)
    gaps = gaps[(gaps > 0.6 * height) & (gaps < min(1.6 * height, 0.5 * width))]
    if len(gaps) < 0.08 * height or logo.gray[:, : gaps[0]].min() > 230:
        return []
    return [crop_to_ink(logo.pixels[:, : gaps[0]])]


def folder_logos(folder: Path, rng: Generator) -> Iterator[Logo]:
    """Visible logos in random order, no two of one brand or one picture."""
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES)
    brands, shapes = set(), Shapes(_SAME_PICTURE)
    for index in rng.permutation(len(paths)):
        name = paths[index].stem.split("-")[0]
        brand = _BRAND_AFFIXES.sub("", name.lower())
        if brand in brands:
            continue
        with Image.open(paths[index]) as image:
            flat = Image.alpha_composite(
                Image.new("RGBA", image.size, WHITE), image.convert("RGBA")
            )
        logo = Logo(name, crop_to_ink(np.asarray(flat.convert("RGB"))))
        visible = logo.pixels.size and logo.share_darker_than(215) > 0.1
        if visible and shapes.admit(logo.pixels, *_emblems(logo)):
            brands.add(brand)
            yield logo
