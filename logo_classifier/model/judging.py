"""The network's second score and the second look, for a mark that has been aligned."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from logo_classifier.model import limits
from logo_classifier.model.index import Guess
from logo_classifier.model.marks import AS_PRINTED, Mark, Specimens
from logo_classifier.vision import poses, windows
from logo_classifier.vision.likeness import Likeness
from logo_classifier.vision.mending import Mender
from logo_classifier.vision.survey import Survey
from logo_classifier.vision.template import Found

_CLEAR = 3.0  # a margin past which more work would change nothing
_HOPELESS = 0.35  # an agreement that bending cannot mend
_MOST_COVERED = 0.6
_UNSPOILED = 0.85
_MOST_COLOR = 0.2
_FAINT = 0.5


@dataclass(frozen=True, eq=False)
class Match:
    """A mark that was aligned with something on the page. It need not be a good match."""

    mark: int
    level: int
    pose: np.ndarray
    box: np.ndarray
    place: np.ndarray  # the box in mm, on the page turned so that the mark is upright
    levels: np.ndarray  # the 384 inputs there, before they are standardized
    output: float  # the network's
    likeness: Likeness
    covered: float  # the share that was left out because ink from outside lies on it
    confidence: float  # the second look's, 0 to 1
    corners: float  # the intricacy of what was compared
    faceless: bool  # the page left only a silhouette of it, which many logos would give

    @property
    def score(self) -> float:
        """Both the network and the second look have to agree."""
        return min(self.output, self.confidence)


class _Look(NamedTuple):
    margin: float
    likeness: Likeness
    level: int
    covered: float = 0.0


def judge(mark: Mark, page: Survey, guess: Guess, found: Found) -> Match:
    specimens, (pose, seen) = mark.specimens, found
    levels = page.levels_at(pose)
    if page.photographed:
        # A narrow shadow is bridged like a logo, and has to be divided out here.
        gain = 255 / max(float(seen.max()), 128)
        levels, seen = np.minimum(gain * levels, 255), gain * seen
    inputs = levels[np.newaxis]
    on_band = page.is_on_band(pose)
    if page.colored and (page.photographed or on_band or specimens.banded.any()):
        # Colored light or a band may have changed the hues, which are judged apart below.
        inputs = np.array([levels, np.repeat(levels.reshape(-1, 3).mean(axis=1), 3)])
    output = float(mark.outputs(windows.standardize(inputs), guess.level).max())
    # A band's color says nothing of the logo's own.
    comparable = specimens.banded[specimens.colored] == on_band
    compares_color = page.colored and bool(comparable.any())
    circumstances = limits.Circumstances(
        resized=specimens.resized(poses.area(pose) / page.per_mm**2),
        strained=specimens.template().strain(pose),
        turned=guess.turns != 0 and not page.photographed,
        thresholded=guess.level != AS_PRINTED,
        uneven=page.uneven,
        typeset=specimens.typeset,
    )
    # A rule or a stroke along its edge may spoil the inputs of the mark, yet not of the region.
    unspoiled = max(output, guess.output if guess.output > _UNSPOILED else 0)
    look = _look(mark, guess.level, seen, circumstances, unspoiled)
    if (page.bilevel or on_band) and look.margin < _CLEAR and look.likeness.agreement > _HOPELESS:
        level = _threshold_of(specimens, seen)
        if level not in (None, guess.level):
            other = _look(mark, level, seen, circumstances._replace(thresholded=True), output)
            look = max(look, other)

    margin = look.margin
    if compares_color and margin > -_CLEAR:
        color = color_difference(levels, specimens.color_levels[comparable], look.covered)
        margin = min(margin, (_MOST_COLOR + page.cast - color) / 0.02)
    if margin > -_CLEAR and look.likeness.contrast < _FAINT * (1 - page.cast):
        # Faint print that is also its own mirror image may be showing through from the back.
        mirrored = specimens.second_look(guess.level).compare_bent(seen[:, ::-1].copy())
        margin = min(margin, (look.likeness.agreement - mirrored.agreement - 0.2) / 0.04)
    second = specimens.second_look(look.level)
    reduced = look.level != AS_PRINTED or (page.bilevel and specimens.vivid)
    return Match(
        guess.mark,
        guess.level,
        pose,
        poses.bounds(pose),
        page.place_of(pose),
        levels,
        unspoiled if look.covered else output,
        look.likeness,
        look.covered,
        limits.confidence(margin),
        corners=min(second.intricacy, specimens.second_look().intricacy),
        faceless=reduced and second.silhouette,
    )


def color_difference(seen: np.ndarray, taught: np.ndarray, covered: float = 0.0) -> float:
    """How far the hues of aligned levels are from the nearest taught, relative to ink.

    The cells that differ most are left out, as far as the mark is `covered` by other ink.
    """
    cells = _hue_differences(seen, taught)
    if covered:
        cells = np.sort(cells)[:, : round(cells.shape[1] * (1 - min(covered, 0.25)))]
    return math.sqrt(min(cells.sum(axis=1).tolist()))


@njit(nogil=True, cache=True)
def _hue_differences(seen: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """For each taught pattern and cell, the squared difference in what its ink has besides gray."""
    cells = np.empty((len(taught), len(seen) // 3))
    for k in range(len(taught)):
        own = other = 1e-12
        for i in range(len(seen)):
            own, other = own + (255.0 - seen[i]) ** 2, other + (255.0 - taught[k, i]) ** 2
        own, other = own**-0.5, other**-0.5
        for cell in range(cells.shape[1]):
            total = squares = 0.0
            for i in range(3 * cell, 3 * cell + 3):
                difference = (255.0 - seen[i]) * own - (255.0 - taught[k, i]) * other
                total, squares = total + difference, squares + difference**2
            cells[k, cell] = max(squares - total**2 / 3, 0.0)
    return cells


def _look(
    mark: Mark, level: int, seen: np.ndarray, circumstances: limits.Circumstances, output: float
) -> _Look:
    """The patch as it lies; then, while in doubt, bent to fit, and rid of stamps and strokes."""
    second = mark.specimens.second_look(level)

    def weigh(likeness: Likeness, covered: float = 0.0) -> _Look:
        margin = limits.margin(likeness, second.intricacy, mark.usual, circumstances, covered)
        return _Look(margin, likeness, level, covered)

    look = weigh(second.compare(seen))
    if look.margin < _CLEAR and look.likeness.agreement > _HOPELESS:
        look = weigh(second.compare_bent(seen))
    if look.margin < _CLEAR and output > 0.5 and circumstances.resized < 0.4:
        for patch, covered in Mender(second).attempts(seen, look.likeness.agreement):
            if covered < _MOST_COVERED:
                look = max(look, weigh(second.compare_bent(patch), covered))
    return look


def _threshold_of(specimens: Specimens, seen: np.ndarray) -> int | None:
    """The threshold that would leave as much ink of the mark as a black-and-white patch has."""
    taught = specimens.template().looks[0]
    level = int(round(float(np.quantile(taught, np.mean(seen < (255 + seen.min()) / 2))), -1))
    return level if 80 <= level <= 240 else None
