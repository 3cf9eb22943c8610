"""Finding a sender's marks: the prominent regions at the head of its pages that recur."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import median

import numpy as np

from logo_classifier.model.candidates import candidates
from logo_classifier.model.extents import emblem_within, with_neighbors, without_small_print
from logo_classifier.model.index import Index
from logo_classifier.model.limits import FOUND, SIMPLE
from logo_classifier.model.marks import Specimens
from logo_classifier.model.matching import find_matches
from logo_classifier.model.neurons import draft_mark
from logo_classifier.model.specimens import cut_specimens
from logo_classifier.model.standing import HEAD_MM, is_line, is_vivid
from logo_classifier.vision import poses
from logo_classifier.vision.survey import Survey

_CANDIDATES = 14
_RECURS, _SHARE = 2.0, 1.5  # what recurring at all, and on every page, adds to a standing
_LEAST_ALONE = 0.5
_LEAST_INTRICACY = 25
_MOST_TILT = 3.0  # degrees


@dataclass
class Sighting:
    """One mark, and its pose on each of the pages that show it; the first is where it was seen."""

    poses: dict[int, np.ndarray]
    typeset: bool
    striking: bool = False  # it would pass for a logo even if it did not recur
    outranked: bool = False  # by a graphic elsewhere on its first page
    faults: list[float] = field(default_factory=list)  # how unlike it is on each other page

    def specimens(self, pages: Sequence[Survey]) -> Specimens:
        shown = [(pages[number], pose) for number, pose in self.poses.items()]
        return cut_specimens(shown, typeset=self.typeset)

    def place(self, pages: Sequence[Survey]) -> np.ndarray:
        return np.median([pages[k].place_of(pose) for k, pose in self.poses.items()], axis=0)

    def is_handmade(self, pages: Sequence[Survey]) -> bool:
        """Whether it lies at another angle on most pages, as a stamp does and print does not."""
        flat = [pose for k, pose in self.poses.items() if not pages[k].uneven]
        angles = [abs(poses.tilt_of(pose)) for pose in flat[1:]]
        return bool(angles) and median(angles) > _MOST_TILT

    def follow(self, pages: Sequence[Survey], others: Iterable[int]) -> None:
        """Add those of the other pages that show the mark."""
        if others := sorted(others):
            index = Index([draft_mark(self.specimens(pages))])
            lowest = self.place(pages)[1] + HEAD_MM if self.typeset else np.inf
            for other in others:
                matches, _ = find_matches(index, pages[other], tries=6)
                # Type that recurs further down is a phrase of the text.
                if matches and matches[0].score > FOUND and matches[0].place[1] < lowest:
                    self.poses[other] = matches[0].pose
                    agreement, flaw, _, _ = matches[0].likeness
                    self.faults.append(
                        min(0.15 * flaw, 0.6) + 3 * (1 - agreement + matches[0].covered)
                    )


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
                found += [best, *_passed_over(best, pages, ranks)]
                uncovered -= set(best.poses)
            else:
                lone.append(best)
    lone = [sighting for sighting in lone if uncovered >= set(sighting.poses)]
    # Type that was seen once is more likely a heading, unless there is nothing else to go by.
    places = [sighting.place(pages) for sighting in found if sighting.typeset]
    likely = [s for s in lone if s.striking or any(_alike(s.place(pages), p) for p in places)]
    marks = found + likely or (lone[:1] if first else [])
    return marks + [emblem for mark in marks if (emblem := _emblem_of(mark, pages))]


def _alike(place: np.ndarray, other: np.ndarray) -> bool:
    """Whether a line has the size and the place of a letterhead, of which it may be a variant."""
    sides, usual = place[2:] - place[:2], other[2:] - other[:2]
    near = (np.abs(place[:2] - other[:2]) < 25).all()
    return bool(near and (np.abs(np.log(sides / usual)) < (0.2, 0.4)).all())


def _best_of(
    pages: Sequence[Survey], seed: int, standings: np.ndarray, others: set[int]
) -> Sighting | None:
    best, best_value, graphics = None, -np.inf, np.empty((0, 4))
    for box, standing, typeset in islice(candidates(pages[seed], standings), _CANDIDATES):
        if standing + (_RECURS + _SHARE if others else 0) <= best_value:
            break
        striking = not typeset and standing > _LEAST_ALONE
        outranked = not poses.shared_areas(graphics, box).all()
        sighting = Sighting({seed: poses.of_box(box)}, typeset, striking, outranked)
        graphics = graphics if typeset else np.vstack([graphics, box])
        sighting.follow(pages, others)
        value = standing
        if sighting.faults and not sighting.is_handmade(pages):
            # A region that takes in a date or a branch's address recurs too, but with faults.
            value += _RECURS + _SHARE * len(sighting.faults) / len(others) - median(sighting.faults)
        if value > best_value:
            best, best_value = sighting, value
    return best and _refined(best, pages)


def _passed_over(
    sighting: Sighting, pages: Sequence[Survey], ranks: dict[int, np.ndarray]
) -> list[Sighting]:
    """A logo that stands above the mark, and failed to recur only as the first page showed it."""
    for seed, pose in list(sighting.poses.items())[1:3] if sighting.outranked else ():
        top = next(candidates(pages[seed], ranks[seed]), None)
        if top and not top.typeset and not poses.shared_areas(top.box, poses.bounds(pose)):
            logo = Sighting({seed: poses.of_box(top.box)}, typeset=False)
            logo.follow(pages, sighting.poses.keys() - {seed})
            if len(logo.poses) > 1:
                return [_refined(logo, pages)]
    return []


def _refined(sighting: Sighting, pages: Sequence[Survey]) -> Sighting:
    """The whole logo and no address, if that recurs as well as what was found."""
    (seed, pose), *others = sighting.poses.items()
    page, own = pages[seed], poses.bounds(pose)
    whole = with_neighbors(page, own)
    grows = poses.areas(whole) > 1.3 * poses.areas(own) and _proves_little(sighting, pages, whole)
    box = whole if grows else own
    if grows or not sighting.typeset:
        box = without_small_print(page, box)
    if poses.overlaps(box, own) > 0.8:
        return sighting
    refined = Sighting({seed: poses.of_box(box)}, typeset=False, striking=sighting.striking)
    refined.follow(pages, (number for number, _ in others))
    return refined if len(refined.poses) == len(sighting.poses) else sighting


def _proves_little(sighting: Sighting, pages: Sequence[Survey], whole: np.ndarray) -> bool:
    """Whether it is a simple shape or one word of a logo, either of which is in many others."""
    seed, pose = next(iter(sighting.poses.items()))
    # In black and white, what stands beside a line of type is as likely a note or a hole.
    is_logo = not sighting.typeset or is_vivid(pages[seed], whole)
    is_word = is_logo and is_line(pages[seed], poses.bounds(pose))
    return is_word or sighting.specimens(pages).second_look().intricacy < SIMPLE


def _emblem_of(sighting: Sighting, pages: Sequence[Survey]) -> Sighting | None:
    """A second mark of the emblem alone, which still holds once the address beside it changes."""
    (seed, pose), *others = sighting.poses.items()
    if (box := emblem_within(pages[seed], poses.bounds(pose).round().astype(np.int32))) is None:
        return None
    within = np.linalg.inv(pose) @ poses.of_box(box)
    emblem = Sighting({seed: poses.of_box(box)}, typeset=False)
    if emblem.specimens(pages).second_look().intricacy < _LEAST_INTRICACY:
        return None
    emblem.poses |= {number: shown @ within for number, shown in others}
    return emblem
