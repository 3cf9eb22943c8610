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
_STEEPEST = 0.2  # Slant is 1 - cos of the angle between opposite sides.
# Prices, in pixels of edge: for a border as a side, and for each unit of slant.
_OUT_OF_VIEW = 30.0
_SLANT = 500.0
_SMALLEST_AREA = 900
_OVERRUN = 12  # How far past a corner to look for an edge that should have ended there.


class Outline(NamedTuple):
    """Side i runs from corner i to corner i + 1, clockwise."""

    corners: np.ndarray
    in_view: np.ndarray  # Per side: is it an edge, and not the picture's border?
    support: np.ndarray  # Per side: the share of its length that lies on an edge.
    brighter: np.ndarray  # Per side: from -1, darker inside all along, to 1, brighter inside.
    overrun: np.ndarray  # Per side: how much edge carries on past its corners, 1 for each in full.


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
    measures = np.zeros((3, 4))
    slant = 1 - np.abs(cosine)
    if _search(crossing, slant, x, y, places, sums, sides, measures) <= 0:
        return None
    before = sides[[3, 0, 1, 2]]
    corners = np.stack([x[before, sides], y[before, sides]], axis=1)
    return Outline(corners, sides >= _BORDERS, *measures)


def _lines(small: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The longest lines and, for each, running sums of edge, of signed edge and of visibility."""
    height, width = small.shape[:2]
    dx, dy = cv2.Sobel(small, cv2.CV_16S, 1, 0), cv2.Sobel(small, cv2.CV_16S, 0, 1)
    if small.ndim == 3:
        strongest = np.empty((2, height, width), np.int16)
        _strongest_channel(dx.ravel(), dy.ravel(), strongest.reshape(2, -1))
        dx, dy = strongest
    # A textured desk is full of faint edges that mean nothing; a plain one may offer no others.
    magnitude = cv2.add(cv2.convertScaleAbs(dx[::4]), cv2.convertScaleAbs(dy[::4]))
    faintest = 6 + cv2.mean(cv2.threshold(magnitude, 24, 0, cv2.THRESH_TRUNC)[1])[0]
    pixels = np.flatnonzero(cv2.Canny(dx, dy, faintest, 1.7 * faintest) > 0)
    # Rows: x, y, the unit gradient, strength, the angle's index, and whether a line claimed it.
    points = np.zeros((7, len(pixels)), np.float32)
    points[1], points[0] = np.divmod(pixels.astype(np.int32), width)
    points[2], points[3] = dx.ravel()[pixels], dy.ravel()[pixels]
    size = np.sqrt(points[2] ** 2 + points[3] ** 2)
    points[2:4] /= size
    points[4] = np.sqrt(np.minimum(size / _FULL_STRENGTH, 1))
    points[5] = (np.arctan2(points[3], points[2]) / np.pi + 1) * _ANGLES + 0.5
    reach = math.ceil(math.hypot(height, width)) + _OVERRUN
    votes = np.zeros((_ANGLES, reach), np.int16)
    near = np.arange(len(pixels))
    _vote(points, near, len(near), _VOTE, _NORMALS, votes)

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
        on_line = _trace(points, near, width, height, lines[count], sums[count])
        _vote(points, near, on_line, -_VOTE, _NORMALS, votes)
        # Blinds or wood grain must not use up all the lines.
        votes[max(angle - 2, 0) : angle + 3] -= _VOTE * 4
        count += 1
    return lines[:count], sums[:count]


@njit(nogil=True, cache=True)
def _strongest_channel(dx: np.ndarray, dy: np.ndarray, strongest: np.ndarray) -> None:
    """Keep each pixel's steepest gradient: paper and desk may differ in color alone."""
    for i in range(len(dx) // 3):
        u, v = dx[3 * i], dy[3 * i]
        p, q = dx[3 * i + 1], dy[3 * i + 1]
        if abs(p) + abs(q) > abs(u) + abs(v):
            u, v = p, q
        p, q = dx[3 * i + 2], dy[3 * i + 2]
        if abs(p) + abs(q) > abs(u) + abs(v):
            u, v = p, q
        strongest[0, i], strongest[1, i] = u, v


@njit(nogil=True, cache=True)
def _vote(
    points: np.ndarray,
    chosen: np.ndarray,
    count: int,
    weight: int,
    normals: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Let points vote for the lines that run nearly along their edge, two pixels to a cell."""
    for k in range(count):
        i = chosen[k]
        x, y, worth = points[0, i], points[1, i], int(points[4, i] * weight)
        angle = (int(points[5, i]) - 3) % _ANGLES
        for _ in range(7):
            offset = x * normals[angle, 0] + y * normals[angle, 1]
            votes[angle, int(offset + votes.shape[1]) >> 1] += worth
            angle = angle + 1 if angle + 1 < _ANGLES else 0


@njit(nogil=True, cache=True)
def _trace(
    points: np.ndarray,
    near: np.ndarray,
    width: int,
    height: int,
    line: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Fit `line` to the points near it and sum the evidence along it.

    The points that no earlier line has claimed are left at the start of `near`; returns how many.
    """
    nx, ny, d = line[0], line[1], line[2]
    count = 0
    for i in range(points.shape[1]):
        near[count] = i
        close = abs(points[0, i] * nx + points[1, i] * ny - d) < 7
        count += close & (abs(points[2, i] * nx + points[3, i] * ny) > 0.92)
    for _ in range(2):
        n = st = se = stt = ste = 1e-9
        for k in range(count):
            i = near[k]
            e = points[0, i] * nx + points[1, i] * ny - d
            if -2 < e < 2:
                t = points[1, i] * nx - points[0, i] * ny
                n, st, se, stt, ste = n + 1, st + t, se + e, stt + t * t, ste + t * e
        slope = (ste - st * se / n) / (stt - st * st / n + 100)
        norm = math.sqrt(1 + slope * slope)
        d = (d + (se - slope * st) / n) / norm
        nx, ny = (nx + slope * ny) / norm, (ny - slope * nx) / norm
    line[0], line[1], line[2] = nx, ny, d

    middle = sums.shape[1] // 2
    claimed = 0
    for k in range(count):
        i = near[k]
        e = abs(points[0, i] * nx + points[1, i] * ny - d)
        # A curled edge strays from its line, and counts for less the farther it does.
        worth = points[4, i] * (1.0 if e < 1.5 else 1.3 - 0.2 * e)
        facing = points[2, i] * nx + points[3, i] * ny
        place = int(points[1, i] * nx - points[0, i] * ny + middle)
        for j in range(place, place + 2):
            if worth > sums[0, j]:
                sums[0, j], sums[1, j] = worth, worth if facing > 0 else -worth
        if e < 2 and points[6, i] == 0:
            points[6, i], near[claimed] = 1.0, i
            claimed += 1
    for k in range(1, sums.shape[1]):
        x, y = nx * d - ny * (k - middle), ny * d + nx * (k - middle)
        sums[0, k] += sums[0, k - 1]
        sums[1, k] += sums[1, k - 1]
        sums[2, k] = sums[2, k - 1] + (1.0 if 0 < x < width - 1 and 0 < y < height - 1 else 0.0)
    return claimed


@njit(nogil=True, cache=True)
def _search(
    crossing: np.ndarray,
    slant: np.ndarray,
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
                if not (slant[a, c] < _STEEPEST and crossing[b, c]):
                    continue
                for d in range(a + 1, count):
                    if not (slant[b, d] < _STEEPEST and crossing[c, d] and crossing[d, a]):
                        continue
                    ring = (d, a, b, c, d, a, b)
                    score = -_SLANT * (slant[a, c] + slant[b, d])
                    for k in range(4):
                        h, i, j, m = ring[k], ring[k + 1], ring[k + 2], ring[k + 3]
                        turn = (x[i, j] - x[h, i]) * (y[j, m] - y[i, j])
                        turn -= (y[i, j] - y[h, i]) * (x[j, m] - x[i, j])
                        if turn < _SMALLEST_AREA:  # Also counterclockwise, or not convex.
                            score = 0.0
                            break
                        edge, signed, seen, overrun = _stretch(sums, i, places[i, h], places[i, j])
                        score += 0.8 * edge + 0.2 * signed - 0.9 * (seen - edge) - 2.5 * overrun
                        score -= _OUT_OF_VIEW if i < _BORDERS else 0.0
                    if score > best:
                        best = score
                        sides[0], sides[1], sides[2], sides[3] = a, b, c, d
    for k in range(4):
        i = sides[k]
        start, end = places[i, sides[k - 1]], places[i, sides[k - 3]]
        edge, signed, seen, overrun = _stretch(sums, i, start, end)
        measures[0, k], measures[1, k] = edge / (seen + 1), signed / (edge + 1)
        measures[2, k] = overrun / (_OVERRUN - 2)
    return best


@njit(nogil=True, cache=True)
def _stretch(sums: np.ndarray, i: int, start: int, end: int) -> tuple[float, float, float, float]:
    """A side's length on an edge, that signed by polarity, its visible length and its overrun."""
    inward = -1.0
    if start > end:
        start, end, inward = end, start, 1.0
    overrun = sums[i, 0, start - 2] - sums[i, 0, start - _OVERRUN]
    overrun += sums[i, 0, end + _OVERRUN] - sums[i, 0, end + 2]
    return (
        sums[i, 0, end] - sums[i, 0, start],
        (sums[i, 1, end] - sums[i, 1, start]) * inward,
        sums[i, 2, end] - sums[i, 2, start],
        overrun,
    )
