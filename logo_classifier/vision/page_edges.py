"""The quadrilateral that the edges of a small picture support best.

Edge pixels vote for straight lines. Running sums of the evidence along each line then price any
stretch of it in constant time, so every quadrilateral of those lines can be tried. No contour has
to be closed: a corner may lie under a hand or outside the picture.

A line is (nx, ny, d), the points where nx * x + ny * y = d. Places on it are measured along
(-ny, nx).
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

_LINES = 24
_BORDERS = 4  # The first lines are the picture's borders, which stand in for sides out of view.
_ANGLES = 90
_NORMALS = np.array([(math.cos(a), math.sin(a)) for a in np.arange(_ANGLES) * np.pi / _ANGLES])
_FULL_STRENGTH = 40.0  # The Sobel response beyond which more contrast is no more evidence.
_VOTE = 8  # What an edge pixel of full strength gives.
_FEWEST_VOTES = 10 * _VOTE
_OVERRUN = 12  # How far past a corner to look for an edge that should have ended there.


class Outline(NamedTuple):
    """Side i runs from corner i to corner i + 1, clockwise."""

    corners: np.ndarray
    in_view: np.ndarray  # Per side: is it an edge, and not the picture's border?
    support: np.ndarray  # Per side: the share of its length that lies on an edge.
    brighter: np.ndarray  # Per side: from -1, darker inside all along, to 1, brighter inside.


def best_outline(small: np.ndarray) -> Outline | None:
    """Search a picture of about 200 pixels a side from which the print has been removed."""
    height, width = small.shape[:2]
    lines, sums = _lines(small)
    nx, ny, d = lines.T
    cosine = nx[:, None] * nx + ny[:, None] * ny
    sine = nx[:, None] * ny - ny[:, None] * nx
    crossing = np.abs(sine) > 0.6
    # Line j meets line i at place along[i, j] on it, which is the point (x, y)[i, j].
    along = (d - d[:, None] * cosine) / np.where(crossing, sine, 1)
    x, y = (nx * d)[:, None] - ny[:, None] * along, (ny * d)[:, None] + nx[:, None] * along
    crossing &= (np.abs(x - width / 2) < 0.75 * width) & (np.abs(y - height / 2) < 0.75 * height)
    last = sums.shape[2] - 1
    places = np.minimum(np.maximum(along + last / 2, _OVERRUN), last - _OVERRUN).astype(np.intp)

    sides = np.zeros(4, np.intp)
    measures = np.zeros((2, 4))
    opposite = np.abs(cosine) > 0.8
    if _search(crossing, opposite, x, y, places, sums, sides, measures) <= 0:
        return None
    before = sides[[3, 0, 1, 2]]
    corners = np.stack([x[before, sides], y[before, sides]], axis=1)
    return Outline(corners, sides >= _BORDERS, *measures)


def _lines(small: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The longest lines and, for each, running sums of edge, of signed edge and of visibility."""
    height, width = small.shape[:2]
    dx = cv2.Sobel(small, cv2.CV_16S, 1, 0).reshape(height, width, -1)
    dy = cv2.Sobel(small, cv2.CV_16S, 0, 1).reshape(height, width, -1)
    pixels = np.flatnonzero(cv2.Canny(dx, dy, 9, 18) > 0)
    points = np.empty((len(pixels), 6), np.float32)
    reach = math.ceil(math.hypot(height, width)) + _OVERRUN
    votes = np.zeros((_ANGLES, reach), np.int16)
    _collect(pixels, dx, dy, _NORMALS, points, votes)

    lines = np.zeros((_LINES, 3))
    lines[:_BORDERS] = (0, 1, -0.5), (1, 0, width - 0.5), (0, 1, height - 0.5), (1, 0, -0.5)
    sums = np.zeros((_LINES, 3, 2 * reach + 1), np.float32)
    count = _BORDERS
    while count < _LINES:
        angle, offset = divmod(int(votes.argmax()), reach)
        if votes[angle, offset] < _FEWEST_VOTES:
            break
        votes[angle, offset] = 0
        lines[count] = *_NORMALS[angle], 2 * offset + 1 - reach
        _trace(points, _NORMALS, votes, width, height, lines[count], sums[count])
        count += 1
    return lines[:count], sums[:count]


@njit(nogil=True, cache=True)
def _vote(point: np.ndarray, weight: int, normals: np.ndarray, votes: np.ndarray) -> None:
    """Vote for the lines through a point that run nearly along its edge, two pixels to a cell."""
    for step in range(-3, 4):
        angle = (int(point[5]) + step) % _ANGLES
        offset = point[0] * normals[angle, 0] + point[1] * normals[angle, 1]
        votes[angle, int(offset + votes.shape[1]) >> 1] += weight


