"""The parts of a mark's box that are not the mark's, as weights that leave them out."""

import math
from itertools import combinations

import cv2
import numpy as np

_TALLEST_LINE = 0.3  # of the box
_MOST_LEFT_OUT = 0.25  # of the ink


def without_numbers(details: list[np.ndarray]) -> np.ndarray | None:
    """Leaves out the stretch of a line where examples differ, as in a branch's number."""

    def along(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values.sum(axis=0, keepdims=True), (min(len(values), 15), 1))

    agreements = []
    for first, second in combinations(details, 2):
        powers = along(first * first), along(second * second)
        floor = 0.15 * math.sqrt(powers[0].mean() * powers[1].mean()) + 1e-6
        agreements.append(
            (along(first * second) + floor) / (np.sqrt(powers[0] * powers[1]) + floor)
        )
    agreement = np.median(agreements, axis=0)
    varying = (agreement < np.median(agreement) - 0.25).astype(np.uint8)
    varying = cv2.dilate(varying, np.ones((1, 15), np.uint8))
    return cv2.blur(1 - varying.astype(np.float32), (5, 1)) if 0 < varying.mean() < 0.45 else None


def without_passing_lines(inked: np.ndarray) -> np.ndarray | None:
    """Leaves out a rule or a line of small print that runs on past the side of the box."""
    height = len(inked)
    passing = np.zeros_like(inked)
    for ink, marked in (inked, passing), (inked[:, ::-1], passing[:, ::-1]):
        if not ink[:, :2].any():
            continue
        rows = np.flatnonzero(np.diff(ink[:, :4].any(axis=1), prepend=False, append=False))
        for top, bottom in rows.reshape(-1, 2).tolist():
            if bottom - top < _TALLEST_LINE * height and ink[top:bottom, :2].any():
                columns = np.flatnonzero(ink[top:bottom].any(axis=0))
                ends = np.diff(columns, append=np.inf) > max(2 * (bottom - top), 6)
                marked[max(top - 2, 0) : bottom + 2, : columns[ends.argmax()] + 3] = 1
    if not 0 < np.count_nonzero(passing & inked) < _MOST_LEFT_OUT * np.count_nonzero(inked):
        return None
    return cv2.blur(1 - passing.astype(np.float32), (3, 3))
