"""What a camera above a desk does to a page."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from tools.generate.chance import add_noise, pick, stream
from tools.generate.page import Color, Page, corners, move_box
from tools.generate.paper import Paper

FULL_HD = (1920, 1080)
NOISE = 3
DESKS: tuple[Color, ...] = (
    (92, 60, 38),
    (44, 46, 50),
    (150, 108, 68),
    (38, 66, 58),
    (214, 190, 152),
    (226, 224, 218),
    (190, 194, 198),
    (236, 230, 216),
)


def _clouds(rng: Generator, rows: int, columns: int, size: tuple[int, int]) -> np.ndarray:
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


@lru_cache(maxsize=len(DESKS))
def desk(color: Color, size: tuple[int, int]) -> np.ndarray:
    """A grained surface. Copy it before drawing on it."""
    rng = stream(sum(color), "desk")
    grain = 4 * _clouds(rng, 40, 4, size) + 3 * _clouds(rng, 300, 14, size)
    grain += 2 * _clouds(rng, 400, 500, size)
    return np.clip(np.array(color, np.float32) + grain[..., None], 0, 255).astype(np.uint8)


def _outline(pixels: np.ndarray) -> np.ndarray:
    return corners((0, 0, pixels.shape[1], pixels.shape[0]))


def place(paper: Paper, degrees: float, size: tuple[int, int], rng: Generator) -> np.ndarray:
    """Where the corners of a turned sheet fall in the frame, with keystone, all in view."""
    quad = _outline(paper.pixels)
    quad = (quad - quad.mean(0)) / quad.max()
    quad = quad @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2].T
    quad /= 1 + quad @ rng.uniform(-0.2, 0.2, (2, 1))
    quad = (quad - quad.min(0)) * (rng.uniform(0.84, 0.97) * size[1] / np.ptp(quad[:, 1]))
    quad *= min(1, 0.97 * size[0] / quad[:, 0].max())
    return (quad + (size - quad.max(0)) * rng.uniform(0.25, 0.75, 2)).astype(np.float32)


def lay(frame: np.ndarray, paper: Paper, quad: np.ndarray) -> np.ndarray:
    """Draw a sheet on the frame, and return the homography from the paper's pixels."""
    # Halving first keeps the warp from aliasing the text.
    halved = np.linalg.norm(quad[3] - quad[0]) < 0.7 * len(paper.pixels)
    scale = 0.5 if halved else 1
    height, width = (length // 2 * 2 for length in paper.pixels.shape[:2])
    pixels = cv2.resize(
        paper.pixels[:height, :width], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    move = cv2.getPerspectiveTransform(_outline(pixels), quad)
    cv2.warpPerspective(pixels, move, frame.shape[1::-1], frame, borderMode=cv2.BORDER_TRANSPARENT)
    edge = np.rint(16 * quad).astype(np.int32)
    cv2.polylines(frame, [edge], True, (186, 184, 180), 1, cv2.LINE_AA, shift=4)
    return move @ np.diag([scale, scale, 1])


def lighting(size: tuple[int, int], rng: Generator) -> np.ndarray:
    """Light for each pixel, 255 for full: a color cast, a falloff and a soft-edged shadow."""
    y, x = np.mgrid[-1:1:54j, -1:1:96j]
    falloff = 1 - rng.uniform(0.03, 0.1) * ((x - rng.uniform(-0.6, 0.6)) ** 2 + y**2)
    angle = rng.uniform(0, 2 * np.pi)
    across = 1.8 * x * np.cos(angle) + y * np.sin(angle) + 0.12 * _clouds(rng, 3, 4, (96, 54))
    edge = np.tanh((across - rng.uniform(-0.3, 0.7)) / rng.uniform(0.05, 0.3))
    shadow = 1 - rng.uniform(0.1, 0.4) * (1 + edge) / 2
    warmth = rng.uniform(-0.1, 0.14)
    cast = np.array([1 + warmth, 1 + rng.uniform(-0.03, 0.03), 1 - warmth])
    light = (falloff * shadow)[..., None] * cast / cast.max() * rng.uniform(0.85, 1)
    return cv2.resize(np.rint(255 * light).astype(np.uint8), size)


def develop(scene: np.ndarray, light: np.ndarray, blur: float) -> np.ndarray:
    """The scene through the lens, before the sensor's noise."""
    return cv2.GaussianBlur(cv2.multiply(scene, light, scale=1 / 255), (5, 5), blur)


def expose(scene: np.ndarray, light: np.ndarray, blur: float, rng: Generator) -> np.ndarray:
    frame = develop(scene, light, blur)
    add_noise(frame, NOISE, rng)
    return frame


def photograph(paper: Paper, rng: Generator) -> Page:
    """A 1080p frame of a sheet at any turn."""
    scene = desk(pick(rng, DESKS), FULL_HD).copy()
    move = lay(scene, paper, place(paper, rng.uniform(0, 360), FULL_HD, rng))
    frame = expose(scene, lighting(FULL_HD, rng), rng.uniform(0.5, 0.9), rng)
    return Page(frame, move_box(paper.box, move))
