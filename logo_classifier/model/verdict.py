"""From the marks that a page shows to who it is from. The page's own letterhead decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logo_classifier.model.index import Index
from logo_classifier.model.judging import Match
from logo_classifier.model.limits import FOUND, SIMPLE
from logo_classifier.model.marks import Model
from logo_classifier.model.matching import find_matches
from logo_classifier.model.standing import (
    HEAD_MM,
    LETTERHEAD,
    could_be_logos,
    has_heading,
    is_piece_of_line,
    is_piece_of_logo,
    is_topmost,
    standings,
)
from logo_classifier.networks.decision import Thresholds, accept
from logo_classifier.results import Candidate, Reason
from logo_classifier.vision import poses
from logo_classifier.vision.likeness import Silhouette
from logo_classifier.vision.survey import Survey, survey

_DOUBT = 0.3  # between the usual thresholds
_MOST_RESIZED = 0.5  # in log size, for a mark whose tones were lost
_FEATURELESS = 3  # corners; a disk has none
# A sender that the second look does not confirm still ranks, by this share of its network output.
_UNCONFIRMED = 0.1


@dataclass(frozen=True, eq=False)
class Verdict:
    """What a page shows, before the thresholds are applied."""

    candidates: tuple[Candidate, ...] = ()  # the best first
    match: Match | None = None  # of the first candidate
    explained: tuple[np.ndarray, ...] = ()  # the boxes of marks that are never a sender
    subordinate: str | None = None  # a sender whose logo is there, but not as the letterhead
    blank: bool = False

    def rejection(self, thresholds: Thresholds) -> Reason | None:
        """Why the paper's accept rule refuses the first candidate, or None if it accepts it."""
        scores = [candidate.score for candidate in self.candidates]
        if self.match is not None and accept(scores, thresholds) is not None:
            return None
        if self.blank:
            return Reason.BLANK
        if self.match is None or scores[0] < thresholds.lower:
            return Reason.UNKNOWN
        return Reason.AMBIGUOUS if scores[0] > thresholds.upper else Reason.WEAK


