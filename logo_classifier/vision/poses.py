"""Where something lies: a 3x3 matrix from its own unit square to the picture that it is in.

Coordinates count pixel edges, so the first pixel covers 0 to 1. A box is left, top, right, bottom.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

UNIT_BOX = (0.0, 0.0, 1.0, 1.0)
SAME = np.eye(3)
TURNS = tuple(
    np.linalg.matrix_power(np.array([(0.0, -1, 1), (1, 0, 0), (0, 0, 1)]), turns)
    for turns in range(4)
)
"""The pose, within a unit square, of what `np.rot90` shows after that many turns."""

_CORNERS = np.array([(0.0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)])
_TO_EDGES = np.array([(1, 0, 0.5), (0, 1, 0.5), (0, 0, 1)])
_TO_CENTERS = np.linalg.inv(_TO_EDGES)


def of_box(box: Sequence[float] | np.ndarray) -> np.ndarray:
    left, top, right, bottom = box
    return np.array([(right - left, 0, left), (0, bottom - top, top), (0, 0, 1)], np.float64)


def scaling(across: float, down: float) -> np.ndarray:
    return np.array([(across, 0, 0), (0, down, 0), (0, 0, 1)], np.float64)


def tilted(pose: np.ndarray, degrees: float) -> np.ndarray:
    """The pose turned about its center."""
    center = (pose @ (0.5, 0.5, 1))[:2]
    return np.vstack([cv2.getRotationMatrix2D(center, degrees, 1), (0, 0, 1)]) @ pose


def corners(pose: np.ndarray) -> np.ndarray:
    """The four corners, (4, 2), clockwise from the thing's own top left."""
    points = _CORNERS @ pose.T
    return points[:, :2] / points[:, 2:]


def bounds(pose: np.ndarray) -> np.ndarray:
    """The upright box around the pose."""
    # On nine numbers, Python is several times as fast as NumPy.
    (a, b, x), (c, d, y), (e, f, w) = pose.tolist()
    xs = x / w, (x + a) / (w + e), (x + b) / (w + f), (x + a + b) / (w + e + f)
    ys = y / w, (y + c) / (w + e), (y + d) / (w + f), (y + c + d) / (w + e + f)
    return np.array([min(xs), min(ys), max(xs), max(ys)])


def size(pose: np.ndarray) -> np.ndarray:
    """The thing's own width and height."""
    return np.hypot(pose[0, :2], pose[1, :2])


def area(pose: np.ndarray) -> float:
    (a, b, _), (c, d, _), _ = pose.tolist()
    return abs(a * d - b * c)


def turns_of(pose: np.ndarray) -> int:
    """The quarter turns of `np.rot90` that put the thing most nearly upright."""
    return round(math.atan2(pose[1, 0], pose[0, 0]) / (math.pi / 2)) % 4


def tilt_of(pose: np.ndarray) -> float:
    """The degrees by which the thing is off the nearest quarter turn."""
    return (math.degrees(math.atan2(pose[1, 0], pose[0, 0])) + 45) % 90 - 45


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def shared_areas(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The area that each of `boxes` has in common with `box`."""
    sides = np.minimum(boxes[..., 2:], box[2:]) - np.maximum(boxes[..., :2], box[:2])
    return np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0)


def overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Intersection over union of each of `boxes` with `box`."""
    shared = shared_areas(boxes, box)
    return shared / (areas(boxes) + areas(box) - shared)


def from_centers(matrix: np.ndarray) -> np.ndarray:
    """The same mapping as an OpenCV matrix, which counts pixel centers."""
    return _TO_EDGES @ matrix @ _TO_CENTERS


def to_centers(matrix: np.ndarray) -> np.ndarray:
    """The same mapping for OpenCV."""
    return _TO_CENTERS @ matrix @ _TO_EDGES


def warp(
    picture: np.ndarray,
    to_picture: np.ndarray,
    shape: tuple[int, int],
    interpolation: int = cv2.INTER_LINEAR,
    outside: int = 255,
) -> np.ndarray:
    """A new picture of `shape` (height, width), whose points the affine matrix takes to the old."""
    matrix = to_centers(to_picture)[:2]
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, matrix, shape[::-1], flags=flags, borderValue=(outside,) * 3)
