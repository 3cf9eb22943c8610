"""Everything about a picture that does not depend on who has been taught."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from logo_classifier.results import Box
from logo_classifier.vision import ink, layout, light, orientation, poses, windows
from logo_classifier.vision.align import Pyramid
from logo_classifier.vision.cells import Detail, cells_of, is_bilevel, print_contrast, shows_desk
from logo_classifier.vision.page import locate_page
from logo_classifier.vision.regions import Regions, propose
from logo_classifier.vision.sheet import Sheet, sheet_of

_LEAST_SKEW = math.radians(0.3)


@dataclass(frozen=True, eq=False)
class Survey:
    """A page that lies flat, upright and evenly lit, on a grid of cells about 0.5 mm wide."""

    colors: np.ndarray  # the cells; gray when the page shows no color
    flat_gray: np.ndarray  # the same in gray, as they lay before they were turned
    detail: Detail
    to_flat: np.ndarray  # from cells to those of `flat_gray` and `detail`
    to_picture: np.ndarray  # from cells to the picture that was given
    per_mm: float  # cells to the millimeter, taking the page for about A4
    regions: Regions
    outline: np.ndarray | None  # the page's corners in the picture
    turns: int  # the quarter turns that made it upright
    possible_turns: tuple[int, ...]  # in which a logo may lie, as far as the print leaves doubt
    inversion: float  # the evidence in its print that it is still upside down, if above 0
    text_lines: int
    contrast: float  # how dark its strongest print is, 0 to 1
    cast: float
    photographed: bool
    uneven: bool  # photographed, and perhaps curled, folded or crumpled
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
    def gray(self) -> Pyramid:
        return Pyramid(self.flat_gray, self.to_flat)

    @cached_property
    def integral(self) -> np.ndarray:
        return windows.integral_of(self.colors)

    def turned_over(self) -> "Survey":
        """The same page after half a turn."""
        height, width = self.colors.shape[:2]
        to_old = poses.of_box((width, height, width - 1, height - 1))
        return replace(
            self,
            colors=_turned(self.colors, 2),
            to_flat=self.to_flat @ to_old,
            to_picture=self.to_picture @ to_old,
            regions=self.regions.inverted(width, height),
            turns=(self.turns + 2) % 4,
            possible_turns=tuple(sorted({0, *((turns + 2) % 4 for turns in self.possible_turns)})),
            inversion=-self.inversion,
        )

    def patterns_of(self, boxes: np.ndarray) -> np.ndarray:
        """The 384 inputs of each box in each possible turn: (boxes * turns, 384)."""
        levels = windows.sample(self.integral, boxes, self.possible_turns)
        return windows.standardize(levels.reshape(-1, windows.INPUTS))

    def is_on_band(self, pose: np.ndarray) -> bool:
        """Whether what lies at a pose was printed in white, and shows in its band's color."""
        return any(
            cv2.pointPolygonTest(band.outline, (self.to_flat @ pose @ (0.5, 0.5, 1))[:2], False) > 0
            for band in self.detail.bands
        )

    def detail_at(self, pose: np.ndarray) -> Pyramid:
        """The surroundings of a pose, at the full resolution that was read."""
        return self.detail.around(pose, self.to_flat)

    def place_of(self, pose: np.ndarray) -> np.ndarray:
        """The box, in mm, of what lies at a pose, once the page is turned to put that upright."""
        return self.turned_boxes(poses.bounds(pose), poses.turns_of(pose))

    def turned_boxes(self, boxes: np.ndarray, turns: int) -> np.ndarray:
        """Boxes (..., 4) in cells, as boxes in mm on the page after `turns` turns of `np.rot90`."""
        boxes, (height, width) = boxes / self.per_mm, self.colors.shape[:2]
        width, height = width / self.per_mm, height / self.per_mm
        for _ in range(turns):
            boxes = boxes[..., [1, 2, 3, 0]] * (1, -1, 1, -1) + (0, width, 0, width)
            width, height = height, width
        return boxes

    def box_in_picture(self, pose: np.ndarray, scale: float = 1.0) -> Box:
        """The box around a pose in the picture that was given, enlarged by `scale`."""
        box = poses.bounds(self.to_picture @ pose).tolist()
        left, top, right, bottom = (max(side * scale, 0) for side in box)
        return Box(round(left), round(top), round(right - left), round(bottom - top))

    def levels_at(self, pose: np.ndarray) -> np.ndarray:
        """The 384 levels, not yet standardized, of whatever lies at a pose."""
        width, height = (min(max(round(side), 4), 400) for side in poses.size(pose).tolist())
        cells = poses.warp(
            self.colors, pose @ poses.scaling(1 / width, 1 / height), (height, width)
        )
        return windows.sample(windows.integral_of(cells), np.array([(0, 0, width, height)]))[0, 0]

    def cut(self, pose: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """An RGB picture of `shape` (height, width) of whatever lies at a pose."""
        to_cells = pose @ poses.scaling(1 / shape[1], 1 / shape[0])
        gray = self.detail_at(pose).cut(pose, shape)
        crop = cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB)
        if not self.colored:
            return crop
        # As in JPEG, color needs less detail than brightness.
        coarse = cv2.cvtColor(poses.warp(self.colors, to_cells, shape), cv2.COLOR_RGB2YCrCb)
        coarse[..., 0] = gray
        return cv2.cvtColor(coarse, cv2.COLOR_YCrCb2RGB)