class Judge:
    """Reaches verdicts with one model."""

    def __init__(self, model: Model) -> None:
        owned = [(name, mark) for name, sender in model.senders.items() for mark in sender.marks]
        self.owners: list[str | None] = [name for name, _ in owned]
        self.owners += [None] * len(model.ignored)
        self.marks = [mark for _, mark in owned] + list(model.ignored)

    @cached_property
    def _index(self) -> Index:
        """Made on first use, so that a process which only hands the model on never makes it."""
        return Index(self.marks)

    def matches(self, page: Survey) -> tuple[list[Match], dict[str, float]]:
        """The marks that the page shows, and each sender's best output before any alignment."""
        if not self.marks or not len(page.regions):
            return [], {}
        matches, guesses = find_matches(self._index, page)
        outputs: dict[str, float] = {}
        for guess in guesses:
            if (owner := self.owners[guess.mark]) is not None:
                outputs[owner] = max(outputs.get(owner, 0), guess.output)
        return [match for match in matches if not self._outdone(match, matches, page)], outputs

    def examine(self, picture: np.ndarray) -> tuple[Survey, Verdict]:
        """The page in a picture, and the verdict on it."""
        page = survey(picture)
        verdict = self.verdict(page)
        short, long = sorted(page.size_mm)
        found = verdict.subordinate or (verdict.match and verdict.match.score > FOUND)
        # An outline that is not a sheet's may follow a fold, and leave out the letterhead.
        least, most = (1.24, 1.5) if page.uneven else (1.18, 1.6)
        if page.outline is not None and not found and not least < long / short < most:
            whole = survey(picture, whole=True)
            if (second := self.verdict(whole)).match and second.match.score > FOUND:
                return whole, second
        return page, verdict

    def verdict(self, page: Survey) -> Verdict:
        if page.blank:
            return Verdict(blank=True)
        matches, outputs = self.matches(page)
        found = [match for match in matches if match.score > FOUND]
        explained = tuple(match.box for match in found if self.owners[match.mark] is None)
        scores = {name: _UNCONFIRMED * output for name, output in outputs.items()}
        best: dict[str, Match] = {}
        subordinate = None
        for match in matches:
            name = self.owners[match.mark]
            if name is None or match.score <= scores.get(name, 0):
                continue
            if not self._is_letterhead(match, page, matches):
                subordinate = subordinate or (name if match.score > FOUND else None)
            elif self._is_distinct(match, page):
                scores[name], best[name] = match.score, match
            elif not any(
                poses.shared_areas(o.box, match.box) for o in found if o.mark != match.mark
            ):
                # A shape too plain to name its sender still casts doubt on a logo beside it.
                scores[name], best[name] = min(match.score, _DOUBT), match
        ranked = sorted(scores.items(), key=lambda item: (-item[1], item[0]))
        return Verdict(
            tuple(Candidate(name, round(score, 3)) for name, score in ranked[:3]),
            best.get(ranked[0][0]) if ranked else None,
            explained,
            subordinate,
        )

    def _outdone(self, match: Match, matches: Sequence[Match], page: Survey) -> bool:
        """Whether another sender's mark, or an ignored one, explains the same ink better."""
        owner = self.owners[match.mark]
        for other in matches:
            rival = self.owners[other.mark]
            if other.score <= FOUND or rival == owner or owner is None:
                continue
            if poses.shared_areas(other.box, match.box) < 0.7 * poses.areas(match.box):
                continue
            # In gray, the two may be one logo in two colors, of which one was taught in part.
            color_lost = not page.colored and self.marks[match.mark].specimens.vivid
            if poses.areas(match.box) < 0.7 * poses.areas(other.box) and not color_lost:
                return True  # an emblem that is part of the rival's logo
            if rival is None or match.likeness.flaw > 3 * other.likeness.flaw + 0.1:
                return True
        return False

    def _is_distinct(self, match: Match, page: Survey) -> bool:
        """Whether a match is more than a shape that other logos also contain."""
        mark = self.marks[match.mark]
        specimens, featureless = mark.specimens, match.corners < _FEATURELESS
        at_home, in_color = specimens.is_home(match.place), page.colored and specimens.vivid
        if match.silhouette or (featureless and not in_color):
            # Only its exact size and place are left to go by, and too many logos turn into disks.
            exact = specimens.is_home(match.place, exactly=not page.photographed)
            is_disk = match.silhouette is Silhouette.DISK
            return exact and not is_disk and not is_piece_of_logo(page, match.box, 1.3)
        # In its own place and colors it is proved, whatever name stands by it.
        if at_home and (in_color or mark.drawn):
            return True
        if specimens.typeset and not at_home and is_piece_of_line(page, match.box):
            return False
        if match.flattened:
            resized = specimens.resized(float(poses.areas(match.place)))
            if resized > _MOST_RESIZED or (match.covered and not at_home):
                return False
            simple = match.corners < SIMPLE or not at_home
        else:
            simple = match.corners < SIMPLE and not match.covered and not mark.drawn
        return not (simple and is_piece_of_logo(page, match.box, 1.8))

    def _is_letterhead(self, match: Match, page: Survey, matches: Sequence[Match]) -> bool:
        specimens = self.marks[match.mark].specimens
        place, turns = match.place, poses.turns_of(match.pose)
        if specimens.is_home(place):
            return True
        if turns and place[1] > HEAD_MM:
            return False
        owner = self.owners[match.mark]
        own = [match]
        own += [m for m in matches if self.owners[m.mark] == owner and m.likeness.agreement > 0.4]
        others = [m for m in matches if self.owners[m.mark] != owner and m.score > FOUND]
        explained = [other.box for other in (*own, *others)]
        standing = standings(page, turns, explained)
        tops = page.turned_boxes(page.regions.boxes, turns)[:, 1]
        graphic = could_be_logos(page)
        if specimens.typeset and np.isfinite(specimens.places).all():
            below_a_logo = (graphic & (standing > LETTERHEAD + 1) & (tops < place[1])).any()
            # A small sheet may have been copied onto the middle of a large one.
            is_first = (
                place[1] < 0.45 * page.size_mm[1] and not turns and is_topmost(page, match.box)
            )
            is_high = place[1] < specimens.places[:, 1].max() + 45
            return bool((is_high or is_first) and not below_a_logo)
        shrunk = poses.areas(place) < 0.4 * poses.areas(specimens.places).min()
        if place[1] < HEAD_MM and page.photographed and not shrunk:
            return True  # creases and shadows would pass for other logos
        if place[1] < HEAD_MM:
            # Away from home, it yields to an unknown logo that stands as well as it does.
            itself = standings(page, turns)[poses.overlaps(page.regions.boxes, match.box) > 0.5]
            bar = max(itself.max(initial=LETTERHEAD) - 1, LETTERHEAD + 1)
            graphic &= poses.areas(page.regions.boxes) > 0.3 * max(poses.areas(m.box) for m in own)
            return not (graphic & (standing > bar) & (tops < place[3])).any()
        known_above = any(self.owners[other.mark] and other.place[1] < HEAD_MM for other in others)
        if shrunk or known_above or (standing > LETTERHEAD).any():
            return False
        # Carriers and partners sign at the foot, so there the faintest letterhead outranks them.
        in_footer = place[3] > 0.78 * page.size_mm[1 - turns % 2]
        return not (in_footer and has_heading(page, standing, turns))
