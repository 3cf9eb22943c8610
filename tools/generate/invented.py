"""Our own logos: a drawn emblem, usually with an invented name beside or below it."""

from collections.abc import Callable, Iterator
from itertools import count

import cv2
import numpy as np
from numpy.random import Generator

from tools.generate import typeset, wording
from tools.generate.chance import pick
from tools.generate.logos import Logo, Shapes, crop_to_ink
from tools.generate.page import WHITE, Color
from tools.generate.paper import blend
from tools.generate.typeset import Face

SIDE = 300
# A dark color and a bright one that suits it.
PALETTES: tuple[tuple[Color, Color], ...] = (
    ((18, 52, 102), (0, 150, 199)),
    ((14, 84, 72), (96, 168, 64)),
    ((122, 24, 48), (226, 98, 60)),
    ((44, 40, 96), (214, 62, 118)),
    ((24, 44, 72), (228, 132, 20)),
    ((8, 88, 110), (232, 92, 76)),
    ((78, 36, 122), (24, 160, 168)),
    ((40, 44, 52), (212, 44, 48)),
    ((88, 54, 30), (196, 138, 36)),
    ((20, 70, 150), (44, 166, 122)),
)
_NAME_FONTS = (
    "DejaVuSans-Bold",
    "DejaVuSerif-Bold",
    "STIXGeneralBol",
    "STIXGeneralBolIta",
    "DejaVuSans-BoldOblique",
    "cmb10",
)
_SAME_EMBLEM = 0.75


def arc(radius: float = 1, start: float = 0, stop: float = 1, steps: int = 64) -> np.ndarray:
    """Points on a circle as complex numbers, between two angles given in turns."""
    return radius * np.exp(2j * np.pi * np.linspace(start, stop, steps))


class Easel:
    """A square picture whose points are complex numbers from -1-1j at the top left to 1+1j."""

    def __init__(self) -> None:
        self.pixels = np.full((SIDE, SIDE, 3), 255, np.uint8)

    @staticmethod
    def _outline(points: np.ndarray) -> list[np.ndarray]:
        xy = np.column_stack([points.real, points.imag])
        return [np.rint(16 * SIDE * (0.5 + 0.49 * xy)).astype(np.int32)]

    def fill(self, points: np.ndarray, color: Color) -> None:
        cv2.fillPoly(self.pixels, self._outline(points), color, cv2.LINE_AA, shift=4)

    def stroke(self, points: np.ndarray, color: Color, width: float) -> None:
        thickness = round(width * SIDE / 2)
        cv2.polylines(self.pixels, self._outline(points), False, color, thickness, cv2.LINE_AA, 4)

    def letter(self, text: str, font: str, center: complex, size: float, color: Color) -> None:
        mask = typeset.line(Face(font, round(size * SIDE / 2)), text)
        x, y, w, h = cv2.boundingRect(mask)
        left, top = self._outline(np.array([center]))[0][0] // 16 - (w // 2, h // 2)
        blend(self.pixels[top : top + h, left : left + w], mask[y : y + h, x : x + w], color)

    def trim(self, points: np.ndarray) -> None:
        """Clear everything outside an outline."""
        outside = Easel()
        outside.fill(points, (0, 0, 0))
        cv2.max(self.pixels, outside.pixels, dst=self.pixels)


def rounded_square(roundness: float = 5) -> np.ndarray:
    circle = arc(steps=160)
    return circle / (abs(circle.real) ** roundness + abs(circle.imag) ** roundness) ** (
        1 / roundness
    )


def _badge(rng: Generator) -> np.ndarray:
    shield = np.concatenate(
        [[-0.85 - 1j, 0.85 - 1j], 0.85 * arc(1, 0, 0.5).real + 1j * arc(1, 0, 0.5).imag]
    )
    return pick(rng, (arc(), rounded_square(), arc(steps=7) * 1j, shield, rounded_square(1.25)))


