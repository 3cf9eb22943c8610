"""What a sheet-fed scanner does to a page."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from tools.generate.chance import add_noise, pick
from tools.generate.page import Page, move_box
from tools.generate.paper import DPI, PER_MM, Paper

THRESHOLD = 165  # of a black-and-white scan, before the brightness varies


@dataclass(frozen=True)
class Scanner:
    dpi: int = DPI
    skew: tuple[float, float] = (0, 2)  # least and most degrees, either way
    oversize: bool = False  # scan past the sheet, so that a strong skew cuts off no corner
    shift: float = 4  # most millimeters, on each axis
    brightness: float = 0.15
    noise: int = 2
    turns: tuple[int, ...] = (0,)  # quarter turns to choose from
    mode: Literal["color", "gray", "bilevel"] = "color"

    def __call__(self, paper: Paper, rng: Generator) -> Page:
        pixels = paper.pixels
        if self.mode != "color":
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        scale = self.dpi / DPI
        if scale != 1:
            pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        height, width = pixels.shape[:2]
        turns = pick(rng, self.turns)
        size = (height, width) if turns % 2 else (width, height)
        angle = 90 * turns + pick(rng, (-1, 1)) * rng.uniform(*self.skew)
        move: np.ndarray = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
        if self.oversize:
            wide, tall = abs(move[:, :2]) @ (width, height)
            size = (round(wide), round(tall))
        move[:, 2] += np.subtract(size, (width, height)) / 2
        move[:, 2] += rng.uniform(-self.shift, self.shift, 2) * PER_MM * scale
        lid = pick(rng, (255, 240, 215))
        pixels = cv2.warpAffine(pixels, move, size, borderValue=(lid, lid, lid))
        cv2.GaussianBlur(pixels, (3, 3), rng.uniform(0.45, 0.8) * scale, dst=pixels)
        gain = 0.97 * (1 + rng.uniform(-self.brightness, self.brightness))
        cv2.convertScaleAbs(pixels, pixels, gain, 6)
        if self.noise:
            add_noise(pixels, self.noise, rng)
        if self.mode == "bilevel":
            cv2.threshold(pixels, THRESHOLD, 255, cv2.THRESH_BINARY, dst=pixels)
        homography = np.vstack([move, (0, 0, 1)]) @ np.diag([scale, scale, 1])
        return Page(pixels, move_box(paper.box, homography), self.dpi, self.mode == "bilevel")
