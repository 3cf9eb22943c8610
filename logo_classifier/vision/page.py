"""Find a sheet of paper in a photo or on a scanner's glass, and straighten it.

Missing a page costs little, since the whole picture is then searched. Cutting off its letterhead
loses the answer, so every doubt ends in None.
"""

import math
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision.page_edges import Outline, best_outline

_SEARCH_PIXELS = 32_000
_GLANCE = 40  # Samples a side in the quick look that recognizes a scan.
_RIM = np.pad(np.zeros((_GLANCE - 2, _GLANCE - 2), bool), 1, constant_values=True)
_PRINT = np.ones((5, 5), np.uint8)
_REACH = np.ones((41, 41), np.uint8)  # How far past the outline to look for more print.
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
_STATIONS = np.linspace(0.08, 0.92, 16)  # Where along a side its edge is measured,
_OFFSETS = np.linspace(-2, 2, 25)  # and how far to either hand, in pixels of the search.
_NEXT = [1, 2, 3, 0]
_PREVIOUS = [3, 0, 1, 2]
# By the number of sides in view, the most of the picture that a page may cover. With two sides,
# a large "page" is more likely what lies between the colored bands of a scan.
_LARGEST_SHARE = {2: 0.7, 3: 1.0, 4: 1.0}
_SMALLEST_SHARE = 0.03
_STRAIGHT = 0.9  # the share of a side that lies on one line


class Located(NamedTuple):
    corners: np.ndarray
    straight: bool  # its four sides are, so it lies flat and is neither folded nor crumpled


def find_page(picture: np.ndarray) -> np.ndarray | None:
    """The page's corners as float32 (4, 2), or None when no page edge is visible.

    Where a side is out of view the picture's border takes its place. A single corner that is out
    of view lies outside the picture.
    """
    located = locate_page(picture)
    return None if located is None else located.corners


def locate_page(picture: np.ndarray) -> Located | None:
    height, width = picture.shape[:2]
    step = math.sqrt(height * width / _SEARCH_PIXELS)
    size = round(width / step), round(height / step)
    if min(height, width, *size) < _GLANCE or _paper_reaches_rim(picture):
        return None
    # Sparse samples keep the paper between the letters white, so closing wipes the print out.
    printed = cv2.resize(picture, size)
    small = cv2.GaussianBlur(cv2.morphologyEx(printed, cv2.MORPH_CLOSE, _PRINT), (3, 3), 0)
    outline = best_outline(small)
    if outline is None or not _is_page(outline, printed):
        return None
    scale = np.array([width / size[0], height / size[1]])
    paper = None if _is_crisp(outline) else _paper_beyond(outline, printed, small)
    if paper is None:
        corners = _snap(picture, (outline.corners + 0.5) * scale - 0.5, outline.in_view, step)
    else:
        enclosing = _enclose(paper)
        if enclosing is None:
            return None
        corners = (enclosing + 0.5) * scale - 0.5
    if outline.in_view.all():
        corners = _with_band((corners + 0.5) / scale - 0.5, printed)
        corners = (corners + 0.5) * scale - 0.5
    sides = corners[_NEXT] - corners
    if not (_cross(sides, sides[_NEXT]) > 0).all():  # Snapping can fold a sliver over.
        return None
    top = int(np.argmax(sides[:, 0] / np.hypot(*sides.T)))
    straight = paper is None and outline.in_view.all() and outline.support.min() > _STRAIGHT
    return Located(corners[(np.arange(4) + top) % 4].astype(np.float32), bool(straight))


