"""A picture of a page with its logo's place, and how it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

Box = tuple[int, int, int, int]
Color = tuple[int, int, int]
WHITE: Color = (255, 255, 255)
_USUAL_QUALITY = 80


def corners(box: Box) -> np.ndarray:
    """The corners of x, y, width, height, clockwise from the top left."""
    x, y, w, h = box
    return np.array([[x, y], [x + w, y], [x + w, y + h], [x, y + h]], np.float32)


def move_box(box: Box | None, homography: np.ndarray) -> Box | None:
    if box is None:
        return None
    x, y, w, h = cv2.boundingRect(cv2.perspectiveTransform(corners(box)[None], homography))
    return x, y, w, h


@dataclass(frozen=True)
class Page:
    pixels: np.ndarray
    box: Box | None
    dpi: int | None = None  # a camera knows none
    bilevel: bool = False

    @property
    def suffix(self) -> str:
        return ".tif" if self.bilevel else ".jpg"

    def image(self) -> Image.Image:
        return Image.fromarray(self.pixels > 0 if self.bilevel else self.pixels)


def save(pages: Sequence[Page], path: Path, quality: int = _USUAL_QUALITY) -> None:
    """Write pages as a scanner would: Group 4 if bilevel, else JPEG, also within TIFF and PDF."""
    first, *rest = (page.image() for page in pages)
    options: dict[str, object] = {} if pages[0].bilevel else {"quality": quality}
    if pages[0].dpi:
        options["dpi"] = (pages[0].dpi, pages[0].dpi)
    if path.suffix == ".tif":
        options["compression"] = "group4" if pages[0].bilevel else "jpeg"
    if path.suffix == ".jpg":
        options["optimize"] = quality < _USUAL_QUALITY  # slower, so only where size matters
    if path.suffix == ".pdf":  # dates would make two runs differ
        options |= {"creationDate": None, "modDate": None}
    first.save(path, None, save_all=bool(rest), append_images=rest, **options)
