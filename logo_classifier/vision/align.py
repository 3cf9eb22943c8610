"""Moving a template over a page until it fits: affine Lucas-Kanade, coarse to fine."""

import math
from functools import cached_property

import cv2
import numpy as np
from numba import njit

from logo_classifier.vision import poses

# Pixel i of a half is centered on pixel 2i of the whole.
_TO_HALF = poses.from_centers(poses.scaling(0.5, 0.5))


class Pyramid:
    """A gray picture and its repeated halves. `to_gray` takes poses to its pixels."""

    def __init__(self, gray: np.ndarray, to_gray: np.ndarray = poses.SAME) -> None:
        self._gray, self._to_gray, self._pixels = gray, to_gray, poses.area(to_gray)

    def view(self, pose: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """What lies at a pose, as float32 of `shape` (height, width)."""
        seen, level = np.empty(shape, np.float32), self._level(pose, shape)
        _view(level._gray, level._to_gray, pose, seen)
        return seen

    def cut(self, pose: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """The same as uint8, and as sharp as it can be."""
        level = self._level(pose, shape)
        to_gray = level._to_gray @ pose @ poses.scaling(1 / shape[1], 1 / shape[0])
        return poses.warp(level._gray, to_gray, shape, cv2.INTER_CUBIC)

    def align(
        self, pose: np.ndarray, template: np.ndarray, steps: int, darkest: float = 0.0
    ) -> tuple[np.ndarray, float]:
        """The pose near `pose` at which the picture is most like `template`, and their correlation.

        Levels under `darkest` count as that, so that a pen cannot outweigh a pale logo.
        """
        pose, level = pose.copy(), self._level(pose, template.shape)
        return pose, _align(level._gray, level._to_gray, pose, template, steps, darkest)

    @cached_property
    def _half(self) -> "Pyramid":
        return Pyramid(cv2.pyrDown(self._gray), _TO_HALF @ self._to_gray)

    def _level(self, pose: np.ndarray, shape: tuple[int, ...]) -> "Pyramid":
        """The smallest that still has about a pixel for each of `shape`."""
        level, area = self, poses.area(pose) / (shape[0] * shape[1])
        while area * level._pixels > 2.86 and level._gray.size > 16:
            level = level._half
        return level


@njit(nogil=True, cache=True, fastmath={"contract"})
def _view(picture: np.ndarray, to_picture: np.ndarray, pose: np.ndarray, seen: np.ndarray) -> None:
    height, width = seen.shape
    last_x, last_y = np.float32(picture.shape[1] - 1), np.float32(picture.shape[0] - 1)
    a, b, c, d = to_picture[0, 0], to_picture[0, 1], to_picture[1, 0], to_picture[1, 1]
    across_x, across_y = a * pose[0, 0] + b * pose[1, 0], c * pose[0, 0] + d * pose[1, 0]
    step_x, step_y = np.float32(across_x / width), np.float32(across_y / width)
    for row in range(height):
        u, v = 0.5 / width, (row + 0.5) / height
        p, q = pose[0, 0] * u + pose[0, 1] * v + pose[0, 2], pose[1, 0] * u + pose[1, 1] * v
        q += pose[1, 2]
        start_x = np.float32(a * p + b * q + to_picture[0, 2] - 0.5)
        start_y = np.float32(c * p + d * q + to_picture[1, 2] - 0.5)
        for column in range(width):
            x, y = start_x + step_x * np.float32(column), start_y + step_y * np.float32(column)
            if not ((x >= 0) & (x < last_x) & (y >= 0) & (y < last_y)):
                seen[row, column] = 255
                continue
            i, j = np.uint32(y), np.uint32(x)
            below, beside = i + np.uint32(1), j + np.uint32(1)
            across, down = x - np.float32(j), y - np.float32(i)
            upper, lower = np.float32(picture[i, j]), np.float32(picture[below, j])
            upper += (np.float32(picture[i, beside]) - upper) * across
            lower += (np.float32(picture[below, beside]) - lower) * across
            seen[row, column] = upper + (lower - upper) * down


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = np.float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return float(total)


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _align(
    picture: np.ndarray,
    to_picture: np.ndarray,
    pose: np.ndarray,
    template: np.ndarray,
    steps: int,
    darkest: float,
) -> float:
    """Inverse compositional steps (Baker and Matthews), with gain, offset and slope of the light.

    The page is fitted as a sum of ten pictures: four for its brightness and six for the motion.
    """
    height, width = template.shape
    basis = np.empty((10, height * width), np.float32)
    for row in range(height):
        above, below = template[max(row - 1, 0)], template[min(row + 1, height - 1)]
        own, v = template[row], np.float32((row + 0.5) / height - 0.5)
        for column in range(width):
            at, u = np.uint32(row * width + column), np.float32((column + 0.5) / width - 0.5)
            left, right = np.uint32(max(column - 1, 0)), np.uint32(min(column + 1, width - 1))
            basis[1, at], basis[2, at], basis[3, at] = u, v, own[column]
            basis[6, at] = (own[right] - own[left]) * np.float32(0.5 * width)
            basis[9, at] = (below[column] - above[column]) * np.float32(0.5 * height)
    # Each of the two gradients, times u and v.
    for a in (4, 5, 7, 8):
        for i in range(height * width):
            basis[a, i] = basis[a // 3 * 3 + 3, i] * basis[a % 3, i]
    for i in range(height * width):
        basis[0, i] = 1
    # Cholesky factor of the normal equations. Damping holds what the template leaves free.
    factor = np.empty((10, 10))
    for a in range(10):
        for b in range(a + 1):
            total = float(_dot(basis[a], basis[b]))
            if a == b:
                total = total * (1.02 if a > 3 else 1.0) + 1e-3
            for k in range(b):
                total -= factor[a, k] * factor[b, k]
            factor[a, b] = math.sqrt(max(total, 1e-6)) if a == b else total / factor[b, b]

    seen = np.empty((height, width), np.float32)
    flat = seen.reshape(height * width)
    fit, best_pose = np.empty(10), pose.copy()
    best, overshot = -1.0, False
    for step in range(steps + 1):
        _view(picture, to_picture, pose, seen)
        for i in range(len(flat)):
            flat[i] = max(flat[i], np.float32(darkest)) - np.float32(200)  # keeps the sums precise
        for a in range(10):
            total = float(_dot(basis[a], flat))
            for k in range(a):
                total -= factor[a, k] * fit[k]
            fit[a] = total / factor[a, a]
        variance = _dot(flat, flat) - fit[0] ** 2 - fit[1] ** 2 - fit[2] ** 2
        correlation = fit[3] / math.sqrt(max(variance, len(flat)))
        if correlation < best:
            # Thin strokes are steeper than their pixels show, which makes a step too long.
            share = 1.0 if overshot or step == steps else 0.6
            for axis in range(2):
                for k in range(3):
                    pose[axis, k] += share * (best_pose[axis, k] - pose[axis, k])
            if share == 1:
                break
            overshot = True
            continue
        best = correlation
        if step == steps or correlation < 0.1:
            break
        for axis in range(2):
            for k in range(3):
                best_pose[axis, k] = pose[axis, k]
        for a in range(9, 2, -1):
            for k in range(a + 1, 10):
                fit[a] -= factor[k, a] * fit[k]
            fit[a] /= factor[a, a]
        if not fit[3] > 1e-3:
            break
        # The page shows the template moved by `fit`, so the pose moves the other way.
        moved = 0.0
        for a in range(4, 10):
            fit[a] = min(max(fit[a] / fit[3], -0.15), 0.15)
            moved = max(moved, abs(fit[a]) * (width if a < 7 else height))
        for axis in range(2):
            x, y = pose[axis, 0], pose[axis, 1]
            pose[axis, 0] -= x * fit[4] + y * fit[7]
            pose[axis, 1] -= x * fit[5] + y * fit[8]
            pose[axis, 2] -= x * (fit[6] - (fit[4] + fit[5]) / 2)
            pose[axis, 2] -= y * (fit[9] - (fit[7] + fit[8]) / 2)
        if moved < 0.08:
            break
    return best
