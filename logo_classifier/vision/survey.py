"""Everything about a picture that does not depend on who has been taught."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from logo_classifier.results import Box
from logo_classifier.vision import ink, light, orientation, poses, windows
from logo_classifier.vision.align import pyramid_of
from logo_classifier.vision.page import find_page, straighten, straightening
from logo_classifier.vision.regions import Regions, propose

_CELL_MM = 0.5
_PAGE_PIXELS = 1_000_000
_MOST_PIXELS = 3_000_000
_MOST_REGIONS = 110
_LEAST_SKEW = math.radians(0.3)
_SOLID = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Survey:
    """A page that lies flat, upright and evenly lit, on a grid of cells about 0.5 mm wide."""

    colors: np.ndarray  # the cells; gray when the page shows no color
    pyramid: tuple[np.ndarray, ...]  # gray, at the full resolution that was read and below
    to_gray: np.ndarray  # from cells to the first level of the pyramid
    to_picture: np.ndarray  # from cells to the picture that was given
    per_mm: float  # cells to the millimeter, taking the page for about A4
    regions: Regions
    outline: np.ndarray | None  # the page's corners in the picture
    turns: int  # the quarter turns that made it upright
    surely_upright: bool
    text_lines: int
    contrast: float  # how dark its strongest print is, 0 to 1
    cast: float
    bilevel: bool
    blank: bool

    @property
    def colored(self) -> bool:
        return self.colors.ndim == 3

    @property
    def size_mm(self) -> np.ndarray:
        """Its width and height."""
        return np.divide(self.colors.shape[1::-1], self.per_mm)

    @cached_property
    def from_gray(self) -> np.ndarray:
        return np.linalg.inv(self.to_gray)

    @cached_property
    def patterns(self) -> np.ndarray:
        """The 384 inputs of each region in each quarter turn: (regions * 4, 384)."""
        levels = windows.sample(windows.integral_of(self.colors), self.regions.boxes, turns=4)
        return windows.standardize(levels.reshape(-1, windows.INPUTS))

    def place_of(self, pose: np.ndarray) -> np.ndarray:
        """The box, in mm, of what lies at a pose, once the page is turned to put that upright."""
        return self.turned_boxes(poses.bounds(pose), poses.turns_of(pose))

    def turned_boxes(self, boxes: np.ndarray, turns: int) -> np.ndarray:
        """Boxes (..., 4) in cells, as boxes in mm on the page after `turns` turns of `np.rot90`."""
        boxes, (width, height) = boxes / self.per_mm, self.size_mm
        for _ in range(turns):
            boxes = boxes[..., [1, 2, 3, 0]] * (1, -1, 1, -1) + (0, width, 0, width)
            width, height = height, width
        return boxes

    def box_in_picture(self, pose: np.ndarray, scale: float = 1.0) -> Box:
        """The box around a pose in the picture that was given, enlarged by `scale`."""
        left, top, right, bottom = np.maximum(poses.bounds(self.to_picture @ pose) * scale, 0)
        return Box(round(left), round(top), round(right - left), round(bottom - top))

    def levels_at(self, pose: np.ndarray) -> np.ndarray:
        """The 384 levels, not yet standardized, of whatever lies at a pose."""
        width, height = np.clip(poses.size(pose).round(), 4, 400).astype(int)
        cells = poses.warp(
            self.colors, pose @ poses.scaling(1 / width, 1 / height), (height, width)
        )
        return windows.sample(windows.integral_of(cells), np.array([(0, 0, width, height)]))[0, 0]

    def cut(self, pose: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """An RGB picture of `shape` (height, width) of whatever lies at a pose."""
        to_cells = pose @ poses.scaling(1 / shape[1], 1 / shape[0])
        to_gray = self.to_gray @ to_cells
        level = int(np.clip(np.log2(poses.size(to_gray).min() / 0.9), 0, len(self.pyramid) - 1))
        shrink = poses.scaling(0.5**level, 0.5**level)
        gray = poses.warp(self.pyramid[level], shrink @ to_gray, shape, cv2.INTER_CUBIC)
        crop = cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB)
        if not self.colored:
            return crop
        # As in JPEG, color needs less detail than brightness.
        coarse = cv2.cvtColor(poses.warp(self.colors, to_cells, shape), cv2.COLOR_RGB2YCrCb)
        coarse[..., 0] = gray
        return cv2.cvtColor(coarse, cv2.COLOR_YCrCb2RGB)


def survey(picture: np.ndarray, *, as_is: bool = False, normalize: bool = True) -> Survey:
    """Find the page in a picture and propose its regions. 

    `as_is` says that it is flat and upright. Only experiments switch `normalize` off.
    """
    outline = None if as_is else find_page(picture)
    page, to_picture = _flat_page(picture, outline)
    short, long = sorted(page.shape[:2])
    # A till slip's length says nothing of its scale.
    pixels_per_mm = max(short / 210, min(long, 3 * short) / 297, 1.0)
    cell = min(max(1, round(_CELL_MM * pixels_per_mm)), short)
    per_mm = pixels_per_mm / cell
    page = page[: len(page) // cell * cell, : page.shape[1] // cell * cell]
    shape = page.shape[0] // cell, page.shape[1] // cell

    colors = cv2.resize(page, shape[::-1], interpolation=cv2.INTER_AREA)
    paper = light.paper_color(colors, per_mm)
    if not normalize:
        paper[:] = 255
    gray = light.normalize(np.ascontiguousarray(light.gray_of(page)), light.gray_of(paper))
    cast = light.color_cast(paper) if colors.ndim == 3 else 0.0
    normalized = light.normalize(colors, paper)
    if colors.ndim == 3 and not light.shows_color(normalized, cast, per_mm):
        normalized = light.normalize(light.gray_of(colors), light.gray_of(paper))
    colors = normalized

    tone = light.tone_of(colors)
    darkest = cv2.erode(gray, np.ones((cell, cell), np.uint8), anchor=(0, 0))[::cell, ::cell]
    # Ink is what is darker than its surroundings, which also outlines white on a band.
    edges = cv2.subtract(cv2.dilate(tone, _SOLID), cv2.min(np.ascontiguousarray(darkest), tone))
    contrast = _strongest(edges, 20 * per_mm**2)
    faintest = float(np.clip(0.22 * contrast, 18, 42))
    mask = cv2.threshold(edges, faintest, 1, cv2.THRESH_BINARY)[1]

    to_cells = None if as_is else _unskewing(orientation.skew(mask), shape)
    if to_cells is None:
        to_cells = np.eye(3)
    else:
        colors, tone = poses.warp(colors, to_cells, shape), poses.warp(tone, to_cells, shape)
        mask = poses.warp(mask, to_cells, shape, cv2.INTER_NEAREST, outside=0)
    mask = ink.without_rules(mask, per_mm)
    turns = int(not as_is and orientation.runs_down(mask, per_mm))
    darkness = cv2.bitwise_not(tone)
    if turns:
        mask, darkness = _turned(mask, 1), _turned(darkness, 1)

    regions = _regions(mask, darkness, faintest, per_mm)
    # A scanner is mostly fed the right way up; a sheet on a desk lies any way.
    doubt = 2.0 if outline is None and not turns else 0.0
    lines = _text_lines(regions, per_mm)
    inverted = orientation.upside_down(lines, darkness, per_mm)
    if inverted > doubt and not as_is:
        turns += 2
        corner = np.array(mask.shape[::-1] * 2, np.int32)
        regions = replace(regions, boxes=corner - regions.boxes[:, [2, 3, 0, 1]])
    height, width = mask.shape
    to_cells = to_cells @ poses.scaling(*shape[::-1]) @ poses.TURNS[turns]
    to_gray = poses.scaling(cell, cell) @ to_cells @ poses.scaling(1 / width, 1 / height)
    return Survey(
        colors=_turned(colors, turns),
        pyramid=pyramid_of(gray),
        to_gray=to_gray,
        to_picture=to_picture @ to_gray,
        per_mm=per_mm,
        regions=_most_promising(regions, (height, width), per_mm),
        outline=outline,
        turns=turns,
        surely_upright=abs(inverted) > 3.5,
        text_lines=len(lines),
        contrast=contrast / 255,
        cast=cast,
        bilevel=colors.ndim == 2 and _is_bilevel(gray, tone),
        blank=_is_blank(regions, (height, width), per_mm),
    )


def close_up(crop: np.ndarray, boxes: np.ndarray, per_mm: float, contrast: float) -> Survey:
    """A crop that `Survey.cut` made, as a page of its own whose regions are `boxes`."""
    gray, ones = light.gray_of(crop), np.ones(len(boxes))
    return Survey(
        colors=crop,
        pyramid=pyramid_of(gray),
        to_gray=np.eye(3),
        to_picture=np.eye(3),
        per_mm=per_mm,
        regions=Regions(boxes, ones, ones, ones),
        outline=None,
        turns=0,
        surely_upright=True,
        text_lines=0,
        contrast=contrast,
        cast=0.0,
        bilevel=False,
        blank=False,
    )


def _flat_page(picture: np.ndarray, outline: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The page alone, at a workable size, and the matrix from it back to the picture."""
    if outline is not None:
        to_page, _ = straightening(outline, _PAGE_PIXELS)
        return straighten(picture, outline, _PAGE_PIXELS), poses.from_centers(
            np.linalg.inv(to_page)
        )
    height, width = picture.shape[:2]
    if height * width <= _MOST_PIXELS:
        return picture, np.eye(3)
    factor = min(max(2, int(math.sqrt(height * width / 750_000))), height, width)
    even = picture[: height // factor * factor, : width // factor * factor]
    page = cv2.resize(even, (width // factor, height // factor), interpolation=cv2.INTER_AREA)
    return page, poses.scaling(factor, factor)


def _strongest(edges: np.ndarray, cells: float) -> int:
    """The level that so many cells reach."""
    counts = cv2.calcHist([np.ascontiguousarray(edges[::2])], [0], None, [256], [0, 256]).ravel()
    return max(0, 255 - int(np.searchsorted(np.cumsum(counts[::-1]), cells / 2)))


def _unskewing(angle: float, shape: tuple[int, int]) -> np.ndarray | None:
    if abs(angle) < _LEAST_SKEW:
        return None
    center = shape[1] / 2, shape[0] / 2
    return np.vstack([cv2.getRotationMatrix2D(center, -math.degrees(angle), 1), (0, 0, 1)])


def _turned(picture: np.ndarray, turns: int) -> np.ndarray:
    codes = cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE
    return cv2.rotate(picture, codes[turns - 1]) if turns else picture


def _regions(mask: np.ndarray, darkness: np.ndarray, faintest: float, per_mm: float) -> Regions:
    """Regions of all the ink, and of solid ink alone, to which no pen or stamp can join itself."""
    filled = cv2.threshold(darkness, faintest, 1, cv2.THRESH_BINARY)[1]
    solid = cv2.morphologyEx(filled, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
    blots = ink.blots(mask, darkness)
    return propose(blots, per_mm)


def _text_lines(regions: Regions, per_mm: float) -> np.ndarray:
    """The boxes of whole single lines of small print."""
    heights = regions.heights / per_mm
    lines = regions.boxes[(heights < 5.5) & (regions.widths > 18 * per_mm)][:400]
    first, second = lines[:, None], lines[None]
    inside = (first[..., :2] >= second[..., :2]).all(2) & (first[..., 2:] <= second[..., 2:]).all(2)
    return lines[inside.sum(axis=1) == 1]


def _most_promising(regions: Regions, shape: tuple[int, int], per_mm: float) -> Regions:
    """Large print anywhere, and any print near the head or, if that is wrong, the foot."""
    if not len(regions):
        return regions
    top, bottom = regions.boxes[:, 1], regions.boxes[:, 3]
    from_end = np.minimum(top - top.min(), bottom.max() - bottom + 25 * per_mm) / per_mm
    promise = 2 * np.log2(np.clip(regions.glyph, 2.5, 10)) - np.minimum(from_end / 20, 3)
    promise += 0.5 * np.log2(np.clip(regions.mass, 1, 40))
    return regions[np.argsort(-promise, kind="stable")[:_MOST_REGIONS]]


def _is_bilevel(gray: np.ndarray, tone: np.ndarray) -> bool:
    """Whether the paper is spotless and the print fully black, as after thresholding."""
    counts = cv2.calcHist([np.ascontiguousarray(gray[::4])], [0], None, [256], [0, 256]).ravel()
    return bool(
        counts[:4].sum() > 0.1 * counts[:250].sum() and counts[255] > 20 * counts[230:255].sum()
    )


def _is_blank(regions: Regions, shape: tuple[int, int], per_mm: float) -> bool:
    """Whether there is no print, apart from punched holes and shadows along the edges."""
    left, top, right, bottom = regions.boxes.T / per_mm
    height, width = np.divide(shape, per_mm)
    inner = (right > 18) & (left < width - 18) & (bottom > 6) & (top < height - 6)
    return not (inner & (regions.mass > 1.5)).any()
