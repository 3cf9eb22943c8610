"""What `group` asks of a single page. This is the part that runs in the workers."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logo_classifier.model.discovery import Sighting
from logo_classifier.model.letterhead import standings_of_print
from logo_classifier.model.marks import Mark, Model, Sender, Settings
from logo_classifier.model.neurons import train_mark
from logo_classifier.model.standing import is_typeset
from logo_classifier.model.verdict import Judge
from logo_classifier.sources.page import Page
from logo_classifier.vision import poses
from logo_classifier.vision.survey import Survey, survey

_LEAST_STANDING = 0.5
_MOST_CANDIDATES = 8
_PATTERN_STEPS = 24  # to a standard deviation, which fits a pattern into bytes
_FOUND = 0.6
_HOME_MM = 15.0


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    """A page's candidates: regions that might be its letterhead, the likeliest first."""

    page: int
    size: tuple[int, int]
    colored: bool
    boxes: np.ndarray  # (candidates, 4), in mm
    standings: np.ndarray
    patterns: np.ndarray  # (candidates, 384) int8


class Seen(NamedTuple):
    """A mark that a page shows."""

    mark: int
    box: np.ndarray  # in mm
    standing: float  # of the best region that it fills
    at_home: bool  # it lies where it did on the page that it was cut from


def head_of(ignored: Judge, page: Page) -> Head | None:
    """None for a blank page."""
    if (view := survey(page.pixels)).blank:
        return None
    standing = standings_of_print(view, explained=ignored.verdict(view).explained)
    boxes, left, chosen = view.regions.boxes, standing.copy(), list[int]()
    while len(chosen) < _MOST_CANDIDATES and left.max(initial=0) > _LEAST_STANDING:
        chosen.append(int(left.argmax()))
        left[poses.overlaps(boxes, boxes[chosen[-1]]) > 0.6] = -np.inf
    patterns = view.patterns_of(boxes[chosen])[:: len(view.possible_turns)] * _PATTERN_STEPS
    return Head(
        page.number,
        (page.width, page.height),
        view.colored,
        boxes[chosen] / view.per_mm,
        standing[chosen],
        patterns.clip(-127, 127).astype(np.int8),
    )


def marks_at(wanted: Mapping[tuple[str, int], Sequence[np.ndarray]], page: Page) -> list[Mark]:
    """A mark for each box, in mm, that is wanted from this file and page."""
    boxes = wanted.get((page.file, page.number), ())
    view = survey(page.pixels) if boxes else None
    return [_mark_at(view, box * view.per_mm) for box in boxes] if view else []


def _mark_at(view: Survey, box: np.ndarray) -> Mark:
    region = poses.overlaps(view.regions.boxes, box).argmax()
    sighting = Sighting({0: poses.of_box(box)}, is_typeset(view, int(region)))
    return train_mark(sighting.specimens([view]), Settings(neurons=1, epochs=0))


class Finder:
    """Says which of some marks a page shows, numbering them from `first`."""

    def __init__(
        self, marks: Sequence[Mark], first: int, wanted: Container[tuple[str, int]]
    ) -> None:
        # As one sender's, no mark hides another.
        self._judge = Judge(Model({"pile": Sender("pile", tuple(marks))}))
        self._first, self._wanted = first, wanted

    def __call__(self, page: Page) -> list[Seen]:
        if (page.file, page.number) not in self._wanted:
            return []
        view, seen = survey(page.pixels), {}
        standing = standings_of_print(view)
        for match in reversed(self._judge.matches(view)[0]):
            specimens = self._judge.marks[match.mark].specimens
            # A gray mark would join senders that differ only in color.
            if match.score > _FOUND and (specimens.colored[0] or not view.colored):
                filled = poses.overlaps(view.regions.boxes, match.box) > 0.5
                drift = np.abs(specimens.places[0] - view.place_of(match.pose)).max()
                seen[match.mark] = Seen(
                    self._first + match.mark,
                    match.box / view.per_mm,
                    float(standing[filled].max(initial=-np.inf)),
                    bool(drift < _HOME_MM),
                )
        return [s for s in seen.values() if s.at_home or s.standing > _LEAST_STANDING]
