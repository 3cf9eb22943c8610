"""Finding a sender's marks: the prominent regions at the head of its pages that recur."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from statistics import median

import numpy as np

from logo_classifier.model.index import Index
from logo_classifier.model.marks import Specimens
from logo_classifier.model.matching import find_matches
from logo_classifier.model.neurons import draft_mark
from logo_classifier.model.specimens import cut_specimens
from logo_classifier.model.standing import is_typeset
from logo_classifier.vision import poses
from logo_classifier.vision.align import view
from logo_classifier.vision.survey import Survey

_CANDIDATES = 14
_RECURS, _SHARE = 2.0, 1.5  # what recurring at all, and on every page, adds to a standing
_FLAW = 0.3
_PIECE = 2.0
_LARGEST_LOGO = 1300  # square mm
_LEAST_STANDING = -1.0
_LEAST_TYPESET = -0.3
_LEAST_ALONE = 0.5


@dataclass
class Sighting:
    """One mark, and its pose on each of the pages that show it; the first is where it was seen."""

    poses: dict[int, np.ndarray]
    typeset: bool
    striking: bool = False  # it would pass for a logo even if it did not recur
    flaws: list[float] = field(default_factory=list)  # on the other pages

    def specimens(self, pages: Sequence[Survey]) -> Specimens:
        shown = [(pages[number], pose) for number, pose in self.poses.items()]
        return cut_specimens(shown, typeset=self.typeset)

    def place(self, pages: Sequence[Survey]) -> np.ndarray:
        return np.median([pages[k].place_of(pose) for k, pose in self.poses.items()], axis=0)

    def follow(self, pages: Sequence[Survey], others: Iterable[int]) -> None:
        """Add those of the other pages that show the mark."""
        if others := sorted(others):
            index = Index([draft_mark(self.specimens(pages))])
            for other in others:
                matches, _ = find_matches(index, pages[other], tries=6)
                if matches and matches[0].score > 0.5:
                    self.poses[other] = matches[0].pose
                    self.flaws.append(matches[0].likeness.flaw + 10 * matches[0].covered)


def discover(
    pages: Sequence[Survey], ranks: dict[int, np.ndarray], *, first: bool
) -> list[Sighting]:
    """Marks that between them cover the pages in `ranks`, which has their regions' standings.

    `first` says that the sender has no mark yet.
    """
    uncovered = {number for number, rank in ranks.items() if len(rank)}
    found: list[Sighting] = []
    lone: list[Sighting] = []
    for seed in sorted(uncovered, key=lambda number: (-ranks[number].max(), number)):
        if seed in uncovered and (best := _best_of(pages, seed, ranks[seed], uncovered - {seed})):
            if len(best.poses) > 1:
                found.append(best)
                uncovered -= set(best.poses)
            else:
                lone.append(best)
    lone = [sighting for sighting in lone if uncovered >= set(sighting.poses)]
    # Type that was seen once is more likely a heading, unless there is nothing else to go by.
    places = [sighting.place(pages) for sighting in found if sighting.typeset]
    likely = [s for s in lone if s.striking or any(_alike(s.place(pages), p) for p in places)]
    return found + likely or (lone[:1] if first else [])


def _left_out(page: Survey) -> np.ndarray:
    """For each region, the share that it lacks of the line or the logo that it is a piece of.

    One word of a name, or one petal of a flower, proves little.
    """
    regions = page.regions
    boxes, heights = regions.boxes[:, np.newaxis], regions.heights[:, np.newaxis]
    gaps = (boxes - regions.boxes) * (1, 1, -1, -1)  # to the sides of every other region
    within = (gaps >= -1).all(axis=2)
    same_line = (gaps[..., 1::2].max(axis=2) <= 0.2 * heights + 1) & (regions.core > 0.5)
    compact = poses.areas(regions.boxes) < _LARGEST_LOGO * page.per_mm**2
    logo = compact & (regions.core > 0.85) & (regions.glyph > 5.5)
    whole = np.where(within & (same_line | logo), regions.mass, 0).max(axis=1)
    return 1 - regions.mass / np.maximum(whole, regions.mass + 1e-6)


def _is_barcode(page: Survey, box: np.ndarray) -> bool:
    """Whether much of a region is upright stripes, which look alike whoever printed them."""
    pose = page.to_gray @ poses.of_box(box)
    width, height = np.maximum(poses.size(pose), 2).astype(int)
    seen = view(page.pyramid, pose, (height, width))
    dark = seen < (seen.min() + seen.max()) / 2
    step = max(height // 8, 1)
    upper, lower = dark[:-step], dark[step:]
    striped = np.count_nonzero(np.diff(upper), axis=1) >= 44
    repeated = (upper & lower).sum(axis=1) > 0.7 * (upper | lower).sum(axis=1)
    return bool(np.mean(striped & repeated) > 0.15 and width < 10 * height)


def _alike(place: np.ndarray, other: np.ndarray) -> bool:
    """Whether a line has the size and the place of a letterhead, of which it may be a variant."""
    sides, usual = place[2:] - place[:2], other[2:] - other[:2]
    near = (np.abs(place[:2] - other[:2]) < 25).all()
    return bool(near and (np.abs(np.log(sides / usual)) < (0.2, 0.4)).all())


def _best_of(
    pages: Sequence[Survey], seed: int, rank: np.ndarray, others: set[int]
) -> Sighting | None:
    page = pages[seed]
    rank = rank - _PIECE * _left_out(page)
    best, best_value = None, -np.inf
    tried = np.empty((0, 4))
    for region in np.argsort(-rank, kind="stable"):
        ceiling = rank[region] + (_RECURS + _SHARE if others else 0)
        if rank[region] < _LEAST_STANDING or len(tried) == _CANDIDATES or ceiling <= best_value:
            break
        box = page.regions.boxes[region]
        if (poses.overlaps(tried, box) > 0.85).any():
            continue
        tried = np.vstack([tried, box])
        typeset = is_typeset(page, region)
        # Type this low on the page may be the recipient's address, which recurs for everyone.
        if (typeset and rank[region] < _LEAST_TYPESET) or _is_barcode(page, box):
            continue
        sighting = Sighting({seed: poses.of_box(box)}, typeset)
        sighting.striking = not sighting.typeset and bool(rank[region] > _LEAST_ALONE)
        sighting.follow(pages, others)
        recurs = len(sighting.poses) - 1
        value = rank[region]
        if recurs:
            # A region that takes in a date or a branch's number recurs too, but with flaws.
            value += (
                _RECURS + _SHARE * recurs / len(others) - _FLAW * min(median(sighting.flaws), 4)
            )
        if value > best_value:
            best, best_value = sighting, value
    return best