@njit(nogil=True, cache=True)
def _collect(
    pixels: np.ndarray,
    dx: np.ndarray,
    dy: np.ndarray,
    normals: np.ndarray,
    points: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Fill `points` with x, y, the unit gradient, strength and angle index, and cast their votes."""
    for i in range(len(pixels)):
        y, x = pixels[i] // dx.shape[1], pixels[i] % dx.shape[1]
        gx = gy = 0.0
        for channel in range(dx.shape[2]):
            u, v = float(dx[y, x, channel]), float(dy[y, x, channel])
            if u * u + v * v > gx * gx + gy * gy:
                gx, gy = u, v
        size = math.sqrt(gx * gx + gy * gy)
        point = points[i]
        point[0], point[1], point[2], point[3] = x, y, gx / size, gy / size
        point[4] = math.sqrt(size / _FULL_STRENGTH) if size < _FULL_STRENGTH else 1.0
        point[5] = int((math.atan2(gy, gx) / math.pi + 1) * _ANGLES + 0.5)
        _vote(point, int(point[4] * _VOTE), normals, votes)


@njit(nogil=True, cache=True)
def _trace(
    points: np.ndarray,
    normals: np.ndarray,
    votes: np.ndarray,
    width: int,
    height: int,
    line: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fit `line` to the points near it, withdraw their votes, and sum the evidence along it."""
    nx, ny, d = line[0], line[1], line[2]
    for _ in range(2):
        n = st = se = stt = ste = 1e-9
        for i in range(len(points)):
            e = points[i, 0] * nx + points[i, 1] * ny - d
            if -2 < e < 2 and abs(points[i, 2] * nx + points[i, 3] * ny) > 0.97:
                t = points[i, 1] * nx - points[i, 0] * ny
                n, st, se, stt, ste = n + 1, st + t, se + e, stt + t * t, ste + t * e
        slope = (ste - st * se / n) / (stt - st * st / n + 100)
        norm = math.sqrt(1 + slope * slope)
        d = (d + (se - slope * st) / n) / norm
        nx, ny = (nx + slope * ny) / norm, (ny - slope * nx) / norm
    line[0], line[1], line[2] = nx, ny, d

    middle = sums.shape[1] // 2
    for i in range(len(points)):
        e = abs(points[i, 0] * nx + points[i, 1] * ny - d)
        facing = points[i, 2] * nx + points[i, 3] * ny
        if e < 4 and abs(facing) > 0.92:
            # A curled edge strays from its line, and counts for less the farther it does.
            worth = points[i, 4] * (1.0 if e < 1.5 else 1.3 - 0.2 * e)
            place = int(points[i, 1] * nx - points[i, 0] * ny + middle)
            for k in range(place, place + 2):
                if worth > sums[0, k]:
                    sums[0, k], sums[1, k] = worth, worth if facing > 0 else -worth
            if e < 2 and points[i, 5] >= 0:
                _vote(points[i], -int(points[i, 4] * _VOTE), normals, votes)
                points[i, 5] = -1.0
    for k in range(1, sums.shape[1]):
        x, y = nx * d - ny * (k - middle), ny * d + nx * (k - middle)
        sums[0, k] += sums[0, k - 1]
        sums[1, k] += sums[1, k - 1]
        sums[2, k] = sums[2, k - 1] + (1.0 if 0 < x < width - 1 and 0 < y < height - 1 else 0.0)


@njit(nogil=True, cache=True)
def _search(
    crossing: np.ndarray,
    opposite: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    places: np.ndarray,
    sums: np.ndarray,
    sides: np.ndarray,
    measures: np.ndarray,
) -> float:
    """Try every clockwise ring of four lines. Return the best score; fill in its description."""
    count = len(crossing)
    best = 0.0
    for a in range(count):
        for b in range(a + 1, count):
            if not crossing[a, b]:
                continue
            for c in range(a + 1, count):
                if not (opposite[a, c] and crossing[b, c]):
                    continue
                for d in range(a + 1, count):
                    if not (opposite[b, d] and crossing[c, d] and crossing[d, a]):
                        continue
                    ring = (d, a, b, c, d, a, b)
                    score = 0.0
                    support = brighter = (0.0, 0.0, 0.0, 0.0)
                    for k in range(4):
                        h, i, j, m = ring[k], ring[k + 1], ring[k + 2], ring[k + 3]
                        turn = (x[i, j] - x[h, i]) * (y[j, m] - y[i, j])
                        turn -= (y[i, j] - y[h, i]) * (x[j, m] - x[i, j])
                        if turn < 900:  # Counterclockwise, not convex, or tiny.
                            score = 0.0
                            break
                        start, end, inward = places[i, h], places[i, j], -1.0
                        if start > end:
                            start, end, inward = end, start, 1.0
                        edge = sums[i, 0, end] - sums[i, 0, start]
                        signed = (sums[i, 1, end] - sums[i, 1, start]) * inward
                        seen = sums[i, 2, end] - sums[i, 2, start]
                        overrun = sums[i, 0, start - 2] - sums[i, 0, start - _OVERRUN]
                        overrun += sums[i, 0, end + _OVERRUN] - sums[i, 0, end + 2]
                        score += 0.8 * edge + 0.2 * signed - 0.6 * (seen - edge) - 2 * overrun
                        support = (support[1], support[2], support[3], edge / (seen + 1))
                        brighter = (brighter[1], brighter[2], brighter[3], signed / (edge + 1))
                    if score > best:
                        best = score
                        for k in range(4):
                            sides[k] = ring[k + 1]
                            measures[0, k], measures[1, k] = support[k], brighter[k]
    return best
