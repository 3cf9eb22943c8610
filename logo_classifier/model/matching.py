"""Checking the network's guesses: align, score again, and take the second look."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from logo_classifier.model.index import Guess, Index
from logo_classifier.model.marks import Mark
from logo_classifier.model.standing import standings
from logo_classifier.vision import poses, windows
from logo_classifier.vision.likeness import Likeness, SecondLook
from logo_classifier.vision.survey import Survey

_TRIES = 24
_LEAST_OUTPUT = 0.35
_LEAST_AGREEMENT = 0.7
_LEAST_FLAW = 0.5
_MOST_COLOR = 0.2
_FAINT = 0.55
_SURE = 0.7
_CLEAR = 3.0
_HOPELESS = 0.3
_MOST_COVERED = 0.4
_CROWDED = 5
_TILTS = (-22, 22, -40, 40)  # degrees


@dataclass(frozen=True, eq=False)
class Match:
    """A mark that was aligned with something on the page. It need not be a good match."""

    mark: int
    level: int
    pose: np.ndarray
    box: np.ndarray
    levels: np.ndarray  # the 384 inputs there, before they are standardized
    output: float  # the network's
    likeness: Likeness
    covered: float  # the share that was left out because ink from outside lies on it
    color: float
    confidence: float  # the second look's, 0 to 1

    @property
    def score(self) -> float:
        """Both the network and the second look have to agree."""
        return min(self.output, self.confidence)


def find_matches(index: Index, page: Survey, tries: int = _TRIES) -> tuple[list[Match], list[Guess]]:
    """The guesses that could be aligned, the best first, and all the guesses."""
    search = _Search(index, page)
    guesses = index.guesses(page)
    search.check(guesses, tries)
    if not search.sure:
        crowded = np.argsort(-standings(page), kind="stable")[:_CROWDED]
        at_home = index.guesses_at_home(page, page.regions.boxes[crowded])
        search.check(at_home, tries // 4)
    if not search.sure and page.photographed:
        search.check_tilted(guesses)
    return sorted(search.matches, key=lambda match: -match.score), guesses


class _Search:
    def __init__(self, index: Index, page: Survey) -> None:
        self._index, self._page = index, page
        self.matches: list[Match] = []
        self.sure: list[Match] = []
        self._tried: dict[tuple[int, int], list[np.ndarray]] = {}

    def check(self, guesses: Sequence[Guess], tries: int) -> None:
        for guess in guesses:
            # Past the budget or a sure match, only a likely rival is still worth a look.
            least = 0.8 if tries <= 0 else 0.62 if self.sure else _LEAST_OUTPUT
            if guess.output > least and not any(_repeats(guess, match) for match in self.sure):
                tries -= self._check(guess)

    def check_tilted(self, guesses: Sequence[Guess]) -> None:
        """Try the best guesses at other angles, for the corner of a sheet that curls."""
        upright = [guess for guess in guesses if guess.turns == 0 and guess.output > 0.55]
        distinct = {(guess.mark, *guess.box): guess for guess in reversed(upright[:4])}
        for guess, tilt in product(distinct.values(), _TILTS):
            if not self.sure:
                self._check(guess, tilt)

    def _check(self, guess: Guess, tilt: float = 0.0) -> bool:
        """Align a guess and judge it, unless that has been done from about the same start."""
        start = self._index.pose(guess)
        start = poses.tilted(start, tilt) if tilt else start
        before = self._tried.setdefault((guess.mark, guess.level), [])
        if before and np.abs(before - start).max(axis=(1, 2)).min() < 0.5 + 0.05 * poses.size(start).min():
            return False
        mark = self._index.marks[guess.mark]
        pose = mark.specimens.template(guess.level).locate(self._page, start)
        if pose is not None and not any(np.abs(old - pose).max() < 0.3 for old in before):
            before.append(pose)
            match = _judge(mark, self._page, guess, pose)
            self.matches.append(match)
            if match.score > _SURE:
                self.sure.append(match)
        before.append(start)
        return True


def _repeats(guess: Guess, match: Match) -> bool:
    left, top, right, bottom = match.box.tolist()
    x, y = (guess.box[0] + guess.box[2]) / 2, (guess.box[1] + guess.box[3]) / 2
    return guess.mark == match.mark and left < x < right and top < y < bottom


def _judge(mark: Mark, page: Survey, guess: Guess, pose: np.ndarray) -> Match:
    specimens = mark.specimens
    levels = page.levels_at(pose)
    output = float(mark.outputs(windows.standardize(levels[np.newaxis]), guess.level)[0])
    seen = specimens.template(guess.level).seen(page, pose)
    look = specimens.second_look(guess.level)
    likeness, covered = look.compare(seen), 0.0
    margin = _margin(mark, look, likeness)
    if margin < _CLEAR and likeness.agreement > _HOPELESS:
        likeness = look.compare_bent(seen)
        margin = _margin(mark, look, likeness)
    if margin < _CLEAR and likeness.agreement > _HOPELESS / 2 and output > 0.6:
        cleaned, share = look.uncovered(seen)
        if 0 < share < _MOST_COVERED:
            rest = look.compare_bent(cleaned)
            # What was left out agrees by construction, so the rest has to agree all the better.
            if (relieved := _margin(mark, look, rest, 0.1 + share / 4)) > margin:
                likeness, covered, margin = rest, share, relieved

    color = 0.0
    if page.colored and specimens.colored.any() and margin > -_CLEAR:
        color = min(color_difference(levels, taught, covered) for taught in specimens.color_levels)
        margin = min(margin, (_MOST_COLOR + page.cast - color) / 0.02)
    if margin > -_CLEAR and likeness.contrast < _FAINT * (1 - page.cast):
        # Faint print that is also its own mirror image may be showing through from the back.
        mirrored = look.compare_bent(np.ascontiguousarray(seen[:, ::-1])).agreement
        margin = min(margin, (likeness.agreement - mirrored - 0.2) / 0.04)
    box, confidence = poses.bounds(pose), _logistic(margin)
    return Match(guess.mark, guess.level, pose, box, levels, output, likeness, covered, color, confidence)


def _margin(mark: Mark, look: SecondLook, likeness: Likeness, handicap: float = 0.0) -> float:
    """How far the second look is within the mark's limits, as the logit of a confidence."""
    if likeness.agreement <= 0:
        return -math.inf
    least = min(_LEAST_AGREEMENT + handicap, 0.95)
    allowed = max(_LEAST_FLAW, 3 * mark.flaw, 60 * likeness.noise)
    return min(
        (likeness.agreement - least) / (0.13 * (1 - least)),
        math.log(allowed / (likeness.flaw + 1e-6)) / 0.2,
    )


def color_difference(seen: np.ndarray, taught: np.ndarray, covered: float = 0.0) -> float:
    """How far apart the hues of two aligned sets of levels are, relative to their ink.

    The cells that differ most are left out, as far as the mark is `covered` by other ink.
    """
    first, second = 255 - seen.reshape(-1, 3), 255 - taught.reshape(-1, 3)
    first, second = first / (np.linalg.norm(first) + 1e-6), second / (np.linalg.norm(second) + 1e-6)
    cells = np.sort((first - second).var(axis=1))
    return math.sqrt(3 * cells[: round(len(cells) * (1 - min(covered, 0.25)))].sum())


def _logistic(margin: float) -> float:
    return 0.5 + 0.5 * math.tanh(margin / 2)
