"""Searching a page: which of the network's guesses are worth aligning and judging."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from logo_classifier.model.index import Guess, Index
from logo_classifier.model.judging import Match, judge
from logo_classifier.model.limits import FOUND
from logo_classifier.model.standing import HEAD_MM, other_heads
from logo_classifier.vision import poses
from logo_classifier.vision.survey import Survey

_TRIES = 14
_LEAST_OUTPUT, _LEAST_OUTPUT_DEFORMED = 0.48, 0.3
_SURE = 0.7
_TILTS = (-22, 22, -40, 40)  # degrees


def find_matches(
    index: Index, page: Survey, tries: int = _TRIES
) -> tuple[list[Match], list[Guess]]:
    """The guesses that could be aligned, the best first, and all the guesses."""
    search = _Search(index, page)
    guesses = index.guesses(page)
    search.check(guesses, tries)
    at_home = cache(lambda: index.guesses_at_home(page))
    if not search.settled:
        search.check(at_home(), tries // 3, close=True)
    if not search.settled and page.uneven:
        search.check_tilted(guesses)
    found = [match for match in search.matches if match.score > FOUND]
    if found and len(index.marks) > 1:
        # A twin must be heard even where its own regions did not lead to it.
        best = max(found, key=lambda match: match.score)
        rivals = index.rivals(page, best.pose, best.levels)
        search.check([guess for guess in rivals if guess.output > best.output - 0.15], tries, 0.4)
        if not page.colored and index.marks[best.mark].specimens.vivid:
            # So must one in other colors that was taught a different part of the logo.
            search.check(at_home(), tries // 3, 0.4, close=True)
        # A second logo at the head prevents an answer, so it is looked for harder than the first.
        if (others := other_heads(page, [match.box for match in found])).any():
            search.check(index.guesses(page, others), tries // 2, _LEAST_OUTPUT_DEFORMED)
    return sorted(search.matches, key=lambda match: -match.score), guesses


class _Search:
    def __init__(self, index: Index, page: Survey) -> None:
        self._index, self._page = index, page
        deformed = page.uneven or page.bilevel or page.detail.bands
        self._least = _LEAST_OUTPUT_DEFORMED if deformed else _LEAST_OUTPUT
        self.matches: list[Match] = []
        self.settled = False  # a sure match lies where a letterhead does
        self._sure: list[Match] = []
        self._starts: dict[tuple[int, int, bool], list[list[float]]] = {}

    def check(
        self, guesses: Sequence[Guess], tries: int, rival: float = 0.62, *, close: bool = False
    ) -> None:
        for guess in guesses:
            # Past the budget or a sure match, only a likely rival is still worth a look.
            usual = _LEAST_OUTPUT_DEFORMED if close else self._least
            least = 0.8 if tries <= 0 else rival if self.settled else usual
            if guess.output > least and not any(_repeats(guess, match) for match in self._sure):
                tries -= self._check(guess, close=close)

    def check_tilted(self, guesses: Sequence[Guess]) -> None:
        """Try the best guesses at other angles, for the corner of a sheet that curls."""
        upright = [guess for guess in guesses if guess.turns == 0 and guess.output > 0.45]
        distinct = {(guess.mark, *guess.box): guess for guess in reversed(upright[:4])}
        for guess, tilt in product(distinct.values(), _TILTS):
            if not self.settled:
                self._check(guess, tilt)

    def _check(self, guess: Guess, tilt: float = 0.0, *, close: bool = False) -> bool:
        """Align a guess and judge it, unless that has been done from about the same start."""
        start = self._index.pose(guess)
        start = poses.tilted(start, tilt) if tilt else start
        starts = self._starts.setdefault((guess.mark, guess.level, close), [])
        (a, b, x), (c, d, y), _ = start.tolist()
        own, near = [a, b, x, c, d, y], 0.5 + 0.05 * min(math.hypot(a, c), math.hypot(b, d))
        if any(math.dist(own, other) < 1.3 * near for other in starts):
            return False
        starts.append(own)
        mark = self._index.marks[guess.mark]
        found = mark.specimens.template(guess.level).locate(self._page, start, close=close)
        if found and not self._is_judged(guess, found.pose):
            starts.append(found.pose[:2].ravel().tolist())
            match = judge(mark, self._page, guess, found)
            self.matches.append(match)
            if match.score > _SURE:
                self._sure.append(match)
                self.settled |= match.place[1] < HEAD_MM or mark.specimens.is_home(match.place)
        return True

    def _is_judged(self, guess: Guess, pose: np.ndarray) -> bool:
        same = (m for m in self.matches if (m.mark, m.level) == (guess.mark, guess.level))
        return any(np.abs(match.pose - pose).max() < 0.3 for match in same)


def _repeats(guess: Guess, match: Match) -> bool:
    left, top, right, bottom = match.box.tolist()
    x, y = (guess.box[0] + guess.box[2]) / 2, (guess.box[1] + guess.box[3]) / 2
    return guess.mark == match.mark and left < x < right and top < y < bottom
