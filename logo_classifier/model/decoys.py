"""Print that stands as high as a logo and recurs as one does, yet says nothing of the sender."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.vision import light, orientation, poses
from logo_classifier.vision.likeness import intricacy_of
from logo_classifier.vision.survey import Survey

_HEAD_MM = 110
_LARGE_MM2, _WIDE_MM = 1800, 120
_HOLE_MM = 9
_ASKEW = 2.5  # degrees
_LEAST_CORNERS = 6
_FRAME_MM = (24, 95), (10, 55)  # the long side and the short


class Frame(NamedTuple):
    box: np.ndarray
    askew: bool  # against the page's print, so that it was put there by hand


def clutter(page: Survey) -> np.ndarray:
    """For each region, the standing that it loses by lacking a logo's size or its clear space.

    Such regions are the bars and tables of a form that many senders use, or pieces of the desk.
    """
    boxes, per_mm = page.regions.boxes, page.per_mm
    _, tone, chroma = light.gray_tone_and_chroma(page.colors)
    dark = (tone < 255 - max(40, 110 * page.contrast)).view(np.uint8)
    if page.photographed and chroma is not None:
        dark &= (tone < 60) | (chroma > 55)  # which a shadow is not
    side = 2 * round(1.2 * per_mm) + 1
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    sums = cv2.integral(cv2.merge([np.ones_like(dark), dark, solid]))

    def within(margin_mm: float) -> np.ndarray:
        grown = boxes + np.array([-1, -1, 1, 1]) * round(margin_mm * per_mm)
        left, top, right, bottom = grown.clip(0, dark.shape[::-1] * 2).T
        total = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
        return total.T / per_mm**2

    (area, _, filled), (ring, inked, crossing) = within(0), within(2.2) - within(0.7)
    width, height = page.regions.widths / per_mm, page.regions.heights / per_mm
    is_bar = (np.maximum(width, height) > 7 * np.minimum(width, height)) & (filled > 0.3 * area)
    oversize = np.log2(np.maximum(area / _LARGE_MM2, 1)) + np.log2(np.maximum(width / _WIDE_MM, 1))
    crowded = np.clip(inked / np.maximum(ring, 1) - 0.2, 0, 0.4)
    return 1.5 * oversize + 2.5 * is_bar + 8 * crowded + 2 * (crossing > 4)


def is_scrap(page: Survey, box: np.ndarray) -> bool:
    """Whether a region has no detail, and the size of a punched hole or the shape of an edge."""
    short, long = sorted((box[2:] - box[:2]) / page.per_mm)
    at_edge = min(*box[:2], *(page.colors.shape[1::-1] - box[2:])) < 1.2 * page.per_mm
    if long > _HOLE_MM and long < 3.5 * short and not at_edge:
        return False
    pose = poses.of_box(np.add(box, (-2, -2, 2, 2)))
    width, height = np.maximum(poses.size(pose) * (3000 / poses.area(pose)) ** 0.5, 16).astype(int)
    return intricacy_of(page.detail_at(pose).view(pose, (height, width))) < max(
        _LEAST_CORNERS, long / 5
    )


def stamp_frames(page: Survey) -> list[Frame]:
    """Thin frames, rectangular or round, with some print inside, as office stamps have."""
    tone = light.tone_of(page.colors[: round(_HEAD_MM * page.per_mm)])
    ink = (tone < 255 - max(45 * page.contrast, 20)).astype(np.uint8)
    # Stamps print unevenly, so small breaks in the frame are closed.
    closed = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    cv2.drawContours(closed, _outlines(closed), -1, 1, cv2.FILLED)
    # Once it is filled, a frame can be freed of the rules and the print that touch it.
    side = 2 * round(3 * page.per_mm) + 1
    frames = []
    for contour in _outlines(cv2.morphologyEx(closed, cv2.MORPH_OPEN, np.ones((side, side)))):
        x, y, width, height = cv2.boundingRect(contour)
        if width < _FRAME_MM[0][0] * page.per_mm or height < _FRAME_MM[1][0] * page.per_mm:
            continue
        _, lengths, degrees = cv2.minAreaRect(contour)
        sides = sorted(lengths, reverse=True)
        sized = all(
            a < side / page.per_mm < b for side, (a, b) in zip(sides, _FRAME_MM, strict=True)
        )
        area = cv2.contourArea(contour)
        inked = ink[y : y + height, x : x + width].sum()
        fill = area / (sides[0] * sides[1])
        is_oblong = fill > 0.88 and sides[0] > 1.25 * sides[1]
        is_round = abs(fill - np.pi / 4) < 0.04 and inked < 0.4 * area
        if sized and inked < 0.5 * area and (is_oblong or is_round):
            askew = is_oblong and abs((degrees + 45) % 90 - 45) > _ASKEW and not page.uneven
            frames.append(Frame(np.array([x - 2, y - 2, x + width + 2, y + height + 2]), askew))
    return frames


def is_in_one_ink(page: Survey, box: np.ndarray) -> bool:
    """Whether a region has one hue and no solid areas, as a stamp or a title has."""
    left, top, right, bottom = box
    inked, side = _inked(page, box), 2 * round(1.6 * page.per_mm) + 1
    solid = cv2.morphologyEx(inked, cv2.MORPH_OPEN, np.ones((side, side)), borderValue=0)
    inks = 255.5 - np.atleast_3d(page.colors[top:bottom, left:right])[inked > 0]
    hues = inks / np.linalg.norm(inks, axis=1, keepdims=True)
    return bool(solid.sum() < 0.1 * inked.sum() and np.linalg.norm(hues.std(axis=0)) < 0.1)


def is_askew(page: Survey, box: np.ndarray) -> bool:
    """Whether a region's lines run at an angle to the page's, as a stamp's nearly always do."""
    is_wide = box[2] - box[0] > _FRAME_MM[0][0] * page.per_mm
    return is_wide and not page.uneven and abs(orientation.slant(_inked(page, box))) > _ASKEW


