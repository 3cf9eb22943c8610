"""Which regions of an example are worth trying as its sender's mark."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logo_classifier.model import decoys
from logo_classifier.model.standing import (
    LARGEST_LOGO,
    could_be_logos,
    is_line,
    is_piece_of_line,
    is_typeset,
)
from logo_classifier.vision import poses
from logo_classifier.vision.survey import Survey

_PIECE = 2.0  # what a region loses by being the smallest piece of something
_LEAST_STANDING = -1.0
# Type further down may be the recipient's address, which recurs for every sender.
_LEAST_TYPESET = -0.3
_OUTRANKED = 1.5
_HAND_STAMP, _STAMP, _SLANTED, _TITLE = 6.0, 4.5, 3.5, 3.0
_LEADING = 8
_TEXT_WIDTH_MM = 135
_LEAST_RIVAL = 0.0


class Region(NamedTuple):
    box: np.ndarray
    standing: float
    typeset: bool


def candidates(page: Survey, standings: np.ndarray) -> Iterator[Region]:
    """Distinct regions, from the highest standing down."""
    boxes = page.regions.boxes
    clutter = decoys.clutter(page)
    rank = standings - clutter - _PIECE * _left_out(page, clutter < 1)
    rank -= _suspicions(page, rank)
    logos = np.flatnonzero(could_be_logos(page) & (rank > _LEAST_STANDING))
    for region in logos[page.regions.widths[logos] > 25 * page.per_mm]:
        if np.isfinite(rank[region]) and decoys.is_barcode(page, boxes[region]):
            rank[poses.shared_areas(boxes, boxes[region]) > 0] = -np.inf
    tried = np.empty((0, 4))
    for region in np.argsort(-rank, kind="stable").tolist():
        if rank[region] < _LEAST_STANDING:
            return
        box = boxes[region]
        # A stamp may recur where a logo, which stands much higher, happens not to.
        apart = poses.shared_areas(boxes[logos], box) == 0
        outranked = (apart & (rank[logos] > rank[region] + _OUTRANKED)).any()
        if outranked or (poses.overlaps(tried, box) > 0.85).any():
            continue
        tried = np.vstack([tried, box])
        typeset = is_typeset(page, region)
        is_body = typeset and (standings[region] < _LEAST_TYPESET or _is_paragraph(page, region))
        is_word = (typeset or is_line(page, box)) and is_piece_of_line(page, box)
        if not (is_body or is_word or decoys.is_barcode(page, box) or decoys.is_scrap(page, box)):
            yield Region(box, float(rank[region]), typeset)


def _is_paragraph(page: Survey, region: int) -> bool:
    """Whether a region is small type across the page's width, as a standard letter's text is."""
    regions = page.regions
    return bool(regions.widths[region] > _TEXT_WIDTH_MM * page.per_mm and regions.glyph[region] < 4)


def _left_out(page: Survey, sound: np.ndarray) -> np.ndarray:
    """For each region, the share that it lacks of the line or the logo that it is a piece of.

    One word of a name, or one petal of a flower, proves little. Only a `sound` region is a whole.
    """
    regions = page.regions
    boxes, heights = regions.boxes[:, np.newaxis], regions.heights[:, np.newaxis]
    gaps = (boxes - regions.boxes) * (1, 1, -1, -1)  # to the sides of every other region
    within = (gaps >= -1).all(axis=2)
    same_line = (gaps[..., 1::2].max(axis=2) <= 0.2 * heights + 1) & (regions.core > 0.5)
    compact = poses.areas(regions.boxes) < LARGEST_LOGO * page.per_mm**2
    logo = compact & (regions.core > 0.85) & (regions.glyph > 5.5)
    whole = np.where(within & sound & (same_line | logo), regions.mass, 0).max(axis=1)
    return 1 - regions.mass / np.maximum(whole, regions.mass + 1e-6)


def _suspicions(page: Survey, rank: np.ndarray) -> np.ndarray:
    """What each region loses by looking like a stamp or a title, if a likelier logo is there."""
    boxes, areas = page.regions.boxes, poses.areas(page.regions.boxes)
    leading = [k for k in np.argsort(-rank)[:_LEADING].tolist() if rank[k] > _LEAST_RIVAL]
    contested = [boxes[k] for k in leading if _has_rival(page, rank, boxes[k])]
    contested = [box for box in contested if decoys.is_in_one_ink(page, box)]
    suspects = [(box, _TITLE) for box in contested if decoys.is_capitals(page, box)]
    suspects += [(box, _SLANTED) for box in contested if decoys.is_askew(page, box)]
    losses = np.zeros(len(rank))
    for box, askew in decoys.stamp_frames(page):
        suspects += [(box, _STAMP)] * _has_rival(page, rank, box)
        if askew:
            losses[poses.shared_areas(boxes, box) > 0.5 * areas] = _HAND_STAMP
    for box, loss in suspects:
        shared = poses.shared_areas(boxes, box)
        mostly = shared > (0.3 if loss == _STAMP else 0.6) * areas
        losses[mostly] = np.maximum(losses[mostly], loss)
    return losses


def _has_rival(page: Survey, rank: np.ndarray, box: np.ndarray) -> bool:
    """Whether another graphic could be the logo. The last letters of a word are no rival."""
    around = box + np.array([-5, -5, 5, 5]) * page.per_mm
    apart = (poses.shared_areas(page.regions.boxes, around) == 0) & (rank > _LEAST_RIVAL)
    return any(not is_typeset(page, region) for region in np.flatnonzero(apart).tolist())