def survey(
    picture: np.ndarray, *, whole: bool = False, as_is: bool = False, normalize: bool = True
) -> Survey:
    """Find the page in a picture and propose its regions.

    `whole` takes all of it for the page, and `as_is` also leaves that unturned.
    Only experiments switch `normalize` off.
    """
    located = None if whole or as_is else locate_page(picture)
    if located is None or _only_trims(located.corners, picture.shape):
        outline, straight = None, False
    else:
        outline, straight = located
    sheet, to_picture = sheet_of(picture, outline)
    cells = cells_of(sheet, normalize=normalize)
    paper, size = cells.detail.paper, cells.detail.size
    per_mm, shape, contrast = cells.per_mm, cells.tone.shape, print_contrast(cells)
    colors, darkness = cells.colors, ~cells.tone
    # In a photo, shadows are tinted too.
    vivid = 70 if outline is not None or paper.uneven else 36
    kinds = ink.kinds(cells.edges, cells.chroma, min(max(0.22 * contrast, 18), 42), vivid)

    to_cells = np.eye(3)
    if not (as_is or straight) and abs(angle := orientation.skew(kinds & ink.PRINT)) > _LEAST_SKEW:
        center = shape[1] / 2, shape[0] / 2
        to_cells[:2] = cv2.getRotationMatrix2D(center, -math.degrees(angle), 1)
        # Cells are only ever read many at a time, so their nearest neighbors will do.
        colors = poses.warp(colors, to_cells, shape, cv2.INTER_NEAREST)
        kinds = poses.warp(kinds, to_cells, shape, cv2.INTER_NEAREST, outside=0)
        darkness = poses.warp(darkness, to_cells, shape, cv2.INTER_NEAREST, outside=0)
    mask = ink.without_rules(kinds & ink.PRINT, per_mm)
    turns = int(not as_is and orientation.runs_down(mask, per_mm))
    colors, kinds, mask, darkness = (_turned(p, turns) for p in (colors, kinds, mask, darkness))

    blots = ink.blots(mask, darkness)
    per_mm = layout.true_scale(blots, shape, per_mm)
    printed = propose(blots, per_mm)
    bold = layout.bold_regions(kinds & ink.VIVID, darkness, per_mm)
    lines = layout.text_lines(printed, per_mm)
    inverted = orientation.upside_down(lines, darkness, per_mm)
    doubts = orientation.doubts(len(lines), inverted, photographed=outline is not None)
    blank = layout.is_blank(printed, mask.shape, per_mm)
    height, width = mask.shape
    to_cells = to_cells @ poses.scaling(shape[1], shape[0]) @ poses.TURNS[turns]
    to_cells = to_cells @ poses.scaling(1 / width, 1 / height)
    photographed = outline is not None or paper.uneven or paper.cast > 0.3 or shows_desk(cells)
    page = Survey(
        colors=colors,
        flat_gray=cells.gray,
        detail=cells.detail,
        to_flat=to_cells,
        to_picture=to_picture @ poses.scaling(size, size) @ to_cells,
        per_mm=per_mm,
        regions=Regions.join([layout.most_promising(printed, darkness, per_mm), bold]),
        outline=outline,
        turns=turns,
        possible_turns=tuple(sorted({0, -turns % 4, *doubts})),
        inversion=inverted,
        text_lines=len(lines),
        contrast=contrast / 255,
        cast=paper.cast,
        photographed=photographed,
        uneven=photographed and not straight,
        bilevel=is_bilevel(cells),
        blank=blank,
    )
    # A scanner is mostly fed the right way up; a sheet on a desk lies any way.
    bar = 0.0 if turns else 2.0 if outline is None else 1.0
    return page.turned_over() if inverted > bar and not as_is else page


def close_up(crop: np.ndarray, boxes: np.ndarray, per_mm: float, contrast: float) -> Survey:
    """A crop that `Survey.cut` made, as a page of its own whose regions are `boxes`."""
    gray, ones = light.gray_of(crop), np.ones(len(boxes))
    return Survey(
        colors=crop,
        flat_gray=gray,
        detail=Detail(Sheet(gray, gray.shape)),
        to_flat=poses.SAME,
        to_picture=poses.SAME,
        per_mm=per_mm,
        regions=Regions(boxes, ones, ones, ones),
        outline=None,
        turns=0,
        possible_turns=(0, 1, 2, 3),
        inversion=0.0,
        text_lines=0,
        contrast=contrast,
        cast=0.0,
        photographed=False,
        uneven=False,
        bilevel=False,
        blank=False,
    )


def _only_trims(outline: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether an outline cuts one end off a picture of a whole sheet: a dark band, not a desk."""
    spans = np.ptp(outline, axis=0) / (shape[1], shape[0])
    is_sheet = 1.25 < max(shape[:2]) / min(shape[:2]) < 1.45
    share = cv2.contourArea(outline) / (shape[0] * shape[1])
    # The head of a table can pass for a scan's edge too, and that lies square to the picture.
    is_square = share > 0.94 * spans.prod()
    return bool(is_sheet and spans.max() > 0.96 and share > (0.3 if is_square else 0.72))


def _turned(picture: np.ndarray, turns: int) -> np.ndarray:
    codes = cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE
    return cv2.rotate(picture, codes[turns - 1]) if turns else picture