def _leaf(width: float, bend: float = 0) -> np.ndarray:
    """A pointed leaf from 0 to 1."""
    along = np.linspace(0, 1, 24)
    bulge = 1j * np.sin(np.pi * along)
    return np.concatenate([along + (bend + width) * bulge, (along + (bend - width) * bulge)[::-1]])


def _rosette(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    petals, gap = int(rng.integers(3, 10)), rng.uniform(0.08, 0.35)
    petal = gap + (1 - gap) * _leaf(rng.uniform(0.7, 1.2) / petals + 0.04, rng.uniform(-0.2, 0.2))
    for index, turn in enumerate(arc(1, -0.25, 0.75, petals + 1)[:-1]):
        easel.fill(petal * turn, bright if index % 2 else dark)
    easel.fill(arc(0.6 * gap), bright)


def _mosaic(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    quarter = np.append(arc(2, 0, 0.25), 0) - 1 - 1j
    half = arc(1, 0, 0.5)
    tiles = (
        quarter,
        quarter,
        arc(),
        np.array([-1 - 1j, 1 - 1j, -1 + 1j]),
        np.append(half, [-1 - 1j, 1 - 1j]),
    )
    across = rng.integers(2, 4)
    for row, column in np.ndindex(across, across):
        tile = 0.92 * pick(rng, tiles) * 1j ** rng.integers(4)
        center = complex(2 * column + 1 - across, 2 * row + 1 - across)
        easel.fill((tile + center) / across, bright if (row + column) % 2 else dark)


def _waves(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    x = np.linspace(-1.5, 1.5, 80)
    wave = x + 1j * rng.uniform(0.08, 0.18) * np.sin(rng.uniform(2.5, 6) * x + rng.uniform(0, 6))
    tilt, top = np.exp(1j * rng.uniform(-0.5, 0.5)), rng.uniform(-0.3, 0.1)
    easel.fill(arc(2), bright)
    easel.fill(np.append(wave + 1j * top, [2 + 2j, -2 + 2j]) * tilt, dark)
    for step in range(rng.integers(2, 4)):
        easel.stroke((wave + 1j * (top + 0.32 * step)) * tilt, WHITE, 0.09)
    easel.fill(arc(0.15) + complex(rng.uniform(-0.3, 0.3), top - 0.42) * tilt, WHITE)
    easel.trim(_badge(rng))


def _monogram(easel: Easel, rng: Generator, dark: Color, bright: Color, initial: str) -> None:
    badge = _badge(rng)
    easel.fill(badge, bright)
    easel.fill(0.88 * badge, WHITE)
    easel.fill(0.8 * badge, dark)
    easel.letter(initial, pick(rng, _NAME_FONTS), -0.03j, 1.1, WHITE)


def _orbits(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    width = rng.uniform(0.13, 0.2)
    for index, radius in enumerate((0.88, 0.6, 0.32)):
        start = rng.random()
        ring = arc(radius, start, start + rng.uniform(0.5, 0.8))
        easel.stroke(ring, bright if index % 2 else dark, width)
        easel.fill(arc(0.6 * width) + radius * np.exp(2j * np.pi * (start - 0.1)), bright)


def _peaks(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    side = pick(rng, (-1, 1))
    easel.fill(arc(rng.uniform(0.2, 0.32)) + complex(0.58 * side, -0.55), bright)
    for x, top, color in (
        (-0.25, rng.uniform(-0.9, -0.6), dark),
        (0.4, rng.uniform(-0.2, 0.1), bright),
    ):
        half = 0.98 - abs(x)
        peak = side * x + np.array([-half + 0.6j, 1j * top, half + 0.6j])
        easel.stroke(peak, WHITE, 0.14)
        easel.fill(peak, color)
    for row in range(rng.integers(1, 3)):
        easel.stroke(np.array([-0.9, 0.9]) / (1 + row) + 1j * (0.76 + 0.17 * row), dark, 0.07)


def _sprig(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    pairs, spread, width = rng.integers(2, 5), rng.uniform(0.5, 1.1), rng.uniform(0.15, 0.24)
    easel.stroke(np.array([0.95j, -0.35j]), dark, 0.06)
    easel.fill(-0.62j * _leaf(width) - 0.38j, bright)
    for index, y in enumerate(np.linspace(0.75, -0.15, pairs)):
        for side in (-1, 1):
            leaf = (0.95 - 0.13 * index) * _leaf(width) * -1j * np.exp(1j * side * spread)
            easel.fill(leaf + 1j * y + 0.05 * side, bright if index % 2 else dark)


def _knot(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    arms, reach = int(rng.integers(3, 7)), rng.uniform(0.4, 0.55)
    link = reach + pick(rng, (arc(), arc(steps=5), arc(1, -0.35, 0.3), arc(steps=4))) * (
        0.92 - reach
    )
    for index, turn in enumerate(arc(1, -0.25, 0.75, arms + 1)[:-1]):
        easel.stroke(link * turn, WHITE, 0.22)
        easel.stroke(link * turn, bright if index % 2 else dark, 0.13)


def _bars(easel: Easel, rng: Generator, dark: Color, bright: Color, _initial: str) -> None:
    bars, turn = rng.integers(3, 6), pick(rng, (1, 1j, np.exp(0.45j)))
    for index, x in enumerate(np.linspace(-0.55, 0.55, bars)):
        bar = x + 1j * np.array([-rng.uniform(0.05, 0.65), rng.uniform(0.2, 0.65)])
        easel.stroke(bar * turn, bright if index % 2 else dark, 0.78 / (bars - 1))


_Style = Callable[[Easel, Generator, Color, Color, str], None]
_STYLES: tuple[_Style, ...] = (
    _rosette,
    _waves,
    _mosaic,
    _monogram,
    _orbits,
    _peaks,
    _sprig,
    _knot,
    _bars,
)


def _with_name(
    emblem: np.ndarray, name: str, rng: Generator, dark: Color, bright: Color
) -> np.ndarray:
    stem, trade = name.split()
    capitals, beside = rng.random() < 0.4, rng.random() < 0.7
    size = (104 if capitals else 132) if beside else 88
    title = typeset.line(
        Face(pick(rng, _NAME_FONTS), size, 0.05 * capitals), stem.upper() if capitals else stem
    )
    subtitle = typeset.line(Face("DejaVuSans", 56 if beside else 46, 0.25), trade.upper())
    height, width = emblem.shape[:2]
    pixels = np.full((2 * SIDE + 100, 6 * SIDE, 3), 255, np.uint8)
    left, top = 0 if beside else 3 * SIDE - width // 2, (SIDE - height) // 2
    pixels[top : top + height, left : left + width] = emblem
    y = (SIDE - len(title) - len(subtitle)) // 2 - 6 if beside else top + height + 10
    for mask, color in ((title, dark), (subtitle, bright)):
        x = width + 44 if beside else 3 * SIDE - mask.shape[1] // 2
        blend(pixels[y : y + len(mask), x : x + mask.shape[1]], mask, color)
        y += len(mask)
    return crop_to_ink(pixels)


def invented_logos(rng: Generator) -> Iterator[Logo]:
    """Logos whose emblems differ in shape. Styles take turns, and one that is used up yields."""
    shapes, turns = Shapes(_SAME_EMBLEM), count()
    for name in wording.company_names(rng):
        dark, bright = pick(rng, PALETTES)
        while True:
            easel = Easel()
            _STYLES[next(turns) % len(_STYLES)](easel, rng, dark, bright, name[0])
            emblem = crop_to_ink(easel.pixels)
            if shapes.admit(emblem):
                break
        yield Logo(
            name, _with_name(emblem, name, rng, dark, bright) if rng.random() < 0.85 else emblem
        )
