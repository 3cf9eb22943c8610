"""Text as ink masks, from fonts that ship inside matplotlib and Pillow."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import distribution

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PILLOW_FONT = "Aileron"
# Regular and bold of each family.
FAMILIES = (
    ("DejaVuSans", "DejaVuSans-Bold"),
    ("DejaVuSerif", "DejaVuSerif-Bold"),
    ("STIXGeneral", "STIXGeneralBol"),
    (PILLOW_FONT, "DejaVuSans-Bold"),
    ("cmr10", "cmb10"),
    ("cmss10", "DejaVuSans-Bold"),
    ("cmtt10", "DejaVuSansMono-Bold"),
)


@dataclass(frozen=True)
class Face:
    font: str
    pixels: int
    tracking: float = 0.0  # extra space between letters, in ems

    @property
    def height(self) -> int:
        return round(1.3 * self.pixels)

    @property
    def space(self) -> int:
        return round((0.32 + 2 * self.tracking) * self.pixels)


@cache
def _font(name: str, pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if name == PILLOW_FONT:
        return ImageFont.load_default(pixels)
    path = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}.ttf")
    return ImageFont.truetype(str(path), pixels, layout_engine=ImageFont.Layout.BASIC)


@cache
def _glyph(face: Face, letter: str) -> tuple[np.ndarray, float]:
    """A letter's ink and its advance. FreeType is slow, so each is drawn once."""
    font = _font(face.font, face.pixels)
    advance = font.getlength(letter)
    image = Image.new("L", (round(advance) + face.pixels // 6, face.height))
    ImageDraw.Draw(image).text((0, face.pixels), letter, 255, font, anchor="ls")
    return np.asarray(image), advance + face.tracking * face.pixels


def _join(parts: list[tuple[np.ndarray, float]], height: int) -> tuple[np.ndarray, float]:
    total = sum(advance for _, advance in parts)
    mask = np.zeros((height, round(total) + height), np.uint8)
    x, right = 0.0, 1
    for ink, advance in parts:
        right = round(x) + ink.shape[1]
        target = mask[:, round(x) : right]
        np.maximum(target, ink, out=target)
        x += advance
    return mask[:, :right], total


@lru_cache(maxsize=16384)
def _word(face: Face, word: str) -> tuple[np.ndarray, float]:
    ink, advance = _join([_glyph(face, letter) for letter in word], face.height)
    return ink, advance + face.space


def line(face: Face, text: str) -> np.ndarray:
    """One line's coverage, 255 for full ink."""
    return _join([_word(face, word) for word in text.split()], face.height)[0]


def wrap(face: Face, text: str, width: int) -> list[str]:
    """Break text into lines of at most `width` pixels."""
    lines: list[list[str]] = [[]]
    used = 0.0
    for word in text.split():
        advance = _word(face, word)[1]
        if lines[-1] and used + advance > width:
            lines.append([])
            used = 0
        lines[-1].append(word)
        used += advance
    return [" ".join(words) for words in lines]
