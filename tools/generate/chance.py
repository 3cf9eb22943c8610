"""Seeded choices, and the sensor noise that scanners and cameras share."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar
from zlib import crc32

import cv2
import numpy as np
from numpy.random import Generator

T = TypeVar("T")
_NOISE_ROWS = 256
_NOISE_BYTES = 3 * 8192


def stream(seed: int, purpose: str, index: int = 0) -> Generator:
    """An independent generator, so that a page does not depend on those made before it."""
    return np.random.default_rng([seed, crc32(purpose.encode()), index])


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


@cache
def _noise(sigma: int) -> np.ndarray:
    normal = stream(0, "noise").standard_normal((_NOISE_ROWS, _NOISE_BYTES), np.float32)
    return np.rint(sigma * normal).astype(np.int16)


def add_noise(pixels: np.ndarray, sigma: int, rng: Generator) -> None:
    """Add Gaussian noise in place, from random places in a table: drawing it anew is slow."""
    rows = pixels.reshape(len(pixels), -1)
    for top in range(0, len(rows), _NOISE_ROWS):
        strip = rows[top : top + _NOISE_ROWS]
        left = rng.integers(_NOISE_BYTES - strip.shape[1])
        noise = _noise(sigma)[: len(strip), left : left + strip.shape[1]]
        cv2.add(strip, noise, dst=strip, dtype=cv2.CV_8U)
