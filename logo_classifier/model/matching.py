"""Checking the network's guesses: align, score again, and take the second look."""

import math
from dataclasses import dataclass

import numpy as np

from logo_classifier.model.index import Guess, Guesses, Index
from logo_classifier.model.marks import AS_PRINTED, Mark
from logo_classifier.vision import poses, windows
from logo_classifier.vision.likeness import Likeness
from logo_classifier.vision.survey import Survey

_TRIES = 24
_LEAST_OUTPUT = 0.35
_LEAST_AGREEMENT = 0.7
_LEAST_FLAW = 0.5
_MOST_COLOR = 0.2
_FAINTEST = 0.3  # print that shows through from the back is fainter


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
    color: float
    confidence: float  # the second look's, 0 to 1

    @property
    def score(self) -> float:
        """Both the network and the second look have to agree."""
        return min(self.output, self.confidence)


def find_matches(index: Index, page: Survey, guesses: Guesses, tries: int = _TRIES) -> list[Match]:
    """Those of the guesses that could be aligned, the best first."""
    matches: list[Match] = []
    tried: dict[tuple[int, int], list[np.ndarray]] = {}
    spent = 0
    for guess in guesses:
        sure = [match for match in matches if match.score > 0.7]
        if guess.output < _LEAST_OUTPUT:
            continue
        # Past the budget or a sure match, only a likely rival is still worth a look.
        if (spent >= tries and guess.output < 0.8) or (sure and guess.output < 0.62):
            continue
        start = index.pose(page, guess)
        box = poses.bounds(start)
        if any(m.mark == guess.mark and poses.overlaps(m.box, box) > 0.2 for m in sure):
            continue
        before = tried.setdefault((guess.mark, guess.level), [])
        near = 0.5 + 0.05 * poses.size(start).min()
        if any(np.abs(pose - start).max() < near for pose in before):
            continue
        before.append(start)
        spent += 1
        mark = index.marks[guess.mark]
        pose = mark.specimens.template(guess.level).locate(page, start)
        if pose is None or any(np.abs(old - pose).max() < 0.3 for old in before[:-1]):
            continue
        before.append(pose)
        matches.append(_judge(mark, page, guess, pose))
    return sorted(matches, key=lambda match: -match.score)


def _judge(mark: Mark, page: Survey, guess: Guess, pose: np.ndarray) -> Match:
    specimens = mark.specimens
    levels = page.levels_at(pose)
    output = float(mark.outputs(windows.standardize(levels[np.newaxis]), guess.level)[0])
    seen = specimens.template(guess.level).seen(page, pose)
    look = specimens.second_look(guess.level)
    likeness = look.compare(seen)
    if 0.3 < likeness.agreement < 0.85:
        likeness = look.compare_bent(seen)
    color = 0.0
    if page.colored and specimens.colored.any():
        color = min(color_difference(levels, taught) for taught in specimens.color_levels)
    allowed = max(_LEAST_FLAW, 3 * mark.flaw, 60 * likeness.noise)
    strength = likeness.contrast * specimens.contrasts.mean() / max(page.contrast, 0.01)
    margin = min(
        (likeness.agreement - _LEAST_AGREEMENT) / 0.04,
        math.log(allowed / (likeness.flaw + 1e-6)) / 0.2 if likeness.agreement > 0 else -9,
        (_MOST_COLOR + page.cast - color) / 0.02,
        (strength - _FAINTEST) / 0.02,
    )
    confidence = _logistic(margin)
    box = poses.bounds(pose)
    return Match(guess.mark, guess.level, pose, box, levels, output, likeness, color, confidence)


def color_difference(seen: np.ndarray, taught: np.ndarray) -> float:
    """How far apart the hues of two aligned sets of levels are, relative to their ink."""
    first, second = 255 - seen.reshape(-1, 3), 255 - taught.reshape(-1, 3)
    first, second = first / (np.linalg.norm(first) + 1e-6), second / (np.linalg.norm(second) + 1e-6)
    difference = first - second
    return float(np.linalg.norm(difference - difference.mean(axis=1, keepdims=True)))


def _logistic(margin: float) -> float:
    return 0.5 + 0.5 * math.tanh(margin / 2)
