"""What people add to a printed page: signatures, pen strokes and rubber stamps."""

import cv2
import numpy as np
from numpy.random import Generator

from tools.generate import typeset, wording
from tools.generate.chance import pick
from tools.generate.page import Color
from tools.generate.paper import PER_MM, Paper, face, px

PENS: tuple[Color, ...] = ((24, 44, 140), (30, 30, 40), (20, 70, 170))
STAMP_INKS: tuple[Color, ...] = ((200, 40, 50), (40, 60, 170), (110, 50, 150))


def _pen(paper: Paper, points: np.ndarray, color: Color, width: float) -> None:
    """Draw through points given as complex millimeters."""
    outline = np.rint(16 * PER_MM * np.column_stack([points.real, points.imag])).astype(np.int32)
    cv2.polylines(paper.pixels, [outline], False, color, px(width), cv2.LINE_AA, shift=4)


def sign(paper: Paper, x: float, y: float, rng: Generator) -> None:
    """An illegible signature that starts at x, on the line y."""
    along = np.linspace(0, 1, 300)
    phase = 2 * np.pi * rng.uniform(6, 10) * along
    swing = np.interp(along, np.linspace(0, 1, 9), [5, *rng.uniform(0.6, 3.6, 7), 0.2])
    loops = swing * (0.45 * np.cos(phase) - (1j - 0.35) * np.sin(phase))
    _pen(paper, x + 3 + 1j * y + along * (rng.uniform(26, 42) - 2j) + loops, pick(rng, PENS), 0.25)


def _point_on_logo(paper: Paper, rng: Generator) -> tuple[complex, complex]:
    """The outermost ink of the logo in a random direction, and that direction."""
    assert paper.box is not None
    x, y, w, h = paper.box
    rows, columns = np.nonzero(paper.pixels[y : y + h, x : x + w].min(2) < 225)
    ink = (x + columns + 1j * (y + rows)) / PER_MM
    outward = np.exp(1j * rng.uniform(-0.15, 1.15) * np.pi)
    return ink[np.argmax((ink / outward).real)], outward


def stroke_logo(paper: Paper, rng: Generator) -> None:
    """A curved pen stroke through the logo's edge, which grazes the logo or crosses it."""
    edge, _ = _point_on_logo(paper, rng)
    along = np.linspace(-rng.uniform(12, 35), rng.uniform(12, 35), 60)
    curve = along + 1j * rng.uniform(-0.015, 0.015) * along**2
    points = edge + curve * np.exp(1j * rng.uniform(0, np.pi))
    _pen(paper, points, pick(rng, PENS + STAMP_INKS[:1]), rng.uniform(0.35, 0.7))


def stamp(paper: Paper, center: complex, color: Color, rng: Generator) -> None:
    """A dated RECEIVED stamp of 44 by 18 mm, askew and unevenly inked."""
    side = px(52)
    mask: np.ndarray = np.zeros((side, side), np.uint8)
    cv2.rectangle(mask, (px(4), px(17), px(44), px(18)), 255, px(0.6))
    for text, points, top in (
        ("RECEIVED", 18, 18.5),
        (wording.date(rng, range(2026, 2028)).upper(), 9, 28),
    ):
        ink = typeset.line(face("DejaVuSans-Bold", points), text)
        left = (side - ink.shape[1]) // 2
        mask[px(top) : px(top) + len(ink), left : left + ink.shape[1]] |= ink
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), rng.uniform(-14, 14), 1)
    pressure = cv2.resize(rng.integers(140, 240, (12, 12), np.uint8), (side, side))
    mask = cv2.multiply(cv2.warpAffine(mask, turn, (side, side)), pressure, scale=1 / 255)
    paper.paint(mask, center.real - 26, center.imag - 26, color)


def stamp_logo(paper: Paper, rng: Generator) -> None:
    """A stamp whose frame reaches 2 to 5 mm over the logo."""
    edge, outward = _point_on_logo(paper, rng)
    to_frame = 1 / max(abs(outward.real) / 22, abs(outward.imag) / 9)
    stamp(paper, edge + outward * (to_frame - rng.uniform(2, 5)), pick(rng, STAMP_INKS), rng)