def is_capitals(page: Survey, box: np.ndarray) -> bool:
    """Whether a region is one line of capitals in one color, as INVOICE and RECEIVED are."""
    left, top, right, bottom = box
    if right - left < 3 * (bottom - top) or bottom - top < 8:
        return False
    pose = poses.of_box(box)
    ink = 255 - page.detail_at(pose).view(pose, (20, 120))
    slices = ink.reshape(20, 6, 20).max(axis=2)
    depths = slices.max(axis=0)
    full = (slices > 0.5 * depths).sum(axis=0) >= 17
    return bool(full.all() and depths.min() > 0.8 * depths.max())


def is_barcode(page: Survey, box: np.ndarray) -> bool:
    """Whether much of a region is upright stripes, which look alike whoever printed them."""
    pose = poses.of_box(box)
    width, height = np.maximum(poses.size(pose) * page.detail.size, 2).astype(int)
    seen = page.detail_at(pose).view(pose, (height, width))
    dark = seen < (seen.min() + seen.max()) / 2
    step = max(height // 8, 1)
    upper, lower = dark[:-step], dark[step:]
    striped = np.count_nonzero(np.diff(upper), axis=1) >= 44
    repeated = (upper & lower).sum(axis=1) > 0.7 * (upper | lower).sum(axis=1)
    return bool(np.mean(striped & repeated) > 0.15 and width < 10 * height)


def _inked(page: Survey, box: np.ndarray) -> np.ndarray:
    left, top, right, bottom = box
    tone = light.tone_of(page.colors[top:bottom, left:right])
    return (tone <= (255 + 2 * int(tone.min())) / 3 + 25).view(np.uint8)


def _outlines(mask: np.ndarray) -> Sequence[np.ndarray]:
    return cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