def straightening(corners: np.ndarray, pixels: int) -> tuple[np.ndarray, tuple[int, int]]:
    """The homography from the picture to the flat page, and that page's (width, height).

    The page has its true proportions and the picture's resolution, but at most `pixels` pixels.
    """
    corners = np.asarray(corners, np.float32)
    aspect = _aspect(corners.astype(np.float64))
    area = min(cv2.contourArea(corners), pixels)
    width = min(max(1, int(math.sqrt(area * aspect) + 1e-6)), pixels)
    height = min(max(1, round(math.sqrt(area / aspect))), pixels // width)
    # Pixel centers are whole numbers, so the page's own corners lie half a pixel outside them.
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5
    return cv2.getPerspectiveTransform(corners, flat), (width, height)


def straighten(picture: np.ndarray, corners: np.ndarray, pixels: int) -> np.ndarray:
    """The page as `straightening` lays it out."""
    matrix, size = straightening(corners, pixels)
    # Warping only interpolates, which would drop thin strokes from a much larger picture.
    excess = cv2.contourArea(np.asarray(corners, np.float32)) / pixels
    while excess > 3:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        matrix = matrix @ np.array([(2, 0, 0.5), (0, 2, 0.5), (0, 0, 1)])
        excess /= 4
    return cv2.warpPerspective(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _paper_reaches_rim(picture: np.ndarray) -> bool:
    """Is much of the picture's rim as bright as anything in it? Then it is all paper."""
    glance = _gray(cv2.resize(picture, (_GLANCE, _GLANCE)))
    brightest = int(np.sort(glance, axis=None, kind="stable")[-_GLANCE])
    return bool(np.count_nonzero(glance[_RIM] >= brightest - 5) > 2 * _GLANCE)


def _is_page(outline: Outline, printed: np.ndarray) -> bool:
    corners, in_view, support, brighter, _ = outline
    share = cv2.contourArea(corners.astype(np.float32)) / (printed.shape[0] * printed.shape[1])
    if not _SMALLEST_SHARE < share < _LARGEST_SHARE.get(int(in_view.sum()), 0):
        return False
    sides = np.abs(corners[_NEXT] - corners)
    upright = (sides.min(axis=1) < 0.05 * sides.max(axis=1)).all()
    # Large, with ruler-straight sides: it may be the white between a scan's colored bands.
    ruled = support[in_view].min() > 0.85
    if share > 0.5 and ruled and (upright or not in_view.all()):
        outside = cv2.dilate(_mask(corners, printed), _PRINT, iterations=2) == 0
        if _is_band(cv2.morphologyEx(_gray(printed), cv2.MORPH_GRADIENT, _PRINT[:3, :3])[outside]):
            return False
    return bool(
        support[in_view].min() > 0.3
        and support[in_view].mean() > 0.62
        and brighter[in_view].mean() > -0.3
    )


def _is_band(contrast: np.ndarray) -> bool:
    """Are these the pixels of something like a logo on a flat color? That is paper, not desk."""
    return bool(np.count_nonzero(contrast > 50) > 8 and _median(contrast) < 14)


def _with_band(corners: np.ndarray, printed: np.ndarray) -> np.ndarray:
    """Give a page that is too short for a letter back the band that blends into the desk."""
    aspect = _aspect(corners)
    if max(aspect, 1 / aspect) > 1.26:
        return corners
    # Only thin strokes count, since a hand beside the page has contrast too.
    gray = _gray(printed)
    closed = cv2.morphologyEx(gray, cv2.MORPH_CLOSE, _PRINT)
    strokes = cv2.subtract(closed, cv2.morphologyEx(gray, cv2.MORPH_OPEN, _PRINT))
    for turns in range(4):
        ring = corners[(np.arange(4) + turns) % 4].astype(np.float32)
        view = cv2.getPerspectiveTransform(_SQUARE, ring)
        top = 1 - 2 * math.sqrt(2) * (1 / aspect if turns % 2 else aspect)
        if top < -1.7:
            continue
        strip = [(-0.92, top + 0.08), (0.92, top + 0.08), (0.92, -1.08), (-0.92, -1.08)]
        places = cv2.perspectiveTransform(np.array([[*strip, (-1, top), (1, top)]]), view)[0]
        if _is_band(strokes[_mask(places[:4], printed) > 0]):
            return np.concatenate([places[4:], ring[2:]])
    return corners


def _mask(corners: np.ndarray, like: np.ndarray) -> np.ndarray:
    mask = np.zeros(like.shape[:2], np.uint8)
    return cv2.fillConvexPoly(mask, np.rint(corners).astype(np.int32), 255)


def _is_crisp(outline: Outline) -> bool:
    """Four whole edges that end at their corners, which no fold or printed band gives."""
    return bool(outline.support.min() > 0.8 and outline.overrun.max() < 0.3)


def _paper_beyond(outline: Outline, printed: np.ndarray, small: np.ndarray) -> np.ndarray | None:
    """A mask of the whole sheet if printed paper goes on past the outline, as it does at a fold."""
    inside = _mask(outline.corners, small)
    gray = _gray(small)
    _, lit = cv2.threshold(gray, 0.85 * cv2.mean(gray, inside)[0], 255, cv2.THRESH_BINARY)
    color = np.array(cv2.mean(small, inside & lit))
    distance = reduce(cv2.max, map(cv2.absdiff, cv2.split(small), color.round()[:, None]))
    margin = cv2.dilate(inside, _PRINT)
    around = distance[cv2.dilate(margin, _PRINT) > margin]
    if not len(around):
        return None
    # An outline that is not brighter inside all around is doubtful, so more counts as paper.
    least = 0.07 if outline.brighter[outline.in_view].min() > 0.5 else 0.2
    tolerance = min(max(0.55 * _median(around), least * color.max()), 0.22 * color.max())
    paper = cv2.inRange(distance, np.zeros(1), np.array([tolerance]))
    paper = cv2.morphologyEx(paper, cv2.MORPH_OPEN, _PRINT) | inside
    y, x = divmod(int(inside.argmax()), inside.shape[1])
    cv2.floodFill(paper, None, (x, y), 1)
    paper = (paper == 1).view(np.uint8)

    ink = _gray(printed) < cv2.convertScaleAbs(gray, alpha=0.85)
    ink &= cv2.erode(paper, _PRINT) > 0
    beyond = np.count_nonzero(ink & (cv2.dilate(margin, _REACH) > margin))
    return paper if beyond > 12 + 0.04 * np.count_nonzero(ink) else None


def _enclose(paper: np.ndarray) -> np.ndarray | None:
    """The quadrilateral around a mask, unless the mask runs into the desk."""
    rim = np.concatenate([paper[0], paper[-1], paper[:, 0], paper[:, -1]])
    if rim.mean() > 0.15:
        return None
    contours, _ = cv2.findContours(paper, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(np.concatenate(contours)).reshape(-1, 2).astype(np.float32)
    # The two points farthest apart are a diagonal; the other corners lie farthest from it.
    first, third = divmod(int(np.square(hull[:, None] - hull).sum(axis=2).argmax()), len(hull))
    aside = _cross(hull[third] - hull[first], hull - hull[first])
    corners: np.ndarray = hull[[first, int(aside.argmin()), third, int(aside.argmax())]]
    if cv2.contourArea(corners) < 0.88 * cv2.contourArea(hull):  # A corner is hidden or bent.
        corners = cv2.approxPolyN(hull, 4).reshape(-1, 2)
    area = cv2.contourArea(corners, oriented=True)
    if len(corners) != 4 or np.count_nonzero(paper) < 0.8 * abs(area):
        return None
    return corners if area > 0 else corners[::-1]


def _median(levels: np.ndarray) -> int:
    """For bytes, counting is many times faster than `np.median`."""
    return int(np.bincount(levels).cumsum().searchsorted(len(levels) / 2))


def _gray(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture


def _snap(picture: np.ndarray, corners: np.ndarray, in_view: np.ndarray, step: float) -> np.ndarray:
    """Move each side onto the edge in the full picture, where `step` pixels made one before."""
    sides = corners[_NEXT] - corners
    outward = sides[:, ::-1] * (1, -1) / np.hypot(*sides.T)[:, None]
    stations = corners[:, None] + sides[:, None] * _STATIONS[:, None]
    offsets = step * _OFFSETS
    probes = stations[:, :, None] + outward[:, None, None] * offsets[:, None]
    probes = probes.astype(np.float32).reshape(64, 25, 2)
    profiles = cv2.remap(
        picture, probes[..., 0], probes[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    change = _gray(cv2.absdiff(profiles[:, 2:], profiles[:, :-2]))
    shifts = offsets[1 + cv2.GaussianBlur(change, (3, 1), 0).argmax(axis=1)].reshape(4, 16)
    shifts *= in_view[:, None]
    # Medians of each half of a side ignore fingers and print; they lie 0.276 from its ends.
    halves = np.sort(shifts.reshape(4, 2, 8))[..., 3:5].mean(axis=2)
    ends = corners[:, None] + sides[:, None] * np.array([[0.276], [0.724]])
    ends += outward[:, None] * halves[..., None]
    start, run = ends[:, 0], ends[:, 1] - ends[:, 0]
    reach = _cross(start[_PREVIOUS] - start, run[_PREVIOUS]) / _cross(run, run[_PREVIOUS])
    return np.asarray(start + run * reach[:, None])


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def _aspect(corners: np.ndarray) -> float:
    """Width over height of the rectangle that a camera saw as `corners`.

    After Zhang and He, "Whiteboard scanning and image enhancement" (2007), with the camera aimed
    at the page. The corners fix the focal length only when both pairs of sides converge, so it is
    drawn toward that of a usual lens as far as they leave it open.
    """
    centered = corners - corners.mean(axis=0)
    diagonal = math.hypot(*np.ptp(centered, axis=0))
    view = cv2.getPerspectiveTransform(_SQUARE, (centered / diagonal).astype(np.float32))
    (ux, vx, _), (uy, vy, _), (uz, vz, _) = view.tolist()
    # The page's axes are (ux, uy, f uz) and (vx, vy, f vz), and stand at a right angle.
    usual, doubt, tilt = 1.2**2, 0.004**2, uz * vz
    focal_squared = (usual * doubt - tilt * (ux * vx + uy * vy)) / (doubt + tilt**2)
    focal = math.sqrt(min(max(focal_squared, 0.7**2), 2.5**2))
    return math.hypot(ux, uy, focal * uz) / math.hypot(vx, vy, focal * vz)
