"""A sheet to print on, measured in millimeters."""

import cv2
import numpy as np

from tools.generate import typeset
from tools.generate.page import Box, Color
from tools.generate.typeset import Face

DPI = 200
PER_MM = DPI / 25.4
A4 = (210.0, 297.0)
US_LETTER = (215.9, 279.4)
BLACK: Color = (28, 28, 32)
GRAY: Color = (95, 98, 105)
# Alignments: the share of a thing's width that lies left of its x.
LEFT, CENTER, RIGHT = 0.0, 0.5, 1.0


def px(mm: float) -> int:
    return round(mm * PER_MM)


def face(font: str, points: float) -> Face:
    return Face(font, round(points * DPI / 72))


def blend(target: np.ndarray, mask: np.ndarray, color: Color) -> None:
    """Cover an RGB picture with a color, in place, as far as the mask says."""
    ramp = np.outer(np.arange(256) / 255, color).round().astype(np.uint8)
    kept = cv2.multiply(target, cv2.cvtColor(~mask, cv2.COLOR_GRAY2RGB), scale=1 / 255)
    cv2.add(kept, cv2.applyColorMap(mask, ramp[:, None]), dst=target)


class Paper:
    def __init__(self, size: tuple[float, float] = A4) -> None:
        self.width, self.height = size
        self.pixels: np.ndarray = np.full((px(self.height), px(self.width), 3), 255, np.uint8)
        self.box: Box | None = None  # the letterhead's logo, in pixels

    def _under(self, ink: np.ndarray, x: float, y: float) -> tuple[np.ndarray, np.ndarray]:
        """The paper under some ink, and that part of the ink which is on the paper."""
        left, top = px(x), px(y)
        ink = ink[max(-top, 0) :, max(-left, 0) :]
        under = self.pixels[max(top, 0) :, max(left, 0) :][: ink.shape[0], : ink.shape[1]]
        return under, ink[: under.shape[0], : under.shape[1]]

    def paint(self, mask: np.ndarray, x: float, y: float, color: Color) -> None:
        under, mask = self._under(mask, x, y)
        if mask.size:
            blend(under, mask, color)

    def overprint(self, picture: np.ndarray, x: float, y: float) -> None:
        """Print an RGB picture whose white is clear, as ink is."""
        under, picture = self._under(picture, x, y)
        cv2.multiply(under, picture, dst=under, scale=1 / 255)

    def fill(self, x: float, y: float, width: float, height: float, color: Color) -> None:
        cv2.rectangle(self.pixels, (px(x), px(y), px(width), max(px(height), 1)), color, cv2.FILLED)

    def write(
        self,
        lines: list[str],
        x: float,
        y: float,
        face: Face,
        color: Color = BLACK,
        align: float = LEFT,
    ) -> float:
        """Set lines downward from y, and return the y below them."""
        for text in lines:
            mask = typeset.line(face, text)
            self.paint(mask, x - align * mask.shape[1] / PER_MM, y, color)
            y += 1.06 * face.height / PER_MM
        return y

    def part(self, y: float, height: float) -> None:
        """Open a blank strip at y by pushing down what follows, from a gap between lines."""
        blank = np.flatnonzero(self.pixels[: px(y) + 1].reshape(px(y) + 1, -1).min(1) == 255)
        start, end = blank[-1], px(y + height)
        self.pixels[end:] = self.pixels[start : start + len(self.pixels) - end].copy()
        self.pixels[start:end] = 255

    def show_through(self, back: "Paper", strength: float) -> None:
        """Let the print on the other side show, mirrored and softened by the fibers."""
        mirrored = cv2.blur(cv2.flip(back.pixels, 1), (3, 3))
        self.overprint(cv2.convertScaleAbs(mirrored, None, strength, 255 * (1 - strength)), 0, 0)
